/* A JIT compiler that announces its code in files. Usage: jit SCENARIO WAY, where WAY is a list of
 * the words dump, map, buffered, tsc and wallclock. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <stdint.h>
#include <sys/wait.h>
#include <unistd.h>

#include "jit_loops.h"

enum {
    RECORD_LOAD,
    RECORD_MOVE,
    RECORD_DEBUG_INFO
};

#define FIXED_ADDRESS ((void *)0x200000000000)

static const char *way;
static FILE *dump, *map;
static uint64_t code_count;

static int is(const char *word)
{
    return strstr(way, word) != NULL;
}

static void put32(uint32_t value)
{
    fwrite(&value, sizeof value, 1, dump);
}

static void put64(uint64_t value)
{
    fwrite(&value, sizeof value, 1, dump);
}

static void begin_record(uint32_t kind, size_t body_bytes)
{
    put32(kind);
    put32((uint32_t)(16 + body_bytes));
    put64(is("tsc") ? __builtin_ia32_rdtsc()
                    : (uint64_t)(1e9 * clock_seconds(is("wallclock") ? CLOCK_REALTIME
                                                                     : CLOCK_MONOTONIC)));
}

static void put_sender(void)
{
    put32((uint32_t)getpid());
    put32((uint32_t)gettid());
}

static FILE *open_file(const char *format, const char *mode)
{
    char path[64];
    snprintf(path, sizeof path, format, getpid());
    FILE *file = fopen(path, mode);
    if (!file)
        abort();
    return file;
}

static void open_files(void)
{
    if (is("map"))
        map = open_file("/tmp/perf-%d.map", "w");
    if (!is("dump"))
        return;
    dump = open_file("jit-%d.dump", "w+");
    static char buffer[1 << 20];
    if (setvbuf(dump, buffer, _IOFBF, sizeof buffer) != 0 ||
        mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(dump), 0) == MAP_FAILED)
        abort();
    const uint32_t header[] = {0x4a695444, 1, 40, 62, 0, (uint32_t)getpid()};
    fwrite(header, sizeof header, 1, dump);
    put64(0);
    put64(is("tsc"));
}

/* The loop is on line 20 of NAME.js, between lines 10 and 30. */
static void put_lines(const struct loop *loop, uint64_t vaddr)
{
    const uint64_t offsets[] = {0, LOOP_OFFSET, LOOP_END_OFFSET};
    begin_record(RECORD_DEBUG_INFO, 16 + 3 * (16 + strlen(loop->name) + sizeof ".js"));
    put64(vaddr);
    put64(3);
    for (uint32_t i = 0; i < 3; i++) {
        put64(vaddr + offsets[i]);
        put32(10 * (i + 1));
        put32(0);
        fprintf(dump, "%s.js%c", loop->name, 0);
    }
}

static void flush(void)
{
    if (!is("buffered"))
        fflush(NULL);
}

static void compile(const struct loop *loop, unsigned char *page)
{
    memcpy(page, loop->code, CODE_BYTES);
    if (map)
        fprintf(map, "%p %x %s\r\n", (void *)page, CODE_BYTES, loop->name);
    if (dump) {
        put_lines(loop, (uintptr_t)page);
        begin_record(RECORD_LOAD, 40 + strlen(loop->name) + 1 + CODE_BYTES);
        put_sender();
        put64((uintptr_t)page);
        put64((uintptr_t)page);
        put64(CODE_BYTES);
        put64(++code_count);
        fprintf(dump, "%s%c", loop->name, 0);
        fwrite(page, CODE_BYTES, 1, dump);
    }
    flush();
}

static void take_turns(int turn_count)
{
    unsigned char *page = new_page();
    for (int turn = 0; turn < turn_count; turn++) {
        compile(&loop_a, page);
        run_a(page, 0.15 / turn_count);
        compile(&loop_b, page);
        run_b(page, 0.45 / turn_count);
    }
    print_truth();
}

static void overwrite(void)
{
    take_turns(1);
}

static void alternate(void)
{
    take_turns(40);
}

static void apart(void)
{
    unsigned char *page = new_page();
    compile(&loop_a, page);
    compile(&loop_b, page + CODE_BYTES);
    run_a(page, 0.1);
    run_b(page + CODE_BYTES, 0.3);
    print_truth();
}

/* What runs at the old address afterwards is not announced. */
static void move(void)
{
    unsigned char *from = new_page(), *to = new_page();
    compile(&loop_a, from);
    memcpy(to, from, CODE_BYTES);
    begin_record(RECORD_MOVE, 48);
    put_sender();
    const uint64_t fields[] = {(uintptr_t)to, (uintptr_t)from, (uintptr_t)to, CODE_BYTES,
                               code_count};
    fwrite(fields, sizeof fields, 1, dump);
    flush();
    run_a(to, 0.1);
    run_b(from, 0.3);
    print_truth();
}

/* Each process overwrites what both had at the fork, which must not show in the other. */
static void forks(void)
{
    unsigned char *page = new_page(), *other = page + CODE_BYTES;
    compile(&loop_a, page);
    compile(&loop_a, other);
    int is_child = fork() == 0;
    compile(&loop_b, is_child ? page : other);
    if (!is_child)
        wait(NULL);
    run_a(is_child ? other : page, 0.1);
    run_b(is_child ? page : other, 0.2);
}

/* The next program runs other code at the same address, and does not announce it. */
static void execs(void)
{
    unsigned char *page = page_at(FIXED_ADDRESS);
    compile(&loop_a, page);
    run_a(page, 0.2);
    execl("/proc/self/exe", "jit", "after_exec", NULL);
}

static void after_exec(void)
{
    run_b(memcpy(page_at(FIXED_ADDRESS), loop_b.code, CODE_BYTES), 0.2);
}

/* Prints its process id, and runs until it is killed. */
static void endless(void)
{
    unsigned char *page = new_page();
    compile(&loop_a, page);
    run_a(page, 0.2);
    compile(&loop_b, page);
    printf("%d\n", getpid());
    fflush(stdout);
    run_b(page, 60);
}

int main(int argc, char **argv)
{
    way = argc > 2 ? argv[2] : "";
    open_files();
    SCENARIO(overwrite);
    SCENARIO(alternate);
    SCENARIO(apart);
    SCENARIO(move);
    SCENARIO(forks);
    SCENARIO(execs);
    SCENARIO(after_exec);
    SCENARIO(endless);
    return 0;
}
