#include "sql/query/prune.h"

#include "engine/probe.h"
#include "engine/quote.h"
#include "sql/query/clock.h"
#include "sql/query/state.h"

/* A query and the views under it. */
typedef struct survey {
    BERGY_VECTOR(bergy_reference *) relations; /* Those that take a stand-in. */
    bool has_snapshot;
    bool may_narrow;
    bool forbids_probe;
} survey;

/* Whether it has a condition, or picks columns. */
static bool may_narrow(const bergy_draft *draft)
{
    static const char *const words[] = {"WHERE", "ON", "HAVING", "QUALIFY", NULL};
    for (size_t at = 0; at < draft->parser.count; at++) {
        if (bergy_draft_kind(draft, at) != BERGY_TOKEN_WORD)
            continue;
        if (bergy_draft_is_any(draft, at, words) ||
            (bergy_draft_is(draft, at, "SELECT") && !bergy_draft_is(draft, at + 1, "* FROM")))
            return true;
    }
    return false;
}

/* DuckDB cannot print a plan that reads CSV or JSON, and planning would use up a pipe. */
static bool calls_text_reader(const bergy_draft *draft)
{
    for (size_t at = 0; at < draft->parser.count; at++) {
        if (!bergy_draft_is_name(draft, at) || !bergy_draft_is(draft, at + 1, "("))
            continue;
        const char *name = bergy_text_lower(draft->parser.arena, bergy_draft_value(draft, at));
        if (bergy_text_starts_with(name, "read_") && !bergy_text_equal(name, "read_parquet"))
            return true;
    }
    return false;
}

static bool is_text_file(bergy_arena *arena, const bergy_reference *file)
{
    return !bergy_text_ends_with(bergy_text_lower(arena, bergy_name_last(file->name)), "parquet");
}

static void add_query(survey *found, bergy_query *query)
{
    const bergy_draft *draft = &query->draft;
    found->may_narrow |= may_narrow(draft);
    /* A PIVOT takes its columns from rows, which stand-ins do not have. */
    found->forbids_probe |=
        query->pivots.count > 0 || !bergy_clock_is_repeatable(draft) || calls_text_reader(draft);
    for (size_t i = 0; i < query->references.count; i++) {
        bergy_reference *reference = &query->references.items[i];
        if (reference->kind == BERGY_REFERENCE_VIEW)
            add_query(found, reference->view_query);
        else if (reference->kind != BERGY_REFERENCE_FILE)
            BERGY_PUSH(query->statement->arena, &found->relations, reference);
        else
            found->forbids_probe |= is_text_file(query->statement->arena, reference);
        found->has_snapshot |=
            reference->kind == BERGY_REFERENCE_TABLE && reference->table.snapshot;
        found->may_narrow |= reference->screen != NULL;
        found->has_snapshot |= reference->feed && !reference->feed->stream;
    }
}

static bergy_status narrow(bergy_reference *table, const bergy_probe *asked,
                           bergy_statement *statement, bergy_error *err)
{
    const bergy_type *row = table->table.schema->root;
    int32_t *ids = BERGY_NEW_ARRAY(statement->arena, int32_t, row->field_count);
    table->filter = asked->filter;
    table->is_exact = asked->is_exact && !table->screen;
    table->column_ids = ids;
    table->column_id_count = 0;
    for (size_t i = 0; i < row->field_count; i++)
        if (asked->needs_column[i])
            ids[table->column_id_count++] = row->fields[i].id;
    if (table->column_id_count > 0 || table->metadata_columns || table->subject_prefix)
        return BERGY_OK;
    /* Only the number of rows matters. */
    BERGY_TRY(bergy_reference_count(table, statement, err));
    if (table->is_counted)
        table->stand_in = bergy_blank_rows_sql(statement->arena, row, table->plan.record_count);
    return BERGY_OK;
}

static bergy_status probe(const survey *found, bergy_query *query, bergy_error *err)
{
    bergy_arena *arena = query->statement->arena;
    size_t count = found->relations.count;
    bergy_probe *probes = BERGY_NEW_ARRAY(arena, bergy_probe, count);
    for (size_t i = 0; i < count; i++) {
        bergy_reference *reference = found->relations.items[i];
        BERGY_TRY(bergy_reference_stand_in(reference, query->statement, i, err));
        probes[i].is_joined = reference->is_joined;
        if (reference->kind == BERGY_REFERENCE_TABLE)
            probes[i].schema = reference->table.schema;
        else if (reference->feed && !reference->feed->stream)
            probes[i].schema = bergy_feed_schema(arena, reference->feed);
    }
    BERGY_TRY(bergy_query_print(query, err));
    BERGY_TRY(bergy_probe_run(probes, count, arena, query->engine, query->sql, err));
    for (size_t i = 0; i < count; i++) {
        found->relations.items[i]->stand_in = NULL;
        found->relations.items[i]->is_probed = false;
        if (found->relations.items[i]->feed && probes[i].schema)
            found->relations.items[i]->filter = probes[i].filter;
        else if (probes[i].schema)
            BERGY_TRY(narrow(found->relations.items[i], &probes[i], query->statement, err));
    }
    return BERGY_OK;
}

#define COUNT_END 5 /* The tokens of "SELECT count(*)". */

/* Whether it is "SELECT count(*) [[AS] name] FROM table [AS OF ...] [[AS] alias]" and no more. */
static bool only_counts(const bergy_query *query)
{
    const bergy_draft *draft = &query->draft;
    if (query->references.count != 1 || query->references.items[0].kind != BERGY_REFERENCE_TABLE ||
        !(bergy_draft_is(draft, 0, "SELECT count ( * )") ||
          bergy_draft_is(draft, 0, "SELECT count ( 1 )")))
        return false;
    const bergy_mention *mention = &query->references.items[0].mention;
    size_t from = COUNT_END + bergy_draft_is(draft, COUNT_END, "AS");
    from += !bergy_draft_is(draft, from, "FROM") && bergy_draft_is_name(draft, from);
    size_t rest = 0;
    for (size_t at = mention->end; at < draft->parser.count; at++)
        rest += !bergy_draft_is_dropped(draft, at) && !bergy_draft_is(draft, at, "AS");
    return bergy_draft_is(draft, from, "FROM") && mention->first == from + 1 &&
           rest == mention->has_alias;
}

static bergy_status count_rows(bergy_query *query, bergy_error *err)
{
    bergy_reference *table = &query->references.items[0];
    bergy_draft *draft = &query->draft;
    static const int32_t no_columns[1];
    table->column_ids = no_columns;
    BERGY_TRY(bergy_reference_count(table, query->statement, err));
    if (!table->is_counted)
        return BERGY_OK;
    table->stand_in = "SELECT 1";
    bergy_buffer sql = {.arena = query->statement->arena};
    bergy_quote(&sql, "CAST(%D AS BIGINT)", table->plan.record_count);
    if (bergy_draft_is(draft, COUNT_END, "FROM"))
        bergy_quote(&sql, " AS %I", bergy_draft_is(draft, 3, "*") ? "count_star()" : "count(1)");
    bergy_draft_replace(draft, 1, COUNT_END, bergy_buffer_text(&sql));
    return BERGY_OK;
}

bergy_status bergy_query_prune(bergy_query *query, bergy_error *err)
{
    /* The commonest count needs no probe, and takes no time for each row. */
    if (only_counts(query) && !query->references.items[0].screen)
        return count_rows(query, err);
    survey found = {0};
    if (query->references.count > 0)
        add_query(&found, query);
    if (!found.has_snapshot || !found.may_narrow || found.forbids_probe)
        return BERGY_OK;
    return probe(&found, query, err);
}
