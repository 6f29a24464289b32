/*
 * Readers prune by the bounds and the partition that we record, so a file is held to the
 * specification's own mapping of types: one in milliseconds, say, would read well and prune
 * wrongly.
 */
#include "table/external.h"

#include "base/text.h"
#include "format/metrics.h"
#include "format/parquet_fit.h"
#include "format/predicate.h"
#include "table/footer.h"

typedef struct checker {
    bergy_arena *arena;
    const bergy_metadata *metadata;
    bergy_data_file facts; /* With all statistics, whatever the table keeps. */
    bergy_error *err;
} checker;

/* The group whose children are the fields of a nested type; NULL if `node` is of another type. */
static const bergy_parquet_node *group_of(const bergy_parquet_node *node, const bergy_type *type)
{
    if (type->kind == BERGY_TYPE_STRUCT)
        return node->is_group && node->annotation == BERGY_PARQUET_PLAIN ? node : NULL;
    bool is_list = type->kind == BERGY_TYPE_LIST;
    if (node->annotation != (is_list ? BERGY_PARQUET_LIST : BERGY_PARQUET_MAP) ||
        node->child_count != 1)
        return NULL;
    const bergy_parquet_node *entry = &node->children[0];
    return entry->is_repeated && entry->child_count == type->field_count ? entry : NULL;
}

static bergy_status misfit(const checker *self, int32_t id, const char *fault)
{
    return bergy_fail(self->err, BERGY_INVALID, "\"%s\" %s",
                      bergy_schema_field_name(self->arena, self->metadata->schema, id), fault);
}

static bergy_status check_group(const checker *self, const bergy_parquet_node *group,
                                const bergy_type *type, bool is_always_there);

/* A null count takes in the nulls of the groups above, so it tells only if those have none. */
static bergy_status check_field(const checker *self, const bergy_parquet_node *node,
                                const bergy_field *field, bool is_always_there)
{
    const bergy_type *type = field->type;
    const bergy_parquet_node *group = bergy_type_is_nested(type) ? group_of(node, type) : NULL;
    bool fits = type->kind == BERGY_TYPE_VARIANT ? node->annotation == BERGY_PARQUET_VARIANT
                : bergy_type_is_nested(type)     ? group != NULL
                                             : bergy_parquet_fit_of(node, type) == BERGY_FIT_EXACT;
    if (!fits || node->is_repeated)
        return misfit(self, field->id,
                      bergy_text_format(self->arena, "is not stored as Iceberg stores %s",
                                        bergy_type_name(self->arena, type)));
    is_always_there = is_always_there && field->required;
    if (group)
        return check_group(self, group, type, is_always_there);
    const bergy_column_stats *stats = bergy_data_file_stats(&self->facts, field->id);
    if (is_always_there && stats && stats->null_count > 0)
        return misfit(self, field->id, "is required, but has nulls");
    return BERGY_OK;
}

/* A dropped field is harmless. One of an unused id would turn up in the next column to be added. */
static bergy_status check_stranger(const checker *self, const bergy_parquet_node *node)
{
    if (node->field_id == BERGY_ABSENT)
        return bergy_fail(self->err, BERGY_INVALID, "\"%s\" has no field id", node->name);
    if (node->field_id < 0 || node->field_id > self->metadata->last_column_id ||
        bergy_schema_field(self->metadata->schema, (int32_t)node->field_id))
        return bergy_fail(self->err, BERGY_INVALID,
                          "\"%s\" has the field id %lld, which the table does not have there",
                          node->name, (long long)node->field_id);
    return BERGY_OK;
}

static bergy_status check_group(const checker *self, const bergy_parquet_node *group,
                                const bergy_type *type, bool is_always_there)
{
    bool *is_found = BERGY_NEW_ARRAY(self->arena, bool, type->field_count);
    for (size_t i = 0; i < group->child_count; i++) {
        const bergy_parquet_node *node = &group->children[i];
        size_t at = 0;
        while (at < type->field_count && type->fields[at].id != node->field_id)
            at++;
        if (at == type->field_count) {
            BERGY_TRY(check_stranger(self, node));
            continue;
        }
        if (is_found[at] || (type->kind == BERGY_TYPE_MAP && at != i))
            return misfit(self, type->fields[at].id, "is stored twice, or in the wrong place");
        is_found[at] = true;
        BERGY_TRY(check_field(self, node, &type->fields[at], is_always_there));
    }
    for (size_t i = 0; i < type->field_count; i++) {
        const bergy_field *field = &type->fields[i];
        bool is_needed = field->required && !field->initial_default;
        if (!is_found[i] && (is_needed || type->kind != BERGY_TYPE_STRUCT))
            return misfit(self, field->id, "is required, but missing");
    }
    return BERGY_OK;
}

static bool bound_belongs(bergy_bytes bound, bergy_transform transform, const bergy_type *source,
                          const bergy_value *partition)
{
    bergy_value value;
    if (!bound.data || !bergy_value_decode(&value, source, bound))
        return true;
    value = bergy_transform_apply(transform, source, &value);
    const bergy_type *type = bergy_transform_result_type(transform, source);
    if (bergy_type_is_real(type) && !partition->is_null)
        return value.real == partition->real;
    return bergy_value_compare(type, &value, partition) == 0;
}

static bergy_status check_partition(const checker *self, const bergy_partition_field *field,
                                    const bergy_value *value)
{
    const bergy_schema *schema = self->metadata->schema;
    if (field->transform.kind == BERGY_TRANSFORM_VOID)
        return value->is_null ? BERGY_OK
                              : bergy_fail(self->err, BERGY_INVALID,
                                           "the partition's \"%s\" must be null", field->name);
    BERGY_TRY(bergy_transform_validate(field->transform, schema, field->source_id, self->err));
    const bergy_type *source = bergy_schema_field(schema, field->source_id)->type;
    const bergy_column_stats *stats = bergy_data_file_stats(&self->facts, field->source_id);
    if (!stats)
        return misfit(self, field->source_id, "partitions the table, but is missing");
    int64_t nulls = value->is_null ? stats->value_count : 0;
    if ((stats->null_count != BERGY_ABSENT && stats->null_count != nulls) ||
        !bound_belongs(stats->lower_bound, field->transform, source, value) ||
        !bound_belongs(stats->upper_bound, field->transform, source, value))
        return misfit(self, field->source_id, "has values outside the given partition");
    return BERGY_OK;
}

static bergy_status measure(bergy_data_file *file, bergy_arena *arena, const checker *self,
                            const bergy_parquet_footer *footer, const bergy_json *properties)
{
    const bergy_metrics *metrics;
    BERGY_TRY(bergy_metrics_new(&metrics, self->arena, self->metadata->schema->root, NULL,
                                properties, self->err));
    return bergy_metrics_describe(file, arena, metrics, footer, NULL, self->err);
}

static bergy_status describe(bergy_data_file *file, bergy_arena *arena, bergy_io *io, checker *self)
{
    const bergy_metadata *metadata = self->metadata;
    bergy_bytes bytes;
    bergy_parquet_outline outline;
    bergy_parquet_node root;
    bergy_parquet_footer footer;
    BERGY_TRY(bergy_footer_read(&bytes, &file->size_bytes, self->arena, io, file->path, self->err));
    BERGY_TRY(bergy_parquet_outline_decode(&outline, bytes, self->err));
    BERGY_TRY(bergy_parquet_schema_decode(&root, self->arena, &outline, self->err));
    BERGY_TRY(bergy_parquet_footer_decode(&footer, self->arena, bytes, self->err));

    bergy_json *everything = bergy_json_object(self->arena);
    bergy_json_set_string(everything, "write.metadata.metrics.default", "full");
    BERGY_TRY(measure(&self->facts, self->arena, self, &footer, everything));
    BERGY_TRY(check_group(self, &root, metadata->schema->root, true));
    for (size_t i = 0; i < metadata->spec->field_count; i++)
        BERGY_TRY(check_partition(self, &metadata->spec->fields[i], &file->partition[i]));
    return measure(file, arena, self, &footer, metadata->properties);
}

bergy_status bergy_external_describe(bergy_data_file *file, bergy_arena *arena, bergy_io *io,
                                     const bergy_metadata *metadata, bergy_error *err)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_status status = describe(file, arena, io, &(checker){&scratch, metadata, .err = err});
    bergy_arena_release(&scratch);
    return status == BERGY_OK ? BERGY_OK : bergy_wrap(err, "adding \"%s\"", file->path);
}
