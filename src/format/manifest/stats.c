#include "format/manifest/stats.h"

enum {
    CAPACITY_MIN = 64
};

typedef struct bergy_stats_column {
    int32_t id;
    bool is_used;
    size_t index; /* Into `stats`. It is left over from an earlier entry unless the ids agree. */
} column;

/* The column, or the free place where it belongs. */
static inline column *locate(const bergy_stats_reader *reader, int32_t id)
{
    size_t mask = reader->column_capacity - 1;
    size_t at = (size_t)(((uint32_t)id * UINT64_C(0x9E3779B97F4A7C15)) >> 40) & mask;
    while (reader->columns[at].is_used && reader->columns[at].id != id)
        at = (at + 1) & mask;
    return &reader->columns[at];
}

static void resize(bergy_stats_reader *reader, size_t capacity)
{
    const column *old = reader->columns;
    size_t old_capacity = reader->column_capacity;
    reader->columns = BERGY_NEW_ARRAY(reader->arena, column, capacity);
    reader->column_capacity = capacity;
    for (size_t i = 0; i < old_capacity; i++) {
        if (old[i].is_used)
            *locate(reader, old[i].id) = old[i];
    }
}

static column *add_column(bergy_stats_reader *reader, int32_t id)
{
    if (2 * ++reader->column_count > reader->column_capacity)
        resize(reader, 2 * reader->column_capacity);
    column *added = locate(reader, id);
    *added = (column){id, true};
    return added;
}

void bergy_stats_reader_init(bergy_stats_reader *reader, bergy_arena *arena,
                             const bergy_manifest_query *query)
{
    *reader = (bergy_stats_reader){.arena = arena, .query = query};
    resize(reader, CAPACITY_MIN);
    for (size_t i = 0; query->stats_ids && i < query->stats_id_count; i++) {
        if (!locate(reader, query->stats_ids[i])->is_used)
            add_column(reader, query->stats_ids[i]);
    }
}

static bool is_integer(const bergy_avro_field *field)
{
    return field->type->kind == BERGY_AVRO_INT || field->type->kind == BERGY_AVRO_LONG;
}

bergy_status bergy_stats_check_map(const bergy_avro_step *step, bergy_error *err)
{
    const bergy_avro_type *pair = step->type->fields[0].type;
    if (pair->kind == BERGY_AVRO_RECORD && pair->field_count == 2 && is_integer(&pair->fields[0])) {
        const bergy_avro_field *value = &pair->fields[1];
        if (step->slot->action == BERGY_SLOT_BOUND_MAP ? value->type->kind == BERGY_AVRO_BYTES
                                                       : is_integer(value))
            return BERGY_OK;
    }
    return bergy_fail(err, BERGY_CORRUPT, "field \"%s\" is not a map of the right types",
                      step->slot->name);
}

/* The current entry's statistics for a column; NULL if they are not wanted. */
static inline bergy_column_stats *stats_for(bergy_stats_reader *reader, int32_t id)
{
    column *found = locate(reader, id);
    if (!found->is_used) {
        if (reader->query->stats_ids)
            return NULL;
        reader->is_over_limit |= reader->column_count >= BERGY_MANIFEST_COLUMNS_MAX;
        if (reader->is_over_limit)
            return NULL;
        found = add_column(reader, id);
    }
    if (found->index >= reader->stats.count || reader->stats.items[found->index].field_id != id) {
        found->index = reader->stats.count;
        BERGY_PUSH(
            reader->arena, &reader->stats,
            (bergy_column_stats){id, BERGY_ABSENT, BERGY_ABSENT, BERGY_ABSENT, BERGY_ABSENT});
    }
    return &reader->stats.items[found->index];
}

static inline void skip_bounds(bergy_avro_cursor *in, size_t count)
{
    for (; count > 0; count--) {
        /* Nearly always, the key and the size take a byte each, and the size is not negative. */
        const uint8_t *next = in->next;
        size_t remaining = bergy_avro_remaining(in);
        if (remaining >= 2 + 0x40 && next[0] < 0x80 && (next[1] & 0x81) == 0) {
            in->next = next + 2 + next[1] / 2;
        } else {
            bergy_avro_read_long(in);
            bergy_avro_read_bytes(in);
        }
    }
}

/* How many of the map's pairs may be wanted. */
static size_t wanted_count(const bergy_stats_reader *reader, const bergy_avro_slot *slot)
{
    unsigned part = BERGY_READ_COUNTS;
    if (slot->action == BERGY_SLOT_BOUND_MAP)
        part = BERGY_READ_BOUNDS;
    else if (slot->offset == offsetof(bergy_column_stats, size_bytes))
        part = BERGY_READ_COLUMN_SIZES;
    if (!(reader->query->parts & part))
        return 0;
    return reader->query->stats_ids ? reader->column_count : SIZE_MAX;
}

/* True if the pair was wanted. */
static inline bool read_pair(bergy_stats_reader *reader, bergy_avro_cursor *in,
                             const bergy_avro_slot *slot)
{
    char *stats = (char *)stats_for(reader, bergy_avro_read_int(in));
    if (slot->action == BERGY_SLOT_BOUND_MAP) {
        bergy_bytes bound = bergy_avro_read_bytes(in);
        if (stats)
            *(bergy_bytes *)(stats + slot->offset) = bound;
    } else {
        int64_t count = bergy_avro_read_long(in);
        if (stats)
            *(int64_t *)(stats + slot->offset) = count < 0 ? BERGY_ABSENT : count;
    }
    return stats != NULL;
}

void bergy_stats_read_map(bergy_stats_reader *reader, bergy_avro_cursor *in,
                          const bergy_avro_slot *slot)
{
    /* A copy can stay in registers. */
    bergy_avro_cursor cursor = *in;
    size_t wanted = wanted_count(reader, slot);
    for (size_t count; (count = bergy_avro_read_count(&cursor)) > 0;) {
        for (; count > 0 && wanted > 0; count--)
            wanted -= read_pair(reader, &cursor, slot);
        if (slot->action == BERGY_SLOT_BOUND_MAP) {
            skip_bounds(&cursor, count);
        } else if (count > 0) {
            *in = cursor;
            bergy_avro_skip_longs(in, 2 * count);
            cursor = *in;
        }
    }
    *in = cursor;
}
