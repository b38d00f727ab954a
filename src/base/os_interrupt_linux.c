#include "base/os_interrupt.h"

#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/cleanup.h"
#include "base/os_clock.h"
#include "base/units.h"

static const int signals[] = {SIGINT, SIGTERM, SIGHUP};

static sem_t news;
static atomic_int caught_signal;
static atomic_bool lets_one_pass;
static const char *_Atomic warning;

static void note(int number)
{
    if (number == SIGINT && atomic_exchange(&lets_one_pass, false))
        return;
    int saved_errno = errno;
    caught_signal = number;
    sem_post(&news);
    errno = saved_errno;
}

static void replace_handler(int number, void (*old)(int), void (*new)(int))
{
    struct sigaction before, after = {.sa_handler = new, .sa_flags = SA_RESTART};
    if (sigaction(number, NULL, &before) == 0 && before.sa_handler == old)
        sigaction(number, &after, NULL);
}

static void replace_handlers(void (*old)(int), void (*new)(int))
{
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        replace_handler(signals[i], old, new);
}

void os_interrupt_catch(void)
{
    sem_init(&news, 0, 0);
    replace_handlers(SIG_DFL, note);
}

void os_interrupt_release(void)
{
    replace_handlers(note, SIG_DFL);
}

void os_interrupt_let_pass(bool lets_pass)
{
    lets_one_pass = lets_pass;
}

static void write_warning(int number)
{
    int saved_errno = errno;
    replace_handler(number, write_warning, SIG_DFL);
    const char *line = warning;
    __attribute__((unused)) ssize_t written = write(STDERR_FILENO, line, strlen(line));
    errno = saved_errno;
}

void os_interrupt_warn_first(const char *line)
{
    if (!line) {
        replace_handler(SIGINT, write_warning, SIG_DFL);
        return;
    }
    warning = line;
    replace_handler(SIGINT, SIG_DFL, write_warning);
}

void os_interrupt_wait(uint64_t limit_ns)
{
    uint64_t end_ns = os_clock_monotonic_ns() + limit_ns;
    sem_clockwait(&news, CLOCK_MONOTONIC,
                  &(struct timespec){(time_t)(end_ns / NS_PER_S), (long)(end_ns % NS_PER_S)});
}

void os_interrupt_wake(void)
{
    sem_post(&news);
}

bool os_interrupt_has_come(void)
{
    return caught_signal != 0;
}

void os_interrupt_obey(void)
{
    const int status_of_signals = 128;
    int number = caught_signal;
    os_interrupt_release();
    sigset_t caught;
    sigemptyset(&caught);
    sigaddset(&caught, number);
    pthread_sigmask(SIG_UNBLOCK, &caught, NULL);
    raise(number);
    _Exit(status_of_signals + number); /* The first process of a container outlives that. */
}
