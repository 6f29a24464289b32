#include "sql/query/draft.h"

#include <string.h>

static char symbol_at(const bergy_draft *draft, size_t at)
{
    if (bergy_draft_kind(draft, at) != BERGY_TOKEN_SYMBOL)
        return ' ';
    return draft->parser.text[draft->parser.tokens[at].offset];
}

static bergy_status match_brackets(bergy_draft *draft, bergy_error *err)
{
    static const char openers[] = "([{";
    static const char closers[] = ")]}";
    BERGY_VECTOR(size_t) open = {0};
    for (size_t at = 0; at < draft->parser.count; at++) {
        char symbol = symbol_at(draft, at);
        const char *closer = strchr(closers, symbol);
        if (strchr(openers, symbol))
            BERGY_PUSH(draft->parser.arena, &open, at);
        if (open.count > BERGY_QUERY_DEPTH_MAX)
            return bergy_draft_fail(draft, at, err, BERGY_LIMIT, "brackets nest more than %d deep",
                                    BERGY_QUERY_DEPTH_MAX);
        if (!closer)
            continue;
        if (open.count == 0 ||
            symbol_at(draft, open.items[open.count - 1]) != openers[closer - closers])
            return bergy_draft_fail(draft, at, err, BERGY_INVALID, "unexpected \"%c\"", symbol);
        draft->pieces[at].partner = open.items[--open.count];
        draft->pieces[draft->pieces[at].partner].partner = at;
    }
    if (open.count == 0)
        return BERGY_OK;
    size_t last = open.items[open.count - 1];
    return bergy_draft_fail(draft, last, err, BERGY_INVALID, "this \"%c\" is never closed",
                            symbol_at(draft, last));
}

bergy_status bergy_draft_open(bergy_draft *out, bergy_arena *arena, bergy_span span,
                              bergy_error *err)
{
    size_t count = span.end - span.first;
    out->parser = (bergy_parser){arena, span.parser->text, span.parser->tokens + span.first, count};
    out->pieces = BERGY_NEW_ARRAY(arena, bergy_piece, count + 1);
    return match_brackets(out, err);
}

bergy_parser bergy_draft_cursor(const bergy_draft *draft, size_t at)
{
    bergy_parser cursor = draft->parser;
    cursor.at = at < cursor.count ? at : cursor.count;
    return cursor;
}

bergy_token_kind bergy_draft_kind(const bergy_draft *draft, size_t at)
{
    return at < draft->parser.count ? draft->parser.tokens[at].kind : BERGY_TOKEN_END;
}

bool bergy_draft_is_name(const bergy_draft *draft, size_t at)
{
    bergy_token_kind kind = bergy_draft_kind(draft, at);
    return kind == BERGY_TOKEN_WORD || kind == BERGY_TOKEN_QUOTED;
}

bool bergy_draft_is(const bergy_draft *draft, size_t at, const char *pattern)
{
    bergy_parser cursor = bergy_draft_cursor(draft, at);
    return bergy_parser_peek(&cursor, pattern);
}

bool bergy_draft_is_any(const bergy_draft *draft, size_t at, const char *const *patterns)
{
    bergy_parser cursor = bergy_draft_cursor(draft, at);
    return bergy_parser_peek_any(&cursor, patterns);
}

bool bergy_draft_at_query(const bergy_draft *draft, size_t at)
{
    bergy_parser cursor = bergy_draft_cursor(draft, at);
    return bergy_parser_at_query(&cursor);
}

const char *bergy_draft_value(const bergy_draft *draft, size_t at)
{
    bergy_parser cursor = bergy_draft_cursor(draft, at);
    return bergy_token_value(cursor.arena, cursor.text, bergy_parser_token(&cursor, 0));
}

bool bergy_draft_is_word(const bergy_draft *draft, size_t at, const char *word)
{
    const bergy_token *token = &draft->parser.tokens[at];
    if (token->kind == BERGY_TOKEN_QUOTED)
        return token->size == strlen(word) + 2 &&
               bergy_text_equal_folded(bergy_draft_value(draft, at), word);
    return token->kind == BERGY_TOKEN_WORD &&
           bergy_token_is(draft->parser.text, *token, bergy_bytes_of(word));
}

bool bergy_draft_has_word(const bergy_draft *draft, const char *word)
{
    for (size_t at = 0; at < draft->parser.count; at++)
        if (bergy_draft_is_word(draft, at, word))
            return true;
    return false;
}

size_t bergy_draft_skip(const bergy_draft *draft, size_t at)
{
    if (at >= draft->parser.count)
        return draft->parser.count;
    return (draft->pieces[at].partner > at ? draft->pieces[at].partner : at) + 1;
}

bool bergy_draft_is_dropped(const bergy_draft *draft, size_t at)
{
    return at < draft->parser.count && draft->pieces[at].text && !*draft->pieces[at].text;
}

void bergy_draft_replace(bergy_draft *draft, size_t first, size_t end, const char *text)
{
    assert(first < end && end <= draft->parser.count);
    for (size_t at = first; at < end; at++)
        draft->pieces[at].text = at == first ? text : "";
}

/* Tokens that touch must go on touching, as those of ">=" do. A line break joins two strings. */
static void print_gap(bergy_buffer *out, const bergy_draft *draft, size_t at)
{
    const bergy_token *tokens = draft->parser.tokens;
    size_t start = tokens[at - 1].offset + tokens[at - 1].size;
    size_t size = tokens[at].offset - start;
    /* A phrase's tokens may be out of order. */
    if (tokens[at].offset > start && memchr(draft->parser.text + start, '\n', size))
        bergy_buffer_put(out, '\n');
    else if (size > 0 || draft->pieces[at - 1].text || draft->pieces[at].text)
        bergy_buffer_put(out, ' ');
}

/*
 * DuckDB first turns the Unicode spaces outside strings into plain ones, in a pass that takes \'
 * for the end of an E'' string. It would then change later strings, so that quote is doubled
 * instead.
 */
static void print_token(bergy_buffer *out, const char *text, bergy_token token)
{
    if (token.kind != BERGY_TOKEN_STRING || (text[0] != 'e' && text[0] != 'E')) {
        bergy_buffer_append(out, text, token.size);
        return;
    }
    for (size_t i = 0; i < token.size; i++) {
        if (text[i] == '\\')
            bergy_buffer_put(out, text[++i] == '\'' ? '\'' : '\\');
        bergy_buffer_put(out, text[i]);
    }
}

void bergy_draft_print(bergy_buffer *out, bergy_draft *draft, size_t first, size_t end)
{
    for (size_t at = first; at < end; at++) {
        bergy_piece *piece = &draft->pieces[at];
        bergy_token token = draft->parser.tokens[at];
        if (at > first)
            print_gap(out, draft, at);
        piece->offset = out->size;
        if (piece->before)
            bergy_buffer_print(out, piece->before);
        if (piece->text)
            bergy_buffer_print(out, piece->text);
        else
            print_token(out, draft->parser.text + token.offset, token);
        if (piece->after)
            bergy_buffer_print(out, piece->after);
    }
}

size_t bergy_draft_token_at(const bergy_draft *draft, size_t offset)
{
    size_t low = 0;
    size_t high = draft->parser.count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (draft->pieces[middle].offset <= offset)
            low = middle;
        else
            high = middle;
    }
    return low;
}
