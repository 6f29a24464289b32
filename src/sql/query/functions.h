/* Spark's and Trino's functions that DuckDB lacks. */
#ifndef BERGY_SQL_QUERY_FUNCTIONS_H
#define BERGY_SQL_QUERY_FUNCTIONS_H

#include "engine/engine.h"
#include "sql/query/draft.h"

/** Define those that the query calls, so that other queries pay nothing for them. */
bergy_status bergy_functions_define(bergy_draft *draft, bergy_engine *engine, bergy_error *err);

/** Whether it is one of them, in any case. None reaches a file or a setting. */
bool bergy_functions_has(const char *name);

#endif
