/* peak_memory.c: runs a command, and prints the most memory and the CPU time of its own process,
 * without its children's, as "NAME NUMBER". Usage: peak_memory COMMAND... */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    LOOK_EVERY_US = 5000
};

static void raise_to_field(long *peak_kb, const char *status, const char *name)
{
    const char *field = strstr(status, name);
    long kb = field ? strtol(field + strlen(name), NULL, 10) : 0;
    *peak_kb = kb > *peak_kb ? kb : *peak_kb;
}

/* Leaves it a zombie, whose clock can still be read. */
static int has_ended(pid_t pid)
{
    siginfo_t news = {0};
    return waitid(P_PID, (id_t)pid, &news, WEXITED | WNOHANG | WNOWAIT) != 0 || news.si_pid;
}

int main(int argc, char **argv)
{
    pid_t pid = 0;
    if (argc < 2 || posix_spawnp(&pid, argv[1], NULL, NULL, argv + 1, environ) != 0)
        return 2;
    char path[32], text[4096];
    snprintf(path, sizeof path, "/proc/%d/status", pid);
    FILE *file = fopen(path, "r");
    long resident_kb = 0, anonymous_kb = 0;
    for (; file && !has_ended(pid); usleep(LOOK_EVERY_US)) {
        ssize_t length = pread(fileno(file), text, sizeof text - 1, 0);
        text[length > 0 ? length : 0] = '\0';
        raise_to_field(&resident_kb, text, "VmHWM:");
        raise_to_field(&anonymous_kb, text, "RssAnon:");
    }
    clockid_t clock = 0;
    struct timespec used = {0};
    if (clock_getcpuclockid(pid, &clock) == 0)
        clock_gettime(clock, &used);
    int status = 0;
    waitpid(pid, &status, 0);
    printf("resident_mb %f\nanonymous_mb %f\nown_cpu_s %f\n", (double)resident_kb / 1024,
           (double)anonymous_kb / 1024, (double)used.tv_sec + (double)used.tv_nsec / 1e9);
    return !file || status != 0;
}
