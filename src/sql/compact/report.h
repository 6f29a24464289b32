/* The status lines of compactions: files and bytes, before and after. */
#ifndef BERGY_SQL_COMPACT_REPORT_H
#define BERGY_SQL_COMPACT_REPORT_H

#include "sql/compact/compaction.h"
#include "table/compact/manifests.h"

const char *bergy_compaction_describe(bergy_arena *arena, const bergy_compaction *compaction,
                                      const bergy_compaction_report *report);

const char *bergy_manifest_rewrite_describe(bergy_arena *arena, bergy_name table,
                                            const bergy_manifest_figures *figures, bool is_dry_run);

#endif
