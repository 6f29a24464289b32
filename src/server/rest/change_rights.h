/* The privileges that an engine's commit needs. What it says of itself is not taken on trust. */
#ifndef BERGY_SERVER_REST_CHANGE_RIGHTS_H
#define BERGY_SERVER_REST_CHANGE_RIGHTS_H

#include "format/metadata.h"
#include "server/rest/call.h"

/** What the kinds of its updates need. A new snapshot counts as an INSERT here. */
unsigned bergy_rest_change_needs(const bergy_change *change, const bergy_metadata *base);

/**
 * Once it is staged, check for what it turned out to do: a ref that is lost needs ALTER, and rows
 * that are lost need UPDATE and DELETE. It may add requirements that keep the verdict true.
 */
bergy_status bergy_rest_check_effect(bergy_rest_call *call, const bergy_object *table,
                                     bergy_change *change, const bergy_metadata *base,
                                     bergy_error *err);

#endif
