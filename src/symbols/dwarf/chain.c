/* chain.c: turns what a survey found into the frames that a user should see. */
#include <stdlib.h>
#include <string.h>

#include "base/key_sort.h"
#include "base/memory.h"
#include "symbols/dwarf/line_table.h"
#include "symbols/dwarf/survey.h"

/* How an instance is shown. */
struct appearance {
    bool is_known;
    uint32_t
        shown; /* The instance itself or, if it is hidden, the nearest around it that is not. */
    bool is_in_intrinsic;
    /* The frame of `shown`. If the instance is hidden, it has the line that led into hiding. */
    struct debug_frame frame;
};

struct chain_builder {
    const struct dwarf_survey *survey;
    struct arena *arena;
    struct debug_build build;
    struct appearance *appearances; /* By instance. */
    struct id_map positions_by_origin;
    VEC(const struct debug_function *) functions;
};

static const struct debug_function *function_of(struct chain_builder *builder,
                                                const struct dwarf_instance *instance)
{
    const struct dwarf_survey *survey = builder->survey;
    uint64_t key = dwarf_place_key(instance->origin);
    uint32_t position = id_map_intern(&builder->positions_by_origin, key);
    if (position <= builder->functions.count)
        return builder->functions.items[position - 1];
    struct debug_function *function =
        dwarf_describer_function(survey->describer, instance->origin, builder->build.is_fortran);
    function->build = builder->build;
    if (key)
        function->code_vaddr =
            survey->instances.items[id_map_get(&survey->hosts_by_origin, key)].start_vaddr;
    return *VEC_PUSH(&builder->functions, function);
}

static bool is_intrinsic(const struct debug_function *function)
{
    return function && function->source && function->source->holds_intrinsics;
}

/* Where the line is not known, the function's own stands in. */
static void set_line(const struct chain_builder *builder, struct debug_frame *frame, uint64_t file,
                     uint32_t line)
{
    frame->source =
        line ? dwarf_line_table_source(builder->survey->unit, file, builder->arena) : NULL;
    frame->line = frame->source ? line : 0;
    if (!frame->source && frame->function && frame->function->line) {
        frame->source = frame->function->source;
        frame->line = frame->function->line;
    }
}

/* gcc splits a function into a head and a rest, and has the head call the rest from the function's
 * first line. In the source there is no such call. */
static bool calls_own_rest(const struct debug_frame *call, const struct debug_function *callee)
{
    const struct debug_function *caller = call->function;
    const char *caller_name = caller->symbol ? caller->symbol : caller->name;
    const char *callee_name = callee->symbol ? callee->symbol : callee->name;
    return callee->build.compiler == DEBUG_COMPILER_GCC && call->line == callee->line &&
           caller->line == callee->line && caller_name && strcmp(caller_name, callee_name) == 0;
}

static const struct appearance *appearance_of(struct chain_builder *builder, uint32_t id)
{
    struct appearance *appearance = &builder->appearances[id];
    if (appearance->is_known || !id)
        return appearance;
    const struct dwarf_instance *instance = &builder->survey->instances.items[id];
    const struct debug_function *function = function_of(builder, instance);
    *appearance = (struct appearance){.is_known = true, .shown = id, .frame.function = function};
    if (!instance->parent)
        return appearance;

    const struct appearance *outer = appearance_of(builder, instance->parent);
    struct debug_frame call = outer->frame;
    if (outer->shown == instance->parent)
        set_line(builder, &call, instance->call_file, instance->call_line);
    appearance->is_in_intrinsic = outer->is_in_intrinsic || is_intrinsic(function);
    if (appearance->is_in_intrinsic || function->is_wrapper ||
        !(function->name || function->symbol)) {
        appearance->shown = outer->shown;
        appearance->frame = call;
    } else if (calls_own_rest(&call, function)) {
        appearance->frame = call;
    } else {
        appearance->frame.caller = arena_copy(builder->arena, &call, sizeof call);
    }
    return appearance;
}

/* Gives `frame` the line that the code at `vaddr` has in the same instance, if it lies in that. */
static bool borrow_line(const struct chain_builder *builder, uint64_t vaddr, uint32_t id,
                        struct debug_frame *frame)
{
    const struct dwarf_survey *survey = builder->survey;
    size_t position = vaddr ? VEC_COUNT_UP_TO(&survey->probes, vaddr) : 0;
    if (!position)
        return false;
    const struct dwarf_probe *neighbour = &survey->probes.items[position - 1];
    uint64_t file = neighbour->file;
    uint32_t line = neighbour->line, at = neighbour->instance;
    for (; at > id; at = survey->instances.items[at].parent) {
        file = survey->instances.items[at].call_file;
        line = survey->instances.items[at].call_line;
    }
    if (at != id || !line)
        return false;
    set_line(builder, frame, file, line);
    return true;
}

static struct debug_frame innermost_frame(struct chain_builder *builder,
                                          const struct dwarf_probe *probe)
{
    const struct appearance *appearance = appearance_of(builder, probe->instance);
    struct debug_frame frame = appearance->frame;
    if (appearance->shown != probe->instance)
        return frame;
    set_line(builder, &frame, probe->file, probe->line);
    /* gcc leaves some instructions of an intrinsic outside its inlined copy, with its header's
     * line. */
    bool is_stray = frame.source && frame.source->holds_intrinsics && !is_intrinsic(frame.function);
    for (int i = 0; i < DWARF_NEIGHBOUR_COUNT && (!probe->line || is_stray); i++) {
        if (borrow_line(builder, probe->neighbour_vaddrs[i], probe->instance, &frame))
            return frame;
    }
    if (is_stray && frame.function)
        set_line(builder, &frame, 0, 0);
    return frame;
}

void dwarf_survey_answer(const struct dwarf_survey *survey)
{
    struct chain_builder builder = {
        .survey = survey,
        .arena = &survey->describer->arena,
        .build = dwarf_unit_build(survey->unit),
        .appearances = memory_alloc(survey->instances.count, sizeof(struct appearance)),
    };
    VEC_EACH(probe, &survey->probes) {
        if (probe->query)
            probe->query->frame = innermost_frame(&builder, probe);
    }
    free(builder.appearances);
    id_map_release(&builder.positions_by_origin);
    vec_release(&builder.functions);
}
