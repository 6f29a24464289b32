#include "sql/catalog/trino_type.h"

#include <string.h>

#include "engine/quote.h"

static const bergy_trino_type types[] = {
    [BERGY_TYPE_UNKNOWN] = {"unknown", 0},
    [BERGY_TYPE_BOOLEAN] = {"boolean", 16},
    [BERGY_TYPE_INT] = {"integer", 4, 10},
    [BERGY_TYPE_LONG] = {"bigint", -5, 19},
    [BERGY_TYPE_FLOAT] = {"real", 7, 24},
    [BERGY_TYPE_DOUBLE] = {"double", 8, 53},
    [BERGY_TYPE_DECIMAL] = {"decimal", 3, BERGY_DECIMAL_PRECISION_MAX},
    [BERGY_TYPE_DATE] = {"date", 91, 14},
    [BERGY_TYPE_TIME] = {"time", 92, 15, 6},
    [BERGY_TYPE_TIMESTAMP] = {"timestamp", 93, 29, 6},
    [BERGY_TYPE_TIMESTAMPTZ] = {"timestamp with time zone", 2014, 33, 6},
    [BERGY_TYPE_TIMESTAMP_NS] = {"timestamp", 93, 32, 9},
    [BERGY_TYPE_TIMESTAMPTZ_NS] = {"timestamp with time zone", 2014, 36, 9},
    [BERGY_TYPE_STRING] = {"varchar", 12, INT32_MAX},
    [BERGY_TYPE_UUID] = {"uuid", 2000},
    [BERGY_TYPE_FIXED] = {"varbinary", -3, INT32_MAX},
    [BERGY_TYPE_BINARY] = {"varbinary", -3, INT32_MAX},
    [BERGY_TYPE_GEOMETRY] = {"varbinary", -3, INT32_MAX},
    [BERGY_TYPE_GEOGRAPHY] = {"varbinary", -3, INT32_MAX},
    [BERGY_TYPE_VARIANT] = {"json", 2000},
    [BERGY_TYPE_STRUCT] = {"row", 2000},
    [BERGY_TYPE_LIST] = {"array", 2003},
    [BERGY_TYPE_MAP] = {"map", 2000},
};

bergy_trino_type bergy_trino_type_of(bergy_type_kind kind)
{
    return types[kind];
}

static void print_type(bergy_buffer *out, const bergy_type *type)
{
    const bergy_trino_type *trino = &types[type->kind];
    size_t first_word = strcspn(trino->name, " ");
    bergy_buffer_append(out, trino->name, first_word);
    if (type->kind == BERGY_TYPE_DECIMAL)
        bergy_buffer_printf(out, "(%d,%d)", type->precision, type->scale);
    else if (trino->fraction_digits)
        bergy_buffer_printf(out, "(%d)%s", trino->fraction_digits, trino->name + first_word);
    if (!bergy_type_is_nested(type))
        return;
    bergy_buffer_put(out, '(');
    for (size_t i = 0; i < type->field_count; i++) {
        bergy_buffer_print(out, i > 0 ? ", " : "");
        if (type->kind == BERGY_TYPE_STRUCT)
            bergy_quote(out, "%I ", type->fields[i].name);
        print_type(out, type->fields[i].type);
    }
    bergy_buffer_put(out, ')');
}

const char *bergy_trino_type_text(bergy_arena *arena, const bergy_type *type)
{
    bergy_buffer out = {.arena = arena};
    print_type(&out, type);
    return bergy_buffer_text(&out);
}
