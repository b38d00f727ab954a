/* usage.c: runs a command, and prints its times, its end and its memory, as "NAME NUMBER".
 * Usage: usage COMMAND... */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    if (fork() == 0) {
        execvp(argv[1], argv + 1);
        _exit(127);
    }
    int status = 0;
    struct rusage usage;
    wait4(-1, &status, 0, &usage);
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("cpu_s %f\nend_s %f\npeak_mb %f\n",
           (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
               (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6,
           (double)end.tv_sec + (double)end.tv_nsec / 1e9, (double)usage.ru_maxrss / 1024);
    printf("wall_s %f\n",
           (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_nsec - start.tv_nsec) / 1e9);
    return status != 0;
}
