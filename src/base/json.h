/*
 * JSON values, with exact 64-bit integers and objects that keep their order.
 *
 * A value lives as long as the arena that made it, or any container that holds it. Containers
 * share what is put into them, so copy a value before changing it if others can see it. Threads
 * may share a value that nobody changes, even to print it. Readers take NULL for an absent value.
 */
#ifndef BERGY_BASE_JSON_H
#define BERGY_BASE_JSON_H

#include "base/buffer.h"

typedef struct json_t bergy_json;

typedef enum bergy_json_kind {
    BERGY_JSON_NULL, /* Also an absent value. */
    BERGY_JSON_BOOLEAN,
    BERGY_JSON_INTEGER,
    BERGY_JSON_REAL,
    BERGY_JSON_STRING,
    BERGY_JSON_ARRAY,
    BERGY_JSON_OBJECT,
} bergy_json_kind;

/** BERGY_INVALID for bad syntax, a repeated key, an integer past 64 bits or nesting past 2048. */
bergy_status bergy_json_parse(bergy_json **out, bergy_arena *arena, bergy_bytes text,
                              bergy_error *err);
/** The same, by jansson alone. It is what bergy_json_parse() and the reader fall back on. */
bergy_status bergy_json_parse_slowly(bergy_json **out, bergy_arena *arena, bergy_bytes text,
                                     bergy_error *err);
/** Without white space. */
void bergy_json_print(bergy_buffer *out, const bergy_json *value);
char *bergy_json_text(bergy_arena *arena, const bergy_json *value);
/** As a JSON string. Bytes that are not UTF-8 become U+FFFD. */
void bergy_json_print_string(bergy_buffer *out, bergy_bytes text);

/* Reading. A value of another kind reads as 0, false or NULL. */
bergy_json_kind bergy_json_kind_of(const bergy_json *value);
bool bergy_json_as_bool(const bergy_json *value);
int64_t bergy_json_as_int(const bergy_json *value);
/** Integers too. */
double bergy_json_as_real(const bergy_json *value);
/** NULL also for a string that holds a zero byte: a name must not be cut short in silence. */
const char *bergy_json_as_string(const bergy_json *value);
bergy_bytes bergy_json_as_bytes(const bergy_json *value);
/** The number of items or members. */
size_t bergy_json_size(const bergy_json *container);
bergy_json *bergy_json_at(const bergy_json *array, size_t index);
bergy_json *bergy_json_get(const bergy_json *object, const char *key);
const char *bergy_json_get_string(const bergy_json *object, const char *key);
bool bergy_json_equal(const bergy_json *a, const bergy_json *b);

/** `for (bergy_json_member m = {0}; bergy_json_next(&m, object);)` visits each member. */
typedef struct bergy_json_member {
    const char *key;
    bergy_json *value;
    void *position;
} bergy_json_member;
bool bergy_json_next(bergy_json_member *member, const bergy_json *object);

/* Making. Strings and keys are copied, and bytes that are not UTF-8 become U+FFFD. */
bergy_json *bergy_json_null(void);
bergy_json *bergy_json_bool(bool value);
bergy_json *bergy_json_int(bergy_arena *arena, int64_t value);
/** `value` must be finite. */
bergy_json *bergy_json_real(bergy_arena *arena, double value);
bergy_json *bergy_json_string(bergy_arena *arena, const char *text);
bergy_json *bergy_json_bytes(bergy_arena *arena, bergy_bytes text);
bergy_json *bergy_json_array(bergy_arena *arena);
bergy_json *bergy_json_object(bergy_arena *arena);
/** A new container with the same, shared, contents. NULL gives NULL. */
bergy_json *bergy_json_copy(bergy_arena *arena, const bergy_json *value);
/** Such a copy of an object, to add to; an empty object for NULL. */
bergy_json *bergy_json_extend(bergy_arena *arena, const bergy_json *object);
bergy_json *bergy_json_deep_copy(bergy_arena *arena, const bergy_json *value);
/** Keep `value` alive as long as `arena`, and return it. */
const bergy_json *bergy_json_retain(bergy_arena *arena, const bergy_json *value);

/* Changing. A NULL value or text stands for JSON's null. */
void bergy_json_set(bergy_json *object, const char *key, const bergy_json *value);
void bergy_json_set_bool(bergy_json *object, const char *key, bool value);
void bergy_json_set_int(bergy_json *object, const char *key, int64_t value);
void bergy_json_set_string(bergy_json *object, const char *key, const char *text);
/** These return the new, empty container, which its parent owns. */
bergy_json *bergy_json_set_array(bergy_json *object, const char *key);
bergy_json *bergy_json_set_object(bergy_json *object, const char *key);
bergy_json *bergy_json_push_object(bergy_json *array);
void bergy_json_remove(bergy_json *object, const char *key);
void bergy_json_push(bergy_json *array, const bergy_json *value);
void bergy_json_push_int(bergy_json *array, int64_t value);
void bergy_json_push_string(bergy_json *array, const char *text);
void bergy_json_replace_at(bergy_json *array, size_t index, const bergy_json *value);
void bergy_json_remove_at(bergy_json *array, size_t index);

#endif
