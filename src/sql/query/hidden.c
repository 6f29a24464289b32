#include "sql/query/hidden.h"

#include "engine/quote.h"
#include "engine/scan.h"

#define NO_TOKEN SIZE_MAX

/* The FROM clause that a table stands in, and the columns that the stars before it must omit. */
typedef struct from_clause {
    size_t from;
    bergy_strings aliases;
    bergy_strings columns; /* One for each alias: `"t"."_file", "t"."_pos"`. */
} from_clause;

static const char *const query_edges[] = {"UNION", "EXCEPT", "INTERSECT", NULL};

static unsigned named_columns(const bergy_draft *draft)
{
    unsigned columns = 0;
    for (size_t at = 0; at < draft->parser.count; at++) {
        const char *text = draft->parser.text + draft->parser.tokens[at].offset;
        bool is_quoted = bergy_draft_kind(draft, at) == BERGY_TOKEN_QUOTED;
        if (bergy_draft_is_name(draft, at) && text[is_quoted] == '_')
            columns |= bergy_scan_column_named(bergy_draft_value(draft, at));
    }
    return columns;
}

/* The token before `at`, or the bracket that opens it. */
static size_t step_back(const bergy_draft *draft, size_t at)
{
    bool closes = bergy_draft_is_any(draft, at - 1, (const char *const[]){")", "]", "}", NULL});
    return closes ? draft->pieces[at - 1].partner : at - 1;
}

/* It steps out of the parentheses round a join. */
static size_t find_from(const bergy_draft *draft, size_t at)
{
    while (at > 0) {
        at = step_back(draft, at);
        if (bergy_draft_is(draft, at, "FROM") && !bergy_draft_is(draft, at - 1, "DISTINCT"))
            return at;
        if (bergy_draft_is_any(draft, at, query_edges) || bergy_draft_is(draft, at, "SELECT"))
            break;
    }
    return NO_TOKEN;
}

/* SELECT may stand before its FROM, after it, or nowhere. */
static size_t find_select(const bergy_draft *draft, size_t from)
{
    for (size_t at = from; at > 0 && !bergy_draft_is(draft, at - 1, "(");) {
        at = step_back(draft, at);
        if (bergy_draft_is(draft, at, "SELECT"))
            return at;
        if (bergy_draft_is_any(draft, at, query_edges))
            break;
    }
    for (size_t at = from; at < draft->parser.count; at = bergy_draft_skip(draft, at)) {
        if (bergy_draft_is(draft, at, "SELECT"))
            return at;
        if (bergy_draft_is(draft, at, ")") || bergy_draft_is_any(draft, at, query_edges))
            break;
    }
    return NO_TOKEN;
}

const char *bergy_hidden_alias(const bergy_reference *reference, const bergy_draft *draft)
{
    const bergy_mention *mention = &reference->mention;
    if (!mention->has_alias)
        return reference->alias;
    if (bergy_draft_is(draft, mention->first - 1, ":"))
        return bergy_draft_value(draft, mention->first - 2);
    size_t at = mention->end;
    while (bergy_draft_is_dropped(draft, at) || bergy_draft_is(draft, at, "AS"))
        at++;
    return bergy_draft_value(draft, at);
}

static void add_table(from_clause *clause, const bergy_reference *reference,
                      const bergy_draft *draft)
{
    bergy_arena *arena = draft->parser.arena;
    const char *alias = bergy_hidden_alias(reference, draft);
    bergy_buffer list = {.arena = arena};
    for (unsigned column = 1; column < BERGY_SCAN_TASK; column <<= 1)
        if (reference->metadata_columns & column)
            bergy_quote(&list, "%s%I.%I", list.size ? ", " : "", alias,
                        bergy_scan_column_name(column));
    if (reference->feed)
        bergy_quote(&list, "%I.%I", alias, BERGY_FEED_SHORT_SNAPSHOT_COLUMN);
    BERGY_PUSH(arena, &clause->aliases, alias);
    BERGY_PUSH(arena, &clause->columns, bergy_buffer_text(&list));
}

static const char *columns_to_omit(const from_clause *clause, const bergy_draft *draft, size_t star)
{
    if (!bergy_draft_is(draft, star - 1, "."))
        return bergy_text_join(draft->parser.arena, clause->columns.items, clause->columns.count,
                               ", ");
    for (size_t i = 0; i < clause->aliases.count; i++)
        if (bergy_text_equal_folded(clause->aliases.items[i], bergy_draft_value(draft, star - 2)))
            return clause->columns.items[i];
    return NULL;
}

static void omit_from_star(const from_clause *clause, bergy_draft *draft, size_t star)
{
    bergy_arena *arena = draft->parser.arena;
    const char *columns = columns_to_omit(clause, draft, star);
    if (!columns)
        return;
    bool has_list =
        bergy_draft_is(draft, star + 1, "EXCLUDE") || bergy_draft_is(draft, star + 1, "EXCEPT (");
    if (!has_list) {
        draft->pieces[star].after = bergy_text_format(arena, " EXCLUDE (%s)", columns);
    } else if (bergy_draft_is(draft, star + 2, "(")) {
        draft->pieces[star + 2].after = bergy_text_format(arena, "%s, ", columns);
    } else {
        draft->pieces[star + 1].after = bergy_text_format(arena, " (%s,", columns);
        size_t last = star + 2;
        while (bergy_draft_is(draft, last + 1, "."))
            last += 2;
        draft->pieces[last].after = ")";
    }
}

/* Anywhere else, it multiplies. */
static bool is_star(const bergy_draft *draft, size_t at)
{
    static const char *const before[] = {"SELECT", "DISTINCT", "ALL", ",", ".", NULL};
    if (!bergy_draft_is(draft, at, "*"))
        return false;
    return bergy_draft_is_any(draft, at - 1, before) ||
           bergy_draft_is(draft, at - 2, "COLUMNS (") ||
           (bergy_draft_is(draft, at - 1, ")") &&
            bergy_draft_is(draft, draft->pieces[at - 1].partner - 2, "DISTINCT ON"));
}

static void omit_from_stars(const from_clause *clause, bergy_draft *draft)
{
    size_t select = find_select(draft, clause->from);
    if (select == NO_TOKEN) {
        draft->pieces[clause->from].before =
            bergy_text_format(draft->parser.arena, "SELECT * EXCLUDE (%s) ",
                              bergy_text_join(draft->parser.arena, clause->columns.items,
                                              clause->columns.count, ", "));
        return;
    }
    size_t depth = 0;
    for (size_t at = select + 1; at < draft->parser.count && at != clause->from; at++) {
        if (bergy_draft_is(draft, at, "(") && bergy_draft_at_query(draft, at))
            at = draft->pieces[at].partner;
        else if (bergy_draft_is(draft, at, "("))
            depth++;
        else if ((bergy_draft_is(draft, at, ")") && depth-- == 0) ||
                 (at > clause->from && bergy_draft_is_any(draft, at, query_edges)))
            return;
        else if (is_star(draft, at))
            omit_from_star(clause, draft, at);
    }
}

void bergy_hidden_assign(bergy_references *references, bergy_draft *draft)
{
    unsigned named = references->count > 0 ? named_columns(draft) : 0;
    BERGY_VECTOR(from_clause) clauses = {0};
    for (size_t i = 0; i < references->count; i++) {
        bergy_reference *reference = &references->items[i];
        bool is_feed = reference->feed && reference->feed->has_short_column;
        if (!is_feed && (!named || reference->kind != BERGY_REFERENCE_TABLE))
            continue;
        size_t from = find_from(draft, reference->mention.first);
        if (reference->mention.is_argument || from == NO_TOKEN)
            continue;
        for (unsigned column = 1; !is_feed && column < BERGY_SCAN_TASK; column <<= 1)
            if (!bergy_type_field_named(reference->table.schema->root,
                                        bergy_scan_column_name(column)))
                reference->metadata_columns |= named & column;
        if (!is_feed && !reference->metadata_columns)
            continue;
        size_t index = 0;
        while (index < clauses.count && clauses.items[index].from != from)
            index++;
        if (index == clauses.count)
            BERGY_PUSH(draft->parser.arena, &clauses, (from_clause){.from = from});
        add_table(&clauses.items[index], reference, draft);
    }
    for (size_t i = 0; i < clauses.count; i++)
        omit_from_stars(&clauses.items[i], draft);
}
