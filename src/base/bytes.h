/* bytes.h: a borrowed run of bytes. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct bytes {
    const uint8_t *data;
    size_t size_bytes;
};
