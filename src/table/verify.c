#include "table/verify.h"

#include <inttypes.h>
#include <string.h>

#include "base/byte_order.h"
#include "table/reachable.h"

/* How a format starts and ends. */
typedef struct file_frame {
    const char *magic;
    /* A trailer starts with the footer's size, in four bytes, and ends with the magic. */
    int64_t trailer_size;
} file_frame;

static const file_frame frames[] = {
    [BERGY_FILE_PARQUET] = {"PAR1", 8},
    [BERGY_FILE_AVRO] = {"Obj\1", 0},
    [BERGY_FILE_ORC] = {"ORC", 0},
    [BERGY_FILE_PUFFIN] = {"PFA1", 12},
};

typedef struct verifier {
    bergy_verify_report *report;
    bergy_arena *arena;
    bergy_io *io;
    const char *last_bad; /* The location of the latest problem, or NULL. */
} verifier;

static bergy_status check_frame(bergy_arena *scratch, bergy_io *io, const bergy_io_file *file,
                                bergy_file_format format, bergy_error *err)
{
    const file_frame *frame = &frames[format];
    const char *name = bergy_file_format_name(format);
    bergy_bytes magic = bergy_bytes_of(frame->magic);
    int64_t room = file->size - (int64_t)magic.size - frame->trailer_size;
    bergy_bytes head = {0};
    if (room > 0)
        BERGY_TRY(
            bergy_io_read_range(&head, io, scratch, file->location, 0, (int64_t)magic.size, err));
    if (!bergy_bytes_equal(head, magic))
        return bergy_fail(err, BERGY_CORRUPT, "\"%s\" does not start as %s files do",
                          file->location, name);
    if (frame->trailer_size == 0)
        return BERGY_OK;

    bergy_bytes tail;
    BERGY_TRY(bergy_io_read_range(&tail, io, scratch, file->location,
                                  file->size - frame->trailer_size, frame->trailer_size, err));
    int64_t footer_size = (int64_t)bergy_load_little(tail.data, 4);
    if (memcmp(tail.data + tail.size - magic.size, magic.data, magic.size) != 0 ||
        footer_size == 0 || footer_size > room)
        return bergy_fail(err, BERGY_CORRUPT, "\"%s\" has a damaged %s footer", file->location,
                          name);
    return BERGY_OK;
}

static bergy_status check_file(verifier *self, bergy_arena *scratch, const bergy_reachable *file,
                               bergy_error *err)
{
    bergy_io_file found;
    BERGY_TRY(bergy_io_stat(&found, self->io, file->location, err));
    self->report->size_bytes += found.size;
    if (file->size_bytes != BERGY_ABSENT && found.size != file->size_bytes)
        return bergy_fail(err, BERGY_CORRUPT,
                          "\"%s\" has %" PRId64 " bytes, but %" PRId64 " are recorded",
                          file->location, found.size, file->size_bytes);
    /* An encrypted file has a frame of its own. */
    if (!file->file || file->file->key_metadata.size > 0)
        return BERGY_OK;
    return check_frame(scratch, self->io, &found, file->file->format, err);
}

static void add_problem(verifier *self, const bergy_error *err)
{
    BERGY_PUSH(self->arena, &self->report->problems, bergy_text_copy(self->arena, err->message));
}

static bergy_status visit(const bergy_reachable *file, void *context, bergy_error *err)
{
    verifier *self = context;
    if (file->kind == BERGY_REACHABLE_OLD_METADATA)
        return BERGY_OK;
    self->report->file_count++;
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_status status = check_file(self, &scratch, file, err);
    bergy_arena_release(&scratch);
    if (status == BERGY_OK || status == BERGY_CANCELLED)
        return status;
    add_problem(self, err);
    self->last_bad = bergy_text_copy(self->arena, file->location);
    return BERGY_OK;
}

static bergy_status unreadable(void *context, bergy_error *err)
{
    verifier *self = context;
    if (err->code == BERGY_CANCELLED)
        return BERGY_CANCELLED;
    if (!self->last_bad || !strstr(err->message, self->last_bad))
        add_problem(self, err);
    return BERGY_OK;
}

bergy_status bergy_verify_table(bergy_verify_report *report, bergy_arena *arena, bergy_io *io,
                                const bergy_metadata *metadata, bergy_error *err)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    verifier self = {report, arena, io};
    bergy_map seen = {.arena = &scratch};
    bergy_status status =
        bergy_reachable_walk(io, metadata, &(bergy_walk){visit, unreadable, &self, &seen}, err);
    bergy_arena_release(&scratch);
    return status;
}
