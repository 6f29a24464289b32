/* Running statements, and printing what they give. */
#ifndef BERGY_CLI_SCRIPT_H
#define BERGY_CLI_SCRIPT_H

#include "cli/command.h"
#include "sql/session.h"

/** Stops at the first error. With `is_timed`, each statement's rows and seconds are told. */
bergy_status bergy_call_script(const bergy_call *call, bergy_session *session, const char *text,
                               bool is_timed, bergy_error *err);

#endif
