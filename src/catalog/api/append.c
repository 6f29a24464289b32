/* Committing files that were written elsewhere. */
#include "table/append.h"
#include "base/json_field.h"
#include "catalog/api/table.h"
#include "catalog/txn.h"
#include "storage/location.h"
#include "table/external.h"
#include "table/plan.h"

typedef struct addition {
    bergy_arena *arena;
    const bergy_table *table;
    bergy_data_files files;
    bergy_map locations; /* Of the files, resolved. */
    bergy_append *append;
} addition;

static bergy_status read_partition(bergy_data_file *file, const addition *self,
                                   const bergy_json *item, bergy_error *err)
{
    const bergy_metadata *metadata = self->table->metadata;
    const bergy_type *type = bergy_partition_type_of(self->arena, metadata, metadata->spec);
    const bergy_json *given = NULL;
    BERGY_TRY(bergy_json_read(&given, item, "partition", BERGY_JSON_ARRAY, BERGY_OPTIONAL, err));
    if (bergy_json_size(given) != type->field_count)
        return bergy_fail(err, BERGY_INVALID, "\"partition\" has %zu values, but needs %zu",
                          bergy_json_size(given), type->field_count);
    bergy_value *values = BERGY_NEW_ARRAY(self->arena, bergy_value, type->field_count);
    for (size_t i = 0; i < type->field_count; i++)
        BERGY_TRY(bergy_value_from_json(&values[i], self->arena, type->fields[i].type,
                                        bergy_json_at(given, i), err));
    file->spec_id = metadata->spec->id;
    file->partition = values;
    file->partition_count = type->field_count;
    return BERGY_OK;
}

static bergy_status read_file(addition *self, const bergy_json *item, bergy_error *err)
{
    for (bergy_json_member member = {0}; bergy_json_next(&member, item);) {
        if (!bergy_text_equal(member.key, "file-path") &&
            !bergy_text_equal(member.key, "partition"))
            return bergy_fail(err, BERGY_INVALID, "a file has no member \"%s\"", member.key);
    }
    bergy_data_file file = bergy_data_file_blank();
    const char *path;
    BERGY_TRY(bergy_json_read_string(&path, item, "file-path", BERGY_REQUIRED, err));
    BERGY_TRY(bergy_location_resolve(&file.path, self->arena, path, err));
    if (!bergy_map_put(&self->locations, bergy_bytes_of(file.path), NULL))
        return bergy_fail(err, BERGY_INVALID, "\"%s\" is given twice", path);
    if (read_partition(&file, self, item, err) != BERGY_OK)
        return bergy_wrap(err, "adding \"%s\"", path);
    BERGY_TRY(
        bergy_external_describe(&file, self->arena, self->table->io, self->table->metadata, err));
    BERGY_PUSH(self->arena, &self->files, file);
    return BERGY_OK;
}

static bergy_status read_files(addition *self, const char *text, bergy_error *err)
{
    bergy_json *list;
    if (bergy_json_parse(&list, self->arena, bergy_bytes_of(text), err) != BERGY_OK)
        return bergy_wrap(err, "reading the list of files");
    if (bergy_json_kind_of(list) != BERGY_JSON_ARRAY)
        return bergy_fail(err, BERGY_INVALID, "the list of files must be a JSON array");
    for (size_t i = 0; i < bergy_json_size(list); i++)
        BERGY_TRY(read_file(self, bergy_json_at(list, i), err));
    return BERGY_OK;
}

static bergy_status refuse_repeat(const bergy_task *task, void *context, bergy_error *err)
{
    const addition *self = context;
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    const char *location;
    bergy_error ignored;
    if (bergy_location_resolve(&location, &scratch, task->file.path, &ignored) != BERGY_OK)
        location = task->file.path;
    bool is_repeat = bergy_map_has(&self->locations, bergy_bytes_of(location));
    bergy_arena_release(&scratch);
    if (is_repeat)
        return bergy_fail(err, BERGY_EXISTS, "the table already has \"%s\"", task->file.path);
    return BERGY_OK;
}

/* Each attempt looks for repeats, since the writer that came first may have added the same file. */
static bergy_status apply(bergy_arena *arena, const bergy_metadata *base, bergy_change *out,
                          void *context, bergy_error *err)
{
    addition *self = context;
    bergy_plan plan;
    if (base)
        BERGY_TRY(bergy_plan_stream(&plan, self->table->io, base, base->current_snapshot, NULL,
                                    refuse_repeat, self, err));
    return bergy_append_apply(arena, base, out, self->append, err);
}

static void clean(void *context, bool committed)
{
    const addition *self = context;
    bergy_append_clean(self->append, committed);
}

static bergy_status commit(bergy_txn *txn, const bergy_table *table, const char *files_json,
                           bergy_error *err)
{
    bergy_arena *arena = bergy_txn_arena(txn);
    addition *self = BERGY_NEW(arena, addition);
    *self = (addition){arena, table, .locations = {.arena = arena}};
    BERGY_TRY(read_files(self, files_json, err));
    if (self->files.count == 0)
        return BERGY_OK;
    const bergy_object *object;
    BERGY_TRY(bergy_txn_find(&object, txn, table->name, BERGY_OBJECT_TABLE, err));
    if (!object)
        return bergy_fail(err, BERGY_CONFLICT, "table \"%s\" was dropped or renamed",
                          bergy_name_text(arena, table->name));
    /*
     * Not the transaction's storage: a commit trusts what was written through that, but these files
     * may be older than a collection that has condemned them.
     */
    self->append = bergy_append_new(arena, table->io, table->metadata, &self->files, NULL, NULL);
    bergy_txn_on_finish(txn, clean, self);
    BERGY_TRY(bergy_txn_change_table(txn, table->name, apply, self, err));
    size_t count = self->files.count;
    return bergy_txn_commit(
        txn, bergy_text_format(arena, "%zu file%s appended", count, count == 1 ? "" : "s"), err);
}

bergy_status bergy_table_append_files(bergy_table *table, const char *files_json,
                                      const char *const *options, bergy_error *err)
{
    BERGY_REQUIRE(table);
    BERGY_REQUIRE(files_json);
    BERGY_TRY(bergy_options_read(NULL, NULL, 0, options, err));
    if (!table->lake)
        return bergy_fail(err, BERGY_INVALID, "a table that was opened by location is read-only");
    bergy_txn *txn;
    BERGY_TRY(bergy_txn_begin(&txn, table->lake->catalog, NULL, err));
    bergy_status status = commit(txn, table, files_json, err);
    bergy_txn_free(txn);
    return status;
}
