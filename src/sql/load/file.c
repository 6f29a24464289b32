#include "sql/load/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "engine/quote.h"
#include "sql/load/survey.h"

enum {
    COPY_SIZE = 1 << 16
};

void bergy_load_file_note(const bergy_load_file *file, bergy_arena *arena, const char *format, ...)
{
    bergy_buffer note = {.arena = arena};
    va_list args;

    bergy_buffer_printf(&note, "%s: ", file->name);
    va_start(args, format);
    bergy_buffer_vprintf(&note, format, args);
    va_end(args);
    BERGY_PUSH(arena, file->notes, bergy_buffer_text(&note));
}

static void remove_file(void *path)
{
    (void)unlink(path);
}

bergy_status bergy_scratch_open(FILE **out, const char **path, bergy_arena *arena, bergy_error *err)
{
    const char *chosen = getenv("TMPDIR");
    const char *folder = chosen && *chosen ? chosen : "/var/tmp";
    char *name = bergy_text_format(arena, "%s/bergy-load-XXXXXX", folder);
    int descriptor = mkostemp(name, O_CLOEXEC);

    if (descriptor >= 0)
        bergy_arena_defer(arena, remove_file, name);
    *path = name;
    *out = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!*out)
        return bergy_fail(err, BERGY_IO, "cannot make a temporary file in \"%s\": %s", folder,
                          strerror(errno));
    return BERGY_OK;
}

bergy_status bergy_scratch_close(FILE *scratch, bergy_status status, bergy_error *err)
{
    bool has_failed = ferror(scratch);

    if ((fclose(scratch) != 0 || has_failed) && status == BERGY_OK)
        return bergy_fail(err, BERGY_IO, "cannot write a temporary file; $TMPDIR needs room");
    return status;
}

/* A pipe can be read only once. */
static bergy_status spool(bergy_load_file *file, FILE *stream, bergy_statement *statement,
                          bergy_error *err)
{
    char *block = bergy_arena_alloc(statement->arena, COPY_SIZE, 1);
    bergy_status status = BERGY_OK;
    FILE *copy;

    BERGY_TRY(bergy_scratch_open(&copy, &file->path, statement->arena, err));
    while (status == BERGY_OK && !feof(stream) && !ferror(copy)) {
        (void)fwrite(block, 1, fread(block, 1, COPY_SIZE, stream), copy);
        status = bergy_statement_check_cancelled(statement, err);
        if (status == BERGY_OK && ferror(stream))
            status = bergy_fail(err, BERGY_IO, "%s", strerror(errno));
    }
    return bergy_scratch_close(copy, status, err);
}

static bergy_status locate(bergy_load_file *file, bergy_statement *statement, bergy_error *err)
{
    struct stat about;

    if (strcmp(file->name, "-") == 0)
        return spool(file, stdin, statement, err);
    if (stat(file->name, &about) != 0)
        return bergy_fail(err, errno == ENOENT ? BERGY_NOT_FOUND : BERGY_IO, "%s", strerror(errno));
    if (S_ISDIR(about.st_mode))
        return bergy_fail(err, BERGY_INVALID, "this is a folder; name the files in it");
    if (S_ISREG(about.st_mode)) {
        char *path = realpath(file->name, NULL);
        file->path = bergy_text_copy(statement->arena, path);
        free(path);
        return file->path ? BERGY_OK : bergy_fail(err, BERGY_IO, "%s", strerror(errno));
    }
    FILE *stream = fopen(file->name, "re");
    if (!stream)
        return bergy_fail(err, BERGY_IO, "%s", strerror(errno));
    bergy_status status = spool(file, stream, statement, err);
    (void)fclose(stream);
    return status;
}

static bool is_parquet(const bergy_load_file *file)
{
    char magic[4];

    if (file->options->format != BERGY_LOAD_DETECT)
        return file->options->format == BERGY_LOAD_PARQUET;
    FILE *stream = fopen(file->path, "re");
    if (!stream)
        return false;
    bool found = fread(magic, sizeof magic, 1, stream) == 1 && memcmp(magic, "PAR1", 4) == 0;
    (void)fclose(stream);
    return found;
}

static bergy_status survey_parquet(bergy_load_file *file, bergy_statement *statement,
                                   bergy_error *err)
{
    bergy_arena *arena = statement->arena;
    bergy_buffer sql = {.arena = arena};
    bergy_engine *engine;
    bergy_columns stored = {0};

    bergy_quote(&sql, "FROM read_parquet(");
    bergy_quote_path(&sql, file->path);
    bergy_quote(&sql, ", hive_partitioning = false)");
    BERGY_TRY(bergy_statement_engine(&engine, statement, err));
    BERGY_TRY(bergy_engine_describe(&stored, arena, engine, bergy_buffer_text(&sql), err));
    for (size_t i = 0; i < stored.count; i++)
        BERGY_PUSH(arena, &file->columns,
                   (bergy_load_column){.name = stored.items[i].name, .stored = stored.items[i]});
    return BERGY_OK;
}

bergy_status bergy_load_file_visit(const bergy_load_file *file, bergy_statement *statement,
                                   const bergy_visitor *visitor, void *context, bergy_error *err)
{
    bergy_arena scratch;
    bergy_input input;

    bergy_arena_init(&scratch);
    bergy_status status = bergy_input_open(&input, &scratch, file->path, file->name,
                                           bergy_shape_new(&scratch), file->options, err);
    if (status == BERGY_OK)
        status = bergy_input_visit(&input, statement, visitor, context, err);
    bergy_arena_release(&scratch);
    return status;
}

static bergy_status survey_text(bergy_load_file *file, bergy_arena *scratch,
                                bergy_statement *statement, bergy_error *err)
{
    bergy_arena *arena = statement->arena;
    bergy_survey survey = {file->options, arena};
    bergy_input input;

    BERGY_TRY(bergy_input_open(&input, scratch, file->path, file->name, bergy_shape_new(arena),
                               file->options, err));
    BERGY_TRY(bergy_survey_rows(&survey, &input, statement, err));

    bergy_strings names = bergy_input_names(arena, &input);
    for (size_t i = 0; i < names.count; i++) {
        bergy_load_column column = {.name = names.items[i]};
        if (i < survey.profiles.count)
            column.profile = survey.profiles.items[i];
        if (input.shape)
            column.shape = input.shape->members.entries.items[i].value;
        BERGY_PUSH(arena, &file->columns, column);
    }
    file->row_count = survey.row_count;
    file->shape = input.shape;
    file->separator = input.layout.separator;
    file->is_regular = bergy_input_is_regular(&input);
    file->longest_record = input.csv.longest_record;
    if (input.layout.has_title)
        bergy_load_file_note(file, arena,
                             "left out the text above line %" PRId64 " (see --header-line)",
                             input.layout.first_line);
    if (survey.total_line && !file->shape)
        bergy_load_file_note(file, arena,
                             "line %" PRId64
                             " looks like a total, and was loaded as a row (see --skip-lines)",
                             survey.total_line);
    if (bergy_source_is_guessed(input.window.source))
        bergy_load_file_note(file, arena, "read as Windows-1252 (see --encoding)");
    return BERGY_OK;
}

bergy_status bergy_load_file_survey(bergy_load_file *file, bergy_statement *statement,
                                    bergy_error *err)
{
    bergy_arena scratch;

    BERGY_TRY(locate(file, statement, err));
    file->is_parquet = is_parquet(file);
    if (file->is_parquet)
        return survey_parquet(file, statement, err);
    bergy_arena_init(&scratch);
    bergy_status status = survey_text(file, &scratch, statement, err);
    bergy_arena_release(&scratch);
    return status;
}
