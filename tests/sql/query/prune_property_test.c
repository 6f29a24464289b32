/* Random tables and queries must give the same rows with pruning on and off. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/sql.h"

#define TABLES 5
#define WRITES 4
#define QUERIES 25
#define COLUMNS_MAX 8
#define PRUNED_MIN 20 /* Queries that must skip a file, for the test to mean anything. */

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
#define TEXT(...) bergy_text_format(test_arena, __VA_ARGS__)

/* In `transforms` and `operands`, @ stands for the column or the value. */
typedef struct column_kind {
    const char *type;
    const char *wider; /* Or NULL. */
    const char *const *values;
    const char *const *transforms;
    const char *const *operands;
} column_kind;

#define DISCRETE LIST("@", "bucket(3, @)", "truncate(2, @)")
#define DATES "@", "bucket(3, @)", "year(@)", "month(@)", "day(@)"
#define NUMBERS LIST("@::DOUBLE", "@::DECIMAL(38, 3)", "@::HUGEINT", "(@ - 1)", "@::STRING")
#define TIMES                                                                              \
    LIST("@::DATE", "year(@)", "@::TIMESTAMP", "@::TIMESTAMPTZ", "date_trunc('month', @)", \
         "date_trunc('day', @)", "date_trunc('week', @)", "(@ + INTERVAL 1 DAY)",          \
         "@::TIMESTAMP_S")
#define MOMENTS                                                                         \
    "'1969-12-31 23:59:59.999999'", "'1970-01-01'", "'1969-12-31 23:00:00'",            \
        "'2025-12-31 23:59:59.999999'", "'2026-01-01'", "'2026-01-01 00:00:00.000001'", \
        "'2026-03-08 10:00:00'", "'2026-01-31 12:00:00'", "'1900-03-01 05:00:00'"
#define REALS                                                                                 \
    LIST("'NaN'", "'Infinity'", "'-Infinity'", "'-0.0'", "0", "0.1", "-0.1", "7", "16777217", \
         "1e-45")

static const column_kind kinds[] = {
    {"BOOLEAN", NULL, LIST("true", "false"), LIST("@"), LIST("@::INT", "(NOT @)")},
    {"INT", "BIGINT", LIST("-2147483648", "-3", "-2", "-1", "0", "1", "2", "7", "2147483647"),
     DISCRETE, NUMBERS},
    {"BIGINT", NULL,
     LIST("-9223372036854775808", "-1", "0", "1", "2147483648", "9007199254740992",
          "9007199254740993", "9223372036854775807"),
     DISCRETE, NUMBERS},
    {"DECIMAL(9, 2)", "DECIMAL(30, 2)",
     LIST("-9999999.98", "-1.28", "-0.01", "0", "0.01", "0.5", "1.28", "7", "9999999.99"), DISCRETE,
     LIST("@::DOUBLE", "@::DECIMAL(38, 4)", "@::INT", "@::DECIMAL(12, 1)")},
    {"FLOAT", "DOUBLE", REALS, LIST("@"), LIST("@::DOUBLE", "isnan(@)", "(-@)")},
    {"DOUBLE", NULL, REALS, LIST("@"), LIST("@::FLOAT", "isnan(@)", "abs(@)")},
    {"DATE", NULL,
     LIST("'0001-01-01'", "'1969-12-01'", "'1969-12-31'", "'1970-01-01'", "'2025-12-31'",
          "'2026-01-01'", "'2026-01-31'", "'9999-12-31'"),
     LIST(DATES), TIMES},
    {"TIME", NULL, LIST("'00:00:00'", "'00:00:00.000001'", "'12:00:00'", "'23:59:59.999999'"),
     LIST("@", "bucket(3, @)"), LIST("hour(@)")},
    {"TIMESTAMP", NULL, LIST(MOMENTS, "'0001-01-01'"), LIST(DATES, "hour(@)"), TIMES},
    {"TIMESTAMPTZ", NULL, LIST(MOMENTS, "'0001-01-01'"), LIST(DATES, "hour(@)"), TIMES},
    {"TIMESTAMP_NS", NULL,
     LIST(MOMENTS, "'1969-12-31 23:59:59.999999999'", "'2025-12-31 23:59:59.999999999'",
          "'2026-01-01 00:00:00.000000001'"),
     LIST(DATES, "hour(@)"), TIMES},
    {"STRING", NULL,
     LIST("''", "'a'", "'A'", "'ab'", "'abc'", "'a%'", "'a_c'", "'b'", "'é'", "'😀'", "chr(65535)",
          "'abcdefghijklmno€x'", "'abcdefghijklmno€y'", "repeat(chr(1114111), 17)",
          "'a' || chr(0)"),
     DISCRETE, LIST("lower(@)", "(@ COLLATE nocase)", "length(@)")},
    {"UUID", NULL,
     LIST("'00000000-0000-0000-0000-000000000000'", "'7fffffff-ffff-ffff-ffff-ffffffffffff'",
          "'80000000-0000-0000-0000-000000000001'", "'f0000000-0000-0000-8000-000000000000'"),
     LIST("@", "bucket(3, @)"), LIST("@::STRING")},
    {"BINARY", NULL,
     LIST("''", "X'00'", "X'5c'", "X'5c7841'", "X'27'", "X'7f'", "X'80'", "X'ff00'",
          "X'ffffffffffffffffffffffffffffffffff'"),
     DISCRETE, LIST("octet_length(@)")},
};

typedef struct column {
    const column_kind *kind;
    const char *type;
    const char *name;
    bool is_nested; /* It is the field x of a struct. */
} column;

typedef struct table {
    uint64_t seed;
    column columns[COLUMNS_MAX];
    size_t count;
    int next_name;
    int next_id;
    bergy_buffer history; /* The statements that reproduce it. */
} table;

static bool one_in(table *t, uint64_t chances)
{
    return test_random(&t->seed, chances) == 0;
}

static const char *pick(table *t, const char *const *choices)
{
    size_t count = 0;
    while (choices[count])
        count++;
    return choices[test_random(&t->seed, count)];
}

static column *pick_column(table *t)
{
    return &t->columns[test_random(&t->seed, t->count)];
}

static const char *fill(const char *pattern, const char *text)
{
    bergy_buffer out = {.arena = test_arena};
    for (; *pattern; pattern++) {
        if (*pattern == '@')
            bergy_buffer_print(&out, text);
        else
            bergy_buffer_put(&out, *pattern);
    }
    return bergy_buffer_text(&out);
}

static const char *path_of(const column *c)
{
    return TEXT("%s%s", c->name, c->is_nested ? ".x" : "");
}

static const char *value_for(table *t, const column *c)
{
    const char *value = one_in(t, 8) ? "NULL" : pick(t, c->kind->values);
    return TEXT("CAST(%s AS %s)", value, c->type);
}

static void execute(table *t, const char *sql)
{
    const char *rows;
    bergy_buffer_print(&t->history, TEXT("%s;\n", sql));
    if (test_sql(&rows, sql, test_err) == BERGY_OK)
        return;
    fputs(bergy_buffer_text(&t->history), stderr);
    fail_msg("%s", test_err->message);
}

static const char *declare_column(table *t)
{
    const column_kind *kind = &kinds[test_random(&t->seed, BERGY_COUNT(kinds))];
    column *c = &t->columns[t->count++];
    *c = (column){kind, kind->type, TEXT("c%d", t->next_name++), one_in(t, 4)};
    return TEXT("%s %s", c->name, c->is_nested ? fill("STRUCT<w: INT, x: @>", c->type) : c->type);
}

static void set_spec(table *t)
{
    bergy_strings fields = {0};
    for (size_t i = 0; i < t->count; i++) {
        const column *c = &t->columns[i];
        if (one_in(t, 2))
            BERGY_PUSH(test_arena, &fields,
                       TEXT("'%s'", fill(pick(t, c->kind->transforms), path_of(c))));
    }
    execute(t, TEXT("ALTER TABLE t SET PROPERTIES partitioning = ARRAY[%s]",
                    bergy_text_join(test_arena, fields.items, fields.count, ", ")));
}

static void evolve(table *t)
{
    column *c = pick_column(t);
    if (c->kind->wider && c->type != c->kind->wider) {
        c->type = c->kind->wider;
        execute(t, TEXT("ALTER TABLE t ALTER COLUMN %s TYPE %s", path_of(c), c->type));
    } else if (one_in(t, 3)) {
        const char *old = c->name;
        c->name = TEXT("c%d", t->next_name++);
        execute(t, TEXT("ALTER TABLE t RENAME COLUMN %s TO %s", old, c->name));
    } else if (one_in(t, 2)) {
        execute(t, TEXT("ALTER TABLE t ALTER COLUMN %s AFTER id", c->name));
        column moved = *c;
        memmove(t->columns + 1, t->columns, (size_t)(c - t->columns) * sizeof *c);
        t->columns[0] = moved;
    } else {
        const char *declaration = declare_column(t);
        c = &t->columns[t->count - 1];
        bool has_default = !c->is_nested && one_in(t, 2);
        execute(t, TEXT("ALTER TABLE t ADD COLUMN %s%s%s", declaration,
                        has_default ? " DEFAULT " : "", has_default ? c->kind->values[1] : ""));
    }
    if (one_in(t, 2))
        set_spec(t);
}

static void insert(table *t)
{
    bergy_strings rows = {0};
    for (uint64_t left = 1 + test_random(&t->seed, 4); left > 0; left--) {
        const char *row = TEXT("%d", t->next_id++);
        for (size_t i = 0; i < t->count; i++) {
            const char *value = value_for(t, &t->columns[i]);
            if (t->columns[i].is_nested)
                value = one_in(t, 6) ? "NULL" : fill("{w: 1, x: @}", value);
            row = TEXT("%s, %s", row, value);
        }
        BERGY_PUSH(test_arena, &rows, TEXT("(%s)", row));
    }
    execute(t, TEXT("INSERT INTO t VALUES %s",
                    bergy_text_join(test_arena, rows.items, rows.count, ", ")));
}

static void create(table *t)
{
    execute(t, TEXT("SET TIME ZONE '%s'",
                    pick(t, LIST("UTC", "UTC", "America/Los_Angeles", "Pacific/Kiritimati"))));
    const char *columns = "id INT";
    while (t->count < 3)
        columns = TEXT("%s, %s", columns, declare_column(t));
    execute(t, TEXT("CREATE TABLE t (%s) WITH (format_version = 3)", columns));
    set_spec(t);
    for (int i = 0; i < WRITES; i++) {
        insert(t);
        evolve(t);
    }
    execute(t, "CREATE OR REPLACE TEMP VIEW v AS FROM t");
}

/* Another shape makes DuckDB cast the column, or falls between its values. */
static const char *constant_for(table *t, const column *c, const char *shape)
{
    bool is_number = c->kind->wider || bergy_text_equal(c->type, "BIGINT");
    if (is_number && bergy_text_equal(shape, "@") && one_in(t, 4))
        return pick(t, LIST("0.5", "-0.005", "0.1::DOUBLE", "7::DOUBLE", "1e30", "3000000000"));
    if (bergy_text_equal(shape, "@") && one_in(t, 6))
        shape = pick(t, c->kind->operands);
    return fill(shape, value_for(t, c));
}

static const char *predicate(table *t)
{
    const column *c = pick_column(t);
    const char *shape = one_in(t, 3) ? pick(t, c->kind->operands) : "@";
    const char *operand = fill(shape, path_of(c));
    const char *a = constant_for(t, c, shape);
    const char *b = constant_for(t, c, shape);
    const char *negation = one_in(t, 3) ? "NOT " : "";
    if (bergy_text_equal(c->type, "STRING") && one_in(t, 3))
        return TEXT("%s %s%s %s || %s", path_of(c), negation,
                    pick(t, LIST("LIKE", "LIKE", "ILIKE")), value_for(t, c),
                    pick(t, LIST("'%'", "'%'", "'_'", "'%c'", "''")));
    const char *op = pick(t, LIST("=", "=", "<>", "<", "<=", ">", ">="));
    switch (test_random(&t->seed, 8)) {
    case 0:
        return TEXT("%s IS %sNULL", one_in(t, 4) ? c->name : operand, negation);
    case 1:
        return TEXT("%s %sIN (%s, %s)", operand, negation, a, b);
    case 2:
        return TEXT("%s %sBETWEEN %s AND %s", operand, negation, a, b);
    case 3:
        return TEXT("%s IS %sDISTINCT FROM %s", operand, negation, a);
    case 4:
        return TEXT("%s %s %s", a, op, operand);
    default:
        return TEXT("%s %s %s", operand, op, a);
    }
}

static const char *condition(table *t, int depth)
{
    if (depth == 0 || !one_in(t, 3))
        return predicate(t);
    const char *left = condition(t, depth - 1);
    const char *right = condition(t, depth - 1);
    const char *both = TEXT("(%s) %s (%s)", left, pick(t, LIST("AND", "OR")), right);
    return fill(pick(t, LIST("@", "@", "NOT (@)", "(@) IS NOT TRUE")), both);
}

/* Each @ takes a condition of its own, and each # a join. */
static const char *query(table *t)
{
    const char *shape = pick(
        t,
        LIST(
            "SELECT id FROM t WHERE @", "SELECT id FROM t WHERE @", "FROM t WHERE @",
            "SELECT id FROM v WHERE @",
            "SELECT id, n FROM t LEFT JOIN (SELECT id, 1 AS n FROM v WHERE @) USING (id) WHERE @",
            "SELECT o.id, t.id FROM (SELECT id FROM t) o LEFT JOIN t ON o.id = t.id AND (@)",
            "SELECT o.id FROM (SELECT id FROM t) o LEFT JOIN t ON o.id = t.id + 1 WHERE @",
            "WITH c AS (FROM t) SELECT id FROM c WHERE @ UNION ALL SELECT id FROM c WHERE @",
            "WITH c AS NOT MATERIALIZED (FROM t) FROM c WHERE @ EXCEPT FROM c WHERE @",
            "SELECT id FROM t WHERE id NOT IN (SELECT id FROM t WHERE @) AND (@)",
            "SELECT id, n FROM (SELECT t.*, o.id + 1 AS n FROM t o # t ON o.id = t.id + 1) WHERE @",
            "SELECT id, n FROM (SELECT t.*, o.id + 1 AS n FROM t # t o ON o.id = t.id + 1) WHERE @",
            "SELECT n, t.id FROM (SELECT id AS n FROM t WHERE @) # t ON n = t.id AND (n = 1 OR @)",
            "SELECT id FROM (SELECT *, -id FROM t ANTI JOIN t o ON o.id = t.id + 3) WHERE @",
            "SELECT n FROM (SELECT id AS n FROM t) SEMI JOIN t ON n = t.id AND (n = 1 OR @)",
            "SELECT n, id FROM (SELECT *, n + 1 FROM range(9) r (n) # t ON n = id) WHERE @",
            "SELECT n, id FROM (SELECT *, -id FROM t # (VALUES (2), (5)) r (n) ON n = id) WHERE @",
            "SELECT id FROM (FROM t ORDER BY id LIMIT 4) WHERE @",
            "SELECT id, n FROM (SELECT *, rank() OVER (ORDER BY id) AS n FROM t) WHERE @"));
    bergy_buffer sql = {.arena = test_arena};
    for (; *shape; shape++) {
        if (*shape == '@')
            bergy_buffer_print(&sql, condition(t, 2));
        else if (*shape == '#')
            bergy_buffer_print(&sql, pick(t, LIST("JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN")));
        else
            bergy_buffer_put(&sql, *shape);
    }
    return TEXT("%s ORDER BY ALL", bergy_buffer_text(&sql));
}

static bool skips_files(const char *sql)
{
    const char *plan = run_sql("EXPLAIN %s", sql);
    while ((plan = strstr(plan + 1, "data files")))
        if (strchr(plan, '(')[1] != '0')
            return true;
    return false;
}

typedef struct tally {
    int compared;
    int with_rows;
    int pruned;
} tally;

static void compare(table *t, const char *sql, tally *seen)
{
    const char *expected;
    const char *actual;
    run_sql("SET bergy.pruning = false");
    /* Such as a cast that overflows. Pruning may skip the row that fails. */
    if (test_sql(&expected, sql, test_err) != BERGY_OK)
        return;
    run_sql("RESET bergy.pruning");
    if (test_sql(&actual, sql, test_err) != BERGY_OK)
        actual = test_err->message;
    if (!bergy_text_equal(expected, actual))
        fprintf(stderr, "%s%s;\n", bergy_buffer_text(&t->history), sql);
    assert_string_equal(actual, expected);
    seen->compared++;
    seen->with_rows += *expected != '\0';
    if (seen->pruned < PRUNED_MIN)
        seen->pruned += skips_files(sql);
}

/* BERGY_TEST_SEED picks other tables. */
TEST(pruning_changes_no_answer)
{
    const char *chosen = getenv("BERGY_TEST_SEED");
    uint64_t first = chosen ? strtoull(chosen, NULL, 10) * TABLES : 0;
    tally seen = {0};
    for (uint64_t i = 0; i < TABLES; i++) {
        table t = {.seed = first + i + 1, .history = {.arena = test_arena}};
        create(&t);
        for (int q = 0; q < QUERIES; q++)
            compare(&t, query(&t), &seen);
        run_sql("DROP TABLE t");
    }
    assert_true(seen.compared > TABLES * QUERIES * 3 / 4);
    assert_true(seen.with_rows > seen.compared / 3);
    assert_int_equal(seen.pruned, PRUNED_MIN);
}
