#include "engine/remote/prefetch.h"

#include <pthread.h>

#include "base/wait.h"

enum {
    THREADS_MAX = 16,
    AHEAD_PIECES_MAX = 32,
    AHEAD_SIZE_MAX = 256 * 1024 * 1024,
    /* How often a waiting reader looks for an interrupt. */
    PATIENCE_US = 50 * 1000,
};

typedef enum stage {
    WAITING,
    RUNNING,
    DONE,
} stage;

typedef struct piece_slot {
    stage stage;
    bergy_arena arena;
    const char *path;
} piece_slot;

/* What opening a file gave. It lives in its own arena, until the last piece has been read. */
typedef struct open_file {
    bergy_arena arena;
    bergy_remote_file file;
    piece_slot *pieces;
    size_t unread;
} open_file;

typedef struct file_slot {
    stage stage;
    open_file *open;
} file_slot;

/* Opening a file, or else fetching one of its pieces. */
typedef struct job {
    size_t task;
    bool opens;
    size_t piece;
} job;

struct bergy_prefetch {
    const bergy_file_request *request;
    const bergy_name_mapping *mapping;
    const bergy_task_list *tasks;
    size_t task_count;
    pthread_mutex_t stopping;
    pthread_mutex_t lock; /* Of all that follows. */
    pthread_cond_t has_work;
    pthread_cond_t has_result;
    file_slot *files;
    size_t next_task; /* The next piece to hand out. */
    size_t next_piece;
    size_t waiting_readers;
    size_t read_pieces;
    bool is_stopped;
    bergy_error failure;
    pthread_t threads[THREADS_MAX];
    size_t thread_count;
    size_t idle_threads;
};

static void destroy(void *resource)
{
    bergy_prefetch *self = resource;
    bergy_prefetch_stop(self);
    pthread_cond_destroy(&self->has_work);
    pthread_cond_destroy(&self->has_result);
    pthread_mutex_destroy(&self->lock);
    pthread_mutex_destroy(&self->stopping);
}

bergy_prefetch *bergy_prefetch_new(bergy_arena *arena, const bergy_file_request *request,
                                   const bergy_name_mapping *mapping, const bergy_task_list *tasks)
{
    bergy_prefetch *self = BERGY_NEW(arena, bergy_prefetch);
    *self = (bergy_prefetch){request, mapping, tasks, tasks->count};
    self->files = BERGY_NEW_ARRAY(arena, file_slot, tasks->count);
    pthread_mutex_init(&self->stopping, NULL);
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->has_work, NULL);
    pthread_cond_init(&self->has_result, NULL);
    bergy_arena_defer(arena, destroy, self);
    return self;
}

/* The first job within reach of the readers. A file that is not open yet counts as one piece. */
static bool find_job(job *out, const bergy_prefetch *self)
{
    size_t ahead = self->read_pieces < AHEAD_PIECES_MAX ? self->read_pieces : AHEAD_PIECES_MAX;
    size_t place = 0;
    int64_t size = 0;
    for (size_t task = self->next_task; task < self->task_count; task++) {
        const open_file *open = self->files[task].open;
        size_t piece = task == self->next_task ? self->next_piece : 0;
        for (; piece < (open ? open->file.pieces.count : 1); piece++, place++) {
            if (place >= self->waiting_readers + (size < AHEAD_SIZE_MAX ? ahead : 0))
                return false;
            *out = (job){task, !open, piece};
            if ((open ? open->pieces[piece].stage : self->files[task].stage) == WAITING)
                return true;
            size += open ? bergy_ranges_size(&open->file.pieces.items[piece].ranges) : 0;
        }
    }
    return false;
}

static void close_file(open_file *open)
{
    for (size_t i = 0; open->pieces && i < open->file.pieces.count; i++)
        bergy_arena_release(&open->pieces[i].arena);
    bergy_arena arena = open->arena;
    bergy_arena_release(&arena);
}

static bergy_status run_open(open_file **out, const bergy_prefetch *self, size_t task,
                             bergy_error *err)
{
    bergy_arena arena;
    bergy_arena_init(&arena);
    open_file *open = BERGY_NEW(&arena, open_file);
    open->arena = arena;
    if (bergy_remote_file_open(&open->file, &open->arena, self->request, self->mapping,
                               self->tasks->items[task], task == 0, err) != BERGY_OK) {
        close_file(open);
        return bergy_failure(err);
    }
    open->unread = open->file.pieces.count;
    open->pieces = BERGY_NEW_ARRAY(&open->arena, piece_slot, open->unread);
    for (size_t i = 0; i < open->unread; i++)
        bergy_arena_init(&open->pieces[i].arena);
    *out = open;
    return BERGY_OK;
}

static void *work(void *context);

/* Threads start only once there is work for them. */
static void call_for_work(bergy_prefetch *self)
{
    job next;
    if (self->is_stopped || !find_job(&next, self))
        return;
    if (self->idle_threads > 0) {
        pthread_cond_signal(&self->has_work);
    } else if (self->thread_count < THREADS_MAX &&
               pthread_create(&self->threads[self->thread_count], NULL, work, self) == 0) {
        self->thread_count++;
        self->idle_threads++;
    } else if (self->thread_count == 0) {
        bergy_error_set(&self->failure, BERGY_LIMIT, "cannot start a thread to fetch files");
    }
}

/* It gives up the lock while it works. */
static void run_job(bergy_prefetch *self, job next)
{
    file_slot *slot = &self->files[next.task];
    open_file *open = slot->open;
    stage *progress = next.opens ? &slot->stage : &open->pieces[next.piece].stage;
    *progress = RUNNING;
    self->idle_threads--;
    call_for_work(self);
    pthread_mutex_unlock(&self->lock);
    bergy_error err;
    bergy_status status;
    if (next.opens) {
        status = run_open(&open, self, next.task, &err);
    } else {
        piece_slot *piece = &open->pieces[next.piece];
        status = bergy_remote_file_fetch(&piece->path, &piece->arena, &open->file,
                                         &open->file.pieces.items[next.piece], &err);
    }
    pthread_mutex_lock(&self->lock);
    self->idle_threads++;
    slot->open = open;
    *progress = DONE;
    if (status != BERGY_OK && self->failure.code == BERGY_OK) {
        bergy_error_prefix(&err, "reading %s \"%s\"", self->request->kind,
                           self->tasks->items[next.task]->file.path);
        self->failure = err;
    }
    pthread_cond_broadcast(&self->has_result);
}

static void *work(void *context)
{
    bergy_prefetch *self = context;
    pthread_mutex_lock(&self->lock);
    while (!self->is_stopped && self->failure.code == BERGY_OK) {
        job next;
        if (find_job(&next, self))
            run_job(self, next);
        else
            pthread_cond_wait(&self->has_work, &self->lock);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

static bool hand_out(bergy_fetched *out, bergy_prefetch *self)
{
    if (self->next_task == self->task_count)
        return true;
    const open_file *open = self->files[self->next_task].open;
    if (!open || open->pieces[self->next_piece].stage != DONE)
        return false;
    *out = (bergy_fetched){self->next_task, self->next_piece, &open->file,
                           open->pieces[self->next_piece].path};
    if (++self->next_piece == open->file.pieces.count) {
        self->next_task++;
        self->next_piece = 0;
    }
    return true;
}

static void await_result(bergy_prefetch *self)
{
    bergy_wait_us(&self->has_result, &self->lock, PATIENCE_US);
    if (self->is_stopped || bergy_engine_is_interrupted(self->request->engine))
        bergy_error_set(&self->failure, BERGY_CANCELLED, "the statement was cancelled");
}

bergy_status bergy_prefetch_take(bergy_fetched *out, bergy_prefetch *self, bergy_error *err)
{
    *out = (bergy_fetched){0};
    pthread_mutex_lock(&self->lock);
    self->waiting_readers++;
    while (self->failure.code == BERGY_OK && !hand_out(out, self)) {
        call_for_work(self);
        await_result(self);
    }
    self->waiting_readers--;
    call_for_work(self);
    bergy_status status = self->failure.code;
    if (status != BERGY_OK)
        *err = self->failure;
    pthread_mutex_unlock(&self->lock);
    return status;
}

void bergy_prefetch_finish(bergy_prefetch *self, const bergy_fetched *fetched)
{
    pthread_mutex_lock(&self->lock);
    file_slot *slot = &self->files[fetched->task];
    bergy_arena_release(&slot->open->pieces[fetched->piece].arena);
    if (--slot->open->unread == 0) {
        close_file(slot->open);
        slot->open = NULL;
    }
    self->read_pieces++;
    pthread_mutex_unlock(&self->lock);
}

void bergy_prefetch_stop(bergy_prefetch *self)
{
    pthread_mutex_lock(&self->stopping);
    pthread_mutex_lock(&self->lock);
    self->is_stopped = true;
    pthread_cond_broadcast(&self->has_work);
    pthread_mutex_unlock(&self->lock);
    while (self->thread_count > 0)
        pthread_join(self->threads[--self->thread_count], NULL);
    for (size_t i = 0; i < self->task_count; i++) {
        if (self->files[i].open)
            close_file(self->files[i].open);
        self->files[i].open = NULL;
    }
    pthread_mutex_unlock(&self->stopping);
}
