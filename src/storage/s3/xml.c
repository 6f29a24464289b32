#include "storage/s3/xml.h"

#include <curl/curl.h>
#include <expat.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct reader {
    XML_Parser parser;
    bergy_arena *arena;
    bergy_xml *open;
} reader;

static void on_start(void *context, const char *name, const char **attributes)
{
    (void)attributes;
    reader *self = context;
    const char *colon = strrchr(name, ':');
    bergy_xml *element = BERGY_NEW(self->arena, bergy_xml);
    element->name = bergy_text_copy(self->arena, colon ? colon + 1 : name);
    element->text.arena = self->arena;
    element->parent = self->open;
    BERGY_PUSH(self->arena, &self->open->children, element);
    self->open = element;
}

static void on_end(void *context, const char *name)
{
    (void)name;
    reader *self = context;
    self->open = self->open->parent;
}

static void on_text(void *context, const char *text, int size)
{
    reader *self = context;
    bergy_buffer_append(&self->open->text, text, (size_t)size);
}

static void on_doctype(void *context, const char *name, const char *system_id,
                       const char *public_id, int has_subset)
{
    (void)name, (void)system_id, (void)public_id, (void)has_subset;
    XML_StopParser(((reader *)context)->parser, XML_FALSE);
}

bergy_xml *bergy_xml_parse(bergy_arena *arena, bergy_bytes document, const char *root)
{
    /* S3 sends white space to keep a slow request alive. */
    while (document.size > 0 && *document.data <= ' ')
        document = (bergy_bytes){document.data + 1, document.size - 1};
    if (document.size == 0 || document.size > INT_MAX)
        return NULL;
    bergy_xml *top = BERGY_NEW(arena, bergy_xml);
    reader self = {XML_ParserCreate(NULL), arena, top};
    if (!self.parser)
        abort();
    XML_SetUserData(self.parser, &self);
    XML_SetElementHandler(self.parser, on_start, on_end);
    XML_SetCharacterDataHandler(self.parser, on_text);
    XML_SetStartDoctypeDeclHandler(self.parser, on_doctype);
    enum XML_Status status =
        XML_Parse(self.parser, (const char *)document.data, (int)document.size, XML_TRUE);
    XML_ParserFree(self.parser);
    return status == XML_STATUS_OK ? bergy_xml_child(top, root) : NULL;
}

bergy_xml *bergy_xml_child(const bergy_xml *parent, const char *name)
{
    for (size_t i = 0; parent && i < parent->children.count; i++)
        if (bergy_text_equal(parent->children.items[i]->name, name))
            return parent->children.items[i];
    return NULL;
}

const char *bergy_xml_text(const bergy_xml *parent, const char *name)
{
    bergy_xml *child = bergy_xml_child(parent, name);
    return child ? bergy_buffer_text(&child->text) : NULL;
}

void bergy_xml_print(bergy_buffer *out, const char *name, const char *text)
{
    bergy_buffer_printf(out, "<%s>", name);
    for (; *text; text++) {
        if (strchr("<>&\r\n\t", *text))
            bergy_buffer_printf(out, "&#%d;", *text);
        else
            bergy_buffer_put(out, (uint8_t)*text);
    }
    bergy_buffer_printf(out, "</%s>", name);
}

bool bergy_aws_parse_time(int64_t *out_ms, const char *text)
{
    struct tm parts = {0};
    if (!text)
        return false;
    const char *rest = strptime(text, "%Y-%m-%dT%H:%M:%S", &parts);
    if (rest)
        rest += strspn(rest, ".0123456789");
    bool is_iso = bergy_text_equal(rest, "Z") || bergy_text_equal(rest, "+00:00");
    time_t seconds = is_iso ? timegm(&parts) : curl_getdate(text, NULL);
    *out_ms = (int64_t)seconds * 1000;
    return seconds != -1;
}
