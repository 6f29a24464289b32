#include "engine/adopt.h"

#include <inttypes.h>

#include "engine/scan/projection.h"
#include "engine/scan/stored.h"
#include "format/column_properties.h"
#include "format/parquet_fit.h"
#include "table/footer.h"

enum {
    UNIT_RATIO = 1000 /* Between one bergy_parquet_unit and the next. */
};

/** The work on one file. */
typedef struct survey {
    const bergy_adopter *adopter;
    bergy_arena *arena;
    bergy_parquet_footer footer; /* It is given the table's field ids, and bounds in its units. */
    size_t next_column;
    bergy_error *err;
} survey;

bergy_status bergy_adopter_init(bergy_adopter *out, bergy_arena *arena, bergy_io *io,
                                const bergy_metadata *metadata, const bergy_name_mapping *mapping,
                                bergy_error *err)
{
    const bergy_type *columns = metadata->schema->root;
    bergy_json *everything = bergy_json_object(arena);
    bergy_json_set_string(everything, "write.metadata.metrics.default", "full");
    *out = (bergy_adopter){io, metadata, mapping};
    BERGY_TRY(bergy_metrics_new(&out->full, arena, columns, NULL, everything, err));
    return bergy_metrics_new(&out->kept, arena, columns, metadata->sort_order, metadata->properties,
                             err);
}

static bergy_status misfit(const survey *self, int32_t id, const char *fault)
{
    const bergy_schema *schema = self->adopter->metadata->schema;
    return bergy_fail(self->err, BERGY_INVALID, "\"%s\" %s",
                      bergy_schema_field_name(self->arena, schema, id), fault);
}

/* A finer unit is rounded down, as a scan does it. Absent if the result does not fit. */
static bergy_bytes convert_bound(bergy_arena *arena, bergy_bytes bound, bergy_parquet_unit from,
                                 bergy_parquet_unit to)
{
    const bergy_type *type = bergy_type_of(BERGY_TYPE_LONG);
    bergy_value value;
    if (!bound.data || !bergy_value_decode(&value, type, bound))
        return (bergy_bytes){0};
    for (; from > to; from--)
        value.integer = value.integer / UNIT_RATIO - (value.integer % UNIT_RATIO < 0);
    for (; from < to; from++) {
        if (__builtin_mul_overflow(value.integer, UNIT_RATIO, &value.integer))
            return (bergy_bytes){0};
    }
    bergy_buffer converted = {.arena = arena};
    bergy_value_encode(&converted, type, &value);
    return bergy_buffer_bytes(&converted);
}

/* Give the field the next of the footer's columns, which are the leaves in order. */
static bergy_status take_columns(survey *self, const bergy_parquet_node *node,
                                 const bergy_field *field, bergy_parquet_fit fit)
{
    for (size_t i = 0; i < node->child_count; i++)
        BERGY_TRY(take_columns(self, &node->children[i], field, fit));
    if (node->is_group)
        return BERGY_OK;
    size_t column = self->next_column++;
    if (column >= self->footer.columns.count)
        return bergy_fail(self->err, BERGY_CORRUPT, "its Parquet footer is damaged");
    self->footer.columns.items[column].field_id = field->id;
    bergy_parquet_unit unit = bergy_parquet_unit_of(field->type);
    for (size_t i = 0; i < self->footer.row_groups.count; i++) {
        bergy_parquet_chunk *chunk = &self->footer.row_groups.items[i].chunks.items[column];
        if (node->annotation == BERGY_PARQUET_NULL)
            chunk->null_count = chunk->value_count;
        if (fit == BERGY_FIT_UNORDERED) {
            chunk->min = chunk->max = (bergy_bytes){0};
        } else if (fit == BERGY_FIT_LEGACY && unit != BERGY_PARQUET_NO_UNIT) {
            chunk->min = convert_bound(self->arena, chunk->min, node->time_unit, unit);
            chunk->max = convert_bound(self->arena, chunk->max, node->time_unit, unit);
        }
    }
    return BERGY_OK;
}

static bergy_status refuse_stranger(const survey *self, const char *name, const bergy_type *type)
{
    const char **names = BERGY_NEW_ARRAY(self->arena, const char *, type->field_count);
    for (size_t i = 0; i < type->field_count; i++) {
        names[i] = type->fields[i].name;
        if (bergy_text_equal(names[i], name))
            return misfit(self, type->fields[i].id,
                          "is another field, or none, by the table's property "
                          "\"" BERGY_NAME_MAPPING_PROPERTY "\"");
    }
    bergy_error_set(self->err, BERGY_INVALID, "the table has no field \"%s\"", name);
    return bergy_suggest(self->err, name, names, type->field_count);
}

static bergy_status place_field(survey *self, const bergy_stored_field *stored,
                                const bergy_field *field, const bergy_name_mapping *mapping);

/* Readers go by a file's own ids where it has them, so those must agree with its names. */
static bergy_status place_members(survey *self, const bergy_stored_field *group,
                                  const bergy_type *type, const bergy_name_mapping *mapping)
{
    bool *is_placed = BERGY_NEW_ARRAY(self->arena, bool, type->field_count);
    for (size_t i = 0; i < group->field_count; i++) {
        const bergy_stored_field *stored = &group->fields[i];
        const char *name =
            type->kind == BERGY_TYPE_STRUCT ? stored->node->name : type->fields[i].name;
        bergy_mapped_field mapped = bergy_name_mapping_find(mapping, name);
        size_t at = 0;
        while (at < type->field_count && type->fields[at].id != mapped.id)
            at++;
        if (at == type->field_count)
            return refuse_stranger(self, name, type);
        const bergy_field *field = &type->fields[at];
        if (stored->id != field->id)
            return misfit(self, field->id,
                          bergy_text_format(self->arena,
                                            "has the field id %" PRId64 " in the file, but %" PRId32
                                            " in the table",
                                            stored->id, field->id));
        if (is_placed[at])
            return misfit(self, field->id, "is stored twice");
        is_placed[at] = true;
        BERGY_TRY(place_field(self, stored, field, mapped.fields));
    }
    return BERGY_OK;
}

static bergy_status place_field(survey *self, const bergy_stored_field *stored,
                                const bergy_field *field, const bergy_name_mapping *mapping)
{
    bergy_type_kind kind = field->type->kind;
    if ((stored->kind == BERGY_STORED_STRUCT && kind == BERGY_TYPE_STRUCT) ||
        (stored->kind == BERGY_STORED_LIST && kind == BERGY_TYPE_LIST) ||
        (stored->kind == BERGY_STORED_MAP && kind == BERGY_TYPE_MAP))
        return place_members(self, stored, field->type, mapping);
    bergy_parquet_fit fit = BERGY_FIT_NONE;
    if (stored->kind == BERGY_STORED_PRIMITIVE)
        fit = bergy_parquet_fit_of(stored->node, field->type);
    if (stored->kind == BERGY_STORED_VARIANT && kind == BERGY_TYPE_VARIANT)
        fit = BERGY_FIT_UNORDERED;
    if (fit == BERGY_FIT_NONE)
        return misfit(self, field->id,
                      bergy_text_format(self->arena, "is stored as another type than %s",
                                        bergy_type_name(self->arena, field->type)));
    return take_columns(self, stored->node, field, fit);
}

/* A null count takes in the nulls of the structs above, so it tells only if those are required. */
static bergy_status check_nulls(const survey *self, const bergy_data_file *facts,
                                const bergy_spec *spec, const bergy_type *type)
{
    for (size_t i = 0; type->kind == BERGY_TYPE_STRUCT && i < type->field_count; i++) {
        const bergy_field *field = &type->fields[i];
        if (!field->required)
            continue;
        const bergy_column_stats *stats = bergy_data_file_stats(facts, field->id);
        ptrdiff_t index = bergy_projection_identity_index(spec, field->id);
        if ((stats && stats->null_count > 0) || (index >= 0 && facts->partition[index].is_null))
            return misfit(self, field->id, "is required, but has nulls");
        BERGY_TRY(check_nulls(self, facts, spec, field->type));
    }
    return BERGY_OK;
}

static bool bound_differs(bergy_bytes bound, const bergy_type *type, const bergy_value *value)
{
    bergy_value decoded;
    if (!bound.data || !bergy_value_decode(&decoded, type, bound))
        return false;
    if (!value->is_null && (type->kind == BERGY_TYPE_FLOAT || type->kind == BERGY_TYPE_DOUBLE))
        return decoded.real != value->real;
    return bergy_value_compare(type, &decoded, value) != 0;
}

/* Readers take the folder's value, even where the file has that column too. */
static bergy_status check_partition(const survey *self, const bergy_data_file *facts,
                                    const bergy_spec *spec)
{
    for (size_t i = 0; i < spec->field_count; i++) {
        int32_t id = spec->fields[i].source_id;
        const bergy_column_stats *stats = bergy_data_file_stats(facts, id);
        if (!stats || spec->fields[i].transform.kind != BERGY_TRANSFORM_IDENTITY)
            continue;
        const bergy_type *type = bergy_schema_field(self->adopter->metadata->schema, id)->type;
        const bergy_value *value = &facts->partition[i];
        int64_t nulls = value->is_null ? stats->value_count : 0;
        if ((stats->null_count != BERGY_ABSENT && stats->null_count != nulls) ||
            bound_differs(stats->lower_bound, type, value) ||
            bound_differs(stats->upper_bound, type, value))
            return misfit(self, id, "has other values in the file than in its folder's name");
    }
    return BERGY_OK;
}

static bergy_status describe(bergy_data_file *file, bergy_arena *arena, survey *self)
{
    const bergy_adopter *adopter = self->adopter;
    const bergy_schema *schema = adopter->metadata->schema;
    const bergy_spec *spec = bergy_metadata_spec(adopter->metadata, file->spec_id);
    bergy_arena *scratch = self->arena;
    bergy_error *err = self->err;
    bergy_bytes bytes;
    bergy_parquet_outline outline;
    bergy_parquet_node root;
    bergy_stored_schema stored;
    BERGY_TRY(bergy_footer_read(&bytes, &file->size_bytes, scratch, adopter->io, file->path, err));
    BERGY_TRY(bergy_parquet_footer_decode(&self->footer, scratch, bytes, err));
    BERGY_TRY(bergy_parquet_outline_decode(&outline, bytes, err));
    BERGY_TRY(bergy_parquet_schema_decode(&root, scratch, &outline, err));
    BERGY_TRY(bergy_stored_schema_make(&stored, scratch, &root, adopter->mapping, err));
    BERGY_TRY(place_members(self, &stored.root, schema->root, adopter->mapping));

    /* Whatever a scan would refuse, such as a missing required field, is refused now. */
    bergy_projection projection;
    bergy_projection_request asked = {schema, &root, spec, adopter->mapping};
    BERGY_TRY(bergy_projection_make(&projection, scratch, &asked, err));

    bergy_data_file facts = *file;
    BERGY_TRY(bergy_metrics_describe(&facts, scratch, adopter->full, &self->footer, NULL, err));
    BERGY_TRY(check_nulls(self, &facts, spec, schema->root));
    BERGY_TRY(check_partition(self, &facts, spec));
    return bergy_metrics_describe(file, arena, adopter->kept, &self->footer, NULL, err);
}

bergy_status bergy_adopter_describe(bergy_data_file *file, bergy_arena *arena,
                                    const bergy_adopter *adopter, bergy_error *err)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_status status = describe(file, arena, &(survey){adopter, &scratch, .err = err});
    bergy_arena_release(&scratch);
    return status == BERGY_OK ? BERGY_OK : bergy_wrap(err, "adding \"%s\"", file->path);
}
