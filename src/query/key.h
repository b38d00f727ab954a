/* key.h: what samples and annotations can be grouped and filtered by.
 *
 * A key reduces a frame or a sample to a raw value, cheaply, and says how each raw value is shown.
 * Raw values that are shown alike are one group. */
#pragma once

#include "base/interner.h"
#include "profile/frame.h"
#include "query/annotations/annotation.h"
#include "query/report.h"

struct key_use;
struct query;

struct spellings {
    VEC(const char *) texts;
    /* Spellings that hold more than is shown would surprise under a regular expression. */
    bool is_for_equality;
};

enum key_flag {
    KEY_COARSE = 1 << 0,    /* Many functions share a value, so a tree joins equal neighbours. */
    KEY_POSITION = 1 << 1,  /* Tells where a call is made, not what is called. */
    KEY_PREFIX = 1 << 2,    /* The name is followed by an argument, as in meta.NAME. */
    KEY_OF_EVENTS = 1 << 3, /* Whoever uses it asks about other events than CPU time. */
    /* Tasks that agree in type, thread, fiber, track, group and the lineage of their parents have
     * one value. */
    KEY_SAME_FOR_LIKE_TASKS = 1 << 4,
};

struct key {
    struct column column; /* Its id is the key's name. */
    unsigned flags;
    const char *needs; /* Another key, without which this one's values are ambiguous, or NULL. */

    /* What an annotation must have for this key to mean something, or 0 if none has it. */
    enum facet facet;

    /* Optional. The first sets use->state, in use->arena; the second is called if it was set. */
    struct error *(*prepare)(struct key_use *use);
    void (*release)(struct key_use *use);
    /* At most one of these two. The sample's time is that since the target started. */
    uint64_t (*of_frame)(const struct key_use *use, const struct frame *frame);
    uint64_t (*of_sample)(const struct key_use *use, const struct sample_row *sample);
    /* The columns that of_sample() reads. To name them also promises that several threads may call
     * it at once. A key that names none works too, but several times slower. */
    column_set sample_columns;
    /* Where this is NULL, of_sample() is asked about the annotation's place. */
    uint64_t (*of_annotation)(const struct key_use *use, const struct annotation *annotation);
    struct cell (*show)(const struct key_use *use, uint64_t raw);
    /* Optional. Adds what a filter may call the value, besides what is shown. */
    void (*spell)(const struct key_use *use, uint64_t raw, struct spellings *out);
    /* Optional. For a value that matched nothing: the filter that was meant, or NULL. */
    const char *(*redirect)(const struct key_use *use, const char *value);
};

/* Each is defined in a NAME_keys.c. */
#define KEYS(X)     \
    X(function)     \
    X(module)       \
    X(file)         \
    X(line)         \
    X(address)      \
    X(thread)       \
    X(process)      \
    X(program)      \
    X(cpu)          \
    X(event)        \
    X(data_address) \
    X(cache_line)   \
    X(level)        \
    X(latency)      \
    X(host)         \
    X(reason)       \
    X(object)       \
    X(concurrency)  \
    X(rank)         \
    X(fiber)        \
    X(task)         \
    X(own_task)     \
    X(instance)     \
    X(kind)         \
    X(domain)       \
    X(group)        \
    X(track)        \
    X(track_group)  \
    X(region)       \
    X(frame)        \
    X(frame_s)      \
    X(hitch)        \
    X(meta)         \
    X(marker)       \
    X(counter)

#define AS_KEY_DECLARATION(name) extern const struct key name##_key;
KEYS(AS_KEY_DECLARATION)

/* Ends with NULL. */
extern const struct key *const keys[];

/* The key that goes by that name, or NULL. */
const struct key *key_find(const char *name, size_t length);

/* A key at work in one query. */
struct key_use {
    const struct key *key;
    const char *name; /* With the argument of a KEY_PREFIX. */
    const struct profile *profile;
    const struct query *query;
    struct report *report; /* For warnings. */
    struct arena *arena;   /* The report's. */
    void *state;
    column_set sample_columns; /* The key's, unless prepare() knows better. */

    struct id_map values_by_raw;
    struct interner values_by_text;
    VEC(struct cell) cells;
};

/* `name` must outlive the use. Fails with ERROR_USAGE and a list of the keys. */
struct error *key_use_start(const struct profile *profile, const struct query *query,
                            const char *name, struct report *report, struct key_use *out);
void key_use_release(struct key_use *use);

static inline uint64_t key_use_annotation(const struct key_use *use, const struct annotation *at)
{
    const struct key *key = use->key;
    return key->of_annotation ? key->of_annotation(use, at) : key->of_sample(use, &at->where);
}

/* Numbers the values as they are shown, from 1. */
uint32_t key_use_value(struct key_use *use, uint64_t raw);
struct cell key_use_cell(const struct key_use *use, uint32_t value);
/* What key->show() gives, as a filter would spell it. */
const char *key_use_text(const struct key_use *use, struct cell cell);
/* The same in another arena, so that several threads can read one use. */
const char *key_spell_cell(struct cell cell, struct arena *arena);
