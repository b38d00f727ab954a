/* vec.h: growing arrays of any type. A zeroed one is empty; growing moves the items.
 * The macros evaluate `vec` more than once. */
#pragma once

#include <stddef.h>

#define VEC(type)                \
    struct {                     \
        __typeof__(type) *items; \
        size_t count, capacity;  \
    }

#define VEC_RESERVE(vec, wanted)                                                                 \
    ((wanted) > (vec)->capacity ? (void)((vec)->items = vec_grow((vec)->items, &(vec)->capacity, \
                                                                 wanted, sizeof *(vec)->items))  \
                                : (void)0)

/* Appends a value, which may be a compound literal, and gives its address. */
#define VEC_PUSH(vec, ...)                                 \
    ({                                                     \
        __typeof__(*(vec)->items) pushed_ = (__VA_ARGS__); \
        VEC_RESERVE(vec, (vec)->count + 1);                \
        (vec)->items[(vec)->count] = pushed_;              \
        &(vec)->items[(vec)->count++];                     \
    })

/* Appends zeroed items until there are at least `wanted`. */
#define VEC_EXTEND(vec, wanted) \
    ((vec)->items =             \
         vec_extend((vec)->items, &(vec)->count, &(vec)->capacity, wanted, sizeof *(vec)->items))

#define VEC_SORT(vec, compare) vec_sort((vec)->items, (vec)->count, sizeof *(vec)->items, compare)

/* Points `item` at each item in turn. The loop must not grow the array. */
#define VEC_EACH(item, vec) \
    for (__auto_type(item) = (vec)->items; (item) && (item) < (vec)->items + (vec)->count; (item)++)

__attribute__((returns_nonnull)) void *vec_grow(void *items, size_t *capacity, size_t wanted,
                                                size_t item_bytes);
void *vec_extend(void *items, size_t *count, size_t *capacity, size_t wanted, size_t item_bytes);
/* As qsort(), but equal items keep their order, so that every system gives the same report. */
void vec_sort(void *items, size_t count, size_t item_bytes,
              int (*compare)(const void *, const void *));
/* Takes the address of any VEC, so it also serves CLEANUP. */
void vec_release(void *vec);
