/* speller.h: spells C++ types and names from Microsoft's tools as the GNU demangler would, so that
 * a function reads the same on both systems. A short input can stand for endless text, so each
 * speller has a budget. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

/* A zeroed one is ready. What it gives lasts until its arena is released. */
struct speller {
    struct arena arena;
    size_t used_bytes;
    bool is_exhausted; /* Then all texts are empty. */
};

/* The parts of a declaration on each side of the name, as "void (*" and ")(int)". */
struct spelt_type {
    const char *left, *right;
};

enum speller_qualifier {
    SPELLER_CONST = 1,
    SPELLER_VOLATILE = 2,
};

void speller_release(struct speller *speller);
/* Joins any number of texts. */
#define SPELL(speller, ...) speller_join(speller, (const char *const[]){__VA_ARGS__, NULL})
const char *speller_join(struct speller *speller, const char *const *texts);
/* Appends to a list with commas. */
const char *speller_list(struct speller *speller, const char *list, const char *item);

/* As " const". Bits that are no enum speller_qualifier are ignored. */
const char *speller_qualifiers(unsigned qualifiers);
struct spelt_type speller_plain(const char *name);
struct spelt_type speller_qualified(struct speller *speller, struct spelt_type type,
                                    unsigned qualifiers);
/* `mark` is "*", "&" or "&&". `class` is NULL unless it points to a member. */
struct spelt_type speller_pointer(struct speller *speller, struct spelt_type target,
                                  const char *class, const char *mark);
/* `suffix` is a parameter list or an array's bound, with its brackets. */
struct spelt_type speller_suffixed(struct speller *speller, struct spelt_type inner,
                                   const char *suffix);
const char *speller_whole(struct speller *speller, struct spelt_type type);

/* Respells a name that the compiler wrote out, as "`anonymous namespace'::<lambda_1>". */
const char *speller_name(struct speller *speller, const char *name);
