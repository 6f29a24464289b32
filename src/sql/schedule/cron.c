#include "sql/schedule/cron.h"

#include <string.h>

#include "base/calendar.h"

enum {
    MINUTE,
    HOUR,
    DAY,
    MONTH,
    WEEKDAY,
};

enum {
    MS_PER_MINUTE = 60000,
    MINUTES_PER_DAY = 1440,
    /* Dates fall on the same weekdays again after 400 years. */
    CYCLE_DAYS = 146097,
};

typedef struct field {
    const char *name;
    int min;
    int max;
    const char *words[13]; /* For the values from `min` on. */
} field;

static const field FIELDS[BERGY_CRON_FIELDS] = {
    {"minute", 0, 59},
    {"hour", 0, 23},
    {"day of the month", 1, 31},
    {"month",
     1,
     12,
     {"jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"}},
    {"day of the week", 0, 7, {"sun", "mon", "tue", "wed", "thu", "fri", "sat"}},
};

static const char *const SHORTHANDS[][2] = {
    {"@hourly", "0 * * * *"},   {"@daily", "0 0 * * *"},   {"@midnight", "0 0 * * *"},
    {"@weekly", "0 0 * * 0"},   {"@monthly", "0 0 1 * *"}, {"@yearly", "0 0 1 1 *"},
    {"@annually", "0 0 1 1 *"},
};

/* End `text` at the first `separator`, and give what follows that; NULL if it has none. */
static char *cut(char *text, char separator)
{
    char *found = strchr(text, separator);
    if (!found)
        return NULL;
    *found = '\0';
    return found + 1;
}

static bergy_status parse_value(int64_t *out, const field *kind, const char *text, bergy_error *err)
{
    for (*out = kind->min; kind->words[*out - kind->min]; ++*out)
        if (bergy_text_equal_folded(text, kind->words[*out - kind->min]))
            return BERGY_OK;
    if (bergy_text_to_int64(out, text) && *out >= kind->min && *out <= kind->max)
        return BERGY_OK;
    return bergy_fail(err, BERGY_INVALID, "the %s must be from %d to %d, not \"%s\"", kind->name,
                      kind->min, kind->max, text);
}

static bergy_status parse_range(uint64_t *allowed, const field *kind, char *text, bergy_error *err)
{
    const char *step_text = cut(text, '/');
    int64_t first = kind->min;
    int64_t last = kind->max;
    int64_t step = 1;
    if (step_text && (!bergy_text_to_int64(&step, step_text) || step < 1 || step > kind->max))
        return bergy_fail(err, BERGY_INVALID, "a step of the %s must be from 1 to %d, not \"%s\"",
                          kind->name, kind->max, step_text);
    if (!bergy_text_equal(text, "*")) {
        const char *last_text = cut(text, '-');
        BERGY_TRY(parse_value(&first, kind, text, err));
        if (last_text || !step_text)
            BERGY_TRY(parse_value(&last, kind, last_text ? last_text : text, err));
        if (kind == &FIELDS[WEEKDAY] && last == 0 && first > 0)
            last = 7;
        if (first > last)
            return bergy_fail(err, BERGY_INVALID, "the range %s-%s runs backwards", text,
                              last_text);
    }
    for (int64_t value = first; value <= last; value += step)
        *allowed |= UINT64_C(1) << value;
    return BERGY_OK;
}

static bool allows(const bergy_cron *cron, int index, int64_t value)
{
    return cron->allowed[index] >> value & 1;
}

static bool matches_day(const bergy_cron *cron, int64_t days)
{
    bergy_date date = bergy_date_from_days(days);
    bool by_date = allows(cron, DAY, date.day);
    /* The epoch was a Thursday. */
    bool by_weekday = allows(cron, WEEKDAY, bergy_floor_remainder(days + 4, 7));
    return allows(cron, MONTH, date.month) &&
           (cron->takes_either_day ? by_date || by_weekday : by_date && by_weekday);
}

static bergy_status parse_fields(bergy_cron *out, bergy_arena *arena, char *text, bergy_error *err)
{
    BERGY_VECTOR(char *) words = {0};
    char *rest;
    for (char *word = strtok_r(text, " \t", &rest); word; word = strtok_r(NULL, " \t", &rest))
        BERGY_PUSH(arena, &words, word);
    if (words.count != BERGY_CRON_FIELDS)
        return bergy_fail(err, BERGY_INVALID,
                          "it needs 5 fields (minute, hour, day, month, weekday), and has %zu",
                          words.count);
    *out =
        (bergy_cron){.takes_either_day = *words.items[DAY] != '*' && *words.items[WEEKDAY] != '*'};
    for (size_t i = 0; i < BERGY_CRON_FIELDS; i++) {
        for (char *range = words.items[i]; range; range = rest) {
            rest = cut(range, ',');
            BERGY_TRY(parse_range(&out->allowed[i], &FIELDS[i], range, err));
        }
    }
    /* Sunday is both 0 and 7. */
    out->allowed[WEEKDAY] |= out->allowed[WEEKDAY] >> 7;
    for (int64_t days = 0; days < CYCLE_DAYS; days++)
        if (matches_day(out, days))
            return BERGY_OK;
    return bergy_fail(err, BERGY_INVALID, "no date matches it");
}

bergy_status bergy_cron_parse(bergy_cron *out, bergy_arena *arena, const char *text,
                              bergy_error *err)
{
    const char *fields = text;
    for (size_t i = 0; i < BERGY_COUNT(SHORTHANDS); i++)
        if (bergy_text_equal_folded(text, SHORTHANDS[i][0]))
            fields = SHORTHANDS[i][1];
    if (parse_fields(out, arena, bergy_text_copy(arena, fields), err) != BERGY_OK)
        return bergy_wrap(err, "cron expression \"%s\"", text);
    return BERGY_OK;
}

int64_t bergy_cron_next_ms(const bergy_cron *cron, int64_t after_ms)
{
    int64_t start = bergy_floor_divide(after_ms, MS_PER_MINUTE) + 1;
    int64_t minute = bergy_floor_remainder(start, MINUTES_PER_DAY);
    for (int64_t days = bergy_floor_divide(start, MINUTES_PER_DAY);; days++, minute = 0) {
        if (!matches_day(cron, days))
            continue;
        for (; minute < MINUTES_PER_DAY; minute++)
            if (allows(cron, HOUR, minute / 60) && allows(cron, MINUTE, minute % 60))
                return (days * MINUTES_PER_DAY + minute) * MS_PER_MINUTE;
    }
}
