#include "sql/load/moment.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    NANOSECOND_DIGITS = 9,
    OFFSET_HOURS_MAX = 15,
    ASSUMED_FIRST_YEAR = 1950,
    PLAIN_DATE_SIZE = sizeof "2026-04-03" - 1,
};

static const char *const month_names[] = {"january",   "february", "march",    "april",
                                          "may",       "june",     "july",     "august",
                                          "september", "october",  "november", "december"};
static const char *const day_names[] = {"monday", "tuesday",  "wednesday", "thursday",
                                        "friday", "saturday", "sunday"};

typedef struct cursor {
    const uint8_t *at;
    const uint8_t *end;
} cursor;

/* One of the three parts of a date. */
typedef struct part {
    int value;
    int digits;    /* 0 for the name of a month. */
    uint8_t after; /* What separates it from the next. */
} part;

static bool accept(cursor *c, uint8_t byte)
{
    if (c->at == c->end || *c->at != byte)
        return false;
    c->at++;
    return true;
}

static bool accept_word(cursor *c, const char *word)
{
    size_t size = strlen(word);

    if ((size_t)(c->end - c->at) < size || strncasecmp((const char *)c->at, word, size) != 0)
        return false;
    c->at += size;
    return true;
}

/* Returns how many digits there were. */
static int take_number(int *out, cursor *c, int digits_max)
{
    int digits = 0;
    int value = 0;

    for (; digits < digits_max && c->at < c->end && *c->at >= '0' && *c->at <= '9'; digits++)
        value = value * 10 + (*c->at++ - '0');
    *out = value;
    return digits;
}

/* The position, from 1, of a name that is written out or cut to three or four letters; or 0. */
static int take_name(cursor *c, const char *const *names, size_t count)
{
    size_t size = 0;

    while (c->at + size < c->end && (c->at[size] | 0x20) >= 'a' && (c->at[size] | 0x20) <= 'z')
        size++;
    for (size_t i = 0; size >= 3 && i < count; i++) {
        if (strncasecmp((const char *)c->at, names[i], size) == 0 &&
            (size <= 4 || !names[i][size])) {
            c->at += size;
            return (int)i + 1;
        }
    }
    return 0;
}

static bool take_part(part *out, cursor *c, bool is_last)
{
    out->digits = take_number(&out->value, c, 4);
    if (out->digits == 0)
        out->value = take_name(c, month_names, BERGY_COUNT(month_names));
    if (out->digits == 3 || (out->digits == 0 && out->value == 0))
        return false;
    if (is_last || c->at == c->end)
        return is_last;
    if (*c->at > '9' && !accept_word(c, "st") && !accept_word(c, "nd") && !accept_word(c, "rd"))
        accept_word(c, "th");
    out->after = c->at < c->end ? *c->at++ : 0;
    if (out->after == '.' || out->after == ',')
        accept(c, ' ');
    return out->after == '-' || out->after == '/' || out->after == '.' || out->after == ' ' ||
           out->after == ',';
}

static inline bool is_date(int year, int month, int day)
{
    static const int lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};

    if (year < 1 || month < 1 || month > 12 || day < 1)
        return false;
    return day <= lengths[month - 1] ||
           (month == 2 && day == 29 && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
}

/* Negative unless both are digits, even when added to a hundred times another pair. */
static inline int digit_pair(const uint8_t *at)
{
    unsigned tens = at[0] - (unsigned)'0';
    unsigned units = at[1] - (unsigned)'0';

    return tens > 9 || units > 9 ? -100 * 100 : (int)(tens * 10 + units);
}

/* From PLAIN_DATE_SIZE bytes. */
static inline bool read_plain_date(bergy_moment *out, const uint8_t *at)
{
    out->year = 100 * digit_pair(at) + digit_pair(at + 2);
    out->month = digit_pair(at + 5);
    out->day = digit_pair(at + 8);
    return at[4] == '-' && at[7] == '-' && is_date(out->year, out->month, out->day);
}

bool bergy_moment_is_plain_date(bergy_bytes text)
{
    bergy_moment moment;

    return text.size == PLAIN_DATE_SIZE && read_plain_date(&moment, text.data);
}

static bool set_date(bergy_moment *out, const part *year, const part *month, const part *day,
                     int first_year)
{
    out->year = year->value;
    out->month = month->value;
    out->day = day->value;
    if (year->digits == 2) {
        first_year = first_year ? first_year : ASSUMED_FIRST_YEAR;
        out->year = first_year + (year->value + 100 - first_year % 100) % 100;
        out->traits |= BERGY_MOMENT_SHORT_YEAR;
    }
    return year->digits >= 2 && month->digits <= 2 && day->digits >= 1 && day->digits <= 2 &&
           is_date(out->year, out->month, out->day);
}

static bool arrange_date(bergy_moment *out, const part p[3], bergy_date_order order,
                         const bergy_load_options *options)
{
    int first_year = options->first_year;
    bool has_name = p[0].digits == 0 || p[1].digits == 0;

    if (!has_name && (p[0].after != p[1].after || p[0].after == ' ' || p[0].after == ','))
        return false;
    if (p[0].digits != 4 || p[1].digits != 2 || p[2].digits != 2 || p[0].after != '-')
        out->traits |= BERGY_MOMENT_RESPELT;
    if (p[0].digits == 4 || (options->date_order == BERGY_DATE_ORDER_YMD && p[2].digits < 4))
        return set_date(out, &p[0], &p[1], &p[2], first_year);
    if (has_name)
        return set_date(out, &p[2], &p[p[0].digits != 0], &p[p[0].digits == 0], first_year);

    /* 1.2.10 is a version; and where points separate a date, the day is first. */
    if (options->date_order != BERGY_DATE_ORDER_DETECT)
        order = options->date_order;
    else if (p[2].digits == 2 && p[0].after != '/' && p[0].digits + p[1].digits < 4)
        return false;
    else if (p[0].after == '.')
        return set_date(out, &p[2], &p[1], &p[0], first_year);
    out->traits |= BERGY_MOMENT_ORDERED;
    if (p[0].value != p[1].value && p[0].value <= 12 && p[1].value <= 12)
        out->traits |= BERGY_MOMENT_SWAPPABLE;
    bool day_first = order == BERGY_DATE_ORDER_DMY;
    return order != BERGY_DATE_ORDER_YMD &&
           set_date(out, &p[2], &p[day_first], &p[!day_first], first_year);
}

static bool take_date(bergy_moment *out, cursor *c, bergy_date_order order,
                      const bergy_load_options *options)
{
    part parts[3] = {{0}};
    cursor compact = *c;

    if (options->date_order == BERGY_DATE_ORDER_YMD && c->end - c->at == 8) {
        for (int i = 0; i < 3; i++)
            parts[i].digits = take_number(&parts[i].value, &compact, i == 0 ? 4 : 2);
        if (compact.at == compact.end) {
            *c = compact;
            out->traits |= BERGY_MOMENT_RESPELT;
            return set_date(out, &parts[0], &parts[1], &parts[2], 0);
        }
    }
    if (take_name(c, day_names, BERGY_COUNT(day_names))) {
        out->traits |= BERGY_MOMENT_RESPELT;
        accept(c, ',');
        accept(c, ' ');
    }
    const uint8_t *start = c->at;
    if (!take_part(&parts[0], c, false) || !take_part(&parts[1], c, false) ||
        !take_part(&parts[2], c, true))
        return false;
    if (c->at - start != PLAIN_DATE_SIZE)
        out->traits |= BERGY_MOMENT_RESPELT;
    return arrange_date(out, parts, order, options);
}

static bool take_half_of_day(bergy_moment *out, cursor *c)
{
    cursor rest = *c;

    if (!accept(&rest, ' '))
        accept_word(&rest, "\u202F");
    bool is_afternoon = accept_word(&rest, "pm") || accept_word(&rest, "p.m.");
    if (!is_afternoon && !accept_word(&rest, "am") && !accept_word(&rest, "a.m."))
        return true;
    if (out->hour < 1 || out->hour > 12)
        return false;
    *c = rest;
    out->hour = out->hour % 12 + (is_afternoon ? 12 : 0);
    out->traits |= BERGY_MOMENT_RESPELT;
    return true;
}

static bool take_seconds(bergy_moment *out, cursor *c)
{
    if (take_number(&out->second, c, 2) != 2)
        return false;
    if (accept(c, ','))
        out->traits |= BERGY_MOMENT_RESPELT;
    else if (!accept(c, '.'))
        return true;
    int digits = take_number(&out->nanosecond, c, NANOSECOND_DIGITS);
    for (int i = digits; i < NANOSECOND_DIGITS; i++)
        out->nanosecond *= 10;
    if (out->nanosecond % 1000 != 0)
        out->traits |= BERGY_MOMENT_NANOS;
    return digits > 0;
}

static bool take_clock(bergy_moment *out, cursor *c)
{
    int digits = take_number(&out->hour, c, 2);

    if (digits == 0 || !accept(c, ':') || take_number(&out->minute, c, 2) != 2)
        return false;
    bool has_seconds = accept(c, ':');
    out->traits |= BERGY_MOMENT_CLOCK | (digits == 2 && has_seconds ? 0 : BERGY_MOMENT_RESPELT);
    if ((has_seconds && !take_seconds(out, c)) || (c->at < c->end && !take_half_of_day(out, c)))
        return false;
    return out->hour < 24 && out->minute < 60 && out->second < 60;
}

static bool take_zone(bergy_moment *out, cursor *c)
{
    int hours = 0;
    int minutes = 0;

    out->traits |= BERGY_MOMENT_ZONED;
    if (accept(c, 'Z'))
        return true;
    bool has_space = accept(c, ' ');
    bool has_name = accept_word(c, "utc") || accept_word(c, "gmt");
    if (has_space || has_name)
        out->traits |= BERGY_MOMENT_RESPELT;
    bool is_west = accept(c, '-');
    if (!is_west && !accept(c, '+'))
        return has_name;
    if (take_number(&hours, c, 2) != 2)
        return false;
    if (!accept(c, ':') && c->at < c->end)
        out->traits |= BERGY_MOMENT_RESPELT;
    if ((c->at < c->end || c->at[-1] == ':') && take_number(&minutes, c, 2) != 2)
        return false;
    out->offset_minutes = (is_west ? -1 : 1) * (hours * 60 + minutes);
    return hours <= OFFSET_HOURS_MAX && minutes < 60;
}

bool bergy_moment_parse(bergy_moment *out, bergy_bytes text, bergy_date_order order,
                        const bergy_load_options *options)
{
    if (text.size < sizeof "1/2/26" - 1)
        return false;
    cursor c = {text.data, text.data + text.size};

    *out = (bergy_moment){0};
    if (text.size >= PLAIN_DATE_SIZE && read_plain_date(out, text.data))
        c.at += PLAIN_DATE_SIZE;
    else if (!take_date(out, &c, order, options))
        return false;
    if (c.at < c.end) {
        if (accept(&c, ','))
            out->traits |= BERGY_MOMENT_RESPELT;
        if ((!accept(&c, 'T') && !accept(&c, ' ')) || !take_clock(out, &c))
            return false;
    }
    if (c.at < c.end)
        return take_zone(out, &c) && c.at == c.end;
    out->traits |= BERGY_MOMENT_UNZONED;
    return true;
}

bool bergy_moment_parse_time(bergy_moment *out, bergy_bytes text)
{
    if (text.size == 0)
        return false;
    cursor c = {text.data, text.data + text.size};

    *out = (bergy_moment){0};
    return take_clock(out, &c) && c.at == c.end;
}

static void print_digits(bergy_buffer *out, char before, int value, size_t digits)
{
    if (before)
        bergy_buffer_put(out, (uint8_t)before);
    uint8_t *room = bergy_buffer_reserve(out, digits);
    for (size_t i = digits; i > 0; i--, value /= 10)
        room[i - 1] = (uint8_t)('0' + value % 10);
    out->size += digits;
}

void bergy_moment_print(bergy_buffer *out, const bergy_moment *moment)
{
    if (moment->year != 0) {
        print_digits(out, 0, moment->year, 4);
        print_digits(out, '-', moment->month, 2);
        print_digits(out, '-', moment->day, 2);
    }
    if (moment->traits & BERGY_MOMENT_CLOCK) {
        print_digits(out, moment->year != 0 ? 'T' : 0, moment->hour, 2);
        print_digits(out, ':', moment->minute, 2);
        print_digits(out, ':', moment->second, 2);
    }
    if (moment->nanosecond != 0)
        print_digits(out, '.', moment->nanosecond, NANOSECOND_DIGITS);
    if (moment->traits & BERGY_MOMENT_ZONED) {
        print_digits(out, moment->offset_minutes < 0 ? '-' : '+', abs(moment->offset_minutes) / 60,
                     2);
        print_digits(out, ':', abs(moment->offset_minutes) % 60, 2);
    }
}
