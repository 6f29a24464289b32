/*
 * One request to the Iceberg REST catalog, as its handlers see it.
 *
 * The dispatcher opens a transaction at the request's ref and resolves the object in the path. A
 * route that changes the catalog then stages its change, and the dispatcher commits it. Last, the
 * route answers. Handlers find objects only through this file, so that access has one gate.
 */
#ifndef BERGY_SERVER_REST_CALL_H
#define BERGY_SERVER_REST_CALL_H

#include "base/json_field.h"
#include "catalog/refs.h"
#include "catalog/txn.h"
#include "server/rights.h"

typedef struct bergy_rest_call {
    bergy_request *request; /* Its captures are the path's parameters, in order. */
    bergy_response *response;
    bergy_arena *arena;
    const struct bergy_rest_route *route;
    const struct bergy_rest_signer *signer;
    bergy_access *access;
    const char *ref;
    bergy_txn *txn;
    const char *settled_ref;    /* The ref or commit of the first table or view that was named. */
    const bergy_json *body;     /* An object, or NULL if the request has none. */
    bergy_name name;            /* In the path: the namespace, then any table or view. */
    const bergy_object *object; /* What has that name, if the route has a subject. */
    /* All that staging hands on to the answer. It is stored with an idempotency key. */
    bergy_json *result;
    const char *message; /* For the catalog commit. */
    bool is_repeat;      /* `result` is that of an earlier request with its key. */
    int error_status;
    const char *error_type;
} bergy_rest_call;

/** A failure is answered by its code, unless it comes from bergy_rest_refuse(). */
typedef bergy_status bergy_rest_handler(bergy_rest_call *call, bergy_error *err);

typedef struct bergy_rest_route {
    const char *method;
    const char *path;          /* As the specification has it, after "/v1/{prefix}/". */
    bergy_object_kind subject; /* What the path names, which must exist; or 0. */
    bergy_rest_handler *stage; /* NULL unless the route changes the catalog. */
    /* NULL answers 204. After `stage` it may use only `result` and `txn`: a retry has no more. */
    bergy_rest_handler *answer;
    /* Any privilege on the subject will do. Otherwise the caller must be able to load it. */
    bool is_open;
} bergy_rest_route;

/** Fail with an HTTP status and a type, such as 404 and "NoSuchPlanIdException". */
#define bergy_rest_refuse(call, status, type, err, ...)            \
    ((call)->error_status = (status), (call)->error_type = (type), \
     bergy_fail(err, BERGY_INVALID, __VA_ARGS__))

/** Begin `call->txn` at the path's ref, or at `revision` if that is not NULL. */
bergy_status bergy_rest_begin(bergy_rest_call *call, const bergy_revision *revision,
                              bergy_error *err);
/**
 * For the name of a table or view. If it ends in "@ref", take that off, and move the call there.
 * All the names of one request must be at one ref.
 */
bergy_status bergy_rest_follow_ref(bergy_name *name, bergy_rest_call *call, bergy_error *err);

/** The object with exactly that name, or the specified 404. */
bergy_status bergy_rest_resolve(const bergy_object **out, bergy_rest_call *call, bergy_name name,
                                bergy_object_kind kind, bergy_error *err);
/** Check that a table or view can be given that name. `*taken` is what has it now, or NULL. */
bergy_status bergy_rest_resolve_new(const bergy_object **taken, bergy_rest_call *call,
                                    bergy_name name, bergy_error *err);
/** The 409 for making a `kind` where `taken` is. */
bergy_status bergy_rest_refuse_taken(bergy_rest_call *call, const bergy_object *taken,
                                     bergy_object_kind kind, bergy_error *err);
/** The name that the body gives a new `kind` in the path's namespace, where it must be free. */
bergy_status bergy_rest_new_name(bergy_name *out, bergy_rest_call *call, bergy_object_kind kind,
                                 bergy_error *err);
/** "Namespace", "Table" or "View". */
const char *bergy_rest_noun(bergy_object_kind kind);

/** Say what the commit does, and make the staged object `name` the one to answer with. */
bergy_status bergy_rest_set_subject(bergy_rest_call *call, const char *verb, bergy_name name,
                                    bergy_object_kind kind, bergy_error *err);
/** That object, wherever another commit has moved it; or else the one in the path. */
bergy_status bergy_rest_subject(const bergy_object **out, bergy_rest_call *call, bergy_error *err);
/** Answers with `call->result` itself. */
bergy_rest_handler bergy_rest_answer_result;

/* Names as the protocol spells them. */
bergy_status bergy_rest_split_namespace(bergy_name *out, bergy_arena *arena, const char *text,
                                        bergy_error *err);
/** The array of strings `key`. */
bergy_status bergy_rest_read_strings(bergy_strings *out, bergy_arena *arena,
                                     const bergy_json *object, const char *key,
                                     bergy_presence presence, bergy_error *err);
bergy_status bergy_rest_read_identifier(bergy_name *out, bergy_arena *arena,
                                        const bergy_json *object, const char *key,
                                        bergy_error *err);
bergy_json *bergy_rest_name_to_json(bergy_arena *arena, bergy_name name);

/** 32 hex digits that tell texts apart. It is no defence against someone who seeks a collision. */
const char *bergy_rest_digest(bergy_arena *arena, bergy_bytes text);

#endif
