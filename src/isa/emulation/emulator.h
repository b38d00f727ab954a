/* emulator.h: works out a burst from one snapshot of a thread, without stopping or changing it.
 *
 * It computes integer instructions on a private copy of registers and memory. Every value carries
 * its doubt, so the result of anything else is unknown, and so is an address that is made from it.
 * The code is untrusted: any bytes give a burst, in time in proportion to its length.
 * Threads: one for each emulator. */
#pragma once

#include "base/bytes.h"
#include "base/cleanup.h"
#include "isa/burst.h"
#include "isa/emulation/operation.h"

enum {
    EMULATOR_STEP_LIMIT = 4096,
    EMULATOR_CHUNK_BYTES = 256
};

struct emulator_source {
    /* The bytes from `vaddr` on, valid until the next call. Empty if there is no code. */
    struct bytes (*code_at)(void *context, uint64_t vaddr);
    /* Fills the EMULATOR_CHUNK_BYTES at `vaddr`, which is a multiple of that. They may be later
     * than the snapshot. */
    bool (*read)(void *context, uint64_t vaddr, uint8_t *out);
    /* Whether the instruction is known to run. It guides branches whose condition is unknown. */
    bool (*is_sampled)(void *context, uint64_t vaddr);
    void *context;
};

struct emulator_snapshot {
    uint64_t registers[GENERAL_COUNT];
    uint64_t pc_vaddr;
    uint32_t flags;          /* 0 if they are not known. */
    struct bytes stack;      /* From the stack pointer up. */
    bool has_stale_red_zone; /* What lies below the stack pointer now belongs to another call. */
};

/* What a burst took, so that callers can keep to a budget. */
struct emulator_effort {
    uint32_t decode_count, read_count;
    uint32_t search_count; /* Instructions that were looked at to guess branches. */
};

struct value {
    uint64_t bits; /* Arbitrary, but consistent, if it is not known. */
    uint16_t doubt;
};

struct emulator;

struct emulator *emulator_create(void);
void emulator_destroy(struct emulator *emulator);
DEFINE_CLEANUP(emulator, emulator_destroy)

/* Begins a burst. Borrows the source and the snapshot's stack until the next. */
void emulator_start(struct emulator *emulator, const struct emulator_source *source,
                    const struct emulator_snapshot *snapshot);
/* Follows one instruction. False if the burst cannot go on: at a system call, at a jump to an
 * unknown place, or at a limit. */
bool emulator_step(struct emulator *emulator);

/* The burst so far. */
const struct burst *emulator_burst(const struct emulator *emulator);
struct emulator_effort emulator_effort(const struct emulator *emulator);
struct value emulator_register(const struct emulator *emulator, enum general_register number);
uint64_t emulator_pc_vaddr(const struct emulator *emulator);
bool emulator_has_guessed(const struct emulator *emulator);
