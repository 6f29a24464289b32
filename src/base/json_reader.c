#include "base/json_reader.h"

#include <string.h>

#include "base/text.h"

enum {
    DEPTH_MAX = 2000
};

static bool fail(bergy_json_reader *reader)
{
    reader->failed = true;
    return false;
}

static uint8_t current(const bergy_json_reader *reader)
{
    return reader->at < reader->text.size ? reader->text.data[reader->at] : 0;
}

uint8_t bergy_json_reader_peek(bergy_json_reader *reader)
{
    uint8_t byte = current(reader);
    while (byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t') {
        reader->at++;
        byte = current(reader);
    }
    return reader->failed ? 0 : byte;
}

static bool accept(bergy_json_reader *reader, char byte)
{
    if (bergy_json_reader_peek(reader) != (uint8_t)byte)
        return false;
    reader->at++;
    return true;
}

bergy_bytes bergy_json_reader_since(const bergy_json_reader *reader, size_t start)
{
    return (bergy_bytes){reader->text.data + start, reader->at - start};
}

bool bergy_json_reader_enter(bergy_json_reader *reader, char bracket)
{
    reader->first = true;
    return accept(reader, bracket) || fail(reader);
}

static bool advance(bergy_json_reader *reader, char closing)
{
    bool first = reader->first;
    reader->first = false;
    if (reader->failed || accept(reader, closing))
        return false;
    return first || accept(reader, ',') || fail(reader);
}

bool bergy_json_reader_member(bergy_json_reader *reader, bergy_bytes *key)
{
    return advance(reader, '}') && bergy_json_reader_string(reader, key) &&
           (accept(reader, ':') || fail(reader));
}

bool bergy_json_reader_item(bergy_json_reader *reader)
{
    return advance(reader, ']');
}

/* Leave what is rare (escapes, fractions) to the full parser. NULL if it is malformed. */
static const bergy_json *parse_since(bergy_json_reader *reader, size_t start)
{
    bergy_json *value;
    bergy_error ignored;
    if (bergy_json_parse_slowly(&value, reader->arena, bergy_json_reader_since(reader, start),
                                &ignored))
        fail(reader);
    return value;
}

bool bergy_json_reader_word(bergy_json_reader *reader, const char *word)
{
    if (bergy_json_reader_peek(reader) != (uint8_t)*word)
        return false;
    size_t size = strlen(word);
    if (reader->text.size - reader->at < size ||
        memcmp(reader->text.data + reader->at, word, size) != 0)
        return false;
    reader->at += size;
    return true;
}

bool bergy_json_reader_null(bergy_json_reader *reader)
{
    return bergy_json_reader_word(reader, "null");
}

bool bergy_json_reader_int(bergy_json_reader *reader, int64_t *out)
{
    bool negative = accept(reader, '-');
    size_t start = reader->at;
    int64_t value = 0;
    for (uint8_t byte = current(reader); byte >= '0' && byte <= '9'; byte = current(reader)) {
        if (__builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, negative ? '0' - byte : byte - '0', &value))
            return fail(reader);
        reader->at++;
    }
    size_t digits = reader->at - start;
    uint8_t next = current(reader);
    if (reader->failed || digits == 0 || (digits > 1 && reader->text.data[start] == '0') ||
        next == '.' || next == 'e' || next == 'E')
        return fail(reader);
    *out = value;
    return true;
}

bool bergy_json_reader_string(bergy_json_reader *reader, bergy_bytes *out)
{
    if (!accept(reader, '"'))
        return fail(reader);

    const uint8_t *data = reader->text.data;
    size_t size = reader->text.size;
    size_t start = reader->at;
    size_t at = start;
    bool escaped = false;
    uint8_t bits = 0;
    for (; at < size && data[at] != '"' && data[at] >= ' '; at++) {
        bits |= data[at];
        if (data[at] == '\\') {
            escaped = true;
            at++;
        }
    }
    if (at >= size || data[at] != '"')
        return fail(reader);

    reader->at = at + 1;
    *out = (bergy_bytes){data + start, at - start};
    if (escaped)
        *out = bergy_json_as_bytes(parse_since(reader, start - 1));
    else if (bits >= 0x80 && !bergy_utf8_is_valid(*out))
        fail(reader);
    return !reader->failed;
}

static void skip_scalar(bergy_json_reader *reader)
{
    if (bergy_json_reader_word(reader, "false") || bergy_json_reader_word(reader, "true") ||
        bergy_json_reader_null(reader))
        return;
    size_t start = reader->at;
    bergy_json_reader attempt = *reader;
    int64_t ignored;
    if (bergy_json_reader_int(&attempt, &ignored)) {
        reader->at = attempt.at;
        return;
    }
    while (current(reader) > ' ' && !strchr(",]}", current(reader)))
        reader->at++;
    parse_since(reader, start);
}

static void skip_value(bergy_json_reader *reader, int depth)
{
    bergy_bytes ignored;
    uint8_t byte = bergy_json_reader_peek(reader);
    if (byte == 0 || depth > DEPTH_MAX) {
        fail(reader);
    } else if (byte == '"') {
        bergy_json_reader_string(reader, &ignored);
    } else if (byte == '{' || byte == '[') {
        bergy_json_reader_enter(reader, (char)byte);
        while (byte == '{' ? bergy_json_reader_member(reader, &ignored)
                           : bergy_json_reader_item(reader))
            skip_value(reader, depth + 1);
    } else {
        skip_scalar(reader);
    }
}

bool bergy_json_reader_skip(bergy_json_reader *reader, bergy_bytes *out)
{
    bergy_json_reader_peek(reader);
    size_t start = reader->at;
    skip_value(reader, 0);
    if (!reader->failed)
        *out = bergy_json_reader_since(reader, start);
    return !reader->failed;
}

bool bergy_json_reader_finish(bergy_json_reader *reader)
{
    bergy_json_reader_peek(reader);
    return !reader->failed && reader->at == reader->text.size;
}
