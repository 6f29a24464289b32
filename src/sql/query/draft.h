/*
 * A query's tokens, with the edits that make them DuckDB's SQL.
 *
 * DuckDB's syntax tree says what the tokens mean, but the edits are made here. Printing the tree
 * would lose the way back from an error to the user's text, and would trust DuckDB's printer with
 * the meaning of every expression.
 */
#ifndef BERGY_SQL_QUERY_DRAFT_H
#define BERGY_SQL_QUERY_DRAFT_H

#include "sql/parser.h"

#define BERGY_QUERY_DEPTH_MAX 500

typedef struct bergy_piece {
    const char *text;   /* In place of the token: NULL keeps it, and "" drops it. */
    const char *before; /* These two may be NULL. */
    const char *after;
    size_t partner; /* Of a bracket: the one that matches it. */
    size_t offset;  /* Where it was last printed. */
} bergy_piece;

typedef struct bergy_draft {
    bergy_parser parser; /* Over the query's tokens alone. */
    bergy_piece *pieces; /* One for each. */
} bergy_draft;

/** Fails if the brackets do not match. */
bergy_status bergy_draft_open(bergy_draft *out, bergy_arena *arena, bergy_span span,
                              bergy_error *err);

/* `at` may be any number: outside the query there is only BERGY_TOKEN_END. */
bergy_parser bergy_draft_cursor(const bergy_draft *draft, size_t at);
bergy_token_kind bergy_draft_kind(const bergy_draft *draft, size_t at);
bool bergy_draft_is_name(const bergy_draft *draft, size_t at);
bool bergy_draft_is(const bergy_draft *draft, size_t at, const char *pattern);
/** `patterns` ends with NULL. */
bool bergy_draft_is_any(const bergy_draft *draft, size_t at, const char *const *patterns);
/** Whether that token, or any, is the name `word`: bare or quoted, and in any case. */
bool bergy_draft_is_word(const bergy_draft *draft, size_t at, const char *word);
bool bergy_draft_has_word(const bergy_draft *draft, const char *word);
bool bergy_draft_at_query(const bergy_draft *draft, size_t at);
const char *bergy_draft_value(const bergy_draft *draft, size_t at);
/** The token after this one, or after the brackets that it opens. */
size_t bergy_draft_skip(const bergy_draft *draft, size_t at);

bool bergy_draft_is_dropped(const bergy_draft *draft, size_t at);
/** Put `text` in place of the tokens from `first` up to `end`. */
void bergy_draft_replace(bergy_draft *draft, size_t first, size_t end, const char *text);

void bergy_draft_print(bergy_buffer *out, bergy_draft *draft, size_t first, size_t end);
/** The token at a byte offset of the buffer that the whole draft was last printed to. */
size_t bergy_draft_token_at(const bergy_draft *draft, size_t offset);

#define bergy_draft_locate(draft, at, err) bergy_parser_locate(&(draft)->parser, at, err)
#define bergy_draft_fail(draft, at, err, code, ...) \
    (bergy_error_set(err, code, __VA_ARGS__), bergy_draft_locate(draft, at, err))

#endif
