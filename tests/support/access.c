#include "support/access.h"

#include "catalog/access/principal.h"

bergy_session *test_user(const char *name)
{
    bergy_principal user;
    assert_ok(bergy_principal_find(&user, test_catalog(), test_arena, name, test_err));
    if (!user.name)
        assert_ok(bergy_principal_create(NULL, test_catalog(), test_arena, name, false, test_err));
    bergy_session *session = test_open_session(test_catalog());
    assert_ok(bergy_session_set_caller(session, &(bergy_caller){name, .origin = "test"}, test_err));
    return session;
}

const char *test_run_as(bergy_session *session, const char *sql, const char *file, int line)
{
    const char *rows = "";
    if (test_sql_in(&rows, session, sql, test_err) != BERGY_OK)
        test_unexpected_error(file, line);
    return rows;
}
