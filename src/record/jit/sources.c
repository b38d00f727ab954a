#include "record/jit/sources.h"

#include <inttypes.h>

#include "base/hash.h"
#include "base/os_clock.h"
#include "capture/jit_file.h"
#include "record/notes.h"
#include "symbols/jitdump.h"
#include "symbols/perf_map.h"

enum {
    SOURCE_LIMIT = 8,
    NOTE_LIMIT = 8,
    TAIL_BYTES = 256,
    MALFORMED_LINE_LIMIT = 1000,
};
/* A piece takes a few milliseconds, in which the samples wait. A record may need a longer one. */
#define PIECE_BYTES (256 * KIB)
#define LONG_PIECE_BYTES (4 * MIB)
#define DUMP_LIMIT_BYTES (4096 * MIB)
#define MAP_LIMIT_BYTES (512 * MIB)
/* A file's time comes from a clock that lags by up to a scheduler tick. */
#define FILE_CLOCK_SLACK_NS (12 * NS_PER_MS)

struct jit_source {
    struct jit_file *file;
    bool is_dump;
    uint64_t mapped_inode;
    struct jitdump dump;

    enum jit_file_state state;
    struct os_file_info info; /* At the last look. */
    uint64_t position;
    uint64_t tail_hash; /* Of the bytes before `position`. It shows that the file was rewritten. */
    uint64_t malformed_count;
    bool is_left_over, is_behind, has_failed;
};

void jit_sources_release(struct jit_sources *sources)
{
    VEC_EACH(source, &sources->all) {
        jit_file_close(source->file);
        jitdump_release(&source->dump);
    }
    vec_release(&sources->all);
}

/* Takes the error. */
static void note(struct jit_reading *reading, const char *path, struct error *problem)
{
    if (reading->note_count++ < NOTE_LIMIT)
        notes_add(reading->batch,
                  "JIT code may lack names, because %s was not read in full: %s; see to the file "
                  "and the JIT compiler that writes it, and record again",
                  path, error_message(problem));
    error_destroy(problem);
}

static void watch_map(struct jit_sources *sources)
{
    if (sources->all.count)
        return;
    struct jit_source *map = VEC_PUSH(&sources->all, (struct jit_source){0});
    sources->index->own_pid = sources->pid;
    if (!sources->reading->is_elsewhere)
        map->file = jit_file_watch_map(sources->pid,
                                       sources->reading->is_past ? NULL : &sources->index->own_pid);
    if (!sources->reading->first_ns) {
        sources->reading->first_ns = os_clock_monotonic_ns();
        sources->reading->first_tsc = __builtin_ia32_rdtsc();
    }
}

static void add_dump(struct jit_sources *sources, const struct capture_event *map_event)
{
    VEC_EACH(source, &sources->all) {
        if (source->is_dump && source->mapped_inode == map_event->map.inode)
            return;
    }
    struct jit_source source = {.is_dump = true, .mapped_inode = map_event->map.inode};
    struct error *failure = NULL;
    if (sources->reading->is_past)
        failure = error_new(ERROR_UNSUPPORTED, "an import needs 'perf inject --jit' for that");
    else if (sources->all.count > SOURCE_LIMIT)
        failure = error_new(ERROR_UNSUPPORTED, "a process may have %d jitdump files", SOURCE_LIMIT);
    else
        failure = jit_file_open_dump(map_event, &source.file);
    if (failure)
        note(sources->reading, map_event->map.path, failure);
    else
        VEC_PUSH(&sources->all, source);
}

static uint64_t hash_tail(const struct jit_source *source)
{
    CLEANUP(text_release) struct text tail = {0};
    size_t size_bytes = MIN(source->position, (uint64_t)TAIL_BYTES);
    jit_file_read(source->file, source->position - size_bytes, size_bytes, &tail);
    return hash_bytes(tail.data, tail.length);
}

static bool predates(const struct os_file_info *info, uint64_t start_ns)
{
    uint64_t start_wall_ns = os_clock_wall_ns() - (os_clock_monotonic_ns() - start_ns);
    return info->modified_ns + FILE_CLOCK_SLACK_NS < start_wall_ns;
}

/* Whether there is something to read. */
static bool look(const struct jit_sources *sources, struct jit_source *source)
{
    struct os_file_info before = source->info, *now = &source->info;
    source->state = jit_file_look(source->file, now);
    if (source->state != JIT_FILE_PRESENT || source->has_failed)
        return false;
    bool is_new = now->inode != before.inode, has_grown = now->size_bytes > before.size_bytes;
    if (!is_new && now->size_bytes == before.size_bytes && now->modified_ns == before.modified_ns)
        return source->is_behind;

    /* An earlier process with the same id may have left its map, which this one adds to. */
    bool was_left_over = source->is_left_over;
    source->is_left_over = !source->is_dump && is_new && !sources->reading->is_past &&
                           predates(now, sources->start_ns);
    if (source->is_left_over) {
        source->position = now->size_bytes;
        source->tail_hash = hash_tail(source);
    } else if (is_new || (was_left_over && !has_grown) ||
               (source->position <= before.size_bytes && hash_tail(source) != source->tail_hash)) {
        source->position = 0;
        jitdump_release(&source->dump);
    }
    return !source->is_left_over;
}

static struct jitdump_times times_now(const struct jit_sources *sources)
{
    const struct jit_reading *reading = sources->reading;
    struct jitdump_times times = {.start_ns = sources->start_ns,
                                  .unread_since_ns = MAX(sources->read_ns, sources->start_ns),
                                  .now_ns = os_clock_monotonic_ns()};
    times.now_tsc = __builtin_ia32_rdtsc();
    times.ns_per_tick = (double)(times.now_ns - reading->first_ns) /
                        (double)MAX(times.now_tsc - reading->first_tsc, 1);
    return times;
}

static struct error *read_piece(struct jit_sources *sources, struct jit_source *source,
                                size_t size_bytes, bool is_last, uint64_t *used_bytes_out)
{
    uint64_t limit_bytes = source->is_dump ? DUMP_LIMIT_BYTES : MAP_LIMIT_BYTES;
    if (source->position >= limit_bytes)
        return error_new(ERROR_UNSUPPORTED, "it is larger than the limit of %" PRIu64 " MiB",
                         limit_bytes / MIB);
    CLEANUP(text_release) struct text piece = {0};
    jit_file_read(source->file, source->position,
                  MIN(source->info.size_bytes - source->position, size_bytes), &piece);
    struct bytes bytes = {(const uint8_t *)piece.data, piece.length};
    struct jitdump_times times = times_now(sources);
    bool is_full = piece.length == LONG_PIECE_BYTES;
    is_last &= piece.length < size_bytes;
    if (source->is_dump)
        return jitdump_parse(&source->dump, bytes, is_last || is_full, &times, sources->index,
                             used_bytes_out);

    bool was_sound = !source->malformed_count;
    *used_bytes_out = perf_map_parse(bytes, is_last, times.unread_since_ns, sources->index,
                                     &source->malformed_count);
    if ((is_full && !*used_bytes_out) || source->malformed_count > MALFORMED_LINE_LIMIT)
        return error_new(ERROR_CORRUPT, "it is not a perf map");
    if (was_sound && source->malformed_count)
        note(sources->reading, jit_file_path(source->file),
             error_new(ERROR_CORRUPT, "some lines are not of the form 'START SIZE NAME'"));
    return NULL;
}

static void read_source(struct jit_sources *sources, struct jit_source *source, bool is_last)
{
    bool has_news = look(sources, source);
    if (source->state != JIT_FILE_PRESENT || source->has_failed || !(has_news || is_last))
        return;
    uint64_t stop = is_last ? UINT64_MAX : source->position + PIECE_BYTES / 2, used_bytes = 1;
    while (used_bytes && source->position < MIN(source->info.size_bytes, stop)) {
        struct error *failure = read_piece(sources, source, PIECE_BYTES, is_last, &used_bytes);
        if (!failure && !used_bytes && source->info.size_bytes - source->position >= PIECE_BYTES)
            failure = read_piece(sources, source, LONG_PIECE_BYTES, is_last, &used_bytes);
        if (failure) {
            source->has_failed = true;
            note(sources->reading, jit_file_path(source->file), failure);
            return;
        }
        source->position += used_bytes;
    }
    source->is_behind = source->position >= stop;
    source->tail_hash = hash_tail(source);
}

static void read_all(struct jit_sources *sources, bool is_last)
{
    bool is_past = sources->reading->is_past;
    if (is_past && sources->read_ns)
        return;
    uint64_t now_ns = os_clock_monotonic_ns();
    watch_map(sources);
    VEC_EACH(source, &sources->all) {
        if (source->file)
            read_source(sources, source, is_last || is_past);
    }
    sources->read_ns = now_ns;
    if (is_past) /* It will not grow. */
        jit_file_close(TAKE(sources->all.items[0].file));
}

void jit_sources_read(struct jit_sources *sources)
{
    read_all(sources, false);
}

void jit_sources_finish(struct jit_sources *sources)
{
    read_all(sources, true);
    jit_file_close(TAKE(sources->all.items[0].file));
}

void jit_sources_add(struct jit_sources *sources, const struct capture_event *map_event)
{
    /* The sooner we look, the surer it is whose lines a perf map holds. */
    if (!sources->all.count)
        jit_sources_read(sources);
    if (jit_file_is_dump(&map_event->map))
        add_dump(sources, map_event);
}

void jit_sources_note_ignored(struct jit_sources *sources)
{
    const struct jit_source *map = sources->all.items;
    CLEANUP(text_release) struct text path = {0};
    text_printf(&path, JIT_FILE_MAP_PATH, sources->index->own_pid);
    if (map && (map->state == JIT_FILE_REFUSED || map->is_left_over))
        note(sources->reading, text_string(&path),
             error_new(ERROR_DENIED, "%s",
                       map->is_left_over
                           ? "it is left over from an earlier process"
                           : "it is not a readable, regular file that the process's user owns"));
}
