#include "storage/ranges.h"

#include <stdlib.h>

static int compare_starts(const void *a, const void *b)
{
    int64_t first = ((const bergy_range *)a)->start;
    int64_t second = ((const bergy_range *)b)->start;
    return (first > second) - (first < second);
}

void bergy_ranges_normalise(bergy_ranges *ranges)
{
    if (ranges->count > 1)
        qsort(ranges->items, ranges->count, sizeof *ranges->items, compare_starts);
    size_t kept = 0;
    for (size_t i = 0; i < ranges->count; i++) {
        bergy_range next = ranges->items[i];
        if (next.end <= next.start)
            continue;
        if (kept == 0 || next.start > ranges->items[kept - 1].end)
            ranges->items[kept++] = next;
        else if (next.end > ranges->items[kept - 1].end)
            ranges->items[kept - 1].end = next.end;
    }
    ranges->count = kept;
}

bergy_ranges bergy_ranges_subtract(bergy_arena *arena, const bergy_ranges *ranges,
                                   const bergy_ranges *taken)
{
    bergy_ranges left = {0};
    size_t first = 0;
    for (size_t i = 0; i < ranges->count; i++) {
        bergy_range rest = ranges->items[i];
        while (first < taken->count && taken->items[first].end <= rest.start)
            first++;
        for (size_t k = first; k < taken->count && taken->items[k].start < rest.end; k++) {
            if (taken->items[k].start > rest.start)
                BERGY_PUSH(arena, &left, (bergy_range){rest.start, taken->items[k].start});
            rest.start = taken->items[k].end;
        }
        if (rest.start < rest.end)
            BERGY_PUSH(arena, &left, rest);
    }
    return left;
}

int64_t bergy_ranges_size(const bergy_ranges *ranges)
{
    int64_t size = 0;
    for (size_t i = 0; i < ranges->count; i++)
        size += ranges->items[i].end - ranges->items[i].start;
    return size;
}
