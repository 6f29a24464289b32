/* The interactive SQL shell. */
#ifndef BERGY_CLI_SHELL_H
#define BERGY_CLI_SHELL_H

#include "cli/command.h"
#include "sql/session.h"

/** Read and run statements until the user leaves. Their errors are printed, not returned. */
bergy_status bergy_shell_run(const bergy_call *call, bergy_session *session, bergy_error *err);

#endif
