/* fuzz.h: what a fuzz target declares, and what all of them share. docs/fuzzing.md says how to run
 * them. Targets run in the folder of the seeds, and can read no file outside it. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"
#include "base/text.h"
#include "base/units.h"

/* An input on its way to becoming another. */
struct mutation {
    uint8_t *data;
    size_t size_bytes, capacity_bytes;
    uint64_t random;
};

struct fuzz_target {
    const char *name;
    void (*run)(struct bytes input);
    /* Optional, for a format that blind changes seldom get into. If it gives false, one is made. */
    bool (*mutate)(struct mutation *mutation);
};

/* Each is defined in its own NAME_target.c. */
#define FUZZ_TARGETS(X) \
    X(result)           \
    X(rings)            \
    X(perf_data)        \
    X(elf)              \
    X(dwarf)            \
    X(pe)               \
    X(pdb)              \
    X(eh_frame)         \
    X(pdata)            \
    X(jitdump)          \
    X(perf_map)         \
    X(kallsyms)         \
    X(demangle)         \
    X(http)             \
    X(filters)          \
    X(class_table)      \
    X(event_list)

#define AS_TARGET_DECLARATION(name) extern const struct fuzz_target name##_target;
FUZZ_TARGETS(AS_TARGET_DECLARATION)

/* What the monotonic clock always shows. */
#define FUZZ_NOW_NS (100 * NS_PER_S)

/* From here on, or no longer, the product sees only the current folder and no other process. */
void fuzz_confine(bool is_confined);

/* The path of a file that holds these bytes until the next call. */
const char *fuzz_file(struct bytes contents);
/* A copy without room to spare, that ends in a NUL. Release it with free(). */
char *fuzz_string(struct bytes input);

/* Takes the error, and says whether there was none. A refusal must have a message. */
bool fuzz_accepts(struct error *error);
/* Counts as a crash if there is an error. */
void fuzz_require(struct error *error);
/* These read all of what a parser gave out, so that ASan checks it. They accept NULL. */
void fuzz_read_string(const char *string);
void fuzz_read_bytes(struct bytes bytes);
