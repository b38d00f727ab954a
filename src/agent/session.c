#include "agent/session.h"

#include "agent/clock.h"
#include "agent/names.h"
#include "agent/os.h"

enum state {
    STATE_UNOPENED,
    STATE_OPEN,
    STATE_ENDED,
};

enum {
    GRAINS_BYTES = SESSION_GRAIN_COUNT / 8
};

static struct session session;
static _Atomic enum state state;

static bool open_session(void)
{
    if (!os_share_memory(&session.memory))
        return false;
    session.rings = ring_pool_create(&session.memory);
    session.probed_grains = os_pages_create(GRAINS_BYTES);
    names_publish(&session.memory);
    clock_start();
    return session.rings && session.probed_grains;
}

struct session *session_get(void)
{
    if (state == STATE_UNOPENED) {
        os_lock();
        if (state == STATE_UNOPENED)
            state = open_session() ? STATE_OPEN : STATE_ENDED;
        os_unlock();
    }
    return state == STATE_OPEN && !session.memory.header->closed ? &session : NULL;
}

void session_end(void)
{
    state = STATE_ENDED;
}

void session_forget(void)
{
    names_publish(NULL);
    ring_pool_destroy(session.rings);
    if (session.probed_grains)
        os_pages_destroy(session.probed_grains, GRAINS_BYTES);
    if (session.memory.header)
        os_pages_destroy(session.memory.header, session.memory.size_bytes);
    session = (struct session){0};
    if (state == STATE_OPEN)
        state = STATE_UNOPENED;
}
