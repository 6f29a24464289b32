/* Passing the rows of a file to a visitor, on several threads where that changes no result. */
#ifndef BERGY_SQL_LOAD_VISIT_H
#define BERGY_SQL_LOAD_VISIT_H

#include "sql/load/input.h"
#include "sql/statement.h"

/**
 * Several pieces of a CSV file may be visited at once, each with a fork of the context, and with
 * lines numbered from 1. The forks are then joined in the file's order. If a piece fails or its
 * join is declined, its rows are visited again with the context itself, so only that reports
 * errors.
 */
typedef struct bergy_visitor {
    bergy_status (*visit)(const bergy_record *record, void *context, bergy_error *err);
    /** It may run on any thread, while nothing changes `context`. */
    void *(*fork)(const void *context, bergy_arena *arena);
    /** To decline, change nothing and return false. The fork does not outlast the call. */
    bool (*join)(void *context, const void *fork, int64_t lines_before);
} bergy_visitor;

/** Visit the rest of the input's rows. */
bergy_status bergy_input_visit(bergy_input *input, const bergy_statement *statement,
                               const bergy_visitor *visitor, void *context, bergy_error *err);

#endif
