#include "sql/load/input.h"

#include <inttypes.h>
#include <string.h>

static bool looks_like_json(bergy_arena *arena, const bergy_window *window, const char *name)
{
    const char *lower = bergy_text_lower(arena, name);
    const char *text = (const char *)window->text.data;

    if (bergy_text_ends_with(lower, ".json") || bergy_text_ends_with(lower, ".jsonl") ||
        bergy_text_ends_with(lower, ".ndjson"))
        return true;
    text += strspn(text, " \t\r\n");
    int second = text[0] ? (uint8_t)text[1 + strspn(text + 1, " \t\r\n")] : '\0';
    return (text[0] == '{' && second == '"') ||
           (text[0] == '[' && (second == '{' || second == ']'));
}

static bool is_blank(const bergy_record *record)
{
    for (size_t i = 0; i < record->cells.count; i++) {
        if (record->cells.items[i].text.size > 0)
            return false;
    }
    return record->line != 0;
}

/* A name that wraps over lines in a spreadsheet is on one line in a table. */
static const char *tidy_name(bergy_arena *arena, bergy_bytes text)
{
    bergy_buffer name = {.arena = arena};
    bool after_break = false;

    text = bergy_datum_trim(text);
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] < ' ') {
            after_break = name.size > 0 && name.data[name.size - 1] != ' ';
            continue;
        }
        if (after_break && text.data[i] != ' ')
            bergy_buffer_put(&name, ' ');
        bergy_buffer_put(&name, text.data[i]);
        after_break = false;
    }
    return bergy_buffer_text(&name);
}

static bergy_status read_header(bergy_input *input, bergy_arena *arena, bergy_error *err)
{
    bergy_record record = {0};

    do {
        BERGY_TRY(bergy_csv_next(&record, &input->csv, err));
        if (record.line == 0)
            return bergy_fail(err, BERGY_INVALID, "the file is empty%s",
                              input->options->header_line ? " from the header's line on" : "");
    } while (record.line < input->layout.first_line || is_blank(&record));
    input->csv.is_irregular |= record.line > 1;

    for (size_t i = 0; i < record.cells.count; i++) {
        bool has_name = !input->options->no_header && record.cells.items[i].text.size > 0;
        BERGY_PUSH(arena, &input->header,
                   has_name ? tidy_name(arena, record.cells.items[i].text) : "");
        if (record.cells.items[i].text.size > 0)
            input->named_width = i + 1;
    }
    if (input->options->no_header)
        input->first = record;
    return BERGY_OK;
}

bergy_status bergy_input_open(bergy_input *input, bergy_arena *arena, const char *path,
                              const char *name, bergy_shape *shape,
                              const bergy_load_options *options, bergy_error *err)
{
    *input = (bergy_input){.options = options};
    BERGY_TRY(bergy_window_open(&input->window, arena, path, options->encoding, err));
    if (input->window.at_end)
        return bergy_fail(err, BERGY_INVALID, "the file is empty");
    if (options->format == BERGY_LOAD_JSON ||
        (options->format == BERGY_LOAD_DETECT && looks_like_json(arena, &input->window, name))) {
        input->shape = shape;
        bergy_json_records_init(&input->json, &input->window, shape);
        return BERGY_OK;
    }
    BERGY_TRY(bergy_csv_find_layout(&input->layout, &input->window, options, err));
    bergy_csv_init(&input->csv, &input->window, input->layout.separator, options);
    return read_header(input, arena, err);
}

static bergy_status fit_width(bergy_record *record, bergy_input *input, bergy_error *err)
{
    bergy_arena *arena = input->window.text.arena;
    size_t width = input->header.count;
    size_t count = record->cells.count;

    input->csv.is_irregular = true;
    for (size_t i = width; i < count; i++) {
        if (record->cells.items[i].text.size > 0)
            return bergy_fail(err, BERGY_INVALID,
                              "line %" PRId64 ", column %zu: %s is past the last column, so a "
                              "separator in this row may lack quotes; mend it, leave it out with "
                              "--skip-lines %" PRId64 ", or check --separator and --header-line",
                              record->line, i + 1,
                              bergy_datum_excerpt(arena, record->cells.items[i].text),
                              record->line);
    }
    if (count < input->named_width && !input->options->fill_short_rows)
        return bergy_fail(err, BERGY_INVALID,
                          "line %" PRId64 ", column %zu: the row ends after %zu of %zu columns; "
                          "mend it, leave it out with --skip-lines %" PRId64
                          ", or make the rest NULL with --fill-short-rows",
                          record->line, count + 1, count, input->named_width, record->line);
    while (record->cells.count < width)
        BERGY_PUSH(arena, &record->cells, (bergy_datum){0});
    record->cells.count = width;
    return BERGY_OK;
}

static bool repeats_header(const bergy_record *record, const bergy_input *input)
{
    for (size_t i = 0; i < input->named_width; i++) {
        bergy_bytes name = bergy_bytes_of(input->header.items[i]);
        if (!bergy_bytes_equal(record->cells.items[i].text, name))
            return false;
    }
    return input->named_width > 1;
}

bergy_status bergy_input_next(bergy_record *record, bergy_input *input, bergy_error *err)
{
    if (input->shape)
        return bergy_json_records_next(record, &input->json, err);
    if (input->first.line != 0) {
        *record = input->first;
        input->first.line = 0;
        return BERGY_OK;
    }
    BERGY_TRY(bergy_csv_next(record, &input->csv, err));
    for (; is_blank(record); input->blank_rows++)
        BERGY_TRY(bergy_csv_next(record, &input->csv, err));
    if (record->line == 0)
        return BERGY_OK;
    if (record->cells.count != input->header.count)
        BERGY_TRY(fit_width(record, input, err));
    if (repeats_header(record, input))
        return bergy_fail(err, BERGY_INVALID,
                          "line %" PRId64 ", column 1: the header is repeated here; leave it out "
                          "with --skip-lines %" PRId64,
                          record->line, record->line);
    return BERGY_OK;
}

bergy_strings bergy_input_names(bergy_arena *arena, const bergy_input *input)
{
    bergy_strings names = {0};

    for (size_t i = 0; i < input->header.count; i++)
        BERGY_PUSH(arena, &names, bergy_text_copy(arena, input->header.items[i]));
    for (size_t i = 0; input->shape && i < input->shape->members.entries.count; i++)
        BERGY_PUSH(arena, &names, tidy_name(arena, input->shape->members.entries.items[i].key));
    return names;
}

bool bergy_input_is_regular(const bergy_input *input)
{
    return !input->shape && !input->csv.is_irregular && input->blank_rows == 0 &&
           bergy_source_is_verbatim(input->window.source);
}

void bergy_input_part_open(bergy_input_part *part, bergy_arena *arena, const bergy_input *whole,
                           bergy_bytes text)
{
    /* Its lines have no true numbers yet, so it can skip none. */
    part->options = *whole->options;
    part->options.skipped_lines.count = 0;
    part->options.header_line = 0;
    part->input = (bergy_input){
        .options = &part->options,
        .window = bergy_window_of(arena, text),
        .header = whole->header,
        .named_width = whole->named_width,
    };
    bergy_csv_init(&part->input.csv, &part->input.window, whole->csv.separator, &part->options);
}

bool bergy_input_part_is_next(const bergy_input_part *part, const bergy_input *whole,
                              int64_t offset)
{
    int64_t line_count = part->input.window.line - 1;
    bergy_line_range lines = {whole->window.line, whole->window.line + line_count - 1};

    return bergy_window_offset(&whole->window) == offset &&
           !bergy_csv_skips_any(&whole->csv, lines);
}

void bergy_input_part_take(bergy_input *whole, const bergy_input_part *part)
{
    whole->window.start += part->input.window.text.size;
    whole->window.line += part->input.window.line - 1;
    whole->blank_rows += part->input.blank_rows;
    bergy_csv_merge(&whole->csv, &part->input.csv);
}
