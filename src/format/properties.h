/* Typed reads of properties: a JSON object of strings, or NULL for none. */
#ifndef BERGY_FORMAT_PROPERTIES_H
#define BERGY_FORMAT_PROPERTIES_H

#include "base/json.h"

const char *bergy_property_string(const bergy_json *properties, const char *key,
                                  const char *fallback);

/** BERGY_INVALID, naming the key, unless the value is an integer of at least `minimum`. */
bergy_status bergy_property_int(int64_t *out, const bergy_json *properties, const char *key,
                                int64_t fallback, int64_t minimum, bergy_error *err);
/** BERGY_INVALID unless the value is "true" or "false", in any case. */
bergy_status bergy_property_bool(bool *out, const bergy_json *properties, const char *key,
                                 bool fallback, bergy_error *err);

/** Whether the name stands for a part of the metadata, as "format-version" and "uuid" do. */
bool bergy_property_is_reserved(const char *key);

#endif
