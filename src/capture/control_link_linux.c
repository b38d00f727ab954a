#include "capture/control_link.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/os_clock.h"
#include "base/os_file.h"
#include "base/units.h"
#include "capture/local_socket_linux.h"

enum {
    /* Anyone may send to the socket, so one call looks at no more messages than this. */
    MESSAGE_LIMIT = 64,
    WAIT_STEP_MS = 100,
};

struct control_link {
    int channel;
    struct local_address asker;
};

static struct error *find_address(const char *result_path, struct local_address *out)
{
    struct os_file_info file;
    if (!os_file_info(result_path, &file))
        return error_from_errno(errno, "cannot find %s", result_path);
    *out = local_address_named("hotspur-control-%" PRIx64 "-%" PRIx64, file.device, file.inode);
    return NULL;
}

static struct error *open_link(const struct local_address *address, struct control_link **out)
{
    int channel = local_socket_open(address);
    if (channel < 0)
        return error_from_errno(errno, "cannot open a local socket");
    *out = MEMORY_NEW(struct control_link);
    (*out)->channel = channel;
    return NULL;
}

struct error *control_link_open(const char *result_path, struct control_link **out)
{
    struct local_address address;
    TRY(find_address(result_path, &address));
    return open_link(&address, out);
}

void control_link_close(struct control_link *link)
{
    if (link)
        close(link->channel);
    free(link);
}
DEFINE_CLEANUP(control_link, control_link_close)

static bool receive(struct control_link *link, void *message_out, size_t size_bytes,
                    struct local_sender *sender_out)
{
    bool has_message = local_socket_receive(link->channel, message_out, size_bytes, sender_out);
    if (sender_out->file >= 0)
        close(sender_out->file);
    return has_message;
}

bool control_link_receive(struct control_link *link, struct control_request *out)
{
    struct local_sender sender;
    for (int i = 0; i < MESSAGE_LIMIT && receive(link, out, sizeof *out, &sender); i++) {
        out->name[CONTROL_NAME_LIMIT_BYTES] = '\0';
        link->asker = sender.address;
        if ((sender.user.uid == getuid() || sender.user.uid == 0) &&
            out->action < CONTROL_ACTION_COUNT)
            return true;
        control_link_answer(link, &(struct control_reply){.is_refused = true});
    }
    return false;
}

void control_link_answer(struct control_link *link, const struct control_reply *reply)
{
    local_socket_send(link->channel, &link->asker, reply, sizeof *reply);
}

struct error *control_link_ask(const char *result_path, const struct control_request *request,
                               struct control_reply *out)
{
    struct local_address recorder;
    CLEANUP(control_link_cleanup) struct control_link *link = NULL;
    TRY(find_address(result_path, &recorder));
    TRY(open_link(NULL, &link));
    /* Once connected, it takes messages from the recorder alone. */
    bool is_heard =
        connect(link->channel, (struct sockaddr *)&recorder.name, recorder.size_bytes) == 0;
    bool is_sent = false;
    uint64_t deadline_ns = os_clock_monotonic_ns() + CONTROL_REPLY_LIMIT_S * NS_PER_S;
    while (is_heard && os_clock_monotonic_ns() < deadline_ns) {
        is_sent = is_sent || local_socket_send(link->channel, &recorder, request, sizeof *request);
        poll(&(struct pollfd){.fd = link->channel, .events = POLLIN}, 1, WAIT_STEP_MS);
        is_heard = local_socket_is_heard(&recorder);
        if (receive(link, out, sizeof *out, &(struct local_sender){0}))
            return NULL;
    }
    if (!is_heard)
        return error_new(ERROR_NOT_FOUND, "no recorder listens for %s", result_path);
    return error_new(ERROR_UNSUPPORTED,
                     "the recorder of %s has not answered in %d s; if it is stopped, continue it "
                     "with fg or 'kill -CONT'",
                     result_path, CONTROL_REPLY_LIMIT_S);
}
