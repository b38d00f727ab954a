#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/os_file.h"
#include "capture/live_process.h"
#include "capture/proc_linux.h"
#include "capture/process_list.h"

struct search {
    const char *name;
    struct process_list *found;
};

/* The kernel cuts a process's name at 15 bytes, so the command's first word counts too. */
static void consider(void *context, const char *entry)
{
    const struct search *search = context;
    uint32_t pid = (uint32_t)strtoul(entry, NULL, 10);
    CLEANUP(text_release) struct text text = {0};
    if (!pid || pid == (uint32_t)getpid())
        return;
    bool matches =
        (live_process_thread_name(pid, pid, &text) && strcmp(text.data, search->name) == 0) ||
        (live_process_command(pid, &text) && strcmp(text_base_name(text.data), search->name) == 0);
    if (matches && !proc_has_exited(pid))
        VEC_PUSH(&search->found->pids, pid);
}

void process_list_named(const char *name, struct process_list *out)
{
    error_destroy(os_file_list("/proc", consider, &(struct search){name, out}));
}
