#include "server/server.h"

#include <civetweb.h>
#include <stdatomic.h>

#include "base/memory.h"
#include "base/os_secret.h"
#include "base/os_thread.h"
#include "server/editions.h"
#include "server/guard.h"
#include "server/page.h"

enum {
    TOKEN_LENGTH = 32,
    STATUS_OK = 200,
    STATUS_WRONG_METHOD = 405,
};

#define JSON_TYPE "application/json; charset=utf-8"
#define TEXT_TYPE "text/plain; charset=utf-8"

struct server {
    struct editions *editions;
    uint16_t port;
    char token[TOKEN_LENGTH + 1];
    char url[sizeof "http://127.0.0.1:65535/?token=" + TOKEN_LENGTH];
    char complaint[200]; /* civetweb's first, which says why it could not start. */
    _Atomic bool has_complaint;
};

static int respond(struct mg_connection *connection, int status, const char *type,
                   struct bytes body)
{
    mg_disable_connection_keep_alive(connection); /* An idle connection would hold a thread. */
    CLEANUP(text_release) struct text head = {0};
    text_printf(&head,
                "HTTP/1.1 %d %s\r\n"
                "Content-Type: %s\r\n"
                "Content-Length: %zu\r\n"
                "Connection: close\r\n"
                "Allow: GET, HEAD\r\n"
                "Cache-Control: no-store\r\n"
                "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; "
                "connect-src 'self'; img-src 'self' data:; font-src data:; "
                "base-uri 'none'; form-action 'none'; "
                "frame-ancestors 'none'\r\n"
                "Cross-Origin-Opener-Policy: same-origin\r\n"
                "Cross-Origin-Resource-Policy: same-origin\r\n"
                "Referrer-Policy: no-referrer\r\n"
                "X-Content-Type-Options: nosniff\r\n\r\n",
                status, mg_get_response_code_text(connection, status), type, body.size_bytes);
    mg_write(connection, head.data, head.length);
    const char *method = mg_get_request_info(connection)->request_method;
    if (!method || strcmp(method, "HEAD") != 0)
        mg_write(connection, body.data, body.size_bytes);
    return status;
}

static struct bytes bytes_of(const struct text *text)
{
    return (struct bytes){(const uint8_t *)text_string(text), text->length};
}

static bool is_for_api(const struct mg_connection *connection)
{
    return text_starts_with(mg_get_request_info(connection)->local_uri, "/api/");
}

static int refuse_in_json(struct mg_connection *connection, int status, const char *message)
{
    CLEANUP(text_release) struct text spelt = {0};
    parameters_respell(message, &spelt);
    CLEANUP(json_release) struct json json = {0};
    json_open_object(&json, NULL);
    json_text(&json, "error", text_string(&spelt));
    json_close_object(&json);
    return respond(connection, status, JSON_TYPE, bytes_of(&json.text));
}

/* A person reads what is not for the API. */
static int refuse(struct mg_connection *connection, int status, const char *message)
{
    if (is_for_api(connection))
        return refuse_in_json(connection, status, message);
    CLEANUP(text_release) struct text line = {0};
    text_printf(&line, "hotspur: %s\n", message);
    return respond(connection, status, TEXT_TYPE, bytes_of(&line));
}

/* civetweb calls this for a request that it could not read, and tells too little of why. */
static int refuse_unread(struct mg_connection *connection, int status, const char *reason)
{
    (void)reason;
    refuse_in_json(connection, status,
                   "the request is larger than 64 KiB, took over 10 s to arrive, or is not HTTP; "
                   "send fewer or shorter parameters");
    return 0;
}

static int status_of(const struct error *error)
{
    switch (error_code(error)) {
    case ERROR_USAGE:
        return 400;
    case ERROR_DENIED:
        return 403;
    case ERROR_NOT_FOUND:
        return 404;
    case ERROR_TIMEOUT:
        return 503;
    default:
        return 422;
    }
}

struct call {
    struct editions *editions;
    const char *path;
    struct parameters *parameters;
    struct json answer;
    struct error *error;
};

static void call_release(struct call *call)
{
    json_release(&call->answer);
}

/* A page asks for /api/info first, and only then, so all that it shows is of one edition. */
static struct error *answer_call(struct call *call)
{
    if (strcmp(call->path, "/api/info") == 0)
        TRY(editions_refresh(call->editions));
    CLEANUP(edition_loan_release) struct edition_loan loan = editions_borrow(call->editions);
    return api_answer(loan.api, call->path, call->parameters, &call->answer);
}

static void run_call(void *context)
{
    struct call *call = context;
    call->error = answer_call(call);
}

/* On a new thread, because civetweb gives its own a stack of only 100 KB. */
static struct error *answer_api(struct mg_connection *connection, struct editions *editions,
                                struct parameters *parameters)
{
    CLEANUP(call_release)
    struct call call = {editions, mg_get_request_info(connection)->local_uri,
                        .parameters = parameters};
    struct os_thread *thread = NULL;
    TRY(os_thread_start(run_call, &call, &thread));
    os_thread_join(thread);
    TRY(call.error);
    respond(connection, STATUS_OK, JSON_TYPE, bytes_of(&call.answer.text));
    return NULL;
}

static struct error *answer(struct mg_connection *connection, const struct server *server)
{
    const struct mg_request_info *request = mg_get_request_info(connection);
    TRY(guard_check_site(mg_get_header(connection, "Host"), mg_get_header(connection, "Origin")));
    CLEANUP(parameters_release) struct parameters parameters = {0};
    CLEANUP(error_cleanup)
    struct error *malformed = parameters_parse(request->query_string, &parameters);
    if (!page_is_public(request->local_uri))
        TRY(guard_check_token(parameters_take(&parameters, "token"), server->token));
    TRY(TAKE(malformed));
    if (is_for_api(connection))
        return answer_api(connection, server->editions, &parameters);
    struct page_file file;
    TRY(page_find(request->local_uri, &file));
    respond(connection, STATUS_OK, file.type, file.contents);
    return NULL;
}

static struct server *server_of(const struct mg_connection *connection)
{
    return mg_get_user_data(mg_get_context(connection));
}

/* Never gives 0, so civetweb's own files, scripts and uploads are out of any request's reach. */
static int handle_request(struct mg_connection *connection)
{
    const char *method = mg_get_request_info(connection)->request_method;
    if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
        return refuse(connection, STATUS_WRONG_METHOD, "this server only reads; use GET");
    CLEANUP(error_cleanup) struct error *error = answer(connection, server_of(connection));
    return error ? refuse(connection, status_of(error), error_message(error)) : STATUS_OK;
}

static int keep_complaint(const struct mg_connection *connection, const char *message)
{
    struct server *server = server_of(connection);
    if (!atomic_exchange(&server->has_complaint, true))
        snprintf(server->complaint, sizeof server->complaint, "%s", message);
    return 1;
}

static struct error *listen_on(struct server *server, uint16_t port)
{
    char address[sizeof "127.0.0.1:65535"];
    snprintf(address, sizeof address, "127.0.0.1:%u", port);
    // clang-format off
    const char *options[] = {
        "listening_ports", address,
        "num_threads", "32",
        "max_request_size", "65536",
        "request_timeout_ms", "10000",
        "tcp_nodelay", "1",
        NULL,
    };
    // clang-format on
    const struct mg_callbacks callbacks = {.begin_request = handle_request,
                                           .http_error = refuse_unread,
                                           .log_message = keep_complaint};
    mg_init_library(0);
    struct mg_context *context = mg_start(&callbacks, server, options);
    struct mg_server_port bound = {0};
    if (!context || mg_get_server_ports(context, 1, &bound) != 1)
        return error_new(ERROR_FAILED,
                         "cannot serve on port %u: %s; choose another with --port, or leave that "
                         "out to take any free port",
                         port, server->complaint);
    server->port = (uint16_t)bound.port;
    return NULL;
}

struct error *server_start(struct profile *profile, struct server_setup setup, uint16_t port,
                           struct server **out)
{
    CLEANUP(editions_cleanup) struct editions *editions = editions_create(profile, setup);
    CLEANUP(memory_cleanup) struct server *server = MEMORY_NEW(struct server);
    server->editions = editions;
    TRY(os_secret_make(server->token, sizeof server->token));
    TRY(listen_on(server, port));
    editions = NULL;
    snprintf(server->url, sizeof server->url, "http://127.0.0.1:%u/?token=%s", server->port,
             server->token);
    *out = TAKE(server);
    return NULL;
}

uint16_t server_port(const struct server *server)
{
    return server->port;
}

const char *server_url(const struct server *server)
{
    return server->url;
}
