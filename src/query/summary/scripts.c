/* scripts.c: notices a program whose own functions are those of a script, and not of its runtime.
 */
#include <string.h>

#include "base/memory.h"
#include "query/summary/state.h"

enum {
    IN_PYTHON = 1 << 0,
    IN_JIT_CODE = 1 << 1,
};

static const double noticeable_percent = 20;

/* By address. NULL if none has a mark. The caller frees it. */
static uint8_t *mark_addresses(const struct profile *profile)
{
    const struct function_row *functions = profile_rows(profile, TABLE_FUNCTIONS);
    const struct module_row *modules = profile_rows(profile, TABLE_MODULES);
    size_t count = profile_count(profile, TABLE_ADDRESSES);
    CLEANUP(memory_cleanup) uint8_t *marks = memory_alloc(count + 1, 1);
    bool has_any = false;
    for (uint32_t id = 1; id <= count; id++) {
        struct frame frame = frame_at(profile, (struct site){.address = id}, false);
        const struct function_row *function = &functions[frame.function];
        if (!frame.function || function->flags & FUNCTION_UNNAMED)
            continue;
        if (modules[frame.module].kind == MODULE_ANONYMOUS)
            marks[id] = IN_JIT_CODE;
        else if (strcmp(function->name, "_PyEval_EvalFrameDefault") == 0)
            marks[id] = IN_PYTHON;
        has_any |= marks[id];
    }
    return has_any ? TAKE(marks) : NULL;
}

void summary_measure_scripts(struct summary *summary)
{
    const struct profile *profile = profile_as_recorded(summary->profile);
    CLEANUP(memory_cleanup) uint8_t *by_address = mark_addresses(profile);
    if (!by_address)
        return;
    const struct stack_row *stacks = profile_rows(profile, TABLE_STACKS);
    size_t count = profile_count(profile, TABLE_STACKS);
    CLEANUP(memory_cleanup) uint8_t *by_stack = memory_alloc(count + 1, 1);
    for (size_t id = 1; id <= count; id++)
        by_stack[id] = by_stack[stacks[id].parent] | by_address[stacks[id].address];

    VEC_EACH(bundle, &summary->selection.bundles) {
        summary->jit_ns += by_stack[bundle->stack] & IN_JIT_CODE ? bundle->time_ns : 0;
        summary->python_ns += by_stack[bundle->stack] == IN_PYTHON ? bundle->time_ns : 0;
    }
}

void summary_judge_scripts(struct summary *summary)
{
    uint64_t whole_ns = summary->selection.time_ns;
    summary->has_scripts = report_percent(summary->jit_ns, whole_ns) >= noticeable_percent;
    if (report_percent(summary->python_ns, whole_ns) >= noticeable_percent)
        report_warn(summary->report,
                    "%.1f%% of the time is under Python's interpreter, which does not name the "
                    "Python functions that it runs; from Python 3.12, 'python -X perf' or "
                    "PYTHONPERFSUPPORT=1 does.",
                    report_percent(summary->python_ns, whole_ns));
}
