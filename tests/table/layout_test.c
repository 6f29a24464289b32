#include "table/layout.h"

#include "support/table.h"

TEST(partition_values_cannot_leave_their_folder)
{
    const bergy_metadata *table = test_table("{}");
    const bergy_type *type = bergy_partition_type_of(test_arena, table, table->spec);
    bergy_value value = {.bytes = bergy_bytes_of("../é *%")};
    assert_string_equal(bergy_layout_partition_path(test_arena, table->spec, type, &value),
                        "part=..%2F%C3%A9+%2A%25");
    value.is_null = true;
    assert_string_equal(bergy_layout_partition_path(test_arena, table->spec, type, &value),
                        "part=null");
}

TEST(long_folder_names_are_cut_between_escapes)
{
    const bergy_metadata *table = test_table("{'write.data.path':'/d/'}");
    assert_string_equal(bergy_layout_data_file(test_arena, table, "", "f"), "/d/f");
    const char *path = bergy_text_format(test_arena, "%0199d%%2F/b=1", 0);
    assert_string_equal(bergy_layout_data_file(test_arena, table, path, "f"),
                        bergy_text_format(test_arena, "/d/%0199d/b=1/f", 0));
}

TEST(metadata_files_count_on_from_the_previous_one)
{
    const char *cases[][2] = {{NULL, "/t/metadata/00000-"},
                              {"/a/00041-x.metadata.json", "/t/metadata/00042-"},
                              {"/a/v7.metadata.json", "/t/metadata/00008-"},
                              {"/a/99999999999-x.metadata.json", "/t/metadata/00000-"}};
    const char *file;
    for (size_t i = 0; i < BERGY_COUNT(cases); i++) {
        assert_ok(bergy_layout_view_file(&file, test_arena, "/t", NULL, cases[i][0], test_err));
        assert_true(bergy_text_starts_with(file, cases[i][1]));
    }
    const bergy_json *properties = test_json("{'write.metadata.compression-codec':'lz4'}");
    assert_fails(bergy_layout_view_file(&file, test_arena, "/t", properties, NULL, test_err),
                 BERGY_INVALID, "lz4");
}
