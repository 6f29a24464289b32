#include "engine/merge.h"

#include <inttypes.h>

#include "base/system.h"
#include "engine/delete_writer.h"
#include "engine/native.h"
#include "engine/positions.h"
#include "engine/quote.h"
#include "engine/scan.h"
#include "engine/writer.h"

/* Stands in for a file's first row id and sequence number, so that lower values are stored ones. */
#define INHERITED ((int64_t)1 << 62)
#define LINEAGE (BERGY_SCAN_ROW_ID | BERGY_SCAN_LAST_UPDATED_SEQUENCE_NUMBER)
/* Of a source's row `r` on the target, given the row `m` of the lineage table that has its id. */
#define NEW_SEQUENCE_NUMBER "CASE WHEN r.seq = m.old_seq THEN m.new_seq END"

typedef struct merge_engine {
    bergy_merge_engine base;
    bergy_engine *engine;
} merge_engine;

typedef struct job {
    bergy_engine *engine;
    bergy_merge_place place;
    bergy_arena *scratch;
    const char *prefix;  /* Of the metadata columns: no column of the table starts so. */
    const char *lineage; /* The table from the source's row ids to the target's, or NULL. */
} job;

static job start_job(bergy_merge_engine *engine, bergy_merge_place place, bergy_arena *scratch)
{
    bergy_arena_init(scratch);
    return (job){((merge_engine *)engine)->engine, place, scratch,
                 bergy_text_format(scratch, "merge_%" PRId64, bergy_random_id())};
}

static bergy_tasks without_deletes(bergy_arena *arena, const bergy_task *tasks, size_t count)
{
    bergy_tasks out = {0};
    for (size_t i = 0; i < count; i++) {
        BERGY_PUSH(arena, &out, tasks[i]);
        out.items[i].delete_count = 0;
    }
    return out;
}

static bergy_status scan(const char **out, const job *self, bergy_tasks tasks,
                         bergy_scan_options options, bergy_error *err)
{
    bergy_plan *plan = BERGY_NEW(self->scratch, bergy_plan);
    plan->tasks = tasks;
    options.metadata = self->place.metadata;
    options.metadata_prefix = self->prefix;
    options.is_joined = true;
    return bergy_engine_scan(out, self->scratch, self->engine, self->place.io,
                             options.metadata->schema, plan, &options, err);
}

/* The columns task and pos, and with `has_lineage` also id and seq. */
static bergy_status scan_places(const char **out, const job *self, bergy_tasks tasks,
                                bergy_bitmap *const *skipped, bool has_lineage, bergy_error *err)
{
    static const int32_t no_columns[1];
    const char *prefix = self->prefix;
    const char *rows;
    bergy_scan_options options = {.column_ids = no_columns, .skipped = skipped};
    options.metadata_columns = BERGY_SCAN_TASK | BERGY_SCAN_POS | (has_lineage ? LINEAGE : 0);
    BERGY_TRY(scan(&rows, self, tasks, options, err));
    bergy_buffer sql = {.arena = self->scratch};
    bergy_quote(&sql, "SELECT CAST(%s_task AS BIGINT) AS task, %s_pos AS pos", prefix, prefix);
    if (has_lineage)
        bergy_quote(&sql, ", %s_row_id AS id, %s_last_updated_sequence_number AS seq", prefix,
                    prefix);
    bergy_quote(&sql, " FROM (%s)", rows);
    *out = bergy_buffer_text(&sql);
    return BERGY_OK;
}

/* `sql` gives pairs of an index into `out` and a position. */
static bergy_status collect(bergy_bitmap *const *out, const job *self, const char *sql,
                            bergy_error *err)
{
    bergy_rows *rows;
    bool found;
    bergy_status status;
    BERGY_TRY(bergy_engine_query(&rows, self->engine, sql, err));
    while ((status = bergy_rows_next(&found, rows, err)) == BERGY_OK && found)
        bergy_bitmap_add(out[bergy_rows_cell(self->scratch, rows, 0).value.integer],
                         bergy_rows_cell(self->scratch, rows, 1).value.integer);
    bergy_rows_free(rows);
    return status;
}

static bergy_status collect_deleted(const job *self, const bergy_marked_files *files,
                                    bergy_error *err)
{
    const char *all;
    const char *live;
    bergy_tasks whole = without_deletes(self->scratch, files->tasks.items, files->tasks.count);
    BERGY_TRY(scan_places(&all, self, whole, NULL, false, err));
    BERGY_TRY(scan_places(&live, self, files->tasks, NULL, false, err));
    return collect(
        files->positions.items, self,
        bergy_quote_text(self->scratch,
                         "SELECT task, pos FROM (%s) a ANTI JOIN (%s) b USING (task, pos)", all,
                         live),
        err);
}

static bergy_status find_deleted(bergy_merge_engine *engine, bergy_merge_place place,
                                 const bergy_marked_files *files, bergy_error *err)
{
    if (files->tasks.count == 0)
        return BERGY_OK;
    bergy_arena scratch;
    job self = start_job(engine, place, &scratch);
    bergy_status status = collect_deleted(&self, files, err);
    bergy_arena_release(&scratch);
    return status;
}

static bergy_status delete_rows(bergy_delta_options *delta, bergy_merge_engine *engine,
                                bergy_merge_place place, const bergy_marked_files *files,
                                bergy_error *err)
{
    bergy_delete_writer writer = {place.arena, ((merge_engine *)engine)->engine, place.io,
                                  place.metadata, delta};
    if (files->tasks.count == 0)
        return BERGY_OK;
    return bergy_delete_positions(&writer, &files->tasks, files->positions.items, err);
}

/* Only the ids that the target gives up are handed on, each once, so they stay unique there. */
static bergy_status create_lineage(job *self, const bergy_merge_arrivals *arrivals,
                                   bergy_error *err)
{
    const bergy_marked_files *origins = &arrivals->origins;
    size_t count = origins->tasks.count;
    const char *theirs;
    const char *ours;
    BERGY_TRY(scan_places(&theirs, self,
                          without_deletes(self->scratch, arrivals->source_origins.items, count),
                          origins->positions.items, true, err));
    BERGY_TRY(scan_places(&ours, self, without_deletes(self->scratch, origins->tasks.items, count),
                          origins->positions.items, true, err));
    self->lineage = bergy_text_format(self->scratch, "%s_lineage", self->prefix);
    const char *sql = bergy_quote_text(
        self->scratch,
        "CREATE TEMP TABLE %I AS SELECT s.id AS old_id, s.seq AS old_seq, t.id AS new_id, t.seq AS "
        "new_seq FROM (%s) s JOIN (%s) t USING (task, pos) WHERE s.id IS NOT NULL QUALIFY count(*) "
        "OVER (PARTITION BY s.id) = 1",
        self->lineage, theirs, ours);
    return bergy_engine_execute(self->engine, sql, err);
}

static bergy_status mark_stale(bergy_merge_arrivals *arrivals, const job *self, bergy_error *err)
{
    const bergy_marked_files *files = &arrivals->files;
    bergy_tasks tasks = without_deletes(self->scratch, files->tasks.items, files->tasks.count);
    for (size_t i = 0; i < tasks.count; i++) {
        tasks.items[i].file.first_row_id = INHERITED;
        tasks.items[i].sequence_number = INHERITED;
    }
    const char *rows;
    bergy_bitmap *stale = bergy_bitmap_new(self->scratch);
    BERGY_TRY(scan_places(&rows, self, tasks, files->positions.items, true, err));
    const char *sql = bergy_quote_text(
        self->scratch,
        "SELECT DISTINCT CAST(0 AS BIGINT), r.task FROM (%s) r LEFT JOIN %I m ON r.id = m.old_id "
        "WHERE (r.id < %D AND r.id IS DISTINCT FROM m.new_id) "
        "OR (r.seq < %D AND r.seq IS DISTINCT FROM " NEW_SEQUENCE_NUMBER ")",
        rows, self->lineage, INHERITED, INHERITED);
    BERGY_TRY(collect(&stale, self, sql, err));
    for (size_t i = 0; i < tasks.count; i++)
        arrivals->must_copy[i] |= bergy_bitmap_contains(stale, (int64_t)i);
    return BERGY_OK;
}

static bergy_status select_copy(const char **out, const job *self, const bergy_task *task,
                                bergy_error *err)
{
    const bergy_type *columns = self->place.metadata->schema->root;
    const char *prefix = self->prefix;
    const char *rows;
    bergy_scan_options options = {.metadata_columns =
                                      BERGY_SCAN_POS | (self->lineage ? LINEAGE : 0)};
    BERGY_TRY(scan(&rows, self, without_deletes(self->scratch, task, 1), options, err));
    bergy_buffer names = {.arena = self->scratch};
    for (size_t i = 0; i < columns->field_count; i++)
        bergy_quote(&names, "%s%s_%z", i ? ", " : "", prefix, i);
    const char *list = bergy_buffer_text(&names);
    if (self->lineage)
        *out = bergy_quote_text(self->scratch,
                                "SELECT %s, m.new_id, " NEW_SEQUENCE_NUMBER " FROM (%s) r(%s, pos, "
                                "id, seq) LEFT JOIN %I m ON r.id = m.old_id ORDER BY r.pos",
                                list, rows, list, self->lineage);
    else
        *out = bergy_quote_text(self->scratch, "SELECT %s FROM (%s) r(%s, pos) ORDER BY r.pos",
                                list, rows, list);
    return BERGY_OK;
}

static bergy_status checksum(const char **out, const job *self, const bergy_task *task,
                             bergy_error *err)
{
    const char *rows;
    BERGY_TRY(scan(&rows, self, without_deletes(self->scratch, task, 1),
                   (bergy_scan_options){.metadata_columns = BERGY_SCAN_POS}, err));
    const char *sql = bergy_quote_text(self->scratch,
                                       "SELECT sum(hash(CAST(%s_row AS VARCHAR))) FROM (%s) %s_row",
                                       self->prefix, rows, self->prefix);
    return bergy_engine_query_text(out, self->scratch, self->engine, sql, err);
}

/* Deletes go by position, so a copy in another order would lose the wrong rows. */
static bergy_status check_copy(const job *self, const bergy_task *original, const bergy_task *copy,
                               bergy_error *err)
{
    const char *expected;
    const char *found;
    BERGY_TRY(checksum(&expected, self, original, err));
    BERGY_TRY(checksum(&found, self, copy, err));
    if (!bergy_text_equal(expected, found))
        return bergy_fail(err, BERGY_CORRUPT, "the copy of \"%s\" does not hold its rows in order",
                          original->file.path);
    return BERGY_OK;
}

static bergy_status copy_file(bergy_task *task, const job *self, bergy_error *err)
{
    bergy_merge_place place = self->place;
    bergy_write_target target = {place.io,           place.metadata,
                                 BERGY_CONTENT_DATA, place.metadata->schema->root,
                                 task->spec,         task->file.partition};
    target.copy_name = bergy_merge_identity(self->scratch, task->file.path);
    if (self->lineage)
        target.columns = bergy_scan_type_with_lineage(self->scratch, target.columns);
    bergy_source source = {0};
    bergy_data_files written = {0};
    BERGY_TRY(select_copy(&source.sql, self, task, err));
    BERGY_TRY(bergy_engine_write(&written, place.arena, self->engine, &target, &source, err));
    if (written.count != 1)
        return bergy_fail(err, BERGY_CORRUPT, "the copy of \"%s\" is not one file",
                          task->file.path);
    bergy_task original = *task;
    task->file = written.items[0];
    return check_copy(self, &original, task, err);
}

static bergy_status copy_marked(bergy_merge_arrivals *arrivals, job *self, bergy_error *err)
{
    if (self->place.metadata->format_version >= 3) {
        BERGY_TRY(create_lineage(self, arrivals, err));
        BERGY_TRY(mark_stale(arrivals, self, err));
    }
    for (size_t i = 0; i < arrivals->files.tasks.count; i++) {
        if (arrivals->must_copy[i])
            BERGY_TRY(copy_file(&arrivals->files.tasks.items[i], self, err));
    }
    return BERGY_OK;
}

static bergy_status copy_files(bergy_merge_arrivals *arrivals, bergy_merge_engine *engine,
                               bergy_merge_place place, bergy_error *err)
{
    bergy_arena scratch;
    bergy_error ignored;
    job self = start_job(engine, place, &scratch);
    bergy_status status = copy_marked(arrivals, &self, err);
    if (self.lineage)
        bergy_engine_restore(self.engine,
                             bergy_quote_text(&scratch, "DROP TABLE IF EXISTS %I", self.lineage),
                             &ignored);
    bergy_arena_release(&scratch);
    return status;
}

bergy_merge_engine *bergy_engine_for_merge(bergy_arena *arena, bergy_engine *engine)
{
    merge_engine *self = BERGY_NEW(arena, merge_engine);
    *self = (merge_engine){
        {bergy_engine_position_reader(arena, engine), find_deleted, delete_rows, copy_files},
        engine};
    return &self->base;
}
