#include "cli/output.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/printer.h"
#include "cli/terminal.h"
#include "cli/watch.h"

enum {
    WRITE_SIZE = 64 * 1024
};

/* As after `bergy ... | head`, which deserves no message. */
static bool reader_has_left;

static const bergy_row_format *format_of(const bergy_call *call)
{
    static const bergy_row_format *const formats[] = {
        &bergy_row_format_table,
        &bergy_row_format_csv,
        &bergy_row_format_json,
        &bergy_row_format_jsonl,
    };
    const char *name = bergy_call_value(call, "format");
    for (size_t i = 0; i < BERGY_COUNT(formats); i++) {
        if (!name || bergy_text_equal_folded(name, formats[i]->name))
            return formats[i];
    }
    return NULL;
}

bergy_status bergy_output_check_options(const bergy_call *call, bergy_error *err)
{
    if (!format_of(call))
        return bergy_fail(err, BERGY_INVALID,
                          "unknown format \"%s\": use table, csv, json or jsonl",
                          bergy_call_value(call, "format"));
    if (bergy_call_has(call, "spreadsheet") && format_of(call) != &bergy_row_format_csv)
        return bergy_fail(err, BERGY_INVALID, "option --spreadsheet needs --format csv");
    return BERGY_OK;
}

bergy_status bergy_output_write(bergy_bytes bytes, bergy_error *err)
{
    if (bytes.size == 0)
        return BERGY_OK;
    if (isatty(STDOUT_FILENO))
        bergy_watch_hide();
    if (fwrite(bytes.data, 1, bytes.size, stdout) == bytes.size && fflush(stdout) == 0)
        return BERGY_OK;
    reader_has_left = errno == EPIPE;
    return bergy_fail(err, BERGY_IO, "cannot write to standard output: %s", strerror(errno));
}

static bergy_status flush(bergy_printer *printer, bergy_error *err)
{
    BERGY_TRY(bergy_output_write(bergy_buffer_bytes(&printer->text), err));
    printer->text.size = 0;
    return BERGY_OK;
}

static bergy_status print_rows(bergy_printer *printer, const bergy_row_format *format,
                               bergy_rows *rows, bergy_error *err)
{
    format->begin(printer);
    for (;; printer->count++) {
        bool found;
        BERGY_TRY(bergy_rows_next(&found, rows, err));
        if (!found)
            break;
        format->row(printer);
        if (printer->text.size >= WRITE_SIZE)
            BERGY_TRY(flush(printer, err));
    }
    if (format->end)
        format->end(printer);
    return flush(printer, err);
}

bergy_status bergy_output_rows(int64_t *count, const bergy_call *call, bergy_rows *rows,
                               bergy_error *err)
{
    bergy_arena arena;
    bergy_arena_init(&arena);
    bergy_printer printer = {
        .arena = &arena,
        .rows = rows,
        .columns = bergy_rows_columns(rows),
        .text.arena = &arena,
        .cell.arena = &arena,
        .for_spreadsheet = bergy_call_has(call, "spreadsheet"),
    };
    bergy_status status = print_rows(&printer, format_of(call), rows, err);
    if (count)
        *count = printer.count;
    bergy_arena_release(&arena);
    return status;
}

bergy_status bergy_output_result(int64_t *count, const bergy_call *call, bergy_result result,
                                 bergy_error *err)
{
    if (result.rows)
        BERGY_TRY(bergy_output_rows(count, call, result.rows, err));
    if (result.message)
        bergy_output_status("%s", result.message);
    return BERGY_OK;
}

void bergy_output_status(const char *format, ...)
{
    bergy_arena arena;
    bergy_arena_init(&arena);
    bergy_buffer raw = {.arena = &arena};
    bergy_buffer line = {.arena = &arena};

    va_list args;
    va_start(args, format);
    bergy_buffer_vprintf(&raw, format, args);
    va_end(args);
    bergy_terminal_escape(&line, bergy_buffer_bytes(&raw));
    bergy_watch_hide();
    fprintf(stderr, "%s\n", bergy_buffer_text(&line));
    bergy_arena_release(&arena);
}

void bergy_output_error(const bergy_error *err)
{
    if (!reader_has_left)
        bergy_output_status("error: %s", err->message);
}
