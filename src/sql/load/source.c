#include "sql/load/source.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>
#include <zlib.h>

#include "base/text.h"

enum {
    CHUNK_SIZE = 1 << 17,
    LONGEST_CHARACTER = 4,
    LONGEST_WESTERN_RUN = 3,
};

struct bergy_source {
    gzFile file;
    const char *encoding; /* NULL while all has been ASCII. */
    iconv_t converter;
    bool is_converted;
    bool is_guessed;
    bool has_mark;
    bool at_end;
    size_t start; /* What is read and not yet decoded. */
    size_t end;
    uint8_t raw[CHUNK_SIZE];
};

typedef struct signature {
    const char *bytes;
    size_t size;
    const char *name;
} signature;

static const signature byte_order_marks[] = {
    {"\xEF\xBB\xBF", 3, "UTF-8"}, {"\xFF\xFE\0\0", 4, "UTF-32LE"}, {"\0\0\xFE\xFF", 4, "UTF-32BE"},
    {"\xFF\xFE", 2, "UTF-16LE"},  {"\xFE\xFF", 2, "UTF-16BE"},
};

static const signature foreign_formats[] = {
    {"PK\3\4", 4, "a zip archive or a workbook; unpack it, or save the sheet as CSV"},
    {"\xD0\xCF\x11\xE0", 4, "an Excel workbook; save the sheet as CSV"},
    {"\x28\xB5\x2F\xFD", 4, "compressed with zstd; unpack it first"},
    {"\xFD\x37\x7A\x58\x5A", 5, "compressed with xz; unpack it first"},
    {"BZh91AY", 7, "compressed with bzip2; unpack it first"},
    {"PAR1\x15", 5, "Parquet, which cannot be read as text or through gzip"},
    {"Obj\1", 4, "Avro, not CSV, JSON or Parquet"},
    {"%PDF-", 5, "PDF, not CSV, JSON or Parquet"},
    {"<?xml", 5, "XML, not CSV, JSON or Parquet"},
    {"<!DOCTYPE", 9, "a web page, not CSV, JSON or Parquet"},
};

static const signature *find_signature(const bergy_source *source, const signature *list,
                                       size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (source->end >= list[i].size && memcmp(source->raw, list[i].bytes, list[i].size) == 0)
            return &list[i];
    }
    return NULL;
}

static void close_source(void *resource)
{
    bergy_source *source = resource;

    gzclose(source->file);
    if (source->is_converted)
        iconv_close(source->converter);
}

static bergy_status refill(bergy_source *source, bergy_error *err)
{
    size_t kept = source->end - source->start;
    int code = Z_OK;

    memmove(source->raw, source->raw + source->start, kept);
    int got = gzread(source->file, source->raw + kept, (unsigned)(CHUNK_SIZE - kept));
    gzerror(source->file, &code);
    if (code == Z_ERRNO)
        return bergy_fail(err, BERGY_IO, "cannot read the file: %s", strerror(errno));
    if (got < 0 || code != Z_OK)
        return bergy_fail(err, BERGY_INVALID, "the gzip data is %s",
                          code == Z_BUF_ERROR ? "cut short" : "damaged");
    source->start = 0;
    source->end = kept + (size_t)got;
    source->at_end = source->end < CHUNK_SIZE;
    return BERGY_OK;
}

static bergy_status set_encoding(bergy_source *source, const char *name, bergy_error *err)
{
    source->encoding = name;
    if (bergy_text_equal_folded(name, "UTF-8"))
        return BERGY_OK;
    source->converter = iconv_open("UTF-8", name);
    if ((intptr_t)source->converter == -1)
        return bergy_fail(err, BERGY_INVALID, "unknown encoding \"%s\"; `iconv -l` lists them",
                          name);
    source->is_converted = true;
    return BERGY_OK;
}

/* Digits, separators and line ends leave a zero in one half of a UTF-16 unit. */
static const char *detect_unmarked_utf16(const bergy_source *source)
{
    size_t size = source->end < 4096 ? source->end : 4096;
    size_t zeros[2] = {0, 0};

    for (size_t i = 0; i < size; i++)
        zeros[i % 2] += source->raw[i] == 0;
    if (zeros[1] * 4 > size && zeros[0] * 8 < zeros[1])
        return "UTF-16LE";
    return zeros[0] * 4 > size && zeros[1] * 8 < zeros[0] ? "UTF-16BE" : NULL;
}

bergy_status bergy_source_open(bergy_source **out, bergy_arena *arena, const char *path,
                               const char *encoding, bergy_error *err)
{
    bergy_source *source = BERGY_NEW(arena, bergy_source);

    *out = source;
    source->file = gzopen(path, "rbe");
    if (!source->file)
        return bergy_fail(err, BERGY_IO, "cannot open the file: %s", strerror(errno));
    bergy_arena_defer(arena, close_source, source);
    BERGY_TRY(refill(source, err));

    const signature *found = find_signature(source, foreign_formats, BERGY_COUNT(foreign_formats));
    if (found)
        return bergy_fail(err, BERGY_UNSUPPORTED, "the file is %s", found->name);
    found = find_signature(source, byte_order_marks, BERGY_COUNT(byte_order_marks));
    if (found) {
        source->has_mark = true;
        source->start = found->size;
        encoding = found->name;
    }
    if (!encoding)
        encoding = detect_unmarked_utf16(source);
    return encoding ? set_encoding(source, encoding, err) : BERGY_OK;
}

static size_t ascii_prefix(const uint8_t *data, size_t size)
{
    size_t at = 0;

    for (uint64_t words[4]; at + sizeof words <= size; at += sizeof words) {
        memcpy(words, data + at, sizeof words);
        if ((words[0] | words[1] | words[2] | words[3]) & 0x8080808080808080U)
            break;
    }
    while (at < size && data[at] < 0x80)
        at++;
    return at;
}

static void copy_utf8(bergy_buffer *out, bergy_source *source)
{
    const uint8_t *data = source->raw + source->start;
    size_t size = source->end - source->start;
    size_t at = ascii_prefix(data, size);

    while (at < size) {
        uint32_t code_point;
        size_t length = bergy_utf8_decode(&code_point, (bergy_bytes){data + at, size - at});
        if (length == 0)
            break;
        source->encoding = "UTF-8";
        at += length;
        at += ascii_prefix(data + at, size - at);
    }
    bergy_buffer_append(out, data, at);
    source->start += at;
}

/*
 * Nearly any bytes are valid Windows-1252, so stop where they are unlikely to be: at a whole word
 * outside ASCII (Cyrillic, Greek, East Asian), or at the common sequences of UTF-8.
 */
static size_t western_prefix(const uint8_t *data, size_t size)
{
    size_t run = 0;

    for (size_t at = 0; at < size; at++) {
        run = data[at] < 0x80 ? 0 : run + 1;
        if (run > LONGEST_WESTERN_RUN)
            return at + 1 - run;
        if (run > 1 && data[at] < 0xC0 &&
            (data[at - 1] == 0xC3 || (data[at - 1] == 0xE2 && data[at] == 0x80)))
            return at - 1;
    }
    return size;
}

static void convert(bergy_buffer *out, bergy_source *source)
{
    char *from = (char *)source->raw + source->start;
    size_t left = source->end - source->start;

    if (source->is_guessed)
        left = western_prefix((const uint8_t *)from, left);
    size_t room = left * LONGEST_CHARACTER;
    char *to = (char *)bergy_buffer_reserve(out, room);

    /* What it cannot convert stays behind, and stops the next call. */
    (void)iconv(source->converter, &from, &left, &to, &room);
    out->size = (size_t)((uint8_t *)to - out->data);
    source->start = (size_t)((uint8_t *)from - source->raw);
}

bergy_status bergy_source_read(bergy_buffer *out, bergy_source *source, bergy_error *err)
{
    size_t size = out->size;

    while (out->size == size) {
        if (!source->at_end && source->end - source->start < LONGEST_CHARACTER)
            BERGY_TRY(refill(source, err));
        size_t start = source->start;
        if (start == source->end)
            break;
        if (source->is_converted)
            convert(out, source);
        else
            copy_utf8(out, source);
        if (source->start > start)
            continue;
        if (source->encoding)
            return bergy_fail(err, BERGY_INVALID,
                              "the text is %s %s; name its encoding with --encoding, such as "
                              "windows-1252, windows-1251 or shift_jis",
                              source->is_guessed ? "not UTF-8, and hardly" : "not valid",
                              source->encoding);
        source->is_guessed = true;
        BERGY_TRY(set_encoding(source, "Windows-1252", err));
    }
    return BERGY_OK;
}

bool bergy_source_is_verbatim(const bergy_source *source)
{
    return !source->is_converted && !source->has_mark && gzdirect(source->file);
}

bool bergy_source_is_guessed(const bergy_source *source)
{
    return source->is_guessed;
}
