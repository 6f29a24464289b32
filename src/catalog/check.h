/* Verifying a catalog, and the files that it reaches. */
#ifndef BERGY_CATALOG_CHECK_H
#define BERGY_CATALOG_CHECK_H

#include "catalog/txn.h"

typedef struct bergy_check_problem {
    const char *object; /* A table's or view's name, or NULL for the catalog itself. */
    const char *message;
} bergy_check_problem;

typedef struct bergy_check_report {
    int64_t commits;
    int64_t tables;
    int64_t views;
    int64_t files;
    BERGY_VECTOR(bergy_check_problem) problems;
} bergy_check_report;

/**
 * Check the store and all tables and views as `txn` sees them or, if `only` is not NULL, just that
 * table or view. Damage goes into the report; the call fails only if it cannot check, as when there
 * is no lake.
 */
bergy_status bergy_catalog_check(bergy_check_report *out, bergy_arena *arena, bergy_txn *txn,
                                 const bergy_object *only, bergy_error *err);

#endif
