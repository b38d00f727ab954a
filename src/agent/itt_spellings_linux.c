/* itt_spellings_linux.c: ITT has each function once. */
#include <string.h>

#include "agent/itt.h"

const struct itt_function itt_wide_functions[] = {{0}};

bool itt_is_named(const struct itt_function *function, const char *name)
{
    return strcmp(function->name, name) == 0;
}

const char *itt_narrowed(const void *wide_text)
{
    (void)wide_text;
    return NULL;
}
