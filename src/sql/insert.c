#include "sql/insert.h"

#include <inttypes.h>
#include <string.h>

#include "sql/access/rule.h"
#include "sql/overwrite.h"
#include "sql/query.h"
#include "sql/write.h"

typedef struct insert {
    bergy_statement *statement;
    bergy_parser *parser;
    bool overwrites;
    bergy_target target;
    bergy_source source;
    BERGY_VECTOR(bergy_constant) constants;
} insert;

typedef BERGY_VECTOR(bergy_span) spans;

/* The index of the INSERT after the common table expressions, or 0 if there is none. */
static size_t find_insert(const bergy_parser *parser)
{
    static const char *const starts[] = {") INSERT INTO", ") INSERT OVERWRITE", NULL};
    return bergy_parser_after_with(parser, starts);
}

bool bergy_sql_inserts_with(const bergy_parser *parser)
{
    return find_insert(parser) > 0;
}

/*
 * A query is made from parts of the statement by blanking the rest of its text, so that errors
 * keep their positions. This gives a copy with every token blanked.
 */
static char *blank_copy(const bergy_parser *parser)
{
    bergy_token last = parser->tokens[parser->count - 1];
    char *text = bergy_text_slice(parser->arena, parser->text, last.offset + last.size);
    for (char *at = text + parser->tokens[0].offset; *at; at++) {
        if (*at != '\n')
            *at = ' ';
    }
    return text;
}

static void restore(char *text, bergy_span span)
{
    const bergy_token *tokens = span.parser->tokens;
    size_t start = tokens[span.first].offset;
    size_t end = tokens[span.end - 1].offset + tokens[span.end - 1].size;
    memcpy(text + start, span.parser->text + start, end - start);
}

static bergy_status translate_copy(insert *self, const char *text, bergy_error *err)
{
    bergy_arena *arena = self->statement->arena;
    bergy_parser *parser = BERGY_NEW(arena, bergy_parser);
    size_t offset = self->parser->tokens[0].offset;
    BERGY_TRY(bergy_parser_open(parser, arena, text, &offset, err));
    return bergy_query_sql(&self->source.sql, self->statement, bergy_parser_rest(parser), err);
}

static bergy_status find_column(const bergy_field **out, insert *self, size_t token,
                                const char *name, bergy_error *err)
{
    const bergy_type *columns = self->target.metadata->schema->root;
    size_t index;
    bergy_status status =
        bergy_source_find_column(&index, self->statement->arena, columns, name, err);
    if (status != BERGY_OK) {
        bergy_parser_locate(self->parser, token, err);
        return status;
    }
    *out = &columns->fields[index];
    return BERGY_OK;
}

static bool is_partitioned_by(const bergy_spec *spec, int32_t id)
{
    for (size_t i = 0; i < spec->field_count; i++) {
        if (spec->fields[i].source_id == id &&
            spec->fields[i].transform.kind == BERGY_TRANSFORM_IDENTITY)
            return true;
    }
    return false;
}

/* "column = value", or just "column" if the rows give its values. */
static bergy_status parse_partition_column(insert *self, bergy_error *err)
{
    bergy_parser *parser = self->parser;
    size_t token = parser->at;
    bergy_constant constant;
    const bergy_field *field;
    BERGY_TRY(bergy_parser_identifier(&constant.column, parser, err));
    BERGY_TRY(find_column(&field, self, token, constant.column, err));
    if (!is_partitioned_by(self->target.metadata->spec, field->id)) {
        bergy_error_set(err, BERGY_INVALID, "the table is not partitioned by the value of \"%s\"",
                        field->name);
        return bergy_parser_locate(parser, token, err);
    }
    if (!bergy_parser_accept(parser, "="))
        return BERGY_OK;
    bergy_span value;
    BERGY_TRY(bergy_parser_expression(&value, parser, NULL, err));
    BERGY_TRY(bergy_query_evaluate(&constant.text, self->statement, value, NULL, err));
    BERGY_PUSH(self->statement->arena, &self->constants, constant);
    return BERGY_OK;
}

static bergy_status parse_partition(insert *self, bergy_error *err)
{
    if (!bergy_parser_accept(self->parser, "PARTITION ("))
        return BERGY_OK;
    do {
        BERGY_TRY(parse_partition_column(self, err));
    } while (bergy_parser_accept(self->parser, ","));
    self->source.constants = self->constants.items;
    self->source.constant_count = self->constants.count;
    return bergy_parser_expect(self->parser, ")", err);
}

/* A column may be called "values" or "from", so a list of bare names is never a query. */
static bool at_column_list(const bergy_parser *parser)
{
    bergy_parser cursor = *parser;
    bergy_strings names;
    bergy_error ignored;
    return bergy_parser_peek(parser, "(") &&
           (!bergy_parser_at_query(parser) ||
            bergy_parser_identifiers(&names, &cursor, &ignored) == BERGY_OK);
}

static bergy_status parse_columns(insert *self, bergy_error *err)
{
    bergy_parser *parser = self->parser;
    self->source.by_name = bergy_parser_accept(parser, "BY NAME");
    if (self->source.by_name || !at_column_list(parser))
        return BERGY_OK;
    size_t first = parser->at + 1;
    bergy_strings names = {0};
    BERGY_TRY(bergy_parser_identifiers(&names, parser, err));
    for (size_t i = 0; i < names.count; i++) {
        const bergy_field *field;
        BERGY_TRY(find_column(&field, self, first + 2 * i, names.items[i], err));
    }
    self->source.columns = names.items;
    self->source.column_count = names.count;
    return BERGY_OK;
}

static bergy_status parse_target(insert *self, bergy_error *err)
{
    bergy_parser *parser = self->parser;
    BERGY_TRY(bergy_parser_expect(parser, "INSERT", err));
    self->overwrites = bergy_parser_accept(parser, "OVERWRITE");
    if (!self->overwrites)
        BERGY_TRY(bergy_parser_expect(parser, "INTO", err));
    bergy_parser_accept(parser, "TABLE");
    bergy_name name;
    BERGY_TRY(bergy_parser_name(&name, parser, err));
    BERGY_TRY(bergy_target_resolve(&self->target, self->statement, name, err));
    BERGY_TRY(parse_partition(self, err));
    return parse_columns(self, err);
}

/* Adds the cells of "(a, b)", of Trino's "ROW(a, b)" or of a lone "a". */
static bergy_status parse_row(spans *cells, bergy_parser *parser, bool is_wide, bergy_error *err)
{
    static const char *const clauses[] = {"ORDER BY", "LIMIT",     "OFFSET", "FETCH",
                                          "UNION",    "INTERSECT", "EXCEPT", NULL};
    bool is_list =
        bergy_parser_accept(parser, "(") || (is_wide && bergy_parser_accept(parser, "ROW ("));
    do {
        bergy_span cell;
        BERGY_TRY(bergy_parser_expression(&cell, parser, is_list ? NULL : clauses, err));
        BERGY_PUSH(parser->arena, cells, cell);
    } while (is_list && bergy_parser_accept(parser, ","));
    return is_list ? bergy_parser_expect(parser, ")", err) : BERGY_OK;
}

static size_t expected_width(const insert *self)
{
    if (self->source.column_count > 0)
        return self->source.column_count;
    size_t count = self->target.metadata->schema->root->field_count;
    return count > self->constants.count ? count - self->constants.count : 0;
}

static bergy_status parse_rows(spans *cells, insert *self, bergy_error *err)
{
    bergy_parser *parser = self->parser;
    size_t width = expected_width(self);
    do {
        size_t token = parser->at;
        size_t before = cells->count;
        BERGY_TRY(parse_row(cells, parser, width > 1, err));
        if (cells->count - before != width) {
            bergy_source_set_width_error(width, cells->count - before, err);
            return bergy_parser_locate(parser, token, err);
        }
    } while (bergy_parser_accept(parser, ","));
    return BERGY_OK;
}

/* The column that takes the cell at `position` of each row. */
static const bergy_type *type_at(insert *self, size_t position)
{
    const bergy_type *columns = self->target.metadata->schema->root;
    bergy_arena *arena = self->statement->arena;
    bergy_error ignored; /* The names were found when they were parsed. */
    size_t index = 0;
    if (self->source.column_count > 0) {
        bergy_source_find_column(&index, arena, columns, self->source.columns[position], &ignored);
        return columns->fields[index].type;
    }
    bool *is_constant = BERGY_NEW_ARRAY(arena, bool, columns->field_count);
    for (size_t i = 0; i < self->constants.count; i++) {
        bergy_source_find_column(&index, arena, columns, self->constants.items[i].column, &ignored);
        is_constant[index] = true;
    }
    for (index = 0; is_constant[index] || position > 0; index++)
        position -= !is_constant[index];
    return columns->fields[index].type;
}

/* Whether the next tokens are `keyword 'text'`, and that literal has just the column's type. */
static bool accept_own_keyword(bergy_parser *cursor, const bergy_type *type)
{
    return (type->kind == BERGY_TYPE_DATE && bergy_parser_accept(cursor, "DATE")) ||
           (type->kind == BERGY_TYPE_TIMESTAMPTZ && bergy_parser_accept(cursor, "TIMESTAMPTZ"));
}

/* Literals go to the engine as text, which is quick, and exact however long a number is. */
static bergy_source_term term_of(bergy_span cell, const bergy_type *type)
{
    bergy_parser cursor = *cell.parser;
    cursor.at = cell.first;
    bergy_source_term term = {BERGY_TERM_EXPRESSION};
    bergy_error ignored;
    if (bergy_parser_accept(&cursor, "DEFAULT")) {
        term.kind = BERGY_TERM_DEFAULT;
    } else if (bergy_parser_accept(&cursor, "NULL")) {
        term.kind = BERGY_TERM_NULL;
    } else {
        bool is_number = type->kind >= BERGY_TYPE_INT && type->kind <= BERGY_TYPE_DECIMAL;
        bool is_signed = bergy_parser_peek(&cursor, "-") || bergy_parser_peek(&cursor, "+");
        if (!is_signed && bergy_parser_token(&cursor, 1).kind == BERGY_TOKEN_STRING)
            accept_own_keyword(&cursor, type);
        bergy_token_kind kind = bergy_parser_token(&cursor, is_signed).kind;
        bool fits = kind == BERGY_TOKEN_STRING || (kind == BERGY_TOKEN_NUMBER && is_number) ||
                    (kind == BERGY_TOKEN_WORD && type->kind == BERGY_TYPE_BOOLEAN);
        double number;
        if (fits && bergy_parser_literal(&term.text, &cursor, &ignored) == BERGY_OK &&
            (kind != BERGY_TOKEN_NUMBER || bergy_number_parse_double(&number, term.text)))
            term.kind = BERGY_TERM_TEXT;
    }
    return cursor.at == cell.end ? term : (bergy_source_term){BERGY_TERM_EXPRESSION};
}

/* The expressions among the cells become the columns of one SELECT, in the place of VALUES. */
static bergy_status translate_cells(insert *self, bergy_span with, size_t keyword,
                                    const spans *cells, bergy_error *err)
{
    static const char SELECT[] = {'S', 'E', 'L', 'E', 'C', 'T'};
    const bergy_token *tokens = self->parser->tokens;
    size_t width = expected_width(self);
    assert(width > 0); /* Each row has that many cells, and at least one. */
    bergy_source_term *terms =
        BERGY_NEW_ARRAY(self->statement->arena, bergy_source_term, cells->count);
    for (size_t position = 0; position < width; position++) {
        const bergy_type *type = type_at(self, position);
        for (size_t i = position; i < cells->count; i += width)
            terms[i] = term_of(cells->items[i], type);
    }
    self->source.terms = terms;
    self->source.row_width = width;
    self->source.row_count = cells->count / width;

    char *text = NULL;
    const bergy_span *previous = NULL;
    for (size_t i = 0; i < cells->count; i++) {
        if (terms[i].kind != BERGY_TERM_EXPRESSION)
            continue;
        if (previous)
            text[tokens[previous->end].offset] = ',';
        else
            text = blank_copy(self->parser);
        restore(text, cells->items[i]);
        previous = &cells->items[i];
    }
    if (!text)
        return BERGY_OK;
    memcpy(text + tokens[keyword].offset, SELECT, sizeof SELECT);
    if (with.first < with.end)
        restore(text, with);
    return translate_copy(self, text, err);
}

static void use_defaults(insert *self)
{
    self->source.row_count = 1;
    self->source.column_count = 0;
    self->source.by_name = false;
}

/* `with` is the common table expressions before INSERT, and may be empty. */
static bergy_status parse_source(insert *self, bergy_span with, bergy_error *err)
{
    bergy_parser *parser = self->parser;
    size_t start = parser->at;
    if (bergy_parser_accept(parser, "DEFAULT VALUES")) {
        use_defaults(self);
        return bergy_parser_expect_end(parser, err);
    }
    if (!bergy_parser_at_query(parser))
        return bergy_parser_expected(parser, "VALUES or a query", err);
    if (!self->source.by_name && bergy_parser_accept(parser, "VALUES")) {
        spans cells = {0};
        BERGY_TRY(parse_rows(&cells, self, err));
        if (bergy_parser_at_end(parser))
            return translate_cells(self, with, start, &cells, err);
        /* Such as ORDER BY or UNION, after which this is a query like any other. */
        parser->at = start;
    }
    bergy_span query = bergy_parser_rest(parser);
    if (with.first == with.end)
        return bergy_query_sql(&self->source.sql, self->statement, query, err);
    char *text = blank_copy(parser);
    restore(text, with);
    restore(text, query);
    return translate_copy(self, text, err);
}

bergy_status bergy_sql_insert(bergy_statement *statement, bergy_error *err)
{
    insert self = {statement, statement->parser};
    bergy_span with = {self.parser, 0, find_insert(self.parser)};
    self.parser->at = with.end;
    BERGY_TRY(parse_target(&self, err));
    if (self.overwrites)
        BERGY_TRY(bergy_rule_require(statement, self.target.table, BERGY_MAY_DELETE, err));
    BERGY_TRY(parse_source(&self, with, err));
    int64_t count;
    if (self.overwrites)
        BERGY_TRY(bergy_overwrite(&count, statement, &self.target, &self.source, err));
    else
        BERGY_TRY(bergy_write_append(&count, statement, &self.target, &self.source, err));
    bergy_statement_count_rows(statement, count);
    bergy_statement_report(statement, "%" PRId64 " row%s inserted", count, count == 1 ? "" : "s");
    return BERGY_OK;
}
