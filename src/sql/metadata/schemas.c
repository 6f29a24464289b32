/* t.schemas: the columns of every schema that the table has had. */
#include "sql/metadata/tables.h"

enum {
    COLUMN_FIELD_ID = 3,
    COLUMN_NAME,
    COLUMN_TYPE,
    COLUMN_REQUIRED,
    COLUMN_COMMENT,
    COLUMN_COUNT,
};

static bergy_cell first_written(const bergy_metadata *metadata, const bergy_schema *schema)
{
    const bergy_snapshot *first = NULL;
    for (size_t i = 0; i < metadata->snapshot_count; i++) {
        const bergy_snapshot *each = &metadata->snapshots[i];
        if (each->schema_id == schema->id && (!first || each->timestamp_ms < first->timestamp_ms))
            first = each;
    }
    return first ? bergy_cell_time_ms(first->timestamp_ms) : bergy_cell_null();
}

static void add_columns(bergy_values *out, const bergy_metadata *metadata,
                        const bergy_schema *schema)
{
    bergy_cell row[COLUMN_COUNT] = {
        bergy_cell_integer(schema->id),
        bergy_cell_integer(schema->id == metadata->schema->id),
        first_written(metadata, schema),
    };
    for (size_t i = 0; i < schema->root->field_count; i++) {
        const bergy_field *field = &schema->root->fields[i];
        row[COLUMN_FIELD_ID] = bergy_cell_integer(field->id);
        row[COLUMN_NAME] = bergy_cell_text(field->name);
        row[COLUMN_TYPE] = bergy_cell_text(bergy_type_name(out->arena, field->type));
        row[COLUMN_REQUIRED] = bergy_cell_integer(field->required);
        row[COLUMN_COMMENT] = bergy_cell_text(field->doc);
        bergy_values_add(out, row);
    }
}

bergy_status bergy_make_schemas(bergy_values **out, const bergy_subject *subject, bergy_error *err)
{
    const bergy_field columns[COLUMN_COUNT] = {
        BERGY_COLUMN("schema_id", INT),
        BERGY_COLUMN("is_current", BOOLEAN),
        BERGY_COLUMN("first_written_at", TIMESTAMPTZ),
        BERGY_COLUMN("field_id", INT),
        BERGY_COLUMN("name", STRING),
        BERGY_COLUMN("type", STRING),
        BERGY_COLUMN("required", BOOLEAN),
        BERGY_COLUMN("comment", STRING),
    };
    (void)err;
    *out = bergy_values_new(subject->arena, columns, COLUMN_COUNT);
    for (size_t i = 0; i < subject->metadata->schema_count; i++)
        add_columns(*out, subject->metadata, subject->metadata->schemas[i]);
    return BERGY_OK;
}
