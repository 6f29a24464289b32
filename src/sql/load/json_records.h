/*
 * The records of a JSON file: an array of objects, or objects one after another.
 *
 * base/json.h would need the whole file in memory, and would round long numbers.
 */
#ifndef BERGY_SQL_LOAD_JSON_RECORDS_H
#define BERGY_SQL_LOAD_JSON_RECORDS_H

#include "sql/load/record.h"
#include "sql/load/shape.h"

typedef struct bergy_json_records {
    bergy_window *window;
    bergy_shape *shape; /* Its members are the columns so far. */
    bergy_buffer key;
    int64_t object_count;
    int64_t column; /* How many characters of the window's line are behind it. */
    char expected;  /* Between records: '[' after an array's start, ',' in an array, or 0. */
} bergy_json_records;

void bergy_json_records_init(bergy_json_records *records, bergy_window *window, bergy_shape *shape);

/** It has a cell for each column so far. Errors begin with the line and column. */
bergy_status bergy_json_records_next(bergy_record *record, bergy_json_records *records,
                                     bergy_error *err);

#endif
