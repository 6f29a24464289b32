#include "engine/scan/relation.h"

#include <string.h>

#include "engine/quote.h"
#include "engine/scan/avro.h"
#include "engine/scan/parquet.h"

static const struct {
    bergy_file_format format;
    bergy_status (*add)(bergy_relations *out, const bergy_file_request *request,
                        const bergy_task_list *tasks, bergy_error *err);
} READERS[] = {
    {BERGY_FILE_PARQUET, bergy_relations_add_parquet},
    {BERGY_FILE_AVRO, bergy_relations_add_avro},
};

static bergy_status check_supported(const bergy_data_file *file, const char *kind, bergy_error *err)
{
    if (file->key_metadata.size > 0)
        return bergy_fail(err, BERGY_UNSUPPORTED, "encrypted %ss are not supported", kind);
    for (size_t i = 0; i < BERGY_COUNT(READERS); i++) {
        if (READERS[i].format == file->format)
            return BERGY_OK;
    }
    return bergy_fail(err, BERGY_UNSUPPORTED, "%s %ss are not supported",
                      bergy_file_format_name(file->format), kind);
}

bergy_status bergy_relations_add(bergy_relations *out, const bergy_file_request *request,
                                 const bergy_task_list *tasks, bergy_error *err)
{
    for (size_t i = 0; i < tasks->count; i++) {
        const bergy_data_file *file = &tasks->items[i]->file;
        if (check_supported(file, request->kind, err) != BERGY_OK)
            return bergy_wrap(err, "reading %s \"%s\"", request->kind, file->path);
    }
    for (size_t reader = 0; reader < BERGY_COUNT(READERS); reader++) {
        bergy_task_list chosen = {0};
        for (size_t i = 0; i < tasks->count; i++) {
            if (tasks->items[i]->file.format == READERS[reader].format)
                BERGY_PUSH(request->arena, &chosen, tasks->items[i]);
        }
        if (chosen.count > 0)
            BERGY_TRY(READERS[reader].add(out, request, &chosen, err));
    }
    return BERGY_OK;
}

const char *bergy_relation_constant(bergy_arena *arena, const bergy_type *type,
                                    const bergy_cell *cells, size_t count)
{
    assert(count > 0);
    const char *first = bergy_quote_text(arena, "%C", type, &cells[0]);
    bergy_buffer list = {.arena = arena};
    bool varies = false;
    for (size_t i = 0; i < count; i++) {
        bergy_buffer_print(&list, i ? ", " : "list_extract([");
        size_t start = list.size;
        bergy_quote(&list, "%C", type, &cells[i]);
        varies = varies || strcmp(bergy_buffer_text(&list) + start, first) != 0;
    }
    bergy_buffer_print(&list, "], CAST(file_index AS BIGINT) + 1)");
    return varies ? bergy_buffer_text(&list) : first;
}

uint64_t bergy_task_list_row_count(const bergy_task_list *tasks)
{
    uint64_t count = 0;
    for (size_t i = 0; i < tasks->count; i++)
        count += (uint64_t)tasks->items[i]->file.record_count;
    return count;
}
