/* The requirements of a change, for tables and views. */
#include <inttypes.h>

#include "format/apply/builder.h"

/* Those that compare one id. Each is called "assert-" and then its key. */
static const struct {
    const char *key;
    const char *member; /* Of the metadata. */
    const char *noun;
} ID_REQUIREMENTS[] = {
    {"last-assigned-field-id", "last-column-id", "last assigned field id"},
    {"current-schema-id", "current-schema-id", "current schema"},
    {"last-assigned-partition-id", "last-partition-id", "last assigned partition id"},
    {"default-spec-id", "default-spec-id", "default partition spec"},
    {"default-sort-order-id", "default-sort-order-id", "default sort order"},
};

static bergy_status check_id(const bergy_json *base, const bergy_json *requirement, size_t which,
                             bergy_error *err)
{
    int32_t expected;
    BERGY_TRY(bergy_json_read_int32(&expected, requirement, ID_REQUIREMENTS[which].key,
                                    BERGY_REQUIRED, err));
    int64_t found = bergy_json_as_int(bergy_json_get(base, ID_REQUIREMENTS[which].member));
    if (found != expected)
        return bergy_fail(err, BERGY_CONFLICT, "%s changed: expected id %d != %" PRId64,
                          ID_REQUIREMENTS[which].noun, expected, found);
    return BERGY_OK;
}

static bergy_status check_uuid(const bergy_builder *builder, const bergy_json *requirement,
                               const char *key, bergy_error *err)
{
    const char *expected;
    BERGY_TRY(bergy_json_read_string(&expected, requirement, "uuid", BERGY_REQUIRED, err));
    const char *found = bergy_json_get_string(builder->base, key);
    if (!found || !bergy_text_equal_folded(found, expected))
        return bergy_fail(err, BERGY_CONFLICT, "%sUUID does not match: expected %s != %s",
                          bergy_text_equal(builder->noun, "view") ? "view " : "", expected,
                          found ? found : "null");
    return BERGY_OK;
}

static bergy_status check_ref(const bergy_json *base, const bergy_json *requirement,
                              bergy_error *err)
{
    const char *name;
    int64_t expected = BERGY_NO_SNAPSHOT;
    BERGY_TRY(bergy_json_read_string(&name, requirement, "ref", BERGY_REQUIRED, err));
    BERGY_TRY(bergy_json_read_int64(&expected, requirement, "snapshot-id", BERGY_OPTIONAL, err));

    const bergy_json *ref = bergy_json_get(bergy_json_get(base, "refs"), name);
    const char *type = bergy_json_get_string(ref, "type");
    int64_t found = ref ? bergy_json_as_int(bergy_json_get(ref, "snapshot-id")) : BERGY_NO_SNAPSHOT;
    if (found == expected)
        return BERGY_OK;
    if (!ref)
        return bergy_fail(err, BERGY_CONFLICT, "branch or tag %s is missing, expected %" PRId64,
                          name, expected);
    if (expected == BERGY_NO_SNAPSHOT)
        return bergy_fail(err, BERGY_CONFLICT, "%s %s was created concurrently", type, name);
    return bergy_fail(err, BERGY_CONFLICT, "%s %s has changed: expected id %" PRId64 " != %" PRId64,
                      type, name, expected, found);
}

static bergy_status check(const bergy_builder *builder, const bergy_json *requirement,
                          bergy_error *err)
{
    const char *type;
    BERGY_TRY(bergy_json_read_string(&type, requirement, "type", BERGY_REQUIRED, err));
    if (bergy_text_equal(type, "assert-create"))
        return builder->base ? bergy_fail(err, BERGY_CONFLICT, "%s already exists", builder->noun)
                             : BERGY_OK;
    if (!builder->base)
        return bergy_fail(err, BERGY_NOT_FOUND, "the %s does not exist", builder->noun);

    const char *subject = bergy_text_starts_with(type, "assert-") ? type + sizeof "assert" : "";
    if (bergy_text_equal(subject, bergy_text_format(builder->scratch, "%s-uuid", builder->noun)))
        return check_uuid(builder, requirement, subject, err);
    if (bergy_text_equal(builder->noun, "table")) {
        if (bergy_text_equal(subject, "ref-snapshot-id"))
            return check_ref(builder->base, requirement, err);
        for (size_t i = 0; i < BERGY_COUNT(ID_REQUIREMENTS); i++)
            if (bergy_text_equal(subject, ID_REQUIREMENTS[i].key))
                return check_id(builder->base, requirement, i, err);
    }
    return bergy_fail(err, BERGY_INVALID, "a %s has no requirement \"%s\"", builder->noun, type);
}

bergy_status bergy_builder_check(const bergy_builder *builder, const bergy_change *change,
                                 bergy_error *err)
{
    size_t count = bergy_json_size(change->requirements);
    if (!builder->base && count == 0)
        return bergy_fail(err, BERGY_NOT_FOUND, "the %s does not exist", builder->noun);
    for (size_t i = 0; i < count; i++) {
        bergy_status status = check(builder, bergy_json_at(change->requirements, i), err);
        /* Clients of the REST catalog match these messages, so they have Java's words. */
        if (status == BERGY_CONFLICT)
            return bergy_wrap(err, "Requirement failed");
        BERGY_TRY(status);
    }
    return BERGY_OK;
}
