/*
 * Users and roles. They share one set of names, which ignore case and are kept in lower case.
 * Nothing here checks who asks. Results live in `arena`.
 */
#ifndef BERGY_CATALOG_ACCESS_PRINCIPAL_H
#define BERGY_CATALOG_ACCESS_PRINCIPAL_H

#include "catalog/catalog.h"
#include "catalog/store/item.h"

/* These two roles always exist. The first may do anything, and everyone has the second. */
#define BERGY_ROLE_ADMIN "admin"
#define BERGY_ROLE_PUBLIC "public"

#define BERGY_PRINCIPAL_NAME_SIZE_MAX 255
/** With the name after it, the id of a user whom only an identity provider knows. */
#define BERGY_EXTERNAL_ID_PREFIX "external:"

typedef struct bergy_principal {
    const char *name; /* NULL if there is none. */
    const char *id;   /* Never used again, so a later namesake inherits nothing. */
    bool is_role;
    const bergy_json *roles; /* Granted directly: ids by name. Some may have been dropped. */
    int64_t version;
} bergy_principal;

typedef BERGY_VECTOR(bergy_principal) bergy_principals;

/** "user" or "role". */
const char *bergy_principal_kind_name(bool is_role);

bool bergy_principal_name_is_valid(const char *name);

/** An absent one is no failure. */
bergy_status bergy_principal_find(bergy_principal *out, bergy_catalog *catalog, bergy_arena *arena,
                                  const char *name, bergy_error *err);
/** The same, but fails with BERGY_NOT_FOUND. */
bergy_status bergy_principal_require(bergy_principal *out, bergy_catalog *catalog,
                                     bergy_arena *arena, const char *name, bergy_error *err);
/** The same, and BERGY_INVALID for one of the other kind. */
bergy_status bergy_principal_require_kind(bergy_principal *out, bergy_catalog *catalog,
                                          bergy_arena *arena, const char *name, bool is_role,
                                          bergy_error *err);
/** The two built-in roles, then the rest by name. */
bergy_status bergy_principal_list(bergy_principals *out, bergy_catalog *catalog, bergy_arena *arena,
                                  bergy_error *err);
/** Append the roles that `principal` holds, at any depth, unless `out` has them. */
bergy_status bergy_principal_add_roles(bergy_principals *out, bergy_catalog *catalog,
                                       bergy_arena *arena, const bergy_principal *principal,
                                       bergy_error *err);
/** The same for those that were granted to it directly. */
bergy_status bergy_principal_add_direct_roles(bergy_principals *out, bergy_catalog *catalog,
                                              bergy_arena *arena, const bergy_principal *principal,
                                              bergy_error *err);
bool bergy_principals_have(bergy_principals principals, const char *id);

/** `out` may be NULL. BERGY_EXISTS. */
bergy_status bergy_principal_create(bergy_principal *out, bergy_catalog *catalog,
                                    bergy_arena *arena, const char *name, bool is_role,
                                    bergy_error *err);
/** Its grants and memberships lapse. BERGY_NOT_FOUND; BERGY_INVALID for one of the other kind. */
bergy_status bergy_principal_drop(bergy_catalog *catalog, bergy_arena *arena, const char *name,
                                  bool is_role, bergy_error *err);
/** Grant or revoke a role. Doing so twice is no failure. */
bergy_status bergy_principal_set_role(bergy_catalog *catalog, bergy_arena *arena,
                                      const char *member, const char *role, bool is_held,
                                      bergy_error *err);

#endif
