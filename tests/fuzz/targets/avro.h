/*
 * Avro data files, manifests and manifest lists.
 *
 * The first line is JSON that says what to read, and for which table. The second is an Avro schema,
 * and the rest a count and that many records, which the target frames. After an empty second line,
 * the rest is a whole file.
 */
#ifndef BERGY_TESTS_FUZZ_TARGETS_AVRO_H
#define BERGY_TESTS_FUZZ_TARGETS_AVRO_H

#include "format/manifest.h"
#include "fuzz/fuzz.h"

/** The header of the manifests that the first line describes. */
bergy_status fuzz_avro_header(bergy_manifest_header *out, bergy_arena *arena,
                              const bergy_json *context, bergy_error *err);

void fuzz_avro_make_seeds(fuzz_inputs *out, bergy_arena *arena, bergy_bytes paragraph);

#endif
