/* What every store must do. It runs on PostgreSQL if $BERGY_TEST_POSTGRES is a database's URL. */
#include <inttypes.h>
#include <libpq-fe.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/system.h"
#include "catalog/store/backup.h"
#include "catalog/store/pool.h"
#include "support/testing.h"

enum {
    WRITERS = 4,
    ROUNDS = 15,
};

/* A folder, or the URL of a schema, that holds no catalog yet. */
static const char *new_place(void)
{
    const char *url = getenv("BERGY_TEST_POSTGRES");
    if (!url)
        return test_folder();
    int64_t id = bergy_random_id();
    PGconn *admin = PQconnectdb(url);
    PGresult *result = PQexec(admin, bergy_text_format(test_arena, "CREATE SCHEMA s%" PRId64, id));
    assert_int_equal(PQresultStatus(result), PGRES_COMMAND_OK);
    PQclear(result);
    PQfinish(admin);
    return bergy_text_format(test_arena, "%s?options=-csearch_path%%3Ds%" PRId64, url, id);
}

/* Stores share no state, so each stands for a process. */
static bergy_store *open_store(const char *place)
{
    bergy_store *store;
    if (place[0] == '/')
        return bergy_store_sqlite(test_arena, place);
    assert_ok(bergy_store_postgres(&store, test_arena, place, test_err));
    return store;
}

static bergy_status execute(bergy_lease *db, void *sql, bergy_error *err)
{
    return bergy_lease_execute(db, (bergy_db_query){sql}, err);
}

static void tamper(bergy_store *store, const char *sql)
{
    assert_ok(bergy_pool_write(store->pool, execute, (void *)sql, test_err));
}

/* `context` is a batch with what to add to the commit. */
static bergy_status build(bergy_store_batch *batch, const bergy_commit *head, void *context,
                          bergy_error *err)
{
    (void)err;
    const bergy_store_batch *extra = context;
    batch->claims = extra->claims;
    batch->receipt = extra->receipt;
    batch->items = extra->items;
    BERGY_PUSH(batch->arena, &batch->records, (bergy_bytes){(const uint8_t *)"\0\xff'\\", 4});
    BERGY_PUSH(batch->arena, &batch->records, (bergy_bytes){0});
    batch->commit = (bergy_commit){.id = bergy_random_uuid(batch->arena),
                                   .parent = head->id,
                                   .generation = head->generation + 1,
                                   .root = batch->first_record,
                                   .author = "Zoë'; --",
                                   .time_ms = INT64_MAX,
                                   .message = ""};
    return BERGY_OK;
}

static bergy_status commit(bergy_store *store, bergy_store_batch extra, bergy_error *err)
{
    return store->ops->commit(store, BERGY_MAIN_BRANCH, build, &extra, err);
}

static bergy_commit head_of(bergy_store *store)
{
    bergy_commit head;
    assert_ok(store->ops->read_ref(&head, store, test_arena, BERGY_MAIN_BRANCH, test_err));
    return head;
}

static bergy_item get(bergy_store *store, const char *key)
{
    bergy_item item;
    assert_ok(bergy_item_get(&item, store, test_arena, "user", key, test_err));
    return item;
}

static bergy_status put(bergy_store *store, const char *key, int64_t version, const char *json)
{
    bergy_item_edit edit = {"user", key, version, json ? test_json(json) : NULL};
    return bergy_item_change(store, &edit, 1, test_err);
}

static const char *list(bergy_store *store, bergy_item_range range)
{
    bergy_items items;
    bergy_buffer keys = {.arena = test_arena};
    assert_ok(bergy_item_list(&items, store, test_arena, range, test_err));
    for (size_t i = 0; i < items.count; i++)
        bergy_buffer_printf(&keys, "%s;", items.items[i].key);
    return bergy_buffer_text(&keys);
}

static const char *home_of(bergy_store *store)
{
    const char *home;
    assert_ok(store->ops->read_home(&home, store, test_arena, test_err));
    return home;
}

static const char *new_file(void)
{
    return bergy_text_format(test_arena, "%s/backup", test_folder());
}

TEST(reading_an_absent_store_finds_it_empty_and_creates_nothing)
{
    bergy_store *store = open_store(new_place());
    bergy_commit found;
    bergy_strings faults = {0};
    assert_null(head_of(store).id);
    assert_null(get(store, "ada").value);
    assert_string_equal(list(store, (bergy_item_range){"user"}), "");
    assert_fails(store->ops->read_ref(&found, store, test_arena, "dev", test_err), BERGY_NOT_FOUND,
                 "dev");
    assert_fails(store->ops->check(&faults, store, test_arena, test_err), BERGY_NOT_FOUND,
                 "no catalog");
}

TEST(another_process_reads_a_commit_exactly)
{
    const char *place = new_place();
    bergy_store *reader = open_store(place);
    bergy_store *writer = open_store(place);
    const char *home = home_of(reader);
    assert_null(head_of(reader).id);
    assert_ok(commit(writer, (bergy_store_batch){0}, test_err));

    bergy_commit head = head_of(reader);
    bergy_bytes body;
    assert_null(head.parent);
    assert_string_equal(head.author, "Zoë'; --");
    assert_string_equal(head.message, "");
    assert_true(head.time_ms == INT64_MAX);
    assert_ok(reader->ops->read_record(&body, reader, test_arena, head.root, test_err));
    assert_true(bergy_bytes_equal(body, (bergy_bytes){(const uint8_t *)"\0\xff'\\", 4}));
    assert_ok(reader->ops->read_record(&body, reader, test_arena, head.root + 1, test_err));
    assert_int_equal(body.size, 0);
    assert_fails(reader->ops->read_record(&body, reader, test_arena, head.root + 2, test_err),
                 BERGY_CORRUPT, "missing");
    assert_string_equal(home_of(writer), home);
    assert_string_not_equal(home_of(open_store(new_place())), home);
}

TEST(a_commit_stands_or_falls_with_its_receipt_and_items)
{
    bergy_store *store = open_store(new_place());
    bergy_store_batch extra = {.receipt = {"first", NULL, INT64_MAX, "{}"}};
    BERGY_PUSH(test_arena, &extra.items, (bergy_item_edit){"user", "ada", 0, test_json("[1]")});
    assert_ok(commit(store, extra, test_err));
    assert_fails(commit(store, extra, test_err), BERGY_EXISTS, "first");
    extra.receipt.key = "second";
    assert_fails(commit(store, extra, test_err), BERGY_CONFLICT, "already exists");

    bergy_receipt receipt;
    assert_ok(store->ops->read_receipt(&receipt, store, test_arena, "second", test_err));
    assert_null(receipt.key);
    assert_ok(store->ops->read_receipt(&receipt, store, test_arena, "first", test_err));
    assert_string_equal(receipt.body, "{}");
    assert_int_equal(head_of(store).generation, 1);
}

TEST(items_change_together_and_only_from_the_version_that_was_read)
{
    bergy_store *store = open_store(new_place());
    assert_ok(put(store, "ada", BERGY_ITEM_ABSENT, "[1]"));
    int64_t first = get(store, "ada").version;
    assert_ok(put(store, "ada", first, NULL));
    assert_null(get(store, "ada").value);
    assert_ok(put(store, "ada", BERGY_ITEM_ANY, "[1]"));
    bergy_item_edit edits[] = {{"user", "bob", BERGY_ITEM_ABSENT, test_json("{'a':'\\u0000'}")},
                               {"user", "ada", first, .only_checks = true}};
    assert_fails(bergy_item_change(store, edits, 2, test_err), BERGY_CONFLICT, "has changed");
    assert_null(get(store, "bob").value);
    edits[1].version = get(store, "ada").version;
    assert_ok(bergy_item_change(store, edits, 2, test_err));
    assert_true(get(store, "ada").version == edits[1].version);
    assert_true(bergy_json_equal(get(store, "bob").value, edits[0].value));
}

TEST(the_longest_key_fits_even_if_it_does_not_compress)
{
    bergy_store *store = open_store(new_place());
    char key[BERGY_ITEM_NAME_SIZE_MAX] = {0};
    size_t size = sizeof key - strlen("user");
    uint64_t seed = 1;
    for (size_t i = 0; i < size; i++)
        key[i] = (char)(1 + test_random(&seed, 127));
    assert_ok(put(store, key, BERGY_ITEM_ABSENT, "[]"));
    key[size] = 'x';
    assert_fails(put(store, key, BERGY_ITEM_ABSENT, "[]"), BERGY_LIMIT, "too long");
    assert_fails(put(store, "\xff", BERGY_ITEM_ABSENT, "[]"), BERGY_INVALID, "UTF-8");
}

TEST(items_are_listed_by_prefix_in_byte_order_and_in_pages)
{
    static const char *const keys[] = {"b", "a_", "aé", "a", "", "aB", "a%", "ab", "A"};
    bergy_store *store = open_store(new_place());
    for (size_t i = 0; i < BERGY_COUNT(keys); i++)
        assert_ok(put(store, keys[i], BERGY_ITEM_ABSENT, "[]"));
    assert_string_equal(list(store, (bergy_item_range){"user"}), ";A;a;a%;aB;a_;ab;aé;b;");
    assert_string_equal(list(store, (bergy_item_range){"user", "a_"}), "a_;");
    assert_string_equal(list(store, (bergy_item_range){"user", "a", "a", 2}), "a%;aB;");
    assert_string_equal(list(store, (bergy_item_range){"user", "a", "a_"}), "ab;aé;");
    assert_string_equal(list(store, (bergy_item_range){"use"}), "");
}

TEST(an_older_catalog_gains_tables_and_a_lost_table_is_damage)
{
    const char *place = new_place();
    bergy_store *store = open_store(place);
    bergy_item item;
    tamper(store, "DROP TABLE bergy_items");
    assert_fails(bergy_item_get(&item, store, test_arena, "user", "ada", test_err), BERGY_CORRUPT,
                 "bergy_items");
    tamper(store, "DELETE FROM bergy_settings WHERE name = 'last-step'");
    bergy_store *reader = open_store(place);
    assert_null(get(reader, "ada").value);
    assert_ok(put(store, "ada", BERGY_ITEM_ABSENT, "[]"));
    assert_non_null(get(reader, "ada").value);
    tamper(store, "UPDATE bergy_settings SET value = '2' WHERE name = 'format-version'");
    assert_fails(put(store, "bob", BERGY_ITEM_ABSENT, "[]"), BERGY_UNSUPPORTED, "newer Bergy");
}

typedef struct writer {
    pthread_t thread;
    bergy_store *store;
    atomic_int *holders;
    bool is_sound;
} writer;

/* Each commit also counts itself in an item, from a value read before the commit. */
static bergy_status count_up(bergy_store *store, bergy_arena *arena, bergy_error *err)
{
    bergy_item count;
    bergy_store_batch extra = {0};
    BERGY_TRY(bergy_item_get(&count, store, arena, "user", "count", err));
    bergy_json *next = bergy_json_object(arena);
    bergy_json_set_int(next, "n", bergy_json_as_int(bergy_json_get(count.value, "n")) + 1);
    /* This must not outlast a conflict of the next edit, even in a shared transaction. */
    BERGY_PUSH(arena, &extra.items,
               (bergy_item_edit){"mark", bergy_random_uuid(arena), BERGY_ITEM_ABSENT, next});
    BERGY_PUSH(arena, &extra.items, (bergy_item_edit){"user", "count", count.version, next});
    return commit(store, extra, err);
}

static void *write_rounds(void *context)
{
    writer *self = context;
    self->is_sound = true;
    for (int done = 0; done < ROUNDS && self->is_sound;) {
        bergy_arena arena;
        bergy_error err;
        bergy_arena_init(&arena);
        if (self->holders) {
            self->store->ops->take_turn(self->store, &arena, (uint32_t[]){UINT32_MAX, 7, 7}, 3);
            self->is_sound = atomic_fetch_add(self->holders, 1) == 0;
        }
        bergy_status status = count_up(self->store, &arena, &err);
        done += status == BERGY_OK;
        self->is_sound &= status == BERGY_OK || status == BERGY_CONFLICT;
        if (self->holders)
            atomic_fetch_sub(self->holders, 1);
        bergy_arena_release(&arena);
    }
    return NULL;
}

/* Two processes of two threads each. */
static void start_writers(writer *writers, const char *place, atomic_int *holders)
{
    for (int i = 0; i < WRITERS; i++) {
        writers[i] = (writer){.store = i % 2 ? writers[i - 1].store : open_store(place)};
        writers[i].holders = holders;
        assert_int_equal(pthread_create(&writers[i].thread, NULL, write_rounds, &writers[i]), 0);
    }
}

static int64_t assert_counted(bergy_store *store)
{
    int64_t count = bergy_json_as_int(bergy_json_get(get(store, "count").value, "n"));
    bergy_items marks;
    assert_ok(bergy_item_list(&marks, store, test_arena, (bergy_item_range){"mark"}, test_err));
    assert_int_equal(marks.count, count);
    assert_int_equal(head_of(store).generation, count);
    return count;
}

static void join_writers(writer *writers)
{
    for (int i = 0; i < WRITERS; i++)
        pthread_join(writers[i].thread, NULL);
    for (int i = 0; i < WRITERS; i++)
        assert_true(writers[i].is_sound);
}

TEST(racing_writers_create_the_store_once_and_lose_nothing)
{
    const char *place = new_place();
    writer writers[WRITERS];
    start_writers(writers, place, NULL);
    join_writers(writers);
    assert_int_equal(assert_counted(open_store(place)), WRITERS * ROUNDS);
}

TEST(one_writer_at_a_time_has_a_turn)
{
    writer writers[WRITERS];
    atomic_int holders = 0;
    start_writers(writers, new_place(), &holders);
    join_writers(writers);
}

TEST(a_backup_of_a_live_store_is_of_one_moment)
{
    const char *place = new_place();
    bergy_store *store = open_store(place);
    const char *files[6];
    bergy_status statuses[BERGY_COUNT(files)];
    writer writers[WRITERS];
    int64_t commits;
    assert_ok(count_up(store, test_arena, test_err));
    start_writers(writers, place, NULL);
    for (size_t i = 0; i < BERGY_COUNT(files); i++)
        statuses[i] = bergy_store_backup(&commits, store, files[i] = new_file(), test_err);
    join_writers(writers);
    for (size_t i = 0; i < BERGY_COUNT(files); i++) {
        bergy_store *copy = open_store(new_place());
        assert_ok(statuses[i]);
        assert_ok(bergy_store_restore(&commits, copy, files[i], false, test_err));
        assert_int_equal(assert_counted(copy), commits);
    }
}

TEST(a_restore_is_whole_or_nothing_and_takes_over_only_when_told)
{
    bergy_store *store = open_store(new_place());
    bergy_store_batch extra = {0};
    BERGY_PUSH(test_arena, &extra.claims, (bergy_claim){"s3://a", "1", home_of(store)});
    BERGY_PUSH(test_arena, &extra.claims, (bergy_claim){"s3://b", "2", "elsewhere"});
    assert_ok(commit(store, extra, test_err));
    const char *file = new_file();
    const char *damaged = new_file();
    int64_t commits;
    assert_ok(bergy_store_backup(&commits, store, file, test_err));
    test_write_file(damaged, test_read_file(file));
    tamper(bergy_store_sqlite_file(test_arena, damaged), "UPDATE bergy_records SET crc = 1");

    for (int takes_over = 0; takes_over < 2; takes_over++) {
        bergy_store *copy = open_store(new_place());
        bergy_claims claims;
        assert_fails(bergy_store_restore(&commits, copy, damaged, takes_over, test_err),
                     BERGY_CORRUPT, "is damaged");
        assert_null(head_of(copy).id);
        assert_ok(bergy_store_restore(&commits, copy, file, takes_over, test_err));
        assert_ok(copy->ops->read_claims(&claims, copy, test_arena, test_err));
        assert_int_equal(claims.count, 2);
        assert_string_equal(claims.items[0].home, home_of(takes_over ? copy : store));
        assert_string_equal(claims.items[1].home, "elsewhere");
        assert_fails(bergy_store_restore(&commits, copy, file, false, test_err), BERGY_NOT_EMPTY,
                     "not empty");
    }
}

TEST(a_backup_never_leaves_out_a_table)
{
    bergy_store *store = open_store(new_place());
    int64_t commits;
    tamper(store, "CREATE TABLE bergy_unknown AS SELECT name FROM bergy_refs");
    assert_fails(bergy_store_backup(&commits, store, new_file(), test_err), BERGY_CORRUPT,
                 "bergy_unknown");
}
