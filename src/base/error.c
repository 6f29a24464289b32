#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ELLIPSIS " ... "

/*
 * Keeps both ends of a message that is too long: the start says what was being done, and the end
 * names the cause.
 */
static void store_message(bergy_error *err, const char *text)
{
    size_t size = strlen(text);
    if (size < sizeof err->message) {
        memcpy(err->message, text, size + 1);
        return;
    }
    size_t head = (sizeof err->message - sizeof ELLIPSIS) / 2;
    size_t tail = size - head;
    while (head > 0 && (text[head] & 0xC0) == 0x80)
        head--;
    while ((text[tail] & 0xC0) == 0x80)
        tail++;
    snprintf(err->message, sizeof err->message, "%.*s" ELLIPSIS "%s", (int)head, text, text + tail);
}

static void format_message(bergy_error *err, const char *separator, const char *cause,
                           const char *format, va_list args)
{
    char *head = NULL;
    char *text = NULL;

    if (vasprintf(&head, format, args) < 0)
        abort();
    if (asprintf(&text, "%s%s%s", head, separator, cause) < 0)
        abort();
    store_message(err, text);
    free(head);
    free(text);
}

void bergy_error_set(bergy_error *err, bergy_status code, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    format_message(err, "", "", format, args);
    va_end(args);
    err->code = code;
}

void bergy_error_prefix(bergy_error *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    format_message(err, ": ", err->message, format, args);
    va_end(args);
}
