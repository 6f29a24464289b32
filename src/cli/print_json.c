/* Rows as JSON objects: in one array, or one to a line. */
#include "cli/printer.h"

/* Each column's `"name":`, printed once. */
static void prepare_keys(bergy_printer *printer)
{
    bergy_buffer *keys = BERGY_NEW_ARRAY(printer->arena, bergy_buffer, printer->columns.count);
    for (size_t i = 0; i < printer->columns.count; i++) {
        keys[i].arena = printer->arena;
        bergy_buffer_print(&keys[i], i > 0 ? "," : "");
        bergy_json_print_string(&keys[i], bergy_bytes_of(printer->columns.items[i].name));
        bergy_buffer_put(&keys[i], ':');
    }
    printer->state = keys;
}

static void print_object(bergy_printer *printer)
{
    const bergy_buffer *keys = printer->state;
    bergy_buffer_put(&printer->text, '{');
    for (size_t i = 0; i < printer->columns.count; i++) {
        bergy_buffer_append(&printer->text, keys[i].data, keys[i].size);
        bergy_rows_print_json(&printer->text, printer->rows, i);
    }
    bergy_buffer_put(&printer->text, '}');
}

static void print_line(bergy_printer *printer)
{
    print_object(printer);
    bergy_buffer_put(&printer->text, '\n');
}

static void print_item(bergy_printer *printer)
{
    bergy_buffer_print(&printer->text, printer->count == 0 ? "[\n" : ",\n");
    print_object(printer);
}

static void close_array(bergy_printer *printer)
{
    bergy_buffer_print(&printer->text, printer->count == 0 ? "[]\n" : "\n]\n");
}

const bergy_row_format bergy_row_format_json = {"json", prepare_keys, print_item, close_array};
const bergy_row_format bergy_row_format_jsonl = {"jsonl", prepare_keys, print_line, NULL};
