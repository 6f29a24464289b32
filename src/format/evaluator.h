/*
 * What metadata proves about a filter. "May match" is false only if no row can match (inclusive);
 * "must match" is true only if every row does (strict).
 *
 * Evaluating allocates nothing, changes nothing and cannot fail, so threads share an evaluator.
 */
#ifndef BERGY_FORMAT_EVALUATOR_H
#define BERGY_FORMAT_EVALUATOR_H

#include "format/expression.h"
#include "format/manifest_list.h"
#include "format/partition.h"

typedef struct bergy_evaluator bergy_evaluator;

/** For manifests and files of one spec. It borrows `bound` and `spec`. */
const bergy_evaluator *bergy_evaluator_new(bergy_arena *arena, const bergy_expression *bound,
                                           const bergy_spec *spec);

/** By its partition summaries. */
bool bergy_manifest_may_match(const bergy_evaluator *evaluator,
                              const bergy_manifest_file *manifest);

/** By a partition's values, one for each field of the spec. */
bool bergy_partition_may_match(const bergy_evaluator *evaluator, const bergy_value *partition);
bool bergy_partition_must_match(const bergy_evaluator *evaluator, const bergy_value *partition);

/**
 * By its partition and statistics together; only those of bergy_expression_field_ids() are read.
 * For a delete file, whether it may delete a matching row: of an equality delete only the key
 * columns count, and of a position delete only the partition.
 */
bool bergy_file_may_match(const bergy_evaluator *evaluator, const bergy_data_file *file);
/** For a data file. */
bool bergy_file_must_match(const bergy_evaluator *evaluator, const bergy_data_file *file);

#endif
