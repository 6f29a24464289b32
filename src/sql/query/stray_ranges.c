#include "sql/query/stray_ranges.h"

static bool is_among(const bergy_strings *names, const bergy_draft *draft, size_t at)
{
    if (!bergy_draft_is_name(draft, at) || bergy_draft_is_dropped(draft, at))
        return false;
    for (size_t i = 0; i < names->count; i++)
        if (bergy_text_equal_folded(names->items[i], bergy_draft_value(draft, at)))
            return true;
    return false;
}

/* The name that the column at `at` is given, or NULL. */
static const char *alias_at(const bergy_draft *draft, size_t at)
{
    static const char *const item_ends[] = {",", "FROM", NULL};
    bool has_as = bergy_draft_is(draft, at + 1, "AS");
    size_t name = at + 1 + has_as;
    if (!bergy_draft_is_name(draft, name) || bergy_draft_is(draft, name, "FROM"))
        return NULL;
    bool is_last = has_as && name + 1 == draft->parser.count;
    bool is_replaced =
        has_as && !bergy_draft_is(draft, at - 2, "CAST (") && bergy_draft_is(draft, name + 1, ")");
    if (is_last || is_replaced || bergy_draft_is_any(draft, name + 1, item_ends))
        return bergy_draft_value(draft, name);
    return NULL;
}

/* A range that was placed has had its operator replaced. */
static bool is_order(const bergy_draft *draft, size_t at)
{
    static const char *const operators[] = {"<", ">", "BETWEEN", NULL};
    return bergy_draft_is_any(draft, at, operators) && !draft->pieces[at].text &&
           !bergy_draft_is(draft, at, "< >") && !bergy_draft_is(draft, at - 1, "< >");
}

static bool is_in_range(const bergy_draft *draft, size_t at)
{
    size_t first = at;
    while (bergy_draft_is(draft, first - 1, "."))
        first -= 2;
    size_t before = first - 1 - bergy_draft_is(draft, first - 1, "=");
    size_t after = at + 1 + bergy_draft_is(draft, at + 1, "NOT");
    return is_order(draft, after) || is_order(draft, before);
}

/* `own` gets the names in the logs that the query reads itself. */
static void gather(bergy_strings *own, bergy_query *query)
{
    bergy_arena *arena = query->statement->arena;
    for (size_t i = 0; i < query->references.count; i++) {
        const bergy_reference *reference = &query->references.items[i];
        if (reference->kind == BERGY_REFERENCE_VIEW) {
            const bergy_strings *inner = &reference->view_query->snapshot_columns;
            for (size_t k = 0; k < inner->count; k++)
                BERGY_PUSH(arena, &query->snapshot_columns, inner->items[k]);
        } else if (reference->kind == BERGY_REFERENCE_FEED && !reference->feed->stream) {
            BERGY_PUSH(arena, own, BERGY_FEED_SNAPSHOT_COLUMN);
            if (reference->feed->has_short_column)
                BERGY_PUSH(arena, own, BERGY_FEED_SHORT_SNAPSHOT_COLUMN);
        }
    }
}

/* An outer SELECT comes first in the text, so one pass may not find every alias of an alias. */
static bool add_aliases(bergy_query *query, const bergy_strings *own)
{
    const bergy_draft *draft = &query->draft;
    bergy_strings *names = &query->snapshot_columns;
    size_t count = names->count;
    for (size_t at = 0; at < draft->parser.count; at++) {
        bool is_column = is_among(own, draft, at) || is_among(names, draft, at);
        const char *alias = is_column ? alias_at(draft, at) : NULL;
        size_t alias_token = at + 1 + bergy_draft_is(draft, at + 1, "AS");
        if (alias && !is_among(names, draft, alias_token))
            BERGY_PUSH(query->statement->arena, names, alias);
    }
    return names->count > count;
}

bergy_status bergy_stray_ranges_refuse(bergy_query *query, bergy_error *err)
{
    const bergy_draft *draft = &query->draft;
    bergy_strings *names = &query->snapshot_columns;
    bergy_strings own = {0};
    gather(&own, query);
    if (own.count == 0 && names->count == 0)
        return BERGY_OK;
    while (add_aliases(query, &own))
        continue;
    for (size_t at = 0; at < draft->parser.count; at++)
        if (is_among(names, draft, at) && is_in_range(draft, at))
            return bergy_draft_fail(draft, at, err, BERGY_UNSUPPORTED,
                                    "\"%s\" holds snapshot ids, which have no order here; put the "
                                    "range on the change feed itself, or use _change_ordinal",
                                    bergy_draft_value(draft, at));
    for (size_t i = 0; i < own.count; i++)
        BERGY_PUSH(query->statement->arena, names, own.items[i]);
    return BERGY_OK;
}
