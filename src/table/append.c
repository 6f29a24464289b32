#include "table/append.h"

#include "table/producer.h"

struct bergy_append {
    bergy_arena *arena;
    const bergy_metadata *metadata;
    const bergy_data_files *files;
    bergy_producer *producer;
    int format_version; /* That the manifests were written in; 0 until they are. */
    bergy_manifest_files manifests;
    bergy_summary *summary;
};

bergy_append *bergy_append_new(bergy_arena *arena, bergy_io *io, const bergy_metadata *metadata,
                               const bergy_data_files *files, const char *branch,
                               const bergy_json *summary)
{
    bergy_append *append = BERGY_NEW(arena, bergy_append);
    *append = (bergy_append){arena, metadata, files};
    append->producer = bergy_producer_new(arena, io, metadata, branch, summary);
    return append;
}

static bergy_summary *summarise(const bergy_append *append)
{
    bergy_summary *summary = bergy_summary_new(append->arena);
    const bergy_spec *spec = NULL;
    const bergy_type *type = NULL;
    for (size_t i = 0; i < append->files->count; i++) {
        const bergy_data_file *file = &append->files->items[i];
        if (!spec || spec->id != file->spec_id) {
            spec = bergy_metadata_spec(append->metadata, file->spec_id);
            type = bergy_partition_type_of(append->arena, append->metadata, spec);
        }
        bergy_summary_add(summary, file, type);
    }
    return summary;
}

static bergy_status write_manifests(bergy_append *append, const bergy_attempt *attempt,
                                    bergy_error *err)
{
    bergy_manifest_entries entries = {0};
    for (size_t i = 0; i < append->files->count; i++) {
        const bergy_data_file *file = &append->files->items[i];
        if (file->content != BERGY_CONTENT_DATA)
            return bergy_fail(err, BERGY_INVALID, "cannot append the delete file \"%s\"",
                              file->path);
        bergy_manifest_entry entry = {
            .status = BERGY_ENTRY_ADDED,
            .sequence_number = BERGY_ABSENT,
            .file_sequence_number = BERGY_ABSENT,
            .file = *file,
        };
        /* New rows take their ids from the commit. */
        entry.file.first_row_id = BERGY_ABSENT;
        BERGY_PUSH(attempt->arena, &entries, entry);
    }
    bergy_manifest_files manifests = {0};
    BERGY_TRY(bergy_producer_write(&manifests, append->producer, attempt, append->metadata,
                                   &entries, err));
    append->manifests = manifests;
    append->summary = summarise(append);
    append->format_version = attempt->base->format_version;
    return BERGY_OK;
}

static bergy_status apply(bergy_change *out, bergy_arena *scratch, bergy_append *append,
                          const bergy_metadata *base, bergy_error *err)
{
    bergy_attempt attempt;
    BERGY_TRY(bergy_producer_begin(&attempt, scratch, append->producer, base, err));
    if (append->format_version != base->format_version)
        BERGY_TRY(write_manifests(append, &attempt, err));

    bergy_manifest_files manifests = {0};
    for (size_t i = 0; i < append->manifests.count; i++)
        BERGY_PUSH(scratch, &manifests, append->manifests.items[i]);
    for (size_t i = 0; i < attempt.inherited.count; i++)
        BERGY_PUSH(scratch, &manifests, attempt.inherited.items[i]);
    return bergy_producer_finish(out, append->producer, &attempt, "append", &manifests,
                                 append->summary, err);
}

bergy_status bergy_append_apply(bergy_arena *arena, const bergy_metadata *base, bergy_change *out,
                                void *context, bergy_error *err)
{
    (void)arena; /* The change keeps what is put into it. */
    if (!base)
        return bergy_fail(err, BERGY_CONFLICT, "the table was dropped during the write");
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_status status = apply(out, &scratch, context, base, err);
    bergy_arena_release(&scratch);
    return status;
}

void bergy_append_clean(bergy_append *append, bool committed)
{
    bergy_producer_clean(append->producer, committed);
}
