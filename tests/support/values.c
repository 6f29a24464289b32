#include "support/values.h"

const bergy_type *test_primitive(const char *name)
{
    const bergy_type *type;
    bergy_json *json = bergy_json_string(test_arena, name);
    assert_ok(bergy_type_from_json(&type, test_arena, json, test_err));
    return type;
}

bergy_value test_value(const bergy_type *type, const char *text)
{
    bergy_value value;
    assert_ok(bergy_value_parse(&value, test_arena, type, text, test_err));
    return value;
}

const char *test_value_text(const bergy_type *type, bergy_value value)
{
    bergy_buffer text = {.arena = test_arena};
    bergy_value_print(&text, type, &value);
    return bergy_buffer_text(&text);
}
