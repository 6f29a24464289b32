/* Splitting a text file into records of cells, with only the current record in memory. */
#ifndef BERGY_SQL_LOAD_RECORD_H
#define BERGY_SQL_LOAD_RECORD_H

#include "sql/load/source.h"

typedef enum bergy_datum_kind {
    BERGY_DATUM_ABSENT, /* Left out, or JSON's null. */
    BERGY_DATUM_BARE,
    BERGY_DATUM_QUOTED,
    BERGY_DATUM_LITERAL, /* A JSON number or boolean. */
    BERGY_DATUM_STRING,  /* A JSON string. */
    BERGY_DATUM_NESTED,  /* The text of a JSON object or array. */
} bergy_datum_kind;

typedef struct bergy_datum {
    bergy_bytes text;
    bergy_datum_kind kind;
} bergy_datum;

enum {
    BERGY_TEXT_SLACK = 64
};

/** Its cells are valid until the next is read. BERGY_TEXT_SLACK bytes past each may be read. */
typedef struct bergy_record {
    BERGY_VECTOR(bergy_datum) cells;
    int64_t line; /* Where it starts; 0 at the end of the file. */
} bergy_record;

enum {
    BERGY_LOAD_COLUMNS_MAX = 10000
};

/** The text that has been read and not yet split. Once filled, BERGY_TEXT_SLACK zeros follow it. */
typedef struct bergy_window {
    bergy_source *source;
    bergy_buffer text;
    int64_t dropped; /* How many bytes came before `text`. */
    size_t start;
    int64_t line; /* Of `start`. */
    bool at_end;
    bergy_error fault; /* What lies just past the text, if its code is set. */
} bergy_window;

bergy_status bergy_window_open(bergy_window *out, bergy_arena *arena, const char *path,
                               const char *encoding, bergy_error *err);
/** A window on a copy of `text`, with nothing after it. */
bergy_window bergy_window_of(bergy_arena *arena, bergy_bytes text);
/** Drop what is before `start`, and read more or set `at_end`. */
bergy_status bergy_window_extend(bergy_window *window, bergy_error *err);
/** Read ahead until `size` bytes follow `start`, or the file ends, or there is a fault. */
void bergy_window_fill(bergy_window *window, size_t size);
/** How many bytes of text come before `start`. */
int64_t bergy_window_offset(const bergy_window *window);

/** How many lines end in `text`, by LF, CRLF or CR. */
int64_t bergy_count_line_ends(bergy_bytes text);
/** A quick test, which is true of all that trimming would change. */
static inline bool bergy_datum_may_be_padded(bergy_bytes text)
{
    /* As signed bytes, all that may be padding are at most a space. */
    return text.size > 0 &&
           ((int8_t)text.data[0] <= ' ' || (int8_t)text.data[text.size - 1] <= ' ');
}

/** Without the spaces, tabs and no-break spaces around it. */
bergy_bytes bergy_datum_trim(bergy_bytes text);
/** Quoted, shortened and on one line, for a message. */
const char *bergy_datum_excerpt(bergy_arena *arena, bergy_bytes text);

#endif
