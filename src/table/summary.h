/* A snapshot's summary: what it added and removed, and the table's totals after it. */
#ifndef BERGY_TABLE_SUMMARY_H
#define BERGY_TABLE_SUMMARY_H

#include "format/metadata.h"

typedef struct bergy_summary bergy_summary;

/** Of a snapshot that changes nothing. It lives in `arena`. */
bergy_summary *bergy_summary_new(bergy_arena *arena);

/** `partition_type` is the struct that the file's partition values belong to. */
void bergy_summary_add(bergy_summary *summary, const bergy_data_file *file,
                       const bergy_type *partition_type);
void bergy_summary_remove(bergy_summary *summary, const bergy_data_file *file,
                          const bergy_type *partition_type);

/** Set the members of `out`. A total that `parent`, which may be NULL, lacks is left out. */
void bergy_summary_write(bergy_json *out, bergy_arena *arena, const bergy_summary *summary,
                         const bergy_snapshot *parent);

#endif
