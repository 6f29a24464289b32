/* What this process's catalogs have done since it started. */
#ifndef BERGY_CATALOG_METER_H
#define BERGY_CATALOG_METER_H

#include "base/counter.h"

extern bergy_counter bergy_commits_made;
/** Changes that were refused because of another commit, when staged or when committed. */
extern bergy_counter bergy_commit_conflicts;
extern bergy_lookups bergy_metadata_cache_lookups;

#endif
