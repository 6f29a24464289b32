/*
 * Objects that generated SQL names by a number, for our functions inside DuckDB to find. The
 * number is random, so only who was given the SQL can reach the object. Thread-safe.
 */
#ifndef BERGY_ENGINE_PUBLICATION_H
#define BERGY_ENGINE_PUBLICATION_H

#include "base/buffer.h"

/** It stays published until `arena` is released. `kind` is static text that names its type. */
int64_t bergy_publish(bergy_arena *arena, const char *kind, const void *object);

/** NULL if nothing of that kind has that number. */
const void *bergy_published(const char *kind, int64_t id);

/** One number for each of an object's `count` parts. It returns the first. */
int64_t bergy_publish_parts(bergy_arena *arena, const char *kind, const void *object, size_t count);

/** The object that has a part with that number, or NULL. `*part` is the index of the part. */
const void *bergy_published_part(size_t *part, const char *kind, int64_t id);

/** Visit each object of that kind. `visit` runs under a lock, and must not publish. */
void bergy_published_visit(const char *kind, void (*visit)(const void *object, void *context),
                           void *context);

#endif
