/* Annotates through Intel's stub while the process does what processes do. */
#include "itt.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <x86intrin.h>

static char **arguments;
static __itt_string_handle *from_constructor;

__attribute__((constructor)) static void make_handle_early(void)
{
    char *text = strdup("from constructor");
    from_constructor = NAME(text);
    memset(text, '?', strlen(text));
    free(text);
}

static void repeat(const char *text, int count)
{
    __itt_string_handle *name = NAME(text);
    for (int i = 0; i < count; i++) {
        __itt_task_begin(game, __itt_null, __itt_null, name);
        __itt_task_end(game);
    }
}

static void early_task(void)
{
    __itt_task_begin(game, __itt_null, __itt_null, from_constructor);
    END();
}

static void names(void)
{
    early_task();
    printf("same_handle %d\n", NAME("from constructor") == from_constructor);
    void *library = dlopen(arguments[2], RTLD_NOW);
    ((void (*)(void))dlsym(library, "library_task"))();
    dlclose(library);
    TASK("shared name");
    fflush(stdout);
    if (fork() == 0) {
        early_task();
        repeat("in child", 1000);
        execl(arguments[0], arguments[0], "early_task", NULL);
    }
    repeat("in parent", 1000);
    wait(NULL);
}

static void killed(void)
{
    repeat("done", 1000);
    BEGIN("cut short");
    raise(SIGKILL);
}

static void daemonized(void)
{
    for (int descriptor = 3; descriptor < 1024; descriptor++)
        close(descriptor);
    if (getuid() == 0 && setuid(65534) != 0)
        exit(1);
    TASK("before");
    clearenv();
    if (fork() == 0) {
        TASK("after");
        _exit(0);
    }
    wait(NULL);
    printf("next_descriptor %d\n", dup(0));
}

static void environment(void)
{
    char line[512];
    FILE *maps = fopen("/proc/self/maps", "r");
    int is_loaded = 0;
    while (fgets(line, sizeof line, maps))
        is_loaded |= strstr(line, "libhotspur-agent") != NULL;
    fclose(maps);
    const char *preload = getenv("LD_PRELOAD");
    printf("preloaded %d\nchildren get '%s' 1\n", is_loaded, preload ? preload : "nothing");
    early_task();
}

static void *short_life(void *unused)
{
    repeat("short life", 10);
    return unused;
}

static void *flood(void *unused)
{
    repeat("flood", 150000);
    return unused;
}

static void threads(void)
{
    pthread_t flooders[3];
    for (int i = 0; i < 3; i++)
        pthread_create(&flooders[i], NULL, flood, NULL);
    for (int i = 0; i < 4200; i++) /* More than there are rings. */
        in_thread(short_life);
    for (int i = 0; i < 3; i++)
        pthread_join(flooders[i], NULL);
}

/* The starts of these threads overflow the kernel's ring, while the recorder is stopped. */
static void unseen_threads(void)
{
    early_task();
    kill(getppid(), SIGSTOP);
    for (int i = 0; i < 6000; i++)
        in_thread(short_life);
    kill(getppid(), SIGCONT);
}

/* Outruns a recorder that it has stopped, or killed. */
static void outrun(void)
{
    int is_killing = strcmp(arguments[2], "kill") == 0;
    BEGIN("around");
    BEGIN("ends in the gap");
    kill(getppid(), is_killing ? SIGKILL : SIGSTOP);
    errno = EDOM;
    repeat("flood", 1500000);
    END();
    BEGIN("begins in the gap");
    printf("errno_kept %d\n", errno == EDOM);
    if (is_killing)
        return;
    kill(getppid(), SIGCONT);
    usleep(600000);
    END();
    TASK("afterwards");
    END();
}

static volatile int handled_count;

static void on_timer(int number)
{
    (void)number;
    early_task();
    handled_count++;
}

static void signals(void)
{
    early_task();
    signal(SIGALRM, on_timer);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    int count = 0;
    for (; handled_count < 200; count += 1000)
        repeat("interrupted", 1000);
    signal(SIGALRM, SIG_IGN);
    printf("interrupted %d\nhandled %d\n", count, handled_count);
}

static volatile long long skew_ticks = 5000000000;

/* Stands in for rdtsc and rdtscp. The system's clock, in the vDSO, gets the true counter. */
static void read_counter(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const unsigned char *code = (const unsigned char *)registers[REG_RIP];
    Dl_info place;
    int is_skewed = dladdr(code, &place) && strstr(place.dli_fname, "hotspur");
    prctl(PR_SET_TSC, PR_TSC_ENABLE);
    unsigned long long ticks = __rdtsc();
    if (is_skewed) /* Coarse, so that the time of these traps does not show. */
        ticks = (ticks >> 20 << 20) + skew_ticks;
    prctl(PR_SET_TSC, PR_TSC_SIGSEGV);
    registers[REG_RAX] = (greg_t)(ticks & 0xffffffff);
    registers[REG_RDX] = (greg_t)(ticks >> 32);
    registers[REG_RIP] += code[1] == 0x31 ? 2 : 3;
}

/* As if the thread moved, inside each task, between CPUs whose counters are seconds apart. */
static void skewed_counter(void)
{
    for (double until_s = wall_seconds() + 0.02; wall_seconds() < until_s;)
        TASK("calibrate");
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = read_counter, .sa_flags = SA_SIGINFO},
              NULL);
    if (prctl(PR_SET_TSC, PR_TSC_SIGSEGV) != 0)
        exit(77);
    double start_s = wall_seconds();
    for (int i = 0; i < 10; i++) {
        BEGIN("moved");
        skew_ticks = i % 2 ? 5000000000 : -5000000000;
        usleep(5000);
        END();
    }
    printf("moved_s %f\n", wall_seconds() - start_s);
}

int main(int argc, char **argv)
{
    arguments = argv;
    SCENARIO(early_task);
    SCENARIO(names);
    SCENARIO(killed);
    SCENARIO(daemonized);
    SCENARIO(environment);
    SCENARIO(threads);
    SCENARIO(unseen_threads);
    SCENARIO(outrun);
    SCENARIO(signals);
    SCENARIO(skewed_counter);
    return 0;
}
