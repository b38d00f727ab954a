/* package_owner.h: which of the system's packages a file came with. */
#pragma once

#include "base/text.h"

/* Whether the file lies where packages put theirs. */
bool package_owner_is_likely(const char *path);
/* Appends the Debian package's name. To be quick, it looks only into packages whose name starts as
 * the file's does. */
bool package_owner_find(const char *path, struct text *name_out);
