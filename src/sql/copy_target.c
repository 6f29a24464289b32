#include "sql/copy_target.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/system.h"
#include "catalog/collect/roots.h"
#include "format/column_properties.h"
#include "storage/location.h"

/* The path without symbolic links, as far as it exists, and with a slash at its end. */
static const char *real_folder(bergy_arena *arena, const char *path)
{
    char real[PATH_MAX];
    char *existing = bergy_text_copy(arena, path);
    while (!realpath(*existing ? existing : "/", real)) {
        char *slash = strrchr(existing, '/');
        if (!slash)
            return bergy_location_join(arena, path, "");
        *slash = '\0';
    }
    const char *rest = path + strlen(existing);
    return bergy_location_join(arena, bergy_location_join(arena, real, rest + (*rest == '/')), "");
}

static bergy_status absolute_path(const char **out, bergy_arena *arena, const char *path,
                                  bergy_error *err)
{
    const char *home = getenv("HOME");
    if (home && (bergy_text_equal(path, "~") || bergy_text_starts_with(path, "~/")))
        path = bergy_text_format(arena, "%s%s", home, path + 1);
    const char *location;
    BERGY_TRY(bergy_location_resolve(&location, arena, path, err));
    return bergy_location_to_path(out, location, err);
}

/* The lake, its warehouse, and the `metadata` and `data` folders of each table and view. */
static bergy_status list_guarded(bergy_strings *out, bergy_statement *statement, bergy_error *err)
{
    bergy_arena *arena = statement->arena;
    const char *warehouse = bergy_catalog_warehouse(statement->catalog);
    BERGY_PUSH(arena, out, bergy_catalog_folder(statement->catalog));
    BERGY_PUSH(arena, out, warehouse);
    bergy_objects objects;
    BERGY_TRY(
        bergy_txn_list_all(&objects, statement->txn, (bergy_name){0}, BERGY_OBJECT_RELATION, err));
    const char *inside = bergy_location_join(arena, warehouse, "");
    for (size_t i = 0; i < objects.count; i++) {
        const bergy_object *object = objects.items[i];
        if (bergy_catalog_is_rest(statement->catalog)) /* Its listings have only names. */
            BERGY_TRY(bergy_txn_find(&object, statement->txn, object->name, object->kind, err));
        const char *file = object ? object->metadata_location : NULL;
        const char *slash = file ? strrchr(file, '/') : NULL;
        if (!slash || bergy_text_starts_with(file, inside))
            continue;
        const char *folder = bergy_text_slice(arena, file, (size_t)(slash - file));
        BERGY_PUSH(arena, out, folder);
        BERGY_PUSH(arena, out, bergy_location_join(arena, folder, "../data"));
    }
    return BERGY_OK;
}

static bergy_status check_folders(bergy_statement *statement, const char *given,
                                  bool empties_folder, const char *path, bergy_error *err)
{
    bergy_arena *arena = statement->arena;
    bergy_strings guarded = {0};
    BERGY_TRY(list_guarded(&guarded, statement, err));
    const char *target = real_folder(arena, path);
    for (size_t i = 0; i < guarded.count; i++) {
        const char *local;
        bergy_error remote;
        if (absolute_path(&local, arena, guarded.items[i], &remote) != BERGY_OK)
            continue;
        const char *folder = real_folder(arena, local);
        if (bergy_text_starts_with(target, folder) ||
            (empties_folder && bergy_text_starts_with(folder, target)))
            return bergy_fail(err, BERGY_INVALID,
                              "cannot export to \"%s\": the lake keeps its files in \"%s\"", given,
                              local);
    }
    return BERGY_OK;
}

typedef struct search {
    bergy_statement *statement;
    const char *target; /* As real_folder() gives it. */
    const char *found;  /* A file of the lake at or under it. */
    /* What is there now decides how many tables are worth searching. */
    bool holds_parquet;
    bool holds_writers_name;
} search;

/* Iceberg's writers put a UUID in the name of each file. */
static bool is_writers_name(const char *path)
{
    const char *uuid = "*???????\?-???\?-???\?-???\?-????????????*"; /* `\?` avoids a trigraph. */
    return fnmatch(uuid, strrchr(path, '/') + 1, 0) == 0;
}

static bergy_status survey_file(const bergy_io_file *file, void *context, bergy_error *err)
{
    search *self = context;
    self->holds_writers_name |= is_writers_name(file->location);
    if (self->holds_parquet || file->size < 4)
        return BERGY_OK;
    bergy_bytes magic;
    BERGY_TRY(bergy_io_read_range(&magic, bergy_io_local(), self->statement->arena, file->location,
                                  0, 4, err));
    self->holds_parquet = bergy_bytes_equal(magic, bergy_bytes_of("PAR1"));
    return BERGY_OK;
}

static void survey_target(search *self)
{
    bergy_io_file file;
    bergy_error ignored;
    bergy_io *io = bergy_io_local();
    const char *path =
        bergy_text_slice(self->statement->arena, self->target, strlen(self->target) - 1);
    bergy_status status = bergy_io_stat(&file, io, path, &ignored) == BERGY_OK
                              ? survey_file(&file, self, &ignored)
                              : bergy_io_list(io, path, survey_file, self, &ignored);
    /* What cannot be looked at may be anything. */
    self->holds_writers_name |= status != BERGY_OK;
}

static bergy_status note_file(const bergy_reachable *file, void *context, bergy_error *err)
{
    search *self = context;
    const char *local;
    bergy_error remote;
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    if (!self->found && absolute_path(&local, &scratch, file->location, &remote) == BERGY_OK &&
        bergy_text_starts_with(real_folder(&scratch, local), self->target))
        self->found = bergy_text_copy(self->statement->arena, local);
    bergy_arena_release(&scratch);
    return bergy_statement_check_cancelled(self->statement, err);
}

/*
 * add_files leaves a name mapping, but a data path that was unset leaves only its files' names.
 * Any other table is spared the reading of its manifests.
 */
static bool may_have_files_there(const search *self, const bergy_metadata *table,
                                 const char *inside)
{
    if (self->holds_writers_name)
        return true;
    for (bergy_json_member each = {0}; bergy_json_next(&each, table->properties);)
        if (bergy_text_equal(each.key, BERGY_NAME_MAPPING_PROPERTY) ||
            (bergy_text_starts_with(each.key, "write.") && bergy_text_ends_with(each.key, ".path")))
            return true;
    return !bergy_text_starts_with(table->location, inside);
}

/* A damaged table must not stop an export, which may be how its owner rescues the others. */
static void search_root(search *self, const bergy_root *root, bergy_map *seen)
{
    bergy_catalog *catalog = self->statement->catalog;
    const char *file = root->object->metadata_location;
    bool may_be_remote = self->holds_parquet || self->holds_writers_name;
    if (!file || (!may_be_remote && bergy_location_scheme(file) != BERGY_SCHEME_OTHER))
        return;
    bergy_contents contents;
    bergy_error ignored;
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    const char *inside = bergy_location_join(&scratch, bergy_catalog_warehouse(catalog), "");
    note_file(&(bergy_reachable){.location = file}, self, &ignored);
    if (bergy_root_load(&contents, catalog, &scratch, root, &ignored) == BERGY_OK &&
        contents.table && may_have_files_there(self, contents.table, inside))
        bergy_root_walk(catalog, root, contents.table,
                        (bergy_walk){note_file, .context = self, .seen = seen}, &ignored);
    bergy_arena_release(&scratch);
}

/* For the files that no folder tells of: those of other refs, of data paths, and of add_files. */
static bergy_status check_files(bergy_statement *statement, const char *given, const char *path,
                                bergy_error *err)
{
    bergy_arena *arena = statement->arena;
    search self = {statement, real_folder(arena, path)};
    survey_target(&self);
    bergy_map seen = {.arena = arena};
    bergy_roots roots;
    BERGY_TRY(bergy_roots_find(
        &roots, bergy_root_finder_new(arena, statement->catalog, bergy_clock_now_ms()), err));
    for (size_t i = 0; i < roots.count; i++) {
        search_root(&self, &roots.items[i], &seen);
        BERGY_TRY(bergy_statement_check_cancelled(statement, err));
        if (self.found)
            return bergy_fail(
                err, BERGY_INVALID,
                "cannot export to \"%s\": the lake keeps its files there, such as \"%s\" of %s",
                given, self.found, bergy_root_label(arena, &roots.items[i]));
    }
    return BERGY_OK;
}

bergy_status bergy_copy_target(const char **out, bergy_statement *statement, const char *given,
                               bool empties_folder, bergy_error *err)
{
    BERGY_TRY(absolute_path(out, statement->arena, given, err));
    BERGY_TRY(check_folders(statement, given, empties_folder, *out, err));
    struct stat there;
    bool removes = stat(*out, &there) == 0 &&
                   (S_ISREG(there.st_mode) || (S_ISDIR(there.st_mode) && empties_folder));
    return removes ? check_files(statement, given, *out, err) : BERGY_OK;
}
