#include "sql/query/subject.h"

#include "sql/policy/screen.h"
#include "sql/query/state.h"

bergy_status bergy_query_subject(bergy_reference **out, bergy_query *query, bergy_span name,
                                 const bergy_target *target, const char *prefix, bergy_error *err)
{
    *out = NULL;
    for (size_t i = 0; i < query->references.count; i++) {
        bergy_reference *reference = &query->references.items[i];
        if (reference->kind == BERGY_REFERENCE_TABLE &&
            reference->mention.name.offset == name.parser->tokens[name.first].offset)
            *out = reference;
    }
    if (!*out) {
        bergy_error_set(err, BERGY_INVALID, "a WITH query or a view hides the table to change");
        return bergy_parser_locate(name.parser, name.first, err);
    }
    bergy_reference *subject = *out;
    subject->table =
        (bergy_table_state){target->metadata, target->snapshot, target->metadata->schema};
    subject->subject_prefix = prefix;
    if (subject->screen)
        BERGY_TRY(bergy_screen_fit(subject->screen, target->metadata,
                                   target->metadata->schema->root, err));
    BERGY_TRY(bergy_query_narrow(query, err));
    if (!subject->filter)
        subject->filter = bergy_expression_opaque();
    return BERGY_OK;
}

const bergy_expression *bergy_query_other_reads(const bergy_query *query,
                                                const bergy_reference *subject)
{
    bergy_arena *arena = query->statement->arena;
    const bergy_expression *reads = bergy_expression_constant(false);
    for (size_t i = 0; i < query->references.count; i++) {
        const bergy_reference *other = &query->references.items[i];
        if (other->kind == BERGY_REFERENCE_VIEW)
            reads = bergy_expression_or(arena, reads,
                                        bergy_query_other_reads(other->view_query, subject));
        /* An earlier state cannot change. A tag's schema may differ, and its filter with it. */
        if (other == subject || other->kind != BERGY_REFERENCE_TABLE ||
            !bergy_text_equal(other->table.metadata->uuid, subject->table.metadata->uuid) ||
            other->table.snapshot != subject->table.snapshot)
            continue;
        bool is_known = other->filter && other->table.schema == subject->table.schema;
        reads = bergy_expression_or(arena, reads,
                                    is_known ? other->filter : bergy_expression_constant(true));
    }
    return reads;
}
