/* Small steps on a catalog, without SQL. Transactions are freed after the test. */
#ifndef BERGY_TESTS_SUPPORT_CATALOG_H
#define BERGY_TESTS_SUPPORT_CATALOG_H

#include "catalog/txn.h"
#include "format/metadata.h"
#include "support/testing.h"

#define TEST_TABLE(name) BERGY_NAME(BERGY_DEFAULT_NAMESPACE, name)

/** Closed after the test. */
bergy_catalog *test_open_catalog(bergy_catalog_options options);
bergy_txn *test_begin(bergy_catalog *catalog);

/** Stage an empty table at `location`, or at a new one if that is NULL. */
void test_stage_table(bergy_txn *txn, bergy_name name, const char *location);
/** The same at a new location, as a commit of its own. */
void test_create_table(bergy_catalog *catalog, bergy_name name);

/** An operation that adds one to the property "count", so that a lost or repeated commit shows. */
bergy_status test_increment(bergy_arena *arena, const bergy_metadata *base, bergy_change *out,
                            void *context, bergy_error *err);
/** That property, as last committed. */
int64_t test_count(bergy_catalog *catalog, bergy_name name);

/** The number of files at any depth. */
int test_count_files(const char *folder);

#endif
