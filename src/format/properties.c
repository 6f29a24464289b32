#include "format/properties.h"

#include <inttypes.h>

#include "base/text.h"

const char *bergy_property_string(const bergy_json *properties, const char *key,
                                  const char *fallback)
{
    const char *value = bergy_json_get_string(properties, key);
    return value ? value : fallback;
}

bergy_status bergy_property_int(int64_t *out, const bergy_json *properties, const char *key,
                                int64_t fallback, int64_t minimum, bergy_error *err)
{
    const char *value = bergy_json_get_string(properties, key);
    *out = fallback;
    if (value && (!bergy_text_to_int64(out, value) || *out < minimum))
        return bergy_fail(err, BERGY_INVALID,
                          "property \"%s\" must be an integer of at least %" PRId64 ", not \"%s\"",
                          key, minimum, value);
    return BERGY_OK;
}

bergy_status bergy_property_bool(bool *out, const bergy_json *properties, const char *key,
                                 bool fallback, bergy_error *err)
{
    const char *value = bergy_json_get_string(properties, key);
    *out = value ? bergy_text_equal_folded(value, "true") : fallback;
    if (value && !*out && !bergy_text_equal_folded(value, "false"))
        return bergy_fail(err, BERGY_INVALID, "property \"%s\" must be true or false, not \"%s\"",
                          key, value);
    return BERGY_OK;
}

bool bergy_property_is_reserved(const char *key)
{
    static const char *const reserved[] = {
        "format-version",           "uuid",
        "snapshot-count",           "current-snapshot-id",
        "current-snapshot-summary", "current-snapshot-timestamp-ms",
        "current-schema",           "default-partition-spec",
        "default-sort-order",
    };
    for (size_t i = 0; i < BERGY_COUNT(reserved); i++)
        if (bergy_text_equal(key, reserved[i]))
            return true;
    return false;
}
