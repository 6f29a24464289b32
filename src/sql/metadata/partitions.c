/* The metadata table `partitions`. */
#include "engine/partition_column.h"
#include "sql/metadata/tables.h"

typedef struct partition_totals {
    bergy_cell partition;
    int32_t spec_id;
    /* By bergy_file_content. Unsigned, so that a damaged manifest cannot overflow them. */
    uint64_t records[3];
    uint64_t files[3];
    uint64_t data_size_bytes;
    const bergy_snapshot *last_update; /* NULL if those that added its files have expired. */
} partition_totals;

typedef struct census {
    const bergy_subject *subject;
    bergy_field column;
    bergy_map totals;
} census;

static bergy_bytes key_of(bergy_arena *arena, const bergy_type *type, bergy_cell partition)
{
    bergy_buffer key = {.arena = arena};
    for (size_t i = 0; i < partition.count; i++) {
        const bergy_value *value = &partition.items[i].value;
        size_t start = key.size;
        if (!value->is_null)
            bergy_value_encode(&key, type->fields[i].type, value);
        size_t size = value->is_null ? SIZE_MAX : key.size - start;
        bergy_buffer_append(&key, &size, sizeof size);
    }
    return bergy_buffer_bytes(&key);
}

static partition_totals *totals_of(census *all, const bergy_data_file *file)
{
    const bergy_subject *subject = all->subject;
    const bergy_type *type = all->column.type;
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_bytes key =
        key_of(&scratch, type, bergy_partition_cell(&scratch, subject->metadata, type, file));
    partition_totals *totals = bergy_map_get(&all->totals, key);
    if (!totals) {
        totals = BERGY_NEW(subject->arena, partition_totals);
        totals->partition = bergy_partition_cell(subject->arena, subject->metadata, type, file);
        totals->spec_id = file->spec_id;
        bergy_map_put(&all->totals, key, totals);
    }
    bergy_arena_release(&scratch);
    return totals;
}

static bool is_later(const bergy_snapshot *a, const bergy_snapshot *b)
{
    if (a->timestamp_ms != b->timestamp_ms)
        return a->timestamp_ms > b->timestamp_ms;
    return a->sequence_number > b->sequence_number;
}

static bergy_status count_entry(const bergy_manifest_entry *entry, void *context, bergy_error *err)
{
    census *all = context;
    const bergy_data_file *file = &entry->file;
    partition_totals *totals = totals_of(all, file);
    (void)err;
    totals->records[file->content] += (uint64_t)file->record_count;
    totals->files[file->content]++;
    if (file->content == BERGY_CONTENT_DATA)
        totals->data_size_bytes += (uint64_t)file->size_bytes;

    const bergy_snapshot *snapshot =
        bergy_metadata_snapshot(all->subject->metadata, entry->snapshot_id);
    if (snapshot && (!totals->last_update || is_later(snapshot, totals->last_update))) {
        totals->last_update = snapshot;
        totals->spec_id = file->spec_id;
    }
    return BERGY_OK;
}

static void add_row(bergy_values *values, const partition_totals *totals)
{
    const bergy_snapshot *update = totals->last_update;
    const bergy_cell row[] = {
        totals->partition,
        bergy_cell_integer(totals->spec_id),
        bergy_cell_integer((int64_t)totals->records[BERGY_CONTENT_DATA]),
        bergy_cell_integer((int64_t)totals->files[BERGY_CONTENT_DATA]),
        bergy_cell_integer((int64_t)totals->data_size_bytes),
        bergy_cell_integer((int64_t)totals->records[BERGY_CONTENT_POSITION_DELETES]),
        bergy_cell_integer((int64_t)totals->files[BERGY_CONTENT_POSITION_DELETES]),
        bergy_cell_integer((int64_t)totals->records[BERGY_CONTENT_EQUALITY_DELETES]),
        bergy_cell_integer((int64_t)totals->files[BERGY_CONTENT_EQUALITY_DELETES]),
        update ? bergy_cell_time_ms(update->timestamp_ms) : bergy_cell_null(),
        update ? bergy_cell_integer(update->id) : bergy_cell_null(),
    };
    bergy_values_add(values, row + BERGY_COUNT(row) - values->column_count);
}

bergy_status bergy_make_partitions(bergy_values **out, const bergy_subject *subject,
                                   bergy_error *err)
{
    census all = {.subject = subject, .totals = {.arena = subject->arena}};
    bergy_manifest_query query = {
        .parts = BERGY_READ_PARTITION, .live_only = true, .visit = count_entry, .context = &all};
    BERGY_TRY(bergy_partition_column(&all.column, subject->arena, subject->metadata, err));
    BERGY_TRY(bergy_subject_visit(subject, NULL, &query, err));

    const bergy_field columns[] = {
        all.column,
        BERGY_COLUMN("spec_id", INT),
        BERGY_COLUMN("record_count", LONG),
        BERGY_COLUMN("file_count", INT),
        BERGY_COLUMN("total_data_file_size_in_bytes", LONG),
        BERGY_COLUMN("position_delete_record_count", LONG),
        BERGY_COLUMN("position_delete_file_count", INT),
        BERGY_COLUMN("equality_delete_record_count", LONG),
        BERGY_COLUMN("equality_delete_file_count", INT),
        BERGY_COLUMN("last_updated_at", TIMESTAMPTZ),
        BERGY_COLUMN("last_updated_snapshot_id", LONG),
    };
    /* A table that was never partitioned has neither of the first two. */
    size_t first = all.column.type->field_count > 0 ? 0 : 2;
    *out = bergy_values_new(subject->arena, columns + first, BERGY_COUNT(columns) - first);
    for (size_t i = 0; i < all.totals.entries.count; i++)
        add_row(*out, all.totals.entries.items[i].value);
    return BERGY_OK;
}
