/* Where an export may go: it must not replace or remove a file of the lake. */
#ifndef BERGY_SQL_COPY_TARGET_H
#define BERGY_SQL_COPY_TARGET_H

#include "sql/statement.h"

/** `*out` is the absolute path of `given`. `empties_folder` stands for COPY's OVERWRITE. */
bergy_status bergy_copy_target(const char **out, bergy_statement *statement, const char *given,
                               bool empties_folder, bergy_error *err);

#endif
