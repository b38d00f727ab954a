#include "base/os_secret.h"

#include <errno.h>
#include <sys/random.h>

struct error *os_secret_fill(void *out, size_t size_bytes)
{
    if (getrandom(out, size_bytes, 0) != (ssize_t)size_bytes)
        return error_from_errno(errno, "cannot make a random secret");
    return NULL;
}
