/*
 * Random writes, compactions, branches and merges, beside a model of each commit's rows.
 *
 * $BERGY_MODEL_SEED picks other runs. With $BERGY_MODEL_KEEP, the lakes stay in that folder, and
 * its merges.jsonl has the metadata file and the model's rows after each merge.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "engine/scan.h"
#include "engine/writer.h"
#include "sql/names.h"
#include "support/sql.h"
#include "table/delta.h"
#include "table/plan.h"

enum {
    STEPS = 45,
    KEYS_MAX = 4 * STEPS,
    COMMITS_MAX = STEPS + 1,
    BRANCHES_MAX = 3,
};

static const char *const BRANCHES[BRANCHES_MAX] = {"main", "b1", "b2"};

typedef struct commit {
    int values[KEYS_MAX]; /* By key; 0 for no row. No value is written twice. */
    bool descends_from[COMMITS_MAX];
    bool has_held[COMMITS_MAX]; /* Its branch was at that commit, or merged it directly. */
    bool took_a_side;           /* In any ancestor. */
} commit;

typedef struct run {
    int version;
    bool compacts;
    bool rewrites; /* Files are rewritten, so changes of different rows may conflict. */

    uint64_t seed;
    bergy_session *session;
    bergy_buffer script;
    commit commits[COMMITS_MAX];
    int commit_count;
    int heads[BRANCHES_MAX];
    int branch_count;
    int key_count;
    int value_count;
    int two_sided_count;
} run;

static int below(run *self, int bound)
{
    return (int)test_random(&self->seed, (uint64_t)bound);
}

static void expect(run *self, bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "%s%s\n", bergy_buffer_text(&self->script), what);
    fail();
}

static bergy_status attempt(const char **rows, run *self, const char *sql)
{
    bergy_buffer_printf(&self->script, "%s;\n", sql);
    return test_sql_in(rows, self->session, sql, test_err);
}

static const char *execute(run *self, const char *sql)
{
    const char *rows;
    expect(self, attempt(&rows, self, sql) == BERGY_OK, test_err->message);
    return rows;
}

#define EXECUTE(self, ...) execute(self, bergy_text_format(test_arena, __VA_ARGS__))

static commit *add_commit(run *self, int branch)
{
    commit *next = &self->commits[self->commit_count];
    *next = self->commits[self->heads[branch]];
    next->descends_from[self->commit_count] = true;
    next->has_held[self->commit_count] = true;
    self->heads[branch] = self->commit_count++;
    return next;
}

/* -1 if there is no row. */
static int pick_key(run *self, const commit *state)
{
    int start = self->key_count ? below(self, self->key_count) : 0;
    for (int i = 0; i < self->key_count; i++) {
        if (state->values[(start + i) % self->key_count])
            return (start + i) % self->key_count;
    }
    return -1;
}

static void write_rows(run *self, int branch)
{
    commit *next = add_commit(self, branch);
    int key = pick_key(self, next);
    int kind = key < 0 ? 0 : below(self, 4);
    if (kind == 0) {
        bergy_buffer rows = {.arena = test_arena};
        for (int left = below(self, 4); left >= 0; left--) {
            next->values[self->key_count] = ++self->value_count;
            bergy_buffer_printf(&rows, "(%d, %d)%s", self->key_count++, self->value_count,
                                left ? ", " : "");
        }
        EXECUTE(self, "INSERT INTO t VALUES %s", bergy_buffer_text(&rows));
    } else if (kind == 1) {
        next->values[key] = 0;
        EXECUTE(self, "DELETE FROM t WHERE k = %d", key);
    } else {
        next->values[key] = ++self->value_count;
        EXECUTE(self, "UPDATE t SET v = %d WHERE k = %d", self->value_count, key);
    }
}

/* Rewrite about half of the files, as a compaction does. */
static bergy_status compact(bergy_statement *statement, void *context, bergy_error *err)
{
    bergy_arena *arena = bergy_txn_arena(statement->txn);
    bergy_io *io = bergy_txn_io(statement->txn);
    bergy_name name;
    const bergy_metadata *table;
    bergy_engine *engine;
    bergy_plan all;
    bergy_plan chosen = {0};
    bergy_delta_options delta = {.is_replace = true};
    BERGY_TRY(bergy_names_table(&name, &table, statement, BERGY_NAME("t"), err));
    BERGY_TRY(bergy_statement_engine(&engine, statement, err));
    BERGY_TRY(bergy_plan_scan(&all, arena, io, table, table->current_snapshot, NULL, err));
    for (size_t i = 0; i < all.tasks.count; i++) {
        if (i > 0 && below(context, 2))
            continue;
        BERGY_PUSH(arena, &chosen.tasks, all.tasks.items[i]);
        BERGY_PUSH(arena, &delta.removed, all.tasks.items[i].file);
    }
    bergy_write_target target = bergy_write_target_of(io, table);
    bergy_scan_options options = {.metadata = table};
    bergy_source source = {0};
    if (table->format_version >= 3) {
        options.metadata_columns = BERGY_SCAN_ROW_ID | BERGY_SCAN_LAST_UPDATED_SEQUENCE_NUMBER;
        target.columns = bergy_scan_type_with_lineage(arena, target.columns);
    }
    BERGY_TRY(bergy_engine_scan(&source.sql, statement->arena, engine, io, table->schema, &chosen,
                                &options, err));
    BERGY_TRY(bergy_engine_write(&delta.added, arena, engine, &target, &source, err));
    return bergy_txn_change_table(statement->txn, name, bergy_delta_apply,
                                  bergy_delta_new(arena, io, table, &delta), err);
}

static void compact_rows(run *self, int branch)
{
    bergy_result result;
    add_commit(self, branch);
    bergy_buffer_printf(&self->script, "-- compaction\n");
    expect(self, bergy_session_run(&result, self->session, compact, self, test_err) == BERGY_OK,
           test_err->message);
}

/* NULL if there are several. Commits are in order, so only the last common one can be the best. */
static const commit *merge_base(const run *self, const commit *a, const commit *b)
{
    const commit *best = NULL;
    for (int i = self->commit_count; i-- > 0;) {
        if (!a->descends_from[i] || !b->descends_from[i])
            continue;
        if (best && !best->descends_from[i])
            return NULL;
        best = best ? best : &self->commits[i];
    }
    return best;
}

static const char *print_rows(const run *self, const commit *state)
{
    bergy_buffer rows = {.arena = test_arena};
    for (int key = 0; key < self->key_count; key++) {
        if (state->values[key])
            bergy_buffer_printf(&rows, "%s%d|%d", rows.size ? "\n" : "", key, state->values[key]);
    }
    return bergy_buffer_text(&rows);
}

static void check_rows(run *self, int branch)
{
    const char *expected = print_rows(self, &self->commits[self->heads[branch]]);
    expect(self, bergy_text_equal(execute(self, "FROM t ORDER BY k"), expected), expected);
}

/*
 * `before` is a commit of the same branch. A row can be traced only through files that the source
 * has listed: docs/merging.md has that limit.
 */
static void check_lineage(run *self, const char *before, bool is_traceable)
{
    const char *repeated = execute(self, "SELECT count(*) - count(DISTINCT _row_id) FROM t");
    expect(self, bergy_text_equal(repeated, "0"), "row ids must be unique");
    if (!is_traceable)
        return;
    const char *moved = EXECUTE(
        self,
        "SELECT k FROM (SELECT *, _row_id AS id, _last_updated_sequence_number AS n FROM t) a JOIN "
        "(SELECT *, _row_id AS id, _last_updated_sequence_number AS n FROM \"t#%s\") b USING (k) "
        "WHERE a.id <> b.id OR (a.v = b.v) <> (a.n = b.n)",
        before);
    expect(self, !*moved, "rows must keep their ids, and their sequence numbers unless changed");
}

static void record_merge(run *self, const commit *merged)
{
    const char *folder = getenv("BERGY_MODEL_KEEP");
    if (!folder)
        return;
    bergy_json *line = bergy_json_object(test_arena);
    bergy_json_set_string(
        line, "metadata",
        execute(self, "SELECT last(file ORDER BY timestamp, file) FROM t.metadata_log_entries"));
    bergy_json_set_string(line, "rows", print_rows(self, merged));
    FILE *file = fopen(bergy_text_format(test_arena, "%s/merges.jsonl", folder), "a");
    assert_non_null(file);
    fprintf(file, "%s\n", bergy_json_text(test_arena, line));
    assert_int_equal(fclose(file), 0);
}

static const char *head_of(run *self)
{
    return bergy_text_slice(test_arena, execute(self, "SHOW LOG LIMIT 1"), 32);
}

/* False if a row changed on both sides. */
static bool merge_values(int *out, const commit *base, const commit *source, const commit *target)
{
    for (int key = 0; key < KEYS_MAX; key++) {
        bool is_theirs = source->values[key] != base->values[key];
        if (is_theirs && target->values[key] != base->values[key])
            return false;
        out[key] = is_theirs ? source->values[key] : target->values[key];
    }
    return true;
}

static void merge(run *self, int from, int into)
{
    const commit *source = &self->commits[self->heads[from]];
    const commit *target = &self->commits[self->heads[into]];
    const commit *base = merge_base(self, source, target);
    const char *sql =
        bergy_text_format(test_arena, "MERGE BRANCH %s INTO %s", BRANCHES[from], BRANCHES[into]);
    const char *before = head_of(self);
    const char *rows;
    int values[KEYS_MAX];
    bool can_merge = base && merge_values(values, base, source, target);
    bergy_status status = attempt(&rows, self, sql);
    if (status == BERGY_OK) {
        expect(self, can_merge, "it must conflict");
        self->two_sided_count += base != source && base != target;
    } else {
        expect(self, status == BERGY_CONFLICT && (!can_merge || self->rewrites), test_err->message);
        expect(self, !base == !!strstr(test_err->message, "several merge bases"),
               test_err->message);
        expect(self, bergy_text_equal(head_of(self), before), "a conflict must change nothing");
        check_rows(self, into);
    }
    if (!base || base == source)
        return;
    if (status != BERGY_OK) {
        bool takes_source = below(self, 2);
        EXECUTE(self, "%s ON CONFLICT TAKE %s", sql, takes_source ? "SOURCE" : "TARGET");
        memcpy(values, (takes_source ? source : target)->values, sizeof values);
    }
    commit *merged = add_commit(self, into);
    memcpy(merged->values, values, sizeof values);
    for (int i = 0; i < COMMITS_MAX; i++)
        merged->descends_from[i] |= source->descends_from[i];
    merged->has_held[self->heads[from]] = true;
    merged->took_a_side |= source->took_a_side || status != BERGY_OK;
    check_rows(self, into);
    if (self->version >= 3)
        check_lineage(self, before, !merged->took_a_side && source->has_held[base - self->commits]);
    record_merge(self, merged);
}

static void step(run *self)
{
    int branch = below(self, self->branch_count);
    int kind = below(self, 20);
    EXECUTE(self, "USE REFERENCE %s", BRANCHES[branch]);
    if (self->branch_count < BRANCHES_MAX && (self->branch_count == 1 || kind == 0)) {
        EXECUTE(self, "CREATE BRANCH %s FROM %s", BRANCHES[self->branch_count], BRANCHES[branch]);
        self->heads[self->branch_count++] = self->heads[branch];
    } else if (kind < 6) {
        merge(self, (branch + 1 + below(self, self->branch_count - 1)) % self->branch_count,
              branch);
    } else if (kind < 8 && self->compacts &&
               pick_key(self, &self->commits[self->heads[branch]]) >= 0) {
        compact_rows(self, branch);
    } else {
        write_rows(self, branch);
    }
}

static void close_catalog(void *catalog)
{
    bergy_catalog_close(catalog);
}

static void play(int version, const char *clauses, const char *properties, bool compacts)
{
    static int run_count;
    const char *seed = getenv("BERGY_MODEL_SEED");
    const char *kept = getenv("BERGY_MODEL_KEEP");
    run *self = BERGY_NEW(test_arena, run);
    *self = (run){version,
                  compacts,
                  compacts || strstr(properties, "copy-on-write"),
                  .script = {.arena = test_arena},
                  .commit_count = 1,
                  .branch_count = 1};
    self->seed = (seed ? strtoull(seed, NULL, 10) : 1) * 100 + (uint64_t)++run_count;
    self->commits[0].descends_from[0] = true;
    self->commits[0].has_held[0] = true;

    bergy_catalog *catalog;
    bergy_catalog_options options = {
        bergy_text_format(test_arena, "%s/%d", kept ? kept : test_folder(), run_count)};
    assert_ok(bergy_catalog_open(&catalog, &options, test_err));
    bergy_arena_defer(test_arena, close_catalog, catalog);
    self->session = test_open_session(catalog);
    EXECUTE(self, "CREATE TABLE t (k INT, v INT) %s TBLPROPERTIES ('format-version' = '%d'%s)",
            clauses, version, properties);
    for (int i = 0; i < STEPS; i++)
        step(self);
    for (int branch = 0; branch < self->branch_count; branch++) {
        EXECUTE(self, "USE REFERENCE %s", BRANCHES[branch]);
        check_rows(self, branch);
    }
    /* Another seed may well have only conflicts in one of its runs. */
    expect(self, seed || self->two_sided_count > 0, "no merge had changes on both sides");
}

TEST(changes_of_different_rows_never_conflict)
{
    play(2, "", "", false);
    play(3, "", "", false);
}

TEST(partitions_and_equality_deletes_merge_too)
{
    play(2, "", ", 'bergy.delete.equality' = 'true'", false);
    play(3, "PARTITIONED BY (bucket(2, k))", ", 'bergy.delete.equality' = 'true'", false);
}

TEST(rewritten_files_merge_or_conflict)
{
    play(2, "PARTITIONED BY (bucket(2, k))", "", true);
    play(3, "", "", true);
    play(3, "", ", 'write.update.mode' = 'copy-on-write'", false);
}
