/* SHOW DIFF: the objects that differ between two states of the catalog. */
#include "catalog/history.h"
#include "engine/quote.h"
#include "engine/scan.h"
#include "format/aspect.h"
#include "sql/refs/statements.h"
#include "sql/refs/syntax.h"
#include "table/plan.h"

typedef struct side {
    const bergy_object *object;  /* Or NULL. */
    const bergy_metadata *table; /* Or NULL. */
    int64_t rows;                /* Or BERGY_ABSENT. */
} side;

static bergy_status count_live_rows(int64_t *out, bergy_statement *statement, bergy_arena *scratch,
                                    const bergy_metadata *table, bergy_error *err)
{
    bergy_io *io = bergy_txn_io(statement->txn);
    bergy_plan plan;
    BERGY_TRY(bergy_plan_stream(&plan, io, table, table->current_snapshot, NULL, NULL, NULL, err));
    *out = plan.record_count;
    if (plan.delete_files == 0)
        return BERGY_OK;

    bergy_engine *engine;
    bergy_scan_options options = {.metadata = table};
    const char *rows;
    const char *count;
    BERGY_TRY(bergy_statement_engine(&engine, statement, err));
    BERGY_TRY(bergy_plan_scan(&plan, scratch, io, table, table->current_snapshot, NULL, err));
    BERGY_TRY(bergy_engine_scan(&rows, scratch, engine, io, table->schema, &plan, &options, err));
    BERGY_TRY(bergy_engine_query_text(&count, scratch, engine,
                                      bergy_quote_text(scratch, "SELECT count(*) FROM (%s)", rows),
                                      err));
    if (!count || !bergy_text_to_int64(out, count))
        return bergy_fail(err, BERGY_CORRUPT, "the rows could not be counted");
    return BERGY_OK;
}

static bergy_status read_side(side *out, bergy_statement *statement, bergy_arena *scratch,
                              const bergy_object *object, bergy_error *err)
{
    *out = (side){object, .rows = BERGY_ABSENT};
    if (!object || object->kind != BERGY_OBJECT_TABLE)
        return BERGY_OK;
    BERGY_TRY(bergy_history_load_table(&out->table, statement->catalog, scratch, object, err));
    /* A count would take in the rows that a filter hides. */
    if (!bergy_access_is_administrator(statement->access))
        return BERGY_OK;
    if (count_live_rows(&out->rows, statement, scratch, out->table, err) != BERGY_OK)
        return bergy_wrap(err, "reading \"%s\"", bergy_name_text(scratch, object->name));
    return BERGY_OK;
}

static const char *describe(bergy_arena *arena, const side *before, const side *after)
{
    bergy_strings words = {0};
    if (!before->object || !after->object)
        return after->object ? "added" : "dropped";
    if (!bergy_name_equal(before->object->name, after->object->name))
        BERGY_PUSH(arena, &words,
                   bergy_text_format(arena, "renamed from %s",
                                     bergy_name_text(arena, before->object->name)));
    bergy_object renamed = *before->object;
    renamed.name = after->object->name;
    if (bergy_object_equal(&renamed, after->object))
        return bergy_text_join(arena, words.items, words.count, ", ");
    if (after->table) {
        unsigned aspects = bergy_aspects_differing(before->table, after->table);
        BERGY_PUSH(arena, &words, aspects ? bergy_aspects_text(arena, aspects) : "history");
    } else {
        BERGY_PUSH(arena, &words,
                   after->object->kind == BERGY_OBJECT_NAMESPACE ? "properties" : "definition");
    }
    return bergy_text_join(arena, words.items, words.count, ", ");
}

static bergy_status add_change(bergy_values *values, bergy_statement *statement,
                               bergy_arena *scratch, bergy_object_change change, bergy_error *err)
{
    const bergy_object *subject = bergy_object_change_subject(change);
    side before;
    side after;
    BERGY_TRY(bergy_statement_check_cancelled(statement, err));
    BERGY_TRY(read_side(&before, statement, scratch, change.before, err));
    BERGY_TRY(read_side(&after, statement, scratch, change.after, err));
    bergy_cell cells[] = {
        bergy_cell_text(bergy_object_kind_name(subject->kind)),
        bergy_cell_text(bergy_name_text(values->arena, subject->name)),
        bergy_cell_text(describe(values->arena, &before, &after)),
        bergy_cell_optional(before.rows),
        bergy_cell_optional(after.rows),
    };
    bergy_values_add(values, cells);
    return BERGY_OK;
}

static bergy_values *start_values(bergy_arena *arena)
{
    const bergy_type *text = bergy_type_of(BERGY_TYPE_STRING);
    const bergy_type *count = bergy_type_of(BERGY_TYPE_LONG);
    const bergy_field columns[] = {
        {.name = "kind", .type = text},        {.name = "name", .type = text},
        {.name = "change", .type = text},      {.name = "rows_before", .type = count},
        {.name = "rows_after", .type = count},
    };
    return bergy_values_new(arena, columns, BERGY_COUNT(columns));
}

static bergy_status parse(bergy_revision *from, bergy_revision *to, bergy_statement *statement,
                          bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    parser->at += 2;
    bergy_parser_accept(parser, "FROM");
    BERGY_TRY(bergy_sql_parse_revision(from, statement, err));
    if (bergy_parser_accept(parser, "TO"))
        BERGY_TRY(bergy_sql_parse_revision(to, statement, err));
    else
        BERGY_TRY(bergy_sql_session_revision(to, statement, err));
    return bergy_sql_expect_catalog_end(statement, err);
}

/* Whether the caller may see the object where that commit has it. One that is absent may be seen.
 */
static bergy_status is_seen(bool *out, bergy_statement *statement, const bergy_commit *commit,
                            const bergy_object *object, bergy_error *err)
{
    bergy_txn *txn;
    *out = true;
    if (!object || bergy_access_is_administrator(statement->access))
        return BERGY_OK;
    BERGY_TRY(
        bergy_txn_begin(&txn, statement->catalog, &(bergy_txn_options){.commit = commit->id}, err));
    bergy_status status = bergy_access_decide(out, statement->access, BERGY_ON_OBJECT(txn, object),
                                              BERGY_MAY_SEE, err);
    bergy_txn_free(txn);
    return status;
}

bergy_status bergy_sql_show_diff(bergy_statement *statement, bergy_error *err)
{
    bergy_revision from;
    bergy_revision to;
    bergy_object_changes changes;
    BERGY_TRY(parse(&from, &to, statement, err));
    BERGY_TRY(bergy_history_diff(&changes, statement->catalog, statement->arena, &from.commit,
                                 &to.commit, err));
    bergy_values *values = start_values(statement->arena);
    for (size_t i = 0; i < changes.count; i++) {
        bool is_shown;
        BERGY_TRY(is_seen(&is_shown, statement, &from.commit, changes.items[i].before, err));
        if (is_shown)
            BERGY_TRY(is_seen(&is_shown, statement, &to.commit, changes.items[i].after, err));
        if (!is_shown || bergy_object_change_is_implicit(changes.items[i]))
            continue;
        bergy_arena scratch;
        bergy_arena_init(&scratch);
        bergy_status status = add_change(values, statement, &scratch, changes.items[i], err);
        bergy_arena_release(&scratch);
        BERGY_TRY(status);
    }
    bergy_statement_return(statement, values);
    return BERGY_OK;
}
