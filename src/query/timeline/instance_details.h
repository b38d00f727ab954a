/* instance_details.h: all that is known of one task, frame or marker. */
#pragma once

#include "query/timeline/timeline.h"

enum {
    INSTANCE_LIST_LIMIT = 100
};

struct instance_place {
    uint64_t id;
    const char *kind; /* NULL, as is all below, if no instance began with that id. */
    const char *name;
    uint32_t domain;
    struct cell thread;
    uint64_t start_ns, end_ns;
    uint32_t track, lane; /* The track is 0 where it is not drawn. */
};

struct instance_value {
    const char *key;
    struct cell value;
};

struct instance_relation {
    const char *name;
    bool is_head;
    struct instance_place other;
};

struct instance_details {
    struct instance_place place, parent; /* The parent's id is 0 if there is none. */
    struct cell self, group;
    bool is_unended;
    VEC(struct instance_value) metadata;     /* The final value of each key, up to the limit. */
    VEC(struct instance_relation) relations; /* Up to the limit. */
    uint64_t relation_count;
    /* With its time range, they keep its samples. Empty if it has none. */
    VEC(const char *) filters;
    struct arena arena;
};

/* Fails with ERROR_NOT_FOUND. Release `out` also after a failure. */
struct error *instance_details_find(const struct timeline *timeline, uint64_t id,
                                    struct instance_details *out);
void instance_details_release(struct instance_details *details);
