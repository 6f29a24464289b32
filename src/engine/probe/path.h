/* What the operators above a stand-in ask of it. */
#ifndef BERGY_ENGINE_PROBE_PATH_H
#define BERGY_ENGINE_PROBE_PATH_H

#include "engine/probe/bound.h"

/** An operator on the way from a stand-in to the root of the plan. */
typedef struct bergy_step {
    const bergy_json *node;
    size_t side; /* The child that leads to the stand-in. */
    const struct bergy_step *parent;
} bergy_step;

/**
 * The filter that the operators from `step` up put on the rows of `scan`. Sets the flag in `needed`
 * of each column that they use; in any doubt, all. It fills in the layout of `scope` itself.
 */
const bergy_expression *bergy_path_follow(bool *needed, bergy_bound_scope scope,
                                          const bergy_json *scan, const bergy_step *step);

#endif
