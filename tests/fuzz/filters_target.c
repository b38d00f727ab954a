/* filters_target.c: filters, regular expressions, keys and the other options of a report.
 * The input is a byte that chooses the result, and a question. */
#include "base/memory.h"
#include "mutation.h"
#include "question.h"

static void run(struct bytes input)
{
    if (!input.size_bytes)
        return;
    CLEANUP(memory_cleanup)
    char *question = fuzz_string((struct bytes){input.data + 1, input.size_bytes - 1});
    question_ask(question_sound_profile(input.data[0]), question);
}

static bool mutate(struct mutation *mutation)
{
    uint64_t *random = &mutation->random;
    CLEANUP(text_release) struct text text = {0};
    switch (random_below(random, 6)) {
    case 0:
        text_append_char(&text, (char)random_below(random, UINT8_MAX));
        question_make_report(random, &text);
        return mutation_replace(mutation, &text);
    case 1:
        question_add_option(random, &text);
        return mutation_insert(mutation, mutation->size_bytes, &text);
    case 2:
        random_word(random, "(|)|()|(.*)|*|%2B|?|%7C|{9}|{2,}|{,30}|[^a]|\\1|\\b|^|$|::|<|>",
                    &text);
        return mutation_insert(mutation, random_below(random, mutation->size_bytes + 1), &text);
    default:
        return false;
    }
}

const struct fuzz_target filters_target = {"filters", run, mutate};
