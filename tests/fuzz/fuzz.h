/* What a fuzz target is, and what targets share. docs/hardening.md has the method. */
#ifndef BERGY_TESTS_FUZZ_FUZZ_H
#define BERGY_TESTS_FUZZ_FUZZ_H

#include "base/json.h"
#include "base/text.h"

typedef BERGY_VECTOR(bergy_bytes) fuzz_inputs;

typedef struct fuzz_target {
    const char *name;
    /** An error is a fine answer. A fault is a crash, a failed assertion, a leak or a hang. */
    bergy_status (*run)(bergy_arena *arena, bergy_bytes input, bergy_error *err);
    /** Add the seeds that a paragraph of seeds/NAME.txt describes. If NULL, it is a seed itself. */
    void (*make_seeds)(fuzz_inputs *out, bergy_arena *arena, bergy_bytes paragraph);
} fuzz_target;

extern const fuzz_target fuzz_avro, fuzz_puffin, fuzz_metadata, fuzz_sql, fuzz_rest, fuzz_s3,
    fuzz_token, fuzz_cron, fuzz_config;

/** Ended by NULL. */
extern const fuzz_target *const fuzz_targets[];

/** Run the target on an exact copy of `input`, so that ASan sees any read past its end. */
bergy_status fuzz_run(const fuzz_target *target, bergy_bytes input, bergy_error *err);

/** The working directory must be the project's. */
fuzz_inputs fuzz_seeds(bergy_arena *arena, const fuzz_target *target);

/** Take the first line off `*rest`. The result has no line feed. */
bergy_bytes fuzz_take_line(bergy_bytes *rest);
/** The same, as a C string. */
char *fuzz_take_text(bergy_arena *arena, bergy_bytes *rest);
bergy_status fuzz_take_json(bergy_json **out, bergy_arena *arena, bergy_bytes *rest,
                            bergy_error *err);

/** Abort with the error's message, unless `status` is BERGY_OK. */
void fuzz_require(bergy_status status, const bergy_error *err);

#endif
