/* Locations as text. Nothing here touches a file. */
#ifndef BERGY_STORAGE_LOCATION_H
#define BERGY_STORAGE_LOCATION_H

#include "base/buffer.h"

/** With exactly one slash between the two. */
char *bergy_location_join(bergy_arena *arena, const char *folder, const char *name);

/**
 * The path in a plain path, `file:/p`, `file:///p` or `file://localhost/p`, borrowed from
 * `location`. Percent signs are literal, as in Iceberg's other implementations.
 * BERGY_UNSUPPORTED, naming the scheme or host, for anything else.
 */
bergy_status bergy_location_to_path(const char **out, const char *location, bergy_error *err);

/**
 * What to record for a folder that a user named: `file://` and an absolute path without `.`, `..`,
 * or repeated or trailing slashes. Two spellings of one local place give the same text, unless
 * they differ by a symbolic link.
 */
bergy_status bergy_location_resolve(const char **out, bergy_arena *arena, const char *location,
                                    bergy_error *err);

#endif
