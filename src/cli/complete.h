/* Completing the word before the shell's cursor. */
#ifndef BERGY_CLI_COMPLETE_H
#define BERGY_CLI_COMPLETE_H

#include "base/text.h"

typedef struct bergy_completion {
    size_t replaced;       /* The size of the word, which ends the line. */
    const char *text;      /* What all matches start with; NULL if there are none. */
    bergy_strings matches; /* Sorted. */
} bergy_completion;

/** Words match in any case. Keywords, which are in upper case, follow a lower-case start. */
bergy_completion bergy_complete(bergy_arena *arena, const char *line, bergy_strings words);

#endif
