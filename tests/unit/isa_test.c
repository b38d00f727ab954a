/* isa_test.c: decoding, text, blocks, jump tables, loops and vector width. */
#include "code_fixture.h"
#include "isa/instruction_text.h"
#include "isa/loops.h"
#include "isa/no_return.h"
#include "testing.h"

static void assert_text(const char *hex, enum instruction_syntax syntax, const char *expected)
{
    CLEANUP(flow_graph_release) struct flow_graph graph = code_fixture_graph(hex);
    CLEANUP(text_release) struct text text = {0};
    assert_int_equal(graph.instructions.count, 1);
    instruction_append_text(&graph.instructions.items[0], syntax, &text);
    assert_string_equal(text_string(&text), expected);
}

static void instructions_read_as_the_assembler_took_them(void **state)
{
    (void)state;
    assert_text("62f275c1b84701", SYNTAX_INTEL,
                "vfmadd231ps zmm0 {k1} {z}, zmm17, zmmword ptr [rdi+0x40]");
    assert_text("62f26d4850cb", SYNTAX_ATT, "vpdpbusd %zmm3, %zmm2, %zmm1");
    assert_text("488b44cbf8", SYNTAX_ATT, "mov -0x8(%rbx,%rcx,8), %rax");
    assert_text("ffd0", SYNTAX_ATT, "call *%rax");
    assert_text("7ffe", SYNTAX_INTEL, "jg 0x1000");
    assert_text("0f94c0", SYNTAX_INTEL, "sete al");
    assert_text("0fb608", SYNTAX_ATT, "movzbl (%rax), %ecx");
    assert_text("f20f104510", SYNTAX_ATT, "movsd 0x10(%rbp), %xmm0");
    assert_text("4898", SYNTAX_ATT, "cltq");
    assert_text("06", SYNTAX_INTEL, "(bad) 0x06");
}

static void the_mode_decides_how_bytes_split(void **state)
{
    (void)state;
    const uint8_t code[] = {0x48, 0x89, 0xc3}; /* mov rbx, rax; or dec eax and mov ebx, eax. */
    for (int is_32_bit = 0; is_32_bit <= 1; is_32_bit++) {
        CLEANUP(vec_release) struct instruction_list list = {0};
        instruction_decode_all((struct bytes){code, sizeof code}, 0, is_32_bit, &list);
        assert_int_equal(list.count, 1 + is_32_bit);
    }
}

static void padding_after_a_jump_has_no_edges(void **state)
{
    (void)state;
    CLEANUP(flow_graph_release)
    struct flow_graph graph = code_fixture_graph(
        /* jmp 1f; nop; nop; 1: ret */
        "eb02 90 90 c3");
    assert_int_equal(graph.blocks.count, 3);
    assert_true(graph.blocks.items[1].is_padding);
    assert_int_equal(graph.blocks.items[2].predecessors.count, 1);
}

static struct bytes table_at(const void *table, uint64_t vaddr)
{
    return vaddr == CODE_VADDR + 0x100 ? *(const struct bytes *)table : (struct bytes){0};
}

static void a_jump_table_leads_to_its_cases_up_to_the_range_check(void **state)
{
    (void)state;
    CLEANUP(flow_graph_release) struct flow_graph graph = {0};
    struct bytes code = code_fixture_bytes(
        /* lea rdx, [rip+0xf9]; cmp edi, 1; ja 1f; movsxd rax, dword ptr [rdx+rdi*4]; add rax, rdx;
           jmp rax; inc eax; inc eax; inc eax; 1: ret */
        "488d15f9000000 83ff01 770f 486304ba 4801d0 ffe0 ffc0 ffc0 ffc0 c3", &graph.arena);
    const int32_t entries[] = {21 - 0x100, 23 - 0x100, 25 - 0x100}; /* The three increments. */
    struct bytes table = {(const uint8_t *)entries, sizeof entries};
    struct flow_source source = {
        .parts = {{CODE_VADDR, code}}, .part_count = 1, .data_at = table_at, .context = &table};
    flow_graph_build(&source, &graph);
    assert_int_equal(graph.tables.count, 1);
    assert_int_equal(graph.tables.items[0].bytes.size_bytes, 2 * sizeof *entries);
    assert_int_equal(graph.blocks.items[1].successors.count, 2);
    assert_int_equal(graph.blocks.items[3].predecessors.count,
                     2); /* The jump, and the case above. */
}

static void a_jump_without_a_table_leads_to_the_code_that_nothing_else_does(void **state)
{
    (void)state;
    CLEANUP(flow_graph_release)
    struct flow_graph graph = code_fixture_graph(
        /* 1: jmp rax; inc ebx; jmp 1b; ret */
        "ffe0 ffc3 ebfa c3");
    struct loop_forest forest = loops_find(&graph, &graph.arena);
    assert_int_equal(forest.count, 1);
    assert_true(loops_contain(&forest, 0, 1));
    assert_false(loops_contain(&forest, 0, 2));
}

static void functions_that_never_return_are_recognised(void **state)
{
    (void)state;
    CLEANUP(arena_release) struct arena arena = {0};
    assert_true(no_return_is_known("abort@plt"));
    assert_false(no_return_is_known("abort_job"));
    assert_true(no_return_is_evident(code_fixture_bytes(/* 1: call rax; jmp 1b */
                                                        "ffd0 ebfc", &arena),
                                     0, false));
    assert_false(no_return_is_evident(code_fixture_bytes(/* jmp rax */
                                                         "ffe0", &arena),
                                      0, false));
}

enum {
    BLOCK_COUNT = 9
};

/* The blocks that a walk from `start` reaches without passing through `avoided`, as bits. */
static unsigned reach(const struct flow_graph *graph, uint32_t start, uint32_t avoided,
                      unsigned seen)
{
    if (start == avoided || seen >> start & 1)
        return seen;
    seen |= 1U << start;
    struct flow_neighbours next = graph->blocks.items[start].successors;
    for (uint32_t i = 0; i < next.count; i++)
        seen = reach(graph, next.items[i], avoided, seen);
    return seen;
}

/* By the textbook: what reaches a back edge, whose target dominates its source. */
static unsigned natural_loop(const struct flow_graph *graph, uint32_t header)
{
    unsigned undominated = reach(graph, 0, header, 0), body = 0;
    struct flow_neighbours latches = graph->blocks.items[header].predecessors;
    for (uint32_t i = 0; i < latches.count; i++)
        for (uint32_t block = 0; !(undominated >> latches.items[i] & 1) && block < BLOCK_COUNT;
             block++)
            if (block == header || reach(graph, block, header, 0) >> latches.items[i] & 1)
                body |= 1U << block;
    return body;
}

static void every_natural_loop_of_a_random_graph_is_found(void **state)
{
    (void)state;
    uint64_t seed = 1;
    size_t loop_count = 0;
    for (int round = 0; round < 3000; round++) {
        CLEANUP(text_release) struct text hex = {0};
        for (unsigned block = 0; block < BLOCK_COUNT; block++) /* Each is one `je`. */
            text_printf(&hex, "74%02x",
                        (uint8_t)(2 * (testing_random(&seed, BLOCK_COUNT + 1) - block - 1)));
        CLEANUP(flow_graph_release) struct flow_graph graph = code_fixture_graph(hex.data);
        struct loop_forest forest = loops_find(&graph, &graph.arena);
        for (uint32_t header = 0; header < BLOCK_COUNT; header++) {
            unsigned body = natural_loop(&graph, header);
            if (!body)
                continue;
            uint32_t loop = forest.loop_of[header];
            assert_int_equal(forest.loops[loop].header, header);
            unsigned dominated = ~reach(&graph, 0, header, 0);
            for (uint32_t block = 0; block < BLOCK_COUNT; block++)
                if (body >> block & 1)
                    assert_true(loops_contain(&forest, loop, block) && dominated >> block & 1);
            loop_count++;
        }
    }
    assert_true(loop_count > 1000);
}

static unsigned width_of(const char *hex)
{
    CLEANUP(flow_graph_release) struct flow_graph graph = code_fixture_graph(hex);
    struct loop_forest forest = loops_find(&graph, &graph.arena);
    assert_int_equal(forest.count, 1);
    return loops_vector_bits(&graph, &forest, &graph.arena)[0];
}

static void only_packed_work_makes_a_loop_vector(void **state)
{
    (void)state;
    assert_int_equal(0, width_of(/* 1: addss xmm0, [rdi]; vmulsd xmm1, xmm1, xmm2; jne 1b */
                                 "f30f5807 c5f359ca 75f6"));
    assert_int_equal(
        0, width_of(/* 1: pxor xmm0, xmm0; cvtsi2sd xmm0, rax; movapd xmm1, xmm0; jne 1b */
                    "660fefc0 f2480f2ac0 660f28c8 75f1"));
    assert_int_equal(0, width_of(/* 1: andps xmm0, [rip+64]; movaps [rsp], xmm0; jne 1b */
                                 "0f540540000000 0f290424 75f3"));
    assert_int_equal(0, width_of(/* 1: movups [rdi], xmm0; call rax; jne 1b */
                                 "0f1107 ffd0 75f9"));
    assert_int_equal(128, width_of(/* 1: pminsd xmm0, xmm1; jne 1b */
                                   "660f3839c1 75f9"));
    assert_int_equal(256, width_of(/* 1: vmovups ymm0, [rsi]; vmovups [rdi], ymm0; jne 1b */
                                   "c5fc1006 c5fc1107 75f6"));
    assert_int_equal(512, width_of(/* 1: vaddpd zmm0, zmm0, [rdi]; jne 1b */
                                   "62f1fd485807 75f8"));
}

static void random_bytes_give_a_sound_graph(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int round = 0; round < 200; round++) {
        CLEANUP(text_release) struct text hex = {0};
        for (int i = 0; i < 500; i++)
            text_printf(&hex, "%02x", (unsigned)testing_random(&seed, 256));
        CLEANUP(flow_graph_release) struct flow_graph graph = code_fixture_graph(hex.data);
        struct loop_forest forest = loops_find(&graph, &graph.arena);
        loops_vector_bits(&graph, &forest, &graph.arena);
        size_t size_bytes = 0;
        VEC_EACH(block, &graph.blocks)
            for (uint32_t i = block->first; i <= block->last; i++)
                size_bytes += graph.instructions.items[i].length_bytes;
        assert_int_equal(size_bytes, 500);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(instructions_read_as_the_assembler_took_them),
        cmocka_unit_test(the_mode_decides_how_bytes_split),
        cmocka_unit_test(padding_after_a_jump_has_no_edges),
        cmocka_unit_test(a_jump_table_leads_to_its_cases_up_to_the_range_check),
        cmocka_unit_test(a_jump_without_a_table_leads_to_the_code_that_nothing_else_does),
        cmocka_unit_test(functions_that_never_return_are_recognised),
        cmocka_unit_test(every_natural_loop_of_a_random_graph_is_found),
        cmocka_unit_test(only_packed_work_makes_a_loop_vector),
        cmocka_unit_test(random_bytes_give_a_sound_graph),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
