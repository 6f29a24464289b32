/* The manifests of tables that other engines wrote: read, planned and written again. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "storage/location.h"
#include "storage/proxy.h"
#include "support/testing.h"
#include "table/metadata_file.h"
#include "table/plan.h"

typedef struct corpus_table {
    const char *folder;
    const char *recorded; /* Where it was written. Nothing is ever read from there. */
    bergy_io *io;
    const bergy_metadata *metadata;
} corpus_table;

static bergy_status relocate(const char **location, bergy_io_call call, bergy_arena *scratch,
                             void *context, bergy_error *err)
{
    const corpus_table *table = context;
    if (call != BERGY_IO_CALL_READ || !bergy_text_starts_with(*location, table->recorded))
        return bergy_fail(err, BERGY_DENIED, "\"%s\" is outside the table", *location);
    *location = bergy_location_join(scratch, table->folder, *location + strlen(table->recorded));
    return BERGY_OK;
}

static bergy_status keep(const bergy_manifest_entry *entry, void *context, bergy_error *err)
{
    return bergy_manifest_writer_add(context, entry, err);
}

/* Every entry can be written again, and the counts come out as the table's writer had them. */
static int64_t rewrite(const corpus_table *table, const bergy_manifest_file *manifest)
{
    const bergy_metadata *metadata = table->metadata;
    bergy_manifest_header header = {metadata->format_version, BERGY_CODEC_NONE, manifest->content,
                                    1, metadata->schema};
    assert_ok(bergy_manifests_spec(&header.spec, metadata, manifest, test_err));
    header.partition_type = bergy_partition_type_of(test_arena, metadata, header.spec);
    bergy_manifest_writer *writer;
    assert_ok(bergy_manifest_writer_open(&writer, test_arena, &header, test_err));
    bergy_manifest_query query = {.parts = BERGY_READ_ALL, .visit = keep, .context = writer};
    assert_ok(bergy_manifests_visit(table->io, metadata, manifest, &query, test_err));
    bergy_manifest_file written;
    bergy_manifest_writer_finish(&written, test_arena, writer);
    if (bergy_manifest_file_has_counts(manifest))
        assert_int_equal(written.added_files + written.existing_files,
                         manifest->added_files + manifest->existing_files);
    return written.added_files + written.existing_files;
}

static void check_table(const char *case_file)
{
    bergy_json *facts;
    assert_ok(bergy_json_parse(&facts, test_arena, test_read_file(case_file), test_err));
    corpus_table table = {
        bergy_text_slice(test_arena, case_file, strlen(case_file) - strlen("/case.json")),
        bergy_json_get_string(facts, "location"),
    };
    print_message("%s\n", table.folder);
    table.io =
        bergy_io_proxy(test_arena, bergy_io_local(), (bergy_io_hooks){relocate, NULL, &table});
    const char *file =
        bergy_location_join(test_arena, table.folder, bergy_json_get_string(facts, "metadata"));
    bergy_status status =
        bergy_metadata_file_read(&table.metadata, test_arena, bergy_io_local(), file, test_err);
    /* These two break the specification with a snapshot id that is no 64-bit integer. */
    if (bergy_text_ends_with(table.folder, "/duckdb_eq_bucketed") ||
        bergy_text_ends_with(table.folder, "/duckdb_eq_cross_partition")) {
        assert_fails(status, BERGY_CORRUPT, "9876543210123456789");
        return;
    }
    assert_ok(status);

    const bergy_snapshot *snapshot = table.metadata->current_snapshot;
    bergy_manifest_files manifests;
    int64_t live[2] = {0};
    assert_ok(bergy_manifests_list(&manifests, test_arena, table.io, snapshot, test_err));
    for (size_t i = 0; i < manifests.count; i++)
        live[manifests.items[i].content] += rewrite(&table, &manifests.items[i]);

    bergy_plan plan;
    status = bergy_plan_scan(&plan, test_arena, table.io, table.metadata, snapshot, NULL, test_err);
    assert_ok(status);
    assert_int_equal(plan.tasks.count, live[BERGY_MANIFEST_DATA]);
    assert_int_equal(plan.delete_files + plan.delete_files_skipped, live[BERGY_MANIFEST_DELETES]);
    if (plan.delete_files == 0)
        assert_int_equal(plan.record_count, bergy_json_as_int(bergy_json_get(facts, "rows")));
}

TEST(each_table_plans_to_its_known_row_count)
{
    const char *corpus = getenv("BERGY_CORPUS");
    assert_non_null(corpus);
    glob_t cases;
    assert_int_equal(
        glob(bergy_location_join(test_arena, corpus, "tables/*/case.json"), 0, NULL, &cases), 0);
    for (size_t i = 0; i < cases.gl_pathc; i++)
        check_table(cases.gl_pathv[i]);
    globfree(&cases);
}
