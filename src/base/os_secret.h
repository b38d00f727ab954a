/* os_secret.h: text that nobody can guess. */
#pragma once

#include "base/error.h"

/* Fills `out` with random hexadecimal digits and a NUL. `size_bytes` is from 1 to 256. */
struct error *os_secret_make(char *out, size_t size_bytes);
/* The same with random bytes. */
struct error *os_secret_fill(void *out, size_t size_bytes);
