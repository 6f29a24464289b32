#include "storage/s3/config.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "storage/io.h"

#define MIB ((int64_t)1 << 20)

const char *bergy_s3_config_get(const bergy_s3_config *config, const char *setting,
                                const char *variable, const char *profile_key)
{
    const char *values[] = {
        setting ? bergy_json_get_string(config->settings, setting) : NULL,
        variable ? getenv(variable) : NULL,
        profile_key ? bergy_json_get_string(config->profile, profile_key) : NULL,
    };
    for (size_t i = 0; i < BERGY_COUNT(values); i++)
        if (values[i] && *values[i])
            return values[i];
    return NULL;
}

static char *trim(char *text)
{
    text += strspn(text, " \t");
    for (size_t end = strlen(text); end > 0 && strchr(" \t\r", text[end - 1]);)
        text[--end] = '\0';
    return text;
}

/* A key nested under another, as in "s3 =\n  addressing_style = path", is "s3.addressing_style". */
static bool read_section(bergy_json *profile, bergy_arena *arena, char *text, const char *name)
{
    bool is_found = false;
    bool is_inside = false;
    const char *parent = NULL;
    for (char *line; (line = strsep(&text, "\n"));) {
        bool is_indented = *line == ' ' || *line == '\t';
        line = trim(line);
        if (*line == '[') {
            line[strcspn(line, "]")] = '\0';
            line = trim(line + 1);
            if (bergy_text_starts_with(line, "profile "))
                line = trim(line + strlen("profile "));
            is_inside = bergy_text_equal(line, name);
            is_found |= is_inside;
            parent = NULL;
        } else if (is_inside && !strchr("#;", *line) && strchr(line, '=')) {
            const char *key = bergy_text_lower(arena, trim(strsep(&line, "=")));
            const char *value = trim(line);
            if (is_indented && parent)
                key = bergy_text_format(arena, "%s.%s", parent, key);
            else
                parent = *value ? NULL : key;
            bergy_json_set_string(profile, key, value);
        }
    }
    return is_found;
}

static bergy_status read_profile(bergy_s3_config *config, bergy_arena *arena, bergy_error *err)
{
    static const char *const FILES[][2] = {{"AWS_CONFIG_FILE", "config"},
                                           {"AWS_SHARED_CREDENTIALS_FILE", "credentials"}};
    const char *chosen = bergy_s3_config_get(config, "s3.profile", "AWS_PROFILE", NULL);
    const char *home = getenv("HOME");
    bergy_json *profile = bergy_json_object(arena);
    bool is_found = false;
    config->profile = profile;
    config->profile_name = chosen ? chosen : "default";
    for (size_t i = 0; i < BERGY_COUNT(FILES); i++) {
        const char *path = bergy_s3_config_get(config, NULL, FILES[i][0], NULL);
        if (!path && home)
            path = bergy_text_format(arena, "%s/.aws/%s", home, FILES[i][1]);
        bergy_bytes text;
        bergy_status status =
            path ? bergy_io_read(&text, bergy_io_local(), arena, path, err) : BERGY_NOT_FOUND;
        if (status == BERGY_OK)
            is_found |= read_section(profile, arena, (char *)text.data, config->profile_name);
        else if (status != BERGY_NOT_FOUND)
            return status;
    }
    if (!is_found && !bergy_text_equal(config->profile_name, "default"))
        return bergy_fail(err, BERGY_INVALID, "there is no AWS profile \"%s\"", chosen);
    return BERGY_OK;
}

static bergy_status read_endpoint(bergy_s3_config *config, bergy_arena *arena, bergy_error *err)
{
    const char *url = bergy_s3_config_get(config, "s3.endpoint", "AWS_ENDPOINT_URL_S3", NULL);
    if (!url)
        url = bergy_s3_config_get(config, NULL, "AWS_ENDPOINT_URL", "endpoint_url");
    if (!url)
        return BERGY_OK;
    bool is_http =
        bergy_text_starts_with(url, "http://") || bergy_text_starts_with(url, "https://");
    if (!is_http || strchr("/", strchr(url, '/')[2]) || strpbrk(url, "@?# "))
        return bergy_fail(
            err, BERGY_INVALID,
            "the S3 endpoint must be http://HOST or https://HOST, with no user or query");
    size_t size = strlen(url);
    while (url[size - 1] == '/')
        size--;
    config->endpoint = bergy_text_slice(arena, url, size);
    return BERGY_OK;
}

static bergy_status read_region(bergy_s3_config *config, bergy_error *err)
{
    const char *region = bergy_s3_config_get(config, "s3.region", NULL, NULL);
    if (!region)
        region = bergy_s3_config_get(config, "client.region", "AWS_REGION", NULL);
    if (!region)
        region = bergy_s3_config_get(config, NULL, "AWS_DEFAULT_REGION", "region");
    config->region = region ? region : "us-east-1";
    if (!bergy_aws_is_region(config->region))
        return bergy_fail(err, BERGY_INVALID, "\"%s\" is not the name of a region", region);
    return BERGY_OK;
}

static bergy_status read_flag(bool *out, const bergy_s3_config *config, const char *key,
                              bergy_error *err)
{
    const char *text = bergy_s3_config_get(config, key, NULL, NULL);
    if (!text)
        return BERGY_OK;
    *out = bergy_text_equal_folded(text, "true");
    if (!*out && !bergy_text_equal_folded(text, "false"))
        return bergy_fail(err, BERGY_INVALID, "\"%s\" must be true or false", key);
    return BERGY_OK;
}

static bergy_status read_number(int64_t *out, const bergy_s3_config *config, const char *key,
                                int64_t least, int64_t most, bergy_error *err)
{
    const char *text = bergy_s3_config_get(config, key, NULL, NULL);
    if (text && (!bergy_text_to_int64(out, text) || *out < least || *out > most))
        return bergy_fail(err, BERGY_INVALID,
                          "\"%s\" must be a number from %" PRId64 " to %" PRId64, key, least, most);
    return BERGY_OK;
}

bergy_status bergy_s3_config_read(bergy_s3_config *out, bergy_arena *arena,
                                  const bergy_json *settings, bergy_error *err)
{
    int64_t retries = 7;
    *out = (bergy_s3_config){.settings = settings, .part_size = 16 * MIB};
    BERGY_TRY(read_profile(out, arena, err));
    BERGY_TRY(read_endpoint(out, arena, err));
    BERGY_TRY(read_region(out, err));
    out->ca_file = bergy_s3_config_get(out, "s3.ca-file", "AWS_CA_BUNDLE", "ca_bundle");
    const char *style = bergy_s3_config_get(out, NULL, NULL, "s3.addressing_style");
    out->is_path_style =
        out->endpoint ? !bergy_text_equal(style, "virtual") : bergy_text_equal(style, "path");
    BERGY_TRY(read_flag(&out->is_path_style, out, "s3.path-style-access", err));
    BERGY_TRY(read_flag(&out->is_anonymous, out, "s3.anonymous", err));
    BERGY_TRY(read_number(&out->part_size, out, "s3.multipart.part-size-bytes", 5 * MIB, 5120 * MIB,
                          err));
    BERGY_TRY(read_number(&retries, out, "s3.retry.num-retries", 0, 100, err));
    out->attempts = retries + 1;
    return BERGY_OK;
}

void bergy_s3_config_describe(bergy_json *properties, const bergy_s3_config *config)
{
    const char *external = bergy_s3_config_get(config, "s3.external-endpoint", NULL, NULL);
    if (external || config->endpoint)
        bergy_json_set_string(properties, "s3.endpoint", external ? external : config->endpoint);
    bergy_json_set_string(properties, "s3.path-style-access",
                          config->is_path_style ? "true" : "false");
    bergy_json_set_string(properties, "client.region", config->region);
}

bool bergy_aws_is_region(const char *text)
{
    static const char PLAIN[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_";
    return text && *text && !text[strspn(text, PLAIN)];
}

const char *bergy_aws_host(bergy_arena *arena, const char *service, const char *region)
{
    return bergy_text_format(arena, "%s.%s.amazonaws.com%s", service, region,
                             bergy_text_starts_with(region, "cn-") ? ".cn" : "");
}
