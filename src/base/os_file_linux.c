#include "base/os_file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/os_file_errors.h"
#include "base/os_file_linux.h"
#include "base/os_mapped_pages_linux.h"
#include "base/units.h"
#include "base/x86.h"

enum {
    READ_STEP_BYTES = 16384
};

struct os_mapping {
    int descriptor;
    struct bytes bytes;
    struct os_file_info info;
};

struct os_file_info os_file_info_from(const struct stat *status)
{
    return (struct os_file_info){
        .is_regular = S_ISREG(status->st_mode),
        .is_folder = S_ISDIR(status->st_mode),
        .size_bytes = (uint64_t)status->st_size,
        .modified_ns =
            (uint64_t)status->st_mtim.tv_sec * NS_PER_S + (uint64_t)status->st_mtim.tv_nsec,
        .device = status->st_dev,
        .inode = status->st_ino,
    };
}

bool os_file_info(const char *path, struct os_file_info *out)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    *out = os_file_info_from(&status);
    return true;
}

/* Looks before it opens, because opening a device or a pipe can block or have effects. */
static struct error *open_regular(const char *path, int *out)
{
    struct os_file_info info;
    if (os_file_info(path, &info) && !info.is_regular)
        return os_file_not_regular(path, &info);
    *out = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    return *out < 0 ? error_from_errno(errno, "cannot open %s", path) : NULL;
}

void os_descriptor_cleanup(const int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
}

struct error *os_file_read(const char *path, size_t limit_bytes, struct text *out)
{
    CLEANUP(os_descriptor_cleanup) int descriptor = -1;
    TRY(open_regular(path, &descriptor));
    for (size_t total_bytes = 0; total_bytes <= limit_bytes;) {
        ssize_t count = read(descriptor, text_reserve(out, READ_STEP_BYTES), READ_STEP_BYTES);
        if (count == 0)
            return NULL;
        if (count < 0)
            return error_from_errno(errno, "cannot read %s", path);
        text_set_length(out, out->length + (size_t)count);
        total_bytes += (size_t)count;
    }
    return os_file_too_large(path, limit_bytes);
}

struct error *os_file_list(const char *folder, void (*visit)(void *context, const char *name),
                           void *context)
{
    DIR *stream = opendir(folder);
    if (!stream)
        return error_from_errno(errno, "cannot list %s", folder);
    for (struct dirent *entry = readdir(stream); entry; entry = readdir(stream)) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            visit(context, entry->d_name);
    }
    closedir(stream);
    return NULL;
}

struct error *os_file_make_folder(const char *path)
{
    if (mkdir(path, S_IRWXU | S_IRWXG | S_IRWXO) == 0 || errno == EEXIST)
        return NULL;
    return error_from_errno(errno, "cannot make the folder %s", path);
}

void os_file_remove_empty_folder(const char *path)
{
    rmdir(path);
}

struct error *os_file_enter_folder(const char *path)
{
    return chdir(path) == 0 ? NULL : error_from_errno(errno, "cannot enter the folder %s", path);
}

void os_file_remove(const char *path)
{
    unlink(path);
}

/* Reading a mapped page that was cut from its file raises SIGBUS, as when a build copies over a
 * library that was recorded. Zeros take the page's place, and os_mapping_changed() tells. */
static void replace_lost_page(int number, siginfo_t *fault, void *unused)
{
    (void)unused;
    void *page = (void *)((uintptr_t)fault->si_addr & ~(uintptr_t)(X86_PAGE_BYTES - 1));
    if (fault->si_code != BUS_ADRERR ||
        mmap(page, X86_PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
             -1, 0) == MAP_FAILED) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

static void guard_against_lost_pages(void)
{
    struct sigaction action = {.sa_sigaction = replace_lost_page, .sa_flags = SA_SIGINFO};
    sigaction(SIGBUS, &action, NULL);
}

struct error *os_mapping_open(const char *path, struct os_mapping **out)
{
    static pthread_once_t guarded = PTHREAD_ONCE_INIT;
    pthread_once(&guarded, guard_against_lost_pages);

    CLEANUP(os_mapping_cleanup) struct os_mapping *mapping = MEMORY_NEW(struct os_mapping);
    mapping->descriptor = -1;
    TRY(open_regular(path, &mapping->descriptor));
    struct stat status;
    if (fstat(mapping->descriptor, &status) != 0)
        return error_from_errno(errno, "cannot read %s", path);
    mapping->info = os_file_info_from(&status);
    if (mapping->info.size_bytes > 0) {
        void *data =
            mmap(NULL, mapping->info.size_bytes, PROT_READ, MAP_PRIVATE, mapping->descriptor, 0);
        if (data == MAP_FAILED)
            return error_from_errno(errno, "cannot map %s", path);
        mapping->bytes = (struct bytes){data, mapping->info.size_bytes};
        os_mapped_pages_add(mapping->bytes);
    }
    *out = TAKE(mapping);
    return NULL;
}

void os_mapping_close(struct os_mapping *mapping)
{
    if (!mapping)
        return;
    os_mapped_pages_remove(mapping->bytes);
    if (mapping->bytes.data)
        munmap((void *)mapping->bytes.data, mapping->bytes.size_bytes);
    os_descriptor_cleanup(&mapping->descriptor);
    free(mapping);
}

struct bytes os_mapping_bytes(const struct os_mapping *mapping)
{
    return mapping->bytes;
}

void os_mapping_let_go(const struct os_mapping *mapping, size_t start, size_t end)
{
    /* A fault also maps the pages around it, up to the bounds of their page table. */
    start -= start % (2 * MIB);
    madvise((void *)(mapping->bytes.data + start), end - start, MADV_DONTNEED);
}

void os_mapping_copy(const struct os_mapping *mapping, size_t start, size_t size_bytes, void *out)
{
    if (pread(mapping->descriptor, out, size_bytes, (off_t)start) != (ssize_t)size_bytes)
        memcpy(out, mapping->bytes.data + start, size_bytes);
}

const struct os_file_info *os_mapping_info(const struct os_mapping *mapping)
{
    return &mapping->info;
}

void os_mapping_close_descriptor(struct os_mapping *mapping)
{
    close(mapping->descriptor);
    mapping->descriptor = -1;
}

bool os_mapping_changed(const struct os_mapping *mapping)
{
    struct stat status;
    if (fstat(mapping->descriptor, &status) != 0)
        return true;
    struct os_file_info now = os_file_info_from(&status);
    return now.size_bytes != mapping->info.size_bytes ||
           now.modified_ns != mapping->info.modified_ns;
}
