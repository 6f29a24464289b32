#include "format/snapshot.h"

#include <inttypes.h>
#include <string.h>

#include "base/json_field.h"

/* A member that is read straight into a struct: an integer, or a string. */
typedef struct member {
    const char *key;
    int64_t *integer;
    const char **string;
    bergy_presence presence;
    bool seen;
} member;

static bool is(bergy_bytes key, const char *name)
{
    return bergy_bytes_equal(key, bergy_bytes_of(name));
}

static member *find_member(member *members, size_t count, bergy_bytes key)
{
    for (size_t i = 0; i < count; i++)
        if (is(key, members[i].key))
            return &members[i];
    return NULL;
}

static bool read_text(const char **out, bergy_json_reader *reader)
{
    bergy_bytes text;
    if (!bergy_json_reader_string(reader, &text) || memchr(text.data, 0, text.size))
        return false;
    *out = bergy_text_slice(reader->arena, text.data, text.size);
    return true;
}

static bergy_status read_member(member *target, bergy_json_reader *reader, bergy_error *err)
{
    if (bergy_json_reader_null(reader))
        return BERGY_OK;
    if (target->seen)
        return bergy_fail(err, BERGY_INVALID, "\"%s\" is repeated", target->key);
    target->seen = true;
    if (target->string ? read_text(target->string, reader)
                       : bergy_json_reader_int(reader, target->integer))
        return BERGY_OK;
    return bergy_fail(err, BERGY_INVALID, "\"%s\" must be %s", target->key,
                      target->integer ? "an integer" : "a string");
}

static bergy_status check_members(const member *members, size_t count,
                                  const bergy_json_reader *reader, bergy_error *err)
{
    if (reader->failed)
        return bergy_fail(err, BERGY_INVALID, "expected an object with \"%s\"", members[0].key);
    for (size_t i = 0; i < count; i++)
        if (members[i].presence == BERGY_REQUIRED && !members[i].seen)
            return bergy_fail(err, BERGY_INVALID, "\"%s\" is missing", members[i].key);
    return BERGY_OK;
}

static bergy_status read_summary(bergy_snapshot *out, bergy_json_reader *reader, bergy_error *err)
{
    bool empty = true;
    bergy_json_reader_enter(reader, '{');
    for (bergy_bytes key, value; bergy_json_reader_member(reader, &key); empty = false)
        if (bergy_json_reader_string(reader, &value) && is(key, "operation"))
            out->operation = bergy_text_slice(reader->arena, value.data, value.size);
    if (reader->failed)
        return bergy_fail(err, BERGY_INVALID, "\"summary\" must be an object of strings");
    /* Some writers left it out. As in Java, assume the operation that promises least. */
    if (!empty && !out->operation)
        out->operation = "overwrite";
    return BERGY_OK;
}

static bergy_status read_manifests(bergy_strings *out, bergy_json_reader *reader, bergy_error *err)
{
    bool sound = bergy_json_reader_enter(reader, '[');
    while (sound && bergy_json_reader_item(reader)) {
        const char *location = NULL;
        sound = read_text(&location, reader);
        BERGY_PUSH(reader->arena, out, location);
    }
    if (!sound || reader->failed)
        return bergy_fail(err, BERGY_INVALID, "\"manifests\" must be an array of strings");
    return BERGY_OK;
}

static bergy_status check_snapshot(const bergy_snapshot *snapshot, bool has_manifests,
                                   bergy_error *err)
{
    const char *fault = NULL;
    if (!snapshot->manifest_list && !has_manifests)
        fault = "has no \"manifest-list\"";
    else if (snapshot->id == BERGY_NO_SNAPSHOT)
        fault = "has the id that stands for no snapshot";
    else if (snapshot->id == snapshot->parent_id)
        fault = "is its own parent";
    else if (snapshot->sequence_number < 0)
        fault = "has a negative \"sequence-number\"";
    else if (snapshot->schema_id < BERGY_ABSENT || snapshot->schema_id > INT32_MAX)
        fault = "has a \"schema-id\" out of range";
    else if (snapshot->first_row_id < BERGY_ABSENT || snapshot->added_rows < BERGY_ABSENT)
        fault = "has a negative \"first-row-id\" or \"added-rows\"";
    if (fault)
        return bergy_fail(err, BERGY_INVALID, "snapshot %" PRId64 " %s", snapshot->id, fault);
    return BERGY_OK;
}

bergy_status bergy_snapshot_read(bergy_snapshot *out, bergy_json_reader *reader, bergy_error *err)
{
    *out = (bergy_snapshot){.parent_id = BERGY_NO_SNAPSHOT,
                            .schema_id = BERGY_ABSENT,
                            .first_row_id = BERGY_ABSENT,
                            .added_rows = BERGY_ABSENT};
    member members[] = {
        {"snapshot-id", &out->id, .presence = BERGY_REQUIRED},
        {"timestamp-ms", &out->timestamp_ms, .presence = BERGY_REQUIRED},
        {"sequence-number", &out->sequence_number},
        {"parent-snapshot-id", &out->parent_id},
        {"schema-id", &out->schema_id},
        {"manifest-list", .string = &out->manifest_list},
        {"first-row-id", &out->first_row_id},
        {"added-rows", &out->added_rows},
        {"key-id", .string = &out->key_id},
    };
    bool has_manifests = false;

    bergy_json_reader_peek(reader);
    size_t start = reader->at;
    bergy_json_reader_enter(reader, '{');
    for (bergy_bytes key, ignored; bergy_json_reader_member(reader, &key);) {
        member *known = find_member(members, BERGY_COUNT(members), key);
        if (known) {
            BERGY_TRY(read_member(known, reader, err));
        } else if (bergy_json_reader_null(reader)) {
            continue;
        } else if (is(key, "summary")) {
            BERGY_TRY(read_summary(out, reader, err));
        } else if (is(key, "manifests")) {
            BERGY_TRY(read_manifests(&(bergy_strings){0}, reader, err));
            has_manifests = true;
        } else {
            bergy_json_reader_skip(reader, &ignored);
        }
    }
    BERGY_TRY(check_members(members, BERGY_COUNT(members), reader, err));
    out->text = bergy_json_reader_since(reader, start);
    return check_snapshot(out, has_manifests, err);
}

bergy_status bergy_snapshot_parse(bergy_snapshot *out, bergy_arena *arena, bergy_bytes text,
                                  bergy_error *err)
{
    bergy_json_reader reader = {.arena = arena, .text = text};
    BERGY_TRY(bergy_snapshot_read(out, &reader, err));
    if (!bergy_json_reader_finish(&reader))
        return bergy_fail(err, BERGY_INVALID, "unexpected text after a snapshot");
    return BERGY_OK;
}

bergy_snapshot bergy_snapshot_copy(bergy_arena *arena, const bergy_snapshot *snapshot)
{
    bergy_snapshot copy = *snapshot;
    copy.manifest_list = bergy_text_copy(arena, snapshot->manifest_list);
    copy.operation = bergy_text_copy(arena, snapshot->operation);
    copy.key_id = bergy_text_copy(arena, snapshot->key_id);
    copy.text = bergy_bytes_copy(arena, snapshot->text);
    return copy;
}

/* Start a reader at the value of one of the snapshot's members. False if it is absent or null. */
static bool seek(bergy_json_reader *reader, bergy_arena *arena, const bergy_snapshot *snapshot,
                 const char *name)
{
    *reader = (bergy_json_reader){.arena = arena, .text = snapshot->text};
    bergy_json_reader_enter(reader, '{');
    for (bergy_bytes key, ignored; bergy_json_reader_member(reader, &key);) {
        if (is(key, name))
            return !bergy_json_reader_null(reader);
        bergy_json_reader_skip(reader, &ignored);
    }
    return false;
}

bergy_json *bergy_snapshot_summary(bergy_arena *arena, const bergy_snapshot *snapshot)
{
    bergy_json_reader reader;
    if (!seek(&reader, arena, snapshot, "summary"))
        return NULL;

    bergy_json *summary = bergy_json_object(arena);
    bergy_json_reader_enter(&reader, '{');
    for (bergy_bytes key, value; bergy_json_reader_member(&reader, &key);)
        if (bergy_json_reader_string(&reader, &value) && !is(key, "operation"))
            bergy_json_set(summary, bergy_text_slice(arena, key.data, key.size),
                           bergy_json_bytes(arena, value));
    return summary;
}

bergy_strings bergy_snapshot_manifests(bergy_arena *arena, const bergy_snapshot *snapshot)
{
    bergy_strings locations = {0};
    bergy_json_reader reader;
    bergy_error checked_when_read;
    if (seek(&reader, arena, snapshot, "manifests"))
        read_manifests(&locations, &reader, &checked_when_read);
    return locations;
}

static bergy_status read_retention(int64_t *out, const bergy_json *json, const char *key,
                                   bergy_error *err)
{
    *out = BERGY_ABSENT;
    BERGY_TRY(bergy_json_read_int64(out, json, key, BERGY_OPTIONAL, err));
    if (*out <= 0 && bergy_json_kind_of(bergy_json_get(json, key)) != BERGY_JSON_NULL)
        return bergy_fail(err, BERGY_INVALID, "\"%s\" must be positive", key);
    return BERGY_OK;
}

static bergy_status read_ref(bergy_snapshot_ref *out, const bergy_json *json, bergy_error *err)
{
    const char *type;
    BERGY_TRY(bergy_json_read_int64(&out->snapshot_id, json, "snapshot-id", BERGY_REQUIRED, err));
    BERGY_TRY(bergy_json_read_string(&type, json, "type", BERGY_REQUIRED, err));
    BERGY_TRY(read_retention(&out->max_ref_age_ms, json, "max-ref-age-ms", err));
    BERGY_TRY(read_retention(&out->max_snapshot_age_ms, json, "max-snapshot-age-ms", err));
    BERGY_TRY(read_retention(&out->min_snapshots_to_keep, json, "min-snapshots-to-keep", err));
    if (out->min_snapshots_to_keep > INT32_MAX)
        return bergy_fail(err, BERGY_INVALID, "\"min-snapshots-to-keep\" does not fit in 32 bits");

    out->is_branch = bergy_text_equal_folded(type, "branch");
    if (out->is_branch)
        return BERGY_OK;
    if (!bergy_text_equal_folded(type, "tag"))
        return bergy_fail(err, BERGY_INVALID, "its type must be branch or tag, not \"%s\"", type);
    if (bergy_text_equal(out->name, BERGY_MAIN_BRANCH))
        return bergy_fail(err, BERGY_INVALID, "it must be a branch");
    if (out->max_snapshot_age_ms != BERGY_ABSENT || out->min_snapshots_to_keep != BERGY_ABSENT)
        return bergy_fail(err, BERGY_INVALID, "a tag cannot retain snapshots");
    return BERGY_OK;
}

bergy_status bergy_snapshot_ref_from_json(bergy_snapshot_ref *out, const char *name,
                                          const bergy_json *json, bergy_error *err)
{
    out->name = name;
    if (read_ref(out, json, err) != BERGY_OK)
        return bergy_wrap(err, "ref \"%s\"", name);
    return BERGY_OK;
}

bergy_json *bergy_snapshot_ref_to_json(bergy_arena *arena, const bergy_snapshot_ref *ref)
{
    bergy_json *json = bergy_json_object(arena);
    bergy_json_set_int(json, "snapshot-id", ref->snapshot_id);
    bergy_json_set_string(json, "type", ref->is_branch ? "branch" : "tag");
    if (ref->min_snapshots_to_keep != BERGY_ABSENT)
        bergy_json_set_int(json, "min-snapshots-to-keep", ref->min_snapshots_to_keep);
    if (ref->max_snapshot_age_ms != BERGY_ABSENT)
        bergy_json_set_int(json, "max-snapshot-age-ms", ref->max_snapshot_age_ms);
    if (ref->max_ref_age_ms != BERGY_ABSENT)
        bergy_json_set_int(json, "max-ref-age-ms", ref->max_ref_age_ms);
    return json;
}

bergy_status bergy_snapshot_log_entry_read(bergy_snapshot_log_entry *out, bergy_json_reader *reader,
                                           bergy_error *err)
{
    member members[] = {
        {"timestamp-ms", &out->timestamp_ms, .presence = BERGY_REQUIRED},
        {"snapshot-id", &out->snapshot_id, .presence = BERGY_REQUIRED},
    };
    bool has_unknown = false;
    size_t start = reader->at;
    bergy_json_reader_enter(reader, '{');
    for (bergy_bytes key, ignored; bergy_json_reader_member(reader, &key);) {
        member *known = find_member(members, BERGY_COUNT(members), key);
        if (known)
            BERGY_TRY(read_member(known, reader, err));
        else
            has_unknown = bergy_json_reader_skip(reader, &ignored);
    }
    BERGY_TRY(check_members(members, BERGY_COUNT(members), reader, err));
    bergy_bytes text = bergy_json_reader_since(reader, start);
    out->text = has_unknown ? bergy_text_slice(reader->arena, text.data, text.size) : NULL;
    return BERGY_OK;
}

void bergy_snapshot_log_entry_print(bergy_buffer *out, const bergy_snapshot_log_entry *entry)
{
    if (entry->text) {
        bergy_buffer_print(out, entry->text);
        return;
    }
    bergy_buffer_print(out, "{\"timestamp-ms\":");
    bergy_number_print_int(out, entry->timestamp_ms);
    bergy_buffer_print(out, ",\"snapshot-id\":");
    bergy_number_print_int(out, entry->snapshot_id);
    bergy_buffer_put(out, '}');
}
