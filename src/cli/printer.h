/* The formats that rows are printed in. */
#ifndef BERGY_CLI_PRINTER_H
#define BERGY_CLI_PRINTER_H

#include "engine/rows.h"

typedef struct bergy_printer {
    bergy_arena *arena;
    const bergy_rows *rows;
    bergy_columns columns;
    int64_t count;     /* The rows before the current one. */
    bergy_buffer text; /* What is ready to be written. */
    bergy_buffer cell; /* Scratch. */
    bool for_spreadsheet;
    void *state; /* The format's own. */
} bergy_printer;

typedef struct bergy_row_format {
    const char *name;
    void (*begin)(bergy_printer *printer);
    void (*row)(bergy_printer *printer);
    void (*end)(bergy_printer *printer); /* Or NULL. Never called after a failure. */
} bergy_row_format;

extern const bergy_row_format bergy_row_format_table;
extern const bergy_row_format bergy_row_format_csv;
extern const bergy_row_format bergy_row_format_json;
extern const bergy_row_format bergy_row_format_jsonl;

#endif
