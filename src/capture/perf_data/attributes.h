/* attributes.h: the events that a file describes, and which of them wrote a record. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/id_map.h"
#include "capture/perf/perf_decoder.h"

struct perf_attribute {
    struct perf_layout layout;
    const char *name;
    uint64_t period;       /* 0 where it varies. */
    uint64_t frequency_hz; /* 0 where it is not known. */
    bool counts_ns, is_precise, is_inherited, samples_kernel;
    bool only_tracks;     /* It is there for the records of threads and mappings. */
    bool has_user_chains; /* From frame pointers. */
    uint32_t chain_limit; /* The kernel cuts a chain at this many frames. */
    uint32_t number;      /* In the stream. 0 until it is declared. */
};

/* A zeroed one is empty. */
struct perf_attributes {
    VEC(struct perf_attribute) all;
    struct id_map positions_by_id; /* Counting from 1. */
    struct arena arena;
    bool is_foreign;
};

void perf_attributes_release(struct perf_attributes *attributes);

/* `stored` is a perf_event_attr of any version, and `ids` are those of its instances. */
struct error *perf_attributes_add(struct perf_attributes *attributes, struct perf_cursor stored,
                                  struct perf_cursor ids);
/* Replaces the name that its numbers gave it. Accepts NULL for the attribute. */
void perf_attributes_rename(struct perf_attributes *attributes, struct perf_attribute *attribute,
                            const char *name);
/* Says that the machine was no x86. */
void perf_attributes_set_foreign(struct perf_attributes *attributes);

/* These give NULL if there is none, and a pointer that is valid until the next is added. */
struct perf_attribute *perf_attributes_by_id(const struct perf_attributes *attributes, uint64_t id);
struct perf_attribute *perf_attributes_of_record(const struct perf_attributes *attributes,
                                                 struct bytes record);
