/* Single values from text and from JSON. A value that its type cannot hold exactly is refused. */
#include <math.h>
#include <string.h>

#include "base/calendar.h"
#include "base/text.h"
#include "format/value.h"

#define NS_PER_SECOND (1000 * BERGY_US_PER_SECOND)

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool take(const char **at, char wanted)
{
    if (**at != wanted)
        return false;
    (*at)++;
    return true;
}

static int take_sign(const char **at)
{
    if (take(at, '-'))
        return -1;
    take(at, '+');
    return 1;
}

static bool take_digits(int *out, const char **at, int fewest, int most)
{
    int count = 0;
    for (*out = 0; count < most && is_digit(**at); count++)
        *out = *out * 10 + *(*at)++ - '0';
    return count >= fewest;
}

static bool take_date(int64_t *days, const char **at)
{
    bergy_date date;
    int sign = take_sign(at);
    if (!take_digits(&date.year, at, 4, 7) || !take(at, '-') ||
        !take_digits(&date.month, at, 2, 2) || !take(at, '-') || !take_digits(&date.day, at, 2, 2))
        return false;
    date.year *= sign;
    if (!bergy_date_is_valid(date))
        return false;
    *days = bergy_date_to_days(date);
    return *days == (int32_t)*days;
}

static bool take_time(int64_t *time_ns, const char **at)
{
    int hour;
    int minute;
    int second = 0;
    if (!take_digits(&hour, at, 2, 2) || !take(at, ':') || !take_digits(&minute, at, 2, 2))
        return false;
    if (take(at, ':') && !take_digits(&second, at, 2, 2))
        return false;
    *time_ns = ((hour * 60 + minute) * 60 + second) * NS_PER_SECOND;
    if (take(at, '.')) {
        for (int64_t unit = NS_PER_SECOND / 10; unit > 0 && is_digit(**at); unit /= 10)
            *time_ns += (*(*at)++ - '0') * unit;
    }
    return hour < 24 && minute < 60 && second < 60;
}

/* No offset means UTC. */
static bool take_offset(int64_t *offset_ns, const char **at)
{
    int hour;
    int minute = 0;
    if (**at == '\0' || take(at, 'Z'))
        return true;
    if (is_digit(**at))
        return false;
    int sign = take_sign(at);
    if (!take_digits(&hour, at, 2, 2) || (take(at, ':') && !take_digits(&minute, at, 2, 2)))
        return false;
    *offset_ns = NS_PER_SECOND * sign * (hour * 60 + minute) * 60;
    return hour < 24 && minute < 60;
}

static bool parse_time(int64_t *out, const char *text)
{
    int64_t time_ns;
    if (!take_time(&time_ns, &text))
        return false;
    *out = time_ns / 1000;
    return *text == '\0' && time_ns % 1000 == 0;
}

static bool parse_timestamp(int64_t *out, const char *text, int unit_ns, bool has_zone)
{
    int64_t days;
    int64_t time_ns = 0;
    int64_t offset_ns = 0;
    if (!take_date(&days, &text))
        return false;
    if ((take(&text, 'T') || take(&text, ' ')) && !take_time(&time_ns, &text))
        return false;
    if (has_zone && !take_offset(&offset_ns, &text))
        return false;
    bergy_int128 total_ns = (bergy_int128)days * 86400 * NS_PER_SECOND + time_ns - offset_ns;
    *out = (int64_t)(total_ns / unit_ns);
    return *text == '\0' && (bergy_int128)*out * unit_ns == total_ns;
}

static bool parse_decimal(bergy_int128 *out, const bergy_type *type, const char *text)
{
    int sign = take_sign(&text);
    const char *end = text + strspn(text, "0123456789.");
    const char *point = memchr(text, '.', (size_t)(end - text));
    int64_t exponent = 0;
    if (end - text == (point ? 1 : 0))
        return false;
    if (*end && !((*end == 'E' || *end == 'e') && bergy_text_to_int64(&exponent, end + 1)))
        return false;
    if (exponent < -1000 || exponent > 1000)
        return false;

    /* The power of ten that the next digit has in the unscaled value. */
    int64_t place = ((point ? point : end) - text) - 1 + exponent + type->scale;
    *out = 0;
    for (; text < end || place >= 0; place--) {
        if (text == point)
            text++;
        int digit = text < end ? *text++ - '0' : 0;
        if (digit < 0 || (digit > 0 && (place < 0 || place >= type->precision)))
            return false;
        if (place >= 0)
            *out = *out * 10 + digit;
    }
    *out *= sign;
    return true;
}

static int hex_digit(char c)
{
    if (is_digit(c))
        return c - '0';
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10 : -1;
}

static bool parse_hex(bergy_bytes *out, bergy_arena *arena, const char *text, bool is_uuid)
{
    uint8_t *data = bergy_arena_alloc(arena, strlen(text) / 2 + 1, 1);
    size_t size = 0;
    while (*text) {
        bool needs_hyphen = is_uuid && size >= 4 && size <= 10 && size % 2 == 0;
        if (needs_hyphen && !take(&text, '-'))
            return false;
        if (hex_digit(text[0]) < 0 || hex_digit(text[1]) < 0)
            return false;
        data[size++] = (uint8_t)(hex_digit(text[0]) * 16 + hex_digit(text[1]));
        text += 2;
    }
    *out = (bergy_bytes){data, size};
    return !is_uuid || size == 16;
}

static bool parse_float(double *out, const char *text)
{
    float single;
    if (!bergy_number_parse_float(&single, text))
        return false;
    *out = single;
    return true;
}

static bool parse(bergy_value *out, bergy_arena *arena, const bergy_type *type, const char *text)
{
    switch (type->kind) {
    case BERGY_TYPE_BOOLEAN:
        out->integer = bergy_text_equal_folded(text, "true");
        return out->integer || bergy_text_equal_folded(text, "false");
    case BERGY_TYPE_INT:
        return bergy_text_to_int64(&out->integer, text) && out->integer == (int32_t)out->integer;
    case BERGY_TYPE_LONG:
        return bergy_text_to_int64(&out->integer, text);
    case BERGY_TYPE_FLOAT:
        return parse_float(&out->real, text);
    case BERGY_TYPE_DOUBLE:
        return bergy_number_parse_double(&out->real, text);
    case BERGY_TYPE_DECIMAL:
        return parse_decimal(&out->unscaled, type, text);
    case BERGY_TYPE_DATE:
        return take_date(&out->integer, &text) && *text == '\0';
    case BERGY_TYPE_TIME:
        return parse_time(&out->integer, text);
    case BERGY_TYPE_TIMESTAMP:
        return parse_timestamp(&out->integer, text, 1000, false);
    case BERGY_TYPE_TIMESTAMPTZ:
        return parse_timestamp(&out->integer, text, 1000, true);
    case BERGY_TYPE_TIMESTAMP_NS:
        return parse_timestamp(&out->integer, text, 1, false);
    case BERGY_TYPE_TIMESTAMPTZ_NS:
        return parse_timestamp(&out->integer, text, 1, true);
    case BERGY_TYPE_STRING:
        out->bytes = bergy_bytes_copy(arena, bergy_bytes_of(text));
        return bergy_utf8_is_valid(out->bytes);
    case BERGY_TYPE_UUID:
        return parse_hex(&out->bytes, arena, text, true);
    case BERGY_TYPE_FIXED:
        return parse_hex(&out->bytes, arena, text, false) &&
               out->bytes.size == (size_t)type->length;
    case BERGY_TYPE_BINARY:
        return parse_hex(&out->bytes, arena, text, false);
    default:
        return false;
    }
}

bergy_status bergy_value_parse(bergy_value *out, bergy_arena *arena, const bergy_type *type,
                               const char *text, bergy_error *err)
{
    *out = (bergy_value){0};
    if (parse(out, arena, type, text))
        return BERGY_OK;
    return bergy_fail(err, BERGY_INVALID, "\"%s\" is not a value of type %s", text,
                      bergy_type_name(arena, type));
}

static bool real_from_json(bergy_value *out, bergy_arena *arena, const bergy_type *type,
                           const bergy_json *json)
{
    const char *text = bergy_json_as_string(json);
    if (text)
        return parse(out, arena, type, text) && !isfinite(out->real);
    out->real = bergy_json_as_real(json);
    if (type->kind == BERGY_TYPE_FLOAT)
        out->real = (float)out->real;
    bergy_json_kind kind = bergy_json_kind_of(json);
    return (kind == BERGY_JSON_REAL || kind == BERGY_JSON_INTEGER) && isfinite(out->real);
}

static bool from_json(bergy_value *out, bergy_arena *arena, const bergy_type *type,
                      const bergy_json *json)
{
    bergy_json_kind kind = bergy_json_kind_of(json);
    switch (type->kind) {
    case BERGY_TYPE_BOOLEAN:
        out->integer = bergy_json_as_bool(json);
        return kind == BERGY_JSON_BOOLEAN;
    case BERGY_TYPE_INT:
    case BERGY_TYPE_LONG:
        out->integer = bergy_json_as_int(json);
        return kind == BERGY_JSON_INTEGER &&
               (type->kind == BERGY_TYPE_LONG || out->integer == (int32_t)out->integer);
    case BERGY_TYPE_FLOAT:
    case BERGY_TYPE_DOUBLE:
        return real_from_json(out, arena, type, json);
    case BERGY_TYPE_STRING:
        out->bytes = bergy_bytes_copy(arena, bergy_json_as_bytes(json));
        return kind == BERGY_JSON_STRING;
    default:
        return bergy_json_as_string(json) && parse(out, arena, type, bergy_json_as_string(json));
    }
}

bergy_status bergy_value_from_json(bergy_value *out, bergy_arena *arena, const bergy_type *type,
                                   const bergy_json *json, bergy_error *err)
{
    *out = (bergy_value){.is_null = bergy_json_kind_of(json) == BERGY_JSON_NULL};
    if (out->is_null || from_json(out, arena, type, json))
        return BERGY_OK;
    return bergy_fail(err, BERGY_INVALID, "%s is not a value of type %s",
                      bergy_json_text(arena, json), bergy_type_name(arena, type));
}
