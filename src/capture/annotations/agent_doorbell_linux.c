#include "capture/annotations/agent_doorbell_linux.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/os_file.h"
#include "capture/local_socket_linux.h"

enum {
    PATH_BYTES = 64
};

struct search {
    char folder[PATH_BYTES];
    int doorbell;
};

static bool leads_to_doorbell(const char *link)
{
    char name[PATH_BYTES] = "";
    return readlink(link, name, sizeof name - 1) > 0 &&
           strcmp(name, "/memfd:" WIRE_DOORBELL_NAME " (deleted)") == 0;
}

static void try_descriptor(void *context, const char *name)
{
    struct search *search = context;
    char path[2 * PATH_BYTES];
    snprintf(path, sizeof path, "%s/%s", search->folder, name);
    if (search->doorbell >= 0 || !leads_to_doorbell(path))
        return;
    /* The process may put another file there meanwhile, so the one that we hold is checked. */
    int held = open(path, O_PATH | O_CLOEXEC);
    if (held < 0)
        return;
    snprintf(path, sizeof path, "/proc/self/fd/%d", held);
    if (leads_to_doorbell(path))
        search->doorbell = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK);
    close(held);
}

static enum agent_invitation ring(int file, const char *recorder)
{
    struct wire_doorbell bell;
    if (pread(file, &bell, sizeof bell, 0) != sizeof bell)
        return AGENT_NOT_WAITING;
    if (memcmp(bell.recorder, recorder, sizeof bell.recorder) == 0)
        return AGENT_INVITED;
    struct local_address earlier =
        local_address_named(WIRE_ADDRESS_PREFIX "%.*s", WIRE_ADDRESS_BYTES, bell.recorder);
    if (bell.ring_count && local_socket_is_heard(&earlier))
        return AGENT_TAKEN;
    uint32_t ring_count = bell.ring_count + 1;
    bool is_rung = pwrite(file, recorder, sizeof bell.recorder,
                          offsetof(struct wire_doorbell, recorder)) == sizeof bell.recorder &&
                   pwrite(file, &ring_count, sizeof ring_count,
                          offsetof(struct wire_doorbell, ring_count)) == sizeof ring_count;
    return is_rung ? AGENT_INVITED : AGENT_NOT_WAITING;
}

enum agent_invitation agent_doorbell_ring(uint32_t tid, const char *recorder)
{
    struct search search = {.doorbell = -1};
    snprintf(search.folder, sizeof search.folder, "/proc/%" PRIu32 "/fd", tid);
    error_destroy(os_file_list(search.folder, try_descriptor, &search));
    if (search.doorbell < 0)
        return AGENT_NOT_WAITING;
    enum agent_invitation outcome = ring(search.doorbell, recorder);
    close(search.doorbell);
    return outcome;
}
