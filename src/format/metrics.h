/* Column statistics for a manifest, from a Parquet footer and the write.metadata.metrics.*
 * properties. */
#ifndef BERGY_FORMAT_METRICS_H
#define BERGY_FORMAT_METRICS_H

#include "format/parquet.h"
#include "format/sort_order.h"

/** Which statistics to keep for each field. */
typedef struct bergy_metrics bergy_metrics;

/** `columns` is a struct, and `order` may be NULL. BERGY_INVALID names a bad property. */
bergy_status bergy_metrics_new(const bergy_metrics **out, bergy_arena *arena,
                               const bergy_type *columns, const bergy_sort_order *order,
                               const bergy_json *properties, bergy_error *err);

/** BERGY_INVALID, naming the property `key`, unless `value` is a mode such as "truncate(16)". */
bergy_status bergy_metrics_check_mode(bergy_arena *arena, const char *key, const char *value,
                                      bergy_error *err);

/** Finds bounds that a footer lacks, as it does beside a NaN. They may be left null. */
typedef struct bergy_range_finder {
    bergy_status (*find)(bergy_value *min, bergy_value *max, const bergy_field *field,
                         void *context, bergy_error *err);
    void *context;
} bergy_range_finder;

/**
 * Set the file's record count, split offsets and statistics, which borrow nothing. A field inside
 * a list or map gets only its size, and so does a variant. `finder` may be NULL.
 */
bergy_status bergy_metrics_describe(bergy_data_file *file, bergy_arena *arena,
                                    const bergy_metrics *metrics,
                                    const bergy_parquet_footer *footer,
                                    const bergy_range_finder *finder, bergy_error *err);

#endif
