#include "support/model.h"

#include <stdio.h>
#include <string.h>

#include "sql/parser.h"
#include "support/engine.h"
#include "support/sql.h"

#define TEXT(...) bergy_text_format(test_arena, __VA_ARGS__)

static _Noreturn void stop(const model *self, const char *what, const char *detail)
{
    /* cmocka cuts long messages. */
    (void)fprintf(stderr, "%.*s\n%s\n%s\n", (int)self->script.size, (const char *)self->script.data,
                  what, detail);
    test_stop(__FILE__, __LINE__);
}

static const char *ask(const model *self, const char *sql)
{
    const char *rows;
    if (test_sql(&rows, sql, test_err) != BERGY_OK)
        stop(self, sql, test_err->message);
    return rows;
}

static const char *ask_plain(const model *self, const char *sql)
{
    const char *text = NULL;
    bergy_parser parser;
    for (size_t offset = 0; sql[offset];) {
        assert_ok(bergy_parser_open(&parser, test_arena, sql, &offset, test_err));
        const char *one = bergy_span_text(bergy_parser_rest(&parser));
        if (bergy_engine_query_text(&text, test_arena, test_engine(), one, test_err) != BERGY_OK)
            stop(self, TEXT("in DuckDB: %s", one), test_err->message);
    }
    return text ? text : "";
}

/* A run that fails may leave one open. */
static void end_plain_transaction(void *engine)
{
    bergy_error ignored;
    bergy_engine_execute(engine, "ROLLBACK", &ignored);
}

void model_open(model *out, uint64_t seed, const char *columns, const char *clauses)
{
    bergy_arena_defer(test_arena, end_plain_transaction, test_engine());
    bergy_buffer empty = {.arena = test_arena};
    *out = (model){seed, TEXT("t%llu", (unsigned long long)seed), .sql = empty, .plain_sql = empty,
                   .script = empty};
    BERGY_PUSH(test_arena, &out->lines, (model_line){out->table, "main", "plain"});
    model_say_each(out, TEXT("CREATE TABLE %s (%s) %s", out->table, columns, clauses),
                   TEXT("CREATE OR REPLACE TABLE plain (%s); "
                        "CREATE OR REPLACE TABLE " MODEL_HISTORY " (snapshot BIGINT, %s); "
                        "CREATE OR REPLACE TABLE lineage (uid BIGINT, row_id BIGINT)",
                        columns, columns));
    model_run(out);
}

/* Unlike CREATE TABLE AS, the definition keeps the columns' defaults. */
void model_add_line(model *self, model_line line, model_line origin)
{
    const char *definition = ask_plain(
        self, TEXT("SELECT sql FROM duckdb_tables() WHERE table_name = '%s'", origin.plain));
    ask_plain(self, TEXT("CREATE OR REPLACE TABLE %s %s INSERT INTO %s FROM %s", line.plain,
                         strchr(definition, '('), line.plain, origin.plain));
    BERGY_PUSH(test_arena, &self->lines, line);
}

size_t model_below(model *self, size_t bound)
{
    return (size_t)test_random(&self->seed, bound);
}

bool model_one_in(model *self, size_t chances)
{
    return model_below(self, chances) == 0;
}

const char *model_pick(model *self, const char *const *choices)
{
    size_t count = 0;
    while (choices[count])
        count++;
    return choices[model_below(self, count)];
}

void model_say(model *self, const char *format, ...)
{
    bergy_buffer buffer = {.arena = test_arena};
    va_list arguments;
    va_start(arguments, format);
    bergy_buffer_vprintf(&buffer, format, arguments);
    va_end(arguments);
    const char *text = bergy_buffer_text(&buffer);
    model_say_each(self, text, text);
}

void model_say_each(model *self, const char *bergy, const char *plain)
{
    bergy_buffer_print(&self->sql, bergy);
    bergy_buffer_print(&self->plain_sql, plain);
}

bool model_try(model *self, const char *fragment)
{
    const char *sql = bergy_buffer_text(&self->sql);
    const char *plain_sql = bergy_buffer_text(&self->plain_sql);
    const char *rows;
    self->sql = self->plain_sql = (bergy_buffer){.arena = test_arena};
    bergy_buffer_print(&self->script, TEXT("%s;\n", sql));
    if (test_sql(&rows, sql, test_err) == BERGY_OK) {
        ask_plain(self, plain_sql);
        return true;
    }
    if (!fragment || !strstr(test_err->message, fragment))
        stop(self, "The last statement failed:", test_err->message);
    return false;
}

void model_run(model *self)
{
    model_try(self, NULL);
}

void model_alter(model *self, const char *clause, const char *plain_clause)
{
    model_say_each(self, TEXT("ALTER TABLE %s %s", self->table, clause),
                   TEXT("ALTER TABLE " MODEL_HISTORY " %s", plain_clause));
    for (size_t i = 0; i < self->lines.count; i++)
        model_say_each(self, "",
                       TEXT("; ALTER TABLE %s %s", self->lines.items[i].plain, plain_clause));
    model_run(self);
}

/* A row's text has the names of its columns too. */
static const char *rows_sql(const char *relation)
{
    return TEXT("SELECT coalesce(string_agg(r::VARCHAR, chr(10) ORDER BY r::VARCHAR), '') "
                "FROM %s AS r",
                relation);
}

static void check_rows(const model *self, const char *relation, const char *expected)
{
    const char *rows = ask(self, rows_sql(relation));
    if (!bergy_text_equal(rows, expected))
        stop(self, TEXT("%s has:\n%s", relation, rows), TEXT("but should have:\n%s", expected));
}

static void check_row_ids(const model *self, const model_line *line)
{
    const char *pairs = ask(self, TEXT("SELECT list([uid, _row_id])::VARCHAR FROM %s", line->name));
    const char *faults =
        ask_plain(self, TEXT("CREATE OR REPLACE TABLE seen AS SELECT p[1] AS uid, p[2] AS row_id "
                             "FROM unnest(%s::BIGINT[][]) AS pairs(p); "
                             "INSERT INTO lineage FROM seen WHERE uid >= 0; "
                             "SELECT string_agg(fault, ', ') FROM ("
                             "SELECT 'uid ' || uid AS fault FROM lineage GROUP BY uid "
                             "HAVING count(DISTINCT row_id) <> 1 UNION ALL "
                             "SELECT concat('id ', row_id) FROM seen GROUP BY row_id "
                             "HAVING count(row_id) <> 1)",
                             pairs));
    if (*faults)
        stop(self, "Row ids changed, repeat or are missing:", faults);
}

static void remember(model *self, const model_line *line, const char *rows)
{
    const char *id = ask(
        self, TEXT("SELECT snapshot_id FROM %s.refs WHERE name = '%s'", self->table, line->ref));
    for (size_t i = 0; i < self->snapshots.count; i++)
        if (bergy_text_equal(self->snapshots.items[i].id, id))
            return;
    if (!*id)
        return;
    BERGY_PUSH(test_arena, &self->snapshots, (model_snapshot){id, rows});
    ask_plain(self, TEXT("INSERT INTO " MODEL_HISTORY " SELECT %s, * FROM %s", id, line->plain));
    if (self->tracks_row_ids)
        check_row_ids(self, line);
}

void model_check(model *self)
{
    for (size_t i = 0; i < self->lines.count; i++) {
        const model_line *line = &self->lines.items[i];
        const char *rows = ask_plain(self, rows_sql(line->plain));
        check_rows(self, line->name, rows);
        remember(self, line, rows);
    }
}

void model_check_snapshots(model *self)
{
    test_reopen();
    for (size_t i = 0; i < self->snapshots.count; i++) {
        const model_snapshot *snapshot = &self->snapshots.items[i];
        check_rows(self, TEXT("%s VERSION AS OF %s", self->table, snapshot->id), snapshot->rows);
    }
}
