/* key_sort.h: sorts and searches arrays of structs whose first member is a uint64_t key. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Stable, and several times faster than qsort(). */
void key_sort(void *items, size_t count, size_t item_bytes);
/* How many of the sorted items have a key that is at most `key`. */
size_t key_count_up_to(const void *items, size_t count, size_t item_bytes, uint64_t key);
/* How many have a smaller key: the index of the first that has not. */
size_t key_count_below(const void *items, size_t count, size_t item_bytes, uint64_t key);

#define VEC_SORT_BY_KEY(vec) key_sort((vec)->items, (vec)->count, sizeof *(vec)->items)
#define VEC_COUNT_UP_TO(vec, key) \
    key_count_up_to((vec)->items, (vec)->count, sizeof *(vec)->items, key)
#define VEC_COUNT_BELOW(vec, key) \
    key_count_below((vec)->items, (vec)->count, sizeof *(vec)->items, key)
