/* bergy catalog backup|restore */
#include <inttypes.h>

#include "catalog/store/backup.h"
#include "cli/lake.h"
#include "cli/output.h"
#include "storage/location.h"

static bergy_status run_catalog(bergy_call *call, bergy_error *err)
{
    const char *action = call->operands.items[0];
    const char *file = call->operands.items[1];
    bool restores = bergy_text_equal(action, "restore");
    bool takes_over = bergy_call_has(call, "take-over");
    if (!restores && !bergy_text_equal(action, "backup"))
        return bergy_call_fail(call, err, "catalog needs backup or restore, not \"%s\"", action);
    if (takes_over && !restores)
        return bergy_call_fail(call, err, "option --take-over is only for restore");

    const char *location;
    const char *path;
    bergy_catalog *catalog;
    int64_t commits;
    BERGY_TRY(bergy_location_resolve(&location, call->arena, file, err));
    BERGY_TRY(bergy_location_to_path(&path, location, err));
    BERGY_TRY(bergy_call_catalog(&catalog, call, err));
    BERGY_TRY(bergy_catalog_require_own(catalog, "backup or restore", err));
    bergy_store *store = bergy_catalog_store(catalog);
    if (restores && bergy_store_restore(&commits, store, path, takes_over, err) != BERGY_OK)
        return bergy_wrap(err, "restoring the catalog");
    if (!restores && bergy_store_backup(&commits, store, path, err) != BERGY_OK)
        return bergy_wrap(err, "backing up the catalog");
    bergy_output_status("%s \"%s\": catalog commits %" PRId64,
                        restores ? "restored from" : "backed up to", file, commits);
    return BERGY_OK;
}

const bergy_command bergy_command_catalog = {
    .name = "catalog",
    .operands = "backup|restore FILE",
    .summary = "copy the live catalog to a file, or such a file into an empty catalog",
    .min_operands = 2,
    .max_operands = 2,
    .options =
        (const bergy_option[]){
            {"take-over", NULL, "with restore: the original is retired, so own its tables' files"},
            {NULL},
        },
    .run = run_catalog,
};
