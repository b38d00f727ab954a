/* page.h: the files of the viewer's page, which are built into the executable. */
#pragma once

#include <stdbool.h>

#include "base/bytes.h"
#include "base/error.h"

struct page_file {
    const char *type;
    struct bytes contents;
};

/* Whether the path is that of a file which needs no token, as it tells nothing of any result. */
bool page_is_public(const char *path);
struct error *page_find(const char *path, struct page_file *out);
