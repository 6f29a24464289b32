#include "format/data_file.h"

#include "base/text.h"

static const char *const format_names[] = {"PARQUET", "AVRO", "ORC", "PUFFIN"};

bergy_data_file bergy_data_file_blank(void)
{
    return (bergy_data_file){
        .sort_order_id = BERGY_ABSENT,
        .first_row_id = BERGY_ABSENT,
        .content_offset = BERGY_ABSENT,
        .content_size_bytes = BERGY_ABSENT,
    };
}

bergy_bytes bergy_optional_bytes_copy(bergy_arena *arena, bergy_bytes bytes)
{
    return bytes.data ? bergy_bytes_copy(arena, bytes) : bytes;
}

static void *copy_array(bergy_arena *arena, const void *items, size_t count, size_t item_size)
{
    return count > 0 ? bergy_arena_copy(arena, items, count * item_size) : NULL;
}

bergy_data_file bergy_data_file_copy(bergy_arena *arena, const bergy_data_file *file,
                                     const bergy_type *partition_type)
{
    bergy_value *partition =
        copy_array(arena, file->partition, file->partition_count, sizeof *partition);
    for (size_t i = 0; i < file->partition_count; i++)
        partition[i] = bergy_value_copy(arena, partition_type->fields[i].type, &partition[i]);

    bergy_column_stats *stats = copy_array(arena, file->stats, file->stats_count, sizeof *stats);
    for (size_t i = 0; i < file->stats_count; i++) {
        stats[i].lower_bound = bergy_optional_bytes_copy(arena, stats[i].lower_bound);
        stats[i].upper_bound = bergy_optional_bytes_copy(arena, stats[i].upper_bound);
    }

    bergy_data_file copy = *file;
    copy.path = bergy_text_copy(arena, file->path);
    copy.partition = partition;
    copy.stats = stats;
    copy.key_metadata = bergy_optional_bytes_copy(arena, file->key_metadata);
    copy.split_offsets =
        copy_array(arena, file->split_offsets, file->split_offset_count, sizeof(int64_t));
    copy.equality_ids =
        copy_array(arena, file->equality_ids, file->equality_id_count, sizeof(int32_t));
    copy.referenced_data_file = bergy_text_copy(arena, file->referenced_data_file);
    return copy;
}

const char *bergy_file_format_name(bergy_file_format format)
{
    return format_names[format];
}

bool bergy_file_format_parse(bergy_file_format *out, bergy_bytes name)
{
    for (size_t i = 0; i < BERGY_COUNT(format_names); i++) {
        const char *known = format_names[i];
        size_t same = 0;
        /* Clearing that bit makes a letter upper case, and makes nothing else a letter. */
        while (same < name.size && known[same] && (name.data[same] & ~0x20) == known[same])
            same++;
        if (same == name.size && !known[same]) {
            *out = (bergy_file_format)i;
            return true;
        }
    }
    return false;
}

const bergy_column_stats *bergy_data_file_stats(const bergy_data_file *file, int32_t field_id)
{
    for (size_t i = 0; i < file->stats_count; i++) {
        if (file->stats[i].field_id == field_id)
            return &file->stats[i];
    }
    return NULL;
}
