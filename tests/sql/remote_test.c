/* Tables on storage that has no local paths. It is the local disk in disguise, and counts reads. */
#include <dirent.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "support/sql.h"

#define MEGABYTE (1000 * 1000)

static struct {
    bergy_io io;
    bergy_io_ops ops;
    atomic_llong fetched;  /* Bytes of Parquet files. */
    atomic_int reads_left; /* Of Parquet files, before they fail. */
    atomic_int reads;      /* Of any file. */
    const char *cache;
    bergy_session *session;
} remote;

static bergy_status counted_read(bergy_bytes *out, bergy_io *io, bergy_arena *arena,
                                 const char *location, int64_t offset, int64_t size,
                                 bergy_error *err)
{
    (void)io;
    bergy_io *local = bergy_io_local();
    remote.reads++;
    if (bergy_text_ends_with(location, ".parquet")) {
        if (atomic_fetch_sub(&remote.reads_left, 1) <= 0)
            return bergy_fail(err, BERGY_IO, "the service is down");
        remote.fetched += size;
    }
    return local->ops->read(out, local, arena, location, offset, size, err);
}

static void close_catalog(void *catalog)
{
    bergy_catalog_close(catalog);
}

static void empty_cache(const char *size)
{
    remote.cache = test_folder();
    setenv("BERGY_CACHE_DIR", remote.cache, 1);
    setenv("BERGY_CACHE_SIZE", size, 1);
}

/* As a new process would, with nothing in memory. */
static void reopen_remote(void)
{
    remote.ops = *bergy_io_local()->ops;
    remote.ops.read = counted_read;
    remote.ops.local_path = NULL;
    remote.ops.stage = NULL;
    remote.io.ops = &remote.ops;
    remote.reads_left = INT32_MAX;
    bergy_catalog *catalog;
    bergy_catalog_options options = {.lake = test_lake(), .io = &remote.io};
    assert_ok(bergy_catalog_open(&catalog, &options, test_err));
    bergy_arena_defer(test_arena, close_catalog, catalog);
    remote.session = test_open_session(catalog);
}

static void open_remote(const char *cache_size)
{
    empty_cache(cache_size);
    reopen_remote();
}

static const char *run_remote(const char *sql)
{
    const char *rows;
    assert_ok(test_sql_in(&rows, remote.session, sql, test_err));
    return rows;
}

/* It must give what the same files give when read locally. Returns the bytes that it fetched. */
static int64_t check(const char *sql)
{
    remote.fetched = 0;
    assert_string_equal(run_remote(sql), run_sql("%s", sql));
    return remote.fetched;
}

static int64_t number(const char *sql)
{
    return strtoll(run_sql("%s", sql), NULL, 10);
}

static int64_t cache_size(void)
{
    DIR *folder = opendir(bergy_text_format(test_arena, "%s/copies-1", remote.cache));
    assert_non_null(folder);
    int64_t size = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct stat facts;
        if (fstatat(dirfd(folder), entry->d_name, &facts, 0) == 0 && S_ISREG(facts.st_mode))
            size += facts.st_blocks * 512;
    }
    closedir(folder);
    return size;
}

/* `a` and `b` don't compress, and `k` has a dictionary and so a bloom filter. */
static void create_wide(int files, int rows)
{
    run_sql("CREATE TABLE t (a BIGINT, b BIGINT, k STRING)");
    for (int i = 0; i < files; i++)
        run_sql("INSERT INTO t SELECT hash(i, %d) >> 1, hash(i, %d, 1) >> 1, 'k' || i %% 50 * 2 "
                "FROM range(%d) r(i)",
                i, i, rows);
}

TEST(a_scan_fetches_its_columns_once_and_no_others)
{
    open_remote("100MB");
    create_wide(1, 400000);
    assert_in_range(check("SELECT a FROM t LIMIT 10"), 1, 1.1 * MEGABYTE);
    assert_in_range(check("SELECT bit_xor(a) FROM t"), 2 * MEGABYTE, 2.3 * MEGABYTE);
    assert_int_equal(check("SELECT bit_xor(a), count(*) FROM t WHERE a % 3 = 0"), 0);
    assert_int_equal(check("SELECT count(*) FROM t"), 0);
    assert_in_range(check("SELECT bit_xor(xor(a, b)) FROM t"), 3 * MEGABYTE, 3.3 * MEGABYTE);
}

TEST(cached_copies_hold_the_bloom_filters_that_duckdb_consults)
{
    open_remote("100MB");
    create_wide(2, 5000);
    assert_true(check("SELECT max(k) FROM t") > 0);
    assert_int_equal(check("SELECT count(*) FROM t WHERE k = 'k42'"), 0);
    assert_int_equal(check("SELECT count(*) FROM t WHERE k = 'k43'"), 0);
    assert_int_equal(check("SELECT count(*) FROM t JOIN (SELECT 'k4' AS k) USING (k)"), 0);
}

TEST(a_table_may_be_larger_than_the_cache)
{
    open_remote("1MB");
    create_wide(8, 20000);
    int64_t size = number("SELECT sum(file_size_in_bytes) FROM t.files");
    const char *sum = "SELECT bit_xor(hash(a, b, k, _file, _pos)) FROM t";
    assert_in_range(check("SELECT * FROM t LIMIT 10"), 1, size / 6);
    assert_true(check(sum) > size / 2);
    assert_in_range(cache_size(), 1, MEGABYTE);
    assert_in_range(check(sum), size / 2, size - size / 10);
    assert_in_range(cache_size(), 1, MEGABYTE);
    empty_cache("0");
    assert_true(check(sum) >= size - size / 100);
    assert_in_range(cache_size(), 0, 4096);
}

TEST(every_kind_of_value_and_delete_survives_the_stream)
{
    open_remote("0");
    run_remote("CREATE TABLE t (id INT, p STRING, s STRUCT(x INT, y STRING[]), m MAP(STRING, "
               "DOUBLE), z TIMESTAMPTZ, u UUID, d DECIMAL(30, 2)) PARTITIONED BY (p);"
               "INSERT INTO t SELECT i, 'p' || i % 3, CASE WHEN i % 5 > 0 THEN {'x': i, 'y': "
               "[repeat('long', i % 9), NULL]} END, MAP {'k': i / (i % 2)}, to_timestamp(i), "
               "md5(i::STRING)::UUID, i * 1.25 FROM range(9000) r(i);"
               "DELETE FROM t WHERE id % 7 = 0;"
               "ALTER TABLE t SET TBLPROPERTIES ('format-version' = '3');"
               "ALTER TABLE t ADD COLUMN v VARIANT; ALTER TABLE t ALTER COLUMN id TYPE BIGINT;"
               "UPDATE t SET v = {'n': id}::VARIANT WHERE id % 4 = 0;"
               "ALTER TABLE t SET TBLPROPERTIES ('bergy.delete.equality' = 'true');"
               "DELETE FROM t WHERE id IN (1, 2, 8)");
    assert_rows("SELECT count(*), count(v) FROM t", "7711|1927");
    const char *sql = "SELECT *, _row_id, _partition FROM t ORDER BY id";
    assert_true(check(sql) > 0);
    check("WITH c AS NOT MATERIALIZED (FROM t) SELECT count(a.s), max(b.d) FROM c a JOIN c b USING "
          "(id)");
    empty_cache("100MB");
    assert_true(check(sql) > 0);
    assert_int_equal(check(sql), 0);
}

TEST(a_failed_fetch_fails_the_query_by_name_and_spoils_nothing)
{
    open_remote("100MB");
    create_wide(3, 10000);
    const char *sum = "SELECT bit_xor(hash(a, b, k)) FROM t";
    for (int reads = 0; reads < 6; reads++) {
        empty_cache("100MB");
        remote.reads_left = reads;
        const char *rows;
        assert_fails(test_sql_in(&rows, remote.session, sum, test_err), BERGY_IO,
                     ".parquet\": the service is down");
        remote.reads_left = INT32_MAX;
        check(sum);
    }
}

TEST(a_damaged_file_is_named)
{
    open_remote("100MB");
    create_wide(1, 10000);
    const char *path = run_sql("SELECT substr(file_path, 8) FROM t.files");
    bergy_bytes bytes = test_read_file(path);
    uint8_t *changed = bergy_arena_copy(test_arena, bytes.data, bytes.size);
    for (size_t i = 4; i < 100; i++)
        changed[i] = 0xff;
    test_write_file(path, (bergy_bytes){changed, bytes.size});
    for (int cached = 0; cached < 2; cached++) {
        const char *rows;
        assert_fails(test_sql_in(&rows, remote.session, "SELECT sum(a) FROM t", test_err),
                     BERGY_CORRUPT, path);
    }
}

TEST(a_warm_cache_holds_the_metadata_and_manifests_of_the_current_state)
{
    open_remote("100MB");
    create_wide(2, 100);
    const char *sums = "SELECT bit_xor(a), (SELECT count(*) FROM t) FROM t";
    check(sums);
    reopen_remote();
    remote.reads = 0;
    check(sums);
    assert_int_equal(remote.reads, 0);

    run_sql("INSERT INTO t VALUES (1, 2, 'new')");
    assert_true(check(sums) > 0);
}

TEST(the_cache_does_not_bring_back_a_state_whose_files_are_gone)
{
    open_remote("100MB");
    create_wide(1, 100);
    check("SELECT bit_xor(a) FROM t");
    const char *log = run_sql("SHOW LOG LIMIT 1");
    const char *commit = bergy_text_slice(test_arena, log, strcspn(log, "|"));
    const char *snapshot = run_sql("SELECT snapshot_id FROM t.snapshots");
    const char *list = run_sql("SELECT substr(manifest_list, 8) FROM t.snapshots");
    run_sql("DELETE FROM t");
    assert_int_equal(remove(list), 0);

    const char *states[] = {bergy_text_format(test_arena, "\"t@%s\"", commit),
                            bergy_text_format(test_arena, "t VERSION AS OF %s", snapshot)};
    for (size_t i = 0; i < BERGY_COUNT(states); i++) {
        const char *rows;
        const char *sql = bergy_text_format(test_arena, "SELECT bit_xor(a) FROM %s", states[i]);
        assert_int_not_equal(test_sql_in(&rows, remote.session, sql, test_err), BERGY_OK);
        assert_non_null(strstr(test_err->message, list));
    }
}

TEST(a_file_that_was_damaged_when_it_was_cached_can_be_repaired)
{
    static const char *const files[] = {
        "SELECT substr(path, 8) FROM t.manifests",
        "SELECT substr(max(file), 8) FROM t.metadata_log_entries",
    };
    create_wide(1, 100);
    for (size_t i = 0; i < BERGY_COUNT(files); i++) {
        const char *rows;
        const char *path = run_sql("%s", files[i]);
        bergy_bytes sound = test_read_file(path);
        open_remote("100MB");
        test_write_file(path, (bergy_bytes){sound.data, sound.size / 2});
        assert_fails(test_sql_in(&rows, remote.session, "FROM t", test_err), BERGY_CORRUPT, path);
        test_write_file(path, sound);
        check("SELECT bit_xor(a) FROM t");
    }
}
