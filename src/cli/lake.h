/* The catalog and session that the global options name. They live as long as the call's arena. */
#ifndef BERGY_CLI_LAKE_H
#define BERGY_CLI_LAKE_H

#include "cli/command.h"
#include "sql/session.h"

/** The lake's folder: --lake, else $BERGY_LAKE, else ./lake. */
const char *bergy_call_lake(const bergy_call *call);

bergy_status bergy_call_catalog(bergy_catalog **out, bergy_call *call, bergy_error *err);

/** Ctrl-C cancels this session's statement, and a terminal shows its progress. */
bergy_status bergy_call_session(bergy_session **out, bergy_call *call, bergy_error *err);

#endif
