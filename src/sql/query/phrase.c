/* Our words are lexed from the end of a copy of the script, behind the zero byte that ends it. */
#include "sql/query/phrase.h"

#include <string.h>

void bergy_phrase_add_sql(bergy_phrase *phrase, bergy_arena *arena, const char *sql)
{
    BERGY_PUSH(arena, phrase, (bergy_phrase_part){sql});
}

void bergy_phrase_add_span(bergy_phrase *phrase, bergy_span span)
{
    BERGY_PUSH(span.parser->arena, phrase, (bergy_phrase_part){.span = span});
}

void bergy_phrase_add(bergy_phrase *phrase, bergy_arena *arena, const bergy_phrase *other)
{
    for (size_t i = 0; i < other->count; i++)
        BERGY_PUSH(arena, phrase, other->items[i]);
}

typedef BERGY_VECTOR(bergy_token) token_list;

static void add_words(token_list *tokens, bergy_buffer *text, const char *sql)
{
    bergy_buffer_put(text, ' ');
    size_t start = text->size;
    bergy_buffer_print(text, sql);
    bergy_token token = bergy_token_next(sql, 0);
    while (token.kind != BERGY_TOKEN_END) {
        size_t end = token.offset + token.size;
        token.offset += start;
        BERGY_PUSH(text->arena, tokens, token);
        token = bergy_token_next(sql, end);
    }
}

bergy_span bergy_phrase_span(const bergy_phrase *phrase, const bergy_parser *statement)
{
    bergy_arena *arena = statement->arena;
    bergy_token last = statement->tokens[statement->count - 1];
    bergy_token end = {.kind = BERGY_TOKEN_END, .offset = last.offset + last.size};
    bergy_buffer text = {.arena = arena};
    bergy_buffer_append(&text, statement->text, end.offset);
    bergy_buffer_put(&text, '\0');
    token_list tokens = {0};
    for (size_t i = 0; i < phrase->count; i++) {
        const bergy_phrase_part *part = &phrase->items[i];
        if (part->sql)
            add_words(&tokens, &text, part->sql);
        for (size_t at = part->span.first; at < part->span.end; at++)
            BERGY_PUSH(arena, &tokens, part->span.parser->tokens[at]);
    }
    BERGY_PUSH(arena, &tokens, end);
    bergy_parser *parser = BERGY_NEW(arena, bergy_parser);
    *parser = (bergy_parser){arena, bergy_buffer_text(&text), tokens.items, tokens.count - 1};
    return (bergy_span){parser, 0, parser->count};
}

bool bergy_phrase_names_engine_table(bergy_name name)
{
    return name.count == 3 && bergy_text_equal(name.parts[0], "temp") && name.text &&
           name.offset > strlen(name.text);
}
