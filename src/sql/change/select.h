/* The query behind a row change, which gives the columns that engine/changes.h asks for. */
#ifndef BERGY_SQL_CHANGE_SELECT_H
#define BERGY_SQL_CHANGE_SELECT_H

#include "engine/changes.h"
#include "sql/change/row_change.h"

/** Also sets the effects of `changes`, one for each action, and `has_idle_rows`. */
bergy_span bergy_row_change_select(bergy_changes *changes, const bergy_row_change *change);

#endif
