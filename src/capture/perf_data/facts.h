/* facts.h: what a file says of the machine and the binaries that it was recorded with. */
#pragma once

#include "base/interner.h"
#include "capture/perf_data/attributes.h"

#define PERF_KERNEL_NAME "[kernel.kallsyms]"

/* The kernel's own code, or one of its modules. */
struct perf_kernel_map {
    uint64_t start_vaddr, size_bytes;
    const char *path;
};

struct perf_build {
    struct bytes id; /* Empty if the file gives none. */
    bool is_one_of_several;
};

/* A text that the file does not give is "". In a pipe, facts arrive among the records. */
struct perf_facts {
    const char *host, *release, *architecture, *cpu_model, *command;
    uint32_t cpu_count;
    uint64_t written_ns; /* A wall time by which the recording was over; UINT64_MAX for a pipe. */

    /* One symbol of the kernel, whose address tells one boot from another. 0 if it was hidden. */
    const char *anchor_name;
    uint64_t anchor_vaddr, kernel_end_vaddr;
    VEC(struct perf_kernel_map) kernel_modules;

    struct interner built_paths;
    VEC(struct perf_build) builds; /* In the same order. */
    struct arena arena;
};

void perf_facts_init(struct perf_facts *facts);
void perf_facts_release(struct perf_facts *facts);

/* Features are the optional sections of a header, each with a number. */
void perf_facts_read_feature(struct perf_facts *facts, struct perf_attributes *attributes,
                             uint64_t feature, struct perf_cursor in);
/* Reads any number of build id records. */
void perf_facts_read_builds(struct perf_facts *facts, struct perf_cursor in);
void perf_facts_add_kernel_map(struct perf_facts *facts, const struct capture_map *map);

struct perf_build perf_facts_build(const struct perf_facts *facts, const char *path);
