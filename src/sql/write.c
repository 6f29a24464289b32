#include "sql/write.h"

#include "catalog/txn.h"
#include "engine/writer.h"
#include "sql/policy/screen.h"
#include "table/append.h"

static void clean_append(void *append, bool committed)
{
    bergy_append_clean(append, committed);
}

bergy_status bergy_write_screen(const bergy_source **source, bergy_statement *statement,
                                const bergy_target *target, bool overwrites, bergy_error *err)
{
    bergy_screen *screen;
    BERGY_TRY(bergy_screen_of_target(&screen, statement, target->table, target->metadata, err));
    if (!screen || !screen->filter)
        return BERGY_OK;
    if (overwrites)
        return bergy_screen_deny(screen, "an overwrite, which would remove hidden rows", err);
    bergy_engine *engine;
    const char *rows;
    BERGY_TRY(bergy_statement_engine(&engine, statement, err));
    BERGY_TRY(bergy_source_sql(&rows, statement->arena, engine, *source, screen->row, err));
    bergy_source screened = {bergy_screen_write(screen, rows)};
    *source = bergy_arena_copy(statement->arena, &screened, sizeof screened);
    return BERGY_OK;
}

bergy_status bergy_write_append(int64_t *row_count, bergy_statement *statement,
                                const bergy_target *target, const bergy_source *source,
                                bergy_error *err)
{
    bergy_txn *txn = statement->txn;
    bergy_arena *arena = bergy_txn_arena(txn);
    const bergy_metadata *metadata = target->metadata;
    bergy_engine *engine;
    *row_count = 0;
    BERGY_TRY(bergy_write_screen(&source, statement, target, false, err));
    BERGY_TRY(bergy_statement_engine(&engine, statement, err));

    bergy_write_target layout = bergy_write_target_of(bergy_txn_io(txn), metadata);
    bergy_data_files *files = BERGY_NEW(arena, bergy_data_files);
    BERGY_TRY(bergy_engine_write(files, arena, engine, &layout, source, err));
    if (files->count == 0)
        return BERGY_OK;
    for (size_t i = 0; i < files->count; i++)
        *row_count += files->items[i].record_count;
    bergy_append *append =
        bergy_append_new(arena, layout.io, metadata, files, target->branch, target->summary);
    bergy_txn_on_finish(txn, clean_append, append);
    return bergy_txn_change_table(txn, target->table, bergy_append_apply, append, err);
}
