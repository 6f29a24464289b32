/* The syntax that the statements of sql/change/row_change.h share. */
#include <inttypes.h>

#include "base/system.h"
#include "engine/quote.h"
#include "engine/scan.h"
#include "sql/change/row_change.h"

static bergy_status parse_alias(bergy_row_change *change, bergy_error *err)
{
    static const char *const clauses[] = {"WHERE",       "SET",      "USING",      "RETURNING",
                                          "PARTITION (", "FOR",      "VERSION AS", "TIMESTAMP AS",
                                          "LIMIT",       "ORDER BY", NULL};
    bergy_parser *parser = change->statement->parser;
    bergy_token_kind next = bergy_parser_token(parser, 0).kind;
    bool is_name = next == BERGY_TOKEN_WORD || next == BERGY_TOKEN_QUOTED;
    if (!bergy_parser_accept(parser, "AS") && (!is_name || bergy_parser_peek_any(parser, clauses)))
        return BERGY_OK;
    return bergy_parser_identifier(&change->alias, parser, err);
}

bergy_status bergy_row_change_open(bergy_row_change *out, bergy_statement *statement,
                                   const char *command, const char *keywords, bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    bergy_arena *arena = statement->arena;
    *out = (bergy_row_change){.statement = statement, .command = command};
    parser->at = bergy_row_change_start(parser);
    out->with = (bergy_span){parser, 0, parser->at};
    BERGY_TRY(bergy_parser_expect(parser, keywords, err));

    size_t first = parser->at;
    bergy_name name;
    BERGY_TRY(bergy_parser_name(&name, parser, err));
    BERGY_TRY(bergy_target_resolve(&out->table, statement, name, err));
    out->metadata = out->table.metadata;
    out->alias = bergy_name_last(name);
    BERGY_TRY(parse_alias(out, err));
    out->target = (bergy_span){parser, first, parser->at};
    out->prefix = bergy_text_format(arena, "target_%" PRId64, bergy_random_id());
    out->is_matched = bergy_text_format(arena, "(%s%s IS NOT NULL)", out->prefix,
                                        bergy_scan_column_name(BERGY_SCAN_POS));
    return BERGY_OK;
}

size_t bergy_row_change_start(const bergy_parser *parser)
{
    static const char *const starts[] = {") DELETE FROM", ") UPDATE", ") MERGE INTO", NULL};
    return bergy_parser_after_with(parser, starts);
}

static bergy_status check_assignable(const bergy_row_change *change, const bergy_field *field,
                                     bergy_error *err)
{
    bergy_arena *arena = change->statement->arena;
    const bergy_schema *schema = change->metadata->schema;
    bergy_field_path path = bergy_schema_path(arena, schema, field->id);
    for (size_t i = 0; i + 1 < path.count; i++) {
        if (path.items[i]->type->kind != BERGY_TYPE_STRUCT)
            return bergy_fail(err, BERGY_UNSUPPORTED,
                              "\"%s\" is inside a list or map, which can only be set whole",
                              bergy_schema_field_name(arena, schema, field->id));
    }
    return BERGY_OK;
}

/* As in an expression, the alias comes before a struct of the same name. */
static bergy_status find_field(const bergy_field **out, const bergy_row_change *change,
                               bergy_name name, bergy_error *err)
{
    const bergy_schema *schema = change->metadata->schema;
    bool is_qualified = name.count > 1 && bergy_text_equal_folded(name.parts[0], change->alias);
    if (is_qualified && bergy_type_field_named(schema->root, name.parts[0]))
        is_qualified = bergy_type_field_named(schema->root, name.parts[1]) != NULL;
    BERGY_TRY(bergy_schema_resolve(out, schema, name.parts + is_qualified,
                                   name.count - is_qualified, err));
    return check_assignable(change, *out, err);
}

bergy_status bergy_row_change_parse_field(const bergy_field **out, const bergy_row_change *change,
                                          bergy_error *err)
{
    bergy_name name;
    BERGY_TRY(bergy_parser_name(&name, change->statement->parser, err));
    return find_field(out, change, name, err) == BERGY_OK ? BERGY_OK : bergy_name_locate(name, err);
}

/* A stop such as WHEN or FROM does not count inside CASE, or in IS DISTINCT FROM. */
static bergy_status parse_expression(bergy_span *out, bergy_parser *parser,
                                     const char *const *stops, bergy_error *err)
{
    BERGY_TRY(bergy_parser_expression(out, parser, stops, err));
    bergy_parser cursor = *parser;
    int open_cases = 0;
    for (cursor.at = out->first;;) {
        bool is_distinct = false;
        for (; cursor.at < out->end; cursor.at++) {
            open_cases += bergy_parser_peek(&cursor, "CASE") - bergy_parser_peek(&cursor, "END");
            is_distinct = bergy_parser_peek(&cursor, "DISTINCT FROM");
        }
        if ((open_cases <= 0 && !is_distinct) || !bergy_parser_peek_any(parser, stops))
            return BERGY_OK;
        bergy_span more;
        parser->at++;
        BERGY_TRY(bergy_parser_expression(&more, parser, stops, err));
        out->end = more.end;
    }
}

bergy_status bergy_row_change_parse_value(bergy_phrase *out, const bergy_row_change *change,
                                          const char *const *stops, bergy_error *err)
{
    bergy_parser *parser = change->statement->parser;
    bool is_default = bergy_parser_peek(parser, "DEFAULT");
    bergy_span value;
    *out = (bergy_phrase){0};
    BERGY_TRY(parse_expression(&value, parser, stops, err));
    if (!is_default || value.end > value.first + 1)
        bergy_phrase_add_span(out, value);
    return BERGY_OK;
}

bergy_status bergy_row_change_assign(bergy_action *action, const bergy_row_change *change,
                                     const bergy_field *field, bergy_phrase value, bergy_error *err)
{
    bergy_arena *arena = change->statement->arena;
    for (size_t i = 0; i < action->assignments.count; i++) {
        const bergy_field *other = action->assignments.items[i].field;
        const bergy_field *twice = bergy_type_field(field->type, other->id);
        if (other->id == field->id || bergy_type_field(other->type, field->id))
            twice = field;
        if (twice)
            return bergy_fail(err, BERGY_INVALID, "column \"%s\" is given twice",
                              bergy_schema_field_name(arena, change->metadata->schema, twice->id));
    }
    BERGY_PUSH(arena, &action->assignments, (bergy_assignment){field, value});
    return BERGY_OK;
}

bergy_status bergy_row_change_parse_set(bergy_action *action, const bergy_row_change *change,
                                        const char *const *stops, bergy_error *err)
{
    bergy_parser *parser = change->statement->parser;
    do {
        size_t token = parser->at;
        const bergy_field *field;
        bergy_phrase value;
        BERGY_TRY(bergy_row_change_parse_field(&field, change, err));
        BERGY_TRY(bergy_parser_expect(parser, "=", err));
        BERGY_TRY(bergy_row_change_parse_value(&value, change, stops, err));
        if (bergy_row_change_assign(action, change, field, value, err) != BERGY_OK)
            return bergy_parser_locate(parser, token, err);
    } while (bergy_parser_accept(parser, ","));
    return BERGY_OK;
}
