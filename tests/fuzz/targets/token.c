/*
 * Tokens, passwords, OAuth's forms and a provider's keys.
 *
 * The first line is JSON with the "oidc" settings, and the parts of a JWT. Then comes a request, as
 * fuzz/lake.h has it, in which $JWT stands for that token and $OWN for one that the lake issued.
 * The rest is the provider's replies.
 */
#include <openssl/evp.h>
#include <string.h>

#include "base/system.h"
#include "fuzz/lake.h"
#include "fuzz/sandbox.h"
#include "server/identity/authenticator.h"

static const char *encode(bergy_arena *arena, const bergy_json *part)
{
    const char *text = bergy_json_text(arena, part);
    char *encoded = bergy_arena_alloc(arena, strlen(text) + 3, 2);
    EVP_EncodeBlock((uint8_t *)encoded, (const uint8_t *)text, (int)strlen(text));
    return encoded;
}

static const char *jwt_of(bergy_arena *arena, const bergy_json *context)
{
    const char *signature = bergy_json_get_string(context, "signature");
    return bergy_text_format(arena, "%s.%s.%s", encode(arena, bergy_json_get(context, "header")),
                             encode(arena, bergy_json_get(context, "claims")),
                             signature ? signature : "");
}

static bergy_status fill_in(bergy_bytes *text, bergy_arena *arena, bergy_catalog *catalog,
                            const bergy_json *context, bergy_error *err)
{
    *text = fuzz_replace(arena, *text, "$JWT", jwt_of(arena, context));
    if (!memmem(text->data, text->size, "$OWN", strlen("$OWN")))
        return BERGY_OK;
    int64_t expires_ms = bergy_clock_now_ms() + 60000;
    bergy_identity identity = {"eve", .expires_ms = expires_ms, .renewable_until_ms = expires_ms};
    const char *token;
    BERGY_TRY(bergy_bearer_issue(&token, catalog, arena, &identity, err));
    *text = fuzz_replace(arena, *text, "$OWN", token);
    return BERGY_OK;
}

static bergy_status run(bergy_arena *arena, bergy_bytes input, bergy_error *err)
{
    static const bergy_api *const apis[] = {&bergy_api_oauth, NULL};
    bergy_authenticator authenticator = {bergy_passwords_new(arena), .is_required = true};
    bergy_service service = {fuzz_lake(), .authenticator = &authenticator};
    bergy_json *context;
    BERGY_TRY(fuzz_take_json(&context, arena, &input, err));
    const bergy_json *settings = bergy_json_get(context, "oidc");
    if (settings)
        BERGY_TRY(bergy_oidc_open(&authenticator.oidc, arena, settings, err));
    BERGY_TRY(fill_in(&input, arena, service.catalog, context, err));

    bergy_bytes replies = input;
    fuzz_take_line(&replies);
    fuzz_take_line(&replies);
    fuzz_set_replies(replies);
    fuzz_trust_signatures(bergy_json_as_bool(bergy_json_get(context, "is-signed")));
    return fuzz_request(arena, &service, apis, &input, err);
}

const fuzz_target fuzz_token = {"token", run};
