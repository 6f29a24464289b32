#include "sql/stream/feed.h"

#include "engine/quote.h"
#include "format/evaluator.h"
#include "table/diff.h"

/* The feed's own columns, in order. A stream has only the first. */
enum {
    CHANGE_TYPE,
    CHANGE_ORDINAL,
    COMMIT_SNAPSHOT,
    SHORT_SNAPSHOT,
};

/* The ids are those that the specification reserves, but for the last, which no field has. */
static const struct {
    int32_t id;
    const char *name;
    bergy_type_kind kind;
} own_columns[] = {
    {2147483543, "_change_type", BERGY_TYPE_STRING},
    {2147483542, "_change_ordinal", BERGY_TYPE_INT},
    {2147483541, BERGY_FEED_SNAPSHOT_COLUMN, BERGY_TYPE_LONG},
    {2147483448, BERGY_FEED_SHORT_SNAPSHOT_COLUMN, BERGY_TYPE_LONG},
};

static size_t own_column_count(const bergy_feed *feed)
{
    if (feed->stream)
        return CHANGE_TYPE + 1;
    return feed->has_short_column ? SHORT_SNAPSHOT + 1 : COMMIT_SNAPSHOT + 1;
}

static bergy_status keep(bergy_feed **out, bergy_arena *arena, const bergy_feed *feed,
                         bergy_error *err)
{
    for (size_t i = 0; i < own_column_count(feed); i++) {
        if (bergy_type_field_named(feed->metadata->schema->root, own_columns[i].name))
            return bergy_fail(err, BERGY_UNSUPPORTED,
                              "cannot read the changes of a table that has a column \"%s\"",
                              own_columns[i].name);
    }
    *out = bergy_arena_copy(arena, feed, sizeof *feed);
    return BERGY_OK;
}

bergy_status bergy_feed_open_log(bergy_feed **out, bergy_statement *statement,
                                 const bergy_metadata *metadata, const bergy_snapshot *from,
                                 const bergy_snapshot *to, bergy_error *err)
{
    bergy_feed feed = {statement->txn, metadata, to};
    BERGY_TRY(bergy_descent_commits(&feed.stretches, statement->arena, metadata, from, to, err));
    return keep(out, statement->arena, &feed, err);
}

/* An insert counts even if a later commit removes the row, so each commit is read alone. */
static bool reads_each_commit(const bergy_stream *stream)
{
    return !stream || (stream->options.is_append_only && !stream->options.has_initial_rows);
}

static bergy_stretches stretches_of(bergy_arena *arena, const bergy_stream *stream)
{
    if (!reads_each_commit(stream))
        return bergy_descent_net(arena, stream->table, stream->offset, stream->head);
    bergy_stretches all = bergy_descent_unseen(arena, stream->table, stream->offset, stream->head);
    bergy_stretches kept = {0};
    for (size_t i = 0; i < all.count; i++) {
        bergy_stretch commit = all.items[i];
        bool only_deletes = commit.from && commit.to->parent_id == commit.from->id &&
                            commit.to->operation &&
                            bergy_text_equal(commit.to->operation, "delete");
        if (!only_deletes)
            BERGY_PUSH(arena, &kept, commit);
    }
    return kept;
}

bergy_status bergy_feed_open_stream(bergy_feed **out, bergy_statement *statement,
                                    const bergy_object *object, bergy_error *err)
{
    bergy_stream *stream = BERGY_NEW(statement->arena, bergy_stream);
    BERGY_TRY(bergy_stream_open(stream, statement->txn, object, err));
    BERGY_TRY(bergy_stream_check(stream, statement->arena, err));
    /* Or whoever once could read a table would keep that right by owning a stream on it. */
    BERGY_TRY(bergy_access_check(statement->access,
                                 BERGY_ON_OBJECT(statement->txn, stream->table_object),
                                 BERGY_MAY_SELECT, err));
    bergy_feed feed = {statement->txn, stream->table, stream->head, stream,
                       stretches_of(statement->arena, stream)};
    return keep(out, statement->arena, &feed, err);
}

const bergy_schema *bergy_feed_schema(bergy_arena *arena, const bergy_feed *feed)
{
    const bergy_type *root = feed->metadata->schema->root;
    BERGY_VECTOR(bergy_field) fields = {0};
    for (size_t i = 0; i < root->field_count; i++)
        BERGY_PUSH(arena, &fields, root->fields[i]);
    for (size_t i = 0; i < own_column_count(feed); i++)
        BERGY_PUSH(arena, &fields,
                   (bergy_field){own_columns[i].id, own_columns[i].name,
                                 bergy_type_of(own_columns[i].kind)});
    bergy_schema *schema = BERGY_NEW(arena, bergy_schema);
    schema->root = bergy_type_nested(arena, BERGY_TYPE_STRUCT, fields.items, fields.count);
    return schema;
}

static bergy_column_stats constant_column(bergy_arena *arena, size_t column, int64_t integer)
{
    bergy_buffer bound = {.arena = arena};
    bergy_value_encode(&bound, bergy_type_of(own_columns[column].kind),
                       &(bergy_value){.integer = integer});
    return (bergy_column_stats){
        .field_id = own_columns[column].id,
        .value_count = 1,
        .lower_bound = bergy_buffer_bytes(&bound),
        .upper_bound = bergy_buffer_bytes(&bound),
    };
}

/* A commit is judged as a file would be whose statistics show its ordinal and id. */
static bool may_match(const bergy_evaluator *evaluator, bergy_arena *arena, size_t ordinal,
                      int64_t snapshot_id)
{
    bergy_column_stats stats[] = {
        constant_column(arena, SHORT_SNAPSHOT, snapshot_id),
        constant_column(arena, COMMIT_SNAPSHOT, snapshot_id),
        constant_column(arena, CHANGE_ORDINAL, (int64_t)ordinal),
    };
    bergy_data_file file = bergy_data_file_blank();
    file.record_count = 1;
    file.stats = stats;
    file.stats_count = BERGY_COUNT(stats);
    return bergy_file_may_match(evaluator, &file);
}

typedef BERGY_VECTOR(bergy_diff_step) diff_steps;

static diff_steps choose_steps(bergy_arena *arena, const bergy_feed *feed,
                               const bergy_expression *filter)
{
    static const bergy_spec unpartitioned;
    const bergy_stretches *all = &feed->stretches;
    diff_steps steps = {0};
    if (!reads_each_commit(feed->stream)) {
        BERGY_PUSH(arena, &steps, (bergy_diff_step){all->items, all->count});
        return steps;
    }
    const bergy_evaluator *evaluator =
        filter ? bergy_evaluator_new(arena, filter, &unpartitioned) : NULL;
    for (size_t i = 0; i < all->count; i++) {
        if (!evaluator || may_match(evaluator, arena, i, all->items[i].to->id))
            BERGY_PUSH(arena, &steps, (bergy_diff_step){&all->items[i], 1});
    }
    return steps;
}

static void print_commit_columns(bergy_buffer *sql, const bergy_feed *feed, const diff_steps *steps)
{
    for (size_t column = CHANGE_ORDINAL; column < own_column_count(feed); column++) {
        bergy_quote(sql, ", CAST([");
        for (size_t i = 0; i < steps->count; i++) {
            const bergy_stretch *commit = steps->items[i].stretches;
            int64_t ordinal = commit - feed->stretches.items;
            bergy_quote(sql, "%s%D", i ? ", " : "",
                        column == CHANGE_ORDINAL ? ordinal : commit->to->id);
        }
        bergy_quote(sql, "] AS %T[])[r.step + 1] AS %I", bergy_type_of(own_columns[column].kind),
                    own_columns[column].name);
    }
}

bergy_status bergy_feed_render(const char **out, bergy_feed *feed, bergy_statement *statement,
                               const bergy_expression *filter, bergy_error *err)
{
    bergy_arena *arena = statement->arena;
    const bergy_schema *schema = feed->metadata->schema;
    diff_steps steps = choose_steps(arena, feed, filter);
    feed->stretches_read = reads_each_commit(feed->stream) ? steps.count : feed->stretches.count;
    bergy_row_diff request = {
        bergy_txn_io(feed->txn), feed->metadata, schema, steps.items, steps.count,
        feed->stream != NULL};
    bergy_engine *engine;
    const char *rows;
    BERGY_TRY(bergy_statement_engine(&engine, statement, err));
    BERGY_TRY(bergy_engine_row_diff(&rows, &feed->report, arena, engine, &request, err));

    bergy_buffer sql = {.arena = arena};
    bergy_quote(&sql, "SELECT ");
    for (size_t i = 0; i < schema->root->field_count; i++)
        bergy_quote(&sql, "r.c%z AS %I, ", i, bergy_type_sql_field_name(arena, schema->root, i));
    bergy_quote(&sql, "r.kind AS %I", own_columns[CHANGE_TYPE].name);
    print_commit_columns(&sql, feed, &steps);
    bergy_quote(&sql, " FROM (%s) AS r", rows);
    if (feed->stream && feed->stream->options.is_append_only)
        bergy_quote(&sql, " WHERE r.kind = 'INSERT'");
    *out = bergy_buffer_text(&sql);
    return BERGY_OK;
}

bergy_status bergy_feed_may_have_rows(bool *out, bergy_statement *statement,
                                      const bergy_stream *stream, bergy_error *err)
{
    bergy_stretches stretches = stretches_of(statement->arena, stream);
    *out = false;
    for (size_t i = 0; i < stretches.count && !*out; i++) {
        bergy_diff diff;
        BERGY_TRY(bergy_diff_files(&diff, statement->arena, bergy_txn_io(statement->txn),
                                   (bergy_diff_state){stream->table, stretches.items[i].from},
                                   (bergy_diff_state){stream->table, stretches.items[i].to}, 0,
                                   err));
        *out = diff.files.count > 0;
    }
    return BERGY_OK;
}
