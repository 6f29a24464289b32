#include "table/delete_index.h"

#include "support/filter.h"
#include "support/table.h"

enum {
    PARTITIONED = 0,
    UNPARTITIONED = 1,
};

static const bergy_metadata *table;
static bergy_delete_list deletes;

static void begin(void)
{
    deletes = (bergy_delete_list){0};
    table = test_table_update(test_table("{}"),
                              "[{'action':'add-spec','spec':{'spec-id':1,'fields':[]}}]");
}

/* A NULL partition stands for the spec that has none. */
static bergy_manifest_entry *file(const char *path, const char *partition, int64_t sequence)
{
    bergy_manifest_entry *entry = BERGY_NEW(test_arena, bergy_manifest_entry);
    entry->sequence_number = sequence;
    entry->file = bergy_data_file_blank();
    entry->file.path = path;
    entry->file.spec_id = partition ? PARTITIONED : UNPARTITIONED;
    if (partition) {
        bergy_value value = {.bytes = bergy_bytes_of(partition)};
        entry->file.partition = bergy_arena_copy(test_arena, &value, sizeof value);
        entry->file.partition_count = 1;
    }
    return entry;
}

static bergy_data_file *positions(const char *path, const char *partition, int64_t sequence)
{
    bergy_manifest_entry *entry = file(path, partition, sequence);
    entry->file.content = BERGY_CONTENT_POSITION_DELETES;
    BERGY_PUSH(test_arena, &deletes, entry);
    return &entry->file;
}

static bergy_data_file *equality(const char *path, const char *partition, int64_t sequence)
{
    static const int32_t key = 1;
    bergy_data_file *added = positions(path, partition, sequence);
    added->content = BERGY_CONTENT_EQUALITY_DELETES;
    added->equality_ids = &key;
    added->equality_id_count = 1;
    return added;
}

static void vector(const char *path, const char *data_file, int64_t sequence)
{
    bergy_data_file *added = positions(path, "p", sequence);
    added->format = BERGY_FILE_PUFFIN;
    added->referenced_data_file = data_file;
}

static bergy_status try_find(bergy_delete_list *out, const bergy_manifest_entry *data)
{
    bergy_delete_index *index;
    *out = (bergy_delete_list){0};
    BERGY_TRY(bergy_delete_index_build(&index, test_arena, table, &deletes, test_err));
    const bergy_spec *spec = bergy_metadata_spec(table, data->file.spec_id);
    return bergy_delete_index_find(out, &(bergy_buffer){.arena = test_arena}, index, data,
                                   bergy_partition_type_of(test_arena, table, spec), test_err);
}

static void assert_deletes(const bergy_manifest_entry *data, const char *expected)
{
    bergy_delete_list found;
    assert_ok(try_find(&found, data));
    bergy_buffer paths = {.arena = test_arena};
    for (size_t i = 0; i < found.count; i++)
        bergy_buffer_printf(&paths, "%s%s", i ? " " : "", found.items[i]->file.path);
    assert_string_equal(bergy_buffer_text(&paths), expected);
}

TEST(only_position_deletes_reach_their_own_commit)
{
    begin();
    positions("positions", "p", 5);
    equality("equality", "p", 5);
    assert_deletes(file("a", "p", 4), "positions equality");
    assert_deletes(file("a", "p", 5), "positions");
    assert_deletes(file("a", "p", 6), "");
}

TEST(only_unpartitioned_equality_deletes_reach_other_partitions)
{
    begin();
    equality("local", "p", 5);
    equality("global", NULL, 5);
    positions("positions", NULL, 5);
    assert_deletes(file("a", "p", 1), "local global");
    assert_deletes(file("a", "q", 1), "global");
    assert_deletes(file("a", NULL, 1), "positions global");
}

TEST(a_null_partition_is_not_the_empty_string)
{
    begin();
    equality("null", "", 5)->partition = &(bergy_value){.is_null = true};
    equality("empty", "", 5);
    assert_deletes(file("a", "", 1), "empty");
}

TEST(position_deletes_of_one_file_reach_only_that_file)
{
    begin();
    positions("named", "p", 5)->referenced_data_file = "a";
    test_set_bounds(positions("bounded", "p", 5), "string", "b", "b")->field_id = 2147483546;
    assert_deletes(file("a", "p", 1), "named");
    assert_deletes(file("b", "p", 1), "bounded");
    assert_deletes(file("c", "p", 1), "");
}

TEST(a_vector_supersedes_position_deletes_but_not_equality_deletes)
{
    begin();
    positions("positions", "p", 2);
    equality("equality", "p", 2);
    vector("vector", "a", 3);
    assert_deletes(file("a", "p", 1), "vector equality");
    assert_deletes(file("b", "p", 1), "positions equality");
}

TEST(deletes_that_contradict_the_table_are_errors)
{
    bergy_delete_list found;
    begin();
    vector("one", "a", 3);
    assert_fails(try_find(&found, file("a", "q", 1)), BERGY_CORRUPT, "not in the partition");
    vector("two", "a", 4);
    assert_fails(try_find(&found, file("a", "p", 1)), BERGY_CORRUPT, "two deletion vectors");
    begin();
    equality("keyless", "p", 2)->equality_id_count = 0;
    assert_fails(try_find(&found, file("a", "p", 1)), BERGY_CORRUPT, "names no columns");
}

TEST(disjoint_keys_rule_out_an_equality_delete_unless_both_may_be_null)
{
    begin();
    bergy_column_stats *deleted = test_set_bounds(equality("keys", "p", 2), "long", "10", "20");
    bergy_manifest_entry *data = file("a", "p", 1);
    test_set_bounds(&data->file, "int", "20", "30");
    assert_deletes(data, "keys");
    bergy_column_stats *held = test_set_bounds(&data->file, "int", "21", "30");
    deleted->null_count = 1;
    assert_deletes(data, "");
    held->null_count = BERGY_ABSENT;
    assert_deletes(data, "keys");
    /* A row whose struct is null may be in neither count. */
    held->null_count = 0;
    held->value_count = 9;
    assert_deletes(data, "keys");
}

TEST(uuid_keys_in_signed_order_keep_their_deletes)
{
    begin();
    table = test_table_update(table, "[{'action':'add-schema','schema':{'type':'struct','fields':["
                                     "{'id':2,'name':'part','type':'string','required':false},"
                                     "{'id':3,'name':'u','type':'uuid','required':false}]}}]");
    const char *key = "10000000-0000-0000-1000-000000000000";
    bergy_data_file *keys = equality("keys", "p", 2);
    keys->equality_ids = &(int32_t){3};
    test_set_bounds(keys, "uuid", key, key)->field_id = 3;
    bergy_manifest_entry *data = file("a", "p", 1);
    const char *upper = "20000000-0000-0000-0000-000000000000";
    const char *signed_lower = "10000000-0000-0000-f000-000000000000";
    test_set_bounds(&data->file, "uuid", signed_lower, upper)->field_id = 3;
    assert_deletes(data, "keys");
    test_set_bounds(&data->file, "uuid", upper, upper)->field_id = 3;
    assert_deletes(data, "");
}
