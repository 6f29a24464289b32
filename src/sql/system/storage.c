/*
 * system.storage: the files that the tables retain, counted in groups of one table, kind, time and
 * size class. The metadata leads to them all, so the store is never listed.
 */
#include <stdlib.h>

#include "format/clone.h"
#include "sql/system/table.h"
#include "table/reachable.h"

enum {
    SMALLEST_CLASS = 4096,
    CLASS_FACTOR = 4,
};

enum {
    COLUMN_KIND = 2,
    COLUMN_IS_CURRENT,
    COLUMN_ADDED_AT,
    COLUMN_SIZE_UNDER,
    COLUMN_FILES,
    COLUMN_BYTES,
    COLUMN_ERROR,
    COLUMN_COUNT,
};

/* It has no padding, so its bytes can be a key. */
typedef struct group_key {
    const char *kind;
    int64_t is_current;
    int64_t added_ms;
    int64_t size_under;
} group_key;

typedef struct group {
    group_key key;
    int64_t files;
    int64_t bytes;
} group;

typedef struct census {
    bergy_statement *statement;
    bergy_map *counted; /* Of all tables, since clones share files. */
    bergy_arena arena;
    bergy_map current;
    bergy_map groups;
    int64_t added_ms;
} census;

static const char *kind_of(const bergy_reachable *file)
{
    static const char *const names[] = {
        [BERGY_REACHABLE_MANIFEST_LIST] = "manifest list",
        [BERGY_REACHABLE_MANIFEST] = "manifest",
        [BERGY_REACHABLE_CONTENT] = "data",
        [BERGY_REACHABLE_STATISTICS] = "statistics",
        [BERGY_REACHABLE_OLD_METADATA] = "metadata",
    };
    return file->file && file->file->content != BERGY_CONTENT_DATA ? "deletes" : names[file->kind];
}

static int64_t class_of(int64_t size)
{
    int64_t bound = SMALLEST_CLASS;
    while (bound <= size && bound <= INT64_MAX / CLASS_FACTOR)
        bound *= CLASS_FACTOR;
    return bound;
}

static bergy_status add_to_group(census *self, const bergy_reachable *file, int64_t size,
                                 bergy_error *err)
{
    group_key key = {kind_of(file), bergy_map_has(&self->current, bergy_bytes_of(file->location)),
                     self->added_ms, class_of(size)};
    group *found = bergy_map_get(&self->groups, BERGY_KEY(key));
    if (!found) {
        found = bergy_arena_copy(&self->arena, &(group){key}, sizeof *found);
        bergy_map_put(&self->groups, BERGY_KEY(key), found);
    }
    found->files++;
    if (__builtin_add_overflow(found->bytes, size, &found->bytes))
        return bergy_fail(err, BERGY_CORRUPT, "the size of \"%s\" overflows", file->location);
    return BERGY_OK;
}

static bergy_status count_file(const bergy_reachable *file, void *context, bergy_error *err)
{
    census *self = context;
    bergy_io_file found = {.size = file->size_bytes};
    bergy_status status = bergy_statement_check_cancelled(self->statement, err);
    if (status == BERGY_OK && found.size < 0)
        status = bergy_io_stat(&found, bergy_txn_io(self->statement->txn), file->location, err);
    /* The log may name files that were cleaned up. */
    if (status == BERGY_NOT_FOUND && file->kind == BERGY_REACHABLE_OLD_METADATA)
        return BERGY_OK;
    return status == BERGY_OK ? add_to_group(self, file, found.size, err) : status;
}

static bergy_status pass_by(const bergy_reachable *file, void *context, bergy_error *err)
{
    (void)file;
    return bergy_statement_check_cancelled(((census *)context)->statement, err);
}

static bergy_status count_metadata_file(census *self, const char *location, int64_t time_ms,
                                        bergy_error *err)
{
    self->added_ms = time_ms;
    if (!location || !bergy_map_put(self->counted, bergy_bytes_of(location), NULL))
        return BERGY_OK;
    return count_file(&(bergy_reachable){BERGY_REACHABLE_OLD_METADATA, location, BERGY_ABSENT},
                      self, err);
}

static int compare_times(const void *a, const void *b)
{
    int64_t first = ((const bergy_snapshot *)a)->timestamp_ms;
    int64_t second = ((const bergy_snapshot *)b)->timestamp_ms;
    return (first > second) - (first < second);
}

/* Oldest first, so that each file is met in the snapshot that brought it. */
static bergy_status count_snapshots(census *self, const bergy_metadata *table,
                                    const bergy_walk *walk, bergy_error *err)
{
    bergy_snapshot *snapshots =
        bergy_arena_copy(&self->arena, table->snapshots, table->snapshot_count * sizeof *snapshots);
    qsort(snapshots, table->snapshot_count, sizeof *snapshots, compare_times);
    for (size_t i = 0; i < table->snapshot_count; i++) {
        self->added_ms = snapshots[i].timestamp_ms;
        BERGY_TRY(bergy_reachable_walk_snapshot(bergy_txn_io(self->statement->txn), table,
                                                &snapshots[i], walk, err));
    }
    return BERGY_OK;
}

static bergy_status count_table(census *self, bergy_name name, bergy_error *err)
{
    bergy_io *io = bergy_txn_io(self->statement->txn);
    bergy_walk marking = {pass_by, NULL, self, &self->current};
    bergy_walk counting = {count_file, NULL, self, self->counted};
    const bergy_metadata *table;
    BERGY_TRY(bergy_txn_load_table(&table, self->statement->txn, name, err));
    if (table->file)
        bergy_map_put(&self->current, bergy_bytes_of(table->file), NULL);
    if (table->current_snapshot)
        BERGY_TRY(bergy_reachable_walk_snapshot(io, table, table->current_snapshot, &marking, err));

    BERGY_TRY(count_snapshots(self, table, &counting, err));
    for (size_t i = 0; i < table->metadata_log_count; i++)
        BERGY_TRY(count_metadata_file(self, table->metadata_log[i].file,
                                      table->metadata_log[i].timestamp_ms, err));
    BERGY_TRY(count_metadata_file(self, table->file, table->last_updated_ms, err));
    /* Only the statistics are left. */
    return bergy_reachable_walk(io, table, &counting, err);
}

static void add_groups(bergy_values *out, bergy_cell *row, const bergy_map *groups)
{
    for (size_t i = 0; i < groups->entries.count; i++) {
        const group *each = groups->entries.items[i].value;
        row[COLUMN_KIND] = bergy_cell_text(each->key.kind);
        row[COLUMN_IS_CURRENT] = bergy_cell_integer(each->key.is_current);
        row[COLUMN_ADDED_AT] = bergy_system_time(each->key.added_ms);
        row[COLUMN_SIZE_UNDER] = bergy_cell_integer(each->key.size_under);
        row[COLUMN_FILES] = bergy_cell_integer(each->files);
        row[COLUMN_BYTES] = bergy_cell_integer(each->bytes);
        bergy_values_add(out, row);
    }
}

static bergy_status add_table(bergy_values *out, bergy_statement *statement, bergy_map *counted,
                              bergy_name name, bergy_error *err)
{
    census self = {statement, counted};
    bergy_cell row[COLUMN_COUNT];
    bergy_arena_init(&self.arena);
    self.current.arena = &self.arena;
    self.groups.arena = &self.arena;
    bergy_system_start_row(row, COLUMN_COUNT, out->arena, name);
    bergy_status status = count_table(&self, name, err);
    if (status == BERGY_OK) {
        add_groups(out, row, &self.groups);
    } else {
        row[COLUMN_ERROR] = bergy_cell_text(bergy_text_copy(out->arena, err->message));
        bergy_values_add(out, row);
    }
    bergy_arena_release(&self.arena);
    return status == BERGY_CANCELLED ? status : BERGY_OK;
}

static bool is_clone(bergy_txn *txn, bergy_name name)
{
    const bergy_metadata *table;
    bergy_error ignored;
    return bergy_txn_load_table(&table, txn, name, &ignored) == BERGY_OK &&
           bergy_json_get(table->properties, BERGY_CLONED_FROM);
}

/* Clones come last, so that a shared file counts for its source. */
static bergy_status read_storage(bergy_values *out, bergy_statement *statement, bergy_error *err)
{
    bergy_map counted = {.arena = statement->arena};
    bergy_objects tables;
    bergy_objects clones = {0};
    BERGY_TRY(bergy_system_measurable_tables(&tables, statement, err));
    for (size_t i = 0; i < tables.count; i++) {
        if (is_clone(statement->txn, tables.items[i]->name))
            BERGY_PUSH(statement->arena, &clones, tables.items[i]);
        else
            BERGY_TRY(add_table(out, statement, &counted, tables.items[i]->name, err));
    }
    for (size_t i = 0; i < clones.count; i++)
        BERGY_TRY(add_table(out, statement, &counted, clones.items[i]->name, err));
    return BERGY_OK;
}

const bergy_system_table bergy_system_storage = {
    "storage",
    read_storage,
    {
        {"table_name", BERGY_TYPE_STRING},
        {"name_parts", BERGY_TYPE_LIST},
        {"kind", BERGY_TYPE_STRING},
        {"is_current", BERGY_TYPE_BOOLEAN},
        {"added_at", BERGY_TYPE_TIMESTAMPTZ},
        {"size_under", BERGY_TYPE_LONG},
        {"files", BERGY_TYPE_LONG},
        {"bytes", BERGY_TYPE_LONG},
        {"error", BERGY_TYPE_STRING},
    },
    .is_open = true,
};
