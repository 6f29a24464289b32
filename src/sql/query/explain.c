/* The lines that EXPLAIN gives for the tables of a query. */
#include <inttypes.h>

#include "sql/query/state.h"

static const char *explain_scan(bergy_arena *arena, const bergy_reference *reference)
{
    const bergy_plan *plan = &reference->plan;
    if (!reference->table.snapshot)
        return "no snapshot";
    size_t width = reference->table.schema->root->field_count;
    size_t needed = reference->column_ids ? reference->column_id_count : width;
    return bergy_text_format(
        arena,
        "snapshot %" PRId64 ", manifests %zu (%zu skipped), data files %zu (%zu skipped), "
        "delete files %zu (%zu skipped), columns %zu of %zu, rows %" PRId64 "%s",
        reference->table.snapshot->id, plan->manifests_read, plan->manifests_skipped,
        plan->data_files, plan->data_files_skipped, plan->delete_files, plan->delete_files_skipped,
        needed, width, plan->record_count,
        reference->is_counted ? ", counted from the manifests" : "");
}

static const char *explain_feed(bergy_arena *arena, const bergy_reference *reference)
{
    const bergy_feed *feed = reference->feed;
    return bergy_text_format(
        arena, "%s %s: comparisons %zu (%zu skipped), manifests %zu, data files %zu",
        feed->stream ? "stream" : "table", bergy_name_text(arena, reference->name),
        feed->stretches_read, feed->stretches.count - feed->stretches_read,
        feed->report.manifests_read, feed->report.data_files);
}

void bergy_query_explain(bergy_strings *out, const bergy_query *query)
{
    bergy_arena *arena = query->statement->arena;
    for (size_t i = 0; i < query->references.count; i++) {
        const bergy_reference *reference = &query->references.items[i];
        if (reference->screen) {
            BERGY_PUSH(arena, out,
                       bergy_text_format(arena, "table %s: under a policy",
                                         bergy_name_text(arena, reference->name)));
            continue;
        }
        if (reference->kind == BERGY_REFERENCE_VIEW)
            bergy_query_explain(out, reference->view_query);
        if (reference->kind == BERGY_REFERENCE_FEED)
            BERGY_PUSH(arena, out, explain_feed(arena, reference));
        if (reference->kind == BERGY_REFERENCE_TABLE)
            BERGY_PUSH(arena, out,
                       bergy_text_format(arena, "table %s: %s",
                                         bergy_name_text(arena, reference->name),
                                         explain_scan(arena, reference)));
    }
}
