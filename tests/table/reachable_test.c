#include "table/reachable.h"

#include <unistd.h>

#include "support/table.h"

static bergy_status note(const bergy_reachable *file, void *context, bergy_error *err)
{
    (void)err;
    bergy_buffer_put(context, (uint8_t) "LMCSO"[file->kind]);
    return BERGY_OK;
}

static bergy_status refuse_content(const bergy_reachable *file, void *context, bergy_error *err)
{
    (void)context;
    return file->file ? bergy_fail(err, BERGY_DENIED, "enough") : BERGY_OK;
}

static bergy_status go_on(void *context, bergy_error *err)
{
    (void)context;
    (void)err;
    return BERGY_OK;
}

TEST(states_that_share_a_map_share_their_files)
{
    bergy_buffer kinds = {.arena = test_arena};
    bergy_walk walk = {note, NULL, &kinds, &(bergy_map){.arena = test_arena}};
    const bergy_metadata *table = test_append(test_table("{}"), 2);
    assert_ok(bergy_reachable_walk(bergy_io_local(), table, &walk, test_err));
    assert_string_equal(bergy_buffer_text(&kinds), "LMCC");
    table = test_append(bergy_metadata_stored(test_arena, table, "/old.metadata.json"), 1);
    assert_ok(bergy_reachable_walk(bergy_io_local(), table, &walk, test_err));
    assert_string_equal(bergy_buffer_text(&kinds), "LMCCLMCO");
}

TEST(an_unreadable_manifest_stops_the_walk)
{
    bergy_walk walk = {refuse_content, NULL, NULL, &(bergy_map){.arena = test_arena}};
    const bergy_metadata *table = test_append(test_table("{}"), 1);
    const char *path = test_manifests(table).items[0].path;
    assert_int_equal(unlink(path), 0);
    assert_fails(bergy_reachable_walk(bergy_io_local(), table, &walk, test_err), BERGY_NOT_FOUND,
                 path);
}

TEST(the_visitors_failure_is_not_passed_over)
{
    bergy_walk walk = {refuse_content, go_on, NULL, &(bergy_map){.arena = test_arena}};
    const bergy_metadata *table = test_append(test_table("{}"), 1);
    assert_fails(bergy_reachable_walk(bergy_io_local(), table, &walk, test_err), BERGY_DENIED,
                 "enough");
}
