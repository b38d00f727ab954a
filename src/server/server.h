/* server.h: the viewer's HTTP server, on the loopback address. docs/api.md lists its requests. */
#pragma once

#include "server/setup.h"

struct server;

/* Port 0 is any that is free. Takes over the profile, also if it fails. The server answers on
 * threads of its own until the process ends, so that no slow query can hold up an exit. */
struct error *server_start(struct profile *profile, struct server_setup setup, uint16_t port,
                           struct server **out);

uint16_t server_port(const struct server *server);
/* With the token. */
const char *server_url(const struct server *server);
