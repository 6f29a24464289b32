/*
 * Text to values. jansson's lexer takes several times as long as our reader, so that reads the
 * usual document. It gives up on anything else, and jansson then decides, and words any error.
 */
#include <jansson.h>
#include <string.h>

#include "base/json_reader.h"

enum {
    DEPTH_MAX = 64,
    KEY_SIZE_MAX = 255,
};

/* A new reference, or NULL to give up. */
static json_t *read_value(bergy_json_reader *reader, int depth);

/* NOLINTNEXTLINE(misc-no-recursion) */
static bool read_member(json_t *object, bergy_bytes key, bergy_json_reader *reader, int depth)
{
    char name[KEY_SIZE_MAX + 1];
    if (key.size > KEY_SIZE_MAX || memchr(key.data, '\0', key.size))
        return false;
    memcpy(name, key.data, key.size);
    name[key.size] = '\0';
    size_t count = json_object_size(object);
    /* This takes the reference even if it fails. A repeated key leaves the size as it was. */
    return json_object_set_new_nocheck(object, name, read_value(reader, depth + 1)) == 0 &&
           json_object_size(object) > count;
}

static json_t *keep_if_whole(json_t *container, const bergy_json_reader *reader)
{
    if (!reader->failed)
        return container;
    json_decref(container);
    return NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static json_t *read_object(bergy_json_reader *reader, int depth)
{
    json_t *object = json_object();
    bergy_json_reader_enter(reader, '{');
    for (bergy_bytes key; bergy_json_reader_member(reader, &key);)
        if (!read_member(object, key, reader, depth))
            reader->failed = true;
    return keep_if_whole(object, reader);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static json_t *read_array(bergy_json_reader *reader, int depth)
{
    json_t *array = json_array();
    bergy_json_reader_enter(reader, '[');
    while (bergy_json_reader_item(reader))
        if (json_array_append_new(array, read_value(reader, depth + 1)) != 0)
            reader->failed = true;
    return keep_if_whole(array, reader);
}

static json_t *read_string(bergy_json_reader *reader)
{
    bergy_bytes text;
    if (!bergy_json_reader_string(reader, &text))
        return NULL;
    return json_stringn_nocheck((const char *)text.data, text.size);
}

static json_t *read_scalar(bergy_json_reader *reader)
{
    int64_t integer;
    if (bergy_json_reader_word(reader, "false"))
        return json_false();
    if (bergy_json_reader_word(reader, "true"))
        return json_true();
    if (bergy_json_reader_null(reader))
        return json_null();
    return bergy_json_reader_int(reader, &integer) ? json_integer(integer) : NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static json_t *read_value(bergy_json_reader *reader, int depth)
{
    switch (bergy_json_reader_peek(reader)) {
    case '{':
        return depth < DEPTH_MAX ? read_object(reader, depth) : NULL;
    case '[':
        return depth < DEPTH_MAX ? read_array(reader, depth) : NULL;
    case '"':
        return read_string(reader);
    default:
        return read_scalar(reader);
    }
}

bergy_status bergy_json_parse(bergy_json **out, bergy_arena *arena, bergy_bytes text,
                              bergy_error *err)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_json_reader reader = {.arena = &scratch, .text = text};
    json_t *value = read_value(&reader, 0);
    bool is_read = value && bergy_json_reader_finish(&reader);
    if (is_read)
        *out = (bergy_json *)bergy_json_retain(arena, value);
    json_decref(value);
    bergy_arena_release(&scratch);
    return is_read ? BERGY_OK : bergy_json_parse_slowly(out, arena, text, err);
}
