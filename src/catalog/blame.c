/* Finding the commit that a transaction conflicts with. */
#include <time.h>

#include "catalog/internal.h"

typedef BERGY_VECTOR(bergy_commit) commits;

/* From `head` back to, not including, `held`. */
static bergy_status list_since(commits *out, bergy_txn *txn, bergy_commit head,
                               const bergy_commit *held, bergy_error *err)
{
    bergy_store *store = txn->catalog->store;
    BERGY_PUSH(&txn->arena, out, head);
    while (head.parent && !(held->id && bergy_text_equal(head.parent, held->id))) {
        BERGY_TRY(store->ops->read_commit(&head, store, &txn->arena, head.parent, err));
        BERGY_PUSH(&txn->arena, out, head);
    }
    /* A branch that was assigned need not descend from `held`, and then no commit is to blame. */
    if (!head.id || !bergy_text_equal(head.parent, held->id))
        return bergy_fail(err, BERGY_CONFLICT, "the branch was assigned");
    return BERGY_OK;
}

static const char *describe(bergy_arena *arena, const bergy_commit *commit)
{
    char moment[32] = "";
    struct tm parts;
    if (gmtime_r(&(time_t){commit->time_ms / 1000}, &parts))
        strftime(moment, sizeof moment, "%Y-%m-%d %H:%M:%S UTC", &parts);
    return bergy_text_format(arena, "%s (by %s at %s%s%s)", commit->id, commit->author, moment,
                             *commit->message ? ": " : "", commit->message);
}

/* Many commits may have changed the same tables harmlessly, so the steps themselves decide. */
bergy_status bergy_txn_blame(bergy_txn *txn, const bergy_commit *held, bergy_error *err)
{
    commits suspects = {0};
    bergy_error cause;
    if (list_since(&suspects, txn, txn->base, held, &cause) != BERGY_OK)
        return bergy_failure(err);
    size_t fails = 0;
    size_t holds = suspects.count;
    while (holds - fails > 1) {
        size_t middle = (fails + holds) / 2;
        bergy_status status = bergy_txn_rebase(txn, &suspects.items[middle], &cause);
        if (status == BERGY_OK) {
            holds = middle;
        } else if (bergy_status_is_clash(status)) {
            fails = middle;
            *err = cause;
        } else {
            return bergy_failure(err);
        }
    }
    return bergy_wrap(err, "conflict with commit %s",
                      describe(&txn->arena, &suspects.items[fails]));
}
