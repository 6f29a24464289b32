#include "server/rest/planning.h"

#include <inttypes.h>
#include <string.h>

#include "base/map.h"
#include "server/confine.h"

enum {
    /* A page ends with the task that takes it past this. */
    PAGE_BYTES = 8 * 1024 * 1024,
    PLAN_ID_DIGITS = 32,
};

typedef struct scan {
    bergy_rest_call *call;
    const bergy_metadata *table;
    bergy_json *pinned; /* The request, changed to mean the same whatever is committed later. */
    const bergy_snapshot *snapshot;
    bergy_snapshots appends;
    bergy_rest_columns columns;
    bergy_plan_options options;
    const char *residual;
    /* Where the next task is: its manifest, and how many tasks of that manifest come before it. */
    int64_t manifest;
    int64_t position;
} scan;

typedef struct page {
    bergy_buffer *tasks;
    size_t task_count;
    bergy_buffer deletes;
    bergy_map delete_indexes; /* From an entry's address. */
    size_t delete_count;
} page;

static bool has(const bergy_json *object, const char *key)
{
    return bergy_json_kind_of(bergy_json_get(object, key)) != BERGY_JSON_NULL;
}

static bergy_status read_snapshot(const bergy_snapshot **out, const scan *self, const char *key,
                                  bergy_error *err)
{
    int64_t id;
    BERGY_TRY(bergy_json_read_int64(&id, self->pinned, key, BERGY_REQUIRED, err));
    *out = bergy_metadata_snapshot(self->table, id);
    if (!*out)
        return bergy_fail(err, BERGY_INVALID, "the table has no snapshot %" PRId64, id);
    return BERGY_OK;
}

/* The start itself may have expired. As in Java, snapshots that are not appends are passed over. */
static bergy_status read_range(scan *self, bergy_error *err)
{
    if (has(self->pinned, "snapshot-id"))
        return bergy_fail(err, BERGY_INVALID, "a scan has \"snapshot-id\" or a range, not both");
    int64_t start;
    BERGY_TRY(
        bergy_json_read_int64(&start, self->pinned, "start-snapshot-id", BERGY_REQUIRED, err));
    BERGY_TRY(read_snapshot(&self->snapshot, self, "end-snapshot-id", err));
    self->options.added_by = &self->appends;
    if (start == self->snapshot->id)
        return BERGY_OK;

    bergy_arena *arena = self->call->arena;
    bergy_snapshots line = bergy_metadata_ancestors(arena, self->table, self->snapshot);
    for (size_t i = 0; i < line.count; i++) {
        if (bergy_text_equal(line.items[i]->operation, "append"))
            BERGY_PUSH(arena, &self->appends, line.items[i]);
        if (line.items[i]->parent_id == start)
            return BERGY_OK;
    }
    return bergy_fail(err, BERGY_INVALID, "snapshot %" PRId64 " is not an ancestor of %" PRId64,
                      start, self->snapshot->id);
}

static bergy_status choose_snapshot(scan *self, bergy_error *err)
{
    if (has(self->pinned, "start-snapshot-id") || has(self->pinned, "end-snapshot-id"))
        return read_range(self, err);
    if (has(self->pinned, "snapshot-id"))
        return read_snapshot(&self->snapshot, self, "snapshot-id", err);
    self->snapshot = self->table->current_snapshot;
    if (self->snapshot)
        bergy_json_set_int(self->pinned, "snapshot-id", self->snapshot->id);
    return BERGY_OK;
}

static bergy_status choose_statistics(scan *self, bergy_error *err)
{
    bergy_arena *arena = self->call->arena;
    bergy_strings names = {0};
    BERGY_TRY(
        bergy_rest_read_strings(&names, arena, self->pinned, "stats-fields", BERGY_OPTIONAL, err));
    bergy_expression_ids ids = {0};
    for (size_t i = 0; i < names.count; i++) {
        const bergy_field *field;
        BERGY_TRY(bergy_rest_find_column(&field, &self->columns, names.items[i], err));
        BERGY_PUSH(arena, &ids, field->id);
    }
    self->options.parts = BERGY_READ_SPLIT_OFFSETS | (ids.count > 0 ? BERGY_READ_STATS : 0);
    self->options.stats_ids = ids.items;
    self->options.stats_id_count = ids.count;
    return BERGY_OK;
}

/* Each task gets the client's own filter back: Java's client fails on a task without one. */
static bergy_status choose_rows(scan *self, bergy_error *err)
{
    self->columns.is_case_sensitive = true;
    BERGY_TRY(bergy_json_read_bool(&self->columns.is_case_sensitive, self->pinned, "case-sensitive",
                                   BERGY_OPTIONAL, err));
    self->residual = "true";
    if (!has(self->pinned, "filter"))
        return BERGY_OK;
    bergy_arena *arena = self->call->arena;
    const bergy_json *filter = bergy_json_get(self->pinned, "filter");
    self->residual = bergy_json_text(arena, filter);
    /* Nothing tells us whether the client will rewrite the files. */
    self->options.whole_files = true;
    return bergy_rest_read_filter(&self->options.filter, arena, &self->columns, filter, err);
}

static size_t add_delete(page *out, const scan *self, const bergy_task *task,
                         const bergy_manifest_entry *entry)
{
    uintptr_t address = (uintptr_t)entry;
    const size_t *known = bergy_map_get(&out->delete_indexes, BERGY_KEY(address));
    if (known)
        return *known;
    bergy_arena *arena = self->call->arena;
    size_t index = out->delete_count++;
    bergy_map_put(&out->delete_indexes, BERGY_KEY(address),
                  bergy_arena_copy(arena, &index, sizeof index));

    const bergy_type *partition_type = task->partition_type;
    if (entry->file.spec_id != task->file.spec_id)
        partition_type = bergy_partition_type_of(
            arena, self->table, bergy_metadata_spec(self->table, entry->file.spec_id));
    bergy_buffer_print(&out->deletes, index > 0 ? "," : "");
    bergy_rest_print_file(&out->deletes, &entry->file, partition_type);
    return index;
}

static void add_task(page *out, const scan *self, const bergy_task *task)
{
    bergy_buffer_print(out->tasks, out->task_count++ > 0 ? ",{\"data-file\":" : "{\"data-file\":");
    bergy_rest_print_file(out->tasks, &task->file, task->partition_type);
    for (size_t i = 0; i < task->delete_count; i++)
        bergy_buffer_printf(out->tasks, "%s%zu%s", i == 0 ? ",\"delete-file-references\":[" : ",",
                            add_delete(out, self, task, task->deletes[i]),
                            i + 1 == task->delete_count ? "]" : "");
    bergy_buffer_printf(out->tasks, ",\"residual-filter\":%s}", self->residual);
}

static bergy_status fill_page(bool *has_more, page *out, scan *self, bergy_error *err)
{
    const bergy_rest_call *call = self->call;
    bergy_planner *planner;
    self->options.first_manifest = (size_t)self->manifest;
    BERGY_TRY(bergy_planner_open(&planner, call->arena,
                                 bergy_confine_io(call->arena, call->request->service), self->table,
                                 self->snapshot, &self->options, err));
    int64_t sent = self->position;
    for (self->position = 0;; self->position++) {
        const bergy_task *task;
        BERGY_TRY(bergy_planner_next(&task, planner, err));
        *has_more = task != NULL;
        if (!task)
            return BERGY_OK;
        if (task->manifest_index != (size_t)self->manifest) {
            self->manifest = (int64_t)task->manifest_index;
            self->position = 0;
            sent = 0;
        }
        if (out->tasks->size + out->deletes.size > PAGE_BYTES)
            return BERGY_OK;
        if (self->position >= sent)
            add_task(out, self, task);
    }
}

static bergy_bytes plan_task_text(const scan *self)
{
    bergy_json *json = bergy_json_object(self->call->arena);
    bergy_json_set(json, "scan", self->pinned);
    bergy_json_set_string(json, "table-uuid", self->table->uuid);
    bergy_json_set_int(json, "schema-id", self->columns.schema->id);
    bergy_json_set_int(json, "manifest", self->manifest);
    bergy_json_set_int(json, "position", self->position);
    return bergy_bytes_of(bergy_json_text(self->call->arena, json));
}

/* `opening` is the answer's first members, each with its comma. */
static bergy_status answer_page(scan *self, const char *opening, bergy_error *err)
{
    bergy_arena *arena = self->call->arena;
    bergy_buffer *body = &self->call->response->body;
    bergy_response_json(self->call->response, 200, NULL);
    bergy_buffer_printf(body, "{%s\"file-scan-tasks\":[", opening);
    page filled = {.tasks = body, .deletes.arena = arena, .delete_indexes.arena = arena};
    bool has_more;
    BERGY_TRY(fill_page(&has_more, &filled, self, err));
    bergy_buffer_printf(body, "],\"delete-files\":[%s],\"plan-tasks\":[",
                        bergy_buffer_text(&filled.deletes));
    if (has_more)
        bergy_json_print_string(body, plan_task_text(self));
    bergy_buffer_print(body, "]}");
    return BERGY_OK;
}

/* Tasks are whole files, so the selected columns and the number of rows change none. */
static bergy_status drop_hints(scan *self, bergy_error *err)
{
    bergy_strings names = {0};
    int64_t rows = 0;
    BERGY_TRY(bergy_rest_read_strings(&names, self->call->arena, self->pinned, "select",
                                      BERGY_OPTIONAL, err));
    BERGY_TRY(
        bergy_json_read_int64(&rows, self->pinned, "min-rows-requested", BERGY_OPTIONAL, err));
    bergy_json_remove(self->pinned, "select");
    return BERGY_OK;
}

bergy_status bergy_rest_plan_scan(bergy_rest_call *call, bergy_error *err)
{
    scan self = {call, .pinned = bergy_json_extend(call->arena, call->body)};
    BERGY_TRY(bergy_txn_load_table(&self.table, call->txn, call->name, err));
    BERGY_TRY(drop_hints(&self, err));
    BERGY_TRY(choose_snapshot(&self, err));
    bool travels = false;
    BERGY_TRY(
        bergy_json_read_bool(&travels, self.pinned, "use-snapshot-schema", BERGY_OPTIONAL, err));
    self.columns.schema =
        bergy_metadata_snapshot_schema(self.table, travels ? self.snapshot : NULL);
    BERGY_TRY(choose_rows(&self, err));
    BERGY_TRY(choose_statistics(&self, err));
    const char *opening =
        bergy_text_format(call->arena, "\"status\":\"completed\",\"plan-id\":\"%s\",",
                          bergy_rest_digest(call->arena, plan_task_text(&self)));
    return answer_page(&self, opening, err);
}

static bergy_status resume(scan *self, const char *plan_task, bergy_error *err)
{
    bergy_arena *arena = self->call->arena;
    bergy_json *json;
    const bergy_json *request;
    int32_t schema_id;
    BERGY_TRY(bergy_json_parse(&json, arena, bergy_bytes_of(plan_task), err));
    BERGY_TRY(bergy_json_read(&request, json, "scan", BERGY_JSON_OBJECT, BERGY_REQUIRED, err));
    BERGY_TRY(bergy_json_read_int32(&schema_id, json, "schema-id", BERGY_REQUIRED, err));
    BERGY_TRY(bergy_json_read_int64(&self->manifest, json, "manifest", BERGY_REQUIRED, err));
    BERGY_TRY(bergy_json_read_int64(&self->position, json, "position", BERGY_REQUIRED, err));
    const char *uuid = self->table->uuid;
    if (uuid && !bergy_text_equal(bergy_json_get_string(json, "table-uuid"), uuid))
        return bergy_fail(err, BERGY_INVALID, "it belongs to another table");
    self->columns.schema = bergy_metadata_schema(self->table, schema_id);
    if (!self->columns.schema)
        return bergy_fail(err, BERGY_INVALID, "the table has no schema %d", schema_id);
    self->pinned = bergy_json_extend(arena, request);
    BERGY_TRY(choose_snapshot(self, err));
    BERGY_TRY(choose_rows(self, err));
    return choose_statistics(self, err);
}

bergy_status bergy_rest_fetch_tasks(bergy_rest_call *call, bergy_error *err)
{
    scan self = {call};
    const char *plan_task;
    BERGY_TRY(bergy_json_read_string(&plan_task, call->body, "plan-task", BERGY_REQUIRED, err));
    BERGY_TRY(bergy_txn_load_table(&self.table, call->txn, call->name, err));
    if (resume(&self, plan_task, err) != BERGY_OK) {
        const char *cause = bergy_text_copy(call->arena, err->message);
        return bergy_rest_refuse(call, 404, "NoSuchPlanTaskException", err,
                                 "there is no such plan task: %s", cause);
    }
    return answer_page(&self, "", err);
}

static const char *plan_id_of(const bergy_rest_call *call)
{
    const bergy_strings *captures = &call->request->captures;
    return captures->items[captures->count - 1];
}

/* Clients ask only for a plan that was answered with "submitted", and none is. */
bergy_status bergy_rest_fetch_plan(bergy_rest_call *call, bergy_error *err)
{
    return bergy_rest_refuse(call, 404, "NoSuchPlanIdException", err,
                             "no plan \"%s\" is pending: a plan is answered when it is submitted",
                             plan_id_of(call));
}

bergy_status bergy_rest_cancel_plan(bergy_rest_call *call, bergy_error *err)
{
    const char *id = plan_id_of(call);
    if (strlen(id) != PLAN_ID_DIGITS || strspn(id, "0123456789abcdef") != PLAN_ID_DIGITS)
        return bergy_rest_fetch_plan(call, err);
    call->response->status = 204;
    return BERGY_OK;
}
