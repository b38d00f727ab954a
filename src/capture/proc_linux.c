#include "capture/proc_linux.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/os_file.h"
#include "base/units.h"

enum {
    /* A field of a stat file, counting from the one after the name. */
    STAT_START_TICKS = 20,
};

bool proc_read(struct text *out, const char *path_format, ...)
{
    CLEANUP(text_release) struct text path = {0};
    va_list arguments;
    va_start(arguments, path_format);
    text_vprintf(&path, path_format, arguments);
    va_end(arguments);
    text_set_length(out, 0);
    CLEANUP(error_cleanup) struct error *error = os_file_read(text_string(&path), 64 * MIB, out);
    return !error;
}

const char *proc_field(const struct text *text, const char *name)
{
    for (const char *line = text_string(text); line; line = strchr(line, '\n')) {
        line += *line == '\n';
        if (!text_starts_with(line, name))
            continue;
        const char *colon = line + strlen(name) + strspn(line + strlen(name), " \t");
        if (*colon == ':')
            return colon + 1 + strspn(colon + 1, " \t");
    }
    return NULL;
}

int64_t proc_kernel_setting(const char *name, int64_t fallback)
{
    CLEANUP(text_release) struct text text = {0};
    if (!proc_read(&text, "/proc/sys/kernel/%s", name))
        return fallback;
    return strtoll(text_string(&text), NULL, 10);
}

bool proc_ignores_signal(uint32_t pid, int number)
{
    CLEANUP(text_release) struct text status = {0};
    proc_read(&status, "/proc/%" PRIu32 "/status", pid);
    const char *mask = proc_field(&status, "SigIgn");
    return mask && strtoull(mask, NULL, 16) >> (number - 1) & 1;
}

static bool stat_time(const struct text *stat, int position, uint64_t *ns_out)
{
    const char *field = strrchr(text_string(stat), ')'); /* The name may hold anything. */
    for (int i = 0; field && i < position; i++)
        field = strchr(field + 1, ' ');
    if (field)
        *ns_out = strtoull(field, NULL, 10) * (NS_PER_S / (uint64_t)sysconf(_SC_CLK_TCK));
    return field;
}

bool proc_age(uint32_t pid, uint64_t *age_ns_out)
{
    CLEANUP(text_release) struct text stat = {0};
    uint64_t start_ns = 0;
    struct timespec now;
    proc_read(&stat, "/proc/%" PRIu32 "/stat", pid);
    if (!stat_time(&stat, STAT_START_TICKS, &start_ns) || clock_gettime(CLOCK_BOOTTIME, &now) != 0)
        return false;
    *age_ns_out = (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec - start_ns;
    return true;
}

uint32_t proc_innermost_tid(uint32_t pid, uint32_t tid)
{
    CLEANUP(text_release) struct text status = {0};
    proc_read(&status, "/proc/%" PRIu32 "/task/%" PRIu32 "/status", pid, tid);
    char *end = NULL;
    for (const char *at = proc_field(&status, "NSpid"); at; at = *end == '\t' ? end + 1 : NULL)
        tid = (uint32_t)strtoull(at, &end, 10);
    return tid;
}

bool proc_thread_schedule(uint32_t pid, uint32_t tid, uint64_t *cpu_ns_out, uint64_t *ready_ns_out)
{
    /* This is called often, and takes fewer system calls than proc_read(). */
    char path[64], line[96], *next = NULL;
    snprintf(path, sizeof path, "/proc/%" PRIu32 "/task/%" PRIu32 "/schedstat", pid, tid);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    ssize_t length = read(descriptor, line, sizeof line - 1);
    close(descriptor);
    line[MAX(length, 0)] = '\0';
    *cpu_ns_out = strtoull(line, &next, 10);
    *ready_ns_out = strtoull(next, NULL, 10);
    return *cpu_ns_out || *ready_ns_out;
}

bool proc_has_exited(uint32_t pid)
{
    CLEANUP(text_release) struct text status = {0};
    if (!proc_read(&status, "/proc/%" PRIu32 "/status", pid))
        return kill((pid_t)pid, 0) != 0 && errno == ESRCH;
    const char *state = proc_field(&status, "State"), *threads = proc_field(&status, "Threads");
    return state && (*state == 'Z' || *state == 'X') && threads && strtoul(threads, NULL, 10) <= 1;
}

struct thread_visitor {
    void (*visit)(void *context, uint32_t tid);
    void *context;
};

static void visit_thread(void *context, const char *name)
{
    const struct thread_visitor *visitor = context;
    visitor->visit(visitor->context, (uint32_t)strtoul(name, NULL, 10));
}

void proc_each_thread(uint32_t pid, void (*visit)(void *context, uint32_t tid), void *context)
{
    char folder[32];
    snprintf(folder, sizeof folder, "/proc/%" PRIu32 "/task", pid);
    error_destroy(os_file_list(folder, visit_thread, &(struct thread_visitor){visit, context}));
}

uint64_t proc_number(const struct text *text, const char *name)
{
    const char *digits = proc_field(text, name);
    return digits ? strtoull(digits, NULL, 10) : 0;
}

bool proc_thread_is_alive(uint32_t tid)
{
    CLEANUP(text_release) struct text status = {0};
    proc_read(&status, "/proc/%" PRIu32 "/status", tid);
    const char *state = proc_field(&status, "State");
    return state && *state != 'Z' && *state != 'X';
}

uint32_t proc_tracer(uint32_t tid)
{
    CLEANUP(text_release) struct text status = {0};
    proc_read(&status, "/proc/%" PRIu32 "/status", tid);
    return (uint32_t)proc_number(&status, "TracerPid");
}

bool proc_has_seccomp_filter(void)
{
    CLEANUP(text_release) struct text status = {0};
    proc_read(&status, "/proc/self/status");
    return proc_number(&status, "Seccomp") != 0;
}
