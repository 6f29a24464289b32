/* SQL text as tokens. Comments and white space are dropped. */
#ifndef BERGY_SQL_LEXER_H
#define BERGY_SQL_LEXER_H

#include "base/text.h"

typedef enum bergy_token_kind {
    BERGY_TOKEN_END,
    BERGY_TOKEN_WORD,     /* A keyword or a bare name. */
    BERGY_TOKEN_QUOTED,   /* A name in double quotes or backticks. */
    BERGY_TOKEN_STRING,   /* '...', E'...' or $tag$...$tag$. */
    BERGY_TOKEN_NUMBER,   /* Without a sign. */
    BERGY_TOKEN_SYMBOL,   /* One character, or "=>", ":=" or "::". So ">>" is two symbols. */
    BERGY_TOKEN_UNCLOSED, /* A string, name or comment that the text ends inside. */
} bergy_token_kind;

typedef struct bergy_token {
    bergy_token_kind kind;
    size_t offset; /* In bytes, from the start of the whole text. */
    size_t size;
} bergy_token;

/** The first token of `text` at or after `offset`. */
bergy_token bergy_token_next(const char *text, size_t offset);

/** A string or a quoted name with its quotes and escapes undone; any other token as spelt. */
const char *bergy_token_value(bergy_arena *arena, const char *text, bergy_token token);

/** Whether the token is that symbol, or that bare word in any case. */
bool bergy_token_is(const char *text, bergy_token token, bergy_bytes spelling);

/** Both count from 1, and a column is a code point. */
typedef struct bergy_position {
    size_t line;
    size_t column;
} bergy_position;

bergy_position bergy_position_of(const char *text, size_t offset);

#endif
