#include "sql/change/merge_source.h"

#include "engine/quote.h"
#include "engine/scan.h"
#include "format/expression.h"
#include "sql/change/merge_keys.h"
#include "sql/query.h"
#include "sql/query/travel.h"
#include "sql/session_state.h"

#define STORED_NAME "bergy_merge_source"
#define STORED "temp.main." STORED_NAME
/* Up to this many keys are listed, which also prunes buckets and the gaps between keys. */
#define LISTED_KEYS_MAX 1000

/* The token after the source's name, file, call or parentheses. */
static size_t skip_relation(const bergy_draft *draft)
{
    size_t at = bergy_draft_skip(draft, 0);
    while (bergy_draft_is(draft, at, "."))
        at += 2;
    return bergy_draft_is(draft, at, "(") ? bergy_draft_skip(draft, at) : at;
}

static bergy_status find_alias(bergy_merge_source *source, const bergy_row_change *change,
                               bergy_error *err)
{
    bergy_arena *arena = change->statement->arena;
    bergy_draft draft;
    bergy_travels travels = {0};
    BERGY_TRY(bergy_draft_open(&draft, arena, source->span, err));
    BERGY_TRY(bergy_travel_extract(&travels, &draft, err));
    size_t end = skip_relation(&draft);
    for (size_t at = end; at < draft.parser.count; at = bergy_draft_skip(&draft, at)) {
        if (bergy_draft_is_dropped(&draft, at) || bergy_draft_is(&draft, at, "AS") ||
            (source->alias && bergy_draft_is(&draft, at, "(")))
            continue;
        if (source->alias || !bergy_draft_is_name(&draft, at)) {
            bergy_parser cursor = bergy_draft_cursor(&draft, at);
            return bergy_parser_expected(&cursor, "ON", err);
        }
        source->alias = bergy_draft_value(&draft, at);
    }
    bool is_join = bergy_draft_is(&draft, 0, "(") && !bergy_draft_at_query(&draft, 0);
    if (source->alias || is_join)
        return BERGY_OK;
    if (bergy_draft_is_name(&draft, end - 1)) {
        source->alias = bergy_draft_value(&draft, end - 1);
        return BERGY_OK;
    }
    source->alias = bergy_text_format(arena, "%ssource", change->prefix);
    bergy_phrase_add_sql(&source->relation, arena, bergy_quote_text(arena, "AS %I", source->alias));
    return BERGY_OK;
}

bergy_status bergy_merge_source_open(bergy_merge_source *out, const bergy_row_change *change,
                                     bergy_error *err)
{
    static const char *const stops[] = {"ON", "WHEN", NULL};
    bergy_statement *statement = change->statement;
    *out = (bergy_merge_source){0};
    BERGY_TRY(bergy_parser_expression(&out->span, statement->parser, stops, err));
    bergy_phrase_add_span(&out->relation, out->span);
    BERGY_TRY(find_alias(out, change, err));

    bergy_phrase select = {0};
    bergy_query *query;
    bergy_phrase_add_span(&select, change->with);
    bergy_phrase_add_sql(&select, statement->arena, "SELECT * FROM");
    bergy_phrase_add_span(&select, out->span);
    BERGY_TRY(
        bergy_query_resolve(&query, statement, bergy_phrase_span(&select, statement->parser), err));
    BERGY_TRY(bergy_query_render(&out->sql, query, err));
    return bergy_query_columns(&out->columns, query, err);
}

const bergy_column *bergy_merge_source_column(const bergy_merge_source *source, const char *name)
{
    for (size_t i = 0; i < source->columns.count; i++)
        if (bergy_text_equal_folded(source->columns.items[i].name, name))
            return &source->columns.items[i];
    return NULL;
}

/* Stored rows have no metadata columns, and no schema to qualify them with. */
static bool needs_original(const bergy_merge_source *source)
{
    bergy_parser cursor = *source->span.parser;
    for (cursor.at = source->span.end; !bergy_parser_at_end(&cursor); cursor.at++) {
        bergy_token token = bergy_parser_token(&cursor, 0);
        if (token.kind != BERGY_TOKEN_WORD && token.kind != BERGY_TOKEN_QUOTED)
            continue;
        const char *name = bergy_token_value(cursor.arena, cursor.text, token);
        bool is_qualified =
            bergy_token_is(cursor.text, cursor.tokens[cursor.at - 1], bergy_bytes_of("."));
        if ((bergy_scan_column_named(name) && !bergy_merge_source_column(source, name)) ||
            (is_qualified && bergy_text_equal_folded(name, source->alias)))
            return true;
    }
    return false;
}

/* If an interrupt keeps them, the next MERGE replaces them. */
static void drop_stored(void *engine)
{
    bergy_error ignored;
    bergy_engine_execute(engine, "DROP TABLE IF EXISTS " STORED, &ignored);
}

void bergy_merge_source_release(const bergy_merge_source *source, const bergy_row_change *change)
{
    if (source->is_stored)
        drop_stored(change->statement->session->engine);
}

/* A second reading could give other rows, with keys that the filter rejects. */
static bergy_status store(bergy_merge_source *source, bergy_arena *arena, bergy_engine *engine,
                          bergy_error *err)
{
    const char *sql =
        bergy_quote_text(arena, "CREATE OR REPLACE TEMP TABLE " STORED_NAME " AS %s", source->sql);
    BERGY_TRY(bergy_engine_execute(engine, sql, err));
    bergy_arena_defer(arena, drop_stored, engine);
    source->is_stored = true;
    source->relation = (bergy_phrase){0};
    bergy_phrase_add_sql(&source->relation, arena,
                         bergy_quote_text(arena, STORED " AS %I", source->alias));
    return BERGY_OK;
}

/* A collation makes unlike strings equal, and only the table's definition shows one. */
static bergy_status has_collation(bool *out, bergy_arena *arena, bergy_engine *engine,
                                  bergy_error *err)
{
    const char *found;
    BERGY_TRY(bergy_engine_query_text(&found, arena, engine,
                                      "SELECT 1 FROM duckdb_tables() WHERE table_name = "
                                      "'" STORED_NAME "' AND contains(sql, ' COLLATE ')",
                                      err));
    *out = found != NULL;
    return BERGY_OK;
}

typedef BERGY_VECTOR(bergy_literal) literals;

/* Every cell of the query that is not null. */
static bergy_status read_literals(literals *out, bergy_arena *arena, bergy_engine *engine,
                                  const bergy_type *type, const char *sql, bergy_error *err)
{
    bergy_rows *rows;
    bool found;
    *out = (literals){0};
    BERGY_TRY(bergy_engine_query(&rows, engine, sql, err));
    bergy_status status;
    while ((status = bergy_rows_next(&found, rows, err)) == BERGY_OK && found)
        for (size_t i = 0; i < bergy_rows_columns(rows).count; i++)
            if (!bergy_rows_is_null(rows, i))
                BERGY_PUSH(arena, out,
                           (bergy_literal){type, bergy_rows_cell(arena, rows, i).value});
    bergy_rows_free(rows);
    return status;
}

static const bergy_expression *compare(const bergy_row_change *change, const bergy_merge_key *key,
                                       bergy_operation op, const bergy_literal *values,
                                       size_t count)
{
    bergy_arena *arena = change->statement->arena;
    const bergy_expression *filter = bergy_expression_predicate(
        arena, BERGY_LOGIC_SQL, op, (bergy_term){.field_id = key->field->id}, values, count);
    bergy_error ignored;
    if (bergy_expression_bind(&filter, arena, filter, change->metadata->schema, &ignored) !=
        BERGY_OK)
        return bergy_expression_opaque();
    return filter;
}

static bergy_status match_values(const bergy_expression **out, const bergy_row_change *change,
                                 bergy_engine *engine, const bergy_merge_key *key, bergy_error *err)
{
    bergy_arena *arena = change->statement->arena;
    const char *name = key->column->name;
    literals values;
    const char *sql =
        bergy_quote_text(arena, "SELECT DISTINCT %I FROM " STORED " WHERE %I IS NOT NULL LIMIT %d",
                         name, name, LISTED_KEYS_MAX + 1);
    BERGY_TRY(read_literals(&values, arena, engine, key->column->type, sql, err));
    if (values.count <= LISTED_KEYS_MAX) {
        *out = values.count == 0 ? bergy_expression_constant(false)
                                 : compare(change, key, BERGY_OP_IN, values.items, values.count);
        return BERGY_OK;
    }
    sql = bergy_quote_text(arena, "SELECT min(%I), max(%I) FROM " STORED, name, name);
    BERGY_TRY(read_literals(&values, arena, engine, key->column->type, sql, err));
    assert(values.count == 2);
    *out = bergy_expression_and(arena, compare(change, key, BERGY_OP_GT_EQ, &values.items[0], 1),
                                compare(change, key, BERGY_OP_LT_EQ, &values.items[1], 1));
    return BERGY_OK;
}

static bergy_status match_key(const bergy_expression **out, const bergy_row_change *change,
                              bergy_engine *engine, const bergy_merge_key *key, bergy_error *err)
{
    bergy_arena *arena = change->statement->arena;
    bool is_collated = false;
    if (key->field->type->kind == BERGY_TYPE_STRING)
        BERGY_TRY(has_collation(&is_collated, arena, engine, err));
    *out = bergy_expression_opaque();
    if (is_collated)
        return BERGY_OK;
    BERGY_TRY(match_values(out, change, engine, key, err));
    if (key->matches_null)
        *out = bergy_expression_or(arena, *out, compare(change, key, BERGY_OP_IS_NULL, NULL, 0));
    return BERGY_OK;
}

bergy_status bergy_merge_source_prune(bergy_merge_source *source, bergy_row_change *change,
                                      bergy_span on, bergy_error *err)
{
    bergy_statement *statement = change->statement;
    if (statement->session->is_pruning_off || !source->alias || needs_original(source))
        return BERGY_OK;
    bergy_merge_keys keys;
    BERGY_TRY(bergy_merge_keys_find(&keys, change, source, on, err));
    if (keys.count == 0)
        return BERGY_OK;
    bergy_engine *engine;
    BERGY_TRY(bergy_statement_engine(&engine, statement, err));
    BERGY_TRY(store(source, statement->arena, engine, err));
    change->filter = bergy_expression_constant(true);
    for (size_t i = 0; i < keys.count; i++) {
        const bergy_expression *match;
        BERGY_TRY(match_key(&match, change, engine, &keys.items[i], err));
        change->filter = bergy_expression_and(statement->arena, change->filter, match);
    }
    return BERGY_OK;
}
