/* Tables with no catalog and no rows: metadata, manifests, and files with only Parquet's frame. */
#ifndef BERGY_TESTS_SUPPORT_TABLE_H
#define BERGY_TESTS_SUPPORT_TABLE_H

#include "support/testing.h"
#include "table/append.h"
#include "table/plan.h"

/** An empty table (id long, part string), partitioned by part. JSON is as test_json() takes it. */
const bergy_metadata *test_table(const char *properties);
const bergy_metadata *test_table_update(const bergy_metadata *base, const char *updates);

/** New files of ten records each, in the partitions "p0" and "p1" by turns. */
const bergy_data_files *test_table_files(const bergy_metadata *table, size_t count);
bergy_append *test_append_new(const bergy_metadata *table, size_t file_count, const char *branch);
bergy_status test_append_try(const bergy_metadata **out, bergy_append *append,
                             const bergy_metadata *base);
const bergy_metadata *test_append(const bergy_metadata *table, size_t file_count);

/** Of the current snapshot. */
bergy_plan test_plan(const bergy_metadata *table);
bergy_manifest_files test_manifests(const bergy_metadata *table);

#endif
