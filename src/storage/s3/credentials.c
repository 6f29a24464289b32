#include "storage/s3/credentials.h"

#include <pthread.h>
#include <string.h>

#include "base/system.h"
#include "storage/io.h"
#include "storage/location.h"
#include "storage/s3/xml.h"

enum {
    RENEWAL_MARGIN_MS = 5 * 60 * 1000,
    REPLY_SIZE_MAX = 1 << 20,
};

/* What one search of the sources found. */
typedef struct grant {
    bergy_arena arena;
    const bergy_s3_config *config;
    bergy_aws_keys keys;
    int64_t expiry_ms;
} grant;

struct bergy_aws_credentials {
    pthread_mutex_t lock;
    grant held;
    int64_t renewal_ms;
};

/* Leaves the keys NULL if the source is not configured. */
typedef bergy_status source(grant *self, bergy_error *err);

static const char *variable(const grant *self, const char *name)
{
    return bergy_s3_config_get(self->config, NULL, name, NULL);
}

static const char *setting(const grant *self, const char *key)
{
    return bergy_s3_config_get(self->config, key, NULL, NULL);
}

static const char *profile(const grant *self, const char *key)
{
    return bergy_s3_config_get(self->config, NULL, NULL, key);
}

static bergy_status take_fixed(grant *self, const char *(*get)(const grant *, const char *),
                               const char *id, const char *secret, const char *token,
                               bergy_error *err)
{
    self->keys = (bergy_aws_keys){get(self, id), get(self, secret), get(self, token)};
    if (!self->keys.id != !self->keys.secret)
        return bergy_fail(err, BERGY_INVALID, "%s and %s must be set together", id, secret);
    return BERGY_OK;
}

static bergy_status take_temporary(grant *self, bergy_aws_keys keys, const char *expiry,
                                   bergy_error *err)
{
    if (!keys.id || !keys.secret || (expiry && !bergy_aws_parse_time(&self->expiry_ms, expiry)))
        return bergy_fail(err, BERGY_IO, "the reply holds no credentials");
    self->keys = keys;
    return BERGY_OK;
}

static bergy_status read_token(const char **out, grant *self, const char *path, bergy_error *err)
{
    bergy_bytes text;
    if (bergy_io_read(&text, bergy_io_local(), &self->arena, path, err) != BERGY_OK) {
        err->code = BERGY_IO; /* Not to be taken for a missing object. */
        return BERGY_IO;
    }
    *out = bergy_text_slice(&self->arena, text.data, strcspn((const char *)text.data, "\r\n"));
    return BERGY_OK;
}

/* Of a refusal only the code is shown, since the rest may repeat a token. */
static bergy_status fetch(bergy_bytes *out, grant *self, bergy_http_request request,
                          bergy_error *err)
{
    bergy_http_options options = {
        .ca_file = self->config->ca_file,
        .attempts = 4,
        .stall_timeout_s = 10,
        .is_direct = bergy_text_starts_with(request.url, "http://"),
    };
    bergy_http_reply reply;
    request.reply_size_max = REPLY_SIZE_MAX;
    BERGY_TRY(bergy_http_send(&reply, bergy_http_client_new(&self->arena, options), &self->arena,
                              &request, err));
    *out = reply.body;
    if (reply.status == 200)
        return BERGY_OK;
    const bergy_xml *refusal = bergy_xml_parse(&self->arena, reply.body, "ErrorResponse");
    const char *code = bergy_xml_text(bergy_xml_child(refusal, "Error"), "Code");
    return bergy_fail(err, reply.status / 100 == 4 ? BERGY_DENIED : BERGY_IO, "HTTP %d%s%s",
                      reply.status, code ? " " : "", code ? code : "");
}

static bergy_http_request request_with(grant *self, const char *method, const char *url,
                                       const char *header, const char *value)
{
    bergy_http_request request = {.method = method, .url = url};
    if (value)
        BERGY_PUSH(&self->arena, &request.headers, (bergy_http_header){header, value});
    return request;
}

static bergy_status fetch_json(grant *self, bergy_http_request request, bergy_error *err)
{
    bergy_bytes body;
    bergy_json *reply;
    BERGY_TRY(fetch(&body, self, request, err));
    if (bergy_json_parse(&reply, &self->arena, body, err) != BERGY_OK)
        reply = NULL;
    bergy_aws_keys keys = {bergy_json_get_string(reply, "AccessKeyId"),
                           bergy_json_get_string(reply, "SecretAccessKey"),
                           bergy_json_get_string(reply, "Token")};
    return take_temporary(self, keys, bergy_json_get_string(reply, "Expiration"), err);
}

static bergy_status assume_role(grant *self, const char *role, const char *token_file,
                                bergy_error *err)
{
    bergy_arena *arena = &self->arena;
    const char *token;
    bergy_bytes body;
    BERGY_TRY(read_token(&token, self, token_file, err));
    const char *name =
        bergy_s3_config_get(self->config, NULL, "AWS_ROLE_SESSION_NAME", "role_session_name");
    const char *url = variable(self, "AWS_ENDPOINT_URL_STS");
    if (!url)
        url = bergy_s3_config_get(self->config, NULL, "AWS_ENDPOINT_URL", "endpoint_url");
    if (!url)
        url = bergy_text_format(arena, "https://%s/",
                                bergy_aws_host(arena, "sts", self->config->region));
    bergy_http_request request =
        request_with(self, "POST", url, "Content-Type", "application/x-www-form-urlencoded");
    request.body = bergy_bytes_of(bergy_text_format(
        arena,
        "Action=AssumeRoleWithWebIdentity&Version=2011-06-15&RoleArn=%s&RoleSessionName=%s"
        "&WebIdentityToken=%s",
        bergy_http_escape(arena, role, ""), bergy_http_escape(arena, name ? name : "bergy", ""),
        bergy_http_escape(arena, token, "")));
    BERGY_TRY(fetch(&body, self, request, err));

    const bergy_xml *reply = bergy_xml_parse(arena, body, "AssumeRoleWithWebIdentityResponse");
    reply =
        bergy_xml_child(bergy_xml_child(reply, "AssumeRoleWithWebIdentityResult"), "Credentials");
    bergy_aws_keys keys = {bergy_xml_text(reply, "AccessKeyId"),
                           bergy_xml_text(reply, "SecretAccessKey"),
                           bergy_xml_text(reply, "SessionToken")};
    return take_temporary(self, keys, bergy_xml_text(reply, "Expiration"), err);
}

static bergy_status from_settings(grant *self, bergy_error *err)
{
    return take_fixed(self, setting, "s3.access-key-id", "s3.secret-access-key", "s3.session-token",
                      err);
}

static bergy_status from_environment(grant *self, bergy_error *err)
{
    if (setting(self, "s3.profile"))
        return BERGY_OK;
    BERGY_TRY(take_fixed(self, variable, "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY",
                         "AWS_SESSION_TOKEN", err));
    const char *token_file = variable(self, "AWS_WEB_IDENTITY_TOKEN_FILE");
    const char *role = variable(self, "AWS_ROLE_ARN");
    if (self->keys.id || !token_file)
        return BERGY_OK;
    if (!role)
        return bergy_fail(err, BERGY_INVALID, "AWS_WEB_IDENTITY_TOKEN_FILE needs AWS_ROLE_ARN");
    return assume_role(self, role, token_file, err);
}

static bergy_status from_profile(grant *self, bergy_error *err)
{
    /* To pass over one of these would be to act as someone else. */
    static const char *const REFUSED[] = {"role_arn", "credential_process", "sso_session",
                                          "sso_start_url"};
    const char *token_file = profile(self, "web_identity_token_file");
    if (token_file && profile(self, "role_arn"))
        return assume_role(self, profile(self, "role_arn"), token_file, err);
    for (size_t i = 0; i < BERGY_COUNT(REFUSED); i++)
        if (profile(self, REFUSED[i]))
            return bergy_fail(err, BERGY_UNSUPPORTED,
                              "%s in the profile \"%s\" is not supported; set the variables that "
                              "`aws configure export-credentials --format env` prints",
                              REFUSED[i], self->config->profile_name);
    return take_fixed(self, profile, "aws_access_key_id", "aws_secret_access_key",
                      "aws_session_token", err);
}

/* Without TLS, the token goes only to this machine, or to the agents of ECS and EKS. */
static bool is_container_agent(const char *url)
{
    static const char *const ORIGINS[] = {
        "http://127.0.0.1",     "http://localhost",      "http://[::1]",
        "http://169.254.170.2", "http://169.254.170.23", "http://[fd00:ec2::23]",
    };
    for (size_t i = 0; i < BERGY_COUNT(ORIGINS); i++) {
        if (!bergy_text_starts_with(url, ORIGINS[i]))
            continue;
        const char *rest = url + strlen(ORIGINS[i]);
        if (*rest == ':')
            rest += 1 + strspn(rest + 1, "0123456789");
        if (*rest == '/' || !*rest)
            return true;
    }
    return bergy_text_starts_with(url, "https://");
}

static bergy_status from_container(grant *self, bergy_error *err)
{
    const char *path = variable(self, "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI");
    const char *url = path ? bergy_location_join(&self->arena, "http://169.254.170.2", path)
                           : variable(self, "AWS_CONTAINER_CREDENTIALS_FULL_URI");
    if (!url)
        return BERGY_OK;
    if (!is_container_agent(url))
        return bergy_fail(
            err, BERGY_INVALID,
            "AWS_CONTAINER_CREDENTIALS_FULL_URI must use https, or name this machine");
    const char *token = variable(self, "AWS_CONTAINER_AUTHORIZATION_TOKEN");
    const char *token_file = variable(self, "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE");
    if (token_file)
        BERGY_TRY(read_token(&token, self, token_file, err));
    return fetch_json(self, request_with(self, "GET", url, "Authorization", token), err);
}

/* IMDSv2. There is no default address, so a machine outside EC2 never waits for one. */
static bergy_status from_instance(grant *self, bergy_error *err)
{
    static const char TOKEN_HEADER[] = "X-aws-ec2-metadata-token";
    bergy_arena *arena = &self->arena;
    const char *endpoint = setting(self, "s3.instance-metadata-endpoint");
    bergy_bytes reply;
    if (!endpoint)
        return BERGY_OK;
    const char *url = bergy_location_join(arena, endpoint, "latest/api/token");
    BERGY_TRY(fetch(&reply, self,
                    request_with(self, "PUT", url, "X-aws-ec2-metadata-token-ttl-seconds", "60"),
                    err));
    const char *token = (const char *)reply.data;
    url = bergy_location_join(arena, endpoint, "latest/meta-data/iam/security-credentials/");
    BERGY_TRY(fetch(&reply, self, request_with(self, "GET", url, TOKEN_HEADER, token), err));
    const char *role =
        bergy_text_slice(arena, reply.data, strcspn((const char *)reply.data, "\r\n"));
    url = bergy_location_join(arena, url, bergy_http_escape(arena, role, "+=,@"));
    return fetch_json(self, request_with(self, "GET", url, TOKEN_HEADER, token), err);
}

static bergy_status search(grant *self, bergy_error *err)
{
    static const struct {
        const char *name;
        source *find;
    } SOURCES[] = {
        {"the settings", from_settings},      {"the environment", from_environment},
        {"the profile", from_profile},        {"the container", from_container},
        {"instance metadata", from_instance},
    };
    for (size_t i = 0; i < BERGY_COUNT(SOURCES); i++) {
        if (SOURCES[i].find(self, err) != BERGY_OK)
            return bergy_wrap(err, "getting S3 credentials from %s", SOURCES[i].name);
        if (self->keys.id)
            return BERGY_OK;
    }
    return bergy_fail(err, BERGY_DENIED,
                      "there are no S3 credentials; set AWS_ACCESS_KEY_ID and "
                      "AWS_SECRET_ACCESS_KEY, or \"s3.anonymous\" for a public bucket");
}

static bergy_status renew(bergy_aws_credentials *self, int64_t now_ms, bergy_error *err)
{
    grant next = {.config = self->held.config, .expiry_ms = INT64_MAX};
    bergy_arena_init(&next.arena);
    bergy_status status = search(&next, err);
    bergy_arena_release(status == BERGY_OK ? &self->held.arena : &next.arena);
    if (status == BERGY_OK)
        self->held = next;
    /* Keys that still hold outlast a source that is down, and it is asked again halfway. */
    int64_t left_ms = self->held.expiry_ms - now_ms;
    self->renewal_ms =
        self->held.expiry_ms - (left_ms / 2 < RENEWAL_MARGIN_MS ? left_ms / 2 : RENEWAL_MARGIN_MS);
    return left_ms > 0 ? BERGY_OK : status;
}

bergy_status bergy_aws_credentials_get(bergy_aws_keys *out, bergy_aws_credentials *credentials,
                                       bergy_arena *arena, bergy_error *err)
{
    pthread_mutex_lock(&credentials->lock);
    int64_t now_ms = bergy_clock_now_ms();
    bergy_status status =
        now_ms < credentials->renewal_ms ? BERGY_OK : renew(credentials, now_ms, err);
    bergy_aws_keys keys = credentials->held.keys;
    *out = (bergy_aws_keys){bergy_text_copy(arena, keys.id), bergy_text_copy(arena, keys.secret),
                            bergy_text_copy(arena, keys.token)};
    pthread_mutex_unlock(&credentials->lock);
    return status;
}

static void free_credentials(void *resource)
{
    bergy_aws_credentials *self = resource;
    bergy_arena_release(&self->held.arena);
    pthread_mutex_destroy(&self->lock);
}

bergy_aws_credentials *bergy_aws_credentials_new(bergy_arena *arena, const bergy_s3_config *config)
{
    bergy_aws_credentials *self = BERGY_NEW(arena, bergy_aws_credentials);
    pthread_mutex_init(&self->lock, NULL);
    bergy_arena_init(&self->held.arena);
    self->held.config = config;
    bergy_arena_defer(arena, free_credentials, self);
    return self;
}
