#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/parallel.h"
#include "storage/location.h"
#include "support/catalog.h"

static const char *in(const char *folder, const char *name)
{
    return bergy_location_join(test_arena, folder, name);
}

static void assert_holds(const char *location, const char *text)
{
    bergy_bytes read;
    assert_ok(bergy_io_read(&read, bergy_io_local(), test_arena, location, test_err));
    assert_string_equal((const char *)read.data, text);
}

TEST(a_file_is_written_once_under_its_literal_name)
{
    bergy_io *io = bergy_io_local();
    const char *path = in(test_folder(), "a/b %20*/[c]");
    const char *uri = bergy_text_format(test_arena, "file://%s", path);
    assert_ok(bergy_io_create(io, uri, bergy_bytes_of("first"), test_err));
    assert_fails(bergy_io_create(io, path, bergy_bytes_of("second"), test_err), BERGY_EXISTS, path);
    assert_holds(path, "first");

    bergy_bytes range;
    assert_ok(bergy_io_read_range(&range, io, test_arena, uri, 1, 3, test_err));
    assert_true(bergy_bytes_equal(range, bergy_bytes_of("irs")));
    assert_fails(bergy_io_read_range(&range, io, test_arena, uri, 1, INT64_MAX, test_err),
                 BERGY_CORRUPT, path);
    assert_ok(bergy_io_remove(io, uri, test_err));
    assert_ok(bergy_io_remove(io, uri, test_err));
    assert_fails(bergy_io_read(&range, io, test_arena, uri, test_err), BERGY_NOT_FOUND, path);
}

static bergy_status create_and_remove(size_t index, size_t thread, void *folder, bergy_error *err)
{
    (void)thread;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/data/a=1/b=2/%zu", (const char *)folder, index);
    BERGY_TRY(bergy_io_create(bergy_io_local(), path, bergy_bytes_of("x"), err));
    return bergy_io_remove(bergy_io_local(), path, err);
}

TEST(emptied_partition_folders_go_without_failing_a_writer)
{
    const char *folder = test_folder();
    assert_ok(bergy_parallel_run(400, 2, create_and_remove, (void *)folder, test_err));
    assert_int_equal(access(in(folder, "data"), F_OK), 0);
    assert_int_equal(access(in(folder, "data/a=1"), F_OK), -1);
}

TEST(publishing_replaces_no_file)
{
    bergy_io *io = bergy_io_local();
    const char *first = in(test_folder(), "data/1");
    const char *scratch = in(test_folder(), "scratch");
    const char *staged;
    assert_ok(bergy_io_stage(&staged, io, test_arena, first, test_err));
    test_write_file(staged, bergy_bytes_of("first"));
    assert_ok(bergy_io_publish(io, staged, first, test_err));
    test_write_file(scratch, bergy_bytes_of("second"));
    assert_fails(bergy_io_publish(io, scratch, first, test_err), BERGY_EXISTS, first);
    assert_holds(first, "first");
}

TEST(a_listing_does_not_follow_links)
{
    const char *folder = test_folder();
    const char *other = test_folder();
    test_write_file(in(other, "theirs"), bergy_bytes_of("x"));
    assert_ok(bergy_io_create(bergy_io_local(), in(folder, "a/b"), bergy_bytes_of("x"), test_err));
    assert_int_equal(symlink(other, in(folder, "link")), 0);
    assert_int_equal(test_count_files(folder), 1);
    assert_int_equal(test_count_files(in(folder, "absent")), 0);
}

TEST(spellings_of_one_place_resolve_alike)
{
    static const char *const spellings[] = {"/a/b", "file:/a//b/", "file:///a/./c/../b",
                                            "file://localhost/a/b"};
    const char *resolved;
    for (size_t i = 0; i < BERGY_COUNT(spellings); i++) {
        assert_ok(bergy_location_resolve(&resolved, test_arena, spellings[i], test_err));
        assert_string_equal(resolved, "file:///a/b");
    }
    assert_fails(bergy_location_to_path(&resolved, "ftp://a/b", test_err), BERGY_UNSUPPORTED,
                 "ftp");
}

TEST(remote_locations_resolve_without_naming_another_object)
{
    static const char *const cases[][2] = {
        {"S3A://b/t/", "s3://b/t"},
        {"s3n://b//", "s3://b"},
        {"s3://b/t//u", "s3://b/t//u"},
        {"hdfs://node:8020/t//u/", "hdfs://node:8020/t/u"},
    };
    static const char *const refused[] = {
        "s3://",   "s3:///t",    "s3://b/../c",       "s3://b/t/.",
        "s3://..", "s3://b?x/t", "s3://id:hidden@b/t"};
    const char *resolved;
    for (size_t i = 0; i < BERGY_COUNT(cases); i++) {
        assert_ok(bergy_location_resolve(&resolved, test_arena, cases[i][0], test_err));
        assert_string_equal(resolved, cases[i][1]);
    }
    for (size_t i = 0; i < BERGY_COUNT(refused); i++) {
        assert_fails(bergy_location_resolve(&resolved, test_arena, refused[i], test_err),
                     BERGY_INVALID, "location");
        assert_null(strstr(test_err->message, "hidden"));
    }
}
