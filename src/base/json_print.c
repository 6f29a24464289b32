/* JSON as text: straight into a buffer, with the shortest digits that give a double back. */
#include <string.h>

#include "base/json.h"
#include "base/number.h"
#include "base/text.h"

static void print_escape(bergy_buffer *out, uint8_t byte)
{
    static const char special[] = "\"\\\b\f\n\r\t";
    static const char letters[] = "\"\\bfnrt";

    const char *found = byte ? strchr(special, byte) : NULL;
    if (found)
        bergy_buffer_printf(out, "\\%c", letters[found - special]);
    else
        bergy_buffer_printf(out, "\\u%04x", byte < 0x80 ? byte : 0xFFFD);
}

/* The size of the code point at `at`, or 0 if it needs an escape. */
static size_t plain_size(bergy_bytes text, size_t at)
{
    uint8_t byte = text.data[at];
    uint32_t code_point;
    if (byte < 0x80)
        return byte >= ' ' && byte != '"' && byte != '\\';
    return bergy_utf8_decode(&code_point, (bergy_bytes){text.data + at, text.size - at});
}

/* Whether the eight bytes are all ASCII and need no escape. */
static bool is_plain_word(const uint8_t *bytes)
{
    const uint64_t ones = 0x0101010101010101;
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    /* Each subtraction sets the top bit of the first byte that is below the amount. */
    uint64_t marks =
        word | (word - ones * ' ') | ((word ^ ones * '"') - ones) | ((word ^ ones * '\\') - ones);
    return (marks & ones * 0x80) == 0;
}

void bergy_json_print_string(bergy_buffer *out, bergy_bytes text)
{
    bergy_buffer_put(out, '"');
    for (size_t at = 0; at < text.size;) {
        size_t start = at;
        while (text.size - at >= 8 && is_plain_word(text.data + at))
            at += 8;
        for (size_t size = 1; size > 0 && at < text.size; at += size)
            size = plain_size(text, at);
        bergy_buffer_append(out, text.data + start, at - start);
        if (at < text.size)
            print_escape(out, text.data[at++]);
    }
    bergy_buffer_put(out, '"');
}

static void print_array(bergy_buffer *out, const bergy_json *array)
{
    bergy_buffer_put(out, '[');
    for (size_t i = 0; i < bergy_json_size(array); i++) {
        if (i > 0)
            bergy_buffer_put(out, ',');
        bergy_json_print(out, bergy_json_at(array, i));
    }
    bergy_buffer_put(out, ']');
}

static void print_object(bergy_buffer *out, const bergy_json *object)
{
    const char *separator = "";
    bergy_buffer_put(out, '{');
    for (bergy_json_member member = {0}; bergy_json_next(&member, object); separator = ",") {
        bergy_buffer_print(out, separator);
        bergy_json_print_string(out, bergy_bytes_of(member.key));
        bergy_buffer_put(out, ':');
        bergy_json_print(out, member.value);
    }
    bergy_buffer_put(out, '}');
}

void bergy_json_print(bergy_buffer *out, const bergy_json *value)
{
    switch (bergy_json_kind_of(value)) {
    case BERGY_JSON_NULL:
        bergy_buffer_print(out, "null");
        break;
    case BERGY_JSON_BOOLEAN:
        bergy_buffer_print(out, bergy_json_as_bool(value) ? "true" : "false");
        break;
    case BERGY_JSON_INTEGER:
        bergy_number_print_int(out, bergy_json_as_int(value));
        break;
    case BERGY_JSON_REAL:
        bergy_number_print_double(out, bergy_json_as_real(value));
        break;
    case BERGY_JSON_STRING:
        bergy_json_print_string(out, bergy_json_as_bytes(value));
        break;
    case BERGY_JSON_ARRAY:
        print_array(out, value);
        break;
    case BERGY_JSON_OBJECT:
        print_object(out, value);
        break;
    }
}

char *bergy_json_text(bergy_arena *arena, const bergy_json *value)
{
    bergy_buffer text = {.arena = arena};
    bergy_json_print(&text, value);
    return bergy_buffer_text(&text);
}
