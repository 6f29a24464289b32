/*
 * Reading Thrift's compact protocol, in which Parquet stores its metadata.
 *
 * After any fault the reader is `broken` and every read gives zero, so check that once at the end.
 */
#ifndef BERGY_FORMAT_THRIFT_H
#define BERGY_FORMAT_THRIFT_H

#include "base/buffer.h"

typedef struct bergy_thrift {
    bergy_bytes rest;
    bool broken;
} bergy_thrift;

/** A member of a struct, or the items of a list. */
typedef struct bergy_thrift_field {
    int id;
    int wire_type;
} bergy_thrift_field;

/**
 * `for (bergy_thrift_field f = {0}; bergy_thrift_next(&f, reader);)` visits a struct's members.
 * Read or skip each one.
 */
bool bergy_thrift_next(bergy_thrift_field *field, bergy_thrift *reader);
void bergy_thrift_skip(bergy_thrift *reader, bergy_thrift_field field);

/* A member of another type breaks the reader. */
int64_t bergy_thrift_integer(bergy_thrift *reader, bergy_thrift_field field);
/** Borrowed, and with NULL data only if the reader is broken. */
bergy_bytes bergy_thrift_binary(bergy_thrift *reader, bergy_thrift_field field);
/** Whether the member is a struct, whose own members follow. */
bool bergy_thrift_struct(bergy_thrift *reader, bergy_thrift_field field);
/** The number of structs in a list, which follow. It is at most the number of bytes left. */
size_t bergy_thrift_structs(bergy_thrift *reader, bergy_thrift_field field);

#endif
