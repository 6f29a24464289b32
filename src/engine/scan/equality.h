/* Equality deletes as anti joins: one for each set of key columns and kind of scope. */
#ifndef BERGY_ENGINE_SCAN_EQUALITY_H
#define BERGY_ENGINE_SCAN_EQUALITY_H

#include "engine/scan/relation.h"

typedef struct bergy_equality bergy_equality;

/**
 * Gather the equality deletes of `tasks`. `table` has the schema that is scanned. Key columns that
 * it lacks are sought in `metadata`, which may be NULL.
 */
bergy_status bergy_equality_new(bergy_equality **out, const bergy_file_request *table,
                                const bergy_metadata *metadata, const bergy_task_list *tasks,
                                bergy_error *err);

/** What to read from the data files: the struct `root`, with the keys that it lacks at the end. */
const bergy_type *bergy_equality_add_keys(const bergy_equality *deletes, const bergy_type *root);

/** Append what the joins need, each item after a comma, to a SELECT over data files of `root`. */
void bergy_equality_print_columns(bergy_buffer *out, bergy_equality *deletes,
                                  const bergy_type *root, const bergy_relation *relation);

/** Append the joins to a FROM clause that calls those rows `t`. */
bergy_status bergy_equality_print_joins(bergy_buffer *out, const bergy_equality *deletes,
                                        bergy_error *err);

#endif
