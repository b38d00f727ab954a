#include "capture/annotations/agent_link.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/memory.h"
#include "base/os_clock.h"
#include "base/os_file.h"
#include "base/os_secret.h"
#include "base/vec.h"
#include "capture/annotations/agent_doorbell_linux.h"
#include "capture/local_socket_linux.h"
#include "capture/proc_linux.h"

enum {
    /* Anyone may send to the socket, so one call looks at no more messages than this. */
    MESSAGE_LIMIT = 64
};

/* These name the agent's library. */
static const char *const path_variables[] = {WIRE_PATH_VARIABLES};

/* Where an attached process knocks when it loads the agent. */
struct knocker {
    int channel;
    uint32_t pid;
};

struct agent_link {
    int channel;
    VEC(struct knocker) knockers;
    char address_and_secret[WIRE_RECORDER_BYTES + 1];
    char agent_path[PATH_MAX];
    uint64_t opened_ns, refused_count;
    VEC(char *) settings;
    struct arena arena;
};

/* Intel's stub frees handles that are in use if it cannot load the library that it is given. */
static struct error *find_agent(struct agent_link *link)
{
    char self[PATH_MAX] = "";
    if (readlink("/proc/self/exe", self, sizeof self - 1) < 0)
        return error_from_errno(errno, "cannot find hotspur's own file");
    int folder_length = (int)(text_base_name(self) - self);
    const char *const folders[] = {".", HOTSPUR_AGENT_FOLDER};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *path = arena_printf(&link->arena, "%.*s%s/" HOTSPUR_AGENT_NAME, folder_length,
                                        self, folders[i]);
        if (realpath(path, link->agent_path) && access(link->agent_path, R_OK) == 0)
            return NULL;
    }
    return error_new(ERROR_NOT_FOUND,
                     HOTSPUR_AGENT_NAME " is neither in %.*s nor in " HOTSPUR_AGENT_FOLDER
                                        " from there; install hotspur whole",
                     folder_length, self);
}

static struct error *listen_for_agents(struct agent_link *link)
{
    TRY(os_secret_make(link->address_and_secret, sizeof link->address_and_secret));

    struct local_address address = local_address_named(
        WIRE_ADDRESS_PREFIX "%.*s", WIRE_ADDRESS_BYTES, link->address_and_secret);
    link->channel = local_socket_open(&address);
    if (link->channel < 0)
        return error_from_errno(errno, "cannot listen for the agent");
    return NULL;
}

struct error *agent_link_open(struct agent_link **out)
{
    struct agent_link *link = MEMORY_NEW(struct agent_link);
    link->channel = -1;
    link->opened_ns = os_clock_monotonic_ns();
    struct error *error = find_agent(link);
    if (!error)
        error = listen_for_agents(link);
    if (error)
        agent_link_close(link);
    else
        *out = link;
    return error;
}

void agent_link_close(struct agent_link *link)
{
    if (!link)
        return;
    if (link->channel >= 0)
        close(link->channel);
    VEC_EACH(knocker, &link->knockers)
        close(knocker->channel);
    vec_release(&link->knockers);
    vec_release(&link->settings);
    arena_release(&link->arena);
    free(link);
}

char *const *agent_link_settings(struct agent_link *link, bool preloads)
{
    struct arena *arena = &link->arena;
    link->settings.count = 0;
    for (size_t i = 0; i < COUNT_OF(path_variables); i++)
        VEC_PUSH(&link->settings,
                 arena_printf(arena, "%s=%s", path_variables[i], link->agent_path));
    VEC_PUSH(&link->settings,
             arena_printf(arena, WIRE_RECORDER_VARIABLE "=%s", link->address_and_secret));
    /* The loader's list has no quoting, and a sanitizer's library insists on being first in it. */
    const char *others = getenv("LD_PRELOAD");
    if (preloads && !strpbrk(link->agent_path, ": $") && !(others && strstr(others, "san")))
        VEC_PUSH(&link->settings, arena_printf(arena, "LD_PRELOAD=%s%s%s", link->agent_path,
                                               others ? ":" : "", others ? others : ""));
    VEC_PUSH(&link->settings, NULL);
    return link->settings.items;
}

bool agent_link_is_agent(const char *path)
{
    return path && strcmp(text_base_name(path), HOTSPUR_AGENT_NAME) == 0;
}

enum agent_invitation agent_link_invite(struct agent_link *link, uint32_t tid)
{
    return agent_doorbell_ring(tid, link->address_and_secret);
}

void agent_link_expect(struct agent_link *link, uint32_t pid)
{
    struct local_address address = local_address_named(WIRE_ATTACHED_PREFIX "%" PRIu32, pid);
    int knocker = local_socket_open(&address);
    if (knocker >= 0)
        VEC_PUSH(&link->knockers, (struct knocker){knocker, pid});
}

static void answer_knocks(struct agent_link *link)
{
    VEC_EACH(knocker, &link->knockers) {
        struct local_sender sender;
        if (local_socket_receive(knocker->channel, &(char){0}, 1, &sender) &&
            (uint32_t)sender.user.pid == knocker->pid)
            agent_link_invite(link, knocker->pid);
        if (sender.file >= 0)
            close(sender.file);
    }
}

struct message {
    struct wire_greeting greeting;
    struct local_sender sender;
};

static bool map_memory(const struct agent_link *link, const struct message *message,
                       struct agent_memory *out)
{
    const struct wire_greeting *greeting = &message->greeting;
    struct stat file;
    int seals = fcntl(message->sender.file, F_GET_SEALS);
    if (greeting->version != WIRE_VERSION || greeting->time_ns < link->opened_ns ||
        greeting->time_ns > os_clock_monotonic_ns() || seals < 0 || !(seals & F_SEAL_SHRINK) ||
        fstat(message->sender.file, &file) != 0 || !wire_size_is_valid((uint64_t)file.st_size))
        return false;
    void *start =
        mmap(NULL, file.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, message->sender.file, 0);
    if (start == MAP_FAILED)
        return false;
    madvise(start, file.st_size, MADV_DONTDUMP);
    *out =
        (struct agent_memory){wire_memory_at(start, (uint64_t)file.st_size),
                              (uint32_t)message->sender.user.pid, greeting->pid, greeting->time_ns};
    return true;
}

bool agent_link_accept(struct agent_link *link, struct agent_memory *out)
{
    answer_knocks(link);
    struct message message;
    for (int i = 0;
         i < MESSAGE_LIMIT && local_socket_receive(link->channel, &message.greeting,
                                                   sizeof message.greeting, &message.sender);
         i++) {
        bool is_ours =
            memcmp(message.greeting.secret, link->address_and_secret + WIRE_ADDRESS_BYTES,
                   WIRE_SECRET_BYTES) == 0;
        bool is_mapped = is_ours && map_memory(link, &message, out);
        if (message.sender.file >= 0)
            close(message.sender.file);
        if (is_mapped)
            return true;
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
    /* A process that runs on keeps the mapping, but need not keep the pages. */
    madvise(memory->wire.segments, (size_t)memory->wire.segment_count * WIRE_SEGMENT_BYTES,
            MADV_REMOVE);
    munmap(memory->wire.header, memory->wire.size_bytes);
}

struct thread_search {
    uint32_t pid, inner_tid, tid;
};

static void match_thread(void *context, uint32_t tid)
{
    struct thread_search *search = context;
    if (!search->tid && proc_innermost_tid(search->pid, tid) == search->inner_tid)
        search->tid = tid;
}

uint32_t agent_memory_thread(const struct agent_memory *memory, uint32_t inner_tid)
{
    if (memory->inner_pid == memory->pid)
        return inner_tid;
    if (inner_tid == memory->inner_pid)
        return memory->pid;
    struct thread_search search = {memory->pid, inner_tid, 0};
    proc_each_thread(memory->pid, match_thread, &search);
    return search.tid;
}
