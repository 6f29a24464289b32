#include "engine/suspects.h"

#include "engine/fault.h"
#include "engine/publication.h"
#include "engine/quote.h"

static const char KIND[] = "suspects";

typedef struct search {
    bergy_engine *engine;
    bergy_arena arena;
    BERGY_VECTOR(const bergy_suspects *) groups;
    duckdb_connection connection;
} search;

void bergy_suspects_add(bergy_arena *arena, const bergy_suspects *suspects)
{
    bergy_publish(arena, KIND, bergy_arena_copy(arena, suspects, sizeof *suspects));
}

static void collect(const void *object, void *context)
{
    const bergy_suspects *group = object;
    search *self = context;
    if (group->engine == self->engine)
        BERGY_PUSH(&self->arena, &self->groups, group);
}

/* EXPLAIN ANALYZE decodes every row and keeps none. */
static bool is_damaged(const search *self, const bergy_suspects *group, size_t index,
                       bergy_error *err)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    const char *select = group->select(&scratch, group->files, index);
    const char *sql = bergy_quote_text(&scratch, "EXPLAIN ANALYZE %s", select);
    duckdb_result result;
    bool has_failed = duckdb_query(self->connection, sql, &result) != DuckDBSuccess;
    if (has_failed) {
        bergy_error cause;
        bergy_fault_read(&scratch, duckdb_result_error(&result), &cause);
        bergy_error_set(err, cause.code == BERGY_INVALID ? BERGY_CORRUPT : cause.code,
                        "reading %s \"%s\": %s", group->kind, group->locations.items[index],
                        cause.message);
    }
    duckdb_destroy_result(&result);
    bergy_arena_release(&scratch);
    return has_failed;
}

static void find_damaged(const search *self, bergy_error *err)
{
    for (size_t i = 0; i < self->groups.count; i++) {
        const bergy_suspects *group = self->groups.items[i];
        for (size_t k = 0; k < group->locations.count; k++) {
            if (bergy_engine_is_interrupted(self->engine) || is_damaged(self, group, k, err))
                return;
        }
    }
}

/* The engine's own connection still holds the failed statement. */
void bergy_suspects_blame(bergy_engine *engine, duckdb_database database, bergy_error *err)
{
    search self = {engine};
    bergy_arena_init(&self.arena);
    bergy_published_visit(KIND, collect, &self);
    if (self.groups.count > 0 && duckdb_connect(database, &self.connection) == DuckDBSuccess)
        find_damaged(&self, err);
    duckdb_disconnect(&self.connection);
    bergy_arena_release(&self.arena);
}
