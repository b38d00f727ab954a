#include "agent/session.h"

#include "agent/clock.h"
#include "agent/names.h"
#include "agent/os.h"

enum state {
    STATE_UNOPENED,
    STATE_SETTLED, /* Until the doorbell rings. */
    STATE_ENDED,
};

enum {
    GRAINS_BYTES = SESSION_GRAIN_COUNT / 8
};

/* An earlier session is never freed, because other threads may still be writing to it. */
static struct session *_Atomic current;
static _Atomic enum state state;
static const struct wire_doorbell *_Atomic doorbell;
static _Atomic uint32_t answered_count;

static void destroy(struct session *session)
{
    names_publish(NULL);
    if (!session)
        return;
    ring_pool_destroy(session->rings);
    if (session->probed_grains)
        os_pages_destroy(session->probed_grains, GRAINS_BYTES);
    if (session->memory.header)
        os_pages_destroy(session->memory.header, session->memory.size_bytes);
    os_pages_destroy(session, sizeof *session);
}

static struct session *open_session(void)
{
    static bool has_clock;
    struct wire_memory memory;
    struct session *session = os_share_memory(&memory) ? os_pages_create(sizeof *session) : NULL;
    if (!session)
        return NULL;
    session->memory = memory;
    session->rings = ring_pool_create(&session->memory);
    session->probed_grains = os_pages_create(GRAINS_BYTES);
    names_publish(&session->memory);
    if (!has_clock)
        clock_start();
    has_clock = true;
    if (session->rings && session->probed_grains)
        return session;
    destroy(session);
    return NULL;
}

/* At load, so that a recorder can ring before the first record. */
__attribute__((constructor)) static void hang_doorbell(void)
{
    doorbell = os_doorbell_create();
}

static bool has_news(void)
{
    const struct wire_doorbell *bell = doorbell;
    return state == STATE_UNOPENED || (bell && bell->ring_count != answered_count);
}

static void settle(void)
{
    if (!doorbell)
        doorbell = os_doorbell_create();
    uint32_t ring_count = doorbell ? doorbell->ring_count : 0;
    if (ring_count != answered_count)
        os_choose_recorder(doorbell->recorder);
    current = state == STATE_ENDED ? NULL : open_session();
    answered_count = ring_count;
    if (state == STATE_UNOPENED)
        state = STATE_SETTLED;
}

static struct session *listening(void)
{
    struct session *session = current;
    return session && state == STATE_SETTLED && !session->memory.header->closed ? session : NULL;
}

struct session *session_get(void)
{
    if (has_news()) {
        os_lock();
        if (has_news())
            settle();
        os_unlock();
    }
    return listening();
}

bool session_is_idle(void)
{
    return !has_news() && !listening();
}

void session_end(void)
{
    state = STATE_ENDED;
}

void session_forget(void)
{
    destroy(current);
    current = NULL;
    os_doorbell_destroy(doorbell);
    doorbell = NULL;
    answered_count = 0;
    if (state == STATE_SETTLED)
        state = STATE_UNOPENED;
}
