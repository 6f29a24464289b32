#include "table/verify.h"

#include <string.h>
#include <unistd.h>

#include "support/table.h"

static bergy_verify_report verify(const bergy_metadata *table)
{
    bergy_verify_report report = {0};
    assert_ok(bergy_verify_table(&report, test_arena, bergy_io_local(), table, test_err));
    return report;
}

static void assert_one_problem(const bergy_metadata *table, const char *path, const char *fragment)
{
    bergy_strings problems = verify(table).problems;
    assert_int_equal(problems.count, 1);
    assert_non_null(strstr(problems.items[0], path));
    assert_non_null(strstr(problems.items[0], fragment));
}

TEST(a_sound_table_counts_each_file_once)
{
    bergy_verify_report report = verify(test_append(test_append(test_table("{}"), 2), 1));
    assert_int_equal(report.problems.count, 0);
    assert_int_equal(report.file_count, 7);
}

TEST(each_damage_to_a_data_file_is_named)
{
    const bergy_metadata *table = test_append(test_table("{}"), 2);
    const char *path = test_plan(table).tasks.items[1].file.path;
    test_write_file(path, bergy_bytes_of("PAR1"));
    assert_one_problem(table, path, "has 4 bytes, but 13 are recorded");
    test_write_file(path, bergy_bytes_of("thirteen byte"));
    assert_one_problem(table, path, "does not start as PARQUET");
    test_write_file(path, bergy_bytes_of("PAR1xhugePAR1"));
    assert_one_problem(table, path, "damaged PARQUET footer");
    assert_int_equal(unlink(path), 0);
    assert_one_problem(table, path, "");
}

TEST(a_bad_manifest_or_list_is_one_problem)
{
    const bergy_metadata *table = test_append(test_table("{}"), 1);
    const char *path = test_manifests(table).items[0].path;
    assert_int_equal(unlink(path), 0);
    assert_one_problem(table, path, "");
    test_write_file(table->current_snapshot->manifest_list, bergy_bytes_of("text"));
    assert_one_problem(table, table->current_snapshot->manifest_list, "not an Avro file");
}
