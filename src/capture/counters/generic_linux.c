#include "capture/counters/generic_linux.h"

#include <linux/perf_event.h>
#include <strings.h>

#define SOFTWARE(id) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id
#define HARDWARE(id) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id
#define CACHE(cache, operation, result)                                                         \
    PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##operation << 8 | \
                            PERF_COUNT_HW_CACHE_RESULT_##result << 16

const struct generic_event generic_events[] = {
    {"cpu-clock", NULL, SOFTWARE(CPU_CLOCK), "CPU time, which is always recorded"},
    {"task-clock", NULL, SOFTWARE(TASK_CLOCK), "CPU time again, in nanoseconds"},
    {"page-faults", "faults", SOFTWARE(PAGE_FAULTS), "Page faults, with their addresses"},
    {"minor-faults", NULL, SOFTWARE(PAGE_FAULTS_MIN), "Those that needed no disk"},
    {"major-faults", NULL, SOFTWARE(PAGE_FAULTS_MAJ), "Those that did"},
    {"context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES), "Times that a thread left a CPU"},
    {"cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS), "Times that it moved to another"},
    {"alignment-faults", NULL, SOFTWARE(ALIGNMENT_FAULTS), "Unaligned accesses that trapped"},
    {"emulation-faults", NULL, SOFTWARE(EMULATION_FAULTS), "Instructions that the kernel emulated"},
    {"cycles", "cpu-cycles", HARDWARE(CPU_CYCLES), "Cycles in which the core ran"},
    {"instructions", NULL, HARDWARE(INSTRUCTIONS), "Retired instructions"},
    {"ref-cycles", NULL, HARDWARE(REF_CPU_CYCLES), "Cycles at the nominal frequency"},
    {"bus-cycles", NULL, HARDWARE(BUS_CYCLES), "Cycles of the bus clock"},
    {"branches", "branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS), "Retired branches"},
    {"branch-misses", NULL, HARDWARE(BRANCH_MISSES), "Mispredicted branches"},
    {"cache-references", NULL, HARDWARE(CACHE_REFERENCES), "Accesses to the last cache, mostly"},
    {"cache-misses", NULL, HARDWARE(CACHE_MISSES), "Those that missed it"},
    {"stalled-cycles-frontend", "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND),
     "Cycles in which nothing was issued"},
    {"stalled-cycles-backend", "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND),
     "Cycles in which nothing was executed"},
    {"L1-dcache-loads", NULL, CACHE(L1D, READ, ACCESS), "Loads from the first data cache"},
    {"L1-dcache-load-misses", NULL, CACHE(L1D, READ, MISS), "Those that missed it"},
    {"L1-dcache-stores", NULL, CACHE(L1D, WRITE, ACCESS), "Stores to it"},
    {"L1-dcache-store-misses", NULL, CACHE(L1D, WRITE, MISS), "Those that missed it"},
    {"L1-dcache-prefetches", NULL, CACHE(L1D, PREFETCH, ACCESS), "Prefetches into it"},
    {"L1-icache-loads", NULL, CACHE(L1I, READ, ACCESS), "Fetches from the instruction cache"},
    {"L1-icache-load-misses", NULL, CACHE(L1I, READ, MISS), "Those that missed it"},
    {"LLC-loads", NULL, CACHE(LL, READ, ACCESS), "Loads from the last cache"},
    {"LLC-load-misses", NULL, CACHE(LL, READ, MISS), "Those that missed it"},
    {"LLC-stores", NULL, CACHE(LL, WRITE, ACCESS), "Stores to it"},
    {"LLC-store-misses", NULL, CACHE(LL, WRITE, MISS), "Those that missed it"},
    {"dTLB-loads", NULL, CACHE(DTLB, READ, ACCESS), "Translations for loads"},
    {"dTLB-load-misses", NULL, CACHE(DTLB, READ, MISS), "Those that missed the TLB"},
    {"dTLB-stores", NULL, CACHE(DTLB, WRITE, ACCESS), "Translations for stores"},
    {"dTLB-store-misses", NULL, CACHE(DTLB, WRITE, MISS), "Those that missed the TLB"},
    {"iTLB-loads", NULL, CACHE(ITLB, READ, ACCESS), "Translations for instructions"},
    {"iTLB-load-misses", NULL, CACHE(ITLB, READ, MISS), "Those that missed the TLB"},
    {"branch-loads", NULL, CACHE(BPU, READ, ACCESS), "Look-ups in the branch predictor"},
    {"branch-load-misses", NULL, CACHE(BPU, READ, MISS), "Those that were wrong"},
    {"node-loads", NULL, CACHE(NODE, READ, ACCESS), "Loads from memory"},
    {"node-load-misses", NULL, CACHE(NODE, READ, MISS), "Those from another node's memory"},
    {"node-stores", NULL, CACHE(NODE, WRITE, ACCESS), "Stores to memory"},
    {"node-store-misses", NULL, CACHE(NODE, WRITE, MISS), "Those to another node's memory"},
    {0},
};

const struct generic_event *generic_event_find(const char *name)
{
    for (const struct generic_event *event = generic_events; event->name; event++) {
        if (strcasecmp(event->name, name) == 0 ||
            (event->alias && strcasecmp(event->alias, name) == 0))
            return event;
    }
    return NULL;
}
