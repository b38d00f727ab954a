#include "symbols/jit_methods.h"

#include "base/cursor.h"
#include "base/key_sort.h"

enum {
    /* Keeps the work for one event small, however many regions a method has. */
    REGION_SEARCH_LIMIT = 4096
};

struct jit_region {
    const struct jit_code *code;
    uint32_t next; /* Counting from 1. */
};

typedef VEC(struct jit_line) line_list;

void jit_methods_release(struct jit_methods *methods)
{
    vec_release(&methods->regions);
    id_map_release(&methods->newest_regions);
    id_map_release(&methods->newest_loads);
}

static const struct jit_code *newest_load(const struct jit_methods *methods, uint32_t method)
{
    uint32_t id = id_map_get(&methods->newest_loads, method);
    return id ? methods->regions.items[id - 1].code : NULL;
}

static void add(struct jit_methods *methods, struct jit_index *index, const struct jit_code *code)
{
    const struct jit_code *kept = code->name ? jit_index_add(index, code) : NULL;
    if (!kept)
        return;
    uint32_t owner = code->inlined_into ? code->inlined_into : code->method;
    VEC_PUSH(&methods->regions,
             (struct jit_region){kept, id_map_get(&methods->newest_regions, owner)});
    id_map_put(&methods->newest_regions, owner, (uint32_t)methods->regions.count);
    id_map_put(&methods->newest_loads, code->method, (uint32_t)methods->regions.count);
}

static bool overlap(const struct jit_code *a, const struct jit_code *b)
{
    return a->start_vaddr - b->start_vaddr < b->size_bytes ||
           b->start_vaddr - a->start_vaddr < a->size_bytes;
}

/* What was inlined into the method's earlier code there is not in the new code. */
static void forget_inlined(struct jit_methods *methods, struct jit_index *index,
                           const struct jit_code *code)
{
    uint32_t id = id_map_get(&methods->newest_regions, code->method);
    for (unsigned count = 0; id && count < REGION_SEARCH_LIMIT; count++) {
        const struct jit_code *old = methods->regions.items[id - 1].code;
        if (old->inlined_into && overlap(old, code))
            jit_index_remove(index, old, code->time_ns);
        else if (old->start_vaddr == code->start_vaddr && old->size_bytes == code->size_bytes)
            break; /* That one has seen to the rest. */
        id = methods->regions.items[id - 1].next;
    }
}

static void read_lines(struct bytes table, const char *file, line_list *out)
{
    for (struct cursor in = cursor_over(table); cursor_left(&in) >= 2 * sizeof(uint32_t);) {
        uint32_t end_offset = cursor_u32(&in);
        VEC_PUSH(out, (struct jit_line){end_offset, file, cursor_u32(&in)});
    }
    if (!out->count)
        return;
    VEC_SORT_BY_KEY(out);
    VEC_PUSH(out, (struct jit_line){.file = file});
    for (size_t i = out->count - 1; i > 0; i--)
        out->items[i].offset = out->items[i - 1].offset;
    out->items[0].offset = 0;
}

void jit_methods_load(struct jit_methods *methods, struct jit_index *index, struct jit_code code,
                      struct bytes line_table)
{
    /* Each copy of Intel's stub counts methods from 1, so a number with another name is another. */
    const struct jit_code *earlier = newest_load(methods, code.method);
    if (earlier && (!code.name || strcmp(code.name, earlier->name) == 0)) {
        code.name = earlier->name;
        code.file = code.file ? code.file : earlier->file;
        code.module = code.module ? code.module : earlier->module;
    }
    if (earlier && !code.inlined_into)
        forget_inlined(methods, index, &code);
    CLEANUP(vec_release) line_list lines = {0};
    read_lines(line_table, code.file, &lines);
    code.lines = lines.items;
    code.line_count = (uint32_t)lines.count;
    add(methods, index, &code);
}

void jit_methods_unload(struct jit_methods *methods, struct jit_index *index, uint32_t method,
                        uint64_t time_ns)
{
    for (uint32_t id = id_map_get(&methods->newest_regions, method); id;
         id = methods->regions.items[id - 1].next)
        jit_index_remove(index, methods->regions.items[id - 1].code, time_ns);
    id_map_remove(&methods->newest_regions, method);
}
