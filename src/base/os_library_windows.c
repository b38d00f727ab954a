#include "base/os_library.h"

#include <io.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/os_windows.h"

/* Never from the current folder, which may hold anything. */
struct os_library *os_library_load(const char *name)
{
    CLEANUP(memory_cleanup) wchar_t *wide = os_wide(name);
    return (struct os_library *)LoadLibraryExW(wide, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
}

void *os_library_function(struct os_library *library, const char *name)
{
    return (void *)GetProcAddress((HMODULE)library, name);
}

void os_library_set_default(const char *variable, const char *value)
{
    if (!getenv(variable))
        _putenv_s(variable, value);
}

void os_library_close_descriptor(int descriptor)
{
    _close(descriptor);
}
