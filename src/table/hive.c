#include "table/hive.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "storage/location.h"

#define NULL_TEXT "__HIVE_DEFAULT_PARTITION__"

/** One folder "key=value", unescaped. */
typedef struct level {
    const char *key;
    const char *value;
} level;

typedef BERGY_VECTOR(level) levels;

typedef struct lister {
    bergy_arena *arena;
    const bergy_metadata *metadata;
    const bergy_hive_source *source;
    size_t prefix_size; /* Of the source's folder, in each location. */
    bergy_strings files;
} lister;

/* Such as "_SUCCESS", "_temporary" and ".part-0.crc"; but a column may be called "_id". */
static bool is_hidden(const char *path)
{
    for (;;) {
        size_t size = strcspn(path, "/");
        bool is_level = path[size] == '/' && memchr(path, '=', size);
        if (path[0] == '.' || (path[0] == '_' && !is_level))
            return true;
        if (path[size] == '\0')
            return false;
        path += size + 1;
    }
}

static bergy_status collect(const bergy_io_file *file, void *context, bergy_error *err)
{
    (void)err;
    lister *self = context;
    if (!is_hidden(file->location + self->prefix_size))
        BERGY_PUSH(self->arena, &self->files, bergy_text_copy(self->arena, file->location));
    return BERGY_OK;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bergy_status find_files(lister *self, bergy_io *io, bergy_error *err)
{
    const char *location = self->source->location;
    bergy_io_file file;
    bergy_status status = bergy_io_stat(&file, io, location, err);
    if (status == BERGY_OK) {
        self->prefix_size = (size_t)(strrchr(location, '/') + 1 - location);
        BERGY_PUSH(self->arena, &self->files, location);
    }
    if (status != BERGY_NOT_FOUND)
        return status;
    self->prefix_size = strlen(bergy_location_join(self->arena, location, ""));
    BERGY_TRY(bergy_io_list(io, location, collect, self, err));
    if (self->files.count > 0)
        qsort(self->files.items, self->files.count, sizeof *self->files.items, compare_texts);
    return BERGY_OK;
}

/* As in Hive, "+" is no space, and a "%" that starts no escape stands for itself. */
static bergy_status unescape(const char **out, bergy_arena *arena, const char *text,
                             bergy_error *err)
{
    bergy_buffer plain = {.arena = arena};
    for (const char *at = text; *at; at++) {
        uint8_t byte = (uint8_t)*at;
        if (byte == '%' && isxdigit((uint8_t)at[1]) && isxdigit((uint8_t)at[2])) {
            byte = (uint8_t)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        }
        if (byte == 0)
            return bergy_fail(err, BERGY_UNSUPPORTED, "\"%s\" holds a zero byte", text);
        bergy_buffer_put(&plain, byte);
    }
    *out = bergy_buffer_text(&plain);
    return BERGY_OK;
}

/* `path` is empty, or ends in a slash. */
static bergy_status read_levels(levels *out, bool *is_taken, const lister *self, const char *path,
                                bergy_error *err)
{
    bergy_subfolders subfolders = self->source->subfolders;
    bool is_flat = bergy_spec_is_unpartitioned(self->metadata->spec);
    char *rest = bergy_text_copy(self->arena, path);
    *is_taken = true;
    while (*is_taken && *rest) {
        char *value = strsep(&rest, "/");
        const char *key = strsep(&value, "=");
        if (value && !(is_flat && subfolders == BERGY_SUBFOLDERS_SKIP)) {
            level found;
            BERGY_TRY(unescape(&found.key, self->arena, key, err));
            BERGY_TRY(unescape(&found.value, self->arena, value, err));
            BERGY_PUSH(self->arena, out, found);
        } else if (subfolders == BERGY_SUBFOLDERS_FAIL) {
            return bergy_fail(err, BERGY_INVALID,
                              "folder \"%s\" is not a partition's; recursive_directory => 'true' "
                              "adds its files, and 'false' skips them",
                              key);
        } else {
            *is_taken = subfolders == BERGY_SUBFOLDERS_TAKE;
        }
    }
    return BERGY_OK;
}

static const level *level_of(const levels *all, const bergy_partition_field *field,
                             const bergy_field *column)
{
    for (size_t i = 0; i < all->count; i++) {
        if (bergy_text_equal_folded(all->items[i].key, field->name) ||
            bergy_text_equal_folded(all->items[i].key, column->name))
            return &all->items[i];
    }
    return NULL;
}

/* Whether its fields and the levels pair up. */
static bool spec_fits(const lister *self, const bergy_spec *spec, const levels *all)
{
    bool *is_paired = BERGY_NEW_ARRAY(self->arena, bool, all->count);
    size_t count = 0;
    for (size_t i = 0; i < spec->field_count; i++) {
        const bergy_partition_field *field = &spec->fields[i];
        if (field->transform.kind == BERGY_TRANSFORM_VOID)
            continue;
        const bergy_field *column = bergy_schema_field(self->metadata->schema, field->source_id);
        const level *found = column ? level_of(all, field, column) : NULL;
        if (field->transform.kind != BERGY_TRANSFORM_IDENTITY || !found ||
            is_paired[found - all->items])
            return false;
        is_paired[found - all->items] = true;
        count++;
    }
    return count == all->count;
}

static bergy_status find_spec(const bergy_spec **out, const lister *self, const levels *all,
                              bergy_error *err)
{
    const bergy_metadata *metadata = self->metadata;
    *out = metadata->spec;
    for (size_t i = metadata->spec_count; !spec_fits(self, *out, all); i--) {
        if (i > 0) {
            *out = metadata->specs[i - 1];
            continue;
        }
        if (all->count == 0)
            return bergy_fail(err, BERGY_INVALID,
                              "the table is partitioned, but no folder KEY=VALUE holds the file");
        bergy_buffer keys = {.arena = self->arena};
        for (size_t j = 0; j < all->count; j++)
            bergy_buffer_printf(&keys, "%s%s", j ? ", " : "", all->items[j].key);
        return bergy_fail(err, BERGY_INVALID,
                          "its folders need a table that is PARTITIONED BY (%s), with no transform",
                          bergy_buffer_text(&keys));
    }
    return BERGY_OK;
}

static bergy_status parse_value(bergy_value *out, bergy_arena *arena, const bergy_field *column,
                                const char *text, bergy_error *err)
{
    bergy_type_kind kind = column->type->kind;
    char *copy = bergy_text_copy(arena, text);
    *out = (bergy_value){.is_null = bergy_text_equal(text, NULL_TEXT)};
    if (out->is_null)
        return BERGY_OK;
    if (kind == BERGY_TYPE_BINARY || kind == BERGY_TYPE_FIXED)
        return bergy_fail(err, BERGY_UNSUPPORTED, "cannot take the bytes of \"%s\" from a folder",
                          column->name);
    if (kind >= BERGY_TYPE_TIMESTAMP && kind <= BERGY_TYPE_TIMESTAMPTZ_NS && strchr(copy, ' '))
        *strchr(copy, ' ') = 'T';
    if (bergy_value_parse(out, arena, column->type, copy, err) != BERGY_OK)
        return bergy_wrap(err, "partition \"%s\"", column->name);
    return BERGY_OK;
}

static bergy_status read_partition(bergy_data_file *file, const lister *self,
                                   const bergy_spec *spec, const levels *all, bergy_error *err)
{
    bergy_value *values = BERGY_NEW_ARRAY(self->arena, bergy_value, spec->field_count);
    for (size_t i = 0; i < spec->field_count; i++) {
        const bergy_partition_field *field = &spec->fields[i];
        values[i].is_null = true;
        if (field->transform.kind == BERGY_TRANSFORM_VOID)
            continue;
        const bergy_field *column = bergy_schema_field(self->metadata->schema, field->source_id);
        const level *found = level_of(all, field, column);
        assert(found);
        BERGY_TRY(parse_value(&values[i], self->arena, column, found->value, err));
    }
    file->spec_id = spec->id;
    file->partition = values;
    file->partition_count = spec->field_count;
    return BERGY_OK;
}

/* Values are compared as the column's type, so "1" finds the folder "month=01". */
static bergy_status matches(bool *out, const lister *self, const bergy_data_file *file,
                            level wanted, bergy_error *err)
{
    const bergy_spec *spec = bergy_metadata_spec(self->metadata, file->spec_id);
    for (size_t i = 0; i < spec->field_count; i++) {
        const bergy_partition_field *field = &spec->fields[i];
        const bergy_field *column = bergy_schema_field(self->metadata->schema, field->source_id);
        if (field->transform.kind == BERGY_TRANSFORM_VOID ||
            !level_of(&(levels){&wanted, 1}, field, column))
            continue;
        bergy_value value;
        BERGY_TRY(parse_value(&value, self->arena, column, wanted.value, err));
        *out = *out && bergy_value_compare(column->type, &value, &file->partition[i]) == 0;
        return BERGY_OK;
    }
    return bergy_fail(err, BERGY_INVALID, "the filter's \"%s\" is not among its partition folders",
                      wanted.key);
}

static bergy_status read_folder(bergy_data_file *file, bool *is_taken, const lister *self,
                                const char *path, bergy_error *err)
{
    levels all = {0};
    const bergy_spec *spec;
    BERGY_TRY(read_levels(&all, is_taken, self, path, err));
    if (!*is_taken)
        return BERGY_OK;
    BERGY_TRY(find_spec(&spec, self, &all, err));
    BERGY_TRY(read_partition(file, self, spec, &all, err));
    for (bergy_json_member m = {0}; bergy_json_next(&m, self->source->filter);) {
        level wanted = {m.key, bergy_json_as_string(m.value)};
        if (!wanted.value)
            wanted.value = NULL_TEXT;
        BERGY_TRY(matches(is_taken, self, file, wanted, err));
    }
    return BERGY_OK;
}

bergy_status bergy_hive_list(bergy_data_files *out, bergy_arena *arena, bergy_io *io,
                             const bergy_metadata *metadata, const bergy_hive_source *source,
                             bergy_error *err)
{
    lister self = {arena, metadata, source};
    BERGY_TRY(find_files(&self, io, err));
    *out = (bergy_data_files){0};
    bergy_data_file file = bergy_data_file_blank();
    const char *folder = NULL; /* Neighbours share it, and so their partition. */
    bool is_taken = false;
    for (size_t i = 0; i < self.files.count; i++) {
        file.path = self.files.items[i];
        const char *path = file.path + self.prefix_size;
        size_t size = (size_t)(strrchr(file.path, '/') + 1 - path);
        if (!folder || strlen(folder) != size || strncmp(folder, path, size) != 0) {
            folder = bergy_text_slice(arena, path, size);
            if (read_folder(&file, &is_taken, &self, folder, err) != BERGY_OK)
                return bergy_wrap(err, "adding \"%s\"", file.path);
        }
        if (is_taken && !bergy_utf8_is_valid(bergy_bytes_of(file.path)))
            return bergy_fail(err, BERGY_INVALID, "the path \"%s\" is not UTF-8", file.path);
        if (is_taken)
            BERGY_PUSH(arena, out, file);
    }
    return BERGY_OK;
}
