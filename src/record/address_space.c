#include "record/address_space.h"

#include <string.h>

#include "base/bisect.h"

static size_t first_ending_after(const struct address_space *space, uint64_t vaddr)
{
    return BISECT(i, space->mappings.count, space->mappings.items[i].end_vaddr <= vaddr);
}

void address_space_map(struct address_space *space, struct mapping mapping)
{
    if (mapping.end_vaddr <= mapping.start_vaddr)
        return;
    space->change_count++;
    size_t count = space->mappings.count;
    VEC_RESERVE(&space->mappings, count + 2);
    struct mapping *all = space->mappings.items;
    size_t first = first_ending_after(space, mapping.start_vaddr), end = first;
    while (end < count && all[end].start_vaddr < mapping.end_vaddr)
        end++;

    struct mapping pieces[3];
    size_t piece_count = 0;
    if (first < end && all[first].start_vaddr < mapping.start_vaddr) {
        pieces[piece_count] = all[first];
        pieces[piece_count++].end_vaddr = mapping.start_vaddr;
    }
    pieces[piece_count++] = mapping;
    if (first < end && all[end - 1].end_vaddr > mapping.end_vaddr) {
        struct mapping rest = all[end - 1];
        rest.file_offset += mapping.end_vaddr - rest.start_vaddr;
        rest.start_vaddr = mapping.end_vaddr;
        pieces[piece_count++] = rest;
    }
    memmove(all + first + piece_count, all + end, (count - end) * sizeof *all);
    memcpy(all + first, pieces, piece_count * sizeof *all);
    space->mappings.count = count - (end - first) + piece_count;
}

static const struct mapping *if_covering(const struct address_space *space, size_t position,
                                         uint64_t vaddr)
{
    if (position >= space->mappings.count)
        return NULL;
    const struct mapping *mapping = &space->mappings.items[position];
    return vaddr >= mapping->start_vaddr && vaddr < mapping->end_vaddr ? mapping : NULL;
}

const struct mapping *address_space_find(struct address_space *space, uint64_t vaddr)
{
    const struct mapping *same = if_covering(space, space->last_hit, vaddr);
    if (same)
        return same;
    space->last_hit = first_ending_after(space, vaddr);
    return if_covering(space, space->last_hit, vaddr);
}

void address_space_copy(struct address_space *to, const struct address_space *from)
{
    to->mappings.count = 0;
    VEC_EACH(mapping, &from->mappings)
        VEC_PUSH(&to->mappings, *mapping);
}

void address_space_release(struct address_space *space)
{
    vec_release(&space->mappings);
}
