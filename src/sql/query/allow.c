#include "sql/query/allow.h"

#include <stdio.h>
#include <string.h>

#include "sql/query/dialect.h"
#include "sql/query/functions.h"

static const char *const classes[] = {
    "BETWEEN",     "CASE",     "CAST",     "COLLATE",  "COLUMN_REF", "COMPARISON",
    "CONJUNCTION", "CONSTANT", "DEFAULT",  "FUNCTION", "LAMBDA",     "OPERATOR",
    "PARAMETER",   "STAR",     "SUBQUERY", "TYPE",     "WINDOW",     "POSITIONAL_REFERENCE",
    NULL};
static const char *const queries[] = {"SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE",
                                      NULL};
static const char *const tables[] = {"BASE_TABLE", "EMPTY",    "EXPRESSION_LIST", "JOIN", "PIVOT",
                                     "SHOW_REF",   "SUBQUERY", "TABLE_FUNCTION",  NULL};
static const char *const table_functions[] = {"generate_series", "json_each", "json_tree",
                                              "range",           "unnest",    NULL};
/* Where DuckDB saw no CTE in scope, it would find a view or table of its own under these. */
static const char *const reserved_prefixes[] = {"bergy_", "duckdb_", "pg_", "pragma_", "sqlite_"};

typedef struct walk {
    bergy_statement *statement;
    const bergy_draft *draft;
    bergy_error *err;
    bool denies_queries;
} walk;

static bool is_among(const char *name, const char *const *names)
{
    while (*names && !(name && bergy_text_equal_folded(name, *names)))
        names++;
    return *names != NULL;
}

static bergy_status deny(const bergy_statement *statement, const char *what, bergy_error *err)
{
    bergy_access_note(bergy_session_access(statement->session), NULL, false);
    return bergy_fail(err, BERGY_DENIED,
                      "access denied: %s is for administrators on the lake's own machine", what);
}

bergy_status bergy_allow_unconfined(const bergy_statement *statement, const char *what,
                                    bergy_error *err)
{
    return bergy_session_is_confined(statement->session) ? deny(statement, what, err) : BERGY_OK;
}

static bergy_status deny_node(const walk *w, const bergy_json *node, const char *kind,
                              const char *name)
{
    int64_t location = bergy_json_as_int(bergy_json_get(node, "query_location"));
    size_t at = bergy_draft_token_at(w->draft, location < 0 ? 0 : (size_t)location);
    deny(w->statement, bergy_text_format(w->statement->arena, "%s %s", kind, name ? name : "?"),
         w->err);
    return bergy_draft_locate(w->draft, at, w->err);
}

static bergy_status check_function(const walk *w, const bergy_json *node, const char *name)
{
    if (bergy_allow_has_function(bergy_text_lower(w->statement->arena, name)) ||
        bergy_functions_has(name))
        return BERGY_OK;
    /* Most are misspellings, which should not read as a matter of rights alone. */
    deny_node(w, node, "the function", name);
    size_t size = strlen(w->err->message);
    snprintf(w->err->message + size, sizeof w->err->message - size, ", or does not exist");
    return BERGY_DENIED;
}

static bergy_status check_ctes(const walk *w, const bergy_json *node)
{
    const bergy_json *entries = bergy_json_get(bergy_json_get(node, "cte_map"), "map");
    for (size_t i = 0; i < bergy_json_size(entries); i++) {
        const char *name = bergy_json_get_string(bergy_json_at(entries, i), "key");
        const char *lower = bergy_text_lower(w->statement->arena, name);
        bool is_reserved = strpbrk(name, "./\\") != NULL;
        for (size_t p = 0; p < BERGY_COUNT(reserved_prefixes); p++)
            is_reserved |= bergy_text_starts_with(lower, reserved_prefixes[p]);
        if (is_reserved)
            return deny_node(w, node, "a WITH query named", name);
    }
    return BERGY_OK;
}

/* Only a table has a sample and an alias, but no class. Its name is for the resolver to judge. */
static bergy_status check_node(const walk *w, const bergy_json *node)
{
    const char *class = bergy_json_get_string(node, "class");
    const char *type = bergy_json_get_string(node, "type");
    const char *function = bergy_json_get_string(node, "function_name");
    if (class && !is_among(class, classes))
        return deny_node(w, node, "an expression of the kind", class);
    if (w->denies_queries && bergy_text_equal(class, "SUBQUERY"))
        return deny_node(w, node, "a subquery", "in this place");
    if (function)
        return check_function(w, node, function);
    if (bergy_json_get(node, "cte_map"))
        return is_among(type, queries) ? check_ctes(w, node)
                                       : deny_node(w, node, "a query of the kind", type);
    if (!class && bergy_json_get(node, "sample") && !is_among(type, tables))
        return deny_node(w, node, "a table of the kind", type);
    /* With a CTE named csv, "recurring.csv" would pass for that, and be read as a file. */
    const bergy_json *path = bergy_json_get(bergy_json_get(node, "qualified_name"), "path");
    if (bergy_json_size(path) == 2 &&
        bergy_text_equal_folded(bergy_json_as_string(bergy_json_at(path, 0)), "recurring"))
        return deny_node(w, node, "the qualifier", "recurring");
    if (bergy_text_equal(type, "SHOW_REF") &&
        bergy_json_kind_of(bergy_json_get(node, "query")) == BERGY_JSON_NULL)
        return deny_node(w, node, "this form of", "SHOW or SUMMARIZE");
    return BERGY_OK;
}

static bergy_status visit(const walk *w, const bergy_json *node, bool is_table_function)
{
    if (bergy_json_kind_of(node) == BERGY_JSON_ARRAY)
        for (size_t i = 0; i < bergy_json_size(node); i++)
            BERGY_TRY(visit(w, bergy_json_at(node, i), false));
    if (bergy_json_kind_of(node) != BERGY_JSON_OBJECT)
        return BERGY_OK;
    if (!is_table_function)
        BERGY_TRY(check_node(w, node));
    bool calls = bergy_text_equal(bergy_json_get_string(node, "type"), "TABLE_FUNCTION");
    const char *name = bergy_json_get_string(bergy_json_get(node, "function"), "function_name");
    if (calls && !is_among(name, table_functions))
        return deny_node(w, node, "the table function", name);
    for (bergy_json_member member = {0}; bergy_json_next(&member, node);)
        BERGY_TRY(visit(w, member.value, calls && bergy_text_equal(member.key, "function")));
    return BERGY_OK;
}

bergy_status bergy_allow_tree(bergy_statement *statement, const bergy_draft *draft,
                              const bergy_json *tree, bergy_error *err)
{
    return visit(&(walk){statement, draft, err}, tree, false);
}

bergy_status bergy_allow_expression(bergy_statement *statement, bergy_span expression,
                                    bergy_error *err)
{
    if (!bergy_session_is_confined(statement->session) || expression.first == expression.end)
        return BERGY_OK;
    bergy_engine *engine;
    bergy_draft draft;
    BERGY_TRY(bergy_statement_engine(&engine, statement, err));
    BERGY_TRY(bergy_draft_open(&draft, statement->arena, expression, err));
    bergy_dialect_translate(&draft);

    bergy_json *tree;
    bergy_buffer sql = {.arena = statement->arena};
    bergy_buffer_print(&sql, "SELECT 1 WHERE (");
    bergy_draft_print(&sql, &draft, 0, draft.parser.count);
    bergy_buffer_put(&sql, ')');
    BERGY_TRY(bergy_engine_parse(&tree, statement->arena, engine, bergy_buffer_text(&sql), err));
    return visit(&(walk){statement, &draft, err, .denies_queries = true}, tree, false);
}
