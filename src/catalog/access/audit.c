/* One item holds the events of one flush. Its key starts with the time, so keys sort by it. */
#include "catalog/access/audit.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/system.h"
#include "catalog/access/state.h"

#define KIND "audit"

enum {
    PURGE_BATCH_SIZE = 1000,
};

static const char *time_key(bergy_arena *arena, int64_t time_us)
{
    return bergy_text_format(arena, "%019" PRId64, time_us);
}

void bergy_access_set_action(bergy_access *access, const char *action)
{
    if (access)
        (void)snprintf(access->root->action, sizeof access->root->action, "%s", action);
}

void bergy_access_note_privilege(bergy_access *access, const char *privilege, const char *object,
                                 bool is_allowed)
{
    bergy_access *root = access->root;
    bergy_arena *arena = &root->unflushed;
    bergy_json *event = bergy_json_object(arena);
    bergy_json_set_string(event, "action", root->action[0] ? root->action : NULL);
    bergy_json_set_string(event, "privilege", privilege);
    bergy_json_set_string(event, "object", object);
    bergy_json_set_bool(event, "allowed", is_allowed);
    bergy_map_put(&root->notes, bergy_bytes_of(bergy_json_text(arena, event)), event);
}

void bergy_access_note(bergy_access *access, const char *object, bool is_allowed)
{
    if (access)
        bergy_access_note_privilege(access, NULL, object, is_allowed);
}

static bergy_status store_notes(bergy_access *root, bergy_error *err)
{
    bergy_arena *arena = &root->unflushed;
    int64_t now_us = bergy_clock_now_us();
    bergy_json *value = bergy_json_object(arena);
    bergy_json_set_int(value, "time-us", now_us);
    bergy_json_set_string(value, "user", root->self.name ? root->self.name : root->caller.user);
    bergy_json_set_string(value, "origin", root->caller.origin);
    bergy_json *events = bergy_json_set_array(value, "events");
    for (size_t i = 0; i < root->notes.entries.count; i++)
        bergy_json_push(events, root->notes.entries.items[i].value);
    const char *key =
        bergy_text_format(arena, "%s-%" PRIx64, time_key(arena, now_us), bergy_random_id());
    bergy_item_edit edit = {KIND, key, BERGY_ITEM_ANY, value};
    if (bergy_item_change(bergy_catalog_store(root->catalog), &edit, 1, err) == BERGY_OK)
        return BERGY_OK;
    /* It is the entry that is in doubt, not a commit of the caller's. */
    if (err->code == BERGY_COMMIT_UNKNOWN)
        err->code = BERGY_IO;
    return bergy_wrap(err, "writing the audit log");
}

bergy_status bergy_access_flush(bergy_access *access, bergy_error *err)
{
    if (!access || access->root->notes.entries.count == 0)
        return BERGY_OK;
    bergy_access *root = access->root;
    bergy_status status = store_notes(root, err);
    bergy_arena_release(&root->unflushed);
    root->notes = (bergy_map){.arena = &root->unflushed};
    return status;
}

bergy_status bergy_audit_read(bergy_audit_events *out, bergy_catalog *catalog, bergy_arena *arena,
                              bergy_error *err)
{
    bergy_items items;
    *out = (bergy_audit_events){0};
    BERGY_TRY(bergy_catalog_require_own(catalog, "the audit log", err));
    BERGY_TRY(bergy_item_list(&items, bergy_catalog_store(catalog), arena, (bergy_item_range){KIND},
                              err));
    for (size_t i = 0; i < items.count; i++) {
        const bergy_json *value = items.items[i].value;
        const bergy_json *events = bergy_json_get(value, "events");
        for (size_t e = 0; e < bergy_json_size(events); e++) {
            const bergy_json *event = bergy_json_at(events, e);
            BERGY_PUSH(arena, out,
                       (bergy_audit_event){
                           .time_us = bergy_json_as_int(bergy_json_get(value, "time-us")),
                           .user = bergy_json_get_string(value, "user"),
                           .origin = bergy_json_get_string(value, "origin"),
                           .action = bergy_json_get_string(event, "action"),
                           .privilege = bergy_json_get_string(event, "privilege"),
                           .object = bergy_json_get_string(event, "object"),
                           .is_allowed = bergy_json_as_bool(bergy_json_get(event, "allowed")),
                       });
        }
    }
    return BERGY_OK;
}

static bergy_status purge_batch(int64_t *count, bool *is_done, struct bergy_store *store,
                                bergy_arena *arena, int64_t before_us, bergy_error *err)
{
    bergy_items items;
    bergy_item_range range = {KIND, .limit = PURGE_BATCH_SIZE};
    BERGY_TRY(bergy_item_list(&items, store, arena, range, err));
    const char *end = time_key(arena, before_us);
    BERGY_VECTOR(bergy_item_edit) edits = {0};
    for (size_t i = 0; i < items.count && strcmp(items.items[i].key, end) < 0; i++) {
        BERGY_PUSH(arena, &edits, (bergy_item_edit){KIND, items.items[i].key, BERGY_ITEM_ANY});
        *count += (int64_t)bergy_json_size(bergy_json_get(items.items[i].value, "events"));
    }
    *is_done = edits.count < PURGE_BATCH_SIZE;
    return edits.count > 0 ? bergy_item_change(store, edits.items, edits.count, err) : BERGY_OK;
}

bergy_status bergy_audit_purge(int64_t *out, bergy_catalog *catalog, int64_t before_ms,
                               bergy_error *err)
{
    int64_t now_ms = bergy_clock_now_ms();
    int64_t before_us = (before_ms > now_ms ? now_ms + 1 : before_ms) * 1000;
    *out = 0;
    bergy_status status = bergy_catalog_require_own(catalog, "the audit log", err);
    for (bool is_done = before_ms < 0; status == BERGY_OK && !is_done;) {
        bergy_arena scratch;
        bergy_arena_init(&scratch);
        status = purge_batch(out, &is_done, bergy_catalog_store(catalog), &scratch, before_us, err);
        bergy_arena_release(&scratch);
    }
    return status;
}
