/* The variants that Impala wrote have the values that it prints. */
#include <stdlib.h>

#include "engine/quote.h"
#include "engine/scan.h"
#include "storage/location.h"
#include "support/engine.h"
#include "table/plan.h"
#include "table/standalone.h"

static const char *scan_folder(const char *folder)
{
    const bergy_metadata *metadata;
    bergy_io *io;
    bergy_plan plan;
    const char *sql;
    assert_ok(bergy_standalone_open(&metadata, test_arena, bergy_io_local(), folder, test_err));
    assert_ok(bergy_standalone_moved(&io, test_arena, bergy_io_local(), metadata, test_err));
    assert_ok(bergy_plan_scan(&plan, test_arena, io, metadata, metadata->current_snapshot, NULL,
                              test_err));
    assert_ok(bergy_engine_scan(&sql, test_arena, test_engine(), io, metadata->schema, &plan, NULL,
                                test_err));
    return sql;
}

TEST(variants_have_their_values)
{
    const char *corpus = getenv("BERGY_CORPUS");
    assert_non_null(corpus);
    const char *folder = bergy_location_join(test_arena, corpus, "tables/impala_v3_variant");
    const char *rows = scan_folder(folder);
    const char *lines = bergy_quote_text(
        test_arena,
        "SELECT string_agg(translate(coalesce(json, 'null'), '\"', ''''), ';' ORDER BY id)"
        " FROM read_json(%L) WHERE id < 57",
        bergy_location_join(test_arena, folder, "expected_variant.jsonl"));
    const char *expected;
    assert_ok(bergy_engine_query_text(&expected, test_arena, test_engine(), lines, test_err));
    const char *same =
        bergy_quote_text(test_arena, "SELECT v FROM (%s) WHERE id < 57 ORDER BY id", rows);
    assert_string_equal(test_engine_rows(same), expected);

    /* Impala spells three of its 52 otherwise, and does not print the other three. */
    const char *rest = bergy_quote_text(
        test_arena, "SELECT v FROM (%s) WHERE id BETWEEN 57 AND 62 ORDER BY id", rows);
    assert_string_equal(test_engine_rows(rest),
                        "'0a0b0c0d';'12:33:54.123456';'2024-11-07T12:33:54.123456';"
                        "'1957-11-07T12:33:54.123456789';'2024-11-07T12:33:54.123456+00:00';"
                        "'f24f9b64-81fa-49d1-b74e-8c09a6e31c56'");
}
