/* engine.c: a small game loop with all that the viewer shows. Two workers cull while the main
 * thread simulates, and a rare frame compiles a shader. Relations need Intel's ITT stub.
 * Usage: engine FRAME_COUNT [TASK_NAME]    The name is that of one more task, and of a thread;
 * it comes with a counter of extreme values. */
#include <hotspur/annotate.h>
#include <immintrin.h>
#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "workload.h"

#if __has_include(<ittnotify.h>)
#include <ittnotify.h>
#define HAS_ITT
#endif

enum {
    BODY_COUNT = 900,
    WORKER_COUNT = 2,
    FRAMES_PER_HITCH = 100
};

struct body {
    float x, y, speed_x, speed_y;
};

struct worker {
    const char *name;
    pthread_t thread;
    sem_t start;
    float depths[4000];
};

static struct body bodies[BODY_COUNT];
static struct worker workers[WORKER_COUNT] = {{.name = "worker 1"}, {.name = "worker 2"}};
static atomic_int culled_count;
static int frame_count;
static volatile float sink;

/* A task that depends on the one before it in the same frame. */
static void begin_stage(const char *name, int frame, int stage)
{
#ifdef HAS_ITT
    __itt_domain *domain = __itt_domain_create("default");
    if (!domain)
        return;
    __itt_id id = {1, frame, stage}, earlier = {1, frame, stage - 1};
    __itt_id_create(domain, id);
    __itt_task_begin(domain, id, __itt_null, __itt_string_handle_create(name));
    if (stage > 0)
        __itt_relation_add(domain, id, __itt_relation_is_dependent_on, earlier);
#else
    (void)frame, (void)stage;
    HOTSPUR_BEGIN_TEXT(name);
#endif
}

static void end_stage(void)
{
#ifdef HAS_ITT
    __itt_domain *domain = __itt_domain_create("default");
    if (domain)
        __itt_task_end(domain);
#else
    HOTSPUR_END();
#endif
}

static float distance_squared(const struct body *a, const struct body *b)
{
    float dx = a->x - b->x, dy = a->y - b->y;
    return dx * dx + dy * dy;
}

/* Pulls each body toward all the others. */
KEEP static void apply_gravity(int count)
{
    for (int i = 0; i < count; i++) {
        struct body *body = &bodies[i];
        for (int j = 0; j < count; j++) {
            float squared = distance_squared(body, &bodies[j]) + 0.01f;
            float pull = 1e-3f / (squared * sqrtf(squared));
            body->speed_x += (bodies[j].x - body->x) * pull;
            body->speed_y += (bodies[j].y - body->y) * pull;
        }
    }
}

KEEP static int find_contacts(int count)
{
    int contact_count = 0;
    for (int i = 0; i < count; i++) {
        for (int j = 0; j < i; j++)
            contact_count += distance_squared(&bodies[i], &bodies[j]) < 4;
    }
    return contact_count;
}

KEEP static void step_physics(int frame)
{
    HOTSPUR_ZONE("Physics");
    int count = BODY_COUNT - 150 + (int)(150 * sin(frame / 14.0));
    HOTSPUR_VALUE("bodies", count);
    HOTSPUR_COUNTER("Bodies", count);
    HOTSPUR_BEGIN("Gravity");
    apply_gravity(count);
    HOTSPUR_END();
    HOTSPUR_BEGIN("Contacts");
    sink = (float)find_contacts(count);
    HOTSPUR_END();
}

static int compare_depths(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

KEEP static void sort_by_depth(float *depths, int count)
{
    HOTSPUR_ZONE("Sort");
    for (int i = 0; i < count; i++)
        depths[i] = sinf(depths[i] * 97 + (float)i);
    qsort(depths, count, sizeof *depths, compare_depths);
}

KEEP static void *run_worker(void *argument)
{
    struct worker *worker = argument;
    HOTSPUR_THREAD_NAME(worker->name);
    for (int frame = 0; frame < frame_count; frame++) {
        sem_wait(&worker->start);
        begin_stage("Cull", frame * WORKER_COUNT + (int)(worker - workers), 1);
        sort_by_depth(worker->depths, 4000);
        sink = (float)find_contacts(BODY_COUNT);
        end_stage();
        culled_count++;
    }
    return NULL;
}

KEEP static void wait_for_workers(int frame)
{
    HOTSPUR_ZONE("Wait");
    while (culled_count < (frame + 1) * WORKER_COUNT)
        _mm_pause();
}

KEEP static void compile_shader(void)
{
    HOTSPUR_MARKER("Shader cache miss");
    HOTSPUR_ZONE("Compile shader");
    char line[64];
    for (int i = 0; i < 90000; i++) {
        snprintf(line, sizeof line, "%g", i / 7.0);
        sink = strtof(line, NULL);
    }
}

KEEP static void render(int frame)
{
    HOTSPUR_ZONE("Render");
    if (frame % FRAMES_PER_HITCH == FRAMES_PER_HITCH / 2)
        compile_shader();
    for (int i = 0; i < 60000; i++)
        sink = expf(bodies[i % BODY_COUNT].x / 100);
}

KEEP static void run_frame(int frame)
{
    HOTSPUR_FRAME_BEGIN("Game");
    for (int i = 0; i < WORKER_COUNT; i++) {
        begin_stage("Dispatch", frame * WORKER_COUNT + i, 0);
        sem_post(&workers[i].start);
        end_stage();
    }
    step_physics(frame);
    wait_for_workers(frame);
    render(frame);
    HOTSPUR_FRAME_END("Game");
}

int main(int argc, char **argv)
{
    frame_count = argc > 1 ? (int)strtol(argv[1], NULL, 10) : FRAMES_PER_HITCH;
    if (argc > 2) {
        workers[0].name = argv[2];
        HOTSPUR_BEGIN_TEXT(argv[2]);
        HOTSPUR_TEXT("note", argv[2]);
        HOTSPUR_COUNTER("Debt", -1.5e-12);
        apply_gravity(BODY_COUNT);
        HOTSPUR_COUNTER("Debt", -1.84e19);
        HOTSPUR_END();
    }
    for (int i = 0; i < BODY_COUNT; i++)
        bodies[i] = (struct body){.x = 50 * sinf((float)i), .y = 50 * cosf((float)i * 3)};
    for (int i = 0; i < WORKER_COUNT; i++) {
        sem_init(&workers[i].start, 0, 0);
        pthread_create(&workers[i].thread, NULL, run_worker, &workers[i]);
    }
    for (int frame = 0; frame < frame_count; frame++)
        run_frame(frame);
    for (int i = 0; i < WORKER_COUNT; i++)
        pthread_join(workers[i].thread, NULL);
    return 0;
}
