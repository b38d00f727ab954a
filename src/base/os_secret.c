#include "base/os_secret.h"

struct error *os_secret_make(char *out, size_t size_bytes)
{
    TRY(os_secret_fill(out, size_bytes));
    for (size_t i = 0; i < size_bytes; i++)
        out[i] = "0123456789abcdef"[out[i] & 0xf];
    out[size_bytes - 1] = '\0';
    return NULL;
}
