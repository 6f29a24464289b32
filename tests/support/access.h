/* Statements as a named user, on the lake of support/sql.h. */
#ifndef BERGY_TESTS_SUPPORT_ACCESS_H
#define BERGY_TESTS_SUPPORT_ACCESS_H

#include "support/sql.h"

/** A session of that user, who is created if need be. It is closed after the test. */
bergy_session *test_user(const char *name);

/** The rows of statements that must succeed. */
#define run_as(session, sql) test_run_as(session, sql, __FILE__, __LINE__)
#define assert_rows_as(session, sql, expected) assert_string_equal(run_as(session, sql), expected)
#define assert_denied(session, sql, fragment) \
    assert_fails(test_sql_in(&(const char *){0}, session, sql, test_err), BERGY_DENIED, fragment)

const char *test_run_as(bergy_session *session, const char *sql, const char *file, int line);

#endif
