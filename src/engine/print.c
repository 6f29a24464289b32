#include "engine/print.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "engine/scalar.h"

static void print_quote(bergy_buffer *out, bergy_style style)
{
    if (style == BERGY_STYLE_JSON)
        bergy_buffer_put(out, '"');
}

static void print_null(bergy_buffer *out, bergy_style style)
{
    if (style == BERGY_STYLE_JSON)
        bergy_buffer_print(out, "null");
}

/* Turn the ISO 8601 that starts at `start` into the form that SQL writes. */
static void simplify_time(bergy_buffer *out, size_t start)
{
    char *text = bergy_buffer_text(out) + start;
    char *separator = strchr(text, 'T');
    if (separator)
        *separator = ' ';
    char *point = strchr(text, '.');
    if (!point)
        return;
    char *end = point + 1 + strspn(point + 1, "0123456789");
    char *kept = end;
    while (kept[-1] == '0')
        kept--;
    if (kept[-1] == '.')
        kept--;
    memmove(kept, end, strlen(end) + 1);
    out->size -= (size_t)(end - kept);
}

static void print_temporal(bergy_buffer *out, const bergy_type *type, const bergy_value *value,
                           bergy_style style)
{
    int64_t infinity = type->kind == BERGY_TYPE_DATE ? INT32_MAX : INT64_MAX;
    if (value->integer == infinity || value->integer == -infinity) {
        bergy_buffer_print(out, value->integer < 0 ? "-infinity" : "infinity");
        return;
    }
    size_t start = out->size;
    bergy_value_print(out, type, value);
    if (style == BERGY_STYLE_TEXT)
        simplify_time(out, start);
}

static void print_value(bergy_buffer *out, const bergy_type *type, const bergy_value *value,
                        bergy_style style)
{
    bergy_type_kind kind = type->kind;
    bool is_real = kind == BERGY_TYPE_FLOAT || kind == BERGY_TYPE_DOUBLE;
    if (kind == BERGY_TYPE_STRING && style == BERGY_STYLE_JSON) {
        bergy_json_print_string(out, value->bytes);
    } else if (kind == BERGY_TYPE_STRING || kind == BERGY_TYPE_VARIANT) {
        bergy_buffer_append(out, value->bytes.data, value->bytes.size);
    } else if (kind <= BERGY_TYPE_LONG || (is_real && isfinite(value->real))) {
        bergy_value_print(out, type, value);
    } else {
        print_quote(out, style);
        if (kind >= BERGY_TYPE_DATE && kind <= BERGY_TYPE_TIMESTAMPTZ_NS)
            print_temporal(out, type, value, style);
        else
            bergy_value_print(out, type, value);
        print_quote(out, style);
    }
}

/* Make the JSON that starts at `start` an object's key. */
static void finish_key(bergy_buffer *out, size_t start)
{
    if (out->data[start] != '"') {
        bergy_arena scratch;
        bergy_arena_init(&scratch);
        bergy_bytes key =
            bergy_bytes_copy(&scratch, (bergy_bytes){out->data + start, out->size - start});
        out->size = start;
        bergy_json_print_string(out, key);
        bergy_arena_release(&scratch);
    }
    bergy_buffer_put(out, ':');
}

static void print_name(bergy_buffer *out, const char *name)
{
    bergy_json_print_string(out, bergy_bytes_of(name));
    bergy_buffer_put(out, ':');
}

void bergy_print_cell(bergy_buffer *out, const bergy_type *type, const bergy_cell *cell,
                      bergy_style style)
{
    if (cell->value.is_null) {
        print_null(out, style);
        return;
    }
    if (!bergy_type_is_nested(type)) {
        print_value(out, type, &cell->value, style);
        return;
    }
    bergy_buffer_put(out, type->kind == BERGY_TYPE_LIST ? '[' : '{');
    for (size_t i = 0; i < cell->count; i++) {
        if (type->kind == BERGY_TYPE_STRUCT)
            print_name(out, type->fields[i].name);
        size_t start = out->size;
        bergy_print_cell(out, bergy_cell_item_type(type, i), &cell->items[i], BERGY_STYLE_JSON);
        if (type->kind == BERGY_TYPE_MAP && i % 2 == 0)
            finish_key(out, start);
        else if (i + 1 < cell->count)
            bergy_buffer_put(out, ',');
    }
    bergy_buffer_put(out, type->kind == BERGY_TYPE_LIST ? ']' : '}');
}

/* A count of fractions of a second, `digits` long, as hours, minutes and seconds. */
static void print_clock(bergy_buffer *out, uint64_t count, int digits, bergy_style style)
{
    uint64_t unit = digits == 9 ? 1000000000 : 1000000;
    uint64_t seconds = count / unit;
    size_t start = out->size;
    bergy_buffer_printf(out, "%02" PRIu64 ":%02d:%02d.%0*" PRIu64, seconds / 3600,
                        (int)(seconds / 60 % 60), (int)(seconds % 60), digits, count % unit);
    if (style == BERGY_STYLE_TEXT)
        simplify_time(out, start);
}

static void print_zoned_time(bergy_buffer *out, bergy_bytes bytes, bergy_style style)
{
    const int64_t day_us = INT64_C(86400000000);
    duckdb_time_tz packed;
    memcpy(&packed, bytes.data, sizeof packed);
    duckdb_time_tz_struct parts = duckdb_from_time_tz(packed);
    int64_t utc_us = duckdb_to_time(parts.time).micros - parts.offset * INT64_C(1000000);
    print_clock(out, (uint64_t)((utc_us + day_us) % day_us), 6, style);
    bergy_buffer_print(out, "+00:00");
}

/* As DuckDB writes it, so that it can be read back: "1 year 2 days 03:00:00". */
static void print_interval(bergy_buffer *out, bergy_bytes bytes)
{
    static const char *const units[] = {"year", "month", "day"};
    duckdb_interval interval;
    memcpy(&interval, bytes.data, sizeof interval);
    const int32_t counts[] = {interval.months / 12, interval.months % 12, interval.days};
    const char *space = "";
    for (size_t i = 0; i < BERGY_COUNT(units); i++) {
        if (counts[i] == 0)
            continue;
        bool is_one = counts[i] == 1 || counts[i] == -1;
        bergy_buffer_printf(out, "%s%d %s%s", space, counts[i], units[i], is_one ? "" : "s");
        space = " ";
    }
    if (interval.micros == 0 && *space)
        return;
    bergy_buffer_printf(out, "%s%s", space, interval.micros < 0 ? "-" : "");
    uint64_t micros = (uint64_t)interval.micros;
    print_clock(out, interval.micros < 0 ? 0 - micros : micros, 6, BERGY_STYLE_TEXT);
}

/* The first byte counts the bits of padding that follow it. */
static void print_bits(bergy_buffer *out, bergy_bytes bytes)
{
    for (size_t bit = 8U + bytes.data[0]; bit < 8 * bytes.size; bit++)
        bergy_buffer_put(out, bytes.data[bit / 8] & (0x80 >> bit % 8) ? '1' : '0');
}

/* A natural number of any size, given as its big-endian bytes, each XORed with `mask`. */
static void print_magnitude(bergy_buffer *out, bergy_bytes bytes, uint8_t mask)
{
    const uint32_t base = 1000000000;
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    uint32_t *groups = BERGY_NEW_ARRAY(&scratch, uint32_t, bytes.size / 3 + 2);
    size_t count = 1;
    for (size_t i = 0; i < bytes.size; i++) {
        uint64_t carry = bytes.data[i] ^ mask;
        for (size_t g = 0; g < count; g++) {
            carry += (uint64_t)groups[g] << 8;
            groups[g] = (uint32_t)(carry % base);
            carry /= base;
        }
        if (carry)
            groups[count++] = (uint32_t)carry;
    }
    for (size_t g = count; g-- > 0;)
        bergy_buffer_printf(out, "%0*u", g + 1 == count ? 1 : 9, groups[g]);
    bergy_arena_release(&scratch);
}

/* Integers beyond 64 bits are still JSON numbers. False for any other type. */
static bool print_wide_integer(bergy_buffer *out, duckdb_type id, bergy_bytes bytes)
{
    if (id == DUCKDB_TYPE_UBIGINT || id == DUCKDB_TYPE_HUGEINT) {
        bergy_number_print_decimal(out, bergy_scalar_integer(id, bytes), 0);
    } else if (id == DUCKDB_TYPE_UHUGEINT) {
        uint8_t reversed[16];
        for (size_t i = 0; i < sizeof reversed; i++)
            reversed[i] = bytes.data[15 - i];
        print_magnitude(out, (bergy_bytes){reversed, sizeof reversed}, 0);
    } else if (id == DUCKDB_TYPE_BIGNUM) {
        /* Three bytes of sign and length come first. A negative number is inverted. */
        bool is_negative = !(bytes.data[0] & 0x80);
        bergy_buffer_print(out, is_negative ? "-" : "");
        print_magnitude(out, (bergy_bytes){bytes.data + 3, bytes.size - 3}, is_negative ? 0xff : 0);
    } else {
        return false;
    }
    return true;
}

void bergy_print_scalar(bergy_buffer *out, const bergy_native_type *type, bergy_bytes bytes,
                        bergy_style style)
{
    if (print_wide_integer(out, type->id, bytes))
        return;
    bergy_value value;
    bergy_type iceberg;
    uint8_t uuid[16];
    if (bergy_scalar_value(&value, &iceberg, uuid, type, bytes)) {
        print_value(out, &iceberg, &value, style);
        return;
    }
    print_quote(out, style);
    if (type->id == DUCKDB_TYPE_INTERVAL)
        print_interval(out, bytes);
    else if (type->id == DUCKDB_TYPE_BIT)
        print_bits(out, bytes);
    else if (type->id == DUCKDB_TYPE_TIME_TZ)
        print_zoned_time(out, bytes, style);
    else
        print_clock(out, (uint64_t)bergy_scalar_integer(type->id, bytes), 9, style);
    print_quote(out, style);
}

static void print_struct(bergy_buffer *out, const bergy_vector_reader *reader, size_t row)
{
    bool is_tuple = bergy_native_type_is_tuple(reader->type);
    bergy_buffer_put(out, is_tuple ? '[' : '{');
    for (size_t i = 0; i < reader->type->children.count; i++) {
        if (i > 0)
            bergy_buffer_put(out, ',');
        if (!is_tuple)
            print_name(out, reader->children[i].type->name);
        bergy_print_vector(out, &reader->children[i], row, BERGY_STYLE_JSON);
    }
    bergy_buffer_put(out, is_tuple ? ']' : '}');
}

static void print_collection(bergy_buffer *out, const bergy_vector_reader *reader, size_t row)
{
    bool is_map = reader->type->id == DUCKDB_TYPE_MAP;
    duckdb_list_entry range = bergy_vector_range(reader, row);
    bergy_buffer_put(out, is_map ? '{' : '[');
    for (size_t i = 0; i < range.length; i++) {
        if (i > 0)
            bergy_buffer_put(out, ',');
        size_t start = out->size;
        bergy_print_vector(out, &reader->children[0], range.offset + i, BERGY_STYLE_JSON);
        if (is_map) {
            finish_key(out, start);
            bergy_print_vector(out, &reader->children[1], range.offset + i, BERGY_STYLE_JSON);
        }
    }
    bergy_buffer_put(out, is_map ? '}' : ']');
}

void bergy_print_vector(bergy_buffer *out, const bergy_vector_reader *reader, size_t row,
                        bergy_style style)
{
    if (bergy_vector_is_null(reader, row)) {
        print_null(out, style);
        return;
    }
    switch (reader->type->id) {
    case DUCKDB_TYPE_STRUCT:
        print_struct(out, reader, row);
        break;
    case DUCKDB_TYPE_LIST:
    case DUCKDB_TYPE_ARRAY:
    case DUCKDB_TYPE_MAP:
        print_collection(out, reader, row);
        break;
    case DUCKDB_TYPE_UNION:
        bergy_print_vector(out, &reader->children[1 + reader->children[0].data[row]], row, style);
        break;
    case DUCKDB_TYPE_VARIANT:
        bergy_print_variant(out, reader, row);
        break;
    default:
        bergy_print_scalar(out, reader->type, bergy_vector_bytes(reader, row), style);
    }
}
