#include "sql/query/travel.h"

#include <string.h>
#include <strings.h>

#include "sql/query.h"

static const char *const version_clauses[] = {"VERSION AS OF", "SYSTEM_VERSION AS OF",
                                              "AT ( VERSION =>", NULL};
static const char *const time_clauses[] = {"TIMESTAMP AS OF", "SYSTEM_TIME AS OF",
                                           "AT ( TIMESTAMP =>", NULL};

static size_t skip_interval_unit(const bergy_draft *draft, size_t at)
{
    static const char *const units[] = {
        "YEAR",   "YEARS",   "MONTH",       "MONTHS",       "WEEK",   "WEEKS",
        "DAY",    "DAYS",    "HOUR",        "HOURS",        "MINUTE", "MINUTES",
        "SECOND", "SECONDS", "MILLISECOND", "MILLISECONDS", NULL};
    return at + bergy_draft_is_any(draft, at, units);
}

/* A literal, a name, a call or a bracket. */
static size_t skip_operand(const bergy_draft *draft, size_t at)
{
    while (bergy_draft_is(draft, at, "-") || bergy_draft_is(draft, at, "+"))
        at++;
    if (bergy_draft_is(draft, at, "INTERVAL"))
        return skip_interval_unit(draft, bergy_draft_skip(draft, at + 1));
    if (bergy_draft_is(draft, at, "TIMESTAMP WITH TIME ZONE"))
        at += 3;
    bergy_token_kind kind = bergy_draft_kind(draft, at);
    if (kind == BERGY_TOKEN_SYMBOL && !bergy_draft_is(draft, at, "("))
        return at;
    bool takes_next =
        kind == BERGY_TOKEN_WORD && (bergy_draft_is(draft, at + 1, "(") ||
                                     bergy_draft_kind(draft, at + 1) == BERGY_TOKEN_STRING);
    const bergy_token *tokens = draft->parser.tokens;
    if (kind == BERGY_TOKEN_NUMBER && bergy_draft_is(draft, at + 1, "L"))
        takes_next = tokens[at + 1].offset == tokens[at].offset + tokens[at].size;
    return bergy_draft_skip(draft, at + takes_next);
}

/* An alias or the next clause may follow, with nothing to mark where the expression ends. */
size_t bergy_travel_skip_expression(const bergy_draft *draft, size_t at)
{
    static const char *const operators[] = {"+", "-", "*", "/", "::", "| |", "AT TIME ZONE"};
    bergy_parser cursor = bergy_draft_cursor(draft, at);
    for (bool goes_on = true; goes_on;) {
        cursor.at = skip_operand(draft, cursor.at);
        goes_on = false;
        for (size_t i = 0; i < BERGY_COUNT(operators) && !goes_on; i++)
            goes_on = bergy_parser_accept(&cursor, operators[i]);
    }
    return cursor.at;
}

bergy_status bergy_travel_extract(bergy_travels *out, bergy_draft *draft, bergy_error *err)
{
    for (size_t at = 1; at < draft->parser.count; at++) {
        if (bergy_draft_kind(draft, at) != BERGY_TOKEN_WORD)
            continue;
        bool is_time = bergy_draft_is_any(draft, at, time_clauses);
        if (!is_time && !bergy_draft_is_any(draft, at, version_clauses))
            continue;
        bool is_bracketed = bergy_draft_is(draft, at, "AT");
        size_t start = at + 3 + is_bracketed;
        size_t end = is_bracketed ? draft->pieces[at + 1].partner
                                  : bergy_travel_skip_expression(draft, start);
        if (end == start) {
            bergy_parser cursor = bergy_draft_cursor(draft, start);
            return bergy_parser_expected(&cursor, is_time ? "a time" : "a snapshot id or ref", err);
        }
        size_t first = at - bergy_draft_is(draft, at - 1, "FOR");
        BERGY_PUSH(draft->parser.arena, out,
                   (bergy_travel){first, is_time, {&draft->parser, start, end}});
        bergy_draft_replace(draft, first, end + is_bracketed, "");
        at = end - 1;
    }
    return BERGY_OK;
}

static bergy_status go_to_snapshot(bergy_table_state *state, int64_t id, bergy_error *err)
{
    BERGY_TRY(bergy_metadata_find_snapshot(&state->snapshot, state->metadata, id, err));
    state->schema = bergy_metadata_snapshot_schema(state->metadata, state->snapshot);
    return BERGY_OK;
}

static bergy_status go_to_time(bergy_table_state *state, int64_t time_ms, bergy_error *err)
{
    const bergy_snapshot *snapshot;
    BERGY_TRY(bergy_metadata_find_as_of(&snapshot, state->metadata, time_ms, err));
    return go_to_snapshot(state, snapshot->id, err);
}

static bergy_status go_to_ref(bergy_table_state *state, const char *name, bergy_error *err)
{
    /* An empty table has no refs. */
    if (bergy_text_equal(name, BERGY_MAIN_BRANCH))
        return BERGY_OK;
    const bergy_snapshot_ref *ref;
    BERGY_TRY(bergy_metadata_find_ref(&ref, state->metadata, name, err));
    BERGY_TRY(go_to_snapshot(state, ref->snapshot_id, err));
    /* A branch is still written to, so it follows the table's schema. */
    if (ref->is_branch)
        state->schema = state->metadata->schema;
    return BERGY_OK;
}

static bergy_status go_to_version(bergy_table_state *state, bergy_statement *statement,
                                  bergy_span value, bergy_error *err)
{
    bergy_token token = value.parser->tokens[value.first];
    const char *version = bergy_token_value(statement->arena, value.parser->text, token);
    if (value.end - value.first > 1)
        BERGY_TRY(bergy_query_evaluate(&version, statement, value, NULL, err));
    if (!version)
        return bergy_fail(err, BERGY_INVALID, "the version is NULL");
    int64_t id;
    bool is_ref = token.kind != BERGY_TOKEN_NUMBER && bergy_metadata_ref(state->metadata, version);
    if (!is_ref && bergy_text_to_int64(&id, version))
        return go_to_snapshot(state, id, err);
    return go_to_ref(state, version, err);
}

bergy_status bergy_travel_follow(bergy_table_state *state, bergy_statement *statement,
                                 const bergy_travel *travel, bergy_error *err)
{
    int64_t time_ms;
    bergy_status status;
    if (!travel->is_time)
        status = go_to_version(state, statement, travel->value, err);
    else if (bergy_query_evaluate_time(&time_ms, statement, travel->value, err) == BERGY_OK)
        status = go_to_time(state, time_ms, err);
    else
        status = bergy_failure(err);
    if (status != BERGY_OK)
        return bergy_parser_locate(travel->value.parser, travel->value.first, err);
    return BERGY_OK;
}

/* What follows `prefix` in `name`, or NULL. */
static const char *after(const char *name, const char *prefix)
{
    size_t size = strlen(prefix);
    return strncasecmp(name, prefix, size) == 0 && name[size] ? name + size : NULL;
}

bool bergy_travel_is_selector(const char *name)
{
    return after(name, "branch_") || after(name, "tag_") || after(name, "snapshot_id_") ||
           after(name, "at_timestamp_");
}

const char *bergy_travel_branch_of(const char *selector)
{
    return after(selector, "branch_");
}

bergy_status bergy_travel_select(bergy_table_state *state, const char *selector, bergy_error *err)
{
    const char *branch = bergy_travel_branch_of(selector);
    const char *name = branch ? branch : after(selector, "tag_");
    if (name) {
        const bergy_snapshot_ref *ref = bergy_metadata_ref(state->metadata, name);
        if (ref && ref->is_branch != (branch != NULL))
            return bergy_fail(err, BERGY_INVALID, "\"%s\" is a %s", name,
                              branch ? "tag, not a branch" : "branch, not a tag");
        return go_to_ref(state, name, err);
    }
    const char *id = after(selector, "snapshot_id_");
    int64_t number;
    if (!bergy_text_to_int64(&number, id ? id : after(selector, "at_timestamp_")))
        return bergy_fail(err, BERGY_INVALID, "\"%s\" must end in a number", selector);
    return id ? go_to_snapshot(state, number, err) : go_to_time(state, number, err);
}
