#include "engine/probe.h"

#include "engine/native.h"
#include "engine/probe/path.h"
#include "engine/quote.h"

/*
 * A stand-in is a call of repeat_row(), because DuckDB cannot print a plan that has a table
 * function of ours. It takes no filters, so they stay above it as trees. Its row count tells which
 * it is, and is more than any table has, so what DuckDB deduces from it holds for the table too.
 */
#define FIRST_ROW_COUNT (INT64_C(1) << 56)

/* These would turn predicates into joins and projections. */
#define MISLEADING_OPTIMIZERS                                                                \
    "in_clause,regex_range,common_subexpressions,common_subplan,compressed_materialization," \
    "projection_placement"

/* DuckDB fails to print a plan in which an optimiser has moved columns but not their types. */
#define DISABLED_OPTIMIZERS                                                               \
    MISLEADING_OPTIMIZERS ",column_lifetime,distinct_aggregate_rewrite,common_aggregate," \
                          "aggregate_function_rewriter,aggregate_reuse"
/* Joins need statistics_propagation, only because it puts their types right again. */
#define DISABLED_FOR_JOINS DISABLED_OPTIMIZERS ",build_side_probe_side,join_order"
#define DISABLED_FOR_ONE_TABLE DISABLED_OPTIMIZERS ",statistics_propagation"
/* Without these we learn the filters, but not which columns are needed. */
#define DISABLED_ON_RETRY \
    DISABLED_FOR_JOINS ",statistics_propagation,unused_columns,projection_pullup"

typedef struct plan_walk {
    bergy_probe *probes;
    size_t count;
    bergy_arena *arena;
    bool is_utc;
    bool has_empty_result;
    bool is_plain; /* It does nothing but filter a stand-in and project. */
} plan_walk;

const char *bergy_blank_rows_sql(bergy_arena *arena, const bergy_type *row, int64_t count)
{
    bergy_buffer sql = {.arena = arena};
    bergy_buffer_print(&sql, "SELECT * FROM system.main.repeat_row(");
    for (size_t i = 0; i < row->field_count; i++)
        bergy_quote(&sql, "CAST(NULL AS %T), ", row->fields[i].type);
    bergy_quote(&sql, "num_rows = %D) AS stand_in (", count);
    for (size_t i = 0; i < row->field_count; i++)
        bergy_quote(&sql, "%s%I", i ? ", " : "", bergy_type_sql_field_name(arena, row, i));
    bergy_buffer_put(&sql, ')');
    return bergy_buffer_text(&sql);
}

const char *bergy_probe_sql(bergy_arena *arena, size_t index, const bergy_type *row)
{
    return bergy_blank_rows_sql(arena, row, FIRST_ROW_COUNT + (int64_t)index);
}

static bergy_probe *probe_of(const plan_walk *walk, const bergy_json *node)
{
    if (!bergy_bound_is(node, "LOGICAL_GET") || !bergy_bound_calls(node, "repeat_row"))
        return NULL;
    const bergy_json *argument = bergy_json_at(bergy_json_get(node, "named_parameters"), 0);
    int64_t rows = bergy_json_as_int(bergy_json_get(bergy_json_get(argument, "value"), "value"));
    if (rows < FIRST_ROW_COUNT || rows - FIRST_ROW_COUNT >= (int64_t)walk->count)
        return NULL;
    bergy_probe *probe = &walk->probes[rows - FIRST_ROW_COUNT];
    return probe->schema ? probe : NULL;
}

static void visit(plan_walk *walk, const bergy_json *node, const bergy_step *parent)
{
    bergy_probe *probe = probe_of(walk, node);
    if (probe) {
        bergy_bound_scope scope = {walk->arena, probe->schema, .is_utc = walk->is_utc};
        const bergy_expression *filter =
            bergy_path_follow(probe->needs_column, scope, node, parent);
        /* A CTE that is inlined twice reads its table twice, and needs the rows of both. */
        probe->filter =
            probe->filter ? bergy_expression_or(walk->arena, probe->filter, filter) : filter;
        return;
    }
    bool only_filters = bergy_bound_is(node, "LOGICAL_FILTER") &&
                        bergy_json_size(bergy_json_get(node, "projection_map")) == 0;
    if (bergy_bound_is(node, "LOGICAL_EMPTY_RESULT"))
        walk->has_empty_result = true;
    else if (!only_filters && !bergy_bound_is(node, "LOGICAL_PROJECTION"))
        walk->is_plain = false;
    for (size_t i = 0; bergy_bound_child(node, i); i++)
        visit(walk, bergy_bound_child(node, i), &(bergy_step){node, i, parent});
}

static bool is_opaque_in_part(const bergy_expression *filter)
{
    for (size_t i = 0; i < filter->child_count; i++)
        if (is_opaque_in_part(filter->children[i]))
            return true;
    return filter->op == BERGY_OP_OPAQUE;
}

/* `*out` is [whether the zone is UTC, DuckDB's reply], or NULL. */
static bergy_status ask_for_plan(const bergy_json **out, bergy_arena *arena, bergy_engine *engine,
                                 const char *disabled, const char *sql, bergy_error *err)
{
    const char *call = bergy_quote_text(
        arena,
        "SELECT concat('[', current_setting('TimeZone') IN ('UTC', 'Etc/UTC'), ',', "
        "system.main.json_serialize_plan(%L, optimize := true, skip_null := true), ']')",
        sql);
    BERGY_TRY(bergy_engine_execute(
        engine, bergy_quote_text(arena, "SET disabled_optimizers = %L", disabled), err));
    const char *text;
    bergy_error ignored;
    bergy_json *json = NULL;
    if (bergy_engine_ask(&text, arena, engine, call, &ignored) == BERGY_OK && text &&
        bergy_engine_read_json(&json, arena, text, &ignored) != BERGY_OK)
        json = NULL;
    *out = json;
    return bergy_engine_restore(engine, "RESET disabled_optimizers", err);
}

/* `*out` is NULL if there is no plan to be had. */
static bergy_status read_plan(const bergy_json **out, bool *is_utc, bergy_arena *arena,
                              bergy_engine *engine, const char *disabled, const char *sql,
                              bergy_error *err)
{
    const bergy_json *json;
    BERGY_TRY(ask_for_plan(&json, arena, engine, disabled, sql, err));
    if (bergy_text_equal(bergy_json_get_string(bergy_json_at(json, 1), "error_type"), "internal"))
        BERGY_TRY(ask_for_plan(&json, arena, engine, DISABLED_ON_RETRY, sql, err));
    *is_utc = bergy_json_as_bool(bergy_json_at(json, 0));
    const bergy_json *plans = bergy_json_get(bergy_json_at(json, 1), "plans");
    *out = bergy_json_size(plans) == 1 ? bergy_json_at(plans, 0) : NULL;
    return BERGY_OK;
}

static size_t width_of(const bergy_probe *probe)
{
    return probe->schema ? probe->schema->root->field_count : 0;
}

static void need_everything(bergy_probe *probe)
{
    probe->filter = bergy_expression_opaque();
    for (size_t i = 0; i < width_of(probe); i++)
        probe->needs_column[i] = true;
}

static bool has_join(const bergy_probe *probes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (probes[i].is_joined)
            return true;
    return false;
}

bergy_status bergy_probe_run(bergy_probe *probes, size_t count, bergy_arena *arena,
                             bergy_engine *engine, const char *sql, bergy_error *err)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    plan_walk walk = {.probes = probes, .count = count, .arena = arena, .is_plain = true};
    const bergy_json *plan = NULL;
    const char *disabled = has_join(probes, count) ? DISABLED_FOR_JOINS : DISABLED_FOR_ONE_TABLE;
    bergy_status status = read_plan(&plan, &walk.is_utc, &scratch, engine, disabled, sql, err);
    for (size_t i = 0; i < count; i++) {
        probes[i].filter = NULL;
        probes[i].needs_column = BERGY_NEW_ARRAY(arena, bool, width_of(&probes[i]));
    }
    if (plan)
        visit(&walk, plan, NULL);
    for (size_t i = 0; i < count; i++) {
        /* The optimiser takes a table out of the plan when no row of it can pass. */
        if (!probes[i].filter && walk.has_empty_result)
            probes[i].filter = bergy_expression_constant(false);
        if (!probes[i].filter)
            need_everything(&probes[i]);
        probes[i].is_exact = walk.is_plain && !is_opaque_in_part(probes[i].filter);
    }
    bergy_arena_release(&scratch);
    return status;
}
