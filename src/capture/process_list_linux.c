#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/os_file.h"
#include "capture/live_process.h"
#include "capture/proc_linux.h"
#include "capture/process_list.h"

struct search {
    const char *name; /* NULL for any. */
    struct process_list *found;
};

/* The kernel cuts a process's name at 15 bytes, so the command's first word counts too. */
static bool has_name(uint32_t pid, const char *name)
{
    CLEANUP(text_release) struct text text = {0};
    return (live_process_thread_name(pid, pid, &text) && strcmp(text.data, name) == 0) ||
           (live_process_command(pid, &text) && strcmp(text_base_name(text.data), name) == 0);
}

static void consider(void *context, const char *entry)
{
    const struct search *search = context;
    uint32_t pid = (uint32_t)strtoul(entry, NULL, 10);
    if (pid && pid != (uint32_t)getpid() && (!search->name || has_name(pid, search->name)) &&
        !proc_has_exited(pid))
        VEC_PUSH(&search->found->pids, pid);
}

void process_list_named(const char *name, struct process_list *out)
{
    error_destroy(os_file_list("/proc", consider, &(struct search){name, out}));
}
