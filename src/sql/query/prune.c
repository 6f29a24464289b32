#include "sql/query/prune.h"

#include "engine/probe.h"
#include "engine/quote.h"
#include "sql/query/clock.h"
#include "sql/query/state.h"

/* A query and the views under it. */
typedef struct survey {
    BERGY_VECTOR(bergy_reference *) relations; /* Those that take a stand-in. */
    bool has_snapshot;
    bool has_condition;
    bool forbids_probe;
} survey;

static bool has_condition(const bergy_draft *draft)
{
    static const char *const words[] = {"WHERE", "ON", "HAVING", "QUALIFY", NULL};
    for (size_t at = 0; at < draft->parser.count; at++)
        if (bergy_draft_kind(draft, at) == BERGY_TOKEN_WORD && bergy_draft_is_any(draft, at, words))
            return true;
    return false;
}

/* DuckDB cannot print a plan that reads these, and would open them to no purpose. */
static bool reads_text_file(const bergy_draft *draft)
{
    static const char *const calls[] = {"read_csv (",       "read_csv_auto (", "read_json (",
                                        "read_json_auto (", "read_ndjson (",   NULL};
    for (size_t at = 0; at < draft->parser.count; at++)
        if (bergy_draft_kind(draft, at) == BERGY_TOKEN_WORD && bergy_draft_is_any(draft, at, calls))
            return true;
    return false;
}

static void add_query(survey *found, bergy_query *query)
{
    const bergy_draft *draft = &query->draft;
    found->has_condition |= has_condition(draft);
    /* A PIVOT takes its columns from rows, which stand-ins do not have. */
    found->forbids_probe |=
        query->pivots.count > 0 || !bergy_clock_is_repeatable(draft) || reads_text_file(draft);
    for (size_t i = 0; i < query->references.count; i++) {
        bergy_reference *reference = &query->references.items[i];
        if (reference->kind == BERGY_REFERENCE_VIEW)
            add_query(found, reference->view_query);
        else if (reference->kind != BERGY_REFERENCE_FILE)
            BERGY_PUSH(query->statement->arena, &found->relations, reference);
        found->has_snapshot |=
            reference->kind == BERGY_REFERENCE_TABLE && reference->table.snapshot;
    }
}

static bergy_status probe(const survey *found, bergy_query *query, bergy_error *err)
{
    bergy_arena *arena = query->statement->arena;
    size_t count = found->relations.count;
    bergy_probe *probes = BERGY_NEW_ARRAY(arena, bergy_probe, count);
    for (size_t i = 0; i < count; i++) {
        bergy_reference *reference = found->relations.items[i];
        BERGY_TRY(bergy_reference_stand_in(reference, query->statement, i, err));
        if (reference->kind == BERGY_REFERENCE_TABLE)
            probes[i].schema = reference->table.schema;
    }
    BERGY_TRY(bergy_query_print(query, err));
    BERGY_TRY(bergy_probe_run(probes, count, arena, query->engine, query->sql, err));
    for (size_t i = 0; i < count; i++) {
        found->relations.items[i]->stand_in = NULL;
        found->relations.items[i]->filter = probes[i].filter;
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
    BERGY_TRY(bergy_reference_count(table, query->statement, err));
    if (!table->is_counted)
        return BERGY_OK;
    bergy_buffer sql = {.arena = query->statement->arena};
    bergy_quote(&sql, "CAST(%D AS BIGINT)", table->plan.record_count);
    if (bergy_draft_is(draft, COUNT_END, "FROM"))
        bergy_quote(&sql, " AS %I", bergy_draft_is(draft, 3, "*") ? "count_star()" : "count(1)");
    bergy_draft_replace(draft, 1, COUNT_END, bergy_buffer_text(&sql));
    return BERGY_OK;
}

bergy_status bergy_query_prune(bergy_query *query, bergy_error *err)
{
    if (only_counts(query))
        return count_rows(query, err);
    survey found = {0};
    if (query->references.count > 0)
        add_query(&found, query);
    if (!found.has_snapshot || !found.has_condition || found.forbids_probe)
        return BERGY_OK;
    return probe(&found, query, err);
}
