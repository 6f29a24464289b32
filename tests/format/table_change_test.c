#include "format/table_change.h"

#include <inttypes.h>
#include <string.h>

#include "support/testing.h"

#define ID_COLUMN "{'id':1,'name':'id','type':'long','required':true}"
#define DAY_COLUMN "{'id':2,'name':'day','type':'date','required':false}"
#define SCHEMA "{'type':'struct','fields':[" ID_COLUMN "," DAY_COLUMN "]}"
#define MAIN_AT(id) \
    "{'action':'set-snapshot-ref','ref-name':'main','type':'branch','snapshot-id':" #id "}"

static const bergy_metadata *parse(const char *json)
{
    const bergy_metadata *metadata;
    bergy_bytes text = bergy_bytes_of(bergy_json_text(test_arena, test_json(json)));
    assert_ok(bergy_metadata_parse(&metadata, test_arena, text, "/t/0.json", test_err));
    return metadata;
}

static bergy_json *printed(const bergy_metadata *metadata)
{
    bergy_buffer text = {.arena = test_arena};
    bergy_json *json;
    bergy_metadata_print(&text, metadata);
    assert_ok(bergy_json_parse(&json, test_arena, bergy_buffer_bytes(&text), test_err));
    return json;
}

/* Each result goes through a file's text, as a committed one does. */
static bergy_status apply(const bergy_metadata **table, const bergy_change *change)
{
    const bergy_metadata *next;
    bergy_buffer text = {.arena = test_arena};
    BERGY_TRY(bergy_metadata_apply(&next, test_arena, *table, change, test_err));
    if (next == *table)
        return BERGY_OK;
    bergy_metadata_print(&text, next);
    assert_ok(
        bergy_metadata_parse(table, test_arena, bergy_buffer_bytes(&text), "/t/n.json", test_err));
    return BERGY_OK;
}

static bergy_json *list_of(const char *items)
{
    return test_json(bergy_text_format(test_arena, "[%s]", items));
}

static bergy_status update(const bergy_metadata **table, const char *updates)
{
    return apply(table, &(bergy_change){list_of(""), list_of(updates)});
}

static bergy_status require(const bergy_metadata *table, const char *requirement)
{
    return apply(&table, &(bergy_change){list_of(requirement), list_of("")});
}

static bergy_table_definition definition_of(const char *schema, int version)
{
    bergy_table_definition definition = {
        .location = "/t/",
        .properties = test_json(bergy_text_format(test_arena, "{'format-version':'%d'}", version))};
    assert_ok(bergy_schema_from_json(&definition.schema, test_arena, test_json(schema), test_err));
    return definition;
}

static const bergy_metadata *create(int version)
{
    const bergy_metadata *table = NULL;
    bergy_change change = bergy_change_empty(test_arena);
    bergy_table_definition definition = definition_of(SCHEMA, version);
    assert_ok(bergy_change_create_table(&change, test_arena, &definition, test_err));
    assert_ok(apply(&table, &change));
    return table;
}

/* Snapshot `id` is the child of `id - 1`, and is dated `id` seconds after the epoch. */
static const char *add_snapshot(int id, int sequence_number, const char *more)
{
    return bergy_text_format(test_arena,
                             "{'action':'add-snapshot','snapshot':{'snapshot-id':%d,"
                             "'parent-snapshot-id':%d,'sequence-number':%d,'timestamp-ms':%d000,"
                             "'manifest-list':'/t/l','summary':{'operation':'append'}%s}},"
                             "{'action':'set-snapshot-ref','ref-name':'main','type':'branch',"
                             "'snapshot-id':%d}",
                             id, id > 1 ? id - 1 : -1, sequence_number, id, more, id);
}

static const bergy_metadata *with_snapshots(int count)
{
    const bergy_metadata *table = create(2);
    for (int id = 1; id <= count; id++)
        assert_ok(update(&table, add_snapshot(id, id, "")));
    return table;
}

static const char *log_of(const bergy_metadata *table)
{
    bergy_buffer ids = {.arena = test_arena};
    for (size_t i = 0; i < table->snapshot_log_count; i++)
        bergy_buffer_printf(&ids, "%" PRId64, table->snapshot_log[i].snapshot_id);
    return bergy_buffer_text(&ids);
}

TEST(each_version_has_its_own_members)
{
    for (int version = 1; version <= 3; version++) {
        const bergy_metadata *table = create(version);
        const bergy_json *json = printed(table);
        assert_int_equal(table->format_version, version);
        assert_string_equal(table->location, "/t");
        assert_int_equal(table->last_column_id, 2);
        assert_int_equal(table->last_partition_id, 999);
        assert_null(table->current_snapshot);
        assert_null(bergy_json_get(table->properties, "format-version"));
        assert_int_equal(bergy_json_get(json, "schema") != NULL, version == 1);
        assert_int_equal(bergy_json_get(json, "partition-spec") != NULL, version == 1);
        assert_int_equal(bergy_json_get(json, "last-sequence-number") != NULL, version > 1);
        assert_int_equal(bergy_json_get(json, "next-row-id") != NULL, version > 2);
    }
}

TEST(upgrades_go_one_way)
{
    const bergy_metadata *table = create(1);
    assert_fails(update(&table, add_snapshot(1, 1, "")), BERGY_INVALID, "sequence number");
    assert_ok(update(&table, add_snapshot(1, 0, "")));
    assert_ok(update(&table, "{'action':'upgrade-format-version','format-version':3}"));
    assert_null(bergy_json_get(printed(table), "schema"));
    assert_int_equal(bergy_metadata_next_sequence_number(table), 1);
    assert_int_equal(table->current_snapshot->first_row_id, BERGY_ABSENT);
    assert_fails(update(&table, "{'action':'upgrade-format-version','format-version':2}"),
                 BERGY_INVALID, "downgrade");
    assert_fails(update(&table, "{'action':'upgrade-format-version','format-version':4}"),
                 BERGY_UNSUPPORTED, "version 4");
}

TEST(unknown_members_survive_at_every_level)
{
    const bergy_metadata *table = parse(
        "{'format-version':2,'table-uuid':'9c12d441-03fe-4693-9a96-a0705ddf69c1','location':'/t',"
        "'x':'kept-top','last-sequence-number':1,'last-updated-ms':1000,'last-column-id':1,"
        "'current-schema-id':0,'schemas':[{'type':'struct','schema-id':0,'x':'kept-schema',"
        "'fields':[{'id':1,'name':'a','type':'int','required':false,'x':'kept-field'}]}],"
        "'default-spec-id':0,'last-partition-id':1000,'partition-specs':[{'spec-id':0,"
        "'x':'kept-spec','fields':[{'source-id':1,'field-id':1000,'name':'p',"
        "'transform':'zorder','x':'kept-partition'}]}],'default-sort-order-id':0,"
        "'sort-orders':[{'order-id':0,'fields':[],'x':'kept-order'}],'current-snapshot-id':1,"
        "'refs':{'main':{'snapshot-id':1,'type':'branch','x':'kept-ref'}},"
        "'snapshots':[{'snapshot-id':1,'sequence-number':1,'timestamp-ms':1000,"
        "'manifest-list':'/l','x':'kept-snapshot'}],"
        "'snapshot-log':[{'snapshot-id':1,'timestamp-ms':1000,'x':'kept-log'}],"
        "'metadata-log':[{'metadata-file':'/m','timestamp-ms':1,'x':'kept-file'}]}");
    assert_ok(update(&table, add_snapshot(2, 2, ",'x':'kept-added'")));
    const char *text = bergy_json_text(test_arena, printed(table));
    const char *const levels[] = {"top", "schema",   "field", "spec", "partition", "order",
                                  "ref", "snapshot", "log",   "file", "added"};
    for (size_t i = 0; i < BERGY_COUNT(levels); i++)
        if (!strstr(text, bergy_text_format(test_arena, "\"kept-%s\"", levels[i])))
            fail_msg("lost the member at level %s", levels[i]);
}

TEST(the_oldest_v1_files_are_completed)
{
    const bergy_metadata *table =
        parse("{'format-version':1,'location':'/t','last-updated-ms':1,'last-column-id':2,"
              "'schema':" SCHEMA ",'partition-spec':[{'source-id':2,'name':'d','transform':'day'}],"
              "'current-snapshot-id':9007199254740993,'snapshots':[{'timestamp-ms':1,"
              "'snapshot-id':9007199254740993,'manifests':['/a','/b']}]}");
    assert_null(table->uuid);
    assert_ok(update(&table, "{'action':'upgrade-format-version','format-version':2}"));
    assert_non_null(table->uuid);
    assert_int_equal(table->spec->fields[0].field_id, 1000);
    assert_int_equal(table->last_partition_id, 1000);
    assert_int_equal(bergy_metadata_ref(table, "main")->snapshot_id, INT64_C(9007199254740993));
    assert_int_equal(bergy_snapshot_manifests(test_arena, table->current_snapshot).count, 2);
}

TEST(every_truncation_of_a_file_is_corrupt)
{
    const char *text = bergy_json_text(test_arena, printed(with_snapshots(1)));
    const bergy_metadata *table;
    for (size_t size = 0; size < strlen(text); size++) {
        bergy_bytes part = {(const uint8_t *)text, size};
        assert_int_equal(bergy_metadata_parse(&table, test_arena, part, NULL, test_err),
                         BERGY_CORRUPT);
    }
}

TEST(each_requirement_passes_or_conflicts)
{
    static const char *const cases[][3] = {
        {"'type':'assert-ref-snapshot-id','ref':'main','snapshot-id'", "1", "2"},
        {"'type':'assert-ref-snapshot-id','ref':'main','snapshot-id'", "1", "null"},
        {"'type':'assert-ref-snapshot-id','ref':'other','snapshot-id'", "null", "1"},
        {"'type':'assert-last-assigned-field-id','last-assigned-field-id'", "2", "1"},
        {"'type':'assert-current-schema-id','current-schema-id'", "0", "1"},
        {"'type':'assert-last-assigned-partition-id','last-assigned-partition-id'", "999", "1000"},
        {"'type':'assert-default-spec-id','default-spec-id'", "0", "1"},
        {"'type':'assert-default-sort-order-id','default-sort-order-id'", "0", "1"},
    };
    const bergy_metadata *table = with_snapshots(1);
    for (size_t i = 0; i < BERGY_COUNT(cases); i++) {
        assert_ok(
            require(table, bergy_text_format(test_arena, "{%s:%s}", cases[i][0], cases[i][1])));
        assert_fails(
            require(table, bergy_text_format(test_arena, "{%s:%s}", cases[i][0], cases[i][2])),
            BERGY_CONFLICT, "Requirement failed");
    }
    assert_fails(require(table, "{'type':'assert-create'}"), BERGY_CONFLICT, "already exists");
    assert_fails(require(table, "{'type':'assert-table-uuid','uuid':'x'}"), BERGY_CONFLICT, "UUID");
    assert_fails(require(table, "{'type':'assert-luck'}"), BERGY_INVALID, "assert-luck");
    assert_fails(update(&table, "{'action':'melt'}"), BERGY_INVALID, "melt");
}

TEST(a_change_that_does_nothing_gives_the_base)
{
    const bergy_metadata *base = with_snapshots(1);
    const bergy_metadata *table = base;
    assert_ok(update(&table, MAIN_AT(1) ",{'action':'remove-properties','removals':['no']},"
                                        "{'action':'remove-snapshots','snapshot-ids':[7]},"
                                        "{'action':'add-schema','schema':" SCHEMA "},"
                                        "{'action':'set-current-schema','schema-id':-1}"));
    assert_ptr_equal(table, base);
}

TEST(the_base_never_changes)
{
    const bergy_metadata *base = with_snapshots(2);
    const bergy_metadata *table = base;
    const bergy_json *before = printed(base);
    assert_ok(update(&table, MAIN_AT(1) ",{'action':'remove-snapshots','snapshot-ids':[2]},"
                                        "{'action':'set-properties','updates':{'a':'b'}}"));
    assert_true(bergy_json_equal(before, printed(base)));
    assert_int_equal(table->snapshot_count, 1);
}

TEST(versions_share_schemas_only_while_they_are_unchanged)
{
    const bergy_metadata *base;
    const bergy_metadata *same;
    const bergy_metadata *wider;
    bergy_arena brief;
    bergy_arena_init(&brief);
    bergy_bytes text = bergy_bytes_of(bergy_json_text(test_arena, printed(with_snapshots(2))));
    assert_ok(bergy_metadata_parse(&base, &brief, text, "/t/0.json", test_err));
    bergy_change change = {list_of(""), list_of("{'action':'set-properties','updates':{'a':'b'}}")};
    assert_ok(bergy_metadata_apply(&same, test_arena, base, &change, test_err));
    assert_ptr_equal(same->schema, base->schema);
    bergy_arena_release(&brief);

    change.updates =
        list_of("{'action':'add-schema','schema':{'type':'struct','fields':[" ID_COLUMN
                "," DAY_COLUMN ",{'id':3,'name':'x','type':'int','required':false}]}}");
    assert_ok(bergy_metadata_apply(&wider, test_arena, same, &change, test_err));
    assert_string_equal(bergy_schema_field(same->schema, 2)->name, "day");
    assert_int_equal(wider->schema_count, 2);
    assert_int_equal(bergy_json_size(bergy_json_get(printed(wider), "schemas")), 2);
    assert_int_equal(bergy_json_size(bergy_json_get(printed(same), "schemas")), 1);
}

TEST(stale_sequence_numbers_and_row_ids_conflict)
{
    const bergy_metadata *table = create(3);
    assert_fails(update(&table, add_snapshot(1, 1, "")), BERGY_INVALID, "first-row-id");
    assert_ok(update(&table, add_snapshot(1, 1, ",'first-row-id':0,'added-rows':5")));
    assert_int_equal(table->next_row_id, 5);
    assert_fails(update(&table, add_snapshot(2, 1, ",'first-row-id':5,'added-rows':1")),
                 BERGY_CONFLICT, "sequence number");
    assert_fails(update(&table, add_snapshot(2, 2, ",'first-row-id':4,'added-rows':1")),
                 BERGY_CONFLICT, "first-row-id");
    assert_fails(update(&table, add_snapshot(1, 2, ",'first-row-id':5,'added-rows':1")),
                 BERGY_INVALID, "already exists");
}

TEST(the_log_shows_only_states_that_were_seen_and_has_no_gap)
{
    const bergy_metadata *table = with_snapshots(2);
    const bergy_snapshot *found;
    assert_ok(update(&table, bergy_text_format(test_arena, "%s,%s", add_snapshot(3, 3, ""),
                                               add_snapshot(4, 4, ""))));
    assert_string_equal(log_of(table), "124");
    assert_ok(bergy_metadata_find_as_of(&found, table, 3999, test_err));
    assert_int_equal(found->id, 2);
    assert_ok(update(&table, MAIN_AT(1)));
    assert_string_equal(log_of(table), "1241");
    assert_int_equal(table->snapshot_log[3].timestamp_ms, table->last_updated_ms);
    assert_ok(update(&table, "{'action':'remove-snapshots','snapshot-ids':[2]}"));
    assert_string_equal(log_of(table), "41");
    assert_fails(bergy_metadata_find_as_of(&found, table, 2500, test_err), BERGY_NOT_FOUND,
                 "history starts");
}

TEST(a_snapshot_takes_its_refs_and_statistics_along)
{
    const bergy_metadata *table = with_snapshots(2);
    assert_ok(update(&table,
                     "{'action':'set-snapshot-ref','ref-name':'a','type':'tag','snapshot-id':1},"
                     "{'action':'set-snapshot-ref','ref-name':'b','type':'branch','snapshot-id':1},"
                     "{'action':'set-snapshot-ref','ref-name':'c','type':'tag','snapshot-id':2},"
                     "{'action':'set-partition-statistics','partition-statistics':"
                     "{'snapshot-id':1,'statistics-path':'/s','file-size-in-bytes':1}}"));
    assert_int_equal(table->ref_count, 4);
    assert_int_equal(bergy_json_size(table->partition_statistics), 1);
    assert_ok(update(&table, "{'action':'remove-snapshots','snapshot-ids':[1]}"));
    assert_int_equal(table->ref_count, 2);
    assert_int_equal(bergy_json_size(table->partition_statistics), 0);
    assert_fails(update(&table, MAIN_AT(1)), BERGY_INVALID, "unknown snapshot");
    assert_fails(
        update(&table,
               "{'action':'set-snapshot-ref','ref-name':'main','type':'tag','snapshot-id':2}"),
        BERGY_INVALID, "branch");
}

TEST(a_moved_branch_keeps_its_retention)
{
    const bergy_metadata *table = with_snapshots(2);
    assert_ok(update(&table, "{'action':'set-snapshot-ref','ref-name':'main','type':'branch',"
                             "'snapshot-id':2,'min-snapshots-to-keep':7}"));
    bergy_change change = bergy_change_empty(test_arena);
    bergy_change_set_branch(&change, table, "main", 1);
    assert_ok(apply(&table, &change));
    assert_int_equal(table->current_snapshot->id, 1);
    assert_int_equal(bergy_metadata_ref(table, "main")->min_snapshots_to_keep, 7);
    assert_fails(apply(&table, &change), BERGY_CONFLICT, "has changed");
}

TEST(what_is_in_use_cannot_go)
{
    const bergy_metadata *table = create(2);
    const char *narrow = "{'action':'add-schema','schema':{'type':'struct','fields':[" ID_COLUMN
                         "]}},{'action':'set-current-schema','schema-id':-1}";
    assert_ok(update(&table, add_snapshot(1, 1, ",'schema-id':0")));
    assert_ok(update(&table, "{'action':'add-spec','spec':{'fields':[{'source-id':2,'name':'m',"
                             "'field-id':1000,'transform':'month'}]}},"
                             "{'action':'set-default-spec','spec-id':-1}"));
    assert_int_equal(table->spec->id, 1);
    assert_int_equal(update(&table, narrow), BERGY_INVALID);
    assert_fails(update(&table, "{'action':'remove-partition-specs','spec-ids':[1]}"),
                 BERGY_INVALID, "current");
    assert_fails(update(&table, "{'action':'add-spec','spec':{'fields':[{'source-id':2,'name':'y',"
                                "'field-id':1000,'transform':'year'}]}}"),
                 BERGY_INVALID, "another field");
    assert_ok(update(&table, "{'action':'set-default-spec','spec-id':0}"));
    assert_ok(update(&table, narrow));
    assert_int_equal(table->last_column_id, 2);
    assert_fails(update(&table, "{'action':'remove-schemas','schema-ids':[0]}"), BERGY_INVALID,
                 "snapshot 1 needs schema 0");
}

TEST(the_metadata_log_is_bounded)
{
    const bergy_metadata *table = with_snapshots(4);
    const bergy_metadata *older = bergy_metadata_stored(test_arena, table, "/older");
    table = older;
    assert_int_equal(table->metadata_log_count, 4);
    assert_ok(update(&table, "{'action':'set-properties','updates':{'a':'b'}}"));
    table = bergy_metadata_stored(test_arena, table, "/new\"er");
    assert_ok(update(&table, "{'action':'set-properties','updates':"
                             "{'write.metadata.previous-versions-max':'2'}}"));
    assert_int_equal(table->metadata_log_count, 2);
    const bergy_json *log = bergy_json_get(printed(table), "metadata-log");
    assert_string_equal(bergy_json_get_string(bergy_json_at(log, 0), "metadata-file"), "/older");
    assert_string_equal(bergy_json_get_string(bergy_json_at(log, 1), "metadata-file"), "/new\"er");
    assert_int_equal(table->metadata_log[0].timestamp_ms, older->last_updated_ms);
}

TEST(a_replaced_table_keeps_its_history_and_unchanged_ids)
{
    const bergy_metadata *table = with_snapshots(1);
    bergy_change change = bergy_change_empty(test_arena);
    bergy_table_definition definition =
        definition_of("{'type':'struct','fields':[{'id':1,'name':'day','type':'date',"
                      "'required':false},{'id':2,'name':'id','type':'string','required':false}]}",
                      2);
    assert_ok(bergy_change_replace_table(&change, test_arena, table, &definition, test_err));
    assert_ok(apply(&table, &change));
    assert_null(table->current_snapshot);
    assert_int_equal(table->snapshot_count, 1);
    assert_int_equal(table->schema->root->fields[0].id, 2);
    assert_int_equal(table->schema->root->fields[1].id, 3);
}
