#include "record/import/origin.h"

#include "capture/machine.h"

bool origin_is_this_host(const struct perf_facts *facts)
{
    CLEANUP(arena_release) struct arena arena = {0};
    return *facts->host && strcmp(machine_describe(&arena).host, facts->host) == 0;
}

bool origin_is_this_system(const struct perf_facts *facts)
{
    CLEANUP(arena_release) struct arena arena = {0};
    return origin_is_this_host(facts) &&
           strcmp(machine_describe(&arena).system, origin_system(facts, &arena)) == 0;
}

const char *origin_system(const struct perf_facts *facts, struct arena *arena)
{
    return *facts->release ? arena_printf(arena, "Linux %s", facts->release) : "Linux";
}
