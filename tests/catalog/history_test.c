#include "catalog/history.h"

#include "catalog/refs.h"
#include "support/catalog.h"

enum {
    BRANCHES = 4,
    COMMITS = 60,
};

static bergy_catalog *catalog;

static void open_with_branches(void)
{
    catalog = test_open_catalog((bergy_catalog_options){test_folder()});
    for (int i = 0; i < BRANCHES; i++)
        assert_ok(bergy_ref_create(catalog, &(bergy_ref){bergy_text_format(test_arena, "b%d", i)},
                                   test_err));
}

static bergy_commit head_of(const char *name)
{
    bergy_ref ref;
    assert_ok(bergy_ref_read(&ref, catalog, test_arena, name, test_err));
    return ref.head;
}

static void free_txn(void *txn)
{
    bergy_txn_free(txn);
}

static bergy_txn *begin_on(const char *name)
{
    bergy_txn *txn;
    assert_ok(bergy_txn_begin(&txn, catalog, &(bergy_txn_options){name}, test_err));
    bergy_arena_defer(test_arena, free_txn, txn);
    return txn;
}

static void add_namespace(const char *branch, const char *name)
{
    bergy_txn *txn = begin_on(branch);
    assert_ok(bergy_txn_create_namespace(txn, BERGY_NAME(name), NULL, test_err));
    assert_ok(bergy_txn_commit(txn, NULL, test_err));
}

static bergy_txn *begin_merge(const char *source, const char *target)
{
    bergy_commit head = head_of(source);
    bergy_txn *txn = begin_on(target);
    assert_ok(bergy_txn_set_merge_parent(txn, &head, test_err));
    return txn;
}

/* Sets of commits are bits, and commit 0 is the empty catalog. */
static uint64_t best_common(const uint64_t *ancestors, int a, int b)
{
    uint64_t common = ancestors[a] & ancestors[b];
    uint64_t best = common;
    for (int i = 0; i <= COMMITS; i++)
        if (common >> i & 1)
            best &= ~ancestors[i] | UINT64_C(1) << i;
    return best;
}

static uint64_t found_bases(const bergy_commit *commits, int a, int b)
{
    bergy_commits bases;
    uint64_t found = 0;
    assert_ok(
        bergy_history_merge_bases(&bases, catalog, test_arena, &commits[a], &commits[b], test_err));
    for (size_t i = 0; i < bases.count; i++)
        for (int at = 0; at <= COMMITS; at++)
            found += (uint64_t)bergy_text_equal(bases.items[i].id, commits[at].id) << at;
    return found;
}

TEST(merge_bases_agree_with_sets_of_ancestors)
{
    bergy_commit commits[COMMITS + 1] = {0};
    uint64_t ancestors[COMMITS + 1] = {1};
    int heads[BRANCHES] = {0};
    uint64_t seed = 7;
    open_with_branches();
    for (int next = 1; next <= COMMITS; next++) {
        int branch = (int)test_random(&seed, BRANCHES);
        const char *name = bergy_text_format(test_arena, "b%d", branch);
        int source = test_random(&seed, 3) ? next - 1 - (int)test_random(&seed, 6) : 0;
        if (source <= 0) {
            source = 0;
            add_namespace(name, bergy_text_format(test_arena, "n%d", next));
        } else {
            bergy_txn *txn = begin_on(name);
            assert_ok(bergy_txn_set_merge_parent(txn, &commits[source], test_err));
            assert_ok(bergy_txn_commit(txn, NULL, test_err));
        }
        commits[next] = head_of(name);
        ancestors[next] = UINT64_C(1) << next | ancestors[heads[branch]] | ancestors[source];
        heads[branch] = next;
    }
    int crossings = 0;
    for (int a = 0; a <= COMMITS; a++) {
        for (int b = 0; b <= a; b++) {
            uint64_t expected = best_common(ancestors, a, b);
            assert_int_equal(found_bases(commits, a, b), expected);
            crossings += __builtin_popcountll(expected) > 1;
        }
    }
    assert_true(crossings > 0);
}

TEST(a_merge_outlasts_plain_commits_but_not_a_merge_or_an_assignment)
{
    open_with_branches();
    add_namespace("b0", "source");
    bergy_txn *first = begin_merge("b0", "b1");
    bergy_txn *twin = begin_merge("b0", "b1");
    add_namespace("b1", "plain");
    assert_ok(bergy_txn_commit(first, NULL, test_err));
    assert_string_equal(head_of("b1").merge_parent, head_of("b0").id);
    assert_fails(bergy_txn_commit(twin, NULL, test_err), BERGY_CONFLICT, "merged into");
    assert_true(bergy_txn_was_overtaken(twin));

    bergy_txn *late = begin_merge("b0", "b1");
    assert_ok(bergy_ref_assign(catalog, &(bergy_ref){"b1"}, NULL, test_err));
    assert_fails(bergy_txn_commit(late, NULL, test_err), BERGY_CONFLICT, "assigned");
    assert_null(head_of("b1").id);
}

TEST(a_ref_moves_only_from_the_commit_that_was_expected)
{
    open_with_branches();
    bergy_commit empty = head_of("b0");
    add_namespace("b0", "n");
    bergy_ref ref = {"b0"};
    assert_fails(bergy_ref_assign(catalog, &ref, &empty, test_err), BERGY_CONFLICT, "has moved");
    assert_fails(bergy_ref_drop(catalog, &ref, &empty, test_err), BERGY_CONFLICT, "has moved");
    ref.head.id = "00000000000000000000000000000000";
    assert_fails(bergy_ref_assign(catalog, &ref, NULL, test_err), BERGY_NOT_FOUND, "no commit");
    assert_non_null(head_of("b0").id);
}

static const bergy_object *renamed(const bergy_object *object, const char *name)
{
    bergy_object *copy = bergy_arena_copy(test_arena, object, sizeof *object);
    copy->name = bergy_name_copy(test_arena, BERGY_NAME(name));
    return copy;
}

TEST(a_replacement_may_swap_names_but_leaves_nothing_homeless)
{
    const bergy_object *a;
    const bergy_object *b;
    const bergy_object *found;
    open_with_branches();
    add_namespace("main", "a");
    add_namespace("main", "b");
    test_create_table(catalog, BERGY_NAME("a", "t"));
    bergy_txn *txn = begin_on("main");
    assert_ok(bergy_txn_find(&a, txn, BERGY_NAME("a"), BERGY_OBJECT_NAMESPACE, test_err));
    assert_ok(bergy_txn_find(&b, txn, BERGY_NAME("b"), BERGY_OBJECT_NAMESPACE, test_err));
    bergy_object_change swap[] = {{a, renamed(a, "b")}, {b, renamed(b, "a")}};
    bergy_object_change drop = {a};
    assert_fails(bergy_txn_replace_objects(txn, (bergy_object_changes){&drop, 1}, test_err),
                 BERGY_CONFLICT, "table \"a.t\" needs namespace \"a\"");
    assert_fails(bergy_txn_replace_objects(txn, (bergy_object_changes){swap, 1}, test_err),
                 BERGY_CONFLICT, "already exists");
    assert_ok(bergy_txn_replace_objects(txn, (bergy_object_changes){swap, 2}, test_err));
    assert_ok(bergy_txn_commit(txn, NULL, test_err));
    assert_ok(bergy_txn_find_id(&found, begin_on("main"), a->id, test_err));
    assert_string_equal(bergy_name_last(found->name), "b");
}
