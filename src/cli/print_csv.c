/* Rows as CSV with a header. A null is an empty field, and an empty string is two quotes. */
#include <string.h>

#include "cli/printer.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

static bool is_one_of(uint8_t byte, const char *set)
{
    return byte != 0 && strchr(set, byte);
}

static bool needs_quotes(bergy_bytes text)
{
    /* Some readers take a semicolon or a tab for the separator, and would start a cell there. */
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] <= ';' && is_one_of(text.data[i], ",;\t\"\r\n"))
            return true;
    }
    return text.size == 0 || text.data[0] == ' ' || text.data[text.size - 1] == ' ';
}

static bool looks_like_formula(bergy_bytes text)
{
    size_t at = 0;
    while (at < text.size && is_one_of(text.data[at], " \t\r\n"))
        at++;
    return at < text.size && is_one_of(text.data[at], "=+-@");
}

static void print_field(bergy_printer *printer, bergy_bytes text, bool is_number)
{
    bergy_buffer *out = &printer->text;
    bool is_guarded = printer->for_spreadsheet && !is_number && looks_like_formula(text);
    if (!is_guarded && !needs_quotes(text)) {
        bergy_buffer_append(out, text.data, text.size);
        return;
    }
    bergy_buffer_print(out, is_guarded ? "\"'" : "\"");
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '"')
            bergy_buffer_put(out, '"');
        bergy_buffer_put(out, text.data[i]);
    }
    bergy_buffer_put(out, '"');
}

static void end_field(bergy_printer *printer, size_t column)
{
    bergy_buffer_put(&printer->text, column + 1 < printer->columns.count ? ',' : '\n');
}

static void print_header(bergy_printer *printer)
{
    if (printer->for_spreadsheet)
        bergy_buffer_print(&printer->text, BYTE_ORDER_MARK);
    for (size_t i = 0; i < printer->columns.count; i++) {
        print_field(printer, bergy_bytes_of(printer->columns.items[i].name), false);
        end_field(printer, i);
    }
}

static void print_record(bergy_printer *printer)
{
    for (size_t i = 0; i < printer->columns.count; i++) {
        if (!bergy_rows_is_null(printer->rows, i)) {
            printer->cell.size = 0;
            bergy_rows_print_text(&printer->cell, printer->rows, i);
            print_field(printer, bergy_buffer_bytes(&printer->cell),
                        printer->columns.items[i].is_number);
        }
        end_field(printer, i);
    }
}

const bergy_row_format bergy_row_format_csv = {"csv", print_header, print_record, NULL};
