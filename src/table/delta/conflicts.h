/* Whether the commits made since a delta's table was read leave the delta right. */
#ifndef BERGY_TABLE_DELTA_CONFLICTS_H
#define BERGY_TABLE_DELTA_CONFLICTS_H

#include "table/delta/request.h"
#include "table/producer.h"

/** Else BERGY_CONFLICT. It reads nothing if the branch has not moved, or if nothing was read. */
bergy_status bergy_delta_check(const bergy_delta_request *request, const bergy_attempt *attempt,
                               bergy_error *err);

#endif
