#include "base/os_secret.h"

#include "base/os_windows.h"

#include <bcrypt.h>

struct error *os_secret_fill(void *out, size_t size_bytes)
{
    NTSTATUS status =
        BCryptGenRandom(NULL, out, (ULONG)size_bytes, BCRYPT_USE_SYSTEM_PREFERRED_RNG);
    if (!BCRYPT_SUCCESS(status))
        return error_new(ERROR_FAILED, "cannot make a random secret (status %#lx)", status);
    return NULL;
}
