/* bergy sql */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/lake.h"
#include "cli/script.h"
#include "cli/shell.h"

enum {
    READ_SIZE = 64 * 1024,
    SCRIPT_SIZE_MAX = 1 << 30,
};

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

typedef struct source {
    const char *path; /* NULL unless it is a file. */
    const char *text;
} source;

typedef BERGY_VECTOR(source) sources;

static bergy_status read_text(const char **out, bergy_arena *arena, FILE *file, bergy_error *err)
{
    bergy_buffer text = {.arena = arena};
    while (!feof(file)) {
        uint8_t *room = bergy_buffer_reserve(&text, READ_SIZE);
        size_t size = fread(room, 1, READ_SIZE, file);
        if (ferror(file))
            return bergy_fail(err, BERGY_IO, "%s", strerror(errno));
        if (memchr(room, 0, size))
            return bergy_fail(err, BERGY_INVALID, "it holds a zero byte; save it as UTF-8");
        text.size += size;
        if (text.size > SCRIPT_SIZE_MAX)
            return bergy_fail(err, BERGY_LIMIT, "a script may be at most 1 GiB");
    }
    *out = bergy_buffer_text(&text);
    if (bergy_text_starts_with(*out, BYTE_ORDER_MARK))
        *out += strlen(BYTE_ORDER_MARK);
    return BERGY_OK;
}

static bergy_status read_source(source *out, bergy_arena *arena, const char *path, bergy_error *err)
{
    out->path = bergy_text_equal(path, "-") ? NULL : path;
    FILE *file = out->path ? fopen(path, "rbe") : stdin;
    if (!file)
        return bergy_fail(err, BERGY_IO, "cannot open \"%s\": %s", path, strerror(errno));

    bergy_status status = read_text(&out->text, arena, file, err);
    if (out->path)
        fclose(file);
    if (status != BERGY_OK)
        return bergy_wrap(err, "reading \"%s\"", out->path ? path : "standard input");
    return BERGY_OK;
}

/* All are read first, so that a misspelt path stops the call before it changes anything. */
static bergy_status read_sources(sources *out, const bergy_call *call, bergy_error *err)
{
    bergy_strings paths = bergy_call_values(call, "file");
    if (paths.count == 0 && call->operands.count == 0)
        BERGY_PUSH(call->arena, &paths, "-");
    for (size_t i = 0; i < paths.count; i++) {
        source file;
        BERGY_TRY(read_source(&file, call->arena, paths.items[i], err));
        BERGY_PUSH(call->arena, out, file);
    }
    if (call->operands.count > 0)
        BERGY_PUSH(call->arena, out, (source){.text = call->operands.items[0]});
    return BERGY_OK;
}

static bergy_status run_sql(bergy_call *call, bergy_error *err)
{
    bergy_session *session;
    sources scripts = {0};
    bool is_shell =
        call->operands.count == 0 && !bergy_call_has(call, "file") && isatty(STDIN_FILENO);

    if (!is_shell)
        BERGY_TRY(read_sources(&scripts, call, err));
    BERGY_TRY(bergy_call_session(&session, call, err));
    if (is_shell)
        return bergy_shell_run(call, session, err);

    for (size_t i = 0; i < scripts.count; i++) {
        source script = scripts.items[i];
        bool is_timed = bergy_call_has(call, "timing");
        if (bergy_call_script(call, session, script.text, is_timed, err) != BERGY_OK)
            return script.path ? bergy_wrap(err, "%s", script.path) : bergy_failure(err);
    }
    if (bergy_session_in_transaction(session))
        return bergy_fail(err, BERGY_INVALID, "the transaction has no COMMIT, and was rolled back");
    return BERGY_OK;
}

static const bergy_option OPTIONS[] = {
    {"file", "FILE", "run this file first; may be repeated, and - is standard input", 'f'},
    {"timing", NULL, "tell how long each statement took, as the shell does"},
    {NULL},
};

const bergy_command bergy_command_sql = {
    .name = "sql",
    .operands = "[SQL]",
    .summary = "run statements: these, a file's or standard input's; a shell on a terminal",
    .max_operands = 1,
    .options = OPTIONS,
    .run = run_sql,
    .takes_user = true,
};
