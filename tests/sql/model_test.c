/*
 * Random statements, evolutions and rollbacks must leave the rows that they leave in DuckDB.
 * $BERGY_MODEL_SEED picks other runs.
 */
#include <stdlib.h>
#include <string.h>

#include "support/model.h"
#include "support/sql.h"

#define STEPS 18
#define KEYS 12

#define TEXT(...) bergy_text_format(test_arena, __VA_ARGS__)
#define PICK(...) model_pick(&w->model, (const char *const[]){__VA_ARGS__, NULL})
#define SAY(...) model_say(&w->model, __VA_ARGS__)
#define EACH(bergy, plain) model_say_each(&w->model, bergy, plain)
#define BELOW(bound) model_below(&w->model, bound)
#define ONE_IN(chances) model_one_in(&w->model, chances)

typedef struct world {
    model model;
    model_line line; /* The one that this step writes to. */
    int format_version;
    bool mixes_modes;
    const char *partitioning; /* Or "". */
    bool has_evolved_spec;
    bool has_extra_field;
    bergy_strings extras; /* The integer columns after "s". */
    int next_name;
    int next_uid;
} world;

static void say_table(world *w, const char *before, const char *after)
{
    EACH(TEXT("%s %s %s", before, w->line.name, after),
         TEXT("%s %s %s", before, w->line.plain, after));
}

static const char *any_label(world *w)
{
    return PICK("'a'", "'b'", "'c'", "NULL");
}

static const char *any_number(world *w, const char *alias)
{
    size_t index = BELOW(w->extras.count + 2);
    const char *name = index < w->extras.count ? w->extras.items[index] : PICK("k", "s.x");
    return TEXT("%s.%s", alias, name);
}

static const char *any_comparison(world *w, const char *alias)
{
    size_t key = BELOW(KEYS);
    const char *number = any_number(w, alias);
    switch (BELOW(7)) {
    case 0:
        return TEXT("%s.k = %zu", alias, key);
    case 1:
        return TEXT("%s.k IN (%zu, %zu)", alias, key, BELOW(KEYS));
    case 2:
        return TEXT("%s.p = %s", alias, any_label(w));
    case 3:
        return TEXT("%s IS NULL", number);
    case 4:
        return TEXT("%s.uid %% 3 = %zu", alias, key % 3);
    default:
        return TEXT("%s %s %zu", number, PICK("<", ">", "<>"), key);
    }
}

static const char *any_condition(world *w, const char *alias)
{
    const char *first = any_comparison(w, alias);
    if (!ONE_IN(3))
        return first;
    const char *joint = PICK("AND", "OR", "AND NOT");
    return TEXT("(%s %s %s)", first, joint, any_comparison(w, alias));
}

/* A query for new rows, no two with the same key. `label` is their "p", or NULL for any. */
static const char *any_rows(world *w, const char *label, bool is_tracked)
{
    bergy_buffer sql = {.arena = test_arena};
    size_t first = BELOW(KEYS);
    size_t count = 1 + BELOW(KEYS - 1);
    size_t salt = BELOW(100);
    bergy_buffer_print(
        &sql,
        TEXT("SELECT (%s(%d + i))::BIGINT AS uid, nullif((%zu + i) %% %d, 0)::INT AS k, "
             "%s::VARCHAR AS p, "
             "CASE WHEN (i + %zu) %% 5 > 0 THEN {'x': nullif(i, 2)::INT, 'y': 'y' || i} END AS s",
             is_tracked ? "" : "-", w->next_uid, first, KEYS,
             label ? label : TEXT("(['a', 'b', 'c', NULL])[1 + (i + %zu) // 3 %% 4]", salt), salt));
    for (size_t i = 0; i < w->extras.count; i++)
        bergy_buffer_print(&sql, TEXT(", nullif((i * %zu) %% %d, 1)::INT AS %s", salt + i, KEYS,
                                      w->extras.items[i]));
    w->next_uid += KEYS;
    return TEXT("%s FROM range(%zu) AS r(i)", bergy_buffer_text(&sql), count);
}

/* The values come from `alias`, and the rest of a struct from the target "t". */
static void say_assignments(world *w, const char *alias)
{
    const char *value = TEXT("(%s + 1) %% %d", any_number(w, alias), KEYS);
    if (ONE_IN(3))
        SAY("p = %s, ", any_label(w));
    if (ONE_IN(3))
        EACH(TEXT("s.x = %s", value), TEXT("s = {'x': %s, 'y': t.s.y}", value));
    else if (w->extras.count > 0 && ONE_IN(2))
        SAY("%s = %s", w->extras.items[BELOW(w->extras.count)], value);
    else
        SAY("k = %s", value);
}

static void insert(world *w)
{
    say_table(w, "INSERT INTO", ONE_IN(3) ? "BY NAME SELECT uid, k, p FROM" : "FROM");
    SAY(" (%s)", any_rows(w, NULL, true));
    model_run(&w->model);
}

static void delete_rows(world *w)
{
    say_table(w, "DELETE FROM", "AS t WHERE ");
    SAY("%s", any_condition(w, "t"));
    model_run(&w->model);
}

static void delete_keys(world *w)
{
    say_table(w, "DELETE FROM", TEXT("WHERE k = %zu", BELOW(KEYS)));
    model_run(&w->model);
}

static void update(world *w)
{
    say_table(w, "UPDATE", "AS t SET ");
    say_assignments(w, "t");
    if (!ONE_IN(6))
        SAY(" WHERE %s", any_condition(w, "t"));
    model_run(&w->model);
}

static void say_target_clauses(world *w, const char *kind, const char *alias, bool has_star)
{
    for (size_t left = 1 + BELOW(2); left > 0; left--) {
        SAY(" WHEN %s", kind);
        if (left > 1 || ONE_IN(2))
            SAY(" AND %s", any_condition(w, ONE_IN(2) ? alias : "t"));
        SAY(" THEN ");
        if (ONE_IN(3)) {
            SAY("%s", PICK("DELETE", "DELETE", "DO NOTHING"));
        } else if (has_star) {
            SAY("UPDATE SET *");
        } else {
            SAY("UPDATE SET ");
            say_assignments(w, alias);
        }
    }
}

static void merge(world *w)
{
    bool has_star = ONE_IN(3);
    size_t kinds = 1 + BELOW(7);
    say_table(w, "MERGE INTO", TEXT("AS t USING (%s) AS n ON ", any_rows(w, NULL, !has_star)));
    SAY("%s", PICK("t.k = n.k", "n.k = t.k AND t.p = n.p", "t.k IS NOT DISTINCT FROM n.k",
                   "t.k = n.k + 1", "t.k = n.k AND t.p <> 'a'"));
    if (kinds != 2 && kinds != 4)
        say_target_clauses(w, "MATCHED", "n", has_star);
    if (kinds & 2) {
        if (ONE_IN(2))
            SAY(" WHEN NOT MATCHED AND %s THEN INSERT (k, uid) VALUES (n.k, n.uid)",
                any_condition(w, "n"));
        SAY(" WHEN NOT MATCHED THEN INSERT *");
    }
    if (kinds == 4 || kinds == 7)
        say_target_clauses(w, "NOT MATCHED BY SOURCE", "t", false);
    model_run(&w->model);
}

/* It fails unless the table is empty, when it does nothing. */
static void merge_twice(world *w)
{
    EACH(TEXT("MERGE INTO %s AS t USING range(2) AS n(i) ON true "
              "WHEN MATCHED THEN UPDATE SET k = i",
              w->line.name),
         "");
    model_try(&w->model, "more than one");
}

static void overwrite(world *w)
{
    const char *rows = any_rows(w, NULL, true);
    EACH(TEXT("INSERT OVERWRITE %s %s", w->line.name, rows),
         TEXT("TRUNCATE %s; INSERT INTO %s %s", w->line.plain, w->line.plain, rows));
    model_run(&w->model);
}

static void overwrite_partitions(world *w)
{
    if (!bergy_text_equal(w->partitioning, "p") || w->has_evolved_spec)
        return;
    const char *label = ONE_IN(2) ? any_label(w) : NULL;
    const char *rows = any_rows(w, label, true);
    EACH(label ? TEXT("INSERT OVERWRITE %s PARTITION (p = %s) SELECT * EXCLUDE (p) FROM (%s)",
                      w->line.name, label, rows)
               : TEXT("SET spark.sql.sources.partitionOverwriteMode = dynamic; "
                      "INSERT OVERWRITE %s %s; RESET spark.sql.sources.partitionOverwriteMode",
                      w->line.name, rows),
         TEXT("DELETE FROM %s WHERE [p] IN (SELECT [p] FROM (%s)); INSERT INTO %s %s",
              w->line.plain, rows, w->line.plain, rows));
    model_run(&w->model);
}

static void truncate_table(world *w)
{
    say_table(w, "TRUNCATE TABLE", "");
    model_run(&w->model);
}

static void transact(world *w)
{
    static void (*const changes[])(world *) = {insert, delete_rows, delete_keys, update, merge};
    SAY("BEGIN");
    model_run(&w->model);
    for (size_t left = 2 + BELOW(2); left > 0; left--)
        changes[BELOW(BERGY_COUNT(changes))](w);
    SAY("%s", PICK("COMMIT", "COMMIT", "ROLLBACK"));
    model_run(&w->model);
}

static void add_column(world *w)
{
    const char *name = TEXT("c%d", w->next_name++);
    const char *clause =
        TEXT("ADD COLUMN %s INT%s", name, w->format_version == 3 && ONE_IN(2) ? " DEFAULT 7" : "");
    BERGY_PUSH(test_arena, &w->extras, name);
    model_alter(&w->model, clause, clause);
}

static void change_column(world *w)
{
    if (w->extras.count == 0)
        return;
    const char **last = &w->extras.items[w->extras.count - 1];
    const char *clause = TEXT("ALTER COLUMN %s TYPE BIGINT", *last);
    if (ONE_IN(3)) {
        const char *name = TEXT("c%d", w->next_name++);
        clause = TEXT("RENAME COLUMN %s TO %s", *last, name);
        *last = name;
    } else if (ONE_IN(2)) {
        clause = TEXT("DROP COLUMN %s", *last);
        w->extras.count--;
        w->next_name--; /* The name may come again, and must not bring the values back. */
    }
    model_alter(&w->model, clause, clause);
}

static void alter_bergy(world *w, const char *clause)
{
    EACH(TEXT("ALTER TABLE %s %s", w->model.table, clause), "");
    model_run(&w->model);
}

static void evolve_spec(world *w)
{
    alter_bergy(w, TEXT("%s PARTITION FIELD truncate(5, k)", w->has_extra_field ? "DROP" : "ADD"));
    w->has_extra_field = !w->has_extra_field;
    w->has_evolved_spec = true;
}

static void change_mode(world *w)
{
    if (!w->mixes_modes)
        return;
    const char *command = PICK("delete", "update", "merge");
    alter_bergy(w, TEXT("SET TBLPROPERTIES ('write.%s.mode' = '%s')", command,
                        PICK("copy-on-write", "merge-on-read")));
}

static void upgrade(world *w)
{
    if (!w->mixes_modes || w->format_version == 3 || w->model.snapshots.count < STEPS / 4)
        return;
    alter_bergy(w, "SET TBLPROPERTIES ('format-version' = '3')");
    w->format_version = 3;
}

static void roll_back(world *w)
{
    if (w->model.snapshots.count == 0)
        return;
    const char *id = w->model.snapshots.items[BELOW(w->model.snapshots.count)].id;
    EACH(TEXT("CALL system.set_current_snapshot('%s', %s)", w->model.table, id),
         TEXT("TRUNCATE plain; INSERT INTO plain SELECT * EXCLUDE (snapshot) FROM " MODEL_HISTORY
              " WHERE snapshot = %s",
              id));
    model_run(&w->model);
}

static void create_branch(world *w)
{
    if (w->model.lines.count > 1)
        return;
    model_add_line(&w->model,
                   (model_line){TEXT("%s.branch_side", w->model.table), "side", "plain_side"},
                   w->model.lines.items[0]);
    alter_bergy(w, "CREATE BRANCH side");
}

/* The snapshots that stay are read again at the end. */
static void collect_garbage(world *w)
{
    model *self = &w->model;
    alter_bergy(w, "SET TBLPROPERTIES ('bergy.gc.grace-ms' = '0')");
    alter_bergy(w, TEXT("EXECUTE expire_snapshots(retention_threshold => '0s', retain_last => %zu)",
                        2 + BELOW(3)));
    alter_bergy(w, "EXECUTE remove_orphan_files(retention_threshold => '0s')");
    const char *left = run_sql("SELECT snapshot_id FROM %s.snapshots", self->table);
    size_t kept = 0;
    for (size_t i = 0; i < self->snapshots.count; i++)
        if (strstr(left, self->snapshots.items[i].id))
            self->snapshots.items[kept++] = self->snapshots.items[i];
    self->snapshots.count = kept;
}

static const struct {
    size_t weight;
    void (*run)(world *w);
} steps[] = {
    {6, insert},         {4, delete_rows},     {3, delete_keys}, {5, update},
    {8, merge},          {1, merge_twice},     {1, overwrite},   {3, overwrite_partitions},
    {1, truncate_table}, {2, transact},        {2, add_column},  {2, change_column},
    {1, evolve_spec},    {3, change_mode},     {3, upgrade},     {3, roll_back},
    {1, create_branch},  {3, collect_garbage},
};

static void take_step(world *w)
{
    size_t total = 0;
    for (size_t i = 0; i < BERGY_COUNT(steps); i++)
        total += steps[i].weight;
    size_t before = w->model.script.size;
    /* A step that does not apply says nothing. */
    while (w->model.script.size == before) {
        size_t index = 0;
        for (size_t left = BELOW(total); left >= steps[index].weight; index++)
            left -= steps[index].weight;
        w->line = w->model.lines.items[BELOW(w->model.lines.count)];
        steps[index].run(w);
    }
}

/* `mode` is NULL to change it as the run goes. */
static void run(uint64_t number, int format_version, const char *mode, bool uses_equality)
{
    static const char *const partitionings[] = {"p", "", "bucket(2, k)"};
    const char *chosen = getenv("BERGY_MODEL_SEED");
    uint64_t seed = number + 100 * (chosen ? strtoull(chosen, NULL, 10) : 0);
    world *w = &(world){.format_version = format_version,
                        .mixes_modes = !mode,
                        .partitioning = partitionings[seed % BERGY_COUNT(partitionings)],
                        .next_uid = 1};
    mode = mode ? mode : "merge-on-read";
    model_open(&w->model, seed, "uid BIGINT NOT NULL, k INT, p STRING, s STRUCT(x INT, y STRING)",
               TEXT("%s TBLPROPERTIES ('format-version' = '%d', 'write.delete.mode' = '%s', "
                    "'write.update.mode' = '%s', 'write.merge.mode' = '%s', "
                    "'bergy.delete.equality' = '%s', 'commit.manifest.min-count-to-merge' = '4')",
                    *w->partitioning ? TEXT("PARTITIONED BY (%s)", w->partitioning) : "",
                    format_version, mode, mode, mode, uses_equality ? "true" : "false"));
    w->model.tracks_row_ids = format_version == 3;
    w->line = w->model.lines.items[0];
    insert(w);
    model_check(&w->model);
    for (int i = 0; i < STEPS; i++) {
        take_step(w);
        model_check(&w->model);
    }
    assert_true(w->model.snapshots.count > 1);
    model_check_snapshots(&w->model);
}

TEST(v2_merge_on_read)
{
    run(3, 2, "merge-on-read", false);
}

TEST(v2_copy_on_write)
{
    run(4, 2, "copy-on-write", false);
}

TEST(v3_merge_on_read)
{
    run(5, 3, "merge-on-read", false);
}

TEST(v3_copy_on_write)
{
    run(6, 3, "copy-on-write", false);
}

TEST(v2_then_v3_in_changing_modes_with_equality_deletes)
{
    run(7, 2, NULL, true);
}

TEST(v3_in_changing_modes_with_equality_deletes)
{
    run(9, 3, NULL, true);
}
