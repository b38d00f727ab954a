/* notes.h: warnings from the recorder, which stay in the result. */
#pragma once

#include "store/batch.h"

/* A note names the cause, what it does to the numbers, and the remedy. */
PRINTF_LIKE(2, 3) void notes_add(struct store_batch *batch, const char *format, ...);
