/* Looking at the test lake's files, for tests of garbage collection. */
#ifndef BERGY_TESTS_SUPPORT_GARBAGE_H
#define BERGY_TESTS_SUPPORT_GARBAGE_H

#include "support/sql.h"

#define NO_GRACE " TBLPROPERTIES ('bergy.gc.grace-ms' = '0')"
#define EXPIRE_ALL(table) "CALL system.expire_snapshots('" table "', TIMESTAMP '2999-01-01')"
#define REMOVE_ORPHANS(table) "CALL system.remove_orphan_files('" table "', now())"

/** The files under `folder` whose names end in `suffix`. */
bergy_strings test_files_in(const char *folder, const char *suffix);
/** How many of those the warehouse has. */
size_t test_count_stored(const char *suffix);
/** `bergy check` finds nothing wrong, on any ref. */
void test_assert_sound(void);

#endif
