/* The words that a shell may offer. */
#include "sql/dispatch.h"
#include "sql/names.h"
#include "sql/refs/switch.h"
#include "sql/session_state.h"

static void complete_objects(bergy_strings *out, bergy_arena *arena, const bergy_session *session,
                             bergy_txn *txn, bergy_object_kind kinds)
{
    bergy_objects objects;
    bergy_error ignored;
    if (bergy_txn_list_all(&objects, txn, (bergy_name){0}, kinds, &ignored) != BERGY_OK ||
        bergy_access_filter(&objects, session->access, txn, &ignored) != BERGY_OK)
        return;
    for (size_t i = 0; i < objects.count; i++) {
        bergy_name name = objects.items[i]->name;
        const char **parts = BERGY_NEW_ARRAY(arena, const char *, name.count);
        for (size_t part = 0; part < name.count; part++)
            parts[part] = bergy_names_identifier_sql(arena, name.parts[part]);
        BERGY_PUSH(arena, out, bergy_text_join(arena, parts, name.count, "."));
        if (kinds != BERGY_OBJECT_NAMESPACE &&
            bergy_name_equal(bergy_name_parent(name), session->default_namespace))
            BERGY_PUSH(arena, out, parts[name.count - 1]);
    }
}

void bergy_session_completions(bergy_strings *out, bergy_arena *arena, bergy_session *session)
{
    bergy_dispatch_keywords(out, arena);
    for (size_t i = 0; i < session->temporary_views.count; i++)
        BERGY_PUSH(arena, out,
                   bergy_names_identifier_sql(arena, session->temporary_views.items[i].name));

    bergy_txn *txn = session->transaction.txn;
    bergy_error ignored;
    bergy_txn_options options = bergy_switch_options(session);
    if (!txn && bergy_txn_begin(&txn, session->catalog, &options, &ignored) != BERGY_OK)
        return;
    complete_objects(out, arena, session, txn, BERGY_OBJECT_NAMESPACE);
    complete_objects(out, arena, session, txn, BERGY_OBJECT_RELATION);
    if (txn != session->transaction.txn)
        bergy_txn_free(txn);
}
