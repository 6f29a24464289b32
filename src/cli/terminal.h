/* Users' text on a terminal. */
#ifndef BERGY_CLI_TERMINAL_H
#define BERGY_CLI_TERMINAL_H

#include "base/buffer.h"

/** Append `text` with its control characters, but for line ends, spelt out as escapes. */
void bergy_terminal_escape(bergy_buffer *out, bergy_bytes text);

/** The columns that one line of such text fills. */
size_t bergy_terminal_width(bergy_bytes line);

#endif
