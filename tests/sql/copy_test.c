#include <unistd.h>

#include "support/sql.h"

#define SQL(...) bergy_text_format(test_arena, __VA_ARGS__)

TEST(exports_read_back)
{
    const char *folder = test_folder();
    run_sql("CREATE TABLE t AS FROM (VALUES (1, 'a'), (2, 'it''s')) v (id, kind)");
    const char *names[] = {"a.csv", "o''k.parquet", "a.json", "a.csv.gz"};
    for (size_t i = 0; i < BERGY_COUNT(names); i++) {
        run_sql("COPY t TO '%s/%s'", folder, names[i]);
        assert_string_equal(test_sql_message(), "2 rows exported");
        assert_rows(SQL("FROM '%s/%s'", folder, names[i]), "1|a\n2|it's");
    }
    run_sql("COPY t (kind, id) TO '%s/b.txt' WITH (DELIMITER ';', HEADER false)", folder);
    assert_true(bergy_bytes_equal(test_read_file(SQL("%s/b.txt", folder)),
                                  bergy_bytes_of("a;1\nit's;2\n")));
    run_sql("COPY (FROM t WHERE id = 1) TO '%s/p' (FORMAT parquet, PARTITION_BY (kind))", folder);
    assert_rows(SQL("SELECT id FROM '%s/p/kind=a/*.parquet'", folder), "1");

    assert_sql_fails(SQL("COPY (SELECT kind::INT FROM t) TO '%s/a.csv'", folder), "INT");
    assert_rows(SQL("SELECT count(*) FROM \"%s/a.csv\"", folder), "2");
    assert_sql_fails("COPY t FROM 'a.csv'", "bergy load");
    assert_sql_fails("COPY t TO 's3://bucket/a.csv'", "s3");
}

TEST(an_export_cannot_replace_the_lakes_files)
{
    const char *outside = test_folder();
    const char *link = SQL("%s/link", test_folder());
    run_sql("CREATE TABLE t AS SELECT 1 AS a, 2 AS b;"
            "CREATE TABLE u LOCATION '%s/u' AS SELECT 3 AS a",
            outside);
    assert_int_equal(symlink(test_lake(), link), 0);
    const char *targets[] = {
        SQL("'%s'", run_sql("SELECT file_path FROM t.files")),
        SQL("'%s'", run_sql("SELECT file_path FROM u.files")),
        SQL("'%s/new.csv'", link),
        SQL("'%s/..' (PARTITION_BY (a), OVERWRITE)", test_lake()),
        SQL("'%s' (PARTITION_BY (a), OVERWRITE)", outside),
    };
    for (size_t i = 0; i < BERGY_COUNT(targets); i++)
        assert_sql_fails(SQL("COPY t TO %s", targets[i]), "the lake keeps its files");
    run_sql("COPY t TO '%s-export.csv'", test_lake());
    assert_rows("FROM t, u", "1|2|3");
}

TEST(nor_those_of_a_data_path_another_branch_or_add_files)
{
    const char *outside = test_folder();
    run_sql("CREATE TABLE t AS SELECT 1 AS a, 2 AS b; CREATE TABLE added (a INT, b INT);"
            "CREATE TABLE aside TBLPROPERTIES ('write.data.path' = '%s/aside') AS SELECT 3 AS a;"
            "COPY t TO '%s/added' (FORMAT parquet, PER_THREAD_OUTPUT);"
            "CALL system.add_files('added', 'parquet.`%s/added`');"
            "CREATE BRANCH b; CREATE TABLE \"far@b\" LOCATION '%s/far' AS SELECT 4 AS a",
            outside, outside, outside, outside);
    static const char *const tables[][2] = {
        {"aside", "aside"}, {"added", "added"}, {"far", "far@b"}};
    for (size_t i = 0; i < BERGY_COUNT(tables); i++) {
        const char *file = run_sql("SELECT file_path FROM \"%s\".files", tables[i][1]);
        assert_sql_fails(SQL("COPY t TO '%s'", file), "the lake keeps its files");
        assert_sql_fails(
            SQL("COPY t TO '%s/%s' (PARTITION_BY (a), OVERWRITE)", outside, tables[i][0]),
            "the lake keeps its files");
    }
    run_sql("COPY t TO '%s/added.csv'; COPY t TO '%s/added.csv'", outside, outside);
    assert_rows("FROM added, aside, \"far@b\"", "1|2|3|4");
}

TEST(nor_those_of_a_data_path_that_was_unset)
{
    const char *outside = test_folder();
    run_sql("CREATE TABLE t TBLPROPERTIES ('write.data.path' = '%s/old') AS SELECT 1 AS a, 2 AS b;"
            "ALTER TABLE t UNSET TBLPROPERTIES ('write.data.path')",
            outside);
    const char *file = run_sql("SELECT file_path FROM t.files");
    assert_sql_fails(SQL("COPY t TO '%s'", file), "the lake keeps its files");
    assert_sql_fails(SQL("COPY t TO '%s' (PARTITION_BY (a), OVERWRITE)", outside),
                     "the lake keeps its files");
    for (int i = 0; i < 2; i++)
        run_sql("COPY t TO '%s/new' (PARTITION_BY (a), OVERWRITE, FILENAME_PATTERN '{uuid}')",
                outside);
    assert_rows("FROM t", "1|2");
}
