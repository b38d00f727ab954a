/* spelling.h: finds the name that a user probably meant. */
#pragma once

#include <stddef.h>

struct spelling {
    const char *typed;
    const char *nearest; /* NULL while no name is near enough. */
    size_t distance;
};

struct spelling spelling_for(const char *typed);
/* Borrows `name`. */
void spelling_consider(struct spelling *spelling, const char *name);

/* How many letters must be added, dropped or changed, ignoring case. */
size_t spelling_distance(const char *a, const char *b);
