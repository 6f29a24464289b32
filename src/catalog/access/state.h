/* What a bergy_access holds, for the files of this folder. */
#ifndef BERGY_CATALOG_ACCESS_STATE_H
#define BERGY_CATALOG_ACCESS_STATE_H

#include "base/map.h"
#include "catalog/access/rules.h"

/** The caller's rights, or those of a view's owner, who has only the members before the gap. */
struct bergy_access {
    bergy_access *root; /* The caller's. */
    bergy_principal self;
    bergy_principals held; /* `self`, and all its roles. */

    bergy_arena *arena;
    bergy_catalog *catalog;
    bergy_caller caller;
    bergy_map created; /* The keys of what it has staged, whose owner is not yet stored. */

    /* Until the next refresh. */
    bergy_arena recent;
    bergy_map rules; /* By key. */
    bool has_all_rules;
    unsigned intent;

    /* Until the next flush. */
    bergy_arena unflushed;
    char action[64];
    bergy_map notes; /* JSON events by their text, so that none is made twice. */
};

void bergy_access_note_privilege(bergy_access *access, const char *privilege, const char *object,
                                 bool is_allowed);

#endif
