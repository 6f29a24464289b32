#include "fuzz/targets/avro.h"

#include "engine/avro/decoder.h"
#include "format/evaluator.h"

enum {
    /* A block may hold millions of records that take no bytes. */
    ROW_COUNT_MAX = 1000
};

typedef struct reading {
    bergy_arena *arena;
    bergy_manifest_header header;
    const bergy_evaluator *evaluator;
    bergy_manifest_writer *writer;
    bergy_avro_decoder *decoder;
    bool is_v1;
    int64_t count;
} reading;

static const bergy_type *partition_type_of(bergy_arena *arena, const bergy_schema *schema,
                                           const bergy_spec *spec)
{
    bergy_field *fields = BERGY_NEW_ARRAY(arena, bergy_field, spec->field_count);
    for (size_t i = 0; i < spec->field_count; i++) {
        const bergy_partition_field *field = &spec->fields[i];
        const bergy_field *column = bergy_schema_field(schema, field->source_id);
        /* A void field may outlive its column. */
        const bergy_type *source = column ? column->type : bergy_type_of(BERGY_TYPE_UNKNOWN);
        fields[i] = (bergy_field){field->field_id, field->name,
                                  bergy_transform_result_type(field->transform, source)};
    }
    return bergy_type_nested(arena, BERGY_TYPE_STRUCT, fields, spec->field_count);
}

bergy_status fuzz_avro_header(bergy_manifest_header *out, bergy_arena *arena,
                              const bergy_json *context, bergy_error *err)
{
    *out = (bergy_manifest_header){
        .format_version = 3,
        .content =
            bergy_json_get(context, "deletes") ? BERGY_MANIFEST_DELETES : BERGY_MANIFEST_DATA,
        .snapshot_id = 7,
    };
    BERGY_TRY(bergy_schema_from_json(&out->schema, arena, bergy_json_get(context, "schema"), err));
    BERGY_TRY(bergy_schema_validate(out->schema, out->format_version, err));
    BERGY_TRY(bergy_spec_from_json(&out->spec, arena, bergy_json_get(context, "spec"), err));
    BERGY_TRY(bergy_spec_validate(out->spec, out->schema, err));
    out->partition_type = partition_type_of(arena, out->schema, out->spec);
    return BERGY_OK;
}

static bergy_status prepare_filter(reading *self, const bergy_json *context, bergy_error *err)
{
    const bergy_expression *filter;
    BERGY_TRY(
        bergy_expression_from_json(&filter, self->arena, bergy_json_get(context, "filter"), err));
    BERGY_TRY(bergy_expression_bind(&filter, self->arena, filter, self->header.schema, err));
    self->evaluator = bergy_evaluator_new(self->arena, filter, self->header.spec);
    return BERGY_OK;
}

static bergy_status take_entry(const bergy_manifest_entry *entry, void *context, bergy_error *err)
{
    reading *self = context;
    bergy_data_file file =
        bergy_data_file_copy(self->arena, &entry->file, self->header.partition_type);
    assert(file.path && file.record_count >= 0);
    bergy_file_may_match(self->evaluator, &file);
    if (file.content == BERGY_CONTENT_DATA)
        bergy_file_must_match(self->evaluator, &file);
    self->count++;
    return bergy_manifest_writer_add(self->writer, entry, err);
}

static bergy_status count_down(const bergy_manifest_entry *entry, void *context, bergy_error *err)
{
    (void)entry;
    (void)err;
    ((reading *)context)->count--;
    return BERGY_OK;
}

/* Commits copy entries into new manifests, so what the writer takes must read back. */
static bergy_status read_manifest(reading *self, bergy_bytes file, bergy_error *err)
{
    const bergy_manifest_header *header = &self->header;
    bergy_manifest_file manifest = bergy_manifest_file_blank();
    manifest.content = header->content;
    manifest.sequence_number = self->is_v1 ? 0 : 5;
    manifest.added_snapshot_id = header->snapshot_id;
    manifest.first_row_id = 100;
    BERGY_TRY(bergy_manifest_spec_id(&manifest.spec_id, file, err));
    BERGY_TRY(bergy_manifest_writer_open(&self->writer, self->arena, header, err));
    bergy_manifest_query query = {.parts = BERGY_READ_ALL, .visit = take_entry, .context = self};
    BERGY_TRY(
        bergy_manifest_decode(file, &manifest, header->spec, header->partition_type, &query, err));

    bergy_manifest_file written;
    bergy_bytes copy = bergy_manifest_writer_finish(&written, self->arena, self->writer);
    query.visit = count_down;
    fuzz_require(
        bergy_manifest_decode(copy, &manifest, header->spec, header->partition_type, &query, err),
        err);
    assert(self->count == 0);

    /* A plan wants little of each entry, and skips the rest by other code. */
    const int32_t id = 2;
    query = (bergy_manifest_query){BERGY_READ_BOUNDS, &id, 1, true, count_down, self};
    return bergy_manifest_decode(file, &manifest, header->spec, header->partition_type, &query,
                                 err);
}

static bergy_status read_list(reading *self, bergy_bytes file, bergy_error *err)
{
    bergy_manifest_files manifests = {0};
    BERGY_TRY(bergy_manifest_list_decode(&manifests, self->arena, file, err));
    for (size_t i = 0; i < manifests.count; i++)
        bergy_manifest_may_match(self->evaluator, &manifests.items[i]);

    bergy_manifest_list_header header = {3, BERGY_CODEC_NONE, 7, NULL, 9, 100};
    bergy_buffer copy = {.arena = self->arena};
    int64_t added_rows;
    BERGY_TRY(bergy_manifest_list_encode(&copy, &added_rows, &header, &manifests, err));
    bergy_manifest_files again = {0};
    fuzz_require(bergy_manifest_list_decode(&again, self->arena, bergy_buffer_bytes(&copy), err),
                 err);
    assert(again.count == manifests.count);
    return BERGY_OK;
}

static bergy_status take_row(bergy_avro_cursor *in, void *context, bergy_error *err)
{
    reading *self = context;
    if (++self->count > ROW_COUNT_MAX)
        return bergy_fail(err, BERGY_LIMIT, "the target reads only %d rows", ROW_COUNT_MAX);
    bergy_cell row;
    return bergy_avro_decode(&row, self->arena, self->decoder, in, err);
}

static bergy_status read_rows(reading *self, const bergy_json *context, bergy_bytes file,
                              bergy_error *err)
{
    const bergy_json *names = bergy_json_get(context, "mapping");
    const bergy_name_mapping *mapping;
    BERGY_TRY(bergy_name_mapping_parse(&mapping, self->arena,
                                       names ? bergy_json_text(self->arena, names) : NULL, err));
    bergy_avro_reader reader;
    BERGY_TRY(bergy_avro_reader_open(&reader, self->arena, NULL, file, err));
    bergy_task task = {bergy_data_file_blank()};
    BERGY_TRY(bergy_avro_decoder_new(&self->decoder, self->arena, reader.schema,
                                     self->header.schema->root, mapping, &task, err));
    return bergy_avro_reader_visit(&reader, take_row, self, err);
}

static bergy_bytes frame(bergy_arena *arena, const char *schema, bergy_bytes block)
{
    bergy_avro_writer writer;
    bergy_avro_writer_open(&writer, arena, schema, NULL, BERGY_CODEC_NONE);
    if (block.size > 0) {
        writer.record_count = block.data[0];
        bergy_buffer_append(&writer.block, block.data + 1, block.size - 1);
    }
    bergy_bytes file = bergy_avro_writer_finish(&writer);
    return (bergy_bytes){bergy_arena_copy(arena, file.data, file.size), file.size};
}

static bergy_status run(bergy_arena *arena, bergy_bytes input, bergy_error *err)
{
    bergy_json *context;
    reading self = {arena};
    BERGY_TRY(fuzz_take_json(&context, arena, &input, err));
    BERGY_TRY(fuzz_avro_header(&self.header, arena, context, err));
    self.is_v1 = bergy_json_as_int(bergy_json_get(context, "version")) == 1;
    const char *schema = fuzz_take_text(arena, &input);
    bergy_bytes file = *schema ? frame(arena, schema, input) : input;
    if (!bergy_json_get(context, "filter"))
        return read_rows(&self, context, file, err);
    BERGY_TRY(prepare_filter(&self, context, err));
    return bergy_json_get(context, "list") ? read_list(&self, file, err)
                                           : read_manifest(&self, file, err);
}

const fuzz_target fuzz_avro = {"avro", run, fuzz_avro_make_seeds};
