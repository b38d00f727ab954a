#include "record/jit/frames.h"

#include "base/hash.h"
#include "base/text.h"
#include "capture/live_process.h"
#include "isa/exit_path.h"
#include "record/jit/space.h"

_Static_assert((int)EXIT_PATH_SAVED_COUNT == (int)UNWIND_SAVED_COUNT, "both have the same order");

enum {
    WINDOW_BYTES = 4096,
    LONGEST_INSTRUCTION_BYTES = 15,
    /* Several times what an instruction takes, which leaves the recorder most of its time. */
    STEP_COST_NS = 500,
};
#define BURST_NS (200 * NS_PER_MS)
#define SEARCH_AGAIN_NS (50 * NS_PER_MS)

struct known_frame {
    struct jit_frame frame;
    uint64_t searched_ns;
};

struct code_source {
    struct jit_frames *frames;
    const struct site *site;
    const struct jit_code *code; /* NULL in a file, and where none was announced. */
    uint32_t tid;
    bool trusts_known;
    uint64_t window_vaddr;
    struct text window;
};

void jit_frames_release(struct jit_frames *frames)
{
    vec_release(&frames->known);
    id_map_release(&frames->positions_by_key);
}

static struct code_source source_for(struct jit_frames *frames, const struct site *site,
                                     uint32_t tid)
{
    bool is_jit = site->module->row.kind == MODULE_ANONYMOUS;
    return (struct code_source){.frames = frames,
                                .site = site,
                                .code = is_jit ? ((const struct jit_site *)site)->code : NULL,
                                .tid = tid};
}

static uint64_t key_of(const struct code_source *source, uint64_t vaddr)
{
    uint64_t module = hash_u64((uintptr_t)source->site->module);
    return hash_u64(module + (source->code ? source->code->serial : 0)) + vaddr;
}

static struct known_frame *find_known(const struct code_source *source, uint64_t vaddr)
{
    uint32_t position = id_map_get(&source->frames->positions_by_key, key_of(source, vaddr));
    return position ? &source->frames->known.items[position - 1] : NULL;
}

static bool is_known(void *context, uint64_t vaddr)
{
    const struct code_source *source = context;
    const struct known_frame *known = source->trusts_known ? find_known(source, vaddr) : NULL;
    return known && known->frame.is_certain;
}

/* The announced bytes are surer than memory, which may have been reused or have gone. */
static struct bytes read_code(void *context, uint64_t vaddr)
{
    struct code_source *source = context;
    const struct module *module = source->site->module;
    const struct jit_code *code = source->code;
    if (module->row.kind != MODULE_ANONYMOUS)
        return module->object ? object_file_bytes_at(module->object, vaddr) : (struct bytes){0};
    if (code && code->bytes && vaddr - code->start_vaddr < code->size_bytes)
        return (struct bytes){code->bytes + (vaddr - code->start_vaddr),
                              code->size_bytes - (vaddr - code->start_vaddr)};

    struct text *window = &source->window;
    if (vaddr - source->window_vaddr >= MIN(window->length, (size_t)WINDOW_BYTES)) {
        const size_t size_bytes = WINDOW_BYTES + LONGEST_INSTRUCTION_BYTES;
        source->window_vaddr = vaddr - vaddr % WINDOW_BYTES;
        text_set_length(window, 0);
        text_set_length(window, live_process_read(source->tid, source->window_vaddr,
                                                  text_reserve(window, size_bytes), size_bytes));
    }
    size_t offset = MIN(vaddr - source->window_vaddr, window->length);
    return (struct bytes){(const uint8_t *)window->data + offset, window->length - offset};
}

static struct jit_frame frame_from(const struct exit_path *path)
{
    struct jit_frame frame = {
        .rule = {.kind = RULE_SIMPLE,
                 .cfa_register = path->is_from_rbp ? REGISTER_RBP : REGISTER_RSP,
                 .cfa_offset = path->frame_bytes},
        .is_certain = path->kind == EXIT_PATH_RETURNS};
    for (size_t i = 0; i < UNWIND_SAVED_COUNT; i++) {
        int64_t words = path->saved_bytes[i] / UNWIND_WORD_BYTES;
        if (words < 0 || words > UINT8_MAX)
            return (struct jit_frame){0};
        frame.rule.saved_words[i] = (uint8_t)words;
    }
    return path->kind == EXIT_PATH_NONE ? (struct jit_frame){0} : frame;
}

static struct jit_frame search(struct code_source *source, uint64_t time_ns)
{
    struct jit_frames *frames = source->frames;
    if (frames->busy_until_ns > time_ns + BURST_NS)
        return (struct jit_frame){0};
    struct exit_path path = exit_path_find(&(struct exit_path_code){read_code, is_known, source},
                                           source->site->offset, source->site->is_return);
    text_release(&source->window);
    frames->busy_until_ns =
        MAX(frames->busy_until_ns, time_ns) + (uint64_t)path.step_count * STEP_COST_NS;
    struct jit_frame frame = path.kind == EXIT_PATH_JOINS
                                 ? find_known(source, path.known_vaddr)->frame
                                 : frame_from(&path);
    uint32_t position =
        id_map_intern(&frames->positions_by_key, key_of(source, source->site->offset));
    VEC_EXTEND(&frames->known, position);
    frames->known.items[position - 1] = (struct known_frame){frame, time_ns};
    return frame;
}

struct jit_frame jit_frames_find(struct jit_frames *frames, const struct site *site, uint32_t tid,
                                 uint64_t time_ns)
{
    struct code_source source = source_for(frames, site, tid);
    const struct known_frame *known = find_known(&source, site->offset);
    source.trusts_known = true;
    return known ? known->frame : search(&source, time_ns);
}

void jit_frames_doubt(struct jit_frames *frames, const struct site *site, uint32_t tid,
                      uint64_t time_ns)
{
    struct code_source source = source_for(frames, site, tid);
    const struct known_frame *known = find_known(&source, site->offset);
    if (known && time_ns > known->searched_ns + SEARCH_AGAIN_NS)
        search(&source, time_ns);
}
