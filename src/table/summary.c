#include "table/summary.h"

#include <inttypes.h>

#include "table/delete_index.h"

typedef enum measure {
    DATA_FILES,
    DELETE_FILES,
    POSITION_DELETE_FILES,
    EQUALITY_DELETE_FILES,
    DELETION_VECTORS,
    RECORDS,
    POSITION_DELETES,
    EQUALITY_DELETES,
    FILES_SIZE,
    MEASURE_COUNT,
} measure;

static const struct {
    const char *added;
    const char *removed;
    const char *total; /* Or NULL. */
} keys[MEASURE_COUNT] = {
    [DATA_FILES] = {"added-data-files", "deleted-data-files", "total-data-files"},
    [DELETE_FILES] = {"added-delete-files", "removed-delete-files", "total-delete-files"},
    [POSITION_DELETE_FILES] = {"added-position-delete-files", "removed-position-delete-files"},
    [EQUALITY_DELETE_FILES] = {"added-equality-delete-files", "removed-equality-delete-files"},
    [DELETION_VECTORS] = {"added-dvs", "removed-dvs"},
    [RECORDS] = {"added-records", "deleted-records", "total-records"},
    [POSITION_DELETES] = {"added-position-deletes", "removed-position-deletes",
                          "total-position-deletes"},
    [EQUALITY_DELETES] = {"added-equality-deletes", "removed-equality-deletes",
                          "total-equality-deletes"},
    [FILES_SIZE] = {"added-files-size", "removed-files-size", "total-files-size"},
};

struct bergy_summary {
    /* Wide, so that no file's counts can overflow them. */
    bergy_int128 added[MEASURE_COUNT];
    bergy_int128 removed[MEASURE_COUNT];
    bergy_map partitions;
    bergy_buffer key;
};

bergy_summary *bergy_summary_new(bergy_arena *arena)
{
    bergy_summary *summary = BERGY_NEW(arena, bergy_summary);
    summary->partitions.arena = arena;
    summary->key.arena = arena;
    return summary;
}

static void count_file(bergy_int128 *counts, const bergy_data_file *file)
{
    bool is_vector = file->content != BERGY_CONTENT_DATA && file->format == BERGY_FILE_PUFFIN;
    counts[FILES_SIZE] += is_vector ? file->content_size_bytes : file->size_bytes;
    counts[file->content == BERGY_CONTENT_DATA ? DATA_FILES : DELETE_FILES]++;
    switch (file->content) {
    case BERGY_CONTENT_DATA:
        counts[RECORDS] += file->record_count;
        break;
    case BERGY_CONTENT_POSITION_DELETES:
        counts[is_vector ? DELETION_VECTORS : POSITION_DELETE_FILES]++;
        counts[POSITION_DELETES] += file->record_count;
        break;
    case BERGY_CONTENT_EQUALITY_DELETES:
        counts[EQUALITY_DELETE_FILES]++;
        counts[EQUALITY_DELETES] += file->record_count;
    }
}

static void count_partition(bergy_summary *summary, const bergy_data_file *file,
                            const bergy_type *type)
{
    bergy_map_put(&summary->partitions, bergy_partition_key(&summary->key, file, type), NULL);
}

void bergy_summary_add(bergy_summary *summary, const bergy_data_file *file,
                       const bergy_type *partition_type)
{
    count_file(summary->added, file);
    count_partition(summary, file, partition_type);
}

void bergy_summary_remove(bergy_summary *summary, const bergy_data_file *file,
                          const bergy_type *partition_type)
{
    count_file(summary->removed, file);
    count_partition(summary, file, partition_type);
}

/* A count that is negative or too large is no fact, and is left out. */
static void set_count(bergy_json *out, bergy_arena *arena, const char *key, bergy_int128 count)
{
    if (count >= 0 && count <= INT64_MAX)
        bergy_json_set_string(out, key, bergy_text_format(arena, "%" PRId64, (int64_t)count));
}

void bergy_summary_write(bergy_json *out, bergy_arena *arena, const bergy_summary *summary,
                         const bergy_snapshot *parent)
{
    for (size_t i = 0; i < MEASURE_COUNT; i++) {
        if (summary->added[i] > 0)
            set_count(out, arena, keys[i].added, summary->added[i]);
        if (summary->removed[i] > 0)
            set_count(out, arena, keys[i].removed, summary->removed[i]);
    }
    set_count(out, arena, "changed-partition-count", summary->partitions.entries.count);

    const bergy_json *before = parent ? bergy_snapshot_summary(arena, parent) : NULL;
    for (size_t i = 0; i < MEASURE_COUNT; i++) {
        const char *key = keys[i].total;
        int64_t total;
        if (key &&
            bergy_text_to_int64(&total, bergy_property_string(before, key, parent ? "" : "0")))
            set_count(out, arena, key, total + summary->added[i] - summary->removed[i]);
    }
}
