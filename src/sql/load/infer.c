#include "sql/load/infer.h"

#include <inttypes.h>

#include "sql/load/moment.h"
#include "sql/load/numeral.h"

enum {
    MARKS = BERGY_NUMERAL_POINT | BERGY_NUMERAL_COMMA
};

static bool all_fit(const bergy_profile *profile, bergy_reading reading)
{
    return profile->tallies[reading].misfits == 0;
}

/* Of `first` and, for numbers and dates, its rival: the one that the options or values favour. */
static bergy_reading best_reading(const bergy_profile *profile, bergy_reading first,
                                  const bergy_load_options *options)
{
    if (first == BERGY_READING_POINT && options->decimal_mark)
        return options->decimal_mark == ',' ? BERGY_READING_COMMA : BERGY_READING_POINT;
    if (first != BERGY_READING_POINT && first != BERGY_READING_DMY)
        return first;
    return profile->tallies[first + 1].fits > profile->tallies[first].fits ? first + 1 : first;
}

/* Which of the two rival readings the file's other columns prove; TEXT if neither, or both. */
static bergy_reading proven_reading(const bergy_load_file *file, bergy_reading first)
{
    unsigned telling = first == BERGY_READING_POINT ? MARKS : BERGY_MOMENT_ORDERED;
    bool is_proven[2] = {false, false};

    for (size_t i = 0; i < file->columns.count; i++) {
        const bergy_profile *profile = &file->columns.items[i].profile;
        for (unsigned side = 0; side < 2; side++)
            is_proven[side] |= all_fit(profile, first + side) && !all_fit(profile, first + !side) &&
                               (profile->tallies[first + side].traits & telling);
    }
    return is_proven[0] == is_proven[1] ? BERGY_READING_TEXT : first + is_proven[1];
}

/* TEXT if the values can be read in two ways that differ. */
static bergy_reading settled_reading(const bergy_load_column *column, const bergy_load_file *file,
                                     bergy_reading first)
{
    const bergy_profile *profile = &column->profile;
    bool is_number = first == BERGY_READING_POINT;

    if ((!is_number && first != BERGY_READING_DMY) || !all_fit(profile, first) ||
        !all_fit(profile, first + 1) ||
        (is_number ? file->options->decimal_mark != 0 : file->options->date_order != 0))
        return best_reading(profile, first, file->options);
    unsigned traits = profile->tallies[first].traits;
    if (!(traits & (is_number ? MARKS : BERGY_MOMENT_SWAPPABLE)))
        return first;
    bergy_reading proven = proven_reading(file, first);
    /* 1.234 is what every program writes. Semicolons hint at a locale where it is a thousand. */
    if (proven == BERGY_READING_TEXT && is_number && !(traits & BERGY_NUMERAL_COMMA) &&
        file->separator != ';')
        return first;
    return proven;
}

static bergy_reading first_reading(const bergy_type *type)
{
    if (type->kind == BERGY_TYPE_BOOLEAN)
        return BERGY_READING_BOOLEAN;
    if (type->kind == BERGY_TYPE_TIME)
        return BERGY_READING_TIME;
    if (type->kind >= BERGY_TYPE_INT && type->kind <= BERGY_TYPE_DECIMAL)
        return BERGY_READING_POINT;
    if (type->kind >= BERGY_TYPE_DATE && type->kind <= BERGY_TYPE_TIMESTAMPTZ_NS)
        return BERGY_READING_DMY;
    return BERGY_READING_TEXT;
}

static bergy_status doubt(const bergy_load_column *column, bergy_example example,
                          const char *problem, bergy_error *err)
{
    return bergy_fail(err, BERGY_INVALID, "line %" PRId64 ", column \"%s\": %s %s", example.line,
                      column->name, example.excerpt, problem);
}

bergy_status bergy_load_choose_reading(bergy_load_column *column, const bergy_load_file *file,
                                       bergy_error *err)
{
    const bergy_profile *profile = &column->profile;
    bergy_reading first = first_reading(column->target->type);

    column->reading = settled_reading(column, file, first);
    if (first == BERGY_READING_TEXT) {
        if (profile->na.line && profile->values > 0 && !profile->has_non_code &&
            file->options->nulls.count == 0)
            return doubt(column, profile->na,
                         "may be a code like the others, or a missing value; keep it with "
                         "--null '', or make it NULL with --null NA",
                         err);
        return BERGY_OK;
    }
    if (column->reading == BERGY_READING_TEXT)
        return doubt(column, profile->tallies[first].doubt,
                     first == BERGY_READING_POINT
                         ? "is ambiguous: its mark may start decimals or separate thousands; say "
                           "which with --decimal-mark . or --decimal-mark ,"
                         : "is ambiguous: the day or the month may be first; say which with "
                           "--date-order dmy or --date-order mdy",
                     err);
    const bergy_tally *tally = &profile->tallies[column->reading];
    if (first == BERGY_READING_DMY && (tally->traits & BERGY_MOMENT_SHORT_YEAR) &&
        !file->options->first_year)
        return doubt(column, tally->doubt,
                     "is ambiguous: a year has two digits; give the earliest that it can be, as "
                     "in --first-year 1950, or keep the text with --type COLUMN=string",
                     err);
    return BERGY_OK;
}

/* The columns of one name, from every file. */
typedef struct member {
    const bergy_load_file *file;
    const bergy_load_column *column;
} member;

typedef BERGY_VECTOR(member) members;

static const bergy_type *number_type(bergy_arena *arena, const bergy_tally *tally)
{
    if (tally->traits & BERGY_NUMERAL_CODE)
        return NULL;
    if (!(tally->traits & BERGY_NUMERAL_REAL) && !tally->exceeds_long)
        return bergy_type_of(BERGY_TYPE_LONG);
    if ((tally->traits & BERGY_NUMERAL_REAL) && !tally->exceeds_double)
        return bergy_type_of(BERGY_TYPE_DOUBLE);
    if (tally->whole_digits + tally->scale > BERGY_DECIMAL_PRECISION_MAX ||
        (tally->traits & (BERGY_NUMERAL_NAN | BERGY_NUMERAL_INFINITE)))
        return NULL;
    return bergy_type_decimal(arena, BERGY_DECIMAL_PRECISION_MAX, tally->scale);
}

/* NULL if no type of format version 2 would hold the values exactly. */
static const bergy_type *tally_type(bergy_arena *arena, const bergy_tally *tally,
                                    bergy_reading first)
{
    if (first == BERGY_READING_POINT)
        return number_type(arena, tally);
    if (first == BERGY_READING_BOOLEAN)
        return bergy_type_of(BERGY_TYPE_BOOLEAN);
    if (tally->traits & BERGY_MOMENT_NANOS)
        return NULL;
    if (first == BERGY_READING_TIME)
        return bergy_type_of(BERGY_TYPE_TIME);
    if (tally->traits & BERGY_MOMENT_ZONED)
        return tally->traits & BERGY_MOMENT_UNZONED ? NULL : bergy_type_of(BERGY_TYPE_TIMESTAMPTZ);
    return bergy_type_of(tally->traits & BERGY_MOMENT_CLOCK ? BERGY_TYPE_TIMESTAMP
                                                            : BERGY_TYPE_DATE);
}

static const bergy_type *type_when_read(bergy_arena *arena, const members *all, bergy_reading first)
{
    bergy_tally total = {0};

    for (size_t i = 0; i < all->count; i++) {
        member m = all->items[i];
        const bergy_profile *profile = &m.column->profile;
        bergy_reading reading = settled_reading(m.column, m.file, first);
        const bergy_tally *tally =
            &profile->tallies[reading == BERGY_READING_TEXT ? first : reading];
        /* JSON has its own numbers and booleans, so a string is not one. */
        if ((first == BERGY_READING_POINT || first == BERGY_READING_BOOLEAN) &&
            (profile->kinds & 1U << BERGY_DATUM_STRING) &&
            !(profile->kinds & 1U << BERGY_DATUM_LITERAL))
            return NULL;
        if (tally->misfits > 0 && tally->fits > tally->misfits)
            bergy_load_file_note(m.file, arena,
                                 "column \"%s\" is text, because line %" PRId64
                                 " has %s (see --null and --type)",
                                 m.column->name, tally->misfit.line, tally->misfit.excerpt);
        if (tally->misfits > 0)
            return NULL;
        bergy_tally_merge(&total, tally);
    }
    return total.fits > 0 ? tally_type(arena, &total, first) : NULL;
}

static const bergy_type *text_type(bergy_arena *arena, const members *all)
{
    static const bergy_reading firsts[] = {BERGY_READING_POINT, BERGY_READING_DMY,
                                           BERGY_READING_TIME, BERGY_READING_BOOLEAN};
    bergy_shape *shape = bergy_shape_new(arena);

    for (size_t i = 0; i < BERGY_COUNT(firsts); i++) {
        const bergy_type *type = type_when_read(arena, all, firsts[i]);
        if (type)
            return type;
    }
    for (size_t i = 0; i < all->count; i++) {
        if (all->items[i].column->shape)
            bergy_shape_merge(shape, all->items[i].column->shape);
    }
    return bergy_shape_type(arena, shape);
}

bergy_status bergy_load_infer_type(const bergy_type **out, bergy_arena *arena,
                                   const bergy_load_file *files, size_t count, const char *name,
                                   bergy_error *err)
{
    members all = {0};

    *out = NULL;
    for (const bergy_load_file *file = files; file < files + count; file++) {
        for (size_t i = 0; i < file->columns.count; i++) {
            const bergy_load_column *column = &file->columns.items[i];
            const bergy_type *stored = column->stored.type;
            if (column->is_ignored || !bergy_text_equal_folded(column->name, name))
                continue;
            if (!file->is_parquet)
                BERGY_PUSH(arena, &all, (member){file, column});
            else if (!stored)
                return bergy_fail(err, BERGY_UNSUPPORTED,
                                  "%s: column \"%s\" is %s, which Iceberg lacks; use --type or "
                                  "--ignore-column",
                                  file->name, name, column->stored.sql_type);
            else if (stored->kind != BERGY_TYPE_UNKNOWN &&
                     (!*out || bergy_type_promotes(*out, stored, 2)))
                *out = stored;
        }
    }
    if (!*out)
        *out = text_type(arena, &all);
    return BERGY_OK;
}
