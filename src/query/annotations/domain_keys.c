/* domain_keys.c: the keys for the names that a program gives: of domains, markers and counters. */
#include "query/annotations/frame_set.h"
#include "query/annotations/task_paths.h"
#include "query/key.h"

/* A raw value is a pair: the domain of the frame, where the query uses frames, and a chain of the
 * domains of tasks, innermost first. A filter matches any of them. */
struct domains {
    struct frame_set frames;
    bool shows_frames;
    struct id_map chain_ids;
    VEC(uint64_t) chains; /* Each pairs the rest of the chain with a domain. Chain 0 is empty. */
    const struct task_paths *paths;
    uint32_t *by_path;
};

static uint32_t extend_chain(struct domains *domains, uint32_t chain, uint32_t domain)
{
    if (!domain || (uint32_t)domains->chains.items[chain] == domain)
        return chain;
    uint32_t id = id_map_intern(&domains->chain_ids, id_map_pair(chain, domain));
    if (id == domains->chains.count)
        VEC_PUSH(&domains->chains, id_map_pair(chain, domain));
    return id;
}

static struct error *prepare_domain(struct key_use *use)
{
    struct domains *domains = use->state = ARENA_ARRAY(use->arena, struct domains, 1);
    const struct task_type_row *types = profile_rows(use->profile, TABLE_TASK_TYPES);
    VEC_EXTEND(&domains->chains, 1);
    domains->paths = task_paths_for(use->profile, use->query, use->report);
    domains->by_path = ARENA_ARRAY(use->arena, uint32_t, domains->paths->list.count);
    for (size_t id = 1; id < domains->paths->list.count; id++) {
        const struct task_path *path = &domains->paths->list.items[id];
        domains->by_path[id] =
            extend_chain(domains, domains->by_path[path->parent], types[path->type].domain);
    }

    use->sample_columns =
        COLUMN_OF(sample, task_stack) | (frame_set_is_used(use->query) ? SPANS_SAMPLE_COLUMNS : 0);
    if (!frame_set_is_used(use->query))
        return NULL;
    domains->shows_frames = frame_set_gives_domain(use->query);
    return frame_set_load(use->profile, use->query, use->report, &domains->frames);
}

static void release_domain(struct key_use *use)
{
    struct domains *domains = use->state;
    frame_set_release(&domains->frames);
    id_map_release(&domains->chain_ids);
    vec_release(&domains->chains);
}

static uint64_t with_frame(const struct key_use *use, const struct sample_row *moment,
                           uint32_t chain)
{
    const struct domains *domains = use->state;
    const struct span *frame = domains->frames.spans.list.count
                                   ? spans_at(&domains->frames.spans, use->profile, moment)
                                   : NULL;
    return id_map_pair(frame ? frame->domain : 0, chain);
}

static uint64_t domain_of_sample(const struct key_use *use, const struct sample_row *sample)
{
    const struct domains *domains = use->state;
    return with_frame(use, sample, domains->by_path[task_paths_of(domains->paths, sample)]);
}

static uint64_t domain_of_annotation(const struct key_use *use, const struct annotation *at)
{
    return with_frame(use, &at->where, extend_chain(use->state, 0, at->domain));
}

static struct cell show_domain(const struct key_use *use, uint64_t raw)
{
    const struct domains *domains = use->state;
    uint64_t domain = domains->shows_frames ? raw >> 32 : domains->chains.items[(uint32_t)raw];
    return annotation_text_cell(use->profile, (uint32_t)domain);
}

static void spell_domain(const struct key_use *use, uint64_t raw, struct spellings *out)
{
    const struct domains *domains = use->state;
    if (raw >> 32)
        VEC_PUSH(&out->texts, annotation_text(use->profile, raw >> 32));
    for (uint64_t link = domains->chains.items[(uint32_t)raw]; link;
         link = domains->chains.items[link >> 32])
        VEC_PUSH(&out->texts, annotation_text(use->profile, (uint32_t)link));
}

const struct key domain_key = {
    .column = {"domain", "Domain", STYLE_TEXT, COLUMN_TELLS_NONE,
               "Of the innermost task that has one; beside a key of frames, of the frame"},
    .flags = KEY_SAME_FOR_LIKE_TASKS,
    .facet = FACET_DOMAIN,
    .prepare = prepare_domain,
    .release = release_domain,
    .of_sample = domain_of_sample,
    .of_annotation = domain_of_annotation,
    .show = show_domain,
    .spell = spell_domain,
};

static uint64_t name_of(const struct key_use *use, const struct annotation *at)
{
    (void)use;
    return at->name;
}

static struct cell show_name(const struct key_use *use, uint64_t raw)
{
    return cell_text(annotation_name(use->profile, raw));
}

const struct key marker_key = {
    .column = {"marker", "Marker", STYLE_TEXT, 0, "The marker's name, in the markers view"},
    .facet = FACET_MARKER,
    .of_annotation = name_of,
    .show = show_name,
};

const struct key counter_key = {
    .column = {"counter", "Counter", STYLE_FUNCTION, 0, "The counter's name, in the counters view"},
    .facet = FACET_COUNTER,
    .of_annotation = name_of,
    .show = show_name,
};
