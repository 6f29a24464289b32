/*
 * A copy's record is a list of its complete ranges, which only grows. Each line names the copy's
 * generation and has a checksum, so a crash, or someone emptying the folder, can lose ranges but
 * never invent one.
 */
#include "storage/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <openssl/sha.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/compress.h"
#include "base/system.h"
#include "base/text.h"
#include "storage/cache_folder.h"
#include "storage/io.h"

enum {
    BLOCK_SIZE = 4096,
    SUFFIX_SIZE = 1 + BERGY_CACHE_GENERATION_SIZE,
};

struct bergy_cache {
    bergy_arena *arena;
    bergy_cache_folder folder;
};

/* A record's first line has an empty range, and says which generation is the live one. */
typedef struct line {
    int64_t generation;
    bergy_range range;
    uint64_t checksum;
} line;

static uint64_t checksum_of(const line *entry)
{
    return bergy_crc32((bergy_bytes){(const uint8_t *)entry, offsetof(line, checksum)});
}

static line line_of(int64_t generation, bergy_range range)
{
    line made = {generation, range};
    made.checksum = checksum_of(&made);
    return made;
}

static const char *record_path(const bergy_cache *cache, bergy_arena *arena, const char *key)
{
    uint8_t digest[SHA256_DIGEST_LENGTH];
    SHA256((const uint8_t *)key, strlen(key), digest);
    bergy_buffer path = {.arena = arena};
    bergy_buffer_printf(&path, "%s/", cache->folder.path);
    bergy_buffer_print_hex(&path, (bergy_bytes){digest, BERGY_CACHE_KEY_SIZE / 2});
    return bergy_buffer_text(&path);
}

static char *copy_path(bergy_arena *arena, const char *record, int64_t generation)
{
    return bergy_text_format(arena, "%s.%016" PRIx64, record, (uint64_t)generation);
}

static bool pin(const bergy_cache *cache, const char *path)
{
    return bergy_cache_folder_pin(&cache->folder, strrchr(path, '/') + 1);
}

bergy_status bergy_cache_open(bergy_cache **out, bergy_arena *arena, bergy_error *err)
{
    *out = BERGY_NEW(arena, bergy_cache);
    (*out)->arena = arena;
    return bergy_cache_folder_open(&(*out)->folder, arena, err);
}

static bool read_record(bergy_cached *out, bergy_arena *arena, const char *record)
{
    bergy_bytes bytes;
    bergy_error ignored;
    *out = (bergy_cached){0};
    if (bergy_io_read(&bytes, bergy_io_local(), arena, record, &ignored) != BERGY_OK)
        return false;
    int64_t generation = 0;
    for (size_t at = 0; at + sizeof(line) <= bytes.size; at += sizeof(line)) {
        line entry;
        memcpy(&entry, bytes.data + at, sizeof entry);
        if (entry.checksum != checksum_of(&entry))
            return false;
        generation = at == 0 ? entry.generation : generation;
        if (entry.generation == generation)
            BERGY_PUSH(arena, &out->ranges, entry.range);
    }
    bergy_ranges_normalise(&out->ranges);
    out->path = copy_path(arena, record, generation);
    struct stat facts;
    if (stat(out->path, &facts) != 0)
        return false;
    out->size = facts.st_size;
    return out->ranges.count == 0 || out->ranges.items[out->ranges.count - 1].end <= out->size;
}

bool bergy_cache_find(bergy_cached *out, const bergy_cache *cache, bergy_arena *arena,
                      const char *key)
{
    return read_record(out, arena, record_path(cache, arena, key));
}

/* A copy's modification time is that of its last use. */
bool bergy_cache_pin(bergy_cache *cache, const bergy_cached *copy)
{
    return pin(cache, copy->path) && utimensat(AT_FDCWD, copy->path, NULL, 0) == 0;
}

static bergy_status finish(int file, bool is_done, const char *path, bergy_error *err)
{
    bergy_status status = is_done ? BERGY_OK : bergy_cache_fail(path, err);
    if (file >= 0 && close(file) != 0 && is_done)
        return bergy_cache_fail(path, err);
    return status;
}

static bergy_status make_copy(bergy_cached *out, const char *path, int64_t size, bergy_error *err)
{
    *out = (bergy_cached){path, size};
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    return finish(file, file >= 0 && ftruncate(file, size) == 0, path, err);
}

static bergy_status make_shared(bergy_cached *out, bergy_arena *arena, const char *record,
                                int64_t size, bergy_error *err)
{
    line first = line_of(bergy_random_id(), (bergy_range){0});
    BERGY_TRY(make_copy(out, copy_path(arena, record, first.generation), size, err));
    unlink(record);
    int file = open(record, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    return finish(file, file >= 0 && write(file, &first, sizeof first) == sizeof first, record,
                  err);
}

static void remove_private(void *path)
{
    unlink(path);
}

/* It has no record. If its process dies, it is evicted like any other. */
static bergy_status make_private(bergy_cached *out, bergy_cache *cache, int64_t size,
                                 bergy_error *err)
{
    const char *record = record_path(cache, cache->arena, bergy_random_uuid(cache->arena));
    char *path = copy_path(cache->arena, record, 0);
    if (!pin(cache, path))
        return bergy_cache_fail(path, err);
    bergy_arena_defer(cache->arena, remove_private, path);
    return make_copy(out, path, size, err);
}

static int64_t size_on_disk(const bergy_ranges *ranges)
{
    int64_t blocks = 0;
    for (size_t i = 0; i < ranges->count; i++)
        blocks += (ranges->items[i].end - 1) / BLOCK_SIZE - ranges->items[i].start / BLOCK_SIZE + 1;
    return blocks * BLOCK_SIZE;
}

/* Eviction counts blocks, so take them now. Where that fails, writing tells whether it matters. */
static void allocate(const bergy_cached *copy, const bergy_ranges *ranges)
{
    int file = open(copy->path, O_WRONLY | O_CLOEXEC);
    if (file < 0)
        return;
    for (size_t i = 0; i < ranges->count; i++) {
        bergy_range range = ranges->items[i];
        if (fallocate(file, 0, range.start, range.end - range.start) != 0)
            break;
    }
    close(file);
}

static bergy_status reserve_locked(bergy_cached *out, bergy_cache *cache, const char *record,
                                   int64_t file_size, const bergy_ranges *wanted, bergy_error *err)
{
    bool is_there = read_record(out, cache->arena, record) && out->size == file_size &&
                    bergy_cache_pin(cache, out);
    bergy_ranges missing =
        is_there ? bergy_ranges_subtract(cache->arena, wanted, &out->ranges) : *wanted;
    if (is_there && missing.count == 0)
        return BERGY_OK;
    if (!bergy_cache_folder_claim(&cache->folder, size_on_disk(&missing)))
        return make_private(out, cache, file_size, err);
    if (!pin(cache, record))
        return bergy_cache_fail(record, err);
    if (!is_there)
        BERGY_TRY(make_shared(out, cache->arena, record, file_size, err));
    allocate(out, &missing);
    return BERGY_OK;
}

bergy_status bergy_cache_reserve(bergy_cached *out, bergy_cache *cache, const char *key,
                                 int64_t file_size, const bergy_ranges *wanted, bergy_error *err)
{
    const char *record = record_path(cache, cache->arena, key);
    BERGY_TRY(bergy_cache_folder_lock(&cache->folder, err));
    bergy_status status = reserve_locked(out, cache, record, file_size, wanted, err);
    bergy_cache_folder_unlock(&cache->folder);
    return status;
}

bergy_status bergy_cache_write(const bergy_cached *copy, int64_t offset, bergy_bytes bytes,
                               bergy_error *err)
{
    int file = open(copy->path, O_WRONLY | O_CLOEXEC);
    size_t done = 0;
    while (file >= 0 && done < bytes.size) {
        ssize_t count = pwrite(file, bytes.data + done, bytes.size - done, offset + (off_t)done);
        if (count < 0 && errno != EINTR)
            break;
        done += count < 0 ? 0 : (size_t)count;
    }
    return finish(file, file >= 0 && done == bytes.size, copy->path, err);
}

static bergy_status append_lines(int record, bergy_arena *arena, const bergy_cached *copy,
                                 const bergy_ranges *written, bergy_error *err)
{
    int file = open(copy->path, O_WRONLY | O_CLOEXEC);
    BERGY_TRY(finish(file, file >= 0 && fdatasync(file) == 0, copy->path, err));
    int64_t generation = strtoll(strrchr(copy->path, '.') + 1, NULL, 16);
    line *lines = BERGY_NEW_ARRAY(arena, line, written->count);
    for (size_t i = 0; i < written->count; i++)
        lines[i] = line_of(generation, written->items[i]);
    if (write(record, lines, written->count * sizeof *lines) < 0)
        return bergy_cache_fail(copy->path, err);
    return BERGY_OK;
}

bergy_status bergy_cache_record(const bergy_cached *copy, const bergy_ranges *written,
                                bergy_error *err)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    const char *path = bergy_text_slice(&scratch, copy->path, strlen(copy->path) - SUFFIX_SIZE);
    int record = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    bergy_status status = BERGY_OK;
    /* A private copy has no record, and need not be durable. */
    if (record >= 0) {
        status = append_lines(record, &scratch, copy, written, err);
        close(record);
    }
    bergy_arena_release(&scratch);
    return status;
}
