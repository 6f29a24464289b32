/* Cells out of DuckDB's vectors, and into them. */
#include <string.h>

#include "engine/print.h"
#include "engine/scalar.h"

static void init_reader(bergy_vector_reader *reader, bergy_arena *arena,
                        const bergy_native_type *type)
{
    reader->type = type;
    reader->children = BERGY_NEW_ARRAY(arena, bergy_vector_reader, type->children.count);
    for (size_t i = 0; i < type->children.count; i++)
        init_reader(&reader->children[i], arena, type->children.items[i]);
}

bergy_vector_reader *bergy_vector_reader_new(bergy_arena *arena, duckdb_logical_type type)
{
    bergy_vector_reader *reader = BERGY_NEW(arena, bergy_vector_reader);
    init_reader(reader, arena, bergy_native_type_of(arena, type));
    return reader;
}

static duckdb_vector child_vector(duckdb_vector vector, duckdb_type id, size_t index)
{
    switch (id) {
    case DUCKDB_TYPE_ARRAY:
        return duckdb_array_vector_get_child(vector);
    case DUCKDB_TYPE_LIST:
        return duckdb_list_vector_get_child(vector);
    case DUCKDB_TYPE_MAP:
        return duckdb_struct_vector_get_child(duckdb_list_vector_get_child(vector), index);
    default:
        return duckdb_struct_vector_get_child(vector, index);
    }
}

void bergy_vector_reader_load(bergy_vector_reader *reader, duckdb_vector vector)
{
    reader->data = duckdb_vector_get_data(vector);
    reader->validity = duckdb_vector_get_validity(vector);
    for (size_t i = 0; i < reader->type->children.count; i++)
        bergy_vector_reader_load(&reader->children[i], child_vector(vector, reader->type->id, i));
}

bool bergy_vector_is_null(const bergy_vector_reader *reader, size_t row)
{
    if (reader->type->id == DUCKDB_TYPE_SQLNULL)
        return true;
    return reader->validity && !(reader->validity[row / 64] >> row % 64 & 1);
}

bergy_bytes bergy_vector_bytes(const bergy_vector_reader *reader, size_t row)
{
    size_t size = bergy_scalar_size(reader->type->storage);
    if (size > 0)
        return (bergy_bytes){reader->data + row * size, size};
    duckdb_string_t *text = (duckdb_string_t *)reader->data + row;
    return (bergy_bytes){(const uint8_t *)duckdb_string_t_data(text),
                         duckdb_string_t_length(*text)};
}

duckdb_list_entry bergy_vector_range(const bergy_vector_reader *reader, size_t row)
{
    if (reader->type->id == DUCKDB_TYPE_ARRAY)
        return (duckdb_list_entry){row * reader->type->length, reader->type->length};
    return ((const duckdb_list_entry *)reader->data)[row];
}

static bergy_cell read_nested(bergy_arena *arena, const bergy_vector_reader *reader, size_t row)
{
    duckdb_list_entry range = {row, 1};
    if (reader->type->id != DUCKDB_TYPE_STRUCT)
        range = bergy_vector_range(reader, row);
    size_t width = reader->type->children.count;
    size_t count = range.length * width;
    bergy_cell *items = BERGY_NEW_ARRAY(arena, bergy_cell, count);
    for (size_t i = 0; i < count; i++)
        items[i] = bergy_vector_cell(arena, &reader->children[i % width], range.offset + i / width);
    return (bergy_cell){.items = items, .count = count};
}

bergy_cell bergy_vector_cell(bergy_arena *arena, const bergy_vector_reader *reader, size_t row)
{
    if (bergy_vector_is_null(reader, row))
        return bergy_cell_null();
    duckdb_type id = reader->type->id;
    if (id == DUCKDB_TYPE_STRUCT || id == DUCKDB_TYPE_LIST || id == DUCKDB_TYPE_ARRAY ||
        id == DUCKDB_TYPE_MAP)
        return read_nested(arena, reader, row);
    bergy_value value;
    bergy_type type;
    uint8_t uuid[16];
    if (reader->type->children.count == 0 &&
        bergy_scalar_value(&value, &type, uuid, reader->type, bergy_vector_bytes(reader, row)))
        return bergy_cell_of(bergy_value_copy(arena, &type, &value));
    bergy_buffer text = {.arena = arena};
    bergy_print_vector(&text, reader, row, BERGY_STYLE_TEXT);
    return bergy_cell_text(bergy_buffer_text(&text));
}

/* DuckDB expects the fields of a null struct to be null too. */
static void write_null(duckdb_vector vector, size_t row, const bergy_type *type)
{
    duckdb_vector_ensure_validity_writable(vector);
    duckdb_validity_set_row_invalid(duckdb_vector_get_validity(vector), row);
    for (size_t i = 0; type->kind == BERGY_TYPE_STRUCT && i < type->field_count; i++)
        write_null(duckdb_struct_vector_get_child(vector, i), row, type->fields[i].type);
}

static void write_collection(duckdb_vector vector, size_t row, const bergy_type *type,
                             const bergy_cell *cell)
{
    size_t width = type->field_count;
    duckdb_list_entry range = {duckdb_list_vector_get_size(vector), cell->count / width};
    duckdb_list_vector_reserve(vector, range.offset + range.length);
    duckdb_list_vector_set_size(vector, range.offset + range.length);
    ((duckdb_list_entry *)duckdb_vector_get_data(vector))[row] = range;
    duckdb_type id = type->kind == BERGY_TYPE_MAP ? DUCKDB_TYPE_MAP : DUCKDB_TYPE_LIST;
    for (size_t i = 0; i < cell->count; i++)
        bergy_vector_write(child_vector(vector, id, i % width), range.offset + i / width,
                           bergy_cell_item_type(type, i), &cell->items[i]);
}

/* Others may have written bytes that are not UTF-8. DuckDB would make such a string null. */
static void write_string(duckdb_vector vector, size_t row, bergy_bytes text)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    if (!bergy_utf8_is_valid(text))
        text = bergy_json_as_bytes(bergy_json_bytes(&scratch, text));
    duckdb_vector_assign_string_element_len(vector, row, text.size ? (const char *)text.data : "",
                                            text.size);
    bergy_arena_release(&scratch);
}

static void store(duckdb_vector vector, size_t row, const void *value, size_t size)
{
    memcpy((uint8_t *)duckdb_vector_get_data(vector) + row * size, value, size);
}

static void write_primitive(duckdb_vector vector, size_t row, const bergy_type *type,
                            const bergy_value *value)
{
    uint8_t uuid[16];
    switch (type->kind) {
    case BERGY_TYPE_BOOLEAN:
        store(vector, row, &(bool){value->integer != 0}, sizeof(bool));
        break;
    case BERGY_TYPE_INT:
    case BERGY_TYPE_DATE:
        store(vector, row, &(int32_t){(int32_t)value->integer}, sizeof(int32_t));
        break;
    case BERGY_TYPE_FLOAT:
        store(vector, row, &(float){(float)value->real}, sizeof(float));
        break;
    case BERGY_TYPE_DOUBLE:
        store(vector, row, &value->real, sizeof value->real);
        break;
    case BERGY_TYPE_DECIMAL:
        store(vector, row, &value->unscaled,
              bergy_scalar_size(bergy_scalar_decimal_storage(type->precision)));
        break;
    case BERGY_TYPE_UUID:
        for (size_t i = 0; i < sizeof uuid; i++)
            uuid[i] = value->bytes.data[15 - i];
        uuid[15] ^= 0x80;
        store(vector, row, uuid, sizeof uuid);
        break;
    case BERGY_TYPE_STRING:
    case BERGY_TYPE_VARIANT:
        write_string(vector, row, value->bytes);
        break;
    case BERGY_TYPE_FIXED:
    case BERGY_TYPE_BINARY:
    case BERGY_TYPE_GEOMETRY:
    case BERGY_TYPE_GEOGRAPHY:
        duckdb_vector_assign_string_element_len(
            vector, row, value->bytes.size ? (const char *)value->bytes.data : "",
            value->bytes.size);
        break;
    default:
        store(vector, row, &value->integer, sizeof value->integer);
    }
}

void bergy_vector_write(duckdb_vector vector, size_t row, const bergy_type *type,
                        const bergy_cell *cell)
{
    if (cell->value.is_null || type->kind == BERGY_TYPE_UNKNOWN) {
        write_null(vector, row, type);
    } else if (type->kind == BERGY_TYPE_STRUCT) {
        assert(cell->count == type->field_count);
        for (size_t i = 0; i < cell->count; i++)
            bergy_vector_write(duckdb_struct_vector_get_child(vector, i), row, type->fields[i].type,
                               &cell->items[i]);
    } else if (bergy_type_is_nested(type)) {
        write_collection(vector, row, type, cell);
    } else {
        write_primitive(vector, row, type, &cell->value);
    }
}
