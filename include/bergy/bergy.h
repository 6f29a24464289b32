/*
 * libbergy: Iceberg tables' metadata, scan planning and commits. It does not need DuckDB.
 *
 * A function that returns a bergy_status fills `err` when it fails, and then sets its output to
 * NULL. Arguments are copied, and must not be NULL unless their function allows it.
 *
 * The caller owns each handle that it gets through `out`, unless that is const. Handles keep what
 * they need of each other, so free them in any order. Freeing NULL does nothing. Text that a
 * handle returns is UTF-8, and lasts until that handle is freed.
 *
 * An array of strings ends with NULL. `options` is such an array, of keys and values in turn, or
 * is NULL. An unknown key is BERGY_INVALID, and later releases may add keys.
 */
#ifndef BERGY_BERGY_H
#define BERGY_BERGY_H

#include <stddef.h>
#include <stdint.h>

#include "bergy/error.h"

#ifdef __cplusplus
extern "C" {
#endif

#define BERGY_API __attribute__((visibility("default")))

/** Such as "0.1.0". Static. */
BERGY_API const char *bergy_version(void);

/** A catalog, and the storage of its tables. Thread-safe. */
typedef struct bergy_lake bergy_lake;

/** Creates nothing: a folder that does not exist reads as empty. Options: "name", "warehouse",
 * "catalog". */
BERGY_API bergy_status bergy_lake_open(bergy_lake **out, const char *folder,
                                       const char *const *options, bergy_error *err);
BERGY_API void bergy_lake_free(bergy_lake *lake);

/** One state of a table. It never changes: load the table again to see commits. Thread-safe. */
typedef struct bergy_table bergy_table;

/**
 * `name` is the levels of a namespace and then the table's own name, each matched as spelt or else
 * in any case. A name of one part is in `default`. There are no options yet.
 */
BERGY_API bergy_status bergy_table_load(bergy_table **out, bergy_lake *lake,
                                        const char *const *name, const char *const *options,
                                        bergy_error *err);
/** For reading only. `location` is a metadata file or a table's folder. Option: "moved". */
BERGY_API bergy_status bergy_table_open(bergy_table **out, const char *location,
                                        const char *const *options, bergy_error *err);
BERGY_API void bergy_table_free(bergy_table *table);

/* JSON is in the forms of Iceberg's specification. */

BERGY_API const char *bergy_table_metadata_json(bergy_table *table);
/** The current schema. */
BERGY_API const char *bergy_table_schema_json(bergy_table *table);
/** -1 if there is none. */
BERGY_API int64_t bergy_table_current_snapshot_id(const bergy_table *table);
BERGY_API size_t bergy_table_snapshot_count(const bergy_table *table);
/** In the order of the metadata file. -1 past the last. */
BERGY_API int64_t bergy_table_snapshot_id(const bergy_table *table, size_t index);
/** NULL if the table has no such snapshot. */
BERGY_API const char *bergy_table_snapshot_json(bergy_table *table, int64_t snapshot_id);

/**
 * Add Parquet files that have the table's field ids, in one commit on top of any that came since
 * `table` was loaded. The files must be durable already. They stay where they are, and no failure
 * removes them. There are no options yet.
 *
 * `files_json` is an array of objects. Each has "file-path" and, if the table's default spec has
 * fields, "partition": an array of one JSON single value for each. The rest is read from the file.
 *
 * @return BERGY_EXISTS if the table has one of the files already; BERGY_CONFLICT if it was
 * dropped, renamed or replaced; BERGY_COMMIT_UNKNOWN if the commit may have happened.
 */
BERGY_API bergy_status bergy_table_append_files(bergy_table *table, const char *files_json,
                                                const char *const *options, bergy_error *err);

/** A condition on rows, by Iceberg's rules: it is true or false, never unknown. Thread-safe. */
typedef struct bergy_filter bergy_filter;

/**
 * A predicate. `column` is a column's name, then the names of any fields down through structs.
 * `values` are text, such as "42" or "2026-01-05", which a scan reads as the column's type.
 *
 *   `op`                                                   `values`
 *   is-null, not-null, is-nan, not-nan                     none, or NULL
 *   eq, not-eq, lt, lt-eq, gt, gt-eq, (not-)starts-with    one
 *   in, not-in                                             any number
 */
BERGY_API bergy_status bergy_filter_new(bergy_filter **out, const char *const *column,
                                        const char *op, const char *const *values,
                                        bergy_error *err);
/** `op` is "and" or "or", of one or more filters, or "not", of one. */
BERGY_API bergy_status bergy_filter_combine(bergy_filter **out, const char *op,
                                            bergy_filter *const *filters, size_t count,
                                            bergy_error *err);
/** From an expression of Iceberg's REST specification. */
BERGY_API bergy_status bergy_filter_parse(bergy_filter **out, const char *json, bergy_error *err);
BERGY_API void bergy_filter_free(bergy_filter *filter);

/** The rows of one snapshot that pass a filter. Use it from one thread at a time. */
typedef struct bergy_scan bergy_scan;
/** A data file or a delete file. It belongs to its scan. */
typedef struct bergy_file bergy_file;

/**
 * Reads no file yet. `filter` may be NULL. Options, of which one at most may be given:
 * "snapshot-id", "ref" (a branch or tag of the table), "as-of-timestamp-ms".
 */
BERGY_API bergy_status bergy_scan_new(bergy_scan **out, bergy_table *table, bergy_filter *filter,
                                      const char *const *options, bergy_error *err);
BERGY_API void bergy_scan_free(bergy_scan *scan);

/** The schema of the scan's rows: the snapshot's, but the current one for a branch. */
BERGY_API const char *bergy_scan_schema_json(const bergy_scan *scan);

/**
 * The next data file that may hold rows which pass the filter, or NULL after the last. The file and
 * all that it returns last until the next call. After a failure, every later call fails.
 */
BERGY_API bergy_status bergy_scan_next(const bergy_file **out, bergy_scan *scan, bergy_error *err);

/** As the manifest records it. */
BERGY_API const char *bergy_file_location(const bergy_file *file);
/** Before any deletes. */
BERGY_API int64_t bergy_file_record_count(const bergy_file *file);
/** As the REST specification's DataFile or DeleteFile, without column statistics. */
BERGY_API const char *bergy_file_json(const bergy_file *file);
/** The delete files that a reader must apply to a data file, from index 0; NULL past the last. */
BERGY_API const bergy_file *bergy_file_delete_file(const bergy_file *file, size_t index);

#ifdef __cplusplus
}
#endif

#endif
