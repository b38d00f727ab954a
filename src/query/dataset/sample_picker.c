#include "query/dataset/sample_picker.h"

#include "query/events/event_list.h"

struct error *sample_picker_start(const struct profile *profile, const struct query *query,
                                  struct report *report, struct sample_picker *out)
{
    size_t event_count = (size_t)profile_count(profile, TABLE_EVENTS) + 1;
    *out = (struct sample_picker){
        .scales = event_list_of(profile, &report->arena).scales,
        .keeps_event = ARENA_ARRAY(&report->arena, bool, event_count),
        .keeps_time = true,
    };
    memset(out->keeps_event, true, event_count);
    TRY(sample_tests_start(profile, query, report, &out->tests));
    out->tests_frames = sample_tests_have_frames(&out->tests);
    return NULL;
}

void sample_picker_release(struct sample_picker *picker)
{
    sample_tests_release(&picker->tests);
    id_map_release(&picker->verdicts);
}

struct error *sample_picker_choose_event(struct sample_picker *picker, const char *name)
{
    CLEANUP(arena_release) struct arena arena = {0};
    struct event_list list = event_list_of(picker->tests.profile, &arena);
    size_t chosen = 0;
    if (name)
        TRY_CONTEXT(event_list_find(&list, name, &chosen), "--event");
    picker->keeps_time = !name || list.events[chosen].is_time;
    for (size_t id = 0; id <= profile_count(picker->tests.profile, TABLE_EVENTS); id++) {
        size_t place = list.places[id];
        picker->keeps_event[id] = picker->keeps_time ? list.events[place].is_time : place == chosen;
    }
    return NULL;
}

bool sample_picker_passes(struct sample_picker *picker, const struct sample_row *row, uint32_t skid)
{
    if (!sample_tests_keep(&picker->tests, row))
        return false;
    if (!picker->tests_frames)
        return true;
    uint64_t key = id_map_pair(row->stack, skid);
    uint32_t verdict = id_map_get(&picker->verdicts, key);
    if (!verdict) {
        verdict = 1 + sample_tests_keep_frames(&picker->tests, row->stack, skid);
        id_map_put(&picker->verdicts, key, verdict);
    }
    return verdict > 1;
}

bool sample_picker_pick(struct sample_picker *picker, const struct profile_part *part,
                        const struct sample_row *row, struct picked_sample *out)
{
    const struct profile *profile = picker->tests.profile;
    const struct query *query = picker->tests.query;
    uint64_t time_ns = profile_part_time(part, row->time_ns);
    if (time_ns < query->from_ns || time_ns >= query_end_ns(query) ||
        !(row->flags & SAMPLE_TIME_ONLY ? picker->keeps_time : picker->keeps_event[row->event]))
        return false;
    *out =
        (struct picked_sample){*row, .skid = query->is_raw ? 0 : frame_choose_skid(profile, row)};
    out->row.time_ns = time_ns;
    if (!sample_picker_passes(picker, &out->row, out->skid))
        return false;
    if (!sample_cpu_ns(profile_rows(profile, TABLE_EVENTS), row))
        out->row.weight = event_scale(row->weight, picker->scales[row->event]);
    return true;
}
