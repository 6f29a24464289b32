/* The totals of files in a snapshot's summary, against what its manifest list counts. */
#ifndef BERGY_TABLE_TOTALS_H
#define BERGY_TABLE_TOTALS_H

#include "format/manifest_list.h"
#include "format/metadata.h"

/** BERGY_CORRUPT if `file`, the list that gave `manifests`, may have lost its end. */
bergy_status bergy_totals_check(bergy_arena *scratch, const bergy_snapshot *snapshot,
                                const bergy_manifest_files *manifests, bergy_bytes file,
                                bergy_error *err);

/** Set the totals that `summary` has to what `manifests` count, so that no error is handed on. */
void bergy_totals_correct(bergy_json *summary, bergy_arena *arena,
                          const bergy_manifest_files *manifests);

#endif
