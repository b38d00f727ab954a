/* skid_test.c: which instruction takes a sample. Instructions are counted from 0. */
#include "analysis/skid.h"
#include "code_fixture.h"
#include "testing.h"

enum {
    WHOLE = 1000
};

/* With all samples at `sampled`, at least 95% must go to `expected`. */
static void assert_cause(uint32_t sampled, uint32_t expected, const char *hex)
{
    CLEANUP(flow_graph_release) struct flow_graph graph = code_fixture_graph(hex);
    struct skid_model model = skid_model_over(&graph, &graph.arena);
    skid_model_add_samples(&model, sampled, 1000);
    struct skid_cause causes[SKID_CAUSE_LIMIT] = {{sampled, WHOLE}};
    skid_model_causes(&model, sampled, WHOLE, causes);
    assert_int_equal(causes[0].instruction, expected);
    assert_in_range(causes[0].share, 950, WHOLE);
}

static void a_stall_goes_to_its_load_however_late_it_lands(void **state)
{
    (void)state;
    const char
        *chase = /* xor eax, eax; 1: mov rdi, [rdi]; add rax, 1; test rdi, rdi; jne 1b; ret */
        "31c0 488b3f 4883c001 4885ff 75f4 c3";
    for (uint32_t sampled = 1; sampled <= 4; sampled++)
        assert_cause(sampled, 1, chase);
}

static void a_step_that_needs_the_result_keeps_its_time(void **state)
{
    (void)state;
    assert_cause(2, 1, /* imul rax, rax; add rax, 1; ret */
                 "480fafc0 4883c001 c3");
}

static void a_loop_head_looks_to_the_end_of_the_loop(void **state)
{
    (void)state;
    assert_cause(3, 2, /* test rdi, rdi; jmp 2f; 1: mov rdi, [rdi]; 2: dec rsi; jne 1b; ret */
                 "4885ff eb03 488b3f 48ffce 75f8 c3");
}

static void a_fused_comparison_with_memory_takes_its_branch_s_samples(void **state)
{
    (void)state;
    assert_cause(3, 0, /* cmp [rdi], rax; je 1f; ret; 1: ret */
                 "483907 7401 c3 c3");
    assert_cause(3, 1, /* cmp rdi, rax; je 1f; ret; 1: ret */
                 "4839c7 7401 c3 c3");
}

static void entries_and_repeats_stay_and_padding_takes_nothing(void **state)
{
    (void)state;
    assert_cause(0, 0, /* push rbp; ret */
                 "55 c3");
    assert_cause(1, 1, /* mov rcx, [rsi]; rep stosb; ret */
                 "488b0e f3aa c3");
    assert_cause(1, 0, /* call rax; ret */
                 "ffd0 c3");
    assert_cause(3, 0, /* shl eax, 3; nop; nop; ret */
                 "c1e003 90 90 c3");
}

static void a_division_that_paces_a_loop_takes_the_time_of_its_users(void **state)
{
    (void)state;
    assert_cause(
        2,
        0, /* 1: vdivps ymm0, ymm1, [rdi]; vmulps ymm0, ymm0, ymm1; vmovups [rdi], ymm0; jne 1b */
        "c5f45e07 c5fc59c1 c5fc1107 75f2");
    /* Here the next division waits for the product, so the product's time is real. */
    assert_cause(
        2, 1, /* 1: vdivps ymm0, ymm1, ymm0; vmulps ymm0, ymm0, ymm1; vmovups [rdi], ymm0; jne 1b */
        "c5f45ec0 c5fc59c1 c5fc1107 75f2");
}

static void a_join_is_shared_by_how_often_each_side_ran(void **state)
{
    (void)state;
    CLEANUP(flow_graph_release)
    struct flow_graph graph = code_fixture_graph(
        /* je 1f; imul eax, eax; jmp 2f; 1: inc ecx; imul ebx, ebx; 2: ret */
        "7405 0fafc0 eb05 ffc1 0fafdb c3");
    struct skid_model model = skid_model_over(&graph, &graph.arena);
    skid_model_add_samples(&model, 1, 3000);
    skid_model_add_samples(&model, 3, 1000);
    struct skid_cause causes[SKID_CAUSE_LIMIT];
    assert_int_equal(skid_model_causes(&model, 5, WHOLE, causes), 2);
    assert_int_equal(causes[0].instruction, 1);
    assert_int_equal(causes[1].instruction, 4);
    assert_in_range(causes[0].share, 749, 751);
    assert_int_equal(causes[0].share + causes[1].share, WHOLE);
}

static void assert_only_cause(const char *hex, uint32_t also_sampled, uint32_t sampled,
                              uint32_t expected)
{
    CLEANUP(flow_graph_release) struct flow_graph graph = code_fixture_graph(hex);
    struct skid_model model = skid_model_over(&graph, &graph.arena);
    skid_model_add_samples(&model, also_sampled, 4);
    skid_model_add_samples(&model, sampled, 100);
    struct skid_cause causes[SKID_CAUSE_LIMIT];
    assert_int_equal(skid_model_causes(&model, sampled, WHOLE, causes), 1);
    assert_int_equal(causes[0].instruction, expected);
}

static void a_block_without_samples_yields_to_one_with_them(void **state)
{
    (void)state;
    /* test eax, eax; je 1f; div ecx; 1: ret */
    assert_only_cause("85c0 7402 f7f1 c3", 1, 3, 1);
}

static void a_call_that_never_ran_does_not_close_a_loop(void **state)
{
    (void)state;
    /* jmp 2f; 1: call abort; 2: test eax, eax; jne 1b; ret */
    assert_only_cause("eb05 e800100000 85c0 75f7 c3", 0, 2, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stall_goes_to_its_load_however_late_it_lands),
        cmocka_unit_test(a_block_without_samples_yields_to_one_with_them),
        cmocka_unit_test(a_call_that_never_ran_does_not_close_a_loop),
        cmocka_unit_test(a_step_that_needs_the_result_keeps_its_time),
        cmocka_unit_test(a_loop_head_looks_to_the_end_of_the_loop),
        cmocka_unit_test(a_fused_comparison_with_memory_takes_its_branch_s_samples),
        cmocka_unit_test(entries_and_repeats_stay_and_padding_takes_nothing),
        cmocka_unit_test(a_division_that_paces_a_loop_takes_the_time_of_its_users),
        cmocka_unit_test(a_join_is_shared_by_how_often_each_side_ran),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
