#include "catalog/config.h"

#include <string.h>

#include "base/json_field.h"
#include "catalog/client/client.h"
#include "storage/io.h"
#include "storage/location.h"
#include "storage/storage.h"

static bergy_status check_keys(const bergy_json *document, bergy_error *err)
{
    static const char *const KEYS[] = {"name",    "catalog", "warehouse", "allowed-locations",
                                       "storage", "rest",    "workloads", "oidc"};
    if (bergy_json_kind_of(document) != BERGY_JSON_OBJECT)
        return bergy_fail(err, BERGY_INVALID, "it must hold a JSON object");
    bergy_json_keys known = {KEYS, BERGY_COUNT(KEYS)};
    return bergy_json_check_keys(document, known, err);
}

/* A relative path starts at the lake, so that it means the same to every process. */
static bergy_status resolve(const char **out, bergy_arena *arena, const char *folder,
                            const char *text, bergy_error *err)
{
    if (!text || !*text)
        return bergy_fail(err, BERGY_INVALID, "a location must be a string that is not empty");
    bool has_scheme = text[strcspn(text, ":/")] == ':';
    if (!has_scheme && text[0] != '/')
        text = bergy_location_join(arena, folder, text);
    return bergy_location_resolve(out, arena, text, err);
}

static bergy_status parse(bergy_config *out, bergy_arena *arena, const char *folder,
                          bergy_bytes text, bergy_error *err)
{
    bergy_json *document;
    const bergy_json *allowed = NULL;

    if (bergy_json_parse(&document, arena, text, err) != BERGY_OK) {
        /* The parser quotes the text at the fault, which may be a secret. */
        char *quotation = strstr(err->message, " near '");
        if (quotation)
            *quotation = '\0';
        return bergy_failure(err);
    }
    BERGY_TRY(check_keys(document, err));
    BERGY_TRY(bergy_json_read_string(&out->name, document, "name", BERGY_OPTIONAL, err));
    if (out->name && !*out->name)
        return bergy_fail(err, BERGY_INVALID, "\"name\" is empty");
    BERGY_TRY(bergy_json_read_string(&out->catalog, document, "catalog", BERGY_OPTIONAL, err));
    BERGY_TRY(bergy_json_read_string(&out->warehouse, document, "warehouse", BERGY_OPTIONAL, err));
    if (out->warehouse)
        BERGY_TRY(resolve(&out->warehouse, arena, folder, out->warehouse, err));
    BERGY_TRY(bergy_json_read(&allowed, document, "allowed-locations", BERGY_JSON_ARRAY,
                              BERGY_OPTIONAL, err));
    for (size_t i = 0; i < bergy_json_size(allowed); i++) {
        const char *location = bergy_json_as_string(bergy_json_at(allowed, i));
        BERGY_TRY(resolve(&location, arena, folder, location, err));
        BERGY_PUSH(arena, &out->allowed_locations, location);
    }
    BERGY_TRY(bergy_json_read(&out->workloads, document, "workloads", BERGY_JSON_OBJECT,
                              BERGY_OPTIONAL, err));
    BERGY_TRY(
        bergy_json_read(&out->oidc, document, "oidc", BERGY_JSON_OBJECT, BERGY_OPTIONAL, err));
    BERGY_TRY(bergy_json_read_string_map(&out->rest, document, "rest", BERGY_OPTIONAL, err));
    BERGY_TRY(bergy_client_check_settings(out->rest, err));
    BERGY_TRY(bergy_json_read_string_map(&out->storage, document, "storage", BERGY_OPTIONAL, err));
    return bergy_storage_check_settings(out->storage, err);
}

bergy_status bergy_config_read(bergy_config *out, bergy_arena *arena, const char *folder,
                               bergy_error *err)
{
    const char *path = bergy_location_join(arena, folder, "bergy.json");
    bergy_bytes text;

    *out = (bergy_config){0};
    bergy_status status = bergy_io_read(&text, bergy_io_local(), arena, path, err);
    if (status != BERGY_OK)
        return status == BERGY_NOT_FOUND ? BERGY_OK : status;
    if (parse(out, arena, folder, text, err) != BERGY_OK)
        return bergy_wrap(err, "reading \"%s\"", path);
    return BERGY_OK;
}
