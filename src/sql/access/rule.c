#include "sql/access/rule.h"

#include "catalog/history.h"

bergy_status bergy_rule_apply(bergy_statement *statement, const char *action, unsigned needs,
                              bergy_error *err)
{
    bergy_access *access = statement->access;
    bool is_reserved = needs == 0 || (needs & BERGY_MAY_ADMINISTER);
    statement->needs = is_reserved ? BERGY_MAY_OWN : needs;
    bergy_access_set_action(access, action);
    bergy_access_intend(access, statement->needs);
    if (!is_reserved)
        return BERGY_OK;
    BERGY_TRY(bergy_access_check(access, BERGY_ON_CATALOG, BERGY_MAY_ADMINISTER, err));
    /* Many of these take effect at once, and not in a commit. */
    return bergy_access_flush(access, err);
}

bergy_status bergy_rule_check(bergy_statement *statement, const bergy_object *object,
                              unsigned needs, bergy_error *err)
{
    bergy_txn *txn = statement->txn;
    BERGY_TRY(bergy_access_check(statement->access, BERGY_ON_OBJECT(txn, object), needs, err));
    /* Staging checks this too, but only once the files are written. */
    if (needs & (BERGY_MAY_INSERT | BERGY_MAY_UPDATE | BERGY_MAY_DELETE | BERGY_MAY_ALTER))
        return bergy_access_check(statement->access, BERGY_ON_REF(bergy_txn_ref(txn)),
                                  BERGY_MAY_WRITE, err);
    return BERGY_OK;
}

bergy_statement *bergy_rule_needing(const bergy_statement *statement, unsigned needs)
{
    bergy_statement *copy = bergy_arena_copy(statement->arena, statement, sizeof *statement);
    copy->needs = needs;
    return copy;
}

bergy_status bergy_rule_require(bergy_statement *statement, bergy_name table, unsigned needs,
                                bergy_error *err)
{
    const bergy_object *object;
    if (!statement->access || needs == 0)
        return BERGY_OK;
    bergy_access_intend(statement->access, needs);
    BERGY_TRY(bergy_txn_resolve(&object, statement->txn, table, BERGY_OBJECT_TABLE, err));
    return bergy_rule_check(statement, object, needs, err);
}
