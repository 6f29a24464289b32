#include "catalog/meter.h"

bergy_counter bergy_commits_made;
bergy_counter bergy_commit_conflicts;
bergy_lookups bergy_metadata_cache_lookups;
