/* The XML of AWS's APIs: elements and text, without attributes. */
#ifndef BERGY_STORAGE_S3_XML_H
#define BERGY_STORAGE_S3_XML_H

#include "base/text.h"

typedef struct bergy_xml {
    const char *name; /* Without its namespace. */
    bergy_buffer text;
    struct bergy_xml *parent;
    BERGY_VECTOR(struct bergy_xml *) children;
} bergy_xml;

/** The root, or NULL unless the document is whole, has no DTD, and its root has that name. */
bergy_xml *bergy_xml_parse(bergy_arena *arena, bergy_bytes document, const char *root);

/** The first child of that name, and its text. NULL if there is none, or `parent` is NULL. */
bergy_xml *bergy_xml_child(const bergy_xml *parent, const char *name);
const char *bergy_xml_text(const bergy_xml *parent, const char *name);

/** `<name>text</name>`, with the text escaped. */
void bergy_xml_print(bergy_buffer *out, const char *name, const char *text);

/** Read a time in UTC as AWS writes it, by ISO 8601 or as an HTTP date, to the second. */
bool bergy_aws_parse_time(int64_t *out_ms, const char *text);

#endif
