/* time_classes_test.c: effective, spin and overhead time, the user's rules, and stack modes. */
#include "analysis/wait_loops.h"
#include "annotation_fixture.h"
#include "base/os_file.h"
#include "testing.h"

#define LIBC "/usr/lib/libc.so.6!"
#define GOMP "/usr/lib/libgomp.so.1!"
#define FIBER "/usr/lib/libboost_fiber.so.1!"
#define CLASSES "effective_s,spin_s,overhead_s"
#define EFFECTIVE "1,0,0"
#define SPIN "0,1,0"
#define OVERHEAD "0,0,1"

static const char *const modes[] = {"all", "user", "user+1"};

static const char *write_file(const char *text, size_t size_bytes)
{
    const char *path = testing_temporary_path();
    CLEANUP(os_output_cleanup) struct os_output *output = NULL;
    assert_ok(os_output_create(path, &output));
    assert_ok(os_output_write(output, text, size_bytes));
    return path;
}

/* Flags the innermost address of the stack. */
static void flag_site(struct result_fixture *fixture, const char *stack, uint32_t flags)
{
    uint32_t id = result_fixture_stack(fixture, stack);
    size_t count = 0;
    const struct stack_row *stacks = store_batch_rows(fixture->batch, TABLE_STACKS, &count);
    store_batch_add(fixture->batch, TABLE_WAIT_SITES,
                    &(struct wait_site_row){stacks[id - 1].address, flags});
}

static void expect_class(const char *rules, const char *stack, uint32_t flags, const char *expected)
{
    struct result_fixture *fixture = result_fixture_create();
    result_fixture_add(fixture, stack, 1);
    flag_site(fixture, stack, flags);
    CLEANUP(profile_cleanup) struct profile *profile = result_fixture_open(fixture);
    const char *path = write_file(rules, strlen(rules));
    for (size_t i = 0; i < COUNT_OF(modes); i++)
        assert_rows(ASK(profile, "hotspots", "group-by", "thread", "classes", path, "stack-mode",
                        modes[i], "inline", i % 2 ? "off" : "on"),
                    CLASSES, expected);
}

static void the_whole_stack_gives_the_class(void **state)
{
    (void)state;
    expect_class("", "main;" LIBC "memcpy", 0, EFFECTIVE);
    expect_class("", "main;" LIBC "pthread_spin_lock", 0, SPIN);
    expect_class("", "main;" LIBC "sched_yield;[kernel]!schedule", 0, SPIN);
    expect_class("", "main@a.c:1|tbb::detail::d0::machine_pause@b.h:2", 0, SPIN);
    expect_class("", "main;" GOMP "0x40;" LIBC "malloc", 0, OVERHEAD);
    expect_class("", "main;" GOMP "0x40;" LIBC "sched_yield", 0, SPIN);
    expect_class("", "main;" GOMP "gomp_barrier_wait_end;" GOMP "0x40", 0, SPIN);
}

static void what_a_runtime_calls_back_is_effective(void **state)
{
    (void)state;
    expect_class("", "main;" GOMP "0x40;body;" LIBC "memcpy", 0, EFFECTIVE);
    expect_class("", GOMP "gomp_barrier_wait_end;/usr/lib/libdnnl.so.2!0x80", 0, EFFECTIVE);
    expect_class("", LIBC "__start_context;work", 0, EFFECTIVE);
    expect_class("", FIBER "0x40;work;" LIBC "sched_yield", 0, SPIN);
}

static void a_fiber_switch_is_never_spin(void **state)
{
    (void)state;
    expect_class("", "main;" LIBC "swapcontext", WAIT_SITE_TIGHT_LOOP, OVERHEAD);
    expect_class("", "main;" LIBC "pthread_spin_lock;" LIBC "swapcontext", 0, OVERHEAD);
    expect_class("", "main;" FIBER "0x40;" LIBC "sched_yield", 0, OVERHEAD);
    expect_class("", "[broken stack];jump_fcontext", 0, OVERHEAD);
    expect_class("", "main;C:\\WINDOWS\\KernelBase.dll!SwitchToFiber", 0, OVERHEAD);
    expect_class("spin main", "main;" LIBC "swapcontext", 0, OVERHEAD);
}

static void only_a_runtime_waits_in_a_wide_loop(void **state)
{
    (void)state;
    expect_class("", "main", WAIT_SITE_TIGHT_LOOP, SPIN);
    expect_class("", "main", WAIT_SITE_WIDE_LOOP, EFFECTIVE);
    expect_class("", "main;" GOMP "0x40", WAIT_SITE_WIDE_LOOP, SPIN);
}

static void the_users_rules_come_first(void **state)
{
    (void)state;
    expect_class("spin poll*", "main;poll_flag;load", 0, SPIN);
    expect_class("runtime app!schedule", "main;schedule", 0, OVERHEAD);
    expect_class("runtime app!schedule", "main;schedule;job", 0, EFFECTIVE);
    expect_class("runtime other!schedule", "main;schedule", 0, EFFECTIVE);
    expect_class("effective sched_yield", "main;" LIBC "sched_yield", 0, EFFECTIVE);
    expect_class("effective main", "main", WAIT_SITE_TIGHT_LOOP, EFFECTIVE);
    expect_class("spin a*\noverhead *b", "main;ab", 0, OVERHEAD);
    expect_class("overhead operator new # Why.", "main;operator new", 0, OVERHEAD);
    expect_class("spin f::{lambda#1}", "main;f::{lambda#1}", 0, SPIN);
    expect_class("\xef\xbb\xbfspin\tpoll \r\n\r\n# A note.\r\n", "main;poll", 0, SPIN);
}

static void a_wrong_rule_is_refused_by_its_line(void **state)
{
    (void)state;
    CLEANUP(code_rules_release) struct code_rules rules = {0};
#define READ(text) code_rules_read(&rules, write_file(text, sizeof(text) - 1))
    assert_fails(READ("spin a\r\n\r\nspun b\r\n"), "line 3: 'spun' is no kind of rule");
    assert_fails(READ("spin"), "line 1: write FUNCTION or MODULE!FUNCTION");
    assert_fails(READ("user "), "name a module or a folder");
    assert_fails(READ("spin a\0\0\0"), "is not a text file");
}

static void kernel_time_follows_the_last_system_call_of_its_thread(void **state)
{
    (void)state;
    struct result_fixture *fixture = result_fixture_create();
    uint32_t other = result_fixture_thread(fixture, "other", 101, 100);
    flag_site(fixture, "main;" LIBC "sched_yield", WAIT_SITE_SYSTEM_CALL);
    flag_site(fixture, "main;" LIBC "read", WAIT_SITE_SYSTEM_CALL);
    result_fixture_add(fixture, "main;" LIBC "sched_yield", 1000);
    result_fixture_add(fixture, "main", 1000);
    result_fixture_add(fixture, "[kernel]", 1);
    result_fixture_add_row(fixture, "[kernel]", (struct sample_row){.weight = 2, .thread = other});
    result_fixture_add_row(fixture, "[kernel]", (struct sample_row){NS_PER_S, .weight = 4});
    result_fixture_add(fixture, "main;" LIBC "sched_yield", 1000);
    result_fixture_add(fixture, "main;" LIBC "read", 1000);
    result_fixture_add(fixture, "[kernel]", 8);
    CLEANUP(profile_cleanup) struct profile *profile = result_fixture_open(fixture);
    assert_rows(ASK(profile, "hotspots", "filter", "function=[kernel]", "from", "0.000001"),
                CLASSES, "14,1,0");
}

static void stack_modes_charge_system_code_to_its_caller(void **state)
{
    (void)state;
    struct result_fixture *fixture = result_fixture_create();
    result_fixture_add(fixture,
                       LIBC "start;main;" LIBC "qsort@q.c:1|sort@q.c:2;" LIBC "merge;compare", 8);
    result_fixture_add(fixture, LIBC "start;main;" LIBC "qsort@q.c:1|sort@q.c:2;" LIBC "merge", 4);
    result_fixture_add(fixture, "[broken stack];" GOMP "0x40", 2);
    result_fixture_add(fixture, "[kernel]", 1);
    CLEANUP(profile_cleanup) struct profile *profile = result_fixture_open(fixture);
    assert_rows(ASK(profile, "top-down", "stack-mode", "user"), "depth,function,self_s",
                "0,main,4 1,compare,8 0,[broken stack],0 1,[system],2 0,[kernel],1");
    assert_rows(ASK(profile, "top-down", "stack-mode", "user+1", "under", "merge"),
                "depth,function,self_s", "0,main,0 1,qsort,4 2,compare,8");
    assert_rows(ASK(profile, "hotspots", "stack-mode", "user", "user-code", "/usr/lib",
                    "system-code", "app", "limit", "1"),
                "function,self_s", "merge,12");
    CLEANUP(report_cleanup) struct report *report = ASK(profile, "hotspots", "stack-mode", "user");
    assert_true(result_fixture_warns(report, "broken, in libgomp.so.1"));
    CLEANUP(report_cleanup)
    struct report *hidden = ASK(profile, "hotspots", "stack-mode", "user", "system-code", "*");
    assert_true(result_fixture_warns(hidden, "name it with --user-code"));
}

/* `expected` has a letter for each instruction: t for tight, w for only wide, or a dot. */
static void expect_loops(struct bytes code, const char *expected)
{
    CLEANUP(flow_graph_release) struct flow_graph graph = {0};
    flow_graph_build(&(struct flow_source){.parts = {{0x1000, code}}, .part_count = 1}, &graph);
    const uint8_t *flags = wait_loops_find(&graph, &graph.arena);
    char *found = ARENA_ARRAY(&graph.arena, char, graph.instructions.count + 1);
    for (size_t i = 0; i < graph.instructions.count; i++)
        found[i] = flags[i] & WAIT_LOOP_TIGHT ? 't' : flags[i] & WAIT_LOOP_WIDE ? 'w' : '.';
    assert_string_equal(found, expected);
    assert_int_equal(wait_loops_may_be_in(code), strchr(expected, 't') != NULL);
}

static void only_the_short_way_round_a_pause_is_tight(void **state)
{
    (void)state;
#define CODE(text) ((struct bytes){(const uint8_t *)(text), sizeof(text) - 1})
    /* xor; again: cmp [rdi], 0; jne work; pause; jmp again; work: imul; jmp again */
    expect_loops(CODE("\x31\xc0\x83\x3f\x00\x75\x04\xf3\x90\xeb\xf7\x0f\xaf\xc0\xeb\xf2"),
                 ".ttttww");
    /* again: mov ecx, [rdi]; inner: imul; dec ecx; jne inner; pause; jmp again */
    expect_loops(CODE("\x8b\x0f\x0f\xaf\xc0\xff\xc9\x75\xf9\xf3\x90\xeb\xf3"), "wwwwtt");
    /* again: mov ecx, [rdi]; delay: pause; dec ecx; jne delay; jmp again */
    expect_loops(CODE("\x8b\x0f\xf3\x90\xff\xc9\x75\xfa\xeb\xf6"), "wtttw");
    /* again: rep movsb; jmp again */
    expect_loops(CODE("\xf3\xa4\xeb\xfc"), "..");
}

static void a_page_fault_takes_no_skid_from_the_timer(void **state)
{
    (void)state;
    struct result_fixture *fixture = result_fixture_create();
#define STORE "fill@a.c:2 ~1000 fill@a.c:1"
    result_fixture_add(fixture, STORE, 2);
    result_fixture_add(fixture, STORE ";" LIBC "handle_fault", 1);
    CLEANUP(profile_cleanup) struct profile *profile = result_fixture_open(fixture);
    assert_rows(ASK(profile, "hotspots", "group-by", "line", "stack-mode", "user"), "line,self_s",
                "1,2 2,1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_whole_stack_gives_the_class),
        cmocka_unit_test(what_a_runtime_calls_back_is_effective),
        cmocka_unit_test(a_fiber_switch_is_never_spin),
        cmocka_unit_test(only_a_runtime_waits_in_a_wide_loop),
        cmocka_unit_test(the_users_rules_come_first),
        cmocka_unit_test(a_wrong_rule_is_refused_by_its_line),
        cmocka_unit_test(kernel_time_follows_the_last_system_call_of_its_thread),
        cmocka_unit_test(stack_modes_charge_system_code_to_its_caller),
        cmocka_unit_test(only_the_short_way_round_a_pause_is_tight),
        cmocka_unit_test(a_page_fault_takes_no_skid_from_the_timer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
