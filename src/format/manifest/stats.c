#include "format/manifest/stats.h"

#include "format/manifest/layout.h"

enum {
    CAPACITY_MIN = 64,
    LAYOUT_SIZE_MAX = 64 * 1024,
    MISSES_BEFORE_LEARNING = 4,
    /* More than there are maps, so that a map's offset in the statistics can index them. */
    USUAL_MAP_COUNT = sizeof(bergy_column_stats) / sizeof(int64_t),
};

typedef BERGY_VECTOR(size_t) pair_places;

/* What one of the six maps looked like in an earlier entry. */
typedef struct bergy_usual_map {
    bergy_map_layout layout;
    pair_places wanted;
    size_t miss_count;
} usual_map;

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
    reader->usual_maps = BERGY_NEW_ARRAY(arena, usual_map, USUAL_MAP_COUNT);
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

/* If `places` is given, note in it where each wanted pair starts. */
static void walk_map(bergy_stats_reader *reader, bergy_avro_cursor *in, const bergy_avro_slot *slot,
                     pair_places *places)
{
    /* A copy can stay in registers. */
    bergy_avro_cursor cursor = *in;
    const uint8_t *start = cursor.next;
    size_t wanted = wanted_count(reader, slot);
    for (size_t count; (count = bergy_avro_read_count(&cursor)) > 0;) {
        for (; count > 0 && wanted > 0; count--) {
            size_t place = (size_t)(cursor.next - start);
            bool is_wanted = read_pair(reader, &cursor, slot);
            if (is_wanted && places && cursor.next - start <= LAYOUT_SIZE_MAX)
                BERGY_PUSH(reader->arena, places, place);
            wanted -= is_wanted;
        }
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

static void learn_map(bergy_stats_reader *reader, bergy_avro_cursor *in,
                      const bergy_avro_slot *slot, usual_map *usual)
{
    const uint8_t *start = in->next;
    pair_places places = {0};
    walk_map(reader, in, slot, &places);
    bergy_bytes map = {start, (size_t)(in->next - start)};
    if (in->failed || map.size > LAYOUT_SIZE_MAX)
        return;
    usual->layout = bergy_map_layout_of(reader->arena, map, slot->action == BERGY_SLOT_BOUND_MAP);
    usual->wanted = places;
}

static void read_usual_map(bergy_stats_reader *reader, bergy_avro_cursor *in,
                           const bergy_avro_slot *slot, const usual_map *usual)
{
    bergy_bytes map = bergy_avro_read_fixed(in, usual->layout.size);
    for (size_t i = 0; i < usual->wanted.count; i++) {
        bergy_avro_cursor pair = {map.data + usual->wanted.items[i], map.data + map.size};
        read_pair(reader, &pair, slot);
    }
}

/* True ever more rarely, so that maps which keep changing waste little time and memory. */
static bool is_time_to_learn(size_t miss_count)
{
    return miss_count >= MISSES_BEFORE_LEARNING && (miss_count & (miss_count - 1)) == 0;
}

void bergy_stats_read_map(bergy_stats_reader *reader, bergy_avro_cursor *in,
                          const bergy_avro_slot *slot)
{
    usual_map *usual = &reader->usual_maps[slot->offset / sizeof(int64_t)];
    if (bergy_map_layout_fits(&usual->layout, in))
        read_usual_map(reader, in, slot, usual);
    else if (is_time_to_learn(++usual->miss_count))
        learn_map(reader, in, slot, usual);
    else
        walk_map(reader, in, slot, NULL);
}
