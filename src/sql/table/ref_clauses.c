#include "sql/table/ref_clauses.h"

#include "format/table_change.h"
#include "table/producer.h"

typedef enum ref_verb {
    CREATE,
    CREATE_OR_REPLACE,
    REPLACE,
    DROP,
} ref_verb;

/* In the order of ref_verb. */
static const char *const VERBS[] = {"CREATE", "CREATE OR REPLACE", "REPLACE", "DROP"};

typedef struct ref_clause {
    ref_verb verb;
    bool is_optional; /* IF NOT EXISTS, or IF EXISTS. */
    bool has_version;
    bergy_snapshot_ref ref;   /* What the statement leaves out is BERGY_ABSENT. */
    bergy_producer *producer; /* Of the empty snapshot that a branch of an empty table names. */
} ref_clause;

static const char *kind_of(const bergy_snapshot_ref *ref)
{
    return ref->is_branch ? "branch" : "tag";
}

static bool accept_keywords(ref_clause *out, bergy_parser *parser)
{
    for (size_t i = 0; i < BERGY_COUNT(VERBS); i++) {
        bergy_parser cursor = *parser;
        if (!bergy_parser_accept(&cursor, VERBS[i]))
            continue;
        out->verb = (ref_verb)i;
        out->ref.is_branch = bergy_parser_accept(&cursor, "BRANCH");
        if (out->ref.is_branch || bergy_parser_accept(&cursor, "TAG")) {
            *parser = cursor;
            return true;
        }
    }
    return false;
}

bool bergy_sql_at_ref_clause(const bergy_parser *parser)
{
    bergy_parser cursor = *parser;
    ref_clause ignored;
    return accept_keywords(&ignored, &cursor);
}

static bergy_status parse_amount(int64_t *out, bergy_parser *parser, bergy_error *err)
{
    size_t at = parser->at;
    BERGY_TRY(bergy_parser_integer(out, parser, err));
    if (*out >= 1 && *out <= INT32_MAX)
        return BERGY_OK;
    bergy_error_set(err, BERGY_INVALID, "a retention must be from 1 to %d", INT32_MAX);
    return bergy_parser_locate(parser, at, err);
}

static bergy_status parse_age(int64_t *out_ms, bergy_parser *parser, bergy_error *err)
{
    static const struct {
        const char *plural;
        const char *singular;
        int64_t ms;
    } units[] = {
        {"DAYS", "DAY", 86400000},
        {"HOURS", "HOUR", 3600000},
        {"MINUTES", "MINUTE", 60000},
    };
    int64_t count;
    BERGY_TRY(parse_amount(&count, parser, err));
    for (size_t i = 0; i < BERGY_COUNT(units); i++) {
        *out_ms = count * units[i].ms;
        if (bergy_parser_accept(parser, units[i].plural) ||
            bergy_parser_accept(parser, units[i].singular))
            return BERGY_OK;
    }
    return bergy_parser_expected(parser, "DAYS, HOURS or MINUTES", err);
}

/* "n SNAPSHOTS", an age, or both. */
static bergy_status parse_snapshot_retention(bergy_snapshot_ref *ref, bergy_parser *parser,
                                             bergy_error *err)
{
    size_t start = parser->at;
    int64_t count;
    BERGY_TRY(parse_amount(&count, parser, err));
    if (bergy_parser_accept(parser, "SNAPSHOTS")) {
        ref->min_snapshots_to_keep = count;
        if (bergy_parser_at_end(parser))
            return BERGY_OK;
    } else {
        parser->at = start;
    }
    return parse_age(&ref->max_snapshot_age_ms, parser, err);
}

static bergy_status parse_options(ref_clause *clause, bergy_parser *parser, bergy_error *err)
{
    clause->has_version = bergy_parser_accept(parser, "AS OF VERSION");
    if (clause->has_version)
        BERGY_TRY(bergy_parser_integer(&clause->ref.snapshot_id, parser, err));
    if (bergy_parser_accept(parser, "RETAIN"))
        BERGY_TRY(parse_age(&clause->ref.max_ref_age_ms, parser, err));
    if (!clause->ref.is_branch && bergy_parser_peek(parser, "WITH SNAPSHOT RETENTION"))
        return bergy_parser_fail(parser, err, BERGY_INVALID,
                                 "only a branch has a snapshot retention");
    if (bergy_parser_accept(parser, "WITH SNAPSHOT RETENTION"))
        BERGY_TRY(parse_snapshot_retention(&clause->ref, parser, err));
    return BERGY_OK;
}

static bergy_status parse(ref_clause *out, bergy_parser *parser, bergy_error *err)
{
    *out = (ref_clause){.ref = {.max_ref_age_ms = BERGY_ABSENT,
                                .max_snapshot_age_ms = BERGY_ABSENT,
                                .min_snapshots_to_keep = BERGY_ABSENT}};
    accept_keywords(out, parser);
    if (out->verb == CREATE || out->verb == DROP)
        out->is_optional =
            bergy_parser_accept(parser, out->verb == DROP ? "IF EXISTS" : "IF NOT EXISTS");
    BERGY_TRY(bergy_parser_identifier(&out->ref.name, parser, err));
    if (out->verb != DROP)
        BERGY_TRY(parse_options(out, parser, err));
    return bergy_parser_expect_end(parser, err);
}

/* Whether IF NOT EXISTS or IF EXISTS leaves nothing to do. */
static bool is_needless(const ref_clause *clause, const bergy_metadata *base)
{
    bool exists = bergy_metadata_ref(base, clause->ref.name) != NULL;
    return clause->is_optional && exists == (clause->verb == CREATE);
}

static bergy_status check(const ref_clause *clause, const bergy_metadata *base, bergy_error *err)
{
    const bergy_snapshot_ref *ref = &clause->ref;
    const bergy_snapshot_ref *old = bergy_metadata_ref(base, ref->name);
    if (old && old->is_branch != ref->is_branch)
        return bergy_fail(err, BERGY_INVALID, "\"%s\" is a %s, not a %s", ref->name, kind_of(old),
                          kind_of(ref));
    if (clause->verb == DROP && bergy_text_equal(ref->name, BERGY_MAIN_BRANCH))
        return bergy_fail(err, BERGY_INVALID, "the main branch cannot be dropped");
    if (is_needless(clause, base))
        return BERGY_OK;
    if (old && clause->verb == CREATE)
        return bergy_fail(err, BERGY_EXISTS, "%s \"%s\" already exists", kind_of(old), ref->name);
    if (clause->verb == REPLACE || clause->verb == DROP)
        return bergy_metadata_find_ref(&old, base, ref->name, err);
    return BERGY_OK;
}

static bergy_status add_empty_snapshot(int64_t *id, bergy_change *out, bergy_arena *arena,
                                       bergy_producer *producer, const bergy_metadata *base,
                                       bergy_error *err)
{
    bergy_attempt attempt;
    BERGY_TRY(bergy_producer_begin(&attempt, arena, producer, base, err));
    BERGY_TRY(bergy_producer_finish(out, producer, &attempt, "append", &attempt.inherited,
                                    bergy_summary_new(arena), err));
    *id = bergy_change_added_snapshot_id(out);
    return BERGY_OK;
}

static bergy_status choose_snapshot(int64_t *id, bergy_change *out, bergy_arena *arena,
                                    const ref_clause *clause, const bergy_metadata *base,
                                    bergy_error *err)
{
    const bergy_snapshot *snapshot = base->current_snapshot;
    if (clause->has_version)
        BERGY_TRY(bergy_metadata_find_snapshot(&snapshot, base, clause->ref.snapshot_id, err));
    if (snapshot) {
        *id = snapshot->id;
        return BERGY_OK;
    }
    if (clause->ref.is_branch && !bergy_metadata_ref(base, clause->ref.name))
        return add_empty_snapshot(id, out, arena, clause->producer, base, err);
    return bergy_fail(err, BERGY_INVALID, "the main branch has no snapshot for %s \"%s\" to name",
                      kind_of(&clause->ref), clause->ref.name);
}

static void keep_retention(bergy_snapshot_ref *ref, const bergy_snapshot_ref *old)
{
    if (ref->max_ref_age_ms == BERGY_ABSENT)
        ref->max_ref_age_ms = old->max_ref_age_ms;
    if (ref->max_snapshot_age_ms == BERGY_ABSENT)
        ref->max_snapshot_age_ms = old->max_snapshot_age_ms;
    if (ref->min_snapshots_to_keep == BERGY_ABSENT)
        ref->min_snapshots_to_keep = old->min_snapshots_to_keep;
}

static bergy_status state_clause(bergy_arena *arena, const bergy_metadata *base, bergy_change *out,
                                 void *context, bergy_error *err)
{
    const ref_clause *clause = context;
    bergy_snapshot_ref ref = clause->ref;
    BERGY_TRY(check(clause, base, err));
    if (is_needless(clause, base))
        return BERGY_OK;
    if (clause->verb == DROP) {
        bergy_change_require_ref(out, base, ref.name);
        bergy_json_set_string(bergy_change_update(out, "remove-snapshot-ref"), "ref-name",
                              ref.name);
        return BERGY_OK;
    }
    BERGY_TRY(choose_snapshot(&ref.snapshot_id, out, arena, clause, base, err));
    const bergy_snapshot_ref *old = bergy_metadata_ref(base, ref.name);
    if (old)
        keep_retention(&ref, old);
    bergy_change_set_ref(out, arena, base, &ref);
    return BERGY_OK;
}

static const char *outcome_of(const ref_clause *clause, const bergy_metadata *base)
{
    if (is_needless(clause, base))
        return clause->verb == DROP ? "does not exist" : "already exists";
    if (clause->verb == DROP)
        return "dropped";
    return bergy_metadata_ref(base, clause->ref.name) ? "replaced" : "created";
}

bergy_status bergy_sql_alter_ref(bergy_statement *statement, bergy_name table, bergy_error *err)
{
    bergy_txn *txn = statement->txn;
    bergy_arena *arena = bergy_txn_arena(txn);
    ref_clause *clause = BERGY_NEW(arena, ref_clause);
    const bergy_metadata *metadata;
    BERGY_TRY(parse(clause, statement->parser, err));
    BERGY_TRY(bergy_txn_load_table(&metadata, txn, table, err));
    const char *name = clause->ref.name = bergy_text_copy(arena, clause->ref.name);
    clause->producer = bergy_producer_new(arena, bergy_txn_attempt_io(txn), metadata, name, NULL);
    bergy_statement_report(statement, "%s %s %s", kind_of(&clause->ref), name,
                           outcome_of(clause, metadata));
    return bergy_txn_change_table(txn, table, state_clause, clause, err);
}
