/* perf_map_target.c: a perf map, read in two pieces as if it were still being written. */
#include "jit_lookup.h"
#include "symbols/perf_map.h"

static void run(struct bytes input)
{
    struct jit_totals totals = {0};
    CLEANUP(jit_index_release) struct jit_index index = {.totals = &totals};
    uint64_t malformed_count = 0;
    struct bytes half = {input.data, input.size_bytes / 2};
    size_t used_bytes = perf_map_parse(half, false, 0, &index, &malformed_count);
    struct bytes rest = {input.data + used_bytes, input.size_bytes - used_bytes};
    perf_map_parse(rest, true, FUZZ_NOW_NS / 2, &index, &malformed_count);
    jit_look_up(&index);
}

const struct fuzz_target perf_map_target = {"perf_map", run, NULL};
