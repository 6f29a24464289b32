/*
 * A change to a table or a view, as the REST specification states it: requirements that the
 * current metadata must meet, and updates to apply to it. There is no other way to change one.
 */
#ifndef BERGY_FORMAT_CHANGE_H
#define BERGY_FORMAT_CHANGE_H

#include "base/json.h"

typedef struct bergy_change {
    bergy_json *requirements; /* An array. */
    bergy_json *updates;      /* An array. */
} bergy_change;

bergy_change bergy_change_empty(bergy_arena *arena);

/** Append `{"type": type}` or `{"action": action}`, and return it for the caller to fill. */
bergy_json *bergy_change_require(bergy_change *change, const char *type);
bergy_json *bergy_change_update(bergy_change *change, const char *action);

#endif
