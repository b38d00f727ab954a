/* serial_view.c: the stretches in which only one thread had work, and the functions that ran. */
#include "base/interner.h"
#include "base/key_sort.h"
#include "base/template_name.h"
#include "base/units.h"
#include "query/sample_walk.h"
#include "query/selection.h"
#include "query/view.h"
#include "query/waits/concurrency.h"
#include "query/waits/wait_rows.h"

/* A stretch outlasts another thread's brief wake-up, or a brief wait of its own. */
#define BRIEF_NS NS_PER_MS
#define SHORTEST_STRETCH_NS (5 * NS_PER_MS)

enum {
    NAMED_FUNCTION_COUNT = 3,
    NAMED_PERCENT = 5,
    READABLE_ROW_COUNT = 30,
    /* Brief as they are, the breaks of a stretch may not add up to more. */
    BREAK_PERCENT = 20,
};

static const struct column columns[] = {
    {"start_s", "Start", STYLE_NUMBER, COLUMN_RISING | COLUMN_MOMENT, "Since the target started"},
    {"duration_s", "Duration", STYLE_SHARE, COLUMN_BAR, "Until a second thread had work, or none"},
    {"function", "Function", STYLE_FUNCTION, COLUMN_DATA_ONLY, "The one with the most CPU time"},
    {"functions", "What ran", STYLE_TEXT, 0, "The top functions, with their shares"},
    {0},
};

struct stretch {
    uint64_t start_ns, end_ns, cpu_ns;
    struct share {
        uint32_t name;
        uint64_t cpu_ns;
    } top[NAMED_FUNCTION_COUNT];
};

struct finder {
    const struct profile *profile;
    const struct query *query;
    VEC(struct stretch) stretches;
    struct interner names;
    struct id_map names_by_address, positions;
    VEC(struct tally {
        uint32_t stretch;
        struct share share;
    }) tallies;
};

static void finder_release(struct finder *finder)
{
    vec_release(&finder->stretches);
    interner_release(&finder->names);
    id_map_release(&finder->names_by_address);
    id_map_release(&finder->positions);
    vec_release(&finder->tallies);
}

static void end_stretch(struct finder *finder, struct stretch stretch)
{
    if (stretch.end_ns - stretch.start_ns >= SHORTEST_STRETCH_NS)
        VEC_PUSH(&finder->stretches, stretch);
}

static void find_stretches(struct finder *finder, const struct activity *activity)
{
    struct stretch open = {0};
    uint64_t serial_ns = 0, time_ns = activity->from_ns;
    VEC_EACH(bin, &activity->bins) {
        double runnable = bin->running + bin->ready;
        uint64_t start_ns = time_ns;
        time_ns = MIN(time_ns + activity->bin_ns, activity->to_ns);
        if (bin->is_paused || runnable < 0.5 || runnable >= 1.5)
            continue;
        uint64_t breaks_ns = start_ns - open.start_ns - serial_ns;
        if (start_ns - open.end_ns > BRIEF_NS || breaks_ns > serial_ns / 100 * BREAK_PERCENT) {
            end_stretch(finder, open);
            open.start_ns = start_ns;
            serial_ns = 0;
        }
        open.end_ns = time_ns;
        serial_ns += time_ns - start_ns;
    }
    end_stretch(finder, open);
}

static uint32_t name_at(struct finder *finder, uint32_t address)
{
    uint32_t name = id_map_get(&finder->names_by_address, address);
    if (name)
        return name;
    CLEANUP(arena_release) struct arena scratch = {0};
    struct frame frame =
        frame_at(finder->profile, (struct site){.address = address}, !finder->query->folds_inlines);
    name =
        interner_add_string(&finder->names, frame_function_name(finder->profile, &frame, &scratch));
    id_map_put(&finder->names_by_address, address, name);
    return name;
}

static void see_sample(void *context, const struct sample_row *sample, uint64_t cpu_ns,
                       enum time_class time_class)
{
    (void)time_class;
    struct finder *finder = context;
    size_t count = VEC_COUNT_UP_TO(&finder->stretches, sample->time_ns);
    if (!count || sample->time_ns >= finder->stretches.items[count - 1].end_ns)
        return;
    const struct stack_row *stacks = profile_rows(finder->profile, TABLE_STACKS);
    uint32_t stretch = (uint32_t)count - 1, name = name_at(finder, stacks[sample->stack].address);
    uint32_t position = id_map_intern(&finder->positions, id_map_pair(stretch, name));
    if (position > finder->tallies.count)
        VEC_PUSH(&finder->tallies, (struct tally){stretch, {.name = name}});
    finder->tallies.items[position - 1].share.cpu_ns += cpu_ns;
}

static void rank(struct stretch *stretch, struct share share)
{
    stretch->cpu_ns += share.cpu_ns;
    for (size_t i = 0; i < NAMED_FUNCTION_COUNT; i++) {
        struct share displaced = stretch->top[i];
        if (share.cpu_ns > displaced.cpu_ns) {
            stretch->top[i] = share;
            share = displaced;
        }
    }
}

static int compare_lengths(const void *left, const void *right)
{
    const struct stretch *a = left, *b = right;
    int order = COMPARE(b->end_ns - b->start_ns, a->end_ns - a->start_ns);
    return order ? order : COMPARE(a->start_ns, b->start_ns);
}

static void add_row(const struct finder *finder, const struct stretch *stretch,
                    struct report *report)
{
    CLEANUP(text_release) struct text list = {0};
    for (size_t i = 0; i < NAMED_FUNCTION_COUNT; i++) {
        double percent = report_percent(stretch->top[i].cpu_ns, stretch->cpu_ns);
        if (percent < NAMED_PERCENT && (i > 0 || percent == 0))
            continue;
        const char *name = interner_key(&finder->names, stretch->top[i].name);
        text_append_string(&list, i ? ", " : "");
        if (finder->query->is_for_reading)
            template_name_append_brief(&list, name);
        else
            text_append_string(&list, name);
        text_printf(&list, " %.0f%%", percent);
    }
    struct cell *cells = report_add_row(report)->cells;
    cells[0] = cell_duration(stretch->start_ns);
    cells[1] = cell_duration(stretch->end_ns - stretch->start_ns);
    cells[2] = cell_text(
        arena_copy_string(&report->arena, interner_key(&finder->names, stretch->top[0].name)));
    cells[3] = cell_text(arena_copy_string(&report->arena, text_string(&list)));
}

struct error *serial_tabulate(const struct profile *profile, const struct query *query,
                              const struct activity *activity, size_t limit, struct report *report)
{
    CLEANUP(finder_release) struct finder finder = {.profile = profile, .query = query};
    find_stretches(&finder, activity);
    TRY(selection_observe(profile, query,
                          &(struct sample_observer){see_sample, &finder, SAMPLE_WALK_COLUMNS},
                          report));
    VEC_EACH(tally, &finder.tallies)
        rank(&finder.stretches.items[tally->stretch], tally->share);
    VEC_SORT(&finder.stretches, compare_lengths);

    report_add_columns(report, columns);
    report->whole_ns = activity->to_ns - activity->from_ns;
    for (size_t i = 0; i < MIN(finder.stretches.count, limit); i++)
        add_row(&finder, &finder.stretches.items[i], report);
    if (finder.stretches.count > limit)
        report_note(report,
                    "There are %zu shorter ones; 'hotspur report serial --limit all' lists them.",
                    finder.stretches.count - limit);
    return NULL;
}

static struct error *run(const struct profile *profile, const struct query *query,
                         struct report *report)
{
    CLEANUP(activity_release) struct activity activity = {0};
    wait_rows_warn(profile, report);
    if (wait_rows_exist(profile))
        TRY(activity_find(profile, query, report, &activity));
    bool is_cut = query->is_for_reading && !query->has_limit && !query->sort;
    return serial_tabulate(profile, query, &activity, is_cut ? READABLE_ROW_COUNT : SIZE_MAX,
                           report);
}

const struct view serial_view = {
    .name = "serial",
    .summary = "The stretches in which only one thread had work, and what it ran",
    .columns = columns,
    .counts_cpu_time = true,
    .run = run,
};
