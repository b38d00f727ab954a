/* names.h: one entry for each text that the process has used as a name. An entry lasts for ever,
 * and keeps its id across a fork. Threads: any; finding a known name takes no lock. */
#pragma once

#include <stddef.h>

#include "wire/memory.h"

enum name_role {
    NAME_AS_STRING,
    NAME_AS_DOMAIN,
    NAME_AS_COUNTER,
    NAME_ROLE_COUNT
};

struct name {
    void *_Atomic handles[NAME_ROLE_COUNT]; /* The ITT handles of this name, if any. */
    uint32_t id;
    uint32_t size_bytes;
    char text[];
};

/* Copies the text up to its NUL, or `limit_bytes`. NULL for NULL, and if memory has run out. */
struct name *names_find(const char *text, size_t limit_bytes);
/* 0 for NULL. */
uint32_t names_id(const char *text);

/* Copies all names there, and from then on each new one; NULL stops that. Hold the lock. */
void names_publish(const struct wire_memory *memory);
