#include "cli/complete.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool is_word_byte(char byte)
{
    return (byte & 0x80) || isalnum((unsigned char)byte) || strchr("_.\"", byte);
}

static bool is_keyword(const char *word)
{
    return word[strspn(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_")] == '\0';
}

static int compare_words(const void *a, const void *b)
{
    return strcasecmp(*(const char *const *)a, *(const char *const *)b);
}

static const char *common_start(bergy_arena *arena, bergy_strings matches)
{
    const char *first = matches.items[0];
    size_t size = strlen(first);
    while (strncasecmp(first, matches.items[matches.count - 1], size) != 0 ||
           (first[size] & 0xC0) == 0x80)
        size--;
    return bergy_text_slice(arena, first, size);
}

bergy_completion bergy_complete(bergy_arena *arena, const char *line, bergy_strings words)
{
    const char *start = line + strlen(line);
    while (start > line && is_word_byte(start[-1]))
        start--;

    bergy_completion result = {.replaced = strlen(start)};
    for (size_t i = 0; i < words.count && result.replaced > 0; i++) {
        const char *word = words.items[i];
        if (strncasecmp(word, start, result.replaced) != 0)
            continue;
        if (is_keyword(word) && islower((unsigned char)*start))
            word = bergy_text_lower(arena, word);
        BERGY_PUSH(arena, &result.matches, word);
    }
    if (result.matches.count > 0) {
        qsort(result.matches.items, result.matches.count, sizeof(char *), compare_words);
        result.text = common_start(arena, result.matches);
    }
    return result;
}
