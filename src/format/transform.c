/* Transforms as a table's metadata names them. */
#include "format/transform.h"

#include <string.h>
#include <strings.h>

#include "base/json_field.h"
#include "base/text.h"

static const char *const NAMES[] = {
    [BERGY_TRANSFORM_IDENTITY] = "identity", [BERGY_TRANSFORM_BUCKET] = "bucket",
    [BERGY_TRANSFORM_TRUNCATE] = "truncate", [BERGY_TRANSFORM_YEAR] = "year",
    [BERGY_TRANSFORM_MONTH] = "month",       [BERGY_TRANSFORM_DAY] = "day",
    [BERGY_TRANSFORM_HOUR] = "hour",         [BERGY_TRANSFORM_VOID] = "void",
};

static bool takes_parameter(bergy_transform_kind kind)
{
    return kind == BERGY_TRANSFORM_BUCKET || kind == BERGY_TRANSFORM_TRUNCATE;
}

/* Reads "[N]". */
static bool parse_parameter(int32_t *out, const char *text)
{
    int64_t value = 0;
    for (text++; *text >= '0' && *text <= '9' && value <= INT32_MAX; text++)
        value = value * 10 + (*text - '0');
    *out = (int32_t)value;
    return strcmp(text, "]") == 0 && value > 0 && value <= INT32_MAX;
}

bergy_status bergy_transform_parse(bergy_transform *out, const char *text, bergy_error *err)
{
    size_t size = strcspn(text, "[");
    for (bergy_transform_kind kind = 0; kind < BERGY_COUNT(NAMES); kind++) {
        if (strlen(NAMES[kind]) != size || strncasecmp(text, NAMES[kind], size) != 0 ||
            takes_parameter(kind) != (text[size] == '['))
            continue;
        *out = (bergy_transform){.kind = kind};
        if (takes_parameter(kind) && !parse_parameter(&out->parameter, text + size))
            return bergy_fail(err, BERGY_INVALID, "transform \"%s\" needs a number from 1 to %d",
                              text, INT32_MAX);
        return BERGY_OK;
    }
    *out = (bergy_transform){.kind = BERGY_TRANSFORM_UNKNOWN, .unknown_name = text};
    return BERGY_OK;
}

const char *bergy_transform_name(bergy_arena *arena, bergy_transform transform)
{
    if (transform.kind == BERGY_TRANSFORM_UNKNOWN)
        return transform.unknown_name;
    if (takes_parameter(transform.kind))
        return bergy_text_format(arena, "%s[%d]", NAMES[transform.kind], transform.parameter);
    return NAMES[transform.kind];
}

bool bergy_transform_equal(bergy_transform a, bergy_transform b)
{
    return a.kind == b.kind && a.parameter == b.parameter &&
           bergy_text_equal(a.unknown_name, b.unknown_name);
}

bergy_status bergy_transform_from_field(bergy_transform *out, int32_t *source_id,
                                        const bergy_json *field, bergy_error *err)
{
    const char *name;
    const bergy_json *ids = NULL;
    BERGY_TRY(bergy_json_read_string(&name, field, "transform", BERGY_REQUIRED, err));
    BERGY_TRY(bergy_transform_parse(out, name, err));
    BERGY_TRY(bergy_json_read(&ids, field, "source-ids", BERGY_JSON_ARRAY, BERGY_OPTIONAL, err));
    if (bergy_json_size(ids) > 1)
        *out = (bergy_transform){.kind = BERGY_TRANSFORM_UNKNOWN, .unknown_name = name};
    if (bergy_json_size(ids) == 0)
        return bergy_json_read_int32(source_id, field, "source-id", BERGY_REQUIRED, err);

    int64_t first = bergy_json_as_int(bergy_json_at(ids, 0));
    if (bergy_json_kind_of(bergy_json_at(ids, 0)) != BERGY_JSON_INTEGER || first != (int32_t)first)
        return bergy_fail(err, BERGY_INVALID, "\"source-ids\" must hold field ids");
    *source_id = (int32_t)first;
    return BERGY_OK;
}

void bergy_transform_to_field(bergy_json *field, bergy_arena *arena, bergy_transform transform,
                              int32_t source_id)
{
    bergy_json_set_string(field, "transform", bergy_transform_name(arena, transform));
    if (bergy_json_size(bergy_json_get(field, "source-ids")) > 1)
        return;
    bergy_json_remove(field, "source-ids");
    bergy_json_set_int(field, "source-id", source_id);
}

static bergy_status validate_source(bergy_arena *arena, bergy_transform transform,
                                    const bergy_schema *schema, int32_t id, bergy_error *err)
{
    bergy_field_path path = bergy_schema_path(arena, schema, id);
    if (path.count == 0)
        return bergy_fail(err, BERGY_INVALID, "there is no source column with id %d", id);

    const char *name = bergy_schema_field_name(arena, schema, id);
    for (size_t i = 0; i + 1 < path.count; i++) {
        if (path.items[i]->type->kind != BERGY_TYPE_STRUCT)
            return bergy_fail(err, BERGY_INVALID, "column \"%s\" is inside a list or map", name);
    }
    const bergy_type *type = path.items[path.count - 1]->type;
    if (!bergy_transform_accepts(transform, type))
        return bergy_fail(err, BERGY_INVALID, "%s does not apply to column \"%s\" of type %s",
                          bergy_transform_name(arena, transform), name,
                          bergy_type_name(arena, type));
    return BERGY_OK;
}

bergy_status bergy_transform_validate(bergy_transform transform, const bergy_schema *schema,
                                      int32_t source_id, bergy_error *err)
{
    /* A v1 spec keeps a dropped field as void, even once its column has gone. */
    if (transform.kind == BERGY_TRANSFORM_VOID)
        return BERGY_OK;

    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_status status = validate_source(&scratch, transform, schema, source_id, err);
    bergy_arena_release(&scratch);
    return status;
}

bool bergy_transform_accepts(bergy_transform transform, const bergy_type *source)
{
    bergy_type_kind kind = source->kind;
    bool is_timestamp = kind >= BERGY_TYPE_TIMESTAMP && kind <= BERGY_TYPE_TIMESTAMPTZ_NS;
    bool is_integer = kind == BERGY_TYPE_INT || kind == BERGY_TYPE_LONG;

    switch (transform.kind) {
    case BERGY_TRANSFORM_IDENTITY:
        return kind <= BERGY_TYPE_BINARY;
    case BERGY_TRANSFORM_BUCKET:
        return is_integer || (kind >= BERGY_TYPE_DECIMAL && kind <= BERGY_TYPE_BINARY);
    case BERGY_TRANSFORM_TRUNCATE:
        return is_integer || kind == BERGY_TYPE_DECIMAL || kind == BERGY_TYPE_STRING ||
               kind == BERGY_TYPE_BINARY;
    case BERGY_TRANSFORM_YEAR:
    case BERGY_TRANSFORM_MONTH:
    case BERGY_TRANSFORM_DAY:
        return is_timestamp || kind == BERGY_TYPE_DATE;
    case BERGY_TRANSFORM_HOUR:
        return is_timestamp;
    default:
        return true;
    }
}

const bergy_type *bergy_transform_result_type(bergy_transform transform, const bergy_type *source)
{
    switch (transform.kind) {
    case BERGY_TRANSFORM_IDENTITY:
    case BERGY_TRANSFORM_TRUNCATE:
    case BERGY_TRANSFORM_VOID:
        return source;
    case BERGY_TRANSFORM_DAY:
        return bergy_type_of(BERGY_TYPE_DATE);
    case BERGY_TRANSFORM_UNKNOWN:
        return bergy_type_of(BERGY_TYPE_UNKNOWN);
    default:
        return bergy_type_of(BERGY_TYPE_INT);
    }
}
