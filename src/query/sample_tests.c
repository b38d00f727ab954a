#include "query/sample_tests.h"

#include <stdlib.h>

#include "base/memory.h"
#include "query/view.h"

/* Inlined frames count even where views fold them, so that folding changes no total. */
static bool site_is_in(const struct profile *profile, struct site site,
                       const struct function_set *set)
{
    struct frame frame = frame_at(profile, site, true);
    while (!function_set_has(set, &frame)) {
        if (!frame_step_out(profile, &frame))
            return false;
    }
    return true;
}

/* So do the frames that the stack mode hides. */
static bool *find_stacks_under(const struct profile *profile, const struct function_set *set)
{
    profile = profile_as_recorded(profile);
    size_t address_count = profile_count(profile, TABLE_ADDRESSES);
    CLEANUP(memory_cleanup) bool *address_is_in = memory_alloc(address_count + 1, sizeof(bool));
    for (uint32_t id = 1; id <= address_count; id++)
        address_is_in[id] = site_is_in(profile, (struct site){.address = id}, set);

    const struct stack_row *stacks = profile_rows(profile, TABLE_STACKS);
    size_t stack_count = profile_count(profile, TABLE_STACKS);
    bool *is_under = memory_alloc(stack_count + 1, sizeof(bool));
    for (size_t id = 1; id <= stack_count; id++)
        is_under[id] = is_under[stacks[id].parent] || address_is_in[stacks[id].address];
    return is_under;
}

static struct error *add_under(struct sample_tests *tests, const char *name, struct arena *arena)
{
    struct stack_test *test = VEC_PUSH(&tests->under, (struct stack_test){0});
    TRY(function_set_find(tests->profile, name, arena, &test->functions));
    test->is_under = find_stacks_under(tests->profile, &test->functions);
    return NULL;
}

struct error *sample_tests_start(const struct profile *profile, const struct query *query,
                                 struct report *report, struct sample_tests *out)
{
    *out = (struct sample_tests){.profile = profile, .query = query};
    VEC_EACH(typed, &query->filters) {
        struct filter *filter = VEC_PUSH(&out->filters, (struct filter){0});
        TRY(filter_start(profile, query, *typed, report, filter));
    }
    VEC_EACH(name, &query->under)
        TRY(add_under(out, *name, &report->arena));
    if (query->function && !query->view->needs_function)
        TRY(add_under(out, query->function, &report->arena));
    return NULL;
}

void sample_tests_release(struct sample_tests *tests)
{
    VEC_EACH(filter, &tests->filters)
        filter_release(filter);
    vec_release(&tests->filters);
    VEC_EACH(test, &tests->under)
        free(test->is_under);
    vec_release(&tests->under);
}

bool sample_tests_keep(struct sample_tests *tests, const struct sample_row *sample)
{
    VEC_EACH(filter, &tests->filters) {
        const struct key_use *use = &filter->use;
        if (use->key->of_sample && !filter_keeps(filter, use->key->of_sample(use, sample)))
            return false;
    }
    return true;
}

static bool innermost_passes(const struct sample_tests *tests, struct filter *filter,
                             struct site site)
{
    struct frame frame = frame_at(tests->profile, site, !tests->query->folds_inlines);
    return filter_keeps(filter, filter->use.key->of_frame(&filter->use, &frame));
}

bool sample_tests_keep_frames(struct sample_tests *tests, uint32_t stack, uint32_t skid)
{
    const struct stack_row *shown = profile_rows(tests->profile, TABLE_STACKS);
    VEC_EACH(filter, &tests->filters) {
        if (filter->use.key->of_frame &&
            !innermost_passes(tests, filter, (struct site){shown[stack].address, skid}))
            return false;
    }
    const struct profile *recorded = profile_as_recorded(tests->profile);
    const struct stack_row *whole = profile_rows(recorded, TABLE_STACKS);
    VEC_EACH(test, &tests->under) {
        if (!test->is_under[whole[stack].parent] &&
            !site_is_in(recorded, (struct site){whole[stack].address, skid}, &test->functions))
            return false;
    }
    return true;
}

bool sample_tests_have_frames(const struct sample_tests *tests)
{
    VEC_EACH(filter, &tests->filters) {
        if (filter->use.key->of_frame)
            return true;
    }
    return tests->under.count > 0;
}

void sample_tests_warn(const struct sample_tests *tests, struct report *report)
{
    VEC_EACH(filter, &tests->filters)
        filter_warn_if_unmatched(filter, "sample", report);
}
