/* The names of namespaces, tables and views. They are kept and compared exactly as given. */
#ifndef BERGY_CATALOG_NAME_H
#define BERGY_CATALOG_NAME_H

#include "base/buffer.h"

/** The levels of a namespace, then the object's own name; never the catalog's. Empty: the root. */
typedef struct bergy_name {
    const char *const *parts;
    size_t count;
    /* For messages only: the text that a user wrote it in, or NULL, and where in that text. */
    const char *text;
    size_t offset;
} bergy_name;

#define BERGY_NAME(...)                               \
    ((bergy_name){(const char *const[]){__VA_ARGS__}, \
                  sizeof((const char *const[]){__VA_ARGS__}) / sizeof(const char *)})

#define BERGY_DEFAULT_NAMESPACE "default"
#define BERGY_NAME_MAX_PARTS 32
#define BERGY_NAME_MAX_PART_SIZE 1024

/** These two need a name that is not empty, and borrow from it. */
bergy_name bergy_name_parent(bergy_name name);
const char *bergy_name_last(bergy_name name);

/** These two copy every part. */
bergy_name bergy_name_child(bergy_arena *arena, bergy_name parent, const char *last);
bergy_name bergy_name_copy(bergy_arena *arena, bergy_name name);

bool bergy_name_equal(bergy_name a, bergy_name b);
bool bergy_name_starts_with(bergy_name name, bergy_name prefix);

/** The parts joined by dots, for people to read. It is not SQL. */
char *bergy_name_text(bergy_arena *arena, bergy_name name);

/** Fit for a new object: within the limits, UTF-8, with no empty part or control character. */
bergy_status bergy_name_check(bergy_name name, bergy_error *err);

#endif
