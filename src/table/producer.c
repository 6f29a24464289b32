#include "table/producer.h"

#include <inttypes.h>

#include "base/system.h"
#include "format/table_change.h"
#include "table/compatible.h"
#include "table/layout.h"
#include "table/totals.h"

enum {
    MANIFEST_SIZE_DEFAULT = 8 * 1024 * 1024
};

struct bergy_producer {
    bergy_arena *arena;
    bergy_io *io;
    const bergy_metadata *metadata;
    const char *branch;
    const bergy_json *properties;
    int64_t snapshot_id;
    const char *uuid; /* In the name of each file. */
    int manifest_count;
    int list_count;
    /* Each location written. Its value is not NULL if the last finished attempt uses it. */
    bergy_map files;
};

bergy_producer *bergy_producer_new(bergy_arena *arena, bergy_io *io, const bergy_metadata *metadata,
                                   const char *branch, const bergy_json *properties)
{
    bergy_producer *producer = BERGY_NEW(arena, bergy_producer);
    *producer = (bergy_producer){
        .arena = arena,
        .io = io,
        .metadata = metadata,
        .branch = branch ? branch : BERGY_MAIN_BRANCH,
        .properties = properties,
        .snapshot_id = bergy_metadata_new_snapshot_id(metadata),
        .uuid = bergy_random_uuid(arena),
        .files = {.arena = arena},
    };
    return producer;
}

const bergy_snapshot *bergy_branch_head(const bergy_metadata *metadata, const char *branch)
{
    const bergy_snapshot_ref *ref = branch ? bergy_metadata_ref(metadata, branch) : NULL;
    return ref ? bergy_metadata_snapshot(metadata, ref->snapshot_id) : metadata->current_snapshot;
}

static bergy_status check_base(const bergy_producer *producer, const bergy_metadata *base,
                               bergy_error *err)
{
    const bergy_snapshot_ref *ref = bergy_metadata_ref(base, producer->branch);
    if (ref && !ref->is_branch)
        return bergy_fail(err, BERGY_INVALID, "cannot write to \"%s\", which is a tag", ref->name);
    if (!ref && bergy_metadata_ref(producer->metadata, producer->branch) &&
        !bergy_text_equal(producer->branch, BERGY_MAIN_BRANCH))
        return bergy_fail(err, BERGY_CONFLICT, "branch \"%s\" was dropped during the write",
                          producer->branch);
    if (bergy_property_string(base->properties, "encryption.key-id", NULL))
        return bergy_fail(err, BERGY_UNSUPPORTED, "cannot write to an encrypted table");
    if (bergy_metadata_snapshot(base, producer->snapshot_id))
        return bergy_fail(err, BERGY_CONFLICT, "snapshot %" PRId64 " is already committed",
                          producer->snapshot_id);
    return bergy_compatible_table(producer->metadata,
                                  bergy_branch_head(producer->metadata, producer->branch), base,
                                  bergy_branch_head(base, producer->branch), err);
}

bergy_status bergy_producer_begin(bergy_attempt *out, bergy_arena *arena, bergy_producer *producer,
                                  const bergy_metadata *base, bergy_error *err)
{
    BERGY_TRY(check_base(producer, base, err));
    *out = (bergy_attempt){arena, producer->io, producer->snapshot_id, base,
                           bergy_branch_head(base, producer->branch)};
    bergy_manifest_files *manifests = &out->inherited;
    BERGY_TRY(bergy_manifests_list(manifests, arena, producer->io, out->parent, err));
    size_t kept = 0;
    for (size_t i = 0; i < manifests->count; i++) {
        BERGY_TRY(bergy_manifests_count(&manifests->items[i], producer->io, base, err));
        if (bergy_manifest_file_may_be_live(&manifests->items[i]))
            manifests->items[kept++] = manifests->items[i];
    }
    manifests->count = kept;
    return BERGY_OK;
}

bergy_status bergy_producer_try(bergy_change *out, bergy_producer *producer,
                                const bergy_metadata *base, bergy_attempt_maker *make,
                                void *context, bergy_error *err)
{
    if (!base)
        return bergy_fail(err, BERGY_CONFLICT, "the table was dropped during the write");
    bergy_attempt attempt;
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_status status = bergy_producer_begin(&attempt, &scratch, producer, base, err);
    if (status == BERGY_OK)
        status = make(out, &attempt, context, err);
    bergy_arena_release(&scratch);
    return status;
}

bergy_status bergy_manifest_target_size(int64_t *out, const bergy_metadata *metadata,
                                        bergy_error *err)
{
    return bergy_property_int(out, metadata->properties, "commit.manifest.target-size-bytes",
                              MANIFEST_SIZE_DEFAULT, 1, err);
}

static bergy_status read_codec(bergy_codec *out, const bergy_metadata *base, bergy_error *err)
{
    static const struct {
        const char *name;
        bergy_codec codec;
    } codecs[] = {
        {"gzip", BERGY_CODEC_DEFLATE},
        {"zstd", BERGY_CODEC_ZSTD},
        {"snappy", BERGY_CODEC_SNAPPY},
        {"uncompressed", BERGY_CODEC_NONE},
    };
    const char *key = "write.manifest.compression-codec";
    const char *name = bergy_property_string(base->properties, key, "gzip");
    for (size_t i = 0; i < BERGY_COUNT(codecs); i++) {
        *out = codecs[i].codec;
        if (bergy_text_equal_folded(name, codecs[i].name))
            return BERGY_OK;
    }
    return bergy_fail(err, BERGY_INVALID,
                      "property \"%s\" must be gzip, zstd, snappy or uncompressed, not \"%s\"", key,
                      name);
}

static bergy_status create_file(const char **out, bergy_producer *producer,
                                const bergy_metadata *base, const char *name, bergy_bytes contents,
                                bergy_error *err)
{
    *out = bergy_layout_metadata_path(producer->arena, base, name);
    BERGY_TRY(bergy_io_create(producer->io, *out, contents, err));
    bergy_map_put(&producer->files, bergy_bytes_of(*out), NULL);
    return BERGY_OK;
}

/* Writing all the entries of one spec and content. */
typedef struct manifest_run {
    bergy_producer *producer;
    const bergy_metadata *base;
    const bergy_manifest_entries *entries;
    size_t next;
    int64_t target_size_bytes;
    bergy_manifest_header header;
} manifest_run;

static bergy_manifest_content content_of(const bergy_data_file *file)
{
    return file->content == BERGY_CONTENT_DATA ? BERGY_MANIFEST_DATA : BERGY_MANIFEST_DELETES;
}

/* Move to the run's next entry. False if there is none. */
static bool seek_entry(manifest_run *run)
{
    for (; run->next < run->entries->count; run->next++) {
        const bergy_data_file *file = &run->entries->items[run->next].file;
        if (file->spec_id == run->header.spec->id && content_of(file) == run->header.content)
            return true;
    }
    return false;
}

static bergy_status write_manifest(bergy_manifest_files *out, bergy_arena *scratch,
                                   manifest_run *run, bergy_error *err)
{
    bergy_producer *producer = run->producer;
    bergy_manifest_writer *writer;
    BERGY_TRY(bergy_manifest_writer_open(&writer, scratch, &run->header, err));
    do {
        BERGY_TRY(bergy_manifest_writer_add(writer, &run->entries->items[run->next++], err));
    } while ((int64_t)bergy_manifest_writer_size(writer) < run->target_size_bytes &&
             seek_entry(run));

    bergy_manifest_file manifest;
    bergy_bytes file = bergy_manifest_writer_finish(&manifest, producer->arena, writer);
    const char *name =
        bergy_text_format(scratch, "%s-m%d.avro", producer->uuid, producer->manifest_count++);
    BERGY_TRY(create_file(&manifest.path, producer, run->base, name, file, err));
    BERGY_PUSH(producer->arena, out, manifest);
    return BERGY_OK;
}

static bergy_status write_run(bergy_manifest_files *out, manifest_run *run, bergy_error *err)
{
    bergy_status status = BERGY_OK;
    for (run->next = 0; status == BERGY_OK && seek_entry(run);) {
        bergy_arena scratch;
        bergy_arena_init(&scratch);
        status = write_manifest(out, &scratch, run, err);
        bergy_arena_release(&scratch);
    }
    return status;
}

bergy_status bergy_producer_write(bergy_manifest_files *out, bergy_producer *producer,
                                  const bergy_attempt *attempt, const bergy_metadata *metadata,
                                  const bergy_manifest_entries *entries, bergy_error *err)
{
    const bergy_metadata *base = attempt->base;
    manifest_run run = {producer, base, entries};
    run.header.format_version = base->format_version;
    run.header.snapshot_id = producer->snapshot_id;
    run.header.schema = metadata->schema;
    BERGY_TRY(read_codec(&run.header.codec, base, err));
    BERGY_TRY(bergy_manifest_target_size(&run.target_size_bytes, base, err));
    for (size_t i = 0; i < entries->count; i++) {
        const bergy_data_file *file = &entries->items[i].file;
        if (!bergy_metadata_spec(metadata, file->spec_id))
            return bergy_fail(err, BERGY_INVALID, "\"%s\" is of the unknown partition spec %d",
                              file->path, file->spec_id);
    }
    for (size_t i = 0; i < metadata->spec_count; i++) {
        run.header.spec = metadata->specs[i];
        run.header.partition_type =
            bergy_partition_type_of(attempt->arena, metadata, run.header.spec);
        run.header.content = BERGY_MANIFEST_DATA;
        BERGY_TRY(write_run(out, &run, err));
        run.header.content = BERGY_MANIFEST_DELETES;
        BERGY_TRY(write_run(out, &run, err));
    }
    return BERGY_OK;
}

/* The manifests that this snapshot adds must mean on `base` what they meant when written. */
static bergy_status check_specs(const bergy_producer *producer, const bergy_metadata *base,
                                const bergy_manifest_files *manifests, bergy_error *err)
{
    for (size_t i = 0; i < manifests->count; i++) {
        if (manifests->items[i].added_snapshot_id == producer->snapshot_id)
            BERGY_TRY(
                bergy_compatible_spec(producer->metadata, base, manifests->items[i].spec_id, err));
    }
    return BERGY_OK;
}

/* Set the snapshot's members that its list decides. */
static bergy_status write_list(bergy_json *snapshot, bergy_producer *producer,
                               const bergy_attempt *attempt, const bergy_manifest_files *manifests,
                               bergy_error *err)
{
    const bergy_metadata *base = attempt->base;
    bergy_manifest_list_header header = {
        .format_version = base->format_version,
        .snapshot_id = producer->snapshot_id,
        .parent_snapshot_id = attempt->parent ? &attempt->parent->id : NULL,
        .sequence_number = bergy_metadata_next_sequence_number(base),
        .first_row_id = base->next_row_id,
    };
    bergy_buffer file = {.arena = attempt->arena};
    int64_t added_rows;
    BERGY_TRY(read_codec(&header.codec, base, err));
    BERGY_TRY(bergy_manifest_list_encode(&file, &added_rows, &header, manifests, err));

    const char *name =
        bergy_text_format(attempt->arena, "snap-%" PRId64 "-%d-%s.avro", header.snapshot_id,
                          ++producer->list_count, producer->uuid);
    const char *location;
    BERGY_TRY(create_file(&location, producer, base, name, bergy_buffer_bytes(&file), err));
    bergy_json_set_string(snapshot, "manifest-list", location);
    if (base->format_version >= 2)
        bergy_json_set_int(snapshot, "sequence-number", header.sequence_number);
    if (base->format_version >= 3) {
        bergy_json_set_int(snapshot, "first-row-id", header.first_row_id);
        bergy_json_set_int(snapshot, "added-rows", added_rows);
    }
    return BERGY_OK;
}

static void mark_used(bergy_producer *producer, const char *list,
                      const bergy_manifest_files *manifests)
{
    bergy_map *files = &producer->files;
    for (size_t i = 0; i < files->entries.count; i++)
        files->entries.items[i].value = NULL;
    bergy_map_put(files, bergy_bytes_of(list), producer);
    for (size_t i = 0; i < manifests->count; i++) {
        bergy_bytes path = bergy_bytes_of(manifests->items[i].path);
        if (bergy_map_has(files, path))
            bergy_map_put(files, path, producer);
    }
}

/* Time travel cannot tell apart two snapshots of one millisecond, so wait for the next. */
static int64_t next_timestamp_ms(const bergy_metadata *base)
{
    size_t count = base->snapshot_log_count;
    if (count > 0 && base->snapshot_log[count - 1].timestamp_ms == bergy_clock_now_ms())
        bergy_clock_sleep_us(1000);
    return bergy_clock_now_ms();
}

bergy_status bergy_producer_finish(bergy_change *out, bergy_producer *producer,
                                   const bergy_attempt *attempt, const char *operation,
                                   const bergy_manifest_files *manifests,
                                   const bergy_summary *summary, bergy_error *err)
{
    const bergy_metadata *base = attempt->base;
    BERGY_TRY(check_specs(producer, base, manifests, err));
    bergy_json *snapshot = bergy_json_object(attempt->arena);
    bergy_json_set_int(snapshot, "snapshot-id", producer->snapshot_id);
    if (attempt->parent)
        bergy_json_set_int(snapshot, "parent-snapshot-id", attempt->parent->id);
    BERGY_TRY(write_list(snapshot, producer, attempt, manifests, err));
    mark_used(producer, bergy_json_get_string(snapshot, "manifest-list"), manifests);
    bergy_json_set_int(snapshot, "timestamp-ms", next_timestamp_ms(base));
    bergy_json_set_int(snapshot, "schema-id", base->schema->id);

    bergy_json *members = bergy_json_extend(attempt->arena, producer->properties);
    bergy_json_set_string(members, "operation", operation);
    bergy_summary_write(members, attempt->arena, summary, attempt->parent);
    bergy_totals_correct(members, attempt->arena, manifests);
    bergy_json_set_string(members, "engine-name", "bergy");
    bergy_json_set_string(members, "engine-version", BERGY_VERSION);
    bergy_json_set(snapshot, "summary", members);

    bergy_json_set(bergy_change_update(out, "add-snapshot"), "snapshot", snapshot);
    if (bergy_json_get(producer->properties, BERGY_SUMMARY_WAP_ID))
        bergy_change_require_ref(out, base, producer->branch);
    else
        bergy_change_set_branch(out, base, producer->branch, producer->snapshot_id);
    return BERGY_OK;
}

void bergy_producer_clean(bergy_producer *producer, bool committed)
{
    for (size_t i = 0; i < producer->files.entries.count; i++) {
        const bergy_map_entry *file = &producer->files.entries.items[i];
        /* A file that cannot be removed is only an orphan. */
        bergy_error ignored;
        if (!committed || !file->value)
            bergy_io_remove(producer->io, (const char *)file->key.data, &ignored);
    }
    producer->files = (bergy_map){.arena = producer->arena};
}
