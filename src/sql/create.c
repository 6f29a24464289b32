#include "sql/create.h"

#include "catalog/access/policy.h"
#include "sql/table/term.h"

static bergy_status check_names(bergy_arena *arena, const bergy_type *type, bergy_error *err)
{
    bergy_map seen = {.arena = arena};

    if (type->kind == BERGY_TYPE_STRUCT && type->field_count == 0)
        return bergy_fail(err, BERGY_INVALID, "a table or a struct needs at least one column");
    for (size_t i = 0; i < type->field_count; i++) {
        const bergy_field *field = &type->fields[i];
        if (field->name[0] == '\0')
            return bergy_fail(err, BERGY_INVALID, "a column's name cannot be empty");
        if (!bergy_map_put(&seen, bergy_bytes_of(bergy_text_lower(arena, field->name)), NULL))
            return bergy_fail(err, BERGY_INVALID, "column \"%s\" is named twice", field->name);
        if (check_names(arena, field->type, err))
            return bergy_wrap(err, "in \"%s\"", field->name);
    }
    return BERGY_OK;
}

bergy_status bergy_create_schema(const bergy_schema **out, bergy_arena *arena,
                                 const bergy_type *columns, bergy_error *err)
{
    bergy_schema *schema = BERGY_NEW(arena, bergy_schema);
    int32_t last_id = 0;

    BERGY_TRY(check_names(arena, columns, err));
    schema->root = bergy_type_assign_ids(arena, columns, &last_id);
    *out = schema;
    return BERGY_OK;
}

bergy_status bergy_create_spec(const bergy_spec **out, bergy_arena *arena,
                               const bergy_schema *schema, const char *text, bergy_error *err)
{
    bergy_field_terms terms = {0};
    bergy_spec_update update;

    BERGY_TRY(bergy_terms_parse_text(&terms, arena, text, bergy_term_parse_partition, err));
    BERGY_TRY(bergy_terms_to_spec(&update, arena, schema, &terms, err));
    *out = bergy_spec_update_spec(&update);
    return BERGY_OK;
}

/*
 * The change is fixed here, not worked out again at the commit: rows are about to be written with
 * the ids that it hands out.
 */
static bergy_change *new_change(bergy_txn *txn)
{
    bergy_change *change = BERGY_NEW(bergy_txn_arena(txn), bergy_change);

    *change = bergy_change_empty(bergy_txn_arena(txn));
    return change;
}

bergy_status bergy_create_table(const bergy_metadata **out, bergy_txn *txn, bergy_name name,
                                const bergy_table_definition *definition, bergy_error *err)
{
    bergy_table_definition placed = *definition;
    bergy_change *change = new_change(txn);

    if (!placed.location)
        BERGY_TRY(bergy_txn_new_location(&placed.location, txn, name, err));
    BERGY_TRY(bergy_change_create_table(change, bergy_txn_arena(txn), &placed, err));
    BERGY_TRY(bergy_txn_create_table(txn, name, bergy_operation_fixed, change, err));
    return bergy_txn_load_table(out, txn, name, err);
}

bergy_status bergy_replace_table(const bergy_metadata **out, bergy_txn *txn, bergy_name name,
                                 const bergy_table_definition *definition, bergy_error *err)
{
    bergy_change *change = new_change(txn);
    const bergy_metadata *base = NULL;
    const bergy_object *table;

    BERGY_TRY(bergy_txn_load_table(&base, txn, name, err));
    BERGY_TRY(bergy_txn_find(&table, txn, name, BERGY_OBJECT_TABLE, err));
    BERGY_TRY(bergy_policy_refuse(bergy_txn_access(txn), txn, table, "replacing it", err));
    BERGY_TRY(bergy_change_replace_table(change, bergy_txn_arena(txn), base, definition, err));
    BERGY_TRY(bergy_txn_change_table(txn, name, bergy_operation_fixed, change, err));
    return bergy_txn_load_table(out, txn, name, err);
}
