#include "sql/query/pivot.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/system.h"
#include "engine/quote.h"

/* The first token from `at`, outside brackets, that matches `stops` or ends the query. */
static size_t find(const bergy_draft *draft, size_t at, const char *const *stops)
{
    static const char *const ends[] = {")", "UNION", "EXCEPT", "INTERSECT", NULL};
    while (at < draft->parser.count && !bergy_draft_is_any(draft, at, stops) &&
           !bergy_draft_is_any(draft, at, ends))
        at = bergy_draft_skip(draft, at);
    return at;
}

static void mark(bergy_draft *draft, const bergy_pivot *pivot)
{
    draft->pieces[pivot->first].before = " (";
    draft->pieces[pivot->end - 1].after =
        bergy_quote_text(draft->parser.arena, ") IN %I ", pivot->type);
}

/* As the one item of a list, the subquery of an IN has a syntax tree, which shows its tables. */
static void mark_subquery(bergy_draft *draft, const bergy_pivot *pivot)
{
    draft->pieces[pivot->in].after = " (CAST(";
    draft->pieces[pivot->end - 1].after = " AS VARCHAR)) ";
}

/* With all that was put around its tokens. */
static void drop_subquery(bergy_draft *draft, const bergy_pivot *pivot)
{
    bergy_draft_replace(draft, pivot->in, pivot->end, "");
    for (size_t at = pivot->in; at < pivot->end; at++)
        draft->pieces[at].before = draft->pieces[at].after = NULL;
}

static void extract_columns(bergy_pivots *out, bergy_draft *draft, size_t keyword)
{
    static const char *const on[] = {"ON", NULL};
    static const char *const ends[] = {"IN",    ",",     "USING",  "GROUP",
                                       "ORDER", "LIMIT", "OFFSET", NULL};
    /* Any earlier ON is that of a join. */
    bergy_pivot pivot = {.keyword = keyword};
    for (size_t at = find(draft, keyword, on); bergy_draft_is(draft, at, "ON");
         at = find(draft, at + 1, on))
        pivot.on = at;
    if (!pivot.on)
        return;

    pivot.end = pivot.on;
    do {
        pivot.first = pivot.end + 1;
        pivot.in = find(draft, pivot.first, ends);
        pivot.end = find(draft, pivot.in, ends + 1);
        if (pivot.in == pivot.first ||
            (pivot.in < pivot.end && !bergy_draft_at_query(draft, pivot.in + 1)))
            continue;
        /* Random, or a query could read the values that a view's PIVOT keeps from its reader. */
        pivot.type = bergy_text_format(draft->parser.arena, "pivot_%" PRId64, bergy_random_id());
        if (pivot.in < pivot.end)
            mark_subquery(draft, &pivot);
        else
            mark(draft, &pivot);
        BERGY_PUSH(draft->parser.arena, out, pivot);
    } while (bergy_draft_is(draft, pivot.end, ","));
}

static int compare_ends(const void *a, const void *b)
{
    size_t x = ((const bergy_pivot *)a)->end;
    size_t y = ((const bergy_pivot *)b)->end;
    return (x > y) - (x < y);
}

void bergy_pivot_extract(bergy_pivots *out, bergy_draft *draft)
{
    for (size_t at = 0; at < draft->parser.count; at++) {
        if (!bergy_draft_is(draft, at, "PIVOT") || bergy_draft_is_dropped(draft, at) ||
            bergy_draft_is(draft, at - 1, ".") || bergy_draft_is(draft, at - 1, "AS"))
            continue;
        /* The standard's form, "t PIVOT (sum(x) FOR ...)", must list its values. */
        if (!bergy_draft_is(draft, at + 1, "(") || bergy_draft_at_query(draft, at + 1))
            extract_columns(out, draft, at);
    }
    /* One that another reads from comes first. */
    if (out->count > 1)
        qsort(out->items, out->count, sizeof *out->items, compare_ends);
}

/* The end of those CTEs of the WITH at `with` that are complete before `limit`, or 0. */
static size_t end_of_ctes(const bergy_draft *draft, size_t with, size_t limit)
{
    size_t end = 0;
    for (size_t at = with; at < limit; at = bergy_draft_skip(draft, at)) {
        bool is_body = bergy_draft_is(draft, at - 1, "AS (") ||
                       bergy_draft_is(draft, at - 1, "MATERIALIZED (");
        if (!is_body || draft->pieces[at].partner > limit)
            continue;
        end = draft->pieces[at].partner + 1;
        if (!bergy_draft_is(draft, end, ","))
            break;
    }
    return end;
}

/* Print "WITH ... FROM (" for each WITH clause in scope at `token`, and return their number. */
static size_t open_scopes(bergy_buffer *sql, bergy_draft *draft, size_t token)
{
    size_t count = 0;
    for (size_t at = 0; at < token;) {
        bool starts_query = at == 0 || bergy_draft_is(draft, at - 1, "(");
        size_t end =
            starts_query && bergy_draft_is(draft, at, "WITH") ? end_of_ctes(draft, at, token) : 0;
        if (end) {
            bergy_draft_print(sql, draft, at, end);
            bergy_buffer_print(sql, " FROM (");
            count++;
        }
        size_t next = bergy_draft_skip(draft, at);
        at = next > token ? at + 1 : next;
    }
    return count;
}

static void print_values_query(bergy_buffer *sql, bergy_draft *draft, const bergy_pivot *pivot)
{
    if (pivot->in < pivot->end) {
        bergy_buffer_print(sql, "SELECT CAST(#1 AS VARCHAR) FROM ");
        bergy_draft_print(sql, draft, pivot->in + 1, pivot->end);
        bergy_buffer_print(sql, " WHERE #1 IS NOT NULL");
        return;
    }
    bergy_buffer_print(sql, "SELECT DISTINCT v FROM (SELECT CAST((");
    bergy_draft_print(sql, draft, pivot->first, pivot->end);
    bergy_buffer_print(sql, ") AS VARCHAR) AS v FROM ");
    bergy_draft_print(sql, draft, pivot->keyword + 1, pivot->on);
    bergy_buffer_print(sql, ") WHERE v IS NOT NULL ORDER BY v");
}

typedef struct disposal {
    bergy_engine *engine;
    const char *sql;
} disposal;

/* If an interrupt keeps the type, it goes with the engine. */
static void drop_type(void *context)
{
    const disposal *self = context;
    bergy_error ignored;
    bergy_engine_execute(self->engine, self->sql, &ignored);
}

static void drop_later(bergy_arena *arena, bergy_engine *engine, const char *type)
{
    disposal later = {engine, bergy_quote_text(arena, "DROP TYPE IF EXISTS %I", type)};
    bergy_arena_defer(arena, drop_type, bergy_arena_copy(arena, &later, sizeof later));
}

bergy_status bergy_pivot_list_values(bergy_draft *draft, const bergy_pivots *pivots,
                                     bergy_engine *engine, const char *tables, bergy_error *err)
{
    for (size_t i = 0; i < pivots->count; i++) {
        const bergy_pivot *pivot = &pivots->items[i];
        draft->pieces[pivot->first].before = NULL;
        draft->pieces[pivot->end - 1].after = NULL;

        bergy_buffer sql = {.arena = draft->parser.arena};
        bergy_quote(&sql, "CREATE OR REPLACE TEMP TYPE %I AS ENUM (%s%s SELECT * FROM (",
                    pivot->type, *tables ? "WITH " : "", tables);
        size_t open = 2 + open_scopes(&sql, draft, pivot->keyword);
        print_values_query(&sql, draft, pivot);
        for (; open > 0; open--)
            bergy_buffer_put(&sql, ')');
        if (bergy_engine_execute(engine, bergy_buffer_text(&sql), err) != BERGY_OK)
            return bergy_draft_locate(draft, pivot->first, err);
        drop_later(draft->parser.arena, engine, pivot->type);

        if (pivot->in < pivot->end)
            drop_subquery(draft, pivot);
        mark(draft, pivot);
    }
    return BERGY_OK;
}
