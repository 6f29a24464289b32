/* Running a client's statement, on its query's worker thread. */
#ifndef BERGY_SERVER_TRINO_RUN_H
#define BERGY_SERVER_TRINO_RUN_H

#include "server/trino/query.h"

/** Sends its rows, and fills in the rest of the job. Its session is free again on return. */
bergy_status bergy_trino_run(bergy_trino_job *job, bergy_error *err);

#endif
