#include "sql/metadata/metrics.h"

#include <stdlib.h>
#include <string.h>

/* Borrows a bound from `stats`. */
static bergy_cell stored_metric(const bergy_column_stats *stats, bergy_metric metric)
{
    switch (metric) {
    case BERGY_METRIC_SIZE:
        return bergy_cell_optional(stats->size_bytes);
    case BERGY_METRIC_VALUE_COUNT:
        return bergy_cell_optional(stats->value_count);
    case BERGY_METRIC_NULL_COUNT:
        return bergy_cell_optional(stats->null_count);
    case BERGY_METRIC_NAN_COUNT:
        return bergy_cell_optional(stats->nan_count);
    case BERGY_METRIC_LOWER_BOUND:
        return bergy_cell_bytes(stats->lower_bound);
    default:
        return bergy_cell_bytes(stats->upper_bound);
    }
}

bergy_cell bergy_metric_map_cell(bergy_arena *arena, const bergy_data_file *file,
                                 bergy_metric metric)
{
    size_t present = 0;
    for (size_t i = 0; i < file->stats_count; i++)
        present += !stored_metric(&file->stats[i], metric).value.is_null;
    if (present == 0)
        return bergy_cell_null();

    bergy_cell *items = BERGY_NEW_ARRAY(arena, bergy_cell, 2 * present);
    size_t count = 0;
    for (size_t i = 0; i < file->stats_count; i++) {
        bergy_cell cell = stored_metric(&file->stats[i], metric);
        if (cell.value.is_null)
            continue;
        if (metric >= BERGY_METRIC_LOWER_BOUND)
            cell.value.bytes = bergy_bytes_copy(arena, cell.value.bytes);
        items[count++] = bergy_cell_integer(file->stats[i].field_id);
        items[count++] = cell;
    }
    return (bergy_cell){.items = items, .count = count};
}

/* The bounds of a shape are corners, not shapes, so they stay as they are stored. */
static const bergy_type *bound_type(const bergy_type *type)
{
    bool is_shape = type->kind == BERGY_TYPE_GEOMETRY || type->kind == BERGY_TYPE_GEOGRAPHY;
    return is_shape ? bergy_type_of(BERGY_TYPE_BINARY) : type;
}

static bergy_field metrics_of(bergy_arena *arena, const char *name, const bergy_field *field)
{
    const bergy_field metrics[BERGY_METRIC_COUNT] = {
        BERGY_COLUMN("column_size", LONG),
        BERGY_COLUMN("value_count", LONG),
        BERGY_COLUMN("null_value_count", LONG),
        BERGY_COLUMN("nan_value_count", LONG),
        {.name = "lower_bound", .type = bound_type(field->type)},
        {.name = "upper_bound", .type = bound_type(field->type)},
    };
    bergy_field column = bergy_column_struct(arena, name, metrics, BERGY_METRIC_COUNT);
    column.id = field->id;
    return column;
}

static void add_primitives(bergy_fields *out, bergy_arena *arena, const char *parent,
                           const bergy_type *type)
{
    for (size_t i = 0; i < type->field_count; i++) {
        const bergy_field *field = &type->fields[i];
        const char *name =
            parent ? bergy_text_format(arena, "%s.%s", parent, field->name) : field->name;
        if (bergy_type_is_nested(field->type))
            add_primitives(out, arena, name, field->type);
        else if (field->type->kind != BERGY_TYPE_VARIANT)
            BERGY_PUSH(arena, out, metrics_of(arena, name, field));
    }
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const bergy_field *)a)->name, ((const bergy_field *)b)->name);
}

bergy_field bergy_readable_metrics_column(bergy_arena *arena, const bergy_schema *schema)
{
    bergy_fields fields = {0};
    add_primitives(&fields, arena, NULL, schema->root);
    if (fields.count > 0)
        qsort(fields.items, fields.count, sizeof *fields.items, compare_names);
    return bergy_column_struct(arena, "readable_metrics", fields.items, fields.count);
}

static bergy_cell readable_bound(bergy_arena *arena, const bergy_type *type, bergy_bytes bytes)
{
    bergy_value value;
    if (!bergy_value_decode(&value, type, bytes))
        return bergy_cell_null();
    /* Some writers cut a string's bound inside a character. */
    if (type->kind == BERGY_TYPE_STRING && !bergy_utf8_is_valid(bytes))
        return bergy_cell_null();
    return bergy_cell_of(bergy_value_copy(arena, type, &value));
}

bergy_cell bergy_readable_metrics_cell(bergy_arena *arena, const bergy_type *type,
                                       const bergy_data_file *file)
{
    bergy_cell *items = BERGY_NEW_ARRAY(arena, bergy_cell, type->field_count);
    for (size_t i = 0; i < type->field_count; i++) {
        const bergy_column_stats *stats = bergy_data_file_stats(file, type->fields[i].id);
        bergy_cell cells[BERGY_METRIC_COUNT];
        for (bergy_metric metric = 0; metric < BERGY_METRIC_COUNT; metric++) {
            cells[metric] = stats ? stored_metric(stats, metric) : bergy_cell_null();
            if (metric >= BERGY_METRIC_LOWER_BOUND && !cells[metric].value.is_null)
                cells[metric] = readable_bound(arena, type->fields[i].type->fields[metric].type,
                                               cells[metric].value.bytes);
        }
        items[i] = bergy_cell_nested(arena, cells, BERGY_METRIC_COUNT);
    }
    return (bergy_cell){.items = items, .count = type->field_count};
}
