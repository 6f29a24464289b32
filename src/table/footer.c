#include "table/footer.h"

#include "format/parquet.h"

bergy_status bergy_footer_read(bergy_bytes *out, int64_t *file_size, bergy_arena *arena,
                               bergy_io *io, const char *location, bergy_error *err)
{
    bergy_io_file file;
    BERGY_TRY(bergy_io_stat(&file, io, location, err));
    *file_size = file.size;
    int64_t end = file.size - BERGY_PARQUET_TAIL_SIZE;
    bergy_bytes tail;
    size_t size;
    BERGY_TRY(bergy_io_read_range(&tail, io, arena, location, end < 0 ? 0 : end,
                                  BERGY_PARQUET_TAIL_SIZE, err));
    BERGY_TRY(bergy_parquet_footer_size(&size, tail, file.size, err));
    return bergy_io_read_range(out, io, arena, location, end - (int64_t)size, (int64_t)size, err);
}
