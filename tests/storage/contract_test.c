/*
 * What every storage backend promises. It runs on a local folder, or under
 * $BERGY_CONTRACT_LOCATION with the JSON object in $BERGY_CONTRACT_SETTINGS.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/map.h"
#include "base/parallel.h"
#include "base/system.h"
#include "storage/location.h"
#include "storage/storage.h"
#include "support/testing.h"

static bergy_io *io;
static const char *root;

static void start(void)
{
    const char *location = getenv("BERGY_CONTRACT_LOCATION");
    const char *text = getenv("BERGY_CONTRACT_SETTINGS");
    bergy_json *settings = NULL;
    if (text)
        assert_ok(bergy_json_parse(&settings, test_arena, bergy_bytes_of(text), test_err));
    io = bergy_storage_new(test_arena, settings);
    root = bergy_location_join(test_arena, location ? location : test_folder(),
                               bergy_random_uuid(test_arena));
}

static const char *at(const char *name)
{
    return bergy_location_join(test_arena, root, name);
}

static void create(const char *name, const char *text)
{
    assert_ok(bergy_io_create(io, at(name), bergy_bytes_of(text), test_err));
}

static void assert_holds(const char *name, bergy_bytes contents)
{
    bergy_bytes read;
    assert_ok(bergy_io_read(&read, io, test_arena, at(name), test_err));
    assert_true(bergy_bytes_equal(read, contents));
    assert_int_equal(read.data[read.size], 0);
}

static void assert_absent(const char *name)
{
    bergy_bytes read;
    bergy_io_file file;
    assert_fails(bergy_io_stat(&file, io, at(name), test_err), BERGY_NOT_FOUND, name);
    assert_fails(bergy_io_read(&read, io, test_arena, at(name), test_err), BERGY_NOT_FOUND, name);
    assert_fails(bergy_io_read_range(&read, io, test_arena, at(name), 0, 0, test_err),
                 BERGY_NOT_FOUND, name);
}

static void assert_recent(const bergy_io_file *file)
{
    assert_true(llabs(file->modified_ms - bergy_clock_now_ms()) < 15LL * 60 * 1000);
}

static bergy_status collect(const bergy_io_file *file, void *context, bergy_error *err)
{
    (void)err;
    assert_recent(file);
    assert_true(bergy_map_put(context, bergy_bytes_of(file->location),
                              bergy_arena_copy(test_arena, file, sizeof *file)));
    return BERGY_OK;
}

static bergy_map list(const char *folder)
{
    bergy_map files = {.arena = test_arena};
    assert_ok(bergy_io_list(io, folder, collect, &files, test_err));
    return files;
}

TEST(a_file_is_written_once)
{
    start();
    assert_absent("a/b");
    create("a/b", "first");
    assert_fails(bergy_io_create(io, at("a/b"), bergy_bytes_of("second"), test_err), BERGY_EXISTS,
                 "a/b");
    assert_fails(bergy_io_create(io, at("a/b"), bergy_bytes_of("first"), test_err), BERGY_EXISTS,
                 "a/b");
    assert_holds("a/b", bergy_bytes_of("first"));
    bergy_io_file file;
    assert_ok(bergy_io_stat(&file, io, at("a/b"), test_err));
    assert_int_equal(file.size, 5);
    assert_recent(&file);
    assert_ok(bergy_io_remove(io, at("a/b"), test_err));
    assert_ok(bergy_io_remove(io, at("a/b"), test_err));
    assert_absent("a/b");
}

TEST(a_file_may_be_empty_and_a_folder_is_no_file)
{
    start();
    assert_ok(bergy_io_create(io, at("folder/empty"), (bergy_bytes){0}, test_err));
    assert_holds("folder/empty", bergy_bytes_of(""));
    assert_absent("folder");
    assert_int_equal(list(root).entries.count, 1);
}

TEST(a_range_is_whole_or_refused)
{
    static const int64_t inside[][2] = {{0, 10}, {0, 1}, {3, 4}, {9, 1}, {4, 0}, {10, 0}};
    static const int64_t outside[][2] = {{0, 11}, {9, 2},         {10, 1},
                                         {11, 0}, {1, INT64_MAX}, {INT64_MAX, 1}};
    const char *digits = "0123456789";
    bergy_bytes read;
    start();
    create("digits", digits);
    for (size_t i = 0; i < BERGY_COUNT(inside); i++) {
        assert_ok(bergy_io_read_range(&read, io, test_arena, at("digits"), inside[i][0],
                                      inside[i][1], test_err));
        assert_int_equal(read.size, inside[i][1]);
        assert_memory_equal(read.data, digits + inside[i][0], read.size);
    }
    for (size_t i = 0; i < BERGY_COUNT(outside); i++)
        assert_fails(bergy_io_read_range(&read, io, test_arena, at("digits"), outside[i][0],
                                         outside[i][1], test_err),
                     BERGY_CORRUPT, "digits");
}

TEST(names_are_literal)
{
    static const char *const names[] = {"a b",    "a+b",   "a%20b",   "a%2Fb", "k=v/q?x#y",
                                        "<&>\"'", "*[c]~", "größe/€", "100%",  "a;b,c@d$"};
    const char *locations[BERGY_COUNT(names)];
    start();
    for (size_t i = 0; i < BERGY_COUNT(names); i++)
        create(names[i], names[i]);
    bergy_map files = list(root);
    assert_int_equal(files.entries.count, BERGY_COUNT(names));
    for (size_t i = 0; i < BERGY_COUNT(names); i++) {
        locations[i] = at(names[i]);
        const bergy_io_file *file = bergy_map_get(&files, bergy_bytes_of(locations[i]));
        assert_non_null(file);
        assert_int_equal(file->size, strlen(names[i]));
        assert_holds(names[i], bergy_bytes_of(names[i]));
    }
    assert_ok(bergy_io_remove_all(io, locations, BERGY_COUNT(names), test_err));
    assert_int_equal(list(root).entries.count, 0);
}

static bergy_status refuse(const bergy_io_file *file, void *context, bergy_error *err)
{
    ++*(int *)context;
    return bergy_fail(err, BERGY_NOT_EMPTY, "found %s", file->location);
}

TEST(a_listing_holds_its_folder_and_no_neighbour)
{
    int visits = 0;
    start();
    create("t/1", "x");
    create("t/deep/er/2", "x");
    create("t2/3", "x");
    create("t.txt", "x");
    assert_int_equal(list(at("t")).entries.count, 2);
    bergy_map files = list(at("t/"));
    assert_true(bergy_map_has(&files, bergy_bytes_of(at("t/deep/er/2"))));
    assert_int_equal(list(at("absent")).entries.count, 0);
    assert_fails(bergy_io_list(io, root, refuse, &visits, test_err), BERGY_NOT_EMPTY, "found");
    assert_int_equal(visits, 1);
}

static bergy_status create_numbered(size_t index, size_t thread, void *context, bergy_error *err)
{
    (void)thread;
    const char *const *locations = context;
    return bergy_io_create(io, locations[index], (bergy_bytes){0}, err);
}

TEST(threads_write_more_files_than_one_page_or_batch_holds)
{
    /* A local folder has neither, and would spend the time on syncs. */
    size_t count = getenv("BERGY_CONTRACT_LOCATION") ? 1010 : 20;
    const char **locations = BERGY_NEW_ARRAY(test_arena, const char *, count);
    start();
    for (size_t i = 0; i < count; i++)
        locations[i] = at(bergy_text_format(test_arena, "%zu/%zu", i % 3, i));
    assert_ok(bergy_parallel_run(count, 8, create_numbered, locations, test_err));
    assert_int_equal(list(root).entries.count, count);
    locations[1] = locations[2];
    assert_ok(bergy_io_remove_all(io, locations + 1, count - 1, test_err));
    bergy_map files = list(root);
    assert_int_equal(files.entries.count, 2);
    assert_true(bergy_map_has(&files, bergy_bytes_of(at("0/0"))));
    assert_true(bergy_map_has(&files, bergy_bytes_of(at("1/1"))));
}

TEST(a_large_file_is_published_whole_and_once)
{
    enum {
        WORD_COUNT = (17 << 20) / 8 + 1,
        RANGE_SIZE = 9 << 20
    };
    uint64_t *words = BERGY_NEW_ARRAY(test_arena, uint64_t, WORD_COUNT);
    for (uint64_t i = 0; i < WORD_COUNT; i++)
        words[i] = i * 0x9E3779B97F4A7C15U;
    bergy_bytes contents = {(const uint8_t *)words, WORD_COUNT * sizeof *words};
    const char *path = bergy_location_join(test_arena, test_folder(), "scratch");
    start();
    test_write_file(path, contents);
    assert_ok(bergy_io_publish(io, path, at("large"), test_err));
    assert_int_not_equal(access(path, F_OK), 0);

    test_write_file(path, (bergy_bytes){contents.data + 1, contents.size - 1});
    assert_fails(bergy_io_publish(io, path, at("large"), test_err), BERGY_EXISTS, "large");
    assert_int_equal(access(path, F_OK), 0);
    assert_holds("large", contents);
    bergy_bytes read;
    assert_ok(bergy_io_read_range(&read, io, test_arena, at("large"), 7, RANGE_SIZE, test_err));
    assert_true(bergy_bytes_equal(read, (bergy_bytes){contents.data + 7, RANGE_SIZE}));
}
