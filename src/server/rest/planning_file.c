/* Data and delete files in the JSON of the REST specification, printed without building a tree. */
#include <inttypes.h>
#include <stddef.h>

#include "server/rest/planning.h"

static const char *const content_names[] = {
    [BERGY_CONTENT_DATA] = "data",
    [BERGY_CONTENT_POSITION_DELETES] = "position-deletes",
    [BERGY_CONTENT_EQUALITY_DELETES] = "equality-deletes",
};

static const char *const format_names[] = {
    [BERGY_FILE_PARQUET] = "parquet",
    [BERGY_FILE_AVRO] = "avro",
    [BERGY_FILE_ORC] = "orc",
    [BERGY_FILE_PUFFIN] = "puffin",
};

typedef struct statistic {
    const char *key;
    size_t offset; /* In bergy_column_stats. */
    bool is_bound;
} statistic;

static const statistic statistics[] = {
    {"column-sizes", offsetof(bergy_column_stats, size_bytes), false},
    {"value-counts", offsetof(bergy_column_stats, value_count), false},
    {"null-value-counts", offsetof(bergy_column_stats, null_count), false},
    {"nan-value-counts", offsetof(bergy_column_stats, nan_count), false},
    {"lower-bounds", offsetof(bergy_column_stats, lower_bound), true},
    {"upper-bounds", offsetof(bergy_column_stats, upper_bound), true},
};

static void print_hex(bergy_buffer *out, bergy_bytes bytes)
{
    bergy_buffer_put(out, '"');
    bergy_buffer_print_hex(out, bytes);
    bergy_buffer_put(out, '"');
}

static void print_count(bergy_buffer *out, const char *key, int64_t count)
{
    if (count != BERGY_ABSENT)
        bergy_buffer_printf(out, ",\"%s\":%" PRId64, key, count);
}

static const void *member_of(const bergy_column_stats *stats, const statistic *which)
{
    return (const char *)stats + which->offset;
}

static bool has_statistic(const bergy_column_stats *stats, const statistic *which)
{
    if (which->is_bound)
        return ((const bergy_bytes *)member_of(stats, which))->data != NULL;
    return *(const int64_t *)member_of(stats, which) != BERGY_ABSENT;
}

/* Bounds stay in their binary form, which is what Java's client parses. */
static void print_statistic(bergy_buffer *out, const bergy_data_file *file, const statistic *which)
{
    size_t count = 0;
    for (size_t i = 0; i < file->stats_count; i++) {
        if (!has_statistic(&file->stats[i], which))
            continue;
        if (count++ == 0)
            bergy_buffer_printf(out, ",\"%s\":{\"keys\":[", which->key);
        bergy_buffer_printf(out, "%s%d", count > 1 ? "," : "", file->stats[i].field_id);
    }
    if (count == 0)
        return;
    bergy_buffer_print(out, "],\"values\":[");
    for (size_t i = 0; i < file->stats_count; i++) {
        if (!has_statistic(&file->stats[i], which))
            continue;
        const void *member = member_of(&file->stats[i], which);
        if (which->is_bound)
            print_hex(out, *(const bergy_bytes *)member);
        else
            bergy_buffer_printf(out, "%" PRId64, *(const int64_t *)member);
        bergy_buffer_print(out, --count > 0 ? "," : "]}");
    }
}

static void print_partition(bergy_buffer *out, const bergy_data_file *file, const bergy_type *type)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_buffer_print(out, ",\"partition\":[");
    for (size_t i = 0; i < file->partition_count; i++) {
        bergy_buffer_print(out, i > 0 ? "," : "");
        bergy_json_print(out,
                         bergy_value_to_json(&scratch, type->fields[i].type, &file->partition[i]));
    }
    bergy_buffer_put(out, ']');
    bergy_arena_release(&scratch);
}

static void print_lists(bergy_buffer *out, const bergy_data_file *file)
{
    for (size_t i = 0; i < file->split_offset_count; i++)
        bergy_buffer_printf(out, "%s%" PRId64 "%s", i == 0 ? ",\"split-offsets\":[" : ",",
                            file->split_offsets[i], i + 1 == file->split_offset_count ? "]" : "");
    for (size_t i = 0; i < file->equality_id_count; i++)
        bergy_buffer_printf(out, "%s%d%s", i == 0 ? ",\"equality-ids\":[" : ",",
                            file->equality_ids[i], i + 1 == file->equality_id_count ? "]" : "");
}

void bergy_rest_print_file(bergy_buffer *out, const bergy_data_file *file,
                           const bergy_type *partition_type)
{
    bergy_buffer_printf(out,
                        "{\"spec-id\":%d,\"content\":\"%s\",\"file-format\":\"%s\",\"file-path\":",
                        file->spec_id, content_names[file->content], format_names[file->format]);
    bergy_json_print_string(out, bergy_bytes_of(file->path));
    print_partition(out, file, partition_type);
    print_count(out, "file-size-in-bytes", file->size_bytes);
    print_count(out, "record-count", file->record_count);
    print_count(out, "sort-order-id", file->sort_order_id);
    print_count(out, "first-row-id", file->first_row_id);
    print_count(out, "content-offset", file->content_offset);
    print_count(out, "content-size-in-bytes", file->content_size_bytes);
    if (file->referenced_data_file) {
        bergy_buffer_print(out, ",\"referenced-data-file\":");
        bergy_json_print_string(out, bergy_bytes_of(file->referenced_data_file));
    }
    if (file->key_metadata.data) {
        bergy_buffer_print(out, ",\"key-metadata\":");
        print_hex(out, file->key_metadata);
    }
    print_lists(out, file);
    for (size_t i = 0; i < BERGY_COUNT(statistics); i++)
        print_statistic(out, file, &statistics[i]);
    bergy_buffer_put(out, '}');
}
