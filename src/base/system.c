#include "base/system.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/random.h>
#include <time.h>

static int64_t read_clock_us(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

int64_t bergy_clock_now_us(void)
{
    return read_clock_us(CLOCK_REALTIME);
}

int64_t bergy_clock_now_ms(void)
{
    return bergy_clock_now_us() / 1000;
}

int64_t bergy_clock_monotonic_us(void)
{
    return read_clock_us(CLOCK_MONOTONIC);
}

void bergy_clock_sleep_us(int64_t duration_us)
{
    struct timespec left = {duration_us / 1000000, duration_us % 1000000 * 1000};
    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        ;
}

void bergy_random_fill(void *out, size_t size)
{
    for (size_t filled = 0; filled < size;) {
        ssize_t got = getrandom((char *)out + filled, size - filled, 0);
        if (got < 0 && errno != EINTR)
            abort();
        filled += got > 0 ? (size_t)got : 0;
    }
}

int64_t bergy_random_id(void)
{
    uint64_t bits = 0;
    while (bits >> 1 == 0)
        bergy_random_fill(&bits, sizeof bits);
    return (int64_t)(bits >> 1);
}

char *bergy_random_uuid(bergy_arena *arena)
{
    uint8_t bytes[16];
    bergy_random_fill(bytes, sizeof bytes);
    bytes[6] = (bytes[6] & 0x0F) | 0x40;
    bytes[8] = (bytes[8] & 0x3F) | 0x80;

    bergy_buffer text = {.arena = arena};
    bergy_buffer_print_uuid(&text, bytes);
    return bergy_buffer_text(&text);
}
