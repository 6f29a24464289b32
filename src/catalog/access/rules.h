/* The owner and the grants of one securable, as they are stored. Nothing here checks who asks. */
#ifndef BERGY_CATALOG_ACCESS_RULES_H
#define BERGY_CATALOG_ACCESS_RULES_H

#include "catalog/access/access.h"
#include "catalog/access/principal.h"

#define BERGY_RULES_KIND "access"

/** To a principal that may since have been dropped. */
typedef struct bergy_grant {
    const char *id;
    const char *name;
    unsigned privileges;
} bergy_grant;

typedef struct bergy_rules {
    bergy_grant owner; /* Its id is NULL if only administrators own it. */
    BERGY_VECTOR(bergy_grant) grants;
    int64_t version;
} bergy_rules;

/** As in GRANT, for one bit. */
const char *bergy_privilege_name(unsigned privilege);
/** Those that can be granted on it. */
unsigned bergy_securable_privileges(bergy_securable on);
bool bergy_securable_is_default(bergy_securable on);
/** "catalog", "branch", "namespace", "table", "view" or "stream". */
const char *bergy_securable_kind(bergy_securable on);
const char *bergy_securable_name(bergy_arena *arena, const bergy_catalog *catalog,
                                 bergy_securable on);

/** The key of its item. An object's follows its identity, so it is the same on every branch. */
const char *bergy_rules_key(bergy_arena *arena, bergy_securable on);
/** An absent item gives the rules that its securable starts with. */
bergy_status bergy_rules_decode(bergy_rules *out, bergy_arena *arena, const bergy_item *item,
                                bergy_error *err);
bergy_status bergy_rules_read(bergy_rules *out, bergy_catalog *catalog, bergy_arena *arena,
                              const char *key, bergy_error *err);
/** The edit that gives a new securable its owner, or no rules at all if that is NULL. */
bergy_item_edit bergy_rules_reset(bergy_arena *arena, bergy_securable on,
                                  const bergy_principal *owner);

/** Grant or revoke, for all the grantees at once. Doing so twice is no failure. */
bergy_status bergy_rules_set_privileges(bergy_catalog *catalog, bergy_arena *arena,
                                        bergy_securable on, bergy_principals grantees,
                                        unsigned privileges, bool are_held, bergy_error *err);
bergy_status bergy_rules_set_owner(bergy_catalog *catalog, bergy_arena *arena, bergy_securable on,
                                   const bergy_principal *owner, bergy_error *err);

#endif
