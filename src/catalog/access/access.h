/*
 * What one caller may do. bergy_access_decide() is the one decision; SQL and every API end in it.
 *
 * A NULL `access` stands for whoever opened the lake: an administrator with no name. A transaction
 * begun with `options.access` checks each step that it stages, and makes the caller the owner of
 * what it creates. Reading through it checks nothing: call bergy_access_check() for that.
 */
#ifndef BERGY_CATALOG_ACCESS_ACCESS_H
#define BERGY_CATALOG_ACCESS_ACCESS_H

#include "catalog/txn.h"

/** Bits. A grant on the catalog or a namespace holds for all in it, at any depth. */
typedef enum bergy_privilege {
    BERGY_MAY_SELECT = 1 << 0,
    BERGY_MAY_INSERT = 1 << 1,
    BERGY_MAY_UPDATE = 1 << 2,
    BERGY_MAY_DELETE = 1 << 3,
    BERGY_MAY_ALTER = 1 << 4,         /* A table's columns, layout, properties and own refs. */
    BERGY_MAY_MAINTAIN = 1 << 5,      /* Compact, and expire snapshots. */
    BERGY_MAY_CREATE = 1 << 6,        /* In a namespace, or in the catalog. */
    BERGY_MAY_CREATE_BRANCH = 1 << 7, /* And tags. On the catalog. */
    BERGY_MAY_WRITE = 1 << 8,         /* Commit to a branch. */
    BERGY_MAY_MERGE = 1 << 9,         /* Into a branch. */
    /* The rest cannot be granted. */
    BERGY_MAY_OWN = 1 << 10,        /* Drop, rename, assign, grant. An owner has all the above. */
    BERGY_MAY_DEFINE = 1 << 11,     /* Change a view: its own owner, not that of its namespace. */
    BERGY_MAY_ADMINISTER = 1 << 12, /* Users, roles, and whatever names a file. */
    BERGY_MAY_SEE = 1 << 13,        /* Any privilege on it or, for a namespace, on what it holds. */
} bergy_privilege;

/** An object as `txn` shows it; or a branch or tag; or, with neither, the catalog. */
typedef struct bergy_securable {
    bergy_txn *txn;
    const bergy_object *object;
    const char *ref;
} bergy_securable;

#define BERGY_ON_CATALOG ((bergy_securable){0})
#define BERGY_ON_OBJECT(txn, object) ((bergy_securable){txn, object, NULL})
#define BERGY_ON_REF(name) ((bergy_securable){NULL, NULL, name})

/** Who has been authenticated. */
typedef struct bergy_caller {
    const char *user;
    bergy_strings roles; /* Beside those granted to the user. Unknown ones are ignored. */
    bool is_external;    /* A provider vouches for the name, and it is no stored user's. */
    const char *origin;  /* For the audit log, such as "sql", "rest" or "nessie". */
} bergy_caller;

/** For one thread at a time. It remembers the rules that it has read, until it is refreshed. */
typedef struct bergy_access bergy_access;

/** It lives as long as `arena`, and copies `caller`. BERGY_DENIED if there is no such user. */
bergy_status bergy_access_open(bergy_access **out, bergy_arena *arena, bergy_catalog *catalog,
                               const bergy_caller *caller, bergy_error *err);
/** Read the rules anew, as before each statement. What it returned earlier is freed. */
bergy_status bergy_access_refresh(bergy_access *access, bergy_error *err);
/** The rights that a view's query has: its owner's. They last until `access` is refreshed. */
bergy_status bergy_access_of_view(bergy_access **out, bergy_access *access,
                                  const bergy_object *view, bergy_error *err);

/** NULL for a NULL `access`. */
const char *bergy_access_user(const bergy_access *access);
/** What tells the user from an earlier one of the same name. NULL likewise. */
const char *bergy_access_user_id(const bergy_access *access);
/** Held directly or through other roles, "public" included. In lower case. */
bergy_strings bergy_access_roles(const bergy_access *access);
bool bergy_access_is_administrator(const bergy_access *access);
/** Whether the caller is that principal, or has it as a role. */
bool bergy_access_holds(const bergy_access *access, const char *principal_id);

/** Whether the caller has all of `privileges`. It fails only if the rules cannot be read. */
bergy_status bergy_access_decide(bool *out, bergy_access *access, bergy_securable on,
                                 unsigned privileges, bergy_error *err);
/** The same, but fails with BERGY_DENIED, and notes either outcome for the audit log. */
bergy_status bergy_access_check(bergy_access *access, bergy_securable on, unsigned privileges,
                                bergy_error *err);
/**
 * BERGY_MAY_OWN, for a change to grants or policies. Those hold on every branch, so it is not
 * enough that the object was once in a namespace of the caller's: its place on main counts too.
 */
bergy_status bergy_access_check_control(bergy_access *access, bergy_securable on, bergy_error *err);
/** Remove what the caller may not see from a listing. */
bergy_status bergy_access_filter(bergy_objects *objects, bergy_access *access, bergy_txn *txn,
                                 bergy_error *err);

/**
 * Say what the changes to existing tables that are staged from now on need. It is BERGY_MAY_OWN
 * until then, and after a refresh.
 */
void bergy_access_intend(bergy_access *access, unsigned privileges);

/** Name the statement or route, such as "DROP TABLE", in what is noted from now on. */
void bergy_access_set_action(bergy_access *access, const char *action);
/** Note an outcome that was decided elsewhere, such as by a policy. `object` may be NULL. */
void bergy_access_note(bergy_access *access, const char *object, bool is_allowed);
/** Store the notes in the audit log. Call it before answering, after a failure too. */
bergy_status bergy_access_flush(bergy_access *access, bergy_error *err);

/** That of its options. */
bergy_access *bergy_txn_access(const bergy_txn *txn);

#endif
