#include "format/schema_list.h"

#include <stdlib.h>

#include "format/metadata_document.h"

static void let_go(void *resource)
{
    bergy_schema_list *list = resource;
    if (atomic_fetch_sub(&list->holders, 1) > 1)
        return;
    bergy_arena_release(&list->arena);
    free(list);
}

static bergy_schema_list *hold(bergy_arena *arena, bergy_schema_list *list)
{
    atomic_fetch_add(&list->holders, 1);
    bergy_arena_defer(arena, let_go, list);
    return list;
}

bergy_status bergy_schema_list_read(bergy_schema_list **out, bergy_arena *arena,
                                    const bergy_json *document, bergy_schema_list *earlier,
                                    bergy_error *err)
{
    const bergy_json *json = bergy_json_get(document, "schemas");
    if (earlier && earlier->json == json) {
        *out = hold(arena, earlier);
        return BERGY_OK;
    }
    bergy_schema_list *list = calloc(1, sizeof *list);
    if (!list)
        abort();
    bergy_arena_init(&list->arena);
    *out = hold(arena, list);
    list->json = bergy_json_retain(&list->arena, json);
    BERGY_TRY(bergy_document_read_schemas(&list->items, &list->count, &list->arena, document, err));
    list->text = bergy_bytes_of(bergy_json_text(&list->arena, json));
    return BERGY_OK;
}
