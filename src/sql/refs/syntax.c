#include "sql/refs/syntax.h"

#include "catalog/history.h"
#include "sql/query.h"
#include "sql/session_state.h"

static bool is_bare(const bergy_parser *parser)
{
    static const char *const symbols[] = {".", "/", "-", NULL};
    bergy_token_kind kind = bergy_parser_token(parser, 0).kind;
    return kind == BERGY_TOKEN_WORD || kind == BERGY_TOKEN_NUMBER ||
           bergy_parser_peek_any(parser, symbols);
}

bergy_status bergy_sql_parse_ref_name(const char **out, bergy_parser *parser, bergy_error *err)
{
    bergy_token first = bergy_parser_token(parser, 0);
    if (first.kind == BERGY_TOKEN_STRING)
        return bergy_parser_string(out, parser, err);
    if (first.kind == BERGY_TOKEN_QUOTED)
        return bergy_parser_identifier(out, parser, err);
    if (!is_bare(parser))
        return bergy_parser_expected(parser, "a branch, tag or commit", err);
    size_t end = first.offset;
    while (is_bare(parser) && bergy_parser_token(parser, 0).offset == end)
        end += parser->tokens[parser->at++].size;
    *out = bergy_text_slice(parser->arena, parser->text + first.offset, end - first.offset);
    return BERGY_OK;
}

/* A time in a string is in the session's zone. Nessie's, in backticks, is ISO 8601. */
static bergy_status follow_at(bergy_revision *revision, bergy_statement *statement,
                              bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    bool is_time = bergy_parser_accept(parser, "TIMESTAMP");
    bool is_string = bergy_parser_token(parser, 0).kind == BERGY_TOKEN_STRING;
    const char *at;
    int64_t time_ms;
    if (is_time && !is_string)
        return bergy_parser_expected(parser, "a time in quotes", err);
    BERGY_TRY(bergy_sql_parse_ref_name(&at, parser, err));
    if (!is_string || (!is_time && bergy_revision_is_commit(at)))
        return bergy_revision_find_from(revision, statement->catalog, statement->arena,
                                        revision->ref.name,
                                        bergy_text_format(statement->arena, "#%s", at), err);
    BERGY_TRY(bergy_query_evaluate_time(&time_ms, statement,
                                        (bergy_span){parser, parser->at - 1, parser->at}, err));
    revision->is_pinned = true;
    return bergy_history_at_time(&revision->commit, statement->catalog, statement->arena,
                                 &revision->ref.head, time_ms, err);
}

static bergy_status parse_at(bergy_revision *revision, bergy_statement *statement, bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    size_t first = parser->at;
    if (!bergy_parser_peek(parser, "AT"))
        return BERGY_OK;
    if (!revision->ref.name)
        return bergy_parser_fail(parser, err, BERGY_INVALID,
                                 "AT follows a branch or tag, not a commit");
    parser->at++;
    if (follow_at(revision, statement, err) != BERGY_OK)
        return bergy_parser_locate(parser, first, err);
    return BERGY_OK;
}

bergy_status bergy_sql_parse_revision(bergy_revision *out, bergy_statement *statement,
                                      bergy_error *err)
{
    size_t first = statement->parser->at;
    const char *name;
    BERGY_TRY(bergy_sql_parse_ref_name(&name, statement->parser, err));
    if (bergy_revision_find_from(out, statement->catalog, statement->arena, statement->session->ref,
                                 name, err) != BERGY_OK)
        return bergy_parser_locate(statement->parser, first, err);
    return parse_at(out, statement, err);
}

bergy_status bergy_sql_session_revision(bergy_revision *out, bergy_statement *statement,
                                        bergy_error *err)
{
    const bergy_session *session = statement->session;
    const char *text = session->ref;
    if (session->commit)
        text = bergy_text_format(statement->arena, "%s#%s", session->ref, session->commit);
    BERGY_TRY(bergy_revision_find(out, statement->catalog, statement->arena, text, err));
    return parse_at(out, statement, err);
}

bergy_status bergy_sql_accept_catalog(bergy_statement *statement, bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    const char *own = bergy_catalog_name(statement->catalog);
    const char *name;
    if (!bergy_parser_accept(parser, "IN"))
        return BERGY_OK;
    BERGY_TRY(bergy_parser_identifier(&name, parser, err));
    if (bergy_text_equal_folded(name, own))
        return BERGY_OK;
    parser->at--;
    return bergy_parser_fail(parser, err, BERGY_NOT_FOUND,
                             "there is no catalog \"%s\", only \"%s\"", name, own);
}

bergy_status bergy_sql_expect_catalog_end(bergy_statement *statement, bergy_error *err)
{
    BERGY_TRY(bergy_sql_accept_catalog(statement, err));
    return bergy_parser_expect_end(statement->parser, err);
}
