/* game.c: a frame loop with zones, values and markers. Two of its 200 frames compile a shader. */
#include <hotspur/annotate.h>

#include "workload.h"

enum {
    FRAME_COUNT = 200,
    FRAMES_PER_HITCH = 100
};

#define WORK(name)                                   \
    static double name##_s;                          \
    KEEP static void name(double seconds)            \
    {                                                \
        double start_s = thread_seconds();           \
        while (thread_seconds() < start_s + seconds) \
            SPIN(50000);                             \
        name##_s += thread_seconds() - start_s;      \
    }

WORK(integrate)
WORK(collide)
WORK(draw_near)
WORK(draw_far)
WORK(compile_shader)

KEEP static void physics(void)
{
    HOTSPUR_ZONE("Physics");
    integrate(0.0013);
    HOTSPUR_ZONE("Collide");
    collide(0.0009);
}

KEEP static void render(int frame)
{
    HOTSPUR_ZONE("Render");
    HOTSPUR_VALUE("level", 1 + frame % 2);
    HOTSPUR_TEXT("pass", frame % 2 ? "far" : "near");
    (frame % 2 ? draw_far : draw_near)(0.0011);
    if (frame % FRAMES_PER_HITCH == 42) {
        HOTSPUR_MARKER("cache miss");
        HOTSPUR_ZONE("Shader");
        compile_shader(0.15);
    }
}

int main(void)
{
    for (int frame = 1; frame <= FRAME_COUNT; frame++) {
        HOTSPUR_FRAME_BEGIN("game");
        HOTSPUR_COUNTER("bodies", 50 - frame);
        physics();
        render(frame);
        HOTSPUR_FRAME_END("game");
    }
    printf("integrate %f\ncollide %f\ndraw_near %f\ndraw_far %f\ncompile_shader %f\n", integrate_s,
           collide_s, draw_near_s, draw_far_s, compile_shader_s);
    return 0;
}
