/* CREATE, DROP and ASSIGN of a branch or tag, and USE REFERENCE. */
#include "catalog/access/refs.h"
#include "sql/refs/statements.h"
#include "sql/refs/syntax.h"
#include "sql/session_state.h"

bool bergy_sql_controls_refs(const bergy_parser *parser)
{
    static const char *const starts[] = {"CREATE BRANCH",   "CREATE TAG",    "DROP BRANCH",
                                         "DROP TAG",        "ASSIGN BRANCH", "ASSIGN TAG",
                                         "LIST REFERENCES", "MERGE BRANCH",  NULL};
    /* Alone, those two words choose a schema called `reference`. */
    if (bergy_parser_peek(parser, "USE REFERENCE"))
        return parser->count > 2 && !bergy_parser_peek(parser, "USE REFERENCE .");
    return bergy_parser_peek_any(parser, starts);
}

/* Take the two keywords. */
static bergy_status start(bergy_ref *out, bergy_statement *statement, bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    const char *keywords = bergy_span_text((bergy_span){parser, 0, 2});
    parser->at = 1;
    *out = (bergy_ref){.is_tag = bergy_parser_peek(parser, "TAG")};
    parser->at = 2;
    if (bergy_session_in_transaction(statement->session))
        return bergy_fail(err, BERGY_INVALID, "%s cannot run inside a transaction", keywords);
    return bergy_catalog_require_own(statement->catalog, keywords, err);
}

static const char *commit_text(const bergy_commit *commit)
{
    return commit->id ? commit->id : "the empty catalog";
}

static void report(bergy_statement *statement, const bergy_ref *ref, const char *what,
                   const char *commit)
{
    bergy_statement_report(statement, "%s %s %s%s", bergy_ref_kind_name(ref->is_tag), ref->name,
                           what, commit);
}

/* `[keyword revision]` and the end. Without it, the session's. */
static bergy_status parse_head(bergy_commit *out, bergy_statement *statement, const char *keyword,
                               bergy_error *err)
{
    bergy_revision revision;
    BERGY_TRY(bergy_sql_accept_catalog(statement, err));
    if (bergy_parser_accept(statement->parser, keyword))
        BERGY_TRY(bergy_sql_parse_revision(&revision, statement, err));
    else
        BERGY_TRY(bergy_sql_session_revision(&revision, statement, err));
    *out = revision.commit;
    return bergy_sql_expect_catalog_end(statement, err);
}

bergy_status bergy_sql_create_ref(bergy_statement *statement, bergy_error *err)
{
    bergy_ref ref;
    BERGY_TRY(start(&ref, statement, err));
    bool may_exist = bergy_parser_accept(statement->parser, "IF NOT EXISTS");
    BERGY_TRY(bergy_sql_parse_ref_name(&ref.name, statement->parser, err));
    BERGY_TRY(parse_head(&ref.head, statement, "FROM", err));
    bergy_status status = bergy_access_create_ref(statement->access, statement->catalog, &ref, err);
    if (status != BERGY_EXISTS || !may_exist) {
        report(statement, &ref, "created at ", commit_text(&ref.head));
        return status;
    }
    bergy_ref existing;
    bergy_error cause;
    if (bergy_ref_read(&existing, statement->catalog, statement->arena, ref.name, &cause) !=
            BERGY_OK ||
        existing.is_tag != ref.is_tag)
        return status;
    report(statement, &ref, "already exists", "");
    return BERGY_OK;
}

/* The report names the commit that the ref leaves, so that a mistake can be undone. */
static bergy_status move_ref(bergy_commit *left, bergy_statement *statement, const bergy_ref *ref,
                             bool drops, bergy_error *err)
{
    bergy_catalog *catalog = statement->catalog;
    bergy_status status = BERGY_CONFLICT;
    while (status == BERGY_CONFLICT) {
        bergy_ref now;
        BERGY_TRY(bergy_statement_check_cancelled(statement, err));
        BERGY_TRY(bergy_ref_read(&now, catalog, statement->arena, ref->name, err));
        *left = now.head;
        status = drops ? bergy_access_drop_ref(statement->access, catalog, ref, left, err)
                       : bergy_access_assign_ref(statement->access, catalog, ref, left, err);
    }
    return status;
}

bergy_status bergy_sql_drop_ref(bergy_statement *statement, bergy_error *err)
{
    bergy_ref ref;
    BERGY_TRY(start(&ref, statement, err));
    bool may_lack = bergy_parser_accept(statement->parser, "IF EXISTS");
    BERGY_TRY(bergy_sql_parse_ref_name(&ref.name, statement->parser, err));
    BERGY_TRY(bergy_sql_expect_catalog_end(statement, err));
    bergy_status status = move_ref(&ref.head, statement, &ref, true, err);
    if (status == BERGY_NOT_FOUND && may_lack) {
        report(statement, &ref, "does not exist", "");
        return BERGY_OK;
    }
    report(statement, &ref, "dropped; it was at ", commit_text(&ref.head));
    return status;
}

bergy_status bergy_sql_assign_ref(bergy_statement *statement, bergy_error *err)
{
    static const char *const clauses[] = {"TO", "IN", "AT", NULL};
    bergy_parser *parser = statement->parser;
    bergy_ref ref;
    bergy_commit left;
    BERGY_TRY(start(&ref, statement, err));
    ref.name = statement->session->ref;
    if (!bergy_parser_at_end(parser) && !bergy_parser_peek_any(parser, clauses))
        BERGY_TRY(bergy_sql_parse_ref_name(&ref.name, parser, err));
    BERGY_TRY(bergy_sql_accept_catalog(statement, err));
    /* A default here would throw a branch's commits away on a slip. */
    if (!bergy_parser_peek(parser, "TO"))
        return bergy_parser_expected(parser, "TO", err);
    BERGY_TRY(parse_head(&ref.head, statement, "TO", err));
    BERGY_TRY(move_ref(&left, statement, &ref, false, err));
    report(statement, &ref, "assigned to ",
           bergy_text_format(statement->arena, "%s; it was at %s", commit_text(&ref.head),
                             commit_text(&left)));
    return BERGY_OK;
}

static void use(bergy_session *session, const bergy_revision *revision)
{
    const char *name = revision->ref.name ? revision->ref.name : BERGY_MAIN_BRANCH;
    session->ref = bergy_text_copy(&session->arena, name);
    session->commit =
        revision->is_pinned ? bergy_text_copy(&session->arena, revision->commit.id) : NULL;
}

bergy_status bergy_sql_use_reference(bergy_statement *statement, bergy_error *err)
{
    bergy_ref unused;
    bergy_revision revision;
    BERGY_TRY(start(&unused, statement, err));
    BERGY_TRY(bergy_sql_parse_revision(&revision, statement, err));
    BERGY_TRY(bergy_sql_expect_catalog_end(statement, err));
    use(statement->session, &revision);
    if (revision.is_pinned)
        bergy_statement_report(statement, "commit %s in use", revision.commit.id);
    else
        report(statement, &revision.ref, "in use", "");
    return BERGY_OK;
}

bergy_status bergy_session_use_reference(bergy_session *session, const char *text, bergy_error *err)
{
    bergy_revision revision;
    bergy_arena scratch;
    assert(!bergy_session_in_transaction(session));
    bergy_arena_init(&scratch);
    bergy_status status = bergy_revision_find(&revision, session->catalog, &scratch, text, err);
    if (status == BERGY_OK)
        use(session, &revision);
    bergy_arena_release(&scratch);
    return status;
}
