/* Validation of a portable 32-bit Roaring bitmap, which CRoaring reads without checking its order.
 */
#ifndef BERGY_FORMAT_ROARING_CHECK_H
#define BERGY_FORMAT_ROARING_CHECK_H

#include "base/buffer.h"

/** Check the bitmap that starts `bytes`, and give its size. Fails with BERGY_CORRUPT. */
bergy_status bergy_roaring_check(size_t *size, bergy_bytes bytes, bergy_error *err);

#endif
