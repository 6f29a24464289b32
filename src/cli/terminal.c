#include "cli/terminal.h"

#include <locale.h>
#include <wchar.h>

#include "base/text.h"

void bergy_terminal_escape(bergy_buffer *out, bergy_bytes text)
{
    for (size_t at = 0; at < text.size;) {
        uint32_t point;
        size_t size = bergy_utf8_decode(&point, (bergy_bytes){text.data + at, text.size - at});
        if (size == 0)
            bergy_buffer_printf(out, "\\x%02x", text.data[at++]);
        else if (point == '\t' || point == '\r')
            bergy_buffer_print(out, point == '\t' ? "\\t" : "\\r");
        else if ((point < ' ' && point != '\n') || (point >= 0x7F && point < 0xA0))
            bergy_buffer_printf(out, "\\x%02x", point);
        else
            bergy_buffer_append(out, text.data + at, size);
        at += size;
    }
}

/* Our output is UTF-8 whatever the user's locale, and wcwidth() must know that. */
static size_t width_of(uint32_t point)
{
    static locale_t utf8;
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);

    locale_t earlier = uselocale(utf8);
    int width = wcwidth((wchar_t)point);
    uselocale(earlier);
    return width < 0 ? 1 : (size_t)width;
}

size_t bergy_terminal_width(bergy_bytes line)
{
    size_t width = 0;
    for (size_t at = 0; at < line.size;) {
        uint32_t point;
        size_t size = bergy_utf8_decode(&point, (bergy_bytes){line.data + at, line.size - at});
        width += size > 1 ? width_of(point) : 1;
        at += size > 0 ? size : 1;
    }
    return width;
}
