#include "cli/serve.h"

#include "base/long_work.h"
#include "base/os_desktop.h"
#include "cli/open_results.h"
#include "query/trust.h"
#include "render/render.h"
#include "server/server.h"

static void warn_if_incomplete(const struct profile *profile)
{
    CLEANUP(report_cleanup) struct report *report = report_create();
    trust_warn_if_incomplete(profile, report);
    struct os_terminal terminal = os_terminal_of(stderr);
    render_warnings(report, &terminal, stderr);
}

static void lead_to_page(const struct server *server, bool opens_browser)
{
    unsigned port = server_port(server);
    if (!os_desktop_has_browser()) {
        fprintf(stderr,
                "There is no display here. To browse from another machine, forward the port with\n"
                "  ssh -N -L %u:127.0.0.1:%u USER@THIS_MACHINE\n"
                "and open the same URL there.\n",
                port, port);
    } else if (opens_browser) {
        CLEANUP(error_cleanup) struct error *error = os_desktop_open_url(server_url(server));
        if (error)
            fprintf(stderr, "hotspur: %s\n", error_message(error));
    }
}

static struct error *serve(struct profile *profile, const struct runs *runs,
                           struct serve_options options)
{
    long_work_end();
    warn_if_incomplete(profile);
    CLEANUP(text_release) struct text name = {0};
    text_append_string(&name, profile_name(profile));
    os_desktop_hold_stop();
    struct server *server = NULL;
    TRY(server_start(profile, (struct server_setup){options.rules, runs}, options.port, &server));

    fprintf(options.url_stream, "%s\n", server_url(server));
    fflush(options.url_stream);
    lead_to_page(server, options.opens_browser);
    fprintf(stderr, "Serving %s. Ctrl-C stops.\n", text_string(&name));
    os_desktop_wait_for_stop();
    return NULL;
}

struct error *serve_results(char *const *paths, size_t path_count, struct serve_options options)
{
    struct profile *profile = NULL;
    TRY(open_results(paths, path_count, &profile));
    return serve(profile, NULL, options);
}

struct error *serve_comparison(struct runs *runs, struct serve_options options)
{
    static struct runs standing; /* Queries may still be running while the process ends. */
    standing = *runs;
    *runs = (struct runs){0};
    struct profile *profile = NULL;
    TRY(profile_open_again(runs_reference(&standing)->profile, &profile));
    return serve(profile, &standing, options);
}
