#include "mutation.h"

#include "base/hash.h"
#include "object/object_file.h"

enum {
    WINDOW_BYTES = 24,
    /* Much of a binary is padding, so a place that holds a zero is drawn again, this often. */
    DRAW_COUNT = 4
};

uint64_t random_below(uint64_t *random, uint64_t count)
{
    *random = hash_u64(*random + 1);
    return count ? *random % count : 0;
}

void random_word(uint64_t *random, const char *words, struct text *out)
{
    size_t count = 1;
    for (const char *at = words; *at; at++)
        count += *at == '|';
    for (size_t skipped = random_below(random, count); skipped > 0; skipped--)
        words = strchr(words, '|') + 1;
    text_append(out, words, strcspn(words, "|"));
}

uint64_t random_number(uint64_t *random, uint64_t old)
{
    static const uint64_t edges[] = {0, 1 << 8, 1 << 16, 1U << 31, 1ULL << 32, 1ULL << 63};
    switch (random_below(random, 5)) {
    case 0:
        return old + random_below(random, 9) - 4;
    case 1:
        return old ^ (UINT64_C(1) << random_below(random, 12));
    case 2:
        return old ^ (UINT64_C(1) << random_below(random, 64));
    case 3:
        return edges[random_below(random, COUNT_OF(edges))] - random_below(random, 3);
    default:
        return random_below(random, 8);
    }
}

bool mutation_overwrite(struct mutation *mutation, size_t start, size_t size_bytes)
{
    if (!size_bytes)
        return false;
    uint64_t *random = &mutation->random;
    uint8_t *part = mutation->data + start;
    size_t at = random_below(random, size_bytes);
    for (int i = 0; i < DRAW_COUNT && !part[at]; i++)
        at = random_below(random, size_bytes);
    if (random_below(random, 2)) {
        size_t window_bytes = 1 + random_below(random, MIN(size_bytes - at, (size_t)WINDOW_BYTES));
        LLVMFuzzerMutate(part + at, window_bytes, window_bytes);
        return true;
    }
    uint64_t number = 0;
    size_t width_bytes = (size_t)1 << random_below(random, 4);
    at -= at % width_bytes;
    width_bytes = MIN(width_bytes, size_bytes - at);
    memcpy(&number, part + at, width_bytes);
    number = random_number(random, number);
    memcpy(part + at, &number, width_bytes);
    return true;
}

bool mutation_overwrite_anywhere(struct mutation *mutation)
{
    return mutation_overwrite(mutation, 0, mutation->size_bytes);
}

bool mutation_overwrite_section(struct mutation *mutation, const char *words)
{
    CLEANUP(object_file_cleanup) struct object_file *object = NULL;
    struct bytes input = {mutation->data, mutation->size_bytes};
    if (!fuzz_accepts(object_file_open_image("input", input, &object)))
        return false;
    CLEANUP(text_release) struct text word = {0};
    random_word(&mutation->random, words, &word);
    size_t count = 0;
    const struct object_section *sections = object_file_sections(object, &count);
    for (size_t i = 0, first = random_below(&mutation->random, count); i < count; i++) {
        const struct object_section *section = &sections[(first + i) % count];
        if (section->stored.size_bytes && strstr(section->name, text_string(&word)))
            return mutation_overwrite(
                mutation, (size_t)(section->stored.data - object_file_image(object).data),
                section->stored.size_bytes);
    }
    return mutation_overwrite_anywhere(mutation);
}

bool mutation_insert(struct mutation *mutation, size_t position, const struct text *added)
{
    if (added->length > mutation->capacity_bytes - mutation->size_bytes)
        return false;
    uint8_t *at = mutation->data + position;
    memmove(at + added->length, at, mutation->size_bytes - position);
    memcpy(at, text_string(added), added->length);
    mutation->size_bytes += added->length;
    return true;
}

bool mutation_replace(struct mutation *mutation, const struct text *contents)
{
    if (contents->length > mutation->capacity_bytes)
        return false;
    mutation->size_bytes = 0;
    return mutation_insert(mutation, 0, contents);
}
