#include "server/nessie/model.h"

#include <string.h>

#include "base/calendar.h"
#include "base/json_field.h"
#include "format/metadata.h"
#include "format/value.h"
#include "format/view.h"

bergy_status bergy_nessie_read_key(bergy_name *out, bergy_arena *arena, const bergy_json *json,
                                   bergy_error *err)
{
    const bergy_json *elements = bergy_json_get(json, "elements");
    size_t count = bergy_json_size(elements);
    const char **parts = BERGY_NEW_ARRAY(arena, const char *, count);
    bool is_sound = count > 0;
    for (size_t i = 0; i < count && is_sound; i++) {
        parts[i] = bergy_json_as_string(bergy_json_at(elements, i));
        is_sound = parts[i] != NULL;
    }
    if (!is_sound)
        return bergy_fail(err, BERGY_INVALID, "a key needs \"elements\", a list of strings");
    *out = (bergy_name){parts, count};
    return bergy_name_check(*out, err);
}

/* A key that starts with a dot escapes with `*`. In any other, U+001D stands for a dot. */
bergy_status bergy_nessie_parse_key(bergy_name *out, bergy_arena *arena, const char *text,
                                    bergy_error *err)
{
    static const char escapes[] = ".*{}[";
    static const char meanings[] = ".*/\\%";
    bool is_escaped = *text == '.';
    bergy_strings parts = {0};
    char *end = bergy_arena_alloc(arena, strlen(text) + 1, 1);
    BERGY_PUSH(arena, &parts, end);
    for (const char *at = text + is_escaped; *at; at++, end++) {
        if (*at == '.') {
            BERGY_PUSH(arena, &parts, end + 1);
        } else if (is_escaped && *at == '*') {
            const char *escape = at[1] ? strchr(escapes, at[1]) : NULL;
            if (!escape)
                return bergy_fail(err, BERGY_INVALID, "key \"%s\" has a stray *", text);
            *end = meanings[escape - escapes];
            at++;
        } else if (*at == '\x1d') {
            *end = '.';
        } else {
            *end = *at;
        }
    }
    *out = (bergy_name){parts.items, parts.count};
    return bergy_name_check(*out, err);
}

bergy_json *bergy_nessie_key_to_json(bergy_arena *arena, bergy_name key)
{
    bergy_json *json = bergy_json_object(arena);
    bergy_json *elements = bergy_json_set_array(json, "elements");
    for (size_t i = 0; i < key.count; i++)
        bergy_json_push_string(elements, key.parts[i]);
    return json;
}

bergy_status bergy_nessie_parse_time(int64_t *out_ms, bergy_arena *arena, const char *text,
                                     bergy_error *err)
{
    bergy_value time;
    BERGY_TRY(bergy_value_parse(&time, arena, bergy_type_of(BERGY_TYPE_TIMESTAMPTZ_NS), text, err));
    *out_ms = bergy_floor_divide(time.integer, 1000000);
    return BERGY_OK;
}

/* With Z, since Java 11 reads no other offset into an Instant. */
const char *bergy_nessie_time_text(bergy_arena *arena, int64_t time_ms)
{
    const int64_t day_ms = BERGY_US_PER_DAY / 1000;
    bergy_date date = bergy_date_from_days(bergy_floor_divide(time_ms, day_ms));
    int ms = (int)bergy_floor_remainder(time_ms, day_ms);
    return bergy_text_format(arena, "%04d-%02d-%02dT%02d:%02d:%02d.%03dZ", date.year, date.month,
                             date.day, ms / 3600000, ms / 60000 % 60, ms / 1000 % 60, ms % 1000);
}

const char *bergy_nessie_type_name(bergy_object_kind kind)
{
    if (kind == BERGY_OBJECT_NAMESPACE)
        return "NAMESPACE";
    return kind == BERGY_OBJECT_TABLE ? "ICEBERG_TABLE" : "ICEBERG_VIEW";
}

bergy_status bergy_nessie_parse_type(bergy_object_kind *out, const char *text, bergy_error *err)
{
    static const bergy_object_kind kinds[] = {BERGY_OBJECT_NAMESPACE, BERGY_OBJECT_TABLE,
                                              BERGY_OBJECT_VIEW};
    for (size_t i = 0; i < BERGY_COUNT(kinds); i++) {
        *out = kinds[i];
        if (bergy_text_equal(text, bergy_nessie_type_name(*out)))
            return BERGY_OK;
    }
    return bergy_fail(err, BERGY_UNSUPPORTED, "content of type \"%s\" is not supported", text);
}

bergy_json *bergy_nessie_table_ids(bergy_arena *arena, const bergy_metadata *table)
{
    bergy_json *ids = bergy_json_object(arena);
    bergy_json_set_int(ids, "snapshotId",
                       table->current_snapshot ? table->current_snapshot->id : -1);
    bergy_json_set_int(ids, "schemaId", table->schema->id);
    bergy_json_set_int(ids, "specId", table->spec->id);
    bergy_json_set_int(ids, "sortOrderId", table->sort_order->id);
    return ids;
}

bergy_json *bergy_nessie_view_ids(bergy_arena *arena, const bergy_view *view)
{
    bergy_json *ids = bergy_json_object(arena);
    bergy_json_set_int(ids, "versionId", view->version->id);
    bergy_json_set_int(ids, "schemaId", view->version->schema_id);
    return ids;
}
