/* wrappers.c: the linker puts each __wrap_NAME in the place of NAME. They keep the paths and
 * process ids in an input from reaching the machine, make runs repeatable, and show ASan the bounds
 * of memory that does not come from malloc(). */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sanitizer/asan_interface.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include "base/arena.h"
#include "base/os_file.h"
#include "fuzz.h"

enum {
    PAGE_BYTES = 4096,
    RED_ZONE_BYTES = 16
};

int __real_open(const char *path, int flags, mode_t mode);
int __real_stat(const char *path, struct stat *out);
DIR *__real_opendir(const char *path);
void *__real_arena_alloc(struct arena *arena, size_t count, size_t item_bytes);
struct error *__real_os_mapping_open(const char *path, struct os_mapping **out);
void __real_os_mapping_close(struct os_mapping *mapping);

static bool confined;

void fuzz_confine(bool is_confined)
{
    confined = is_confined;
}

static bool is_hidden(const char *path)
{
    bool is_own = *path != '/' || text_starts_with(path, "/proc/self/fd/") ||
                  text_starts_with(path, "/proc/self/cwd/");
    if (!confined || (is_own && !strstr(path, "..")))
        return false;
    errno = ENOENT;
    return true;
}

int __wrap_open(const char *path, int flags, mode_t mode)
{
    return is_hidden(path) ? -1 : __real_open(path, flags, mode);
}

int __wrap_stat(const char *path, struct stat *out)
{
    return is_hidden(path) ? -1 : __real_stat(path, out);
}

DIR *__wrap_opendir(const char *path)
{
    return is_hidden(path) ? NULL : __real_opendir(path);
}

ssize_t __wrap_process_vm_readv(void)
{
    errno = ESRCH;
    return -1;
}

uint64_t __wrap_os_clock_monotonic_ns(void)
{
    return FUZZ_NOW_NS;
}

unsigned __wrap_os_thread_cpu_count(void)
{
    return 1;
}

void *__wrap_arena_alloc(struct arena *arena, size_t count, size_t item_bytes)
{
    size_t size_bytes = 0;
    if (__builtin_mul_overflow(count, item_bytes, &size_bytes) || size_bytes > SIZE_MAX / 2)
        return __real_arena_alloc(arena, count, item_bytes);
    char *block = __real_arena_alloc(arena, size_bytes + RED_ZONE_BYTES, 1);
    ASAN_POISON_MEMORY_REGION(block + size_bytes, RED_ZONE_BYTES);
    return block;
}

/* What follows a file in its last page. */
static struct bytes tail_of(const struct os_mapping *mapping)
{
    struct bytes file = os_mapping_bytes(mapping);
    return (struct bytes){file.data + file.size_bytes, -file.size_bytes % PAGE_BYTES};
}

struct error *__wrap_os_mapping_open(const char *path, struct os_mapping **out)
{
    TRY(__real_os_mapping_open(path, out));
    ASAN_POISON_MEMORY_REGION(tail_of(*out).data, tail_of(*out).size_bytes);
    return NULL;
}

void __wrap_os_mapping_close(struct os_mapping *mapping)
{
    if (mapping)
        ASAN_UNPOISON_MEMORY_REGION(tail_of(mapping).data, tail_of(mapping).size_bytes);
    __real_os_mapping_close(mapping);
}
