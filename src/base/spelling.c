#include "base/spelling.h"

#include <ctype.h>
#include <string.h>

#include "base/cleanup.h"

/* Longer names are compared by their start, which bounds the work. */
enum {
    LENGTH_LIMIT = 128
};

size_t spelling_distance(const char *a, const char *b)
{
    size_t a_length = strnlen(a, LENGTH_LIMIT), b_length = strnlen(b, LENGTH_LIMIT);
    size_t costs[LENGTH_LIMIT + 1];
    for (size_t j = 0; j <= b_length; j++)
        costs[j] = j;
    for (size_t i = 0; i < a_length; i++) {
        size_t diagonal = costs[0]++;
        for (size_t j = 0; j < b_length; j++) {
            size_t change =
                diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]));
            size_t add_or_drop = MIN(costs[j], costs[j + 1]) + 1;
            diagonal = costs[j + 1];
            costs[j + 1] = MIN(change, add_or_drop);
        }
    }
    return costs[b_length];
}

struct spelling spelling_for(const char *typed)
{
    return (struct spelling){.typed = typed, .distance = strlen(typed) / 3 + 2};
}

void spelling_consider(struct spelling *spelling, const char *name)
{
    size_t distance = spelling_distance(spelling->typed, name);
    if (distance < spelling->distance && distance < strlen(spelling->typed)) {
        spelling->nearest = name;
        spelling->distance = distance;
    }
}
