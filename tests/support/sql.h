/* SQL on a temporary lake, in this process. Each test starts with an empty lake of its own. */
#ifndef BERGY_TESTS_SUPPORT_SQL_H
#define BERGY_TESTS_SUPPORT_SQL_H

#include "sql/session.h"
#include "support/testing.h"

/** These open at their first use, and close after the test. */
const char *test_lake(void);
bergy_catalog *test_catalog(void);
bergy_session *test_session(void);
/** Close the session and the catalog, so that the next use reads the lake as a new process does. */
void test_reopen(void);

/** Run statements, and give the rows of them all: "1|a\n2|NULL". It stops at the first error. */
bergy_status test_sql(const char **rows, const char *sql, bergy_error *err);
/** A further session, closed after the test, and the same in it. */
bergy_session *test_open_session(bergy_catalog *catalog);
bergy_status test_sql_in(const char **rows, bergy_session *session, const char *sql,
                         bergy_error *err);
/** The status line of the last statement that succeeded, or "". */
const char *test_sql_message(void);

/** Run statements that must succeed, and give their rows. The arguments are as for printf(). */
#define run_sql(...) test_run_sql(bergy_text_format(test_arena, __VA_ARGS__), __FILE__, __LINE__)

#define assert_rows(sql, expected) \
    assert_string_equal(test_run_sql(sql, __FILE__, __LINE__), expected)

/** A statement fails with a message that holds `fragment`. */
#define assert_sql_fails(sql, fragment) test_check_sql_failure(sql, fragment, __FILE__, __LINE__)

const char *test_run_sql(const char *sql, const char *file, int line);
void test_check_sql_failure(const char *sql, const char *fragment, const char *file, int line);

#endif
