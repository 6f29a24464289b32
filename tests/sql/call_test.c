#include "sql/call.h"
#include "sql/procedures/arguments.h"
#include "support/sql.h"

#define TEXT(...) bergy_text_format(test_arena, __VA_ARGS__)

static const char *insert(const char *table, int value)
{
    return run_sql("INSERT INTO %s VALUES (%d); SELECT snapshot_id FROM %s.refs", table, value,
                   table);
}

TEST(a_rollback_goes_only_to_an_ancestor)
{
    run_sql("CREATE TABLE t (a INT)");
    const char *first = insert("t", 1);
    const char *second = insert("t", 2);
    assert_rows(TEXT("CALL lakehouse.system.rollback_to_snapshot('t', %s)", first),
                TEXT("%s|%s", second, first));
    assert_rows("SELECT a FROM t", "1");
    assert_sql_fails(TEXT("CALL system.rollback_to_snapshot('t', %s)", second), "not an ancestor");
    assert_sql_fails("CALL system.rollback_to_snapshot('t', 5)", "no snapshot 5");
    assert_rows(TEXT("CALL system.set_current_snapshot(snapshot_id => %sL, table => 't')", second),
                TEXT("%s|%s", first, second));
    assert_rows("SELECT sum(a) FROM t", "3");
    assert_rows("CALL set_current_snapshot('t', ref => 'main')", TEXT("%s|%s", second, second));
    assert_rows("SELECT count(*) FROM t.history", "4");
}

TEST(a_rollback_to_a_time_takes_the_last_snapshot_before_it)
{
    run_sql("CREATE TABLE t (a INT)");
    const char *first = insert("t", 1);
    const char *time = run_sql("SELECT committed_at FROM t.snapshots");
    assert_sql_fails(TEXT("CALL system.rollback_to_timestamp('t', '%s')", time), "older than");
    /* Two commits may share a millisecond. */
    while (bergy_text_equal(
        run_sql("SELECT now() > '%s'::TIMESTAMPTZ + INTERVAL 1 MILLISECOND", time), "false"))
        continue;
    const char *second = insert("t", 2);
    assert_rows(
        TEXT("CALL system.rollback_to_timestamp('t', TIMESTAMPTZ '%s' + INTERVAL 1 MILLISECOND)",
             time),
        TEXT("%s|%s", second, first));
}

TEST(trinos_forms)
{
    run_sql("CREATE TABLE \"a.b\" (a INT)");
    const char *ids[4];
    for (int i = 0; i < 4; i++)
        ids[i] = insert("\"a.b\"", i);
    run_sql("CALL system.rollback_to_snapshot('default', 'a.b', %s)", ids[2]);
    assert_rows("SELECT max(a) FROM \"a.b\"", "2");
    run_sql(
        "CALL system.rollback_to_snapshot(SCHEMA => 'default', TABLE => 'a.b', SNAPSHOT_ID => %s)",
        ids[1]);
    assert_rows("SELECT max(a) FROM \"a.b\"", "1");
    run_sql("ALTER TABLE \"a.b\" EXECUTE rollback_to_snapshot(%s)", ids[0]);
    assert_rows("SELECT max(a) FROM \"a.b\"", "0");
    assert_sql_fails("ALTER TABLE \"a.b\" EXECUTE rollback_to_snapshot(table => 'x')", "twice");
}

TEST(a_rollback_undoes_a_replacement)
{
    run_sql("CREATE TABLE t (a INT)");
    const char *first = insert("t", 1);
    run_sql("CREATE OR REPLACE TABLE t (a INT)");
    assert_rows("CALL set_current_snapshot('t', (SELECT snapshot_id FROM t.snapshots))",
                TEXT("NULL|%s", first));
    assert_rows("SELECT a FROM t", "1");
}

static bergy_status call_while_another_writes(bergy_statement *statement, void *sql,
                                              bergy_error *err)
{
    bergy_result result;
    BERGY_TRY(bergy_parser_open_text(statement->parser, statement->arena, sql, err));
    BERGY_TRY(bergy_sql_call(statement, err));
    bergy_session *other = bergy_session_open(test_catalog());
    bergy_status status = bergy_session_execute(
        &result, other, &(bergy_script){.text = "INSERT INTO t VALUES (3)"}, err);
    bergy_session_close(other);
    return status;
}

TEST(a_rollback_reports_the_concurrent_commit_that_it_undoes)
{
    bergy_result result;
    bool found;
    bergy_buffer previous = {.arena = test_arena};
    run_sql("CREATE TABLE t (a INT)");
    char *sql = TEXT("CALL rollback_to_snapshot('t', %s)", insert("t", 1));
    insert("t", 2);
    assert_ok(bergy_session_run(&result, test_session(), call_while_another_writes, sql, test_err));
    assert_ok(bergy_rows_next(&found, result.rows, test_err));
    assert_true(found);
    bergy_rows_print_text(&previous, result.rows, 0);
    assert_rows("SELECT a FROM t", "1");
    assert_rows(TEXT("SELECT sum(a) FROM t VERSION AS OF %s", bergy_buffer_text(&previous)), "6");
}

TEST(a_bad_call_names_its_cause)
{
    static const char *const cases[][2] = {
        {"system.rollback_to_snapsot('t', 1)", "did you mean \"rollback_to_snapshot\""},
        {"other.rollback_to_snapshot('t', 1)", "lakehouse.system"},
        {"rollback_to_snapshot('t')", "needs a value for \"snapshot_id\""},
        {"rollback_to_snapshot('t', NULL)", "needs a value for \"snapshot_id\""},
        {"rollback_to_snapshot('t', 1.5)", "column 32: argument \"snapshot_id\" needs a 64-bit"},
        {"rollback_to_snapshot('t', 9223372036854775808)", "64-bit integer"},
        {"rollback_to_snapshot('t', snapshotid => 1)", "did you mean \"snapshot_id\""},
        {"rollback_to_snapshot('t', table => 't')", "given twice"},
        {"rollback_to_snapshot(table => 't', 1)", "cannot follow a named one"},
        {"rollback_to_snapshot('t; DROP TABLE t', 1)", "not a valid name"},
        {"rollback_to_snapshot('missing', 1)", "missing"},
        {"rollback_to_snapshot('t', 1) now", "now"},
        {"rollback_to_snapshot(", "expected"},
        {"rollback_to_timestamp('t', now(), 1)", "too many arguments"},
        {"set_current_snapshot('t')", "either"},
        {"set_current_snapshot('t', 1, 'main')", "either"},
        {"set_current_snapshot('t', ref => 'nope')", "no branch or tag \"nope\""},
    };
    run_sql("CREATE TABLE t (a INT)");
    for (size_t i = 0; i < BERGY_COUNT(cases); i++)
        assert_sql_fails(TEXT("CALL %s", cases[i][0]), cases[i][1]);
    assert_rows("SELECT count(*) FROM t.metadata_log_entries", "1");
}

typedef struct evaluation {
    bergy_parameter_type type;
    const char *text;
    const char *result;
} evaluation;

static bergy_status evaluate_in(bergy_statement *statement, void *context, bergy_error *err)
{
    evaluation *given = context;
    bergy_parser parser;
    bergy_argument value;
    BERGY_TRY(bergy_parser_open_text(&parser, statement->arena, given->text, err));
    BERGY_TRY(bergy_argument_evaluate(&value, statement, &(bergy_parameter){"p", given->type},
                                      bergy_parser_rest(&parser), err));
    given->result = value.json ? bergy_json_text(test_arena, value.json)
                               : TEXT("%d %d", value.given, (int)value.integer);
    return BERGY_OK;
}

static bergy_status evaluate(evaluation *given)
{
    bergy_result result;
    return bergy_session_run(&result, test_session(), evaluate_in, given, test_err);
}

TEST(arguments_take_each_engines_spelling)
{
    static const evaluation cases[] = {
        {BERGY_PARAMETER_MAP, "map('a', '1', 'b', 1 + 1)", "{\"a\":\"1\",\"b\":\"2\"}"},
        {BERGY_PARAMETER_MAP, "MAP(ARRAY['a'], ARRAY['1'])", "{\"a\":\"1\"}"},
        {BERGY_PARAMETER_MAP, "MAP {'a': 1}", "{\"a\":\"1\"}"},
        {BERGY_PARAMETER_MAP, "map()", "{}"},
        {BERGY_PARAMETER_MAP, "NULL", "0 0"},
        {BERGY_PARAMETER_STRINGS, "array('it''s', \"b\")", "[\"it's\",\"b\"]"},
        {BERGY_PARAMETER_STRINGS, "ARRAY['a']", "[\"a\"]"},
        {BERGY_PARAMETER_INTEGERS, "array(9007199254740993L, -1)", "[9007199254740993,-1]"},
        {BERGY_PARAMETER_INTEGERS, "[9007199254740993]", "[9007199254740993]"},
        {BERGY_PARAMETER_BOOLEAN, "TRUE", "1 1"},
        {BERGY_PARAMETER_BOOLEAN, "1 > 2", "1 0"},
    };
    for (size_t i = 0; i < BERGY_COUNT(cases); i++) {
        evaluation given = cases[i];
        assert_ok(evaluate(&given));
        assert_string_equal(given.result, cases[i].result);
    }
}

TEST(bad_collections_are_refused)
{
    static const evaluation cases[] = {
        {BERGY_PARAMETER_MAP, "map('a')", "no value for key \"a\""},
        {BERGY_PARAMETER_MAP, "map('a', 1, 'a', 2)", "twice"},
        {BERGY_PARAMETER_STRINGS, "['a', NULL]", "cannot hold NULL"},
        {BERGY_PARAMETER_INTEGERS, "[1.5]", "integer"},
        {BERGY_PARAMETER_BOOLEAN, "'maybe'", "true or false"},
    };
    for (size_t i = 0; i < BERGY_COUNT(cases); i++) {
        evaluation given = cases[i];
        assert_fails(evaluate(&given), BERGY_INVALID, cases[i].result);
    }
}
