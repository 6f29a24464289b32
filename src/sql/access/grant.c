/* CREATE ROLE, DROP ROLE, GRANT and REVOKE. */
#include "sql/access/rule.h"
#include "sql/access/statements.h"
#include "sql/access/syntax.h"

/* ROLLBACK could not undo it. */
static bergy_status start(bergy_statement *statement, const char *keywords, bergy_error *err)
{
    if (bergy_session_in_transaction(statement->session))
        return bergy_fail(err, BERGY_INVALID, "%s cannot run inside a transaction", keywords);
    BERGY_TRY(bergy_catalog_require_own(statement->catalog, keywords, err));
    return bergy_parser_expect(statement->parser, keywords, err);
}

static bergy_status parse_role(const char **name, bergy_statement *statement, bergy_error *err)
{
    BERGY_TRY(bergy_parser_identifier(name, statement->parser, err));
    bergy_access_note(statement->access, *name, true);
    return bergy_parser_expect_end(statement->parser, err);
}

bergy_status bergy_sql_create_role(bergy_statement *statement, bergy_error *err)
{
    const char *name;
    bergy_principal role;
    BERGY_TRY(start(statement, "CREATE ROLE", err));
    bool may_exist = bergy_parser_accept(statement->parser, "IF NOT EXISTS");
    BERGY_TRY(parse_role(&name, statement, err));
    bergy_status status =
        bergy_principal_create(NULL, statement->catalog, statement->arena, name, true, err);
    bergy_statement_report(statement, "role %s %s", name,
                           status == BERGY_OK ? "created" : "already exists");
    if (status != BERGY_EXISTS || !may_exist)
        return status;
    return bergy_principal_require_kind(&role, statement->catalog, statement->arena, name, true,
                                        err);
}

bergy_status bergy_sql_drop_role(bergy_statement *statement, bergy_error *err)
{
    const char *name;
    BERGY_TRY(start(statement, "DROP ROLE", err));
    bool may_lack = bergy_parser_accept(statement->parser, "IF EXISTS");
    BERGY_TRY(parse_role(&name, statement, err));
    bergy_status status =
        bergy_principal_drop(statement->catalog, statement->arena, name, true, err);
    bergy_statement_report(statement, "role %s %s", name,
                           status == BERGY_OK ? "dropped" : "does not exist");
    return status == BERGY_NOT_FOUND && may_lack ? BERGY_OK : status;
}

static bergy_status parse_grantees(bergy_principals *out, bergy_statement *statement, bool grants,
                                   bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    *out = (bergy_principals){0};
    BERGY_TRY(bergy_parser_expect(parser, grants ? "TO" : "FROM", err));
    do {
        bergy_principal grantee;
        BERGY_TRY(bergy_sql_parse_principal(&grantee, statement, err));
        BERGY_PUSH(statement->arena, out, grantee);
    } while (bergy_parser_accept(parser, ","));
    if (bergy_parser_peek(parser, "WITH"))
        return bergy_parser_fail(parser, err, BERGY_UNSUPPORTED,
                                 "WITH GRANT OPTION and WITH ADMIN OPTION are not supported");
    return bergy_parser_expect_end(parser, err);
}

/* So that the audit log says who was given what. */
static bergy_status record(bergy_statement *statement, bergy_error *err)
{
    const bergy_parser *parser = statement->parser;
    bergy_access_note(statement->access, bergy_span_text((bergy_span){parser, 1, parser->count}),
                      true);
    return bergy_access_flush(statement->access, err);
}

static bergy_status change_roles(bergy_statement *statement, bool grants, bergy_error *err)
{
    bergy_principals roles = {0};
    bergy_principals members;
    BERGY_TRY(bergy_rule_apply(statement, grants ? "GRANT" : "REVOKE", BERGY_MAY_ADMINISTER, err));
    do {
        bergy_principal role;
        BERGY_TRY(bergy_sql_parse_principal(&role, statement, err));
        if (!role.is_role)
            return bergy_fail(err, BERGY_INVALID, "\"%s\" is a user, not a role", role.name);
        BERGY_PUSH(statement->arena, &roles, role);
    } while (bergy_parser_accept(statement->parser, ","));
    BERGY_TRY(parse_grantees(&members, statement, grants, err));
    BERGY_TRY(record(statement, err));
    for (size_t m = 0; m < members.count; m++)
        for (size_t r = 0; r < roles.count; r++)
            BERGY_TRY(bergy_principal_set_role(statement->catalog, statement->arena,
                                               members.items[m].name, roles.items[r].name, grants,
                                               err));
    return BERGY_OK;
}

/* `*out` is 0 for ALL. */
static bergy_status parse_privileges(unsigned *out, bergy_parser *parser, bergy_error *err)
{
    *out = 0;
    if (bergy_parser_accept(parser, "ALL PRIVILEGES") || bergy_parser_accept(parser, "ALL"))
        return BERGY_OK;
    do {
        /* Downwards, so that CREATE BRANCH is tried before CREATE. */
        unsigned bit = BERGY_MAY_OWN;
        while (bit && !bergy_parser_accept(parser, bergy_privilege_name(bit)))
            bit >>= 1;
        if (!bit)
            return bergy_parser_expected(parser, "a privilege", err);
        *out |= bit;
    } while (bergy_parser_accept(parser, ","));
    if (bergy_parser_peek(parser, "("))
        return bergy_parser_fail(parser, err, BERGY_UNSUPPORTED,
                                 "privileges on columns are not supported; use a mask or a view");
    return BERGY_OK;
}

static bergy_status change_owner(bergy_statement *statement, bergy_securable on,
                                 bergy_principals owners, bergy_error *err)
{
    bergy_access *access = statement->access;
    if (owners.count != 1)
        return bergy_fail(err, BERGY_INVALID, "there is one owner; to share, make that a role");
    if (on.object && on.object->kind == BERGY_OBJECT_VIEW)
        BERGY_TRY(bergy_access_check(access, on, BERGY_MAY_DEFINE, err));
    /* A view that was given away would read with the rights of whoever got it. */
    if (!bergy_access_holds(access, owners.items[0].id) &&
        bergy_access_check(access, BERGY_ON_CATALOG, BERGY_MAY_ADMINISTER, err) != BERGY_OK)
        return bergy_wrap(err, "giving ownership to anyone but oneself or one's roles");
    BERGY_TRY(record(statement, err));
    return bergy_rules_set_owner(statement->catalog, statement->arena, on, owners.items, err);
}

static bergy_status change_privileges(bergy_statement *statement, bool grants, bergy_error *err)
{
    unsigned privileges;
    bergy_securable on;
    bergy_principals grantees;
    BERGY_TRY(parse_privileges(&privileges, statement->parser, err));
    BERGY_TRY(bergy_parser_expect(statement->parser, "ON", err));
    BERGY_TRY(bergy_sql_parse_securable(&on, statement, err));
    BERGY_TRY(bergy_access_check_control(statement->access, on, err));
    BERGY_TRY(parse_grantees(&grantees, statement, grants, err));
    if (privileges == BERGY_MAY_OWN && grants)
        return change_owner(statement, on, grantees, err);
    if (privileges & BERGY_MAY_OWN)
        return bergy_fail(err, BERGY_INVALID, "OWNERSHIP is granted alone, and never revoked");
    BERGY_TRY(record(statement, err));
    return bergy_rules_set_privileges(statement->catalog, statement->arena, on, grantees,
                                      privileges ? privileges : bergy_securable_privileges(on),
                                      grants, err);
}

static bool names_securable(const bergy_parser *parser)
{
    for (bergy_parser cursor = *parser; !bergy_parser_at_end(&cursor); cursor.at++)
        if (bergy_parser_peek(&cursor, "ON"))
            return true;
    return false;
}

bergy_status bergy_sql_grant(bergy_statement *statement, bergy_error *err)
{
    bool grants = bergy_parser_peek(statement->parser, "GRANT");
    BERGY_TRY(start(statement, grants ? "GRANT" : "REVOKE", err));
    bergy_statement_report(statement, grants ? "granted" : "revoked");
    if (names_securable(statement->parser))
        return change_privileges(statement, grants, err);
    return change_roles(statement, grants, err);
}
