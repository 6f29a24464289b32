#include "engine/copy.h"

#include <inttypes.h>

#include "base/system.h"
#include "base/text.h"
#include "engine/conform.h"
#include "engine/key.h"
#include "engine/quote.h"

enum {
    MIB = 1024 * 1024,
    DATA_FILE_BYTES = 512 * MIB,
    DELETE_FILE_BYTES = 64 * MIB,
    ROW_GROUP_BYTES = 128 * MIB,
    ROW_GROUP_ROWS_MAX = 100 * 1000 * 1000,
    Z_VALUE_BITS = 63,
    Z_RANK_BITS_MAX = 16,
};

typedef struct planner {
    bergy_arena *arena;
    const bergy_write_target *target;
    bergy_buffer select;
    bergy_buffer options;
    int64_t hidden_id; /* Random, so that no column has a hidden one's name. */
} planner;

/* Whether a reader gives nulls for the field when a file lacks it. */
static bool can_omit(const bergy_type *parent, const bergy_field *field)
{
    return parent->kind == BERGY_TYPE_STRUCT &&
           bergy_json_kind_of(field->initial_default) == BERGY_JSON_NULL;
}

/* The type without the fields that take only nulls. Fixed is uuid, which has the same bytes. */
static bergy_status stored_type(const bergy_type **out, bergy_arena *arena, const bergy_type *type,
                                const char *prefix, bergy_error *err)
{
    if (!bergy_type_is_nested(type)) {
        *out = type->kind == BERGY_TYPE_FIXED ? bergy_type_of(BERGY_TYPE_UUID) : type;
        return BERGY_OK;
    }
    BERGY_VECTOR(bergy_field) fields = {0};
    for (size_t i = 0; i < type->field_count; i++) {
        bergy_field field = type->fields[i];
        if (field.type->kind == BERGY_TYPE_VARIANT && *prefix)
            return bergy_fail(err, BERGY_UNSUPPORTED,
                              "writing column \"%s%s\" is not supported: a variant must be a "
                              "top-level column",
                              prefix, field.name);
        if (!bergy_conform_is_writable(field.type)) {
            if (can_omit(type, &field) && (fields.count > 0 || i + 1 < type->field_count))
                continue;
            return bergy_fail(err, BERGY_UNSUPPORTED,
                              "writing column \"%s%s\" of type %s is not supported", prefix,
                              field.name, bergy_type_name(arena, field.type));
        }
        BERGY_TRY(stored_type(&field.type, arena, field.type,
                              bergy_text_format(arena, "%s%s.", prefix, field.name), err));
        if (type->kind == BERGY_TYPE_STRUCT)
            field.name = bergy_type_sql_field_name(arena, type, i);
        BERGY_PUSH(arena, &fields, field);
    }
    if (fields.count == 0)
        return bergy_fail(err, BERGY_UNSUPPORTED, "Parquet cannot hold a struct with no fields");
    *out = bergy_type_nested(arena, type->kind, fields.items, fields.count);
    return BERGY_OK;
}

static void print_field_ids(bergy_buffer *out, const bergy_type *type)
{
    for (size_t i = 0; i < type->field_count; i++) {
        const bergy_field *field = &type->fields[i];
        bergy_quote(out, "%s%I: ", i ? ", " : "", field->name);
        if (!bergy_type_is_nested(field->type)) {
            bergy_quote(out, "%d", field->id);
            continue;
        }
        bergy_quote(out, "{__duckdb_field_id: %d, ", field->id);
        print_field_ids(out, field->type);
        bergy_quote(out, "}");
    }
}

/*
 * The checks ride on the first column. As a filter, DuckDB could move them below the query's own
 * filters and joins, where they would fail on rows that are never written.
 */
static void add_columns(planner *plan, const bergy_type *stored)
{
    const bergy_type *columns = plan->target->columns;
    bergy_buffer checks = {.arena = plan->arena};
    for (size_t i = 0; i < columns->field_count; i++)
        bergy_conform_checks(&checks, bergy_quote_text(plan->arena, "checked.c%z", i),
                             &columns->fields[i]);
    bergy_buffer variants = {.arena = plan->arena};
    for (size_t i = 0; i < stored->field_count; i++) {
        const bergy_field *field = &stored->fields[i];
        const char *value =
            bergy_quote_text(plan->arena, "CAST(checked.c%z AS %T)",
                             bergy_type_field_index(columns, field->id), field->type);
        if (i == 0 && checks.size > 0)
            value = bergy_quote_text(plan->arena, "CASE%s ELSE %s END", bergy_buffer_text(&checks),
                                     value);
        bergy_quote(&plan->select, "%s %s AS %I", i ? "," : "SELECT", value, field->name);
        if (field->type->kind == BERGY_TYPE_VARIANT)
            bergy_quote(&variants, "%s%I: 'NULL'", variants.size ? ", " : "", field->name);
    }
    bergy_quote(&plan->options, ", FIELD_IDS {");
    print_field_ids(&plan->options, stored);
    bergy_quote(&plan->options, "}");
    if (variants.size > 0)
        bergy_quote(&plan->options, ", SHREDDING {%s}", bergy_buffer_text(&variants));
}

const char *bergy_copy_stored_field(bergy_arena *arena, const bergy_copy *copy, int32_t id)
{
    bergy_field_path path = bergy_schema_path(arena, &copy->stored, id);
    if (path.count == 0)
        return NULL;
    const char *sql = bergy_quote_text(arena, "%I", path.items[0]->name);
    for (size_t i = 1; i < path.count; i++)
        sql = bergy_quote_text(arena, "struct_extract(%s, %L)", sql, path.items[i]->name);
    return sql;
}

/* The type of a transform's source, and SQL for it; that is NULL if the source is not stored. */
static bergy_status find_source(const bergy_type **type, const char **sql, planner *plan,
                                const bergy_copy *copy, bergy_transform transform, int32_t id,
                                bergy_error *err)
{
    bergy_schema schema = {.root = plan->target->columns};
    if (transform.kind == BERGY_TRANSFORM_UNKNOWN)
        return bergy_fail(err, BERGY_UNSUPPORTED, "transform \"%s\" is not supported",
                          transform.unknown_name);
    BERGY_TRY(bergy_transform_validate(transform, &schema, id, err));
    const bergy_field *field = bergy_schema_field(&schema, id);
    *type = field ? field->type : bergy_type_of(BERGY_TYPE_UNKNOWN);
    *sql = bergy_copy_stored_field(plan->arena, copy, id);
    return BERGY_OK;
}

/* Adds to `keys` the select items for the partition, and to the options their names. */
static bergy_status add_partitioning(bergy_copy *copy, bergy_buffer *keys, planner *plan,
                                     bergy_error *err)
{
    const bergy_spec *spec = plan->target->spec;
    bergy_copy_key *all = BERGY_NEW_ARRAY(plan->arena, bergy_copy_key, spec->field_count);
    for (size_t i = 0; i < spec->field_count; i++) {
        const bergy_partition_field *field = &spec->fields[i];
        const bergy_type *type;
        const char *sql;
        if (find_source(&type, &sql, plan, copy, field->transform, field->source_id, err) !=
            BERGY_OK)
            return bergy_wrap(err, "partition field \"%s\"", field->name);
        all[i].type = bergy_transform_result_type(field->transform, type);
        sql = sql ? bergy_key_sql(plan->arena, field->transform, type, sql) : NULL;
        if (!sql)
            continue;
        all[i].name = bergy_text_format(plan->arena, "key_%" PRId64 "_%zu", plan->hidden_id, i);
        bergy_quote(&plan->options, "%s%I", keys->size ? ", " : ", PARTITION_BY (", all[i].name);
        bergy_quote(keys, ", %s AS %I", sql, all[i].name);
    }
    if (keys->size > 0)
        bergy_quote(&plan->options, "), WRITE_PARTITION_COLUMNS false, HIVE_FILE_PATTERN false");
    copy->keys = all;
    return BERGY_OK;
}

static bergy_status list_sort_terms(bergy_strings *out, planner *plan, const bergy_copy *copy,
                                    bergy_error *err)
{
    const bergy_sort_order *order = plan->target->sort_order;
    for (size_t i = 0; order && i < order->field_count; i++) {
        const bergy_sort_field *field = &order->fields[i];
        const bergy_type *type;
        const char *sql;
        if (find_source(&type, &sql, plan, copy, field->transform, field->source_id, err) !=
            BERGY_OK)
            return bergy_wrap(err, "the sort order");
        sql = sql ? bergy_key_sort_sql(plan->arena, field->transform, type, sql) : NULL;
        if (sql)
            BERGY_PUSH(plan->arena, out,
                       bergy_quote_text(plan->arena, "%s %s NULLS %s", sql,
                                        field->descending ? "DESC" : "ASC",
                                        field->nulls_first ? "FIRST" : "LAST"));
    }
    return BERGY_OK;
}

/*
 * It interleaves the bits of each value's rank, not of the value. Every column then counts the
 * same, whatever its type, range and skew.
 */
static const char *in_z_order(const planner *plan, const char *query, const bergy_strings *terms)
{
    bergy_buffer names = {.arena = plan->arena};
    bergy_buffer ranks = {.arena = plan->arena};
    bergy_buffer value = {.arena = plan->arena};
    size_t bits = Z_VALUE_BITS / terms->count;
    bits = bits < Z_RANK_BITS_MAX ? bits : Z_RANK_BITS_MAX;
    for (size_t i = 0; i < terms->count; i++) {
        const char *name = bergy_text_format(plan->arena, "z_%" PRId64 "_%zu", plan->hidden_id, i);
        bergy_quote(&names, "%s%I", i ? ", " : "", name);
        bergy_quote(
            &ranks,
            ", CAST(floor(percent_rank() OVER (ORDER BY %s) * (%z - 0.001)) AS BIGINT) AS %I",
            terms->items[i], (size_t)1 << bits, name);
        for (size_t bit = 0; bit < bits; bit++)
            bergy_quote(&value, "%s((%I >> %z) & 1) * %D", value.size ? " + " : "", name, bit,
                        INT64_C(1) << (bit * terms->count + terms->count - 1 - i));
    }
    return bergy_quote_text(
        plan->arena, "SELECT * EXCLUDE (%s) FROM (SELECT *%s FROM (%s)) ORDER BY %s",
        bergy_buffer_text(&names), bergy_buffer_text(&ranks), query, bergy_buffer_text(&value));
}

/*
 * With a limit on file size, COPY writes row groups in whatever order its threads finish them.
 * Numbering the sorted rows makes one thread bring them all.
 */
static const char *in_one_stream(const planner *plan, const char *sorted)
{
    const char *name = bergy_text_format(plan->arena, "number_%" PRId64, plan->hidden_id);
    return bergy_quote_text(plan->arena,
                            "SELECT * EXCLUDE (%I) FROM (SELECT *, row_number() OVER () AS %I "
                            "FROM (%s)) WHERE %I > 0",
                            name, name, sorted, name);
}

/* A delete file takes "write.delete.NAME" where that is set, and else a data file's property. */
static const char *property_key(const planner *plan, const char *name)
{
    const char *key = bergy_text_format(plan->arena, "write.delete.%s", name);
    if (plan->target->content != BERGY_CONTENT_DATA &&
        bergy_json_get(plan->target->metadata->properties, key))
        return key;
    return bergy_text_format(plan->arena, "write.%s", name);
}

static bergy_status check_format(const planner *plan, bergy_error *err)
{
    const bergy_json *properties = plan->target->metadata->properties;
    const char *key = property_key(plan, "format.default");
    const char *format = bergy_property_string(properties, key, "parquet");
    if (!bergy_text_equal_folded(format, "parquet"))
        return bergy_fail(err, BERGY_UNSUPPORTED,
                          "property \"%s\" is \"%s\", but only Parquet can be written", key,
                          format);
    if (bergy_json_get(properties, "encryption.key-id"))
        return bergy_fail(err, BERGY_UNSUPPORTED, "writing to an encrypted table is not supported");
    return BERGY_OK;
}

static bergy_status add_codec(planner *plan, bergy_error *err)
{
    static const char *const codecs[] = {"zstd", "snappy",  "gzip",        "brotli",
                                         "lz4",  "lz4_raw", "uncompressed"};
    const bergy_json *properties = plan->target->metadata->properties;
    const char *key = property_key(plan, "parquet.compression-codec");
    const char *codec =
        bergy_text_lower(plan->arena, bergy_property_string(properties, key, "zstd"));
    if (bergy_text_equal(codec, "none"))
        codec = "uncompressed";
    size_t index = 0;
    while (index < BERGY_COUNT(codecs) && !bergy_text_equal(codecs[index], codec))
        index++;
    if (index == BERGY_COUNT(codecs))
        return bergy_fail(err, BERGY_UNSUPPORTED,
                          "property \"%s\" is \"%s\", which is not one of %s", key, codec,
                          bergy_text_join(plan->arena, codecs, index, ", "));
    bergy_quote(&plan->options, ", COMPRESSION %L", codec);
    key = property_key(plan, "parquet.compression-level");
    if (bergy_text_equal(codec, "zstd") && bergy_json_get(properties, key)) {
        int64_t level;
        BERGY_TRY(bergy_property_int(&level, properties, key, 0, INT32_MIN, err));
        bergy_quote(&plan->options, ", COMPRESSION_LEVEL %D", level);
    }
    return BERGY_OK;
}

static bergy_status add_sizes(planner *plan, bergy_error *err)
{
    const bergy_json *properties = plan->target->metadata->properties;
    bool is_data = plan->target->content == BERGY_CONTENT_DATA;
    int64_t file_bytes;
    BERGY_TRY(bergy_property_int(&file_bytes, properties,
                                 is_data ? "write.target-file-size-bytes"
                                         : "write.delete.target-file-size-bytes",
                                 is_data ? DATA_FILE_BYTES : DELETE_FILE_BYTES, 1, err));
    int64_t group_bytes;
    const char *key = property_key(plan, "parquet.row-group-size-bytes");
    BERGY_TRY(bergy_property_int(&group_bytes, properties, key, ROW_GROUP_BYTES, 1, err));
    /* A file can end only between row groups. */
    bergy_quote(&plan->options, ", FILE_SIZE_BYTES %D, ROW_GROUP_SIZE_BYTES %D", file_bytes,
                group_bytes < file_bytes ? group_bytes : file_bytes);
    /* Unless a size is asked for, DuckDB's limit in rows stays: its scans work a group at a time.
     */
    if (bergy_json_get(properties, key))
        bergy_quote(&plan->options, ", ROW_GROUP_SIZE %d", ROW_GROUP_ROWS_MAX);
    return BERGY_OK;
}

bergy_status bergy_copy_plan(bergy_copy *out, bergy_arena *arena, const bergy_write_target *target,
                             const char *rows, bergy_error *err)
{
    planner plan = {arena, target, {.arena = arena}, {.arena = arena}, bergy_random_id()};
    *out = (bergy_copy){0};
    bergy_quote(&plan.options, "FORMAT parquet, RETURN_STATS");
    BERGY_TRY(check_format(&plan, err));
    BERGY_TRY(add_codec(&plan, err));
    if (target->copy_name)
        bergy_quote(&plan.options, ", PRESERVE_ORDER true");
    else
        BERGY_TRY(add_sizes(&plan, err));
    BERGY_TRY(stored_type(&out->stored.root, arena, target->columns, "", err));
    add_columns(&plan, out->stored.root);

    bergy_buffer keys = {.arena = arena};
    bergy_strings terms = {0};
    if (!target->partition)
        BERGY_TRY(add_partitioning(out, &keys, &plan, err));
    BERGY_TRY(list_sort_terms(&terms, &plan, out, err));
    const char *order = bergy_text_join(arena, terms.items, terms.count, ", ");
    out->query = bergy_quote_text(arena, "SELECT *%s FROM (%s FROM (%s) AS checked)",
                                  bergy_buffer_text(&keys), bergy_buffer_text(&plan.select), rows);
    /* Partitioning does not keep a query's order, so COPY has to sort each partition itself. */
    out->sorts_partitions = terms.count > 0 && keys.size > 0;
    if (out->sorts_partitions)
        bergy_quote(&plan.options, ", ORDER_BY (%s)", order);
    else if (terms.count > 0)
        out->query =
            in_one_stream(&plan, target->is_z_order ? in_z_order(&plan, out->query, &terms)
                                                    : bergy_quote_text(arena, "%s ORDER BY %s",
                                                                       out->query, order));
    out->options = bergy_buffer_text(&plan.options);
    return BERGY_OK;
}
