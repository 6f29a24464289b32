#include "base/json.h"

#include <jansson.h>
#include <stdlib.h>

#include "base/text.h"

/* json_incref() and json_decref() test this with a plain read, which races with other threads. */
static bool is_counted(const json_t *value)
{
    return __atomic_load_n(&value->refcount, __ATOMIC_RELAXED) != SIZE_MAX;
}

static void release(void *resource)
{
    json_t *value = resource;
    if (value && is_counted(value) &&
        __atomic_sub_fetch(&value->refcount, 1, __ATOMIC_ACQ_REL) == 0)
        json_delete(value);
}

/* jansson returns NULL or -1 only when memory has run out, or for a container of the wrong kind. */
static json_t *made(json_t *value)
{
    if (!value)
        abort();
    return value;
}

static void changed(int result)
{
    if (result != 0)
        abort();
}

static json_t *own(bergy_arena *arena, json_t *value)
{
    bergy_arena_defer(arena, release, made(value));
    return value;
}

static json_t *share(const json_t *value)
{
    json_t *shared = value ? (json_t *)value : json_null();
    if (is_counted(shared))
        __atomic_add_fetch(&shared->refcount, 1, __ATOMIC_RELAXED);
    return shared;
}

static json_t *new_string(bergy_bytes text)
{
    if (bergy_utf8_is_valid(text))
        return json_stringn_nocheck(text.data ? (const char *)text.data : "", text.size);

    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_buffer quoted = {.arena = &scratch};
    bergy_json_print_string(&quoted, text);
    json_t *value =
        json_loadb((char *)quoted.data, quoted.size, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    bergy_arena_release(&scratch);
    return value;
}

static json_t *new_text(const char *text)
{
    return text ? made(new_string(bergy_bytes_of(text))) : json_null();
}

bergy_status bergy_json_parse_slowly(bergy_json **out, bergy_arena *arena, bergy_bytes text,
                                     bergy_error *err)
{
    json_error_t problem;
    json_t *value = json_loadb(text.data ? (const char *)text.data : "", text.size,
                               JSON_DECODE_ANY | JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES, &problem);
    *out = NULL;
    if (!value)
        return bergy_fail(err, BERGY_INVALID, "invalid JSON at line %d, column %d: %s",
                          problem.line, problem.column, problem.text);
    *out = own(arena, value);
    return BERGY_OK;
}

bergy_json_kind bergy_json_kind_of(const bergy_json *value)
{
    static const bergy_json_kind kinds[] = {
        [JSON_OBJECT] = BERGY_JSON_OBJECT, [JSON_ARRAY] = BERGY_JSON_ARRAY,
        [JSON_STRING] = BERGY_JSON_STRING, [JSON_INTEGER] = BERGY_JSON_INTEGER,
        [JSON_REAL] = BERGY_JSON_REAL,     [JSON_TRUE] = BERGY_JSON_BOOLEAN,
        [JSON_FALSE] = BERGY_JSON_BOOLEAN, [JSON_NULL] = BERGY_JSON_NULL,
    };
    return value ? kinds[json_typeof(value)] : BERGY_JSON_NULL;
}

bool bergy_json_as_bool(const bergy_json *value)
{
    return json_is_true(value);
}

int64_t bergy_json_as_int(const bergy_json *value)
{
    return json_integer_value(value);
}

double bergy_json_as_real(const bergy_json *value)
{
    return json_number_value(value);
}

const char *bergy_json_as_string(const bergy_json *value)
{
    const char *text = json_string_value(value);
    return text && bergy_bytes_of(text).size == json_string_length(value) ? text : NULL;
}

bergy_bytes bergy_json_as_bytes(const bergy_json *value)
{
    return (bergy_bytes){(const uint8_t *)json_string_value(value), json_string_length(value)};
}

size_t bergy_json_size(const bergy_json *container)
{
    return json_is_array(container) ? json_array_size(container) : json_object_size(container);
}

bergy_json *bergy_json_at(const bergy_json *array, size_t index)
{
    return json_array_get(array, index);
}

bergy_json *bergy_json_get(const bergy_json *object, const char *key)
{
    return json_object_get(object, key);
}

const char *bergy_json_get_string(const bergy_json *object, const char *key)
{
    return bergy_json_as_string(json_object_get(object, key));
}

bool bergy_json_equal(const bergy_json *a, const bergy_json *b)
{
    return json_equal(a ? a : json_null(), b ? b : json_null());
}

bool bergy_json_next(bergy_json_member *member, const bergy_json *object)
{
    void *position = member->key ? member->position : json_object_iter((json_t *)object);
    if (!position)
        return false;
    member->key = json_object_iter_key(position);
    member->value = json_object_iter_value(position);
    /* Stepping ahead lets the caller remove the member that it is looking at. */
    member->position = json_object_iter_next((json_t *)object, position);
    return true;
}

bergy_json *bergy_json_null(void)
{
    return json_null();
}

bergy_json *bergy_json_bool(bool value)
{
    return json_boolean(value);
}

bergy_json *bergy_json_int(bergy_arena *arena, int64_t value)
{
    return own(arena, json_integer(value));
}

bergy_json *bergy_json_real(bergy_arena *arena, double value)
{
    return own(arena, json_real(value));
}

bergy_json *bergy_json_string(bergy_arena *arena, const char *text)
{
    return own(arena, new_text(text));
}

bergy_json *bergy_json_bytes(bergy_arena *arena, bergy_bytes text)
{
    return own(arena, new_string(text));
}

bergy_json *bergy_json_array(bergy_arena *arena)
{
    return own(arena, json_array());
}

bergy_json *bergy_json_object(bergy_arena *arena)
{
    return own(arena, json_object());
}

bergy_json *bergy_json_copy(bergy_arena *arena, const bergy_json *value)
{
    return value ? own(arena, json_copy((json_t *)value)) : NULL;
}

bergy_json *bergy_json_extend(bergy_arena *arena, const bergy_json *object)
{
    return object ? bergy_json_copy(arena, object) : bergy_json_object(arena);
}

bergy_json *bergy_json_deep_copy(bergy_arena *arena, const bergy_json *value)
{
    return value ? own(arena, json_deep_copy(value)) : NULL;
}

const bergy_json *bergy_json_retain(bergy_arena *arena, const bergy_json *value)
{
    return value ? own(arena, share(value)) : NULL;
}

/* Takes over the reference to `value`, and returns it. */
static json_t *set_member(json_t *object, const char *key, json_t *value)
{
    if (bergy_utf8_is_valid(bergy_bytes_of(key))) {
        changed(json_object_set_new_nocheck(object, key, made(value)));
        return value;
    }
    json_t *mended = new_text(key);
    changed(json_object_set_new_nocheck(object, json_string_value(mended), made(value)));
    release(mended);
    return value;
}

void bergy_json_set(bergy_json *object, const char *key, const bergy_json *value)
{
    set_member(object, key, share(value));
}

void bergy_json_set_bool(bergy_json *object, const char *key, bool value)
{
    set_member(object, key, json_boolean(value));
}

void bergy_json_set_int(bergy_json *object, const char *key, int64_t value)
{
    set_member(object, key, json_integer(value));
}

void bergy_json_set_string(bergy_json *object, const char *key, const char *text)
{
    set_member(object, key, new_text(text));
}

bergy_json *bergy_json_set_array(bergy_json *object, const char *key)
{
    return set_member(object, key, json_array());
}

bergy_json *bergy_json_set_object(bergy_json *object, const char *key)
{
    return set_member(object, key, json_object());
}

bergy_json *bergy_json_push_object(bergy_json *array)
{
    json_t *object = made(json_object());
    changed(json_array_append_new(array, object));
    return object;
}

void bergy_json_remove(bergy_json *object, const char *key)
{
    json_object_del(object, key);
}

void bergy_json_push(bergy_json *array, const bergy_json *value)
{
    changed(json_array_append_new(array, share(value)));
}

void bergy_json_push_int(bergy_json *array, int64_t value)
{
    changed(json_array_append_new(array, json_integer(value)));
}

void bergy_json_push_string(bergy_json *array, const char *text)
{
    changed(json_array_append_new(array, new_text(text)));
}

void bergy_json_replace_at(bergy_json *array, size_t index, const bergy_json *value)
{
    changed(json_array_set_new(array, index, share(value)));
}

void bergy_json_remove_at(bergy_json *array, size_t index)
{
    changed(json_array_remove(array, index));
}
