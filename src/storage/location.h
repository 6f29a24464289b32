/* Locations as text. Nothing here touches a file. */
#ifndef BERGY_STORAGE_LOCATION_H
#define BERGY_STORAGE_LOCATION_H

#include "base/buffer.h"

typedef enum bergy_scheme {
    BERGY_SCHEME_OTHER, /* Local, or unknown. */
    BERGY_SCHEME_S3,    /* s3, s3a and s3n. */
    BERGY_SCHEME_HDFS,  /* hdfs, ofs, webhdfs and swebhdfs. */
} bergy_scheme;

bergy_scheme bergy_location_scheme(const char *location);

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
 *
 * A remote location keeps its host, and `s3a` and `s3n` become `s3`. It must have no `.` or `..`
 * segment. On S3 repeated slashes inside a key stay, since they name another object.
 */
bergy_status bergy_location_resolve(const char **out, bergy_arena *arena, const char *location,
                                    bergy_error *err);

#endif
