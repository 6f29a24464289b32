#include "catalog/tree.h"

#include <string.h>

#include "support/testing.h"

enum {
    KEYS = 1000,
    ROUNDS = 120
};

typedef struct change {
    bergy_tree_entries edits;
    int64_t root;
    size_t records_written;
} change;

static bergy_store *store;

static bergy_status build(bergy_store_batch *batch, const bergy_commit *head, void *context,
                          bergy_error *err)
{
    change *next = context;
    next->root = head->root;
    BERGY_TRY(bergy_tree_update(&next->root, batch, store, next->edits, err));
    next->records_written = batch->records.count;
    batch->commit = (bergy_commit){.id = bergy_text_format(test_arena, "%d", (int)head->generation),
                                   .generation = head->generation + 1,
                                   .root = next->root,
                                   .author = "",
                                   .message = ""};
    return BERGY_OK;
}

static void commit(change *next)
{
    assert_ok(store->ops->commit(store, BERGY_MAIN_BRANCH, build, next, test_err));
}

static void add_edit(change *next, int key, int64_t record)
{
    const char *text = bergy_text_format(test_arena, "%03d", key);
    BERGY_PUSH(test_arena, &next->edits, (bergy_tree_entry){bergy_bytes_of(text), record});
}

/* The keys from `first` to before `end` are those that start with `prefix`. */
static void assert_scan(int64_t root, const int64_t *model, const char *prefix, int first, int end)
{
    bergy_tree_entries found;
    change expected = {0};
    assert_ok(bergy_tree_scan(&found, test_arena, store, root, bergy_bytes_of(prefix), test_err));
    for (int key = first; key < end; key++)
        if (model[key] != 0)
            add_edit(&expected, key, model[key]);
    assert_int_equal(found.count, expected.edits.count);
    for (size_t i = 0; i < expected.edits.count; i++) {
        assert_true(bergy_bytes_equal(found.items[i].key, expected.edits.items[i].key));
        assert_int_equal(found.items[i].record, expected.edits.items[i].record);
    }
}

static void assert_tree(int64_t root, const int64_t *model, uint64_t *seed)
{
    bergy_tree_entries leaves = {0};
    bergy_map seen = {.arena = test_arena};
    int key = (int)test_random(seed, KEYS);
    int tens = key / 10;
    assert_ok(bergy_tree_check(&leaves, test_arena, store, root, &seen, test_err));
    assert_scan(root, model, "", 0, KEYS);
    assert_scan(root, model, bergy_text_format(test_arena, "%02d", tens), tens * 10,
                tens * 10 + 10);
    assert_scan(root, model, bergy_text_format(test_arena, "%03d", key), key, key + 1);
}

static void assert_missing(bergy_tree_entries found, const int64_t *own, const int64_t *other)
{
    size_t count = 0;
    for (int key = 0; key < KEYS; key++) {
        if (own[key] == 0 || own[key] == other[key])
            continue;
        assert_true(count < found.count);
        assert_memory_equal(found.items[count].key.data, bergy_text_format(test_arena, "%03d", key),
                            3);
        assert_int_equal(found.items[count++].record, own[key]);
    }
    assert_int_equal(found.count, count);
}

static void assert_diff(int64_t from, const int64_t *before, int64_t to, const int64_t *after)
{
    bergy_tree_entries removed;
    bergy_tree_entries added;
    assert_ok(bergy_tree_diff(&removed, &added, test_arena, store, from, to, test_err));
    assert_missing(removed, before, after);
    assert_missing(added, after, before);
}

TEST(every_version_agrees_with_a_model_as_the_tree_grows_and_empties)
{
    static int64_t models[ROUNDS + 1][KEYS];
    int64_t roots[ROUNDS + 1] = {0};
    uint64_t seed = 1;
    store = bergy_store_sqlite(test_arena, test_folder());
    for (int round = 1; round <= ROUNDS; round++) {
        change next = {0};
        bool empties = round % 40 == 0;
        uint64_t removals = round % 40 < 20 ? 2 : 10;
        uint64_t rarity = empties ? 1 : 1 + test_random(&seed, round % 3 ? 200 : 3);
        memcpy(models[round], models[round - 1], sizeof models[0]);
        for (int key = KEYS - 1; key >= 0; key--) {
            if (test_random(&seed, rarity) != 0)
                continue;
            models[round][key] = empties || test_random(&seed, 10) < removals ? 0 : round;
            add_edit(&next, key, models[round][key]);
        }
        commit(&next);
        roots[round] = next.root;
    }
    assert_int_equal(roots[ROUNDS], 0);
    for (int round = 0; round <= ROUNDS; round++)
        assert_tree(roots[round], models[round], &seed);
    for (int round = 1; round <= ROUNDS; round++) {
        uint64_t other = round % 2 ? test_random(&seed, ROUNDS) : (uint64_t)round - 1;
        assert_diff(roots[other], models[other], roots[round], models[round]);
    }
}

TEST(one_edit_writes_one_node_of_each_level)
{
    change all = {0};
    change one = {0};
    store = bergy_store_sqlite(test_arena, test_folder());
    for (int key = 0; key < KEYS; key++)
        add_edit(&all, key, 1);
    commit(&all);
    add_edit(&one, 500, 2);
    commit(&one);
    assert_int_equal(one.records_written, 3);
}
