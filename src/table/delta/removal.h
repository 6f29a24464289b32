/* Taking the files that a delta removes out of its parent's manifests. */
#ifndef BERGY_TABLE_DELTA_REMOVAL_H
#define BERGY_TABLE_DELTA_REMOVAL_H

#include "table/delta/request.h"
#include "table/producer.h"

/**
 * Append the parent's manifests to `out`, in the attempt's arena, writing anew those that lose a
 * file, and count those files in `summary`. BERGY_CONFLICT if a file that the delta names is gone.
 */
bergy_status bergy_delta_remove(bergy_manifest_files *out, bergy_summary *summary,
                                const bergy_delta_request *request, bergy_producer *producer,
                                const bergy_attempt *attempt, bergy_error *err);

#endif
