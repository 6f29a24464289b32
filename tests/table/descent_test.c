#include "table/descent.h"

#include <inttypes.h>

#include "support/testing.h"

/* Each is "id parent operation", where parent 0 is none. An id is also a sequence number. */
static const bergy_metadata *history(const char *const *commits, bool has_row_ids)
{
    bergy_metadata *metadata = BERGY_NEW(test_arena, bergy_metadata);
    metadata->snapshots_by_id.arena = test_arena;
    for (; *commits; commits++) {
        bergy_snapshot *snapshot = BERGY_NEW(test_arena, bergy_snapshot);
        const char *text = *commits;
        *snapshot = (bergy_snapshot){
            .id = text[0] - '0',
            .parent_id = text[2] == '0' ? BERGY_NO_SNAPSHOT : text[2] - '0',
            .sequence_number = text[0] - '0',
            .first_row_id = has_row_ids ? 0 : -1,
            .operation = text + 4,
        };
        bergy_map_put(&metadata->snapshots_by_id, BERGY_KEY(snapshot->id), snapshot);
        metadata->snapshot_count++;
    }
    return metadata;
}

static const char *shown(bergy_stretches stretches)
{
    bergy_buffer text = {.arena = test_arena};
    for (size_t i = 0; i < stretches.count; i++) {
        bergy_stretch one = stretches.items[i];
        bergy_buffer_printf(&text, "%s%" PRId64 "-%" PRId64, i ? " " : "",
                            one.from ? one.from->id : 0, one.to ? one.to->id : 0);
    }
    return bergy_buffer_text(&text);
}

static const char *const whole[] = {"1 0 append", "2 1 delete",  "3 2 replace", "4 3 append",
                                    "5 4 append", "6 5 replace", "7 2 append",  NULL};

/* From the whole history, as a stream keeps its offset after the table has expired it. */
static const bergy_snapshot *at(int64_t id)
{
    return bergy_metadata_snapshot(history(whole, false), id);
}

TEST(compactions_are_stepped_over)
{
    const bergy_metadata *table = history(whole, false);
    bergy_stretches commits;
    assert_ok(bergy_descent_commits(&commits, test_arena, table, NULL, at(6), test_err));
    assert_string_equal(shown(commits), "0-1 1-2 3-4 4-5");
    assert_string_equal(shown(bergy_descent_net(test_arena, table, at(1), at(6))), "1-2 3-5");
    assert_string_equal(shown(bergy_descent_net(test_arena, table, at(5), at(6))), "");

    table = history(whole, true);
    assert_string_equal(
        shown(bergy_descent_net(test_arena, table, bergy_metadata_snapshot(table, 1), at(6))),
        "1-5");
}

TEST(a_rollback_is_one_comparison_but_its_commits_are_unseen)
{
    const bergy_metadata *table = history(whole, false);
    assert_string_equal(shown(bergy_descent_net(test_arena, table, at(5), at(7))), "5-7");
    assert_string_equal(shown(bergy_descent_unseen(test_arena, table, at(5), at(7))), "2-7");
    assert_string_equal(shown(bergy_descent_unseen(test_arena, table, at(5), at(2))), "");
}

TEST(expiry_neither_loses_nor_repeats_a_commit)
{
    const bergy_metadata *table =
        history((const char *[]){"4 3 append", "5 4 append", NULL}, false);
    bergy_stretches commits;
    assert_ok(bergy_descent_commits(&commits, test_arena, table, NULL, at(5), test_err));
    assert_string_equal(shown(commits), "4-5");
    assert_string_equal(shown(bergy_descent_net(test_arena, table, at(1), at(5))), "1-5");
    assert_string_equal(shown(bergy_descent_unseen(test_arena, table, at(1), at(5))), "1-4 4-5");
    assert_string_equal(shown(bergy_descent_unseen(test_arena, table, at(3), at(5))), "3-4 4-5");

    table = history((const char *[]){"1 0 append", "2 1 delete", "7 2 append", NULL}, false);
    assert_string_equal(shown(bergy_descent_unseen(test_arena, table, at(5), at(7))), "2-7");
}
