/* The sessions of open transactions, kept between their statements. Thread-safe. */
#ifndef BERGY_SERVER_TRINO_TRANSACTIONS_H
#define BERGY_SERVER_TRINO_TRANSACTIONS_H

#include "server/trino/query.h"

/** Each may hold an engine. */
#define BERGY_TRINO_TRANSACTIONS_MAX 100

typedef struct bergy_trino_transactions bergy_trino_transactions;

/** Releasing the arena rolls back those that are left. No query may be running by then. */
bergy_trino_transactions *bergy_trino_transactions_new(bergy_arena *arena);

/** On success it owns the session, and `*id` is in the job's arena. */
bergy_status bergy_trino_transaction_add(const char **id, const bergy_trino_job *job,
                                         bergy_session *session, bergy_error *err);

/**
 * Borrow the session of the job's transaction: BERGY_NOT_FOUND if it is over or another user's.
 * With `ends_it`, a statement that is still using the session is stopped.
 */
bergy_status bergy_trino_transaction_take(bergy_session **out, const bergy_trino_job *job,
                                          bool ends_it, bergy_error *err);
/** The session is closed if its transaction has ended. */
void bergy_trino_transaction_return(const bergy_trino_job *job);

bool bergy_trino_transactions_are_open(bergy_trino_transactions *self);

/** Roll back those whose clients have gone. */
void bergy_trino_transactions_reap(bergy_trino_transactions *self);

#endif
