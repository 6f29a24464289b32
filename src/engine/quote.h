/* The only way for a name or a value to enter generated SQL. */
#ifndef BERGY_ENGINE_QUOTE_H
#define BERGY_ENGINE_QUOTE_H

#include "engine/cell.h"

/**
 * Append `format`, which is SQL of our own, with these in it replaced:
 *
 *   %I  const char *                             an identifier
 *   %L  const char *                             a string literal; NULL gives NULL
 *   %T  const bergy_type *                       a type
 *   %V  const bergy_type *, const bergy_value *  a primitive value, of exactly that type
 *   %C  const bergy_type *, const bergy_cell *   any value, of exactly that type
 *   %s  const char *                             SQL that is already safe
 *   %d  int,  %z  size_t,  %D  int64_t,  %%  a percent sign
 */
void bergy_quote(bergy_buffer *out, const char *format, ...);

/** The same, as a new string. */
char *bergy_quote_text(bergy_arena *arena, const char *format, ...);

/** A local path as a string literal that read_csv() and its kin do not take for a pattern. */
void bergy_quote_path(bergy_buffer *out, const char *path);

#endif
