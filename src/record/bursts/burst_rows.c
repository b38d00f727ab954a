#include "record/bursts/burst_rows.h"

#include "base/x86.h"
#include "isa/emulation/operation.h"

/* One burst that is being recorded. */
struct entry {
    struct burst_rows *rows;
    struct store_batch *batch;
    struct burst_row burst;
    struct frame_walk *walk;
};

static const uint32_t stored_kinds[] = {
    [HIT_STORE_FORWARD] = HAZARD_STORE_FORWARD, [HIT_4K_ALIAS] = HAZARD_4K_ALIAS,
    [HIT_LINE_SPLIT] = HAZARD_LINE_SPLIT,       [HIT_FALSE_SHARING] = HAZARD_FALSE_SHARING,
    [HIT_TRUE_SHARING] = HAZARD_TRUE_SHARING,
};

static uint32_t address_of(const struct entry *entry, const struct burst_access *access)
{
    struct site *site = frame_walk_site(entry->walk, access->pc_vaddr, false);
    return site ? modules_address_id(entry->walk->modules, site) : 0;
}

/* Empty for code that is in no file. */
static struct bytes code_of(const struct entry *entry, const struct burst_access *access)
{
    const struct site *site = frame_walk_site(entry->walk, access->pc_vaddr, false);
    if (!site || !site->module->object)
        return (struct bytes){0};
    struct bytes code = object_file_bytes_at(site->module->object, site->offset);
    return (struct bytes){code.data, MIN(code.size_bytes, OPERATION_LIMIT_BYTES)};
}

static uint32_t flags_of(const struct burst_access *access)
{
    return (access->flags & BURST_READS ? ACCESS_READS : 0) |
           (access->flags & BURST_WRITES ? ACCESS_WRITES : 0) |
           (access->flags & BURST_FRAME_SLOT ? ACCESS_FRAME_SLOT : 0) |
           (access->flags & BURST_GUESSED ? ACCESS_GUESSED : 0) |
           (access->doubt == DOUBT_LATE ? ACCESS_LATE : 0) |
           (doubt_is_known(access->doubt) ? 0 : ACCESS_UNPLACED);
}

static void add_tally(struct entry *entry, const struct stride_tally *tally)
{
    entry->burst.access_count += tally->count;
    entry->burst.known_count += tally->known_count;
    struct burst_access_row row = {
        .time_ns = entry->burst.time_ns,
        .thread = entry->burst.thread,
        .address = address_of(entry, tally->first),
        .size_bytes = tally->first->size_bytes,
        .flags = flags_of(tally->first),
        .count = tally->count,
        .known_count = tally->known_count,
        .move_count = tally->move_count,
        .stride_bytes = (uint64_t)tally->stride_bytes,
        .stride_count = tally->stride_count,
    };
    store_batch_add(entry->batch, TABLE_BURST_ACCESSES, &row);
}

static int compare_patterns(const struct hit *a, const struct hit *b)
{
    if (a->kind != b->kind)
        return COMPARE(a->kind, b->kind);
    if (a->access.pc_vaddr != b->access.pc_vaddr)
        return COMPARE(a->access.pc_vaddr, b->access.pc_vaddr);
    return COMPARE(a->other.pc_vaddr, b->other.pc_vaddr);
}

static int compare_hits(const void *left, const void *right)
{
    const struct hit *a = left, *b = right;
    int order = compare_patterns(a, b);
    return order ? order : COMPARE(a->access.step, b->access.step);
}

static bool crosses_page(const struct hit *hit)
{
    return hit->kind == HIT_LINE_SPLIT &&
           hit->access.vaddr % X86_PAGE_BYTES + hit->access.size_bytes > X86_PAGE_BYTES;
}

/* The first of the hits is the example for all. */
static void add_hits(const struct entry *entry, const struct hit *hits, size_t count)
{
    struct data_places *places = &entry->rows->places;
    struct burst_hit_row row = {
        .time_ns = entry->burst.time_ns,
        .thread = entry->burst.thread,
        .kind = stored_kinds[hits->kind],
        .address = address_of(entry, &hits->access),
        .flags = flags_of(&hits->access),
        .vaddr = hits->access.vaddr,
        .code = code_of(entry, &hits->access),
        .data = data_places_id(places, entry->walk->process, &hits->access),
    };
    if (hits->other.pc_vaddr) {
        row.other = address_of(entry, &hits->other);
        row.other_flags = flags_of(&hits->other) | (hits->is_on_same_cpu ? ACCESS_SAME_CPU : 0);
        row.other_size_bytes = hits->other.size_bytes;
        row.other_code = code_of(entry, &hits->other);
        row.other_vaddr = hits->other.vaddr;
        row.other_data = data_places_id(places, entry->walk->process, &hits->other);
    }
    if (hits->kind == HIT_STORE_FORWARD || hits->kind == HIT_4K_ALIAS)
        row.step_count = hits->access.step - hits->other.step;
    for (size_t i = 0; i < count; i++) {
        row.count += hits[i].count;
        row.page_count += crosses_page(&hits[i]);
    }
    store_batch_add(entry->batch, TABLE_BURST_HITS, &row);
}

void burst_rows_add(struct burst_rows *rows, struct burst_row row, struct frame_walk *walk,
                    const struct burst *burst, struct hit_list *hits)
{
    struct entry entry = {rows, rows->places.batch, row, walk};
    data_places_note_stack(&rows->places, walk);
    strides_tally(burst, &rows->tallies);
    VEC_EACH(tally, &rows->tallies) {
        if (tally->first)
            add_tally(&entry, tally);
    }
    VEC_SORT(hits, compare_hits);
    for (size_t first = 0, end = 0; first < hits->count; first = end) {
        while (end < hits->count && compare_patterns(&hits->items[first], &hits->items[end]) == 0)
            end++;
        add_hits(&entry, &hits->items[first], end - first);
    }
    entry.burst.step_count = burst->step_count;
    store_batch_add(entry.batch, TABLE_BURSTS, &entry.burst);
}

void burst_rows_release(struct burst_rows *rows)
{
    data_places_release(&rows->places);
    vec_release(&rows->tallies);
}
