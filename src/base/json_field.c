#include "base/json_field.h"

#include "base/text.h"

static const char *const KIND_NAMES[] = {
    [BERGY_JSON_NULL] = "null",          [BERGY_JSON_BOOLEAN] = "a boolean",
    [BERGY_JSON_INTEGER] = "an integer", [BERGY_JSON_REAL] = "a fraction",
    [BERGY_JSON_STRING] = "a string",    [BERGY_JSON_ARRAY] = "an array",
    [BERGY_JSON_OBJECT] = "an object",
};

bergy_status bergy_json_read(const bergy_json **out, const bergy_json *object, const char *key,
                             bergy_json_kind kind, bergy_presence presence, bergy_error *err)
{
    const bergy_json *value = bergy_json_get(object, key);
    bergy_json_kind found = bergy_json_kind_of(value);

    if (bergy_json_kind_of(object) != BERGY_JSON_OBJECT)
        return bergy_fail(err, BERGY_INVALID, "expected an object with \"%s\", not %s", key,
                          KIND_NAMES[bergy_json_kind_of(object)]);
    if (found == BERGY_JSON_NULL && presence == BERGY_OPTIONAL)
        return BERGY_OK;
    if (found == BERGY_JSON_NULL)
        return bergy_fail(err, BERGY_INVALID, "\"%s\" is missing", key);
    if (found != kind)
        return bergy_fail(err, BERGY_INVALID, "\"%s\" must be %s, not %s", key, KIND_NAMES[kind],
                          KIND_NAMES[found]);
    *out = value;
    return BERGY_OK;
}

bergy_status bergy_json_read_bool(bool *out, const bergy_json *object, const char *key,
                                  bergy_presence presence, bergy_error *err)
{
    const bergy_json *value = NULL;
    BERGY_TRY(bergy_json_read(&value, object, key, BERGY_JSON_BOOLEAN, presence, err));
    if (value)
        *out = bergy_json_as_bool(value);
    return BERGY_OK;
}

bergy_status bergy_json_read_int32(int32_t *out, const bergy_json *object, const char *key,
                                   bergy_presence presence, bergy_error *err)
{
    const bergy_json *value = NULL;
    BERGY_TRY(bergy_json_read(&value, object, key, BERGY_JSON_INTEGER, presence, err));
    int64_t number = bergy_json_as_int(value);
    if (number < INT32_MIN || number > INT32_MAX)
        return bergy_fail(err, BERGY_INVALID, "\"%s\" does not fit in 32 bits", key);
    if (value)
        *out = (int32_t)number;
    return BERGY_OK;
}

bergy_status bergy_json_read_int64(int64_t *out, const bergy_json *object, const char *key,
                                   bergy_presence presence, bergy_error *err)
{
    const bergy_json *value = NULL;
    BERGY_TRY(bergy_json_read(&value, object, key, BERGY_JSON_INTEGER, presence, err));
    if (value)
        *out = bergy_json_as_int(value);
    return BERGY_OK;
}

bergy_status bergy_json_read_string(const char **out, const bergy_json *object, const char *key,
                                    bergy_presence presence, bergy_error *err)
{
    const bergy_json *value = NULL;
    BERGY_TRY(bergy_json_read(&value, object, key, BERGY_JSON_STRING, presence, err));
    if (!value)
        return BERGY_OK;
    const char *text = bergy_json_as_string(value);
    if (!text)
        return bergy_fail(err, BERGY_INVALID, "\"%s\" holds a zero byte", key);
    *out = text;
    return BERGY_OK;
}

bergy_status bergy_json_read_string_map(const bergy_json **out, const bergy_json *object,
                                        const char *key, bergy_presence presence, bergy_error *err)
{
    const bergy_json *map = NULL;
    BERGY_TRY(bergy_json_read(&map, object, key, BERGY_JSON_OBJECT, presence, err));
    for (bergy_json_member member = {0}; bergy_json_next(&member, map);) {
        if (!bergy_json_as_string(member.value))
            return bergy_fail(err, BERGY_INVALID, "\"%s\" in \"%s\" must be a string", member.key,
                              key);
    }
    if (map)
        *out = map;
    return BERGY_OK;
}

bergy_status bergy_json_check_keys(const bergy_json *object, bergy_json_keys known,
                                   bergy_error *err)
{
    for (bergy_json_member member = {0}; bergy_json_next(&member, object);) {
        bool is_known = known.prefix && bergy_text_starts_with(member.key, known.prefix);
        for (size_t i = 0; i < known.count; i++)
            is_known |= bergy_text_equal(member.key, known.items[i]);
        if (!is_known) {
            bergy_error_set(err, BERGY_INVALID, "unknown %s \"%s\"",
                            known.noun ? known.noun : "key", member.key);
            return bergy_suggest(err, member.key, known.items, known.count);
        }
    }
    return BERGY_OK;
}
