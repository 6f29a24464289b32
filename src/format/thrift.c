#include "format/thrift.h"

enum {
    WIRE_STOP,
    WIRE_TRUE,
    WIRE_FALSE,
    WIRE_BYTE,
    WIRE_I16,
    WIRE_I32,
    WIRE_I64,
    WIRE_DOUBLE,
    WIRE_BINARY,
    WIRE_LIST,
    WIRE_SET,
    WIRE_MAP,
    WIRE_STRUCT,
    WIRE_UUID,
};

enum {
    DEPTH_MAX = 32,
    LONG_LIST = 15, /* In place of a size, which then follows. */
};

static bool require(bergy_thrift *reader, bool condition)
{
    if (!condition)
        reader->broken = true;
    return !reader->broken;
}

static bergy_bytes take(bergy_thrift *reader, uint64_t size)
{
    if (!require(reader, size <= reader->rest.size))
        return (bergy_bytes){0};
    bergy_bytes taken = {reader->rest.data, size};
    reader->rest.data += size;
    reader->rest.size -= size;
    return taken;
}

static uint8_t take_byte(bergy_thrift *reader)
{
    bergy_bytes byte = take(reader, 1);
    return byte.data ? byte.data[0] : 0;
}

static uint64_t take_unsigned(bergy_thrift *reader)
{
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
        uint8_t byte = take_byte(reader);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return reader->broken ? 0 : value;
    }
    reader->broken = true;
    return 0;
}

static int64_t take_signed(bergy_thrift *reader)
{
    uint64_t zigzag = take_unsigned(reader);
    return (int64_t)(zigzag >> 1) ^ -(int64_t)(zigzag & 1);
}

static size_t take_list_header(int *wire_type, bergy_thrift *reader)
{
    uint8_t header = take_byte(reader);
    uint64_t count = header >> 4 == LONG_LIST ? take_unsigned(reader) : (uint64_t)header >> 4;
    *wire_type = header & 0xf;
    return require(reader, count <= reader->rest.size) ? count : 0;
}

bool bergy_thrift_next(bergy_thrift_field *field, bergy_thrift *reader)
{
    uint8_t header = take_byte(reader);
    if (header == WIRE_STOP)
        return false;
    int64_t id = header >> 4 ? field->id + (header >> 4) : take_signed(reader);
    if (!require(reader, id >= INT16_MIN && id <= INT16_MAX))
        return false;
    *field = (bergy_thrift_field){(int)id, header & 0xf};
    return true;
}

static void skip(bergy_thrift *reader, int wire_type, int depth);

/* A boolean takes a byte in a container, but none as a member of a struct. */
static void skip_item(bergy_thrift *reader, int wire_type, int depth)
{
    skip(reader, wire_type == WIRE_TRUE || wire_type == WIRE_FALSE ? WIRE_BYTE : wire_type, depth);
}

static void skip_container(bergy_thrift *reader, int wire_type, int depth)
{
    if (wire_type == WIRE_STRUCT) {
        for (bergy_thrift_field field = {0}; bergy_thrift_next(&field, reader);)
            skip(reader, field.wire_type, depth);
    } else if (wire_type == WIRE_MAP) {
        uint64_t count = take_unsigned(reader);
        uint8_t types = count ? take_byte(reader) : 0;
        for (; count > 0 && !reader->broken; count--) {
            skip_item(reader, types >> 4, depth);
            skip_item(reader, types & 0xf, depth);
        }
    } else if (require(reader, wire_type == WIRE_LIST || wire_type == WIRE_SET)) {
        int item_type;
        for (size_t count = take_list_header(&item_type, reader); count > 0; count--)
            skip_item(reader, item_type, depth);
    }
}

static void skip(bergy_thrift *reader, int wire_type, int depth)
{
    switch (wire_type) {
    case WIRE_TRUE:
    case WIRE_FALSE:
        break;
    case WIRE_BYTE:
        take(reader, 1);
        break;
    case WIRE_I16:
    case WIRE_I32:
    case WIRE_I64:
        take_unsigned(reader);
        break;
    case WIRE_DOUBLE:
        take(reader, 8);
        break;
    case WIRE_UUID:
        take(reader, 16);
        break;
    case WIRE_BINARY:
        take(reader, take_unsigned(reader));
        break;
    default:
        if (require(reader, depth < DEPTH_MAX))
            skip_container(reader, wire_type, depth + 1);
    }
}

void bergy_thrift_skip(bergy_thrift *reader, bergy_thrift_field field)
{
    skip(reader, field.wire_type, 0);
}

int64_t bergy_thrift_integer(bergy_thrift *reader, bergy_thrift_field field)
{
    require(reader, field.wire_type >= WIRE_I16 && field.wire_type <= WIRE_I64);
    return take_signed(reader);
}

bergy_bytes bergy_thrift_binary(bergy_thrift *reader, bergy_thrift_field field)
{
    require(reader, field.wire_type == WIRE_BINARY);
    return take(reader, take_unsigned(reader));
}

bool bergy_thrift_struct(bergy_thrift *reader, bergy_thrift_field field)
{
    return require(reader, field.wire_type == WIRE_STRUCT);
}

size_t bergy_thrift_structs(bergy_thrift *reader, bergy_thrift_field field)
{
    int item_type;
    require(reader, field.wire_type == WIRE_LIST);
    size_t count = take_list_header(&item_type, reader);
    return require(reader, count == 0 || item_type == WIRE_STRUCT) ? count : 0;
}
