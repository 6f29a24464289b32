#include "format/spec_update.h"

#include <string.h>

#include "base/text.h"
#include "format/schema_update.h"

bergy_spec_update bergy_spec_update_begin_new(bergy_arena *arena, const bergy_schema *schema)
{
    return (bergy_spec_update){arena, NULL, schema,
                               .last_field_id = BERGY_PARTITION_FIELD_ID_START - 1};
}

bergy_spec_update bergy_spec_update_begin(bergy_arena *arena, const bergy_metadata *base)
{
    bergy_spec_update update = {arena, base, base->schema,
                                .last_field_id = base->last_partition_id};

    for (size_t i = 0; i < base->spec->field_count; i++)
        BERGY_PUSH(arena, &update.fields, base->spec->fields[i]);
    return update;
}

static bool is_v1(const bergy_spec_update *update)
{
    return update->base && update->base->format_version == 1;
}

static bool computes(const bergy_partition_field *field, int32_t source_id,
                     bergy_transform transform)
{
    return field->source_id == source_id && bergy_transform_equal(field->transform, transform);
}

ptrdiff_t bergy_spec_update_find(const bergy_spec_update *update, int32_t source_id,
                                 bergy_transform transform)
{
    for (size_t i = 0; i < update->fields.count; i++) {
        if (computes(&update->fields.items[i], source_id, transform))
            return (ptrdiff_t)i;
    }
    return -1;
}

ptrdiff_t bergy_spec_update_find_named(const bergy_spec_update *update, const char *name)
{
    ptrdiff_t folded = -1;

    for (size_t i = 0; i < update->fields.count; i++) {
        if (strcmp(update->fields.items[i].name, name) == 0)
            return (ptrdiff_t)i;
        if (folded < 0 && bergy_text_equal_folded(update->fields.items[i].name, name))
            folded = (ptrdiff_t)i;
    }
    return folded;
}

const char *bergy_partition_default_name(bergy_arena *arena, const char *column,
                                         bergy_transform transform)
{
    static const char *const SUFFIXES[] = {
        [BERGY_TRANSFORM_IDENTITY] = "",        [BERGY_TRANSFORM_BUCKET] = "_bucket",
        [BERGY_TRANSFORM_TRUNCATE] = "_trunc",  [BERGY_TRANSFORM_YEAR] = "_year",
        [BERGY_TRANSFORM_MONTH] = "_month",     [BERGY_TRANSFORM_DAY] = "_day",
        [BERGY_TRANSFORM_HOUR] = "_hour",       [BERGY_TRANSFORM_VOID] = "_null",
        [BERGY_TRANSFORM_UNKNOWN] = "_unknown",
    };
    return bergy_text_format(arena, "%s%s", column, SUFFIXES[transform.kind]);
}

/* As in Iceberg's Java library, only a field added later has its parameter in its name. */
static const char *choose_name(const bergy_spec_update *update, const bergy_partition_field *field)
{
    const char *column = bergy_schema_field_name(update->arena, update->schema, field->source_id);
    const char *name = bergy_partition_default_name(update->arena, column, field->transform);
    bool has_parameter = field->transform.kind == BERGY_TRANSFORM_BUCKET ||
                         field->transform.kind == BERGY_TRANSFORM_TRUNCATE;

    if (has_parameter && (update->base || bergy_spec_update_find_named(update, name) >= 0))
        return bergy_text_format(update->arena, "%s_%d", name, field->transform.parameter);
    return name;
}

/* The same field in an earlier spec, or NULL. */
static const bergy_partition_field *find_earlier(const bergy_spec_update *update,
                                                 const bergy_partition_field *field)
{
    if (!update->base || is_v1(update))
        return NULL;
    for (size_t i = update->base->spec_count; i-- > 0;) {
        const bergy_spec *spec = update->base->specs[i];
        for (size_t j = 0; j < spec->field_count; j++) {
            const bergy_partition_field *earlier = &spec->fields[j];
            bool in_use = false;
            /* A field dropped in format version 1 lives on as a void one, with its id. */
            for (size_t k = 0; k < update->fields.count; k++)
                in_use |= update->fields.items[k].field_id == earlier->field_id;
            if (!in_use && computes(earlier, field->source_id, field->transform))
                return earlier;
        }
    }
    return NULL;
}

/* Make sure that `field` can have its name. A void field gives its own up. */
static bergy_status claim_name(bergy_spec_update *update, const bergy_partition_field *field,
                               bergy_error *err)
{
    const bergy_field *column = bergy_type_field_named(update->schema->root, field->name);
    bool own_column = column && column->id == field->source_id &&
                      (field->transform.kind == BERGY_TRANSFORM_IDENTITY ||
                       field->transform.kind == BERGY_TRANSFORM_VOID);

    if (field->name[0] == '\0')
        return bergy_fail(err, BERGY_INVALID, "a partition field's name cannot be empty");
    if (column && !own_column)
        return bergy_fail(err, BERGY_INVALID,
                          "a partition field cannot be called \"%s\": a column has that name",
                          field->name);
    for (size_t i = 0; i < update->fields.count; i++) {
        bergy_partition_field *other = &update->fields.items[i];
        if (other->field_id == field->field_id ||
            !bergy_text_equal_folded(other->name, field->name))
            continue;
        if (other->transform.kind != BERGY_TRANSFORM_VOID)
            return bergy_fail(err, BERGY_EXISTS, "partition field \"%s\" already exists",
                              other->name);
        other->name = bergy_text_format(update->arena, "%s_%d", other->name, other->field_id);
    }
    return BERGY_OK;
}

bergy_status bergy_spec_update_add(bergy_spec_update *update, int32_t source_id,
                                   bergy_transform transform, const char *name, bergy_error *err)
{
    bergy_partition_field field = {source_id, .transform = transform};
    ptrdiff_t same = bergy_spec_update_find(update, source_id, transform);

    if (same >= 0 && transform.kind != BERGY_TRANSFORM_VOID)
        return bergy_fail(err, BERGY_EXISTS, "partition field \"%s\" already does that",
                          update->fields.items[same].name);
    if (update->last_field_id == INT32_MAX)
        return bergy_fail(err, BERGY_LIMIT, "the table has used up its partition field ids");

    const bergy_partition_field *earlier = find_earlier(update, &field);
    field.field_id = earlier ? earlier->field_id : ++update->last_field_id;
    field.name = name ? name : earlier ? earlier->name : choose_name(update, &field);
    BERGY_TRY(bergy_spec_validate(&(bergy_spec){.fields = &field, .field_count = 1}, update->schema,
                                  err));
    BERGY_TRY(claim_name(update, &field, err));
    BERGY_PUSH(update->arena, &update->fields, field);
    return BERGY_OK;
}

void bergy_spec_update_drop(bergy_spec_update *update, size_t index)
{
    bergy_partition_field *field = &update->fields.items[index];

    if (is_v1(update))
        field->transform = (bergy_transform){BERGY_TRANSFORM_VOID};
    else
        memmove(field, field + 1, (--update->fields.count - index) * sizeof *field);
}

bergy_status bergy_spec_update_rename(bergy_spec_update *update, size_t index, const char *name,
                                      bergy_error *err)
{
    bergy_partition_field field = update->fields.items[index];

    field.name = name;
    BERGY_TRY(claim_name(update, &field, err));
    update->fields.items[index] = field;
    return BERGY_OK;
}

bergy_status bergy_spec_update_assign(bergy_spec_update *update, const bergy_spec_update *wanted,
                                      bergy_error *err)
{
    bergy_arena *arena = update->arena;

    /* From format version 2 on, adding finds each old id again, and the order is the new one. */
    for (size_t i = update->fields.count; i-- > 0;) {
        const bergy_partition_field *field = &update->fields.items[i];
        if (!is_v1(update) ||
            bergy_spec_update_find(wanted, field->source_id, field->transform) < 0)
            bergy_spec_update_drop(update, i);
    }
    for (size_t i = 0; i < wanted->fields.count; i++) {
        const bergy_partition_field *field = &wanted->fields.items[i];
        const char *column = bergy_schema_field_name(arena, update->schema, field->source_id);
        const char *usual = bergy_partition_default_name(arena, column, field->transform);
        bool named = strcmp(field->name, usual) != 0;
        if (bergy_spec_update_find(update, field->source_id, field->transform) < 0)
            BERGY_TRY(bergy_spec_update_add(update, field->source_id, field->transform,
                                            named ? field->name : NULL, err));
    }
    return BERGY_OK;
}

const bergy_spec *bergy_spec_update_spec(const bergy_spec_update *update)
{
    bergy_spec *spec = BERGY_NEW(update->arena, bergy_spec);

    spec->fields = update->fields.items;
    spec->field_count = update->fields.count;
    return spec;
}

void bergy_spec_update_finish(bergy_change *change, const bergy_spec_update *update)
{
    const bergy_spec *spec = bergy_spec_update_spec(update);

    if (bergy_spec_same(spec, update->base->spec))
        return;
    bergy_change_require_definition(change, update->base);
    bergy_json_set(bergy_change_update(change, "add-spec"), "spec",
                   bergy_spec_to_json(update->arena, spec));
    bergy_json_set_int(bergy_change_update(change, "set-default-spec"), "spec-id", -1);
}
