/* Uses each macro of hotspur/annotate.h. It is both C99 and C++11. */
#define HOTSPUR_DOMAIN "engine"
#include <hotspur/annotate.h>

#include <stdio.h>

static int evaluated_count;

static int load(int level)
{
    HOTSPUR_FUNCTION();
    HOTSPUR_VALUE("level", (evaluated_count++, level));
    if (level < 0)
        return 1;
    HOTSPUR_ZONE("parse");
    HOTSPUR_VALUE("size", 18446744073709551615ULL);
    HOTSPUR_VALUE("scale", 0.1F);
    HOTSPUR_TEXT("file", "map.bin");
    return 0;
}

int main(void)
{
    HOTSPUR_THREAD_NAME("loader");
    for (int level = -1; level <= 1; level++) {
        HOTSPUR_FRAME("display");
        HOTSPUR_COUNTER("heat", level * 0.5);
        HOTSPUR_COUNTER_ADD("loads", 2);
        load(level);
    }
    HOTSPUR_FRAME("display");
    HOTSPUR_FRAME_BEGIN("audio");
    HOTSPUR_BEGIN("by hand");
    HOTSPUR_BEGIN_TEXT(evaluated_count ? "computed" : "");
    HOTSPUR_MARKER("ready");
    HOTSPUR_END();
    HOTSPUR_END();
    HOTSPUR_FRAME_END("audio");
    HOTSPUR_PAUSE();
    load(7);
    HOTSPUR_RESUME();
    printf("evaluated %d\n", evaluated_count);
    return 0;
}
