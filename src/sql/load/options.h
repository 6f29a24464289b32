/* How to load files. Zeroed, the options detect everything. docs/load.md explains each. */
#ifndef BERGY_SQL_LOAD_OPTIONS_H
#define BERGY_SQL_LOAD_OPTIONS_H

#include "base/text.h"

typedef enum bergy_load_format {
    BERGY_LOAD_DETECT,
    BERGY_LOAD_CSV,
    BERGY_LOAD_JSON,
    BERGY_LOAD_PARQUET,
} bergy_load_format;

typedef enum bergy_date_order {
    BERGY_DATE_ORDER_DETECT,
    BERGY_DATE_ORDER_DMY,
    BERGY_DATE_ORDER_MDY,
    BERGY_DATE_ORDER_YMD,
} bergy_date_order;

/** Both ends are included. */
typedef struct bergy_line_range {
    int64_t first;
    int64_t last;
} bergy_line_range;

/** As a separator or a quote: there is none. No UTF-8 text holds this byte. */
enum {
    BERGY_LOAD_NO_CHARACTER = 0xFF
};

typedef struct bergy_load_options {
    bergy_load_format format;
    const char *encoding;

    uint8_t separator;
    uint8_t quote;
    bool backslash_escapes;
    int64_t header_line;
    bool no_header;
    BERGY_VECTOR(bergy_line_range) skipped_lines;
    bool fill_short_rows;
    bool keep_spaces;

    bergy_strings nulls; /* If there are any, they replace the usual words for a missing value. */
    uint8_t decimal_mark;
    bergy_date_order date_order;
    int first_year; /* Of the hundred that two digits can mean. */

    bergy_strings types; /* Each is "COLUMN=TYPE". */
    bergy_strings ignored_columns;
    bool add_columns;
    const char *partition_by; /* As between the parentheses of PARTITIONED BY. */
    bergy_strings properties; /* Each is "KEY=VALUE". */
} bergy_load_options;

#endif
