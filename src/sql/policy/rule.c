#include "sql/policy/rule.h"

#include "engine/probe.h"
#include "engine/quote.h"
#include "sql/policy/screen.h"
#include "sql/query/allow.h"
#include "sql/query/clock.h"
#include "sql/query/dialect.h"

/* Besides a column's id, what a token may stand for. */
enum {
    PLAIN = 0,
    CURRENT_USER = -1,
};

typedef struct compiler {
    bergy_draft draft;
    const bergy_type *row;
    int32_t masked_id;
    int32_t *meanings; /* One for each token. */
    bergy_error *err;
} compiler;

static size_t token_of(const compiler *self, const bergy_json *node)
{
    int64_t location = bergy_json_as_int(bergy_json_get(node, "query_location"));
    return bergy_draft_token_at(&self->draft, location < 0 ? 0 : (size_t)location);
}

static bergy_status refuse(const compiler *self, size_t at, const char *what)
{
    return bergy_draft_fail(&self->draft, at, self->err, BERGY_UNSUPPORTED,
                            "%s is not supported in a row filter or mask", what);
}

const bergy_field *bergy_rule_find_column(const bergy_type *row, const char *name)
{
    const bergy_field *found = NULL;
    for (size_t i = 0; i < row->field_count; i++)
        if (bergy_text_equal(row->fields[i].name, name) ||
            (!found && bergy_text_equal_folded(row->fields[i].name, name)))
            found = &row->fields[i];
    return found;
}

static bool holds_struct(const bergy_type *type)
{
    bool found = type->kind == BERGY_TYPE_STRUCT;
    for (size_t i = 0; i < type->field_count && !found; i++)
        found = holds_struct(type->fields[i].type);
    return found;
}

static bergy_status note_column(compiler *self, const bergy_json *node)
{
    static const char *const clocks[] = {"current_date", "current_timestamp", "localtimestamp",
                                         NULL};
    const char *name = bergy_json_as_string(bergy_json_at(bergy_json_get(node, "column_names"), 0));
    size_t at = token_of(self, node);
    if (!bergy_text_equal_folded(bergy_draft_value(&self->draft, at), name))
        return refuse(self, at, "this way of naming a column");
    if (bergy_draft_is_any(&self->draft, at, clocks) ||
        bergy_draft_is(&self->draft, at, "current_user"))
        return BERGY_OK;
    const bergy_field *field = bergy_rule_find_column(self->row, name);
    if (!field)
        return bergy_draft_fail(&self->draft, at, self->err, BERGY_NOT_FOUND,
                                "column \"%s\" does not exist", name);
    /* A field inside would be known by its name alone, which a rename could give to another. */
    if (field->id != self->masked_id && holds_struct(field->type))
        return refuse(self, at, "reading a column that holds a struct");
    self->meanings[at] = field->id;
    return BERGY_OK;
}

static bergy_status check_call(const compiler *self, const bergy_json *node)
{
    static const char *const callers[] = {"user", "session_user", "current_user", "current_role",
                                          "current_schema"};
    const char *name = bergy_json_get_string(node, "function_name");
    const char *schema = bergy_json_get_string(node, "schema");
    size_t at = token_of(self, node);
    if (schema && *schema && bergy_draft_is(&self->draft, at + 1, "."))
        return refuse(self, at, "a call with a dot");
    if (bergy_text_equal_folded(name, "has_role") &&
        !(bergy_draft_is(&self->draft, at, "has_role (") &&
          bergy_draft_kind(&self->draft, at + 2) == BERGY_TOKEN_STRING &&
          bergy_draft_is(&self->draft, at + 3, ")")))
        return refuse(self, at, "has_role of anything but a string literal");
    for (size_t i = 0; i < BERGY_COUNT(callers); i++)
        if (bergy_text_equal_folded(name, callers[i]))
            return refuse(self, at, bergy_text_format(self->draft.parser.arena, "%s()", name));
    return BERGY_OK;
}

static bergy_status visit(compiler *self, const bergy_json *node)
{
    static const char *const refused[][2] = {
        {"SUBQUERY", "a subquery"},   {"LAMBDA", "a lambda"},
        {"STAR", "a star"},           {"WINDOW", "a window function"},
        {"PARAMETER", "a parameter"}, {"POSITIONAL_REFERENCE", "a column's position"}};
    if (bergy_json_kind_of(node) == BERGY_JSON_ARRAY)
        for (size_t i = 0; i < bergy_json_size(node); i++)
            BERGY_TRY(visit(self, bergy_json_at(node, i)));
    if (bergy_json_kind_of(node) != BERGY_JSON_OBJECT)
        return BERGY_OK;
    const char *class = bergy_json_get_string(node, "class");
    for (size_t i = 0; i < BERGY_COUNT(refused); i++)
        if (bergy_text_equal(class, refused[i][0]))
            return refuse(self, token_of(self, node), refused[i][1]);
    if (bergy_text_equal(class, "COLUMN_REF"))
        BERGY_TRY(note_column(self, node));
    if (bergy_text_equal(class, "FUNCTION"))
        BERGY_TRY(check_call(self, node));
    for (bergy_json_member member = {0}; bergy_json_next(&member, node);)
        BERGY_TRY(visit(self, member.value));
    return BERGY_OK;
}

static bergy_status find_meanings(compiler *self, bergy_statement *statement, bergy_error *err)
{
    bergy_draft *draft = &self->draft;
    bergy_engine *engine;
    bergy_json *tree;
    BERGY_TRY(bergy_statement_engine(&engine, statement, err));
    if (!bergy_clock_is_repeatable(draft))
        return refuse(self, 0, "a clock other than now() and current_date");
    bergy_dialect_translate(draft);
    for (size_t at = 0; at < draft->parser.count; at++) {
        if (!bergy_draft_is(draft, at, "current_user"))
            continue;
        self->meanings[at] = CURRENT_USER;
        if (bergy_draft_is(draft, at + 1, "( )"))
            bergy_draft_replace(draft, at + 1, at + 3, "");
    }
    bergy_buffer sql = {.arena = statement->arena};
    bergy_buffer_print(&sql, "SELECT (");
    bergy_draft_print(&sql, draft, 0, draft->parser.count);
    bergy_buffer_print(&sql, ")");
    BERGY_TRY(bergy_engine_parse(&tree, statement->arena, engine, bergy_buffer_text(&sql), err));
    BERGY_TRY(visit(self, tree));
    return bergy_allow_tree(statement, draft, tree, err);
}

/* The text is the user's own, less comments, so that other engines can be given it. */
static void cut_pieces(bergy_policy_rule *rule, const compiler *self,
                       const bergy_metadata *metadata)
{
    const bergy_parser *parser = &self->draft.parser;
    bergy_buffer text = {.arena = parser->arena};
    size_t end = parser->tokens[0].offset;
    for (size_t at = 0; at < parser->count; at++) {
        bergy_token token = parser->tokens[at];
        int32_t meaning = self->meanings[at];
        if (token.offset > end)
            bergy_buffer_put(&text, ' ');
        if (meaning == CURRENT_USER && bergy_draft_is(&self->draft, at + 1, "( )"))
            at += 2;
        end = parser->tokens[at].offset + parser->tokens[at].size;
        if (meaning == PLAIN) {
            bergy_buffer_append(&text, parser->text + token.offset, token.size);
            continue;
        }
        bergy_policy_piece named = {0};
        if (meaning != CURRENT_USER)
            named.column = bergy_policy_column_of(parser->arena, metadata, meaning);
        BERGY_PUSH(parser->arena, &rule->pieces, (bergy_policy_piece){bergy_buffer_text(&text)});
        BERGY_PUSH(parser->arena, &rule->pieces, named);
        text = (bergy_buffer){.arena = parser->arena};
    }
    BERGY_PUSH(parser->arena, &rule->pieces, (bergy_policy_piece){bergy_buffer_text(&text)});
}

static bergy_status try_out(bergy_policy_rule *rule, bergy_statement *statement,
                            const bergy_metadata *metadata, bergy_error *err)
{
    bergy_arena *arena = statement->arena;
    bergy_policy policy = {0};
    bergy_screen screen = {statement, "", &policy};
    bergy_engine *engine;
    bergy_columns columns;
    BERGY_PUSH(arena, &policy.rules, *rule);
    BERGY_TRY(bergy_statement_engine(&engine, statement, err));
    BERGY_TRY(bergy_screen_fit(&screen, metadata, metadata->schema->root, err));
    const char *rows = bergy_blank_rows_sql(arena, screen.row, 1);
    BERGY_TRY(
        bergy_engine_describe(&columns, arena, engine, bergy_screen_read(&screen, rows), err));
    /* A constant of the wrong type would otherwise show only as nulls. */
    if (!screen.filter)
        return bergy_engine_execute(engine, bergy_screen_probe(&screen, rows), err);
    BERGY_TRY(bergy_engine_describe(
        &columns, arena, engine,
        bergy_quote_text(arena, "SELECT (%s) FROM (%s)", screen.filter, rows), err));
    if (!bergy_text_equal(columns.items[0].sql_type, "BOOLEAN"))
        return bergy_fail(err, BERGY_INVALID, "a row filter must be BOOLEAN, not %s",
                          columns.items[0].sql_type);
    return BERGY_OK;
}

bergy_status bergy_rule_compile(bergy_policy_rule *rule, bergy_statement *statement,
                                const bergy_metadata *metadata, bergy_span span, bergy_error *err)
{
    compiler self = {.row = metadata->schema->root, .masked_id = rule->masked.id, .err = err};
    BERGY_TRY(bergy_draft_open(&self.draft, statement->arena, span, err));
    self.meanings = BERGY_NEW_ARRAY(statement->arena, int32_t, self.draft.parser.count);
    BERGY_TRY(find_meanings(&self, statement, err));
    cut_pieces(rule, &self, metadata);
    if (try_out(rule, statement, metadata, err) != BERGY_OK)
        return bergy_draft_locate(&self.draft, 0, err);
    return BERGY_OK;
}
