/* system.warehouse: where new tables go, and the room that is left there. */
#include <libgen.h>
#include <string.h>
#include <sys/statvfs.h>

#include "sql/system/table.h"
#include "storage/location.h"

/* The folder is made by the first write. Until then, the nearest one above it answers. */
static bool measure(struct statvfs *out, bergy_arena *arena, const char *location)
{
    const char *path;
    bergy_error ignored;
    if (!location || bergy_location_to_path(&path, location, &ignored) != BERGY_OK)
        return false;
    for (char *folder = bergy_text_copy(arena, path); strlen(folder) > 1; folder = dirname(folder))
        if (statvfs(folder, out) == 0)
            return true;
    return statvfs("/", out) == 0;
}

static bergy_status read_warehouse(bergy_values *out, bergy_statement *statement, bergy_error *err)
{
    const bergy_catalog *catalog = statement->catalog;
    const char *location = bergy_catalog_is_rest(catalog) ? NULL : bergy_catalog_warehouse(catalog);
    struct statvfs disk;
    bool is_local = measure(&disk, out->arena, location);
    bergy_cell row[] = {
        bergy_cell_text(bergy_catalog_name(catalog)),
        bergy_cell_text(location),
        bergy_cell_optional(is_local ? (int64_t)(disk.f_blocks * disk.f_frsize) : -1),
        bergy_cell_optional(is_local ? (int64_t)(disk.f_bavail * disk.f_frsize) : -1),
    };
    (void)err;
    bergy_values_add(out, row);
    return BERGY_OK;
}

const bergy_system_table bergy_system_warehouse = {
    "warehouse",
    read_warehouse,
    {
        {"catalog_name", BERGY_TYPE_STRING},
        {"location", BERGY_TYPE_STRING},
        {"capacity_bytes", BERGY_TYPE_LONG},
        {"free_bytes", BERGY_TYPE_LONG},
    },
};
