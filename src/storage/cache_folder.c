#include "storage/cache_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "storage/local.h"
#include "storage/location.h"

/* Another layout takes another name, so that releases can share the folder above. */
#define LAYOUT "copies-1"
#define DEFAULT_SIZE "10GB"

enum {
    /*
     * A pin is a shared lock on one byte, which the key's first digits choose. The kernel keeps
     * locks in a list, so their number is bounded, and a pin may spare a neighbour too.
     */
    PIN_DIGITS = 3,
    FOLDER_BYTE = 1 << 16,
    RECORD_SIZE = 4096,
    STAT_BLOCK_SIZE = 512,
    SPARE_SHARE = 8, /* Eviction frees this part of the cache, so that it runs seldom. */
};

typedef struct resident {
    const char *name;
    int64_t size;
    struct timespec used;
} resident;

typedef BERGY_VECTOR(resident) residents;

void bergy_cache_set_error(const char *path, bergy_error *err)
{
    bergy_error_set(err, BERGY_IO, "cannot use the read cache at \"%s\": %s; see BERGY_CACHE_DIR",
                    path, strerror(errno));
}

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bergy_status read_size(int64_t *out, bergy_error *err)
{
    static const char *const units[] = {"", "KB", "MB", "GB", "TB"};
    const char *text = variable("BERGY_CACHE_SIZE");
    text = text ? text : DEFAULT_SIZE;
    size_t digits = strspn(text, "0123456789");
    int64_t number = strtoll(text, NULL, 10);
    int64_t unit = 1;
    for (size_t i = 0; digits > 0 && i < BERGY_COUNT(units); i++, unit *= 1000) {
        if (bergy_text_equal_folded(text + digits, units[i]) &&
            !__builtin_mul_overflow(number, unit, out))
            return BERGY_OK;
    }
    return bergy_fail(err, BERGY_INVALID,
                      "BERGY_CACHE_SIZE needs a size such as 500MB or 20GB, not \"%s\"", text);
}

/* A service may have no home that it can write to. */
static const char *named_folder(bergy_arena *arena)
{
    const char *home = variable("HOME");
    if (variable("BERGY_CACHE_DIR"))
        return variable("BERGY_CACHE_DIR");
    if (variable("XDG_CACHE_HOME"))
        return bergy_location_join(arena, variable("XDG_CACHE_HOME"), "bergy");
    if (home && access(home, W_OK) == 0)
        return bergy_location_join(arena, home, ".cache/bergy");
    const char *scratch = variable("TMPDIR");
    return bergy_text_format(arena, "%s/bergy-cache-%u", scratch ? scratch : "/var/tmp", geteuid());
}

/* Whoever can write to the folder chooses the rows that queries see. */
static bergy_status make_folder(const char *path, bergy_error *err)
{
    struct stat facts;
    if (stat(path, &facts) != 0) {
        if (bergy_local_make_parents(path, err) != BERGY_OK)
            return bergy_wrap(err, "making the read cache (see BERGY_CACHE_DIR)");
        if ((mkdir(path, S_IRWXU) != 0 && errno != EEXIST) || stat(path, &facts) != 0)
            return bergy_cache_fail(path, err);
    }
    if (facts.st_uid != geteuid())
        return bergy_fail(err, BERGY_DENIED,
                          "the read cache at \"%s\" is another user's; see BERGY_CACHE_DIR", path);
    return BERGY_OK;
}

static void close_folder(void *resource)
{
    close(((bergy_cache_folder *)resource)->lock);
}

bergy_status bergy_cache_folder_open(bergy_cache_folder *out, bergy_arena *arena, bergy_error *err)
{
    const char *location;
    BERGY_TRY(read_size(&out->size_max, err));
    BERGY_TRY(bergy_location_resolve(&location, arena, named_folder(arena), err));
    BERGY_TRY(
        bergy_location_to_path(&out->path, bergy_location_join(arena, location, LAYOUT), err));
    BERGY_TRY(make_folder(out->path, err));
    out->lock_path = bergy_location_join(arena, out->path, "lock");
    out->lock = open(out->lock_path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (out->lock < 0)
        return bergy_cache_fail(out->path, err);
    bergy_arena_defer(arena, close_folder, out);
    return BERGY_OK;
}

static bool set_lock(int file, int command, short type, off_t byte)
{
    struct flock lock = {.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
    while (fcntl(file, command, &lock) != 0) {
        if (errno != EINTR)
            return false;
    }
    return true;
}

static off_t pin_byte(const char *key)
{
    char digits[PIN_DIGITS + 1] = {0};
    memcpy(digits, key, PIN_DIGITS);
    return strtol(digits, NULL, 16);
}

bool bergy_cache_folder_pin(const bergy_cache_folder *folder, const char *key)
{
    return set_lock(folder->lock, F_OFD_SETLKW, F_RDLCK, pin_byte(key));
}

bergy_status bergy_cache_folder_lock(const bergy_cache_folder *folder, bergy_error *err)
{
    if (!set_lock(folder->lock, F_OFD_SETLKW, F_WRLCK, FOLDER_BYTE))
        return bergy_cache_fail(folder->path, err);
    return BERGY_OK;
}

void bergy_cache_folder_unlock(const bergy_cache_folder *folder)
{
    set_lock(folder->lock, F_OFD_SETLK, F_UNLCK, FOLDER_BYTE);
}

static bool is_copy(const char *name)
{
    return strlen(name) == BERGY_CACHE_KEY_SIZE + 1 + BERGY_CACHE_GENERATION_SIZE &&
           strspn(name, "0123456789abcdef") == BERGY_CACHE_KEY_SIZE &&
           name[BERGY_CACHE_KEY_SIZE] == '.';
}

static int compare_uses(const void *a, const void *b)
{
    struct timespec first = ((const resident *)a)->used;
    struct timespec second = ((const resident *)b)->used;
    if (first.tv_sec != second.tv_sec)
        return first.tv_sec < second.tv_sec ? -1 : 1;
    return (first.tv_nsec > second.tv_nsec) - (first.tv_nsec < second.tv_nsec);
}

/* The one that was used longest ago comes first. */
static residents list_copies(bergy_arena *arena, DIR *listing)
{
    residents all = {0};
    for (const struct dirent *entry; (entry = readdir(listing));) {
        struct stat facts;
        if (!is_copy(entry->d_name) || fstatat(dirfd(listing), entry->d_name, &facts, 0) != 0)
            continue;
        BERGY_PUSH(arena, &all,
                   (resident){bergy_text_copy(arena, entry->d_name),
                              facts.st_blocks * STAT_BLOCK_SIZE + RECORD_SIZE, facts.st_mtim});
    }
    if (all.count > 1)
        qsort(all.items, all.count, sizeof *all.items, compare_uses);
    return all;
}

static bool remove_copy(bergy_arena *arena, int folder, int lock, const char *name)
{
    if (!set_lock(lock, F_OFD_SETLK, F_WRLCK, pin_byte(name)))
        return false;
    unlinkat(folder, bergy_text_slice(arena, name, BERGY_CACHE_KEY_SIZE), 0);
    bool is_removed = unlinkat(folder, name, 0) == 0;
    set_lock(lock, F_OFD_SETLK, F_UNLCK, pin_byte(name));
    return is_removed;
}

/* It gives the bytes left in use. A lock file opened anew is stopped by the caller's pins too. */
static int64_t evict(const bergy_cache_folder *folder, int64_t goal)
{
    DIR *listing = opendir(folder->path);
    if (!listing)
        return folder->size_max;
    int lock = open(folder->lock_path, O_RDWR | O_CLOEXEC);
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    residents all = list_copies(&scratch, listing);
    int64_t used = 0;
    for (size_t i = 0; i < all.count; i++)
        used += all.items[i].size;
    for (size_t i = 0; lock >= 0 && used > goal && i < all.count; i++) {
        if (remove_copy(&scratch, dirfd(listing), lock, all.items[i].name))
            used -= all.items[i].size;
    }
    bergy_arena_release(&scratch);
    if (lock >= 0)
        close(lock);
    closedir(listing);
    return used;
}

/* The lock file holds a running count, which errs high until an eviction counts again. */
bool bergy_cache_folder_claim(const bergy_cache_folder *folder, int64_t size)
{
    int64_t used;
    bool is_counted = pread(folder->lock, &used, sizeof used, 0) == sizeof used && used >= 0;
    if (size > folder->size_max - RECORD_SIZE)
        size = -1;
    int64_t limit = folder->size_max - (size < 0 ? 0 : size + RECORD_SIZE);
    if (!is_counted || used > limit)
        used = evict(folder, limit - limit / SPARE_SHARE);
    bool fits = size >= 0 && used <= limit;
    used += fits ? size + RECORD_SIZE : 0;
    return pwrite(folder->lock, &used, sizeof used, 0) == sizeof used && fits;
}
