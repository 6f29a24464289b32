#include "sql/workload/classes.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/json_field.h"

enum {
    MEMORY_MB_MIN = 256, /* Of a default. */
};

/* The machine's, or the container's if that is less. */
static int64_t memory_size(void)
{
    static const char *const limits[] = {"/sys/fs/cgroup/memory.max",
                                         "/sys/fs/cgroup/memory/memory.limit_in_bytes"};
    int64_t size = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    for (size_t i = 0; i < BERGY_COUNT(limits); i++) {
        FILE *file = fopen(limits[i], "re");
        if (!file)
            continue;
        char line[32] = "";
        int64_t limit;
        if (fgets(line, sizeof line, file))
            line[strcspn(line, "\n")] = '\0';
        if (bergy_text_to_int64(&limit, line) && limit > 0 && limit < size)
            size = limit;
        fclose(file);
    }
    return size;
}

static int32_t share_mb(int64_t size, int parts)
{
    int64_t share = size / parts / 1000000;
    return share > MEMORY_MB_MIN ? (int32_t)share : MEMORY_MB_MIN;
}

/* With every class full, the queries may take three quarters of the memory. */
static bergy_classes default_classes(void)
{
    static const char *roles[] = {"workload_s", "workload_m", "workload_l"};
    int64_t size = memory_size();
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    int32_t cores = online > 1 ? (int32_t)online : 1;
    return (bergy_classes){
        .items = {{"S", {&roles[0], 1}, 8, 200, share_mb(size, 64), 1, 60, 0},
                  {"M", {&roles[1], 1}, 6, 100, share_mb(size, 16), (cores + 1) / 2, 1800, 5},
                  {"L", {&roles[2], 1}, 2, 20, share_mb(size, 8), cores, 21600, 10},
                  {"control", {0}, 4, 50, 64, 1, 10, 0}},
        .fallback = BERGY_CLASS_M,
    };
}

static bergy_status read_number(int32_t *out, const bergy_json *object, const char *key,
                                int32_t least, int32_t most, bergy_error *err)
{
    BERGY_TRY(bergy_json_read_int32(out, object, key, BERGY_OPTIONAL, err));
    if (*out < least || *out > most)
        return bergy_fail(err, BERGY_INVALID, "\"%s\" is %d, but must be from %d to %d", key, *out,
                          least, most);
    return BERGY_OK;
}

static bergy_status read_roles(bergy_strings *out, bergy_arena *arena, const bergy_json *object,
                               bergy_error *err)
{
    const bergy_json *roles = NULL;
    BERGY_TRY(bergy_json_read(&roles, object, "roles", BERGY_JSON_ARRAY, BERGY_OPTIONAL, err));
    if (roles)
        *out = (bergy_strings){0};
    for (size_t i = 0; i < bergy_json_size(roles); i++) {
        const char *role = bergy_json_as_string(bergy_json_at(roles, i));
        if (!role)
            return bergy_fail(err, BERGY_INVALID, "\"roles\" must hold strings");
        BERGY_PUSH(arena, out, bergy_text_lower(arena, role));
    }
    return BERGY_OK;
}

static bergy_status read_class(bergy_class *out, bergy_arena *arena, const bergy_json *object,
                               bergy_error *err)
{
    static const char *const keys[] = {"roles",   "running",      "queued", "memory-mb",
                                       "threads", "time-limit-s", "nice"};
    BERGY_TRY(bergy_json_check_keys(object, (bergy_json_keys){keys, BERGY_COUNT(keys)}, err));
    BERGY_TRY(read_roles(&out->roles, arena, object, err));
    BERGY_TRY(
        read_number(&out->running_max, object, "running", 1, BERGY_WORKLOAD_QUERIES_MAX, err));
    BERGY_TRY(read_number(&out->queued_max, object, "queued", 0, BERGY_WORKLOAD_QUERIES_MAX, err));
    BERGY_TRY(read_number(&out->memory_mb, object, "memory-mb", 16, INT32_MAX, err));
    BERGY_TRY(read_number(&out->threads, object, "threads", 1, 4096, err));
    BERGY_TRY(read_number(&out->time_limit_s, object, "time-limit-s", 1, INT32_MAX, err));
    return read_number(&out->niceness, object, "nice", 0, 19, err);
}

static bergy_status read_fallback(bergy_classes *classes, const bergy_json *settings,
                                  bergy_error *err)
{
    const char *name = classes->items[classes->fallback].name;
    BERGY_TRY(bergy_json_read_string(&name, settings, "default", BERGY_OPTIONAL, err));
    for (bergy_class_id id = BERGY_CLASS_S; id <= BERGY_CLASS_L; id++) {
        classes->fallback = id;
        if (bergy_text_equal(name, classes->items[id].name))
            return BERGY_OK;
    }
    return bergy_fail(err, BERGY_INVALID, "\"default\" is S, M or L, not \"%s\"", name);
}

bergy_status bergy_classes_read(bergy_classes *out, bergy_arena *arena, const bergy_json *settings,
                                bergy_error *err)
{
    static const char *const keys[] = {"S", "M", "L", "default"};
    *out = default_classes();
    if (!settings)
        return BERGY_OK;
    BERGY_TRY(bergy_json_check_keys(settings, (bergy_json_keys){keys, BERGY_COUNT(keys)}, err));
    int32_t total = 0;
    for (bergy_class_id id = BERGY_CLASS_S; id <= BERGY_CLASS_L; id++) {
        bergy_class *class = &out->items[id];
        const bergy_json *object = NULL;
        BERGY_TRY(bergy_json_read(&object, settings, class->name, BERGY_JSON_OBJECT, BERGY_OPTIONAL,
                                  err));
        if (object && read_class(class, arena, object, err) != BERGY_OK)
            return bergy_wrap(err, "class %s", class->name);
        total += class->running_max + class->queued_max;
    }
    if (total > BERGY_WORKLOAD_QUERIES_MAX)
        return bergy_fail(err, BERGY_INVALID,
                          "the classes run and queue %d queries in all, and the limit is %d", total,
                          BERGY_WORKLOAD_QUERIES_MAX);
    return read_fallback(out, settings, err);
}

static bool names_any(const bergy_class *class, bergy_strings roles)
{
    for (size_t i = 0; i < class->roles.count; i++)
        for (size_t j = 0; j < roles.count; j++)
            if (bergy_text_equal(class->roles.items[i], roles.items[j]))
                return true;
    return false;
}

bergy_class_id bergy_classes_choose(const bergy_classes *classes, bergy_strings roles)
{
    bergy_class_id chosen = classes->fallback;
    for (bergy_class_id id = BERGY_CLASS_S; id <= BERGY_CLASS_L; id++)
        if (names_any(&classes->items[id], roles))
            chosen = id;
    return chosen;
}

/* Whether any of the tokens left could bring in further rows. */
static bool has_more_sources(bergy_parser rest, bool is_in_from)
{
    static const char *const sources[] = {"SELECT", "FROM",     "JOIN",      "TABLE",   "VALUES",
                                          "PIVOT",  "DESCRIBE", "SUMMARIZE", "UNPIVOT", NULL};
    static const char *const clauses[] = {"WHERE", "GROUP", "ORDER", "LIMIT", NULL};
    if (is_in_from && !bergy_parser_at_end(&rest) && !bergy_parser_peek_any(&rest, clauses))
        return true;
    for (; !bergy_parser_at_end(&rest); rest.at++)
        if (bergy_parser_peek_any(&rest, sources))
            return true;
    return false;
}

bool bergy_class_is_control(const bergy_parser *statement)
{
    bergy_parser cursor = *statement;
    if (bergy_parser_accept(&cursor, "CALL SYSTEM . KILL_QUERY"))
        return !has_more_sources(cursor, false);
    if (!bergy_parser_accept(&cursor, "SELECT"))
        return false;
    for (; !bergy_parser_at_end(&cursor) && !bergy_parser_peek(&cursor, "SELECT"); cursor.at++)
        if (bergy_parser_accept(&cursor, "FROM"))
            return bergy_parser_accept(&cursor, "SYSTEM . QUERIES") &&
                   !has_more_sources(cursor, true);
    return false;
}
