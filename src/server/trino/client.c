#include "server/trino/client.h"

#include <string.h>

#include "engine/quote.h"
#include "sql/names.h"

const char *bergy_trino_escape(bergy_arena *arena, const char *text)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.";
    bergy_buffer out = {.arena = arena};
    for (; *text; text++) {
        if (*text == ' ' || strchr(plain, *text))
            bergy_buffer_put(&out, *text == ' ' ? '+' : (uint8_t)*text);
        else
            bergy_buffer_printf(&out, "%%%02X", (uint8_t)*text);
    }
    return bergy_buffer_text(&out);
}

const char *bergy_trino_owner(bergy_arena *arena, const bergy_request *request)
{
    const bergy_http_caller *caller = &request->caller;
    bergy_buffer out = {.arena = arena};
    bergy_quote(&out, "%d %L", caller->is_external, caller->user);
    for (size_t i = 0; i < caller->roles.count; i++)
        bergy_quote(&out, " %L", caller->roles.items[i]);
    return bergy_buffer_text(&out);
}

bool bergy_trino_may_take(bool has_login, size_t held, size_t vacant)
{
    return vacant > (has_login ? held : 0);
}

const bergy_caller *bergy_trino_caller(bergy_arena *arena, const bergy_request *request)
{
    const bergy_caller *caller = bergy_request_caller(request, "trino");
    if (!caller)
        return NULL;
    bergy_caller *copy = bergy_arena_copy(arena, caller, sizeof *caller);
    copy->user = bergy_text_copy(arena, caller->user);
    copy->origin = bergy_text_copy(arena, caller->origin);
    copy->roles = (bergy_strings){0};
    for (size_t i = 0; i < caller->roles.count; i++)
        BERGY_PUSH(arena, &copy->roles, bergy_text_copy(arena, caller->roles.items[i]));
    return copy;
}

static bergy_status read_pairs(bergy_http_fields *out, bergy_arena *arena, const char *list,
                               bergy_error *err)
{
    for (char *rest = bergy_text_copy(arena, list); rest;) {
        char *value = strsep(&rest, ",");
        value += strspn(value, " \t");
        if (!*value)
            continue;
        const char *name = strsep(&value, "=");
        if (!value)
            return bergy_fail(err, BERGY_INVALID, "\"%s\" is not name=value", name);
        bergy_http_field pair;
        BERGY_TRY(bergy_url_decode(&pair.name, arena, name, strlen(name), err));
        BERGY_TRY(bergy_url_decode(&pair.value, arena, value, strlen(value), err));
        BERGY_PUSH(arena, out, pair);
    }
    return BERGY_OK;
}

/* Java's client repeats the header, and Python's joins the pairs with commas. */
static bergy_status read_list(bergy_http_fields *out, bergy_arena *arena,
                              const bergy_request *request, const char *name, bergy_error *err)
{
    for (size_t i = 0; i < request->headers.count; i++) {
        bergy_http_field header = request->headers.items[i];
        if (bergy_text_equal_folded(header.name, name) &&
            read_pairs(out, arena, header.value, err) != BERGY_OK)
            return bergy_wrap(err, "reading the header %s", name);
    }
    return BERGY_OK;
}

static bergy_status read_text(const char **out, bergy_arena *arena, const bergy_request *request,
                              const char *name, bergy_error *err)
{
    const char *value = bergy_request_header(request, name);
    *out = value && *value ? bergy_text_copy(arena, value) : NULL;
    if (*out && !bergy_utf8_is_valid(bergy_bytes_of(*out)))
        return bergy_fail(err, BERGY_INVALID, "the header %s is not UTF-8", name);
    return BERGY_OK;
}

bergy_status bergy_trino_timeout_parse(int64_t *out_ms, const char *text, bergy_error *err)
{
    int64_t value;
    if (!bergy_text_to_int64(&value, text) || value < 1 ||
        value > BERGY_TRINO_CLIENT_TIMEOUT_MS_MAX)
        return bergy_fail(err, BERGY_INVALID, BERGY_TRINO_TIMEOUT " is from 1 to %d, not \"%s\"",
                          BERGY_TRINO_CLIENT_TIMEOUT_MS_MAX, text);
    *out_ms = value;
    return BERGY_OK;
}

static bergy_status read_properties(bergy_trino_client *out, bergy_arena *arena,
                                    const bergy_request *request, bergy_error *err)
{
    bergy_http_fields properties = {0};
    BERGY_TRY(read_list(&properties, arena, request, "X-Trino-Session", err));
    for (size_t i = 0; i < properties.count; i++) {
        bergy_http_field property = properties.items[i];
        if (bergy_text_equal(property.name, BERGY_TRINO_REF))
            out->ref = property.value;
        else if (bergy_text_equal(property.name, "timezone"))
            out->time_zone = property.value;
        else if (bergy_text_equal(property.name, BERGY_TRINO_TIMEOUT))
            BERGY_TRY(bergy_trino_timeout_parse(&out->timeout_ms, property.value, err));
        else
            BERGY_PUSH(arena, &out->settings, property);
    }
    return BERGY_OK;
}

bergy_status bergy_trino_client_read(bergy_trino_client *out, bergy_arena *arena,
                                     const bergy_request *request, bergy_error *err)
{
    *out = (bergy_trino_client){.timeout_ms = BERGY_TRINO_CLIENT_TIMEOUT_MS_MAX};
    BERGY_TRY(read_text(&out->catalog, arena, request, "X-Trino-Catalog", err));
    BERGY_TRY(read_text(&out->schema, arena, request, "X-Trino-Schema", err));
    BERGY_TRY(read_text(&out->time_zone, arena, request, "X-Trino-Time-Zone", err));
    BERGY_TRY(read_text(&out->transaction_id, arena, request, "X-Trino-Transaction-Id", err));
    out->knows_transactions = out->transaction_id != NULL;
    if (out->transaction_id && bergy_text_equal_folded(out->transaction_id, "NONE"))
        out->transaction_id = NULL;
    BERGY_TRY(read_list(&out->prepared, arena, request, "X-Trino-Prepared-Statement", err));
    return read_properties(out, arena, request, err);
}

static bergy_name split_at_dots(bergy_arena *arena, const char *text)
{
    bergy_name name = {0};
    for (char *rest = bergy_text_copy(arena, text); rest;)
        name = bergy_name_child(arena, name, strsep(&rest, "."));
    return name;
}

static bergy_status find_schema(const bergy_object **out, bergy_statement *statement,
                                bergy_name name, bergy_error *err)
{
    bergy_status status = bergy_names_find(out, statement, name, BERGY_OBJECT_NAMESPACE, err);
    if (status != BERGY_DENIED)
        return status;
    *out = NULL;
    return BERGY_OK;
}

/* A missing or hidden schema is still chosen: the statement may create it, or need none. */
static bergy_status use_schema(bergy_statement *statement, void *context, bergy_error *err)
{
    const char *text = context;
    bergy_name whole = BERGY_NAME(text);
    bergy_name nested = split_at_dots(statement->arena, text);
    const bergy_object *schema;
    BERGY_TRY(find_schema(&schema, statement, whole, err));
    if (!schema && nested.count > 1)
        BERGY_TRY(find_schema(&schema, statement, nested, err));
    bergy_session_use(statement->session, schema ? schema->name : whole);
    return BERGY_OK;
}

static bergy_status set(bergy_session *session, bergy_arena *arena, bergy_http_field setting,
                        bergy_error *err)
{
    bergy_script script = {
        .text = bergy_quote_text(arena, "SET SESSION %I = %L", setting.name, setting.value)};
    bergy_result result;
    if (bergy_session_execute(&result, session, &script, err) == BERGY_OK)
        return BERGY_OK;
    bergy_error_unlocate(err);
    return bergy_wrap(err, "session property \"%s\"", setting.name);
}

/* Setting the zone starts the engine, which a new session in UTC can do without. */
static bool needs_zone(const bergy_session *session, const char *zone)
{
    return zone && (bergy_session_in_transaction(session) ||
                    !(bergy_text_equal(zone, "UTC") || bergy_text_equal(zone, "Etc/UTC")));
}

bergy_status bergy_trino_client_apply(bergy_session *session, bergy_arena *arena,
                                      const bergy_trino_client *client, const char *catalog,
                                      bergy_error *err)
{
    bergy_result result;
    /* Tools connect to `system` to browse. */
    if (client->catalog && !bergy_text_equal_folded(client->catalog, catalog) &&
        !bergy_text_equal_folded(client->catalog, "system"))
        return bergy_fail(err, BERGY_NOT_FOUND, "there is no catalog \"%s\", only \"%s\"",
                          client->catalog, catalog);
    if (client->schema)
        BERGY_TRY(bergy_session_run(&result, session, use_schema, (void *)client->schema, err));
    if (needs_zone(session, client->time_zone)) {
        const char *zone = bergy_text_equal(client->time_zone, "Z") ? "UTC" : client->time_zone;
        BERGY_TRY(set(session, arena, (bergy_http_field){"timezone", zone}, err));
    }
    for (size_t i = 0; i < client->settings.count; i++)
        BERGY_TRY(set(session, arena, client->settings.items[i], err));
    return BERGY_OK;
}
