#include "catalog/api/handle.h"

const char *bergy_version(void)
{
    return BERGY_VERSION;
}

void *bergy_handle_new(size_t size)
{
    bergy_arena arena;
    bergy_arena_init(&arena);
    bergy_handle *handle = bergy_arena_alloc(&arena, 1, size);
    handle->arena = arena;
    atomic_init(&handle->references, 1);
    return handle;
}

void bergy_handle_release(void *handle)
{
    bergy_handle *self = handle;
    if (!self || atomic_fetch_sub(&self->references, 1) > 1)
        return;
    bergy_arena arena = self->arena;
    bergy_arena_release(&arena);
}

void bergy_handle_keep(bergy_arena *arena, void *handle)
{
    bergy_handle *self = handle;
    atomic_fetch_add(&self->references, 1);
    bergy_arena_defer(arena, bergy_handle_release, handle);
}

size_t bergy_list_count(const char *const *list)
{
    size_t count = 0;
    while (list && list[count])
        count++;
    return count;
}

bergy_status bergy_options_read(const char **values, const char *const *keys, size_t count,
                                const char *const *options, bergy_error *err)
{
    for (size_t i = 0; i < count; i++)
        values[i] = NULL;
    for (; options && options[0]; options += 2) {
        size_t i = 0;
        while (i < count && !bergy_text_equal(keys[i], options[0]))
            i++;
        if (i == count) {
            bergy_error_set(err, BERGY_INVALID, "there is no option \"%s\"", options[0]);
            return bergy_suggest(err, options[0], keys, count);
        }
        if (!options[1] || !options[1][0])
            return bergy_fail(err, BERGY_INVALID, "option \"%s\" has no value", keys[i]);
        if (values[i])
            return bergy_fail(err, BERGY_INVALID, "option \"%s\" is given twice", keys[i]);
        values[i] = options[1];
    }
    return BERGY_OK;
}
