#include "catalog/tree.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/byte_order.h"

enum {
    NODE_TAG = 'N',
    /* Every commit writes one node of each level anew, so small nodes keep the store small. */
    NODE_ENTRIES_MAX = 16,
    ANY_LEVEL = -1,
};

/* Leaves are level 0. Above them, an entry holds a child and the child's first key. */
typedef struct node {
    int level;
    bergy_tree_entries entries;
} node;

typedef struct walk {
    bergy_arena *arena;
    bergy_store *store;
    bergy_store_batch *batch;
    bergy_error *err;
} walk;

bool bergy_key_starts_with(bergy_bytes key, bergy_bytes prefix)
{
    return key.size >= prefix.size &&
           bergy_bytes_equal((bergy_bytes){key.data, prefix.size}, prefix);
}

int64_t bergy_store_batch_add(bergy_store_batch *batch, bergy_bytes body)
{
    BERGY_PUSH(batch->arena, &batch->records, body);
    return batch->first_record + (int64_t)batch->records.count - 1;
}

static void put_big_endian(bergy_buffer *out, uint64_t value, size_t size)
{
    while (size-- > 0)
        bergy_buffer_put(out, (uint8_t)(value >> (8 * size)));
}

static bool decode_node(node *out, bergy_arena *arena, bergy_bytes body)
{
    if (body.size < 2 || body.data[0] != NODE_TAG)
        return false;
    *out = (node){.level = body.data[1]};
    out->entries.items = BERGY_NEW_ARRAY(arena, bergy_tree_entry, NODE_ENTRIES_MAX);
    out->entries.capacity = NODE_ENTRIES_MAX;
    bergy_bytes previous = {0};
    for (size_t at = 2; at < body.size;) {
        if (body.size - at < 10)
            return false;
        bergy_bytes key = {body.data + at + 2, bergy_load_big(body.data + at, 2)};
        if (body.size - at - 10 < key.size || bergy_bytes_compare(previous, key) >= 0)
            return false;
        int64_t record = (int64_t)bergy_load_big(key.data + key.size, 8);
        BERGY_PUSH(arena, &out->entries, (bergy_tree_entry){key, record});
        previous = key;
        at += key.size + 10;
    }
    return out->entries.count > 0;
}

static bergy_status fail_node(int64_t number, bergy_error *err)
{
    return bergy_fail(err, BERGY_CORRUPT, "record %" PRId64 " of the catalog is not a sound node",
                      number);
}

/* Levels must fall by one, which bounds every recursion here even in a damaged store. */
static bergy_status read_node(node *out, const walk *tree, int64_t number, int level)
{
    bergy_bytes body;
    BERGY_TRY(tree->store->ops->read_record(&body, tree->store, tree->arena, number, tree->err));
    if (!decode_node(out, tree->arena, body) || (level != ANY_LEVEL && out->level != level))
        return fail_node(number, tree->err);
    return BERGY_OK;
}

static bergy_tree_entry write_node(const walk *tree, int level, const bergy_tree_entry *entries,
                                   size_t count)
{
    bergy_buffer body = {.arena = tree->arena};
    bergy_buffer_put(&body, NODE_TAG);
    bergy_buffer_put(&body, (uint8_t)level);
    for (size_t i = 0; i < count; i++) {
        assert(entries[i].key.size <= UINT16_MAX);
        put_big_endian(&body, entries[i].key.size, 2);
        bergy_buffer_append(&body, entries[i].key.data, entries[i].key.size);
        put_big_endian(&body, (uint64_t)entries[i].record, 8);
    }
    return (bergy_tree_entry){entries[0].key,
                              bergy_store_batch_add(tree->batch, bergy_buffer_bytes(&body))};
}

/* Write the entries as few nodes of even size, which may be none, and append those to `parent`. */
static void write_nodes(bergy_tree_entries *parent, const walk *tree, const node *full)
{
    size_t count = full->entries.count;
    size_t parts = (count + NODE_ENTRIES_MAX - 1) / NODE_ENTRIES_MAX;
    for (size_t part = 0; part < parts; part++) {
        size_t first = count * part / parts;
        size_t end = count * (part + 1) / parts;
        BERGY_PUSH(tree->arena, parent,
                   write_node(tree, full->level, full->entries.items + first, end - first));
    }
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static bergy_status scan_node(bergy_tree_entries *out, const walk *tree, int64_t number, int level,
                              bergy_bytes prefix)
{
    node here;
    BERGY_TRY(read_node(&here, tree, number, level));
    for (size_t i = 0; i < here.entries.count; i++) {
        const bergy_tree_entry *entry = &here.entries.items[i];
        bool matches = bergy_key_starts_with(entry->key, prefix);
        if (!matches && bergy_bytes_compare(entry->key, prefix) > 0)
            break;
        if (here.level == 0) {
            if (matches)
                BERGY_PUSH(tree->arena, out, *entry);
        } else if (i + 1 == here.entries.count || bergy_bytes_compare(entry[1].key, prefix) > 0) {
            BERGY_TRY(scan_node(out, tree, entry->record, here.level - 1, prefix));
        }
    }
    return BERGY_OK;
}

bergy_status bergy_tree_scan(bergy_tree_entries *out, bergy_arena *arena, bergy_store *store,
                             int64_t root, bergy_bytes prefix, bergy_error *err)
{
    walk tree = {.arena = arena, .store = store, .err = err};
    *out = (bergy_tree_entries){0};
    return root == 0 ? BERGY_OK : scan_node(out, &tree, root, ANY_LEVEL, prefix);
}

/* Keep the entries that `other` lacks. Both are in order. */
static bergy_tree_entries subtract(bergy_arena *arena, bergy_tree_entries own,
                                   bergy_tree_entries other)
{
    bergy_tree_entries kept = {0};
    for (size_t i = 0, j = 0; i < own.count; i++) {
        bergy_tree_entry entry = own.items[i];
        while (j < other.count && bergy_bytes_compare(other.items[j].key, entry.key) < 0)
            j++;
        if (j == other.count || other.items[j].record != entry.record ||
            !bergy_bytes_equal(other.items[j].key, entry.key))
            BERGY_PUSH(arena, &kept, entry);
    }
    return kept;
}

/* Replace entries of one level by all those of their children. */
static bergy_status descend(node *row, const walk *tree)
{
    node below = {.level = row->level - 1};
    for (size_t i = 0; i < row->entries.count; i++) {
        node child;
        BERGY_TRY(read_node(&child, tree, row->entries.items[i].record, below.level));
        for (size_t j = 0; j < child.entries.count; j++)
            BERGY_PUSH(tree->arena, &below.entries, child.entries.items[j]);
    }
    *row = below;
    return BERGY_OK;
}

bergy_status bergy_tree_diff(bergy_tree_entries *removed, bergy_tree_entries *added,
                             bergy_arena *arena, bergy_store *store, int64_t from, int64_t to,
                             bergy_error *err)
{
    walk tree = {.arena = arena, .store = store, .err = err};
    node old = {0};
    node new = {0};
    if (from != 0)
        BERGY_TRY(read_node(&old, &tree, from, ANY_LEVEL));
    if (to != 0)
        BERGY_TRY(read_node(&new, &tree, to, ANY_LEVEL));
    for (;;) {
        if (old.level == new.level) {
            *removed = subtract(arena, old.entries, new.entries);
            *added = subtract(arena, new.entries, old.entries);
            if (old.level == 0)
                return BERGY_OK;
            old.entries = *removed;
            new.entries = *added;
        }
        BERGY_TRY(descend(old.level > new.level ? &old : &new, &tree));
    }
}

static void edit_leaf(node *leaf, bergy_arena *arena, const bergy_tree_entry *edits, size_t count)
{
    bergy_tree_entries old = leaf->entries;
    leaf->entries = (bergy_tree_entries){0};
    for (size_t i = 0, j = 0; i < old.count || j < count;) {
        int order = i == old.count ? 1 : -1;
        if (i < old.count && j < count)
            order = bergy_bytes_compare(old.items[i].key, edits[j].key);
        bergy_tree_entry entry = order < 0 ? old.items[i] : edits[j];
        if (entry.record != 0)
            BERGY_PUSH(arena, &leaf->entries, entry);
        i += order <= 0;
        j += order >= 0;
    }
}

/*
 * Leaves `here` with any number of entries, for its caller to write. Sparse nodes are not joined:
 * a tree is never taller than when it was largest.
 */
/* NOLINTNEXTLINE(misc-no-recursion) */
static bergy_status edit_node(node *here, const walk *tree, const bergy_tree_entry *edits,
                              size_t count)
{
    if (here->level == 0) {
        edit_leaf(here, tree->arena, edits, count);
        return BERGY_OK;
    }
    bergy_tree_entries old = here->entries;
    here->entries = (bergy_tree_entries){0};
    for (size_t i = 0, end = 0; i < old.count; i++) {
        size_t first = end;
        while (end < count && (i + 1 == old.count ||
                               bergy_bytes_compare(edits[end].key, old.items[i + 1].key) < 0))
            end++;
        if (first == end) {
            BERGY_PUSH(tree->arena, &here->entries, old.items[i]);
            continue;
        }
        node child;
        BERGY_TRY(read_node(&child, tree, old.items[i].record, here->level - 1));
        BERGY_TRY(edit_node(&child, tree, edits + first, end - first));
        write_nodes(&here->entries, tree, &child);
    }
    return BERGY_OK;
}

static int compare_entries(const void *a, const void *b)
{
    return bergy_bytes_compare(((const bergy_tree_entry *)a)->key,
                               ((const bergy_tree_entry *)b)->key);
}

bergy_status bergy_tree_update(int64_t *root, bergy_store_batch *batch, bergy_store *store,
                               bergy_tree_entries edits, bergy_error *err)
{
    if (edits.count == 0)
        return BERGY_OK;
    walk tree = {.arena = batch->arena, .store = store, .batch = batch, .err = err};
    node top = {0};
    if (*root != 0)
        BERGY_TRY(read_node(&top, &tree, *root, ANY_LEVEL));
    qsort(edits.items, edits.count, sizeof *edits.items, compare_entries);
    BERGY_TRY(edit_node(&top, &tree, edits.items, edits.count));
    while (top.entries.count > 1 || (top.entries.count == 1 && top.level == 0)) {
        node parent = {.level = top.level + 1};
        write_nodes(&parent.entries, &tree, &top);
        top = parent;
    }
    *root = top.entries.count == 1 ? top.entries.items[0].record : 0;
    return BERGY_OK;
}

/* `link` is the parent's entry, and `limit` the key after this node's; either key may be empty. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static bergy_status check_node(bergy_tree_entries *out, const walk *tree, bergy_tree_entry link,
                               int level, bergy_bytes limit, bergy_map *seen)
{
    node here;
    if (!bergy_map_put(seen, BERGY_KEY(link.record), NULL))
        return BERGY_OK;
    BERGY_TRY(read_node(&here, tree, link.record, level));
    const bergy_tree_entry *entries = here.entries.items;
    size_t count = here.entries.count;
    if ((link.key.size > 0 && !bergy_bytes_equal(entries[0].key, link.key)) ||
        (limit.size > 0 && bergy_bytes_compare(entries[count - 1].key, limit) >= 0))
        return fail_node(link.record, tree->err);
    for (size_t i = 0; i < count; i++) {
        if (here.level == 0)
            BERGY_PUSH(tree->arena, out, entries[i]);
        else
            BERGY_TRY(check_node(out, tree, entries[i], here.level - 1,
                                 i + 1 < count ? entries[i + 1].key : limit, seen));
    }
    return BERGY_OK;
}

bergy_status bergy_tree_check(bergy_tree_entries *out, bergy_arena *arena, bergy_store *store,
                              int64_t root, bergy_map *seen, bergy_error *err)
{
    walk tree = {.arena = arena, .store = store, .err = err};
    if (root == 0)
        return BERGY_OK;
    return check_node(out, &tree, (bergy_tree_entry){.record = root}, ANY_LEVEL, (bergy_bytes){0},
                      seen);
}
