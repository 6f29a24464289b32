#include "table/compatible.h"

static const bergy_field *own_field(const bergy_type *type, int32_t id)
{
    for (size_t i = 0; i < type->field_count; i++) {
        if (type->fields[i].id == id)
            return &type->fields[i];
    }
    return NULL;
}

/* A field of `now` that values of `written` cannot fill, or NULL. */
static const bergy_field *find_misfit(const bergy_type *written, const bergy_type *now, int version)
{
    for (size_t i = 0; i < now->field_count; i++) {
        const bergy_field *field = &now->fields[i];
        const bergy_field *old = own_field(written, field->id);
        if (field->required && (old ? !old->required : !field->initial_default))
            return field;
        if (!old)
            continue;
        if (bergy_type_is_nested(field->type) && field->type->kind == old->type->kind) {
            const bergy_field *inner = find_misfit(old->type, field->type, version);
            if (inner)
                return inner;
        } else if (!bergy_type_equal(old->type, field->type) &&
                   !bergy_type_promotes(old->type, field->type, version)) {
            return field;
        }
    }
    return NULL;
}

static bool had_schema(const bergy_metadata *metadata, const bergy_schema *schema)
{
    for (size_t i = 0; i < metadata->schema_count; i++) {
        if (bergy_type_equal(metadata->schemas[i]->root, schema->root))
            return true;
    }
    return false;
}

/*
 * Metadata does not record a replacement. It shows as the loss of every column, or of some together
 * with the branch's history.
 */
static bool is_replaced(const bergy_metadata *written, const bergy_snapshot *written_head,
                        const bergy_metadata *base, const bergy_snapshot *base_head)
{
    const bergy_type *columns = written->schema->root;
    size_t lost = 0;
    for (size_t i = 0; i < columns->field_count; i++)
        lost += !own_field(base->schema->root, columns->fields[i].id);
    if (lost == 0)
        return false;
    return lost == columns->field_count ||
           (written_head && !bergy_metadata_is_ancestor(base, written_head->id, base_head));
}

bergy_status bergy_compatible_table(const bergy_metadata *written,
                                    const bergy_snapshot *written_head, const bergy_metadata *base,
                                    const bergy_snapshot *base_head, bergy_error *err)
{
    if (written->uuid && !bergy_text_equal_folded(written->uuid, base->uuid))
        return bergy_fail(err, BERGY_CONFLICT, "the table was replaced during the write");
    if (bergy_type_equal(written->schema->root, base->schema->root))
        return BERGY_OK;
    if (!had_schema(base, written->schema) || is_replaced(written, written_head, base, base_head))
        return bergy_fail(err, BERGY_CONFLICT, "the table was replaced during the write");
    const bergy_field *misfit =
        find_misfit(written->schema->root, base->schema->root, base->format_version);
    if (misfit)
        return bergy_fail(err, BERGY_CONFLICT,
                          "column \"%s\" changed during the write, and the rows may not fit it",
                          misfit->name);
    return BERGY_OK;
}

/* Names do not count: a manifest's partition values are found by id. */
static bool partitions_alike(const bergy_spec *a, const bergy_spec *b)
{
    if (a->field_count != b->field_count)
        return false;
    for (size_t i = 0; i < a->field_count; i++) {
        if (a->fields[i].field_id != b->fields[i].field_id ||
            a->fields[i].source_id != b->fields[i].source_id ||
            !bergy_transform_equal(a->fields[i].transform, b->fields[i].transform))
            return false;
    }
    return true;
}

bergy_status bergy_compatible_spec(const bergy_metadata *written, const bergy_metadata *base,
                                   int32_t spec_id, bergy_error *err)
{
    const bergy_spec *old = bergy_metadata_spec(written, spec_id);
    const bergy_spec *spec = bergy_metadata_spec(base, spec_id);
    if (!spec || (old && !partitions_alike(old, spec)))
        return bergy_fail(err, BERGY_CONFLICT, "partition spec %d changed during the write",
                          spec_id);
    return BERGY_OK;
}
