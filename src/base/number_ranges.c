#include "base/number_ranges.h"

#include <inttypes.h>
#include <stdlib.h>

static bool read_number(const char **text, uint32_t *out)
{
    char *end = NULL;
    if (**text < '0' || **text > '9')
        return false;
    unsigned long long number = strtoull(*text, &end, 10);
    *text = end;
    *out = (uint32_t)number;
    return number <= UINT32_MAX;
}

bool number_ranges_parse(struct number_ranges *ranges, const char *text)
{
    do {
        struct number_range range;
        if (!read_number(&text, &range.first))
            return false;
        range.last = range.first;
        if (*text == '-' && (++text, !read_number(&text, &range.last) || range.last < range.first))
            return false;
        VEC_PUSH(&ranges->list, range);
    } while (*text++ == ',');
    return text[-1] == '\0';
}

void number_ranges_add(struct number_ranges *ranges, uint32_t number)
{
    size_t count = ranges->list.count;
    if (count && number - ranges->list.items[count - 1].last <= 1)
        ranges->list.items[count - 1].last = number;
    else
        VEC_PUSH(&ranges->list, (struct number_range){number, number});
}

bool number_ranges_hold(const struct number_ranges *ranges, uint32_t number)
{
    VEC_EACH(range, &ranges->list) {
        if (number >= range->first && number <= range->last)
            return true;
    }
    return false;
}

void number_ranges_append(const struct number_ranges *ranges, size_t limit, struct text *out)
{
    for (size_t i = 0; i < MIN(ranges->list.count, limit); i++) {
        struct number_range range = ranges->list.items[i];
        text_printf(out, "%s%" PRIu32, i ? ", " : "", range.first);
        if (range.last > range.first)
            text_printf(out, "-%" PRIu32, range.last);
    }
    text_append_string(out, ranges->list.count > limit ? ", ..." : "");
}

void number_ranges_release(struct number_ranges *ranges)
{
    vec_release(&ranges->list);
}
