#include "base/os_secret.h"

#include <errno.h>
#include <sys/random.h>

struct error *os_secret_make(char *out, size_t size_bytes)
{
    if (getrandom(out, size_bytes, 0) != (ssize_t)size_bytes)
        return error_from_errno(errno, "cannot make a random secret");
    for (size_t i = 0; i < size_bytes; i++)
        out[i] = "0123456789abcdef"[out[i] & 0xf];
    out[size_bytes - 1] = '\0';
    return NULL;
}
