/* Gathering an entry's six maps of statistics into one record for each column. */
#ifndef BERGY_FORMAT_MANIFEST_STATS_H
#define BERGY_FORMAT_MANIFEST_STATS_H

#include "format/manifest/fields.h"

typedef struct bergy_stats_reader {
    BERGY_VECTOR(bergy_column_stats) stats; /* The current entry's. */
    bool is_over_limit;
    /* The rest is private. */
    bergy_arena *arena;
    const bergy_manifest_query *query;
    struct bergy_stats_column *columns; /* A hash table, by field id. */
    size_t column_count;
    size_t column_capacity;
    struct bergy_usual_map *usual_maps;
} bergy_stats_reader;

void bergy_stats_reader_init(bergy_stats_reader *reader, bergy_arena *arena,
                             const bergy_manifest_query *query);

/** Whether the step's map is an array of keys and values, of the types that it should have. */
bergy_status bergy_stats_check_map(const bergy_avro_step *step, bergy_error *err);

/** Consume one map, keeping what the query asks for. Empty `stats` before each entry. */
void bergy_stats_read_map(bergy_stats_reader *reader, bergy_avro_cursor *in,
                          const bergy_avro_slot *slot);

#endif
