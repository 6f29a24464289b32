/* BEGIN, COMMIT and ROLLBACK, and what a session holds between them. */
#ifndef BERGY_SQL_TRANSACTION_H
#define BERGY_SQL_TRANSACTION_H

#include "sql/statement.h"

typedef struct bergy_transaction {
    bool is_open;
    bergy_txn *txn;         /* NULL unless it is open and no statement of it has failed. */
    size_t recorded_steps;  /* Those of the statements that have finished. */
    bergy_strings messages; /* Of the statements that staged them. */

    /* Copies of the scripts that its statements came from, and the last of those. */
    bergy_arena texts;
    const char *text;
    int64_t script_id;
} bergy_transaction;

/* These need no `txn` in their statement. */
bergy_handler bergy_sql_begin;
bergy_handler bergy_sql_commit;
bergy_handler bergy_sql_rollback;
bool bergy_sql_controls_transaction(const bergy_parser *parser);

/**
 * The text to parse the script's next statement from. In an open transaction that is a copy, since
 * what a statement stages may read its tokens again at COMMIT. Finish the last statement first.
 */
const char *bergy_transaction_text(bergy_transaction *self, bergy_script *script);

/** The catalog transaction for a statement of the open one. It fails if that has failed. */
bergy_status bergy_transaction_join(bergy_txn **out, const bergy_transaction *self,
                                    bergy_error *err);

/** A statement has finished. True if it staged anything: its arena must then last until COMMIT. */
bool bergy_transaction_record(bergy_transaction *self, const char *message);

/** Roll back at once. An open transaction stays open, so that no later statement commits alone. */
void bergy_transaction_fail(bergy_transaction *self);

/** Roll back, and free everything. */
void bergy_transaction_close(bergy_transaction *self);

#endif
