/*
 * Checked reads of an object's members. Each fails with BERGY_INVALID and names the key.
 *
 * An optional member that is absent or null leaves `*out` as it was, so set the default first.
 */
#ifndef BERGY_BASE_JSON_FIELD_H
#define BERGY_BASE_JSON_FIELD_H

#include "base/json.h"

typedef enum bergy_presence {
    BERGY_OPTIONAL,
    BERGY_REQUIRED,
} bergy_presence;

bergy_status bergy_json_read(const bergy_json **out, const bergy_json *object, const char *key,
                             bergy_json_kind kind, bergy_presence presence, bergy_error *err);
bergy_status bergy_json_read_bool(bool *out, const bergy_json *object, const char *key,
                                  bergy_presence presence, bergy_error *err);
bergy_status bergy_json_read_int32(int32_t *out, const bergy_json *object, const char *key,
                                   bergy_presence presence, bergy_error *err);
bergy_status bergy_json_read_int64(int64_t *out, const bergy_json *object, const char *key,
                                   bergy_presence presence, bergy_error *err);
/** The string is borrowed from `object`. */
bergy_status bergy_json_read_string(const char **out, const bergy_json *object, const char *key,
                                    bergy_presence presence, bergy_error *err);
/** An object whose members are all strings, such as properties. */
bergy_status bergy_json_read_string_map(const bergy_json **out, const bergy_json *object,
                                        const char *key, bergy_presence presence, bergy_error *err);

/** The keys that an object may have. */
typedef struct bergy_json_keys {
    const char *const *items;
    size_t count;
    const char *noun;   /* What a message calls one. Default: "key". */
    const char *prefix; /* Or NULL. Any key that starts with it is known too. */
} bergy_json_keys;

/** Refuse any other key, and suggest the nearest. `object` may be NULL. */
bergy_status bergy_json_check_keys(const bergy_json *object, bergy_json_keys known,
                                   bergy_error *err);

#endif
