#include "sql/table/type_syntax.h"

#include <string.h>

#include "engine/quote.h"
#include "format/value.h"

/* What may follow a type's name in parentheses. */
typedef enum argument {
    NO_ARGUMENT,
    IGNORED_LENGTH,
    LENGTH,
    DIGITS,
    FRACTION,
    REFERENCE_SYSTEM,
} argument;

/* The first spelling of a kind is the one printed. Longer ones go before their prefixes. */
static const struct spelling {
    const char *words;
    bergy_type_kind kind;
    argument argument;
} SPELLINGS[] = {
    {"BOOLEAN", BERGY_TYPE_BOOLEAN},
    {"BOOL", BERGY_TYPE_BOOLEAN},
    {"INT", BERGY_TYPE_INT},
    {"INTEGER", BERGY_TYPE_INT},
    {"SMALLINT", BERGY_TYPE_INT},
    {"TINYINT", BERGY_TYPE_INT},
    {"SHORT", BERGY_TYPE_INT},
    {"BYTE", BERGY_TYPE_INT},
    {"BIGINT", BERGY_TYPE_LONG},
    {"LONG", BERGY_TYPE_LONG},
    {"FLOAT", BERGY_TYPE_FLOAT},
    {"REAL", BERGY_TYPE_FLOAT},
    {"DOUBLE", BERGY_TYPE_DOUBLE},
    {"DECIMAL", BERGY_TYPE_DECIMAL, DIGITS},
    {"NUMERIC", BERGY_TYPE_DECIMAL, DIGITS},
    {"DEC", BERGY_TYPE_DECIMAL, DIGITS},
    {"DATE", BERGY_TYPE_DATE},
    {"TIME", BERGY_TYPE_TIME, FRACTION},
    {"TIMESTAMP", BERGY_TYPE_TIMESTAMP, FRACTION},
    {"TIMESTAMP_NTZ", BERGY_TYPE_TIMESTAMP, FRACTION},
    {"DATETIME", BERGY_TYPE_TIMESTAMP, FRACTION},
    {"TIMESTAMPTZ", BERGY_TYPE_TIMESTAMPTZ, FRACTION},
    {"TIMESTAMP_LTZ", BERGY_TYPE_TIMESTAMPTZ, FRACTION},
    {"TIMESTAMP_NS", BERGY_TYPE_TIMESTAMP_NS},
    {"TIMESTAMPTZ_NS", BERGY_TYPE_TIMESTAMPTZ_NS},
    {"STRING", BERGY_TYPE_STRING},
    {"VARCHAR", BERGY_TYPE_STRING, IGNORED_LENGTH},
    {"CHARACTER VARYING", BERGY_TYPE_STRING, IGNORED_LENGTH},
    {"CHARACTER", BERGY_TYPE_STRING, IGNORED_LENGTH},
    {"CHAR", BERGY_TYPE_STRING, IGNORED_LENGTH},
    {"TEXT", BERGY_TYPE_STRING},
    {"UUID", BERGY_TYPE_UUID},
    {"FIXED", BERGY_TYPE_FIXED, LENGTH},
    {"BINARY", BERGY_TYPE_BINARY, LENGTH},
    {"VARBINARY", BERGY_TYPE_BINARY, IGNORED_LENGTH},
    {"BLOB", BERGY_TYPE_BINARY},
    {"BYTEA", BERGY_TYPE_BINARY},
    {"GEOMETRY", BERGY_TYPE_GEOMETRY, REFERENCE_SYSTEM},
    {"GEOGRAPHY", BERGY_TYPE_GEOGRAPHY, REFERENCE_SYSTEM},
    {"VARIANT", BERGY_TYPE_VARIANT},
    {"UNKNOWN", BERGY_TYPE_UNKNOWN},
    {"VOID", BERGY_TYPE_UNKNOWN},
    {"STRUCT", BERGY_TYPE_STRUCT},
    {"ROW", BERGY_TYPE_STRUCT},
    {"ARRAY", BERGY_TYPE_LIST},
    {"LIST", BERGY_TYPE_LIST},
    {"MAP", BERGY_TYPE_MAP},
};

static bergy_status parse_type(const bergy_type **out, bergy_parser *parser, int depth,
                               bergy_error *err);

bergy_status bergy_syntax_text(const char **out, bergy_parser *parser, bergy_error *err)
{
    bergy_token token = bergy_parser_token(parser, 0);

    if (token.kind == BERGY_TOKEN_QUOTED && parser->text[token.offset] == '"')
        return bergy_parser_identifier(out, parser, err);
    return bergy_parser_string(out, parser, err);
}

static bergy_status parse_bounded(int *out, bergy_parser *parser, const char *what, int low,
                                  int high, bergy_error *err)
{
    size_t start = parser->at;
    int64_t number = 0;

    BERGY_TRY(bergy_parser_integer(&number, parser, err));
    if (number < low || number > high) {
        parser->at = start;
        return bergy_parser_fail(parser, err, BERGY_INVALID, "%s must be from %d to %d", what, low,
                                 high);
    }
    *out = (int)number;
    return BERGY_OK;
}

static bergy_status parse_decimal(const bergy_type **out, bergy_parser *parser, bergy_error *err)
{
    int precision = BERGY_DECIMAL_PRECISION_MAX;
    int scale = 0;

    if (bergy_parser_accept(parser, "(")) {
        BERGY_TRY(parse_bounded(&precision, parser, "a decimal's precision", 1, precision, err));
        if (bergy_parser_accept(parser, ","))
            BERGY_TRY(parse_bounded(&scale, parser, "this decimal's scale", 0, precision, err));
        BERGY_TRY(bergy_parser_expect(parser, ")", err));
    }
    *out = bergy_type_decimal(parser->arena, precision, scale);
    return BERGY_OK;
}

static bergy_status parse_sized(const bergy_type **out, bergy_parser *parser,
                                const struct spelling *spelling, bergy_error *err)
{
    bool is_fixed = spelling->kind == BERGY_TYPE_FIXED;
    bool in_brackets = is_fixed && bergy_parser_accept(parser, "[");
    int length = 0;

    if (in_brackets || bergy_parser_accept(parser, "(")) {
        int longest = spelling->argument == LENGTH ? 999999999 : INT32_MAX;
        BERGY_TRY(parse_bounded(&length, parser, "a length", 1, longest, err));
        BERGY_TRY(bergy_parser_expect(parser, in_brackets ? "]" : ")", err));
    } else if (is_fixed) {
        return bergy_parser_expected(parser, "a length, as in FIXED(16)", err);
    }
    *out = length > 0 && spelling->argument == LENGTH ? bergy_type_fixed(parser->arena, length)
                                                      : bergy_type_of(spelling->kind);
    return BERGY_OK;
}

static bergy_status parse_temporal(const bergy_type **out, bergy_parser *parser,
                                   bergy_type_kind kind, bergy_error *err)
{
    bool is_time = kind == BERGY_TYPE_TIME;
    int digits = 6;

    if (bergy_parser_accept(parser, "(")) {
        BERGY_TRY(parse_bounded(&digits, parser, "the precision", 0, is_time ? 6 : 9, err));
        BERGY_TRY(bergy_parser_expect(parser, ")", err));
    }
    if (is_time && bergy_parser_peek(parser, "WITH TIME ZONE"))
        return bergy_parser_fail(parser, err, BERGY_UNSUPPORTED,
                                 "Iceberg has no TIME WITH TIME ZONE");
    if (kind != BERGY_TYPE_TIMESTAMPTZ && !bergy_parser_accept(parser, "WITHOUT TIME ZONE") &&
        !is_time &&
        (bergy_parser_accept(parser, "WITH TIME ZONE") ||
         bergy_parser_accept(parser, "WITH LOCAL TIME ZONE")))
        kind = BERGY_TYPE_TIMESTAMPTZ;
    if (digits > 6)
        kind = kind == BERGY_TYPE_TIMESTAMP ? BERGY_TYPE_TIMESTAMP_NS : BERGY_TYPE_TIMESTAMPTZ_NS;
    *out = bergy_type_of(kind);
    return BERGY_OK;
}

static bergy_status parse_spatial(const bergy_type **out, bergy_parser *parser,
                                  const struct spelling *spelling, bergy_error *err)
{
    const char *parameters = NULL;

    *out = bergy_type_of(spelling->kind);
    if (!bergy_parser_accept(parser, "("))
        return BERGY_OK;
    BERGY_TRY(bergy_parser_string(&parameters, parser, err));
    BERGY_TRY(bergy_parser_expect(parser, ")", err));
    return bergy_type_parse(out, parser->arena,
                            bergy_text_format(parser->arena, "%s(%s)", spelling->words, parameters),
                            err);
}

/* A string, with or without a type before it: DATE '2026-01-01'. NULL if none is next. */
static const char *accept_typed_string(bergy_parser *parser)
{
    size_t start = parser->at;
    const bergy_type *ignored;
    const char *text = NULL;
    bergy_error err;

    if (bergy_parser_token(parser, 0).kind == BERGY_TOKEN_WORD &&
        parse_type(&ignored, parser, BERGY_TYPE_DEPTH_MAX, &err) != BERGY_OK)
        parser->at = start;
    if (bergy_syntax_text(&text, parser, &err) != BERGY_OK)
        parser->at = start;
    return text;
}

bergy_status bergy_syntax_default(const bergy_json **out, bergy_parser *parser,
                                  const bergy_type *type, bergy_error *err)
{
    bergy_arena *arena = parser->arena;
    size_t start = parser->at;
    bergy_value value;

    *out = NULL;
    if (bergy_parser_accept(parser, "NULL"))
        return BERGY_OK;
    if (type->kind == BERGY_TYPE_UNKNOWN || type->kind >= BERGY_TYPE_GEOMETRY)
        return bergy_parser_fail(parser, err, BERGY_UNSUPPORTED,
                                 "a column of type %s can have no default but NULL",
                                 bergy_syntax_type_text(arena, type));

    bool is_bytes = type->kind == BERGY_TYPE_BINARY || type->kind == BERGY_TYPE_FIXED;
    bool is_hex = is_bytes && bergy_parser_accept(parser, "X");
    const char *text = accept_typed_string(parser);
    if (!text && bergy_parser_literal(&text, parser, err) != BERGY_OK)
        return bergy_parser_expected(parser, "a literal, since a default is one fixed value", err);
    if (is_bytes && !is_hex) {
        bergy_buffer hex = {.arena = arena};
        bergy_buffer_print_hex(&hex, bergy_bytes_of(text));
        text = bergy_buffer_text(&hex);
    }
    if (bergy_value_parse(&value, arena, type, text, err) != BERGY_OK)
        return bergy_parser_locate(parser, start, err);
    *out = bergy_value_to_json(arena, type, &value);
    return BERGY_OK;
}

static bergy_status refuse_constraint(const bergy_parser *parser, bergy_error *err)
{
    static const char *const REFUSED[] = {"PRIMARY KEY", "UNIQUE",  "CHECK",         "REFERENCES",
                                          "GENERATED",   "COLLATE", "AUTO_INCREMENT"};

    for (size_t i = 0; i < BERGY_COUNT(REFUSED); i++) {
        if (bergy_parser_peek(parser, REFUSED[i]))
            return bergy_parser_fail(
                parser, err, BERGY_UNSUPPORTED, "%s is not supported on a column%s", REFUSED[i],
                i == 0 ? "; end the list with PRIMARY KEY (...) NOT ENFORCED" : "");
    }
    return BERGY_OK;
}

static bergy_status parse_column(bergy_field *out, bergy_parser *parser, const char *name,
                                 int depth, bergy_error *err)
{
    *out = (bergy_field){.name = name};
    bergy_parser_accept(parser, ":");
    BERGY_TRY(parse_type(&out->type, parser, depth, err));
    for (bool nullability = false, defaulted = false;;) {
        if (!nullability && bergy_parser_accept(parser, "NOT NULL")) {
            out->required = nullability = true;
        } else if (!nullability && bergy_parser_accept(parser, "NULL")) {
            nullability = true;
        } else if (!defaulted && bergy_parser_accept(parser, "DEFAULT")) {
            BERGY_TRY(bergy_syntax_default(&out->write_default, parser, out->type, err));
            out->initial_default = out->write_default;
            defaulted = true;
        } else if (!out->doc && bergy_parser_accept(parser, "COMMENT")) {
            BERGY_TRY(bergy_syntax_text(&out->doc, parser, err));
        } else {
            return refuse_constraint(parser, err);
        }
    }
}

static bergy_status parse_part(bergy_field *out, bergy_parser *parser, const char *name, int depth,
                               bergy_error *err)
{
    *out = (bergy_field){.name = name};
    BERGY_TRY(parse_type(&out->type, parser, depth, err));
    out->required = bergy_parser_accept(parser, "NOT NULL");
    return BERGY_OK;
}

static bergy_status parse_nested(const bergy_type **out, bergy_parser *parser, bergy_type_kind kind,
                                 int depth, bergy_error *err)
{
    BERGY_VECTOR(bergy_field) fields = {0};
    bool angled = bergy_parser_accept(parser, "<");
    bergy_field field;

    if (!angled && !bergy_parser_accept(parser, "("))
        return bergy_parser_expected(parser, "\"<\" or \"(\"", err);
    if (kind == BERGY_TYPE_MAP) {
        BERGY_TRY(parse_part(&field, parser, "key", depth, err));
        BERGY_TRY(bergy_parser_expect(parser, ",", err));
        field.required = true;
        BERGY_PUSH(parser->arena, &fields, field);
    }
    do {
        const char *name = kind == BERGY_TYPE_MAP ? "value" : "element";
        if (kind == BERGY_TYPE_STRUCT) {
            BERGY_TRY(bergy_parser_identifier(&name, parser, err));
            BERGY_TRY(parse_column(&field, parser, name, depth, err));
        } else {
            BERGY_TRY(parse_part(&field, parser, name, depth, err));
        }
        BERGY_PUSH(parser->arena, &fields, field);
    } while (kind == BERGY_TYPE_STRUCT && bergy_parser_accept(parser, ","));
    *out = bergy_type_nested(parser->arena, kind, fields.items, fields.count);
    return bergy_parser_expect(parser, angled ? ">" : ")", err);
}

static bergy_status fail_unknown_type(bergy_parser *parser, bergy_error *err)
{
    bergy_token token = bergy_parser_token(parser, 0);
    const char *candidates[BERGY_COUNT(SPELLINGS)];

    if (token.kind != BERGY_TOKEN_WORD)
        return bergy_parser_expected(parser, "a type", err);
    for (size_t i = 0; i < BERGY_COUNT(SPELLINGS); i++)
        candidates[i] = SPELLINGS[i].words;
    const char *word = bergy_token_value(parser->arena, parser->text, token);
    bergy_error_set(err, BERGY_INVALID, "a table's column cannot have type \"%s\"", word);
    bergy_error_suggest(err, word, candidates, BERGY_COUNT(candidates));
    return bergy_parser_locate(parser, parser->at, err);
}

static bergy_status parse_spelt(const bergy_type **out, bergy_parser *parser,
                                const struct spelling *spelling, bergy_error *err)
{
    if (spelling->kind == BERGY_TYPE_DOUBLE)
        bergy_parser_accept(parser, "PRECISION");
    switch (spelling->argument) {
    case IGNORED_LENGTH:
    case LENGTH:
        return parse_sized(out, parser, spelling, err);
    case DIGITS:
        return parse_decimal(out, parser, err);
    case FRACTION:
        return parse_temporal(out, parser, spelling->kind, err);
    case REFERENCE_SYSTEM:
        return parse_spatial(out, parser, spelling, err);
    default:
        *out = bergy_type_of(spelling->kind);
        return BERGY_OK;
    }
}

static bergy_status check_depth(const bergy_parser *parser, int depth, bergy_error *err)
{
    if (depth > BERGY_TYPE_DEPTH_MAX)
        return bergy_parser_fail(parser, err, BERGY_LIMIT, "types nest more than %d deep",
                                 BERGY_TYPE_DEPTH_MAX);
    return BERGY_OK;
}

/* `depth` nested types stand round this one. */
static bergy_status parse_type(const bergy_type **out, bergy_parser *parser, int depth,
                               bergy_error *err)
{
    const struct spelling *spelling = SPELLINGS;

    while (!bergy_parser_accept(parser, spelling->words)) {
        if (++spelling == SPELLINGS + BERGY_COUNT(SPELLINGS))
            return fail_unknown_type(parser, err);
    }
    if (spelling->kind >= BERGY_TYPE_STRUCT) {
        BERGY_TRY(check_depth(parser, ++depth, err));
        BERGY_TRY(parse_nested(out, parser, spelling->kind, depth, err));
    } else {
        BERGY_TRY(parse_spelt(out, parser, spelling, err));
    }
    while (bergy_parser_accept(parser, "[ ]")) {
        BERGY_TRY(check_depth(parser, ++depth, err));
        bergy_field element = {.name = "element", .type = *out};
        *out = bergy_type_nested(parser->arena, BERGY_TYPE_LIST, &element, 1);
    }
    return BERGY_OK;
}

bergy_status bergy_syntax_type(const bergy_type **out, bergy_parser *parser, bergy_error *err)
{
    return parse_type(out, parser, 0, err);
}

bergy_status bergy_syntax_column(bergy_field *out, bergy_parser *parser, const char *name,
                                 bergy_error *err)
{
    return parse_column(out, parser, name, 0, err);
}

bergy_status bergy_syntax_resolve(const bergy_field **out, const bergy_schema *schema,
                                  bergy_name name, bergy_error *err)
{
    if (bergy_schema_resolve(out, schema, name.parts, name.count, err) != BERGY_OK)
        return bergy_name_locate(name, err);
    return BERGY_OK;
}

void bergy_syntax_print_name(bergy_buffer *out, const char *name)
{
    static const char LETTERS[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    /* These start something else where a column's name may stand. */
    static const char *const KEYWORDS[] = {"like",  "constraint", "primary", "unique",   "foreign",
                                           "check", "select",     "with",    "values",   "from",
                                           "table", "pivot",      "unpivot", "summarize"};
    bool bare = name[0] > '9' && name[strspn(name, LETTERS)] == '\0';

    for (size_t i = 0; bare && i < BERGY_COUNT(KEYWORDS); i++)
        bare = !bergy_text_equal_folded(name, KEYWORDS[i]);
    bergy_quote(out, bare ? "%s" : "%I", name);
}

void bergy_syntax_print_path(bergy_buffer *out, const bergy_schema *schema, int32_t id)
{
    bergy_field_path path = bergy_schema_path(out->arena, schema, id);

    for (size_t i = 0; i < path.count; i++) {
        bergy_buffer_print(out, i > 0 ? "." : "");
        bergy_syntax_print_name(out, path.items[i]->name);
    }
}

static void print_default(bergy_buffer *out, const bergy_field *field)
{
    const char *text = bergy_json_as_string(field->write_default);
    bergy_type_kind kind = field->type->kind;

    bergy_buffer_print(out, " DEFAULT ");
    if (text)
        bergy_quote(out, kind == BERGY_TYPE_BINARY || kind == BERGY_TYPE_FIXED ? "X%L" : "%L",
                    text);
    else
        bergy_json_print(out, field->write_default);
}

static void print_type(bergy_buffer *out, const bergy_type *type);

static void print_field(bergy_buffer *out, const bergy_field *field, const char *separator)
{
    bergy_syntax_print_name(out, field->name);
    bergy_buffer_print(out, separator);
    print_type(out, field->type);
    if (field->required)
        bergy_buffer_print(out, " NOT NULL");
    if (field->write_default)
        print_default(out, field);
    if (field->doc)
        bergy_quote(out, " COMMENT %L", field->doc);
}

static void print_type(bergy_buffer *out, const bergy_type *type)
{
    const struct spelling *spelling = SPELLINGS;

    while (spelling->kind != type->kind)
        spelling++;
    bergy_buffer_print(out, spelling->words);
    if (type->kind == BERGY_TYPE_DECIMAL)
        bergy_buffer_printf(out, "(%d, %d)", type->precision, type->scale);
    else if (type->kind == BERGY_TYPE_FIXED)
        bergy_buffer_printf(out, "(%d)", type->length);
    else if (type->parameters)
        bergy_quote(out, "(%L)", type->parameters);
    if (!bergy_type_is_nested(type))
        return;

    bergy_buffer_put(out, '<');
    for (size_t i = 0; i < type->field_count; i++) {
        const bergy_field *field = &type->fields[i];
        bergy_buffer_print(out, i > 0 ? ", " : "");
        if (type->kind == BERGY_TYPE_STRUCT) {
            print_field(out, field, ": ");
            continue;
        }
        print_type(out, field->type);
        if (field->required && i + 1 == type->field_count)
            bergy_buffer_print(out, " NOT NULL");
    }
    bergy_buffer_put(out, '>');
}

const char *bergy_syntax_type_text(bergy_arena *arena, const bergy_type *type)
{
    bergy_buffer out = {.arena = arena};
    print_type(&out, type);
    return bergy_buffer_text(&out);
}

void bergy_syntax_print_column(bergy_buffer *out, const bergy_field *field)
{
    print_field(out, field, " ");
}
