#include "query/diff/line_match.h"

#include <string.h>

#include "base/interner.h"
#include "base/memory.h"

/* Each line as a number, from index 1. Lines that differ only in indentation are equal. */
static uint32_t *number_lines(const struct source_text *text, struct interner *lines)
{
    uint32_t *numbers = memory_alloc(text->line_count + 1, sizeof *numbers);
    for (size_t i = 0; i < text->line_count; i++)
        numbers[i + 1] = interner_add_string(lines, text->lines[i] + strspn(text->lines[i], " \t"));
    return numbers;
}

/* By number: its one line, or 0 if it has none or several. */
static uint32_t *find_unique(const uint32_t *numbers, size_t line_count, size_t number_count)
{
    uint32_t *places = memory_alloc(number_count + 1, sizeof *places);
    for (uint32_t line = 1; line <= line_count; line++)
        places[numbers[line]] = places[numbers[line]] ? UINT32_MAX : line;
    for (size_t number = 1; number <= number_count; number++)
        places[number] = places[number] == UINT32_MAX ? 0 : places[number];
    return places;
}

struct matching {
    const uint32_t *from, *to;
    size_t from_count, to_count;
    uint32_t *matches;
    bool *is_taken; /* By line of `to`. */
};

static bool is_free(const struct matching *matching, size_t from, size_t to)
{
    return from >= 1 && from <= matching->from_count && to >= 1 && to <= matching->to_count &&
           !matching->matches[from] && !matching->is_taken[to];
}

static void match(struct matching *matching, size_t from, size_t to)
{
    matching->matches[from] = (uint32_t)to;
    matching->is_taken[to] = true;
}

static void extend_down(struct matching *matching, bool must_be_equal)
{
    for (size_t line = 1; line <= matching->from_count; line++) {
        size_t next = matching->matches[line - 1] + 1;
        if ((line == 1 || next > 1) && is_free(matching, line, next) &&
            (!must_be_equal || matching->from[line] == matching->to[next]))
            match(matching, line, next);
    }
}

static void extend_up(struct matching *matching)
{
    for (size_t line = matching->from_count; line > 1; line--) {
        size_t before = (size_t)matching->matches[line] - 1;
        if (is_free(matching, line - 1, before) && matching->from[line - 1] == matching->to[before])
            match(matching, line - 1, before);
    }
}

/* After Heckel: lines that occur once in both are the same, wherever they moved, and so are their
 * equal neighbours. */
uint32_t *line_match_find(const struct source_text *from, const struct source_text *to)
{
    CLEANUP(interner_release) struct interner lines = {0};
    CLEANUP(memory_cleanup) uint32_t *from_numbers = number_lines(from, &lines);
    CLEANUP(memory_cleanup) uint32_t *to_numbers = number_lines(to, &lines);
    size_t number_count = interner_count(&lines);
    CLEANUP(memory_cleanup)
    uint32_t *in_from = find_unique(from_numbers, from->line_count, number_count);
    CLEANUP(memory_cleanup) uint32_t *in_to = find_unique(to_numbers, to->line_count, number_count);
    CLEANUP(memory_cleanup) bool *is_taken = memory_alloc(to->line_count + 1, sizeof *is_taken);
    struct matching matching = {from_numbers,
                                to_numbers,
                                from->line_count,
                                to->line_count,
                                memory_alloc(from->line_count + 1, sizeof(uint32_t)),
                                is_taken};
    for (size_t number = 1; number <= number_count; number++) {
        if (in_from[number] && in_to[number])
            match(&matching, in_from[number], in_to[number]);
    }
    extend_down(&matching, true);
    extend_up(&matching);
    extend_down(&matching, false);
    return matching.matches;
}
