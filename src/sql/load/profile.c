#include "sql/load/profile.h"

#include <float.h>
#include <string.h>
#include <strings.h>

#include "sql/load/moment.h"
#include "sql/load/numeral.h"

enum {
    SPARE_MISFITS = 8,
    ALL_READINGS = (1 << BERGY_READING_TEXT) - 1,
    ONLY_POINT = 1 << BERGY_READING_POINT,
    ONLY_NUMBERS = ONLY_POINT | 1 << BERGY_READING_COMMA,
    ONLY_DATES = 1 << BERGY_READING_DMY | 1 << BERGY_READING_MDY,
    POINTED = BERGY_NUMERAL_POINT | BERGY_NUMERAL_REAL,
    INT_DIGITS = 9, /* Any number with this many fits. */
};

typedef enum absence {
    PRESENT,
    EMPTY,
    MARKER,
    DASH,
} absence;

static const char *const markers[] = {"NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "\\N"};

const char *const *bergy_profile_markers(size_t *count)
{
    *count = BERGY_COUNT(markers);
    return markers;
}

static bool is_one_of(bergy_bytes text, const char *const *words, size_t count, bool any_case)
{
    for (size_t i = 0; i < count; i++) {
        if (strlen(words[i]) == text.size &&
            (any_case ? strncasecmp : strncmp)(words[i], (const char *)text.data, text.size) == 0)
            return true;
    }
    return false;
}

/* A quick test, which is true of each of the usual words for a missing value. */
static inline bool may_be_absent(bergy_bytes text)
{
    static const bool initials[256] = {
        ['N'] = true, ['n'] = true, ['#'] = true, ['<'] = true, ['\\'] = true,
        ['-'] = true, ['.'] = true, ['?'] = true, [0xE2] = true};

    return text.size <= 4 && initials[text.data[0]] &&
           (text.data[text.size - 1] < '0' || text.data[text.size - 1] > '9') &&
           (text.size > 1 || (text.data[0] | 0x20) != 'n');
}

static absence absence_of(const bergy_datum *datum, bergy_bytes text,
                          const bergy_load_options *options)
{
    static const char *const dashes[] = {"na", "n/a", "n.a.", "null", "none",   "nil",   "nat",
                                         "-",  "--",  ".",    "?",    "\u2013", "\u2014"};

    if (text.size == 0)
        return EMPTY;
    if (datum->kind == BERGY_DATUM_LITERAL || datum->kind == BERGY_DATUM_NESTED)
        return PRESENT;
    if (options->nulls.count > 0)
        return is_one_of(text, options->nulls.items, options->nulls.count, false) ? MARKER
                                                                                  : PRESENT;
    if (!may_be_absent(text))
        return PRESENT;
    if (datum->kind != BERGY_DATUM_STRING && is_one_of(text, markers, BERGY_COUNT(markers), false))
        return MARKER;
    return is_one_of(text, dashes, BERGY_COUNT(dashes), true) ? DASH : PRESENT;
}

bool bergy_profile_is_null(const bergy_profile *profile, const bergy_datum *datum, bool as_text,
                           const bergy_load_options *options)
{
    bool trims = !as_text && bergy_datum_may_be_padded(datum->text);
    absence found = absence_of(datum, trims ? bergy_datum_trim(datum->text) : datum->text, options);

    if (found == PRESENT || !as_text || datum->kind == BERGY_DATUM_ABSENT)
        return found != PRESENT;
    if (found == MARKER && options->nulls.count > 0)
        return true;
    /* Quotes make it text, unless they are around every cell and so mean nothing. */
    if (datum->kind == BERGY_DATUM_QUOTED && (profile->kinds & 1U << BERGY_DATUM_BARE))
        return false;
    return found != DASH && datum->kind != BERGY_DATUM_STRING;
}

bool bergy_boolean_parse(bool *out, bergy_bytes text, bool is_lenient)
{
    static const char *const truths[] = {"true", "yes", "y", "t", "1"};
    static const char *const untruths[] = {"false", "no", "n", "f", "0"};
    size_t count = is_lenient ? BERGY_COUNT(truths) : 1;

    *out = is_one_of(text, truths, count, true);
    return *out || is_one_of(text, untruths, count, true);
}

void bergy_tally_merge(bergy_tally *tally, const bergy_tally *other)
{
    tally->fits += other->fits;
    tally->misfits += other->misfits;
    tally->traits |= other->traits;
    if (other->whole_digits > tally->whole_digits)
        tally->whole_digits = other->whole_digits;
    if (other->scale > tally->scale)
        tally->scale = other->scale;
    tally->exceeds_int |= other->exceeds_int;
    tally->exceeds_long |= other->exceeds_long;
    tally->exceeds_double |= other->exceeds_double;
}

/* One value on its way into a profile. */
typedef struct entry {
    bergy_profile *profile;
    bergy_arena *arena;
    bergy_bytes text;
    int64_t line;
} entry;

static void remember(bergy_example *example, const entry *e)
{
    if (example->line == 0)
        *example = (bergy_example){e->line, bergy_datum_excerpt(e->arena, e->text)};
}

static bool is_open(const entry *e, bergy_reading reading)
{
    return !(e->profile->closed & 1U << reading);
}

static void count(const entry *e, bergy_reading reading, bool fits, unsigned traits)
{
    bergy_tally *tally = &e->profile->tallies[reading];

    if (fits) {
        tally->fits++;
        tally->traits |= traits;
        return;
    }
    remember(&tally->misfit, e);
    if (++tally->misfits > tally->fits + tally->credit + SPARE_MISFITS)
        e->profile->closed |= 1U << reading;
}

static void count_numeral(const entry *e, bergy_reading reading, const bergy_numeral *numeral)
{
    bergy_tally *tally = &e->profile->tallies[reading];
    int whole_digits = bergy_numeral_whole_digits(numeral);

    count(e, reading, true, numeral->traits);
    if (numeral->traits & (BERGY_NUMERAL_POINT | BERGY_NUMERAL_COMMA))
        remember(&tally->doubt, e);
    if (whole_digits > tally->whole_digits)
        tally->whole_digits = whole_digits;
    if (-numeral->exponent > tally->scale)
        tally->scale = -numeral->exponent;
    tally->exceeds_int = tally->exceeds_int || !bergy_numeral_fits_integer(numeral, 32);
    tally->exceeds_long = tally->exceeds_long || !bergy_numeral_fits_integer(numeral, 64);
    tally->exceeds_double = tally->exceeds_double || !bergy_numeral_fits_double(numeral);
}

static void add_numeral(const entry *e, bergy_datum_kind kind)
{
    bergy_numeral numeral;
    bool fits = false;

    for (bergy_reading reading = BERGY_READING_POINT; reading <= BERGY_READING_COMMA; reading++) {
        if (!is_open(e, reading))
            continue;
        /* A number with neither mark reads the same both ways, and JSON's own have a point. */
        bool has_comma = reading == BERGY_READING_COMMA && kind != BERGY_DATUM_LITERAL;
        if (!fits || (numeral.traits & (BERGY_NUMERAL_POINT | BERGY_NUMERAL_COMMA)))
            fits = bergy_numeral_parse(&numeral, e->text, has_comma ? ',' : '.');
        if (fits)
            count_numeral(e, reading, &numeral);
        else
            count(e, reading, false, 0);
    }
}

static void add_moment(const entry *e, const bergy_load_options *options)
{
    bergy_moment moment = {0};
    bool fits = false;

    for (bergy_reading reading = BERGY_READING_DMY; reading <= BERGY_READING_MDY; reading++) {
        bergy_date_order order =
            reading == BERGY_READING_DMY ? BERGY_DATE_ORDER_DMY : BERGY_DATE_ORDER_MDY;
        if (!is_open(e, reading))
            continue;
        if (!fits || (moment.traits & BERGY_MOMENT_ORDERED))
            fits = bergy_moment_parse(&moment, e->text, order, options);
        count(e, reading, fits, moment.traits);
        if (fits && (moment.traits & (BERGY_MOMENT_SWAPPABLE | BERGY_MOMENT_SHORT_YEAR)))
            remember(&e->profile->tallies[reading].doubt, e);
    }
    if (is_open(e, BERGY_READING_TIME)) {
        fits = bergy_moment_parse_time(&moment, e->text);
        count(e, BERGY_READING_TIME, fits, moment.traits);
    }
}

static bool is_code(bergy_bytes text)
{
    return text.size == 2 && text.data[0] >= 'A' && text.data[0] <= 'Z' && text.data[1] >= 'A' &&
           text.data[1] <= 'Z';
}

static void add_absence(const entry *e, absence found, bergy_datum_kind kind)
{
    bergy_profile *profile = e->profile;

    profile->empties += found == EMPTY;
    profile->markers += found == MARKER;
    profile->dashes += found == DASH;
    profile->has_empty_quotes |= found == EMPTY && kind == BERGY_DATUM_QUOTED;
    if (found != EMPTY)
        remember(&profile->marker, e);
    if (found == MARKER && is_code(e->text))
        remember(&profile->na, e);
}

static void add_cell(bergy_profile *profile, bergy_arena *arena, const bergy_datum *datum,
                     int64_t line, const bergy_load_options *options)
{
    entry e = {profile, arena, datum->text, line};
    bool truth;

    if (datum->kind != BERGY_DATUM_BARE || options->keep_spaces) {
        e.text = bergy_datum_trim(e.text);
        profile->is_padded |= e.text.size != datum->text.size;
    }
    absence found = absence_of(datum, e.text, options);
    if (found != PRESENT) {
        add_absence(&e, found, datum->kind);
        return;
    }
    profile->values++;
    profile->has_non_code |= !is_code(e.text);
    if (profile->closed == ALL_READINGS)
        return;
    add_numeral(&e, datum->kind);
    add_moment(&e, options);
    if (is_open(&e, BERGY_READING_BOOLEAN))
        count(&e, BERGY_READING_BOOLEAN, bergy_boolean_parse(&truth, e.text, false), 0);
}

/* Whether a plain number of this size would change nothing in the tally but its count. */
static inline bool covers(const bergy_tally *tally, bergy_numeral_size size)
{
    if (size.whole_digits > tally->whole_digits || size.scale > tally->scale)
        return false;
    /* One with a scale is no integer, as the tally knows from the value that gave it its own. */
    return (size.whole_digits <= INT_DIGITS || tally->exceeds_int) &&
           size.whole_digits + size.scale <= DBL_DIG &&
           (!size.has_point || (tally->traits & POINTED) == POINTED);
}

static inline bool count_plain_number(bergy_tally *tallies, const bergy_datum *datum, unsigned open)
{
    bergy_numeral_size size;
    bool is_either = open == ONLY_NUMBERS;

    if (!bergy_numeral_measure_plain(&size, datum->text) ||
        !covers(&tallies[BERGY_READING_POINT], size))
        return false;
    if (is_either && ((size.has_point && datum->kind != BERGY_DATUM_LITERAL) ||
                      !covers(&tallies[BERGY_READING_COMMA], size)))
        return false;
    tallies[BERGY_READING_POINT].fits++;
    tallies[BERGY_READING_COMMA].fits += is_either;
    return true;
}

static inline bool count_plain_date(bergy_tally *tallies, bergy_bytes text)
{
    if (!bergy_moment_is_plain_date(text))
        return false;
    for (bergy_reading reading = BERGY_READING_DMY; reading <= BERGY_READING_MDY; reading++) {
        tallies[reading].fits++;
        tallies[reading].traits |= BERGY_MOMENT_UNZONED;
    }
    return true;
}

/*
 * A short cut for add_cell(), for a plainly written value in a column that has settled on text,
 * numbers or dates. If it returns false, it has changed nothing.
 */
static inline bool add_plain_cell(bergy_profile *profile, const bergy_datum *datum,
                                  const bergy_load_options *options)
{
    unsigned open = ~profile->closed & ALL_READINGS;
    bergy_bytes text = datum->text;
    bool is_plain = false;

    if (text.size == 0 || !profile->has_non_code ||
        (options->nulls.count > 0 && absence_of(datum, text, options) != PRESENT))
        return false;
    if (open == ONLY_NUMBERS || open == ONLY_POINT)
        is_plain = count_plain_number(profile->tallies, datum, open);
    else if (open == ONLY_DATES)
        is_plain = count_plain_date(profile->tallies, text);
    else if (open == 0)
        is_plain = !bergy_datum_may_be_padded(text) && !may_be_absent(text);
    profile->values += is_plain;
    return is_plain;
}

void bergy_profile_add(bergy_profile *profiles, bergy_arena *arena, const bergy_record *record,
                       const bergy_load_options *options)
{
    const bergy_datum *cells = record->cells.items;

    for (size_t i = 0, width = record->cells.count; i < width; i++) {
        profiles[i].kinds |= 1U << cells[i].kind;
        if (!add_plain_cell(&profiles[i], &cells[i], options))
            add_cell(&profiles[i], arena, &cells[i], record->line, options);
    }
}

bergy_profile bergy_profile_fork(const bergy_profile *profile)
{
    bergy_profile fork = {.closed = profile->closed};

    for (size_t i = 0; i < BERGY_COUNT(fork.tallies); i++)
        fork.tallies[i].credit = profile->tallies[i].fits - profile->tallies[i].misfits;
    return fork;
}

bool bergy_profile_can_join(const bergy_profile *profile, const bergy_profile *fork)
{
    for (size_t i = 0; i < BERGY_COUNT(fork->tallies); i++) {
        const bergy_tally *tally = &profile->tallies[i];
        /* Even if all the fork's misfits came before its fits, counting would not have stopped. */
        bool stays_open = tally->misfits + fork->tallies[i].misfits <= tally->fits + SPARE_MISFITS;
        bool was_counted = fork->tallies[i].fits + fork->tallies[i].misfits > 0;
        if (was_counted && !stays_open)
            return false;
    }
    return profile->closed == fork->closed;
}

static void join_example(bergy_example *example, bergy_arena *arena, bergy_example later,
                         int64_t lines_before)
{
    if (example->line == 0 && later.line != 0)
        *example =
            (bergy_example){lines_before + later.line, bergy_text_copy(arena, later.excerpt)};
}

void bergy_profile_join(bergy_profile *profile, bergy_arena *arena, const bergy_profile *fork,
                        int64_t lines_before)
{
    for (size_t i = 0; i < BERGY_COUNT(fork->tallies); i++) {
        bergy_tally *tally = &profile->tallies[i];
        bergy_tally_merge(tally, &fork->tallies[i]);
        join_example(&tally->misfit, arena, fork->tallies[i].misfit, lines_before);
        join_example(&tally->doubt, arena, fork->tallies[i].doubt, lines_before);
    }
    profile->kinds |= fork->kinds;
    profile->values += fork->values;
    profile->empties += fork->empties;
    profile->markers += fork->markers;
    profile->dashes += fork->dashes;
    join_example(&profile->marker, arena, fork->marker, lines_before);
    join_example(&profile->na, arena, fork->na, lines_before);
    profile->is_padded |= fork->is_padded;
    profile->has_empty_quotes |= fork->has_empty_quotes;
    profile->has_non_code |= fork->has_non_code;
}
