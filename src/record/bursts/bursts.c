#include "record/bursts/bursts.h"

#include <stdlib.h>

#include "analysis/hazards/sharing.h"
#include "analysis/hazards/store_buffer.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/os_clock.h"
#include "base/os_thread.h"
#include "capture/live_process.h"
#include "record/bursts/budget.h"
#include "record/bursts/burst_rows.h"

enum {
    /* A sample tends to land just after a stall, so a burst must reach round the loop. */
    STEP_COUNT = 512,
    /* One burst in so many is longer, for loops with a long body. */
    LONG_STEP_COUNT = 2048,
    LONG_EVERY = 8,
    HOT_BLOCK_BYTES = 1024,
    SAMPLED_LIMIT = 1 << 20,
};

/* Memory that is read later than this says too little about the time of the sample. */
#define LATE_LIMIT_NS (30 * NS_PER_MS)

struct bursts {
    struct emulator *emulator;
    struct burst_budget budget;
    VEC(struct thread_budget) threads; /* By id. */
    struct id_map sampled_instructions, sampled_blocks;
    struct sharing_model sharing;
    struct hit_list hits;
    struct burst_rows rows;
};

/* The context of the emulator's source. */
struct sampled_thread {
    const struct bursts *bursts;
    struct process *process;
    uint32_t tid;
    bool is_stale;
    uint64_t code_vaddr; /* Code that is in no file is read in pieces. */
    size_t code_bytes;
    uint8_t code[EMULATOR_CHUNK_BYTES];
};

struct bursts *bursts_create(struct store_batch *batch)
{
    struct bursts *bursts = MEMORY_NEW(struct bursts);
    bursts->emulator = emulator_create();
    bursts->budget.cpu_count = os_thread_cpu_count();
    bursts->rows.places.batch = batch;
    store_batch_set_statistic(batch, STATISTIC_MEMORY_ACCESS, 1);
    return bursts;
}

void bursts_destroy(struct bursts *bursts)
{
    if (!bursts)
        return;
    emulator_destroy(bursts->emulator);
    vec_release(&bursts->threads);
    id_map_release(&bursts->sampled_instructions);
    id_map_release(&bursts->sampled_blocks);
    sharing_release(&bursts->sharing);
    vec_release(&bursts->hits);
    burst_rows_release(&bursts->rows);
    free(bursts);
}

static uint64_t key_of(const struct process *process, uint64_t vaddr)
{
    return vaddr + hash_u64(process->row.id);
}

static struct bytes live_code_at(struct sampled_thread *thread, uint64_t vaddr)
{
    uint64_t skipped_bytes = vaddr - thread->code_vaddr;
    if (skipped_bytes >= thread->code_bytes ||
        thread->code_bytes - skipped_bytes < OPERATION_LIMIT_BYTES) {
        thread->code_vaddr = vaddr;
        thread->code_bytes = thread->is_stale ? 0
                                              : live_process_read(thread->tid, vaddr, thread->code,
                                                                  sizeof thread->code);
        skipped_bytes = 0;
    }
    return (struct bytes){thread->code + skipped_bytes, thread->code_bytes - skipped_bytes};
}

static struct bytes code_at(void *context, uint64_t vaddr)
{
    struct sampled_thread *thread = context;
    const struct mapping *mapping = address_space_find(&thread->process->space, vaddr);
    if (!mapping)
        return (struct bytes){0};
    const struct object_file *object = mapping->module ? mapping->module->object : NULL;
    uint64_t offset = 0;
    if (!object ||
        !object_file_vaddr_at(object, vaddr - mapping->start_vaddr + mapping->file_offset, &offset))
        return live_code_at(thread, vaddr);
    return object_file_bytes_at(object, offset);
}

static bool read_memory(void *context, uint64_t vaddr, uint8_t *out)
{
    const struct sampled_thread *thread = context;
    return !thread->is_stale &&
           live_process_read(thread->tid, vaddr, out, EMULATOR_CHUNK_BYTES) == EMULATOR_CHUNK_BYTES;
}

static bool is_sampled(void *context, uint64_t vaddr)
{
    const struct sampled_thread *thread = context;
    return id_map_get(&thread->bursts->sampled_instructions, key_of(thread->process, vaddr));
}

/* Whether code near the sample has had one before. */
static bool note_sampled(struct bursts *bursts, const struct process *process, uint64_t pc_vaddr)
{
    if (bursts->sampled_instructions.count == SAMPLED_LIMIT) {
        id_map_release(&bursts->sampled_instructions);
        id_map_release(&bursts->sampled_blocks);
    }
    size_t block_count = bursts->sampled_blocks.count;
    id_map_intern(&bursts->sampled_instructions, key_of(process, pc_vaddr));
    return id_map_intern(&bursts->sampled_blocks, key_of(process, pc_vaddr / HOT_BLOCK_BYTES)) <=
           block_count;
}

/* A leaf keeps variables below the stack pointer, where the sample's copy does not reach. What is
 * there now is the leaf's own only while its return address is still in place. */
static bool has_returned(const struct frame_walk *walk)
{
    if (walk->frames.count < 2)
        return true;
    const struct frame *caller = &walk->frames.items[1];
    uint64_t found_vaddr = 0;
    live_process_read(walk->tid, caller->pc_slot_vaddr, &found_vaddr, sizeof found_vaddr);
    return found_vaddr != caller->pc_vaddr;
}

static struct emulator_snapshot snapshot_of(const struct capture_sample *sample,
                                            const struct frame_walk *walk)
{
    static const uint8_t first_numbers[] = {REGISTER_RAX, REGISTER_RCX, REGISTER_RDX, REGISTER_RBX,
                                            REGISTER_RSP, REGISTER_RBP, REGISTER_RSI, REGISTER_RDI};
    struct emulator_snapshot snapshot = {.pc_vaddr = sample->registers[REGISTER_RIP],
                                         .flags = sample->flags,
                                         .stack = sample->stack,
                                         .has_stale_red_zone = has_returned(walk)};
    for (size_t i = 0; i < GENERAL_COUNT; i++)
        snapshot.registers[i] =
            sample->registers[i < COUNT_OF(first_numbers) ? first_numbers[i] : i];
    return snapshot;
}

/* Gives enum burst_state. */
static uint32_t follow(struct bursts *bursts, const struct capture_event *event,
                       const struct frame_walk *walk)
{
    struct sampled_thread thread = {
        .bursts = bursts,
        .process = walk->process,
        .tid = event->tid,
        .is_stale = os_clock_monotonic_ns() > event->time_ns + LATE_LIMIT_NS,
    };
    const struct emulator_source source = {code_at, read_memory, is_sampled, &thread};
    const struct emulator_snapshot snapshot = snapshot_of(event->sample, walk);
    emulator_start(bursts->emulator, &source, &snapshot);
    size_t left_count = hash_u64(event->time_ns) % LONG_EVERY ? STEP_COUNT : LONG_STEP_COUNT;
    while (left_count && emulator_step(bursts->emulator))
        left_count--;
    return (left_count ? BURST_STATE_CUT : 0) | (thread.is_stale ? BURST_STATE_STALE : 0) |
           (emulator_has_guessed(bursts->emulator) ? BURST_STATE_GUESSED : 0);
}

void bursts_see_sample(struct bursts *bursts, const struct thread *thread,
                       const struct capture_event *event, struct frame_walk *walk)
{
    const struct capture_sample *sample = event->sample;
    if (!sample->has_registers || sample->is_32_bit || sample->kernel_frames.size_bytes ||
        walk->frames.count == 0)
        return;
    VEC_EXTEND(&bursts->threads, thread->row.id + 1ULL);
    struct thread_budget *budget = &bursts->threads.items[thread->row.id];
    bool is_hot = note_sampled(bursts, thread->process, sample->registers[REGISTER_RIP]);
    if (!budget_allows(&bursts->budget, budget, event->time_ns) || !is_hot)
        return;

    struct burst_row row = {
        .time_ns = event->time_ns, .thread = thread->row.id, .flags = follow(bursts, event, walk)};
    const struct burst *burst = emulator_burst(bursts->emulator);
    bursts->hits.count = 0;
    store_buffer_find_hits(burst, &bursts->hits);
    if (thread->process->thread_count > 1)
        sharing_find_hits(&bursts->sharing, burst,
                          (struct burst_origin){event->time_ns, thread->process->row.id,
                                                thread->row.id, sample->cpu},
                          &bursts->hits);
    burst_rows_add(&bursts->rows, row, walk, burst, &bursts->hits);
    budget_charge(&bursts->budget, budget, burst, emulator_effort(bursts->emulator));
}
