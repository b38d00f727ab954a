/* emulator_test.c: what the emulator knows and does not know. tests/tools/burst_oracle.c checks its
 * arithmetic against the CPU. */
#include <string.h>

#include "code_fixture.h"
#include "isa/emulation/emulator.h"
#include "testing.h"

enum {
    DATA = 0x200000, /* Every general register but rsp points here. */
    STACK = 0x700000,
    POINTER = 0x300000, /* What every word of memory holds. */
};

struct world {
    struct arena arena;
    struct bytes code;
    uint64_t sampled_vaddr;
    bool has_stale_red_zone;
    struct emulator *emulator;
};

static void world_release(struct world *world)
{
    emulator_destroy(world->emulator);
    arena_release(&world->arena);
}

static struct bytes code_at(void *context, uint64_t vaddr)
{
    struct bytes code = ((struct world *)context)->code;
    size_t skipped_bytes = MIN(vaddr - CODE_VADDR, code.size_bytes);
    return (struct bytes){code.data + skipped_bytes, code.size_bytes - skipped_bytes};
}

static bool read_memory(void *context, uint64_t vaddr, uint8_t *out)
{
    (void)context;
    const uint64_t word = POINTER;
    for (size_t at = 0; at < EMULATOR_CHUNK_BYTES; at += sizeof word)
        memcpy(out + at, &word, sizeof word);
    return vaddr >= DATA;
}

static bool is_sampled(void *context, uint64_t vaddr)
{
    return vaddr == ((struct world *)context)->sampled_vaddr;
}

static const struct burst *run_code(struct world *world)
{
    static const uint8_t stack[8] = {0x40};
    const struct emulator_source source = {code_at, read_memory, is_sampled, world};
    struct emulator_snapshot snapshot = {.pc_vaddr = CODE_VADDR,
                                         .stack = {stack, sizeof stack},
                                         .has_stale_red_zone = world->has_stale_red_zone};
    for (size_t i = 0; i < GENERAL_COUNT; i++)
        snapshot.registers[i] = i == GENERAL_RSP ? STACK : DATA;
    if (!world->emulator)
        world->emulator = emulator_create();
    emulator_start(world->emulator, &source, &snapshot);
    while (emulator_step(world->emulator))
        continue;
    return emulator_burst(world->emulator);
}

/* The last access. */
static struct burst_access run(struct world *world, const char *hex)
{
    world->code = code_fixture_bytes(hex, &world->arena);
    const struct burst *burst = run_code(world);
    return burst->accesses.count ? burst->accesses.items[burst->accesses.count - 1]
                                 : (struct burst_access){0};
}

#define LOAD_AT_RAX "8b08" /* mov ecx, [rax] */

static void an_address_says_where_its_value_came_from(void **state)
{
    (void)state;
    CLEANUP(world_release) struct world world = {0};
    struct burst_access access = run(&world, "488b0424" LOAD_AT_RAX); /* mov rax, [rsp] */
    assert_true(access.vaddr == 0x40 && access.doubt == DOUBT_NONE);
    access = run(&world, "488b03" LOAD_AT_RAX); /* mov rax, [rbx] */
    assert_true(access.vaddr == POINTER && access.doubt == DOUBT_LATE);
    access = run(&world, "48891b 488b03" LOAD_AT_RAX); /* mov [rbx], rbx; mov rax, [rbx] */
    assert_true(access.vaddr == DATA && access.doubt == DOUBT_NONE);
}

static void what_is_not_computed_gives_no_address(void **state)
{
    (void)state;
    static const char *const sources[] = {
        "66480f7ec0",         /* movq rax, xmm0 */
        "0f1103 488b4308",    /* movups [rbx], xmm0; mov rax, [rbx+8] */
        "0f2fc1 480f47c3",    /* comiss xmm0, xmm1; cmova rax, rbx */
        "31c0 488b00",        /* xor eax, eax; mov rax, [rax] */
        "64488b042500000000", /* mov rax, fs:0 */
        "f3aa 488b03",        /* rep stosb; mov rax, [rbx] */
        "488b4424f8",         /* mov rax, [rsp-8] */
    };
    CLEANUP(world_release) struct world world = {.has_stale_red_zone = true};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        struct burst_access access =
            run(&world, arena_printf(&world.arena, "%s" LOAD_AT_RAX, sources[i]));
        assert_int_equal(access.size_bytes, 4);
        assert_false(burst_access_is_known(&access));
    }
}

static void avx_512_accesses_have_their_true_size_and_place(void **state)
{
    (void)state;
    CLEANUP(world_release) struct world world = {0};
    struct burst_access access = run(&world, "62f1fe486f4001"); /* vmovdqu64 zmm0, [rax+64] */
    assert_true(access.vaddr == DATA + 64 && access.size_bytes == 64 &&
                access.flags == BURST_READS);
    access = run(&world, "62f1fe487f40ff"); /* vmovdqu64 [rax-64], zmm0 */
    assert_true(access.vaddr == DATA - 64 && access.size_bytes == 64 &&
                access.flags == BURST_WRITES);
    access = run(&world, "62f17c58584001"); /* vaddps zmm0, zmm0, [rax+4]{1to16} */
    assert_true(access.vaddr == DATA + 4 && access.size_bytes == 4);
    assert_true(run(&world, "62f1fe497f00").flags & BURST_VAGUE);   /* vmovdqu64 [rax]{k1}, zmm0 */
    assert_true(run(&world, "62f27d4990040f").flags & BURST_VAGUE); /* vpgatherdd */
}

static void instructions_that_only_name_memory_make_no_access(void **state)
{
    (void)state;
    CLEANUP(world_release) struct world world = {0};
    /* lea, a long nop, prefetcht0, prefetchw and endbr64 */
    assert_int_equal(run(&world, "488d4301 0f1f440000 0f1808 0f0d08 f30f1efa").size_bytes, 0);
    assert_int_equal(emulator_burst(world.emulator)->step_count, 5);
}

static void an_unknown_branch_goes_towards_samples_and_is_marked(void **state)
{
    (void)state;
    /* comiss; ja over; mov cl, [rax]; syscall; over: mov ecx, [rax] */
    const char *code = "0f2fc1 7704 8a08 0f05" LOAD_AT_RAX;
    CLEANUP(world_release) struct world world = {.sampled_vaddr = CODE_VADDR + 7};
    struct burst_access access = run(&world, code);
    assert_true(access.size_bytes == 1 && access.flags & BURST_GUESSED);
    world.sampled_vaddr = CODE_VADDR + 9;
    assert_int_equal(run(&world, code).size_bytes, 4);
}

static void any_bytes_give_a_burst_that_ends(void **state)
{
    (void)state;
    CLEANUP(world_release) struct world world = {0};
    uint8_t code[128];
    uint64_t seed = 1, step_count = 0;
    world.code = (struct bytes){code, sizeof code};
    for (int round = 0; round < 10000; round++) {
        for (size_t i = 0; i < sizeof code; i++)
            code[i] = (uint8_t)testing_random(&seed, 256);
        const struct burst *burst = run_code(&world);
        step_count += burst->step_count;
        assert_in_range(burst->step_count, 0, EMULATOR_STEP_LIMIT);
        VEC_EACH(access, &burst->accesses) {
            assert_true(access->instruction < burst->instruction_count);
            assert_true(access->size_bytes > 0 || access->flags & BURST_VAGUE);
        }
    }
    assert_true(step_count > 10000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_address_says_where_its_value_came_from),
        cmocka_unit_test(what_is_not_computed_gives_no_address),
        cmocka_unit_test(avx_512_accesses_have_their_true_size_and_place),
        cmocka_unit_test(instructions_that_only_name_memory_make_no_access),
        cmocka_unit_test(an_unknown_branch_goes_towards_samples_and_is_marked),
        cmocka_unit_test(any_bytes_give_a_burst_that_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
