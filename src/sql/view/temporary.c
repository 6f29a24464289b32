/* The temporary views that a session holds. */
#include "sql/names.h"
#include "sql/session_state.h"

static bergy_temporary_view *find_temporary_view(const bergy_session *session, const char *name)
{
    for (size_t i = 0; i < session->temporary_views.count; i++)
        if (bergy_text_equal_folded(session->temporary_views.items[i].name, name))
            return &session->temporary_views.items[i];
    return NULL;
}

const bergy_view *bergy_session_temporary_view(const bergy_session *session, bergy_name name)
{
    const bergy_temporary_view *found =
        name.count == 1 ? find_temporary_view(session, name.parts[0]) : NULL;
    return found ? found->view : NULL;
}

bergy_strings bergy_session_temporary_views(bergy_arena *arena, const bergy_session *session)
{
    bergy_strings names = {0};
    for (size_t i = 0; i < session->temporary_views.count; i++)
        BERGY_PUSH(arena, &names, session->temporary_views.items[i].name);
    return names;
}

bergy_status bergy_session_set_temporary_view(bergy_session *session, const char *name,
                                              const bergy_view *view, bergy_error *err)
{
    bergy_temporary_view copy = {bergy_text_copy(&session->arena, name), NULL};
    if (view) {
        bergy_buffer text = {.arena = session->statement.arena};
        bergy_view_print(&text, view);
        BERGY_TRY(
            bergy_view_parse(&copy.view, &session->arena, bergy_buffer_bytes(&text), NULL, err));
    }
    bergy_temporary_view *old = find_temporary_view(session, name);
    if (old)
        *old = session->temporary_views.items[--session->temporary_views.count];
    if (view)
        BERGY_PUSH(&session->arena, &session->temporary_views, copy);
    return BERGY_OK;
}
