/* The web console's files, which scripts/build-console turns into C. */
#ifndef BERGY_SERVER_CONSOLE_H
#define BERGY_SERVER_CONSOLE_H

#include <stddef.h>

typedef struct bergy_console_file {
    const char *name; /* NULL ends the list. */
    const char *digest;
    const unsigned char *data;
    size_t size;
} bergy_console_file;

extern const bergy_console_file bergy_console_files[];

#endif
