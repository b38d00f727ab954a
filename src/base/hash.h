/* hash.h: fast hashes for tables in memory. They are not stable across versions. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline uint64_t hash_u64(uint64_t value)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    value = (value ^ (value >> 32)) * golden_ratio;
    value = (value ^ (value >> 29)) * golden_ratio;
    return value ^ (value >> 32);
}

static inline uint64_t hash_bytes(const void *bytes, size_t size_bytes)
{
    const uint8_t *at = bytes;
    uint64_t hash = size_bytes, word = 0;
    for (; size_bytes >= sizeof word; size_bytes -= sizeof word, at += sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = hash_u64(hash + word);
    }
    for (word = 0; size_bytes > 0; size_bytes--)
        word = word << 8 | *at++;
    return hash_u64(hash + word);
}
