#include "record/agent_host.h"

#include <inttypes.h>
#include <string.h>

#include "base/units.h"
#include "capture/target.h"
#include "record/notes.h"

/* The memory that a backlog takes is fresh, and touching it costs the target more than the records.
 */
#define BUSY_BYTES (64 * KIB)
#define BUSY_FOR_NS (50 * NS_PER_MS)
#define INVITE_EVERY_NS (100 * NS_PER_MS)

static bool section_holds(const struct object_file *object, const char *name, const char *wanted)
{
    const struct object_section *section = object_file_section(object, name);
    struct bytes bytes = section ? section->stored : (struct bytes){0};
    size_t length = strlen(wanted);
    for (size_t at = 0; at + length <= bytes.size_bytes; at++) {
        const uint8_t *start =
            memchr(bytes.data + at, wanted[0], bytes.size_bytes - length - at + 1);
        if (!start || memcmp(start, wanted, length) == 0)
            return start != NULL;
        at = (size_t)(start - bytes.data);
    }
    return false;
}

static bool is_program_with_stub(const struct object_file *object)
{
    return object && section_holds(object, ".interp", "ld-linux-x86-64") &&
           section_holds(object, ".data", WIRE_ITT_MAGIC);
}

/* Only a program with Intel's stub gains from it; see agent/preload_linux.c. */
static bool suits_preloading(const char *command)
{
    CLEANUP(text_release) struct text path = {0};
    CLEANUP(object_file_cleanup) struct object_file *object = NULL;
    if (target_find_program(command, &path))
        error_destroy(object_file_open(text_string(&path), &object));
    /* A sanitizer may exit if another library is loaded before its own. */
    return is_program_with_stub(object) && !section_holds(object, ".dynstr", "san_init") &&
           !section_holds(object, ".dynstr", "san.so");
}

char *const *agent_host_open(struct agent_host *host, const char *command)
{
    host->failure = agent_link_open(&host->link);
    host->is_preloaded = host->link && suits_preloading(command);
    return host->link ? agent_link_settings(host->link, host->is_preloaded) : NULL;
}

void agent_host_attach(struct agent_host *host, const uint32_t *pids, size_t count)
{
    host->failure = agent_link_open(&host->link);
    host->invite_ns = host->link != NULL;
    for (size_t i = 0; host->link && i < count; i++)
        agent_link_expect(host->link, pids[i]);
}

static bool maps_agent(const struct process *process)
{
    VEC_EACH(mapping, &process->space.mappings) {
        if (mapping->module && agent_link_is_agent(mapping->module->row.path))
            return true;
    }
    return false;
}

void agent_host_invite(struct agent_host *host, struct processes *processes, uint64_t now_ns)
{
    if (!host->invite_ns || now_ns < host->invite_ns)
        return;
    host->invite_ns = now_ns + INVITE_EVERY_NS;
    VEC_EACH(entry, &processes->by_tid.entries) {
        const struct thread *thread = entry->object;
        struct process *process = thread->process;
        if (process->invite_ns > now_ns)
            continue;
        process->invite_ns = host->invite_ns;
        if (!maps_agent(process))
            continue;
        enum agent_invitation outcome = agent_link_invite(host->link, thread->row.tid);
        host->has_found_taken |= outcome == AGENT_TAKEN;
        /* Ever more seldom, because each try reads all of the process's descriptors. */
        process->invite_ns = outcome == AGENT_NOT_WAITING
                                 ? now_ns + (now_ns - process->row.start_ns) + 1
                                 : UINT64_MAX;
    }
}

void agent_host_close(struct agent_host *host)
{
    agent_link_close(host->link);
    error_destroy(host->failure);
    *host = (struct agent_host){0};
}

void agent_host_poll(struct agent_host *host, struct annotations *annotations, uint64_t now_ns)
{
    for (struct agent_memory memory; host->link && agent_link_accept(host->link, &memory);) {
        annotations_add_agent(annotations, &memory);
        host->has_met_agent = true;
    }
    if (annotations_refresh(annotations) > BUSY_BYTES)
        host->busy_until_ns = now_ns + BUSY_FOR_NS;
}

static void note_why_unheard(const struct agent_host *host, const struct modules *modules)
{
    const struct module *program = NULL;
    bool is_loaded = false;
    VEC_EACH(module, &modules->all) {
        is_loaded |= agent_link_is_agent((*module)->row.path);
        if (!program && is_program_with_stub((*module)->object))
            program = *module;
    }
    if (host->invite_ns) {
        if (program && !is_loaded)
            notes_add(modules->batch,
                      "%s can make ITT calls, but runs without hotspur's agent; to get its tasks, "
                      "start it with the variables that 'hotspur doctor' prints",
                      text_base_name(program->row.path));
        else if (is_loaded)
            notes_add(modules->batch,
                      "the program has hotspur's agent, but no annotation arrived; if it made any, "
                      "record it from within its network namespace");
        return;
    }
    /* A preloaded agent stays silent until the first call, which may never come. */
    if (is_loaded && !host->is_preloaded)
        notes_add(modules->batch,
                  "the program loaded hotspur's agent, but no annotation arrived; if it made any, "
                  "let it keep " WIRE_RECORDER_VARIABLE " and the recorder's network namespace");
    else if (program && !is_loaded)
        notes_add(
            modules->batch,
            "%s can make ITT calls, but never loaded hotspur's agent; if it made any, let the "
            "variables INTEL_LIBITTNOTIFY64 and " WIRE_RECORDER_VARIABLE " reach it",
            text_base_name(program->row.path));
}

void agent_host_finish(struct agent_host *host, const struct modules *modules)
{
    if (host->failure)
        notes_add(modules->batch, "annotations were not recorded: %s",
                  error_message(host->failure));
    if (!host->link)
        return;
    uint64_t refused_count = agent_link_refused_count(host->link);
    if (refused_count)
        notes_add(modules->batch,
                  "the annotations of %" PRIu64 " process%s were not recorded: its agent is of "
                  "another hotspur, its clock is in a time namespace, or memory ran out",
                  refused_count, refused_count == 1 ? "" : "es");
    else if (host->has_found_taken)
        notes_add(modules->batch, "another recording takes the program's annotations, so they are "
                                  "missing here; stop that one first");
    else if (host->has_met_agent && host->invite_ns)
        notes_add(modules->batch,
                  "annotations from before the attach are missing: tasks that were open then, "
                  "groups, ids and names of locks; a counter that is only added to starts at 0");
    else if (!host->has_met_agent)
        note_why_unheard(host, modules);
    agent_host_close(host);
}
