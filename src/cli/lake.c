#include "cli/lake.h"

#include <stdlib.h>

#include "catalog/catalog.h"
#include "cli/watch.h"

const char *bergy_call_lake(const bergy_call *call)
{
    const char *given = bergy_call_value(call, "lake");
    const char *inherited = getenv("BERGY_LAKE");
    if (given)
        return given;
    return inherited && *inherited ? inherited : "lake";
}

static void close_catalog(void *catalog)
{
    bergy_catalog_close(catalog);
}

bergy_status bergy_call_catalog(bergy_catalog **out, bergy_call *call, bergy_error *err)
{
    bergy_catalog_options options = {.lake = bergy_call_lake(call)};
    options.remembers_warehouse = true;
    options.warehouse = bergy_call_value(call, "warehouse");
    options.url = bergy_call_value(call, "catalog");
    if (options.lake[0] == '\0')
        return bergy_call_fail(call, err, "option --lake needs a folder");
    BERGY_TRY(bergy_catalog_open(out, &options, err));
    bergy_arena_defer(call->arena, close_catalog, *out);
    return BERGY_OK;
}

static void close_session(void *session)
{
    bergy_watch_stop();
    bergy_session_close(session);
}

bergy_status bergy_call_session(bergy_session **out, bergy_call *call, bergy_error *err)
{
    bergy_catalog *catalog;
    BERGY_TRY(bergy_call_catalog(&catalog, call, err));
    *out = bergy_session_open(catalog);
    bergy_arena_defer(call->arena, close_session, *out);
    bergy_watch_start(*out);
    bergy_caller caller = {bergy_call_value(call, "user"), .origin = "cli"};
    if (caller.user)
        BERGY_TRY(bergy_session_set_caller(*out, &caller, err));
    const char *ref = bergy_call_value(call, "ref");
    /* Every catalog has a main branch, even one that is reached over REST. */
    if (!ref || bergy_text_equal(ref, "main"))
        return BERGY_OK;
    return bergy_session_use_reference(*out, ref, err);
}
