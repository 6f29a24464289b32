/*
 * Rows in aligned columns. They are measured and printed in batches, so a result of any size
 * streams; a later batch may widen a column.
 */
#include <string.h>

#include "cli/printer.h"
#include "cli/terminal.h"

enum {
    BATCH_ROWS = 2000,
    BATCH_BYTES = 4 << 20,
    WIDTH_MAX = 200, /* A longer cell is printed whole, but the others are not padded to it. */
};

typedef struct grid {
    size_t *widths;
    const char **lines; /* For each column, what is left to print of the current row. */
    bergy_buffer cells; /* The batch, header first, with a zero byte after each cell. */
    bool has_header;
} grid;

static bergy_bytes first_line(const char *text)
{
    return (bergy_bytes){(const uint8_t *)text, strcspn(text, "\n")};
}

/* NULL after the last line. */
static const char *next_line(const char *text)
{
    const char *end = text ? strchr(text, '\n') : NULL;
    return end ? end + 1 : NULL;
}

static void add_cell(grid *table, size_t column, bergy_bytes text)
{
    size_t start = table->cells.size;
    bergy_terminal_escape(&table->cells, text);
    bergy_buffer_put(&table->cells, 0);

    for (const char *line = (char *)table->cells.data + start; line; line = next_line(line)) {
        size_t width = bergy_terminal_width(first_line(line));
        if (width > table->widths[column])
            table->widths[column] = width < WIDTH_MAX ? width : WIDTH_MAX;
    }
}

static void repeat(bergy_buffer *out, char byte, size_t count)
{
    memset(bergy_buffer_reserve(out, count), byte, count);
    out->size += count;
}

static void print_cell(bergy_printer *printer, size_t column, bergy_bytes line)
{
    const grid *table = printer->state;
    size_t width = bergy_terminal_width(line);
    size_t padding = width < table->widths[column] ? table->widths[column] - width : 0;
    bool is_number = printer->columns.items[column].is_number;

    repeat(&printer->text, ' ', is_number ? padding : 0);
    bergy_buffer_append(&printer->text, line.data, line.size);
    if (column + 1 == printer->columns.count) {
        bergy_buffer_put(&printer->text, '\n');
        return;
    }
    repeat(&printer->text, ' ', is_number ? 0 : padding);
    bergy_buffer_print(&printer->text, " | ");
}

/* Returns where the next row starts. */
static const char *print_row(bergy_printer *printer, const char *cells)
{
    grid *table = printer->state;
    for (size_t i = 0; i < printer->columns.count; i++) {
        table->lines[i] = cells;
        cells += strlen(cells) + 1;
    }
    for (bool has_more = true; has_more;) {
        has_more = false;
        for (size_t i = 0; i < printer->columns.count; i++) {
            print_cell(printer, i, first_line(table->lines[i] ? table->lines[i] : ""));
            table->lines[i] = next_line(table->lines[i]);
            has_more |= table->lines[i] != NULL;
        }
    }
    return cells;
}

static void print_rule(bergy_printer *printer)
{
    const grid *table = printer->state;
    for (size_t i = 0; i < printer->columns.count; i++) {
        repeat(&printer->text, '-', table->widths[i]);
        bergy_buffer_print(&printer->text, i + 1 < printer->columns.count ? "-+-" : "\n");
    }
}

static void print_batch(bergy_printer *printer)
{
    grid *table = printer->state;
    const char *cells = bergy_buffer_text(&table->cells);
    for (const char *end = cells + table->cells.size; cells < end;) {
        cells = print_row(printer, cells);
        if (!table->has_header)
            print_rule(printer);
        table->has_header = true;
    }
    table->cells.size = 0;
}

static void add_header(bergy_printer *printer)
{
    grid *table = BERGY_NEW(printer->arena, grid);
    table->widths = BERGY_NEW_ARRAY(printer->arena, size_t, printer->columns.count);
    table->lines = BERGY_NEW_ARRAY(printer->arena, const char *, printer->columns.count);
    table->cells.arena = printer->arena;
    printer->state = table;
    for (size_t i = 0; i < printer->columns.count; i++)
        add_cell(table, i, bergy_bytes_of(printer->columns.items[i].name));
}

static void add_row(bergy_printer *printer)
{
    grid *table = printer->state;
    for (size_t i = 0; i < printer->columns.count; i++) {
        printer->cell.size = 0;
        if (bergy_rows_is_null(printer->rows, i))
            bergy_buffer_print(&printer->cell, "NULL");
        else
            bergy_rows_print_text(&printer->cell, printer->rows, i);
        add_cell(table, i, bergy_buffer_bytes(&printer->cell));
    }
    if ((printer->count + 1) % BATCH_ROWS == 0 || table->cells.size > BATCH_BYTES)
        print_batch(printer);
}

const bergy_row_format bergy_row_format_table = {"table", add_header, add_row, print_batch};
