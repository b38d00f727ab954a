/* os_output_linux.c: the writing half of os_file.h. */
#include "base/os_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/long_work.h"
#include "base/memory.h"
#include "base/os_clock.h"

enum {
    FILE_MODE = 0666
};

struct os_output {
    int descriptor;
    const char *path;
    const char *draft_path;   /* NULL once the file is in place. */
    const char *unnamed_path; /* By which a file without a name is reached, or NULL. */
    bool draft_is_named;
    struct arena arena;
};

static void do_nothing(int number)
{
    (void)number;
}

/* An exec removes a handler, whereas it would pass SIG_IGN on. */
void os_file_survive_size_limit(void)
{
    if (signal(SIGXFSZ, do_nothing) == SIG_IGN)
        signal(SIGXFSZ, SIG_IGN);
}

struct error *os_stream_error(FILE *stream, int number, const char *name)
{
    (void)stream;
    return number == EPIPE ? error_new(ERROR_UNHEARD, "%s was closed", name)
                           : error_from_errno(number, "cannot write to %s", name);
}

static struct os_output *output_new(const char *path)
{
    struct os_output *output = MEMORY_NEW(struct os_output);
    output->descriptor = -1;
    output->path = arena_copy_string(&output->arena, path);
    return output;
}

static void find_unnamed_path(struct os_output *output)
{
    output->unnamed_path = arena_printf(&output->arena, "/proc/self/fd/%d", output->descriptor);
}

static int create_new(const char *path)
{
    return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, FILE_MODE);
}

struct error *os_output_create(const char *path, struct os_output **out)
{
    CLEANUP(os_output_cleanup) struct os_output *output = output_new(path);
    output->descriptor = create_new(path);
    if (output->descriptor < 0)
        return error_from_errno(errno, "cannot create %s", path);
    flock(output->descriptor, LOCK_EX | LOCK_NB);
    *out = TAKE(output);
    return NULL;
}

struct error *os_output_create_draft(const char *path, struct os_output **out)
{
    struct stat old;
    bool replaces = stat(path, &old) == 0;
    if (replaces && !S_ISREG(old.st_mode))
        return error_new(ERROR_FAILED, "%s is not a regular file; choose another path", path);
    if (replaces && access(path, W_OK) != 0)
        return error_from_errno(errno, "cannot write %s", path);

    /* A link keeps pointing at the file, so the draft replaces its target. */
    CLEANUP(memory_cleanup) char *target = realpath(path, NULL);
    CLEANUP(os_output_cleanup) struct os_output *output = output_new(target ? target : path);
    int folder_length = (int)(text_base_name(output->path) - output->path);
    const char *folder = arena_printf(&output->arena, "%.*s.", folder_length, output->path);
    output->draft_path = arena_printf(&output->arena, "%s/.hotspur-draft-%d-%" PRIx64, folder,
                                      getpid(), os_clock_monotonic_ns());

    long_work_add_unfinished(output->draft_path);

    /* A file without a name leaves nothing behind if we are killed; not every disk has them. */
    output->descriptor = open(folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, FILE_MODE);
    if (output->descriptor < 0) {
        output->descriptor = create_new(output->draft_path);
        output->draft_is_named = output->descriptor >= 0;
    } else {
        find_unnamed_path(output);
    }
    if (output->descriptor < 0 || (replaces && fchmod(output->descriptor, old.st_mode & 0777) != 0))
        return error_from_errno(errno, "cannot create %s", path);
    flock(output->descriptor, LOCK_EX | LOCK_NB);
    *out = TAKE(output);
    return NULL;
}

struct error *os_output_create_scratch(struct os_output **out)
{
    const char *folder = getenv("TMPDIR");
    CLEANUP(os_output_cleanup)
    struct os_output *output = output_new(folder && *folder ? folder : "/tmp");
    char *name = arena_printf(&output->arena, "%s/hotspur-XXXXXX", output->path);
    output->descriptor = mkostemp(name, O_CLOEXEC);
    if (output->descriptor < 0)
        return error_from_errno(errno, "cannot create a file in %s, which TMPDIR can change",
                                output->path);
    unlink(name);
    output->path = name;
    find_unnamed_path(output);
    *out = TAKE(output);
    return NULL;
}

const char *os_output_path(const struct os_output *output)
{
    if (output->unnamed_path)
        return output->unnamed_path;
    return output->draft_path ? output->draft_path : output->path;
}

struct error *os_output_write(struct os_output *output, const void *bytes, size_t size_bytes)
{
    for (size_t done_bytes = 0; done_bytes < size_bytes;) {
        ssize_t count =
            write(output->descriptor, (const char *)bytes + done_bytes, size_bytes - done_bytes);
        if (count < 0 && errno != EINTR)
            return error_from_errno(errno, "cannot write %s", output->path);
        done_bytes += (size_t)MAX(count, 0);
    }
    return NULL;
}

struct error *os_output_publish(struct os_output *output)
{
    if (!output->draft_path)
        return NULL;
    if (!output->draft_is_named) {
        if (linkat(AT_FDCWD, output->unnamed_path, AT_FDCWD, output->draft_path,
                   AT_SYMLINK_FOLLOW) != 0)
            return error_from_errno(errno, "cannot write %s", output->path);
        output->draft_is_named = true;
    }
    if (rename(output->draft_path, output->path) != 0)
        return error_from_errno(errno, "cannot replace %s", output->path);
    long_work_keep(TAKE(output->draft_path));
    return NULL;
}

/* Every output holds a lock, where the disk has locks. */
bool os_output_is_open(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool is_locked = flock(descriptor, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(descriptor);
    return is_locked;
}

void os_output_close(struct os_output *output)
{
    if (!output)
        return;
    if (output->draft_path && output->draft_is_named)
        unlink(output->draft_path);
    if (output->descriptor >= 0)
        close(output->descriptor);
    arena_release(&output->arena);
    free(output);
}
