#include "sql/load/json_records.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "sql/load/numeral.h"

enum {
    DEPTH_MAX = 64,
    STRUCT_FIELDS_MAX = 200,
};

/* Each parsing function returns false once it has set `problem`. */
typedef struct parser {
    bergy_json_records *records;
    const uint8_t *at;
    const char *problem;
    bergy_record *record;
} parser;

static bool refuse(parser *p, const char *problem)
{
    p->problem = problem;
    return false;
}

static void skip_space(parser *p)
{
    while (*p->at == ' ' || *p->at == '\n' || *p->at == '\r' || *p->at == '\t')
        p->at++;
}

static inline bool accept(parser *p, const char *text)
{
    size_t size = 0;

    skip_space(p);
    for (; text[size]; size++) {
        if (p->at[size] != (uint8_t)text[size])
            return false;
    }
    p->at += size;
    return true;
}

static bool read_hex(uint32_t *out, const uint8_t *at)
{
    *out = 0;
    for (int i = 0; i < 4; i++) {
        bool is_digit = at[i] >= '0' && at[i] <= '9';
        if (!is_digit && ((at[i] | 0x20) < 'a' || (at[i] | 0x20) > 'f'))
            return false;
        *out = *out * 16 + (uint32_t)(is_digit ? at[i] - '0' : (at[i] | 0x20) - 'a' + 10);
    }
    return true;
}

/* The size of the escape at `at`, or 0 if it is not a whole character. */
static size_t read_escape(uint32_t *out, const uint8_t *at)
{
    static const char letters[] = "\"\\/bfnrt";
    const char *letter = at[1] ? strchr(letters, at[1]) : NULL;
    uint32_t low;

    if (letter) {
        *out = (uint8_t) "\"\\/\b\f\n\r\t"[letter - letters];
        return 2;
    }
    if (at[1] != 'u' || !read_hex(out, at + 2))
        return 0;
    if ((*out & 0xF800) != 0xD800)
        return 6;
    if (*out >= 0xDC00 || at[6] != '\\' || at[7] != 'u' || !read_hex(&low, at + 8) ||
        (low & 0xFC00) != 0xDC00)
        return 0;
    *out = 0x10000 + ((*out & 0x3FF) << 10) + (low & 0x3FF);
    return 12;
}

/* `text` has been checked. The result is `text` itself, or else is in `buffer`. */
static bergy_bytes unescape(bergy_buffer *buffer, bergy_bytes text)
{
    if (!memchr(text.data, '\\', text.size))
        return text;
    buffer->size = 0;
    for (size_t at = 0; at < text.size;) {
        uint32_t code_point = 0;
        if (text.data[at] == '\\') {
            at += read_escape(&code_point, text.data + at);
            bergy_utf8_encode(buffer, code_point);
        } else {
            bergy_buffer_put(buffer, text.data[at++]);
        }
    }
    return bergy_buffer_bytes(buffer);
}

static const uint8_t *skip_unescaped(const uint8_t *at)
{
    while (*at >= ' ' && *at != '"' && *at != '\\')
        at++;
    return at;
}

/* From just after the opening quote. Escapes stay as they are. */
static bool parse_string(bergy_bytes *out, parser *p)
{
    const uint8_t *start = p->at;

    while (*(p->at = skip_unescaped(p->at)) != '"') {
        uint32_t code_point;
        size_t size = *p->at == '\\' ? read_escape(&code_point, p->at) : 0;
        if (size == 0)
            return refuse(p, *p->at == '\\' ? "the escape is not valid"
                                            : "a string is not closed, or has a control character");
        p->at += size;
    }
    *out = (bergy_bytes){start, (size_t)(p->at++ - start)};
    return true;
}

static size_t measure_number(const uint8_t *at)
{
    size_t size = 0;

    while ((at[size] >= '0' && at[size] <= '9') || at[size] == '.')
        size++;
    /* Most end here, and strspn() is slow to start. */
    if (at[size] == ',' || at[size] == '}')
        return size;
    return size + strspn((const char *)at + size, "0123456789+-.eEInfityNa");
}

static bool parse_number(parser *p, bergy_shape *shape, int depth)
{
    bergy_bytes text = {p->at, measure_number(p->at)};
    bergy_numeral numeral;

    if (!bergy_numeral_parse(&numeral, text, '.') ||
        (numeral.traits & (BERGY_NUMERAL_CODE | BERGY_NUMERAL_ACCOUNTING)))
        return refuse(p, "expected a JSON value");
    p->at += text.size;
    shape->seen |= numeral.traits & BERGY_NUMERAL_REAL ? BERGY_SHAPE_REAL : BERGY_SHAPE_INTEGER;
    if (depth > 1) {
        shape->seen |= bergy_numeral_fits_double(&numeral) ? 0 : BERGY_SHAPE_NOT_DOUBLE;
        shape->seen |= bergy_numeral_fits_integer(&numeral, 64) ? 0 : BERGY_SHAPE_NOT_LONG;
        shape->seen |= bergy_numeral_scale(&numeral) == 0 ? 0 : BERGY_SHAPE_FRACTION;
    }
    return true;
}

static bool parse_value(bergy_datum *out, parser *p, bergy_shape *shape, int depth);

static bool parse_array(parser *p, bergy_shape *shape, int depth)
{
    bergy_datum item;

    shape->seen |= BERGY_SHAPE_ARRAY;
    if (accept(p, "]"))
        return true;
    do {
        if (!parse_value(&item, p, bergy_shape_element(shape), depth + 1))
            return false;
    } while (accept(p, ","));
    return accept(p, "]") || refuse(p, "expected \",\" or \"]\"");
}

static void widen_record(bergy_record *record, const bergy_json_records *records)
{
    while (record->cells.count < records->shape->members.entries.count)
        BERGY_PUSH(records->window->text.arena, &record->cells, (bergy_datum){0});
}

static bool parse_object(parser *p, bergy_shape *shape, int depth)
{
    int64_t object = ++p->records->object_count;

    shape->seen |= BERGY_SHAPE_OBJECT;
    if (accept(p, "}"))
        return true;
    do {
        bergy_bytes key;
        bergy_datum value;
        if (!accept(p, "\""))
            return refuse(p, "expected a key in double quotes");
        if (!parse_string(&key, p))
            return false;
        bergy_shape *member =
            bergy_shape_member(shape, unescape(&p->records->key, key),
                               depth ? STRUCT_FIELDS_MAX : BERGY_LOAD_COLUMNS_MAX);
        if (member == shape->others ? depth == 0 : member->last_object == object)
            return refuse(p, member == shape->others ? "the records have too many different keys"
                                                     : "the object has this key twice");
        member->last_object = object;
        if (!accept(p, ":"))
            return refuse(p, "expected \":\"");
        if (!parse_value(&value, p, member, depth + 1))
            return false;
        if (depth == 0) {
            widen_record(p->record, p->records);
            p->record->cells.items[member->position] = value;
        }
    } while (accept(p, ","));
    return accept(p, "}") || refuse(p, "expected \",\" or \"}\"");
}

static bool parse_value(bergy_datum *out, parser *p, bergy_shape *shape, int depth)
{
    bool is_sound = true;

    skip_space(p);
    *out = (bergy_datum){{p->at, 0}, BERGY_DATUM_LITERAL};
    if (depth > DEPTH_MAX)
        return refuse(p, "the value is nested too deeply");
    if (accept(p, "\"")) {
        shape->seen |= BERGY_SHAPE_STRING;
        out->kind = BERGY_DATUM_STRING;
        return parse_string(&out->text, p);
    }
    if (accept(p, "null")) {
        out->kind = BERGY_DATUM_ABSENT;
        return true;
    }
    if (accept(p, "{") || accept(p, "[")) {
        out->kind = BERGY_DATUM_NESTED;
        is_sound = p->at[-1] == '{' ? parse_object(p, shape, depth) : parse_array(p, shape, depth);
    } else if (accept(p, "true") || accept(p, "false")) {
        shape->seen |= BERGY_SHAPE_BOOLEAN;
    } else {
        is_sound = parse_number(p, shape, depth);
    }
    out->text.size = (size_t)(p->at - out->text.data);
    return is_sound;
}

/* Whether eight bytes are all ASCII, and no control characters. */
static bool is_printable_word(const uint8_t *at)
{
    const uint64_t ones = 0x0101010101010101U;
    uint64_t word;

    memcpy(&word, at, sizeof word);
    return !((word | (word - ' ' * ones)) & 0x80 * ones);
}

/* Move the window's start to `to`. */
static void advance(bergy_json_records *records, const uint8_t *to)
{
    bergy_window *window = records->window;
    const uint8_t *from = window->text.data + window->start;
    const uint8_t *at = to;
    int64_t characters = 0;

    for (; at - from >= 8 && is_printable_word(at - 8); at -= 8)
        characters += 8;
    for (; at > from && at[-1] != '\n' && at[-1] != '\r'; at--)
        characters += (at[-1] & 0xC0) != 0x80;
    records->column = (at > from ? 0 : records->column) + characters;
    window->line += bergy_count_line_ends((bergy_bytes){from, (size_t)(at - from)});
    window->start = (size_t)(to - window->text.data);
}

/* Take the brackets and commas before a record, and return what then may follow it. */
static bool parse_gap(char *expected, parser *p)
{
    for (;;) {
        if (*expected == 0 && accept(p, "["))
            *expected = '[';
        else if (*expected != 0 && accept(p, "]"))
            *expected = 0;
        else
            break;
    }
    if (*expected == ',' && !accept(p, ","))
        return refuse(p, "expected \",\" or \"]\"");
    *expected = *expected ? ',' : 0;
    skip_space(p);
    return true;
}

/* An unescaped string is never longer than its source, so it goes back in its place. */
static void unescape_cells(bergy_record *record, bergy_buffer *buffer)
{
    for (size_t i = 0; i < record->cells.count; i++) {
        bergy_bytes *text = &record->cells.items[i].text;
        if (record->cells.items[i].kind != BERGY_DATUM_STRING)
            continue;
        bergy_bytes plain = unescape(buffer, *text);
        if (plain.data != text->data)
            memcpy((uint8_t *)text->data, plain.data, plain.size);
        text->size = plain.size;
    }
}

void bergy_json_records_init(bergy_json_records *records, bergy_window *window, bergy_shape *shape)
{
    /* Later objects must not be mistaken for those of an earlier reading with this shape. */
    *records =
        (bergy_json_records){window, shape, {.arena = window->text.arena}, shape->last_object};
}

bergy_status bergy_json_records_next(bergy_record *record, bergy_json_records *records,
                                     bergy_error *err)
{
    bergy_window *window = records->window;

    for (;;) {
        const uint8_t *end = window->text.data + window->text.size;
        parser p = {records, window->text.data + window->start, NULL, record};
        char expected = records->expected;

        record->cells.count = 0;
        record->line = 0;
        bool has_gap = parse_gap(&expected, &p);
        const uint8_t *start = p.at;
        if (has_gap && start == end && window->at_end && expected == 0)
            return BERGY_OK;
        if (has_gap && (accept(&p, "{") || refuse(&p, "expected an object, as each row must be")) &&
            parse_object(&p, records->shape, 0)) {
            advance(records, start);
            record->line = window->line;
            advance(records, p.at);
            records->expected = expected;
            records->shape->last_object = records->object_count;
            widen_record(record, records);
            unescape_cells(record, &records->key);
            return BERGY_OK;
        }
        /* A token that the window cuts short fails within its own length of the end. */
        bool may_be_cut = end - p.at <= BERGY_NUMERAL_DIGITS_MAX && !window->at_end;
        if (may_be_cut && bergy_window_extend(window, err) == BERGY_OK)
            continue;
        if (!may_be_cut)
            bergy_error_set(err, BERGY_INVALID, "%s",
                            p.at == end ? "the JSON is cut short" : p.problem);
        advance(records, p.at);
        return bergy_wrap(err, "line %" PRId64 ", column %" PRId64, window->line,
                          records->column + 1);
    }
}
