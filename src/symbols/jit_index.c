/* jit_index.c: an extent is a range of addresses with all the code that was ever exactly there, in
 * order of time. It is listed in the one or two buckets that it touches, on the finest level whose
 * buckets are as large as it is. */
#include "symbols/jit_index.h"

#include "base/hash.h"
#include "base/key_sort.h"

enum {
    FINEST_BUCKET_BITS = 8,
    LEVEL_STEP_BITS = 4,
    /* These keep the work for one address small, whatever was announced. The newest counts. */
    BUCKET_SEARCH_LIMIT = 1024,
    REORDER_LIMIT = 256,
    NAME_LIMIT_BYTES = 4096,
    /* A code's share of the extents, links and maps. */
    OVERHEAD_BYTES = 512,
};
#define CODE_LIMIT_BYTES (64 * MIB)

struct version {
    uint64_t time_ns;
    const struct jit_code *code;
};

struct extent_key {
    uint64_t start_vaddr;
    uint32_t size_bytes, inlined_into, child_pid, is_undated;
};

struct jit_extent {
    struct extent_key key;
    VEC(struct version) versions;
};

struct jit_link {
    uint32_t extent, next; /* Counting from 1. */
};

void jit_index_release(struct jit_index *index)
{
    index->totals->used_bytes -= index->used_bytes;
    index->totals->code_bytes -= index->code_bytes;
    VEC_EACH(extent, &index->extents)
        vec_release(&extent->versions);
    vec_release(&index->extents);
    vec_release(&index->links);
    id_map_release(&index->extents_by_key);
    id_map_release(&index->links_by_bucket);
    interner_release(&index->texts);
    arena_release(&index->arena);
}

static unsigned bucket_bits(unsigned level)
{
    return FINEST_BUCKET_BITS + level * LEVEL_STEP_BITS;
}

static uint64_t bucket_of(uint64_t vaddr, unsigned level)
{
    return vaddr >> bucket_bits(level) << FINEST_BUCKET_BITS | level;
}

static void link_newest_extent(struct jit_index *index, uint64_t bucket)
{
    VEC_PUSH(&index->links, (struct jit_link){(uint32_t)index->extents.count,
                                              id_map_get(&index->links_by_bucket, bucket)});
    id_map_put(&index->links_by_bucket, bucket, (uint32_t)index->links.count);
}

static struct jit_extent *extent_for(struct jit_index *index, const struct jit_code *code)
{
    struct extent_key key = {code->start_vaddr, (uint32_t)code->size_bytes, code->inlined_into,
                             code->child_pid, code->is_undated};
    uint32_t id = id_map_intern(&index->extents_by_key, hash_bytes(&key, sizeof key));
    if (id > index->extents.count) {
        VEC_PUSH(&index->extents, (struct jit_extent){.key = key});
        unsigned level = 0;
        while (code->size_bytes > UINT64_C(1) << bucket_bits(level))
            level++;
        index->level_mask |= 1u << level;
        uint64_t first = bucket_of(code->start_vaddr, level);
        uint64_t last = bucket_of(code->start_vaddr + code->size_bytes - 1, level);
        link_newest_extent(index, first);
        if (last != first)
            link_newest_extent(index, last);
    }
    return &index->extents.items[id - 1];
}

static void charge(struct jit_index *index, uint64_t size_bytes)
{
    index->used_bytes += size_bytes;
    index->totals->used_bytes += size_bytes;
}

static bool has_room(struct jit_index *index)
{
    bool is_full = index->totals->used_bytes >= JIT_MEMORY_LIMIT_BYTES;
    index->totals->refused_count += is_full;
    return !is_full;
}

static bool has_sound_range(const struct jit_code *code)
{
    return code->size_bytes > 0 && code->size_bytes <= UINT32_MAX &&
           code->start_vaddr + code->size_bytes > code->start_vaddr;
}

/* What `code` points to is the index's own. */
static const struct jit_code *insert(struct jit_index *index, struct jit_code code)
{
    __auto_type versions = &extent_for(index, &code)->versions;
    size_t place = versions->count;
    const struct jit_code *last = place ? versions->items[place - 1].code : NULL;
    if (last && code.is_undated && last->name == code.name)
        return last;

    index->has_inlined_code |= code.inlined_into != 0;
    index->latest_ns = MAX(index->latest_ns, code.is_undated ? 0 : code.time_ns);
    code.serial = ++index->totals->code_count;
    index->totals->oldest_news_ns = MIN(index->totals->oldest_news_ns, code.time_ns);
    charge(index, OVERHEAD_BYTES);
    VEC_PUSH(versions, (struct version){0});
    for (; place > 0 && versions->items[place - 1].time_ns > code.time_ns; place--) {
        if (versions->count - place > REORDER_LIMIT) {
            code.time_ns = versions->items[place - 1].time_ns;
            break;
        }
        versions->items[place] = versions->items[place - 1];
    }
    versions->items[place] =
        (struct version){code.time_ns, arena_copy(&index->arena, &code, sizeof code)};
    return versions->items[place].code;
}

static const char *keep_text(struct jit_index *index, const char *text)
{
    if (!text)
        return NULL;
    uint32_t known_count = interner_count(&index->texts);
    size_t length = strnlen(text, NAME_LIMIT_BYTES);
    uint32_t id = interner_add(&index->texts, text, length);
    if (id > known_count)
        charge(index, length + OVERHEAD_BYTES / 8);
    return interner_key(&index->texts, id);
}

static const struct jit_line *keep_lines(struct jit_index *index, const struct jit_code *code)
{
    struct jit_line *lines = ARENA_ARRAY(&index->arena, struct jit_line, code->line_count);
    charge(index, code->line_count * sizeof *lines);
    for (size_t i = 0; i < code->line_count; i++) {
        lines[i] = code->lines[i];
        bool is_same_file = i > 0 && code->lines[i].file == code->lines[i - 1].file;
        lines[i].file = is_same_file ? lines[i - 1].file : keep_text(index, lines[i].file);
    }
    return lines;
}

/* Names matter more than code, which therefore has a limit of its own. */
static const uint8_t *keep_bytes(struct jit_index *index, const struct jit_code *code)
{
    if (!code->bytes || index->totals->code_bytes + code->size_bytes > CODE_LIMIT_BYTES)
        return NULL;
    index->code_bytes += code->size_bytes;
    index->totals->code_bytes += code->size_bytes;
    return arena_copy(&index->arena, code->bytes, code->size_bytes);
}

const struct jit_code *jit_index_add(struct jit_index *index, const struct jit_code *code)
{
    if (!has_sound_range(code) || !has_room(index))
        return NULL;
    struct jit_code kept = *code;
    kept.name = keep_text(index, code->name);
    kept.module = keep_text(index, code->module);
    kept.file = keep_text(index, code->file);
    kept.lines = code->line_count ? keep_lines(index, code) : NULL;
    kept.bytes = keep_bytes(index, code);
    return insert(index, kept);
}

struct search {
    uint64_t vaddr, time_ns;
    uint32_t inlined_into, child_pid;
    const struct jit_code *dated, *undated;
    bool is_early; /* `undated` was only announced after the time. */
    /* For the second round. */
    const struct jit_code *rival;
};

static void visit_own(const struct jit_index *index, struct search *search,
                      void (*visit)(struct search *, const struct jit_extent *))
{
    for (uint32_t levels = index->level_mask; levels; levels &= levels - 1) {
        uint32_t id = id_map_get(&index->links_by_bucket,
                                 bucket_of(search->vaddr, (unsigned)__builtin_ctz(levels)));
        for (unsigned count = 0; id && count < BUCKET_SEARCH_LIMIT; count++) {
            const struct jit_link *link = &index->links.items[id - 1];
            const struct jit_extent *extent = &index->extents.items[link->extent - 1];
            if (search->vaddr - extent->key.start_vaddr < extent->key.size_bytes &&
                extent->key.inlined_into == search->inlined_into &&
                extent->key.child_pid == search->child_pid)
                visit(search, extent);
            id = link->next;
        }
    }
}

/* Visits the extents that cover the address: the index's own, what it announced through the files
 * of its ancestors, and theirs up to the fork. */
static void visit_all(const struct jit_index *index, struct search *search,
                      void (*visit)(struct search *, const struct jit_extent *))
{
    uint64_t time_ns = search->time_ns;
    for (; index; index = index->parent) {
        search->child_pid = 0;
        visit_own(index, search, visit);
        search->child_pid = index->own_pid;
        for (const struct jit_index *up = index->parent; up && index->own_pid; up = up->parent)
            visit_own(up, search, visit);
        search->time_ns = MIN(search->time_ns, index->fork_ns);
    }
    search->time_ns = time_ns;
}

static bool is_later(const struct jit_code *a, const struct jit_code *b)
{
    return a->time_ns != b->time_ns ? a->time_ns > b->time_ns : a->serial > b->serial;
}

static void consider(struct search *search, const struct jit_extent *extent)
{
    size_t count = VEC_COUNT_UP_TO(&extent->versions, search->time_ns);
    const struct jit_code *code = extent->versions.items[count ? count - 1 : 0].code;
    if (!extent->key.is_undated) {
        if (count && (!search->dated || is_later(code, search->dated)))
            search->dated = code;
    } else if (!search->undated || (count ? search->is_early || is_later(code, search->undated)
                                          : search->is_early && is_later(search->undated, code))) {
        search->undated = code;
        search->is_early = !count;
    }
}

/* Neighbouring versions of undated code differ in name, so a rival is among the nearest three. */
static void consider_rivals(struct search *search, const struct jit_extent *extent)
{
    const struct jit_code *chosen = search->undated;
    size_t count = VEC_COUNT_UP_TO(&extent->versions, chosen->time_ns);
    size_t end = extent->key.is_undated ? MIN(count + 1, extent->versions.count) : 0;
    for (size_t i = count < 2 ? 0 : count - 2; i < end; i++) {
        const struct jit_code *code = extent->versions.items[i].code;
        if (strcmp(code->name, chosen->name) != 0 &&
            (!search->rival || code->time_ns == chosen->time_ns))
            search->rival = code;
    }
}

struct jit_match jit_index_find(const struct jit_index *index, uint64_t vaddr, uint64_t time_ns)
{
    struct search search = {.vaddr = vaddr, .time_ns = time_ns};
    visit_all(index, &search, consider);
    if (search.dated || !search.undated)
        return (struct jit_match){.code = search.dated};
    visit_all(index, &search, consider_rivals);
    bool is_tie =
        search.rival && (search.is_early || search.rival->time_ns == search.undated->time_ns);
    return (struct jit_match){search.undated, search.rival, is_tie};
}

const struct jit_code *jit_index_find_inlined(const struct jit_index *index,
                                              const struct jit_code *outer, uint64_t vaddr,
                                              uint64_t time_ns)
{
    struct search search = {.vaddr = vaddr, .time_ns = time_ns, .inlined_into = outer->method};
    if (outer->method)
        visit_all(index, &search, consider);
    return search.dated && search.dated->name ? search.dated : NULL;
}

void jit_index_remove(struct jit_index *index, const struct jit_code *code, uint64_t time_ns)
{
    struct search search = {.vaddr = code->start_vaddr,
                            .time_ns = time_ns,
                            .inlined_into = code->inlined_into,
                            .child_pid = code->child_pid};
    visit_own(index, &search, consider);
    if (search.dated == code && has_room(index))
        insert(index, (struct jit_code){.time_ns = time_ns,
                                        .start_vaddr = code->start_vaddr,
                                        .size_bytes = code->size_bytes,
                                        .inlined_into = code->inlined_into,
                                        .child_pid = code->child_pid});
}

const struct jit_code *jit_index_move(struct jit_index *index, const struct jit_code *code,
                                      uint64_t start_vaddr, uint64_t time_ns)
{
    jit_index_remove(index, code, time_ns);
    struct jit_code moved = *code;
    moved.start_vaddr = start_vaddr;
    moved.time_ns = time_ns;
    return has_sound_range(&moved) && has_room(index) ? insert(index, moved) : NULL;
}

uint64_t jit_code_next_line(const struct jit_code *code, uint64_t offset)
{
    size_t count = key_count_up_to(code->lines, code->line_count, sizeof *code->lines, offset);
    return count < code->line_count ? code->lines[count].offset : code->size_bytes;
}

struct jit_line jit_code_line(const struct jit_code *code, uint64_t vaddr)
{
    size_t count = key_count_up_to(code->lines, code->line_count, sizeof *code->lines,
                                   vaddr - code->start_vaddr);
    return count && code->lines[count - 1].line ? code->lines[count - 1] : (struct jit_line){0};
}
