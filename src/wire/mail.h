/* mail.h: how an agent on Windows finds the recorder. It copies the handle of its memory into the
 * recorder's process, where that outlives the agent, and says so through a mailslot. It does the
 * same for each thread that makes a record, or a short one would be gone before the recorder looks.
 */
#pragma once

#include "wire/memory.h"

/* Takes the first WIRE_ADDRESS_BYTES of the recorder's variable. */
#define WIRE_MAILSLOT_FORMAT "\\\\.\\mailslot\\" WIRE_ADDRESS_PREFIX "%.16s"
/* Takes the agent's process id. Whichever side comes first makes this memory. */
#define WIRE_DOORBELL_FORMAT "Local\\" WIRE_DOORBELL_NAME "-%lu"

enum {
    WIRE_OBJECT_NAME_BYTES = 64,
    /* The address starts with the recorder's process id, in this many hexadecimal digits. */
    WIRE_PID_DIGITS = 8,
    /* Windows sets all of it aside at once, also what is never touched. */
    WIRE_MAILED_MEMORY_BYTES = 1 << 27,
};

struct wire_mail {
    struct wire_greeting greeting;
    uint64_t handle;
    uint64_t is_of_thread;
};
