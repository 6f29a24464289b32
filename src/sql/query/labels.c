#include "sql/query/labels.h"

#include "engine/quote.h"
#include "sql/names.h"

/* The first token of the dotted name that the token `at` is a part of. */
static size_t start_of_name(const bergy_draft *draft, size_t at)
{
    while (bergy_draft_is(draft, at - 1, ".") && bergy_draft_is_name(draft, at - 2))
        at -= 2;
    return at;
}

void bergy_labels_prepare(bergy_draft *draft)
{
    for (size_t at = 2; at < draft->parser.count; at++)
        if (bergy_draft_is(draft, at + 1, ". *") && start_of_name(draft, at) < at)
            bergy_draft_replace(draft, start_of_name(draft, at), at, "");
}

static bool ends_with(bergy_name name, bergy_name end)
{
    if (end.count == 0 || end.count > name.count)
        return false;
    for (size_t i = 1; i <= end.count; i++)
        if (!bergy_text_equal_folded(name.parts[name.count - i], end.parts[end.count - i]))
            return false;
    return true;
}

static bool is_called(const bergy_reference *reference, const bergy_statement *statement,
                      bergy_name qualifier)
{
    if (reference->mention.has_alias || reference->kind == BERGY_REFERENCE_FILE)
        return false;
    bergy_name inside = bergy_names_in_catalog(statement, qualifier);
    return ends_with(reference->mention.name, qualifier) || ends_with(reference->name, qualifier) ||
           (inside.count == reference->name.count && ends_with(reference->name, inside));
}

/* A column whose first `count` parts, two at least, name a reference. */
typedef struct qualified {
    size_t first;
    size_t count;
    const bergy_reference *reference;
} qualified;

static bergy_status find_qualifier(qualified *out, const bergy_references *references,
                                   const bergy_draft *draft, const bergy_statement *statement,
                                   bergy_error *err)
{
    bergy_strings parts = {0};
    for (size_t at = out->first; bergy_draft_is(draft, at + 1, "."); at += 2)
        BERGY_PUSH(statement->arena, &parts, bergy_draft_value(draft, at));

    /* What was cut from before a star must all name a table. */
    bool was_cut = bergy_draft_is_dropped(draft, out->first);
    bergy_name whole = {parts.items, parts.count};
    for (size_t count = parts.count; count >= (was_cut ? parts.count : 2); count--) {
        bergy_name qualifier = {parts.items, count};
        for (size_t i = 0; i < references->count; i++) {
            const bergy_reference *reference = &references->items[i];
            if (!is_called(reference, statement, qualifier))
                continue;
            if (out->reference && !bergy_name_equal(out->reference->name, reference->name))
                return bergy_draft_fail(draft, out->first, err, BERGY_INVALID,
                                        "\"%s\" names several tables; give them aliases",
                                        bergy_name_text(statement->arena, qualifier));
            *out = (qualified){out->first, count, reference};
        }
        if (out->reference)
            return BERGY_OK;
    }
    if (was_cut)
        return bergy_draft_fail(draft, out->first, err, BERGY_NOT_FOUND,
                                "the query has no table \"%s\"",
                                bergy_name_text(statement->arena, whole));
    return BERGY_OK;
}

static bool holds(const bergy_strings *names, const char *name)
{
    for (size_t i = 0; i < names->count; i++)
        if (bergy_text_equal_folded(names->items[i], name))
            return true;
    return false;
}

static const char *label_of(const bergy_reference *reference)
{
    return bergy_name_last(reference->mention.name);
}

/*
 * Where `a.t.c` stands beside another `t`, cutting it to `t.c` could read the wrong table. Then
 * every table called `t` goes by its full name, so that a bare `t.c` fails rather than guess.
 */
static void tell_apart(bergy_references *references, const bergy_outline *outline,
                       const bergy_reference *target, bergy_arena *arena)
{
    const char *label = label_of(target);
    bool clashes = holds(&outline->aliases, label) || holds(&outline->ctes, label);
    for (size_t i = 0; i < references->count; i++) {
        const bergy_reference *other = &references->items[i];
        clashes |= !other->mention.has_alias && bergy_text_equal_folded(label_of(other), label) &&
                   !bergy_name_equal(other->name, target->name);
    }
    for (size_t i = 0; clashes && i < references->count; i++)
        if (bergy_text_equal_folded(label_of(&references->items[i]), label))
            references->items[i].alias = bergy_name_text(arena, references->items[i].name);
}

static bergy_status requalify_columns(bergy_references *references, bergy_draft *draft,
                                      const bergy_outline *outline,
                                      const bergy_statement *statement, bergy_error *err)
{
    for (size_t i = 0; i < outline->columns.count; i++) {
        qualified column = {.first = start_of_name(draft, outline->columns.items[i])};
        BERGY_TRY(find_qualifier(&column, references, draft, statement, err));
        if (!column.reference)
            continue;
        tell_apart(references, outline, column.reference, statement->arena);
        bergy_draft_replace(draft, column.first, column.first + 2 * column.count - 1,
                            bergy_quote_text(statement->arena, "%I", column.reference->alias));
    }
    return BERGY_OK;
}

static bool take(bergy_map *taken, const char *name)
{
    return bergy_map_put(taken, bergy_bytes_of(bergy_text_lower(taken->arena, name)), NULL);
}

/* DuckDB names a subquery's column after its text, so the CTE's name stays close to the table's. */
static void point_at_cte(bergy_reference *reference, bergy_draft *draft, bergy_map *taken)
{
    bergy_arena *arena = taken->arena;
    const bergy_mention *mention = &reference->mention;
    reference->cte = label_of(reference);
    for (size_t number = 2; !take(taken, reference->cte); number++)
        reference->cte = bergy_text_format(arena, "%s_%zu", label_of(reference), number);

    bool needs_alias = !mention->has_alias && !mention->is_argument &&
                       !bergy_text_equal(reference->cte, reference->alias);
    bergy_draft_replace(draft, mention->first, mention->end,
                        needs_alias
                            ? bergy_quote_text(arena, "%I AS %I", reference->cte, reference->alias)
                            : bergy_quote_text(arena, "%I", reference->cte));
}

bergy_status bergy_labels_assign(bergy_references *references, bergy_draft *draft,
                                 const bergy_outline *outline, const bergy_statement *statement,
                                 bergy_error *err)
{
    bergy_map taken = {.arena = statement->arena};
    for (size_t i = 0; i < outline->ctes.count; i++)
        take(&taken, outline->ctes.items[i]);
    for (size_t i = 0; i < references->count; i++) {
        bergy_reference *reference = &references->items[i];
        reference->alias = label_of(reference);
        if (reference->kind != BERGY_REFERENCE_FILE)
            continue;
        const char *path = bergy_name_text(statement->arena, reference->name);
        take(&taken, path);
        bergy_draft_replace(draft, reference->mention.first, reference->mention.end,
                            bergy_quote_text(statement->arena, "%L", path));
    }
    BERGY_TRY(requalify_columns(references, draft, outline, statement, err));
    for (size_t i = 0; i < references->count; i++)
        if (references->items[i].kind != BERGY_REFERENCE_FILE)
            point_at_cte(&references->items[i], draft, &taken);
    return BERGY_OK;
}
