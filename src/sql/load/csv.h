/* The records of a CSV file whose separator is known. */
#ifndef BERGY_SQL_LOAD_CSV_H
#define BERGY_SQL_LOAD_CSV_H

#include "sql/load/options.h"
#include "sql/load/record.h"

typedef struct bergy_csv {
    bergy_window *window;
    const bergy_load_options *options;
    uint8_t separator;
    uint8_t quote;
    bool stops[256];    /* The bytes that may end a bare cell. */
    unsigned line_ends; /* A bit for each kind seen. */
    bool is_irregular;  /* Something so far was not as RFC 4180 has it, or was left out. */
    size_t longest_record;
} bergy_csv;

void bergy_csv_init(bergy_csv *csv, bergy_window *window, uint8_t separator,
                    const bergy_load_options *options);

/**
 * The next record that the options do not skip, with bare cells trimmed. Errors begin with the
 * line and column. `record` must be zeroed at first, and grows in the window's arena.
 */
bergy_status bergy_csv_next(bergy_record *record, bergy_csv *csv, bergy_error *err);

/** Whether the options leave out one of these lines. */
bool bergy_csv_skips_any(const bergy_csv *csv, bergy_line_range lines);
/** Add what `other` saw in another part of the file. */
void bergy_csv_merge(bergy_csv *csv, const bergy_csv *other);

#endif
