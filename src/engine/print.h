/* Cells as text and as JSON, in the forms that rows.h describes. */
#ifndef BERGY_ENGINE_PRINT_H
#define BERGY_ENGINE_PRINT_H

#include "engine/native.h"

typedef enum bergy_style {
    BERGY_STYLE_TEXT,
    BERGY_STYLE_JSON,
} bergy_style;

void bergy_print_cell(bergy_buffer *out, const bergy_type *type, const bergy_cell *cell,
                      bergy_style style);
void bergy_print_vector(bergy_buffer *out, const bergy_vector_reader *reader, size_t row,
                        bergy_style style);

/** A value that is not nested, in DuckDB's layout. */
void bergy_print_scalar(bergy_buffer *out, const bergy_native_type *type, bergy_bytes bytes,
                        bergy_style style);

/** The JSON of a variant that is not null. */
void bergy_print_variant(bergy_buffer *out, const bergy_vector_reader *reader, size_t row);

#endif
