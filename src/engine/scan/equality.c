#include "engine/scan/equality.h"

#include "engine/quote.h"

/* The delete files that one join applies. */
typedef struct key_set {
    const int32_t *ids;
    size_t id_count;
    bool is_global; /* Or else each file applies in its own partition. */
    bergy_task_list files;
} key_set;

typedef struct delete_file {
    bergy_task task; /* First, so that a relation's task leads back here. */
    int64_t partition;
} delete_file;

struct bergy_equality {
    bergy_file_request table;
    const bergy_metadata *metadata;
    bergy_map partitions; /* A number for each spec and partition. */
    bergy_map paths;      /* The bergy_field_path of each key, by its id. */
    bergy_map sets;
    bergy_map seen; /* The addresses of delete files' entries. */
    int64_t newest_data;
};

static int64_t partition_number(bergy_equality *self, const bergy_task *task)
{
    bergy_arena *arena = self->table.arena;
    bergy_buffer key = {.arena = arena};
    bergy_quote(&key, "%d", task->file.spec_id);
    for (size_t i = 0; i < task->file.partition_count; i++)
        bergy_quote(&key, ",%V", task->partition_type->fields[i].type, &task->file.partition[i]);
    int64_t *number = bergy_map_get(&self->partitions, bergy_buffer_bytes(&key));
    if (!number) {
        number = BERGY_NEW(arena, int64_t);
        *number = (int64_t)self->partitions.entries.count;
        bergy_map_put(&self->partitions, bergy_buffer_bytes(&key), number);
    }
    return *number;
}

/* Types only widen, so the newest schema that has a dropped column can read all its files. */
static bergy_field_path find_key(const bergy_equality *self, int32_t id)
{
    const bergy_schema *found = self->table.schema;
    if (self->metadata && !bergy_schema_field(found, id)) {
        const bergy_field *field = bergy_metadata_field(self->metadata, id);
        for (size_t i = 0; i < self->metadata->schema_count; i++) {
            if (bergy_schema_field(self->metadata->schemas[i], id) == field)
                found = self->metadata->schemas[i];
        }
    }
    return bergy_schema_path(self->table.arena, found, id);
}

static bergy_status add_key(bergy_equality *self, int32_t id, bergy_error *err)
{
    if (bergy_map_has(&self->paths, BERGY_KEY(id)))
        return BERGY_OK;
    bergy_field_path path = find_key(self, id);
    if (path.count == 0)
        return bergy_fail(err, BERGY_CORRUPT, "no schema of the table has its key, field %d", id);
    const bergy_field *key = path.items[path.count - 1];
    bool is_plain = !bergy_type_is_nested(key->type) && key->type->kind != BERGY_TYPE_VARIANT;
    for (size_t i = 0; i + 1 < path.count; i++)
        is_plain = is_plain && path.items[i]->type->kind == BERGY_TYPE_STRUCT;
    if (!is_plain)
        return bergy_fail(err, BERGY_UNSUPPORTED,
                          "its key \"%s\" is not primitive, or is in a list or a map", key->name);
    bergy_map_put(&self->paths, BERGY_KEY(id),
                  bergy_arena_copy(self->table.arena, &path, sizeof path));
    return BERGY_OK;
}

static key_set *set_of(bergy_equality *self, const bergy_data_file *file, bool is_global)
{
    bergy_buffer name = {.arena = self->table.arena};
    bergy_buffer_put(&name, is_global);
    bergy_buffer_append(&name, file->equality_ids, file->equality_id_count * sizeof(int32_t));
    key_set *set = bergy_map_get(&self->sets, bergy_buffer_bytes(&name));
    if (!set) {
        set = BERGY_NEW(self->table.arena, key_set);
        *set = (key_set){file->equality_ids, file->equality_id_count, is_global};
        bergy_map_put(&self->sets, bergy_buffer_bytes(&name), set);
    }
    return set;
}

/* `data` is a task that it applies to. Only a global delete reaches another spec's files. */
static bergy_status add_file(bergy_equality *self, const bergy_manifest_entry *entry,
                             const bergy_task *data, bergy_error *err)
{
    const bergy_data_file *file = &entry->file;
    if (file->equality_id_count == 0)
        return bergy_fail(err, BERGY_CORRUPT, "it names no columns");
    for (size_t i = 0; i < file->equality_id_count; i++)
        BERGY_TRY(add_key(self, file->equality_ids[i], err));
    delete_file *added = BERGY_NEW(self->table.arena, delete_file);
    added->task = (bergy_task){.file = *file, .sequence_number = entry->sequence_number};
    added->partition = partition_number(self, data);
    bool is_global =
        !data->spec || file->spec_id != data->spec->id || bergy_spec_is_unpartitioned(data->spec);
    key_set *set = set_of(self, file, is_global);
    BERGY_PUSH(self->table.arena, &set->files, &added->task);
    return BERGY_OK;
}

bergy_status bergy_equality_new(bergy_equality **out, const bergy_file_request *table,
                                const bergy_metadata *metadata, const bergy_task_list *tasks,
                                bergy_error *err)
{
    bergy_map empty = {.arena = table->arena};
    bergy_equality *self = BERGY_NEW(table->arena, bergy_equality);
    *self = (bergy_equality){*table, metadata, empty, empty, empty, empty};
    for (size_t i = 0; i < tasks->count; i++) {
        const bergy_task *task = tasks->items[i];
        if (task->sequence_number > self->newest_data)
            self->newest_data = task->sequence_number;
        for (size_t j = 0; j < task->delete_count; j++) {
            const bergy_manifest_entry *entry = task->deletes[j];
            uintptr_t address = (uintptr_t)entry;
            if (entry->file.content == BERGY_CONTENT_EQUALITY_DELETES &&
                bergy_map_put(&self->seen, BERGY_KEY(address), NULL) &&
                add_file(self, entry, task, err) != BERGY_OK)
                return bergy_wrap(err, "reading delete file \"%s\"", entry->file.path);
        }
    }
    *out = self;
    return BERGY_OK;
}

/* A delete file must have its keys, but a data file may be older than they are. */
static const bergy_type *with_path(bergy_arena *arena, const bergy_type *type,
                                   const bergy_field *const *path, size_t depth, bool is_required)
{
    size_t index = bergy_type_field_index(type, path[0]->id);
    bergy_field *fields = BERGY_NEW_ARRAY(arena, bergy_field, type->field_count + 1);
    for (size_t i = 0; i < type->field_count; i++)
        fields[i] = type->fields[i];
    bergy_field *field = &fields[index];
    bool is_new = index == type->field_count;
    if (is_new) {
        *field = *path[0];
        field->required = is_required;
        field->initial_default = is_required ? NULL : field->initial_default;
        while (bergy_type_field_named(type, field->name))
            field->name = bergy_text_format(arena, "%s (dropped)", field->name);
        if (depth > 1)
            field->type = bergy_type_nested(arena, BERGY_TYPE_STRUCT, fields, 0);
    }
    if (depth > 1)
        field->type = with_path(arena, field->type, path + 1, depth - 1, is_required);
    return bergy_type_nested(arena, BERGY_TYPE_STRUCT, fields, type->field_count + is_new);
}

const bergy_type *bergy_equality_add_keys(const bergy_equality *deletes, const bergy_type *root)
{
    for (size_t i = 0; i < deletes->paths.entries.count; i++) {
        const bergy_field_path *path = deletes->paths.entries.items[i].value;
        root = with_path(deletes->table.arena, root, path->items, path->count, false);
    }
    return root;
}

static void print_key(bergy_buffer *out, const bergy_field_path *path, const bergy_type *root,
                      const bergy_relation *relation)
{
    size_t index = bergy_type_field_index(root, path->items[0]->id);
    const char *value = relation->columns.items[index];
    const bergy_type *type = root;
    for (size_t i = 1; i < path->count; i++) {
        type = type->fields[index].type;
        index = bergy_type_field_index(type, path->items[i]->id);
        value = bergy_quote_text(out->arena, "struct_extract_at(%s, %z)", value, index + 1);
    }
    bergy_quote(out, ", %s AS \"key%d\"", value, path->items[path->count - 1]->id);
}

static const char *sequence_of(bergy_arena *arena, const bergy_relation *relation)
{
    bergy_cell *cells = BERGY_NEW_ARRAY(arena, bergy_cell, relation->tasks.count);
    for (size_t i = 0; i < relation->tasks.count; i++)
        cells[i] = bergy_cell_integer(relation->tasks.items[i]->sequence_number);
    return bergy_relation_constant(arena, bergy_type_of(BERGY_TYPE_LONG), cells,
                                   relation->tasks.count);
}

/* With no `self`, the relation's tasks are delete files. */
static const char *partition_of(bergy_arena *arena, bergy_equality *self,
                                const bergy_relation *relation)
{
    bergy_cell *cells = BERGY_NEW_ARRAY(arena, bergy_cell, relation->tasks.count);
    for (size_t i = 0; i < relation->tasks.count; i++) {
        const bergy_task *task = relation->tasks.items[i];
        cells[i] = bergy_cell_integer(self ? partition_number(self, task)
                                           : ((const delete_file *)task)->partition);
    }
    return bergy_relation_constant(arena, bergy_type_of(BERGY_TYPE_INT), cells,
                                   relation->tasks.count);
}

void bergy_equality_print_columns(bergy_buffer *out, bergy_equality *deletes,
                                  const bergy_type *root, const bergy_relation *relation)
{
    bergy_quote(out, ", %s AS sequence_number, %s AS partition_number",
                sequence_of(out->arena, relation), partition_of(out->arena, deletes, relation));
    for (size_t i = 0; i < deletes->paths.entries.count; i++)
        print_key(out, deletes->paths.entries.items[i].value, root, relation);
}

static bergy_status print_files(bergy_buffer *out, const bergy_equality *self, const key_set *set,
                                bergy_error *err)
{
    bergy_arena *arena = self->table.arena;
    bergy_schema *keys = BERGY_NEW(arena, bergy_schema);
    keys->root = bergy_type_nested(arena, BERGY_TYPE_STRUCT, self->table.schema->root->fields, 0);
    for (size_t i = 0; i < set->id_count; i++) {
        const bergy_field_path *path = bergy_map_get(&self->paths, BERGY_KEY(set->ids[i]));
        keys->root = with_path(arena, keys->root, path->items, path->count, true);
    }
    bergy_file_request request = self->table;
    request.schema = keys;
    request.kind = "delete file";
    bergy_relations relations = {0};
    BERGY_TRY(bergy_relations_add(&relations, &request, &set->files, err));
    for (size_t i = 0; i < relations.count; i++) {
        const bergy_relation *relation = &relations.items[i];
        bergy_quote(out, "%sSELECT %s AS sequence_number", i ? " UNION ALL " : "",
                    sequence_of(arena, relation));
        if (!set->is_global)
            bergy_quote(out, ", %s AS partition_number", partition_of(arena, NULL, relation));
        for (size_t j = 0; j < set->id_count; j++)
            print_key(out, bergy_map_get(&self->paths, BERGY_KEY(set->ids[j])), keys->root,
                      relation);
        bergy_quote(out, " FROM %s", relation->from);
    }
    return BERGY_OK;
}

static bool is_newer_than_all_data(const bergy_equality *self, const key_set *set)
{
    for (size_t i = 0; i < set->files.count; i++) {
        if (set->files.items[i]->sequence_number <= self->newest_data)
            return false;
    }
    return true;
}

/*
 * Only a key's newest delete matters. Joining with all of them would take quadratic time for a key
 * that a stream upserts in every commit.
 */
static bergy_status print_join(bergy_buffer *out, const bergy_equality *self, const key_set *set,
                               size_t number, bergy_error *err)
{
    bool compares = !is_newer_than_all_data(self, set);
    bergy_buffer_print(out, " ANTI JOIN (");
    if (compares)
        bergy_buffer_print(out,
                           "SELECT * REPLACE (max(sequence_number) AS sequence_number) FROM (");
    BERGY_TRY(print_files(out, self, set, err));
    bergy_quote(out, "%s) AS d%z", compares ? ") GROUP BY ALL" : "", number);
    for (size_t i = 0; i < set->id_count; i++)
        bergy_quote(out, " %s t.\"key%d\" IS NOT DISTINCT FROM d%z.\"key%d\"", i ? "AND" : "ON",
                    set->ids[i], number, set->ids[i]);
    if (!set->is_global)
        bergy_quote(out, " AND t.partition_number = d%z.partition_number", number);
    if (compares)
        bergy_quote(out, " AND t.sequence_number < d%z.sequence_number", number);
    return BERGY_OK;
}

bergy_status bergy_equality_print_joins(bergy_buffer *out, const bergy_equality *deletes,
                                        bergy_error *err)
{
    for (size_t i = 0; i < deletes->sets.entries.count; i++)
        BERGY_TRY(print_join(out, deletes, deletes->sets.entries.items[i].value, i, err));
    return BERGY_OK;
}
