/* Row filters and masks, for those who control them: their text may itself be a secret. */
#include "catalog/access/policy.h"
#include "sql/system/table.h"

static bergy_status find_shown(const bergy_policy **out, bergy_statement *statement,
                               const bergy_object *table, bergy_error *err)
{
    bergy_access *access = bergy_session_access(statement->session);
    bergy_txn *txn = statement->txn;
    const bergy_policy *binding;
    bool owns;
    *out = NULL;
    BERGY_TRY(bergy_access_decide(&owns, access, BERGY_ON_OBJECT(txn, table), BERGY_MAY_OWN, err));
    if (!owns)
        return BERGY_OK;
    BERGY_TRY(bergy_policy_binding(&binding, statement->arena, access, txn, table, err));
    return binding ? BERGY_OK : bergy_policy_find(out, statement->arena, txn, table, err);
}

static bergy_status add_table(bergy_values *out, bergy_statement *statement,
                              const bergy_object *table, bergy_error *err)
{
    const bergy_policy *policy;
    const bergy_metadata *metadata;
    BERGY_TRY(find_shown(&policy, statement, table, err));
    if (!policy)
        return BERGY_OK;
    BERGY_TRY(bergy_txn_load_table(&metadata, statement->txn, table->name, err));
    bergy_policy_texts texts = bergy_policy_print(
        out->arena, policy, metadata, metadata->schema->root, (bergy_policy_spelling){0});
    for (size_t i = 0; i < texts.count; i++) {
        const bergy_policy_text *text = &texts.items[i];
        bergy_cell cells[] = {
            bergy_cell_text(bergy_name_text(out->arena, table->name)),
            bergy_cell_text(text->masked ? "mask" : "row filter"),
            text->masked ? bergy_cell_text(text->masked->name) : bergy_cell_null(),
            text->sql ? bergy_cell_text(text->sql) : bergy_cell_null(),
        };
        bergy_values_add(out, cells);
    }
    return BERGY_OK;
}

static bergy_status read_policies(bergy_values *out, bergy_statement *statement, bergy_error *err)
{
    bergy_objects tables;
    BERGY_TRY(
        bergy_txn_list_all(&tables, statement->txn, (bergy_name){0}, BERGY_OBJECT_TABLE, err));
    for (size_t i = 0; i < tables.count; i++)
        BERGY_TRY(add_table(out, statement, tables.items[i], err));
    return BERGY_OK;
}

const bergy_system_table bergy_system_policies = {
    .name = "policies",
    .read = read_policies,
    .is_open = true,
    .columns = {{"table_name", BERGY_TYPE_STRING},
                {"kind", BERGY_TYPE_STRING},
                {"column_name", BERGY_TYPE_STRING},
                {"expression", BERGY_TYPE_STRING}},
};
