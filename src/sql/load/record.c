#include "sql/load/record.h"

#include <string.h>

#include "base/json.h"

enum {
    RECORD_MAX_MIB = 64,
    EXCERPT_SIZE = 60,
};

bergy_status bergy_window_open(bergy_window *out, bergy_arena *arena, const char *path,
                               const char *encoding, bergy_error *err)
{
    *out = (bergy_window){.text.arena = arena, .line = 1};
    BERGY_TRY(bergy_source_open(&out->source, arena, path, encoding, err));
    return bergy_window_extend(out, err);
}

static void seal(bergy_buffer *text)
{
    memset(bergy_buffer_reserve(text, BERGY_TEXT_SLACK), 0, BERGY_TEXT_SLACK);
}

bergy_window bergy_window_of(bergy_arena *arena, bergy_bytes text)
{
    bergy_window window = {.text.arena = arena, .line = 1, .at_end = true};

    bergy_buffer_reserve(&window.text, text.size + BERGY_TEXT_SLACK);
    bergy_buffer_append(&window.text, text.data, text.size);
    seal(&window.text);
    return window;
}

void bergy_window_fill(bergy_window *window, size_t size)
{
    bergy_buffer *text = &window->text;
    size_t kept = text->size - window->start;

    if (kept >= size || window->fault.code != BERGY_OK)
        return;
    if (kept > 0)
        memmove(text->data, text->data + window->start, kept);
    text->size = kept;
    window->dropped += (int64_t)window->start;
    window->start = 0;
    while (text->size < size && !window->at_end) {
        size_t before = text->size;
        if (bergy_source_read(text, window->source, &window->fault) != BERGY_OK)
            break;
        window->at_end = text->size == before;
    }
    seal(text);
}

bergy_status bergy_window_extend(bergy_window *window, bergy_error *err)
{
    size_t kept = window->text.size - window->start;

    if (window->fault.code != BERGY_OK) {
        *err = window->fault;
        return bergy_failure(err);
    }
    if (kept > (size_t)RECORD_MAX_MIB << 20)
        return bergy_fail(err, BERGY_LIMIT, "the row is longer than %d MiB; is a quote left open?",
                          RECORD_MAX_MIB);
    /* Doubling keeps the repeated splitting of a long record linear. */
    bergy_window_fill(window, 2 * kept + 1);
    return BERGY_OK;
}

int64_t bergy_window_offset(const bergy_window *window)
{
    return window->dropped + (int64_t)window->start;
}

int64_t bergy_count_line_ends(bergy_bytes text)
{
    int64_t count = 0;

    for (size_t i = 0; i < text.size; i++)
        count += text.data[i] == '\r' || (text.data[i] == '\n' && (!i || text.data[i - 1] != '\r'));
    return count;
}

static bool is_no_break_space(const uint8_t *at)
{
    return at[0] == 0xC2 && at[1] == 0xA0;
}

bergy_bytes bergy_datum_trim(bergy_bytes text)
{
    while (text.size > 0) {
        const uint8_t *last = text.data + text.size - 1;
        if (*last == ' ' || *last == '\t')
            text.size--;
        else if (text.size > 1 && is_no_break_space(last - 1))
            text.size -= 2;
        else if (*text.data == ' ' || *text.data == '\t')
            text = (bergy_bytes){text.data + 1, text.size - 1};
        else if (text.size > 1 && is_no_break_space(text.data))
            text = (bergy_bytes){text.data + 2, text.size - 2};
        else
            break;
    }
    return text;
}

const char *bergy_datum_excerpt(bergy_arena *arena, bergy_bytes text)
{
    bergy_buffer out = {.arena = arena};
    size_t size = text.size < EXCERPT_SIZE ? text.size : EXCERPT_SIZE;

    while (size < text.size && (text.data[size] & 0xC0) == 0x80)
        size++;
    bergy_json_print_string(&out, (bergy_bytes){text.data, size});
    if (size < text.size)
        bergy_buffer_print(&out, "...");
    return bergy_buffer_text(&out);
}
