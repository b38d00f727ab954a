/* debugger.c: traces a child as debuggers do, and then works. Given a pid, it instead traces that
 * process until its input ends. */
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "workload.h"

KEEP static void work(void)
{
    BURN(0.3);
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        printf("seized %d\n", ptrace(PTRACE_SEIZE, atoi(argv[1]), NULL, NULL) == 0);
        fflush(stdout);
        return getchar() != EOF;
    }
    int status = 0;
    pid_t child = fork();
    if (child == 0)
        _exit(ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0 || raise(SIGUSR1) != 0);
    waitpid(child, &status, 0);
    printf("traced %d\n", WIFSTOPPED(status));
    ptrace(PTRACE_DETACH, child, NULL, NULL);
    wait(NULL);
    work();
    return 0;
}
