/* control_link_windows.c: a named pipe. By default only its own user and administrators may write
 * to one. */
#include "capture/control_link.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/os_clock.h"
#include "base/os_file.h"
#include "base/os_windows.h"
#include "base/units.h"

/* An asker that stays longer without a word keeps others out. */
#define SILENCE_LIMIT_NS (2 * NS_PER_S)

enum {
    WAIT_STEP_MS = 5,
    NAME_BYTES = 80
};

struct control_link {
    HANDLE pipe;
    uint64_t heard_ns; /* 0 while nobody is connected. */
};

static struct error *find_name(const char *result_path, char out[NAME_BYTES])
{
    struct os_file_info file;
    if (!os_file_info(result_path, &file))
        return os_error(GetLastError(), "cannot find %s", result_path);
    snprintf(out, NAME_BYTES, "\\\\.\\pipe\\hotspur-control-%" PRIx64 "-%" PRIx64, file.device,
             file.inode);
    return NULL;
}

struct error *control_link_open(const char *result_path, struct control_link **out)
{
    char name[NAME_BYTES];
    TRY(find_name(result_path, name));
    HANDLE pipe = CreateNamedPipeA(
        name, PIPE_ACCESS_DUPLEX | FILE_FLAG_FIRST_PIPE_INSTANCE,
        PIPE_TYPE_MESSAGE | PIPE_READMODE_MESSAGE | PIPE_NOWAIT | PIPE_REJECT_REMOTE_CLIENTS, 1,
        sizeof(struct control_reply), sizeof(struct control_request), 0, NULL);
    if (pipe == INVALID_HANDLE_VALUE)
        return os_error(GetLastError(), "cannot open a named pipe");
    *out = MEMORY_NEW(struct control_link);
    (*out)->pipe = pipe;
    return NULL;
}

void control_link_close(struct control_link *link)
{
    if (link)
        CloseHandle(link->pipe);
    free(link);
}

bool control_link_receive(struct control_link *link, struct control_request *out)
{
    DWORD state = ConnectNamedPipe(link->pipe, NULL) ? ERROR_PIPE_LISTENING : GetLastError();
    if (state == ERROR_PIPE_LISTENING)
        return false;
    uint64_t now_ns = os_clock_monotonic_ns();
    DWORD count = 0;
    bool has_request = ReadFile(link->pipe, out, sizeof *out, &count, NULL) &&
                       count == sizeof *out && out->action < CONTROL_ACTION_COUNT;
    out->name[CONTROL_NAME_LIMIT_BYTES] = '\0';
    if (has_request || !link->heard_ns)
        link->heard_ns = now_ns;
    /* Disconnecting drops a reply that is not read yet, so the asker hangs up first. */
    if (!has_request &&
        (state != ERROR_PIPE_CONNECTED || now_ns - link->heard_ns > SILENCE_LIMIT_NS)) {
        DisconnectNamedPipe(link->pipe);
        link->heard_ns = 0;
    }
    return has_request;
}

void control_link_answer(struct control_link *link, const struct control_reply *reply)
{
    link->heard_ns = os_clock_monotonic_ns();
    WriteFile(link->pipe, reply, sizeof *reply, &(DWORD){0}, NULL);
}

/* Gives the reason for a failure, or 0. */
static DWORD ask(const char *name, const struct control_request *request, struct control_reply *out)
{
    uint64_t deadline_ns = os_clock_monotonic_ns() + CONTROL_REPLY_LIMIT_S * NS_PER_S;
    CLEANUP(os_handle_cleanup) HANDLE pipe = INVALID_HANDLE_VALUE;
    for (DWORD count = 0; os_clock_monotonic_ns() < deadline_ns; Sleep(WAIT_STEP_MS)) {
        if (pipe == INVALID_HANDLE_VALUE) {
            /* Whoever holds the name must not be able to act as us. */
            pipe = CreateFileA(name, GENERIC_READ | GENERIC_WRITE, 0, NULL, OPEN_EXISTING,
                               SECURITY_SQOS_PRESENT | SECURITY_ANONYMOUS, NULL);
            if (pipe == INVALID_HANDLE_VALUE
                    ? GetLastError() != ERROR_PIPE_BUSY
                    : !WriteFile(pipe, request, sizeof *request, &count, NULL))
                return GetLastError();
        } else if (!PeekNamedPipe(pipe, NULL, 0, NULL, &count, NULL)) {
            return GetLastError();
        } else if (count >= sizeof *out) {
            return ReadFile(pipe, out, sizeof *out, &count, NULL) ? 0 : GetLastError();
        }
    }
    return WAIT_TIMEOUT;
}

struct error *control_link_ask(const char *result_path, const struct control_request *request,
                               struct control_reply *out)
{
    char name[NAME_BYTES];
    TRY(find_name(result_path, name));
    DWORD failure = ask(name, request, out);
    if (failure == ERROR_ACCESS_DENIED)
        *out = (struct control_reply){.is_refused = true};
    else if (failure == WAIT_TIMEOUT)
        return error_new(ERROR_UNSUPPORTED,
                         "the recorder of %s has not answered in %d s; if text is selected in its "
                         "console, press Esc there",
                         result_path, CONTROL_REPLY_LIMIT_S);
    else if (failure)
        return error_new(ERROR_NOT_FOUND, "no recorder listens for %s", result_path);
    return NULL;
}
