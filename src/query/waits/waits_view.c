/* waits_view.c: blocked time, by who waited, why and for what. */
#include "query/grouping.h"
#include "query/small_rows.h"
#include "query/view.h"
#include "query/waits/own_code.h"
#include "query/waits/wait_doubts.h"
#include "query/waits/wait_rows.h"

static const struct column columns[] = {
    {"KEY...", NULL, STYLE_TEXT, COLUMN_GROUP_KEYS, NULL},
    {"reason", "Reason", STYLE_TEXT, 0,
     "mutex, condition, sleep, I/O, poll, join, page fault and others"},
    {"wait_s", "Wait", STYLE_SHARE, COLUMN_BAR, "Time blocked, up to the wake-up"},
    {"count", "Count", STYLE_NUMBER, 0, "How many waits"},
    {"ready_s", "Ready", STYLE_NUMBER, COLUMN_OPTIONAL | COLUMN_BLANK_ZERO,
     "Time from their wake-ups until a CPU was free"},
    {"estimated_s", "Estimated", STYLE_NUMBER, COLUMN_OPTIONAL | COLUMN_BLANK_ZERO,
     "The part of the wait time that was too short to be seen, and goes by waits like it"},
    {0},
};

struct sum {
    uint32_t context, label, forms;
    uint64_t wait_ns, ready_ns, estimated_ns, count;
};

struct tally {
    const struct profile *profile;
    const struct query *query;
    struct grouping grouping;
    struct id_map positions, labels_by_stack;
    VEC(struct sum) sums;
    struct wait_doubts doubts;
};

static void tally_release(struct tally *tally)
{
    grouping_release(&tally->grouping);
    id_map_release(&tally->positions);
    id_map_release(&tally->labels_by_stack);
    vec_release(&tally->sums);
}

/* Twice the label, plus 1 if the frame is inlined. */
static uint32_t label_of(struct tally *tally, uint32_t stack)
{
    uint32_t known = id_map_get(&tally->labels_by_stack, stack);
    if (known)
        return known - 1;
    const struct stack_row *stacks = profile_rows(tally->profile, TABLE_STACKS);
    struct frame frame = frame_at(tally->profile, (struct site){.address = stacks[stack].address},
                                  !tally->query->folds_inlines);
    uint32_t label = 2 * grouping_label(&tally->grouping, &frame) + (frame.host != 0);
    id_map_put(&tally->labels_by_stack, stack, label + 1);
    return label;
}

static void add_wait(void *context, const struct wait_row *row)
{
    struct tally *tally = context;
    if (!wait_rows_is_wait(row))
        return;
    struct sample_row sample = wait_rows_as_sample(row);
    uint32_t group = grouping_context(&tally->grouping, &sample),
             label = label_of(tally, row->stack);
    uint32_t position = id_map_intern(&tally->positions, id_map_pair(group, label / 2));
    if (position > tally->sums.count)
        VEC_PUSH(&tally->sums, (struct sum){.context = group, .label = label / 2});
    struct sum *sum = &tally->sums.items[position - 1];
    sum->forms |= label % 2 ? FRAME_INLINED : FRAME_CALLED;
    sum->wait_ns += row->wait_ns;
    sum->ready_ns += row->ready_ns;
    sum->estimated_ns += row->flags & WAIT_ESTIMATED ? row->wait_ns : 0;
    sum->count += row->count;
    wait_doubts_add(&tally->doubts, row);
}

static int compare_sums(const void *left, const void *right)
{
    const struct sum *a = left, *b = right;
    return a->wait_ns != b->wait_ns
               ? COMPARE(b->wait_ns, a->wait_ns)
               : COMPARE(id_map_pair(a->context, a->label), id_map_pair(b->context, b->label));
}

static struct error *run(const struct profile *profile, const struct query *query,
                         struct report *report)
{
    profile = own_code_apply(profile, query, &report->arena);
    CLEANUP(tally_release) struct tally tally = {.profile = profile, .query = query};
    struct query with_reason = *query;
    with_reason.group_by = arena_printf(
        &report->arena, "%s,reason", query->group_by ? query->group_by : waits_view.default_keys);
    TRY(grouping_start(profile, &with_reason, NULL, report, &tally.grouping));
    TRY(wait_rows_select(profile, query, report, add_wait, &tally));
    wait_doubts_tell(&tally.doubts, profile, query, "blocked", report);

    const struct column shown[] = {columns[0], columns[2], columns[3], columns[4], columns[5], {0}};
    grouping_add_columns(&tally.grouping, shown, report);
    VEC_SORT(&tally.sums, compare_sums);
    VEC_EACH(sum, &tally.sums) {
        uint32_t values[GROUPING_KEY_LIMIT];
        grouping_values(&tally.grouping, sum->context, sum->label, values);
        struct cell *cell = grouping_add_row(&tally.grouping, values, sum->forms, report)->cells +
                            tally.grouping.asked_count;
        *cell++ = cell_duration(sum->wait_ns);
        *cell++ = cell_integer(sum->count);
        *cell++ = cell_duration(sum->ready_ns);
        *cell++ = cell_duration(sum->estimated_ns);
    }
    small_rows_drop_from(query, report_find_column(report, "wait_s"), report);
    return NULL;
}

const struct view waits_view = {
    .name = "waits",
    .summary = "Where threads were blocked, why, and on what",
    .default_keys = "function,object",
    .columns = columns,
    .run = run,
};
