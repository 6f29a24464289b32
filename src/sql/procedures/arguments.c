/* Matching a call's arguments to parameters. */
#include "sql/procedures/arguments.h"

#include "sql/names.h"
#include "sql/refs/switch.h"

typedef struct written_argument {
    const char *name; /* NULL if it is positional. */
    size_t at;        /* Its first token. */
    bergy_span value;
} written_argument;

typedef BERGY_VECTOR(written_argument) written_arguments;

typedef struct binding {
    bergy_statement *statement;
    const bergy_procedure *procedure;
    size_t count;
    bergy_parameter parameters[BERGY_PROCEDURE_PARAMETERS_MAX + 1];
    const written_argument *written[BERGY_PROCEDURE_PARAMETERS_MAX + 1];
} binding;

static bergy_status parse_one(written_argument *out, bergy_parser *parser, bergy_error *err)
{
    bergy_parser next = *parser;
    next.at += !bergy_parser_at_end(parser);
    *out = (written_argument){.at = parser->at};
    if (bergy_parser_accept(&next, "=>") || bergy_parser_accept(&next, ":=")) {
        BERGY_TRY(bergy_parser_identifier(&out->name, parser, err));
        parser->at = next.at;
    }
    return bergy_parser_expression(&out->value, parser, NULL, err);
}

static bergy_status parse_list(written_arguments *out, bergy_parser *parser, bergy_error *err)
{
    BERGY_TRY(bergy_parser_expect(parser, "(", err));
    if (bergy_parser_accept(parser, ")"))
        return BERGY_OK;
    do {
        written_argument argument;
        BERGY_TRY(parse_one(&argument, parser, err));
        if (!argument.name && out->count > 0 && out->items[out->count - 1].name) {
            parser->at = argument.at;
            return bergy_parser_fail(parser, err, BERGY_INVALID,
                                     "a positional argument cannot follow a named one");
        }
        BERGY_PUSH(parser->arena, out, argument);
    } while (bergy_parser_accept(parser, ","));
    return bergy_parser_expect(parser, ")", err);
}

static bool takes(const bergy_procedure *procedure, const char *name, size_t position)
{
    for (size_t i = 0; procedure->parameters[i].name; i++) {
        if (name ? bergy_text_equal_folded(procedure->parameters[i].name, name) : i == position)
            return true;
    }
    return false;
}

const bergy_procedure *bergy_arguments_form(const bergy_parser *parser,
                                            const bergy_procedure *procedure)
{
    bergy_parser ahead = *parser;
    written_arguments written = {0};
    bergy_error ignored; /* Reading the arguments meets it again. */
    if (!procedure->trino_form || parse_list(&written, &ahead, &ignored) != BERGY_OK)
        return procedure;
    for (size_t i = 0; i < written.count; i++) {
        const char *name = written.items[i].name;
        if (!takes(procedure, name, i) && takes(procedure->trino_form, name, i))
            return procedure->trino_form;
    }
    return procedure;
}

static bergy_status find_parameter(size_t *out, const binding *bound, const char *name,
                                   bergy_error *err)
{
    const char *names[BERGY_COUNT(bound->parameters)] = {0};
    for (*out = 0; *out < bound->count; ++*out) {
        names[*out] = bound->parameters[*out].name;
        if (bergy_text_equal_folded(names[*out], name))
            return BERGY_OK;
    }
    bergy_error_set(err, BERGY_INVALID, "%s has no argument \"%s\"", bound->procedure->name, name);
    return bergy_suggest(err, name, names, bound->count);
}

/* The parameters before `first` have their values already. */
static bergy_status place(binding *bound, const written_argument *argument, size_t position,
                          size_t first, bergy_error *err)
{
    size_t index = first + position;
    if (argument->name)
        BERGY_TRY(find_parameter(&index, bound, argument->name, err));
    if (index >= bound->count)
        return bergy_fail(err, BERGY_INVALID, "too many arguments: %s takes %zu",
                          bound->procedure->name, bound->count - first);
    if (index < first || bound->written[index])
        return bergy_fail(err, BERGY_INVALID, "argument \"%s\" is given twice",
                          bound->parameters[index].name);
    bound->written[index] = argument;
    return BERGY_OK;
}

static bergy_status evaluate(bergy_argument *out, const binding *bound, size_t index,
                             bergy_error *err)
{
    const bergy_parameter *parameter = &bound->parameters[index];
    const written_argument *written = bound->written[index];
    if (written &&
        bergy_argument_evaluate(out, bound->statement, parameter, written->value, err) != BERGY_OK)
        return bergy_parser_locate(bound->statement->parser, written->value.first, err);
    if (parameter->required && !out->given)
        return bergy_fail(err, BERGY_INVALID, "%s needs a value for \"%s\"", bound->procedure->name,
                          parameter->name);
    return BERGY_OK;
}

/* With a `schema`, the table's text is one name, whatever it holds. */
static bergy_status resolve_table(bergy_argument *argument, bergy_statement *statement,
                                  const char *schema, size_t at, bergy_error *err)
{
    bergy_name name;
    if (bergy_name_parse(&name, statement->arena, schema ? schema : argument->text, err) !=
        BERGY_OK)
        return bergy_parser_locate(statement->parser, at, err);
    if (schema)
        name = bergy_name_child(statement->arena, name, argument->text);
    name.text = statement->parser->text;
    name.offset = statement->parser->tokens[at].offset;
    BERGY_TRY(bergy_switch_for_writing(&name, statement, err));
    return bergy_names_table(&argument->table, &argument->metadata, statement, name, err);
}

/* Returns whether the call is in Trino's form, with `schema` first. */
static bool list_parameters(binding *bound, size_t argument_count)
{
    const bergy_parameter *declared = bound->procedure->parameters;
    size_t count = 0;
    while (declared[count].name)
        count++;
    bool has_schema = bound->procedure->takes_schema && argument_count == count + 1;
    if (has_schema)
        bound->parameters[bound->count++] =
            (bergy_parameter){"schema", BERGY_PARAMETER_STRING, true};
    for (size_t i = 0; i < count; i++)
        bound->parameters[bound->count++] = declared[i];
    return has_schema;
}

static bergy_status set_where(bergy_argument *values, const binding *bound, const char *text,
                              bergy_error *err)
{
    size_t index;
    BERGY_TRY(find_parameter(&index, bound, "where", err));
    if (values[index].given)
        return bergy_fail(err, BERGY_INVALID, "argument \"where\" is given twice");
    values[index] = (bergy_argument){true, text};
    return BERGY_OK;
}

bergy_status bergy_arguments_read(const bergy_argument **out, bergy_statement *statement,
                                  const bergy_procedure *procedure, const bergy_name *table,
                                  bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    written_arguments written = {0};
    if (!table || bergy_parser_peek(parser, "("))
        BERGY_TRY(parse_list(&written, parser, err));
    const char *where = NULL; /* Trino's clause, which stands for that argument. */
    if (table && takes(procedure, "where", 0) && bergy_parser_accept(parser, "WHERE")) {
        bergy_span condition;
        BERGY_TRY(bergy_parser_expression(&condition, parser, NULL, err));
        where = bergy_span_text(condition);
    }
    BERGY_TRY(bergy_parser_expect_end(parser, err));

    binding bound = {.statement = statement, .procedure = procedure};
    bool has_schema = list_parameters(&bound, table ? 0 : written.count);
    size_t first = table ? 1 : 0;
    for (size_t i = 0; i < written.count; i++)
        if (place(&bound, &written.items[i], i, first, err) != BERGY_OK)
            return bergy_parser_locate(parser, written.items[i].at, err);

    bergy_argument *values = BERGY_NEW_ARRAY(statement->arena, bergy_argument, bound.count);
    if (table) {
        values[0].given = true;
        BERGY_TRY(bergy_names_table(&values[0].table, &values[0].metadata, statement, *table, err));
    }
    for (size_t i = first; i < bound.count; i++) {
        BERGY_TRY(evaluate(&values[i], &bound, i, err));
        if (bound.written[i] && values[i].given &&
            bound.parameters[i].type == BERGY_PARAMETER_TABLE)
            BERGY_TRY(resolve_table(&values[i], statement, has_schema ? values[0].text : NULL,
                                    bound.written[i]->value.first, err));
    }
    *out = values + has_schema;
    return where ? set_where(values, &bound, where, err) : BERGY_OK;
}
