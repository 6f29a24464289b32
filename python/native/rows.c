#include "rows.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

/* As in the library, running out of memory ends the process. */
static void *checked(void *memory)
{
    if (!memory) {
        fputs("bergy: out of memory\n", stderr);
        abort();
    }
    return memory;
}

static python_rows *retain(python_rows *rows)
{
    atomic_fetch_add(&rows->references, 1);
    return rows;
}

void python_rows_release(python_rows *rows)
{
    if (atomic_fetch_sub(&rows->references, 1) > 1)
        return;
    for (size_t i = 0; i < rows->batch_count; i++)
        rows->batches[i].release(&rows->batches[i]);
    if (rows->schema.release)
        rows->schema.release(&rows->schema);
    free(rows->batches);
    free(rows);
}

static void add_batch(python_rows *rows, const struct ArrowArray *batch)
{
    if (rows->batch_count == rows->batch_capacity) {
        rows->batch_capacity = 2 * rows->batch_capacity + 1;
        rows->batches = checked(realloc(rows->batches, rows->batch_capacity * sizeof *batch));
    }
    rows->batches[rows->batch_count++] = *batch;
    rows->row_count += batch->length;
}

static int read_batches(python_rows *rows, struct ArrowArrayStream *stream, int64_t wanted)
{
    int code = stream->get_schema(stream, &rows->schema);
    while (code == 0 && rows->row_count < wanted) {
        struct ArrowArray batch;
        code = stream->get_next(stream, &batch);
        if (code != 0 || !batch.release)
            break;
        add_batch(rows, &batch);
    }
    return code;
}

static bergy_status status_of(int code)
{
    switch (code) {
    case EINVAL:
        return BERGY_INVALID;
    case ENOENT:
        return BERGY_NOT_FOUND;
    case ENOSYS:
        return BERGY_UNSUPPORTED;
    case EBADMSG:
        return BERGY_CORRUPT;
    case ENOMEM:
        return BERGY_LIMIT;
    case EACCES:
        return BERGY_DENIED;
    case ECANCELED:
        return BERGY_CANCELLED;
    default:
        return BERGY_IO;
    }
}

bergy_status python_rows_read(python_rows **out, struct ArrowArrayStream *stream, int64_t wanted,
                              bergy_error *err)
{
    python_rows *rows = retain(checked(calloc(1, sizeof *rows)));
    int code = read_batches(rows, stream, wanted);
    *out = code == 0 ? rows : NULL;
    if (code == 0)
        return BERGY_OK;
    python_rows_release(rows);
    err->code = status_of(code);
    snprintf(err->message, sizeof err->message, "%s", stream->get_last_error(stream));
    return err->code;
}

/*
 * A view repeats a schema's or an array's tree, and borrows its text and buffers. A consumer may
 * move any child out and release the parent, so each node holds the rows itself.
 */
typedef struct view {
    python_rows *rows;
    void *pointers; /* To the children. */
    void *nodes;    /* The children, and then any dictionary. */
} view;

static view *new_view(python_rows *rows, int64_t child_count, size_t node_size)
{
    view *self = checked(malloc(sizeof *self));
    self->rows = retain(rows);
    self->pointers = checked(calloc((size_t)child_count + 1, sizeof(void *)));
    self->nodes = checked(calloc((size_t)child_count + 1, node_size));
    return self;
}

static void free_view(view *self)
{
    python_rows_release(self->rows);
    free(self->pointers);
    free(self->nodes);
    free(self);
}

/* The two structures have these members in common, but no common type. */
#define DEFINE_VIEW(name, Node)                                                              \
    static void release_##name(struct Node *node)                                            \
    {                                                                                        \
        view *self = node->private_data;                                                     \
        struct Node *nodes = self->nodes;                                                    \
        for (int64_t i = 0; i <= node->n_children; i++)                                      \
            if (nodes[i].release)                                                            \
                nodes[i].release(&nodes[i]);                                                 \
        free_view(self);                                                                     \
        node->release = NULL;                                                                \
    }                                                                                        \
                                                                                             \
    static struct Node *name(struct Node *out, const struct Node *source, python_rows *rows) \
    {                                                                                        \
        view *self = new_view(rows, source->n_children, sizeof *source);                     \
        struct Node *nodes = self->nodes;                                                    \
        *out = *source;                                                                      \
        out->release = release_##name;                                                       \
        out->private_data = self;                                                            \
        out->children = self->pointers;                                                      \
        for (int64_t i = 0; i < source->n_children; i++)                                     \
            out->children[i] = name(&nodes[i], source->children[i], rows);                   \
        if (source->dictionary)                                                              \
            out->dictionary = name(&nodes[source->n_children], source->dictionary, rows);    \
        return out;                                                                          \
    }

DEFINE_VIEW(view_schema, ArrowSchema)
DEFINE_VIEW(view_array, ArrowArray)

typedef struct cursor {
    python_rows *rows;
    size_t next_batch;
} cursor;

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out)
{
    const cursor *self = stream->private_data;
    view_schema(out, &self->rows->schema, self->rows);
    return 0;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out)
{
    cursor *self = stream->private_data;
    *out = (struct ArrowArray){0};
    if (self->next_batch < self->rows->batch_count)
        view_array(out, &self->rows->batches[self->next_batch++], self->rows);
    return 0;
}

static const char *get_last_error(struct ArrowArrayStream *stream)
{
    (void)stream;
    return NULL;
}

static void release_stream(struct ArrowArrayStream *stream)
{
    cursor *self = stream->private_data;
    python_rows_release(self->rows);
    free(self);
    stream->release = NULL;
}

struct ArrowArrayStream python_rows_stream(python_rows *rows)
{
    cursor *self = checked(malloc(sizeof *self));
    *self = (cursor){retain(rows), 0};
    return (struct ArrowArrayStream){get_schema, get_next, get_last_error, release_stream, self};
}
