/* What the catalog's APIs ask of a caller, beyond what SQL asks: their clients handle files. */
#ifndef BERGY_SERVER_RIGHTS_H
#define BERGY_SERVER_RIGHTS_H

#include "server/http.h"

/** The caller's rights, for the length of the request. `action` names it in the audit log. */
bergy_status bergy_rights_open(bergy_access **out, const bergy_request *request, const char *origin,
                               const char *action, bergy_error *err);

/**
 * Whether the caller may be told all about an object. A table's metadata leads to its files, so
 * that needs SELECT, and no policy that binds the caller. For the rest, any privilege will do.
 */
bergy_status bergy_rights_check_load(bergy_access *access, bergy_txn *txn,
                                     const bergy_object *object, bergy_error *err);
/** The same as a question, which leaves no trace in the audit log. */
bergy_status bergy_rights_may_load(bool *out, bergy_access *access, bergy_txn *txn,
                                   const bergy_object *object, bergy_error *err);

/**
 * Registering gives a table a new id. Make the one just staged as `name` follow the policy of
 * `replaced`, which may be NULL; or else that of a table with the same UUID or location.
 */
bergy_status bergy_rights_keep_policy(bergy_txn *txn, bergy_name name, const bergy_object *replaced,
                                      bergy_error *err);

/** Store the audit log's notes, and return `status`; or that failure, if `status` was none. */
bergy_status bergy_rights_record(bergy_access *access, bergy_status status, bergy_error *err);

#endif
