#include "base/os_desktop.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/vec.h"

static bool is_set(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value;
}

bool os_desktop_has_browser(void)
{
    return is_set("BROWSER") || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY");
}

/* In a session of its own, so that the Ctrl-C that ends us leaves the browser open. */
static int spawn_detached(char *const *argv)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        posix_spawn_file_actions_addopen(&files, stream, "/dev/null", O_RDWR, 0);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    signal(SIGCHLD, SIG_IGN); /* Nobody waits for it. */
    pid_t child = 0;
    int failure = posix_spawnp(&child, argv[0], &files, &attributes, argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return failure;
}

/* `command` is words between blanks, where the word %s stands for the URL. */
static int run_browser(char *command, char *url)
{
    CLEANUP(vec_release) VEC(char *) argv = {0};
    bool has_url = false;
    for (char *rest = NULL, *word = strtok_r(command, " ", &rest); word;
         word = strtok_r(NULL, " ", &rest)) {
        bool is_url = strcmp(word, "%s") == 0;
        has_url |= is_url;
        VEC_PUSH(&argv, is_url ? url : word);
    }
    if (!has_url)
        VEC_PUSH(&argv, url);
    VEC_PUSH(&argv, NULL);
    return spawn_detached(argv.items);
}

struct error *os_desktop_open_url(const char *url)
{
    CLEANUP(arena_release) struct arena arena = {0};
    const char *choices = is_set("BROWSER") ? getenv("BROWSER") : "xdg-open:sensible-browser";
    char *list = arena_copy_string(&arena, choices);
    for (char *command; (command = strsep(&list, ":"));) {
        if (run_browser(command, arena_copy_string(&arena, url)) == 0)
            return NULL;
    }
    return error_new(ERROR_NOT_FOUND,
                     "cannot start a browser (tried %s); open the URL yourself, or set BROWSER",
                     choices);
}

static sigset_t stop_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    return signals;
}

void os_desktop_hold_stop(void)
{
    sigset_t signals = stop_signals();
    sigprocmask(SIG_BLOCK, &signals, NULL);
}

void os_desktop_wait_for_stop(void)
{
    sigset_t signals = stop_signals();
    int received = 0;
    sigwait(&signals, &received);
}
