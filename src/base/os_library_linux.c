#include "base/os_library.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

struct os_library *os_library_load(const char *name)
{
    return dlopen(name, RTLD_NOW | RTLD_LOCAL);
}

void *os_library_function(struct os_library *library, const char *name)
{
    return dlsym(library, name);
}

void os_library_set_default(const char *variable, const char *value)
{
    setenv(variable, value, 0);
}

void os_library_close_descriptor(int descriptor)
{
    close(descriptor);
}
