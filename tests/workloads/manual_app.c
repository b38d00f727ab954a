/* manual_app.c: stands for the reader's program in the manual's examples, and has all that they
 * name. With the argument "long" it lasts long enough for their times and frame numbers, mostly
 * asleep. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#define HOTSPUR_DOMAIN "game"
#include <hotspur/annotate.h>
#include <pthread.h>
#include <unistd.h>

#include "workload.h"

KEEP static void parse(void)
{
    HOTSPUR_ZONE("Physics");
    HOTSPUR_VALUE("level", 3);
    SPIN(300000);
}

KEEP static void parse_header(void)
{
    HOTSPUR_ZONE("AI");
    SPIN(100000);
    for (int i = 0; i < 20000; i++) {
        void *volatile block = malloc(64);
        free(block);
    }
}

static void *work(void *is_long)
{
    pthread_setname_np(pthread_self(), "worker");
    for (int frame = 0; frame < (is_long ? 900 : 150); frame++) {
        HOTSPUR_FRAME("display");
        parse();
        parse_header();
        if (is_long)
            usleep(frame % 100 == 99 ? 20000 : 2300);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t worker;
    pthread_create(&worker, NULL, work, argc > 1 && strcmp(argv[1], "long") == 0 ? argv : NULL);
    return pthread_join(worker, NULL);
}
