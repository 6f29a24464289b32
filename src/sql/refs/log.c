/* LIST REFERENCES, SHOW REFERENCE, SHOW LOG and REVERT. */
#include "catalog/history.h"
#include "catalog/restore.h"
#include "sql/catalog/listing.h"
#include "sql/refs/statements.h"
#include "sql/refs/syntax.h"

static bergy_values *start_refs(bergy_statement *statement)
{
    return BERGY_LISTING(statement, "type", "name", "commit_id");
}

static void add_ref(bergy_values *listing, const bergy_ref *ref, const bergy_commit *commit)
{
    BERGY_LISTING_ADD(listing, bergy_ref_kind_name(ref->is_tag), ref->name, commit->id);
}

bergy_status bergy_sql_list_references(bergy_statement *statement, bergy_error *err)
{
    bergy_refs refs;
    statement->parser->at += 2;
    BERGY_TRY(bergy_sql_expect_catalog_end(statement, err));
    BERGY_TRY(bergy_ref_list(&refs, statement->catalog, statement->arena, err));
    bergy_values *listing = start_refs(statement);
    for (size_t i = 0; i < refs.count; i++)
        add_ref(listing, &refs.items[i], &refs.items[i].head);
    bergy_statement_return(statement, listing);
    return BERGY_OK;
}

bergy_status bergy_sql_show_reference(bergy_statement *statement, bergy_error *err)
{
    bergy_revision revision;
    statement->parser->at += 2;
    BERGY_TRY(bergy_sql_expect_catalog_end(statement, err));
    BERGY_TRY(bergy_sql_session_revision(&revision, statement, err));
    bergy_values *listing = start_refs(statement);
    add_ref(listing, &revision.ref, bergy_txn_base(statement->txn));
    bergy_statement_return(statement, listing);
    return BERGY_OK;
}

static bergy_values *log_values(bergy_arena *arena, bergy_commits commits)
{
    const bergy_type *text = bergy_type_of(BERGY_TYPE_STRING);
    const bergy_field columns[] = {
        {.name = "commit_id", .type = text},
        {.name = "committed_at", .type = bergy_type_of(BERGY_TYPE_TIMESTAMPTZ)},
        {.name = "author", .type = text},
        {.name = "message", .type = text},
        {.name = "merged_commit_id", .type = text},
    };
    bergy_values *values = bergy_values_new(arena, columns, BERGY_COUNT(columns));
    for (size_t i = 0; i < commits.count; i++) {
        const bergy_commit *commit = &commits.items[i];
        bergy_cell cells[] = {bergy_cell_text(commit->id),
                              bergy_cell_integer(commit->time_ms * 1000),
                              bergy_cell_text(commit->author), bergy_cell_text(commit->message),
                              bergy_cell_text(commit->merge_parent)};
        bergy_values_add(values, cells);
    }
    return values;
}

bergy_status bergy_sql_show_log(bergy_statement *statement, bergy_error *err)
{
    static const char *const clauses[] = {"AT", "IN", "LIMIT", NULL};
    bergy_parser *parser = statement->parser;
    bergy_revision revision;
    bergy_commits commits = {0};
    int64_t limit = INT64_MAX;
    parser->at += 2;
    if (bergy_parser_at_end(parser) || bergy_parser_peek_any(parser, clauses))
        BERGY_TRY(bergy_sql_session_revision(&revision, statement, err));
    else
        BERGY_TRY(bergy_sql_parse_revision(&revision, statement, err));
    BERGY_TRY(bergy_sql_accept_catalog(statement, err));
    if (bergy_parser_accept(parser, "LIMIT"))
        BERGY_TRY(bergy_parser_integer(&limit, parser, err));
    BERGY_TRY(bergy_parser_expect_end(parser, err));
    if (limit < 0)
        return bergy_fail(err, BERGY_INVALID, "LIMIT cannot be negative");
    if (limit > 0)
        BERGY_TRY(bergy_history_log(&commits, statement->catalog, statement->arena,
                                    &revision.commit, (size_t)limit, err));
    /* Messages name tables, and count rows. */
    for (size_t i = 0; !bergy_access_is_administrator(statement->access) && i < commits.count; i++)
        if (!bergy_text_equal(commits.items[i].author, bergy_access_user(statement->access)))
            commits.items[i].message = NULL;
    bergy_statement_return(statement, log_values(statement->arena, commits));
    return BERGY_OK;
}

bergy_status bergy_sql_revert(bergy_statement *statement, bergy_error *err)
{
    bergy_revision revision;
    BERGY_TRY(bergy_parser_expect(statement->parser, "REVERT COMMIT", err));
    BERGY_TRY(bergy_sql_parse_revision(&revision, statement, err));
    BERGY_TRY(bergy_sql_expect_catalog_end(statement, err));
    if (!revision.commit.id)
        return bergy_fail(err, BERGY_INVALID, "\"%s\" has no commit to revert", revision.ref.name);
    bergy_statement_report(statement, "commit %s reverted", revision.commit.id);
    if (bergy_txn_revert(statement->txn, &revision.commit, err) != BERGY_OK)
        return bergy_wrap(err, "cannot revert commit %s", revision.commit.id);
    return BERGY_OK;
}
