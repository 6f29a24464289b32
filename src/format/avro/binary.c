#include "format/avro/binary.h"

#include <endian.h>
#include <string.h>

enum {
    LONG_SIZE_MAX = 10
};

bool bergy_avro_read_boolean(bergy_avro_cursor *in)
{
    bergy_bytes byte = bergy_avro_read_fixed(in, 1);
    if (byte.size == 1 && byte.data[0] <= 1)
        return byte.data[0];
    bergy_avro_fail(in);
    return false;
}

static uint64_t read_little_endian(bergy_avro_cursor *in, size_t size)
{
    bergy_bytes bytes = bergy_avro_read_fixed(in, size);
    uint64_t bits = 0;
    memcpy(&bits, bytes.data, bytes.size);
    return le64toh(bits);
}

float bergy_avro_read_float(bergy_avro_cursor *in)
{
    uint32_t bits = (uint32_t)read_little_endian(in, sizeof bits);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

double bergy_avro_read_double(bergy_avro_cursor *in)
{
    uint64_t bits = read_little_endian(in, sizeof bits);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

void bergy_avro_skip_longs(bergy_avro_cursor *in, size_t count)
{
    /* A long ends at a byte whose high bit is clear: count those, eight bytes at a time. */
    const uint64_t ones = 0x0101010101010101;
    const uint8_t *next = in->next;
    while (count > 0 && in->end - next >= 8) {
        uint64_t word;
        memcpy(&word, next, sizeof word);
        /* Each byte of `sums` is the number of ends up to and including that byte. */
        uint64_t sums = ((~le64toh(word) >> 7) & ones) * ones;
        if (count <= sums >> 56) {
            uint64_t reached = (sums + (0x80 - count) * ones) & (ones << 7);
            in->next = next + __builtin_ctzll(reached) / 8 + 1;
            return;
        }
        count -= sums >> 56;
        next += sizeof word;
    }
    for (; count > 0 && next < in->end; next++)
        count -= *next < 0x80;
    in->next = next;
    if (count > 0)
        bergy_avro_fail(in);
}

static void skip_fields(bergy_avro_cursor *in, const bergy_avro_type *type)
{
    for (size_t i = 0; i < type->field_count && !in->failed; i++)
        bergy_avro_skip(in, type->fields[i].type);
}

static void skip_items(bergy_avro_cursor *in, const bergy_avro_type *type)
{
    bool are_empty = type->kind == BERGY_AVRO_ARRAY && type->fields[0].type->is_empty;
    for (int64_t count; (count = bergy_avro_read_long(in)) != 0;) {
        if (count < 0)
            bergy_avro_read_bytes(in); /* Such a run states its size. */
        for (; count > 0 && !are_empty && !in->failed; count--)
            skip_fields(in, type);
    }
}

static void skip_union(bergy_avro_cursor *in, const bergy_avro_type *type)
{
    uint64_t branch = (uint64_t)bergy_avro_read_long(in);
    if (branch < type->field_count)
        bergy_avro_skip(in, type->fields[branch].type);
    else
        bergy_avro_fail(in);
}

void bergy_avro_skip(bergy_avro_cursor *in, const bergy_avro_type *type)
{
    if (type->is_empty)
        return;
    switch (type->kind) {
    case BERGY_AVRO_BOOLEAN:
        bergy_avro_read_fixed(in, 1);
        break;
    case BERGY_AVRO_FLOAT:
        bergy_avro_read_fixed(in, sizeof(float));
        break;
    case BERGY_AVRO_DOUBLE:
        bergy_avro_read_fixed(in, sizeof(double));
        break;
    case BERGY_AVRO_FIXED:
        bergy_avro_read_fixed(in, type->size);
        break;
    case BERGY_AVRO_BYTES:
    case BERGY_AVRO_STRING:
        bergy_avro_read_bytes(in);
        break;
    case BERGY_AVRO_RECORD:
        skip_fields(in, type);
        break;
    case BERGY_AVRO_ARRAY:
    case BERGY_AVRO_MAP:
        skip_items(in, type);
        break;
    case BERGY_AVRO_UNION:
        skip_union(in, type);
        break;
    default:
        bergy_avro_read_long(in);
    }
}

void bergy_avro_write_long(bergy_buffer *out, int64_t value)
{
    uint64_t bits = value < 0 ? ~((uint64_t)value << 1) : (uint64_t)value << 1;
    uint8_t *next = bergy_buffer_reserve(out, LONG_SIZE_MAX);
    for (; bits >= 0x80; bits >>= 7)
        *next++ = (uint8_t)(bits | 0x80);
    *next++ = (uint8_t)bits;
    out->size = (size_t)(next - out->data);
}

void bergy_avro_write_float(bergy_buffer *out, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits = htole32(bits);
    bergy_buffer_append(out, &bits, sizeof bits);
}

void bergy_avro_write_double(bergy_buffer *out, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits = htole64(bits);
    bergy_buffer_append(out, &bits, sizeof bits);
}

void bergy_avro_write_bytes(bergy_buffer *out, bergy_bytes bytes)
{
    bergy_avro_write_long(out, (int64_t)bytes.size);
    bergy_buffer_append(out, bytes.data, bytes.size);
}

void bergy_avro_write_string(bergy_buffer *out, const char *text)
{
    bergy_avro_write_bytes(out, bergy_bytes_of(text));
}

bool bergy_avro_write_presence(bergy_buffer *out, bool is_present)
{
    bergy_avro_write_long(out, is_present);
    return is_present;
}

void bergy_avro_write_optional_count(bergy_buffer *out, int64_t value)
{
    if (bergy_avro_write_presence(out, value >= 0))
        bergy_avro_write_long(out, value);
}

void bergy_avro_write_optional_bytes(bergy_buffer *out, bergy_bytes bytes)
{
    if (bergy_avro_write_presence(out, bytes.data != NULL))
        bergy_avro_write_bytes(out, bytes);
}
