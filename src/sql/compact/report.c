#include "sql/compact/report.h"

#include <inttypes.h>

static void print_tally(bergy_buffer *out, bergy_content_tally tally, const char *noun)
{
    bergy_buffer_printf(out, "%" PRId64 " %s%s (%" PRId64 " bytes)", tally.count, noun,
                        tally.count == 1 ? "" : "s", tally.size_bytes);
}

static bergy_content_tally after(const bergy_file_changes *changes)
{
    return (bergy_content_tally){
        changes->before.count - changes->removed.count + changes->added.count,
        changes->before.size_bytes - changes->removed.size_bytes + changes->added.size_bytes,
    };
}

static void print_changes(bergy_buffer *out, const bergy_file_changes *changes, const char *noun,
                          bool is_dry_run)
{
    print_tally(out, changes->before, noun);
    if (changes->removed.count == 0)
        return;
    bergy_buffer_print(out, is_dry_run ? " to about " : " to ");
    print_tally(out, after(changes), noun);
}

static bergy_buffer start(bergy_arena *arena, bergy_name table, bool has_work, bool is_dry_run)
{
    bergy_buffer text = {.arena = arena};
    const char *deed = is_dry_run ? "would compact" : "compacted";
    bergy_buffer_printf(&text, "%s %s: ", has_work ? deed : "nothing to compact in",
                        bergy_name_text(arena, table));
    return text;
}

const char *bergy_compaction_describe(bergy_arena *arena, const bergy_compaction *compaction,
                                      const bergy_compaction_report *report)
{
    bool has_work =
        report->data.removed.count + report->deletes.removed.count + report->failed_files > 0;
    bergy_buffer text = start(arena, compaction->table, has_work, compaction->is_dry_run);
    print_changes(&text, &report->data, "data file", compaction->is_dry_run);
    if (report->deletes.before.count > 0) {
        bergy_buffer_print(&text, ", ");
        print_changes(&text, &report->deletes, "delete file", compaction->is_dry_run);
    }
    if (report->failed_files > 0)
        bergy_buffer_printf(&text, "; left %" PRId64 " that other writers kept changing",
                            report->failed_files);
    return bergy_buffer_text(&text);
}

const char *bergy_manifest_rewrite_describe(bergy_arena *arena, bergy_name table,
                                            const bergy_manifest_figures *figures, bool is_dry_run)
{
    bergy_file_changes changes = {figures->before, figures->rewritten, figures->added};
    bergy_buffer text = start(arena, table, changes.removed.count > 0, is_dry_run);
    print_changes(&text, &changes, "manifest", is_dry_run);
    return bergy_buffer_text(&text);
}
