#include "sql/where.h"

#include "engine/probe.h"
#include "engine/quote.h"
#include "engine/scan.h"
#include "sql/query/clock.h"
#include "sql/query/dialect.h"
#include "table/plan.h"

#define DEFAULT_ALIAS "table"

static bergy_status open_draft(bergy_draft *out, bergy_arena *arena, bergy_engine *engine,
                               bergy_span expression, bergy_error *err)
{
    BERGY_TRY(bergy_draft_open(out, arena, expression, err));
    if (out->parser.count == 0)
        return bergy_fail(err, BERGY_INVALID, "the filter is empty");
    bergy_dialect_translate(out);
    return bergy_clock_fix(out, engine, err);
}

/* The brackets of a draft match, so nothing in it gets out of ours. */
static const char *print_select(bergy_draft *draft, const char *rows, const char *alias)
{
    bergy_buffer sql = {.arena = draft->parser.arena};
    bergy_quote(&sql, "SELECT * FROM (%s) AS %I WHERE (", rows, alias ? alias : DEFAULT_ALIAS);
    bergy_draft_print(&sql, draft, 0, draft->parser.count);
    bergy_buffer_put(&sql, ')');
    return bergy_buffer_text(&sql);
}

static bergy_status locate_fault(const bergy_draft *draft, bergy_engine *engine, bergy_error *err)
{
    int64_t position = bergy_engine_last_fault(engine).position;
    if (err->code == BERGY_CANCELLED)
        return bergy_failure(err);
    return bergy_draft_locate(
        draft, position < 0 ? 0 : bergy_draft_token_at(draft, (size_t)position), err);
}

static bool has_subquery(const bergy_draft *draft)
{
    for (size_t at = 0; at < draft->parser.count; at++)
        if (bergy_draft_is(draft, at, "(") && bergy_draft_at_query(draft, at + 1))
            return true;
    return false;
}

static bergy_status read_draft(bergy_where *out, bergy_draft *draft, bergy_engine *engine,
                               const bergy_schema *schema, const char *alias, bergy_error *err)
{
    bergy_arena *arena = draft->parser.arena;
    *out = (bergy_where){bergy_expression_opaque(), false};
    if (has_subquery(draft))
        return BERGY_OK;
    const char *sql = print_select(draft, bergy_probe_sql(arena, 0, schema->root), alias);
    if (bergy_clock_is_repeatable(draft)) {
        bergy_probe probe = {.schema = schema};
        BERGY_TRY(bergy_probe_run(&probe, 1, arena, engine, sql, err));
        *out = (bergy_where){probe.filter, probe.is_exact};
    }
    /* Only a query that binds gives a filter. */
    bergy_columns columns;
    if (out->filter->op == BERGY_OP_OPAQUE &&
        bergy_engine_describe(&columns, arena, engine, sql, err) != BERGY_OK)
        return locate_fault(draft, engine, err);
    return BERGY_OK;
}

bergy_status bergy_where_read(bergy_where *out, bergy_arena *arena, bergy_engine *engine,
                              const bergy_schema *schema, const char *alias, bergy_span expression,
                              bergy_error *err)
{
    bergy_draft draft;
    BERGY_TRY(open_draft(&draft, arena, engine, expression, err));
    return read_draft(out, &draft, engine, schema, alias, err);
}

bergy_status bergy_where_select(bergy_rows **out, bergy_arena *arena, bergy_engine *engine,
                                bergy_io *io, const bergy_metadata *metadata,
                                const bergy_snapshot *snapshot, const bergy_schema *schema,
                                const bergy_span *expression, bergy_error *err)
{
    *out = NULL;
    bergy_draft draft;
    bergy_where where = {0};
    if (expression) {
        BERGY_TRY(open_draft(&draft, arena, engine, *expression, err));
        BERGY_TRY(read_draft(&where, &draft, engine, schema, NULL, err));
    }
    bergy_plan *plan = BERGY_NEW(arena, bergy_plan);
    const char *rows;
    BERGY_TRY(bergy_plan_scan(plan, arena, io, metadata, snapshot,
                              &(bergy_plan_options){.filter = where.filter}, err));
    BERGY_TRY(bergy_engine_scan(&rows, arena, engine, io, schema, plan,
                                &(bergy_scan_options){.metadata = metadata}, err));
    return bergy_engine_query(out, engine, expression ? print_select(&draft, rows, NULL) : rows,
                              err);
}
