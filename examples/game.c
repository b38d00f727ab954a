/* A game loop with zones, values, frames and a counter. Every 100th frame rebuilds a cache, and so
 * is slow; level 2 has three times the bodies of level 1.
 *
 *     hotspur record -F 10000 -- build/examples/game
 *     hotspur report tasks
 *     hotspur report hitches
 *     hotspur report hotspots --filter task=Physics --group-by meta.level
 */
#define HOTSPUR_DOMAIN "game"
#include <hotspur/annotate.h>

#include <stdio.h>

enum {
    FRAME_COUNT = 400,
    HITCH_EVERY = 100,
};

/* About a nanosecond a step. A macro, so that the time stays in the function that uses it. */
#define WORK(step_count)                                                 \
    for (unsigned long value = 1, left = (step_count); left > 0; left--) \
    __asm__ volatile("imul %0, %0" : "+r"(value))

__attribute__((noinline)) static void move_bodies(int body_count)
{
    HOTSPUR_ZONE("Physics");
    HOTSPUR_COUNTER("bodies", body_count);
    WORK(body_count * 1000UL);
}

__attribute__((noinline)) static void rebuild_cache(void)
{
    HOTSPUR_MARKER("cache is stale");
    WORK(20000000);
}

__attribute__((noinline)) static void draw(int frame)
{
    HOTSPUR_ZONE("Render");
    if (frame % HITCH_EVERY == 0)
        rebuild_cache();
    WORK(1500000);
}

int main(void)
{
    for (int frame = 1; frame <= FRAME_COUNT; frame++) {
        HOTSPUR_FRAME("display");
        HOTSPUR_ZONE("Update");
        int level = frame <= FRAME_COUNT / 2 ? 1 : 2;
        HOTSPUR_VALUE("level", level);
        move_bodies(level == 1 ? 500 : 1500);
        draw(frame);
    }
    HOTSPUR_FRAME("display");
    printf("%d frames; every %dth was slow\n", FRAME_COUNT, HITCH_EVERY);
    return 0;
}
