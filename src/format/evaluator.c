/*
 * One question serves every evaluator: may some row satisfy this filter? Every row matches when
 * none may satisfy the filter's complement, which is true where the filter is false or unknown.
 */
#include "format/evaluator.h"

#include "format/domain.h"

/* A predicate's projection onto one partition field. */
typedef struct partition_test {
    size_t position;
    const bergy_expression *filter;
} partition_test;

typedef struct node {
    bergy_operation op;
    const struct node *children;
    size_t child_count;
    const bergy_expression *predicate;
    BERGY_VECTOR(partition_test) tests;
} node;

struct bergy_evaluator {
    node passes;
    node fails;
    size_t field_count;
};

/* What is known of some rows. Each member may be NULL. */
typedef struct evidence {
    const bergy_partition_summary *summaries;
    const bergy_value *partition;
    const bergy_data_file *file;
} evidence;

static void compile_predicate(node *out, bergy_arena *arena, const bergy_expression *predicate,
                              const bergy_spec *spec)
{
    out->predicate = predicate;
    for (size_t i = 0; i < spec->field_count; i++) {
        const bergy_partition_field *field = &spec->fields[i];
        if (field->source_id != predicate->term.field_id)
            continue;
        const bergy_expression *filter =
            bergy_predicate_project(arena, predicate, field->transform);
        if (filter->op != BERGY_OP_TRUE)
            BERGY_PUSH(arena, &out->tests, (partition_test){.position = i, .filter = filter});
    }
}

static void compile(node *out, bergy_arena *arena, const bergy_expression *bound,
                    const bergy_spec *spec, bool passes)
{
    out->op = passes ? bound->op : bergy_operation_opposite(bound->op);
    if (bound->op >= BERGY_OP_IS_NULL) {
        assert(bound->type);
        compile_predicate(out, arena, bergy_predicate_decide(arena, bound, passes), spec);
        return;
    }
    node *children = BERGY_NEW_ARRAY(arena, node, bound->child_count);
    for (size_t i = 0; i < bound->child_count; i++)
        compile(&children[i], arena, bound->children[i], spec, passes);
    out->children = children;
    out->child_count = bound->child_count;
}

const bergy_evaluator *bergy_evaluator_new(bergy_arena *arena, const bergy_expression *bound,
                                           const bergy_spec *spec)
{
    bergy_evaluator *evaluator = BERGY_NEW(arena, bergy_evaluator);
    evaluator->field_count = spec->field_count;
    compile(&evaluator->passes, arena, bound, spec, true);
    compile(&evaluator->fails, arena, bound, spec, false);
    return evaluator;
}

/* A projection is a predicate, or an OR of them. */
static bool partition_allows(const bergy_expression *filter, size_t position, const evidence *known)
{
    if (filter->op == BERGY_OP_OR) {
        for (size_t i = 0; i < filter->child_count; i++) {
            if (partition_allows(filter->children[i], position, known))
                return true;
        }
        return false;
    }
    if (known->partition)
        return bergy_value_satisfies(filter, &known->partition[position]);
    return !known->summaries || bergy_summary_may_satisfy(filter, &known->summaries[position]);
}

/* Whether the file's statistics of that field describe the rows that it holds or deletes. */
static bool stats_apply(const bergy_data_file *file, int32_t field_id)
{
    if (file->content != BERGY_CONTENT_EQUALITY_DELETES)
        return file->content == BERGY_CONTENT_DATA;
    for (size_t i = 0; i < file->equality_id_count; i++) {
        if (file->equality_ids[i] == field_id)
            return true;
    }
    return false;
}

static bool predicate_may_hold(const node *leaf, const evidence *known)
{
    for (size_t i = 0; i < leaf->tests.count; i++) {
        const partition_test *test = &leaf->tests.items[i];
        if (!partition_allows(test->filter, test->position, known))
            return false;
    }
    int32_t field_id = leaf->predicate->term.field_id;
    if (!known->file || !stats_apply(known->file, field_id))
        return true;
    const bergy_column_stats *stats = bergy_data_file_stats(known->file, field_id);
    return !stats || bergy_stats_may_satisfy(leaf->predicate, stats, known->file->record_count);
}

static bool may_hold(const node *filter, const evidence *known)
{
    if (filter->predicate)
        return predicate_may_hold(filter, known);
    if (filter->child_count == 0)
        return filter->op != BERGY_OP_FALSE;

    bool decisive = filter->op == BERGY_OP_OR;
    for (size_t i = 0; i < filter->child_count; i++) {
        if (may_hold(&filter->children[i], known) == decisive)
            return decisive;
    }
    return !decisive;
}

bool bergy_manifest_may_match(const bergy_evaluator *evaluator, const bergy_manifest_file *manifest)
{
    bool fits_spec = manifest->partition_count == evaluator->field_count;
    evidence known = {.summaries = fits_spec ? manifest->partitions : NULL};
    return may_hold(&evaluator->passes, &known);
}

bool bergy_partition_may_match(const bergy_evaluator *evaluator, const bergy_value *partition)
{
    return may_hold(&evaluator->passes, &(evidence){.partition = partition});
}

bool bergy_partition_must_match(const bergy_evaluator *evaluator, const bergy_value *partition)
{
    return !may_hold(&evaluator->fails, &(evidence){.partition = partition});
}

static bool file_may_hold(const bergy_evaluator *evaluator, const node *filter,
                          const bergy_data_file *file)
{
    bool fits_spec = file->partition_count == evaluator->field_count;
    evidence known = {.partition = fits_spec ? file->partition : NULL, .file = file};
    return may_hold(filter, &known);
}

bool bergy_file_may_match(const bergy_evaluator *evaluator, const bergy_data_file *file)
{
    return file_may_hold(evaluator, &evaluator->passes, file);
}

bool bergy_file_must_match(const bergy_evaluator *evaluator, const bergy_data_file *file)
{
    return !file_may_hold(evaluator, &evaluator->fails, file);
}
