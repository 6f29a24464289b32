#include "base/json_field.h"
#include "base/system.h"
#include "format/metadata_document.h"
#include "format/view_document.h"

static bergy_status read_representations(bergy_view_version *out, bergy_arena *arena,
                                         const bergy_json *json, bergy_error *err)
{
    const bergy_json *list;
    BERGY_TRY(
        bergy_json_read(&list, json, "representations", BERGY_JSON_ARRAY, BERGY_REQUIRED, err));
    bergy_view_sql *texts = BERGY_NEW_ARRAY(arena, bergy_view_sql, bergy_json_size(list));
    out->sql = texts;
    for (size_t i = 0; i < bergy_json_size(list); i++) {
        const bergy_json *item = bergy_json_at(list, i);
        const char *type;
        BERGY_TRY(bergy_json_read_string(&type, item, "type", BERGY_REQUIRED, err));
        if (!bergy_text_equal_folded(type, "sql"))
            continue;
        bergy_view_sql *text = &texts[out->sql_count++];
        BERGY_TRY(bergy_json_read_string(&text->sql, item, "sql", BERGY_REQUIRED, err));
        BERGY_TRY(bergy_json_read_string(&text->dialect, item, "dialect", BERGY_REQUIRED, err));
    }
    return BERGY_OK;
}

bergy_status bergy_view_version_from_json(bergy_view_version *out, bergy_arena *arena,
                                          const bergy_json *json, bergy_error *err)
{
    const bergy_json *summary;
    const bergy_json *levels;
    *out = (bergy_view_version){.source = json};
    BERGY_TRY(bergy_json_read_int32(&out->id, json, "version-id", BERGY_REQUIRED, err));
    BERGY_TRY(bergy_json_read_int32(&out->schema_id, json, "schema-id", BERGY_REQUIRED, err));
    BERGY_TRY(bergy_json_read_int64(&out->timestamp_ms, json, "timestamp-ms", BERGY_REQUIRED, err));
    BERGY_TRY(bergy_json_read_string_map(&summary, json, "summary", BERGY_REQUIRED, err));
    BERGY_TRY(bergy_json_read_string(&out->default_catalog, json, "default-catalog", BERGY_OPTIONAL,
                                     err));
    BERGY_TRY(
        bergy_json_read(&levels, json, "default-namespace", BERGY_JSON_ARRAY, BERGY_REQUIRED, err));
    for (size_t i = 0; i < bergy_json_size(levels); i++) {
        const char *level = bergy_json_as_string(bergy_json_at(levels, i));
        if (!level)
            return bergy_fail(err, BERGY_INVALID, "\"default-namespace\" must hold strings");
        BERGY_PUSH(arena, &out->default_namespace, level);
    }
    return read_representations(out, arena, json, err);
}

static bergy_status read_versions(bergy_view *view, bergy_arena *arena, bergy_error *err)
{
    const bergy_json *list;
    int32_t id;
    BERGY_TRY(bergy_document_read_list(&list, view->document, "versions", "version-id", err));
    BERGY_TRY(
        bergy_json_read_int32(&id, view->document, "current-version-id", BERGY_REQUIRED, err));
    view->version_count = bergy_json_size(list);
    bergy_view_version *versions = BERGY_NEW_ARRAY(arena, bergy_view_version, view->version_count);
    view->versions = versions;
    for (size_t i = 0; i < view->version_count; i++) {
        if (bergy_view_version_from_json(&versions[i], arena, bergy_json_at(list, i), err))
            return bergy_wrap(err, "in \"versions\"");
        if (versions[i].id == id)
            view->version = &versions[i];
    }
    if (!view->version)
        return bergy_fail(err, BERGY_INVALID, "current-version-id %d is not in \"versions\"", id);

    for (size_t i = 0; i < view->schema_count; i++)
        if (view->schemas[i]->id == view->version->schema_id)
            view->schema = view->schemas[i];
    if (!view->schema)
        return bergy_fail(err, BERGY_INVALID, "schema-id %d is not in \"schemas\"",
                          view->version->schema_id);
    return BERGY_OK;
}

static bergy_status check_log(const bergy_json *document, bergy_error *err)
{
    const bergy_json *log;
    BERGY_TRY(
        bergy_json_read(&log, document, "version-log", BERGY_JSON_ARRAY, BERGY_REQUIRED, err));
    for (size_t i = 0; i < bergy_json_size(log); i++) {
        const bergy_json *entry = bergy_json_at(log, i);
        int32_t id;
        int64_t time_ms;
        if (bergy_json_read_int32(&id, entry, "version-id", BERGY_REQUIRED, err) ||
            bergy_json_read_int64(&time_ms, entry, "timestamp-ms", BERGY_REQUIRED, err))
            return bergy_wrap(err, "in \"version-log\"");
    }
    return BERGY_OK;
}

bergy_status bergy_view_assemble(bergy_view **out, bergy_arena *arena, bergy_json *document,
                                 bergy_error *err)
{
    bergy_view *view = BERGY_NEW(arena, bergy_view);
    int version;
    view->document = document;
    BERGY_TRY(bergy_document_read_version(&version, document, BERGY_VIEW_FORMAT_VERSION, err));
    BERGY_TRY(bergy_json_read_string(&view->uuid, document, "view-uuid", BERGY_REQUIRED, err));
    BERGY_TRY(bergy_document_read_location(&view->location, arena, document, err));
    BERGY_TRY(bergy_document_read_properties(&view->properties, document, err));
    BERGY_TRY(
        bergy_document_read_schemas(&view->schemas, &view->schema_count, arena, document, err));
    BERGY_TRY(read_versions(view, arena, err));
    BERGY_TRY(check_log(document, err));
    *out = view;
    return BERGY_OK;
}

bergy_status bergy_view_parse(const bergy_view **out, bergy_arena *arena, bergy_bytes text,
                              const char *file, bergy_error *err)
{
    bergy_json *document;
    bergy_view *view;
    *out = NULL;
    if (bergy_json_parse(&document, arena, text, err) != BERGY_OK ||
        bergy_view_assemble(&view, arena, document, err) != BERGY_OK)
        return bergy_document_blame(err);
    view->file = bergy_text_copy(arena, file);
    *out = view;
    return BERGY_OK;
}

void bergy_view_print(bergy_buffer *out, const bergy_view *view)
{
    bergy_json_print(out, view->document);
}

const bergy_view *bergy_view_stored(bergy_arena *arena, const bergy_view *view, const char *file)
{
    bergy_view *stored = bergy_arena_copy(arena, view, sizeof *view);
    stored->file = bergy_text_copy(arena, file);
    return stored;
}

const bergy_view_sql *bergy_view_sql_for(const bergy_view_version *version, const char *dialect)
{
    for (size_t i = 0; i < version->sql_count; i++)
        if (bergy_text_equal_folded(version->sql[i].dialect, dialect))
            return &version->sql[i];
    return version->sql_count > 0 ? &version->sql[0] : NULL;
}

static void fill_version(bergy_json *version, const bergy_view_definition *definition)
{
    bergy_json_set_int(version, "version-id", 1);
    bergy_json_set_int(version, "timestamp-ms", bergy_clock_now_ms());
    bergy_json_set_int(version, "schema-id", -1);
    bergy_json_set_string(bergy_json_set_object(version, "summary"), "engine-name", "bergy");
    if (definition->default_catalog)
        bergy_json_set_string(version, "default-catalog", definition->default_catalog);
    bergy_json *levels = bergy_json_set_array(version, "default-namespace");
    for (size_t i = 0; i < definition->default_namespace.count; i++)
        bergy_json_push_string(levels, definition->default_namespace.items[i]);
    bergy_json *text = bergy_json_push_object(bergy_json_set_array(version, "representations"));
    bergy_json_set_string(text, "type", "sql");
    bergy_json_set_string(text, "sql", definition->sql);
    bergy_json_set_string(text, "dialect", definition->dialect);
}

void bergy_change_define_view(bergy_change *change, bergy_arena *arena, const bergy_view *base,
                              const bergy_view_definition *definition)
{
    if (base)
        bergy_json_set_string(bergy_change_require(change, "assert-view-uuid"), "uuid", base->uuid);
    else
        bergy_change_require(change, "assert-create");
    if (definition->location)
        bergy_json_set_string(bergy_change_update(change, "set-location"), "location",
                              definition->location);
    if (definition->properties)
        bergy_json_set(bergy_change_update(change, "set-properties"), "updates",
                       definition->properties);
    bergy_json_set(bergy_change_update(change, "add-schema"), "schema",
                   bergy_schema_to_json(arena, definition->schema));
    fill_version(
        bergy_json_set_object(bergy_change_update(change, "add-view-version"), "view-version"),
        definition);
    bergy_json_set_int(bergy_change_update(change, "set-current-view-version"), "view-version-id",
                       -1);
}
