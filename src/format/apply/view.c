/* Applying a change to view metadata. */
#include "base/system.h"
#include "format/apply/builder.h"
#include "format/view_document.h"

static bergy_status upgrade_format_version(bergy_builder *builder, const bergy_json *update,
                                           bergy_error *err)
{
    int only_version;
    (void)builder;
    return bergy_document_read_version(&only_version, update, BERGY_VIEW_FORMAT_VERSION, err);
}

static bergy_status add_schema(bergy_builder *builder, const bergy_json *update, bergy_error *err)
{
    const bergy_schema *schema;
    return bergy_builder_add_schema(&schema, builder, update, BERGY_FORMAT_VERSION_MAX, err);
}

static bool same_version(const bergy_json *a, const bergy_json *b)
{
    static const char *const keys[] = {"schema-id", "summary", "representations", "default-catalog",
                                       "default-namespace"};
    for (size_t i = 0; i < BERGY_COUNT(keys); i++)
        if (!bergy_json_equal(bergy_json_get(a, keys[i]), bergy_json_get(b, keys[i])))
            return false;
    return true;
}

static bergy_status add_version(bergy_builder *builder, const bergy_json *update, bergy_error *err)
{
    const bergy_part part = BERGY_PART_VIEW_VERSION;
    int32_t proposed = bergy_builder_id_of(bergy_json_get(update, "view-version"), part);
    bergy_json *json;
    const bergy_json *schema;
    bergy_view_version version;
    BERGY_TRY(bergy_builder_take(&json, builder, part, update, "view-version",
                                 proposed < 0 ? 1 : proposed, err));
    BERGY_TRY(bergy_builder_resolve(&schema, builder, BERGY_PART_SCHEMA, json, "schema-id", err));
    bergy_json_set_int(json, "schema-id", bergy_builder_id_of(schema, BERGY_PART_SCHEMA));
    BERGY_TRY(bergy_view_version_from_json(&version, builder->scratch, json, err));

    const bergy_json *list = bergy_builder_list(builder, part);
    for (size_t i = 0; i < bergy_json_size(list); i++) {
        if (same_version(json, bergy_json_at(list, i))) {
            builder->last_added[part] = bergy_json_at(list, i);
            return BERGY_OK;
        }
    }
    /* Clients of the REST catalog match this message, so it has Java's words. */
    for (size_t i = 0; i < version.sql_count; i++)
        if (bergy_view_sql_for(&version, version.sql[i].dialect) != &version.sql[i])
            return bergy_fail(err, BERGY_INVALID,
                              "Invalid view version: Cannot add multiple queries for dialect %s",
                              version.sql[i].dialect);
    bergy_builder_add(builder, part, json);
    return BERGY_OK;
}

static bergy_status set_current_version(bergy_builder *builder, const bergy_json *update,
                                        bergy_error *err)
{
    return bergy_builder_select(builder, BERGY_PART_VIEW_VERSION, update, "view-version-id", err);
}

static const bergy_action ACTIONS[] = {
    {"upgrade-format-version", upgrade_format_version},
    {"add-schema", add_schema},
    {"add-view-version", add_version},
    {"set-current-view-version", set_current_version},
};

static bool is_new(const bergy_builder *builder, const bergy_json *version)
{
    return !bergy_document_find(bergy_json_get(builder->base, "versions"), "version-id",
                                bergy_builder_id_of(version, BERGY_PART_VIEW_VERSION));
}

static void log_version(bergy_builder *builder, const bergy_json *version)
{
    bergy_json *entry =
        bergy_json_push_object(bergy_builder_edit(builder, "version-log", BERGY_JSON_ARRAY));
    if (is_new(builder, version))
        bergy_json_set(entry, "timestamp-ms", bergy_json_get(version, "timestamp-ms"));
    else
        bergy_json_set_int(entry, "timestamp-ms", builder->now_ms);
    bergy_json_set(entry, "version-id", bergy_json_get(version, "version-id"));
}

/* The index of the oldest version that may go, or SIZE_MAX. The current and the new ones stay. */
static size_t oldest_version(const bergy_builder *builder, const bergy_json *versions)
{
    const bergy_json *current = bergy_builder_current(builder, BERGY_PART_VIEW_VERSION);
    size_t oldest = SIZE_MAX;
    int64_t lowest_id = INT64_MAX;
    for (size_t i = 0; i < bergy_json_size(versions); i++) {
        const bergy_json *version = bergy_json_at(versions, i);
        int32_t id = bergy_builder_id_of(version, BERGY_PART_VIEW_VERSION);
        if (id < lowest_id && version != current && !is_new(builder, version)) {
            oldest = i;
            lowest_id = id;
        }
    }
    return oldest;
}

static bergy_status expire_versions(bergy_builder *builder, bergy_error *err)
{
    int64_t limit;
    BERGY_TRY(bergy_property_int(&limit, bergy_json_get(builder->document, "properties"),
                                 "version.history.num-entries", 10, 1, err));
    bergy_json *versions = bergy_builder_edit(builder, "versions", BERGY_JSON_ARRAY);
    while ((int64_t)bergy_json_size(versions) > limit) {
        size_t oldest = oldest_version(builder, versions);
        if (oldest == SIZE_MAX)
            break;
        bergy_json_remove_at(versions, oldest);
    }

    /* The log keeps no gaps: an entry without its version takes all before it. */
    bergy_json *log = bergy_builder_edit(builder, "version-log", BERGY_JSON_ARRAY);
    size_t gone = 0;
    for (size_t i = 0; i < bergy_json_size(log); i++)
        if (!bergy_document_find(
                versions, "version-id",
                bergy_builder_id_of(bergy_json_at(log, i), BERGY_PART_VIEW_VERSION)))
            gone = i + 1;
    while (gone-- > 0)
        bergy_json_remove_at(log, 0);
    return BERGY_OK;
}

/* The engine that wrote a dialect would silently lose the view. */
static bergy_status check_dialects(const bergy_view *base, const bergy_view *view, bergy_error *err)
{
    static const char key[] = "replace.drop-dialect.allowed";
    bool allowed;
    BERGY_TRY(bergy_property_bool(&allowed, view->properties, key, false, err));
    for (size_t i = 0; base && !allowed && i < base->version->sql_count; i++) {
        const char *dialect = base->version->sql[i].dialect;
        const bergy_view_sql *kept = bergy_view_sql_for(view->version, dialect);
        if (!kept || !bergy_text_equal_folded(kept->dialect, dialect))
            return bergy_fail(err, BERGY_INVALID,
                              "the view would lose its \"%s\" dialect; set the property %s to true "
                              "to allow that",
                              dialect, key);
    }
    return BERGY_OK;
}

static bergy_status apply(const bergy_view **out, bergy_builder *builder, const bergy_view *base,
                          const bergy_change *change, bergy_error *err)
{
    BERGY_TRY(bergy_builder_check(builder, change, err));
    BERGY_TRY(bergy_builder_update(builder, change, ACTIONS, BERGY_COUNT(ACTIONS), err));
    if (base && bergy_json_equal(builder->document, builder->base)) {
        *out = base;
        return BERGY_OK;
    }

    const bergy_json *current = bergy_builder_current(builder, BERGY_PART_VIEW_VERSION);
    if (!current)
        return bergy_fail(err, BERGY_INVALID, "the view has no current version");
    if (bergy_builder_changed(builder, "current-version-id"))
        log_version(builder, current);
    BERGY_TRY(expire_versions(builder, err));
    bergy_builder_ensure_uuid(builder);

    bergy_view *view;
    BERGY_TRY(bergy_view_assemble(&view, builder->arena, builder->document, err));
    BERGY_TRY(check_dialects(base, view, err));
    *out = view;
    return BERGY_OK;
}

bergy_status bergy_view_apply(const bergy_view **out, bergy_arena *arena, const bergy_view *base,
                              const bergy_change *change, bergy_error *err)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_builder builder = {
        .arena = arena,
        .scratch = &scratch,
        .document = base ? bergy_json_copy(arena, base->document) : bergy_json_object(arena),
        .base = base ? base->document : NULL,
        .noun = "view",
        .now_ms = bergy_clock_now_ms(),
    };
    bergy_json_set_int(builder.document, "format-version", BERGY_VIEW_FORMAT_VERSION);
    *out = NULL;
    bergy_status status = apply(out, &builder, base, change, err);
    bergy_arena_release(&scratch);
    return status;
}
