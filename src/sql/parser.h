/*
 * A cursor over the tokens of one statement.
 *
 * A `pattern` is keywords and symbols separated by spaces, such as "IF NOT EXISTS" or "(". It
 * matches whole or not at all, in any case, and never matches a quoted name. To backtrack, save
 * and restore `parser->at`. Results live in the parser's arena.
 */
#ifndef BERGY_SQL_PARSER_H
#define BERGY_SQL_PARSER_H

#include "catalog/name.h"
#include "sql/lexer.h"

typedef struct bergy_parser {
    bergy_arena *arena;
    const char *text;          /* The whole script, so that positions are the user's. */
    const bergy_token *tokens; /* `count` of them, then one BERGY_TOKEN_END. */
    size_t count;
    size_t at;
} bergy_parser;

/** Tokens `first` up to, not including, `end`. */
typedef struct bergy_span {
    const bergy_parser *parser;
    size_t first;
    size_t end;
} bergy_span;

/**
 * Read the statement at `*offset`, and move that past it and its semicolon, even on failure.
 * `text` must outlive the parser. Fails on an unclosed quote or comment, and on bad UTF-8.
 */
bergy_status bergy_parser_open(bergy_parser *out, bergy_arena *arena, const char *text,
                               size_t *offset, bergy_error *err);
/** The same for all of `text`, such as a view's query or the 'month(day)' in a property. */
bergy_status bergy_parser_open_text(bergy_parser *out, bergy_arena *arena, const char *text,
                                    bergy_error *err);

/** The token `ahead` after the next one; BERGY_TOKEN_END past the last. */
bergy_token bergy_parser_token(const bergy_parser *parser, size_t ahead);
bool bergy_parser_at_end(const bergy_parser *parser);
bool bergy_parser_peek(const bergy_parser *parser, const char *pattern);
/** `patterns` ends with NULL, or is NULL. */
bool bergy_parser_peek_any(const bergy_parser *parser, const char *const *patterns);
bool bergy_parser_accept(bergy_parser *parser, const char *pattern);
/** Whether a query starts here: SELECT, WITH, VALUES, FROM and the like, even in parentheses. */
bool bergy_parser_at_query(const bergy_parser *parser);

/* These fail with `line 1, column 8: expected X, found "y"`. */
bergy_status bergy_parser_expect(bergy_parser *parser, const char *pattern, bergy_error *err);
bergy_status bergy_parser_expect_end(const bergy_parser *parser, bergy_error *err);
/** A bare or quoted name, in the case that it was written in. */
bergy_status bergy_parser_identifier(const char **out, bergy_parser *parser, bergy_error *err);
/** A dotted name as the user spelt it, with its position. sql/names.h resolves it. */
bergy_status bergy_parser_name(bergy_name *out, bergy_parser *parser, bergy_error *err);
/** "(a, b, c)", with at least one name. */
bergy_status bergy_parser_identifiers(bergy_strings *out, bergy_parser *parser, bergy_error *err);
bergy_status bergy_parser_string(const char **out, bergy_parser *parser, bergy_error *err);
/** With an optional sign, and Spark's optional suffix L. */
bergy_status bergy_parser_integer(int64_t *out, bergy_parser *parser, bergy_error *err);
/** The text of a string, of a number with its sign, or of TRUE or FALSE in lower case. */
bergy_status bergy_parser_literal(const char **out, bergy_parser *parser, bergy_error *err);

/**
 * At least one token, up to the first of these outside brackets: a comma, a closing bracket, the
 * end, or a pattern in `stops`, which ends with NULL or is NULL.
 */
bergy_status bergy_parser_expression(bergy_span *out, bergy_parser *parser,
                                     const char *const *stops, bergy_error *err);
/** Take all that is left. */
bergy_span bergy_parser_rest(bergy_parser *parser);
/** Whether the statement ends with `pattern`, such as "WITH NO DATA". If so, that is cut off. */
bool bergy_parser_accept_last(bergy_parser *parser, const char *pattern);

/** As the user wrote it. It is not for DuckDB: sql/query.h translates a span. */
const char *bergy_span_text(bergy_span span);
/** Parse a name that came as a string: a procedure's argument, or a word of the command line. */
bergy_status bergy_name_parse(bergy_name *out, bergy_arena *arena, const char *text,
                              bergy_error *err);

/** Put "line L, column C: " before the message, unless it has a position or `text` is NULL. */
void bergy_error_locate(bergy_error *err, const char *text, size_t offset);
bool bergy_error_has_position(const bergy_error *err);
/** Take the position off, for a statement that the user did not write. Returns the error's code. */
bergy_status bergy_error_unlocate(bergy_error *err);
void bergy_parser_set_expected(const bergy_parser *parser, const char *what, bergy_error *err);

/* Each of these evaluates to the error's code. */

/** Give an error the position of token number `at`. */
#define bergy_parser_locate(parser, at, err) \
    (bergy_error_locate(err, (parser)->text, (parser)->tokens[at].offset), bergy_failure(err))
#define bergy_name_locate(name, err) \
    (bergy_error_locate(err, (name).text, (name).offset), bergy_failure(err))
/** bergy_fail() at the next token. */
#define bergy_parser_fail(parser, err, code, ...) \
    (bergy_error_set(err, code, __VA_ARGS__), bergy_parser_locate(parser, (parser)->at, err))
/** Fail with `expected WHAT, found "token"`. */
#define bergy_parser_expected(parser, what, err) \
    (bergy_parser_set_expected(parser, what, err), bergy_failure(err))

/**
 * Where the statement goes on after its WITH clause, if one of `starts` matches at the clause's
 * last bracket; else 0.
 */
size_t bergy_parser_after_with(const bergy_parser *parser, const char *const *starts);

#endif
