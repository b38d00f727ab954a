/* Makes each kind of ITT call through Intel's stub, rightly and wrongly. */
#include "itt.h"

#include <limits.h>
#include <stdint.h>

KEEP static void physics_work(void)
{
    BURN(0.05);
}

KEEP static void render_work(void)
{
    BURN(0.05);
}

KEEP static void untasked_work(void)
{
    BURN(0.05);
}

/* Puts more than any copy of a stack between two tasks. */
KEEP static void collide_below_large_frame(void)
{
    volatile char large[200000];
    large[0] = 0;
    BEGIN("Collide");
    physics_work();
    END();
    large[1] = large[0];
}

static void nested(void)
{
    double update_s = 0;
    for (int level = 1; level <= 2; level++) {
        double start_s = wall_seconds();
        BEGIN("Update");
        BEGIN("Physics");
        collide_below_large_frame();
        END();
        BEGIN("Render");
        render_work();
        END();
        __itt_metadata_add(game, __itt_null, NAME("level"), __itt_metadata_s32, 1, &level);
        END();
        update_s += wall_seconds() - start_s;
        untasked_work();
    }
    printf("update_s %f\n", update_s);
}

static void *end_b(void *unused)
{
    __itt_task_end_overlapped(game, ID(2));
    return unused;
}

static void overlapped(void)
{
    __itt_task_begin_overlapped(game, ID(1), __itt_null, NAME("A"));
    usleep(10000);
    __itt_task_begin_overlapped(game, ID(2), __itt_null, NAME("B"));
    usleep(10000);
    __itt_task_end_overlapped(game, ID(1));
    usleep(10000);
    in_thread(end_b);

    END();
    __itt_task_end_overlapped(game, ID(3));
    BEGIN("unended");
    BEGIN("sound");
    __itt_domain *library = __itt_domain_create("library");
    __itt_task_end(library);
    usleep(10000);
    END();
}

static void family(void)
{
    __itt_id_create(game, ID(1));
    __itt_task_group(game, ID(1), __itt_null, NAME("Loading"));
    __itt_task_group(game, ID(1), __itt_null, NAME("Loading"));
    __itt_id_create(game, ID(3));
    __itt_task_begin(game, ID(2), ID(1), NAME("read"));
    __itt_relation_add_to_current(game, __itt_relation_is_predecessor_to, ID(3));
    TASK("decompress");
    END();
    __itt_task_begin(game, ID(3), __itt_null, NAME("upload"));
    __itt_relation_add(game, ID(3), __itt_relation_is_child_of, ID(1));
    END();
    __itt_relation_add(game, ID(3), __itt_relation_is_dependent_on, ID(2));
    __itt_metadata_str_add(game, ID(2), NAME("file"), "map.bin", 0);

    __itt_id_destroy(game, ID(2));
    __itt_id_create(game, ID(2));
    __itt_task_begin(game, ID(2), ID(3), NAME("reused id"));
    END();
    __itt_task_begin_fn(game, __itt_null, __itt_null, (void *)render_work);
    END();
}

#define ADD(key, type, c_type, ...)                                        \
    __itt_metadata_add(game, __itt_null, NAME(key), __itt_metadata_##type, \
                       sizeof((c_type[]){__VA_ARGS__}) / sizeof(c_type),   \
                       ((c_type[]){__VA_ARGS__}))

static void metadata(void)
{
    BEGIN("owner");
    ADD("u64", u64, uint64_t, UINT64_MAX);
    ADD("s64", s64, int64_t, INT64_MIN);
    ADD("u32", u32, uint32_t, UINT32_MAX);
    ADD("s32", s32, int32_t, -32);
    ADD("u16", u16, uint16_t, UINT16_MAX);
    ADD("s16", s16, int16_t, -16);
    ADD("float", float, float, 0.1F);
    ADD("double", double, double, -2.5);
    ADD("shorts", s16, int16_t, 1, -2, 3);
    ADD("floats", float, float, 0.1F, 2);
    __itt_metadata_str_add(game, __itt_null, NAME("part"), "abcdef", 3);
    __itt_formatted_metadata_add(game, NAME("%s has %d"), "it", 7);
    __itt_metadata_str_add_with_scope(game, __itt_scope_global, NAME("build"), "release", 0);
    END();
    static int lock;
    __itt_sync_create(&lock, "mutex", "world lock", 0);
}

static void *count_up_and_down(void *counter)
{
    for (int i = 0; i < 1000; i++) {
        __itt_counter_inc_delta(counter, 3);
        __itt_counter_dec(counter);
    }
    return NULL;
}

static void counters_and_markers(void)
{
    __itt_counter early = __itt_counter_create("made early", "game");
    __itt_marker(game, __itt_null, NAME("start"), __itt_scope_global);
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, count_up_and_down, early);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);

    __itt_counter heat = __itt_counter_create_typed("heat", "game", __itt_metadata_double);
    __itt_counter_set_value(heat, &(double){-1.5});
    __itt_counter_set_value(heat, &(double){0.25});
    __itt_context_metadata units = {__itt_context_units, "kelvin"};
    __itt_bind_context_metadata_to_counter(heat, 1, &units);
    __itt_counter_dec_delta_v3(game, NAME("debt"), 5);
    __itt_thread_set_name("a name longer than the kernel's limit");
    __itt_marker(game, __itt_null, NAME("finish"), __itt_scope_track);
    for (int i = 0; i < 3; i++)
        __itt_suppress_push(0);
}

static void *work_in_region(void *unused)
{
    physics_work();
    return unused;
}

static void spans(void)
{
    __itt_event event = __itt_event_create("Save game", 4);
    for (int i = 0; i < 3; i++) {
        __itt_frame_begin_v3(game, NULL);
        __itt_frame_begin_v3(game, NULL);
        usleep(5000);
        __itt_frame_end_v3(game, NULL);
    }
    __itt_timestamp now = __itt_get_timestamp();
    __itt_domain *audio = __itt_domain_create("audio");
    __itt_frame_submit_v3(audio, NULL, now - 2000000, now);

    __itt_region_begin(game, ID(1), __itt_null, NAME("Level 1"));
    in_thread(work_in_region);
    __itt_region_end(game, ID(1));
    __itt_event_start(event);
    render_work();
    __itt_event_end(event);
}

static void describe_clock(__itt_clock_info *info, void *base)
{
    *info = (__itt_clock_info){.clock_freq = 1000, .clock_base = *(unsigned long long *)base};
}

static void tracks(void)
{
    unsigned long long base = 7000;
    __itt_clock_domain *clock = __itt_clock_domain_create(describe_clock, &base);
    __itt_track_group *device =
        __itt_track_group_create(NAME("GPU"), __itt_track_group_type_normal);
    BEGIN("submit");
    __itt_set_track(__itt_track_create(device, NAME("Queue 0"), __itt_track_type_normal));
    __itt_task_begin_ex(game, clock, 7010, __itt_null, __itt_null, NAME("draw"));
    __itt_task_begin_ex(game, clock, 7012, __itt_null, __itt_null, NAME("shade"));
    __itt_set_track(NULL);
    END();
    __itt_set_track(__itt_track_create(device, NAME("Queue 0"), __itt_track_type_normal));
    __itt_task_end_ex(game, clock, 7015);
    __itt_task_end_ex(game, clock, 7030);
    __itt_set_track(NULL);
    usleep(40000);
}

static void bad_names(void)
{
    enum {
        LONG_BYTES = 1 << 20
    };
    char *text = calloc(LONG_BYTES, 1);
    memset(text, 'x', LONG_BYTES - 1);
    BEGIN("around");
    TASK(text);
    TASK("\xff\xfe\x1b[2J");
    TASK(NULL);
    __itt_metadata_str_add(game, __itt_null, NAME("long"), text, 0);
    __itt_metadata_str_add(game, __itt_null, NULL, NULL, 0);
    __itt_metadata_add(game, __itt_null, NAME("none"), __itt_metadata_u64, 1, NULL);
    __itt_counter_inc(NULL);
    __itt_marker(game, __itt_null, NULL, (__itt_scope)99);
    __itt_task_begin_ptr__3_0(NULL, __itt_null, __itt_null, NAME("no domain"));
    __itt_task_end_ptr__3_0(NULL);
    free(text);
    END();
}

static void paused(void)
{
    TASK("before resume");
    untasked_work();
    __itt_string_handle *name = NAME("named while paused");
    __itt_resume();
    __itt_task_begin(game, __itt_null, __itt_null, name);
    physics_work();
    __itt_pause();
    TASK("in pause");
    untasked_work();
    __itt_resume();
    END();
    __itt_detach();
    __itt_resume();
    TASK("after detach");
    untasked_work();
}

static void *ask_to_be_ignored(void *unused)
{
    __itt_thread_ignore();
    BEGIN("ignored");
    untasked_work();
    END();
    return unused;
}

static void ignored(void)
{
    in_thread(ask_to_be_ignored);
    BEGIN("kept");
    physics_work();
    END();
}

int main(int argc, char **argv)
{
    SCENARIO(nested);
    SCENARIO(overlapped);
    SCENARIO(family);
    SCENARIO(metadata);
    SCENARIO(counters_and_markers);
    SCENARIO(spans);
    SCENARIO(tracks);
    SCENARIO(bad_names);
    SCENARIO(paused);
    SCENARIO(ignored);
    return 0;
}
