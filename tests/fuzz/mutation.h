/* mutation.h: the steps from which targets make their own mutators. */
#pragma once

#include "fuzz.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size_bytes, size_t capacity_bytes);

/* 0 if `count` is. */
uint64_t random_below(uint64_t *random, uint64_t count);
/* One of the words, which have bars between them. */
void random_word(uint64_t *random, const char *words, struct text *out);
/* Near `old`, small, or at the edge of some width. */
uint64_t random_number(uint64_t *random, uint64_t old);

/* Changes a few bytes of that part of the input, and moves none: offsets and sizes stay right.
 * False if the part is empty. */
bool mutation_overwrite(struct mutation *mutation, size_t start, size_t size_bytes);
bool mutation_overwrite_anywhere(struct mutation *mutation);
/* The same in a section of an ELF or PE file whose name has one of these words, between bars. For a
 * word that no name has, such as "headers", the change may be anywhere. */
bool mutation_overwrite_section(struct mutation *mutation, const char *words);
/* False if the input has no room for it. */
bool mutation_insert(struct mutation *mutation, size_t position, const struct text *added);
bool mutation_replace(struct mutation *mutation, const struct text *contents);
