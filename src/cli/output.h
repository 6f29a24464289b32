/* Rows go to standard output, in the call's format. All else goes to standard error. */
#ifndef BERGY_CLI_OUTPUT_H
#define BERGY_CLI_OUTPUT_H

#include "cli/command.h"
#include "engine/rows.h"
#include "sql/session.h"

bergy_status bergy_output_check_options(const bergy_call *call, bergy_error *err);

/** Print the rows as they come. `count` may be NULL. */
bergy_status bergy_output_rows(int64_t *count, const bergy_call *call, bergy_rows *rows,
                               bergy_error *err);
/** A statement's rows, if any, and then its status line, if any. `count` may be NULL. */
bergy_status bergy_output_result(int64_t *count, const bergy_call *call, bergy_result result,
                                 bergy_error *err);

bergy_status bergy_output_write(bergy_bytes bytes, bergy_error *err);

/** One line on standard error. Control characters in it are shown, not obeyed. */
void bergy_output_status(const char *format, ...) BERGY_PRINTF(1, 2);
void bergy_output_error(const bergy_error *err);

#endif
