#include "server/identity/base64.h"

#include <string.h>

/* OpenSSL's decoders know neither the URL alphabet nor text without padding. */
static int digit_value(uint8_t digit)
{
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    if (digit == '-' || digit == '_')
        return digit == '-' ? 62 : 63;
    const char *found = memchr(DIGITS, digit, sizeof DIGITS - 1);
    return found ? (int)(found - DIGITS) : -1;
}

bool bergy_base64_decode(bergy_bytes *out, bergy_arena *arena, bergy_bytes text)
{
    bergy_buffer bytes = {.arena = arena};
    uint32_t bits = 0;
    int count = 0;

    while (text.size > 0 && text.data[text.size - 1] == '=')
        text.size--;
    for (size_t i = 0; i < text.size; i++) {
        int value = digit_value(text.data[i]);
        if (value < 0)
            return false;
        bits = bits << 6 | (uint32_t)value;
        count += 6;
        if (count >= 8) {
            count -= 8;
            bergy_buffer_put(&bytes, (uint8_t)(bits >> count));
        }
    }
    bergy_buffer_text(&bytes);
    *out = bergy_buffer_bytes(&bytes);
    return text.size % 4 != 1;
}
