#include "sql/change/keys.h"

enum {
    PAIRS_MAX = 100 * BERGY_KEY_ROWS_MAX, /* That one AND compares. */
};

typedef struct key_reader {
    bergy_arena *arena;
    bergy_expression_ids ids;
    bergy_field *columns; /* One for each id. */
} key_reader;

/* Each row has a cell for each of the reader's ids, of which `columns` are the ones that count. */
typedef struct key_set {
    uint64_t columns;
    BERGY_VECTOR(const bergy_cell *) rows;
} key_set;

static void add_key(key_set *set, const key_reader *reader, size_t column, bergy_cell cell)
{
    bergy_cell *row = BERGY_NEW_ARRAY(reader->arena, bergy_cell, reader->ids.count);
    row[column] = cell;
    BERGY_PUSH(reader->arena, &set->rows, row);
}

static bool read_predicate(key_set *out, const key_reader *reader, const bergy_expression *filter)
{
    if (filter->op != BERGY_OP_EQ && filter->op != BERGY_OP_IN && filter->op != BERGY_OP_IS_NULL)
        return false;
    size_t column = 0;
    while (reader->ids.items[column] != filter->term.field_id)
        column++;
    out->columns = UINT64_C(1) << column;
    for (size_t i = 0; i < filter->value_count; i++)
        add_key(out, reader, column, bergy_cell_of(filter->values[i]));
    if (filter->on_null == BERGY_TRUTH_TRUE)
        add_key(out, reader, column, bergy_cell_null());
    return out->rows.count <= BERGY_KEY_ROWS_MAX;
}

static bool unite(key_set *set, const key_reader *reader, const key_set *other)
{
    if (set->columns != other->columns || set->rows.count + other->rows.count > BERGY_KEY_ROWS_MAX)
        return false;
    for (size_t i = 0; i < other->rows.count; i++)
        BERGY_PUSH(reader->arena, &set->rows, other->rows.items[i]);
    return true;
}

static bool agree(const key_reader *reader, uint64_t columns, const bergy_cell *left,
                  const bergy_cell *right)
{
    for (size_t i = 0; i < reader->ids.count; i++) {
        if ((columns >> i & 1) &&
            bergy_value_compare(reader->columns[i].type, &left[i].value, &right[i].value) != 0)
            return false;
    }
    return true;
}

/* The two may share columns: DuckDB adds to an OR of keys what it implies for each column. */
static bool join(key_set *set, const key_reader *reader, const key_set *other)
{
    size_t count = set->rows.count * other->rows.count;
    if (count > PAIRS_MAX)
        return false;
    key_set product = {set->columns | other->columns};
    for (size_t i = 0; i < count; i++) {
        const bergy_cell *left = set->rows.items[i / other->rows.count];
        const bergy_cell *right = other->rows.items[i % other->rows.count];
        if (!agree(reader, set->columns & other->columns, left, right))
            continue;
        if (product.rows.count == BERGY_KEY_ROWS_MAX)
            return false;
        bergy_cell *row = BERGY_NEW_ARRAY(reader->arena, bergy_cell, reader->ids.count);
        for (size_t column = 0; column < reader->ids.count; column++)
            row[column] = (set->columns >> column & 1) ? left[column] : right[column];
        BERGY_PUSH(reader->arena, &product.rows, row);
    }
    *set = product;
    return true;
}

static bool read_keys(key_set *out, const key_reader *reader, const bergy_expression *filter)
{
    *out = (key_set){0};
    if (filter->child_count == 0)
        return read_predicate(out, reader, filter);
    bool is_list = read_keys(out, reader, filter->children[0]);
    for (size_t i = 1; is_list && i < filter->child_count; i++) {
        key_set next;
        is_list = read_keys(&next, reader, filter->children[i]) &&
                  (filter->op == BERGY_OP_OR ? unite : join)(out, reader, &next);
    }
    return is_list;
}

/* The specification bars floats. DuckDB cannot write most lengths of fixed. */
static bool is_key_type(const bergy_type *type)
{
    return type->kind != BERGY_TYPE_UNKNOWN && type->kind != BERGY_TYPE_FLOAT &&
           type->kind != BERGY_TYPE_DOUBLE &&
           (type->kind <= BERGY_TYPE_UUID || type->kind == BERGY_TYPE_BINARY);
}

const bergy_values *bergy_keys_of_filter(bergy_arena *arena, const bergy_expression *filter,
                                         const bergy_schema *schema)
{
    key_reader reader = {arena, bergy_expression_field_ids(arena, filter)};
    const bergy_type *root = schema->root;
    bergy_field *columns = BERGY_NEW_ARRAY(arena, bergy_field, reader.ids.count);
    for (size_t i = 0; i < reader.ids.count; i++) {
        size_t index = bergy_type_field_index(root, reader.ids.items[i]);
        if (index == root->field_count || !is_key_type(root->fields[index].type))
            return NULL;
        columns[i] = root->fields[index];
        columns[i].required = false; /* The filter may list NULL all the same. */
    }
    reader.columns = columns;
    key_set set;
    if (reader.ids.count > BERGY_KEY_COLUMNS_MAX || !read_keys(&set, &reader, filter))
        return NULL;
    bergy_values *keys = bergy_values_new(arena, columns, reader.ids.count);
    for (size_t i = 0; i < set.rows.count; i++)
        bergy_values_add(keys, set.rows.items[i]);
    return keys;
}
