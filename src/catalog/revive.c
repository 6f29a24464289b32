#include "catalog/revive.h"

#include "catalog/collect/intact.h"
#include "catalog/collect/record.h"
#include "catalog/history.h"

static bergy_status check_commit(bergy_catalog *catalog, const char *id, bergy_error *err)
{
    bergy_commit stored;
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_status status = bergy_history_commit(&stored, catalog, &scratch, id, err);
    bergy_arena_release(&scratch);
    return status;
}

/* Another engine that expires a snapshot or purges a table removes the manifest list too. */
static bergy_status check_snapshot(bergy_catalog *catalog, const bergy_snapshot *snapshot,
                                   bergy_error *err)
{
    bergy_io_file file;
    if (!snapshot || !snapshot->manifest_list)
        return BERGY_OK;
    bergy_status status =
        bergy_io_stat(&file, bergy_catalog_io(catalog), snapshot->manifest_list, err);
    if (status == BERGY_NOT_FOUND)
        return bergy_fail(err, status, "its files are gone: \"%s\" is missing",
                          snapshot->manifest_list);
    return status;
}

bergy_status bergy_revive(bergy_catalog *catalog, bergy_revival revival, bergy_error *err)
{
    int64_t epoch;
    const bergy_snapshot *snapshot =
        revival.table ? revival.table->current_snapshot : revival.offset;
    BERGY_TRY(revival.commit ? check_commit(catalog, revival.commit->id, err)
                             : check_snapshot(catalog, snapshot, err));
    BERGY_TRY(bergy_epoch_read(&epoch, bergy_catalog_store(catalog), err));
    /* An offset is read with its table, which the commit has. */
    if (epoch == BERGY_ITEM_ABSENT || (!revival.commit && !revival.table))
        return BERGY_OK;
    return revival.commit ? bergy_intact_commit(catalog, revival.commit, err)
                          : bergy_intact_table(catalog, revival.table, err);
}
