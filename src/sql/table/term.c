#include "sql/table/term.h"

#include <string.h>

#include "sql/table/type_syntax.h"

/* The first spelling of a kind is the one printed. */
static const struct {
    const char *word;
    bergy_transform_kind kind;
} SPELLINGS[] = {
    {"identity", BERGY_TRANSFORM_IDENTITY}, {"bucket", BERGY_TRANSFORM_BUCKET},
    {"truncate", BERGY_TRANSFORM_TRUNCATE}, {"year", BERGY_TRANSFORM_YEAR},
    {"years", BERGY_TRANSFORM_YEAR},        {"month", BERGY_TRANSFORM_MONTH},
    {"months", BERGY_TRANSFORM_MONTH},      {"day", BERGY_TRANSFORM_DAY},
    {"days", BERGY_TRANSFORM_DAY},          {"date", BERGY_TRANSFORM_DAY},
    {"hour", BERGY_TRANSFORM_HOUR},         {"hours", BERGY_TRANSFORM_HOUR},
    {"date_hour", BERGY_TRANSFORM_HOUR},    {"void", BERGY_TRANSFORM_VOID},
};

static bool has_parameter(bergy_transform transform)
{
    return transform.kind == BERGY_TRANSFORM_BUCKET || transform.kind == BERGY_TRANSFORM_TRUNCATE;
}

static bergy_status find_transform(bergy_transform *out, bergy_arena *arena, bergy_name name,
                                   bergy_error *err)
{
    const char *word = bergy_name_text(arena, name);
    const char *candidates[BERGY_COUNT(SPELLINGS)];

    for (size_t i = 0; i < BERGY_COUNT(SPELLINGS); i++) {
        candidates[i] = SPELLINGS[i].word;
        out->kind = SPELLINGS[i].kind;
        if (bergy_text_equal_folded(word, candidates[i]))
            return BERGY_OK;
    }
    bergy_error_set(err, BERGY_INVALID, "there is no transform \"%s\"", word);
    bergy_error_suggest(err, word, candidates, BERGY_COUNT(candidates));
    return bergy_name_locate(name, err);
}

static bergy_status parse_parameter(bergy_transform *transform, bergy_parser *parser,
                                    bergy_error *err)
{
    size_t start = parser->at;
    int64_t number = 0;

    BERGY_TRY(bergy_parser_integer(&number, parser, err));
    if (number < 1 || number > INT32_MAX) {
        parser->at = start;
        return bergy_parser_fail(
            parser, err, BERGY_INVALID, "the %s must be from 1 to %d",
            transform->kind == BERGY_TRANSFORM_BUCKET ? "number of buckets" : "width", INT32_MAX);
    }
    transform->parameter = (int32_t)number;
    return BERGY_OK;
}

bergy_status bergy_term_parse(bergy_field_term *out, bergy_parser *parser, bergy_error *err)
{
    *out = (bergy_field_term){0};
    BERGY_TRY(bergy_parser_name(&out->column, parser, err));
    if (!bergy_parser_accept(parser, "("))
        return BERGY_OK;

    BERGY_TRY(find_transform(&out->transform, parser->arena, out->column, err));
    bergy_token_kind next = bergy_parser_token(parser, 0).kind;
    bool column_first = next == BERGY_TOKEN_WORD || next == BERGY_TOKEN_QUOTED;
    if (has_parameter(out->transform) && !column_first) {
        BERGY_TRY(parse_parameter(&out->transform, parser, err));
        BERGY_TRY(bergy_parser_expect(parser, ",", err));
    }
    BERGY_TRY(bergy_parser_name(&out->column, parser, err));
    if (has_parameter(out->transform) && column_first) {
        if (!bergy_parser_accept(parser, ","))
            return bergy_parser_expected(parser, "a comma and a number", err);
        BERGY_TRY(parse_parameter(&out->transform, parser, err));
    }
    return bergy_parser_expect(parser, ")", err);
}

bergy_status bergy_term_parse_partition(bergy_field_term *out, bergy_parser *parser,
                                        bergy_error *err)
{
    BERGY_TRY(bergy_term_parse(out, parser, err));
    if (bergy_parser_accept(parser, "AS"))
        return bergy_parser_identifier(&out->name, parser, err);
    return BERGY_OK;
}

bergy_status bergy_term_parse_sort(bergy_field_term *out, bergy_parser *parser, bergy_error *err)
{
    BERGY_TRY(bergy_term_parse(out, parser, err));
    out->descending = !bergy_parser_accept(parser, "ASC") && bergy_parser_accept(parser, "DESC");
    out->nulls_first = bergy_parser_accept(parser, "NULLS FIRST") ||
                       (!bergy_parser_accept(parser, "NULLS LAST") && !out->descending);
    return BERGY_OK;
}

bergy_status bergy_terms_parse(bergy_field_terms *out, bergy_parser *parser,
                               bergy_term_parser *each, bergy_error *err)
{
    bool enclosed = bergy_parser_accept(parser, "(");

    do {
        bergy_field_term term;
        BERGY_TRY(each(&term, parser, err));
        BERGY_PUSH(parser->arena, out, term);
    } while (bergy_parser_accept(parser, ","));
    return enclosed ? bergy_parser_expect(parser, ")", err) : BERGY_OK;
}

bergy_status bergy_terms_parse_text(bergy_field_terms *out, bergy_arena *arena, const char *text,
                                    bergy_term_parser *each, bergy_error *err)
{
    size_t first = out->count;
    bergy_parser parser;

    if (bergy_parser_open_text(&parser, arena, text, err) ||
        bergy_terms_parse(out, &parser, each, err) || bergy_parser_expect_end(&parser, err))
        return bergy_wrap(err, "in '%s'", text);
    /* A position in the string would pass for one in the statement. */
    for (size_t i = first; i < out->count; i++)
        out->items[i].column.text = NULL;
    return BERGY_OK;
}

bergy_status bergy_term_add_to_spec(bergy_spec_update *update, const bergy_field_term *term,
                                    bergy_error *err)
{
    const bergy_field *source = NULL;

    BERGY_TRY(bergy_syntax_resolve(&source, update->schema, term->column, err));
    if (bergy_spec_update_add(update, source->id, term->transform, term->name, err))
        return bergy_name_locate(term->column, err);
    return BERGY_OK;
}

bergy_status bergy_terms_to_spec(bergy_spec_update *out, bergy_arena *arena,
                                 const bergy_schema *schema, const bergy_field_terms *terms,
                                 bergy_error *err)
{
    *out = bergy_spec_update_begin_new(arena, schema);
    for (size_t i = 0; i < terms->count; i++)
        BERGY_TRY(bergy_term_add_to_spec(out, &terms->items[i], err));
    return BERGY_OK;
}

bergy_status bergy_terms_to_sort_order(const bergy_sort_order **out, bergy_arena *arena,
                                       const bergy_schema *schema, const bergy_field_terms *terms,
                                       bergy_error *err)
{
    bergy_sort_order *order = BERGY_NEW(arena, bergy_sort_order);
    bergy_sort_field *fields = BERGY_NEW_ARRAY(arena, bergy_sort_field, terms->count);

    *order = (bergy_sort_order){.id = terms->count > 0, .fields = fields};
    for (size_t i = 0; i < terms->count; i++) {
        const bergy_field_term *term = &terms->items[i];
        const bergy_field *source = NULL;
        BERGY_TRY(bergy_syntax_resolve(&source, schema, term->column, err));
        fields[order->field_count++] =
            (bergy_sort_field){source->id, term->transform, term->descending, term->nulls_first};
        if (bergy_transform_validate(term->transform, schema, source->id, err))
            return bergy_name_locate(term->column, err);
    }
    *out = order;
    return BERGY_OK;
}

static void print_term(bergy_buffer *out, const bergy_schema *schema, int32_t source_id,
                       bergy_transform transform)
{
    const char *word = transform.unknown_name;

    for (size_t i = BERGY_COUNT(SPELLINGS); i-- > 0;) {
        if (SPELLINGS[i].kind == transform.kind)
            word = SPELLINGS[i].word;
    }
    if (transform.kind != BERGY_TRANSFORM_IDENTITY)
        bergy_buffer_printf(out, "%s(", word);
    if (has_parameter(transform))
        bergy_buffer_printf(out, "%d, ", transform.parameter);
    bergy_syntax_print_path(out, schema, source_id);
    if (transform.kind != BERGY_TRANSFORM_IDENTITY)
        bergy_buffer_put(out, ')');
}

void bergy_terms_print_spec(bergy_buffer *out, const bergy_schema *schema, const bergy_spec *spec)
{
    const char *separator = "";

    for (size_t i = 0; i < spec->field_count; i++) {
        const bergy_partition_field *field = &spec->fields[i];
        const char *column = bergy_schema_field_name(out->arena, schema, field->source_id);
        if (field->transform.kind == BERGY_TRANSFORM_VOID || !column)
            continue;
        bergy_buffer_print(out, separator);
        separator = ", ";
        print_term(out, schema, field->source_id, field->transform);
        const char *usual = bergy_partition_default_name(out->arena, column, field->transform);
        if (strcmp(field->name, usual) != 0) {
            bergy_buffer_print(out, " AS ");
            bergy_syntax_print_name(out, field->name);
        }
    }
}

void bergy_terms_print_sort_order(bergy_buffer *out, const bergy_schema *schema,
                                  const bergy_sort_order *order)
{
    for (size_t i = 0; i < order->field_count; i++) {
        const bergy_sort_field *field = &order->fields[i];
        bergy_buffer_print(out, i > 0 ? ", " : "");
        print_term(out, schema, field->source_id, field->transform);
        if (field->descending)
            bergy_buffer_print(out, " DESC");
        if (field->nulls_first == field->descending)
            bergy_buffer_print(out, field->nulls_first ? " NULLS FIRST" : " NULLS LAST");
    }
}
