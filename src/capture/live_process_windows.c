/* live_process_windows.c: the collector itself announces all modules and names, so little is left
 * to find out here. */
#include "capture/live_process.h"

#include "base/os_clock.h"
#include "base/os_file.h"
#include "capture/windows/images_windows.h"
#include "capture/windows/remote_windows.h"

/* Reads come in runs for one thread. While its handle is open, its id is not reused. */
static HANDLE process_of(uint32_t tid)
{
    static __thread struct {
        uint32_t tid;
        HANDLE thread, process;
    } last;
    if (last.tid != tid) {
        os_handle_close(last.thread);
        os_handle_close(last.process);
        last.thread = OpenThread(THREAD_QUERY_LIMITED_INFORMATION, FALSE, tid);
        last.process = OpenProcess(PROCESS_VM_READ, FALSE, GetProcessIdOfThread(last.thread));
        last.tid = last.process ? tid : 0;
    }
    return last.process;
}

size_t live_process_read(uint32_t tid, uint64_t vaddr, void *out, size_t size_bytes)
{
    HANDLE process = process_of(tid);
    return process ? remote_read_some(process, vaddr, out, size_bytes) : 0;
}

bool live_process_find_file(const struct capture_event *map_event, struct text *path_out)
{
    struct os_file_info file;
    text_append_string(path_out, map_event->map.path);
    return os_file_info(map_event->map.path, &file) && images_is_file_of(&map_event->map, &file);
}

bool live_process_vdso(const struct capture_event *map_event, struct text *image_out)
{
    (void)map_event;
    (void)image_out;
    return false;
}

void live_process_list_maps(const struct capture_event *like, const struct capture_sink *sink)
{
    CLEANUP(os_handle_cleanup)
    HANDLE process = OpenProcess(REMOTE_PROCESS_ACCESS, FALSE, like->pid);
    CLEANUP(images_release) struct images images = {0};
    if (!images_open(process, &images))
        return;
    images_refresh(&images);
    images_announce(&images, like, sink);
}

bool live_process_first_stack_top(uint32_t pid, uint64_t *vaddr_out)
{
    (void)pid;
    *vaddr_out = 0;
    return false;
}

bool live_process_thread_name(uint32_t pid, uint32_t tid, struct text *name_out)
{
    CLEANUP(os_handle_cleanup)
    HANDLE thread = OpenThread(THREAD_QUERY_LIMITED_INFORMATION, FALSE, tid);
    return thread && GetProcessIdOfThread(thread) == pid &&
           remote_append_thread_name(name_out, thread);
}

/* Each program splits its own command line, so it stays whole. */
bool live_process_command(uint32_t pid, struct text *words_out)
{
    CLEANUP(os_handle_cleanup) HANDLE process = OpenProcess(REMOTE_PROCESS_ACCESS, FALSE, pid);
    if (!process ||
        !(remote_append_command_line(words_out, process) || remote_append_path(words_out, process)))
        return false;
    text_append_char(words_out, '\0');
    return true;
}

uint32_t live_process_parent(uint32_t pid)
{
    CLEANUP(os_handle_cleanup)
    HANDLE process =
        OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, pid ? pid : GetCurrentProcessId());
    return process ? remote_parent_pid(process) : 0;
}

void live_process_birth(uint32_t pid, uint64_t *time_ns)
{
    CLEANUP(os_handle_cleanup) HANDLE process = OpenProcess(REMOTE_PROCESS_ACCESS, FALSE, pid);
    FILETIME created, exited, system, user;
    if (!process || !GetProcessTimes(process, &created, &exited, &system, &user))
        return;
    uint64_t age_ns = os_clock_wall_ns() - os_wall_time_ns(created),
             now_ns = os_clock_monotonic_ns();
    if (age_ns < now_ns)
        *time_ns = now_ns - age_ns;
}
