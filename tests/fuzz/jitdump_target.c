/* jitdump_target.c: a jitdump file, read in two pieces as if it were still being written. */
#include "jit_lookup.h"
#include "mutation.h"
#include "symbols/jitdump.h"

static void run(struct bytes input)
{
    struct jit_totals totals = {0};
    CLEANUP(jit_index_release) struct jit_index index = {.totals = &totals};
    CLEANUP(jitdump_release) struct jitdump dump = {0};
    struct jitdump_times times = {.now_ns = FUZZ_NOW_NS, .now_tsc = FUZZ_NOW_NS, .ns_per_tick = 1};
    uint64_t used_bytes = 0;
    struct bytes half = {input.data, input.size_bytes / 2};
    if (fuzz_accepts(jitdump_parse(&dump, half, false, &times, &index, &used_bytes)) &&
        used_bytes <= input.size_bytes) {
        struct bytes rest = {input.data + used_bytes, input.size_bytes - used_bytes};
        fuzz_accepts(jitdump_parse(&dump, rest, true, &times, &index, &used_bytes));
    }
    jit_look_up(&index);
}

static bool mutate(struct mutation *mutation)
{
    return random_below(&mutation->random, 3) && mutation_overwrite_anywhere(mutation);
}

const struct fuzz_target jitdump_target = {"jitdump", run, mutate};
