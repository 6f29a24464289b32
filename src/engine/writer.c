/* DuckDB writes into a folder of its own, from which each finished file is moved into place. */
#include "engine/writer.h"

#include <dirent.h>
#include <unistd.h>

#include "base/parallel.h"
#include "base/system.h"
#include "engine/copy.h"
#include "engine/key.h"
#include "engine/quote.h"
#include "format/metrics.h"
#include "storage/location.h"
#include "table/footer.h"
#include "table/layout.h"
#include "table/manifests.h"

/* The columns that COPY gives with RETURN_STATS. */
enum {
    REPORT_PATH = 0,
    REPORT_KEYS = 5,
};

enum {
    UPLOADS_AT_ONCE = 8
};

typedef struct staged_file {
    const char *path;
    const bergy_value *partition;
    bergy_data_file file; /* With no path if it has no rows. */
    bool is_published;
} staged_file;

typedef struct writer {
    bergy_arena *arena; /* For the result. */
    bergy_arena *scratch;
    bergy_engine *engine;
    const bergy_write_target *target;
    const bergy_metrics *metrics;
    const bergy_type *partition_type;
    bergy_copy copy;
    const char *id;     /* In the name of each file. */
    const char *folder; /* NULL until there may be one. */
    BERGY_VECTOR(staged_file) staged;
} writer;

bergy_write_target bergy_write_target_of(bergy_io *io, const bergy_metadata *metadata)
{
    return (bergy_write_target){
        .io = io,
        .metadata = metadata,
        .content = BERGY_CONTENT_DATA,
        .columns = metadata->schema->root,
        .spec = metadata->spec,
        .sort_order = metadata->sort_order,
    };
}

static const char *cell_text(bergy_arena *arena, const bergy_cell *cell)
{
    if (cell->value.is_null)
        return NULL;
    return bergy_text_slice(arena, cell->value.bytes.data, cell->value.bytes.size);
}

/* `keys` is a map from the names of hidden columns to their text. */
static bergy_status read_key(bergy_value *out, writer *self, size_t index, const bergy_cell *keys,
                             bergy_error *err)
{
    bergy_copy_key key = self->copy.keys[index];
    *out = (bergy_value){.is_null = true};
    if (!key.name)
        return BERGY_OK;
    for (size_t i = 0; i < keys->count; i += 2) {
        if (bergy_bytes_equal(keys->items[i].value.bytes, bergy_bytes_of(key.name)))
            return bergy_key_parse(out, self->arena, key.type,
                                   cell_text(self->scratch, &keys->items[i + 1]), err);
    }
    return bergy_fail(err, BERGY_CORRUPT, "DuckDB did not report its value");
}

static bergy_status read_report(writer *self, const bergy_rows *report, bergy_error *err)
{
    const bergy_spec *spec = self->target->spec;
    const bergy_value *given = self->target->partition;
    bergy_cell path = bergy_rows_cell(self->scratch, report, REPORT_PATH);
    bergy_cell keys = bergy_rows_cell(self->scratch, report, REPORT_KEYS);
    bergy_value *partition = BERGY_NEW_ARRAY(self->arena, bergy_value, spec->field_count);
    for (size_t i = 0; i < spec->field_count; i++) {
        if (given)
            partition[i] =
                bergy_value_copy(self->arena, self->partition_type->fields[i].type, &given[i]);
        else if (read_key(&partition[i], self, i, &keys, err) != BERGY_OK)
            return bergy_wrap(err, "partition field \"%s\"", spec->fields[i].name);
    }
    BERGY_PUSH(self->scratch, &self->staged,
               (staged_file){cell_text(self->scratch, &path), partition});
    return BERGY_OK;
}

static bergy_status run_copy(writer *self, bergy_error *err)
{
    const char *sql = bergy_quote_text(self->scratch, "COPY (%s) TO %L (%s)", self->copy.query,
                                       self->folder, self->copy.options);
    bergy_rows *report;
    BERGY_TRY(bergy_engine_query(&report, self->engine, sql, err));
    bool found;
    bergy_status status;
    while ((status = bergy_rows_next(&found, report, err)) == BERGY_OK && found) {
        status = read_report(self, report, err);
        if (status != BERGY_OK)
            break;
    }
    bergy_rows_free(report);
    return status;
}

static bergy_status stage_files(writer *self, bergy_error *err)
{
    const bergy_write_target *target = self->target;
    const char *name = bergy_text_format(self->scratch, "staging-%s", self->id);
    const char *location = bergy_layout_data_file(self->scratch, target->metadata, "", name);
    BERGY_TRY(bergy_key_define(self->engine, err));
    /*
     * Each time that DuckDB flushes sorted partitions, it starts new files for them all. Without a
     * limit, it sorts once, on disk if need be. The setting stays until the next write sets it.
     */
    BERGY_TRY(bergy_engine_execute(self->engine,
                                   self->copy.sorts_partitions
                                       ? "SET partitioned_write_flush_threshold = 1000000000000000"
                                       : "RESET partitioned_write_flush_threshold",
                                   err));
    BERGY_TRY(bergy_io_stage(&self->folder, target->io, self->scratch, location, err));
    return run_copy(self, err);
}

typedef struct file_scan {
    const writer *self;
    bergy_arena *arena;
    const char *path;
} file_scan;

/* DuckDB records no bounds beside a NaN, nor for long text that is not ASCII. */
static bergy_status find_range(bergy_value *min, bergy_value *max, const bergy_field *field,
                               void *context, bergy_error *err)
{
    const file_scan *scan = context;
    bergy_type_kind kind = field->type->kind;
    bergy_buffer sql = {.arena = scan->arena};
    bergy_quote(&sql, "SELECT min(v), max(v) FROM (SELECT %s AS v FROM read_parquet(",
                bergy_copy_stored_field(scan->arena, &scan->self->copy, field->id));
    bergy_quote_path(&sql, scan->path);
    bergy_quote(&sql, ", hive_partitioning = false, can_have_nan = true))");
    if (kind == BERGY_TYPE_FLOAT || kind == BERGY_TYPE_DOUBLE)
        bergy_quote(&sql, " WHERE NOT isnan(v)");
    bergy_rows *rows;
    BERGY_TRY(bergy_engine_query(&rows, scan->self->engine, bergy_buffer_text(&sql), err));
    bool found;
    bergy_status status = bergy_rows_next(&found, rows, err);
    if (status == BERGY_OK && found) {
        *min = bergy_rows_cell(scan->arena, rows, 0).value;
        *max = bergy_rows_cell(scan->arena, rows, 1).value;
    }
    bergy_rows_free(rows);
    return status;
}

static bergy_status describe_file(bergy_data_file *file, file_scan *scan, bergy_error *err)
{
    bergy_bytes bytes;
    BERGY_TRY(bergy_footer_read(&bytes, &file->size_bytes, scan->arena, bergy_io_local(),
                                scan->path, err));
    bergy_parquet_footer footer;
    BERGY_TRY(bergy_parquet_footer_decode(&footer, scan->arena, bytes, err));
    return bergy_metrics_describe(file, scan->self->arena, scan->self->metrics, &footer,
                                  &(bergy_range_finder){find_range, scan}, err);
}

static bergy_status prepare_file(const writer *self, bergy_arena *scratch, size_t index,
                                 bergy_error *err)
{
    const bergy_write_target *target = self->target;
    staged_file *staged = &self->staged.items[index];
    bool is_data = target->content == BERGY_CONTENT_DATA;
    bergy_data_file file = bergy_data_file_blank();
    BERGY_TRY(bergy_engine_check_interrupt(self->engine, err));
    BERGY_TRY(describe_file(&file, &(file_scan){self, scratch, staged->path}, err));
    if (file.record_count == 0)
        return BERGY_OK;
    file.content = target->content;
    file.spec_id = target->spec->id;
    file.partition = staged->partition;
    file.partition_count = target->spec->field_count;
    if (is_data)
        file.sort_order_id = target->sort_order ? target->sort_order->id : 0;

    const char *folder =
        bergy_layout_partition_path(scratch, target->spec, self->partition_type, file.partition);
    const char *name = bergy_text_format(scratch, "%s-%05zu%s.parquet", self->id, index,
                                         is_data ? "" : "-deletes");
    if (target->copy_name)
        name = bergy_text_format(scratch, "%s-%s.copy.parquet", target->copy_name, self->id);
    file.path = bergy_text_copy(self->arena,
                                bergy_layout_data_file(scratch, target->metadata, folder, name));
    staged->file = file;
    return BERGY_OK;
}

static bergy_status publish_file(size_t index, size_t thread, void *context, bergy_error *err)
{
    (void)thread;
    const writer *self = context;
    staged_file *staged = &self->staged.items[index];
    if (!staged->file.path)
        return BERGY_OK;
    BERGY_TRY(bergy_engine_check_interrupt(self->engine, err));
    BERGY_TRY(bergy_io_publish(self->target->io, staged->path, staged->file.path, err));
    staged->is_published = true;
    return BERGY_OK;
}

/* Even after a failure, `out` has each file that was published. */
static bergy_status publish_files(bergy_data_files *out, writer *self, bergy_error *err)
{
    bool is_remote = bergy_location_scheme(self->target->metadata->location) != BERGY_SCHEME_OTHER;
    bergy_status status = bergy_parallel_run(self->staged.count, is_remote ? UPLOADS_AT_ONCE : 1,
                                             publish_file, self, err);
    for (size_t i = 0; i < self->staged.count; i++) {
        if (self->staged.items[i].is_published)
            BERGY_PUSH(self->arena, out, self->staged.items[i].file);
    }
    return status;
}

/* Readers match a position delete file to its data file by the bounds of the whole path. */
static const bergy_json *metrics_properties(const writer *self)
{
    if (self->target->content != BERGY_CONTENT_POSITION_DELETES)
        return self->target->metadata->properties;
    bergy_json *properties = bergy_json_object(self->scratch);
    bergy_json_set_string(properties, "write.metadata.metrics.default", "full");
    return properties;
}

static bergy_status write_files(bergy_data_files *out, writer *self, const bergy_source *source,
                                bergy_error *err)
{
    const bergy_write_target *target = self->target;
    const char *rows;
    self->id = bergy_random_uuid(self->scratch);
    self->partition_type = bergy_partition_type_of(self->scratch, target->metadata, target->spec);
    BERGY_TRY(bergy_metrics_new(&self->metrics, self->scratch, target->columns, target->sort_order,
                                metrics_properties(self), err));
    BERGY_TRY(bergy_source_sql(&rows, self->scratch, self->engine, source, target->columns, err));
    BERGY_TRY(bergy_copy_plan(&self->copy, self->scratch, target, rows, err));
    BERGY_TRY(stage_files(self, err));
    for (size_t i = 0; i < self->staged.count; i++) {
        bergy_arena scratch;
        bergy_arena_init(&scratch);
        bergy_status status = prepare_file(self, &scratch, i, err);
        bergy_arena_release(&scratch);
        BERGY_TRY(status);
    }
    return publish_files(out, self, err);
}

/* It holds only files, or is the one file of a copy. */
static void remove_folder(const char *path)
{
    DIR *folder = opendir(path);
    if (!folder) {
        unlink(path);
        return;
    }
    for (const struct dirent *entry; (entry = readdir(folder));)
        unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
    rmdir(path);
}

bergy_status bergy_engine_write(bergy_data_files *out, bergy_arena *arena, bergy_engine *engine,
                                const bergy_write_target *target, const bergy_source *source,
                                bergy_error *err)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    writer self = {arena, &scratch, engine, target};
    size_t first = out->count;
    bergy_status status = write_files(out, &self, source, err);
    if (self.folder)
        remove_folder(self.folder);
    bergy_error ignored;
    while (status != BERGY_OK && out->count > first)
        bergy_io_remove(target->io, out->items[--out->count].path, &ignored);
    bergy_arena_release(&scratch);
    return status;
}
