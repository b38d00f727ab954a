/* control_command.c: `hotspur control`. */
#include <inttypes.h>
#include <string.h>

#include "base/os_clock.h"
#include "base/os_file.h"
#include "base/os_thread.h"
#include "base/units.h"
#include "capture/control_link.h"
#include "cli/commands.h"
#include "store/result_parts.h"

/* A script may ask just after it has started the recorder. */
#define FILE_PATIENCE_NS NS_PER_S
#define LINK_PATIENCE_NS (10 * NS_PER_S)
#define WAIT_STEP_NS (10 * NS_PER_MS)

static struct error *read_request(const struct arguments *arguments, struct control_request *out)
{
    size_t count = arguments->words.count;
    if (count < 2)
        return error_new(ERROR_USAGE, "name the result and what to do: hotspur control r000.hsp "
                                      "pause|resume|mark [NAME]|snapshot|status|stop");
    const char *word = arguments->words.items[1];
    unsigned action = 0;
    CLEANUP(error_cleanup)
    struct error *unknown = option_parse_choice("", word, CONTROL_ACTIONS, &action);
    if (unknown)
        return error_new(ERROR_USAGE, "control cannot '%s'; give one of " CONTROL_ACTIONS, word);
    if (count > 2U + (action == CONTROL_MARK))
        return error_new(ERROR_USAGE, "too many words after '%s'; put a name with spaces in quotes",
                         word);
    const char *name = count > 2 ? arguments->words.items[2] : "mark";
    if (strlen(name) > CONTROL_NAME_LIMIT_BYTES)
        return error_new(ERROR_USAGE, "a mark's name has at most %d bytes; shorten it",
                         CONTROL_NAME_LIMIT_BYTES);
    out->action = action;
    memcpy(out->name, name, strlen(name));
    return NULL;
}

static struct error *ask(const char *path, const struct control_request *request,
                         struct control_reply *out)
{
    uint64_t deadline_ns = os_clock_monotonic_ns() + LINK_PATIENCE_NS;
    do {
        if (!os_output_is_open(path))
            return error_new(ERROR_NOT_FOUND,
                             "%s is not being recorded; its recorder has ended, and 'hotspur "
                             "report' shows the result",
                             path);
        CLEANUP(error_cleanup) struct error *error = control_link_ask(path, request, out);
        if (!error || error_code(error) != ERROR_NOT_FOUND)
            return TAKE(error);
        os_thread_sleep(WAIT_STEP_NS);
    } while (os_clock_monotonic_ns() < deadline_ns);
    return error_new(ERROR_DENIED,
                     "the recorder of %s is out of reach: it is finishing the result, or runs on "
                     "another machine or in a container; run this command where it runs",
                     path);
}

static struct error *control(const char *path, const struct control_request *request)
{
    struct control_reply reply = {0};
    TRY(ask(path, request, &reply));
    if (reply.is_refused)
        return error_new(ERROR_DENIED,
                         "another user records %s; run this as that user, or with sudo", path);
    if (reply.has_detached && request->action == CONTROL_RESUME)
        return error_new(ERROR_DENIED,
                         "%s cannot resume, because the program called __itt_detach; record again "
                         "with --no-agent",
                         path);
    reply.outcome[sizeof reply.outcome - 1] = '\0';
    if (reply.has_failed)
        return error_new(ERROR_FAILED, "the snapshot failed, and %s is still being recorded: %s",
                         path, reply.outcome);
    while (request->action == CONTROL_STOP && os_output_is_open(path))
        os_thread_sleep(WAIT_STEP_NS);
    printf("%s: %s after %.3f s, with %" PRIu64 " samples and %" PRIu64 " lost%s%s\n", path,
           request->action == CONTROL_STOP ? "stopped"
           : reply.is_paused               ? "paused"
                                           : "recording",
           units_seconds(reply.elapsed_ns), reply.sample_count, reply.lost_count,
           *reply.outcome ? "; wrote " : "", reply.outcome);
    return NULL;
}

static struct error *wait_for_file(const char *path)
{
    uint64_t deadline_ns = os_clock_monotonic_ns() + FILE_PATIENCE_NS;
    for (struct os_file_info info; !os_file_info(path, &info); os_thread_sleep(WAIT_STEP_NS)) {
        if (os_clock_monotonic_ns() > deadline_ns)
            return error_new(ERROR_NOT_FOUND,
                             "there is no %s; name the result that 'hotspur record' is writing",
                             path);
    }
    return NULL;
}

static struct error *run(const struct arguments *arguments, int *status_out)
{
    (void)status_out;
    struct control_request request = {0};
    CLEANUP(result_parts_release) struct result_parts parts = {0};
    TRY(read_request(arguments, &request));
    TRY(wait_for_file(arguments->words.items[0]));
    TRY(result_parts_list(arguments->words.items[0], &parts));

    /* One part that cannot be reached must not keep the request from the others. */
    struct error *first_error = NULL;
    VEC_EACH(path, &parts.paths)
        error_keep_first(&first_error, control(*path, &request));
    return first_error;
}

const struct command control_command = {
    .name = "control",
    .summary = "Pause, resume, mark or stop a recording from another terminal",
    .usage = "RESULT pause|resume|mark [NAME]|snapshot|status|stop",
    .description =
        "Asks the recorder that is writing RESULT, and returns once that is done.\n"
        "  pause, resume  Leave time out of the result; the program runs on\n"
        "  mark [NAME]    Add a marker, which 'report markers' and the timeline show\n"
        "  snapshot       Write all so far, which otherwise takes up to a second. Under\n"
        "                 --last, write the final seconds, also to a file of their own\n"
        "  status         Say whether it records, for how long, and how many samples\n"
        "  stop           Finish the result. A launched command is ended; an attached\n"
        "                 process runs on\n",
    .later_words = CONTROL_ACTIONS,
    .examples = "  hotspur control game.hsp resume\n"
                "  hotspur control game.hsp mark 'boss fight'\n"
                "  hotspur control game.hsp stop\n",
    .run = run,
};
