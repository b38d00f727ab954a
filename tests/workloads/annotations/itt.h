/* itt.h: short forms of Intel's calls, for the workloads that link its stub. */
#pragma once

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#define INTEL_ITTNOTIFY_API_PRIVATE
#include <ittnotify.h>
#include <pthread.h>
#include <unistd.h>

#include "../workload.h"

#define NAME(text) __itt_string_handle_create(text)
#define BEGIN(text) __itt_task_begin(game, __itt_null, __itt_null, NAME(text))
#define END() __itt_task_end(game)
#define TASK(text) (BEGIN(text), END())
#define ID(number) __itt_id_make((void *)0x1000, number)

static __itt_domain *game;

__attribute__((constructor)) static void make_domain(void)
{
    game = __itt_domain_create("game");
}

KEEP static void in_thread(void *(*work)(void *))
{
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, NULL);
}
