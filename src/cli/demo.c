/* bergy demo: a tour that shows each command as a user would type it, and then runs it. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "catalog/catalog.h"
#include "cli/lake.h"
#include "cli/output.h"
#include "engine/quote.h"

extern const unsigned char bergy_demo_data[];
extern const size_t bergy_demo_data_size;

enum {
    SMALL_COMMITS = 5 /* As many files as a compaction waits for. */
};

#define COUNT_NOTES "SELECT tour_note, count(*) AS n FROM sample GROUP BY 1 ORDER BY 1"
#define COUNT_FILES "SELECT count(*) AS data_files FROM sample.data_files"
#define INSERT_ONE "INSERT INTO sample SELECT * REPLACE ('new' AS tour_note) FROM sample LIMIT 1"

typedef struct tour {
    bergy_arena *arena;
    bergy_call *call; /* With --lake set to the tour's own. */
    const char *file;
    const char *category; /* The column to group by. */
    int step;
} tour;

static const char *shell_word(bergy_arena *arena, const char *word)
{
    const char *plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./";
    if (word[strspn(word, plain)] == '\0')
        return word;
    if (!strpbrk(word, "\"$`\\!"))
        return bergy_text_format(arena, "\"%s\"", word);

    bergy_buffer out = {.arena = arena};
    bergy_buffer_put(&out, '\'');
    for (; *word; word++)
        bergy_buffer_append(&out, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    bergy_buffer_put(&out, '\'');
    return bergy_buffer_text(&out);
}

static void heading(tour *self, const char *text)
{
    bergy_output_status("\n== %d. %s", ++self->step, text);
}

static bergy_status run(tour *self, const bergy_command *command, const char **operands,
                        size_t count, bergy_error *err)
{
    bergy_arena arena;
    bergy_arena_init(&arena);
    bergy_call call = *self->call;
    call.arena = &arena;
    call.command = command;
    call.operands = (bergy_strings){operands, count, count};
    bergy_status status = command->run(&call, err);
    bergy_arena_release(&arena);
    return status;
}

static bergy_status show(tour *self, const bergy_command *command, const char **operands,
                         size_t count, bergy_error *err)
{
    bergy_buffer line = {.arena = self->arena};
    for (size_t i = 0; i < count; i++)
        bergy_buffer_printf(&line, " %s", shell_word(self->arena, operands[i]));
    bergy_output_status("\n$ bergy %s%s", command->name, bergy_buffer_text(&line));
    return run(self, command, operands, count, err);
}

static bergy_status show_sql(tour *self, const char *sql, bergy_error *err)
{
    return show(self, &bergy_command_sql, &sql, 1, err);
}

/* The first cell of a query that the tour does not show. */
static bergy_status look_up(const char **out, tour *self, const char *sql, bergy_error *err)
{
    bergy_session *session;
    bergy_result result;
    bergy_buffer text = {.arena = self->arena};
    bool found;

    BERGY_TRY(bergy_call_session(&session, self->call, err));
    BERGY_TRY(bergy_session_execute(&result, session, &(bergy_script){.text = sql}, err));
    BERGY_TRY(bergy_rows_next(&found, result.rows, err));
    if (!found)
        return bergy_fail(err, BERGY_INVALID, "the tour needs a file with at least one row");
    bergy_rows_print_text(&text, result.rows, 0);
    bergy_session_finish(session);
    *out = bergy_buffer_text(&text);
    return BERGY_OK;
}

static bergy_status load(tour *self, bergy_error *err)
{
    heading(self, "Load a file. It becomes an Iceberg table, and no service has to start.");
    BERGY_TRY(show(self, &bergy_command_load, (const char *[]){"sample", self->file}, 2, err));
    return show_sql(self, "DESCRIBE sample", err);
}

static bergy_status query(tour *self, bergy_error *err)
{
    const char *best_category = "SELECT column_name FROM (SUMMARIZE sample) ORDER BY "
                                "approx_unique NOT BETWEEN 3 AND 20, column_type <> 'VARCHAR', "
                                "approx_unique, column_name";
    if (!self->category)
        BERGY_TRY(look_up(&self->category, self, best_category, err));

    heading(self, "Query it with SQL.");
    const char *sql = bergy_quote_text(
        self->arena, "SELECT %I, count(*) AS n FROM sample GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 5",
        self->category);
    return show_sql(self, sql, err);
}

static bergy_status evolve(tour *self, bergy_error *err)
{
    heading(self, "Add a column, and partition new rows. No data is rewritten.");
    BERGY_TRY(show_sql(self, "ALTER TABLE sample ADD COLUMN tour_note STRING", err));
    BERGY_TRY(show_sql(self, "ALTER TABLE sample ADD PARTITION FIELD tour_note", err));
    return show_sql(self, "SELECT count(*) AS n, count(tour_note) AS notes FROM sample", err);
}

static bergy_status make_a_mistake(tour *self, bergy_error *err)
{
    heading(self, "Make a mistake: insert every row a second time.");
    const char *sql = "INSERT INTO sample SELECT * REPLACE ('oops' AS tour_note) FROM sample";
    BERGY_TRY(show_sql(self, sql, err));
    return show_sql(self, COUNT_NOTES, err);
}

static bergy_status travel_and_roll_back(tour *self, bergy_error *err)
{
    const char *id;
    BERGY_TRY(look_up(&id, self, "SELECT snapshot_id FROM sample.snapshots WHERE parent_id IS NULL",
                      err));

    heading(self, "Travel back. Each commit is a snapshot that you can still read.");
    BERGY_TRY(show_sql(self,
                       "SELECT committed_at, snapshot_id, summary['total-records'] AS n "
                       "FROM sample.snapshots",
                       err));
    const char *past = "SELECT count(*) AS n FROM sample VERSION AS OF ";
    BERGY_TRY(show_sql(self, bergy_text_format(self->arena, "%s%s", past, id), err));

    heading(self, "Roll back.");
    const char *rollback =
        bergy_text_format(self->arena, "CALL system.rollback_to_snapshot('sample', %s)", id);
    BERGY_TRY(show_sql(self, rollback, err));
    return show_sql(self, "SELECT count(*) AS n FROM sample", err);
}

static bergy_status branch_and_merge(tour *self, bergy_error *err)
{
    const char *update = bergy_quote_text(self->arena,
                                          "USE REFERENCE review; UPDATE sample SET tour_note = "
                                          "'checked' WHERE %I = (SELECT max(%I) FROM sample)",
                                          self->category, self->category);

    heading(self, "Change the table on two branches, and merge them. Both changes are kept.");
    BERGY_TRY(show(self, &bergy_command_branch, (const char *[]){"review"}, 1, err));
    BERGY_TRY(show_sql(self, update, err));
    BERGY_TRY(show_sql(self, INSERT_ONE, err));
    BERGY_TRY(show(self, &bergy_command_merge, (const char *[]){"review", "main"}, 2, err));
    return show_sql(self, COUNT_NOTES, err);
}

static bergy_status stream(tour *self, bergy_error *err)
{
    heading(self, "Follow the table with a stream. It holds each change until a write uses it.");
    BERGY_TRY(show_sql(self, "CREATE STREAM feed ON TABLE sample", err));
    bergy_output_status("\n$ for i in $(seq %d); do bergy sql %s; done", SMALL_COMMITS,
                        shell_word(self->arena, INSERT_ONE));
    for (int i = 0; i < SMALL_COMMITS; i++)
        BERGY_TRY(run(self, &bergy_command_sql, (const char *[]){INSERT_ONE}, 1, err));
    BERGY_TRY(show_sql(self, "SELECT _change_type, count(*) AS n FROM feed GROUP BY 1", err));
    BERGY_TRY(show_sql(self, "CREATE TABLE arrivals AS SELECT * FROM feed", err));
    return show_sql(self, "SELECT count(*) AS waiting FROM feed", err);
}

static bergy_status maintain(tour *self, bergy_error *err)
{
    heading(self, "Small commits leave small files. Compact them, and check that all is sound.");
    BERGY_TRY(show_sql(self, COUNT_FILES, err));
    BERGY_TRY(show(self, &bergy_command_maintain, (const char *[]){"sample"}, 1, err));
    BERGY_TRY(show_sql(self, COUNT_FILES, err));
    return show(self, &bergy_command_check, NULL, 0, err);
}

static void take_leave(bergy_arena *arena, const char *lake)
{
    const char *program = shell_word(arena, program_invocation_name);
    bergy_output_status("\nThe lake is yours to explore or delete. For a shell on it:\n\n"
                        "$ %s sql --lake %s\n\n"
                        "To see it in the console, start a server:\n\n"
                        "$ %s serve --lake %s\n\n"
                        "and open http://127.0.0.1:8181/ui/",
                        program, lake, program, lake);
}

/* The tour must never touch a lake that holds someone's tables, so $BERGY_LAKE does not count. */
static bergy_status choose_lake(bergy_call *call, bergy_error *err)
{
    static const bergy_option lake_option = {.name = "lake"};
    const char *given = bergy_call_value(call, "lake");
    if (bergy_call_value(call, "catalog"))
        return bergy_call_fail(call, err, "the tour needs a new lake, and cannot use --catalog");
    if (given && access(given, F_OK) == 0)
        return bergy_fail(err, BERGY_EXISTS, "the tour needs a new lake, and \"%s\" exists", given);
    if (given)
        return BERGY_OK;

    const char *parent = getenv("TMPDIR");
    char *folder =
        bergy_text_format(call->arena, "%s/bergy-demo-XXXXXX", parent && *parent ? parent : "/tmp");
    if (!mkdtemp(folder))
        return bergy_fail(err, BERGY_IO, "cannot create \"%s\": %s", folder, strerror(errno));
    BERGY_PUSH(call->arena, &call->options, (bergy_option_use){&lake_option, folder});
    return BERGY_OK;
}

static bergy_status use_penguins(tour *self, bergy_error *err)
{
    bergy_catalog *catalog;
    BERGY_TRY(bergy_call_catalog(&catalog, self->call, err));
    self->file = bergy_text_format(self->arena, "%s/penguins.csv", bergy_catalog_folder(catalog));
    self->category = "Island";
    bergy_output_status("The data is 344 penguins from Palmer Station (Horst, Hill and Gorman).");
    return bergy_io_create(bergy_catalog_io(catalog), self->file,
                           (bergy_bytes){bergy_demo_data, bergy_demo_data_size}, err);
}

static bergy_status run_demo(bergy_call *call, bergy_error *err)
{
    tour self = {.arena = call->arena, .call = call};
    BERGY_TRY(choose_lake(call, err));
    const char *lake = shell_word(call->arena, bergy_call_lake(call));
    bergy_output_status("A tour of Bergy, on a lake of its own.\n\n$ export BERGY_LAKE=%s\n", lake);

    if (call->operands.count > 0)
        self.file = call->operands.items[0];
    else
        BERGY_TRY(use_penguins(&self, err));
    BERGY_TRY(load(&self, err));
    BERGY_TRY(query(&self, err));
    BERGY_TRY(evolve(&self, err));
    BERGY_TRY(make_a_mistake(&self, err));
    BERGY_TRY(travel_and_roll_back(&self, err));
    BERGY_TRY(branch_and_merge(&self, err));
    BERGY_TRY(stream(&self, err));
    BERGY_TRY(maintain(&self, err));
    take_leave(call->arena, lake);
    return BERGY_OK;
}

const bergy_command bergy_command_demo = {
    .name = "demo",
    .operands = "[FILE]",
    .summary = "take a tour, on sample data or a file of yours, in a lake of its own",
    .max_operands = 1,
    .run = run_demo,
};
