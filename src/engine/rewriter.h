/* Writing the files that take the place of a compaction's group. Each adds to the writer's delta.
 */
#ifndef BERGY_ENGINE_REWRITER_H
#define BERGY_ENGINE_REWRITER_H

#include "engine/delete_writer.h"

typedef struct bergy_row_layout {
    const bergy_spec *spec;
    const bergy_sort_order *sort_order;
    bool is_z_order; /* Of the sort order's columns. */
} bergy_row_layout;

/** Replace the data files by their live rows. Those of `layout->spec` must share a partition. */
bergy_status bergy_rewrite_rows(const bergy_delete_writer *writer, const bergy_tasks *tasks,
                                const bergy_row_layout *layout, bergy_error *err);

/** Give each data file one delete file with all its positions. The old ones are left to remove. */
bergy_status bergy_rewrite_positions(const bergy_delete_writer *writer, const bergy_tasks *tasks,
                                     bergy_error *err);

#endif
