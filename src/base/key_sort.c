#include "base/key_sort.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/bisect.h"
#include "base/memory.h"

enum {
    DIGIT_BITS = 9,
    DIGIT_COUNT = 1 << DIGIT_BITS,
};

static uint64_t key_of(const void *items, size_t index, size_t item_bytes)
{
    return *(const uint64_t *)((const char *)items + index * item_bytes);
}

__attribute__((always_inline)) static inline void
move_by_digit(const char *from, char *to, size_t count, size_t item_bytes, unsigned shift)
{
    size_t places[DIGIT_COUNT + 1] = {0};
    for (size_t i = 0; i < count; i++)
        places[(key_of(from, i, item_bytes) >> shift) % DIGIT_COUNT + 1]++;
    for (size_t digit = 1; digit < DIGIT_COUNT; digit++)
        places[digit] += places[digit - 1];
    for (size_t i = 0; i < count; i++) {
        size_t place = places[(key_of(from, i, item_bytes) >> shift) % DIGIT_COUNT]++;
        memcpy(to + place * item_bytes, from + i * item_bytes, item_bytes);
    }
}

/* With a constant size, an item moves without a call. */
static void sort_by_digit(const char *from, char *to, size_t count, size_t item_bytes,
                          unsigned shift)
{
    if (item_bytes == sizeof(uint64_t))
        move_by_digit(from, to, count, sizeof(uint64_t), shift);
    else if (item_bytes == 2 * sizeof(uint64_t))
        move_by_digit(from, to, count, 2 * sizeof(uint64_t), shift);
    else if (item_bytes == 3 * sizeof(uint64_t))
        move_by_digit(from, to, count, 3 * sizeof(uint64_t), shift);
    else if (item_bytes == 4 * sizeof(uint64_t))
        move_by_digit(from, to, count, 4 * sizeof(uint64_t), shift);
    else
        move_by_digit(from, to, count, item_bytes, shift);
}

void key_sort(void *items, size_t count, size_t item_bytes)
{
    uint64_t varying_bits = 0;
    bool is_sorted = true;
    for (size_t i = 1; i < count; i++) {
        uint64_t before = key_of(items, i - 1, item_bytes), key = key_of(items, i, item_bytes);
        varying_bits |= before ^ key;
        is_sorted &= before <= key;
    }
    if (is_sorted)
        return;

    char *spare = memory_resize(NULL, count, item_bytes), *from = items, *to = spare;
    while (varying_bits) {
        unsigned shift = (unsigned)__builtin_ctzll(varying_bits);
        varying_bits &= ~((uint64_t)(DIGIT_COUNT - 1) << shift);
        sort_by_digit(from, to, count, item_bytes, shift);
        char *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != items)
        memcpy(items, from, count * item_bytes);
    free(spare);
}

size_t key_count_up_to(const void *items, size_t count, size_t item_bytes, uint64_t key)
{
    return BISECT(i, count, key_of(items, i, item_bytes) <= key);
}

size_t key_count_below(const void *items, size_t count, size_t item_bytes, uint64_t key)
{
    return key ? key_count_up_to(items, count, item_bytes, key - 1) : 0;
}
