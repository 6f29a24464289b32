#include "fuzz/mutate.h"

#include <stdlib.h>
#include <string.h>

#include "fuzz/fuzz.h"

enum {
    TEXT_GROWTH_MAX = 48
};

/* A place in a document: a member if it has a key, else an item. */
typedef struct slot {
    bergy_json *parent;
    const char *key;
    size_t index;
    bergy_json *value;
} slot;

typedef struct mutation {
    bergy_arena arena;
    unsigned seed;
    fuzz_byte_mutator *mutate_bytes;
    BERGY_VECTOR(slot) slots;
} mutation;

static size_t pick(mutation *self, size_t bound)
{
    return (size_t)rand_r(&self->seed) % bound;
}

static void list_slots(mutation *self, bergy_json *parent)
{
    for (bergy_json_member member = {0}; bergy_json_next(&member, parent);) {
        BERGY_PUSH(&self->arena, &self->slots, (slot){parent, member.key, 0, member.value});
        list_slots(self, member.value);
    }
    for (size_t i = 0; bergy_json_at(parent, i); i++) {
        BERGY_PUSH(&self->arena, &self->slots, (slot){parent, NULL, i, bergy_json_at(parent, i)});
        list_slots(self, bergy_json_at(parent, i));
    }
}

static bergy_bytes changed_text(mutation *self, bergy_bytes text)
{
    if (pick(self, 3) == 0)
        text.size = 0;
    size_t size_max = text.size + TEXT_GROWTH_MAX;
    uint8_t *room = bergy_arena_alloc(&self->arena, size_max, 1);
    memcpy(room, text.data, text.size);
    return (bergy_bytes){room, self->mutate_bytes(room, text.size, size_max)};
}

static int64_t changed_integer(mutation *self, int64_t value)
{
    static const int64_t edges[] = {0, 0, 38, 1000, INT32_MAX, INT32_MIN, INT64_MAX, INT64_MIN};
    uint64_t base = (uint64_t)(pick(self, 2) ? value : edges[pick(self, BERGY_COUNT(edges))]);
    return (int64_t)(base + pick(self, 5) - 2);
}

static bergy_json *any_value(mutation *self)
{
    bergy_arena *arena = &self->arena;
    bergy_json *const values[] = {
        bergy_json_null(),
        bergy_json_bool(pick(self, 2)),
        bergy_json_int(arena, changed_integer(self, 0)),
        bergy_json_real(arena, pick(self, 2) ? 0.5 : -1e300),
        bergy_json_string(arena, ""),
        bergy_json_array(arena),
        bergy_json_object(arena),
    };
    return values[pick(self, BERGY_COUNT(values))];
}

static bergy_json *changed_value(mutation *self, const bergy_json *value)
{
    switch (bergy_json_kind_of(value)) {
    case BERGY_JSON_STRING:
        return bergy_json_bytes(&self->arena, changed_text(self, bergy_json_as_bytes(value)));
    case BERGY_JSON_INTEGER:
        return bergy_json_int(&self->arena, changed_integer(self, bergy_json_as_int(value)));
    case BERGY_JSON_BOOLEAN:
        return bergy_json_bool(!bergy_json_as_bool(value));
    default:
        return any_value(self);
    }
}

/* Another slot, with the same key if a few tries find one. */
static const slot *kindred(mutation *self, const slot *at)
{
    const slot *other = at;
    for (size_t tries = pick(self, 2) * 50 + 1; tries > 0; tries--) {
        other = &self->slots.items[pick(self, self->slots.count)];
        if (other != at && bergy_text_equal(other->key, at->key))
            break;
    }
    return other;
}

static void replace(const slot *at, const bergy_json *value)
{
    if (at->key)
        bergy_json_set(at->parent, at->key, value);
    else
        bergy_json_replace_at(at->parent, at->index, value);
}

static void add_beside(mutation *self, const slot *at, const slot *other, const bergy_json *value)
{
    if (!at->key) {
        bergy_json_push(at->parent, value);
        return;
    }
    const char *key = other->key;
    if (!key || bergy_json_get(at->parent, key)) {
        bergy_bytes text = changed_text(self, bergy_bytes_of(at->key));
        key = bergy_text_slice(&self->arena, text.data, text.size);
    }
    bergy_json_set(at->parent, key, value);
}

static void change_one_slot(mutation *self)
{
    const slot *at = &self->slots.items[pick(self, self->slots.count)];
    const slot *other = kindred(self, at);
    const bergy_json *copy = bergy_json_deep_copy(&self->arena, other->value);
    size_t way = pick(self, 10);
    if (way < 4)
        replace(at, changed_value(self, at->value));
    else if (way < 6)
        replace(at, copy);
    else if (way < 8)
        add_beside(self, at, other, copy);
    else if (way < 9)
        replace(at, any_value(self));
    else if (at->key)
        bergy_json_remove(at->parent, bergy_text_copy(&self->arena, at->key));
    else
        bergy_json_remove_at(at->parent, at->index);
}

/* The line that holds a random byte, so that long lines change most often. */
static bergy_bytes pick_line(mutation *self, bergy_bytes input)
{
    const uint8_t *wanted = input.data + pick(self, input.size);
    bergy_bytes line = fuzz_take_line(&input);
    while (input.data <= wanted)
        line = fuzz_take_line(&input);
    return line;
}

static bool change_json(bergy_buffer *out, mutation *self, bergy_bytes input)
{
    bergy_bytes line = pick_line(self, input);
    bergy_json *document;
    bergy_error err;
    if (bergy_json_parse(&document, &self->arena, line, &err) != BERGY_OK)
        return false;
    list_slots(self, document);
    if (self->slots.count == 0)
        return false;
    change_one_slot(self);
    size_t start = (size_t)(line.data - input.data);
    bergy_buffer_append(out, input.data, start);
    bergy_json_print(out, document);
    bergy_buffer_append(out, line.data + line.size, input.size - start - line.size);
    return true;
}

/* Only what follows the lines of JSON, which is often a small part of the input. */
static size_t change_tail(uint8_t *data, size_t size, size_t size_max, fuzz_byte_mutator *mutate)
{
    bergy_bytes rest = {data, size};
    while (rest.size > 0 && rest.data[0] == '{')
        fuzz_take_line(&rest);
    size_t start = rest.size > 0 ? size - rest.size : 0;
    return start + mutate(data + start, size - start, size_max - start);
}

size_t fuzz_mutate(uint8_t *data, size_t size, size_t size_max, unsigned seed,
                   fuzz_byte_mutator *mutate_bytes)
{
    mutation self = {.seed = seed, .mutate_bytes = mutate_bytes};
    size_t way = pick(&self, 10);
    if (way == 0 || size == 0 || size > size_max)
        return mutate_bytes(data, size, size_max);
    bergy_arena_init(&self.arena);
    bergy_buffer changed = {.arena = &self.arena};
    if (way > 3 && change_json(&changed, &self, (bergy_bytes){data, size}) &&
        changed.size <= size_max) {
        size = changed.size;
        memcpy(data, changed.data, size);
    } else {
        size = change_tail(data, size, size_max, mutate_bytes);
    }
    bergy_arena_release(&self.arena);
    return size;
}
