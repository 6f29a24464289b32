#include "sql/load/csv.h"

#include <inttypes.h>

#include "sql/load/stops.h"

_Static_assert((int)BERGY_STOPS_SPAN <= (int)BERGY_TEXT_SLACK, "a span may start at the end");

typedef enum outcome {
    SPLIT,
    NEEDS_MORE,
    OPEN_QUOTE,
    TEXT_AFTER_QUOTE,
    ZERO_BYTE,
    TOO_WIDE,
} outcome;

static const char *const problems[] = {
    [OPEN_QUOTE] = "a quote is never closed; if quotes are plain text here, use --quote none",
    [TEXT_AFTER_QUOTE] = ("text follows the closing quote; use --quote none if quotes are plain "
                          "text here, or --backslash-escapes if they are written \\\""),
    [ZERO_BYTE] = "there is a zero byte, so the file is damaged, is not text, or needs --encoding",
    [TOO_WIDE] = "the row has too many columns",
};

enum {
    SEEN_LF = 1,
    SEEN_CRLF = 2,
    SEEN_CR = 4,
};

/* The split of one record, which changes no text, since it may have to start again. */
typedef struct cursor {
    const uint8_t *at;
    const uint8_t *end;
    bool is_final;
    bool has_escapes;
    int64_t inner_lines;
} cursor;

void bergy_csv_init(bergy_csv *csv, bergy_window *window, uint8_t separator,
                    const bergy_load_options *options)
{
    *csv = (bergy_csv){.window = window, .options = options, .separator = separator};
    csv->quote = options->quote ? options->quote : '"';
    csv->is_irregular = csv->quote != '"' || options->backslash_escapes ||
                        separator == BERGY_LOAD_NO_CHARACTER || separator == ' ';
    csv->stops[0] = true;
    csv->stops['\n'] = true;
    csv->stops['\r'] = true;
    csv->stops[separator] = true;
    csv->stops[csv->quote] = true;
}

static bool is_escape(const bergy_csv *csv, const uint8_t *at)
{
    if (at[0] == csv->quote)
        return at[1] == csv->quote;
    return at[0] == '\\' && csv->options->backslash_escapes &&
           (at[1] == csv->quote || at[1] == '\\');
}

static outcome split_quoted(bergy_datum *cell, bergy_csv *csv, cursor *c)
{
    const uint8_t *start = c->at + 1;
    const uint8_t *at = start;
    int64_t lines = 0;

    for (;; at++) {
        at = bergy_stops_next(at, csv->quote, '\\');
        if (at == c->end)
            return c->is_final ? OPEN_QUOTE : NEEDS_MORE;
        if (*at == 0)
            return ZERO_BYTE;
        if (is_escape(csv, at)) {
            c->has_escapes = true;
            at++;
        } else if (*at == csv->quote) {
            break;
        } else {
            lines += *at == '\n' || (*at == '\r' && at[1] != '\n');
        }
    }
    *cell = (bergy_datum){{start, (size_t)(at - start)}, BERGY_DATUM_QUOTED};
    c->inner_lines += lines;
    csv->is_irregular |= lines > 0;
    for (at++; (*at == ' ' || *at == '\t') && *at != csv->separator; at++)
        csv->is_irregular = true;
    c->at = at;
    return csv->stops[*at] && *at != csv->quote ? SPLIT : TEXT_AFTER_QUOTE;
}

static outcome split_cell(bergy_datum *cell, bergy_csv *csv, cursor *c)
{
    const uint8_t *at = c->at;

    for (;; at++) {
        at = bergy_stops_next(at, csv->separator, csv->quote);
        if (*at != csv->quote)
            break;
        csv->is_irregular |= at > c->at;
        if (bergy_datum_trim((bergy_bytes){c->at, (size_t)(at - c->at)}).size == 0) {
            c->at = at;
            return split_quoted(cell, csv, c);
        }
    }
    *cell = (bergy_datum){{c->at, (size_t)(at - c->at)}, BERGY_DATUM_BARE};
    if (bergy_datum_may_be_padded(cell->text) && !csv->options->keep_spaces) {
        cell->text = bergy_datum_trim(cell->text);
        csv->is_irregular |= cell->text.size != (size_t)(at - c->at);
    }
    c->at = at;
    return SPLIT;
}

static outcome split_line_end(bergy_csv *csv, cursor *c)
{
    if (c->end - c->at <= (*c->at == '\r') && !c->is_final)
        return NEEDS_MORE;
    if (c->at == c->end)
        return SPLIT;
    if (*c->at == 0)
        return ZERO_BYTE;
    unsigned kind = *c->at == '\n' ? SEEN_LF : c->at[1] == '\n' ? SEEN_CRLF : SEEN_CR;
    c->at += kind == SEEN_CRLF ? 2 : 1;
    csv->line_ends |= kind;
    csv->is_irregular |= csv->line_ends > SEEN_CRLF;
    return SPLIT;
}

/* Split the cells that are bare, not padded and not the last, for as long as they come. */
static void split_plain_cells(bergy_record *record, const bergy_csv *csv, cursor *c)
{
    uint8_t separator = csv->separator;
    uint8_t quote = csv->quote;
    bergy_datum *cells = record->cells.items;
    size_t count = record->cells.count;
    size_t room = record->cells.capacity < BERGY_LOAD_COLUMNS_MAX ? record->cells.capacity
                                                                  : BERGY_LOAD_COLUMNS_MAX;
    const uint8_t *at = c->at;
    const uint8_t *span = at;
    uint64_t stops = bergy_stops_in_span(span, separator, quote);

    for (; count + 1 < room; count++, stops &= stops - 1) {
        while (!stops) {
            span += BERGY_STOPS_SPAN;
            stops = bergy_stops_in_span(span, separator, quote);
        }
        const uint8_t *stop = span + __builtin_ctzll(stops);
        bergy_bytes text = {at, (size_t)(stop - at)};
        if (*stop != separator || bergy_datum_may_be_padded(text))
            break;
        cells[count] = (bergy_datum){text, BERGY_DATUM_BARE};
        at = stop + 1;
    }
    record->cells.count = count;
    c->at = at;
}

/* On a fault, the cells before the faulty one are in `record`. */
static outcome split_record(bergy_record *record, bergy_csv *csv, cursor *c)
{
    for (record->cells.count = 0; record->cells.count < BERGY_LOAD_COLUMNS_MAX; c->at++) {
        bergy_datum cell;
        if (*c->at != csv->quote)
            split_plain_cells(record, csv, c);
        outcome result = split_cell(&cell, csv, c);
        bool is_last = *c->at != csv->separator;

        if (result == SPLIT && is_last)
            result = split_line_end(csv, c);
        if (result != SPLIT)
            return result;
        if (record->cells.count < record->cells.capacity)
            record->cells.items[record->cells.count++] = cell;
        else
            BERGY_PUSH(csv->window->text.arena, &record->cells, cell);
        if (is_last)
            return SPLIT;
    }
    return TOO_WIDE;
}

static void remove_escapes(bergy_record *record, const bergy_csv *csv)
{
    for (size_t i = 0; i < record->cells.count; i++) {
        bergy_datum *cell = &record->cells.items[i];
        uint8_t *text = (uint8_t *)cell->text.data;
        size_t size = 0;

        if (cell->kind != BERGY_DATUM_QUOTED)
            continue;
        for (size_t from = 0; from < cell->text.size; from++) {
            from += is_escape(csv, text + from);
            text[size++] = text[from];
        }
        cell->text.size = size;
    }
}

bool bergy_csv_skips_any(const bergy_csv *csv, bergy_line_range lines)
{
    const bergy_load_options *options = csv->options;

    for (size_t i = 0; i < options->skipped_lines.count; i++) {
        const bergy_line_range *range = &options->skipped_lines.items[i];
        if (lines.last >= range->first && lines.first <= range->last)
            return true;
    }
    return lines.first < options->header_line;
}

/* A skipped line is not split, so its quotes need not be in order. */
static outcome skip_line(bergy_csv *csv, cursor *c)
{
    csv->is_irregular = true;
    while (c->at < c->end && *c->at != '\n' && *c->at != '\r')
        c->at++;
    return split_line_end(csv, c);
}

void bergy_csv_merge(bergy_csv *csv, const bergy_csv *other)
{
    csv->line_ends |= other->line_ends;
    csv->is_irregular |= other->is_irregular || csv->line_ends > SEEN_CRLF;
    if (other->longest_record > csv->longest_record)
        csv->longest_record = other->longest_record;
}

bergy_status bergy_csv_next(bergy_record *record, bergy_csv *csv, bergy_error *err)
{
    bergy_window *window = csv->window;

    record->cells.count = 0;
    record->line = 0;
    while (window->start < window->text.size || !window->at_end) {
        const uint8_t *start = window->text.data + window->start;
        cursor c = {start, window->text.data + window->text.size, window->at_end};
        bool skips = bergy_csv_skips_any(csv, (bergy_line_range){window->line, window->line});
        outcome result = skips ? skip_line(csv, &c) : split_record(record, csv, &c);

        if (result == NEEDS_MORE && bergy_window_extend(window, err) == BERGY_OK)
            continue;
        if (result != SPLIT) {
            if (result != NEEDS_MORE)
                bergy_error_set(err, BERGY_INVALID, "%s", problems[result]);
            return bergy_wrap(err, "line %" PRId64 ", column %zu", window->line + c.inner_lines,
                              record->cells.count + 1);
        }
        size_t size = (size_t)(c.at - start);
        record->line = skips ? 0 : window->line;
        window->line += 1 + c.inner_lines;
        window->start += size;
        if (size > csv->longest_record)
            csv->longest_record = size;
        if (c.has_escapes)
            remove_escapes(record, csv);
        if (!skips)
            break;
    }
    return BERGY_OK;
}
