#include "record/jit/frames.h"

#include "base/hash.h"
#include "base/text.h"
#include "capture/live_process.h"
#include "record/jit/space.h"

_Static_assert((int)EXIT_PATH_SAVED_COUNT == (int)UNWIND_SAVED_COUNT, "both have the same order");

enum {
    WINDOW_BYTES = 4096,
    SCRATCH_REGISTER = REGISTER_RAX, /* No caller relies on it. */
    FINGERPRINT_BYTES = 32,
    LONGEST_INSTRUCTION_BYTES = 15,
    /* Several times what an instruction takes, which leaves the recorder most of its time. */
    STEP_COST_NS = 1000,
};
#define BURST_NS (20 * NS_PER_MS)
/* Code that is read from memory may be replaced unannounced. For this long it is taken to stay: at
 * the innermost frame, and elsewhere. */
#define LEAF_TRUST_NS (2 * NS_PER_MS)
#define TRUST_NS (100 * NS_PER_MS)

struct known_frame {
    struct jit_frame frame;
    uint64_t fingerprint, checked_ns; /* Of code in memory. */
};

struct code_source {
    struct jit_frames *frames;
    const struct site *site;
    const struct jit_code *code; /* NULL for code that is read from a file or from memory. */
    uint32_t tid;
    uint64_t time_ns;
    bool is_in_memory, was_replaced;
    uint64_t window_vaddr;
    struct text window;
};

void jit_frames_release(struct jit_frames *frames)
{
    vec_release(&frames->known);
    id_map_release(&frames->positions_by_key);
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
    const struct known_frame *known = source->was_replaced ? NULL : find_known(source, vaddr);
    return known && known->frame.is_certain &&
           (!source->is_in_memory || source->time_ns < known->checked_ns + TRUST_NS);
}

static struct bytes read_code(void *context, uint64_t vaddr)
{
    struct code_source *source = context;
    const struct module *module = source->site->module;
    const struct jit_code *code = source->code;
    if (module->row.kind != MODULE_ANONYMOUS)
        return module->object ? object_file_bytes_at(module->object, vaddr) : (struct bytes){0};
    if (code && vaddr - code->start_vaddr < code->size_bytes)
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

static enum unwind_register register_of(struct exit_path_base base)
{
    return base.is_rbp ? REGISTER_RBP : REGISTER_RSP;
}

uint64_t jit_frame_prepare(const struct jit_frame *frame, const struct unwind_memory *memory,
                           struct unwind_registers *registers)
{
    if (!frame->base.is_stored)
        return 0;
    uint64_t slot_vaddr =
        registers->values[register_of(frame->base)] + (uint64_t)frame->base.slot_bytes;
    registers->values[SCRATCH_REGISTER] = 0;
    unwind_memory_read(memory, slot_vaddr, &registers->values[SCRATCH_REGISTER]);
    return registers->values[SCRATCH_REGISTER];
}

static struct jit_frame frame_from(const struct exit_path *path)
{
    struct jit_frame frame = {
        .rule = {.kind = RULE_SIMPLE,
                 .cfa_register = path->base.is_stored ? SCRATCH_REGISTER : register_of(path->base),
                 .cfa_offset = path->frame_bytes},
        .base = path->base,
        .is_certain = path->kind == EXIT_PATH_RETURNS};
    for (size_t i = 0; i < UNWIND_SAVED_COUNT; i++) {
        int64_t words = path->saved_bytes[i] / UNWIND_WORD_BYTES;
        if (words < 0 || words > UINT8_MAX)
            return (struct jit_frame){0};
        frame.rule.saved_words[i] = (uint8_t)words;
    }
    return path->kind == EXIT_PATH_NONE ? (struct jit_frame){0} : frame;
}

/* 0 if the code cannot be read. */
static uint64_t fingerprint_of(const struct code_source *source)
{
    uint8_t code[FINGERPRINT_BYTES];
    size_t size_bytes = live_process_read(source->tid, source->site->offset, code, sizeof code);
    return size_bytes ? hash_bytes(code, size_bytes) : 0;
}

static struct jit_frame search(struct code_source *source, uint64_t fingerprint)
{
    struct jit_frames *frames = source->frames;
    if (frames->busy_until_ns > source->time_ns + BURST_NS)
        return (struct jit_frame){0};
    struct exit_path path = exit_path_find(&(struct exit_path_code){read_code, is_known, source},
                                           source->site->offset, source->site->is_return);
    text_release(&source->window);
    frames->busy_until_ns =
        MAX(frames->busy_until_ns, source->time_ns) + (uint64_t)path.step_count * STEP_COST_NS;
    struct jit_frame frame = path.kind == EXIT_PATH_JOINS
                                 ? find_known(source, path.known_vaddr)->frame
                                 : frame_from(&path);
    uint32_t position =
        id_map_intern(&frames->positions_by_key, key_of(source, source->site->offset));
    VEC_EXTEND(&frames->known, position);
    frames->known.items[position - 1] = (struct known_frame){frame, fingerprint, source->time_ns};
    return frame;
}

/* Announced bytes are surer than memory, which may have been reused or have gone. But a file can
 * lag behind, so its code is only known to have been there if it has later code too. ITT never
 * lags. */
static const struct jit_code *sure_code(const struct jit_site *site, uint64_t time_ns)
{
    const struct jit_code *code = site->code;
    return code && code->bytes && (code->method || site->space->index.latest_ns >= time_ns) ? code
                                                                                            : NULL;
}

struct jit_frame jit_frames_find(struct jit_frames *frames, const struct site *site, uint32_t tid,
                                 uint64_t time_ns)
{
    struct code_source source = {.frames = frames, .site = site, .tid = tid, .time_ns = time_ns};
    if (site->module->row.kind == MODULE_ANONYMOUS) {
        source.code = sure_code((const struct jit_site *)site, time_ns);
        source.is_in_memory = !source.code;
    }
    struct known_frame *known = find_known(&source, site->offset);
    uint64_t trust_ns = site->is_return ? TRUST_NS : LEAF_TRUST_NS;
    if (known && (!source.is_in_memory || time_ns < known->checked_ns + trust_ns))
        return known->frame;

    uint64_t fingerprint = source.is_in_memory ? fingerprint_of(&source) : 0;
    source.was_replaced = known && fingerprint && fingerprint != known->fingerprint;
    if (!known || source.was_replaced)
        return search(&source, fingerprint);
    known->checked_ns = time_ns;
    return known->frame;
}
