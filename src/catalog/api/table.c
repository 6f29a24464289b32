#include "catalog/api/table.h"

#include "catalog/txn.h"
#include "table/standalone.h"

static void destroy_lock(void *lock)
{
    pthread_mutex_destroy(lock);
}

static bergy_table *new_table(bergy_io *io)
{
    bergy_table *table = bergy_handle_new(sizeof *table);
    table->io = io;
    pthread_mutex_init(&table->lock, NULL);
    bergy_arena_defer(&table->handle.arena, destroy_lock, &table->lock);
    return table;
}

static bergy_status hand_over(bergy_table **out, bergy_table *table, bergy_status status)
{
    if (status == BERGY_OK)
        *out = table;
    else
        bergy_table_free(table);
    return status;
}

static void free_txn(void *txn)
{
    bergy_txn_free(txn);
}

static bergy_status load(bergy_table *table, bergy_name name, bergy_error *err)
{
    bergy_txn *txn;
    BERGY_TRY(bergy_txn_begin(&txn, table->lake->catalog, NULL, err));
    bergy_arena_defer(&table->handle.arena, free_txn, txn);
    if (name.count == 1)
        name = bergy_name_child(&table->handle.arena, BERGY_NAME(BERGY_DEFAULT_NAMESPACE),
                                name.parts[0]);
    const bergy_object *object;
    BERGY_TRY(bergy_txn_resolve(&object, txn, name, BERGY_OBJECT_TABLE, err));
    table->name = object->name;
    return bergy_txn_load_table(&table->metadata, txn, object->name, err);
}

bergy_status bergy_table_load(bergy_table **out, bergy_lake *lake, const char *const *name,
                              const char *const *options, bergy_error *err)
{
    BERGY_REQUIRE(out);
    *out = NULL;
    BERGY_REQUIRE(lake);
    BERGY_REQUIRE(name);
    BERGY_REQUIRE(name[0]);
    BERGY_TRY(bergy_options_read(NULL, NULL, 0, options, err));
    bergy_table *table = new_table(bergy_catalog_io(lake->catalog));
    table->lake = lake;
    bergy_handle_keep(&table->handle.arena, lake);
    return hand_over(out, table, load(table, (bergy_name){name, bergy_list_count(name)}, err));
}

static bergy_status open_location(bergy_table *table, const char *location, bool moved,
                                  bergy_error *err)
{
    bergy_arena *arena = &table->handle.arena;
    bergy_io *io = bergy_standalone_io(arena, location, NULL);
    table->io = io;
    BERGY_TRY(bergy_standalone_open(&table->metadata, arena, io, location, err));
    return moved ? bergy_standalone_moved(&table->io, arena, io, table->metadata, err) : BERGY_OK;
}

bergy_status bergy_table_open(bergy_table **out, const char *location, const char *const *options,
                              bergy_error *err)
{
    const char *moved;
    BERGY_REQUIRE(out);
    *out = NULL;
    BERGY_REQUIRE(location);
    BERGY_TRY(bergy_options_read(&moved, (const char *const[]){"moved"}, 1, options, err));
    bool is_moved = moved && bergy_text_equal(moved, "true");
    if (moved && !is_moved && !bergy_text_equal(moved, "false"))
        return bergy_fail(err, BERGY_INVALID, "option \"moved\" must be true or false");
    bergy_table *table = new_table(NULL);
    return hand_over(out, table, open_location(table, location, is_moved, err));
}

void bergy_table_free(bergy_table *table)
{
    bergy_handle_release(table);
}

const char *bergy_table_metadata_json(bergy_table *table)
{
    pthread_mutex_lock(&table->lock);
    if (!table->metadata_json) {
        bergy_buffer text = {.arena = &table->handle.arena};
        bergy_metadata_print(&text, table->metadata);
        table->metadata_json = bergy_buffer_text(&text);
    }
    pthread_mutex_unlock(&table->lock);
    return table->metadata_json;
}

const char *bergy_table_schema_json(bergy_table *table)
{
    bergy_arena *arena = &table->handle.arena;
    pthread_mutex_lock(&table->lock);
    if (!table->schema_json)
        table->schema_json =
            bergy_json_text(arena, bergy_schema_to_json(arena, table->metadata->schema));
    pthread_mutex_unlock(&table->lock);
    return table->schema_json;
}

int64_t bergy_table_current_snapshot_id(const bergy_table *table)
{
    const bergy_snapshot *current = table->metadata->current_snapshot;
    return current ? current->id : BERGY_NO_SNAPSHOT;
}

size_t bergy_table_snapshot_count(const bergy_table *table)
{
    return table->metadata->snapshot_count;
}

int64_t bergy_table_snapshot_id(const bergy_table *table, size_t index)
{
    const bergy_metadata *metadata = table->metadata;
    return index < metadata->snapshot_count ? metadata->snapshots[index].id : BERGY_NO_SNAPSHOT;
}

const char *bergy_table_snapshot_json(bergy_table *table, int64_t snapshot_id)
{
    bergy_arena *arena = &table->handle.arena;
    const bergy_metadata *metadata = table->metadata;
    const bergy_snapshot *snapshot = bergy_metadata_snapshot(metadata, snapshot_id);
    if (!snapshot)
        return NULL;
    pthread_mutex_lock(&table->lock);
    if (!table->snapshot_jsons)
        table->snapshot_jsons = BERGY_NEW_ARRAY(arena, const char *, metadata->snapshot_count);
    const char **text = &table->snapshot_jsons[snapshot - metadata->snapshots];
    if (!*text)
        *text = bergy_text_slice(arena, snapshot->text.data, snapshot->text.size);
    pthread_mutex_unlock(&table->lock);
    return *text;
}
