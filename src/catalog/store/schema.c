#include "catalog/store/schema.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

/* After the base, each is one statement. Columns are BIGINT, TEXT, or a type in braces. */
static const char *const STEPS[BERGY_STEP_COUNT] = {
    [BERGY_STEP_BASE] =
        "CREATE TABLE bergy_settings (name {key} PRIMARY KEY, value TEXT NOT NULL);"
        "CREATE TABLE bergy_refs (name {key} PRIMARY KEY, kind TEXT NOT NULL, commit_id {key});"
        "CREATE TABLE bergy_commits (id {key} PRIMARY KEY, parent {key}, merge_parent {key},"
        " generation BIGINT NOT NULL, root BIGINT NOT NULL, author TEXT NOT NULL,"
        " time_ms BIGINT NOT NULL, message TEXT NOT NULL);"
        "CREATE TABLE bergy_records (id {serial} PRIMARY KEY, body {bytes} NOT NULL,"
        " crc BIGINT NOT NULL);"
        "CREATE TABLE bergy_claims (location {key} NOT NULL, object_id {key} NOT NULL,"
        " home TEXT NOT NULL, commit_id {key} NOT NULL, PRIMARY KEY (location, object_id));"
        "INSERT INTO bergy_refs VALUES ('" BERGY_MAIN_BRANCH "', 'branch', NULL)",
    [BERGY_STEP_RECEIPTS] = "CREATE TABLE IF NOT EXISTS bergy_receipts (name {key} PRIMARY KEY,"
                            " commit_id {key}, expires_ms BIGINT NOT NULL, body TEXT NOT NULL)",
    [BERGY_STEP_RECEIPTS_BY_EXPIRY] =
        "CREATE INDEX IF NOT EXISTS bergy_receipts_by_expiry ON bergy_receipts (expires_ms)",
    [BERGY_STEP_ITEMS] = "CREATE TABLE bergy_items (kind {key} NOT NULL, name {bytes} NOT NULL,"
                         " version BIGINT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (kind, name))",
};

static const char *type_at(const char *mark, const bergy_db_driver *driver)
{
    if (bergy_text_starts_with(mark, "{key}"))
        return driver->key_type;
    if (bergy_text_starts_with(mark, "{serial}"))
        return driver->serial_type;
    assert(bergy_text_starts_with(mark, "{bytes}"));
    return driver->bytes_type;
}

static const char *step_sql(bergy_arena *arena, const bergy_db_driver *driver, int step)
{
    bergy_buffer sql = {.arena = arena};
    for (const char *at = STEPS[step]; *at; at++) {
        if (*at == '{') {
            bergy_buffer_print(&sql, type_at(at, driver));
            at += strcspn(at, "}");
        } else {
            bergy_buffer_put(&sql, (uint8_t)*at);
        }
    }
    return bergy_buffer_text(&sql);
}

const char *bergy_store_schema_script(bergy_arena *arena, const bergy_db_driver *driver)
{
    bergy_buffer script = {.arena = arena};
    for (int step = 0; step < BERGY_STEP_COUNT; step++)
        bergy_buffer_printf(&script, "%s;", step_sql(arena, driver, step));
    bergy_buffer_printf(
        &script, "INSERT INTO bergy_settings VALUES ('format-version', '%d'), ('last-step', '%d')",
        BERGY_STORE_FORMAT_VERSION, BERGY_STEP_COUNT - 1);
    return bergy_buffer_text(&script);
}

/* 0 if it is absent, and -1 if it is no number. */
static int64_t setting(bergy_db_rows rows, const char *name)
{
    for (size_t i = 0; i < rows.count; i++) {
        const char *text = bergy_db_as_text(rows.items[i][1]);
        int64_t number;
        if (bergy_text_equal(bergy_db_as_text(rows.items[i][0]), name))
            return text && bergy_text_to_int64(&number, text) ? number : -1;
    }
    return 0;
}

bergy_status bergy_store_schema_check(int *last_step, bergy_lease *db, bergy_error *err)
{
    bergy_db_rows rows;
    bergy_db_query query = {"SELECT name, value FROM bergy_settings"};
    BERGY_TRY(bergy_lease_select(&rows, db, query, err));
    int64_t version = setting(rows, "format-version");
    int64_t step = setting(rows, "last-step");
    if (version > BERGY_STORE_FORMAT_VERSION)
        return bergy_fail(err, BERGY_UNSUPPORTED,
                          "the catalog \"%s\" has format version %" PRId64
                          ", but this Bergy knows only version %d; use a newer Bergy",
                          db->driver->label, version, BERGY_STORE_FORMAT_VERSION);
    if (version < 1 || step < 0 || step > INT_MAX)
        return bergy_fail(err, BERGY_CORRUPT, "the catalog \"%s\" has no format version",
                          db->driver->label);
    *last_step = (int)step;
    return BERGY_OK;
}

bergy_status bergy_store_schema_update(bergy_lease *db, bergy_error *err)
{
    int step;
    BERGY_TRY(bergy_store_schema_check(&step, db, err));
    if (step >= BERGY_STEP_COUNT - 1)
        return BERGY_OK;
    while (step < BERGY_STEP_COUNT - 1) {
        step++;
        const char *sql = step_sql(db->arena, db->driver, step);
        BERGY_TRY(bergy_lease_execute(db, (bergy_db_query){sql}, err));
    }
    return bergy_lease_execute(
        db,
        BERGY_DB_QUERY("INSERT INTO bergy_settings VALUES ('last-step', $1)"
                       " ON CONFLICT (name) DO UPDATE SET value = excluded.value",
                       bergy_db_text(bergy_text_format(db->arena, "%d", step))),
        err);
}
