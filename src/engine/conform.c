#include "engine/conform.h"

#include "base/text.h"
#include "engine/quote.h"
#include "engine/source.h"

enum {
    UUID_SIZE = 16,
    SHOWN_CHARACTERS = 80, /* Of a value in a message. */
};

/* A value on its way into a field. */
typedef struct place {
    bergy_arena *arena;
    const char *value;
    const bergy_native_type *from;
    const bergy_type *type;
    const char *name; /* With the names above it. */
    int depth;        /* Keeps the parameters of nested lambdas apart. */
} place;

static bergy_status cast(const char **out, const place *at, bergy_error *err);

static place enter(const place *at, const char *value, size_t child, size_t field)
{
    const bergy_field *inner = &at->type->fields[field];
    return (place){at->arena,
                   value,
                   at->from ? at->from->children.items[child] : NULL,
                   inner->type,
                   bergy_text_format(at->arena, "%s.%s", at->name, inner->name),
                   at->depth + 1};
}

static const char *parameter(const place *at)
{
    return bergy_quote_text(at->arena, "item%d", at->depth);
}

static const char *extract(bergy_arena *arena, const char *value, size_t index)
{
    return bergy_quote_text(arena, "struct_extract_at(%s, %z)", value, index + 1);
}

/* The items of a list or map, as a list. */
static const char *items(const place *at)
{
    if (at->type->kind == BERGY_TYPE_MAP)
        return bergy_quote_text(at->arena, "map_entries(%s)", at->value);
    return at->value;
}

const bergy_native_type *bergy_conform_native_type(bergy_arena *arena, const bergy_type *type)
{
    duckdb_logical_type native = bergy_type_to_native(type);
    const bergy_native_type *parts = bergy_native_type_of(arena, native);
    duckdb_destroy_logical_type(&native);
    return parts;
}

bool bergy_conform_same_type(const bergy_native_type *a, const bergy_native_type *b)
{
    if (a->id != b->id || a->precision != b->precision || a->scale != b->scale ||
        a->is_json != b->is_json || a->children.count != b->children.count)
        return false;
    for (size_t i = 0; i < a->children.count; i++) {
        if (!bergy_text_equal(a->children.items[i]->name, b->children.items[i]->name) ||
            !bergy_conform_same_type(a->children.items[i], b->children.items[i]))
            return false;
    }
    return true;
}

bergy_status bergy_conform_default(const char **out, bergy_arena *arena, const bergy_field *field,
                                   bergy_error *err)
{
    bergy_cell cell = bergy_cell_null();
    if (field->write_default &&
        bergy_cell_from_json(&cell, arena, field->type, field->write_default, err) != BERGY_OK)
        return bergy_wrap(err, "the default of \"%s\"", field->name);
    *out = bergy_quote_text(arena, "%C", field->type, &cell);
    return BERGY_OK;
}

/* For each of the struct's fields, one more than the index of the value's field, or 0. */
static bergy_status pair_fields(size_t *sources, const place *at, bergy_error *err)
{
    const bergy_native_type *from = at->from;
    bool is_tuple = bergy_native_type_is_tuple(from);
    if (is_tuple && from->children.count != at->type->field_count)
        return bergy_fail(err, BERGY_INVALID, "column \"%s\" has %zu fields, but the value has %zu",
                          at->name, at->type->field_count, from->children.count);
    for (size_t i = 0; i < from->children.count; i++) {
        size_t field = i;
        if (!is_tuple && bergy_source_find_column(&field, at->arena, at->type,
                                                  from->children.items[i]->name, err) != BERGY_OK)
            return bergy_wrap(err, "in column \"%s\"", at->name);
        sources[field] = i + 1;
    }
    return BERGY_OK;
}

static bergy_status cast_struct(const char **out, const place *at, bergy_error *err)
{
    size_t *sources = BERGY_NEW_ARRAY(at->arena, size_t, at->type->field_count);
    BERGY_TRY(pair_fields(sources, at, err));
    bergy_buffer sql = {.arena = at->arena};
    bergy_quote(&sql, "CASE WHEN %s IS NOT NULL THEN struct_pack(", at->value);
    for (size_t i = 0; i < at->type->field_count; i++) {
        const char *field;
        if (sources[i] == 0) {
            BERGY_TRY(bergy_conform_default(&field, at->arena, &at->type->fields[i], err));
        } else {
            size_t child = sources[i] - 1;
            place inner = enter(at, extract(at->arena, at->value, child), child, i);
            BERGY_TRY(cast(&field, &inner, err));
        }
        bergy_quote(&sql, "%s%I := %s", i ? ", " : "",
                    bergy_type_sql_field_name(at->arena, at->type, i), field);
    }
    bergy_quote(&sql, ") END");
    *out = bergy_buffer_text(&sql);
    return BERGY_OK;
}

static bergy_status cast_list(const char **out, const place *at, bergy_error *err)
{
    const char *element;
    place inner = enter(at, parameter(at), 0, 0);
    BERGY_TRY(cast(&element, &inner, err));
    *out = bergy_quote_text(at->arena, "list_transform(%s, lambda %s: %s)", at->value,
                            parameter(at), element);
    return BERGY_OK;
}

static bergy_status cast_map(const char **out, const place *at, bergy_error *err)
{
    const char *parts[2];
    for (size_t i = 0; i < BERGY_COUNT(parts); i++) {
        place inner = enter(at, extract(at->arena, parameter(at), i), i, i);
        BERGY_TRY(cast(&parts[i], &inner, err));
    }
    *out = bergy_quote_text(at->arena,
                            "map_from_entries(list_transform(%s, lambda %s: {key: %s, value: %s}))",
                            items(at), parameter(at), parts[0], parts[1]);
    return BERGY_OK;
}

/* A condition under which DuckDB's cast would succeed with another value; or NULL. */
static const char *loss(const place *at)
{
    duckdb_type from = at->from->id;
    bergy_type_kind to = at->type->kind;
    const char *value = at->value;
    bool to_integer = to == BERGY_TYPE_INT || to == BERGY_TYPE_LONG;
    if (to_integer && (from == DUCKDB_TYPE_FLOAT || from == DUCKDB_TYPE_DOUBLE ||
                       (from == DUCKDB_TYPE_DECIMAL && at->from->scale > 0)))
        return bergy_quote_text(at->arena, "%s <> trunc(%s)", value, value);
    /* A double misses the fraction of a large number, and a decimal a tiny one. */
    if (to_integer && from == DUCKDB_TYPE_VARCHAR)
        return bergy_quote_text(at->arena,
                                "CASE WHEN contains(%s, '.') OR contains(%s, '-') "
                                "THEN TRY_CAST(%s AS DOUBLE) %% 1 <> 0 OR "
                                "TRY_CAST(%s AS DECIMAL(38, 19)) %% 1 <> 0 END",
                                value, value, value, value);
    if ((to == BERGY_TYPE_FLOAT || to == BERGY_TYPE_DOUBLE) && from == DUCKDB_TYPE_VARCHAR)
        return bergy_quote_text(
            at->arena, "CASE WHEN isinf(TRY_CAST(%s AS %T)) THEN %s NOT ILIKE '%%inf%%' END", value,
            at->type, value);
    /* DuckDB would drop the keys that are not fields. */
    if (to == BERGY_TYPE_STRUCT && from == DUCKDB_TYPE_MAP)
        return bergy_quote_text(at->arena, "%s IS NOT NULL", value);
    return NULL;
}

/* The value in `type`, or null if it has none. */
static const char *attempt(const place *at, const bergy_type *type)
{
    duckdb_type from = at->from->id;
    if (from == DUCKDB_TYPE_BLOB && type->kind == BERGY_TYPE_STRING)
        return bergy_quote_text(at->arena, "TRY(decode(%s))", at->value);
    if (!bergy_type_is_nested(type))
        return bergy_quote_text(at->arena, "TRY_CAST(%s AS %T)", at->value, type);
    /* TRY_CAST would null just the parts that fail. From JSON, a key that is no field fails. */
    const char *value = from == DUCKDB_TYPE_VARIANT
                            ? bergy_quote_text(at->arena, "CAST(%s AS JSON)", at->value)
                            : at->value;
    return bergy_quote_text(at->arena, "TRY(CAST(%s AS %T))", value, type);
}

static const char *cast_whole(const place *at, const bergy_type *type)
{
    bergy_arena *arena = at->arena;
    const char *message = bergy_text_format(arena, "column \"%s\" of type %s cannot hold \"",
                                            at->name, bergy_type_name(arena, at->type));
    const char *fail = bergy_quote_text(arena, "error(%L || left(CAST(%s AS VARCHAR), %d) || '\"')",
                                        message, at->value, SHOWN_CHARACTERS);
    const char *present = bergy_quote_text(
        arena, at->from->is_json ? "json_type(%s) <> 'NULL'" : "%s IS NOT NULL", at->value);
    const char *sql = bergy_quote_text(arena, "coalesce(%s, CASE WHEN %s THEN %s END)",
                                       attempt(at, type), present, fail);
    const char *lossy = loss(at);
    if (!lossy)
        return sql;
    return bergy_quote_text(arena, "CASE WHEN %s THEN %s ELSE %s END", lossy, fail, sql);
}

static const bergy_type *with_integers_as_text(bergy_arena *arena, const bergy_type *type)
{
    if (type->kind == BERGY_TYPE_INT || type->kind == BERGY_TYPE_LONG)
        return bergy_type_of(BERGY_TYPE_STRING);
    if (!bergy_type_is_nested(type))
        return type;
    bergy_field *fields = BERGY_NEW_ARRAY(arena, bergy_field, type->field_count);
    for (size_t i = 0; i < type->field_count; i++) {
        fields[i] = type->fields[i];
        fields[i].type = with_integers_as_text(arena, fields[i].type);
    }
    return bergy_type_nested(arena, type->kind, fields, type->field_count);
}

/*
 * Text or JSON into a nested type. DuckDB would round the integers in it, so they stay text until
 * each is cast on its own. The lambda is there to parse the value only once.
 */
static bergy_status cast_parsed(const char **out, const place *at, bergy_error *err)
{
    const bergy_type *loose = with_integers_as_text(at->arena, at->type);
    *out = cast_whole(at, loose);
    if (bergy_type_equal(loose, at->type))
        return BERGY_OK;
    place parsed = *at;
    parsed.value = parameter(at);
    parsed.from = bergy_conform_native_type(at->arena, loose);
    parsed.depth++;
    const char *exact;
    BERGY_TRY(cast(&exact, &parsed, err));
    *out = bergy_quote_text(at->arena, "list_transform([%s], lambda %s: %s)[1]", *out, parsed.value,
                            exact);
    return BERGY_OK;
}

static bergy_status cast(const char **out, const place *at, bergy_error *err)
{
    bergy_type_kind kind = at->type->kind;
    duckdb_type from = at->from->id;
    /* It takes only nulls, which the checks see to. A cast could make one of any value. */
    if (!bergy_type_is_nested(at->type) && !bergy_conform_is_writable(at->type)) {
        *out = at->value;
        return BERGY_OK;
    }
    BERGY_TRY(bergy_library_load(&bergy_library_duckdb, err));
    /* Even the right type is cast: a file that the query reads may change before it runs. */
    const bergy_native_type *wanted = bergy_conform_native_type(at->arena, at->type);
    bool is_variant = kind == BERGY_TYPE_VARIANT && from == DUCKDB_TYPE_VARIANT;
    if (from == DUCKDB_TYPE_SQLNULL || is_variant || bergy_conform_same_type(at->from, wanted)) {
        *out = bergy_quote_text(at->arena, "CAST(%s AS %T)", at->value, at->type);
        return BERGY_OK;
    }
    if (kind == BERGY_TYPE_STRUCT && from == DUCKDB_TYPE_STRUCT)
        return cast_struct(out, at, err);
    if (kind == BERGY_TYPE_LIST && (from == DUCKDB_TYPE_LIST || from == DUCKDB_TYPE_ARRAY))
        return cast_list(out, at, err);
    if (kind == BERGY_TYPE_MAP && from == DUCKDB_TYPE_MAP)
        return cast_map(out, at, err);
    if (bergy_type_is_nested(at->type))
        return cast_parsed(out, at, err);
    *out = cast_whole(at, at->type);
    return BERGY_OK;
}

bergy_status bergy_conform_cast(const char **out, bergy_arena *arena, const char *value,
                                const bergy_native_type *from, const bergy_field *column,
                                bergy_error *err)
{
    return cast(out, &(place){arena, value, from, column->type, column->name}, err);
}

bool bergy_conform_is_writable(const bergy_type *type)
{
    /* DuckDB's only fixed-length binary is the UUID. */
    if (type->kind == BERGY_TYPE_FIXED)
        return type->length == UUID_SIZE;
    return type->kind != BERGY_TYPE_UNKNOWN && type->kind != BERGY_TYPE_GEOMETRY &&
           type->kind != BERGY_TYPE_GEOGRAPHY;
}

/* The SQL around a condition on a nested value that makes it one on the whole row. */
typedef struct scope {
    const char *before;
    const char *after;
} scope;

static void add_check(bergy_buffer *out, const place *at, scope around, const char *condition,
                      const char *fault)
{
    const char *message = bergy_text_format(at->arena, "column \"%s\" of type %s %s", at->name,
                                            bergy_type_name(at->arena, at->type), fault);
    bergy_quote(out, " WHEN %s%s%s THEN error(%L)", around.before, condition, around.after,
                message);
}

static void check_primitive(bergy_buffer *out, const place *at, scope around)
{
    bergy_arena *arena = at->arena;
    bergy_type_kind kind = at->type->kind;
    if (!bergy_conform_is_writable(at->type)) {
        add_check(out, at, around, bergy_quote_text(arena, "%s IS NOT NULL", at->value),
                  kind == BERGY_TYPE_UNKNOWN
                      ? "holds only NULL"
                      : "takes only NULL: writing that type is not supported");
    } else if (kind == BERGY_TYPE_FIXED) {
        add_check(out, at, around,
                  bergy_quote_text(arena, "octet_length(%s) <> %d", at->value, at->type->length),
                  "cannot hold a value of another length");
    } else if (kind == BERGY_TYPE_TIME) {
        add_check(out, at, around, bergy_quote_text(arena, "%s >= TIME '24:00:00'", at->value),
                  "cannot hold 24:00:00");
    } else if (kind >= BERGY_TYPE_DATE && kind <= BERGY_TYPE_TIMESTAMPTZ_NS) {
        add_check(out, at, around,
                  bergy_quote_text(
                      arena, "(%s >= CAST('infinity' AS %T) OR %s <= CAST('-infinity' AS %T))",
                      at->value, at->type, at->value, at->type),
                  "cannot hold infinity");
    }
}

static void check(bergy_buffer *out, const place *at, bool required, scope around)
{
    bergy_arena *arena = at->arena;
    if (required)
        add_check(out, at, around, bergy_quote_text(arena, "%s IS NULL", at->value),
                  "is required (NOT NULL), but a row has NULL");
    if (!bergy_type_is_nested(at->type)) {
        check_primitive(out, at, around);
        return;
    }
    const char *value = at->value;
    if (at->type->kind == BERGY_TYPE_STRUCT) {
        around.before = bergy_quote_text(arena, "%s%s IS NOT NULL AND ", around.before, value);
    } else {
        value = parameter(at);
        around.before =
            bergy_quote_text(arena, "%slist_contains(list_transform(%s, lambda %s: ", around.before,
                             items(at), value);
        around.after = bergy_quote_text(arena, "), true)%s", around.after);
    }
    for (size_t i = 0; i < at->type->field_count; i++) {
        bool is_element = at->type->kind == BERGY_TYPE_LIST;
        /* DuckDB has no map with a null key. */
        bool is_key = at->type->kind == BERGY_TYPE_MAP && i == 0;
        place inner = enter(at, is_element ? value : extract(arena, value, i), i, i);
        check(out, &inner, at->type->fields[i].required && !is_key, around);
    }
}

void bergy_conform_checks(bergy_buffer *out, const char *value, const bergy_field *column)
{
    place at = {out->arena, value, NULL, column->type, column->name};
    check(out, &at, column->required, (scope){"", ""});
}
