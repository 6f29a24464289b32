/*
 * Preloaded into the program, so that a stored lake names no real user or host, and so that its
 * tokens, receipts and streams never grow old. The clock runs, $CLOCK_SHIFT_S seconds off.
 * libfaketime would do for the clock, but it can hang beside AddressSanitizer.
 */
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static long long shift_s;

__attribute__((constructor)) static void read_shift(void)
{
    const char *text = getenv("CLOCK_SHIFT_S");
    shift_s = text ? strtoll(text, NULL, 10) : 0;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved. */
int clock_gettime(clockid_t clock, struct timespec *now)
{
    int status = (int)syscall(SYS_clock_gettime, clock, now);
    if (status == 0 && clock == CLOCK_REALTIME)
        now->tv_sec += shift_s;
    return status;
}

int getpwuid_r(uid_t uid, struct passwd *entry, char *room, size_t size, struct passwd **found)
{
    snprintf(room, size, "keeper");
    *entry = (struct passwd){.pw_name = room, .pw_uid = uid, .pw_dir = "/nonexistent"};
    *found = entry;
    return 0;
}

int gethostname(char *name, size_t size)
{
    snprintf(name, size, "example");
    return 0;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
