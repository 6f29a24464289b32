/*
 * Pieces are cut at line feeds, in the hope that rows end there. If the first piece starts with a
 * row and reads well, it closes each quote that it opens, so the next starts with a row too.
 */
#include "sql/load/visit.h"

#include <string.h>

#include "base/parallel.h"

enum {
    ROWS_BETWEEN_CHECKS = 4096,
    PIECE_SIZE = 1 << 18,
    PIECES_PER_THREAD = 4,
    THREADS_MAX = 8,    /* One thread reads for them all, and could not feed more. */
    COLUMNS_MAX = 1000, /* With more, a fork would outweigh its piece. */
};

typedef struct piece {
    bergy_bytes text; /* In the input's window. */
    bergy_arena arena;
    void *fork;
    bergy_input_part part;
    bool is_sound;
} piece;

typedef struct reading {
    bergy_input *input;
    const bergy_statement *statement;
    const bergy_visitor *visitor;
    void *context;
    bergy_record record;
    size_t thread_count;
    bool minds_quotes; /* A piece has failed, perhaps since it was cut inside quotes. */
    size_t piece_count;
    piece pieces[THREADS_MAX * PIECES_PER_THREAD];
} reading;

/* Visit rows in turn, until the window's offset reaches `until` or the file ends. */
static bergy_status visit_in_turn(reading *self, int64_t until, bergy_error *err)
{
    for (int64_t row = 0; bergy_window_offset(&self->input->window) < until; row++) {
        if (row % ROWS_BETWEEN_CHECKS == 0)
            BERGY_TRY(bergy_statement_check_cancelled(self->statement, err));
        BERGY_TRY(bergy_input_next(&self->record, self->input, err));
        if (self->record.line == 0)
            break;
        BERGY_TRY(self->visitor->visit(&self->record, self->context, err));
    }
    return BERGY_OK;
}

static bool leaves_quote_open(const uint8_t *at, const uint8_t *end, uint8_t quote)
{
    bool is_open = false;

    for (; (at = memchr(at, quote, (size_t)(end - at))); at++)
        is_open = !is_open;
    return is_open;
}

/* The size of the piece at the start of `text`, or 0 if there is not enough for one. */
static size_t measure_piece(const reading *self, bergy_bytes text)
{
    const uint8_t *counted = text.data;
    bool is_open = false;

    for (size_t size = PIECE_SIZE; size < text.size;) {
        const uint8_t *feed = memchr(text.data + size, '\n', text.size - size);
        if (!feed)
            break;
        size = (size_t)(feed + 1 - text.data);
        if (self->minds_quotes)
            is_open ^= leaves_quote_open(counted, feed, self->input->csv.quote);
        /* A quote in a bare cell, as in 5" nails, is never closed. */
        if (!is_open || size > 2 * (size_t)PIECE_SIZE)
            return size;
        counted = feed;
    }
    return 0;
}

static void cut_pieces(reading *self)
{
    bergy_window *window = &self->input->window;
    size_t most = self->thread_count * PIECES_PER_THREAD;

    bergy_window_fill(window, most * PIECE_SIZE + PIECE_SIZE / 2);
    bergy_bytes rest = {window->text.data + window->start, window->text.size - window->start};
    for (self->piece_count = 0; self->piece_count < most; self->piece_count++) {
        size_t size = measure_piece(self, rest);
        if (size == 0)
            break;
        self->pieces[self->piece_count].text = (bergy_bytes){rest.data, size};
        rest = (bergy_bytes){rest.data + size, rest.size - size};
    }
}

static bergy_status read_piece(piece *p, const reading *self, bergy_error *err)
{
    bergy_record record = {0};

    bergy_input_part_open(&p->part, &p->arena, self->input, p->text);
    p->fork = self->visitor->fork(self->context, &p->arena);
    for (;;) {
        BERGY_TRY(bergy_input_next(&record, &p->part.input, err));
        if (record.line == 0)
            return BERGY_OK;
        BERGY_TRY(self->visitor->visit(&record, p->fork, err));
    }
}

static bergy_status run_piece(size_t index, size_t thread, void *context, bergy_error *err)
{
    reading *self = context;
    piece *p = &self->pieces[index];

    (void)thread;
    p->is_sound = read_piece(p, self, err) == BERGY_OK;
    return bergy_statement_check_cancelled(self->statement, err);
}

static bergy_status join_pieces(reading *self, bergy_error *err)
{
    const bergy_window *window = &self->input->window;
    int64_t start = bergy_window_offset(window);

    for (const piece *p = self->pieces; p < self->pieces + self->piece_count; p++) {
        int64_t end = start + (int64_t)p->text.size;
        self->minds_quotes |= !p->is_sound;
        if (p->is_sound && bergy_input_part_is_next(&p->part, self->input, start) &&
            self->visitor->join(self->context, p->fork, window->line - 1))
            bergy_input_part_take(self->input, &p->part);
        else
            BERGY_TRY(visit_in_turn(self, end, err));
        start = end;
    }
    return BERGY_OK;
}

static bergy_status visit_pieces(reading *self, bergy_error *err)
{
    for (size_t i = 0; i < self->piece_count; i++)
        bergy_arena_init(&self->pieces[i].arena);
    bergy_status status =
        bergy_parallel_run(self->piece_count, self->thread_count, run_piece, self, err);
    if (status == BERGY_OK)
        status = join_pieces(self, err);
    for (size_t i = 0; i < self->piece_count; i++)
        bergy_arena_release(&self->pieces[i].arena);
    return status;
}

bergy_status bergy_input_visit(bergy_input *input, const bergy_statement *statement,
                               const bergy_visitor *visitor, void *context, bergy_error *err)
{
    size_t cores = bergy_parallel_cores();
    reading self = {input, statement, visitor, context};

    if (input->shape || input->header.count > COLUMNS_MAX || cores == 1)
        return visit_in_turn(&self, INT64_MAX, err);
    self.thread_count = cores < THREADS_MAX ? cores : THREADS_MAX;

    /* The first rows teach the context what it need not look for, and its forks inherit that. */
    for (;; cut_pieces(&self)) {
        if (self.piece_count > 0) {
            BERGY_TRY(visit_pieces(&self, err));
            continue;
        }
        int64_t window_end = input->window.dropped + (int64_t)input->window.text.size;
        BERGY_TRY(visit_in_turn(&self, window_end + 1, err));
        if (self.record.line == 0)
            return BERGY_OK;
    }
}
