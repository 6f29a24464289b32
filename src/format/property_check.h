/* Catching a bad table property when it is set, rather than at the next write. */
#ifndef BERGY_FORMAT_PROPERTY_CHECK_H
#define BERGY_FORMAT_PROPERTY_CHECK_H

#include "base/buffer.h"

/**
 * BERGY_INVALID if a user may not set `key`, or if Iceberg defines it and `value` is not among its
 * values. Any other key is the user's own. `value` is NULL for a removal.
 */
bergy_status bergy_property_check(bergy_arena *arena, const char *key, const char *value,
                                  bergy_error *err);

#endif
