#include "engine/types.h"

#include <string.h>

#include "base/text.h"
#include "engine/native.h"
#include "engine/quote.h"

enum {
    NO_ICEBERG_TYPE = -1
};

typedef struct simple_type {
    duckdb_type id;
    const char *name;
    int kind;
} simple_type;

/* The first row of each Iceberg kind is the type that queries see for it. */
static const simple_type simple_types[] = {
    {DUCKDB_TYPE_SQLNULL, "\"NULL\"", BERGY_TYPE_UNKNOWN},
    {DUCKDB_TYPE_BOOLEAN, "BOOLEAN", BERGY_TYPE_BOOLEAN},
    {DUCKDB_TYPE_INTEGER, "INTEGER", BERGY_TYPE_INT},
    {DUCKDB_TYPE_TINYINT, "TINYINT", BERGY_TYPE_INT},
    {DUCKDB_TYPE_SMALLINT, "SMALLINT", BERGY_TYPE_INT},
    {DUCKDB_TYPE_UTINYINT, "UTINYINT", BERGY_TYPE_INT},
    {DUCKDB_TYPE_USMALLINT, "USMALLINT", BERGY_TYPE_INT},
    {DUCKDB_TYPE_BIGINT, "BIGINT", BERGY_TYPE_LONG},
    {DUCKDB_TYPE_UINTEGER, "UINTEGER", BERGY_TYPE_LONG},
    {DUCKDB_TYPE_UBIGINT, "UBIGINT", BERGY_TYPE_DECIMAL},
    {DUCKDB_TYPE_HUGEINT, "HUGEINT", BERGY_TYPE_DECIMAL},
    {DUCKDB_TYPE_UHUGEINT, "UHUGEINT", BERGY_TYPE_DECIMAL},
    {DUCKDB_TYPE_FLOAT, "FLOAT", BERGY_TYPE_FLOAT},
    {DUCKDB_TYPE_DOUBLE, "DOUBLE", BERGY_TYPE_DOUBLE},
    {DUCKDB_TYPE_DATE, "DATE", BERGY_TYPE_DATE},
    {DUCKDB_TYPE_TIME, "TIME", BERGY_TYPE_TIME},
    {DUCKDB_TYPE_TIMESTAMP, "TIMESTAMP", BERGY_TYPE_TIMESTAMP},
    {DUCKDB_TYPE_TIMESTAMP_S, "TIMESTAMP_S", BERGY_TYPE_TIMESTAMP},
    {DUCKDB_TYPE_TIMESTAMP_MS, "TIMESTAMP_MS", BERGY_TYPE_TIMESTAMP},
    {DUCKDB_TYPE_TIMESTAMP_TZ, "TIMESTAMPTZ", BERGY_TYPE_TIMESTAMPTZ},
    {DUCKDB_TYPE_TIMESTAMP_NS, "TIMESTAMP_NS", BERGY_TYPE_TIMESTAMP_NS},
    {DUCKDB_TYPE_TIMESTAMP_TZ_NS, "TIMESTAMPTZ_NS", BERGY_TYPE_TIMESTAMPTZ_NS},
    {DUCKDB_TYPE_VARCHAR, "VARCHAR", BERGY_TYPE_STRING},
    {DUCKDB_TYPE_UUID, "UUID", BERGY_TYPE_UUID},
    {DUCKDB_TYPE_BLOB, "BLOB", BERGY_TYPE_BINARY},
    {DUCKDB_TYPE_GEOMETRY, "GEOMETRY", BERGY_TYPE_BINARY},
    {DUCKDB_TYPE_VARIANT, "VARIANT", BERGY_TYPE_VARIANT},
    {DUCKDB_TYPE_INTERVAL, "INTERVAL", NO_ICEBERG_TYPE},
    {DUCKDB_TYPE_TIME_TZ, "TIMETZ", NO_ICEBERG_TYPE},
    {DUCKDB_TYPE_TIME_NS, "TIME_NS", NO_ICEBERG_TYPE},
    {DUCKDB_TYPE_BIT, "BIT", NO_ICEBERG_TYPE},
    {DUCKDB_TYPE_BIGNUM, "BIGNUM", NO_ICEBERG_TYPE},
};

/* Fixed is plain bytes to queries, and so is the well-known binary of a geometry or geography. */
static const simple_type *simple_type_of(bergy_type_kind kind)
{
    for (size_t i = 0; i < BERGY_COUNT(simple_types); i++) {
        if (simple_types[i].kind == (int)kind)
            return &simple_types[i];
    }
    return simple_type_of(BERGY_TYPE_BINARY);
}

static bool is_taken(const bergy_type *type, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++) {
        if (bergy_text_equal_folded(type->fields[i].name, name))
            return true;
    }
    return false;
}

const char *bergy_type_sql_field_name(bergy_arena *arena, const bergy_type *type, size_t index)
{
    const char *name = type->fields[index].name;
    size_t twins = 0;
    for (size_t i = 0; i < index; i++)
        twins += bergy_text_equal_folded(type->fields[i].name, name);
    const char *unique = name;
    /* Each twin takes the next suffix that no field has for its own name. */
    for (size_t suffix = 1; twins > 0; suffix++) {
        unique = bergy_text_format(arena, "%s_%zu", name, suffix);
        twins -= !is_taken(type, type->field_count, unique);
    }
    return unique;
}

void bergy_type_print_sql(bergy_buffer *out, const bergy_type *type)
{
    switch (type->kind) {
    case BERGY_TYPE_DECIMAL:
        bergy_quote(out, "DECIMAL(%d,%d)", type->precision, type->scale);
        break;
    case BERGY_TYPE_LIST:
        bergy_quote(out, "%T[]", type->fields[0].type);
        break;
    case BERGY_TYPE_MAP:
        bergy_quote(out, "MAP(%T, %T)", type->fields[0].type, type->fields[1].type);
        break;
    case BERGY_TYPE_STRUCT:
        bergy_buffer_print(out, "STRUCT");
        for (size_t i = 0; i < type->field_count; i++)
            bergy_quote(out, "%s%I %T", i ? ", " : "(",
                        bergy_type_sql_field_name(out->arena, type, i), type->fields[i].type);
        bergy_buffer_print(out, type->field_count ? ")" : "");
        break;
    default:
        bergy_buffer_print(out, simple_type_of(type->kind)->name);
    }
}

const char *bergy_type_sql(bergy_arena *arena, const bergy_type *type)
{
    return bergy_quote_text(arena, "%T", type);
}

static duckdb_logical_type nested_to_native(const bergy_type *type)
{
    bergy_arena arena;
    bergy_arena_init(&arena);
    size_t count = type->field_count;
    duckdb_logical_type *children = BERGY_NEW_ARRAY(&arena, duckdb_logical_type, count);
    const char **names = BERGY_NEW_ARRAY(&arena, const char *, count);
    for (size_t i = 0; i < count; i++) {
        children[i] = bergy_type_to_native(type->fields[i].type);
        if (type->kind == BERGY_TYPE_STRUCT)
            names[i] = bergy_type_sql_field_name(&arena, type, i);
    }
    duckdb_logical_type native;
    if (type->kind == BERGY_TYPE_LIST)
        native = duckdb_create_list_type(children[0]);
    else if (type->kind == BERGY_TYPE_MAP)
        native = duckdb_create_map_type(children[0], children[1]);
    else
        native = duckdb_create_struct_type(children, names, count);
    for (size_t i = 0; i < count; i++)
        duckdb_destroy_logical_type(&children[i]);
    bergy_arena_release(&arena);
    return native;
}

duckdb_logical_type bergy_type_to_native(const bergy_type *type)
{
    if (bergy_type_is_nested(type))
        return nested_to_native(type);
    if (type->kind == BERGY_TYPE_DECIMAL)
        return duckdb_create_decimal_type((uint8_t)type->precision, (uint8_t)type->scale);
    if (type->kind != BERGY_TYPE_VARIANT)
        return duckdb_create_logical_type(simple_type_of(type->kind)->id);
    duckdb_logical_type json = duckdb_create_logical_type(DUCKDB_TYPE_VARCHAR);
    duckdb_logical_type_set_alias(json, "JSON");
    return json;
}

/* Move a string that DuckDB allocated into the arena. */
static const char *take_text(bergy_arena *arena, char *text)
{
    const char *copy = bergy_text_copy(arena, text);
    duckdb_free(text);
    return copy;
}

static void add_child(bergy_arena *arena, bergy_native_type *parent, const char *name,
                      duckdb_logical_type child)
{
    bergy_native_type *type = bergy_native_type_of(arena, child);
    duckdb_destroy_logical_type(&child);
    type->name = name;
    BERGY_PUSH(arena, &parent->children, type);
}

bergy_native_type *bergy_native_type_of(bergy_arena *arena, duckdb_logical_type native)
{
    bergy_native_type *type = BERGY_NEW(arena, bergy_native_type);
    type->id = duckdb_get_type_id(native);
    type->storage = type->id;
    switch (type->id) {
    case DUCKDB_TYPE_DECIMAL:
        type->storage = duckdb_decimal_internal_type(native);
        type->precision = duckdb_decimal_width(native);
        type->scale = duckdb_decimal_scale(native);
        break;
    case DUCKDB_TYPE_VARCHAR:
        type->is_json =
            bergy_text_equal(take_text(arena, duckdb_logical_type_get_alias(native)), "JSON");
        break;
    case DUCKDB_TYPE_ENUM:
        type->storage = duckdb_enum_internal_type(native);
        for (uint32_t i = 0; i < duckdb_enum_dictionary_size(native); i++)
            BERGY_PUSH(arena, &type->labels,
                       take_text(arena, duckdb_enum_dictionary_value(native, i)));
        break;
    case DUCKDB_TYPE_ARRAY:
        type->length = duckdb_array_type_array_size(native);
        add_child(arena, type, "element", duckdb_array_type_child_type(native));
        break;
    case DUCKDB_TYPE_LIST:
        add_child(arena, type, "element", duckdb_list_type_child_type(native));
        break;
    case DUCKDB_TYPE_MAP:
        add_child(arena, type, "key", duckdb_map_type_key_type(native));
        add_child(arena, type, "value", duckdb_map_type_value_type(native));
        break;
    case DUCKDB_TYPE_STRUCT:
    case DUCKDB_TYPE_UNION:
    case DUCKDB_TYPE_VARIANT:
        for (idx_t i = 0; i < duckdb_struct_type_child_count(native); i++)
            add_child(arena, type, take_text(arena, duckdb_struct_type_child_name(native, i)),
                      duckdb_struct_type_child_type(native, i));
        break;
    default:
        break;
    }
    return type;
}

static const simple_type *find_simple(duckdb_type id)
{
    for (size_t i = 0; i < BERGY_COUNT(simple_types); i++) {
        if (simple_types[i].id == id)
            return &simple_types[i];
    }
    return NULL;
}

bool bergy_native_type_is_tuple(const bergy_native_type *type)
{
    return type->id == DUCKDB_TYPE_STRUCT && type->children.count > 0 &&
           !type->children.items[0]->name[0];
}

bool bergy_native_type_is_known(const bergy_native_type *type)
{
    for (size_t i = 0; i < type->children.count; i++) {
        if (!bergy_native_type_is_known(type->children.items[i]))
            return false;
    }
    return type->id != DUCKDB_TYPE_INVALID && type->id <= DUCKDB_TYPE_TIMESTAMP_TZ_NS;
}

static void print_native(bergy_buffer *out, const bergy_native_type *type);

static void print_members(bergy_buffer *out, const char *keyword, const bergy_native_type *type,
                          size_t first, bool named)
{
    bergy_buffer_print(out, keyword);
    for (size_t i = first; i < type->children.count; i++) {
        bergy_buffer_print(out, i > first ? ", " : "(");
        if (named)
            bergy_quote(out, "%I ", type->children.items[i]->name);
        print_native(out, type->children.items[i]);
    }
    bergy_buffer_print(out, type->children.count > first ? ")" : "");
}

static void print_native(bergy_buffer *out, const bergy_native_type *type)
{
    const simple_type *simple = find_simple(type->id);
    bool is_tuple = bergy_native_type_is_tuple(type);
    switch (type->id) {
    case DUCKDB_TYPE_DECIMAL:
        bergy_quote(out, "DECIMAL(%d,%d)", type->precision, type->scale);
        break;
    case DUCKDB_TYPE_ENUM:
        bergy_buffer_print(out, "ENUM(");
        for (size_t i = 0; i < type->labels.count; i++)
            bergy_quote(out, "%s%L", i ? ", " : "", type->labels.items[i]);
        bergy_buffer_put(out, ')');
        break;
    case DUCKDB_TYPE_LIST:
    case DUCKDB_TYPE_ARRAY:
        print_native(out, type->children.items[0]);
        bergy_quote(out, type->length ? "[%z]" : "[]", type->length);
        break;
    case DUCKDB_TYPE_MAP:
        print_members(out, "MAP", type, 0, false);
        break;
    case DUCKDB_TYPE_STRUCT:
        print_members(out, is_tuple ? "TUPLE" : "STRUCT", type, 0, !is_tuple);
        break;
    case DUCKDB_TYPE_UNION:
        print_members(out, "UNION", type, 1, true);
        break;
    default:
        bergy_buffer_print(out, simple ? simple->name : "an internal type");
    }
}

static const bergy_type *to_iceberg(bergy_arena *arena, const bergy_native_type *type);

static const bergy_type *nested_to_iceberg(bergy_arena *arena, bergy_type_kind kind,
                                           const bergy_native_type *type)
{
    bergy_field *fields = BERGY_NEW_ARRAY(arena, bergy_field, type->children.count);
    for (size_t i = 0; i < type->children.count; i++) {
        const bergy_native_type *child = type->children.items[i];
        /* Spark's names for the fields of a struct that has none. */
        fields[i].name = child->name[0] ? child->name : bergy_text_format(arena, "col%zu", i + 1);
        fields[i].required = kind == BERGY_TYPE_MAP && i == 0;
        fields[i].type = to_iceberg(arena, child);
        if (!fields[i].type)
            return NULL;
    }
    return bergy_type_nested(arena, kind, fields, type->children.count);
}

static const bergy_type *to_iceberg(bergy_arena *arena, const bergy_native_type *type)
{
    switch (type->id) {
    case DUCKDB_TYPE_DECIMAL:
        return bergy_type_decimal(arena, type->precision, type->scale);
    case DUCKDB_TYPE_ENUM:
        return bergy_type_of(BERGY_TYPE_STRING);
    case DUCKDB_TYPE_LIST:
    case DUCKDB_TYPE_ARRAY:
        return nested_to_iceberg(arena, BERGY_TYPE_LIST, type);
    case DUCKDB_TYPE_MAP:
        return nested_to_iceberg(arena, BERGY_TYPE_MAP, type);
    case DUCKDB_TYPE_STRUCT:
        return nested_to_iceberg(arena, BERGY_TYPE_STRUCT, type);
    default:
        break;
    }
    const simple_type *simple = find_simple(type->id);
    if (!simple || simple->kind == NO_ICEBERG_TYPE)
        return NULL;
    if (simple->kind == BERGY_TYPE_DECIMAL)
        return bergy_type_decimal(arena, type->id == DUCKDB_TYPE_UBIGINT ? 20 : 38, 0);
    return bergy_type_of((bergy_type_kind)simple->kind);
}

static bool is_number(const bergy_type *type)
{
    return type->kind >= BERGY_TYPE_INT && type->kind <= BERGY_TYPE_DECIMAL;
}

bergy_column bergy_column_of(bergy_arena *arena, const char *name, const bergy_type *type)
{
    return (bergy_column){name, type, bergy_type_sql(arena, type), is_number(type)};
}

bergy_column bergy_column_from_native(bergy_arena *arena, const char *name,
                                      duckdb_logical_type type)
{
    const bergy_native_type *native = bergy_native_type_of(arena, type);
    bergy_buffer sql = {.arena = arena};
    print_native(&sql, native);
    bergy_column column = {bergy_text_copy(arena, name), to_iceberg(arena, native),
                           bergy_buffer_text(&sql)};
    column.is_number = column.type ? is_number(column.type) : native->id == DUCKDB_TYPE_BIGNUM;
    return column;
}

bergy_status bergy_columns_to_struct(const bergy_type **out, bergy_arena *arena,
                                     const bergy_columns *columns, bergy_error *err)
{
    bergy_field *fields = BERGY_NEW_ARRAY(arena, bergy_field, columns->count);
    for (size_t i = 0; i < columns->count; i++) {
        const bergy_column *column = &columns->items[i];
        if (!column->type)
            return bergy_fail(err, BERGY_UNSUPPORTED,
                              "column \"%s\" has type %s, which Iceberg lacks; cast it to another",
                              column->name, column->sql_type);
        fields[i] = (bergy_field){.name = column->name, .type = column->type};
    }
    *out = bergy_type_nested(arena, BERGY_TYPE_STRUCT, fields, columns->count);
    return BERGY_OK;
}
