#include "engine/scan.h"

#include "base/text.h"

static const char *const NAMES[] = {
    "_file", "_pos", "_partition", "_spec_id", "_row_id", "_last_updated_sequence_number", "_task",
};

const char *bergy_scan_column_name(unsigned column)
{
    assert(column > 0 && column <= BERGY_SCAN_TASK);
    return NAMES[__builtin_ctz(column)];
}

unsigned bergy_scan_column_named(const char *name)
{
    for (unsigned column = 1; column < BERGY_SCAN_TASK; column <<= 1) {
        if (bergy_text_equal_folded(name, bergy_scan_column_name(column)))
            return column;
    }
    return 0;
}
