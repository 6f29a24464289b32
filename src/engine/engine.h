/*
 * Running DuckDB's SQL.
 *
 * An engine is one connection to a database of its own, in memory, whose time zone is UTC until it
 * is set. DuckDB starts at the first call that needs it. One thread uses an engine at a time, and
 * one statement runs at a time: starting another makes rows that were still streaming fail.
 */
#ifndef BERGY_ENGINE_ENGINE_H
#define BERGY_ENGINE_ENGINE_H

#include "engine/rows.h"

typedef struct bergy_engine bergy_engine;

/** Zeroed, it gives the defaults. */
typedef struct bergy_engine_options {
    /* Work that outgrows memory goes to a private folder in this one: $TMPDIR, else /var/tmp. */
    const char *spill_folder;
    const char *memory_limit; /* Such as "2GB". By default, 80% of the machine's or container's. */
    int threads;              /* By default, one for each core. */
} bergy_engine_options;

/** Costs nothing until it is used. `options` may be NULL, and is copied. */
bergy_engine *bergy_engine_new(const bergy_engine_options *options);
/** Free its rows first. Takes NULL. */
void bergy_engine_free(bergy_engine *engine);

/** Replace two of its options. Once DuckDB has started, it keeps those that it had. */
void bergy_engine_limit(bergy_engine *engine, int memory_mb, int threads);

/** Run one statement to its end, and drop its rows. */
bergy_status bergy_engine_execute(bergy_engine *engine, const char *sql, bergy_error *err);

/** Start one statement. Free `*out` with bergy_rows_free(). */
bergy_status bergy_engine_query(bergy_rows **out, bergy_engine *engine, const char *sql,
                                bergy_error *err);

/** Run a query, and give the first cell of its first row as text; NULL if it is null or absent. */
bergy_status bergy_engine_query_text(const char **out, bergy_arena *arena, bergy_engine *engine,
                                     const char *sql, bergy_error *err);

/** The columns that a query would give, without running it. */
bergy_status bergy_engine_describe(bergy_columns *out, bergy_arena *arena, bergy_engine *engine,
                                   const char *sql, bergy_error *err);

/**
 * The syntax tree of one query, as an item of "statements" from json_serialize_sql: {"node": ...}.
 *
 * A "query_location" is a byte offset into `sql`, or -1. A number that JSON values cannot hold
 * appears as {"bergy_number": "DIGITS"}.
 */
bergy_status bergy_engine_parse(bergy_json **out, bergy_arena *arena, bergy_engine *engine,
                                const char *sql, bergy_error *err);

/** What DuckDB said of its last failure, beside the message, which never quotes the SQL. */
typedef struct bergy_engine_fault {
    int64_t position;   /* A byte offset into the SQL that it was given, or -1. */
    const char *name;   /* The column, table, function or type that it did not find; or NULL. */
    bool may_be_damage; /* A damaged file could be the cause. */
} bergy_engine_fault;

/** Valid until the next statement starts. */
bergy_engine_fault bergy_engine_last_fault(const bergy_engine *engine);

/**
 * Make the running statement, and every later one until bergy_engine_resume(), fail with
 * BERGY_CANCELLED. Any thread may call this, and so may a signal handler.
 */
void bergy_engine_interrupt(bergy_engine *engine);
void bergy_engine_resume(bergy_engine *engine);
bool bergy_engine_is_interrupted(const bergy_engine *engine);
/** BERGY_CANCELLED if it is. */
bergy_status bergy_engine_check_interrupt(const bergy_engine *engine, bergy_error *err);

/** The time of the first such call since bergy_engine_resume(), which starts a user's statement. */
int64_t bergy_engine_now_us(bergy_engine *engine);

/** How much of the running statement is done, from 0 to 1; negative if unknown. Any thread. */
double bergy_engine_progress(bergy_engine *engine);

#endif
