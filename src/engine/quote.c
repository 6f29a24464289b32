#include "engine/quote.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "engine/types.h"

/* Bytes that are not UTF-8 pass through, and DuckDB then refuses the whole statement. */
static void print_delimited(bergy_buffer *out, bergy_bytes text, uint8_t delimiter)
{
    bergy_buffer_put(out, delimiter);
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == delimiter)
            bergy_buffer_put(out, delimiter);
        bergy_buffer_put(out, text.data[i]);
    }
    bergy_buffer_put(out, delimiter);
}

static void print_blob(bergy_buffer *out, bergy_bytes bytes)
{
    bergy_buffer_print(out, "from_hex('");
    bergy_buffer_print_hex(out, bytes);
    bergy_buffer_print(out, "')");
}

static void print_string(bergy_buffer *out, bergy_bytes text)
{
    if (text.size == 0 || !memchr(text.data, 0, text.size)) {
        print_delimited(out, text, '\'');
        return;
    }
    /* A zero byte would end the statement. */
    bergy_buffer_print(out, "decode(");
    print_blob(out, text);
    bergy_buffer_put(out, ')');
}

/* From the count, since DuckDB does not read ISO 8601's spelling of years beyond four digits. */
static const char *temporal_maker(bergy_type_kind kind)
{
    switch (kind) {
    case BERGY_TYPE_DATE:
        return "make_date";
    case BERGY_TYPE_TIMESTAMP:
        return "make_timestamp";
    case BERGY_TYPE_TIMESTAMPTZ:
        return "make_timestamptz";
    default:
        return NULL;
    }
}

static void print_primitive(bergy_buffer *out, const bergy_type *type, const bergy_value *value)
{
    switch (type->kind) {
    case BERGY_TYPE_STRING:
        print_string(out, value->bytes);
        return;
    case BERGY_TYPE_VARIANT:
        print_string(out, value->bytes);
        bergy_buffer_print(out, "::JSON");
        return;
    case BERGY_TYPE_FIXED:
    case BERGY_TYPE_BINARY:
    case BERGY_TYPE_GEOMETRY:
    case BERGY_TYPE_GEOGRAPHY:
        print_blob(out, value->bytes);
        return;
    default:
        break;
    }
    const char *maker = temporal_maker(type->kind);
    if (maker) {
        bergy_quote(out, "%s(%D)", maker, value->integer);
        return;
    }
    bergy_buffer_put(out, '\'');
    bergy_value_print(out, type, value);
    bergy_buffer_put(out, '\'');
}

static void print_nested(bergy_buffer *out, const bergy_type *type, const bergy_cell *cell)
{
    bool is_list = type->kind == BERGY_TYPE_LIST;
    bergy_buffer_print(out, type->kind == BERGY_TYPE_MAP ? "MAP {" : is_list ? "[" : "{");
    for (size_t i = 0; i < cell->count; i++) {
        if (i > 0)
            bergy_buffer_print(out, type->kind == BERGY_TYPE_MAP && i % 2 ? ": " : ", ");
        if (type->kind == BERGY_TYPE_STRUCT)
            bergy_quote(out, "%I: ", bergy_type_sql_field_name(out->arena, type, i));
        bergy_quote(out, "%C", bergy_cell_item_type(type, i), &cell->items[i]);
    }
    bergy_buffer_put(out, is_list ? ']' : '}');
}

static void print_cell(bergy_buffer *out, const bergy_type *type, const bergy_cell *cell)
{
    bergy_buffer_print(out, "CAST(");
    if (cell->value.is_null || type->kind == BERGY_TYPE_UNKNOWN)
        bergy_buffer_print(out, "NULL");
    else if (bergy_type_is_nested(type))
        print_nested(out, type, cell);
    else
        print_primitive(out, type, &cell->value);
    bergy_quote(out, " AS %T)", type);
}

static void print_directive(bergy_buffer *out, char directive, va_list *args)
{
    const bergy_type *type = strchr("TVC", directive) ? va_arg(*args, const bergy_type *) : NULL;
    const char *text = strchr("ILs", directive) ? va_arg(*args, const char *) : NULL;
    switch (directive) {
    case 'I':
        print_delimited(out, bergy_bytes_of(text), '"');
        break;
    case 'L':
        if (text)
            print_string(out, bergy_bytes_of(text));
        else
            bergy_buffer_print(out, "NULL");
        break;
    case 's':
        bergy_buffer_print(out, text);
        break;
    case 'T':
        bergy_type_print_sql(out, type);
        break;
    case 'V':
        assert(type);
        print_cell(out, type, &(bergy_cell){.value = *va_arg(*args, const bergy_value *)});
        break;
    case 'C':
        assert(type);
        print_cell(out, type, va_arg(*args, const bergy_cell *));
        break;
    case 'd':
        bergy_buffer_printf(out, "%d", va_arg(*args, int));
        break;
    case 'z':
        bergy_buffer_printf(out, "%zu", va_arg(*args, size_t));
        break;
    case 'D':
        bergy_buffer_printf(out, "%" PRId64, va_arg(*args, int64_t));
        break;
    default:
        assert(directive == '%');
        bergy_buffer_put(out, '%');
    }
}

static void print_format(bergy_buffer *out, const char *format, va_list *args)
{
    for (const char *at = format; *at; at++) {
        if (*at == '%')
            print_directive(out, *++at, args);
        else
            bergy_buffer_put(out, (uint8_t)*at);
    }
}

void bergy_quote(bergy_buffer *out, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    print_format(out, format, &args);
    va_end(args);
}

char *bergy_quote_text(bergy_arena *arena, const char *format, ...)
{
    bergy_buffer out = {.arena = arena};
    va_list args;
    va_start(args, format);
    print_format(&out, format, &args);
    va_end(args);
    return bergy_buffer_text(&out);
}

void bergy_quote_path(bergy_buffer *out, const char *path)
{
    bergy_buffer pattern = {.arena = out->arena};
    for (const char *at = path; *at; at++) {
        if (strchr("*?[", *at))
            bergy_buffer_printf(&pattern, "[%c]", *at);
        else
            bergy_buffer_put(&pattern, (uint8_t)*at);
    }
    print_string(out, bergy_buffer_bytes(&pattern));
}
