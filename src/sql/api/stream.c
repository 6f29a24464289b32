#include "sql/api/stream.h"

#include <errno.h>

#include "catalog/api/handle.h"

typedef struct stream_state {
    const bergy_stream_source *source;
    bergy_handle *handle;
    bool is_finished;
    bergy_error failure;
} stream_state;

static int error_number(bergy_status status)
{
    switch (status) {
    case BERGY_OK:
        return 0;
    case BERGY_INVALID:
        return EINVAL;
    case BERGY_NOT_FOUND:
        return ENOENT;
    case BERGY_UNSUPPORTED:
        return ENOSYS;
    case BERGY_CORRUPT:
        return EBADMSG;
    case BERGY_LIMIT:
        return ENOMEM;
    case BERGY_DENIED:
        return EACCES;
    case BERGY_CANCELLED:
        return ECANCELED;
    default:
        return EIO;
    }
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out)
{
    stream_state *state = stream->private_data;
    *out = (struct ArrowSchema){0};
    if (state->failure.code == BERGY_OK)
        state->failure.code = state->source->schema(out, state->handle, &state->failure);
    return error_number(state->failure.code);
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out)
{
    stream_state *state = stream->private_data;
    *out = (struct ArrowArray){0};
    if (state->failure.code == BERGY_OK && !state->is_finished)
        state->failure.code = state->source->next(out, state->handle, &state->failure);
    state->is_finished = !out->release;
    return error_number(state->failure.code);
}

static const char *get_last_error(struct ArrowArrayStream *stream)
{
    const stream_state *state = stream->private_data;
    return state->failure.code == BERGY_OK ? NULL : state->failure.message;
}

static void release(struct ArrowArrayStream *stream)
{
    const stream_state *state = stream->private_data;
    bergy_handle_release(state->handle);
    stream->release = NULL;
}

struct ArrowArrayStream bergy_stream_new(const bergy_stream_source *source, void *handle)
{
    bergy_handle *owner = handle;
    stream_state *state = BERGY_NEW(&owner->arena, stream_state);
    state->source = source;
    state->handle = owner;
    return (struct ArrowArrayStream){get_schema, get_next, get_last_error, release, state};
}
