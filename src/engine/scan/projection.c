/*
 * DuckDB is asked only for fields that the file has. Its own defaults give wrong answers inside a
 * null struct, and some of its casts depend on the time zone, so expressions do the rest.
 */
#include "engine/scan/projection.h"

#include "engine/quote.h"
#include "engine/scan/primitive.h"
#include "engine/scan/stored.h"
#include "engine/types.h"

typedef struct projector {
    bergy_arena *arena;
    const bergy_projection_request *asked;
    bergy_projection *projection;
    bool by_name;
    const bergy_field *int96_micros; /* A field that reads INT96 in each unit, or NULL. */
    const bergy_field *int96_nanos;
    bergy_buffer renames;
    bool needs_arguments;
    bergy_error *err;
} projector;

/** How one field is read. */
typedef struct reading {
    const char *type;     /* What to ask DuckDB for. */
    const char *children; /* The requests for the fields inside it, or NULL. */
    const char *value;    /* What makes the table's value of that; NULL if it already is. */
} reading;

/** The requests for the fields of one group. */
typedef struct requests {
    bergy_buffer entries;
    bergy_buffer members; /* As a STRUCT type lists them. */
} requests;

static bergy_status read_field(reading *out, projector *p, const bergy_field *field,
                               const bergy_stored_field *stored, const char *input);

static requests no_requests(bergy_arena *arena)
{
    return (requests){{.arena = arena}, {.arena = arena}};
}

static void request(requests *all, const projector *p, const bergy_stored_field *stored,
                    const char *name, const reading *read)
{
    const char *comma = all->entries.size ? ", " : "";
    bergy_quote(&all->members, "%s%I %s", comma, name, read->type);
    if (p->by_name)
        bergy_quote(&all->entries, "%s%L", comma, stored->key);
    else
        bergy_quote(&all->entries, "%s%D", comma, stored->id);
    bergy_quote(&all->entries, ": {name: %L, type: %L, default_value: NULL", name, read->type);
    if (read->children)
        bergy_quote(&all->entries, ", children: MAP {%s}", read->children);
    bergy_buffer_put(&all->entries, '}');
}

static reading struct_reading(bergy_arena *arena, requests *all)
{
    return (reading){
        .type = bergy_quote_text(arena, "STRUCT(%s)", bergy_buffer_text(&all->members)),
        .children = bergy_buffer_text(&all->entries),
    };
}

/* `items` are a list's element, or a map's key and value. */
static reading collection_reading(const projector *p, const bergy_stored_field *stored,
                                  const reading *items)
{
    requests all = no_requests(p->arena);
    reading read = {0};
    if (stored->kind == BERGY_STORED_LIST) {
        request(&all, p, &stored->fields[0], "element", &items[0]);
        read.type = bergy_quote_text(p->arena, "%s[]", items[0].type);
    } else {
        request(&all, p, &stored->fields[0], "key", &items[0]);
        request(&all, p, &stored->fields[1], "value", &items[1]);
        read.type = bergy_quote_text(p->arena, "MAP(%s, %s)", items[0].type, items[1].type);
    }
    read.children = stored->is_whole ? NULL : bergy_buffer_text(&all.entries);
    return read;
}

static const char *name_of(const projector *p, const bergy_field *field)
{
    return bergy_schema_field_name(p->arena, p->asked->schema, field->id);
}

static bergy_status refuse(projector *p, const bergy_field *field, const char *what)
{
    return bergy_fail(p->err, BERGY_UNSUPPORTED, "cannot read \"%s\", which is stored as %s",
                      name_of(p, field), what);
}

static bergy_status mismatch(projector *p, const bergy_field *field)
{
    return bergy_fail(p->err, BERGY_CORRUPT, "\"%s\" is stored as another type than %s",
                      name_of(p, field), bergy_type_name(p->arena, field->type));
}

/* Read some leaf under `stored`, whose values are of no interest: only a leaf records nulls. */
static reading read_witness(const projector *p, const bergy_stored_field *stored)
{
    if (stored->is_whole)
        return (reading){.type = "MAP(VARCHAR, VARCHAR)"};
    if (stored->field_count == 0)
        return (reading){.type = stored->kind == BERGY_STORED_VARIANT ? "VARIANT" : "VARCHAR"};
    reading items[2] = {read_witness(p, &stored->fields[0])};
    if (stored->is_flat)
        return items[0];
    if (stored->kind == BERGY_STORED_STRUCT) {
        requests all = no_requests(p->arena);
        request(&all, p, &stored->fields[0], "witness", &items[0]);
        return struct_reading(p->arena, &all);
    }
    if (stored->kind == BERGY_STORED_MAP)
        items[1] = read_witness(p, &stored->fields[1]);
    return collection_reading(p, stored, items);
}

static bergy_status read_primitive(reading *out, projector *p, const bergy_field *field,
                                   const bergy_parquet_node *node, const char *input)
{
    if (!bergy_primitive_is_held(node, field->type))
        return mismatch(p, field);
    bergy_type_kind kind = field->type->kind;
    bool is_nanos = kind == BERGY_TYPE_TIMESTAMP_NS || kind == BERGY_TYPE_TIMESTAMPTZ_NS;
    if (node->type == BERGY_PARQUET_INT96)
        *(is_nanos ? &p->int96_nanos : &p->int96_micros) = field;
    bergy_conversion conversion = bergy_primitive_conversion(p->arena, node, field->type, input);
    *out = (reading){.type = conversion.type, .value = conversion.value};
    return BERGY_OK;
}

static const bergy_stored_field *binary_named(const bergy_stored_field *group, const char *name)
{
    for (size_t i = 0; i < group->field_count; i++) {
        const bergy_stored_field *part = &group->fields[i];
        if (part->kind == BERGY_STORED_PRIMITIVE && bergy_text_equal(part->key, name))
            return part->node->type == BERGY_PARQUET_BYTE_ARRAY ? part : NULL;
    }
    return NULL;
}

/* DuckDB decodes a variant only if it has Parquet's annotation, which Trino leaves out. */
static bergy_status read_variant(reading *out, projector *p, const bergy_field *field,
                                 const bergy_stored_field *stored, const char *input)
{
    *out = (reading){.type = "VARIANT"};
    if (stored->kind == BERGY_STORED_VARIANT)
        return BERGY_OK;
    const bergy_stored_field *metadata = binary_named(stored, "metadata");
    const bergy_stored_field *value = binary_named(stored, "value");
    if (stored->kind != BERGY_STORED_STRUCT || !metadata)
        return mismatch(p, field);
    if (!value || stored->field_count != 2)
        return refuse(p, field, "a shredded variant without Parquet's annotation");
    requests parts = no_requests(p->arena);
    request(&parts, p, metadata, "m", &(reading){.type = "BLOB"});
    request(&parts, p, value, "v", &(reading){.type = "BLOB"});
    *out = struct_reading(p->arena, &parts);
    out->value = bergy_quote_text(
        p->arena, "variant_bytes_to_variant(struct_extract(%s, 'm') || struct_extract(%s, 'v'))",
        input, input);
    return BERGY_OK;
}

ptrdiff_t bergy_projection_identity_index(const bergy_spec *spec, int32_t source_id)
{
    for (size_t i = 0; spec && i < spec->field_count; i++) {
        if (spec->fields[i].source_id == source_id &&
            spec->fields[i].transform.kind == BERGY_TRANSFORM_IDENTITY)
            return (ptrdiff_t)i;
    }
    return -1;
}

static bool is_in_partition(const projector *p, const bergy_field *field)
{
    return bergy_projection_identity_index(p->asked->spec, field->id) >= 0;
}

/* The specification's order: the field with that id, the partition's value, the mapped field. */
static const bergy_stored_field *find_stored(const projector *p, const bergy_stored_field *group,
                                             const bergy_field *field)
{
    const bergy_stored_field *mapped = NULL;
    for (size_t i = 0; field->type->kind != BERGY_TYPE_UNKNOWN && i < group->field_count; i++) {
        const bergy_stored_field *stored = &group->fields[i];
        if (stored->id == field->id && !stored->is_mapped)
            return stored;
        if (stored->id == field->id && !mapped)
            mapped = stored;
    }
    return is_in_partition(p, field) ? NULL : mapped;
}

static bool holds_partition_source(const projector *p, const bergy_type *type)
{
    for (size_t i = 0; type->kind == BERGY_TYPE_STRUCT && i < type->field_count; i++) {
        if (is_in_partition(p, &type->fields[i]) || holds_partition_source(p, type->fields[i].type))
            return true;
    }
    return false;
}

static const char *struct_value(bergy_arena *arena, const bergy_type *type,
                                const bergy_strings *values)
{
    bergy_buffer value = {.arena = arena};
    for (size_t i = 0; i < values->count; i++)
        bergy_quote(&value, "%s%I: %s", i ? ", " : "{", bergy_type_sql_field_name(arena, type, i),
                    values->items[i]);
    bergy_buffer_put(&value, '}');
    return bergy_buffer_text(&value);
}

/* `witness` is null just where the struct is. */
static const char *unless_null(bergy_arena *arena, const char *witness, const char *value)
{
    return bergy_quote_text(arena, "CASE WHEN %s IS NOT NULL THEN %s END", witness, value);
}

static bergy_status absent_value(const char **out, projector *p, const bergy_field *field);

/* A struct that only the partition records is there if one of its values is. */
static bergy_status absent_struct(const char **out, projector *p, const bergy_field *field)
{
    bergy_strings values = {0};
    size_t first = p->projection->constants.count;
    for (size_t i = 0; i < field->type->field_count; i++) {
        const char *value;
        BERGY_TRY(absent_value(&value, p, &field->type->fields[i]));
        BERGY_PUSH(p->arena, &values, value);
    }
    bergy_buffer witness = {.arena = p->arena};
    for (size_t i = first; i < p->projection->constants.count; i++)
        bergy_quote(&witness, "%sCAST(p%d AS VARCHAR)", i > first ? ", " : "coalesce(",
                    p->projection->constants.items[i]->id);
    bergy_buffer_put(&witness, ')');
    *out = struct_value(p->arena, field->type, &values);
    if (!field->required)
        *out = unless_null(p->arena, bergy_buffer_text(&witness), *out);
    return BERGY_OK;
}

/* A field that the file lacks is its identity partition value, else its default, else null. */
static bergy_status absent_value(const char **out, projector *p, const bergy_field *field)
{
    if (is_in_partition(p, field)) {
        BERGY_PUSH(p->arena, &p->projection->constants, field);
        *out = bergy_quote_text(p->arena, "p%d", field->id);
        return BERGY_OK;
    }
    if (holds_partition_source(p, field->type))
        return absent_struct(out, p, field);
    if (field->required && !field->initial_default)
        return bergy_fail(p->err, BERGY_CORRUPT, "it lacks the required field \"%s\"",
                          name_of(p, field));
    bergy_cell cell = bergy_cell_null();
    if (field->initial_default && bergy_cell_from_json(&cell, p->arena, field->type,
                                                       field->initial_default, p->err) != BERGY_OK)
        return bergy_wrap(p->err, "reading the default of \"%s\"", name_of(p, field));
    *out = bergy_quote_text(p->arena, "%C", field->type, &cell);
    return BERGY_OK;
}

/* With nothing to say which field it is, its values would be dropped in silence. */
static bergy_status check_ids(projector *p, const bergy_stored_field *group)
{
    for (size_t i = 0; !p->asked->mapping && i < group->field_count; i++) {
        if (group->fields[i].id == BERGY_ABSENT)
            return bergy_fail(p->err, BERGY_UNSUPPORTED,
                              "\"%s\" has no field id, and the table has no name mapping",
                              group->fields[i].node->name);
    }
    return BERGY_OK;
}

/** The fields of a struct, or the columns of the table. */
typedef struct members {
    requests requested;
    reading last; /* Of the last field that was requested. */
    bergy_strings values;
    bool are_as_read;
} members;

static const char *member_input(const projector *p, const bergy_stored_field *group,
                                const char *input, const char *name)
{
    if (!input)
        return bergy_quote_text(p->arena, "%I", name);
    return group->is_flat ? input
                          : bergy_quote_text(p->arena, "struct_extract(%s, %L)", input, name);
}

static void note_column(projector *p, const bergy_stored_field *stored, const char *name,
                        const reading *read)
{
    p->projection->reads[stored->node - p->asked->file->children] = true;
    p->needs_arguments |= stored->kind != BERGY_STORED_PRIMITIVE;
    bergy_quote(&p->renames, "%sCAST(file.%I AS %s) AS %I", p->renames.size ? ", " : "",
                stored->key, read->type, name);
}

/* `input` is the struct, or NULL for the table. */
static bergy_status read_members(members *out, projector *p, const bergy_type *type,
                                 const bergy_stored_field *group, const char *input)
{
    *out = (members){.requested = no_requests(p->arena), .are_as_read = true};
    BERGY_TRY(check_ids(p, group));
    for (size_t i = 0; i < type->field_count; i++) {
        const bergy_field *field = &type->fields[i];
        const bergy_stored_field *stored = find_stored(p, group, field);
        const char *name = input ? bergy_type_sql_field_name(p->arena, type, i)
                                 : bergy_text_format(p->arena, "c%d", field->id);
        const char *member = member_input(p, group, input, name);
        reading read = {0};
        if (stored) {
            BERGY_TRY(read_field(&read, p, field, stored, member));
            request(&out->requested, p, stored, name, &read);
            out->last = read;
            if (!input)
                note_column(p, stored, name, &read);
        } else {
            BERGY_TRY(absent_value(&read.value, p, field));
        }
        out->are_as_read = out->are_as_read && !read.value;
        BERGY_PUSH(p->arena, &out->values, read.value ? read.value : member);
    }
    if (out->requested.entries.size == 0) {
        out->last = read_witness(p, &group->fields[0]);
        request(&out->requested, p, &group->fields[0], "witness", &out->last);
        out->are_as_read = false;
        p->projection->is_blind = !input;
    }
    return BERGY_OK;
}

static bergy_status read_struct(reading *out, projector *p, const bergy_field *field,
                                const bergy_stored_field *stored, const char *input)
{
    if (stored->kind != BERGY_STORED_STRUCT)
        return mismatch(p, field);
    members all;
    BERGY_TRY(read_members(&all, p, field->type, stored, input));
    *out = stored->is_flat ? all.last : struct_reading(p->arena, &all.requested);
    /* A flat struct is the element of a two-level list, which is never null. */
    if (stored->is_flat)
        out->value = struct_value(p->arena, field->type, &all.values);
    else if (!all.are_as_read)
        out->value = unless_null(p->arena, input, struct_value(p->arena, field->type, &all.values));
    return BERGY_OK;
}

static bergy_status read_collection(reading *out, projector *p, const bergy_field *field,
                                    const bergy_stored_field *stored, const char *input)
{
    bool is_list = field->type->kind == BERGY_TYPE_LIST;
    if (stored->kind != (is_list ? BERGY_STORED_LIST : BERGY_STORED_MAP))
        return mismatch(p, field);

    const char *item =
        bergy_quote_text(p->arena, "%I", bergy_text_format(p->arena, "e%d", field->id));
    reading items[2] = {0};
    const char *values[2] = {0};
    for (size_t i = 0; i < stored->field_count; i++) {
        const bergy_field *inner = &field->type->fields[i];
        if (stored->fields[i].id != inner->id && stored->fields[i].id != BERGY_ABSENT)
            return mismatch(p, field);
        if (stored->is_whole && bergy_type_is_nested(inner->type))
            return refuse(p, field, "a map of nested values, with other names than key and value");
        const char *part = is_list ? item
                                   : bergy_quote_text(p->arena, "struct_extract(%s, %L)", item,
                                                      i ? "value" : "key");
        BERGY_TRY(read_field(&items[i], p, inner, &stored->fields[i], part));
        values[i] = items[i].value ? items[i].value : part;
    }
    *out = collection_reading(p, stored, items);
    if (is_list && items[0].value)
        out->value =
            bergy_quote_text(p->arena, "list_transform(%s, lambda %s: %s)", input, item, values[0]);
    else if (items[0].value || items[1].value)
        out->value = bergy_quote_text(
            p->arena,
            "map_from_entries(list_transform(map_entries(%s), lambda %s: {'k': %s, 'v': %s}))",
            input, item, values[0], values[1]);
    return BERGY_OK;
}

/* `input` is the expression for what DuckDB reads. */
static bergy_status read_field(reading *out, projector *p, const bergy_field *field,
                               const bergy_stored_field *stored, const char *input)
{
    bool is_primitive = stored->kind == BERGY_STORED_PRIMITIVE;
    if (field->type->kind == BERGY_TYPE_UNKNOWN ||
        (is_primitive && stored->node->annotation == BERGY_PARQUET_NULL)) {
        *out = read_witness(p, stored);
        out->value = bergy_quote_text(p->arena, "CAST(NULL AS %T)", field->type);
        return BERGY_OK;
    }
    switch (field->type->kind) {
    case BERGY_TYPE_STRUCT:
        return read_struct(out, p, field, stored, input);
    case BERGY_TYPE_LIST:
    case BERGY_TYPE_MAP:
        return read_collection(out, p, field, stored, input);
    case BERGY_TYPE_VARIANT:
        return read_variant(out, p, field, stored, input);
    default:
        return is_primitive ? read_primitive(out, p, field, stored->node, input)
                            : mismatch(p, field);
    }
}

/* Whether each column keeps its name in DuckDB, and hides no virtual one. */
static bool has_plain_names(const bergy_stored_field *root)
{
    for (size_t i = 0; i < root->field_count; i++) {
        const char *name = root->fields[i].node->name;
        if (!*name || !bergy_text_equal(name, root->fields[i].key) ||
            bergy_text_equal_folded(name, "file_index") ||
            bergy_text_equal_folded(name, "file_row_number"))
            return false;
    }
    return true;
}

bergy_status bergy_projection_make(bergy_projection *out, bergy_arena *arena,
                                   const bergy_projection_request *asked, bergy_error *err)
{
    *out = (bergy_projection){.reads = BERGY_NEW_ARRAY(arena, bool, asked->file->child_count)};
    bergy_stored_schema file;
    BERGY_TRY(bergy_stored_schema_make(&file, arena, asked->file, asked->mapping, err));
    projector p = {arena,     asked, out, .by_name = file.needs_names, .renames.arena = arena,
                   .err = err};
    members all;
    BERGY_TRY(read_members(&all, &p, asked->schema->root, &file.root, NULL));
    /* DuckDB takes one unit for the whole file, and nanoseconds end in 2262. */
    if (p.int96_nanos && p.int96_micros)
        return refuse(&p, p.int96_nanos, "INT96, together with INT96 columns of microseconds");
    out->arguments = bergy_quote_text(arena, "%sschema = MAP {%s}",
                                      p.int96_nanos ? "int96_as = 'timestamp_ns', " : "",
                                      bergy_buffer_text(&all.requested.entries));
    out->columns = all.values;
    if (!p.needs_arguments && !p.int96_nanos && !out->is_blind && has_plain_names(&file.root))
        out->renames = bergy_buffer_text(&p.renames);
    return BERGY_OK;
}
