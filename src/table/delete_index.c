#include "table/delete_index.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "format/predicate.h"
#include "table/positions.h"

enum {
    UUID_HALF = 8,
};

/* What a file's statistics show of one column. */
typedef struct extent {
    bool may_have_null;
    bool may_have_value;
    bool has_bounds;
    bergy_value lower;
    bergy_value upper;
} extent;

typedef struct key_column {
    const bergy_field *field;
    extent deleted;
} key_column;

typedef struct delete_file {
    const bergy_manifest_entry *entry;
    int64_t newest;        /* The highest data sequence number that it applies to. */
    bergy_bytes partition; /* As bergy_partition_key() gives it, if it is indexed by path. */
    BERGY_VECTOR(key_column) keys;
    atomic_bool is_found;
} delete_file;

/* The deletes of one scope, newest first. */
typedef struct delete_group {
    BERGY_VECTOR(delete_file *) files;
} delete_group;

struct bergy_delete_index {
    bergy_arena *arena;
    const bergy_metadata *metadata;
    delete_file *files;
    size_t file_count;
    delete_group global;
    bergy_map by_partition; /* Of delete_group. */
    bergy_map by_path;      /* Of delete_group. */
    bergy_map vectors;      /* Of delete_file, by path. */
    bergy_map partition_types;
    bergy_map key_fields;
    bergy_field_ids key_ids;
};

static bool is_equality(const bergy_data_file *file)
{
    return file->content == BERGY_CONTENT_EQUALITY_DELETES;
}

static bool bounds_deletes(const bergy_data_file *file, int32_t field_id)
{
    if (!is_equality(file))
        return field_id == BERGY_FIELD_ID_DELETED_PATH;
    for (size_t i = 0; i < file->equality_id_count; i++) {
        if (file->equality_ids[i] == field_id)
            return true;
    }
    return false;
}

bergy_manifest_entry bergy_delete_narrow(bergy_buffer *room, const bergy_manifest_entry *entry)
{
    const bergy_data_file *file = &entry->file;
    room->size = 0;
    for (size_t i = 0; i < file->stats_count; i++) {
        if (bounds_deletes(file, file->stats[i].field_id))
            bergy_buffer_append(room, &file->stats[i], sizeof file->stats[i]);
    }
    bergy_manifest_entry narrow = *entry;
    narrow.file.stats = (const void *)room->data;
    narrow.file.stats_count = room->size / sizeof *file->stats;
    return narrow;
}

bergy_bytes bergy_partition_key(bergy_buffer *out, const bergy_data_file *file,
                                const bergy_type *partition_type)
{
    out->size = 0;
    bergy_buffer_append(out, &file->spec_id, sizeof file->spec_id);
    for (size_t i = 0; i < file->partition_count; i++) {
        const bergy_type *type = partition_type->fields[i].type;
        bergy_value value = file->partition[i];
        if (!value.is_null && bergy_type_is_real(type) && isnan(value.real))
            value.real = NAN;
        if (!value.is_null)
            bergy_value_encode(out, type, &value);
        size_t end = value.is_null ? 0 : out->size;
        bergy_buffer_append(out, &end, sizeof end);
    }
    return bergy_buffer_bytes(out);
}

static extent extent_of(const bergy_data_file *file, const bergy_field *field)
{
    extent known = {.may_have_null = true, .may_have_value = true};
    const bergy_column_stats *stats = bergy_data_file_stats(file, field->id);
    if (!stats)
        return known;
    const bergy_type *type = field->type;
    /* Not every writer counts a field as null in the rows where its struct is. */
    known.may_have_null = stats->null_count != 0 || stats->value_count != file->record_count;
    known.may_have_value = stats->null_count <= 0 || stats->null_count != stats->value_count;
    /* Bounds leave out NaN, and some writers' are inverted. */
    known.has_bounds = !bergy_type_is_real(type) && stats->lower_bound.data &&
                       stats->upper_bound.data &&
                       bergy_value_decode(&known.lower, type, stats->lower_bound) &&
                       bergy_value_decode(&known.upper, type, stats->upper_bound) &&
                       bergy_value_compare(type, &known.lower, &known.upper) <= 0;
    /* Java has ordered UUIDs as two signed halves, so the second half of a bound proves nothing. */
    if (known.has_bounds && type->kind == BERGY_TYPE_UUID)
        known.lower.bytes.size = known.upper.bytes.size = UUID_HALF;
    return known;
}

static bool may_share_a_value(const bergy_type *type, const extent *a, const extent *b)
{
    if (a->may_have_null && b->may_have_null)
        return true;
    if (!a->may_have_value || !b->may_have_value)
        return false;
    if (!a->has_bounds || !b->has_bounds)
        return true;
    return bergy_value_compare(type, &a->lower, &b->upper) <= 0 &&
           bergy_value_compare(type, &b->lower, &a->upper) <= 0;
}

bergy_bytes bergy_delete_referenced_path(const bergy_data_file *file)
{
    if (file->referenced_data_file)
        return bergy_bytes_of(file->referenced_data_file);
    const bergy_column_stats *paths = bergy_data_file_stats(file, BERGY_FIELD_ID_DELETED_PATH);
    if (paths && paths->lower_bound.size > 0 &&
        bergy_bytes_equal(paths->lower_bound, paths->upper_bound))
        return paths->lower_bound;
    return (bergy_bytes){0};
}

static const bergy_type *partition_type_of(bergy_delete_index *index, const bergy_spec *spec)
{
    const bergy_type *type = bergy_map_get(&index->partition_types, BERGY_KEY(spec->id));
    if (!type) {
        type = bergy_partition_type_of(index->arena, index->metadata, spec);
        bergy_map_put(&index->partition_types, BERGY_KEY(spec->id), type);
    }
    return type;
}

/* NULL if the column's statistics are of no use. */
static const bergy_field *key_field(bergy_delete_index *index, int32_t id)
{
    if (bergy_map_has(&index->key_fields, BERGY_KEY(id)))
        return bergy_map_get(&index->key_fields, BERGY_KEY(id));
    const bergy_field *field = bergy_metadata_field(index->metadata, id);
    if (field && !bergy_type_is_ordered(field->type))
        field = NULL;
    bergy_map_put(&index->key_fields, BERGY_KEY(id), field);
    if (field)
        BERGY_PUSH(index->arena, &index->key_ids, id);
    return field;
}

static void add_to_group(bergy_map *groups, bergy_bytes key, delete_file *file)
{
    delete_group *group = bergy_map_get(groups, key);
    if (!group) {
        group = BERGY_NEW(groups->arena, delete_group);
        bergy_map_put(groups, key, group);
    }
    BERGY_PUSH(groups->arena, &group->files, file);
}

static bergy_status add_equality(bergy_delete_index *index, delete_file *added,
                                 const bergy_spec *spec, bergy_bytes partition, bergy_error *err)
{
    const bergy_data_file *file = &added->entry->file;
    if (file->equality_id_count == 0)
        return bergy_fail(err, BERGY_CORRUPT, "equality delete file \"%s\" names no columns",
                          file->path);
    /* Values of unknown type read as null, which would carry the deletes to other partitions. */
    const bergy_type *type = partition_type_of(index, spec);
    for (size_t i = 0; i < spec->field_count; i++) {
        if (type->fields[i].type->kind == BERGY_TYPE_UNKNOWN &&
            spec->fields[i].transform.kind != BERGY_TRANSFORM_VOID)
            return bergy_fail(err, BERGY_UNSUPPORTED,
                              "cannot apply equality delete file \"%s\": the transform or source "
                              "of partition field \"%s\" is unknown",
                              file->path, spec->fields[i].name);
    }
    for (size_t i = 0; i < file->equality_id_count; i++) {
        const bergy_field *field = key_field(index, file->equality_ids[i]);
        if (field)
            BERGY_PUSH(index->arena, &added->keys, (key_column){field, extent_of(file, field)});
    }
    if (bergy_spec_is_unpartitioned(spec))
        BERGY_PUSH(index->arena, &index->global.files, added);
    else
        add_to_group(&index->by_partition, partition, added);
    return BERGY_OK;
}

static bergy_status add_vector(bergy_delete_index *index, const delete_file *added,
                               bergy_error *err)
{
    const bergy_data_file *file = &added->entry->file;
    if (!file->referenced_data_file)
        return bergy_fail(err, BERGY_CORRUPT, "a deletion vector in \"%s\" names no data file",
                          file->path);
    bergy_bytes path = bergy_bytes_of(file->referenced_data_file);
    const delete_file *other = bergy_map_get(&index->vectors, path);
    if (other)
        return bergy_fail(err, BERGY_CORRUPT,
                          "data file \"%s\" has two deletion vectors, in \"%s\" and \"%s\"",
                          file->referenced_data_file, other->entry->file.path, file->path);
    bergy_map_put(&index->vectors, path, added);
    return BERGY_OK;
}

static bergy_status add(bergy_delete_index *index, delete_file *added, bergy_buffer *key,
                        bergy_error *err)
{
    const bergy_data_file *file = &added->entry->file;
    const bergy_spec *spec = bergy_metadata_spec(index->metadata, file->spec_id);
    assert(spec);
    bergy_bytes partition = bergy_partition_key(key, file, partition_type_of(index, spec));
    if (is_equality(file))
        return add_equality(index, added, spec, partition, err);
    bergy_bytes path = bergy_delete_referenced_path(file);
    if (path.data)
        added->partition = bergy_bytes_copy(index->arena, partition);
    if (file->format == BERGY_FILE_PUFFIN)
        return add_vector(index, added, err);
    if (path.data)
        add_to_group(&index->by_path, path, added);
    else
        add_to_group(&index->by_partition, partition, added);
    return BERGY_OK;
}

static int newest_first(const void *left, const void *right)
{
    const delete_file *a = *(delete_file *const *)left;
    const delete_file *b = *(delete_file *const *)right;
    if (a->newest != b->newest)
        return a->newest > b->newest ? -1 : 1;
    return (a > b) - (a < b);
}

bergy_status bergy_delete_index_build(bergy_delete_index **out, bergy_arena *arena,
                                      const bergy_metadata *metadata,
                                      const bergy_delete_list *deletes, bergy_error *err)
{
    bergy_delete_index *index = BERGY_NEW(arena, bergy_delete_index);
    bergy_map empty = {.arena = arena};
    *index = (bergy_delete_index){
        .arena = arena,
        .metadata = metadata,
        .files = BERGY_NEW_ARRAY(arena, delete_file, deletes->count),
        .file_count = deletes->count,
        .by_partition = empty,
        .by_path = empty,
        .vectors = empty,
        .partition_types = empty,
        .key_fields = empty,
    };
    delete_file **sorted = BERGY_NEW_ARRAY(arena, delete_file *, deletes->count);
    for (size_t i = 0; i < deletes->count; i++) {
        const bergy_manifest_entry *entry = deletes->items[i];
        sorted[i] = &index->files[i];
        sorted[i]->entry = entry;
        /* Only position deletes reach the rows of their own commit. */
        sorted[i]->newest = entry->sequence_number - is_equality(&entry->file);
    }
    qsort(sorted, deletes->count, sizeof(delete_file *), newest_first);
    bergy_buffer key = {.arena = arena};
    for (size_t i = 0; i < deletes->count; i++)
        BERGY_TRY(add(index, sorted[i], &key, err));
    *out = index;
    return BERGY_OK;
}

const bergy_field_ids *bergy_delete_index_keys(const bergy_delete_index *index)
{
    return &index->key_ids;
}

/* The deletes of one data file, as they are gathered. */
typedef struct search {
    bergy_delete_list *found;
    bergy_arena *arena;
    const bergy_manifest_entry *data;
    bergy_bytes partition;
    bool has_vector;
} search;

static bool keys_may_match(const delete_file *deletes, const bergy_data_file *data)
{
    for (size_t i = 0; i < deletes->keys.count; i++) {
        const key_column *key = &deletes->keys.items[i];
        extent held = extent_of(data, key->field);
        if (!may_share_a_value(key->field->type, &held, &key->deleted))
            return false;
    }
    return true;
}

static bergy_status take(const search *self, delete_file *deletes, bergy_error *err)
{
    /* Ignoring it would bring rows back, and applying it would depend on what was pruned. */
    if (deletes->partition.data && !bergy_bytes_equal(deletes->partition, self->partition))
        return bergy_fail(err, BERGY_CORRUPT,
                          "delete file \"%s\" is not in the partition of its data file \"%s\"",
                          deletes->entry->file.path, self->data->file.path);
    if (!atomic_load_explicit(&deletes->is_found, memory_order_relaxed))
        atomic_store_explicit(&deletes->is_found, true, memory_order_relaxed);
    BERGY_PUSH(self->arena, self->found, deletes->entry);
    return BERGY_OK;
}

static bergy_status search_group(const search *self, const delete_group *group, bergy_error *err)
{
    for (size_t i = 0; group && i < group->files.count; i++) {
        delete_file *deletes = group->files.items[i];
        if (deletes->newest < self->data->sequence_number)
            break;
        if (is_equality(&deletes->entry->file) ? keys_may_match(deletes, &self->data->file)
                                               : !self->has_vector)
            BERGY_TRY(take(self, deletes, err));
    }
    return BERGY_OK;
}

bergy_status bergy_delete_index_find(bergy_delete_list *out, bergy_buffer *key,
                                     const bergy_delete_index *index,
                                     const bergy_manifest_entry *data,
                                     const bergy_type *partition_type, bergy_error *err)
{
    out->count = 0;
    if (index->file_count == 0)
        return BERGY_OK;
    bergy_bytes path = bergy_bytes_of(data->file.path);
    search self = {out, key->arena, data, bergy_partition_key(key, &data->file, partition_type)};
    delete_file *vector = bergy_map_get(&index->vectors, path);
    self.has_vector = vector && vector->newest >= data->sequence_number;
    if (self.has_vector)
        BERGY_TRY(take(&self, vector, err));
    BERGY_TRY(search_group(&self, bergy_map_get(&index->by_path, path), err));
    BERGY_TRY(search_group(&self, bergy_map_get(&index->by_partition, self.partition), err));
    return search_group(&self, &index->global, err);
}

size_t bergy_delete_index_found_count(const bergy_delete_index *index)
{
    size_t count = 0;
    for (size_t i = 0; i < index->file_count; i++)
        count += atomic_load_explicit(&index->files[i].is_found, memory_order_relaxed);
    return count;
}
