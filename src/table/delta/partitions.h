/* The partitions that a dynamic overwrite replaces, as files of any spec see them. */
#ifndef BERGY_TABLE_DELTA_PARTITIONS_H
#define BERGY_TABLE_DELTA_PARTITIONS_H

#include "table/manifests.h"

typedef struct bergy_overwritten bergy_overwritten;

typedef enum bergy_overlap {
    BERGY_OVERLAP_NONE,
    BERGY_OVERLAP_PART, /* Its spec does not tell. */
    BERGY_OVERLAP_WHOLE,
} bergy_overlap;

/** Those of the data files among `added`, which it borrows. `metadata` has every file's spec. */
bergy_overwritten *bergy_overwritten_new(bergy_arena *arena, const bergy_metadata *metadata,
                                         const bergy_data_files *added);

/** How much of the file's partition lies in them. */
bergy_overlap bergy_overwritten_find(bergy_overwritten *partitions, const bergy_data_file *file);

#endif
