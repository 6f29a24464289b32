#include "sql/table/purge.h"

#include <inttypes.h>

#include "catalog/collect/collect.h"

bergy_status bergy_sql_purge_table(bergy_statement *statement, const bergy_object *table,
                                   bergy_error *err)
{
    bergy_arena *arena = statement->arena;
    bergy_collection result;
    if (bergy_session_in_transaction(statement->session))
        return bergy_fail(err, BERGY_INVALID,
                          "PURGE cannot run in a transaction, which may be rolled back");
    const char *message =
        bergy_text_format(arena, "table %s dropped", bergy_name_text(arena, table->name));
    BERGY_TRY(bergy_collect_drop(statement->txn, table->name, message, err));
    if (bergy_collect_purged(&result, statement->catalog, arena, table->id, err) != BERGY_OK)
        return bergy_wrap(err, "%s, but", message);
    if (bergy_catalog_is_rest(statement->catalog))
        bergy_statement_report(statement, "%s; its catalog was asked to purge it", message);
    else
        bergy_statement_report(statement, "%s; %" PRId64 " files deleted, %" PRId64 " kept",
                               message, result.deleted.files,
                               result.before.files - result.deleted.files);
    return BERGY_OK;
}
