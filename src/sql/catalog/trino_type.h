/* Iceberg's types as Trino's clients and JDBC know them. */
#ifndef BERGY_SQL_CATALOG_TRINO_TYPE_H
#define BERGY_SQL_CATALOG_TRINO_TYPE_H

#include "format/type.h"

/** The release of Trino whose protocol we speak. Drivers choose their behaviour by it. */
#define BERGY_TRINO_VERSION "434"

typedef struct bergy_trino_type {
    const char *name; /* Without parameters. */
    int jdbc_code;    /* From java.sql.Types. */
    int size;         /* The most digits, characters or bytes of a value; 0 if it has no meaning. */
    int fraction_digits; /* Of a second. */
} bergy_trino_type;

bergy_trino_type bergy_trino_type_of(bergy_type_kind kind);

/** Such as `array(timestamp(6) with time zone)`. */
const char *bergy_trino_type_text(bergy_arena *arena, const bergy_type *type);

#endif
