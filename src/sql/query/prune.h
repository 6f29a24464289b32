/* Finding out, before any scan is planned, how little of each table a query needs. */
#ifndef BERGY_SQL_QUERY_PRUNE_H
#define BERGY_SQL_QUERY_PRUNE_H

#include "sql/query.h"

/** Set the filter of each table that a resolved query reads, through views too; or count it. */
bergy_status bergy_query_prune(bergy_query *query, bergy_error *err);

#endif
