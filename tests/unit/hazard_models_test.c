/* hazard_models_test.c: the models of memory hazards, on bursts that are spelled out. */
#include "analysis/hazards/sharing.h"
#include "analysis/hazards/store_buffer.h"
#include "analysis/hazards/strides.h"
#include "base/units.h"
#include "testing.h"

enum {
    DATA = 0x10000,
    NONE = -1
};

static void burst_release(struct burst *burst)
{
    vec_release(&burst->accesses);
}

static struct burst_access *add(struct burst *burst, unsigned flags, uint64_t vaddr,
                                unsigned size_bytes)
{
    return VEC_PUSH(&burst->accesses,
                    (struct burst_access){.pc_vaddr = 1 + burst->step_count,
                                          .vaddr = vaddr,
                                          .step = burst->step_count++,
                                          .instruction = burst->instruction_count++,
                                          .size_bytes = size_bytes,
                                          .flags = flags});
}

static int only_kind(struct hit_list *hits)
{
    assert_in_range(hits->count, 0, 1);
    int kind = hits->count ? (int)hits->items[0].kind : NONE;
    vec_release(hits);
    return kind;
}

/* Empties the burst. */
static int kind_in(struct burst *burst)
{
    struct hit_list hits = {0};
    store_buffer_find_hits(burst, &hits);
    burst_release(burst);
    *burst = (struct burst){0};
    return only_kind(&hits);
}

static void a_load_is_blocked_unless_the_store_holds_all_its_bytes(void **state)
{
    (void)state;
    for (unsigned store_bytes = 1; store_bytes <= 16; store_bytes *= 2) {
        for (unsigned load_bytes = 1; load_bytes <= 16; load_bytes *= 2) {
            for (unsigned offset = 0; offset < 48; offset++) {
                unsigned shared_count = 0;
                for (unsigned byte = offset; byte < offset + load_bytes; byte++)
                    shared_count += byte >= 16 && byte < 16 + store_bytes;
                struct burst burst = {0};
                add(&burst, BURST_WRITES, DATA + 16, store_bytes);
                add(&burst, BURST_READS, DATA + offset, load_bytes);
                bool is_blocked = shared_count > 0 && shared_count < load_bytes;
                assert_int_equal(kind_in(&burst), is_blocked ? HIT_STORE_FORWARD : NONE);
            }
        }
    }
}

static void a_store_stops_mattering_once_it_is_covered_fenced_or_old(void **state)
{
    (void)state;
    struct burst burst = {0};
    add(&burst, BURST_WRITES, DATA, 1);
    add(&burst, BURST_WRITES, DATA, 8);
    add(&burst, BURST_READS, DATA, 8);
    assert_int_equal(kind_in(&burst), NONE);

    add(&burst, BURST_WRITES, DATA, 1);
    add(&burst, BURST_READS | BURST_AFTER_FENCE, DATA, 8);
    assert_int_equal(kind_in(&burst), NONE);

    add(&burst, BURST_WRITES, DATA, 1);
    burst.step_count += 200;
    add(&burst, BURST_READS, DATA, 8);
    assert_int_equal(kind_in(&burst), NONE);

    for (unsigned later_count = 55; later_count <= 56; later_count++) {
        add(&burst, BURST_WRITES, DATA, 1);
        for (unsigned i = 0; i < later_count; i++)
            add(&burst, BURST_WRITES, DATA + 64, 1);
        add(&burst, BURST_READS, DATA, 8);
        assert_int_equal(kind_in(&burst), later_count < 56 ? HIT_STORE_FORWARD : NONE);
    }
}

static void aliasing_needs_equal_low_bits_and_is_not_held_against_the_frame(void **state)
{
    (void)state;
    struct burst burst = {0};
    for (uint64_t distance = 3 * 4096 - 8; distance <= 3 * 4096 + 8; distance += 8) {
        add(&burst, BURST_WRITES, DATA, 8);
        add(&burst, BURST_READS, DATA + distance, 8);
        assert_int_equal(kind_in(&burst), distance % 4096 ? NONE : HIT_4K_ALIAS);
    }
    add(&burst, BURST_WRITES | BURST_FRAME_SLOT, DATA, 8);
    add(&burst, BURST_READS, DATA + 4096, 8);
    assert_int_equal(kind_in(&burst), NONE);
}

static void unknown_addresses_compare_only_with_their_own_kind(void **state)
{
    (void)state;
    struct burst burst = {0};
    for (unsigned other = DOUBT_NONE; other <= DOUBT_FIRST_FREE + 1; other++) {
        add(&burst, BURST_WRITES, DATA + 60, 1)->doubt = other;
        add(&burst, BURST_READS, DATA + 60, 8)->doubt = DOUBT_FIRST_FREE;
        assert_int_equal(kind_in(&burst), other == DOUBT_FIRST_FREE ? HIT_STORE_FORWARD : NONE);
    }
    add(&burst, BURST_READS | BURST_VAGUE, DATA + 60, 8);
    assert_int_equal(kind_in(&burst), NONE);
    add(&burst, BURST_READS, DATA + 60, 8)->doubt = DOUBT_LATE;
    assert_int_equal(kind_in(&burst), HIT_LINE_SPLIT);
}

struct turn {
    uint32_t thread, time_ms, flags, offset, process;
};

/* Of the last turn. */
static int kind_after(const struct turn *turns, size_t count)
{
    CLEANUP(sharing_release) struct sharing_model model = {0};
    int kind = NONE;
    for (const struct turn *turn = turns; turn < turns + count; turn++) {
        CLEANUP(burst_release) struct burst burst = {0};
        struct hit_list hits = {0};
        add(&burst, turn->flags, DATA + turn->offset, 8);
        sharing_find_hits(
            &model, &burst,
            (struct burst_origin){turn->time_ms * NS_PER_MS, turn->process, turn->thread, 0},
            &hits);
        kind = only_kind(&hits);
    }
    return kind;
}

#define KIND_AFTER(...) \
    kind_after((const struct turn[]){__VA_ARGS__}, COUNT_OF(((const struct turn[]){__VA_ARGS__})))
#define READ(thread, time_ms, offset)           \
    {                                           \
        thread, time_ms, BURST_READS, offset, 0 \
    }
#define WRITE(thread, time_ms, offset)           \
    {                                            \
        thread, time_ms, BURST_WRITES, offset, 0 \
    }

static void sharing_is_a_line_that_goes_back_and_forth(void **state)
{
    (void)state;
    assert_int_equal(KIND_AFTER(WRITE(1, 1, 0), WRITE(2, 2, 56), WRITE(1, 3, 0)),
                     HIT_FALSE_SHARING);
    assert_int_equal(KIND_AFTER(READ(1, 1, 0), WRITE(2, 2, 8), READ(1, 3, 0)), HIT_FALSE_SHARING);
    assert_int_equal(KIND_AFTER(READ(1, 1, 0), WRITE(2, 2, 4), READ(1, 3, 0)), HIT_TRUE_SHARING);
    assert_int_equal(KIND_AFTER(WRITE(1, 1, 0), WRITE(2, 2, 64), WRITE(1, 3, 0)), NONE);
    assert_int_equal(KIND_AFTER(READ(1, 1, 0), READ(2, 2, 0), READ(1, 3, 0)), NONE);
    assert_int_equal(KIND_AFTER(WRITE(2, 1, 8), WRITE(1, 2, 0), WRITE(1, 3, 0)), NONE);
    assert_int_equal(KIND_AFTER(WRITE(1, 1, 0), WRITE(2, 500, 8), WRITE(1, 501, 0)), NONE);
    assert_int_equal(KIND_AFTER(WRITE(1, 1, 0), {2, 2, BURST_WRITES, 8, 7}, WRITE(1, 3, 0)), NONE);
}

static void the_neighbour_of_a_lock_is_not_falsely_shared(void **state)
{
    (void)state;
    assert_int_equal(KIND_AFTER(WRITE(1, 1, 0), WRITE(2, 2, 0), READ(1, 3, 16)), NONE);
}

static void a_stride_survives_the_restarts_of_its_loop(void **state)
{
    (void)state;
    CLEANUP(burst_release) struct burst burst = {0};
    CLEANUP(vec_release) struct stride_tallies tallies = {0};
    for (unsigned i = 0; i < 3 * 10; i++)
        add(&burst, BURST_READS, DATA - i % 10 * 24, 8)->instruction = 0;
    strides_tally(&burst, &tallies);
    assert_int_equal(tallies.items[0].stride_bytes, -24);
    assert_int_equal(tallies.items[0].move_count, 3 * 10 - 1);
    assert_int_equal(tallies.items[0].stride_count, 3 * 9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_load_is_blocked_unless_the_store_holds_all_its_bytes),
        cmocka_unit_test(a_store_stops_mattering_once_it_is_covered_fenced_or_old),
        cmocka_unit_test(aliasing_needs_equal_low_bits_and_is_not_held_against_the_frame),
        cmocka_unit_test(unknown_addresses_compare_only_with_their_own_kind),
        cmocka_unit_test(sharing_is_a_line_that_goes_back_and_forth),
        cmocka_unit_test(the_neighbour_of_a_lock_is_not_falsely_shared),
        cmocka_unit_test(a_stride_survives_the_restarts_of_its_loop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
