/*
 * The rendered SQL is the user's own text, under a WITH clause that has a CTE for each place where
 * it reads from the catalog.
 */
#include "sql/query.h"

#include <string.h>

#include "base/calendar.h"
#include "engine/quote.h"
#include "sql/names.h"
#include "sql/query/allow.h"
#include "sql/query/clock.h"
#include "sql/query/dialect.h"
#include "sql/query/feeds.h"
#include "sql/query/functions.h"
#include "sql/query/hidden.h"
#include "sql/query/phrase.h"
#include "sql/query/prune.h"
#include "sql/query/screening.h"
#include "sql/query/state.h"
#include "sql/query/stray_ranges.h"
#include "sql/session_state.h"

/* Give an error the position of what stands at `offset` of the last print of the query. */
static bergy_status locate(const bergy_query *query, size_t offset, bergy_error *err)
{
    const bergy_reference *reference = NULL;
    for (size_t i = 0; i < query->references.count && offset < query->ctes_end; i++) {
        const bergy_reference *next = &query->references.items[i];
        if (next->cte && query->ctes_start + next->cte_offset <= offset)
            reference = next;
    }
    if (!reference)
        return bergy_draft_locate(&query->draft, bergy_draft_token_at(&query->draft, offset), err);
    if (reference->kind != BERGY_REFERENCE_VIEW)
        return bergy_name_locate(reference->mention.name, err);
    size_t start = query->ctes_start + reference->view_offset;
    if (offset >= start)
        locate(reference->view_query, offset - start, err);
    return bergy_reference_blame_view(reference, query->statement->arena, err);
}

static bergy_status locate_fault(const bergy_query *query, bergy_error *err)
{
    int64_t position = bergy_engine_last_fault(query->engine).position;
    if (err->code == BERGY_CANCELLED)
        return bergy_failure(err);
    if (position >= 0)
        return locate(query, (size_t)position, err);
    bool is_at_end = strstr(err->message, "at end of input") != NULL;
    return bergy_draft_locate(&query->draft, is_at_end ? query->draft.parser.count : 0, err);
}

/* A long list of VALUES reads no table, and its syntax tree would be large. */
static bool needs_tree(const bergy_draft *draft)
{
    static const char *const words[] = {"FROM",    "TABLE",     "WITH",     "PIVOT",
                                        "UNPIVOT", "SUMMARIZE", "DESCRIBE", "DESC",
                                        "SHOW",    ". *",       NULL};
    for (size_t at = 0; at < draft->parser.count; at++) {
        bergy_token token = draft->parser.tokens[at];
        if ((token.kind == BERGY_TOKEN_WORD || draft->parser.text[token.offset] == '.') &&
            bergy_draft_is_any(draft, at, words))
            return true;
    }
    return false;
}

/* Whether it is VALUES of plain literals, in which no list could find anything to deny. */
static bool is_literal_rows(const bergy_draft *draft)
{
    static const char *const words[] = {"(", ")", ",", "-", "NULL", "TRUE", "FALSE", NULL};
    static const char *const ends[] = {",", ")", NULL};
    for (size_t at = 1; at < draft->parser.count; at++) {
        bergy_token_kind kind = bergy_draft_kind(draft, at);
        bool is_literal = kind == BERGY_TOKEN_NUMBER ||
                          draft->parser.text[draft->parser.tokens[at].offset] == '\'';
        if (!bergy_draft_is_any(draft, at + is_literal, is_literal ? ends : words))
            return false;
    }
    return bergy_draft_is(draft, 0, "VALUES (");
}

static bergy_status read_outline(bergy_outline *out, bergy_query *query, bergy_error *err)
{
    bergy_draft *draft = &query->draft;
    bergy_buffer sql = {.arena = query->statement->arena};
    bergy_buffer_print(&sql, query->opening);
    bergy_draft_print(&sql, draft, 0, draft->parser.count);
    bergy_buffer_print(&sql, query->closing);

    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_json *tree;
    bergy_status status =
        bergy_engine_parse(&tree, &scratch, query->engine, bergy_buffer_text(&sql), err);
    if (status == BERGY_UNSUPPORTED && strstr(err->message, "serialized"))
        bergy_error_set(err, status,
                        "this is not supported: WITH must lead to a query, and "
                        "PIVOT (... FOR ...) must list its values");
    if (status != BERGY_OK)
        status = locate_fault(query, err);
    else if (bergy_session_is_confined(query->statement->session))
        status = bergy_allow_tree(query->statement, draft, tree, err);
    if (status == BERGY_OK)
        status = bergy_outline_read(out, draft, tree, err);
    bergy_arena_release(&scratch);
    return status;
}

/* Spark and Trino put the clause before the alias, and DuckDB after it. */
static const bergy_travel *find_travel(bergy_query *query, const bergy_mention *mention)
{
    size_t after_alias = mention->end;
    if (mention->has_alias && !bergy_draft_is(&query->draft, mention->first - 1, ":"))
        after_alias += 1 + bergy_draft_is(&query->draft, after_alias, "AS");
    if (bergy_draft_is(&query->draft, after_alias, "("))
        after_alias = bergy_draft_skip(&query->draft, after_alias);
    for (size_t i = 0; i < query->travels.count; i++) {
        bergy_travel *travel = &query->travels.items[i];
        if (travel->first == mention->end || travel->first == after_alias) {
            travel->is_used = true;
            return travel;
        }
    }
    return NULL;
}

static bergy_status resolve_references(bergy_query *query, const bergy_outline *outline,
                                       bergy_error *err)
{
    bergy_statement *statement = query->statement;
    for (size_t i = 0; i < outline->tables.count; i++) {
        bergy_reference reference = {.mention = outline->tables.items[i]};
        if (bergy_phrase_names_engine_table(reference.mention.name))
            continue;
        if (bergy_feeds_is_call(&query->draft, &reference.mention)) {
            BERGY_TRY(bergy_feeds_resolve_call(&reference, &query->draft, statement, err));
            BERGY_PUSH(statement->arena, &query->references, reference);
            continue;
        }
        reference.travel = find_travel(query, &reference.mention);
        if (bergy_reference_resolve(&reference, statement, err) == BERGY_OK) {
            BERGY_PUSH(statement->arena, &query->references, reference);
            continue;
        }
        if (err->code != BERGY_NOT_FOUND || reference.kind != BERGY_REFERENCE_FILE ||
            reference.view || strstr(err->message, "did you mean"))
            return bergy_failure(err);
        /* The catalog knew no name like it. */
        bergy_strings others = bergy_session_temporary_views(statement->arena, statement->session);
        for (size_t c = 0; c < outline->ctes.count; c++)
            if (!bergy_text_equal_folded(outline->ctes.items[c], reference.name.parts[0]))
                BERGY_PUSH(statement->arena, &others, outline->ctes.items[c]);
        return bergy_suggest(err, bergy_name_text(statement->arena, reference.name), others.items,
                             others.count);
    }
    for (size_t i = 0; i < query->travels.count; i++)
        if (!query->travels.items[i].is_used)
            return bergy_draft_fail(&query->draft, query->travels.items[i].first, err,
                                    BERGY_INVALID, "a version or time must follow a table's name");
    return BERGY_OK;
}

/* DuckDB's own functions would name its database. A macro, unlike an edit, hides no column. */
static bergy_status define_current_names(const bergy_query *query, bergy_error *err)
{
    const bergy_statement *statement = query->statement;
    const char *catalog = bergy_catalog_name(statement->catalog);
    const char *schema =
        bergy_name_text(statement->arena, bergy_session_namespace(statement->session));
    const char *const macros[][2] = {
        {"current_catalog", catalog}, {"current_database", catalog}, {"current_schema", schema}};
    for (size_t i = 0; i < BERGY_COUNT(macros); i++) {
        if (!bergy_draft_has_word(&query->draft, macros[i][0]))
            continue;
        const char *sql =
            bergy_quote_text(statement->arena, "CREATE OR REPLACE TEMP MACRO %I() AS %L",
                             macros[i][0], macros[i][1]);
        BERGY_TRY(bergy_engine_execute(query->engine, sql, err));
    }
    return BERGY_OK;
}

static void mark_joined(bergy_query *query)
{
    for (size_t i = 0; i < query->references.count; i++) {
        bergy_reference *reference = &query->references.items[i];
        reference->is_joined = true;
        if (reference->view_query)
            mark_joined(reference->view_query);
    }
}

static bergy_status resolve(bergy_query **out, bergy_statement *statement, bergy_span span,
                            const char *opening, const char *closing, bergy_error *err)
{
    bergy_query *query = BERGY_NEW(statement->arena, bergy_query);
    *query = (bergy_query){.statement = statement, .opening = opening, .closing = closing};
    *out = query;
    bergy_draft *draft = &query->draft;
    BERGY_TRY(bergy_statement_engine(&query->engine, statement, err));
    BERGY_TRY(bergy_draft_open(draft, statement->arena, span, err));
    BERGY_TRY(define_current_names(query, err));
    BERGY_TRY(bergy_screening_define_caller(draft, statement, err));
    BERGY_TRY(bergy_clock_fix(draft, query->engine, err));
    BERGY_TRY(bergy_functions_define(draft, query->engine, err));
    BERGY_TRY(bergy_feeds_extract(draft, statement, err));

    bergy_outline outline = {0};
    bool has_tree = bergy_text_ends_with(opening, "FROM ") || needs_tree(draft) ||
                    (bergy_session_is_confined(statement->session) && !is_literal_rows(draft));
    if (has_tree)
        BERGY_TRY(bergy_travel_extract(&query->travels, draft, err));
    bergy_dialect_translate(draft);
    if (has_tree) {
        bergy_labels_prepare(draft);
        bergy_pivot_extract(&query->pivots, draft);
        BERGY_TRY(read_outline(&outline, query, err));
    }
    BERGY_TRY(resolve_references(query, &outline, err));
    if (outline.has_join)
        mark_joined(query);
    BERGY_TRY(bergy_labels_assign(&query->references, draft, &outline, statement, err));
    BERGY_TRY(bergy_feeds_assign(&query->references, draft, statement, err));
    BERGY_TRY(bergy_stray_ranges_refuse(query, err));
    bergy_hidden_assign(&query->references, draft);
    return bergy_screening_fit(&query->references, statement, err);
}

bergy_status bergy_query_resolve(bergy_query **out, bergy_statement *statement, bergy_span span,
                                 bergy_error *err)
{
    bergy_parser cursor = *span.parser;
    cursor.at = span.first;
    cursor.count = span.end;
    bergy_parser inside = cursor;
    while (bergy_parser_accept(&inside, "("))
        continue;
    bool describes = bergy_parser_peek(&inside, "DESCRIBE");
    if (!describes && !bergy_parser_at_query(&cursor))
        return bergy_parser_expected(&inside, "a query", err);
    /* No WITH clause can stand before these. */
    bool wraps = describes || bergy_parser_peek(&inside, "SUMMARIZE") ||
                 (inside.at > cursor.at && bergy_parser_peek(&inside, "WITH"));
    return resolve(out, statement, span, wraps ? "SELECT * FROM (" : "", wraps ? ")" : "", err);
}

bergy_status bergy_query_resolve_table(bergy_query **out, bergy_statement *statement,
                                       bergy_span span, const char *columns, bergy_error *err)
{
    const char *opening = bergy_quote_text(statement->arena, "SELECT %s FROM ", columns);
    return resolve(out, statement, span, opening, "", err);
}

static bergy_status render_ctes(const char **out, bergy_query *query, bergy_error *err)
{
    bergy_buffer sql = {.arena = query->statement->arena};
    for (size_t i = 0; i < query->references.count; i++) {
        bergy_reference *reference = &query->references.items[i];
        if (!reference->cte)
            continue;
        reference->cte_offset = sql.size;
        bergy_quote(&sql, "%s%I AS NOT MATERIALIZED (", sql.size ? ", " : "", reference->cte);
        BERGY_TRY(bergy_reference_render(&sql, reference, query->statement, err));
        bergy_buffer_put(&sql, ')');
    }
    *out = bergy_buffer_text(&sql);
    return BERGY_OK;
}

bergy_status bergy_query_print(bergy_query *query, bergy_error *err)
{
    bergy_statement *statement = query->statement;
    bergy_draft *draft = &query->draft;
    const char *ctes;
    BERGY_TRY(render_ctes(&ctes, query, err));
    BERGY_TRY(bergy_pivot_list_values(draft, &query->pivots, query->engine, ctes, err));

    /* A query has one WITH clause, so ours joins the user's. */
    bergy_buffer sql = {.arena = statement->arena};
    size_t joined = 0;
    if (*ctes) {
        if (!*query->opening && bergy_draft_is(draft, 0, "WITH"))
            joined = 1 + bergy_draft_is(draft, 1, "RECURSIVE");
        bergy_buffer_print(&sql, joined ? "" : "WITH");
        bergy_draft_print(&sql, draft, 0, joined);
        query->ctes_start = sql.size + 1;
        bergy_quote(&sql, " %s%s ", ctes, joined ? "," : "");
        query->ctes_end = sql.size;
    }
    bergy_buffer_print(&sql, query->opening);
    bergy_draft_print(&sql, draft, joined, draft->parser.count);
    bergy_buffer_print(&sql, query->closing);
    query->sql = bergy_buffer_text(&sql);
    return BERGY_OK;
}

bergy_status bergy_query_narrow(bergy_query *query, bergy_error *err)
{
    const bergy_statement *statement = query->statement;
    /* A view is pruned with the query that reads it. */
    if (query->is_narrowed || statement->enclosing_views || statement->session->is_pruning_off)
        return BERGY_OK;
    query->is_narrowed = true;
    return bergy_query_prune(query, err);
}

bergy_status bergy_query_render(const char **out, bergy_query *query, bergy_error *err)
{
    bergy_statement *statement = query->statement;
    BERGY_TRY(bergy_query_narrow(query, err));
    BERGY_TRY(bergy_query_print(query, err));
    *out = query->sql;
    if (!statement->enclosing_views)
        BERGY_PUSH(statement->arena, &statement->session->rendered, query);
    return BERGY_OK;
}

bergy_status bergy_query_columns(bergy_columns *out, bergy_query *query, bergy_error *err)
{
    bergy_columns unwanted;
    if (bergy_engine_describe(out ? out : &unwanted, query->statement->arena, query->engine,
                              query->sql, err) != BERGY_OK)
        return locate_fault(query, err);
    return BERGY_OK;
}

bergy_status bergy_query_start(bergy_rows **out, bergy_query *query, bergy_error *err)
{
    if (bergy_engine_query(out, query->engine, query->sql, err) != BERGY_OK)
        return locate_fault(query, err);
    return BERGY_OK;
}

static void add_rows_read(const bergy_expression **out, const bergy_query *query, bergy_name table,
                          const bergy_schema *schema)
{
    for (size_t i = 0; i < query->references.count; i++) {
        const bergy_reference *reference = &query->references.items[i];
        if (reference->kind == BERGY_REFERENCE_VIEW)
            add_rows_read(out, reference->view_query, table, schema);
        bergy_name name = reference->name;
        name.count -= reference->suffix != NULL;
        if (reference->kind != BERGY_REFERENCE_TABLE || !bergy_name_equal(name, table))
            continue;
        const bergy_expression *filter = reference->filter && reference->table.schema == schema
                                             ? reference->filter
                                             : bergy_expression_constant(true);
        *out = *out ? bergy_expression_or(query->statement->arena, *out, filter) : filter;
    }
}

const bergy_expression *bergy_query_rows_read(const bergy_statement *statement, bergy_name table,
                                              const bergy_schema *schema)
{
    const bergy_expression *filter = NULL;
    for (size_t i = 0; i < statement->session->rendered.count; i++)
        add_rows_read(&filter, statement->session->rendered.items[i], table, schema);
    return filter;
}

bergy_status bergy_query_sql(const char **out, bergy_statement *statement, bergy_span span,
                             bergy_error *err)
{
    bergy_query *query;
    BERGY_TRY(bergy_query_resolve(&query, statement, span, err));
    return bergy_query_render(out, query, err);
}

bergy_status bergy_query_expression_sql(const char **out, bergy_statement *statement,
                                        bergy_span span, bergy_error *err)
{
    bergy_query *query;
    BERGY_TRY(resolve(&query, statement, span, "SELECT (", ")", err));
    return bergy_query_render(out, query, err);
}

static bergy_status evaluate(const char **out, bergy_statement *statement, bergy_span span,
                             const char *opening, const char *closing, bergy_error *err)
{
    bergy_query *query;
    const char *sql;
    BERGY_TRY(resolve(&query, statement, span, opening, closing, err));
    BERGY_TRY(bergy_query_render(&sql, query, err));
    if (bergy_engine_query_text(out, statement->arena, query->engine, sql, err) != BERGY_OK)
        return locate_fault(query, err);
    return BERGY_OK;
}

bergy_status bergy_query_evaluate(const char **out, bergy_statement *statement, bergy_span span,
                                  const char *type, bergy_error *err)
{
    if (!type)
        return evaluate(out, statement, span, "SELECT (", ")", err);
    return evaluate(out, statement, span, "SELECT CAST((",
                    bergy_quote_text(statement->arena, ") AS %s)", type), err);
}

bergy_status bergy_query_evaluate_time(int64_t *out_ms, bergy_statement *statement, bergy_span span,
                                       bergy_error *err)
{
    const char *text;
    int64_t time_us;
    BERGY_TRY(
        evaluate(&text, statement, span, "SELECT epoch_us(CAST((", ") AS TIMESTAMPTZ))", err));
    if (!text || !bergy_text_to_int64(&time_us, text)) {
        bergy_error_set(err, BERGY_INVALID, "the time is NULL or infinite");
        return bergy_parser_locate(span.parser, span.first, err);
    }
    *out_ms = bergy_floor_divide(time_us, 1000);
    return BERGY_OK;
}
