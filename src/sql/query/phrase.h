/* SQL that is put together from parts of a user's statement and words of ours. */
#ifndef BERGY_SQL_QUERY_PHRASE_H
#define BERGY_SQL_QUERY_PHRASE_H

#include "sql/parser.h"

typedef struct bergy_phrase_part {
    const char *sql; /* Or NULL for the span. */
    bergy_span span;
} bergy_phrase_part;

/** Zeroed, it is empty. Its spans are all of one statement, in any order, and may repeat. */
typedef BERGY_VECTOR(bergy_phrase_part) bergy_phrase;

/** `sql` is whole tokens, from engine/quote.h. It is translated as if the user had written it. */
void bergy_phrase_add_sql(bergy_phrase *phrase, bergy_arena *arena, const char *sql);
void bergy_phrase_add_span(bergy_phrase *phrase, bergy_span span);
void bergy_phrase_add(bergy_phrase *phrase, bergy_arena *arena, const bergy_phrase *other);

/** Its tokens, for sql/query.h. The user's keep their positions in `statement`. */
bergy_span bergy_phrase_span(const bergy_phrase *phrase, const bergy_parser *statement);

/** Whether our own words name a temporary table of the engine's: "temp.main.x". A user's cannot. */
bool bergy_phrase_names_engine_table(bergy_name name);

#endif
