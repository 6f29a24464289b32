#include "sql/users/statements.h"

#include "catalog/identity/login.h"
#include "catalog/identity/secret.h"

static bergy_status finish_parsing(const bergy_statement *statement, bergy_error *err)
{
    BERGY_TRY(bergy_parser_expect_end(statement->parser, err));
    if (bergy_session_in_transaction(statement->session))
        return bergy_fail(err, BERGY_UNSUPPORTED,
                          "a user cannot change in a transaction: ROLLBACK would not undo it");
    return BERGY_OK;
}

/* Its errors quote nothing, since the token at fault may be the password. */
static bergy_status parse_login(bergy_login *out, bergy_parser *parser, bergy_error *err)
{
    const char *password;
    bergy_parser_accept(parser, "WITH");
    out->is_external = bergy_parser_accept(parser, "EXTERNAL");
    if (out->is_external || bergy_parser_accept(parser, "PASSWORD NULL"))
        return BERGY_OK;
    if (!bergy_parser_accept(parser, "PASSWORD") ||
        bergy_parser_token(parser, 0).kind != BERGY_TOKEN_STRING)
        return bergy_parser_fail(parser, err, BERGY_INVALID,
                                 "expected PASSWORD 'text', PASSWORD NULL or EXTERNAL");
    BERGY_TRY(bergy_parser_string(&password, parser, err));
    return bergy_password_hash(&out->hash, parser->arena, password, err);
}

bergy_status bergy_sql_create_user(bergy_statement *statement, bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    bergy_login login = {0};
    bergy_principal user;
    const char *name;

    BERGY_TRY(bergy_parser_expect(parser, "CREATE USER", err));
    bool may_exist = bergy_parser_accept(parser, "IF NOT EXISTS");
    BERGY_TRY(bergy_parser_identifier(&name, parser, err));
    if (!bergy_parser_at_end(parser))
        BERGY_TRY(parse_login(&login, parser, err));
    BERGY_TRY(finish_parsing(statement, err));
    bergy_status status =
        bergy_principal_create(&user, statement->catalog, statement->arena, name, false, err);
    if (status == BERGY_EXISTS && may_exist)
        return bergy_principal_require_kind(&user, statement->catalog, statement->arena, name,
                                            false, err);
    BERGY_TRY(status);
    if (login.hash || login.is_external)
        BERGY_TRY(bergy_login_write(statement->catalog, statement->arena, user.id, login, err));
    bergy_statement_report(statement, "user \"%s\" created", user.name);
    return BERGY_OK;
}

bergy_status bergy_sql_alter_user(bergy_statement *statement, bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    bergy_catalog *catalog = statement->catalog;
    bergy_login login = {0};
    bergy_principal user;
    const char *name;

    BERGY_TRY(bergy_parser_expect(parser, "ALTER USER", err));
    BERGY_TRY(bergy_parser_identifier(&name, parser, err));
    bool keeps_login = bergy_parser_accept(parser, "REVOKE TOKENS");
    if (!keeps_login)
        BERGY_TRY(parse_login(&login, parser, err));
    BERGY_TRY(finish_parsing(statement, err));
    BERGY_TRY(bergy_principal_require_kind(&user, catalog, statement->arena, name, false, err));
    if (keeps_login)
        BERGY_TRY(bergy_login_revoke_tokens(catalog, statement->arena, user.id, err));
    else
        BERGY_TRY(bergy_login_write(catalog, statement->arena, user.id, login, err));
    bergy_statement_report(statement, "user \"%s\" altered, and its tokens revoked", user.name);
    return BERGY_OK;
}

bergy_status bergy_sql_drop_user(bergy_statement *statement, bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    bergy_catalog *catalog = statement->catalog;
    bergy_principal user;
    const char *name;

    BERGY_TRY(bergy_parser_expect(parser, "DROP USER", err));
    bool may_be_absent = bergy_parser_accept(parser, "IF EXISTS");
    BERGY_TRY(bergy_parser_identifier(&name, parser, err));
    BERGY_TRY(finish_parsing(statement, err));
    bergy_status status =
        bergy_principal_require_kind(&user, catalog, statement->arena, name, false, err);
    if (status == BERGY_NOT_FOUND && may_be_absent)
        return BERGY_OK;
    BERGY_TRY(status);
    BERGY_TRY(bergy_principal_drop(catalog, statement->arena, name, false, err));
    BERGY_TRY(bergy_login_remove(catalog, user.id, err));
    bergy_statement_report(statement, "user \"%s\" dropped", user.name);
    return BERGY_OK;
}

static const char *login_name(bergy_login login)
{
    if (login.hash)
        return "password";
    return login.is_external ? "external" : NULL;
}

bergy_status bergy_sql_show_users(bergy_statement *statement, bergy_error *err)
{
    const bergy_field columns[] = {
        {.name = "user", .type = bergy_type_of(BERGY_TYPE_STRING)},
        {.name = "login", .type = bergy_type_of(BERGY_TYPE_STRING)},
    };
    bergy_principals all;

    BERGY_TRY(bergy_parser_expect(statement->parser, "SHOW USERS", err));
    BERGY_TRY(bergy_parser_expect_end(statement->parser, err));
    BERGY_TRY(bergy_principal_list(&all, statement->catalog, statement->arena, err));
    bergy_values *values = bergy_values_new(statement->arena, columns, BERGY_COUNT(columns));
    for (size_t i = 0; i < all.count; i++) {
        const bergy_principal *user = &all.items[i];
        bergy_login login;
        if (user->is_role)
            continue;
        BERGY_TRY(bergy_login_read(&login, statement->catalog, statement->arena, user->id, err));
        bergy_cell cells[] = {bergy_cell_text(user->name), bergy_cell_text(login_name(login))};
        bergy_values_add(values, cells);
    }
    bergy_statement_return(statement, values);
    return BERGY_OK;
}

const char *bergy_sql_hide_password(bergy_arena *arena, const char *text)
{
    bergy_token first = bergy_token_next(text, 0);
    while (first.kind != BERGY_TOKEN_END && first.kind != BERGY_TOKEN_UNCLOSED) {
        bergy_token second = bergy_token_next(text, first.offset + first.size);
        bool is_change = bergy_token_is(text, first, bergy_bytes_of("CREATE")) ||
                         bergy_token_is(text, first, bergy_bytes_of("ALTER"));
        /* Whatever follows, as a mistyped statement holds a password just as well. */
        if (is_change && bergy_token_is(text, second, bergy_bytes_of("USER")))
            return bergy_text_format(arena, "%.*s ...", (int)(second.offset + second.size), text);
        first = second;
    }
    return text;
}
