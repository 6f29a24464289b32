/* Running a compaction of data files or of position deletes. */
#ifndef BERGY_SQL_COMPACT_COMPACTION_H
#define BERGY_SQL_COMPACT_COMPACTION_H

#include "sql/statement.h"
#include "table/compact/survey.h"

/** All of it must live as long as the statement. */
typedef struct bergy_compaction {
    bergy_name table;   /* Exact. */
    const char *branch; /* NULL for main. */
    bergy_compaction_options options;
    const struct bergy_expression *filter; /* Bound, or NULL: the files that may match. */
    const bergy_sort_order *sort_order;    /* NULL for the table's. */
    bool is_z_order;
    bool is_dry_run;
} bergy_compaction;

typedef struct bergy_file_changes {
    bergy_content_tally before;
    bergy_content_tally removed;
    bergy_content_tally added; /* An estimate in a dry run. */
} bergy_file_changes;

typedef struct bergy_compaction_report {
    bergy_file_changes data;
    bergy_file_changes deletes;
    int64_t failed_files; /* Data files that partial progress gave up on. */
} bergy_compaction_report;

/**
 * Stage it in the statement's transaction, and set the status line. With partial progress it makes
 * commits of its own instead, which stay if it then fails.
 */
bergy_status bergy_compaction_run(bergy_compaction_report *out, bergy_statement *statement,
                                  const bergy_compaction *compaction, bergy_error *err);

#endif
