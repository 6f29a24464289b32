#include "sql/query/outline.h"

#include "base/map.h"

/* The CTEs in scope, innermost first. */
typedef struct scope {
    const char *name;
    const struct scope *outer;
} scope;

typedef struct walk {
    bergy_outline *outline;
    const bergy_draft *draft;
    bergy_arena *arena;
    bergy_map seen; /* The parser copies some expressions, such as the x of "CASE x WHEN". */
    bergy_error *err;
} walk;

static bergy_status visit(walk *w, const bergy_json *node, const scope *ctes);

static const scope *enter(walk *w, const char *name, const scope *outer)
{
    return bergy_arena_copy(w->arena, &(scope){name, outer}, sizeof(scope));
}

static bool is_cte(const scope *ctes, bergy_name name)
{
    bool is_recurring = name.count == 2 && bergy_text_equal_folded(name.parts[0], "recurring");
    for (; ctes && (name.count == 1 || is_recurring); ctes = ctes->outer)
        if (bergy_text_equal_folded(ctes->name, bergy_name_last(name)))
            return true;
    return false;
}

static bool find_token(size_t *out, const walk *w, const bergy_json *node)
{
    const bergy_json *location = bergy_json_get(node, "query_location");
    /* What stands before the first token is our own, such as the "SELECT *" before a name. */
    if (bergy_json_kind_of(location) != BERGY_JSON_INTEGER ||
        bergy_json_as_int(location) < (int64_t)w->draft->pieces[0].offset)
        return false;
    *out = bergy_draft_token_at(w->draft, (size_t)bergy_json_as_int(location));
    return true;
}

static bergy_status refuse(walk *w, const bergy_json *node, const char *what)
{
    size_t at = 0;
    find_token(&at, w, node);
    return bergy_draft_fail(w->draft, at, w->err, BERGY_UNSUPPORTED, "%s is not supported", what);
}

/* Whether the tokens from `mention->first` spell `path`, which the tree holds. */
static bool read_name(bergy_mention *mention, const walk *w, const bergy_json *path)
{
    size_t count = bergy_json_size(path);
    const char **parts = BERGY_NEW_ARRAY(w->arena, const char *, count);
    for (size_t i = 0; i < count; i++) {
        parts[i] = bergy_draft_value(w->draft, mention->first + 2 * i);
        if (!bergy_text_equal_folded(parts[i], bergy_json_as_string(bergy_json_at(path, i))))
            return false;
    }
    const bergy_parser *parser = &w->draft->parser;
    mention->name = (bergy_name){parts, count, parser->text, parser->tokens[mention->first].offset};
    mention->end = mention->first + 2 * count - 1;
    return count > 0;
}

static bergy_status add_table(walk *w, const bergy_json *node, const bergy_json *path,
                              const scope *ctes)
{
    const char *alias = bergy_json_get_string(node, "alias");
    bergy_mention mention = {.has_alias = alias && *alias,
                             .is_argument = bergy_json_get(node, "class") != NULL};
    bool is_found = find_token(&mention.first, w, node);
    if (is_found && bergy_draft_is(w->draft, mention.first + 1, ":"))
        mention.first += 2;
    if (!is_found || !read_name(&mention, w, path))
        return refuse(w, node, "this way of naming a table");
    if (!is_cte(ctes, mention.name) && bergy_map_put(&w->seen, BERGY_KEY(mention.first), NULL))
        BERGY_PUSH(w->arena, &w->outline->tables, mention);
    return BERGY_OK;
}

/* Some table functions take a table's name, or SQL, which DuckDB would look up by itself. */
static bergy_status visit_table_function(walk *w, const bergy_json *node, const scope *ctes)
{
    const bergy_json *function = bergy_json_get(node, "function");
    const char *name = bergy_json_get_string(function, "function_name");
    if (bergy_text_equal_folded(name, "query") || bergy_text_equal_folded(name, "query_table") ||
        bergy_text_equal_folded(name, "json_execute_serialized_sql"))
        return refuse(w, node, bergy_text_format(w->arena, "the table function %s", name));

    const bergy_json *first =
        bergy_json_get(bergy_json_at(bergy_json_get(function, "arguments"), 0), "expression");
    const bergy_json *path = bergy_json_get(first, "column_names");
    if (path && (bergy_text_equal_folded(name, "histogram") ||
                 bergy_text_equal_folded(name, "histogram_values")))
        return add_table(w, first, path, ctes);
    return BERGY_OK;
}

static bergy_status visit_table(walk *w, const bergy_json *node, const char *type,
                                const scope *ctes)
{
    const char *alias = bergy_json_get_string(node, "alias");
    if (alias && *alias)
        BERGY_PUSH(w->arena, &w->outline->aliases, bergy_text_copy(w->arena, alias));
    if (bergy_text_equal(type, "BASE_TABLE"))
        return add_table(w, node, bergy_json_get(bergy_json_get(node, "qualified_name"), "path"),
                         ctes);
    if (bergy_text_equal(type, "TABLE_FUNCTION"))
        return visit_table_function(w, node, ctes);
    if (bergy_text_equal(type, "SHOW_REF") &&
        bergy_json_kind_of(bergy_json_get(node, "query")) == BERGY_JSON_NULL)
        return refuse(w, node, "SHOW inside a query");
    return BERGY_OK;
}

static void visit_column(walk *w, const bergy_json *node)
{
    size_t at;
    if (find_token(&at, w, node) && bergy_draft_is(w->draft, at + 1, ".") &&
        bergy_map_put(&w->seen, BERGY_KEY(at), NULL))
        BERGY_PUSH(w->arena, &w->outline->columns, at);
}

/* A CTE is in scope for those after it, and for the query. */
static bergy_status visit_query(walk *w, const bergy_json *node, const char *type,
                                const scope **ctes)
{
    if (!bergy_text_equal(type, "SELECT_NODE") && !bergy_text_equal(type, "SET_OPERATION_NODE") &&
        !bergy_text_equal(type, "RECURSIVE_CTE_NODE"))
        return refuse(w, node, "INSERT, UPDATE, DELETE, MERGE or COPY inside a query");
    const bergy_json *entries = bergy_json_get(bergy_json_get(node, "cte_map"), "map");
    for (size_t i = 0; i < bergy_json_size(entries); i++) {
        const bergy_json *entry = bergy_json_at(entries, i);
        BERGY_TRY(visit(w, bergy_json_get(entry, "value"), *ctes));
        *ctes = enter(w, bergy_text_copy(w->arena, bergy_json_get_string(entry, "key")), *ctes);
        BERGY_PUSH(w->arena, &w->outline->ctes, (*ctes)->name);
    }
    return BERGY_OK;
}

static bool is_join(const bergy_json *node)
{
    return bergy_text_equal(bergy_json_get_string(node, "type"), "JOIN") ||
           bergy_text_equal(bergy_json_get_string(node, "class"), "SUBQUERY");
}

static bergy_status visit(walk *w, const bergy_json *node, const scope *ctes)
{
    if (bergy_json_kind_of(node) == BERGY_JSON_ARRAY)
        for (size_t i = 0; i < bergy_json_size(node); i++)
            BERGY_TRY(visit(w, bergy_json_at(node, i), ctes));
    if (bergy_json_kind_of(node) != BERGY_JSON_OBJECT)
        return BERGY_OK;
    w->outline->has_join = w->outline->has_join || is_join(node);

    const char *type = bergy_json_get_string(node, "type");
    if (bergy_json_get(node, "cte_map"))
        BERGY_TRY(visit_query(w, node, type, &ctes));
    else if (!bergy_json_get(node, "class"))
        BERGY_TRY(visit_table(w, node, type, ctes));
    else if (bergy_text_equal(type, "COLUMN_REF") || bergy_text_equal(type, "STAR"))
        visit_column(w, node);

    const char *recursive = bergy_json_get_string(node, "cte_name");
    for (bergy_json_member member = {0}; bergy_json_next(&member, node);) {
        bool sees_itself = recursive && bergy_text_equal(member.key, "right");
        if (!bergy_text_equal(member.key, "cte_map"))
            BERGY_TRY(visit(w, member.value, sees_itself ? enter(w, recursive, ctes) : ctes));
    }
    return BERGY_OK;
}

bergy_status bergy_outline_read(bergy_outline *out, const bergy_draft *draft,
                                const bergy_json *tree, bergy_error *err)
{
    *out = (bergy_outline){0};
    bergy_arena *arena = draft->parser.arena;
    return visit(&(walk){out, draft, arena, {.arena = arena}, err}, tree, NULL);
}
