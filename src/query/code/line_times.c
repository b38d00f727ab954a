/* line_times.c: see line_times.h. */
#include "query/code/line_times.h"

#include <stdlib.h>

#include "base/interner.h"
#include "base/memory.h"
#include "query/trees/call_tree.h"

/* What tells frames apart. A frame outside the subject has no line. */
struct label {
    uint32_t line_id, name, is_inlined;
};

struct tally {
    struct line_times *times;
    struct arena *arena;
    struct interner labels, names;
    struct call_tree tree;
    uint32_t *groups; /* By node. */
};

static void tally_release(struct tally *tally)
{
    interner_release(&tally->labels);
    interner_release(&tally->names);
    call_tree_release(&tally->tree);
    free(tally->groups);
}

/* Of the files with one path, the one with the best text stands for all. */
static uint32_t *unify_files(const struct profile *profile, struct arena *arena)
{
    const struct file_row *files = profile_rows(profile, TABLE_FILES);
    const struct source_row *sources = profile_rows(profile, TABLE_SOURCES);
    size_t count = profile_count(profile, TABLE_FILES);
    uint32_t *unified = ARENA_ARRAY(arena, uint32_t, count + 1);
    CLEANUP(memory_cleanup) uint32_t *best = memory_alloc(count + 1, sizeof *best);
    CLEANUP(interner_release) struct interner paths = {0};
    for (size_t id = 1; id <= count; id++) {
        uint32_t path = unified[id] = interner_add_string(&paths, files[id].path);
        if (!best[path] || sources[id].state > sources[best[path]].state)
            best[path] = id;
    }
    for (size_t id = 1; id <= count; id++)
        unified[id] = best[unified[id]];
    return unified;
}

static uint32_t add_line(struct line_times *times, const struct frame *frame)
{
    uint32_t file = times->files[frame->file];
    uint32_t id = id_map_intern(&times->line_ids, id_map_pair(file, frame->line));
    if (id > times->lines.count)
        VEC_PUSH(
            &times->lines,
            (struct line_time){.file = file, .line = frame->line, .function = frame->function});
    if (function_set_has(&times->subject->set, frame)) {
        times->lines.items[id - 1].is_own = true;
        times->lines.items[id - 1].function = frame->function;
    }
    return id;
}

static uint32_t label_frame(void *context, const struct frame *frame)
{
    struct tally *tally = context;
    const struct subject *subject = tally->times->subject;
    const char *name = frame_function_name(subject->selection.profile, frame, tally->arena);
    struct label label = {
        .line_id = subject_has_frame(subject, frame) ? add_line(tally->times, frame) : 0,
        .name = interner_add_string(&tally->names, name),
        .is_inlined = frame->host != 0,
    };
    return interner_add(&tally->labels, &label, sizeof label);
}

static struct label label_of(const struct tally *tally, uint32_t node)
{
    uint32_t id = tally->tree.nodes.items[node].label;
    return id ? *(const struct label *)interner_key(&tally->labels, id) : (struct label){0};
}

static void add_line_times(struct tally *tally)
{
    struct line_times *times = tally->times;
    size_t count = tally->tree.nodes.count;
    for (size_t node = 1; node < count; node++)
        tally->groups[node] = label_of(tally, node).line_id;
    CLEANUP(memory_cleanup)
    uint64_t *totals_ns = call_tree_count_once(&tally->tree, tally->groups, times->lines.count);
    for (size_t node = 1; node < count; node++) {
        if (!tally->groups[node])
            continue;
        struct line_time *line = &times->lines.items[tally->groups[node] - 1];
        line->self_ns += tally->tree.nodes.items[node].self_ns;
        line->total_ns += totals_ns[node];
    }
}

/* A sample heats the innermost of the subject's lines in its stack. */
static void add_heat(struct tally *tally)
{
    struct line_times *times = tally->times;
    size_t count = tally->tree.nodes.count;
    for (size_t node = 1; node < count; node++)
        tally->groups[node] = label_of(tally, node).line_id != 0;
    CLEANUP(memory_cleanup)
    uint64_t *heats_ns = call_tree_count_once(&tally->tree, tally->groups, 1);
    for (size_t node = 1; node < count; node++) {
        if (!tally->groups[node])
            continue;
        times->lines.items[label_of(tally, node).line_id - 1].heat_ns += heats_ns[node];
        times->total_ns += heats_ns[node];
    }
}

static int compare_callees(const void *left, const void *right)
{
    const struct line_callee *a = left, *b = right;
    return a->total_ns != b->total_ns ? COMPARE(b->total_ns, a->total_ns)
                                      : strcmp(a->name, b->name);
}

static void add_callees(struct tally *tally)
{
    const struct call_node *nodes = tally->tree.nodes.items;
    struct line_time *lines = tally->times->lines.items;
    size_t count = tally->tree.nodes.count;
    CLEANUP(id_map_release) struct id_map calls = {0};
    for (size_t node = 1; node < count; node++) {
        uint32_t line_id = label_of(tally, nodes[node].parent).line_id;
        uint64_t key = id_map_pair(line_id, label_of(tally, node).name);
        tally->groups[node] = line_id ? id_map_intern(&calls, key) : 0;
    }
    CLEANUP(memory_cleanup)
    uint64_t *totals_ns = call_tree_count_once(&tally->tree, tally->groups, calls.count);
    /* By call: its position among its line's callees, plus one. */
    CLEANUP(memory_cleanup) size_t *positions = memory_alloc(calls.count + 1, sizeof *positions);
    for (size_t node = 1; node < count; node++) {
        if (!tally->groups[node])
            continue;
        struct line_time *line = &lines[label_of(tally, nodes[node].parent).line_id - 1];
        size_t *position = &positions[tally->groups[node]];
        if (!*position) {
            struct label label = label_of(tally, node);
            const char *name =
                arena_copy_string(tally->arena, interner_key(&tally->names, label.name));
            VEC_PUSH(&line->callees, (struct line_callee){name, 0, label.is_inlined});
            *position = line->callees.count;
        }
        line->callees.items[*position - 1].total_ns += totals_ns[node];
    }
    VEC_EACH(line, &tally->times->lines)
        VEC_SORT(&line->callees, compare_callees);
}

void line_times_measure(const struct subject *subject, struct arena *arena, struct line_times *out)
{
    out->subject = subject;
    out->files = unify_files(subject->selection.profile, arena);
    CLEANUP(tally_release) struct tally tally = {.times = out, .arena = arena};
    call_tree_build(&subject->selection, (struct call_labeller){label_frame, &tally, false},
                    &tally.tree);
    tally.groups = memory_alloc(tally.tree.nodes.count, sizeof *tally.groups);
    add_line_times(&tally);
    add_heat(&tally);
    add_callees(&tally);
}

void line_times_release(struct line_times *times)
{
    VEC_EACH(line, &times->lines)
        vec_release(&line->callees);
    vec_release(&times->lines);
    id_map_release(&times->line_ids);
}

struct line_time *line_times_find(const struct line_times *times, uint32_t file, uint32_t line)
{
    uint32_t id = id_map_get(&times->line_ids, id_map_pair(times->files[file], line));
    return id ? &times->lines.items[id - 1] : NULL;
}
