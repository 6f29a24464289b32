#include "sql/create.h"
#include "sql/table/clause.h"
#include "sql/table/type_syntax.h"

static bergy_status located(bergy_status status, bergy_name name, bergy_error *err)
{
    return status == BERGY_OK ? BERGY_OK : bergy_name_locate(name, err);
}

/* With `if_exists`, a missing column gives NULL. */
static bergy_status parse_field(const bergy_field **out, bergy_name *name,
                                const bergy_schema_update *update, bergy_parser *parser,
                                bool if_exists, bergy_error *err)
{
    BERGY_TRY(bergy_parser_name(name, parser, err));
    bergy_status status = bergy_syntax_resolve(out, &update->schema, *name, err);
    if (status != BERGY_NOT_FOUND || !if_exists)
        return status;
    *out = NULL;
    return BERGY_OK;
}

static bergy_status check_new_names(bergy_arena *arena, const bergy_field *field, bergy_error *err)
{
    const bergy_schema *ignored = NULL;

    return bergy_create_schema(&ignored, arena,
                               bergy_type_nested(arena, BERGY_TYPE_STRUCT, field, 1), err);
}

static bool at_position(const bergy_parser *parser)
{
    return bergy_parser_peek(parser, "FIRST") || bergy_parser_peek(parser, "LAST") ||
           bergy_parser_peek(parser, "AFTER");
}

/* FIRST, LAST or AFTER a field, which may be named without the struct that both are in. */
static bergy_status move(bergy_schema_update *update, bergy_parser *parser, int32_t id,
                         bergy_name name, bergy_error *err)
{
    bergy_field_path path = bergy_schema_path(update->arena, &update->schema, id);
    const bergy_type *parent =
        path.count > 1 ? path.items[path.count - 2]->type : update->schema.root;
    const bergy_field *after = NULL;

    if (bergy_parser_accept(parser, "LAST")) {
        after = &parent->fields[parent->field_count - 1];
        if (after->id == id)
            return BERGY_OK;
    } else if (!bergy_parser_accept(parser, "FIRST")) {
        bergy_name other;
        BERGY_TRY(bergy_parser_expect(parser, "AFTER", err));
        BERGY_TRY(bergy_parser_name(&other, parser, err));
        after = other.count == 1 ? bergy_type_field_named(parent, other.parts[0]) : NULL;
        if (!after)
            BERGY_TRY(bergy_syntax_resolve(&after, &update->schema, other, err));
    }
    return located(bergy_schema_update_move(update, id, after, err), name, err);
}

static bergy_status skip_position(bergy_parser *parser, bergy_error *err)
{
    bergy_name ignored;

    if (bergy_parser_accept(parser, "AFTER"))
        return bergy_parser_name(&ignored, parser, err);
    if (at_position(parser))
        parser->at++;
    return BERGY_OK;
}

static bergy_status add_column(bergy_schema_update *update, bergy_parser *parser,
                               bool if_not_exists, bergy_error *err)
{
    const bergy_field *parent = NULL;
    int32_t last_id = update->last_column_id;
    bergy_field field;
    bergy_name name;

    BERGY_TRY(bergy_parser_name(&name, parser, err));
    BERGY_TRY(bergy_syntax_column(&field, parser, bergy_name_last(name), err));
    BERGY_TRY(located(check_new_names(update->arena, &field, err), name, err));
    if (name.count > 1) {
        bergy_name outer = name;
        outer.count--;
        BERGY_TRY(bergy_syntax_resolve(&parent, &update->schema, outer, err));
    }
    bergy_status status =
        bergy_schema_update_add(update, parent ? parent->id : BERGY_SCHEMA_ROOT, &field, err);
    if (status == BERGY_EXISTS && if_not_exists)
        return skip_position(parser, err);
    BERGY_TRY(located(status, name, err));
    return at_position(parser) ? move(update, parser, last_id + 1, name, err) : BERGY_OK;
}

static bergy_status drop_column(bergy_schema_update *update, bergy_parser *parser, bool if_exists,
                                bergy_error *err)
{
    const bergy_field *field = NULL;
    bergy_name name;

    BERGY_TRY(parse_field(&field, &name, update, parser, if_exists, err));
    return field ? located(bergy_schema_update_drop(update, field->id, err), name, err) : BERGY_OK;
}

typedef bergy_status column_edit(bergy_schema_update *update, bergy_parser *parser, bool lenient,
                                 bergy_error *err);

/* `condition`, such as IF EXISTS, may lead a list that may stand in parentheses. */
static bergy_status edit_each(bergy_schema_update *update, bergy_parser *parser,
                              const char *condition, column_edit *edit, bergy_error *err)
{
    bool lenient = bergy_parser_accept(parser, condition);
    bool enclosed = bergy_parser_accept(parser, "(");

    do {
        BERGY_TRY(edit(update, parser, lenient, err));
    } while (bergy_parser_accept(parser, ","));
    return enclosed ? bergy_parser_expect(parser, ")", err) : BERGY_OK;
}

bergy_status bergy_clause_add_columns(bergy_schema_update *update, bergy_parser *parser,
                                      bergy_error *err)
{
    return edit_each(update, parser, "IF NOT EXISTS", add_column, err);
}

bergy_status bergy_clause_drop_columns(bergy_schema_update *update, bergy_parser *parser,
                                       bergy_error *err)
{
    return edit_each(update, parser, "IF EXISTS", drop_column, err);
}

bergy_status bergy_clause_rename_column(bergy_schema_update *update, bergy_parser *parser,
                                        bergy_error *err)
{
    bool if_exists = bergy_parser_accept(parser, "IF EXISTS");
    const bergy_field *field = NULL;
    const char *to = NULL;
    bergy_name name;

    BERGY_TRY(parse_field(&field, &name, update, parser, if_exists, err));
    BERGY_TRY(bergy_parser_expect(parser, "TO", err));
    BERGY_TRY(bergy_parser_identifier(&to, parser, err));
    if (!field)
        return BERGY_OK;
    return located(bergy_schema_update_rename(update, field->id, to, err), name, err);
}

static bergy_status widen(bergy_schema_update *update, bergy_parser *parser,
                          const bergy_field *field, bergy_error *err)
{
    bergy_field widened = *field;

    BERGY_TRY(bergy_syntax_type(&widened.type, parser, err));
    BERGY_TRY(check_new_names(update->arena, &widened, err));
    return bergy_schema_update_widen(update, field->id, widened.type, err);
}

static bergy_status set_doc(bergy_schema_update *update, bergy_parser *parser, int32_t id,
                            bergy_error *err)
{
    const char *doc = NULL;

    if (!bergy_parser_accept(parser, "NULL"))
        BERGY_TRY(bergy_syntax_text(&doc, parser, err));
    return bergy_schema_update_set_doc(update, id, doc, err);
}

static bergy_status alter_once(bergy_schema_update *update, bergy_parser *parser, int32_t id,
                               bergy_name name, bergy_error *err)
{
    const bergy_field *field = bergy_schema_field(&update->schema, id);

    if (bergy_parser_accept(parser, "TYPE") || bergy_parser_accept(parser, "SET DATA TYPE") ||
        bergy_parser_accept(parser, "SET TYPE"))
        return widen(update, parser, field, err);
    if (bergy_parser_accept(parser, "SET NOT NULL"))
        return bergy_schema_update_set_required(update, id, true, err);
    if (bergy_parser_accept(parser, "DROP NOT NULL"))
        return bergy_schema_update_set_required(update, id, false, err);
    if (bergy_parser_accept(parser, "COMMENT"))
        return set_doc(update, parser, id, err);
    if (bergy_parser_accept(parser, "DROP DEFAULT"))
        return bergy_schema_update_set_default(update, id, NULL, err);
    if (bergy_parser_accept(parser, "SET DEFAULT")) {
        const bergy_json *value = NULL;
        BERGY_TRY(bergy_syntax_default(&value, parser, field->type, err));
        return bergy_schema_update_set_default(update, id, value, err);
    }
    if (at_position(parser))
        return move(update, parser, id, name, err);
    return bergy_parser_expected(parser,
                                 "TYPE, COMMENT, FIRST, LAST, AFTER, SET NOT NULL, DROP NOT NULL, "
                                 "SET DEFAULT or DROP DEFAULT",
                                 err);
}

bergy_status bergy_clause_alter_columns(bergy_schema_update *update, bergy_parser *parser,
                                        bergy_error *err)
{
    do {
        const bergy_field *field = NULL;
        bergy_name name;
        BERGY_TRY(parse_field(&field, &name, update, parser, false, err));
        do {
            BERGY_TRY(located(alter_once(update, parser, field->id, name, err), name, err));
        } while (!bergy_parser_at_end(parser) && !bergy_parser_peek(parser, ","));
    } while (bergy_parser_accept(parser, ","));
    return BERGY_OK;
}

bergy_status bergy_clause_comment_on_column(bergy_schema_update *update, bergy_parser *parser,
                                            bergy_error *err)
{
    const bergy_field *field = NULL;
    bergy_name name;

    BERGY_TRY(parse_field(&field, &name, update, parser, false, err));
    BERGY_TRY(bergy_parser_expect(parser, "IS", err));
    return set_doc(update, parser, field->id, err);
}

static bergy_status edit_identifier(bergy_schema_update *update, bergy_parser *parser, bool add,
                                    bergy_error *err)
{
    const bergy_schema *schema = &update->schema;
    int32_t *ids = BERGY_NEW_ARRAY(update->arena, int32_t, schema->identifier_count + 1);
    const bergy_field *field = NULL;
    size_t count = 0;
    bergy_name name;

    BERGY_TRY(parse_field(&field, &name, update, parser, false, err));
    if (!add && !bergy_schema_is_identifier(schema, field->id)) {
        bergy_error_set(err, BERGY_INVALID, "\"%s\" is not an identifier field", field->name);
        return bergy_name_locate(name, err);
    }
    for (size_t i = 0; i < schema->identifier_count; i++) {
        if (schema->identifier_ids[i] != field->id)
            ids[count++] = schema->identifier_ids[i];
    }
    if (add)
        ids[count++] = field->id;
    bergy_schema_update_set_identifiers(update, ids, count);
    return BERGY_OK;
}

static bergy_status edit_identifiers(bergy_schema_update *update, bergy_parser *parser, bool add,
                                     bergy_error *err)
{
    bool enclosed = bergy_parser_accept(parser, "(");

    do {
        BERGY_TRY(edit_identifier(update, parser, add, err));
    } while (bergy_parser_accept(parser, ","));
    return enclosed ? bergy_parser_expect(parser, ")", err) : BERGY_OK;
}

bergy_status bergy_clause_set_identifiers(bergy_schema_update *update, bergy_parser *parser,
                                          bergy_error *err)
{
    update->schema.identifier_count = 0;
    return edit_identifiers(update, parser, true, err);
}

bergy_status bergy_clause_drop_identifiers(bergy_schema_update *update, bergy_parser *parser,
                                           bergy_error *err)
{
    return edit_identifiers(update, parser, false, err);
}
