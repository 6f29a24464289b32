/*
 * Reads JSON text in one pass without building values, for the parts of a document that are too
 * long to hold as a tree. The first fault sets `failed`, and every later call then returns false.
 */
#ifndef BERGY_BASE_JSON_READER_H
#define BERGY_BASE_JSON_READER_H

#include "base/json.h"

typedef struct bergy_json_reader {
    bergy_arena *arena; /* For strings that have escapes. */
    bergy_bytes text;
    size_t at;
    bool first; /* Nothing of the innermost container has been read yet. */
    bool failed;
} bergy_json_reader;

/** The next byte that is not white space, which is not consumed; 0 at the end. */
uint8_t bergy_json_reader_peek(bergy_json_reader *reader);

/** Enter the object or array that `bracket` opens. */
bool bergy_json_reader_enter(bergy_json_reader *reader, char bracket);
/** Move to the next member's or item's value, which must then be read. False past the last. */
bool bergy_json_reader_member(bergy_json_reader *reader, bergy_bytes *key);
bool bergy_json_reader_item(bergy_json_reader *reader);

/** Consume the literal `word`, or a null, if it is next. Anything else is left, and is no fault. */
bool bergy_json_reader_word(bergy_json_reader *reader, const char *word);
bool bergy_json_reader_null(bergy_json_reader *reader);
bool bergy_json_reader_int(bergy_json_reader *reader, int64_t *out);
/** The result may borrow from the text. */
bool bergy_json_reader_string(bergy_json_reader *reader, bergy_bytes *out);
/** Check any value and give its text. */
bool bergy_json_reader_skip(bergy_json_reader *reader, bergy_bytes *out);

/** The text from offset `start` to where the reader is. */
bergy_bytes bergy_json_reader_since(const bergy_json_reader *reader, size_t start);
/** Whether all the text was read, without a fault. */
bool bergy_json_reader_finish(bergy_json_reader *reader);

#endif
