#include "capture/local_socket_linux.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct local_address local_address_named(const char *format, ...)
{
    struct local_address address = {.name.sun_family = AF_UNIX};
    char *name = address.name.sun_path + 1;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof address.name.sun_path - 1, format, arguments);
    va_end(arguments);
    address.size_bytes = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + strlen(name));
    return address;
}

int local_socket_open(const struct local_address *address)
{
    const struct local_address any = {.name.sun_family = AF_UNIX,
                                      .size_bytes = sizeof(sa_family_t)};
    address = address ? address : &any;
    int channel = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (channel < 0 ||
        (setsockopt(channel, SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int)) == 0 &&
         bind(channel, (const struct sockaddr *)&address->name, address->size_bytes) == 0))
        return channel;
    int failure = errno;
    close(channel);
    errno = failure;
    return -1;
}

bool local_socket_is_heard(const struct local_address *address)
{
    int channel = local_socket_open(NULL);
    if (channel < 0)
        return false;
    bool is_heard =
        connect(channel, (const struct sockaddr *)&address->name, address->size_bytes) == 0;
    close(channel);
    return is_heard;
}

bool local_socket_send(int channel, const struct local_address *to, const void *message,
                       size_t size_bytes)
{
    return sendto(channel, message, size_bytes, MSG_NOSIGNAL, (const struct sockaddr *)&to->name,
                  to->size_bytes) >= 0;
}

static void take_files(const struct cmsghdr *part, struct local_sender *sender)
{
    for (size_t at = 0; CMSG_LEN(at + sizeof(int)) <= part->cmsg_len; at += sizeof(int)) {
        if (sender->file >= 0)
            close(sender->file);
        memcpy(&sender->file, CMSG_DATA(part) + at, sizeof(int));
    }
}

bool local_socket_receive(int channel, void *message_out, size_t size_bytes,
                          struct local_sender *sender_out)
{
    *sender_out = (struct local_sender){.user.uid = (uid_t)-1, .file = -1};
    memset(message_out, 0, size_bytes);
    _Alignas(
        struct cmsghdr) char control[CMSG_SPACE(sizeof(struct ucred)) + CMSG_SPACE(sizeof(int))];
    struct msghdr header = {
        .msg_name = &sender_out->address.name,
        .msg_namelen = sizeof sender_out->address.name,
        .msg_iov = &(struct iovec){message_out, size_bytes},
        .msg_iovlen = 1,
        .msg_control = control,
        .msg_controllen = sizeof control,
    };
    if (recvmsg(channel, &header, MSG_CMSG_CLOEXEC) < 0)
        return false;
    sender_out->address.size_bytes = header.msg_namelen;
    for (struct cmsghdr *part = CMSG_FIRSTHDR(&header); part; part = CMSG_NXTHDR(&header, part)) {
        if (part->cmsg_type == SCM_RIGHTS)
            take_files(part, sender_out);
        else if (part->cmsg_type == SCM_CREDENTIALS)
            memcpy(&sender_out->user, CMSG_DATA(part), sizeof sender_out->user);
    }
    return true;
}
