/* Making filters, and combining them. */
#include "format/expression.h"

#include "base/text.h"
#include "format/predicate.h"

const bergy_expression *bergy_expression_constant(bool value)
{
    static const bergy_expression always = {.op = BERGY_OP_TRUE};
    static const bergy_expression never = {.op = BERGY_OP_FALSE};
    return value ? &always : &never;
}

const bergy_expression *bergy_expression_opaque(void)
{
    static const bergy_expression opaque = {.op = BERGY_OP_OPAQUE};
    return &opaque;
}

static bergy_literal copy_literal(bergy_arena *arena, bergy_literal literal)
{
    if (literal.json)
        literal.json = bergy_json_retain(arena, literal.json);
    else
        literal.value = bergy_value_copy(arena, literal.type, &literal.value);
    return literal;
}

const bergy_expression *bergy_expression_predicate(bergy_arena *arena, bergy_logic logic,
                                                   bergy_operation op, bergy_term term,
                                                   const bergy_literal *literals, size_t count)
{
    assert(op >= BERGY_OP_IS_NULL);
    const char **names = BERGY_NEW_ARRAY(arena, const char *, term.name_count);
    for (size_t i = 0; i < term.name_count; i++)
        names[i] = bergy_text_copy(arena, term.names[i]);
    term.names = names;

    bergy_literal *copies = BERGY_NEW_ARRAY(arena, bergy_literal, count);
    for (size_t i = 0; i < count; i++)
        copies[i] = copy_literal(arena, literals[i]);

    bergy_expression *predicate = BERGY_NEW(arena, bergy_expression);
    *predicate = (bergy_expression){
        .op = op,
        .logic = logic,
        .term = term,
        .literals = copies,
        .literal_count = count,
    };
    return predicate;
}

const bergy_expression *bergy_expression_join(bergy_arena *arena, bergy_operation op,
                                              const bergy_expression *const *parts, size_t count)
{
    assert(op == BERGY_OP_AND || op == BERGY_OP_OR);
    const bergy_expression *neutral = bergy_expression_constant(op == BERGY_OP_AND);
    BERGY_VECTOR(const bergy_expression *) children = {0};
    int depth = 0;

    for (size_t i = 0; i < count; i++) {
        const bergy_expression *part = parts[i];
        if (part->op == bergy_operation_opposite(neutral->op))
            return part;
        for (size_t j = 0; part->op == op && j < part->child_count; j++)
            BERGY_PUSH(arena, &children, part->children[j]);
        if (part->op != op && part->op != neutral->op)
            BERGY_PUSH(arena, &children, part);
        int reached = part->depth + (part->op != op);
        depth = reached > depth ? reached : depth;
    }
    if (children.count < 2)
        return children.count == 0 ? neutral : children.items[0];

    bergy_expression *joined = BERGY_NEW(arena, bergy_expression);
    joined->op = op;
    joined->depth = depth;
    joined->children = children.items;
    joined->child_count = children.count;
    return joined;
}

const bergy_expression *bergy_expression_and(bergy_arena *arena, const bergy_expression *a,
                                             const bergy_expression *b)
{
    return bergy_expression_join(arena, BERGY_OP_AND, (const bergy_expression *[]){a, b}, 2);
}

const bergy_expression *bergy_expression_or(bergy_arena *arena, const bergy_expression *a,
                                            const bergy_expression *b)
{
    return bergy_expression_join(arena, BERGY_OP_OR, (const bergy_expression *[]){a, b}, 2);
}

const bergy_expression *bergy_expression_not(bergy_arena *arena, const bergy_expression *filter)
{
    /* Binding refuses a filter that is too deep, negated or not. */
    if (filter->depth > BERGY_EXPRESSION_DEPTH_MAX)
        return filter;

    const bergy_expression **children =
        BERGY_NEW_ARRAY(arena, const bergy_expression *, filter->child_count);
    for (size_t i = 0; i < filter->child_count; i++)
        children[i] = bergy_expression_not(arena, filter->children[i]);

    bergy_expression *negated = bergy_arena_copy(arena, filter, sizeof *filter);
    negated->op = bergy_operation_opposite(filter->op);
    negated->children = children;
    negated->is_negated = !filter->is_negated;
    negated->on_null = (bergy_truth)-filter->on_null;
    negated->on_nan = (bergy_truth)-filter->on_nan;
    return negated;
}

static void collect_ids(bergy_expression_ids *ids, bergy_arena *arena,
                        const bergy_expression *bound)
{
    for (size_t i = 0; i < bound->child_count; i++)
        collect_ids(ids, arena, bound->children[i]);
    if (bound->op < BERGY_OP_IS_NULL)
        return;
    for (size_t i = 0; i < ids->count; i++) {
        if (ids->items[i] == bound->term.field_id)
            return;
    }
    BERGY_PUSH(arena, ids, bound->term.field_id);
}

bergy_expression_ids bergy_expression_field_ids(bergy_arena *arena, const bergy_expression *bound)
{
    bergy_expression_ids ids = {0};
    collect_ids(&ids, arena, bound);
    return ids;
}
