#include "storage/s3/intent.h"

#include <string.h>

#include "storage/s3/xml.h"

#define LIST_PARAMETERS \
    "continuation-token delimiter encoding-type fetch-owner max-keys start-after"

typedef struct operation {
    const char *method;
    bool has_key;
    bergy_s3_effect effect;
    /* Parameters, parted by spaces. The SDKs add "x-id" to any. */
    const char *required;
    const char *optional;
} operation;

static const operation OPERATIONS[] = {
    {"GET", true, BERGY_S3_READS, "", ""},
    {"HEAD", true, BERGY_S3_READS, "", ""},
    {"GET", false, BERGY_S3_LISTS, "list-type prefix", LIST_PARAMETERS},
    {"PUT", true, BERGY_S3_WRITES, "", ""},
    {"POST", true, BERGY_S3_UPLOADS, "uploads", ""},
    {"PUT", true, BERGY_S3_UPLOADS, "uploadId partNumber", ""},
    {"DELETE", true, BERGY_S3_UPLOADS, "uploadId", ""},
    {"POST", true, BERGY_S3_WRITES, "uploadId", ""},
    {"DELETE", true, BERGY_S3_DELETES, "", ""},
    {"POST", false, BERGY_S3_DELETES, "delete", ""},
};

/* The starts of names. Others could copy from elsewhere, or make a file public. */
static const char *const HEADERS[] = {
    "x-amz-checksum-",
    "x-amz-content-sha256",
    "x-amz-date",
    "x-amz-decoded-content-length",
    "x-amz-meta-",
    "x-amz-sdk-checksum-algorithm",
    "x-amz-server-side-encryption",
    "x-amz-storage-class",
    "x-amz-tagging",
    "x-amz-te",
    "x-amz-trailer",
    "x-amz-user-agent",
};

typedef struct address {
    const char *bucket;
    const char *key;
    bergy_http_headers query;
} address;

static bergy_status refuse(const char *what, const char *text, bergy_error *err)
{
    return bergy_fail(err, BERGY_DENIED, "access denied: %s \"%s\" is not signed", what, text);
}

static const char *unescape(bergy_arena *arena, const char *text, size_t size)
{
    bergy_bytes escaped = {(const uint8_t *)text, size};
    return (const char *)bergy_http_unescape(arena, escaped, false).data;
}

/* `url` has no query. The bucket is in its host's name, or else first in its path. */
static bool split_at(address *out, bergy_arena *arena, const char *url, const char *endpoint)
{
    const char *host = endpoint ? strstr(endpoint, "://") : NULL;
    if (!host || strncmp(url, endpoint, (size_t)(host + 3 - endpoint)) != 0)
        return false;
    const char *bucket = url + (host + 3 - endpoint);
    const char *base = bergy_text_format(arena, "%s/", host + 3);
    const char *key;
    size_t size;
    if (bergy_text_starts_with(bucket, base)) {
        bucket += strlen(base);
        size = strcspn(bucket, "/");
        key = bucket + size + (bucket[size] == '/');
    } else {
        size = strcspn(bucket, "./");
        if (bucket[size] != '.' || !bergy_text_starts_with(bucket + size + 1, base))
            return false;
        key = bucket + size + 1 + strlen(base);
    }
    out->bucket = bergy_text_slice(arena, bucket, size);
    out->key = unescape(arena, key, strlen(key));
    return size > 0 && !strpbrk(out->bucket, "%@:");
}

static bergy_status read_query(address *out, bergy_arena *arena, const char *query,
                               bergy_error *err)
{
    while (*(query += strspn(query, "&"))) {
        size_t size = strcspn(query, "&");
        size_t name_size = strcspn(query, "&=");
        size_t start = name_size + (name_size < size);
        bergy_http_header parameter = {bergy_text_slice(arena, query, name_size),
                                       unescape(arena, query + start, size - start)};
        if (bergy_http_header_get(&out->query, parameter.name))
            return refuse("the repeated parameter", parameter.name, err);
        BERGY_PUSH(arena, &out->query, parameter);
        query += size;
    }
    return BERGY_OK;
}

static bergy_status read_address(address *out, bergy_arena *arena, const char *url,
                                 const bergy_s3_config *config, const char *region,
                                 bergy_error *err)
{
    size_t size = strcspn(url, "?");
    const char *path = bergy_text_slice(arena, url, size);
    const char *host = strstr(path, "://");
    if (host && !strchr(host + 3, '/'))
        path = bergy_text_format(arena, "%s/", path);
    const char *endpoints[] = {
        bergy_s3_config_get(config, "s3.external-endpoint", NULL, NULL),
        config->endpoint ? config->endpoint : "https://s3.amazonaws.com",
        config->endpoint
            ? NULL
            : bergy_text_format(arena, "https://%s", bergy_aws_host(arena, "s3", region)),
    };
    *out = (address){0};
    if (strchr(url, '#') || strstr(url, "%00"))
        return refuse("the URL", path, err);
    for (size_t i = 0; i < BERGY_COUNT(endpoints); i++)
        if (split_at(out, arena, path, endpoints[i]))
            return read_query(out, arena, url + size + (url[size] == '?'), err);
    return refuse("a request to another store, at", path, err);
}

static bool has_word(const char *words, const char *word)
{
    for (size_t size; *words; words += size + (words[size] == ' ')) {
        size = strcspn(words, " ");
        if (size == strlen(word) && strncmp(words, word, size) == 0)
            return true;
    }
    return false;
}

static bool fits(const operation *known, const char *method, const address *target)
{
    size_t missing = *known->required != '\0';
    for (const char *at = known->required; *at; at++)
        missing += *at == ' ';
    for (size_t i = 0; i < target->query.count; i++) {
        bergy_http_header parameter = target->query.items[i];
        /* Stores differ on whether an empty one counts. */
        if (bergy_text_equal(parameter.name, "uploadId") && !*parameter.value)
            return false;
        if (has_word(known->required, parameter.name))
            missing--;
        else if (!has_word(known->optional, parameter.name) &&
                 !bergy_text_equal(parameter.name, "x-id"))
            return false;
    }
    return missing == 0 && bergy_text_equal(method, known->method) &&
           known->has_key == (*target->key != '\0');
}

/* Some stores tidy a key as a path, and so would reach a file other than the one judged. */
static bergy_status add_key(bergy_s3_intent *out, bergy_arena *arena, const char *bucket,
                            const char *key, bergy_error *err)
{
    const char *framed = bergy_text_format(arena, "/%s/", key);
    if (strstr(framed, "//") || strstr(framed, "/./") || strstr(framed, "/../") ||
        strpbrk(key, "\\\r\n\t") || strstr(framed, "/ ") || strstr(framed, " /"))
        return refuse("the key", key, err);
    BERGY_PUSH(arena, &out->locations, bergy_text_format(arena, "s3://%s/%s", bucket, key));
    return BERGY_OK;
}

static bergy_status read_deletions(bergy_s3_intent *out, bergy_arena *arena, const char *bucket,
                                   bergy_bytes body, bergy_error *err)
{
    const bergy_xml *list = bergy_xml_parse(arena, body, "Delete");
    out->needs_body = true;
    for (size_t i = 0; list && i < list->children.count; i++) {
        const bergy_xml *item = list->children.items[i];
        const char *key = bergy_xml_text(item, "Key");
        if (bergy_text_equal(item->name, "Quiet"))
            continue;
        if (!key || item->children.count != 1 || bergy_xml_child(item, "Key")->children.count > 0)
            return refuse("a deletion that is not of one plain key, in", item->name, err);
        BERGY_TRY(add_key(out, arena, bucket, key, err));
    }
    return out->locations.count ? BERGY_OK : refuse("a deletion with no keys, from", bucket, err);
}

static bergy_status check_headers(bergy_arena *arena, bergy_http_headers headers, bergy_error *err)
{
    for (size_t i = 0; i < headers.count; i++) {
        const char *name = bergy_text_lower(arena, headers.items[i].name);
        bool is_known = !bergy_text_starts_with(name, "x-amz-");
        for (size_t k = 0; k < BERGY_COUNT(HEADERS); k++)
            is_known |= bergy_text_starts_with(name, HEADERS[k]);
        /* A line break would let one header stand for two in the signed text. */
        if (!is_known || name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-_")] ||
            strpbrk(headers.items[i].value, "\r\n"))
            return refuse("the header", name, err);
    }
    return BERGY_OK;
}

bergy_status bergy_s3_intent_read(bergy_s3_intent *out, bergy_arena *arena,
                                  const bergy_http_request *request, const bergy_s3_config *config,
                                  const char *region, bergy_error *err)
{
    address target;
    const operation *found = NULL;
    BERGY_TRY(read_address(&target, arena, request->url, config, region, err));
    BERGY_TRY(check_headers(arena, request->headers, err));
    for (size_t i = 0; i < BERGY_COUNT(OPERATIONS) && !found; i++)
        if (fits(&OPERATIONS[i], request->method, &target))
            found = &OPERATIONS[i];
    if (!found)
        return refuse("the operation",
                      bergy_text_format(arena, "%s %s", request->method, request->url), err);
    *out = (bergy_s3_intent){found->effect};
    if (found->has_key)
        return add_key(out, arena, target.bucket, target.key, err);
    if (found->effect == BERGY_S3_DELETES)
        return read_deletions(out, arena, target.bucket, request->body, err);
    const char *prefix = bergy_http_header_get(&target.query, "prefix");
    const char *end = strrchr(prefix, '/');
    if (!end || strstr(end, ".."))
        return refuse("a listing of", prefix, err);
    return add_key(out, arena, target.bucket,
                   bergy_text_slice(arena, prefix, (size_t)(end - prefix)), err);
}
