/* One value of now() for a whole statement, so that pruning and running agree on it. */
#ifndef BERGY_SQL_QUERY_CLOCK_H
#define BERGY_SQL_QUERY_CLOCK_H

#include "engine/engine.h"
#include "sql/query/draft.h"

/** Make the functions of the current time that `draft` names give the statement's time. */
bergy_status bergy_clock_fix(const bergy_draft *draft, bergy_engine *engine, bergy_error *err);

/** False if, even so, it may fold to other constants when it is planned again. */
bool bergy_clock_is_repeatable(const bergy_draft *draft);

#endif
