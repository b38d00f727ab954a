#include "capture/annotations/agent_link.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/os_clock.h"
#include "base/os_file.h"
#include "base/os_secret.h"
#include "base/os_windows.h"
#include "base/path.h"
#include "base/units.h"
#include "wire/mail.h"

/* By then the collector has searched for threads. */
#define HOLD_THREAD_NS NS_PER_S

enum {
    /* Anyone may send to the mailslot, so one call looks at no more messages than this. */
    MESSAGE_LIMIT = 1024
};

struct held_thread {
    HANDLE handle;
    uint64_t since_ns;
};

struct agent_link {
    HANDLE mailslot;
    char address_and_secret[WIRE_RECORDER_BYTES + 1];
    const char *agent_path;
    uint64_t refused_count;
    VEC(HANDLE) doorbells; /* Kept open for agents that are yet to be loaded. */
    VEC(struct held_thread) threads;
    VEC(char *) settings;
    struct arena arena;
};

static bool is_ascii(const char *text)
{
    while (*text && (unsigned char)*text < 0x80)
        text++;
    return !*text;
}

/* Intel's stub reads the path in the target's own code page, and frees handles that are in use if
 * it cannot load the library. */
static struct error *find_agent(struct agent_link *link)
{
    CLEANUP(text_release) struct text path = {0};
    os_append_own_path(&path);
    link->agent_path = path_beside(path.data, HOTSPUR_AGENT_NAME, &link->arena);
    if (!os_file_info(link->agent_path, &(struct os_file_info){0}))
        return error_new(ERROR_NOT_FOUND, "%s is missing; unpack hotspur whole", link->agent_path);
    if (is_ascii(link->agent_path))
        return NULL;

    CLEANUP(memory_cleanup) wchar_t *folder = os_wide(path_beside(path.data, "", &link->arena));
    wchar_t short_folder[MAX_PATH] = L"";
    GetShortPathNameW(folder, short_folder, MAX_PATH);
    text_set_length(&path, 0);
    os_append_wide(&path, short_folder);
    if (!path.length || !is_ascii(path.data))
        return error_new(ERROR_UNSUPPORTED,
                         "ITT cannot load %s, as that path has no plain spelling; move hotspur to "
                         "a folder whose path is in ASCII",
                         link->agent_path);
    link->agent_path = path_beside(path.data, HOTSPUR_AGENT_NAME, &link->arena);
    return NULL;
}

static struct error *listen_for_agents(struct agent_link *link)
{
    char *address = link->address_and_secret, name[WIRE_OBJECT_NAME_BYTES];
    snprintf(address, WIRE_PID_DIGITS + 1, "%0*lx", WIRE_PID_DIGITS, GetCurrentProcessId());
    TRY(os_secret_make(address + WIRE_PID_DIGITS,
                       sizeof link->address_and_secret - WIRE_PID_DIGITS));
    snprintf(name, sizeof name, WIRE_MAILSLOT_FORMAT, address);
    link->mailslot = CreateMailslotA(name, sizeof(struct wire_mail), 0, NULL);
    if (link->mailslot == INVALID_HANDLE_VALUE)
        return os_error(GetLastError(), "cannot listen for the agent");
    return NULL;
}

DEFINE_CLEANUP(agent_link, agent_link_close)

struct error *agent_link_open(struct agent_link **out)
{
    CLEANUP(agent_link_cleanup) struct agent_link *link = MEMORY_NEW(struct agent_link);
    TRY(find_agent(link));
    TRY(listen_for_agents(link));
    *out = TAKE(link);
    return NULL;
}

static void let_go_of_threads(struct agent_link *link, uint64_t now_ns)
{
    for (size_t i = link->threads.count; i-- > 0;) {
        struct held_thread *thread = &link->threads.items[i];
        if (now_ns - thread->since_ns > HOLD_THREAD_NS) {
            CloseHandle(thread->handle);
            *thread = link->threads.items[--link->threads.count];
        }
    }
}

void agent_link_close(struct agent_link *link)
{
    if (!link)
        return;
    os_handle_close(link->mailslot);
    VEC_EACH(doorbell, &link->doorbells)
        CloseHandle(*doorbell);
    vec_release(&link->doorbells);
    let_go_of_threads(link, UINT64_MAX);
    vec_release(&link->threads);
    vec_release(&link->settings);
    arena_release(&link->arena);
    free(link);
}

char *const *agent_link_settings(struct agent_link *link, bool preloads)
{
    static const char *const path_variables[] = {WIRE_PATH_VARIABLES};
    (void)preloads;
    link->settings.count = 0;
    for (size_t i = 0; i < COUNT_OF(path_variables); i++)
        VEC_PUSH(&link->settings,
                 arena_printf(&link->arena, "%s=%s", path_variables[i], link->agent_path));
    VEC_PUSH(&link->settings,
             arena_printf(&link->arena, WIRE_RECORDER_VARIABLE "=%s", link->address_and_secret));
    VEC_PUSH(&link->settings, NULL);
    return link->settings.items;
}

static bool is_listening(const char *recorder)
{
    char name[WIRE_OBJECT_NAME_BYTES];
    snprintf(name, sizeof name, WIRE_MAILSLOT_FORMAT, recorder);
    CLEANUP(os_handle_cleanup)
    HANDLE mailslot = CreateFileA(name, GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE, NULL,
                                  OPEN_EXISTING, 0, NULL);
    return mailslot != INVALID_HANDLE_VALUE;
}

static enum agent_invitation ring(struct agent_link *link, DWORD pid)
{
    char name[WIRE_OBJECT_NAME_BYTES];
    snprintf(name, sizeof name, WIRE_DOORBELL_FORMAT, pid);
    HANDLE section = CreateFileMappingA(INVALID_HANDLE_VALUE, NULL, PAGE_READWRITE, 0,
                                        sizeof(struct wire_doorbell), name);
    if (!section)
        return AGENT_NOT_WAITING;
    VEC_PUSH(&link->doorbells, section);
    struct wire_doorbell *bell = MapViewOfFile(section, FILE_MAP_WRITE, 0, 0, sizeof *bell);
    if (!bell)
        return AGENT_NOT_WAITING;
    bool is_ours = memcmp(bell->recorder, link->address_and_secret, sizeof bell->recorder) == 0;
    bool is_taken = !is_ours && bell->ring_count && is_listening(bell->recorder);
    if (!is_ours && !is_taken) {
        memcpy(bell->recorder, link->address_and_secret, sizeof bell->recorder);
        bell->ring_count++;
    }
    UnmapViewOfFile(bell);
    return is_taken ? AGENT_TAKEN : AGENT_INVITED;
}

enum agent_invitation agent_link_invite(struct agent_link *link, uint32_t tid)
{
    CLEANUP(os_handle_cleanup)
    HANDLE thread = OpenThread(THREAD_QUERY_LIMITED_INFORMATION, FALSE, tid);
    return thread ? ring(link, GetProcessIdOfThread(thread)) : AGENT_NOT_WAITING;
}

void agent_link_expect(struct agent_link *link, uint32_t pid)
{
    ring(link, pid);
}

bool agent_link_is_agent(const char *path)
{
    return path && _stricmp(text_base_name(path), HOTSPUR_AGENT_NAME) == 0;
}

static bool map_memory(const struct wire_mail *mail, struct agent_memory *out)
{
    const struct wire_greeting *greeting = &mail->greeting;
    HANDLE section = (HANDLE)mail->handle;
    void *start = greeting->version == WIRE_VERSION && greeting->time_ns <= os_clock_monotonic_ns()
                      ? MapViewOfFile(section, FILE_MAP_WRITE, 0, 0, WIRE_MAILED_MEMORY_BYTES)
                      : NULL;
    if (!start)
        return false;
    CloseHandle(section);
    *out = (struct agent_memory){wire_memory_at(start, WIRE_MAILED_MEMORY_BYTES), greeting->pid,
                                 greeting->pid, greeting->time_ns};
    return true;
}

/* False if nothing waits. A short message is padded with zeros. */
static bool receive(struct agent_link *link, struct wire_mail *out)
{
    DWORD count = 0;
    *out = (struct wire_mail){0};
    return GetMailslotInfo(link->mailslot, NULL, NULL, &count, NULL) && count &&
           ReadFile(link->mailslot, out, sizeof *out, &count, NULL);
}

bool agent_link_accept(struct agent_link *link, struct agent_memory *out)
{
    struct wire_mail mail;
    uint64_t now_ns = os_clock_monotonic_ns();
    let_go_of_threads(link, now_ns);
    for (int i = 0; i < MESSAGE_LIMIT && receive(link, &mail); i++) {
        bool is_ours = memcmp(mail.greeting.secret, link->address_and_secret + WIRE_ADDRESS_BYTES,
                              WIRE_SECRET_BYTES) == 0;
        if (is_ours && mail.is_of_thread)
            VEC_PUSH(&link->threads, (struct held_thread){(HANDLE)mail.handle, now_ns});
        else if (is_ours && map_memory(&mail, out))
            return true;
        else
            link->refused_count += is_ours;
    }
    return false;
}

uint64_t agent_link_refused_count(const struct agent_link *link)
{
    return link->refused_count;
}

void agent_memory_release(struct agent_memory *memory)
{
    UnmapViewOfFile(memory->wire.header);
}

uint32_t agent_memory_thread(const struct agent_memory *memory, uint32_t inner_tid)
{
    (void)memory;
    return inner_tid;
}
