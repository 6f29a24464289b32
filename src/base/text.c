#include "base/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    SUGGESTED_NAME_SIZE_MAX = 128
};

static char fold(char letter)
{
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

char *bergy_text_copy(bergy_arena *arena, const char *text)
{
    return text ? bergy_text_slice(arena, text, strlen(text)) : NULL;
}

char *bergy_text_slice(bergy_arena *arena, const void *data, size_t size)
{
    return (char *)bergy_bytes_copy(arena, (bergy_bytes){data, size}).data;
}

char *bergy_text_format(bergy_arena *arena, const char *format, ...)
{
    bergy_buffer text = {.arena = arena};
    va_list args;
    va_start(args, format);
    bergy_buffer_vprintf(&text, format, args);
    va_end(args);
    return bergy_buffer_text(&text);
}

char *bergy_text_join(bergy_arena *arena, const char *const *parts, size_t count,
                      const char *separator)
{
    bergy_buffer text = {.arena = arena};
    for (size_t i = 0; i < count; i++) {
        bergy_buffer_print(&text, i ? separator : "");
        bergy_buffer_print(&text, parts[i]);
    }
    return bergy_buffer_text(&text);
}

char *bergy_text_lower(bergy_arena *arena, const char *text)
{
    char *lower = bergy_text_slice(arena, text, strlen(text));
    for (char *letter = lower; *letter; letter++)
        *letter = fold(*letter);
    return lower;
}

bool bergy_text_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool bergy_text_equal_folded(const char *a, const char *b)
{
    if (!a || !b)
        return a == b;
    while (*a && fold(*a) == fold(*b)) {
        a++;
        b++;
    }
    return *a == *b;
}

bool bergy_text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool bergy_text_ends_with(const char *text, const char *suffix)
{
    size_t size = strlen(text);
    size_t suffix_size = strlen(suffix);
    return size >= suffix_size && strcmp(text + size - suffix_size, suffix) == 0;
}

bool bergy_text_to_int64(int64_t *out, const char *text)
{
    const char *digits = text + (*text == '-' || *text == '+');
    if (*digits < '0' || *digits > '9')
        return false;
    char *end;
    errno = 0;
    long long value = strtoll(text, &end, 10);
    if (errno != 0 || *end != '\0')
        return false;
    *out = value;
    return true;
}

size_t bergy_utf8_decode(uint32_t *code_point, bergy_bytes bytes)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};

    if (bytes.size == 0)
        return 0;
    uint8_t lead = bytes.data[0];
    if (lead < 0x80) {
        *code_point = lead;
        return 1;
    }
    size_t size = 2 + (lead >= 0xE0) + (lead >= 0xF0);
    if (lead < 0xC0 || lead >= 0xF8 || size > bytes.size)
        return 0;
    uint32_t value = lead & (0x7FU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((bytes.data[i] & 0xC0) != 0x80)
            return 0;
        value = value << 6 | (bytes.data[i] & 0x3FU);
    }
    if (value < least[size] || value > 0x10FFFF || (value >= 0xD800 && value <= 0xDFFF))
        return 0;
    *code_point = value;
    return size;
}

void bergy_utf8_encode(bergy_buffer *out, uint32_t code_point)
{
    static const uint8_t leads[] = {0, 0xC0, 0xE0, 0xF0};

    int trailing = (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
    bergy_buffer_put(out, (uint8_t)(leads[trailing] | code_point >> (6 * trailing)));
    while (trailing-- > 0)
        bergy_buffer_put(out, (uint8_t)(0x80 | (code_point >> (6 * trailing) & 0x3F)));
}

bool bergy_utf8_is_valid(bergy_bytes bytes)
{
    uint32_t code_point;
    for (size_t at = 0, size; at < bytes.size; at += size) {
        size = bergy_utf8_decode(&code_point, (bergy_bytes){bytes.data + at, bytes.size - at});
        if (size == 0)
            return false;
    }
    return true;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Edits between two names, ignoring case. Swapping two neighbours counts as one. */
static size_t edit_distance(const char *a, size_t a_size, const char *b, size_t b_size)
{
    size_t rows[3][SUGGESTED_NAME_SIZE_MAX + 1] = {{0}};

    for (size_t j = 0; j <= b_size; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= a_size; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i - 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b_size; j++) {
            size_t replace = above[j - 1] + (fold(a[i - 1]) != fold(b[j - 1]));
            row[j] = smaller(replace, smaller(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && fold(a[i - 1]) == fold(b[j - 2]) &&
                fold(a[i - 2]) == fold(b[j - 1]))
                row[j] = smaller(row[j], rows[(i - 2) % 3][j - 2] + 1);
        }
    }
    return rows[a_size % 3][b_size];
}

const char *bergy_text_nearest(const char *name, const char *const *candidates, size_t count)
{
    size_t size = strlen(name);
    size_t best = smaller(size, size / 3 + 2);
    const char *nearest = NULL;

    for (size_t i = 0; i < count && size <= SUGGESTED_NAME_SIZE_MAX; i++) {
        size_t candidate_size = strlen(candidates[i]);
        if (candidate_size > SUGGESTED_NAME_SIZE_MAX)
            continue;
        size_t distance = edit_distance(name, size, candidates[i], candidate_size);
        if (distance < best) {
            best = distance;
            nearest = candidates[i];
        }
    }
    return nearest;
}

void bergy_error_suggest(bergy_error *err, const char *name, const char *const *candidates,
                         size_t count)
{
    const char *nearest = bergy_text_nearest(name, candidates, count);
    if (nearest)
        bergy_error_set(err, err->code, "%s; did you mean \"%s\"?", err->message, nearest);
}
