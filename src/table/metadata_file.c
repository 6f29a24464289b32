#include "table/metadata_file.h"

#include <string.h>

#include "base/compress.h"

enum {
    TEXT_SIZE_MAX = 1024 * 1024 * 1024
};

bergy_status bergy_metadata_file_read_text(bergy_bytes *out, bergy_arena *arena, bergy_io *io,
                                           const char *location, bergy_error *err)
{
    BERGY_TRY(bergy_io_read(out, io, arena, location, err));
    if (!bergy_is_gzip(*out))
        return BERGY_OK;
    bergy_buffer text = {.arena = arena};
    if (bergy_decompress(&text, bergy_compressor_new(arena), BERGY_CODEC_GZIP, *out, TEXT_SIZE_MAX,
                         err) != BERGY_OK)
        return bergy_wrap(err, "reading \"%s\"", location);
    *out = bergy_buffer_bytes(&text);
    return BERGY_OK;
}

bergy_status bergy_metadata_file_write_text(bergy_io *io, const char *location, bergy_bytes text,
                                            bergy_error *err)
{
    if (!bergy_text_ends_with(location, ".gz.metadata.json") &&
        !bergy_text_ends_with(location, ".metadata.json.gz"))
        return bergy_io_create(io, location, text, err);

    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_buffer file = {.arena = &scratch};
    bergy_compress(&file, bergy_compressor_new(&scratch), BERGY_CODEC_GZIP, text);
    bergy_status status = bergy_io_create(io, location, bergy_buffer_bytes(&file), err);
    bergy_arena_release(&scratch);
    return status;
}

bergy_status bergy_metadata_file_read(const bergy_metadata **out, bergy_arena *arena, bergy_io *io,
                                      const char *location, bergy_error *err)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_bytes text;
    bergy_status status = bergy_metadata_file_read_text(&text, &scratch, io, location, err);
    if (status == BERGY_OK)
        status = bergy_metadata_parse(out, arena, text, location, err);
    bergy_arena_release(&scratch);
    if (status != BERGY_OK && !strstr(err->message, location))
        return bergy_wrap(err, "reading \"%s\"", location);
    return status;
}
