#include "format/metrics.h"

#include <math.h>
#include <string.h>

#include "base/map.h"
#include "base/text.h"
#include "format/properties.h"

#define PREFIX "write.metadata.metrics."

/* A mode is one of these, or else the length that bounds are cut to. */
enum {
    MODE_NONE = -1,
    MODE_COUNTS = 0,
    MODE_DEFAULT = 16,
    MODE_FULL = INT32_MAX,
};

enum {
    INFERRED_COLUMNS_DEFAULT = 100,
    /* The ids from here up are the specification's own, such as a delete file's "file_path". */
    RESERVED_ID_START = INT32_MAX - 200,
    CODE_POINT_MAX = 0x10ffff,
    SURROGATE_FIRST = 0xd800,
    SURROGATE_LAST = 0xdfff,
};

typedef struct leaf {
    const bergy_field *field;
    const char *name;
    bool repeated;
    int64_t mode;
} leaf;

struct bergy_metrics {
    bergy_map leaves; /* By field id. A struct's own leaves come before those deeper in it. */
};

static void add_leaves(bergy_map *leaves, const bergy_type *type, const char *prefix, bool repeated)
{
    bergy_arena *arena = leaves->arena;
    repeated = repeated || type->kind != BERGY_TYPE_STRUCT;
    for (size_t i = 0; i < type->field_count; i++) {
        const bergy_field *field = &type->fields[i];
        if (bergy_type_is_nested(field->type))
            continue;
        leaf *added = BERGY_NEW(arena, leaf);
        *added = (leaf){field, bergy_text_format(arena, "%s%s", prefix, field->name), repeated};
        bergy_map_put(leaves, BERGY_KEY(field->id), added);
    }
    for (size_t i = 0; i < type->field_count; i++) {
        const bergy_field *field = &type->fields[i];
        if (bergy_type_is_nested(field->type))
            add_leaves(leaves, field->type, bergy_text_format(arena, "%s%s.", prefix, field->name),
                       repeated);
    }
}

/* Leaves `*mode` as it is if the property is not set. */
static bergy_status read_mode(int64_t *mode, bergy_arena *arena, const bergy_json *properties,
                              const char *key, bergy_error *err)
{
    static const char TRUNCATE[] = "truncate(";
    const char *value = bergy_property_string(properties, key, NULL);
    if (!value)
        return BERGY_OK;
    char *text = bergy_text_lower(arena, value);
    if (bergy_text_starts_with(text, TRUNCATE) && bergy_text_ends_with(text, ")")) {
        text[strlen(text) - 1] = '\0';
        if (bergy_text_to_int64(mode, text + strlen(TRUNCATE)) && *mode > 0)
            return BERGY_OK;
    }
    if (bergy_text_equal(text, "none"))
        *mode = MODE_NONE;
    else if (bergy_text_equal(text, "counts"))
        *mode = MODE_COUNTS;
    else if (bergy_text_equal(text, "full"))
        *mode = MODE_FULL;
    else
        return bergy_fail(err, BERGY_INVALID,
                          "property \"%s\" must be none, counts, truncate(N) or full, not \"%s\"",
                          key, value);
    return BERGY_OK;
}

bergy_status bergy_metrics_check_mode(bergy_arena *arena, const char *key, const char *value,
                                      bergy_error *err)
{
    bergy_json *alone = bergy_json_object(arena);
    int64_t mode = MODE_DEFAULT;
    bergy_json_set_string(alone, key, value);
    return read_mode(&mode, arena, alone, key, err);
}

static bool is_sorted_by(const bergy_sort_order *order, int32_t field_id)
{
    for (size_t i = 0; order && i < order->field_count; i++) {
        bergy_transform_kind kind = order->fields[i].transform.kind;
        if (order->fields[i].source_id == field_id && kind != BERGY_TRANSFORM_BUCKET &&
            kind != BERGY_TRANSFORM_VOID)
            return true;
    }
    return false;
}

bergy_status bergy_metrics_new(const bergy_metrics **out, bergy_arena *arena,
                               const bergy_type *columns, const bergy_sort_order *order,
                               const bergy_json *properties, bergy_error *err)
{
    int64_t inferred;
    BERGY_TRY(bergy_property_int(&inferred, properties, PREFIX "max-inferred-column-defaults",
                                 INFERRED_COLUMNS_DEFAULT, 0, err));
    bergy_metrics *metrics = BERGY_NEW(arena, bergy_metrics);
    metrics->leaves.arena = arena;
    add_leaves(&metrics->leaves, columns, "", false);
    for (size_t i = 0; i < metrics->leaves.entries.count; i++) {
        leaf *column = metrics->leaves.entries.items[i].value;
        column->mode = (int64_t)i < inferred ? MODE_DEFAULT : MODE_NONE;
        BERGY_TRY(read_mode(&column->mode, arena, properties, PREFIX "default", err));
        if (column->mode <= MODE_COUNTS && is_sorted_by(order, column->field->id))
            column->mode = MODE_DEFAULT;
        if (column->field->id >= RESERVED_ID_START)
            column->mode = MODE_FULL;
        const char *key = bergy_text_format(arena, PREFIX "column.%s", column->name);
        BERGY_TRY(read_mode(&column->mode, arena, properties, key, err));
    }
    *out = metrics;
    return BERGY_OK;
}

static bool is_continuation(uint8_t byte)
{
    return (byte & 0xc0) == 0x80;
}

static size_t prefix_size(bergy_bytes value, bool is_text, int64_t length)
{
    size_t size = 0;
    for (; length > 0 && size < value.size; length--) {
        size++;
        while (is_text && size < value.size && is_continuation(value.data[size]))
            size++;
    }
    return size;
}

/* A copy of at most `length` code points, or bytes, that is not above `value`. */
static bergy_bytes bound_lower(bergy_arena *arena, bergy_bytes value, bool is_text, int64_t length)
{
    return bergy_bytes_copy(arena, (bergy_bytes){value.data, prefix_size(value, is_text, length)});
}

/* The same, not below `value`. Its data is NULL if there is none. */
static bergy_bytes bound_upper(bergy_arena *arena, bergy_bytes value, bool is_text, int64_t length)
{
    size_t end = prefix_size(value, is_text, length);
    if (end == value.size)
        return bergy_bytes_copy(arena, value);
    /* Raise the last unit that can be raised, and drop those after it. */
    while (end > 0) {
        size_t start = end - 1;
        while (is_text && start > 0 && is_continuation(value.data[start]))
            start--;
        uint32_t unit = value.data[start];
        if (is_text && !bergy_utf8_decode(&unit, (bergy_bytes){value.data + start, end - start}))
            break;
        end = start;
        if (unit == (is_text ? CODE_POINT_MAX : UINT8_MAX))
            continue;
        bergy_buffer bound = {.arena = arena};
        bergy_buffer_append(&bound, value.data, start);
        if (is_text)
            bergy_utf8_encode(&bound, unit + 1 == SURROGATE_FIRST ? SURROGATE_LAST + 1 : unit + 1);
        else
            bergy_buffer_put(&bound, (uint8_t)(unit + 1));
        return bergy_buffer_bytes(&bound);
    }
    return (bergy_bytes){0};
}

static bool is_real(const bergy_type *type)
{
    return type->kind == BERGY_TYPE_FLOAT || type->kind == BERGY_TYPE_DOUBLE;
}

/* Parquet's plain encoding is Iceberg's, but for decimals that it keeps in integers. */
static bool decode(bergy_value *out, const bergy_type *type, bergy_parquet_type stored,
                   bergy_bytes bytes)
{
    if (!bytes.data)
        return false;
    if (type->kind != BERGY_TYPE_DECIMAL || stored > BERGY_PARQUET_INT64)
        return bergy_value_decode(out, type, bytes);
    bergy_value whole;
    if (!bergy_value_decode(&whole, bergy_type_of(BERGY_TYPE_LONG), bytes))
        return false;
    *out = (bergy_value){.unscaled = whole.integer};
    return true;
}

/* False if some row group has values but no bounds. Both are null if there are no values. */
static bool footer_range(bergy_value *min, bergy_value *max, const bergy_type *type,
                         const bergy_parquet_footer *footer, size_t column)
{
    bergy_parquet_type stored = footer->columns.items[column].type;
    *min = *max = (bergy_value){.is_null = true};
    for (size_t i = 0; i < footer->row_groups.count; i++) {
        const bergy_parquet_chunk *chunk = &footer->row_groups.items[i].chunks.items[column];
        if (chunk->null_count == chunk->value_count)
            continue;
        bergy_value low;
        bergy_value high;
        if (!decode(&low, type, stored, chunk->min) || !decode(&high, type, stored, chunk->max))
            return false;
        if (is_real(type) && (isnan(low.real) || isnan(high.real)))
            return false;
        if (min->is_null || bergy_value_compare(type, &low, min) < 0)
            *min = low;
        if (max->is_null || bergy_value_compare(type, &high, max) > 0)
            *max = high;
    }
    return true;
}

static void set_bounds(bergy_column_stats *stats, bergy_arena *arena, const leaf *column,
                       bergy_value min, bergy_value max)
{
    const bergy_type *type = column->field->type;
    bool is_text = type->kind == BERGY_TYPE_STRING;
    if (is_text || type->kind == BERGY_TYPE_BINARY) {
        stats->lower_bound = bound_lower(arena, min.bytes, is_text, column->mode);
        stats->upper_bound = bound_upper(arena, max.bytes, is_text, column->mode);
        return;
    }
    /* Iceberg puts -0 before 0, which a writer may not have told apart. */
    if (is_real(type) && min.real == 0)
        min.real = -0.0;
    if (is_real(type) && max.real == 0)
        max.real = 0.0;
    bergy_buffer both = {.arena = arena};
    bergy_value_encode(&both, type, &min);
    size_t split = both.size;
    bergy_value_encode(&both, type, &max);
    stats->lower_bound = (bergy_bytes){both.data, split};
    stats->upper_bound = (bergy_bytes){both.data + split, both.size - split};
}

static int64_t add_counts(int64_t a, int64_t b)
{
    int64_t sum;
    if (a == BERGY_ABSENT || b == BERGY_ABSENT || __builtin_add_overflow(a, b, &sum))
        return BERGY_ABSENT;
    return sum;
}

static bool has_counts(const leaf *column)
{
    return !column->repeated && column->field->type->kind != BERGY_TYPE_VARIANT;
}

static bergy_column_stats count_column(const leaf *column, const bergy_parquet_footer *footer,
                                       size_t index)
{
    bergy_column_stats stats = {.field_id = column->field->id};
    for (size_t i = 0; i < footer->row_groups.count; i++) {
        const bergy_parquet_chunk *chunk = &footer->row_groups.items[i].chunks.items[index];
        bool all_null = chunk->null_count == chunk->value_count;
        stats.size_bytes = add_counts(stats.size_bytes, chunk->size_bytes);
        stats.value_count = add_counts(stats.value_count, chunk->value_count);
        stats.null_count = add_counts(stats.null_count, chunk->null_count);
        stats.nan_count = add_counts(stats.nan_count, all_null ? 0 : chunk->nan_count);
    }
    if (!has_counts(column))
        stats.value_count = stats.null_count = BERGY_ABSENT;
    if (!has_counts(column) || !is_real(column->field->type))
        stats.nan_count = BERGY_ABSENT;
    return stats;
}

static void set_split_offsets(bergy_data_file *file, bergy_arena *arena,
                              const bergy_parquet_footer *footer)
{
    int64_t *offsets = BERGY_NEW_ARRAY(arena, int64_t, footer->row_groups.count);
    for (size_t i = 0; i < footer->row_groups.count; i++) {
        offsets[i] = footer->row_groups.items[i].chunks.items[0].offset;
        if (i > 0 && offsets[i] <= offsets[i - 1])
            return;
    }
    file->split_offsets = offsets;
    file->split_offset_count = footer->row_groups.count;
}

bergy_status bergy_metrics_describe(bergy_data_file *file, bergy_arena *arena,
                                    const bergy_metrics *metrics,
                                    const bergy_parquet_footer *footer,
                                    const bergy_range_finder *finder, bergy_error *err)
{
    bergy_column_stats *all = BERGY_NEW_ARRAY(arena, bergy_column_stats, footer->columns.count);
    size_t count = 0;
    for (size_t i = 0; i < footer->columns.count; i++) {
        int32_t id = (int32_t)footer->columns.items[i].field_id;
        const leaf *column = bergy_map_get(&metrics->leaves, BERGY_KEY(id));
        if (!column || column->mode == MODE_NONE)
            continue;
        bergy_column_stats stats = count_column(column, footer, i);
        if (count > 0 && all[count - 1].field_id == id) { /* A variant's second part. */
            all[count - 1].size_bytes = add_counts(all[count - 1].size_bytes, stats.size_bytes);
            continue;
        }
        if (has_counts(column) && column->mode != MODE_COUNTS) {
            bergy_value min;
            bergy_value max;
            if (!footer_range(&min, &max, column->field->type, footer, i)) {
                min.is_null = max.is_null = true;
                if (finder)
                    BERGY_TRY(finder->find(&min, &max, column->field, finder->context, err));
            }
            if (!min.is_null && !max.is_null)
                set_bounds(&stats, arena, column, min, max);
        }
        all[count++] = stats;
    }
    file->record_count = footer->row_count;
    file->stats = all;
    file->stats_count = count;
    set_split_offsets(file, arena, footer);
    return BERGY_OK;
}
