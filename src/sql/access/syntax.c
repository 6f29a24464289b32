#include "sql/access/syntax.h"

#include "sql/names.h"
#include "sql/refs/syntax.h"

static bool ends_name(const bergy_parser *parser)
{
    static const char *const next[] = {"TO", "FROM", "FOR", ",", ".", NULL};
    return bergy_parser_at_end(parser) || bergy_parser_peek_any(parser, next);
}

/* A word that no name follows is the name itself. */
static bool accept_kind(bergy_parser *parser, const char *kind)
{
    size_t start = parser->at;
    if (bergy_parser_accept(parser, kind) && !ends_name(parser))
        return true;
    parser->at = start;
    return false;
}

static bergy_status parse_catalog(bergy_statement *statement, bergy_error *err)
{
    const char *name;
    if (ends_name(statement->parser))
        return BERGY_OK;
    BERGY_TRY(bergy_parser_identifier(&name, statement->parser, err));
    if (!bergy_text_equal_folded(name, bergy_catalog_name(statement->catalog)))
        return bergy_fail(err, BERGY_NOT_FOUND, "catalog \"%s\" does not exist", name);
    return BERGY_OK;
}

static bergy_status parse_ref(const char **out, bergy_statement *statement, bergy_error *err)
{
    bergy_ref ref;
    BERGY_TRY(bergy_sql_parse_ref_name(out, statement->parser, err));
    return bergy_ref_read(&ref, statement->catalog, statement->arena, *out, err);
}

static bergy_object_kind parse_kinds(bergy_parser *parser)
{
    static const struct {
        const char *keyword;
        bergy_object_kind kinds;
    } forms[] = {
        {"SCHEMA", BERGY_OBJECT_NAMESPACE},   {"NAMESPACE", BERGY_OBJECT_NAMESPACE},
        {"DATABASE", BERGY_OBJECT_NAMESPACE}, {"TABLE", BERGY_OBJECT_RELATION},
        {"VIEW", BERGY_OBJECT_VIEW},          {"STREAM", BERGY_OBJECT_STREAM},
    };
    for (size_t i = 0; i < BERGY_COUNT(forms); i++)
        if (accept_kind(parser, forms[i].keyword))
            return forms[i].kinds;
    return BERGY_OBJECT_MEMBER;
}

bergy_status bergy_sql_parse_securable(bergy_securable *out, bergy_statement *statement,
                                       bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    bergy_name name;
    *out = BERGY_ON_CATALOG;
    if (!bergy_parser_peek(parser, "CATALOG .") && bergy_parser_accept(parser, "CATALOG"))
        return parse_catalog(statement, err);
    if (accept_kind(parser, "BRANCH") || accept_kind(parser, "TAG"))
        return parse_ref(&out->ref, statement, err);
    bergy_object_kind kinds = parse_kinds(parser);
    BERGY_TRY(bergy_parser_name(&name, parser, err));
    out->txn = statement->txn;
    return bergy_names_resolve(&out->object, statement, name, kinds, err);
}

bergy_status bergy_sql_parse_principal(bergy_principal *out, bergy_statement *statement,
                                       bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    const char *name;
    bool is_role = accept_kind(parser, "ROLE");
    bool has_kind = is_role || accept_kind(parser, "USER");
    size_t at = parser->at;
    BERGY_TRY(bergy_parser_identifier(&name, parser, err));
    bergy_status status =
        has_kind ? bergy_principal_require_kind(out, statement->catalog, statement->arena, name,
                                                is_role, err)
                 : bergy_principal_require(out, statement->catalog, statement->arena, name, err);
    return status == BERGY_OK ? status : bergy_parser_locate(parser, at, err);
}
