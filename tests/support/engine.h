/* Queries on the one engine that a test program shares, since starting DuckDB is slow. */
#ifndef BERGY_TESTS_SUPPORT_ENGINE_H
#define BERGY_TESTS_SUPPORT_ENGINE_H

#include "engine/engine.h"
#include "support/testing.h"

bergy_engine *test_engine(void);
/** Another, which is freed after the last test. */
bergy_engine *test_lasting_engine(const bergy_engine_options *options);

/** The rows as JSON values with ' for ", cells joined by "," and rows by ";". Frees the rows. */
const char *test_engine_drain(bergy_rows *rows);
/** Likewise, for a query. */
const char *test_engine_rows(const char *sql);

#endif
