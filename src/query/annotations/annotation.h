/* annotation.h: what keys see of a task, frame, marker, counter value, metadata row or relation. */
#pragma once

#include "profile/profile.h"
#include "query/report.h"

struct task_types;

/* What a kind of annotation has, and what a key needs. */
enum facet {
    FACET_PROCESS = 1 << 0,
    FACET_THREAD = 1 << 1,
    FACET_DOMAIN = 1 << 2,
    FACET_TASK = 1 << 3,     /* It is a task, or belongs to one. */
    FACET_INSTANCE = 1 << 4, /* It is a task. */
    FACET_TRACK = 1 << 5,
    FACET_FRAME = 1 << 6, /* It is a frame, or falls in one. */
    FACET_REGION = 1 << 7,
    FACET_METADATA = 1 << 8,
    FACET_MARKER = 1 << 9,
    FACET_COUNTER = 1 << 10,
};

struct annotation {
    /* Its time since the target started, its thread and its fiber. A frame has some thread of its
     * process. */
    struct sample_row where;
    uint64_t id; /* From annotation_id(), or 0. */
    uint32_t name, domain, group;
    uint32_t track;
    /* Of the task that it is or belongs to. It has parents only if the scan looked for them. */
    uint32_t lineage;
    const struct task_types *types;
    const struct frame_row *frame; /* If it is one. */
};

static inline uint64_t annotation_id_base(const struct profile *profile,
                                          const struct profile_part *part)
{
    const uint64_t ids_per_part = 1000000000000;
    size_t part_count = 0;
    return (uint64_t)(part - profile_parts(profile, &part_count)) * ids_per_part;
}

/* Makes a part's instance id unique in the profile. Those of the first part stay as they are. */
static inline uint64_t annotation_id(const struct profile *profile, const struct profile_part *part,
                                     uint64_t id)
{
    return id ? id + annotation_id_base(profile, part) : 0;
}

static inline const char *annotation_text(const struct profile *profile, uint32_t string)
{
    return ((const struct string_row *)profile_rows(profile, TABLE_STRINGS))[string].text;
}

/* For what always has a name, unless the program passed a null handle. */
static inline const char *annotation_name(const struct profile *profile, uint32_t string)
{
    return string ? annotation_text(profile, string) : "[unnamed]";
}

/* These two are empty for 0. */
static inline struct cell annotation_text_cell(const struct profile *profile, uint32_t string)
{
    return string ? cell_text(annotation_text(profile, string)) : (struct cell){0};
}

static inline struct cell annotation_id_cell(uint64_t id)
{
    return id ? cell_integer((int64_t)id) : (struct cell){0};
}

static inline uint64_t task_self_ns(const struct task_row *task)
{
    return task->duration_ns - MIN(task->nested_ns, task->duration_ns);
}

/* False unless the task named its parent, which makes that a relation. */
static inline bool task_parent_relation(const struct task_row *task, struct relation_row *out)
{
    *out = (struct relation_row){task->start_ns, task->id, task->parent, RELATION_IS_CHILD_OF};
    return task->flags & TASK_NAMED_PARENT;
}

static inline const char *annotation_scope_name(uint32_t scope)
{
    static const char *const names[] = {
        [SCOPE_UNKNOWN] = "unknown",
        [SCOPE_GLOBAL] = "global",
        [SCOPE_PROCESS] = "process",
        [SCOPE_THREAD] = "thread",
        [SCOPE_TASK] = "task",
        [SCOPE_MARKER] = "marker",
        [SCOPE_TRACK] = "track",
        [SCOPE_COUNTER] = "counter",
        [SCOPE_SYNC_OBJECT] = "sync object",
    };
    return names[scope < COUNT_OF(names) ? scope : SCOPE_UNKNOWN];
}

/* As ITT spells it. */
static inline const char *annotation_relation_name(uint32_t kind)
{
    static const char *const names[] = {
        [RELATION_IS_UNKNOWN] = "is_unknown",
        [RELATION_IS_DEPENDENT_ON] = "is_dependent_on",
        [RELATION_IS_SIBLING_OF] = "is_sibling_of",
        [RELATION_IS_PARENT_OF] = "is_parent_of",
        [RELATION_IS_CONTINUATION_OF] = "is_continuation_of",
        [RELATION_IS_CHILD_OF] = "is_child_of",
        [RELATION_IS_CONTINUED_BY] = "is_continued_by",
        [RELATION_IS_PREDECESSOR_TO] = "is_predecessor_to",
    };
    return names[kind < COUNT_OF(names) ? kind : RELATION_IS_UNKNOWN];
}
