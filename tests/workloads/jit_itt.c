/* A JIT compiler that announces its code through Intel's stub. */
#include <jitprofiling.h>

#include "jit_loops.h"

/* The loop is on line 20, between lines 10 and 30. */
static LineNumberInfo lines[] = {{LOOP_OFFSET, 10}, {LOOP_END_OFFSET, 20}, {CODE_BYTES, 30}};

#define METHOD(id, name, address)                                                       \
    .method_id = (id), .method_name = (char *)(name), .method_load_address = (address), \
    .method_size = CODE_BYTES, .line_number_size = 3, .line_number_table = lines

static void notify(iJIT_JVM_EVENT event, void *data)
{
    if (iJIT_IsProfilingActive() == iJIT_SAMPLING_ON && !iJIT_NotifyEvent(event, data))
        abort();
}

static unsigned compile(const struct loop *loop, unsigned char *page)
{
    memcpy(page, loop->code, CODE_BYTES);
    iJIT_Method_Load load = {METHOD(iJIT_GetNewMethodID(), loop->name, page),
                             .source_file_name = "loops.js"};
    notify(iJVM_EVENT_TYPE_METHOD_LOAD_FINISHED, &load);
    return load.method_id;
}

static void alternate(void)
{
    unsigned char *page = new_page();
    for (int turn = 0; turn < 40; turn++) {
        compile(&loop_a, page);
        run_a(page, 0.15 / 40);
        compile(&loop_b, page);
        run_b(page, 0.45 / 40);
    }
}

static void modules(void)
{
    unsigned char *page = new_page();
    memcpy(page, loop_a.code, CODE_BYTES);
    iJIT_Method_Load_V2 v2 = {METHOD(1, "loop_a", page), .source_file_name = "a.js",
                              .module_name = "engine two"};
    notify(iJVM_EVENT_TYPE_METHOD_LOAD_FINISHED_V2, &v2);
    run_a(page, 0.1);
    iJIT_Method_Load_V3 v3 = {METHOD(2, "loop_b", page), .source_file_name = "b.js",
                              .module_name = "engine three", .module_arch = iJIT_CA_64};
    notify(iJVM_EVENT_TYPE_METHOD_LOAD_FINISHED_V3, &v3);
    run_b(page, 0.1);
}

/* The inner one comes first. Later the method is compiled again, with nothing inlined. */
static void inlines(void)
{
    unsigned char *page = new_page();
    unsigned id = compile(&loop_a, page);
    for (unsigned depth = 2; depth > 0; depth--) {
        iJIT_Method_Inline_Load part = {
            .method_id = 1000 + depth,
            .parent_method_id = depth == 1 ? id : 1001,
            .method_name = depth == 1 ? "middle" : "inner",
            .method_load_address = page + LOOP_OFFSET,
            .method_size = LOOP_END_OFFSET - LOOP_OFFSET,
            .line_number_size = 1,
            .line_number_table = &(LineNumberInfo){LOOP_END_OFFSET - LOOP_OFFSET, 100 * depth},
            .source_file_name = "parts.js"};
        notify(iJVM_EVENT_TYPE_METHOD_INLINE_LOAD_FINISHED, &part);
    }
    run_a(page, 0.2);
    notify(iJVM_EVENT_TYPE_METHOD_LOAD_FINISHED, &(iJIT_Method_Load){METHOD(id, "loop_a", page)});
    run_b(page, 0.1);
}

/* The fields that these events do not need are garbage, and one method is not even readable. */
static void update_and_unload(void)
{
    unsigned char *page = new_page();
    notify(iJVM_EVENT_TYPE_METHOD_LOAD_FINISHED,
           &(iJIT_Method_Load){METHOD(iJIT_GetNewMethodID(), "nowhere", (void *)4096)});
    iJIT_Method_Load event;
    memset(&event, 0x55, sizeof event);
    event.method_id = compile(&loop_a, page);
    event.method_load_address = page;
    event.method_size = CODE_BYTES;
    memcpy(page, loop_b.code, CODE_BYTES);
    notify(iJVM_EVENT_TYPE_METHOD_UPDATE, &event);
    run_a(page, 0.1);
    notify(iJVM_EVENT_TYPE_METHOD_UNLOAD_START, &event);
    run_b(page, 0.3);
}

int main(int argc, char **argv)
{
    SCENARIO(alternate);
    SCENARIO(modules);
    SCENARIO(inlines);
    SCENARIO(update_and_unload);
    print_truth();
    notify(iJVM_EVENT_TYPE_SHUTDOWN, NULL);
    return 0;
}
