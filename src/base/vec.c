#include "base/vec.h"

#include <stdbool.h>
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

struct sorting {
    char *spare;
    size_t item_bytes;
    int (*compare)(const void *, const void *);
};

static void merge_sort(const struct sorting *sorting, char *items, size_t count)
{
    size_t item_bytes = sorting->item_bytes, left_bytes = count / 2 * item_bytes;
    char *right = items + left_bytes, *end = items + count * item_bytes;
    if (count > 3)
        merge_sort(sorting, items, count / 2);
    if (count > 2)
        merge_sort(sorting, right, count - count / 2);
    if (sorting->compare(right - item_bytes, right) <= 0)
        return;
    char *left = memcpy(sorting->spare, items, left_bytes), *left_end = left + left_bytes;
    for (; left < left_end && right < end; items += item_bytes) {
        char **next = sorting->compare(left, right) <= 0 ? &left : &right;
        memcpy(items, *next, item_bytes);
        *next += item_bytes;
    }
    memcpy(items, left, (size_t)(left_end - left));
}

void vec_sort(void *items, size_t count, size_t item_bytes,
              int (*compare)(const void *, const void *))
{
    if (count < 2)
        return;
    max_align_t small[32];
    bool is_small = count / 2 * item_bytes <= sizeof small;
    CLEANUP(memory_cleanup)
    char *large = is_small ? NULL : memory_resize(NULL, count / 2, item_bytes);
    merge_sort(&(struct sorting){is_small ? (char *)small : large, item_bytes, compare}, items,
               count);
}

void vec_release(void *vec)
{
    memory_cleanup(vec); /* `items` comes first. */
    memset(vec, 0, sizeof(VEC(char)));
}
