/* Row lineage, as another engine wrote and reported it. */
#include <stdlib.h>

#include "engine/quote.h"
#include "engine/scan.h"
#include "support/engine.h"
#include "table/plan.h"
#include "table/standalone.h"

TEST(impalas_rows_have_the_lineage_that_it_gives_them)
{
    const char *corpus = getenv("BERGY_CORPUS");
    assert_non_null(corpus);
    const char *folder = bergy_text_format(test_arena, "%s/tables/impala_v3_row_lineage", corpus);
    bergy_scan_options options = {.metadata_columns =
                                      BERGY_SCAN_ROW_ID | BERGY_SCAN_LAST_UPDATED_SEQUENCE_NUMBER};
    bergy_io *io = bergy_io_local();
    assert_ok(bergy_standalone_open(&options.metadata, test_arena, io, folder, test_err));
    const bergy_metadata *table = options.metadata;
    assert_ok(bergy_standalone_moved(&io, test_arena, io, table, test_err));
    bergy_plan plan;
    assert_ok(
        bergy_plan_scan(&plan, test_arena, io, table, table->current_snapshot, NULL, test_err));
    const char *sql;
    assert_ok(bergy_engine_scan(&sql, test_arena, test_engine(), io, table->schema, &plan, &options,
                                test_err));
    const char *expected = test_engine_rows(
        bergy_quote_text(test_arena, "FROM read_json(%L) ORDER BY ALL",
                         bergy_text_format(test_arena, "%s/expected_lineage.jsonl", folder)));
    assert_string_not_equal(expected, "");
    assert_string_equal(
        test_engine_rows(bergy_quote_text(test_arena, "FROM (%s) ORDER BY ALL", sql)), expected);
}
