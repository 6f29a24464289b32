/* A file's column statistics as cells: as manifests store them, and as `readable_metrics`. */
#ifndef BERGY_SQL_METADATA_METRICS_H
#define BERGY_SQL_METADATA_METRICS_H

#include "sql/metadata/tables.h"

typedef enum bergy_metric {
    BERGY_METRIC_SIZE,
    BERGY_METRIC_VALUE_COUNT,
    BERGY_METRIC_NULL_COUNT,
    BERGY_METRIC_NAN_COUNT,
    BERGY_METRIC_LOWER_BOUND,
    BERGY_METRIC_UPPER_BOUND,
    BERGY_METRIC_COUNT,
} bergy_metric;

/** A map from field ids to copies of one metric; null if no column has it. */
bergy_cell bergy_metric_map_cell(bergy_arena *arena, const bergy_data_file *file,
                                 bergy_metric metric);

/** A struct with a field for each primitive at any depth, by its dotted name and with its id. */
bergy_field bergy_readable_metrics_column(bergy_arena *arena, const bergy_schema *schema);
bergy_cell bergy_readable_metrics_cell(bergy_arena *arena, const bergy_type *type,
                                       const bergy_data_file *file);

#endif
