/* Storage that hands each call to other storage, chosen by the location. */
#ifndef BERGY_STORAGE_ROUTER_H
#define BERGY_STORAGE_ROUTER_H

#include "storage/io.h"

/** Threads may call it at once. */
typedef bergy_status (*bergy_io_chooser)(bergy_io **out, const char *location, void *context,
                                         bergy_error *err);

bergy_io *bergy_io_router(bergy_arena *arena, bergy_io_chooser choose, void *context);

#endif
