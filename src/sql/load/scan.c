#include "sql/load/scan.h"

#include <float.h>
#include <inttypes.h>
#include <string.h>

#include "engine/quote.h"
#include "sql/load/moment.h"
#include "sql/load/numeral.h"

enum {
    FLUSH_SIZE = 1 << 18,
    LINE_SIZE_MIN = 2000000,
    ESCAPE = 1,
};

static bool has_zone(const bergy_type *type)
{
    return type->kind == BERGY_TYPE_TIMESTAMPTZ || type->kind == BERGY_TYPE_TIMESTAMPTZ_NS;
}

/* The traits of a moment that the type would lose. */
static unsigned lost_traits(const bergy_type *type)
{
    bool has_nanos =
        type->kind == BERGY_TYPE_TIMESTAMP_NS || type->kind == BERGY_TYPE_TIMESTAMPTZ_NS;

    return (has_zone(type) ? 0U : BERGY_MOMENT_ZONED) | (has_nanos ? 0U : BERGY_MOMENT_NANOS) |
           (type->kind == BERGY_TYPE_DATE ? BERGY_MOMENT_CLOCK : 0U);
}

static bool numbers_are_plain(const bergy_tally *tally, const bergy_type *type)
{
    bool is_whole = !(tally->traits & BERGY_NUMERAL_REAL);

    if (tally->traits & BERGY_NUMERAL_RESPELT)
        return false;
    switch (type->kind) {
    case BERGY_TYPE_INT:
        return is_whole && !tally->exceeds_int;
    case BERGY_TYPE_LONG:
        return is_whole && !tally->exceeds_long;
    case BERGY_TYPE_FLOAT:
        return tally->whole_digits <= FLT_DIG;
    case BERGY_TYPE_DOUBLE:
        return tally->whole_digits <= DBL_DIG || !tally->exceeds_double;
    default:
        return tally->scale <= type->scale && tally->whole_digits <= type->precision - type->scale;
    }
}

/* The engine too keeps the spaces inside quotes, but never takes a pair of quotes for NULL. */
static bool text_is_plain(const bergy_profile *profile, const bergy_load_options *options)
{
    return !(profile->is_padded && options->keep_spaces) &&
           (!profile->has_empty_quotes || (profile->kinds & 1U << BERGY_DATUM_BARE));
}

static bool is_plain(const bergy_load_column *column, const bergy_load_file *file)
{
    const bergy_profile *profile = &column->profile;

    if (!column->target)
        return true;
    if ((column->target->required && profile->values < file->row_count) ||
        (profile->markers > 0 && (profile->kinds & 1U << BERGY_DATUM_QUOTED)))
        return false;
    if (column->reading == BERGY_READING_TEXT)
        return text_is_plain(profile, file->options);
    const bergy_tally *tally = &profile->tallies[column->reading];
    if (profile->is_padded || profile->has_empty_quotes || profile->dashes > 0 ||
        tally->misfits > 0)
        return false;
    if (column->reading <= BERGY_READING_COMMA)
        return numbers_are_plain(tally, column->target->type);
    return !(tally->traits & (BERGY_MOMENT_RESPELT | lost_traits(column->target->type)));
}

static bool file_is_plain(const bergy_load_file *file)
{
    for (size_t i = 0; i < file->columns.count; i++) {
        if (!is_plain(&file->columns.items[i], file))
            return false;
    }
    return file->is_regular && file->options->nulls.count == 0;
}

static bool numeral_fits(const bergy_numeral *numeral, const bergy_type *type)
{
    int whole_digits = bergy_numeral_whole_digits(numeral);
    bool is_real = numeral->traits & BERGY_NUMERAL_REAL;

    /* A fraction may be rounded to binary, but an integer, which may be an id, may not. */
    switch (type->kind) {
    case BERGY_TYPE_INT:
        return bergy_numeral_fits_integer(numeral, 32);
    case BERGY_TYPE_LONG:
        return bergy_numeral_fits_integer(numeral, 64);
    case BERGY_TYPE_FLOAT:
        return (is_real && whole_digits <= FLT_MAX_10_EXP) || bergy_numeral_fits_float(numeral);
    case BERGY_TYPE_DOUBLE:
        return (is_real && whole_digits <= DBL_MAX_10_EXP) || bergy_numeral_fits_double(numeral);
    default:
        return !(numeral->traits & (BERGY_NUMERAL_NAN | BERGY_NUMERAL_INFINITE)) &&
               bergy_numeral_scale(numeral) <= type->scale &&
               whole_digits <= type->precision - type->scale;
    }
}

static bool print_numeral(bergy_buffer *out, const bergy_datum *cell,
                          const bergy_load_column *column)
{
    bool has_comma = column->reading == BERGY_READING_COMMA && cell->kind != BERGY_DATUM_LITERAL;
    bergy_numeral numeral;

    if (!bergy_numeral_parse(&numeral, bergy_datum_trim(cell->text), has_comma ? ',' : '.') ||
        !numeral_fits(&numeral, column->target->type))
        return false;
    bergy_numeral_print(out, &numeral);
    return true;
}

static bool print_moment(bergy_buffer *out, bergy_bytes text, const bergy_load_column *column,
                         const bergy_load_options *options)
{
    const bergy_type *type = column->target->type;
    bergy_date_order order =
        column->reading == BERGY_READING_DMY ? BERGY_DATE_ORDER_DMY : BERGY_DATE_ORDER_MDY;
    bergy_moment moment;

    if (column->reading == BERGY_READING_TIME ? !bergy_moment_parse_time(&moment, text)
                                              : !bergy_moment_parse(&moment, text, order, options))
        return false;
    /* Spreadsheets write a date as its midnight. */
    if (type->kind == BERGY_TYPE_DATE &&
        moment.hour + moment.minute + moment.second + moment.nanosecond == 0)
        moment.traits &= ~(unsigned)BERGY_MOMENT_CLOCK;
    bergy_moment_print(out, &moment);
    return !(moment.traits & lost_traits(type));
}

/*
 * Read in parallel, quoted line breaks can be taken for the ends of rows, and a reading on one
 * thread keeps the whole file in memory. So the copy has ESCAPE and a letter for each line break,
 * and for ESCAPE itself. Returns whether there were any.
 */
static bool print_quoted(bergy_buffer *out, bergy_bytes text)
{
    static const uint8_t seconds[256] = {['"'] = '"', ['\n'] = 'n', ['\r'] = 'r', [ESCAPE] = 'e'};
    uint8_t *start = bergy_buffer_reserve(out, 2 * text.size + 2);
    uint8_t *at = start;
    bool has_escapes = false;

    *at++ = '"';
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = text.data[i];
        if (seconds[byte]) {
            has_escapes |= byte != '"';
            *at++ = byte == '"' ? '"' : ESCAPE;
            byte = seconds[byte];
        }
        *at++ = byte;
    }
    *at++ = '"';
    out->size += (size_t)(at - start);
    return has_escapes;
}

static void print_unescaped(bergy_buffer *out, size_t index)
{
    bergy_quote(out,
                "replace(replace(replace(c%z, chr(%d) || 'n', chr(10)), chr(%d) || 'r', chr(13)), "
                "chr(%d) || 'e', chr(%d))",
                index, ESCAPE, ESCAPE, ESCAPE, ESCAPE);
}

/* False if the value does not fit the column's type, which is not read as text. */
static bool print_value(bergy_buffer *out, const bergy_datum *cell, const bergy_load_column *column,
                        const bergy_load_options *options)
{
    bool truth;

    switch (column->reading) {
    case BERGY_READING_BOOLEAN:
        if (!bergy_boolean_parse(&truth, bergy_datum_trim(cell->text), true))
            return false;
        bergy_buffer_print(out, truth ? "true" : "false");
        return true;
    case BERGY_READING_POINT:
    case BERGY_READING_COMMA:
        return print_numeral(out, cell, column);
    default:
        return print_moment(out, bergy_datum_trim(cell->text), column, options);
    }
}

typedef struct rewritten_column {
    bool is_plain;
    bool has_escapes;
} rewritten_column;

typedef struct rewrite {
    const bergy_load_file *file;
    bergy_buffer text;
    rewritten_column *columns;
    FILE *copy; /* NULL in a fork, which keeps its text until it is joined. */
    size_t longest_record;
} rewrite;

static rewrite begin_rewrite(bergy_arena *arena, const bergy_load_file *file)
{
    rewrite self = {
        file, {.arena = arena}, BERGY_NEW_ARRAY(arena, rewritten_column, file->columns.count)};

    for (size_t i = 0; i < file->columns.count; i++)
        self.columns[i].is_plain = is_plain(&file->columns.items[i], file);
    return self;
}

/* For a cell of a plain column, whose values are known to fit. */
static bool needs_no_printing(bergy_bytes text, bergy_reading reading)
{
    bergy_numeral_size size;

    if (reading <= BERGY_READING_COMMA)
        return text.size > 0 && text.size <= DBL_DECIMAL_DIG &&
               bergy_numeral_measure_plain(&size, text);
    return reading <= BERGY_READING_MDY && bergy_moment_is_plain_date(text);
}

static bergy_status rewrite_cell(rewrite *self, const bergy_datum *cell, size_t index,
                                 bergy_error *err)
{
    const bergy_load_column *column = &self->file->columns.items[index];
    const bergy_load_options *options = self->file->options;
    const bergy_field *target = column->target;
    bergy_arena *arena = self->text.arena;

    if (!target)
        return BERGY_OK;
    if (bergy_profile_is_null(&column->profile, cell, column->reading == BERGY_READING_TEXT,
                              options)) {
        if (target->required)
            return bergy_fail(err, BERGY_INVALID, "a value is required");
    } else if (column->reading == BERGY_READING_TEXT) {
        self->columns[index].has_escapes |= print_quoted(&self->text, cell->text);
    } else if (self->columns[index].is_plain && needs_no_printing(cell->text, column->reading)) {
        bergy_buffer_append(&self->text, cell->text.data, cell->text.size);
    } else if (!print_value(&self->text, cell, column, options)) {
        return bergy_fail(err, BERGY_INVALID, "%s does not fit the type %s",
                          bergy_datum_excerpt(arena, cell->text),
                          bergy_type_name(arena, target->type));
    }
    return BERGY_OK;
}

static void flush(rewrite *self)
{
    if (self->text.size > 0)
        (void)fwrite(self->text.data, 1, self->text.size, self->copy);
    self->text.size = 0;
}

static bergy_status rewrite_record(const bergy_record *record, void *context, bergy_error *err)
{
    static const bergy_datum absent = {0};
    rewrite *self = context;
    size_t start = self->text.size;

    for (size_t i = 0; i < self->file->columns.count; i++) {
        const bergy_load_column *column = &self->file->columns.items[i];
        const bergy_datum *cell = i < record->cells.count ? &record->cells.items[i] : &absent;
        if (rewrite_cell(self, cell, i, err) != BERGY_OK)
            return bergy_wrap(err, "line %" PRId64 ", column \"%s\"", record->line, column->name);
        bergy_buffer_put(&self->text, ',');
    }
    /* A last, spare column keeps a row of one NULL from being a blank line. */
    bergy_buffer_print(&self->text, "0\n");
    if (self->text.size - start > self->longest_record)
        self->longest_record = self->text.size - start;
    if (self->copy && self->text.size >= FLUSH_SIZE)
        flush(self);
    return BERGY_OK;
}

static void *fork_rewrite(const void *context, bergy_arena *arena)
{
    const rewrite *self = context;
    rewrite *fork = BERGY_NEW(arena, rewrite);

    *fork = begin_rewrite(arena, self->file);
    return fork;
}

static bool join_rewrite(void *context, const void *forked, int64_t lines_before)
{
    rewrite *self = context;
    const rewrite *fork = forked;

    (void)lines_before;
    flush(self);
    if (fork->text.size > 0)
        (void)fwrite(fork->text.data, 1, fork->text.size, self->copy);
    for (size_t i = 0; i < self->file->columns.count; i++)
        self->columns[i].has_escapes |= fork->columns[i].has_escapes;
    if (fork->longest_record > self->longest_record)
        self->longest_record = fork->longest_record;
    return true;
}

static bool is_read_as_text(const bergy_load_column *column)
{
    return !column->target || column->reading == BERGY_READING_TEXT ||
           column->target->type->kind == BERGY_TYPE_TIMESTAMP_NS ||
           column->target->type->kind == BERGY_TYPE_TIMESTAMPTZ_NS;
}

/* It stops inside the braces of `columns`. */
static void begin_read_csv(bergy_buffer *out, const bergy_load_file *file, const char *path,
                           size_t longest_record)
{
    bergy_quote(out, "read_csv(");
    bergy_quote_path(out, path);
    if (longest_record >= LINE_SIZE_MIN / 2)
        bergy_quote(out, ", max_line_size = %z", 2 * longest_record);
    bergy_quote(out, ", auto_detect = false, hive_partitioning = false, compression = 'none', "
                     "quote = '\"', escape = '\"', allow_quoted_nulls = false, columns = {");
    for (size_t i = 0; i < file->columns.count; i++) {
        const bergy_load_column *column = &file->columns.items[i];
        bergy_quote(out, "%sc%z: %L", i ? ", " : "", i,
                    is_read_as_text(column) ? "VARCHAR"
                                            : bergy_type_sql(out->arena, column->target->type));
    }
}

static void scan_in_place(bergy_buffer *out, const bergy_load_file *file)
{
    size_t count;
    const char *const *markers = bergy_profile_markers(&count);
    bool has_markers = false;

    for (size_t i = 0; i < file->columns.count; i++)
        has_markers |= file->columns.items[i].profile.markers > 0;
    begin_read_csv(out, file, file->path, file->longest_record);
    bergy_quote(out, "}, delim = %L, header = %s, nullstr = [''",
                (char[]){(char)file->separator, '\0'}, file->options->no_header ? "false" : "true");
    for (size_t i = 0; has_markers && i < count; i++)
        bergy_quote(out, ", %L", markers[i]);
    bergy_quote(out, "])");
}

static void scan_copy(bergy_buffer *out, const rewrite *self, const char *path)
{
    for (size_t i = 0; i < self->file->columns.count; i++) {
        bergy_quote(out, "%s", i ? ", " : "(SELECT ");
        if (self->columns[i].has_escapes) {
            print_unescaped(out, i);
            bergy_quote(out, " AS ");
        }
        bergy_quote(out, "c%z", i);
    }
    bergy_quote(out, " FROM ");
    begin_read_csv(out, self->file, path, self->longest_record);
    bergy_quote(out, ", spare: 'VARCHAR'}, delim = ',', new_line = '\\n', header = false))");
}

static bergy_status scan_rewritten(bergy_buffer *out, const bergy_load_file *file,
                                   bergy_statement *statement, bergy_error *err)
{
    static const bergy_visitor visitor = {rewrite_record, fork_rewrite, join_rewrite};
    bergy_arena scratch;
    const char *path;
    FILE *copy;

    BERGY_TRY(bergy_scratch_open(&copy, &path, statement->arena, err));
    bergy_arena_init(&scratch);
    rewrite self = begin_rewrite(&scratch, file);
    self.copy = copy;
    bergy_status status = bergy_load_file_visit(file, statement, &visitor, &self, err);
    flush(&self);
    scan_copy(out, &self, path);
    bergy_arena_release(&scratch);
    return bergy_scratch_close(copy, status, err);
}

bergy_status bergy_load_scan(bergy_buffer *out, const bergy_load_file *file,
                             bergy_statement *statement, bergy_error *err)
{
    if (file->is_parquet) {
        bergy_quote(out, "read_parquet(");
        bergy_quote_path(out, file->path);
        bergy_quote(out, ", hive_partitioning = false) AS file(");
        for (size_t i = 0; i < file->columns.count; i++)
            bergy_quote(out, "%sc%z", i ? ", " : "", i);
        bergy_quote(out, ")");
        return BERGY_OK;
    }
    if (!file_is_plain(file))
        return scan_rewritten(out, file, statement, err);
    scan_in_place(out, file);
    return BERGY_OK;
}

bergy_status bergy_load_scan_value(bergy_buffer *out, const bergy_load_file *file, size_t index,
                                   bergy_error *err)
{
    const bergy_load_column *column = &file->columns.items[index];
    const bergy_type *type = column->target->type;
    const bergy_type *written;

    if (file->is_parquet || (!bergy_type_is_nested(type) && type->kind <= BERGY_TYPE_UUID)) {
        bergy_quote(out, "c%z", index);
    } else if (type->kind == BERGY_TYPE_BINARY || type->kind == BERGY_TYPE_FIXED) {
        bergy_quote(out, "unhex(c%z)", index);
    } else if (bergy_type_is_nested(type) && column->shape) {
        BERGY_TRY(bergy_shape_fit(&written, out->arena, column->shape, type, column->name, err));
        bergy_quote(out, "from_json(c%z, CAST(to_json(%L) AS VARCHAR))", index,
                    bergy_type_sql(out->arena, written));
    } else {
        return bergy_fail(err, BERGY_UNSUPPORTED, "column \"%s\": cannot load %s from %s",
                          column->name, bergy_type_name(out->arena, type),
                          file->shape ? "JSON" : "CSV");
    }
    return BERGY_OK;
}
