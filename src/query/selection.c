#include "query/selection.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/os_thread.h"
#include "query/bundle_drain.h"
#include "query/events/event_weights.h"
#include "query/sample_walk.h"
#include "query/stored_sums.h"
#include "query/symbol_warnings.h"
#include "query/trust.h"

enum {
    STACKS_WORTH_A_THREAD = 16384
};

static void add_to_table(void *context, unsigned worker, const struct sample_run *run)
{
    bundle_table_add((struct bundle_table *)context + worker, worker, run);
}

static void keep_passing_bundles(struct selection *selection, struct sample_walk *walk)
{
    size_t kept_count = 0;
    VEC_EACH(bundle, &selection->bundles) {
        if (sample_tests_keep_frames(&walk->tests, bundle->stack, bundle->skid))
            selection->bundles.items[kept_count++] = *bundle;
    }
    selection->bundles.count = kept_count;
}

static const char *describe(const struct selection *selection, struct report *report)
{
    const struct query *query = selection->query;
    CLEANUP(text_release) struct text title = {0};
    uint64_t count = selection->sample_count;
    text_printf(&title, "%s: ", profile_name(selection->profile));
    if (measure_time(query) != QUERY_TIME_CPU && !selection->unit) {
        text_printf(&title, "%s of %s time, summed over threads",
                    report_amount(report, selection->time_ns),
                    query->time == QUERY_TIME_WAIT ? "wait" : "wall");
    } else {
        if (selection->unit || !selection->lacks_time)
            text_printf(&title, "%s%s in ", report_amount(report, selection->time_ns),
                        selection->unit ? "" : " of CPU time");
        else
            count += selection->other_sample_count;
        text_printf(&title, "%" PRIu64 " sample%s", count, count == 1 ? "" : "s");
    }
    query_describe(query, &title);
    return arena_copy_string(&report->arena, text_string(&title));
}

static void find_order(void *context)
{
    struct selection *selection = context;
    selection->order = stack_order_of(selection->profile, &selection->own_order);
}

static void thread_cleanup(struct os_thread **thread)
{
    os_thread_join(*thread);
}

static void fold_rows(struct sample_walk *walk, struct bundle_table *tables)
{
    const struct sample_taker taker = {add_to_table, tables, .columns = SAMPLE_WALK_COLUMNS};
    for (const struct row_source *const *source = measure_sources(walk->query); *source; source++)
        sample_walk_run(walk, *source, &taker);
}

static struct error *fold(struct grouping *grouping, struct report *report, struct selection *out)
{
    CLEANUP(thread_cleanup) struct os_thread *orderer = NULL;
    if (profile_count(out->profile, TABLE_STACKS) >= STACKS_WORTH_A_THREAD)
        error_destroy(os_thread_start(find_order, out, &orderer));
    if (!orderer)
        find_order(out);
    CLEANUP(sample_walk_release) struct sample_walk walk = {0};
    TRY(sample_walk_start(out->profile, out->query, grouping, report, &walk));
    struct bundle_table tables[BLOCK_PASS_WORKER_LIMIT] = {0};
    if (!stored_sums_fold(&walk, tables))
        fold_rows(&walk, tables);
    os_thread_join(TAKE(orderer));
    bundle_drain(tables, &walk, out);
    if (sample_tests_have_frames(&walk.tests))
        keep_passing_bundles(out, &walk);
    sample_tests_warn(&walk.tests, report);
    out->classes = walk.classes;
    walk.classes = (struct time_classes){0};
    return NULL;
}

static void add_up(struct selection *selection)
{
    struct address_sum *sums = selection->by_address;
    const struct placed_stack *rows = selection->order->rows;
    struct selection totals = {0}; /* The stores to `sums` cannot be taken to change it. */
    VEC_EACH(bundle, &selection->bundles) {
        struct address_sum *sum = &sums[rows[bundle->place].address];
        sum->time_ns += bundle->time_ns;
        sum->sample_count += bundle->sample_count;
        sum->has_bundles = true;
        totals.time_ns += bundle->time_ns;
        totals.sampled_ns += bundle->sample_count ? bundle->time_ns : 0;
        totals.sample_count += bundle->sample_count;
        totals.class_ns[bundle->time_class] += bundle->time_ns;
        totals.doubts.stitched_count += bundle->is_stitched ? bundle->sample_count : 0;
    }
    selection->time_ns = totals.time_ns;
    selection->sampled_ns = totals.sampled_ns;
    selection->sample_count = totals.sample_count;
    memcpy(selection->class_ns, totals.class_ns, sizeof totals.class_ns);
    selection->doubts = totals.doubts;
}

struct selection selection_of_nothing(const struct profile *profile, const struct query *query)
{
    size_t address_count = (size_t)profile_count(profile, TABLE_ADDRESSES) + 1;
    return (struct selection){
        .profile = profile,
        .query = query,
        .by_address = memory_alloc_touched(address_count, sizeof(struct address_sum)),
    };
}

void selection_tell(const struct selection *selection, struct report *report)
{
    report->whole_ns = selection->time_ns;
    report->period_ns = selection->sample_count
                            ? (double)selection->sampled_ns / (double)selection->sample_count
                            : (double)selection->time_ns;
    report->unit = selection->unit;
    report->title = describe(selection, report);
    trust_warn_of_selection(selection, report);
    symbol_warnings_add(selection, report);
}

struct error *selection_make(const struct profile *profile, const struct query *query,
                             struct grouping *grouping, struct report *report,
                             struct selection *out)
{
    *out = selection_of_nothing(profile, query);
    TRY(fold(grouping, report, out));
    TRY(event_weights_apply(out, grouping));
    add_up(out);
    doubts_assess(out, &report->arena, &out->doubts);
    selection_tell(out, report);
    return NULL;
}

void selection_release(struct selection *selection)
{
    vec_release(&selection->bundles);
    free(selection->by_address);
    stack_order_destroy(selection->own_order);
    time_classes_release(&selection->classes);
}

struct observation {
    struct sample_walk walk;
    const struct sample_observer *observer;
    struct id_map verdicts; /* By stack and skid: 1, plus whether the frames pass. */
};

static void observation_release(struct observation *observation)
{
    sample_walk_release(&observation->walk);
    id_map_release(&observation->verdicts);
}

static bool frames_pass(struct observation *observation, const struct sample_row *row,
                        uint32_t drawn_skid)
{
    uint32_t skid = sample_walk_skid(&observation->walk, row, drawn_skid);
    uint64_t key = id_map_pair(row->stack, skid);
    uint32_t verdict = id_map_get(&observation->verdicts, key);
    if (!verdict) {
        verdict = 1 + sample_tests_keep_frames(&observation->walk.tests, row->stack, skid);
        id_map_put(&observation->verdicts, key, verdict);
    }
    return verdict > 1;
}

static void show_to_observer(void *context, unsigned worker, const struct sample_run *run)
{
    (void)worker;
    struct observation *observation = context;
    const struct sample_walk *walk = &observation->walk;
    const struct event_row *events = profile_rows(walk->profile, TABLE_EVENTS);
    bool tests_frames = sample_tests_have_frames(&walk->tests);
    for (size_t i = 0; i < run->count; i++) {
        const struct sample_row *row = &run->rows[i];
        const struct sample_mark *mark = &run->marks[i];
        if (mark->context == SAMPLE_DROPPED ||
            (tests_frames && !frames_pass(observation, row, mark->drawn_skid)))
            continue;
        observation->observer->see(observation->observer->context, row, sample_cpu_ns(events, row),
                                   sample_walk_class(walk, row->stack, mark->kernel_class));
    }
}

struct error *selection_observe(const struct profile *profile, const struct query *query,
                                const struct sample_observer *observer, struct report *report)
{
    CLEANUP(observation_release) struct observation observation = {.observer = observer};
    TRY(sample_walk_start(profile, query, NULL, report, &observation.walk));
    const struct sample_taker taker = {
        show_to_observer, &observation,
        column_set_join(observer->columns, SAMPLE_WALK_COLUMNS | COLUMN_OF(sample, time_ns)),
        .needs_order = true};
    for (const struct row_source *const *source = measure_sources(query); *source; source++)
        sample_walk_run(&observation.walk, *source, &taker);
    sample_tests_warn(&observation.walk.tests, report);
    return NULL;
}
