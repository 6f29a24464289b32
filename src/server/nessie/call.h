/*
 * One request to Nessie's API v2, as its handlers see it.
 *
 * The dispatcher resolves the ref in the path before any handler runs. Handlers find other refs,
 * and every object, only through this file, so that access has one gate.
 */
#ifndef BERGY_SERVER_NESSIE_CALL_H
#define BERGY_SERVER_NESSIE_CALL_H

#include "base/json_field.h"
#include "catalog/history.h"
#include "catalog/refs.h"
#include "server/rights.h"

/* What Nessie calls the state before the first commit. */
#define BERGY_NESSIE_EMPTY_HASH "2e1cfa82b035c26cbbbdae632cea070514eb8b773f616aaeaf668e2f0be8f10d"

typedef struct bergy_nessie_call {
    bergy_request *request; /* Its captures are the path's parameters after the ref. */
    bergy_arena *arena;
    bergy_catalog *catalog;
    bergy_access *access;
    bergy_revision revision; /* In the path. For a change, its commit is the one last seen. */
    bergy_txn *view;         /* Reads that commit, from its first use. */
    const bergy_json *body;  /* An object, or NULL if the request has none. */
    bergy_json *result;      /* The answer's body. */
    const char *error_code;  /* Nessie's, if the failure's own code does not tell it. */
    bergy_json *conflicts;   /* An array, for the details of a 409. */
} bergy_nessie_call;

typedef bergy_status bergy_nessie_handler(bergy_nessie_call *call, bergy_error *err);

bergy_nessie_handler bergy_nessie_list_refs, bergy_nessie_get_ref, bergy_nessie_create_ref,
    bergy_nessie_assign_ref, bergy_nessie_delete_ref, bergy_nessie_log, bergy_nessie_list_entries,
    bergy_nessie_get_content, bergy_nessie_get_contents, bergy_nessie_commit, bergy_nessie_merge;

/* Refs. */

/** `name` is NULL for none, or "-" for main. `hash` is NULL, or such as "1a2b3c4d~2" or "*TIME". */
bergy_status bergy_nessie_resolve(bergy_revision *out, bergy_nessie_call *call, const char *name,
                                  const char *hash, bergy_error *err);
const char *bergy_nessie_hash(const char *commit_id);
/** The ref, as if it named `commit_id`. One without a name is detached. */
bergy_json *bergy_nessie_ref_to_json(bergy_arena *arena, const bergy_ref *ref,
                                     const char *commit_id);

/* Objects. */

/** What has the key in `txn`, or NULL. A table or view hides a namespace of the same name. */
bergy_status bergy_nessie_find(const bergy_object **out, bergy_txn *txn, bergy_name key,
                               bergy_error *err);
/** The same at the commit in the path. */
bergy_status bergy_nessie_look_up(const bergy_object **out, bergy_nessie_call *call, bergy_name key,
                                  bergy_error *err);
/** What is in `parent` at that commit, directly or at any depth, and the caller may see. */
bergy_status bergy_nessie_list(bergy_objects *out, bergy_nessie_call *call, bergy_name parent,
                               bergy_object_kind kinds, bool is_deep, bergy_error *err);

/* Commits. */

/** From the body's `commitMeta`. Either may be NULL. A known caller is always the author. */
bergy_status bergy_nessie_read_meta(const char **author, const char **message,
                                    bergy_nessie_call *call, bergy_error *err);
/** Add one to the details of the error, and return it. `type` is such as "KEY_EXISTS". */
bergy_json *bergy_nessie_add_conflict(bergy_nessie_call *call, const char *type, bergy_name key,
                                      const char *message);

#endif
