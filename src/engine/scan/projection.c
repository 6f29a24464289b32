/*
 * DuckDB is asked only for fields that the file has. Its own defaults give wrong answers inside a
 * null struct, and some of its casts depend on the time zone, so expressions do the rest.
 */
#include "engine/scan/projection.h"

#include "engine/quote.h"
#include "engine/types.h"

typedef struct projector {
    bergy_arena *arena;
    const bergy_schema *schema;
    bergy_projection *projection;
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
                               const bergy_parquet_node *node, const char *input);

static requests no_requests(bergy_arena *arena)
{
    return (requests){{.arena = arena}, {.arena = arena}};
}

static void request(requests *all, int64_t id, const char *name, const reading *read)
{
    const char *comma = all->entries.size ? ", " : "";
    bergy_quote(&all->members, "%s%I %s", comma, name, read->type);
    bergy_quote(&all->entries, "%s%D: {name: %L, type: %L, default_value: NULL", comma, id, name,
                read->type);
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
static reading collection_reading(bergy_arena *arena, const bergy_parquet_node *entry,
                                  const reading *items)
{
    requests all = no_requests(arena);
    reading read = {0};
    if (entry->child_count == 1) {
        request(&all, entry->children[0].field_id, "element", &items[0]);
        read.type = bergy_quote_text(arena, "%s[]", items[0].type);
    } else {
        request(&all, entry->children[0].field_id, "key", &items[0]);
        request(&all, entry->children[1].field_id, "value", &items[1]);
        read.type = bergy_quote_text(arena, "MAP(%s, %s)", items[0].type, items[1].type);
    }
    read.children = bergy_buffer_text(&all.entries);
    return read;
}

static const char *name_of(const projector *p, const bergy_field *field)
{
    return bergy_schema_field_name(p->arena, p->schema, field->id);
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

/* DuckDB would read each such field as null. */
static bergy_status check_ids(projector *p, const bergy_parquet_node *group)
{
    for (size_t i = 0; i < group->child_count; i++) {
        if (group->children[i].field_id == BERGY_ABSENT)
            return bergy_fail(p->err, BERGY_UNSUPPORTED,
                              "\"%s\" has no field id, and name mapping is not supported",
                              group->children[i].name);
    }
    return BERGY_OK;
}

/* The repeated group in a list or map of the standard three levels; otherwise NULL. */
static const bergy_parquet_node *entry_of(const bergy_parquet_node *node)
{
    if (node->child_count != 1)
        return NULL;
    const bergy_parquet_node *entry = &node->children[0];
    bool is_list = node->annotation == BERGY_PARQUET_LIST;
    if (!entry->is_repeated || entry->child_count != (is_list ? 1 : 2))
        return NULL;
    bool is_element =
        bergy_text_equal(entry->name, "array") || bergy_text_ends_with(entry->name, "_tuple");
    return is_list && is_element ? NULL : entry;
}

static bool is_collection(const bergy_parquet_node *node)
{
    return node->annotation == BERGY_PARQUET_LIST || node->annotation == BERGY_PARQUET_MAP;
}

/* Read some leaf under `node`, whose values are of no interest: only a leaf records nulls. */
static bergy_status read_witness(reading *out, projector *p, const bergy_parquet_node *node)
{
    *out = (reading){.type = node->annotation == BERGY_PARQUET_VARIANT ? "VARIANT" : "VARCHAR"};
    if (!node->is_group || node->annotation == BERGY_PARQUET_VARIANT)
        return BERGY_OK;
    const bergy_parquet_node *group = is_collection(node) ? entry_of(node) : node;
    if (!group || group->child_count == 0)
        return bergy_fail(p->err, BERGY_UNSUPPORTED, "cannot read the layout of \"%s\"",
                          node->name);
    BERGY_TRY(check_ids(p, group));
    reading items[2] = {0};
    BERGY_TRY(read_witness(&items[0], p, &group->children[0]));
    if (group == node) {
        requests all = no_requests(p->arena);
        request(&all, group->children[0].field_id, "witness", &items[0]);
        *out = struct_reading(p->arena, &all);
        return BERGY_OK;
    }
    if (group->child_count == 2)
        BERGY_TRY(read_witness(&items[1], p, &group->children[1]));
    *out = collection_reading(p->arena, group, items);
    return BERGY_OK;
}

/* Whether the file holds this type, or one that is promoted to it. DuckDB would cast any. */
static bool holds(const bergy_parquet_node *node, const bergy_type *type)
{
    if (node->is_group || node->scale != (type->kind == BERGY_TYPE_DECIMAL ? type->scale : 0))
        return false;
    bool is_int32 = node->type == BERGY_PARQUET_INT32;
    bool is_integer = is_int32 || node->type == BERGY_PARQUET_INT64;
    bool is_bytes = node->type >= BERGY_PARQUET_BYTE_ARRAY;
    switch (type->kind) {
    case BERGY_TYPE_BOOLEAN:
        return node->type == BERGY_PARQUET_BOOLEAN;
    case BERGY_TYPE_INT:
    case BERGY_TYPE_LONG:
    case BERGY_TYPE_TIME:
        return is_integer;
    case BERGY_TYPE_DATE:
        return is_int32;
    case BERGY_TYPE_FLOAT:
        return node->type == BERGY_PARQUET_FLOAT;
    case BERGY_TYPE_DOUBLE:
        return node->type == BERGY_PARQUET_FLOAT || node->type == BERGY_PARQUET_DOUBLE;
    case BERGY_TYPE_DECIMAL:
        return is_integer || is_bytes;
    case BERGY_TYPE_TIMESTAMP:
    case BERGY_TYPE_TIMESTAMP_NS:
        return is_integer || node->type == BERGY_PARQUET_INT96;
    case BERGY_TYPE_TIMESTAMPTZ:
    case BERGY_TYPE_TIMESTAMPTZ_NS:
        return node->type == BERGY_PARQUET_INT64 || node->type == BERGY_PARQUET_INT96;
    default:
        return is_bytes;
    }
}

static reading converted(projector *p, const char *type, const char *format, const char *input)
{
    return (reading){.type = type, .value = bergy_quote_text(p->arena, format, input)};
}

static bergy_status read_primitive(reading *out, projector *p, const bergy_field *field,
                                   const bergy_parquet_node *node, const char *input)
{
    if (!holds(node, field->type))
        return mismatch(p, field);
    bergy_type_kind kind = field->type->kind;
    bool is_utc = node->annotation == BERGY_PARQUET_TIMESTAMP && node->is_utc;
    bool is_nanos = kind == BERGY_TYPE_TIMESTAMP_NS || kind == BERGY_TYPE_TIMESTAMPTZ_NS;
    if (is_nanos && node->type == BERGY_PARQUET_INT96)
        return refuse(p, field, "INT96");
    if (is_nanos && is_utc != (kind == BERGY_TYPE_TIMESTAMPTZ_NS))
        return refuse(p, field, is_utc ? "a timestamp with a zone" : "a timestamp without a zone");

    if (kind == BERGY_TYPE_TIMESTAMP && is_utc)
        *out = converted(p, "TIMESTAMPTZ", "timezone('UTC', %s)", input);
    else if (kind == BERGY_TYPE_TIMESTAMPTZ && !is_utc)
        *out = converted(p, "TIMESTAMP", "timezone('UTC', %s)", input);
    else if (kind == BERGY_TYPE_STRING && node->annotation == BERGY_PARQUET_PLAIN)
        *out = converted(p, "BLOB", "decode(%s)", input);
    else if (kind == BERGY_TYPE_BINARY && node->annotation == BERGY_PARQUET_TEXT)
        *out = converted(p, "VARCHAR", "encode(%s)", input);
    else
        *out = (reading){.type = bergy_type_sql(p->arena, field->type)};
    return BERGY_OK;
}

static const bergy_parquet_node *child_of(const bergy_parquet_node *group, const bergy_field *field)
{
    for (size_t i = 0; field->type->kind != BERGY_TYPE_UNKNOWN && i < group->child_count; i++) {
        if (group->children[i].field_id == field->id)
            return &group->children[i];
    }
    return NULL;
}

static bergy_status absent_value(const char **out, projector *p, const bergy_field *field)
{
    bergy_cell cell = bergy_cell_null();
    if (field->initial_default && bergy_cell_from_json(&cell, p->arena, field->type,
                                                       field->initial_default, p->err) != BERGY_OK)
        return bergy_wrap(p->err, "reading the default of \"%s\"", name_of(p, field));
    BERGY_PUSH(p->arena, &p->projection->absent, field);
    *out = bergy_quote_text(p->arena, "%C", field->type, &cell);
    return BERGY_OK;
}

/** The fields of a struct, or the columns of the table. */
typedef struct members {
    requests requested;
    bergy_strings values;
    bool are_as_read;
} members;

/* `input` is the struct, or NULL for the table. */
static bergy_status read_members(members *out, projector *p, const bergy_type *type,
                                 const bergy_parquet_node *group, const char *input)
{
    *out = (members){.requested = no_requests(p->arena), .are_as_read = true};
    BERGY_TRY(check_ids(p, group));
    for (size_t i = 0; i < type->field_count; i++) {
        const bergy_field *field = &type->fields[i];
        const bergy_parquet_node *node = child_of(group, field);
        const char *name = input ? bergy_type_sql_field_name(p->arena, type, i)
                                 : bergy_text_format(p->arena, "c%d", field->id);
        const char *member = input
                                 ? bergy_quote_text(p->arena, "struct_extract(%s, %L)", input, name)
                                 : bergy_quote_text(p->arena, "%I", name);
        reading read = {0};
        if (node) {
            BERGY_TRY(read_field(&read, p, field, node, member));
            request(&out->requested, field->id, name, &read);
        } else {
            BERGY_TRY(absent_value(&read.value, p, field));
        }
        out->are_as_read = out->are_as_read && !read.value;
        BERGY_PUSH(p->arena, &out->values, read.value ? read.value : member);
    }
    if (out->requested.entries.size > 0)
        return BERGY_OK;
    reading witness;
    BERGY_TRY(read_witness(&witness, p, &group->children[0]));
    request(&out->requested, group->children[0].field_id, "witness", &witness);
    out->are_as_read = false;
    return BERGY_OK;
}

static bergy_status read_struct(reading *out, projector *p, const bergy_field *field,
                                const bergy_parquet_node *node, const char *input)
{
    if (node->child_count == 0 || node->annotation != BERGY_PARQUET_PLAIN)
        return mismatch(p, field);
    members all;
    BERGY_TRY(read_members(&all, p, field->type, node, input));
    *out = struct_reading(p->arena, &all.requested);
    if (all.are_as_read)
        return BERGY_OK;
    bergy_buffer value = {.arena = p->arena};
    bergy_quote(&value, "CASE WHEN %s IS NOT NULL THEN {", input);
    for (size_t i = 0; i < all.values.count; i++)
        bergy_quote(&value, "%s%I: %s", i ? ", " : "",
                    bergy_type_sql_field_name(p->arena, field->type, i), all.values.items[i]);
    bergy_buffer_print(&value, "} END");
    out->value = bergy_buffer_text(&value);
    return BERGY_OK;
}

static bergy_status read_collection(reading *out, projector *p, const bergy_field *field,
                                    const bergy_parquet_node *node, const char *input)
{
    bool is_list = field->type->kind == BERGY_TYPE_LIST;
    const bergy_parquet_node *entry = entry_of(node);
    if (!node->is_group)
        return mismatch(p, field);
    if (!entry || node->annotation != (is_list ? BERGY_PARQUET_LIST : BERGY_PARQUET_MAP))
        return refuse(p, field, is_list ? "a list in a legacy layout" : "a map in a legacy layout");
    BERGY_TRY(check_ids(p, entry));

    const char *item =
        bergy_quote_text(p->arena, "%I", bergy_text_format(p->arena, "e%d", field->id));
    reading items[2] = {0};
    const char *values[2] = {0};
    for (size_t i = 0; i < entry->child_count; i++) {
        const bergy_field *inner = &field->type->fields[i];
        if (entry->children[i].field_id != inner->id)
            return mismatch(p, field);
        const char *part = is_list ? item
                                   : bergy_quote_text(p->arena, "struct_extract(%s, %L)", item,
                                                      i ? "value" : "key");
        BERGY_TRY(read_field(&items[i], p, inner, &entry->children[i], part));
        values[i] = items[i].value ? items[i].value : part;
    }
    *out = collection_reading(p->arena, entry, items);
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
                               const bergy_parquet_node *node, const char *input)
{
    if (node->is_repeated)
        return refuse(p, field, "a repeated field outside a list");
    switch (field->type->kind) {
    case BERGY_TYPE_STRUCT:
        return read_struct(out, p, field, node, input);
    case BERGY_TYPE_LIST:
    case BERGY_TYPE_MAP:
        return read_collection(out, p, field, node, input);
    case BERGY_TYPE_UNKNOWN:
        BERGY_TRY(read_witness(out, p, node));
        out->value = "NULL";
        return BERGY_OK;
    case BERGY_TYPE_VARIANT:
        if (node->annotation != BERGY_PARQUET_VARIANT)
            return refuse(p, field, "a variant without Parquet's annotation");
        *out = (reading){.type = "VARIANT"};
        return BERGY_OK;
    default:
        return read_primitive(out, p, field, node, input);
    }
}

bergy_status bergy_projection_make(bergy_projection *out, bergy_arena *arena,
                                   const bergy_schema *schema, const bergy_parquet_node *file,
                                   bergy_error *err)
{
    *out = (bergy_projection){0};
    projector p = {.arena = arena, .schema = schema, .projection = out, .err = err};
    members all;
    BERGY_TRY(read_members(&all, &p, schema->root, file, NULL));
    out->request = bergy_quote_text(arena, "MAP {%s}", bergy_buffer_text(&all.requested.entries));
    out->columns = all.values;
    return BERGY_OK;
}
