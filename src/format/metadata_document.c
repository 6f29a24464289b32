/* From the members of a metadata file to a validated bergy_metadata. */
#include "format/metadata_document.h"

#include <inttypes.h>
#include <string.h>

#include "base/json_field.h"
#include "format/schema_list.h"

static bool has(const bergy_json *object, const char *key)
{
    return bergy_json_kind_of(bergy_json_get(object, key)) != BERGY_JSON_NULL;
}

bergy_status bergy_document_blame(bergy_error *err)
{
    if (err->code != BERGY_UNSUPPORTED)
        err->code = BERGY_CORRUPT;
    return err->code;
}

bergy_status bergy_document_read_version(int *out, const bergy_json *document, int newest,
                                         bergy_error *err)
{
    int32_t version;
    BERGY_TRY(bergy_json_read_int32(&version, document, "format-version", BERGY_REQUIRED, err));
    if (version < 1 || version > newest)
        return bergy_fail(err, version < 1 ? BERGY_INVALID : BERGY_UNSUPPORTED,
                          "format version %d is not supported; the newest is %d", version, newest);
    *out = version;
    return BERGY_OK;
}

bergy_status bergy_document_read_location(const char **out, bergy_arena *arena,
                                          const bergy_json *document, bergy_error *err)
{
    const char *given;
    BERGY_TRY(bergy_json_read_string(&given, document, "location", BERGY_REQUIRED, err));
    char *location = bergy_text_copy(arena, given);
    size_t size = strlen(location);
    while (size > 1 && location[size - 1] == '/' && !bergy_text_ends_with(location, "://"))
        location[--size] = '\0';
    *out = location;
    return BERGY_OK;
}

bergy_status bergy_document_read_properties(const bergy_json **out, bergy_json *document,
                                            bergy_error *err)
{
    if (!has(document, "properties"))
        bergy_json_set_object(document, "properties");
    return bergy_json_read_string_map(out, document, "properties", BERGY_REQUIRED, err);
}

const bergy_json *bergy_document_find(const bergy_json *list, const char *id_key, int64_t id)
{
    for (size_t i = 0; i < bergy_json_size(list); i++)
        if (bergy_json_as_int(bergy_json_get(bergy_json_at(list, i), id_key)) == id)
            return bergy_json_at(list, i);
    return NULL;
}

bergy_status bergy_document_read_list(const bergy_json **out, const bergy_json *document,
                                      const char *key, const char *id_key, bergy_error *err)
{
    BERGY_TRY(bergy_json_read(out, document, key, BERGY_JSON_ARRAY, BERGY_REQUIRED, err));
    for (size_t i = 0; i < bergy_json_size(*out); i++) {
        const bergy_json *item = bergy_json_at(*out, i);
        int32_t id = 0;
        BERGY_TRY(bergy_json_read_int32(&id, item, id_key, BERGY_OPTIONAL, err));
        if (bergy_document_find(*out, id_key, id) != item)
            return bergy_fail(err, BERGY_INVALID, "\"%s\" has %s %d twice", key, id_key, id);
    }
    return BERGY_OK;
}

bergy_status bergy_document_read_schemas(const bergy_schema *const **out, size_t *count,
                                         bergy_arena *arena, const bergy_json *document,
                                         bergy_error *err)
{
    const bergy_json *list;
    BERGY_TRY(bergy_document_read_list(&list, document, "schemas", "schema-id", err));
    *count = bergy_json_size(list);
    const bergy_schema **schemas = BERGY_NEW_ARRAY(arena, const bergy_schema *, *count);
    for (size_t i = 0; i < *count; i++)
        if (bergy_schema_from_json(&schemas[i], arena, bergy_json_at(list, i), err) != BERGY_OK)
            return bergy_wrap(err, "in \"schemas\"");
    *out = schemas;
    return BERGY_OK;
}

/* Version 1 may have one schema and one spec in place of the lists, and no sort order. */
static bergy_status complete_v1(bergy_arena *arena, bergy_json *document, bergy_error *err)
{
    const bergy_json *single;
    if (!has(document, "schemas")) {
        const bergy_schema *schema;
        BERGY_TRY(
            bergy_json_read(&single, document, "schema", BERGY_JSON_OBJECT, BERGY_REQUIRED, err));
        BERGY_TRY(bergy_schema_from_json(&schema, arena, single, err));
        bergy_json_set_int(document, "current-schema-id", schema->id);
        bergy_json_push(bergy_json_set_array(document, "schemas"),
                        bergy_schema_to_json(arena, schema));
    }
    if (!has(document, "partition-specs")) {
        const bergy_spec *spec;
        BERGY_TRY(bergy_json_read(&single, document, "partition-spec", BERGY_JSON_ARRAY,
                                  BERGY_REQUIRED, err));
        BERGY_TRY(bergy_spec_from_json(&spec, arena, single, err));
        bergy_json_set_int(document, "default-spec-id", spec->id);
        bergy_json_push(bergy_json_set_array(document, "partition-specs"),
                        bergy_spec_to_json(arena, spec));
    }
    if (!has(document, "sort-orders")) {
        bergy_json_set_int(document, "default-sort-order-id", 0);
        bergy_json_push(bergy_json_set_array(document, "sort-orders"),
                        bergy_sort_order_to_json(arena, &(bergy_sort_order){0}));
    }
    return BERGY_OK;
}

static bergy_status read_scalars(bergy_metadata *metadata, bergy_arena *arena, bergy_json *document,
                                 bergy_error *err)
{
    int version = metadata->format_version;
    bergy_presence from_v2 = version > 1 ? BERGY_REQUIRED : BERGY_OPTIONAL;
    BERGY_TRY(bergy_json_read_string(&metadata->uuid, document, "table-uuid", from_v2, err));
    BERGY_TRY(bergy_document_read_location(&metadata->location, arena, document, err));
    BERGY_TRY(bergy_json_read_int64(&metadata->last_updated_ms, document, "last-updated-ms",
                                    BERGY_REQUIRED, err));
    BERGY_TRY(bergy_json_read_int32(&metadata->last_column_id, document, "last-column-id",
                                    BERGY_REQUIRED, err));
    if (version > 1)
        BERGY_TRY(bergy_json_read_int64(&metadata->last_sequence_number, document,
                                        "last-sequence-number", BERGY_REQUIRED, err));
    /* Some writers leave it out of a new table. With snapshots, a guess could reuse ids. */
    if (version > 2 && metadata->snapshot_count == 0 && !bergy_json_get(document, "next-row-id"))
        bergy_json_set_int(document, "next-row-id", 0);
    if (version > 2)
        BERGY_TRY(bergy_json_read_int64(&metadata->next_row_id, document, "next-row-id",
                                        BERGY_REQUIRED, err));
    if (metadata->last_sequence_number < 0 || metadata->last_sequence_number == INT64_MAX)
        return bergy_fail(err, BERGY_INVALID, "\"last-sequence-number\" is out of range");
    if (metadata->next_row_id < 0)
        return bergy_fail(err, BERGY_INVALID, "\"next-row-id\" is negative");
    return bergy_document_read_properties(&metadata->properties, document, err);
}

static bergy_status read_specs(bergy_metadata *metadata, bergy_arena *arena, bergy_json *document,
                               bergy_error *err)
{
    const bergy_json *list;
    BERGY_TRY(bergy_document_read_list(&list, document, "partition-specs", "spec-id", err));
    metadata->spec_count = bergy_json_size(list);
    const bergy_spec **specs = BERGY_NEW_ARRAY(arena, const bergy_spec *, metadata->spec_count);
    metadata->specs = specs;
    metadata->last_partition_id = BERGY_PARTITION_FIELD_ID_START - 1;
    for (size_t i = 0; i < metadata->spec_count; i++) {
        if (bergy_spec_from_json(&specs[i], arena, bergy_json_at(list, i), err) != BERGY_OK)
            return bergy_wrap(err, "in \"partition-specs\"");
        for (size_t j = 0; j < specs[i]->field_count; j++)
            if (specs[i]->fields[j].field_id > metadata->last_partition_id)
                metadata->last_partition_id = specs[i]->fields[j].field_id;
    }
    if (metadata->format_version == 1 && !has(document, "last-partition-id"))
        bergy_json_set_int(document, "last-partition-id", metadata->last_partition_id);
    return bergy_json_read_int32(&metadata->last_partition_id, document, "last-partition-id",
                                 BERGY_REQUIRED, err);
}

static bergy_status read_sort_orders(bergy_metadata *metadata, bergy_arena *arena,
                                     const bergy_json *document, bergy_error *err)
{
    const bergy_json *list;
    BERGY_TRY(bergy_document_read_list(&list, document, "sort-orders", "order-id", err));
    size_t count = bergy_json_size(list);
    const bergy_sort_order **orders = BERGY_NEW_ARRAY(arena, const bergy_sort_order *, count);
    for (size_t i = 0; i < count; i++)
        if (bergy_sort_order_from_json(&orders[i], arena, bergy_json_at(list, i), err) != BERGY_OK)
            return bergy_wrap(err, "in \"sort-orders\"");
    metadata->sort_orders = orders;
    metadata->sort_order_count = count;
    return BERGY_OK;
}

static bergy_status read_default_id(int32_t *out, const bergy_json *document, const char *key,
                                    const char *list_key, const char *id_key, bergy_error *err)
{
    BERGY_TRY(bergy_json_read_int32(out, document, key, BERGY_REQUIRED, err));
    if (!bergy_document_find(bergy_json_get(document, list_key), id_key, *out))
        return bergy_fail(err, BERGY_INVALID, "%s %d is not in \"%s\"", key, *out, list_key);
    return BERGY_OK;
}

static bergy_status read_schemas(bergy_metadata *metadata, bergy_arena *arena,
                                 const bergy_json *document, const bergy_metadata *earlier,
                                 bergy_error *err)
{
    int32_t id;
    BERGY_TRY(bergy_schema_list_read(&metadata->schema_list, arena, document,
                                     earlier ? earlier->schema_list : NULL, err));
    metadata->schemas = metadata->schema_list->items;
    metadata->schema_count = metadata->schema_list->count;
    BERGY_TRY(read_default_id(&id, document, "current-schema-id", "schemas", "schema-id", err));
    metadata->schema = bergy_metadata_schema(metadata, id);
    return BERGY_OK;
}

static bergy_status read_defaults(bergy_metadata *metadata, const bergy_json *document,
                                  bergy_error *err)
{
    int32_t id;
    BERGY_TRY(read_default_id(&id, document, "default-spec-id", "partition-specs", "spec-id", err));
    metadata->spec = bergy_metadata_spec(metadata, id);
    BERGY_TRY(
        read_default_id(&id, document, "default-sort-order-id", "sort-orders", "order-id", err));
    metadata->sort_order = bergy_metadata_sort_order(metadata, id);
    if (!metadata->schema || !metadata->spec || !metadata->sort_order)
        return bergy_fail(err, BERGY_INVALID, "the current schema, spec or sort order has no id");

    for (size_t i = 0; i < metadata->spec->field_count; i++) {
        const bergy_partition_field *field = &metadata->spec->fields[i];
        bergy_transform_kind kind = field->transform.kind;
        if (kind != BERGY_TRANSFORM_VOID && kind != BERGY_TRANSFORM_UNKNOWN &&
            !bergy_schema_field(metadata->schema, field->source_id))
            return bergy_fail(err, BERGY_INVALID,
                              "partition field \"%s\" needs column %d, which the schema lacks",
                              field->name, field->source_id);
    }
    return BERGY_OK;
}

static bergy_status index_snapshots(bergy_metadata *metadata, bergy_error *err)
{
    for (size_t i = 0; i < metadata->snapshot_count; i++) {
        const bergy_snapshot *snapshot = &metadata->snapshots[i];
        if (!bergy_map_put(&metadata->snapshots_by_id, BERGY_KEY(snapshot->id), snapshot))
            return bergy_fail(err, BERGY_INVALID, "snapshot %" PRId64 " is listed twice",
                              snapshot->id);
        if (snapshot->sequence_number > metadata->last_sequence_number)
            return bergy_fail(err, BERGY_INVALID,
                              "snapshot %" PRId64 " has sequence number %" PRId64
                              ", past the table's last, %" PRId64,
                              snapshot->id, snapshot->sequence_number,
                              metadata->last_sequence_number);
    }
    return BERGY_OK;
}

/* Older writers record only "current-snapshot-id", which implies the main branch. */
static bergy_status read_current(bergy_metadata *metadata, bergy_arena *arena, bergy_json *document,
                                 bergy_error *err)
{
    const bergy_json *refs = NULL;
    int64_t id = BERGY_NO_SNAPSHOT;
    BERGY_TRY(bergy_json_read(&refs, document, "refs", BERGY_JSON_OBJECT, BERGY_OPTIONAL, err));
    BERGY_TRY(bergy_json_read_int64(&id, document, "current-snapshot-id", BERGY_OPTIONAL, err));
    metadata->current_snapshot = bergy_metadata_snapshot(metadata, id);
    if (id != BERGY_NO_SNAPSHOT && !metadata->current_snapshot)
        return bergy_fail(err, BERGY_INVALID,
                          "current-snapshot-id %" PRId64 " is not in \"snapshots\"", id);

    const bergy_json *branch = bergy_json_get(refs, BERGY_MAIN_BRANCH);
    if (branch && bergy_json_as_int(bergy_json_get(branch, "snapshot-id")) != id)
        return bergy_fail(err, BERGY_INVALID,
                          "the main branch is not at current-snapshot-id %" PRId64, id);
    bergy_json *complete = refs ? bergy_json_copy(arena, refs) : bergy_json_object(arena);
    if (!branch && metadata->current_snapshot) {
        bergy_json *implied = bergy_json_set_object(complete, BERGY_MAIN_BRANCH);
        bergy_json_set_int(implied, "snapshot-id", id);
        bergy_json_set_string(implied, "type", "branch");
    }
    bergy_json_set(document, "refs", complete);
    return BERGY_OK;
}

static bergy_status read_refs(bergy_metadata *metadata, bergy_arena *arena, const bergy_json *json,
                              bergy_error *err)
{
    bergy_snapshot_ref *refs = BERGY_NEW_ARRAY(arena, bergy_snapshot_ref, bergy_json_size(json));
    metadata->refs = refs;
    for (bergy_json_member member = {0}; bergy_json_next(&member, json);) {
        bergy_snapshot_ref *ref = &refs[metadata->ref_count++];
        BERGY_TRY(bergy_snapshot_ref_from_json(ref, member.key, member.value, err));
        if (!bergy_metadata_snapshot(metadata, ref->snapshot_id))
            return bergy_fail(err, BERGY_INVALID,
                              "ref \"%s\" names snapshot %" PRId64 ", which does not exist",
                              ref->name, ref->snapshot_id);
    }
    return BERGY_OK;
}

static bergy_status check_partition_statistics(const bergy_json *file, bergy_error *err)
{
    int64_t number;
    const char *path;
    BERGY_TRY(bergy_json_read_int64(&number, file, "snapshot-id", BERGY_REQUIRED, err));
    BERGY_TRY(bergy_json_read_string(&path, file, "statistics-path", BERGY_REQUIRED, err));
    return bergy_json_read_int64(&number, file, "file-size-in-bytes", BERGY_REQUIRED, err);
}

static bergy_status check_blob(const bergy_json *blob, bergy_error *err)
{
    int64_t number;
    const char *type;
    const bergy_json *ignored;
    BERGY_TRY(bergy_json_read_string(&type, blob, "type", BERGY_REQUIRED, err));
    BERGY_TRY(bergy_json_read_int64(&number, blob, "snapshot-id", BERGY_REQUIRED, err));
    BERGY_TRY(bergy_json_read_int64(&number, blob, "sequence-number", BERGY_REQUIRED, err));
    BERGY_TRY(bergy_json_read(&ignored, blob, "fields", BERGY_JSON_ARRAY, BERGY_REQUIRED, err));
    return bergy_json_read_string_map(&ignored, blob, "properties", BERGY_OPTIONAL, err);
}

static bergy_status check_statistics(const bergy_json *file, bergy_error *err)
{
    int64_t size;
    const bergy_json *blobs;
    BERGY_TRY(check_partition_statistics(file, err));
    BERGY_TRY(bergy_json_read_int64(&size, file, "file-footer-size-in-bytes", BERGY_REQUIRED, err));
    BERGY_TRY(
        bergy_json_read(&blobs, file, "blob-metadata", BERGY_JSON_ARRAY, BERGY_REQUIRED, err));
    for (size_t i = 0; i < bergy_json_size(blobs); i++)
        BERGY_TRY(check_blob(bergy_json_at(blobs, i), err));
    return BERGY_OK;
}

static bergy_status check_encryption_key(const bergy_json *key, bergy_error *err)
{
    const char *text;
    BERGY_TRY(bergy_json_read_string(&text, key, "key-id", BERGY_REQUIRED, err));
    return bergy_json_read_string(&text, key, "encrypted-key-metadata", BERGY_REQUIRED, err);
}

static bergy_status read_checked(const bergy_json **out, const bergy_json *document,
                                 const char *key,
                                 bergy_status (*check)(const bergy_json *, bergy_error *),
                                 bergy_error *err)
{
    BERGY_TRY(bergy_json_read(out, document, key, BERGY_JSON_ARRAY, BERGY_OPTIONAL, err));
    for (size_t i = 0; i < bergy_json_size(*out); i++)
        if (check(bergy_json_at(*out, i), err) != BERGY_OK)
            return bergy_wrap(err, "in \"%s\"", key);
    return BERGY_OK;
}

bergy_status bergy_metadata_assemble(bergy_metadata **out, bergy_arena *arena, bergy_json *document,
                                     const bergy_history *history, const bergy_metadata *earlier,
                                     bergy_error *err)
{
    bergy_metadata *metadata = BERGY_NEW(arena, bergy_metadata);
    *metadata = (bergy_metadata){.document = document,
                                 .snapshots = history->snapshots.items,
                                 .snapshot_count = history->snapshots.count,
                                 .snapshot_log = history->log.items,
                                 .snapshot_log_count = history->log.count,
                                 .metadata_log = history->files.items,
                                 .metadata_log_count = history->files.count,
                                 .snapshots_by_id = {.arena = arena}};
    BERGY_TRY(bergy_document_read_version(&metadata->format_version, document,
                                          BERGY_FORMAT_VERSION_MAX, err));
    if (metadata->format_version == 1)
        BERGY_TRY(complete_v1(arena, document, err));
    BERGY_TRY(read_scalars(metadata, arena, document, err));
    BERGY_TRY(read_schemas(metadata, arena, document, earlier, err));
    BERGY_TRY(read_specs(metadata, arena, document, err));
    BERGY_TRY(read_sort_orders(metadata, arena, document, err));
    BERGY_TRY(read_defaults(metadata, document, err));
    BERGY_TRY(index_snapshots(metadata, err));
    BERGY_TRY(read_current(metadata, arena, document, err));
    BERGY_TRY(read_refs(metadata, arena, bergy_json_get(document, "refs"), err));
    BERGY_TRY(read_checked(&metadata->statistics, document, "statistics", check_statistics, err));
    BERGY_TRY(read_checked(&metadata->partition_statistics, document, "partition-statistics",
                           check_partition_statistics, err));
    BERGY_TRY(read_checked(&metadata->encryption_keys, document, "encryption-keys",
                           check_encryption_key, err));
    *out = metadata;
    return BERGY_OK;
}
