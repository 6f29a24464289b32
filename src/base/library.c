#include "base/library.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/arena.h"
#include "base/text.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Where the loader looks on behalf of the program or library that holds this code, or NULL. */
static const Dl_serinfo *list_folders(bergy_arena *arena)
{
    Dl_info symbol;
    void *self;
    Dl_serinfo sizes;
    if (!dladdr1(&lock, &symbol, &self, RTLD_DL_LINKMAP) ||
        dlinfo(self, RTLD_DI_SERINFOSIZE, &sizes) != 0)
        return NULL;
    Dl_serinfo *folders = BERGY_NEW_ARRAY(arena, Dl_serinfo, sizes.dls_size / sizeof sizes + 1);
    *folders = sizes;
    return dlinfo(self, RTLD_DI_SERINFO, folders) == 0 ? folders : NULL;
}

/* In a program with a sanitizer, dlopen() is wrapped, and so ignores our RUNPATH. */
static void *search_folders(const char *file)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    const Dl_serinfo *folders = list_folders(&scratch);
    void *handle = NULL;
    for (unsigned i = 0; folders && !handle && i < folders->dls_cnt; i++) {
        const Dl_serpath *paths = folders->dls_serpath;
        handle = dlopen(bergy_text_format(&scratch, "%s/%s", paths[i].dls_name, file), RTLD_LAZY);
    }
    bergy_arena_release(&scratch);
    return handle;
}

static bergy_status open_library(bergy_library *library, bergy_error *err)
{
    void *handle = dlopen(library->file, RTLD_LAZY);
    if (!handle) {
        bergy_error cause;
        bergy_error_set(&cause, BERGY_IO, "%s", dlerror());
        handle = search_folders(library->file);
        if (!handle)
            return bergy_fail(err, BERGY_IO, "cannot load \"%s\": %s", library->file,
                              cause.message);
    }
    for (size_t i = 0; i < library->count; i++)
        library->functions[i] = dlsym(handle, library->names[i]);
    atomic_store(&library->is_loaded, true);
    return BERGY_OK;
}

bergy_status bergy_library_load(bergy_library *library, bergy_error *err)
{
    if (atomic_load(&library->is_loaded))
        return BERGY_OK;
    pthread_mutex_lock(&lock);
    bergy_status status = atomic_load(&library->is_loaded) ? BERGY_OK : open_library(library, err);
    pthread_mutex_unlock(&lock);
    return status;
}

void *bergy_library_require(bergy_library *library, size_t index)
{
    bergy_error err;
    if (bergy_library_load(library, &err) == BERGY_OK) {
        if (library->functions[index])
            return library->functions[index];
        bergy_error_set(&err, BERGY_UNSUPPORTED, "\"%s\" has no function %s", library->file,
                        library->names[index]);
    }
    fprintf(stderr, "bergy: %s\n", err.message);
    abort();
}
