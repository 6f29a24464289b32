/* The store, in SQL that SQLite and PostgreSQL both take. */
#include <inttypes.h>

#include "base/compress.h"
#include "base/system.h"
#include "catalog/store/record_cache.h"
#include "catalog/store/schema.h"

#define COMMIT_COLUMNS "id, parent, merge_parent, generation, root, author, time_ms, message"

typedef struct sql_store {
    bergy_store store;
    bergy_record_cache *records;
} sql_store;

typedef struct ref_read {
    const char *name;
    bergy_commit *out;
} ref_read;

typedef struct commit_write {
    const char *branch;
    bergy_store_builder build;
    void *context;
    bergy_store_batch batch;
} commit_write;

static bergy_status query_once(bergy_db_rows *out, bergy_store *store, bergy_arena *arena,
                               bergy_db_query query, bergy_error *err)
{
    return bergy_pool_select(out, store->pool, arena, BERGY_STEP_BASE, query, err);
}

static bergy_commit commit_of(const bergy_db_value *row)
{
    return (bergy_commit){bergy_db_as_text(row[0]), bergy_db_as_text(row[1]),
                          bergy_db_as_text(row[2]), row[3].integer,
                          row[4].integer,           bergy_db_as_text(row[5]),
                          row[6].integer,           bergy_db_as_text(row[7])};
}

/* A ref whose commit is lost must not read as an empty catalog, hence the outer join. */
static bergy_status select_ref(bergy_commit *out, bool *is_branch, bergy_lease *db,
                               const char *name, bergy_error *err)
{
    bergy_db_rows rows;
    BERGY_TRY(bergy_lease_select(
        &rows, db,
        BERGY_DB_QUERY("SELECT " COMMIT_COLUMNS ", commit_id, kind FROM bergy_refs"
                       " LEFT JOIN bergy_commits ON id = commit_id WHERE name = $1",
                       bergy_db_text(name)),
        err));
    *out = (bergy_commit){0};
    if (rows.count == 0) {
        if (!bergy_text_equal(name, BERGY_MAIN_BRANCH))
            return bergy_fail(err, BERGY_NOT_FOUND, "the catalog has no branch or tag \"%s\"",
                              name);
        if (db->connection)
            return bergy_fail(err, BERGY_CORRUPT, "the catalog \"%s\" has lost its main branch",
                              db->driver->label);
        return BERGY_OK;
    }
    const bergy_db_value *row = rows.items[0];
    *out = commit_of(row);
    *is_branch = bergy_text_equal(bergy_db_as_text(row[9]), "branch");
    if (!bergy_text_equal(out->id, bergy_db_as_text(row[8])))
        return bergy_fail(err, BERGY_CORRUPT, "the catalog \"%s\" has lost the commit of \"%s\"",
                          db->driver->label, name);
    return BERGY_OK;
}

static bergy_status read_ref(bergy_lease *db, void *context, bergy_error *err)
{
    const ref_read *read = context;
    bool is_branch;
    return select_ref(read->out, &is_branch, db, read->name, err);
}

static bergy_status sql_read_ref(bergy_commit *out, bergy_store *store, bergy_arena *arena,
                                 const char *name, bergy_error *err)
{
    return bergy_pool_read(store->pool, arena, read_ref, &(ref_read){name, out}, err);
}

static bergy_status sql_read_commit(bergy_commit *out, bergy_store *store, bergy_arena *arena,
                                    const char *id, bergy_error *err)
{
    bergy_db_rows rows;
    BERGY_TRY(
        query_once(&rows, store, arena,
                   BERGY_DB_QUERY("SELECT " COMMIT_COLUMNS " FROM bergy_commits WHERE id = $1",
                                  bergy_db_text(id)),
                   err));
    if (rows.count == 0)
        return bergy_fail(err, BERGY_NOT_FOUND, "the catalog has no commit \"%s\"", id);
    *out = commit_of(rows.items[0]);
    return BERGY_OK;
}

static bergy_status sql_read_record(bergy_bytes *out, bergy_store *store, bergy_arena *arena,
                                    int64_t number, bergy_error *err)
{
    bergy_record_cache *cache = ((sql_store *)store)->records;
    bergy_db_rows rows;
    if (bergy_record_cache_get(out, cache, arena, number))
        return BERGY_OK;
    BERGY_TRY(query_once(&rows, store, arena,
                         BERGY_DB_QUERY("SELECT body, crc FROM bergy_records WHERE id = $1",
                                        bergy_db_integer(number)),
                         err));
    if (rows.count == 0 || bergy_crc32(rows.items[0][0].bytes) != rows.items[0][1].integer)
        return bergy_fail(err, BERGY_CORRUPT, "record %" PRId64 " of the catalog \"%s\" is %s",
                          number, bergy_pool_driver(store->pool)->label,
                          rows.count == 0 ? "missing" : "damaged");
    *out = rows.items[0][0].bytes;
    /* What a writer sees may yet be rolled back, and its number given to another record. */
    if (!bergy_pool_is_writing(store->pool))
        bergy_record_cache_put(cache, number, *out);
    return BERGY_OK;
}

static bergy_status sql_read_claims(bergy_claims *out, bergy_store *store, bergy_arena *arena,
                                    bergy_error *err)
{
    bergy_db_rows rows;
    bergy_db_query query = {"SELECT location, object_id, home FROM bergy_claims ORDER BY 1, 2"};
    BERGY_TRY(query_once(&rows, store, arena, query, err));
    *out = (bergy_claims){0};
    for (size_t i = 0; i < rows.count; i++) {
        const bergy_db_value *row = rows.items[i];
        BERGY_PUSH(arena, out,
                   (bergy_claim){bergy_db_as_text(row[0]), bergy_db_as_text(row[1]),
                                 bergy_db_as_text(row[2])});
    }
    return BERGY_OK;
}

static bergy_status insert_receipt(bergy_lease *db, void *context, bergy_error *err)
{
    const bergy_receipt *receipt = context;
    bergy_db_rows earlier;
    BERGY_TRY(bergy_lease_select(&earlier, db,
                                 BERGY_DB_QUERY("SELECT name FROM bergy_receipts WHERE name = $1",
                                                bergy_db_text(receipt->key)),
                                 err));
    if (earlier.count > 0)
        return bergy_fail(err, BERGY_EXISTS, "request \"%s\" was already made", receipt->key);
    BERGY_TRY(bergy_lease_execute(db,
                                  BERGY_DB_QUERY("DELETE FROM bergy_receipts WHERE expires_ms < $1",
                                                 bergy_db_integer(bergy_clock_now_ms())),
                                  err));
    return bergy_lease_execute(
        db,
        BERGY_DB_QUERY("INSERT INTO bergy_receipts (name, commit_id, expires_ms, body)"
                       " VALUES ($1, $2, $3, $4)",
                       bergy_db_text(receipt->key), bergy_db_text(receipt->commit_id),
                       bergy_db_integer(receipt->expires_ms), bergy_db_text(receipt->body)),
        err);
}

static bergy_status sql_read_receipt(bergy_receipt *out, bergy_store *store, bergy_arena *arena,
                                     const char *key, bergy_error *err)
{
    bergy_db_rows rows;
    BERGY_TRY(bergy_pool_select(
        &rows, store->pool, arena, BERGY_STEP_RECEIPTS,
        BERGY_DB_QUERY("SELECT commit_id, expires_ms, body FROM bergy_receipts WHERE name = $1",
                       bergy_db_text(key)),
        err));
    *out = (bergy_receipt){0};
    if (rows.count > 0) {
        const bergy_db_value *row = rows.items[0];
        *out = (bergy_receipt){key, bergy_db_as_text(row[0]), row[1].integer,
                               bergy_db_as_text(row[2])};
    }
    return BERGY_OK;
}

static bergy_status insert_batch(bergy_lease *db, bergy_store_batch *batch, bergy_error *err)
{
    const bergy_commit *commit = &batch->commit;
    if (batch->items.count > 0)
        BERGY_TRY(bergy_lease_mark(db, err));
    if (batch->receipt.key)
        BERGY_TRY(insert_receipt(db, &batch->receipt, err));
    BERGY_TRY(bergy_item_apply(db, batch->items.items, batch->items.count, err));
    for (size_t i = 0; i < batch->records.count; i++) {
        bergy_bytes body = batch->records.items[i];
        BERGY_TRY(bergy_lease_execute(
            db,
            BERGY_DB_QUERY("INSERT INTO bergy_records (id, body, crc) VALUES ($1, $2, $3)",
                           bergy_db_integer(batch->first_record + (int64_t)i), bergy_db_bytes(body),
                           bergy_db_integer(bergy_crc32(body))),
            err));
    }
    for (size_t i = 0; i < batch->claims.count; i++) {
        const bergy_claim *claim = &batch->claims.items[i];
        BERGY_TRY(bergy_lease_execute(
            db,
            BERGY_DB_QUERY("INSERT INTO bergy_claims (location, object_id, home, commit_id)"
                           " VALUES ($1, $2, $3, $4)",
                           bergy_db_text(claim->location), bergy_db_text(claim->object_id),
                           bergy_db_text(claim->home), bergy_db_text(commit->id)),
            err));
    }
    return bergy_lease_execute(
        db,
        BERGY_DB_QUERY("INSERT INTO bergy_commits (" COMMIT_COLUMNS ")"
                       " VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
                       bergy_db_text(commit->id), bergy_db_text(commit->parent),
                       bergy_db_text(commit->merge_parent), bergy_db_integer(commit->generation),
                       bergy_db_integer(commit->root), bergy_db_text(commit->author),
                       bergy_db_integer(commit->time_ms), bergy_db_text(commit->message)),
        err);
}

static bergy_status write_commit(bergy_lease *db, void *context, bergy_error *err)
{
    commit_write *write = context;
    bergy_store_batch *batch = &write->batch;
    const char *branch = write->branch;
    bergy_commit head;
    bool is_branch = false;
    bergy_db_rows last;
    BERGY_TRY(select_ref(&head, &is_branch, db, branch, err));
    if (!is_branch)
        return bergy_fail(err, BERGY_INVALID, "cannot commit to \"%s\", which is a tag", branch);
    BERGY_TRY(
        bergy_lease_select(&last, db, (bergy_db_query){"SELECT max(id) FROM bergy_records"}, err));
    assert(last.count == 1);

    batch->first_record = last.items[0][0].integer + 1;
    /* Processes cache records by number, so those of lost commits must not be given out again. */
    int64_t now_us = bergy_clock_now_us();
    if (db->driver->may_rewind && batch->first_record < now_us)
        batch->first_record = now_us;
    BERGY_TRY(write->build(batch, &head, write->context, err));
    BERGY_TRY(insert_batch(db, batch, err));
    return bergy_lease_execute(
        db,
        BERGY_DB_QUERY("UPDATE bergy_refs SET commit_id = $1 WHERE name = $2",
                       bergy_db_text(batch->commit.id), bergy_db_text(branch)),
        err);
}

static bergy_status sql_commit(bergy_store *store, const char *branch, bergy_store_builder build,
                               void *context, bergy_error *err)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    commit_write write = {branch, build, context, {.arena = &scratch}};
    bergy_status status = bergy_pool_write(store->pool, write_commit, &write, err);
    /* The next request starts from the nodes that were just written. */
    const bergy_store_batch *batch = &write.batch;
    for (size_t i = 0; status == BERGY_OK && i < batch->records.count; i++)
        bergy_record_cache_put(((sql_store *)store)->records, batch->first_record + (int64_t)i,
                               batch->records.items[i]);
    bergy_arena_release(&scratch);
    return status;
}

static bergy_status sql_write_receipt(bergy_store *store, const bergy_receipt *receipt,
                                      bergy_error *err)
{
    bergy_receipt written = *receipt;
    return bergy_pool_write(store->pool, insert_receipt, &written, err);
}

static void sql_take_turn(bergy_store *store, bergy_arena *arena, const uint32_t *keys,
                          size_t count)
{
    const bergy_db_driver *driver = bergy_pool_driver(store->pool);
    driver->take_turn(driver, arena, keys, count);
}

static bergy_status sql_check(bergy_strings *out, bergy_store *store, bergy_arena *arena,
                              bergy_error *err)
{
    const bergy_db_driver *driver = bergy_pool_driver(store->pool);
    bergy_db_rows rows;
    /* The rest of the check must see the records as they are stored. */
    bergy_record_cache_clear(((sql_store *)store)->records);
    BERGY_TRY(query_once(&rows, store, arena, (bergy_db_query){driver->self_check}, err));
    if (rows.count == 0)
        return bergy_fail(err, BERGY_NOT_FOUND, "there is no catalog at \"%s\"", driver->label);
    for (size_t i = 0; i < rows.count; i++)
        if (!bergy_text_equal(bergy_db_as_text(rows.items[i][0]), "ok"))
            BERGY_PUSH(arena, out, bergy_db_as_text(rows.items[i][0]));
    return BERGY_OK;
}

static bergy_status sql_read_home(const char **out, bergy_store *store, bergy_arena *arena,
                                  bergy_error *err)
{
    const bergy_db_driver *driver = bergy_pool_driver(store->pool);
    return driver->read_home(out, driver, arena, err);
}

bergy_store *bergy_store_sql(bergy_arena *arena, const bergy_db_driver *driver)
{
    static const bergy_store_ops ops = {
        .read_ref = sql_read_ref,
        .read_commit = sql_read_commit,
        .read_record = sql_read_record,
        .read_claims = sql_read_claims,
        .commit = sql_commit,
        .take_turn = sql_take_turn,
        .check = sql_check,
        .read_receipt = sql_read_receipt,
        .write_receipt = sql_write_receipt,
        .read_home = sql_read_home,
    };
    sql_store *store = BERGY_NEW(arena, sql_store);
    store->store = (bergy_store){&ops, bergy_pool_new(arena, driver)};
    store->records = bergy_record_cache_new(arena);
    return &store->store;
}
