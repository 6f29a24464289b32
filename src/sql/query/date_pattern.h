/* Spark's and Trino's date patterns, as strftime's. */
#ifndef BERGY_SQL_QUERY_DATE_PATTERN_H
#define BERGY_SQL_QUERY_DATE_PATTERN_H

#include "base/text.h"

typedef enum bergy_pattern_style {
    BERGY_PATTERN_NONE,
    BERGY_PATTERN_JAVA,   /* yyyy-MM-dd HH:mm */
    BERGY_PATTERN_MYSQL,  /* %Y-%m-%d %H:%i */
    BERGY_PATTERN_EITHER, /* MySQL's if it has a percent sign. */
} bergy_pattern_style;

/** BERGY_UNSUPPORTED for a field that strftime has no equal of. */
bergy_status bergy_date_pattern_translate(const char **out, bergy_arena *arena, const char *pattern,
                                          bergy_pattern_style style, bergy_error *err);

#endif
