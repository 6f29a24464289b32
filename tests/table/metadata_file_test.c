#include "table/metadata_file.h"

#include "support/table.h"
#include "table/layout.h"

TEST(gzipped_metadata_reads_back_and_names_its_damage)
{
    const bergy_metadata *table = test_table("{'write.metadata.compression-codec':'gzip'}");
    const bergy_metadata *read;
    const char *file;
    assert_ok(bergy_layout_metadata_file(&file, test_arena, table, NULL, test_err));
    bergy_buffer text = {.arena = test_arena};
    bergy_metadata_print(&text, table);
    assert_ok(bergy_metadata_file_write_text(bergy_io_local(), file, bergy_buffer_bytes(&text),
                                             test_err));
    assert_ok(bergy_metadata_file_read(&read, test_arena, bergy_io_local(), file, test_err));
    assert_string_equal(read->uuid, table->uuid);

    bergy_bytes bytes = test_read_file(file);
    assert_true(bergy_is_gzip(bytes));
    test_write_file(file, (bergy_bytes){bytes.data, bytes.size - 1});
    assert_fails(bergy_metadata_file_read(&read, test_arena, bergy_io_local(), file, test_err),
                 BERGY_CORRUPT, file);
}
