#include "sql/change/merge_scope.h"

#include "engine/quote.h"
#include "sql/change/merge_keys.h"
#include "sql/query/draft.h"

typedef struct scope {
    const bergy_row_change *change;
    const bergy_merge_source *source;
    bool sees_source;
    const char *visible; /* The two aliases. The source's may be NULL. */
    const char *hidden;
    bergy_phrase out;
} scope;

/* Lambdas and list comprehensions bring names of their own. */
static bool binds_names(const bergy_draft *draft)
{
    static const char *const signs[] = {"LAMBDA", "- >", "FOR", NULL};
    for (size_t at = 0; at < draft->parser.count; at++)
        if (bergy_draft_is_any(draft, at, signs))
            return true;
    return false;
}

/* Whether a column's name could start here: not a function's, type's, unit's or argument's. */
static bool starts_operand(const bergy_draft *draft, size_t at)
{
    static const char *const reserved[] = {"AND",  "AS",   "CASE", "ELSE", "END",  "FALSE",
                                           "FROM", "IN",   "IS",   "LIKE", "NOT",  "NULL",
                                           "OR",   "THEN", "TO",   "TRUE", "WHEN", NULL};
    static const char *const leads[] = {"AND",  "BETWEEN", "CASE", "ELSE", "FROM", "ILIKE", "IN",
                                        "LIKE", "NOT",     "OR",   "THEN", "WHEN", NULL};
    static const char *const before[] = {".", "::", ")", NULL};
    static const char *const after[] = {"(", ":", ":=", "=>", NULL};
    bool may_follow = bergy_draft_kind(draft, at - 1) == BERGY_TOKEN_SYMBOL
                          ? !bergy_draft_is_any(draft, at - 1, before)
                          : at == 0 || bergy_draft_is_any(draft, at - 1, leads);
    return bergy_draft_is_name(draft, at) && !bergy_draft_is_any(draft, at, reserved) &&
           may_follow && !bergy_draft_is(draft, at - 2, "EXTRACT (") &&
           !bergy_draft_is_any(draft, at + 1, after) &&
           bergy_draft_kind(draft, at + 1) != BERGY_TOKEN_STRING;
}

static bool opens_query_or_type(const bergy_draft *draft, size_t at)
{
    return bergy_draft_is(draft, at, "(") &&
           (bergy_draft_at_query(draft, at) || bergy_draft_is(draft, at - 2, "AS") ||
            bergy_draft_is(draft, at - 2, "::"));
}

static bool qualifies(const bergy_draft *draft, size_t at, const char *alias)
{
    return alias && bergy_draft_is(draft, at + 1, ".") &&
           bergy_text_equal_folded(bergy_draft_value(draft, at), alias);
}

static bergy_status add_span(scope *self, bergy_span span, bergy_error *err)
{
    bergy_arena *arena = self->change->statement->arena;
    bergy_draft draft;
    BERGY_TRY(bergy_draft_open(&draft, arena, span, err));
    size_t first = span.first;
    size_t count = binds_names(&draft) ? 0 : draft.parser.count;
    for (size_t at = 0; at < count; at++) {
        if (opens_query_or_type(&draft, at))
            at = draft.pieces[at].partner;
        if (!starts_operand(&draft, at) || qualifies(&draft, at, self->visible))
            continue;
        const char *name = bergy_draft_value(&draft, at);
        bool is_target = bergy_merge_target_column(self->change, name) != NULL;
        bool is_source = bergy_merge_source_column(self->source, name) != NULL;
        bool is_visible = self->sees_source ? is_source : is_target;
        if (!is_visible && (is_target || is_source || qualifies(&draft, at, self->hidden)))
            return bergy_draft_fail(&draft, at, err, BERGY_INVALID,
                                    "this clause has no row of the %s, so it cannot use \"%s\"",
                                    self->sees_source ? "target" : "source", name);
        if (!is_target || !is_source || !self->visible || qualifies(&draft, at, self->hidden))
            continue;
        bergy_phrase_add_span(&self->out, (bergy_span){span.parser, first, span.first + at});
        bergy_phrase_add_sql(&self->out, arena, bergy_quote_text(arena, "%I.", self->visible));
        first = span.first + at;
    }
    bergy_phrase_add_span(&self->out, (bergy_span){span.parser, first, span.end});
    return BERGY_OK;
}

bergy_status bergy_merge_scope(bergy_phrase *expression, const bergy_row_change *change,
                               const bergy_merge_source *source, bool sees_source, bergy_error *err)
{
    scope self = {change, source, sees_source, sees_source ? source->alias : change->alias,
                  sees_source ? change->alias : source->alias};
    for (size_t i = 0; i < expression->count; i++) {
        const bergy_phrase_part *part = &expression->items[i];
        if (part->sql)
            bergy_phrase_add_sql(&self.out, change->statement->arena, part->sql);
        else
            BERGY_TRY(add_span(&self, part->span, err));
    }
    *expression = self.out;
    return BERGY_OK;
}
