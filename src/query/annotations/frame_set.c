#include "query/annotations/frame_set.h"

#include "base/key_sort.h"
#include "query/annotations/annotation_facts.h"
#include "query/annotations/annotation_scan.h"
#include "query/view.h"

enum {
    FRAMES_PER_HITCH = 100,
    NAMED_DOMAIN_LIMIT = 5
};

static const struct key *const placing_keys[] = {&frame_key, &frame_s_key, &hitch_key, NULL};

static bool is_among(const struct key *key, const struct key *const *list)
{
    while (*list && *list != key)
        list++;
    return *list != NULL;
}

static bool filters_by(const struct query *query, const struct key *key)
{
    VEC_EACH(typed, &query->filters) {
        if (filter_key_of(*typed) == key)
            return true;
    }
    return false;
}

static bool groups_by(const struct query *query, const struct key *key)
{
    const char *at = query->group_by ? query->group_by : query->view->default_keys;
    for (; at && *at; at += strspn(at, ", ")) {
        size_t length = strcspn(at, ",");
        if (key_find(at, length) == key)
            return true;
        at += length;
    }
    return false;
}

static bool uses_frames(const struct query *query,
                        bool (*uses)(const struct query *, const struct key *))
{
    for (const struct key *const *key = placing_keys; *key; key++) {
        if (uses(query, *key))
            return query->view != &frames_view;
    }
    return false;
}

bool frame_set_is_used(const struct query *query)
{
    return uses_frames(query, filters_by) || uses_frames(query, groups_by);
}

bool frame_set_gives_domain(const struct query *query)
{
    return uses_frames(query, groups_by) && !groups_by(query, &task_key) &&
           !groups_by(query, &counter_key);
}

/* A query of frames, with those of the filters that test one of these keys. */
static struct query narrow(const struct query *query, const struct key *const *kept_keys)
{
    struct query narrowed = {.view = &frames_view};
    VEC_EACH(typed, &query->filters) {
        if (is_among(filter_key_of(*typed), kept_keys))
            VEC_PUSH(&narrowed.filters, *typed);
    }
    return narrowed;
}

static struct error *add_frames(const struct profile *profile, const struct query *query,
                                struct report *report, struct spans *spans)
{
    CLEANUP(annotation_scan_release) struct annotation_scan scan = {0};
    TRY(annotation_scan_start(profile, query, TABLE_FRAMES, SCAN_QUIETLY, report, &scan));
    while (annotation_scan_next(&scan)) {
        const struct frame_row *row = scan.row;
        VEC_PUSH(&spans->list, (struct span){
                                   .start_ns = scan.at.where.time_ns,
                                   .duration_ns = row->duration_ns,
                                   .id = scan.at.id,
                                   .label = row->number,
                                   .process = row->process,
                                   .domain = row->domain,
                               });
    }
    return NULL;
}

/* Strings of different parts may be equal, so domains are told apart by their text. */
struct domains {
    struct interner names;
    VEC(uint64_t) totals_ns;
    uint32_t longest;
};

static void domains_release(struct domains *domains)
{
    interner_release(&domains->names);
    vec_release(&domains->totals_ns);
}

static uint32_t domain_of(struct domains *domains, const struct profile *profile,
                          const struct span *span)
{
    return interner_add_string(&domains->names, annotation_name(profile, span->domain));
}

static const char *list_domains(const struct domains *domains, struct arena *arena)
{
    uint32_t count = interner_count(&domains->names);
    CLEANUP(text_release) struct text list = {0};
    for (uint32_t id = 1; id <= MIN(count, NAMED_DOMAIN_LIMIT); id++)
        text_printf(&list, "%s'%.80s'", id > 1 ? ", " : "",
                    (const char *)interner_key(&domains->names, id));
    return arena_printf(arena, "%s%s", text_string(&list),
                        count > NAMED_DOMAIN_LIMIT ? ", ..." : "");
}

static struct error *choose_domain(const struct profile *profile, const struct query *query,
                                   struct report *report, struct spans *spans)
{
    CLEANUP(domains_release) struct domains domains = {0};
    VEC_EACH(span, &spans->list) {
        uint32_t domain = domain_of(&domains, profile, span);
        VEC_EXTEND(&domains.totals_ns, domain + 1);
        uint64_t *totals_ns = domains.totals_ns.items;
        totals_ns[domain] += span->duration_ns;
        if (!domains.longest || totals_ns[domain] > totals_ns[domains.longest])
            domains.longest = domain;
    }
    bool keeps_all = query->view == &frames_view ||
                     (frame_set_gives_domain(query) && groups_by(query, &domain_key));
    if (interner_count(&domains.names) <= 1 || keeps_all)
        return NULL;
    const char *list = list_domains(&domains, &report->arena);
    if (filters_by(query, &frame_key))
        return error_new(ERROR_USAGE,
                         "several domains have frames (%s); choose one with --filter domain=NAME",
                         list);
    report_warn(report,
                "Several domains have frames (%s), and this report uses those of '%.80s'; choose "
                "with --filter domain=NAME.",
                list, (const char *)interner_key(&domains.names, domains.longest));
    size_t kept_count = 0;
    VEC_EACH(span, &spans->list) {
        if (domain_of(&domains, profile, span) == domains.longest)
            spans->list.items[kept_count++] = *span;
    }
    spans->list.count = kept_count;
    return NULL;
}

/* All of the run's frames are read, so that the time range cannot change the choice of domain. */
struct error *frame_set_load(const struct profile *profile, const struct query *query,
                             struct report *report, struct frame_set *out)
{
    *out = (struct frame_set){0};
    CLEANUP(query_release)
    struct query by_domain = narrow(query, (const struct key *[]){&domain_key, NULL});
    TRY(add_frames(profile, &by_domain, report, &out->spans));
    /* A filter that matches no frame is about the domain of tasks. */
    if (out->spans.list.count == 0 && by_domain.filters.count > 0)
        TRY(add_frames(profile, &(struct query){.view = &frames_view}, report, &out->spans));
    if (out->spans.list.count == 0)
        annotation_facts_warn_of_absence(profile, "frame", report);
    TRY(choose_domain(profile, query, report, &out->spans));
    spans_order(&out->spans, profile);
    return NULL;
}

size_t frame_set_slow_count(size_t ranked_count)
{
    return (ranked_count + FRAMES_PER_HITCH - 1) / FRAMES_PER_HITCH;
}

struct ranked_frame {
    uint64_t duration_ns, id;
};

struct error *frame_set_rank(const struct profile *profile, const struct query *query,
                             struct report *report, struct frame_set *set)
{
    CLEANUP(dense_map_release) struct dense_map members = {0};
    VEC_EACH(span, &set->spans.list)
        *dense_map_place(&members, span->id) = true;
    CLEANUP(query_release)
    struct query narrowed =
        narrow(query, (const struct key *[]){&frame_key, &frame_s_key, &process_key, &program_key,
                                             &host_key, NULL});
    CLEANUP(annotation_scan_release) struct annotation_scan scan = {0};
    TRY(annotation_scan_start(profile, &narrowed, TABLE_FRAMES, SCAN_QUIETLY, report, &scan));

    CLEANUP(vec_release) VEC(struct ranked_frame) ranked = {0};
    while (annotation_scan_next(&scan)) {
        const struct frame_row *row = scan.row;
        uint64_t start_ns = scan.at.where.time_ns;
        if (dense_map_get(&members, scan.at.id) && !(row->flags & TASK_UNENDED) &&
            start_ns >= query->from_ns && start_ns + row->duration_ns <= query_end_ns(query))
            VEC_PUSH(&ranked, (struct ranked_frame){row->duration_ns, scan.at.id});
    }
    VEC_SORT_BY_KEY(&ranked);
    size_t slow_count = frame_set_slow_count(ranked.count);
    for (size_t i = 0; i < ranked.count; i++) {
        enum pace pace = i + slow_count >= ranked.count ? PACE_SLOW : PACE_USUAL;
        *dense_map_place(&set->paces, ranked.items[i].id) = pace;
        set->counts[pace]++;
        set->totals_ns[pace] += ranked.items[i].duration_ns;
    }
    return NULL;
}

void frame_set_release(struct frame_set *set)
{
    spans_release(&set->spans);
    dense_map_release(&set->paces);
}
