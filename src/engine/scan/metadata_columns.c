#include "engine/scan/metadata_columns.h"

#include "base/text.h"
#include "engine/partition_column.h"
#include "engine/quote.h"

static const char *const NAMES[] = {
    "_file", "_pos", "_partition", "_spec_id", "_row_id", "_last_updated_sequence_number", "_task",
};

const char *bergy_scan_column_name(unsigned column)
{
    assert(column > 0 && column <= BERGY_SCAN_TASK);
    return NAMES[__builtin_ctz(column)];
}

unsigned bergy_scan_column_named(const char *name)
{
    for (unsigned column = 1; column < BERGY_SCAN_TASK; column <<= 1) {
        if (bergy_text_equal_folded(name, bergy_scan_column_name(column)))
            return column;
    }
    return 0;
}

/* SQL has no struct without fields, so the partition of a table that never had one is null. */
static bergy_status partition_type(const bergy_type **out, bergy_arena *arena,
                                   const bergy_metadata *metadata, bergy_error *err)
{
    assert(metadata);
    bergy_field column;
    BERGY_TRY(bergy_partition_column(&column, arena, metadata, err));
    *out = column.type->field_count > 0 ? column.type : bergy_type_of(BERGY_TYPE_UNKNOWN);
    return BERGY_OK;
}

bergy_status bergy_metadata_column_field(bergy_field *out, bergy_arena *arena, unsigned column,
                                         const bergy_metadata *metadata, bergy_error *err)
{
    *out = (bergy_field){0, bergy_scan_column_name(column), bergy_type_of(BERGY_TYPE_LONG)};
    if (column == BERGY_SCAN_FILE)
        out->type = bergy_type_of(BERGY_TYPE_STRING);
    else if (column == BERGY_SCAN_SPEC_ID)
        out->type = bergy_type_of(BERGY_TYPE_INT);
    else if (column == BERGY_SCAN_ROW_ID)
        out->id = BERGY_FIELD_ID_ROW_ID;
    else if (column == BERGY_SCAN_LAST_UPDATED_SEQUENCE_NUMBER)
        out->id = BERGY_FIELD_ID_LAST_UPDATED_SEQUENCE_NUMBER;
    else if (column == BERGY_SCAN_PARTITION)
        return partition_type(&out->type, arena, metadata, err);
    return BERGY_OK;
}

const bergy_type *bergy_scan_type_with_lineage(bergy_arena *arena, const bergy_type *columns)
{
    size_t count = columns->field_count;
    bergy_field *fields = BERGY_NEW_ARRAY(arena, bergy_field, count + 2);
    for (size_t i = 0; i < count; i++)
        fields[i] = columns->fields[i];
    bergy_error unused; /* Only _partition can fail. */
    bergy_metadata_column_field(&fields[count], arena, BERGY_SCAN_ROW_ID, NULL, &unused);
    bergy_metadata_column_field(&fields[count + 1], arena, BERGY_SCAN_LAST_UPDATED_SEQUENCE_NUMBER,
                                NULL, &unused);
    return bergy_type_nested(arena, BERGY_TYPE_STRUCT, fields, count + 2);
}

/* A file with no first row id is from before v3, and its rows have no lineage yet. */
static bergy_cell cell_of(unsigned column, const bergy_plan *plan, const bergy_task *task)
{
    switch (column) {
    case BERGY_SCAN_FILE:
        return bergy_cell_text(task->file.path);
    case BERGY_SCAN_SPEC_ID:
        return bergy_cell_integer(task->file.spec_id);
    case BERGY_SCAN_ROW_ID:
        return bergy_cell_optional(task->file.first_row_id);
    case BERGY_SCAN_LAST_UPDATED_SEQUENCE_NUMBER:
        return task->file.first_row_id < 0 ? bergy_cell_null()
                                           : bergy_cell_integer(task->sequence_number);
    case BERGY_SCAN_TASK:
        return bergy_cell_integer(task - plan->tasks.items);
    default:
        return bergy_cell_null();
    }
}

const char *bergy_metadata_column_sql(bergy_arena *arena, unsigned column, const bergy_type *type,
                                      const bergy_metadata *metadata, const bergy_plan *plan,
                                      const bergy_relation *relation)
{
    if (column == BERGY_SCAN_POS)
        return "file_row_number";
    bergy_cell *cells = BERGY_NEW_ARRAY(arena, bergy_cell, relation->tasks.count);
    for (size_t i = 0; i < relation->tasks.count; i++) {
        const bergy_task *task = relation->tasks.items[i];
        cells[i] = type->kind == BERGY_TYPE_STRUCT
                       ? bergy_partition_cell(arena, metadata, type, &task->file)
                       : cell_of(column, plan, task);
    }
    const char *value = bergy_relation_constant(arena, type, cells, relation->tasks.count);
    return column == BERGY_SCAN_ROW_ID ? bergy_quote_text(arena, "(%s + file_row_number)", value)
                                       : value;
}
