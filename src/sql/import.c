#include "sql/import.h"

#include "base/parallel.h"
#include "engine/adopt.h"
#include "format/column_properties.h"
#include "storage/location.h"
#include "table/append.h"
#include "table/plan.h"

/** It lives in the transaction's arena, as its operation may run again at the commit. */
typedef struct adoption {
    const bergy_statement *statement;
    bergy_adopter adopter;
    bergy_duplicates duplicates;
    bergy_data_files files;
    bergy_arena *thread_arenas;
    bergy_append *append;
} adoption;

typedef struct duplicate_search {
    bergy_map absent; /* By path: the file, or NULL once the table is seen to have it. */
    bergy_arena scratch;
} duplicate_search;

static bergy_status cross_out(const bergy_task *task, void *context, bergy_error *err)
{
    duplicate_search *search = context;
    const char *path;
    /* Others spell a path "file:/p" or "/p". One that is not local is none of the new ones. */
    if (bergy_location_resolve(&path, &search->scratch, task->file.path, err) == BERGY_OK &&
        bergy_map_has(&search->absent, bergy_bytes_of(path)))
        bergy_map_put(&search->absent, bergy_bytes_of(path), NULL);
    bergy_arena_release(&search->scratch);
    return BERGY_OK;
}

/* Drop the files that `base` has if `skips`, and else fail on the first. */
static bergy_status sift(adoption *self, bergy_arena *arena, const bergy_metadata *base, bool skips,
                         bergy_error *err)
{
    duplicate_search search = {.absent.arena = arena};
    bergy_arena_init(&search.scratch);
    bergy_data_file *files = self->files.items;
    for (size_t i = 0; i < self->files.count; i++)
        bergy_map_put(&search.absent, bergy_bytes_of(files[i].path), &files[i]);
    bergy_plan plan;
    BERGY_TRY(bergy_plan_stream(&plan, self->adopter.io, base, base->current_snapshot, NULL,
                                cross_out, &search, err));
    size_t count = 0;
    for (size_t i = 0; i < self->files.count; i++) {
        if (bergy_map_get(&search.absent, bergy_bytes_of(files[i].path)))
            files[count++] = files[i];
        else if (!skips)
            return bergy_fail(err, BERGY_EXISTS,
                              "the table has \"%s\" already; adding it again would repeat its rows",
                              files[i].path);
    }
    self->files.count = count;
    return BERGY_OK;
}

static bergy_status describe_one(size_t index, size_t thread, void *context, bergy_error *err)
{
    adoption *self = context;
    BERGY_TRY(bergy_statement_check_cancelled(self->statement, err));
    return bergy_adopter_describe(&self->files.items[index], &self->thread_arenas[thread],
                                  &self->adopter, err);
}

static bergy_status describe_all(adoption *self, bergy_arena *arena, size_t thread_count,
                                 bergy_error *err)
{
    if (thread_count == 0 || thread_count > bergy_parallel_cores())
        thread_count = bergy_parallel_cores();
    self->thread_arenas = BERGY_NEW_ARRAY(arena, bergy_arena, thread_count);
    for (size_t i = 0; i < thread_count; i++)
        bergy_arena_init(&self->thread_arenas[i]);
    bergy_status status =
        bergy_parallel_run(self->files.count, thread_count, describe_one, self, err);
    for (size_t i = 0; i < thread_count; i++)
        bergy_arena_adopt(arena, &self->thread_arenas[i]);
    return status;
}

static bergy_status state_adoption(bergy_arena *arena, const bergy_metadata *base,
                                   bergy_change *out, void *context, bergy_error *err)
{
    adoption *self = context;
    const bergy_adopter *adopter = &self->adopter;
    const bergy_name_mapping *mapping;
    BERGY_TRY(bergy_name_mapping_of(&mapping, arena, base->properties, err));
    if (!bergy_schema_same(base->schema, adopter->metadata->schema) ||
        (mapping && !bergy_json_equal(mapping, adopter->mapping)))
        return bergy_fail(err, BERGY_CONFLICT,
                          "its columns or its name mapping changed while the files were checked");
    /* The files were sifted against the snapshot that the statement read. */
    const bergy_snapshot *read = adopter->metadata->current_snapshot;
    bool has_moved = base->current_snapshot && (!read || read->id != base->current_snapshot->id);
    if (has_moved && self->duplicates != BERGY_DUPLICATES_ADD)
        BERGY_TRY(sift(self, arena, base, false, err));
    if (!mapping)
        bergy_json_set_string(
            bergy_json_set_object(bergy_change_update(out, "set-properties"), "updates"),
            BERGY_NAME_MAPPING_PROPERTY, bergy_json_text(arena, adopter->mapping));
    return bergy_append_apply(arena, base, out, self->append, err);
}

static void clean_up(void *context, bool committed)
{
    const adoption *self = context;
    bergy_append_clean(self->append, committed);
}

static bergy_status find_files(adoption *self, bergy_txn *txn, bergy_hive_source source,
                               bergy_error *err)
{
    bergy_arena *arena = bergy_txn_arena(txn);
    const bergy_adopter *adopter = &self->adopter;
    if (source.location[0] == '\0')
        return bergy_fail(err, BERGY_INVALID, "the files' location is empty");
    BERGY_TRY(bergy_location_resolve(&source.location, arena, source.location, err));
    if (bergy_txn_check_foreign(txn, source.location, err) != BERGY_OK)
        return bergy_wrap(err, "files are added only from outside the lake's own folders");
    BERGY_TRY(bergy_hive_list(&self->files, arena, adopter->io, adopter->metadata, &source, err));
    if (self->files.count == 0)
        return bergy_fail(err, BERGY_NOT_FOUND, "found no file to add in \"%s\"%s", source.location,
                          bergy_json_size(source.filter) ? " that matches the filter" : "");
    if (self->duplicates == BERGY_DUPLICATES_ADD)
        return BERGY_OK;
    return sift(self, arena, adopter->metadata, self->duplicates == BERGY_DUPLICATES_SKIP, err);
}

bergy_status bergy_import_files(bergy_statement *statement, const bergy_import *import,
                                bergy_error *err)
{
    bergy_txn *txn = statement->txn;
    bergy_arena *arena = bergy_txn_arena(txn);
    const bergy_metadata *metadata;
    const bergy_name_mapping *mapping;
    BERGY_TRY(bergy_txn_load_table(&metadata, txn, import->table, err));
    BERGY_TRY(bergy_name_mapping_of(&mapping, arena, metadata->properties, err));
    if (!mapping)
        mapping = bergy_name_mapping_make(arena, metadata->schema->root);

    adoption *self = BERGY_NEW(arena, adoption);
    *self = (adoption){.statement = statement, .duplicates = import->duplicates};
    BERGY_TRY(bergy_adopter_init(&self->adopter, arena, bergy_txn_io(txn), metadata, mapping, err));
    BERGY_TRY(find_files(self, txn, import->source, err));
    BERGY_TRY(describe_all(self, arena, import->thread_count, err));
    size_t count = self->files.count;
    bergy_statement_report(statement, "%zu file%s added", count, count == 1 ? "" : "s");
    if (count == 0)
        return BERGY_OK;
    self->append = bergy_append_new(arena, self->adopter.io, metadata, &self->files, NULL, NULL);
    bergy_txn_on_finish(txn, clean_up, self);
    return bergy_txn_change_table(txn, import->table, state_adoption, self, err);
}
