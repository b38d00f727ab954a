#include "capture/machine.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/timex.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/units.h"
#include "capture/proc_linux.h"

static const char *cpu_model(struct arena *arena)
{
    CLEANUP(text_release) struct text info = {0};
    proc_read(&info, "/proc/cpuinfo");
    const char *model = proc_field(&info, "model name");
    return model ? arena_copy(arena, model, strcspn(model, "\n")) : "";
}

struct machine machine_describe(struct arena *arena)
{
    struct utsname names = {0};
    uname(&names);
    CLEANUP(memory_cleanup) char *directory = getcwd(NULL, 0);
    return (struct machine){
        .host = arena_copy_string(arena, names.nodename),
        .system = arena_printf(arena, "%s %s", names.sysname, names.release),
        .cpu_model = cpu_model(arena),
        .directory = arena_copy_string(arena, directory ? directory : ""),
        .cpu_count = (uint32_t)sysconf(_SC_NPROCESSORS_ONLN),
    };
}

uint64_t machine_own_cpu_ns(void)
{
    struct timespec used = {0};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return (uint64_t)used.tv_sec * NS_PER_S + (uint64_t)used.tv_nsec;
}

struct bytes machine_vdso(void)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    if (!header)
        return (struct bytes){0};
    /* It ends with the table of its sections. */
    return (struct bytes){(const uint8_t *)header,
                          header->e_shoff + (size_t)header->e_shnum * header->e_shentsize};
}

uint64_t machine_clock_error_ns(void)
{
    struct timex clock = {0};
    int state = adjtimex(&clock);
    return state < 0 || state == TIME_ERROR ? 0 : (uint64_t)MAX(clock.maxerror, 1) * NS_PER_US;
}
