/* local_socket_linux.h: datagram sockets with abstract names. Such a name is no file, so it needs
 * no permission and leaves nothing behind; the kernel says who sent each message. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "base/text.h"

struct local_address {
    struct sockaddr_un name;
    socklen_t size_bytes;
};

struct local_sender {
    struct local_address address;
    struct ucred user;
    int file; /* A descriptor that came with the message, which the receiver closes; or -1. */
};

PRINTF_LIKE(1, 2) struct local_address local_address_named(const char *format, ...);

/* A socket that never blocks, or -1 with errno set. Without an address, the kernel picks one. */
int local_socket_open(const struct local_address *address);
bool local_socket_is_heard(const struct local_address *address);

/* False with errno set. */
bool local_socket_send(int channel, const struct local_address *to, const void *message,
                       size_t size_bytes);
/* False if nothing waits. A short message is padded with zeros. */
bool local_socket_receive(int channel, void *message_out, size_t size_bytes,
                          struct local_sender *sender_out);
