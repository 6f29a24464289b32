#include "server/trino/encode.h"

#include <math.h>
#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

#include "sql/catalog/trino_type.h"
#include "sql/parser.h"

static void add_number(bergy_json *arguments, int64_t value)
{
    bergy_json *argument = bergy_json_push_object(arguments);
    bergy_json_set_string(argument, "kind", "LONG");
    bergy_json_set_int(argument, "value", value);
}

static void describe_type(bergy_json *out, const bergy_type *type)
{
    bergy_trino_type trino = bergy_trino_type_of(type->kind);
    bergy_json_set_string(out, "rawType", trino.name);
    bergy_json *arguments = bergy_json_set_array(out, "arguments");
    if (type->kind == BERGY_TYPE_DECIMAL) {
        add_number(arguments, type->precision);
        add_number(arguments, type->scale);
    } else if (type->kind == BERGY_TYPE_STRING) {
        add_number(arguments, trino.size);
    } else if (trino.fraction_digits) {
        add_number(arguments, trino.fraction_digits);
    }
    for (size_t i = 0; i < type->field_count; i++) {
        bool is_named = type->kind == BERGY_TYPE_STRUCT;
        bergy_json *argument = bergy_json_push_object(arguments);
        bergy_json_set_string(argument, "kind", is_named ? "NAMED_TYPE" : "TYPE");
        bergy_json *value = bergy_json_set_object(argument, "value");
        if (is_named) {
            bergy_json_set_string(bergy_json_set_object(value, "fieldName"), "name",
                                  type->fields[i].name);
            value = bergy_json_set_object(value, "typeSignature");
        }
        describe_type(value, type->fields[i].type);
    }
}

/* A type that Iceberg lacks, such as an interval, or that no decimal holds. */
static bool travels_as_text(const bergy_column *column)
{
    return !column->type || strstr(column->sql_type, "UHUGEINT");
}

static const bergy_type *type_of(const bergy_column *column)
{
    return travels_as_text(column) ? bergy_type_of(BERGY_TYPE_STRING) : column->type;
}

/* These are Trino's too, and their values are written as those of the column's Iceberg type. */
static bool keeps_sql_type(const bergy_column *column)
{
    return bergy_text_equal(column->sql_type, "TINYINT") ||
           bergy_text_equal(column->sql_type, "SMALLINT") ||
           bergy_text_equal(column->sql_type, "JSON");
}

const char *bergy_trino_column_type(bergy_arena *arena, const bergy_column *column)
{
    return keeps_sql_type(column) ? bergy_text_lower(arena, column->sql_type)
                                  : bergy_trino_type_text(arena, type_of(column));
}

bergy_json *bergy_trino_columns(bergy_arena *arena, bergy_columns columns)
{
    bergy_json *out = bergy_json_array(arena);
    for (size_t i = 0; i < columns.count; i++) {
        const bergy_column *column = &columns.items[i];
        const char *type = bergy_trino_column_type(arena, column);
        bergy_json *item = bergy_json_push_object(out);
        bergy_json_set_string(item, "name", column->name);
        bergy_json_set_string(item, "type", type);
        bergy_json *signature = bergy_json_set_object(item, "typeSignature");
        if (keeps_sql_type(column)) {
            bergy_json_set_string(signature, "rawType", type);
            bergy_json_set_array(signature, "arguments");
        } else {
            describe_type(signature, type_of(column));
        }
    }
    return out;
}

static void print_base64(bergy_buffer *out, bergy_bytes bytes)
{
    const size_t piece_max = (size_t)3 << 20;
    for (size_t at = 0; at < bytes.size; at += piece_max) {
        size_t size = bytes.size - at < piece_max ? bytes.size - at : piece_max;
        uint8_t *room = bergy_buffer_reserve(out, size / 3 * 4 + 5);
        out->size += (size_t)EVP_EncodeBlock(room, bytes.data + at, (int)size);
    }
}

static void print_moment(bergy_buffer *out, const bergy_type *type, const bergy_value *value)
{
    int64_t infinity = type->kind == BERGY_TYPE_DATE ? INT32_MAX : INT64_MAX;
    if (value->integer == infinity || value->integer == -infinity) {
        bergy_buffer_print(out, value->integer < 0 ? "-infinity" : "infinity");
        return;
    }
    size_t start = out->size;
    bergy_value_print(out, type, value);
    uint8_t *separator = memchr(out->data + start, 'T', out->size - start);
    if (separator)
        *separator = ' ';
    if (type->kind == BERGY_TYPE_TIMESTAMPTZ || type->kind == BERGY_TYPE_TIMESTAMPTZ_NS) {
        out->size -= strlen("+00:00");
        bergy_buffer_print(out, " UTC");
    }
}

static void print_value(bergy_buffer *out, const bergy_type *type, const bergy_value *value)
{
    bergy_type_kind kind = type->kind;
    bool is_real = kind == BERGY_TYPE_FLOAT || kind == BERGY_TYPE_DOUBLE;
    if (kind == BERGY_TYPE_STRING || kind == BERGY_TYPE_VARIANT) {
        bergy_json_print_string(out, value->bytes);
    } else if (kind <= BERGY_TYPE_LONG || (is_real && isfinite(value->real))) {
        bergy_value_print(out, type, value);
    } else {
        bergy_buffer_put(out, '"');
        if (kind >= BERGY_TYPE_DATE && kind <= BERGY_TYPE_TIMESTAMPTZ_NS)
            print_moment(out, type, value);
        else if (kind >= BERGY_TYPE_FIXED)
            print_base64(out, value->bytes);
        else
            bergy_value_print(out, type, value);
        bergy_buffer_put(out, '"');
    }
}

/* Make the JSON that begins at `start` an object's key. */
static void finish_key(bergy_buffer *out, bergy_arena *scratch, size_t start)
{
    if (out->data[start] != '"') {
        bergy_bytes key =
            bergy_bytes_copy(scratch, (bergy_bytes){out->data + start, out->size - start});
        out->size = start;
        bergy_json_print_string(out, key);
    }
    bergy_buffer_put(out, ':');
}

static void print_cell(bergy_buffer *out, bergy_arena *scratch, const bergy_type *type,
                       const bergy_cell *cell)
{
    if (cell->value.is_null) {
        bergy_buffer_print(out, "null");
        return;
    }
    if (!bergy_type_is_nested(type)) {
        print_value(out, type, &cell->value);
        return;
    }
    bool is_map = type->kind == BERGY_TYPE_MAP;
    bergy_buffer_put(out, is_map ? '{' : '[');
    for (size_t i = 0; i < cell->count; i++) {
        size_t start = out->size;
        print_cell(out, scratch, bergy_cell_item_type(type, i), &cell->items[i]);
        if (is_map && i % 2 == 0)
            finish_key(out, scratch, start);
        else if (i + 1 < cell->count)
            bergy_buffer_put(out, ',');
    }
    bergy_buffer_put(out, is_map ? '}' : ']');
}

void bergy_trino_print_row(bergy_buffer *out, const bergy_rows *rows)
{
    bergy_columns columns = bergy_rows_columns(rows);
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_buffer_put(out, '[');
    for (size_t i = 0; i < columns.count; i++) {
        if (i > 0)
            bergy_buffer_put(out, ',');
        if (bergy_rows_is_null(rows, i)) {
            bergy_buffer_print(out, "null");
        } else if (travels_as_text(&columns.items[i])) {
            bergy_buffer text = {.arena = &scratch};
            bergy_rows_print_text(&text, rows, i);
            bergy_json_print_string(out, bergy_buffer_bytes(&text));
        } else {
            bergy_cell cell = bergy_rows_cell(&scratch, rows, i);
            print_cell(out, &scratch, columns.items[i].type, &cell);
        }
    }
    bergy_buffer_put(out, ']');
    bergy_arena_release(&scratch);
}

/* Trino's standard errors. The last is for every other status. */
static const struct error_kind {
    bergy_status status;
    int code;
    const char *name;
    const char *type;
} error_kinds[] = {
    {BERGY_INVALID, 0, "GENERIC_USER_ERROR", "USER_ERROR"},
    {BERGY_CANCELLED, 3, "USER_CANCELED", "USER_ERROR"},
    {BERGY_DENIED, 4, "PERMISSION_DENIED", "USER_ERROR"},
    {BERGY_NOT_FOUND, 5, "NOT_FOUND", "USER_ERROR"},
    {BERGY_EXISTS, 12, "ALREADY_EXISTS", "USER_ERROR"},
    {BERGY_UNSUPPORTED, 13, "NOT_SUPPORTED", "USER_ERROR"},
    {BERGY_NOT_EMPTY, 34, "SCHEMA_NOT_EMPTY", "USER_ERROR"},
    {BERGY_CONFLICT, 17, "TRANSACTION_CONFLICT", "USER_ERROR"},
    {BERGY_LIMIT, 131072, "GENERIC_INSUFFICIENT_RESOURCES", "INSUFFICIENT_RESOURCES"},
    {BERGY_IO, 65536, "GENERIC_INTERNAL_ERROR", "INTERNAL_ERROR"},
};

static void add_location(bergy_json *out, const bergy_error *error)
{
    if (!bergy_error_has_position(error))
        return;
    char *rest;
    long line = strtol(error->message + strlen("line "), &rest, 10);
    if (!bergy_text_starts_with(rest, ", column "))
        return;
    bergy_json *location = bergy_json_set_object(out, "errorLocation");
    bergy_json_set_int(location, "lineNumber", line);
    bergy_json_set_int(location, "columnNumber", strtol(rest + strlen(", column "), NULL, 10));
}

bergy_json *bergy_trino_error(bergy_arena *arena, const bergy_error *error)
{
    const struct error_kind *kind = error_kinds;
    while (kind->status != error->code && kind->status != BERGY_IO)
        kind++;
    bergy_json *out = bergy_json_object(arena);
    bergy_json_set_string(out, "message", error->message);
    bergy_json_set_int(out, "errorCode", kind->code);
    bergy_json_set_string(out, "errorName", kind->name);
    bergy_json_set_string(out, "errorType", kind->type);
    add_location(out, error);

    bergy_json *failure = bergy_json_set_object(out, "failureInfo");
    bergy_json_set_string(failure, "type", "io.trino.spi.TrinoException");
    bergy_json_set_string(failure, "message", error->message);
    bergy_json_set_array(failure, "suppressed");
    bergy_json_set_array(failure, "stack");
    add_location(failure, error);
    return out;
}
