/* Finding the separator and the header of a CSV file, from its first rows. */
#ifndef BERGY_SQL_LOAD_LAYOUT_H
#define BERGY_SQL_LOAD_LAYOUT_H

#include "sql/load/csv.h"

typedef struct bergy_csv_layout {
    uint8_t separator;
    int64_t first_line; /* Of the header, or of the first row if there is no header. */
    bool has_title;     /* Text above that line was left out, though no option said so. */
} bergy_csv_layout;

/** Takes nothing from `window`, which must be at the start of the file. */
bergy_status bergy_csv_find_layout(bergy_csv_layout *out, bergy_window *window,
                                   const bergy_load_options *options, bergy_error *err);

#endif
