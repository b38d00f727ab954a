/* preload_linux.c: what the agent does when the recorder has preloaded it.
 *
 * Intel's stub loads its collector only at the first task, and until then searches a list for each
 * new handle: a program that makes its handles first pays for the square of their number. So the
 * agent finds the stubs by their magic bytes, and makes their handles from the start. */
#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

#include "agent/itt.h"

#define PRELOAD_VARIABLE "LD_PRELOAD"

static bool is_loaded(const struct dl_phdr_info *object, const void *start, size_t size_bytes)
{
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[i];
        uint64_t offset = (uintptr_t)start - object->dlpi_addr - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_R) && offset < segment->p_memsz &&
            size_bytes <= segment->p_memsz - offset)
            return true;
    }
    return false;
}

/* The magic bytes could be there by chance. */
static bool is_idle_stub(const struct dl_phdr_info *object, const struct itt_stub *stub)
{
    return memcmp(stub->magic, WIRE_ITT_MAGIC, sizeof stub->magic) == 0 && !stub->is_initialized &&
           is_loaded(object, stub->slots, sizeof *stub->slots) &&
           is_loaded(object, stub->slots->name, sizeof ITT_PREFIX) &&
           strncmp(stub->slots->name, ITT_PREFIX, strlen(ITT_PREFIX)) == 0;
}

static int bind_stubs(struct dl_phdr_info *object, size_t size_bytes, void *unused)
{
    (void)size_bytes, (void)unused;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_W))
            continue;
        uint64_t start = object->dlpi_addr + segment->p_vaddr, end = start + segment->p_filesz;
        for (uint64_t at = (start + 7) & ~UINT64_C(7); at + sizeof(struct itt_stub) <= end;
             at += 8) {
            if (is_idle_stub(object, (struct itt_stub *)at))
                itt_bind_early((struct itt_stub *)at);
        }
    }
    return 0;
}

/* The recorder puts the agent first. Taking it out spares the children, which may be programs that
 * a preloaded library would harm. False if the agent was not preloaded. */
static bool leave_preload_list(void)
{
    char *list = getenv(PRELOAD_VARIABLE);
    Dl_info self;
    if (!list || !dladdr(leave_preload_list, &self))
        return false;
    size_t length = strlen(self.dli_fname);
    if (strncmp(list, self.dli_fname, length) != 0 || (list[length] && list[length] != ':'))
        return false;
    if (list[length])
        memmove(list, list + length + 1, strlen(list + length));
    else
        unsetenv(PRELOAD_VARIABLE);
    return true;
}

__attribute__((constructor)) static void start(void)
{
    if (leave_preload_list())
        dl_iterate_phdr(bind_stubs, NULL);
}
