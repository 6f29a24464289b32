#include "catalog/store/backup.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/compress.h"
#include "base/system.h"
#include "catalog/store/schema.h"
#include "storage/local.h"

/* The target has its own. */
#define OWN_SETTINGS "('format-version', 'last-step', 'backup-of')"

enum {
    /* A statement for each row would spend its time on round trips. */
    BATCH_ROWS = 64,
    BATCH_SIZE = 4 << 20,
};

typedef struct table {
    const char *name;
    bergy_strings columns;
} table;

typedef BERGY_VECTOR(table) tables;

typedef struct copy {
    bergy_store *target;
    const char *backup_of; /* When backing up: the home of the source. */
    const char *new_home;  /* When taking over: that of the target. */
    bergy_lease *from;
    bergy_lease *to;
    int64_t commits;
} copy;

/* Rows on their way into one table. */
typedef struct loader {
    bergy_lease *to;
    const char *insert;
    size_t width;
    bergy_arena arena;
    BERGY_VECTOR(bergy_db_value) values;
    size_t size;
} loader;

/* Names from a backup go into statements. */
static bool is_plain(const char *name)
{
    return name && name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")] == '\0';
}

static bergy_status list_tables(tables *out, bergy_lease *db, bergy_error *err)
{
    bergy_db_rows rows;
    BERGY_TRY(bergy_lease_select(&rows, db, (bergy_db_query){db->driver->list_columns}, err));
    *out = (tables){0};
    for (size_t i = 0; i < rows.count; i++) {
        const char *name = bergy_db_as_text(rows.items[i][0]);
        const char *column = bergy_db_as_text(rows.items[i][1]);
        if (!is_plain(name) || !is_plain(column))
            return bergy_fail(err, BERGY_CORRUPT, "table \"%s\" of \"%s\" is not one of Bergy's",
                              name, db->driver->label);
        if (out->count == 0 || !bergy_text_equal(out->items[out->count - 1].name, name))
            BERGY_PUSH(db->arena, out, (table){name});
        BERGY_PUSH(db->arena, &out->items[out->count - 1].columns, column);
    }
    return BERGY_OK;
}

static bergy_status flush(loader *self, bergy_error *err)
{
    if (self->values.count == 0)
        return BERGY_OK;
    bergy_buffer sql = {.arena = &self->arena};
    bergy_buffer_print(&sql, self->insert);
    for (size_t i = 0; i < self->values.count; i++)
        bergy_buffer_printf(&sql, "%s$%zu", i == 0 ? "(" : i % self->width ? ", " : "), (", i + 1);
    bergy_buffer_put(&sql, ')');
    bergy_db_query query = {bergy_buffer_text(&sql), self->values.items, self->values.count};
    bergy_status status = bergy_lease_execute(self->to, query, err);
    bergy_arena_release(&self->arena);
    memset(&self->values, 0, sizeof self->values);
    self->size = 0;
    return status;
}

static bergy_status load_row(const bergy_db_value *row, size_t count, void *context,
                             bergy_error *err)
{
    loader *self = context;
    const bergy_db_value *kept = bergy_db_row_copy(&self->arena, row, count);
    for (size_t i = 0; i < count; i++) {
        BERGY_PUSH(&self->arena, &self->values, kept[i]);
        self->size += kept[i].bytes.size;
    }
    bool is_full = self->values.count == BATCH_ROWS * count || self->size >= BATCH_SIZE;
    return is_full ? flush(self, err) : BERGY_OK;
}

static bergy_status copy_table(const copy *self, const table *source, bergy_error *err)
{
    bergy_arena *arena = self->from->arena;
    const char *columns = bergy_text_format(
        arena, "\"%s\"",
        bergy_text_join(arena, source->columns.items, source->columns.count, "\", \""));
    bool is_settings = bergy_text_equal(source->name, "bergy_settings");
    const char *select = bergy_text_format(arena, "SELECT %s FROM %s%s", columns, source->name,
                                           is_settings ? " WHERE name NOT IN " OWN_SETTINGS : "");
    loader rows = {
        .to = self->to,
        .insert = bergy_text_format(arena, "INSERT INTO %s (%s) VALUES ", source->name, columns),
        .width = source->columns.count,
    };
    bergy_arena_init(&rows.arena);
    bergy_status status = self->from->driver->run(self->from->connection, (bergy_db_query){select},
                                                  load_row, &rows, err);
    if (status == BERGY_OK)
        status = flush(&rows, err);
    bergy_arena_release(&rows.arena);
    return status == BERGY_OK ? BERGY_OK : bergy_wrap(err, "copying table %s", source->name);
}

static bergy_status count_rows(int64_t *out, bergy_lease *db, const char *rows_of, bergy_error *err)
{
    bergy_db_rows rows;
    const char *sql = bergy_text_format(db->arena, "SELECT count(*) FROM %s", rows_of);
    BERGY_TRY(bergy_lease_select(&rows, db, (bergy_db_query){sql}, err));
    assert(rows.count == 1);
    *out = rows.items[0][0].integer;
    return BERGY_OK;
}

static bergy_status clear_target(bergy_lease *db, bergy_error *err)
{
    tables all;
    BERGY_TRY(list_tables(&all, db, err));
    for (size_t i = 0; i < all.count; i++) {
        const char *name = all.items[i].name;
        int64_t count;
        if (bergy_text_equal(name, "bergy_settings"))
            continue;
        BERGY_TRY(count_rows(&count, db, name, err));
        if (count > (bergy_text_equal(name, "bergy_refs") ? 1 : 0))
            return bergy_fail(err, BERGY_NOT_EMPTY,
                              "the catalog \"%s\" is not empty; restore into a new one",
                              db->driver->label);
    }
    BERGY_TRY(bergy_lease_execute(db, (bergy_db_query){"DELETE FROM bergy_refs"}, err));
    return bergy_lease_execute(
        db, (bergy_db_query){"DELETE FROM bergy_settings WHERE name NOT IN " OWN_SETTINGS}, err);
}

static bergy_status check_record(const bergy_db_value *row, size_t count, void *context,
                                 bergy_error *err)
{
    (void)count;
    (void)context;
    if (bergy_crc32(row[1].bytes) != row[2].integer)
        return bergy_fail(err, BERGY_CORRUPT, "record %" PRId64 " is damaged", row[0].integer);
    return BERGY_OK;
}

/* Damage should show now, and not on the day that the copy is needed. */
static bergy_status verify(copy *self, bergy_error *err)
{
    static const char *const LOSSES[] = {
        "(SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM bergy_refs WHERE name = 'main')) AS lost",
        ("bergy_refs r WHERE commit_id IS NOT NULL"
         " AND NOT EXISTS (SELECT 1 FROM bergy_commits c WHERE c.id = r.commit_id)"),
        ("bergy_commits c WHERE root <> 0"
         " AND NOT EXISTS (SELECT 1 FROM bergy_records r WHERE r.id = c.root)"),
    };
    bergy_lease *db = self->to;
    for (size_t i = 0; i < BERGY_COUNT(LOSSES); i++) {
        int64_t count;
        BERGY_TRY(count_rows(&count, db, LOSSES[i], err));
        if (count > 0)
            return bergy_fail(err, BERGY_CORRUPT, "a branch, commit or record is missing");
    }
    bergy_db_query records = {"SELECT id, body, crc FROM bergy_records"};
    BERGY_TRY(db->driver->run(db->connection, records, check_record, NULL, err));
    return count_rows(&self->commits, db, "bergy_commits", err);
}

static bergy_status settle_home(const copy *self, bergy_error *err)
{
    if (self->backup_of)
        return bergy_lease_execute(
            self->to,
            BERGY_DB_QUERY("INSERT INTO bergy_settings VALUES ('backup-of', $1)",
                           bergy_db_text(self->backup_of)),
            err);
    if (!self->new_home)
        return BERGY_OK;
    bergy_db_rows old;
    bergy_db_query query = {"SELECT value FROM bergy_settings WHERE name = 'backup-of'"};
    BERGY_TRY(bergy_lease_select(&old, self->from, query, err));
    if (old.count == 0)
        return bergy_fail(err, BERGY_INVALID, "only a backup can be taken over, not a catalog");
    return bergy_lease_execute(self->to,
                               BERGY_DB_QUERY("UPDATE bergy_claims SET home = $1 WHERE home = $2",
                                              bergy_db_text(self->new_home), old.items[0][0]),
                               err);
}

static bergy_status fill_target(bergy_lease *to, void *context, bergy_error *err)
{
    copy *self = context;
    tables all;
    int last_step;
    self->to = to;
    BERGY_TRY(bergy_lease_mark(to, err));
    BERGY_TRY(clear_target(to, err));
    BERGY_TRY(
        bergy_lease_execute(self->from, (bergy_db_query){self->from->driver->begin_read}, err));
    BERGY_TRY(bergy_store_schema_check(&last_step, self->from, err));
    if (last_step >= BERGY_STEP_COUNT)
        return bergy_fail(err, BERGY_UNSUPPORTED,
                          "\"%s\" has tables that this Bergy does not know; use a newer Bergy",
                          self->from->driver->label);
    BERGY_TRY(list_tables(&all, self->from, err));
    for (size_t i = 0; i < all.count; i++)
        BERGY_TRY(copy_table(self, &all.items[i], err));
    BERGY_TRY(settle_home(self, err));
    BERGY_TRY(bergy_lease_execute(self->from, (bergy_db_query){"COMMIT"}, err));
    return verify(self, err);
}

static bergy_status copy_from(bergy_lease *from, void *context, bergy_error *err)
{
    copy *self = context;
    self->from = from;
    if (!from->connection)
        return bergy_fail(err, BERGY_NOT_FOUND, "there is no catalog at \"%s\"",
                          from->driver->label);
    return bergy_pool_write(self->target->pool, fill_target, self, err);
}

static bergy_status do_nothing(bergy_lease *db, void *context, bergy_error *err)
{
    (void)db;
    (void)context;
    (void)err;
    return BERGY_OK;
}

static bergy_status write_draft(int64_t *commits, bergy_store *store, bergy_arena *scratch,
                                const char *draft, bergy_error *err)
{
    copy self = {bergy_store_sqlite_file(scratch, draft)};
    BERGY_TRY(store->ops->read_home(&self.backup_of, store, scratch, err));
    /* Made private while it is empty, since items may be secrets. */
    BERGY_TRY(bergy_pool_write(self.target->pool, do_nothing, NULL, err));
    if (chmod(draft, S_IRUSR | S_IWUSR) != 0)
        return bergy_fail(err, BERGY_IO, "cannot make \"%s\" private: %m", draft);
    BERGY_TRY(bergy_pool_read(store->pool, scratch, copy_from, &self, err));
    *commits = self.commits;
    return BERGY_OK;
}

bergy_status bergy_store_backup(int64_t *commits, bergy_store *store, const char *path,
                                bergy_error *err)
{
    if (access(path, F_OK) == 0)
        return bergy_fail(err, BERGY_EXISTS, "\"%s\" already exists", path);
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    const char *draft = bergy_text_format(&scratch, "%s.%s", path, bergy_random_uuid(&scratch));
    bergy_status status = write_draft(commits, store, &scratch, draft, err);
    if (status == BERGY_OK && renameat2(AT_FDCWD, draft, AT_FDCWD, path, RENAME_NOREPLACE) != 0 &&
        (errno == EEXIST || link(draft, path) != 0))
        status = bergy_fail(err, BERGY_IO, "cannot create \"%s\": %m", path);
    unlink(draft);
    bergy_arena_release(&scratch);
    return status == BERGY_OK ? bergy_local_sync_parent(path, err) : status;
}

static bergy_status restore(copy *self, bergy_arena *scratch, const char *path, bool takes_over,
                            bergy_error *err)
{
    bergy_store *backup = bergy_store_sqlite_file(scratch, path);
    bergy_strings faults = {0};
    BERGY_TRY(backup->ops->check(&faults, backup, scratch, err));
    if (faults.count > 0)
        return bergy_fail(err, BERGY_CORRUPT, "\"%s\" is damaged: %s", path, faults.items[0]);
    if (takes_over)
        BERGY_TRY(self->target->ops->read_home(&self->new_home, self->target, scratch, err));
    return bergy_pool_read(backup->pool, scratch, copy_from, self, err);
}

bergy_status bergy_store_restore(int64_t *commits, bergy_store *store, const char *path,
                                 bool takes_over, bergy_error *err)
{
    copy self = {store};
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_status status = restore(&self, &scratch, path, takes_over, err);
    bergy_arena_release(&scratch);
    *commits = self.commits;
    return status;
}
