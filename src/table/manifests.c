#include "table/manifests.h"

#include <inttypes.h>

#include "base/text.h"
#include "table/totals.h"

static const bergy_type *result_type(const bergy_metadata *metadata,
                                     const bergy_partition_field *field)
{
    const bergy_field *source = bergy_metadata_field(metadata, field->source_id);
    if (!source || field->transform.kind == BERGY_TRANSFORM_UNKNOWN)
        return bergy_type_of(BERGY_TYPE_UNKNOWN);
    const bergy_type *type = bergy_transform_result_type(field->transform, source->type);
    return bergy_type_is_nested(type) ? bergy_type_of(BERGY_TYPE_UNKNOWN) : type;
}

const bergy_type *bergy_partition_type_of(bergy_arena *arena, const bergy_metadata *metadata,
                                          const bergy_spec *spec)
{
    bergy_field *fields = BERGY_NEW_ARRAY(arena, bergy_field, spec->field_count);
    for (size_t i = 0; i < spec->field_count; i++) {
        const bergy_partition_field *field = &spec->fields[i];
        fields[i] = (bergy_field){field->field_id, field->name, result_type(metadata, field)};
    }
    return bergy_type_nested(arena, BERGY_TYPE_STRUCT, fields, spec->field_count);
}

/* What a list would have said of the manifest at `path`, as far as its header tells. */
static bergy_status describe(bergy_manifest_file *out, bergy_arena *scratch, bergy_io *io,
                             const char *path, bergy_error *err)
{
    bergy_bytes file;
    BERGY_TRY(bergy_io_read(&file, io, scratch, path, err));
    *out = bergy_manifest_file_blank();
    out->path = path;
    out->size_bytes = (int64_t)file.size;
    if (bergy_manifest_spec_id(&out->spec_id, file, err) != BERGY_OK)
        return bergy_wrap(err, "reading manifest \"%s\"", path);
    return BERGY_OK;
}

static bergy_status list_embedded(bergy_manifest_files *out, bergy_arena *arena,
                                  bergy_arena *scratch, bergy_io *io,
                                  const bergy_snapshot *snapshot, bergy_error *err)
{
    bergy_strings paths = bergy_snapshot_manifests(arena, snapshot);
    for (size_t i = 0; i < paths.count; i++) {
        bergy_manifest_file manifest;
        BERGY_TRY(describe(&manifest, scratch, io, paths.items[i], err));
        BERGY_PUSH(arena, out, manifest);
        bergy_arena_release(scratch);
    }
    return BERGY_OK;
}

static bergy_status read_list(bergy_manifest_files *out, bergy_arena *arena, bergy_arena *scratch,
                              bergy_io *io, const bergy_snapshot *snapshot, bergy_error *err)
{
    const char *location = snapshot->manifest_list;
    bergy_bytes file;
    if (snapshot->key_id)
        return bergy_fail(err, BERGY_UNSUPPORTED, "cannot read the encrypted manifest list \"%s\"",
                          location);
    BERGY_TRY(bergy_io_read(&file, io, scratch, location, err));
    if (bergy_manifest_list_decode(out, arena, file, err) != BERGY_OK ||
        bergy_totals_check(scratch, snapshot, out, file, err) != BERGY_OK)
        return bergy_wrap(err, "reading manifest list \"%s\"", location);
    return BERGY_OK;
}

bergy_status bergy_manifests_list(bergy_manifest_files *out, bergy_arena *arena, bergy_io *io,
                                  const bergy_snapshot *snapshot, bergy_error *err)
{
    *out = (bergy_manifest_files){0};
    if (!snapshot)
        return BERGY_OK;
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_status status = snapshot->manifest_list
                              ? read_list(out, arena, &scratch, io, snapshot, err)
                              : list_embedded(out, arena, &scratch, io, snapshot, err);
    bergy_arena_release(&scratch);
    return status;
}

bergy_status bergy_manifests_spec(const bergy_spec **out, const bergy_metadata *metadata,
                                  const bergy_manifest_file *manifest, bergy_error *err)
{
    *out = bergy_metadata_spec(metadata, manifest->spec_id);
    if (!*out)
        return bergy_fail(err, BERGY_CORRUPT,
                          "manifest \"%s\" is of partition spec %d, which the table does not have",
                          manifest->path, manifest->spec_id);
    return BERGY_OK;
}

static bergy_status visit(bergy_arena *scratch, bergy_io *io, const bergy_metadata *metadata,
                          const bergy_manifest_file *manifest, const bergy_manifest_query *query,
                          bergy_error *err)
{
    const bergy_spec *spec;
    bergy_bytes file;
    if (manifest->key_metadata.size > 0)
        return bergy_fail(err, BERGY_UNSUPPORTED, "cannot read the encrypted manifest \"%s\"",
                          manifest->path);
    BERGY_TRY(bergy_manifests_spec(&spec, metadata, manifest, err));
    BERGY_TRY(bergy_io_read(&file, io, scratch, manifest->path, err));
    const bergy_type *type = bergy_partition_type_of(scratch, metadata, spec);
    if (bergy_manifest_decode(file, manifest, spec, type, query, err) != BERGY_OK)
        return bergy_wrap(err, "reading manifest \"%s\"", manifest->path);
    return BERGY_OK;
}

bergy_status bergy_manifests_visit(bergy_io *io, const bergy_metadata *metadata,
                                   const bergy_manifest_file *manifest,
                                   const bergy_manifest_query *query, bergy_error *err)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_status status = visit(&scratch, io, metadata, manifest, query, err);
    bergy_arena_release(&scratch);
    return status;
}

typedef struct collector {
    bergy_manifest_entries *entries;
    bergy_arena *arena;
    const bergy_type *partition_type;
} collector;

static bergy_status collect(const bergy_manifest_entry *entry, void *context, bergy_error *err)
{
    (void)err;
    const collector *into = context;
    bergy_manifest_entry copy = *entry;
    copy.file = bergy_data_file_copy(into->arena, &entry->file, into->partition_type);
    BERGY_PUSH(into->arena, into->entries, copy);
    return BERGY_OK;
}

bergy_status bergy_manifests_read(bergy_manifest_entries *out, bergy_arena *arena, bergy_io *io,
                                  const bergy_metadata *metadata,
                                  const bergy_manifest_file *manifest,
                                  const bergy_manifest_query *query, bergy_error *err)
{
    const bergy_spec *spec;
    BERGY_TRY(bergy_manifests_spec(&spec, metadata, manifest, err));
    collector into = {out, arena, bergy_partition_type_of(arena, metadata, spec)};
    bergy_manifest_query collecting = *query;
    collecting.visit = collect;
    collecting.context = &into;
    return bergy_manifests_visit(io, metadata, manifest, &collecting, err);
}

static bergy_status count_entry(const bergy_manifest_entry *entry, void *context, bergy_error *err)
{
    bergy_manifest_file *manifest = context;
    if (!bergy_manifest_file_count(manifest, entry))
        return bergy_fail(err, BERGY_CORRUPT, "its record counts overflow");
    /* Only the snapshot that wrote a manifest adds or deletes in it. Failing that, any will do. */
    if (entry->status != BERGY_ENTRY_EXISTING || manifest->added_snapshot_id == BERGY_ABSENT)
        manifest->added_snapshot_id = entry->snapshot_id;
    return BERGY_OK;
}

bergy_status bergy_manifests_count(bergy_manifest_file *manifest, bergy_io *io,
                                   const bergy_metadata *metadata, bergy_error *err)
{
    if (bergy_manifest_file_has_counts(manifest) && manifest->added_snapshot_id != BERGY_ABSENT)
        return BERGY_OK;
    bergy_manifest_file counted = *manifest;
    counted.added_files = counted.existing_files = counted.deleted_files = 0;
    counted.added_rows = counted.existing_rows = counted.deleted_rows = 0;
    bergy_manifest_query query = {.visit = count_entry, .context = &counted};
    BERGY_TRY(bergy_manifests_visit(io, metadata, manifest, &query, err));
    if (manifest->added_snapshot_id != BERGY_ABSENT)
        counted.added_snapshot_id = manifest->added_snapshot_id;
    *manifest = counted;
    return BERGY_OK;
}

static bergy_status keep_added(bergy_manifest_files *out, bergy_arena *arena, bergy_arena *scratch,
                               bergy_io *io, const bergy_metadata *metadata,
                               const bergy_snapshot *snapshot, bergy_error *err)
{
    bergy_manifest_files all;
    BERGY_TRY(bergy_manifests_list(&all, scratch, io, snapshot, err));
    for (size_t i = 0; i < all.count; i++) {
        bergy_manifest_file manifest = all.items[i];
        if (manifest.added_snapshot_id == BERGY_ABSENT)
            BERGY_TRY(bergy_manifests_count(&manifest, io, metadata, err));
        if (manifest.content != BERGY_MANIFEST_DATA || manifest.added_snapshot_id != snapshot->id)
            continue;
        manifest.path = bergy_text_copy(arena, manifest.path);
        manifest.key_metadata = bergy_optional_bytes_copy(arena, manifest.key_metadata);
        manifest.partitions = NULL;
        manifest.partition_count = 0;
        BERGY_PUSH(arena, out, manifest);
    }
    return BERGY_OK;
}

bergy_status bergy_manifests_added(bergy_manifest_files *out, bergy_arena *arena, bergy_io *io,
                                   const bergy_metadata *metadata, const bergy_snapshot *snapshot,
                                   bergy_error *err)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_status status = keep_added(out, arena, &scratch, io, metadata, snapshot, err);
    bergy_arena_release(&scratch);
    return status;
}
