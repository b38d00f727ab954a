#include "capture/thread_probe_linux.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/os_file_linux.h"
#include "base/units.h"

/* Fields of a stat file, as proc(5) numbers them. */
enum {
    STAT_FIRST_NUMBER = 4,
    STAT_MINOR_FAULTS = 10,
    STAT_MAJOR_FAULTS = 12,
    STAT_USER_TICKS = 14,
    STAT_SYSTEM_TICKS = 15,
    STAT_MAPPED_BYTES = 23,
    STAT_CODE_END = 27,
    STAT_STACK_START = 28,
    STAT_CPU = 39,
    STAT_BYTES = 1024,
    SCHEDSTAT_BYTES = 72,
    HIDDEN_ADDRESS = 1,
};

struct thread_probe thread_probe_open(uint32_t pid, uint32_t tid, int descriptor_limit)
{
    return (struct thread_probe){
        .pid = pid, .tid = tid, .descriptor_limit = descriptor_limit, .stat = -1, .schedstat = -1};
}

void thread_probe_close(struct thread_probe *probe)
{
    os_descriptor_cleanup(&probe->stat);
    os_descriptor_cleanup(&probe->schedstat);
    probe->stat = probe->schedstat = -1;
}

static bool read_file(const struct thread_probe *probe, int *descriptor, const char *name,
                      char *text, size_t size_bytes)
{
    if (*descriptor < 0) {
        char path[64];
        snprintf(path, sizeof path, "/proc/%" PRIu32 "/task/%" PRIu32 "/%s", probe->pid, probe->tid,
                 name);
        *descriptor = open(path, O_RDONLY | O_CLOEXEC);
    }
    ssize_t length = pread(*descriptor, text, size_bytes - 1, 0);
    if (*descriptor >= probe->descriptor_limit) {
        close(*descriptor);
        *descriptor = -1;
    }
    text[MAX(length, 0)] = '\0';
    return length > 0;
}

bool thread_probe_read_times(struct thread_probe *probe, struct thread_reading *reading)
{
    char text[SCHEDSTAT_BYTES], *at = text;
    if (probe->lacks_schedstat ||
        !read_file(probe, &probe->schedstat, "schedstat", text, sizeof text)) {
        probe->lacks_schedstat = !reading->turn_count;
        return true;
    }
    uint64_t cpu_ns = strtoull(at, &at, 10);
    uint64_t ready_ns = strtoull(at, &at, 10);
    uint64_t turn_count = strtoull(at, &at, 10);
    if (!turn_count) /* It has yet to run, or this kernel keeps no such account. */
        return true;
    bool has_run = cpu_ns != reading->times.cpu_ns || turn_count != reading->turn_count;
    reading->times.cpu_ns = cpu_ns;
    reading->times.ready_ns = ready_ns;
    reading->turn_count = turn_count;
    return has_run;
}

bool thread_probe_read_state(struct thread_probe *probe, struct thread_reading *reading)
{
    char text[STAT_BYTES];
    read_file(probe, &probe->stat, "stat", text, sizeof text);
    char *name = strchr(text, '('), *at = strrchr(text, ')'); /* The name may hold anything. */
    if (!name || !at || at < name || strlen(at) < strlen(") R"))
        return false;
    size_t name_length = MIN((size_t)(at - name - 1), sizeof reading->name - 1);
    memcpy(reading->name, name + 1, name_length);
    reading->name[name_length] = '\0';
    reading->state = at[2];
    at += strlen(") R");
    uint64_t fields[STAT_CPU + 1];
    for (int i = STAT_FIRST_NUMBER; i <= STAT_CPU; i++)
        fields[i] = strtoull(at, &at, 10);

    uint64_t tick_ns = NS_PER_S / (uint64_t)sysconf(_SC_CLK_TCK);
    reading->times.system_ns = fields[STAT_SYSTEM_TICKS] * tick_ns;
    if (!reading->turn_count)
        reading->times.cpu_ns = fields[STAT_USER_TICKS] * tick_ns + reading->times.system_ns;
    reading->cpu = (uint32_t)fields[STAT_CPU];
    reading->fault_count = fields[STAT_MINOR_FAULTS] + fields[STAT_MAJOR_FAULTS];
    reading->mapped_bytes = fields[STAT_MAPPED_BYTES];
    reading->first_stack_vaddr = fields[STAT_STACK_START];
    reading->layout = fields[STAT_STACK_START] + fields[STAT_CODE_END];
    reading->hides_layout = fields[STAT_CODE_END] == HIDDEN_ADDRESS;
    return true;
}
