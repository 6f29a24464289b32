/*
 * Records of a known layout. A table of slots describes one; from it come the schema to write,
 * and the steps that read whatever schema another writer used.
 */
#ifndef BERGY_FORMAT_AVRO_RECORD_H
#define BERGY_FORMAT_AVRO_RECORD_H

#include "format/avro/binary.h"

/** A field that the reader knows. */
typedef struct bergy_avro_slot {
    int32_t id;
    const char *name;
    /* Int and long stand for each other, as do bytes and string. Null takes any type. */
    bergy_avro_kind kind;
    int since;     /* The first format version that writes it; 0 if that is all of them. */
    int required;  /* The first in which it cannot be null; 0 if there is none. */
    int action;    /* For the reader's own use, */
    size_t offset; /* as is this. */
} bergy_avro_slot;

/** A field that the writer wrote. */
typedef struct bergy_avro_step {
    const bergy_avro_slot *slot; /* NULL for one to skip. */
    const bergy_avro_type *type; /* With a slot: less any union with null. */
    bool is_union;
    int null_branch;
    int value_branch;
} bergy_avro_step;

typedef struct bergy_avro_steps {
    bergy_avro_step *items;
    size_t count;
} bergy_avro_steps;

/**
 * Match the fields of `record` to slots by id, or by name where a field has none. BERGY_CORRUPT
 * if a type does not fit, or a slot that every format version requires has no field.
 */
bergy_status bergy_avro_bind(bergy_avro_steps *out, bergy_arena *arena,
                             const bergy_avro_type *record, const bergy_avro_slot *slots,
                             size_t slot_count, bergy_error *err);

/** Whether a value of `step->type` comes next. Otherwise the field was null, or was skipped. */
static inline bool bergy_avro_enter(bergy_avro_cursor *in, const bergy_avro_step *step)
{
    if (!step->slot) {
        bergy_avro_skip(in, step->type);
        return false;
    }
    if (!step->is_union)
        return true;
    /* The union has two branches at most, so the index is one byte: itself, doubled. */
    if (in->next < in->end && *in->next == 2 * step->value_branch) {
        in->next++;
        return true;
    }
    int64_t branch = bergy_avro_read_long(in);
    if (branch == step->value_branch)
        return true;
    if (branch != step->null_branch || step->slot->required == 1)
        bergy_avro_fail(in);
    return false;
}

/** The JSON of a slot's type, where its kind does not say it all. */
typedef const char *bergy_avro_describer(const bergy_avro_slot *slot, const void *context);

/** The schema of the slots that a format version writes. `describe` may be NULL or give NULL. */
const char *bergy_avro_record_schema(bergy_arena *arena, const char *name,
                                     const bergy_avro_slot *slots, size_t slot_count, int version,
                                     bergy_avro_describer *describe, const void *context);

#endif
