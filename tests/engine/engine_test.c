#include "support/engine.h"

#include <pthread.h>
#include <unistd.h>

#include "engine/native.h"

static bergy_status execute(const char *sql)
{
    return bergy_engine_execute(test_engine(), sql, test_err);
}

static bergy_rows *start(const char *sql)
{
    bergy_rows *rows;
    assert_ok(bergy_engine_query(&rows, test_engine(), sql, test_err));
    return rows;
}

static bergy_status skip_all(bergy_rows *rows)
{
    for (bool found = true; found;)
        BERGY_TRY(bergy_rows_next(&found, rows, test_err));
    return BERGY_OK;
}

TEST(an_old_duckdb_is_refused)
{
    assert_fails(bergy_engine_check_version("v1.5.0", test_err), BERGY_UNSUPPORTED, "v1.5.0");
    assert_ok(bergy_engine_check_version("v10.0.0", test_err));
}

TEST(a_bad_option_is_named)
{
    bergy_engine *engine = bergy_engine_new(&(bergy_engine_options){.memory_limit = "plenty"});
    assert_fails(bergy_engine_execute(engine, "SELECT 1", test_err), BERGY_INVALID, "plenty");
    bergy_engine_free(engine);
}

TEST(errors_name_the_cause_and_not_the_sql)
{
    assert_fails(execute("SELECT amuont FROM (SELECT 1 amount)"), BERGY_NOT_FOUND,
                 "column \"amuont\" does not exist; did you mean \"amount\"?");
    assert_int_equal(bergy_engine_last_fault(test_engine()).position, 7);
    assert_string_equal(bergy_engine_last_fault(test_engine()).name, "amuont");
    assert_fails(execute("SELECT lowr('a')"), BERGY_NOT_FOUND, "function \"lowr\" does not exist");
    assert_fails(execute("SELECT 'x'::INT"), BERGY_INVALID, "could not convert string 'x'");
    assert_fails(execute("SELECT 1 FROM FROM"), BERGY_INVALID, "syntax error");
    assert_string_equal(test_err->message, "syntax error at or near \"FROM\"");
    assert_fails(execute("SELECT '\xff'"), BERGY_INVALID, "");
    assert_ok(execute("SELECT 1"));
    assert_int_equal(bergy_engine_last_fault(test_engine()).position, -1);
}

TEST(rows_stream_in_order)
{
    bergy_rows *rows = start("FROM range(300000)");
    bool found;
    for (int64_t i = 0; i < 300000; i++) {
        assert_ok(bergy_rows_next(&found, rows, test_err));
        assert_true(found);
        assert_int_equal(bergy_rows_cell(test_arena, rows, 0).value.integer, i);
    }
    for (int i = 0; i < 2; i++) {
        assert_ok(bergy_rows_next(&found, rows, test_err));
        assert_false(found);
    }
    bergy_rows_free(rows);
}

TEST(a_late_failure_is_not_the_end_of_the_rows)
{
    bergy_rows *rows = start("SELECT if(i < 3000000, i, error('late')) FROM range(4000000) t(i)");
    assert_fails(skip_all(rows), BERGY_INVALID, "late");
    assert_fails(skip_all(rows), BERGY_INVALID, "late");
    bergy_rows_free(rows);
}

TEST(rows_fail_once_another_statement_begins)
{
    bergy_rows *rows = start("FROM range(1000000000000)");
    assert_string_equal(test_engine_rows("SELECT 1"), "1");
    assert_fails(skip_all(rows), BERGY_INVALID, "another statement");
    bergy_rows_free(rows);
}

TEST(freeing_rows_stops_their_query)
{
    bergy_rows_free(start("FROM range(1000000000000)"));
    assert_string_equal(test_engine_rows("SELECT 1"), "1");
}

static void *interrupt_after(void *delay_us)
{
    usleep(*(unsigned *)delay_us);
    bergy_engine_interrupt(test_engine());
    return NULL;
}

/* The query never ends by itself, so a lost interrupt hangs the test. */
TEST(an_interrupt_at_any_moment_cancels_until_resumed)
{
    const char *endless = "SELECT sum(hash(i)) FROM range(1000000000000000) t(i)";
    for (unsigned round = 0; round < 200; round++) {
        unsigned delay_us = round < 198 ? round * 3 : 20000;
        pthread_t thread;
        bergy_engine *engine = test_engine();
        assert_int_equal(pthread_create(&thread, NULL, interrupt_after, &delay_us), 0);
        bergy_rows *rows = NULL;
        bergy_status status =
            round % 2 ? execute(endless) : bergy_engine_query(&rows, engine, endless, test_err);
        if (rows)
            status = skip_all(rows);
        pthread_join(thread, NULL);
        bergy_rows_free(rows);
        assert_fails(status, BERGY_CANCELLED, "cancelled");
        assert_fails(execute("SELECT 1"), BERGY_CANCELLED, "cancelled");
        bergy_engine_resume(engine);
        assert_string_equal(test_engine_rows("SELECT 1"), "1");
    }
}

TEST(a_tree_keeps_every_digit_and_leaves_strings_alone)
{
    static const char *const cases[][2] = {
        {"[18446744073709551615]", "[{\"bergy_number\":\"18446744073709551615\"}]"},
        {"[1e308,NaN]", "[{\"bergy_number\":\"1e308\"},{\"bergy_number\":\"NaN\"}]"},
        {"[-9223372036854775808,\"\\\" 0.5 \\\\\"]", "[-9223372036854775808,\"\\\" 0.5 \\\\\"]"},
        {"{\"query_location\":18446744073709551615}", "{\"query_location\":-1}"},
    };
    for (size_t i = 0; i < BERGY_COUNT(cases); i++) {
        bergy_json *tree;
        assert_ok(bergy_engine_read_json(&tree, test_arena, cases[i][0], test_err));
        assert_string_equal(bergy_json_text(test_arena, tree), cases[i][1]);
    }
}

TEST(values_are_readable_until_their_arena_is_released)
{
    bergy_arena arena;
    bergy_arena_init(&arena);
    bergy_field column = {.name = "n", .type = bergy_type_of(BERGY_TYPE_LONG)};
    bergy_values *values = bergy_values_new(&arena, &column, 1);
    for (int64_t i = 0; i < 5000; i++) {
        bergy_cell cell = i < 10 ? bergy_cell_null() : bergy_cell_integer(i);
        bergy_values_add(values, &cell);
    }
    const char *sql = bergy_text_format(test_arena, "SELECT count(*), count(n), sum(n) FROM (%s)",
                                        bergy_values_sql(values));
    assert_string_equal(test_engine_rows(sql), "5000,4990,12497455");
    bergy_arena_release(&arena);
    assert_fails(execute(sql), BERGY_INVALID, "no longer there");
}
