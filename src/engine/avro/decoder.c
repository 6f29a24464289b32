/* The two schemas are matched once, into a tree of steps that follows the file's. */
#include "engine/avro/decoder.h"

#include "base/text.h"
#include "format/avro/value.h"

#define DAY_US INT64_C(86400000000)

enum {
    NO_BRANCH = -1
};

/** How one written value is read. */
typedef struct step {
    const bergy_field *field; /* NULL to skip it. */
    const char *name;
    const bergy_avro_type *written; /* Without its union, unless it is skipped. */
    int value_branch;               /* Of that union. Each may be NO_BRANCH. */
    int null_branch;
    size_t slot;            /* Among the cells of its struct. */
    struct step *children;  /* For each written field; an element; a key and a value. */
    const bergy_cell *rest; /* A struct's cells before any is read. */
    bergy_avro_conversion conversion;
    bergy_int128 decimal_limit;
} step;

struct bergy_avro_decoder {
    bergy_arena *arena;
    const bergy_task *task;
    bool has_mapping;
    step root;
    size_t last_value_count;
};

static bergy_status plan_field(step *out, const bergy_avro_decoder *decoder,
                               const bergy_avro_type *written, const bergy_name_mapping *mapping,
                               bergy_error *err);

static bergy_status mismatch(const step *at, bergy_arena *arena, bergy_error *err)
{
    return bergy_fail(err, BERGY_CORRUPT, "\"%s\" is stored as another type than %s", at->name,
                      bergy_type_name(arena, at->field->type));
}

static const char *name_inside(bergy_arena *arena, const step *parent, const bergy_field *field)
{
    return parent->name ? bergy_text_format(arena, "%s.%s", parent->name, field->name)
                        : field->name;
}

/* The value that an identity partition field has for `field`, or for a field in that struct. */
static const bergy_value *identity_value(const bergy_task *task, const bergy_field *field)
{
    for (size_t i = 0; task->spec && i < task->spec->field_count; i++) {
        const bergy_partition_field *partition = &task->spec->fields[i];
        if (partition->transform.kind == BERGY_TRANSFORM_IDENTITY &&
            i < task->file.partition_count &&
            (partition->source_id == field->id ||
             (!task->file.partition[i].is_null &&
              bergy_type_field(field->type, partition->source_id))))
            return &task->file.partition[i];
    }
    return NULL;
}

static bergy_status absent_value(bergy_cell *out, const bergy_avro_decoder *decoder,
                                 const bergy_field *field, bergy_error *err)
{
    const bergy_type *type = field->type;
    const bergy_value *identity = identity_value(decoder->task, field);
    if (identity && type->kind == BERGY_TYPE_STRUCT) {
        bergy_cell *items = BERGY_NEW_ARRAY(decoder->arena, bergy_cell, type->field_count);
        for (size_t i = 0; i < type->field_count; i++)
            BERGY_TRY(absent_value(&items[i], decoder, &type->fields[i], err));
        *out = (bergy_cell){.items = items, .count = type->field_count};
        return BERGY_OK;
    }
    *out = identity ? bergy_cell_of(*identity) : bergy_cell_null();
    if (!identity && field->initial_default)
        return bergy_cell_from_json(out, decoder->arena, type, field->initial_default, err);
    if (!identity && field->required)
        return bergy_fail(err, BERGY_CORRUPT, "it lacks the required field \"%s\"", field->name);
    return BERGY_OK;
}

static bergy_status plan_struct(step *at, const bergy_avro_decoder *decoder,
                                const bergy_name_mapping *mapping, bergy_error *err)
{
    const bergy_type *type = at->field->type;
    bergy_arena *arena = decoder->arena;
    bool *is_stored = BERGY_NEW_ARRAY(arena, bool, type->field_count);
    at->children = BERGY_NEW_ARRAY(arena, step, at->written->field_count);
    for (size_t i = 0; i < at->written->field_count; i++) {
        const bergy_avro_field *stored = &at->written->fields[i];
        bergy_mapped_field mapped = bergy_name_mapping_find(mapping, stored->name);
        bool has_id = stored->id != BERGY_AVRO_NO_ID;
        if (!has_id && !decoder->has_mapping)
            return bergy_fail(err, BERGY_UNSUPPORTED,
                              "\"%s\" has no field id, and the table has no name mapping",
                              stored->name);
        size_t slot = bergy_type_field_index(type, has_id ? stored->id : mapped.id);
        at->children[i] = (step){.written = stored->type};
        if (slot == type->field_count || type->fields[slot].type->kind == BERGY_TYPE_UNKNOWN)
            continue;
        const bergy_field *field = &type->fields[slot];
        at->children[i] = (step){field, name_inside(arena, at, field), .slot = slot};
        if (is_stored[slot])
            return bergy_fail(err, BERGY_CORRUPT, "\"%s\" is stored twice", at->children[i].name);
        is_stored[slot] = true;
        BERGY_TRY(plan_field(&at->children[i], decoder, stored->type, mapped.fields, err));
    }
    bergy_cell *rest = BERGY_NEW_ARRAY(arena, bergy_cell, type->field_count);
    for (size_t i = 0; i < type->field_count; i++) {
        if (!is_stored[i])
            BERGY_TRY(absent_value(&rest[i], decoder, &type->fields[i], err));
    }
    at->rest = rest;
    return BERGY_OK;
}

/* A map whose keys are not strings is an array of records, which is encoded as Avro's maps are. */
static bergy_status plan_collection(step *at, const bergy_avro_decoder *decoder,
                                    const bergy_name_mapping *mapping, bergy_error *err)
{
    const bergy_type *type = at->field->type;
    const bergy_avro_type *entry = at->written;
    bool is_array = entry->kind == BERGY_AVRO_ARRAY;
    bool is_map = type->kind == BERGY_TYPE_MAP;
    if (is_map && is_array && entry->fields[0].type->kind == BERGY_AVRO_RECORD)
        entry = entry->fields[0].type;
    if ((!is_array && entry->kind != BERGY_AVRO_MAP) || entry->field_count != type->field_count)
        return mismatch(at, decoder->arena, err);
    at->children = BERGY_NEW_ARRAY(decoder->arena, step, type->field_count);
    for (size_t i = 0; i < type->field_count; i++) {
        const bergy_field *field = &type->fields[i];
        const bergy_avro_field *stored = &entry->fields[i];
        if (stored->id != BERGY_AVRO_NO_ID && stored->id != field->id)
            return mismatch(at, decoder->arena, err);
        at->children[i] = (step){field, name_inside(decoder->arena, at, field)};
        BERGY_TRY(plan_field(&at->children[i], decoder, stored->type,
                             bergy_name_mapping_find(mapping, field->name).fields, err));
    }
    return BERGY_OK;
}

static bool is_variant(const bergy_avro_type *written)
{
    return written->kind == BERGY_AVRO_RECORD && written->field_count == 2 &&
           bergy_text_equal(written->fields[0].name, "metadata") &&
           written->fields[0].type->kind == BERGY_AVRO_BYTES &&
           written->fields[1].type->kind == BERGY_AVRO_BYTES;
}

static bool plan_primitive(step *at)
{
    const bergy_type *type = at->field->type;
    bergy_avro_kind kind = at->written->kind;
    at->conversion = bergy_avro_conversion_of(at->written, type);
    at->decimal_limit = 1;
    for (int i = 0; type->kind == BERGY_TYPE_DECIMAL && i < type->precision; i++)
        at->decimal_limit *= 10;
    if (kind == BERGY_AVRO_ENUM)
        return type->kind == BERGY_TYPE_STRING;
    if (kind == BERGY_AVRO_DOUBLE && type->kind == BERGY_TYPE_FLOAT)
        return false;
    return at->conversion.is_possible || type->kind == BERGY_TYPE_UNKNOWN;
}

static bergy_status plan_union(step *at, const bergy_avro_type *written, bergy_error *err)
{
    at->written = written;
    at->value_branch = at->null_branch = NO_BRANCH;
    for (size_t i = 0; written->kind == BERGY_AVRO_UNION && i < written->field_count; i++) {
        const bergy_avro_type *branch = written->fields[i].type;
        int *index = branch->kind == BERGY_AVRO_NULL ? &at->null_branch : &at->value_branch;
        if (*index != NO_BRANCH)
            return bergy_fail(err, BERGY_UNSUPPORTED,
                              "cannot read \"%s\", which is stored as a union of several types",
                              at->name);
        *index = (int)i;
        if (index == &at->value_branch || at->value_branch == NO_BRANCH)
            at->written = branch;
    }
    return BERGY_OK;
}

/* `out` has its field and name. */
static bergy_status plan_field(step *out, const bergy_avro_decoder *decoder,
                               const bergy_avro_type *written, const bergy_name_mapping *mapping,
                               bergy_error *err)
{
    BERGY_TRY(plan_union(out, written, err));
    bergy_type_kind kind = out->field->type->kind;
    if (out->written->kind == BERGY_AVRO_NULL)
        return BERGY_OK;
    if (kind == BERGY_TYPE_LIST || kind == BERGY_TYPE_MAP)
        return plan_collection(out, decoder, mapping, err);
    if (kind == BERGY_TYPE_STRUCT && out->written->kind == BERGY_AVRO_RECORD)
        return plan_struct(out, decoder, mapping, err);
    bool fits = kind == BERGY_TYPE_VARIANT ? is_variant(out->written) : plan_primitive(out);
    return fits ? BERGY_OK : mismatch(out, decoder->arena, err);
}

bergy_status bergy_avro_decoder_new(bergy_avro_decoder **out, bergy_arena *arena,
                                    const bergy_avro_type *written, const bergy_type *columns,
                                    const bergy_name_mapping *mapping, const bergy_task *task,
                                    bergy_error *err)
{
    if (written->kind != BERGY_AVRO_RECORD)
        return bergy_fail(err, BERGY_CORRUPT, "its rows are not Avro records");
    bergy_field *row = BERGY_NEW(arena, bergy_field);
    row->type = columns;
    *out = BERGY_NEW(arena, bergy_avro_decoder);
    **out = (bergy_avro_decoder){arena, task, mapping != NULL, {row}};
    return plan_field(&(*out)->root, *out, written, mapping, err);
}

/** The state of reading one record. */
typedef struct reading {
    bergy_arena *arena;
    bergy_avro_cursor *in;
    size_t value_count;
    bergy_error *err;
} reading;

static bergy_status read_field(bergy_cell *out, reading *row, step *at);

static bergy_status invalid(const reading *row, const step *at)
{
    return bergy_fail(row->err, BERGY_CORRUPT, "\"%s\" holds a value that is no %s", at->name,
                      bergy_type_name(row->arena, at->field->type));
}

static bergy_status read_struct(bergy_cell *out, reading *row, step *at)
{
    size_t count = at->field->type->field_count;
    bergy_cell *items = bergy_arena_copy(row->arena, at->rest, count * sizeof *items);
    for (size_t i = 0; i < at->written->field_count; i++) {
        step *child = &at->children[i];
        if (child->field)
            BERGY_TRY(read_field(&items[child->slot], row, child));
        else
            bergy_avro_skip(row->in, child->written);
    }
    *out = (bergy_cell){.items = items, .count = count};
    return BERGY_OK;
}

static bergy_status count_values(reading *row, size_t count)
{
    row->value_count += count;
    if (row->value_count > BERGY_AVRO_ROW_VALUES_MAX)
        return bergy_fail(row->err, BERGY_LIMIT, "a row has more than %d values",
                          BERGY_AVRO_ROW_VALUES_MAX);
    return BERGY_OK;
}

static bergy_status read_collection(bergy_cell *out, reading *row, step *at)
{
    size_t width = at->field->type->field_count;
    BERGY_VECTOR(bergy_cell) items = {0};
    for (size_t count; (count = bergy_avro_read_count(row->in)) > 0;) {
        BERGY_TRY(count_values(row, count * width));
        for (size_t i = 0; i < count * width && !row->in->failed; i++) {
            bergy_cell item;
            BERGY_TRY(read_field(&item, row, &at->children[i % width]));
            if (width == 2 && i % width == 0 && item.value.is_null)
                return invalid(row, &at->children[0]);
            BERGY_TRY(count_values(row, item.count));
            BERGY_PUSH(row->arena, &items, item);
        }
    }
    *out = (bergy_cell){.items = items.items, .count = items.count};
    return BERGY_OK;
}

static bergy_cell read_variant(reading *row)
{
    bergy_buffer both = {.arena = row->arena};
    for (int part = 0; part < 2; part++) {
        bergy_bytes bytes = bergy_avro_read_bytes(row->in);
        bergy_buffer_append(&both, bytes.data, bytes.size);
    }
    return (bergy_cell){.value.bytes = bergy_buffer_bytes(&both)};
}

static bergy_status read_symbol(bergy_cell *out, reading *row, const step *at)
{
    const bergy_json *symbols = bergy_json_get(at->written->source, "symbols");
    size_t index = (size_t)bergy_avro_read_long(row->in);
    const char *symbol = bergy_json_as_string(bergy_json_at(symbols, index));
    *out = bergy_cell_text(symbol);
    return symbol ? BERGY_OK : invalid(row, at);
}

static bool is_in_range(const bergy_value *value, const step *at)
{
    switch (at->field->type->kind) {
    case BERGY_TYPE_DECIMAL:
        return value->unscaled > -at->decimal_limit && value->unscaled < at->decimal_limit;
    case BERGY_TYPE_TIME:
        return value->integer >= 0 && value->integer <= DAY_US;
    case BERGY_TYPE_STRING:
        return bergy_utf8_is_valid(value->bytes);
    default:
        return true;
    }
}

static bergy_status read_primitive(bergy_cell *out, reading *row, step *at)
{
    *out = (bergy_cell){0};
    if (!bergy_avro_read_value(&out->value, row->in, &at->conversion) ||
        !is_in_range(&out->value, at))
        return invalid(row, at);
    /* The conversion holds only the last one that was written as text. */
    if (at->field->type->kind == BERGY_TYPE_UUID)
        out->value.bytes = bergy_bytes_copy(row->arena, out->value.bytes);
    return BERGY_OK;
}

static bool read_presence(bergy_avro_cursor *in, const step *at)
{
    if (at->value_branch == NO_BRANCH && at->null_branch == NO_BRANCH)
        return at->written->kind != BERGY_AVRO_NULL;
    int64_t branch = bergy_avro_read_long(in);
    if (branch < 0 || (branch != at->value_branch && branch != at->null_branch))
        bergy_avro_fail(in);
    return branch == at->value_branch && !in->failed;
}

static bergy_status read_field(bergy_cell *out, reading *row, step *at)
{
    if (!read_presence(row->in, at)) {
        *out = bergy_cell_null();
        return BERGY_OK;
    }
    switch (at->field->type->kind) {
    case BERGY_TYPE_STRUCT:
        return read_struct(out, row, at);
    case BERGY_TYPE_LIST:
    case BERGY_TYPE_MAP:
        return read_collection(out, row, at);
    case BERGY_TYPE_VARIANT:
        *out = read_variant(row);
        return BERGY_OK;
    default:
        return at->written->kind == BERGY_AVRO_ENUM ? read_symbol(out, row, at)
                                                    : read_primitive(out, row, at);
    }
}

bergy_status bergy_avro_decode(bergy_cell *out, bergy_arena *arena, bergy_avro_decoder *decoder,
                               bergy_avro_cursor *in, bergy_error *err)
{
    reading row = {.arena = arena, .in = in, .err = err};
    bergy_status status = read_field(out, &row, &decoder->root);
    decoder->last_value_count = row.value_count;
    return status;
}

size_t bergy_avro_last_value_count(const bergy_avro_decoder *decoder)
{
    return decoder->last_value_count;
}
