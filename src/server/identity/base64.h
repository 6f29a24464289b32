#ifndef BERGY_SERVER_IDENTITY_BASE64_H
#define BERGY_SERVER_IDENTITY_BASE64_H

#include "base/buffer.h"

/** In either alphabet, padded or not. A zero byte follows the result. False if it is malformed. */
bool bergy_base64_decode(bergy_bytes *out, bergy_arena *arena, bergy_bytes text);

#endif
