#include "table/delta.h"

#include <stdio.h>

#include "table/compatible.h"
#include "table/delta/conflicts.h"
#include "table/delta/removal.h"
#include "table/manifest_merge.h"

struct bergy_delta {
    bergy_arena *arena;
    const bergy_metadata *metadata;
    bergy_delta_options options;
    bergy_producer *producer;
    bergy_delta_request request;
    bool is_prepared;
    int format_version; /* That the added files' manifests were written in; 0 until they are. */
    bergy_manifest_files manifests;
};

bergy_status bergy_isolation_read(bergy_isolation *out, const bergy_metadata *metadata,
                                  const char *command, bergy_error *err)
{
    char key[64];
    snprintf(key, sizeof key, "write.%s.isolation-level", command);
    const char *level = bergy_property_string(metadata->properties, key, "serializable");
    bool is_snapshot = bergy_text_equal_folded(level, "snapshot");
    *out = is_snapshot ? BERGY_ISOLATION_SNAPSHOT : BERGY_ISOLATION_SERIALIZABLE;
    if (is_snapshot || bergy_text_equal_folded(level, "serializable"))
        return BERGY_OK;
    return bergy_fail(err, BERGY_INVALID,
                      "property \"%s\" must be serializable or snapshot, not \"%s\"", key, level);
}

bergy_delta *bergy_delta_new(bergy_arena *arena, bergy_io *io, const bergy_metadata *metadata,
                             const bergy_delta_options *options)
{
    const bergy_json *summary = options->summary;
    if (options->overwrites_partitions) {
        bergy_json *marked = bergy_json_extend(arena, summary);
        bergy_json_set_string(marked, "replace-partitions", "true");
        summary = marked;
    }
    bergy_delta *delta = BERGY_NEW(arena, bergy_delta);
    *delta = (bergy_delta){arena, metadata, *options};
    delta->producer = bergy_producer_new(arena, io, metadata, options->branch, summary);
    return delta;
}

static bergy_status write_added(bergy_delta *delta, const bergy_attempt *attempt, bergy_error *err)
{
    const bergy_delta_options *options = &delta->options;
    bergy_manifest_entries entries = {0};
    for (size_t i = 0; i < options->added.count; i++) {
        bergy_manifest_entry entry = {
            .status = BERGY_ENTRY_ADDED,
            .sequence_number =
                options->sequence_numbers ? options->sequence_numbers[i] : BERGY_ABSENT,
            .file_sequence_number = BERGY_ABSENT,
            .file = options->added.items[i],
        };
        if (entry.sequence_number > delta->metadata->last_sequence_number)
            return bergy_fail(err, BERGY_INVALID,
                              "\"%s\" cannot keep a sequence number that the table has not reached",
                              entry.file.path);
        /* Rows that store no id take theirs from the commit. */
        entry.file.first_row_id = BERGY_ABSENT;
        BERGY_PUSH(attempt->arena, &entries, entry);
    }
    bergy_manifest_files manifests = {0};
    BERGY_TRY(
        bergy_producer_write(&manifests, delta->producer, attempt, delta->metadata, &entries, err));
    delta->manifests = manifests;
    delta->format_version = attempt->base->format_version;
    return BERGY_OK;
}

/* Typed by the base, as the removed files are, so that a partition with both counts once. */
static bergy_status count_added(bergy_summary *summary, const bergy_delta *delta,
                                const bergy_attempt *attempt, bergy_error *err)
{
    const bergy_spec *spec = NULL;
    const bergy_type *type = NULL;
    for (size_t i = 0; i < delta->options.added.count; i++) {
        const bergy_data_file *file = &delta->options.added.items[i];
        if (!spec || spec->id != file->spec_id) {
            BERGY_TRY(bergy_compatible_spec(delta->metadata, attempt->base, file->spec_id, err));
            spec = bergy_metadata_spec(attempt->base, file->spec_id);
            type = bergy_partition_type_of(attempt->arena, attempt->base, spec);
        }
        bergy_summary_add(summary, file, type);
    }
    return BERGY_OK;
}

static bergy_status make_snapshot(bergy_change *out, const bergy_attempt *attempt, void *context,
                                  bergy_error *err)
{
    bergy_delta *delta = context;
    const bergy_delta_request *request = &delta->request;
    if (!delta->is_prepared)
        BERGY_TRY(bergy_delta_request_init(&delta->request, delta->arena, delta->metadata,
                                           &delta->options, err));
    delta->is_prepared = true;

    BERGY_TRY(bergy_delta_check(request, attempt, err));
    if (delta->format_version != attempt->base->format_version)
        BERGY_TRY(write_added(delta, attempt, err));

    bergy_summary *summary = bergy_summary_new(attempt->arena);
    bergy_manifest_files manifests = {0};
    for (size_t i = 0; i < delta->manifests.count; i++)
        BERGY_PUSH(attempt->arena, &manifests, delta->manifests.items[i]);
    BERGY_TRY(count_added(summary, delta, attempt, err));
    BERGY_TRY(bergy_delta_remove(&manifests, summary, request, delta->producer, attempt, err));
    BERGY_TRY(bergy_manifests_merge(&manifests, delta->producer, attempt, err));
    return bergy_producer_finish(out, delta->producer, attempt, bergy_delta_operation(request),
                                 &manifests, summary, err);
}

bergy_status bergy_delta_apply(bergy_arena *arena, const bergy_metadata *base, bergy_change *out,
                               void *context, bergy_error *err)
{
    (void)arena; /* The change keeps what is put into it. */
    const bergy_delta *delta = context;
    return bergy_producer_try(out, delta->producer, base, make_snapshot, context, err);
}

void bergy_delta_finish(void *context, bool committed)
{
    const bergy_delta *delta = context;
    bergy_producer_clean(delta->producer, committed);
}
