#include "base/vec.h"

#include <stdlib.h>
#include <string.h>

#include "base/cleanup.h"
#include "base/memory.h"

void *vec_grow(void *items, size_t *capacity, size_t wanted, size_t item_bytes)
{
    *capacity = MAX(wanted, *capacity * 2 + 8);
    return memory_resize(items, *capacity, item_bytes);
}

void *vec_extend(void *items, size_t *count, size_t *capacity, size_t wanted, size_t item_bytes)
{
    if (wanted <= *count)
        return items;
    if (wanted > *capacity)
        items = vec_grow(items, capacity, wanted, item_bytes);
    memset((char *)items + *count * item_bytes, 0, (wanted - *count) * item_bytes);
    *count = wanted;
    return items;
}

void vec_sort(void *items, size_t count, size_t item_bytes,
              int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, item_bytes, compare);
}

void vec_release(void *vec)
{
    memory_cleanup(vec); /* `items` comes first. */
    memset(vec, 0, sizeof(VEC(char)));
}
