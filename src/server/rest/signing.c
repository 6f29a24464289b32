#include "server/rest/signing.h"

#include <string.h>

#include "base/system.h"
#include "catalog/collect/needed.h"
#include "catalog/receipt.h"
#include "server/confine.h"
#include "storage/location.h"
#include "storage/s3/credentials.h"
#include "storage/s3/intent.h"

#define PAYLOAD_HEADER "x-amz-content-sha256"

struct bergy_rest_signer {
    bergy_s3_config config;
    bergy_aws_credentials *credentials; /* NULL after `failure`. */
    bergy_error failure;
};

bergy_rest_signer *bergy_rest_signer_new(bergy_arena *arena, const bergy_catalog *catalog)
{
    bergy_rest_signer *signer = BERGY_NEW(arena, bergy_rest_signer);
    if (bergy_s3_config_read(&signer->config, arena, bergy_catalog_storage_settings(catalog),
                             &signer->failure) == BERGY_OK)
        signer->credentials = bergy_aws_credentials_new(arena, &signer->config);
    return signer;
}

static bool is_offered(const bergy_rest_call *call, const char *location)
{
    const char *wish = bergy_request_header(call->request, "X-Iceberg-Access-Delegation");
    return wish && strstr(wish, "remote-signing") &&
           bergy_location_scheme(location) == BERGY_SCHEME_S3;
}

bergy_json *bergy_rest_signing_config(const bergy_rest_call *call, bergy_name name,
                                      const char *location)
{
    bergy_arena *arena = call->arena;
    bergy_json *config = bergy_json_object(arena);
    if (!is_offered(call, location))
        return config;
    const char *table = bergy_name_last(name);
    if (call->settled_ref && !bergy_text_equal(call->settled_ref, call->ref))
        table = bergy_text_format(arena, "%s@%s", table, call->settled_ref);
    const char *space = bergy_text_join(arena, name.parts, name.count - 1, "\x1f");
    /* Relative to the client's URI, which has the ref. */
    const char *endpoint =
        bergy_text_format(arena, "v1/namespaces/%s/tables/%s/sign",
                          bergy_http_escape(arena, space, ""), bergy_http_escape(arena, table, ""));
    bergy_json_set_string(config, "s3.remote-signing-enabled", "true");
    bergy_json_set_string(config, "signer.endpoint", endpoint);
    /* For PyIceberg, and Java's older clients. */
    bergy_json_set_string(config, "s3.signer", "S3V4RestSigner");
    bergy_json_set_string(config, "s3.signer.endpoint", endpoint);
    return config;
}

static const char *loan_key(const bergy_rest_call *call, const char *folder)
{
    const bergy_http_caller *caller = &call->request->caller;
    return bergy_text_format(call->arena, "staged %d %zu %s %s", caller->is_external,
                             strlen(folder), folder, caller->user ? caller->user : "");
}

bergy_status bergy_rest_lend_location(bergy_rest_call *call, const char *location, bergy_error *err)
{
    const char *folder;
    if (!is_offered(call, location))
        return BERGY_OK;
    BERGY_TRY(bergy_location_resolve(&folder, call->arena, location, err));
    bergy_receipt loan = {loan_key(call, folder), NULL, bergy_clock_now_ms() + 7 * BERGY_DAY_MS,
                          "{}"};
    bergy_status status = bergy_receipt_write(call->request->service->catalog, &loan, err);
    return status == BERGY_EXISTS ? BERGY_OK : status;
}

/* A loan ends once its table is committed. From then on, that table's grants decide. */
static bergy_status is_lent(bool *out, bergy_rest_call *call, const char *location,
                            bergy_error *err)
{
    char *folder = bergy_text_copy(call->arena, location);
    *out = false;
    for (char *end = folder + strlen(folder); end > folder + strlen("s3://");
         end = strrchr(folder, '/')) {
        bergy_receipt loan;
        *end = '\0';
        BERGY_TRY(bergy_receipt_read(&loan, call->request->service->catalog, call->arena,
                                     loan_key(call, folder), err));
        if (!loan.key || loan.expires_ms < bergy_clock_now_ms())
            continue;
        bergy_status status = bergy_txn_check_foreign(call->txn, folder, err);
        *out = status == BERGY_OK;
        return status == BERGY_INVALID ? BERGY_OK : status;
    }
    return BERGY_OK;
}

static bergy_status deny(bergy_rest_call *call, const char *location, const char *fact,
                         bergy_error *err)
{
    bergy_access_note(call->access, location, false);
    return bergy_fail(err, BERGY_DENIED, "access denied: \"%s\" %s", location, fact);
}

static bool changes_files(bergy_s3_effect effect)
{
    return effect != BERGY_S3_READS && effect != BERGY_S3_LISTS;
}

/* `*out` is NULL if no table has the name yet. */
static bergy_status check_table(const bergy_metadata **out, bergy_rest_call *call,
                                bergy_s3_effect effect, bergy_error *err)
{
    const bergy_object *object;
    *out = NULL;
    BERGY_TRY(bergy_txn_find(&object, call->txn, call->name, BERGY_OBJECT_TABLE, err));
    if (object) {
        BERGY_TRY(bergy_rights_check_load(call->access, call->txn, object, err));
        BERGY_TRY(bergy_txn_load_table(out, call->txn, call->name, err));
    } else {
        BERGY_TRY(bergy_rest_resolve(&object, call, bergy_name_parent(call->name),
                                     BERGY_OBJECT_NAMESPACE, err));
    }
    if (*out && !changes_files(effect))
        return BERGY_OK;
    BERGY_TRY(bergy_access_check(call->access, BERGY_ON_OBJECT(call->txn, object),
                                 *out ? BERGY_MAY_INSERT : BERGY_MAY_CREATE, err));
    return bergy_access_check(call->access, BERGY_ON_REF(call->settled_ref), BERGY_MAY_WRITE, err);
}

/* A clone, or a table that files were added to, may read files outside its own folders. */
static bergy_status check_location(bergy_rest_call *call, const bergy_metadata *table,
                                   bergy_s3_effect effect, const char *location, bergy_error *err)
{
    const bergy_service *service = call->request->service;
    bool is_allowed = table && bergy_confine_is_own(table, location);
    BERGY_TRY(bergy_confine_location(service, location, err));
    if (!table)
        BERGY_TRY(is_lent(&is_allowed, call, location, err));
    else if (!is_allowed && effect == BERGY_S3_READS)
        BERGY_TRY(bergy_needed_by_table(&is_allowed, bergy_catalog_io(service->catalog),
                                        call->arena, table, location, err));
    return is_allowed ? BERGY_OK : deny(call, location, "does not belong to this table", err);
}

/* An engine sees one branch, so it cannot know which files others need. */
static bergy_status check_harmless(bergy_rest_call *call, const bergy_s3_intent *intent,
                                   bergy_error *err)
{
    bergy_catalog *catalog = call->request->service->catalog;
    const char *needed;
    if (intent->effect == BERGY_S3_WRITES) {
        bergy_io_file file;
        bergy_status status =
            bergy_io_stat(&file, bergy_catalog_io(catalog), intent->locations.items[0], err);
        if (status != BERGY_OK)
            return status == BERGY_NOT_FOUND ? BERGY_OK : status;
    } else if (intent->effect != BERGY_S3_DELETES) {
        return BERGY_OK;
    }
    BERGY_TRY(bergy_needed_by_roots(&needed, catalog, call->arena, intent->locations, err));
    if (needed)
        return deny(call, needed, "is still needed, so it cannot be deleted or replaced", err);
    return BERGY_OK;
}

/* Only those that S3 requires to be signed. Clients change the others after signing. */
static bergy_status read_headers(bergy_http_headers *out, bergy_rest_call *call, bergy_error *err)
{
    const bergy_json *headers;
    BERGY_TRY(
        bergy_json_read(&headers, call->body, "headers", BERGY_JSON_OBJECT, BERGY_REQUIRED, err));
    for (bergy_json_member member = {0}; bergy_json_next(&member, headers);) {
        const char *name = bergy_text_lower(call->arena, member.key);
        bergy_strings values;
        BERGY_TRY(bergy_rest_read_strings(&values, call->arena, headers, member.key, BERGY_OPTIONAL,
                                          err));
        if (bergy_text_starts_with(name, "x-amz-") || bergy_text_equal(name, "content-md5") ||
            bergy_text_equal(name, "content-type"))
            BERGY_PUSH(call->arena, out,
                       (bergy_http_header){
                           name, bergy_text_join(call->arena, values.items, values.count, ",")});
    }
    return BERGY_OK;
}

static bergy_status read_request(bergy_http_request *out, const char **region,
                                 bergy_rest_call *call, bergy_error *err)
{
    const char *provider = "s3";
    const char *body = "";
    *out = (bergy_http_request){0};
    BERGY_TRY(bergy_json_read_string(region, call->body, "region", BERGY_REQUIRED, err));
    BERGY_TRY(bergy_json_read_string(&out->url, call->body, "uri", BERGY_REQUIRED, err));
    BERGY_TRY(bergy_json_read_string(&out->method, call->body, "method", BERGY_REQUIRED, err));
    BERGY_TRY(bergy_json_read_string(&body, call->body, "body", BERGY_OPTIONAL, err));
    BERGY_TRY(bergy_json_read_string(&provider, call->body, "provider", BERGY_OPTIONAL, err));
    if (!bergy_text_equal(provider, "s3"))
        return bergy_fail(err, BERGY_UNSUPPORTED, "signing for \"%s\" is not supported", provider);
    if (!bergy_aws_is_region(*region))
        return bergy_fail(err, BERGY_INVALID, "\"%s\" is not a region", *region);
    out->body = bergy_bytes_of(body);
    return read_headers(&out->headers, call, err);
}

/* Without the header, the signature covers the body that was judged. */
static void settle_payload(bergy_http_request *request, bergy_arena *arena, bool needs_body)
{
    bergy_http_headers kept = {0};
    for (size_t i = 0; i < request->headers.count; i++)
        if (!needs_body || !bergy_text_equal(request->headers.items[i].name, PAYLOAD_HEADER))
            BERGY_PUSH(arena, &kept, request->headers.items[i]);
    if (!needs_body && !bergy_http_header_get(&kept, PAYLOAD_HEADER))
        BERGY_PUSH(arena, &kept, (bergy_http_header){PAYLOAD_HEADER, "UNSIGNED-PAYLOAD"});
    request->headers = kept;
}

static bergy_status answer(bergy_rest_call *call, const bergy_http_request *request,
                           bergy_s3_effect effect, bergy_error *err)
{
    bergy_json_set_string(call->result, "uri", request->url);
    bergy_json *headers = bergy_json_set_object(call->result, "headers");
    for (size_t i = 0; i < request->headers.count; i++) {
        bergy_http_header header = request->headers.items[i];
        if (!bergy_text_equal(header.name, "Host"))
            bergy_json_push_string(bergy_json_set_array(headers, header.name), header.value);
    }
    /* Java's client then reuses the signature for other ranges of the file. */
    bergy_response_header(call->response, "Cache-Control",
                          effect == BERGY_S3_READS ? "private" : "no-cache");
    return bergy_rest_answer_result(call, err);
}

bergy_status bergy_rest_sign(bergy_rest_call *call, bergy_error *err)
{
    const bergy_rest_signer *signer = call->signer;
    bergy_http_request request;
    const char *region;
    bergy_s3_intent intent;
    const bergy_metadata *table;
    bergy_aws_keys keys;
    if (!signer->credentials)
        return bergy_fail(err, signer->failure.code, "%s", signer->failure.message);
    BERGY_TRY(read_request(&request, &region, call, err));
    if (bergy_s3_intent_read(&intent, call->arena, &request, &signer->config, region, err)) {
        bergy_access_note(call->access, bergy_name_text(call->arena, call->name), false);
        return bergy_failure(err);
    }
    BERGY_TRY(check_table(&table, call, intent.effect, err));
    for (size_t i = 0; i < intent.locations.count; i++)
        BERGY_TRY(check_location(call, table, intent.effect, intent.locations.items[i], err));
    BERGY_TRY(check_harmless(call, &intent, err));
    settle_payload(&request, call->arena, intent.needs_body);
    BERGY_TRY(bergy_aws_credentials_get(&keys, signer->credentials, call->arena, err));
    BERGY_TRY(bergy_sigv4_sign(&request, call->arena, keys, region, bergy_clock_now_ms(), err));
    return answer(call, &request, intent.effect, err);
}
