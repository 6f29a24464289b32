#include "support/sql.h"

#include <string.h>

static struct {
    const char *folder;
    bergy_catalog *catalog;
    bergy_session *session;
    const char *message;
} lake;

void test_reopen(void)
{
    bergy_session_close(lake.session);
    bergy_catalog_close(lake.catalog);
    lake.session = NULL;
    lake.catalog = NULL;
}

static void close_lake(void *unused)
{
    (void)unused;
    test_reopen();
    lake.folder = NULL;
    lake.message = NULL;
}

const char *test_lake(void)
{
    if (!lake.folder) {
        lake.folder = bergy_text_format(test_arena, "%s/lake", test_folder());
        bergy_arena_defer(test_arena, close_lake, NULL);
    }
    return lake.folder;
}

bergy_catalog *test_catalog(void)
{
    bergy_catalog_options options = {.lake = test_lake()};
    if (!lake.catalog)
        assert_ok(bergy_catalog_open(&lake.catalog, &options, test_err));
    return lake.catalog;
}

bergy_session *test_session(void)
{
    if (!lake.session)
        lake.session = bergy_session_open(test_catalog());
    return lake.session;
}

static void print_row(bergy_buffer *out, const bergy_rows *rows)
{
    for (size_t i = 0; i < bergy_rows_columns(rows).count; i++) {
        bergy_buffer_print(out, i ? "|" : "");
        if (bergy_rows_is_null(rows, i))
            bergy_buffer_print(out, "NULL");
        else
            bergy_rows_print_text(out, rows, i);
    }
    bergy_buffer_put(out, '\n');
}

static bergy_status print_rows(bergy_buffer *out, bergy_rows *rows, bergy_error *err)
{
    for (;;) {
        bool found;
        BERGY_TRY(bergy_rows_next(&found, rows, err));
        if (!found)
            return BERGY_OK;
        print_row(out, rows);
    }
}

bergy_status test_sql(const char **rows, const char *sql, bergy_error *err)
{
    return test_sql_in(rows, test_session(), sql, err);
}

static void close_session(void *session)
{
    bergy_session_close(session);
}

bergy_session *test_open_session(bergy_catalog *catalog)
{
    bergy_session *session = bergy_session_open(catalog);
    bergy_arena_defer(test_arena, close_session, session);
    return session;
}

bergy_status test_sql_in(const char **rows, bergy_session *session, const char *sql,
                         bergy_error *err)
{
    bergy_buffer text = {.arena = test_arena};
    bergy_script script = {.text = sql};
    *rows = "";
    while (bergy_script_has_next(&script)) {
        bergy_result result;
        BERGY_TRY(bergy_session_execute(&result, session, &script, err));
        lake.message = bergy_text_copy(test_arena, result.message);
        if (result.rows)
            BERGY_TRY(print_rows(&text, result.rows, err));
    }
    bergy_session_finish(session);
    if (text.size > 0)
        text.size--;
    *rows = bergy_buffer_text(&text);
    return BERGY_OK;
}

const char *test_sql_message(void)
{
    return lake.message ? lake.message : "";
}

const char *test_run_sql(const char *sql, const char *file, int line)
{
    const char *rows;
    if (test_sql(&rows, sql, test_err) != BERGY_OK) {
        print_error("%s\n", sql);
        test_unexpected_error(file, line);
    }
    return rows;
}

void test_check_sql_failure(const char *sql, const char *fragment, const char *file, int line)
{
    const char *rows;
    bool failed = test_sql(&rows, sql, test_err) != BERGY_OK;
    if (failed && strstr(test_err->message, fragment))
        return;
    print_error("%s\nshould fail with: %s\nbut gave: %s\n", sql, fragment,
                failed ? test_err->message : rows);
    test_stop(file, line);
}
