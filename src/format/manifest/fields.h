/* The fields of a manifest entry, for its reader and its writer. */
#ifndef BERGY_FORMAT_MANIFEST_FIELDS_H
#define BERGY_FORMAT_MANIFEST_FIELDS_H

#include "format/avro/record.h"
#include "format/manifest.h"

/** A slot's action. Offsets are into the entry, or for the two kinds of map, into statistics. */
enum {
    BERGY_SLOT_LONG,
    BERGY_SLOT_STATUS,
    BERGY_SLOT_FILE,
    BERGY_SLOT_CONTENT,
    BERGY_SLOT_PATH,
    BERGY_SLOT_FORMAT,
    BERGY_SLOT_PARTITION,
    BERGY_SLOT_COUNT_MAP,
    BERGY_SLOT_BOUND_MAP,
    BERGY_SLOT_KEY_METADATA,
    BERGY_SLOT_SPLIT_OFFSETS,
    BERGY_SLOT_EQUALITY_IDS,
    BERGY_SLOT_REFERENCED_FILE,
    BERGY_SLOT_BLOCK_SIZE,
};

typedef BERGY_VECTOR(bergy_avro_slot) bergy_avro_slots;

/** In the order of writing. Version 0 gives those for reading any version. */
bergy_avro_slots bergy_manifest_entry_slots(bergy_arena *arena, int version);
bergy_avro_slots bergy_manifest_file_slots(bergy_arena *arena, int version);
/** One for each field, in order. */
bergy_avro_slots bergy_manifest_partition_slots(bergy_arena *arena,
                                                const bergy_type *partition_type);

/** The Avro schema of an entry. */
const char *bergy_manifest_schema(bergy_arena *arena, int version,
                                  const bergy_type *partition_type);

#endif
