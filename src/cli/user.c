/* bergy user create|reset|set|token */
#include <string.h>

#include "base/system.h"
#include "catalog/identity/secret.h"
#include "catalog/identity/token.h"
#include "cli/lake.h"
#include "cli/output.h"
#include "storage/io.h"

enum {
    LIFETIME_S_DEFAULT = 24 * 60 * 60,
    LIFETIME_S_MAX = 366 * LIFETIME_S_DEFAULT,
};

static bergy_status print_line(bergy_call *call, const char *text, bergy_error *err)
{
    return bergy_output_write(bergy_bytes_of(bergy_text_format(call->arena, "%s\n", text)), err);
}

static bergy_status grant_admin_if_asked(bergy_call *call, bergy_catalog *catalog,
                                         const bergy_principal *user, bergy_error *err)
{
    if (!bergy_call_has(call, "admin"))
        return BERGY_OK;
    return bergy_principal_set_role(catalog, call->arena, user->name, BERGY_ROLE_ADMIN, true, err);
}

static bergy_status give_password(bergy_call *call, bergy_catalog *catalog,
                                  const bergy_principal *user, bergy_error *err)
{
    const char *password = bergy_secret_new(call->arena);
    bergy_login login = {0};

    BERGY_TRY(bergy_password_hash(&login.hash, call->arena, password, err));
    BERGY_TRY(bergy_login_write(catalog, call->arena, user->id, login, err));
    BERGY_TRY(grant_admin_if_asked(call, catalog, user, err));
    BERGY_TRY(print_line(call, password, err));
    bergy_output_status("user \"%s\" has this password; it cannot be shown again", user->name);
    return BERGY_OK;
}

static bergy_status give_token(bergy_call *call, bergy_catalog *catalog,
                               const bergy_principal *user, bergy_error *err)
{
    const char *option = bergy_call_value(call, "expires-in");
    int64_t lifetime_s = LIFETIME_S_DEFAULT;
    bergy_login login;
    const char *token;

    if (option && (!bergy_text_to_int64(&lifetime_s, option) || lifetime_s < 1 ||
                   lifetime_s > LIFETIME_S_MAX))
        return bergy_call_fail(call, err, "option --expires-in takes 1 to %d seconds",
                               LIFETIME_S_MAX);
    BERGY_TRY(bergy_login_read(&login, catalog, call->arena, user->id, err));
    int64_t end_ms = bergy_clock_now_ms() + lifetime_s * 1000;
    bergy_identity identity = {user->name, user->id, login.generation, .expires_ms = end_ms,
                               .renewable_until_ms = end_ms};
    BERGY_TRY(bergy_logins_require(catalog, call->arena, err));
    BERGY_TRY(bergy_bearer_issue(&token, catalog, call->arena, &identity, err));
    return print_line(call, token, err);
}

static bergy_status read_password(const char **out, bergy_call *call, bergy_error *err)
{
    const char *path = bergy_call_value(call, "password-file");
    bergy_bytes file;
    if (bergy_io_read(&file, bergy_io_local(), call->arena, path, err) != BERGY_OK)
        return bergy_wrap(err, "option --password-file");

    char *text = bergy_text_copy(call->arena, (const char *)file.data);
    size_t size = strcspn(text, "\r\n");
    if (size + strspn(text + size, "\r\n") != file.size)
        return bergy_fail(err, BERGY_INVALID, "\"%s\" must hold one line of text", path);
    text[size] = '\0';
    *out = text;
    return BERGY_OK;
}

/* Many machines may run this at once, and at every start. */
static bergy_status set_user(bergy_call *call, bergy_catalog *catalog, const char *name,
                             bergy_error *err)
{
    bergy_arena *arena = call->arena;
    const char *password;
    bergy_login login = {0};
    bergy_login old;
    bergy_principal user;
    bool is_same;

    BERGY_TRY(read_password(&password, call, err));
    BERGY_TRY(bergy_password_hash(&login.hash, arena, password, err));
    bergy_status status = bergy_principal_create(NULL, catalog, arena, name, false, err);
    if (status != BERGY_OK && status != BERGY_EXISTS)
        return status;
    BERGY_TRY(bergy_principal_require_kind(&user, catalog, arena, name, false, err));
    BERGY_TRY(bergy_login_read(&old, catalog, arena, user.id, err));
    BERGY_TRY(bergy_password_matches(&is_same, arena, password, old.hash, err));
    /* Writing would end the user's tokens. */
    if (!is_same)
        BERGY_TRY(bergy_login_write(catalog, arena, user.id, login, err));
    BERGY_TRY(grant_admin_if_asked(call, catalog, &user, err));
    bergy_output_status("user \"%s\" %s has that password", user.name, is_same ? "already" : "now");
    return BERGY_OK;
}

static bergy_status run_user(bergy_call *call, bergy_error *err)
{
    const char *action = call->operands.items[0];
    const char *name = call->operands.items[1];
    bool creates = bergy_text_equal(action, "create");
    bool is_token = bergy_text_equal(action, "token");
    bool sets = bergy_text_equal(action, "set");
    if (!creates && !is_token && !sets && !bergy_text_equal(action, "reset"))
        return bergy_call_fail(call, err, "user needs create, reset, set or token, not \"%s\"",
                               action);
    if (bergy_call_has(call, "admin") && !creates && !sets)
        return bergy_call_fail(call, err, "option --admin is only for create and set");
    if (bergy_call_has(call, "password-file") != sets)
        return bergy_call_fail(call, err, "set and option --password-file go together");
    if (bergy_call_has(call, "expires-in") && !is_token)
        return bergy_call_fail(call, err, "option --expires-in is only for token");

    bergy_catalog *catalog;
    bergy_principal user;
    BERGY_TRY(bergy_call_catalog(&catalog, call, err));
    if (sets)
        return set_user(call, catalog, name, err);
    if (creates)
        BERGY_TRY(bergy_principal_create(&user, catalog, call->arena, name, false, err));
    else
        BERGY_TRY(bergy_principal_require_kind(&user, catalog, call->arena, name, false, err));
    return (is_token ? give_token : give_password)(call, catalog, &user, err);
}

const bergy_command bergy_command_user = {
    .name = "user",
    .operands = "ACTION NAME",
    .summary =
        "give a user a random password (create, reset), a chosen one (set) or a token (token)",
    .min_operands = 2,
    .max_operands = 2,
    .options =
        (const bergy_option[]){
            {"admin", NULL, "with create or set: make the user an administrator"},
            {"password-file", "FILE", "with set: the file whose one line is the password"},
            {"expires-in", "SECONDS", "with token: its lifetime (default: one day)"},
            {NULL},
        },
    .run = run_user,
};
