#include "object/debuginfod.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/memory.h"
#include "base/os_clock.h"
#include "base/os_file.h"
#include "base/os_library.h"
#include "base/units.h"

#define LIBRARY_NAME "libdebuginfod.so.1"
/* The library's own default is to wait 90 seconds, three times over, for each file. */
#define DEFAULT_TIMEOUT_S "10"

struct debuginfod {
    struct arena arena;
    struct progress_listener listener;
    struct os_library *library;
    void *session;
    bool has_given_up;
    const char *wanted;
    uint64_t last_told_ns;
};

/* The library's functions, by the types of its own header. */
typedef int progress_function(void *session, long done_bytes, long total_bytes);
typedef void *begin_function(void);
typedef void end_function(void *session);
typedef void set_progressfn_function(void *session, progress_function *function);
typedef void set_user_data_function(void *session, void *data);
typedef void *get_user_data_function(void *session);
typedef int find_debuginfo_function(void *session, const uint8_t *id, int id_bytes, char **path);
typedef find_debuginfo_function find_executable_function;
typedef int find_source_function(void *session, const uint8_t *id, int id_bytes, const char *source,
                                 char **path);
#define LIBRARY_CALL(library, name) \
    ((name##_function *)os_library_function(library, "debuginfod_" #name))

static void tell(struct debuginfod *client, const char *line)
{
    client->listener.tell(client->listener.context, line);
    client->last_told_ns = os_clock_monotonic_ns();
}

static int show_progress(void *session, long done_bytes, long total_bytes)
{
    struct debuginfod *client = LIBRARY_CALL(os_library_load(LIBRARY_NAME), get_user_data)(session);
    if (os_clock_monotonic_ns() - client->last_told_ns < NS_PER_S)
        return 0;
    if (total_bytes > 0)
        tell(client,
             arena_printf(&client->arena, "downloading %s: %.1f of %.1f MiB", client->wanted,
                          (double)done_bytes / MIB, (double)total_bytes / MIB));
    else
        tell(client, arena_printf(&client->arena, "waiting for %s", client->wanted));
    return 0;
}

struct debuginfod *debuginfod_create(struct progress_listener listener)
{
    const char *urls = getenv("DEBUGINFOD_URLS");
    if (!urls || !urls[strspn(urls, " ")])
        return NULL;
    struct os_library *library = os_library_load(LIBRARY_NAME);
    void *session = library ? LIBRARY_CALL(library, begin)() : NULL;
    if (!session) {
        listener.tell(listener.context, "DEBUGINFOD_URLS is set, but " LIBRARY_NAME
                                        " cannot be loaded; install libdebuginfod1");
        return NULL;
    }
    os_library_set_default("DEBUGINFOD_TIMEOUT", DEFAULT_TIMEOUT_S);
    os_library_set_default("DEBUGINFOD_RETRY_LIMIT", "0");
    struct debuginfod *client = MEMORY_NEW(struct debuginfod);
    *client = (struct debuginfod){.listener = listener, .library = library, .session = session};
    LIBRARY_CALL(library, set_user_data)(session, client);
    LIBRARY_CALL(library, set_progressfn)(session, show_progress);
    return client;
}

void debuginfod_destroy(struct debuginfod *client)
{
    if (!client)
        return;
    LIBRARY_CALL(client->library, end)(client->session);
    arena_release(&client->arena);
    free(client);
}

/* An open descriptor, or minus an errno value. */
static int find(struct debuginfod *client, enum debuginfod_kind kind, struct bytes id,
                const char *name, char **path_out)
{
    int id_bytes = (int)id.size_bytes;
    if (kind == DEBUGINFOD_SOURCE)
        return LIBRARY_CALL(client->library, find_source)(client->session, id.data, id_bytes, name,
                                                          path_out);
    find_debuginfo_function *find_file = kind == DEBUGINFOD_PROGRAM
                                             ? LIBRARY_CALL(client->library, find_executable)
                                             : LIBRARY_CALL(client->library, find_debuginfo);
    return find_file(client->session, id.data, id_bytes, path_out);
}

const char *debuginfod_fetch(struct debuginfod *client, enum debuginfod_kind kind,
                             struct bytes build_id, const char *name)
{
    static const char *const kind_names[] = {"the debug info of", "the binary", "the source file"};
    if (!client || client->has_given_up || !build_id.size_bytes)
        return NULL;
    client->wanted = arena_printf(&client->arena, "%s %s", kind_names[kind], text_base_name(name));
    tell(client, arena_printf(&client->arena, "asking debuginfod for %s", client->wanted));
    CLEANUP(memory_cleanup) char *path = NULL;
    int outcome = find(client, kind, build_id, name, &path);
    if (outcome >= 0) {
        os_library_close_descriptor(outcome);
        return arena_copy_string(&client->arena, path);
    }
    client->has_given_up = outcome != -ENOENT && outcome != -EINVAL;
    if (client->has_given_up)
        tell(client, arena_printf(&client->arena,
                                  "giving up on debuginfod: %s; check DEBUGINFOD_URLS, or allow "
                                  "more seconds with DEBUGINFOD_TIMEOUT",
                                  outcome == -ETIME ? "the server timed out" : strerror(-outcome)));
    return NULL;
}
