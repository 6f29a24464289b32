/*
 * The pattern of SHOW ... LIKE, which ignores case. One that holds `*` or `|` is Spark's: any text,
 * and alternatives. Any other is SQL's, with `%`, `_` and an optional ESCAPE.
 */
#ifndef BERGY_SQL_CATALOG_PATTERN_H
#define BERGY_SQL_CATALOG_PATTERN_H

#include "sql/parser.h"

/** Bytes in lower case, and negative numbers for wildcards. */
typedef BERGY_VECTOR(int) bergy_glob;
/** Alternatives. With none, everything matches. */
typedef BERGY_VECTOR(bergy_glob) bergy_pattern;

/** The end of a statement: `[[LIKE] 'pattern' [ESCAPE 'c']]`. */
bergy_status bergy_pattern_parse(bergy_pattern *out, bergy_parser *parser, bergy_error *err);
bool bergy_pattern_matches(bergy_arena *arena, const bergy_pattern *pattern, const char *name);

#endif
