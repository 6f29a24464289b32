#include "sql/load/layout.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "sql/load/moment.h"
#include "sql/load/numeral.h"

enum {
    SAMPLE_SIZE = 1 << 19,
    SAMPLE_ROWS = 200,
    TITLE_ROWS_MAX = 50,
};

/* What matters here of a record that is not blank. */
typedef struct row {
    bergy_record record;
    size_t used;  /* Cells up to the last that is not empty. */
    size_t named; /* Cells that are not empty. A header's first may be, above an index. */
    size_t typed; /* Numbers and dates. */
    bool precedes_blank;
} row;

typedef struct sample {
    uint8_t separator;
    BERGY_VECTOR(row) rows;
    size_t width; /* The commonest number of cells, if that is above one. */
    size_t votes;
    size_t used;
} sample;

static bool is_year(bergy_bytes text)
{
    return text.size == 4 && (memcmp(text.data, "19", 2) == 0 || memcmp(text.data, "20", 2) == 0);
}

static bool is_typed(bergy_bytes text)
{
    static const bergy_load_options options = {0};
    bergy_numeral numeral;
    bergy_moment moment;

    if (bergy_numeral_parse(&numeral, text, '.') || bergy_numeral_parse(&numeral, text, ','))
        return !(numeral.traits & (BERGY_NUMERAL_NAN | BERGY_NUMERAL_INFINITE));
    return bergy_moment_parse(&moment, text, BERGY_DATE_ORDER_DMY, &options) ||
           bergy_moment_parse(&moment, text, BERGY_DATE_ORDER_MDY, &options);
}

static bergy_bytes cell_at(const row *r, size_t index)
{
    return index < r->used ? r->record.cells.items[index].text : (bergy_bytes){0};
}

static row describe(bergy_record record)
{
    row r = {.record = record};

    for (size_t i = 0; i < record.cells.count; i++) {
        bergy_bytes text = record.cells.items[i].text;
        r.named += text.size > 0 || i == 0;
        r.typed += is_typed(text);
        if (text.size > 0)
            r.used = i + 1;
    }
    return r;
}

static void measure(sample *s)
{
    size_t used_votes = 0;

    for (size_t i = 0; i < s->rows.count; i++) {
        size_t width = s->rows.items[i].record.cells.count;
        size_t votes = 0;
        for (size_t j = i; j < s->rows.count; j++)
            votes += s->rows.items[j].record.cells.count == width;
        if (width > 1 && votes * 2 >= s->rows.count - i && votes >= s->votes) {
            s->votes = votes;
            s->width = width;
        }
    }
    for (size_t i = 0; i < s->rows.count; i++) {
        size_t used = s->rows.items[i].used;
        size_t votes = 0;
        for (size_t j = i; j < s->rows.count; j++)
            votes += s->rows.items[j].used == used;
        if (votes > used_votes || (votes == used_votes && used > s->used)) {
            used_votes = votes;
            s->used = used;
        }
    }
}

/* It ends at the first fault, which reading the file will meet again and report. */
static sample take_sample(bergy_arena *arena, const bergy_window *window, uint8_t separator,
                          const bergy_load_options *options, int64_t first_line)
{
    bergy_window copy = bergy_window_of(arena, bergy_buffer_bytes(&window->text));
    sample s = {.separator = separator};
    bergy_error ignored;
    bergy_csv csv;

    copy.fault.code = BERGY_LIMIT;
    copy.at_end = window->at_end;
    bergy_csv_init(&csv, &copy, separator, options);
    while (s.rows.count < SAMPLE_ROWS) {
        bergy_record record = {0};
        if (bergy_csv_next(&record, &csv, &ignored) != BERGY_OK || record.line == 0)
            break;
        row r = describe(record);
        if (r.used > 0 && record.line >= first_line)
            BERGY_PUSH(arena, &s.rows, r);
        else if (s.rows.count > 0)
            s.rows.items[s.rows.count - 1].precedes_blank = true;
    }
    measure(&s);
    return s;
}

/* The separator that a first line such as "sep=;" gives Excel, or 0. */
static uint8_t declared_separator(const bergy_window *window)
{
    const char *text = (const char *)window->text.data;
    size_t at = text[0] == '"';

    if (strncasecmp(text + at, "sep=", 4) != 0 || text[at + 4] == 0)
        return 0;
    char end = text[2 * at + 5 < window->text.size ? 2 * at + 5 : window->text.size];
    return end == '\n' || end == '\r' || end == text[at + 4] ? (uint8_t)text[at + 4] : 0;
}

static sample best_sample(bergy_arena *arena, const bergy_window *window,
                          const bergy_load_options *options)
{
    uint8_t declared = declared_separator(window);
    uint8_t known = options->separator ? options->separator : declared;
    sample best = take_sample(arena, window, known ? known : ',', options, declared ? 2 : 1);

    /* The comma loses a tie, since it is the likeliest to be part of a value. */
    for (const char *other = "|;\t"; !known && *other; other++) {
        sample s = take_sample(arena, window, (uint8_t)*other, options, 1);
        if (s.votes > 0 && s.votes >= best.votes)
            best = s;
    }
    return best;
}

/* Whether row `index` has text above a column of numbers or dates. */
static bool heads_typed_column(const sample *s, size_t index)
{
    const row *header = &s->rows.items[index];

    for (size_t i = 0; index + 1 < s->rows.count && i < header->used; i++) {
        if (!is_typed(cell_at(header, i)) && is_typed(cell_at(header + 1, i)))
            return true;
    }
    return false;
}

static bool is_comment(const row *r)
{
    bergy_bytes first = cell_at(r, 0);

    return first.size > 0 && (first.data[0] == '#' || first.data[0] == '`');
}

/* Whether the row ends a block of "Exported,2026-04-03" lines that a header follows. */
static bool is_detail(const sample *s, size_t index)
{
    bool has_value = false;

    for (size_t i = index; i + 1 < s->rows.count && i < TITLE_ROWS_MAX; i++) {
        const row *r = &s->rows.items[i];
        bergy_bytes label = cell_at(r, 0);
        if (r->used > 2)
            return false;
        has_value |= r->typed > 0 || (label.size > 0 && label.data[label.size - 1] == ':');
        if (r->precedes_blank)
            return has_value && r[1].typed == 0 && r[1].named >= s->used &&
                   !heads_typed_column(s, index) && heads_typed_column(s, i + 1);
    }
    return false;
}

static bool is_title(const sample *s, size_t index)
{
    const row *r = &s->rows.items[index];

    if (index + 1 == s->rows.count)
        return false;
    bool next_is_header =
        r[1].typed == 0 && r[1].named >= s->used && heads_typed_column(s, index + 1);
    if (s->width == 0)
        return (r->precedes_blank || is_comment(r)) && next_is_header;
    if (is_comment(r) && r->record.cells.count != s->width)
        return true;
    if (r->named * 2 <= s->used || (r->named < s->used && next_is_header))
        return true;
    return r->record.cells.count == 1 || is_detail(s, index);
}

/* A header may have years, or other numbers and dates where the rows below have words too. */
static bergy_status check_is_header(bergy_arena *arena, const sample *s, size_t index,
                                    bergy_error *err)
{
    const row *header = &s->rows.items[index];

    for (size_t i = 0; i < header->used && !heads_typed_column(s, index); i++) {
        bergy_bytes text = cell_at(header, i);
        if (is_typed(text) &&
            !(is_year(text) && index + 1 < s->rows.count && !is_year(cell_at(header + 1, i))))
            return bergy_fail(err, BERGY_INVALID,
                              "line %" PRId64 ", column %zu: %s looks like data, not the name of a "
                              "column; use --no-header, or name the header with --header-line",
                              header->record.line, i + 1, bergy_datum_excerpt(arena, text));
    }
    return BERGY_OK;
}

static bergy_status find_header(bergy_csv_layout *out, bergy_arena *arena, const sample *s,
                                bergy_error *err)
{
    size_t index = 0;
    bool is_set_apart = false;

    for (; index < TITLE_ROWS_MAX && is_title(s, index); index++)
        is_set_apart |= s->rows.items[index].precedes_blank || is_comment(&s->rows.items[index]);
    const row *header = &s->rows.items[index];
    out->first_line = header->record.line;
    out->has_title = index > 0;
    BERGY_TRY(check_is_header(arena, s, index, err));
    if (index == 0 || is_set_apart || heads_typed_column(s, index) ||
        header[-1].record.cells.count == s->width)
        return BERGY_OK;
    return bergy_fail(err, BERGY_INVALID,
                      "line %" PRId64 " may be the header or a title above it; name the header "
                      "with --header-line, or use --separator none if there is one column",
                      s->rows.items[0].record.line);
}

bergy_status bergy_csv_find_layout(bergy_csv_layout *out, bergy_window *window,
                                   const bergy_load_options *options, bergy_error *err)
{
    bergy_status status = BERGY_OK;
    bergy_arena scratch;

    while (window->text.size < SAMPLE_SIZE && !window->at_end && window->fault.code == BERGY_OK)
        BERGY_TRY(bergy_window_extend(window, err));
    bergy_arena_init(&scratch);
    sample s = best_sample(&scratch, window, options);
    *out = (bergy_csv_layout){s.separator, s.rows.count ? s.rows.items[0].record.line : 1};
    if (s.rows.count > 0 && !options->no_header && options->header_line == 0)
        status = find_header(out, &scratch, &s, err);
    bergy_arena_release(&scratch);
    return status;
}
