#include "support/table.h"

static const bergy_column_stats stats[] = {
    {1, 100, 10, 0, BERGY_ABSENT, {(const uint8_t *)"", 0}, {(const uint8_t *)"z", 1}},
    {2, BERGY_ABSENT, 10, BERGY_ABSENT, BERGY_ABSENT},
};

typedef struct sample {
    bergy_manifest_header header;
    bergy_manifest_file manifest;
    bergy_bytes file;
    int64_t seen;
} sample;

static sample write_sample(int version, bergy_codec codec, int64_t count)
{
    const bergy_metadata *table = test_table("{}");
    sample made = {{version, codec, BERGY_MANIFEST_DATA, 7, table->schema, table->spec,
                    bergy_partition_type_of(test_arena, table, table->spec)}};
    bergy_manifest_writer *writer;
    assert_ok(bergy_manifest_writer_open(&writer, test_arena, &made.header, test_err));
    bergy_manifest_entry entry = {BERGY_ENTRY_ADDED, 0, BERGY_ABSENT, BERGY_ABSENT,
                                  test_table_files(table, 1)->items[0]};
    entry.file.path = "/data/file.parquet";
    entry.file.stats = stats;
    entry.file.stats_count = BERGY_COUNT(stats);
    for (entry.file.record_count = 0; entry.file.record_count < count; entry.file.record_count++)
        assert_ok(bergy_manifest_writer_add(writer, &entry, test_err));
    made.file = bergy_manifest_writer_finish(&made.manifest, test_arena, writer);
    made.manifest.sequence_number = 5;
    return made;
}

static bergy_status decode(sample *from, bergy_bytes file, bergy_entry_visitor *visit)
{
    bergy_manifest_query query = {.parts = BERGY_READ_ALL, .visit = visit, .context = from};
    return bergy_manifest_decode(file, &from->manifest, from->header.spec,
                                 from->header.partition_type, &query, test_err);
}

static bergy_status check_entry(const bergy_manifest_entry *entry, void *context, bergy_error *err)
{
    (void)err;
    assert_int_equal(entry->file.record_count, ((sample *)context)->seen++);
    assert_int_equal(entry->snapshot_id, 7);
    assert_int_equal(entry->sequence_number, 5);
    assert_true(bergy_bytes_equal(entry->file.partition[0].bytes, bergy_bytes_of("p0")));
    const bergy_column_stats *full = bergy_data_file_stats(&entry->file, 1);
    const bergy_column_stats *sparse = bergy_data_file_stats(&entry->file, 2);
    assert_non_null(full);
    assert_non_null(sparse);
    assert_int_equal(full->null_count, 0);
    assert_non_null(full->lower_bound.data);
    assert_int_equal(sparse->null_count, BERGY_ABSENT);
    assert_null(sparse->lower_bound.data);
    return BERGY_OK;
}

TEST(entries_read_back_over_several_blocks_and_absent_is_not_zero)
{
    const bergy_codec codecs[] = {BERGY_CODEC_NONE, BERGY_CODEC_DEFLATE, BERGY_CODEC_ZSTD,
                                  BERGY_CODEC_SNAPPY};
    for (int version = 1; version <= 3; version++) {
        for (size_t i = 0; i < BERGY_COUNT(codecs); i++) {
            sample made = write_sample(version, codecs[i], 2000);
            assert_ok(decode(&made, made.file, check_entry));
            assert_int_equal(made.seen, 2000);
        }
    }
}

static bergy_status check_sane(const bergy_manifest_entry *entry, void *context, bergy_error *err)
{
    (void)err;
    const sample *from = context;
    bergy_data_file copy =
        bergy_data_file_copy(test_arena, &entry->file, from->header.partition_type);
    assert_non_null(copy.path);
    assert_true(copy.record_count >= 0);
    assert_int_equal(copy.content, BERGY_CONTENT_DATA);
    return BERGY_OK;
}

TEST(changed_bytes_give_an_error_or_sane_entries)
{
    sample made = write_sample(3, BERGY_CODEC_NONE, 40);
    uint64_t seed = 1;
    int refused = 0;
    for (int round = 0; round < 1000; round++) {
        uint8_t *bytes = bergy_arena_copy(test_arena, made.file.data, made.file.size);
        bytes[test_random(&seed, made.file.size)] = (uint8_t)test_random(&seed, 256);
        bergy_status status = decode(&made, (bergy_bytes){bytes, made.file.size}, check_sane);
        assert_true(status == BERGY_OK || status == BERGY_CORRUPT || status == BERGY_UNSUPPORTED ||
                    status == BERGY_LIMIT);
        refused += status != BERGY_OK;
    }
    assert_true(refused > 300);
}
