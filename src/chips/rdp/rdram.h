/* The RDP's way to RDRAM. Addresses have 24 bits; beyond the fitted memory reads give 0 and writes are lost. */
#pragma once

#include "chips/rdp/rdp.h"

#include <string.h>

enum { RDP_ADDRESS_MASK = 0xFFFFFF };

/* How many bytes from an address on exist. */
static inline uint32_t rdram_fitted(const rdp_memory_t *memory, uint32_t address, uint32_t length) {
    return address < memory->size ? MIN(length, memory->size - address) : 0;
}

static inline void rdram_read(const rdp_memory_t *memory, uint32_t address, void *bytes, uint32_t length) {
    address &= RDP_ADDRESS_MASK;
    uint32_t fitted = rdram_fitted(memory, address, length);
    if (fitted) memcpy(bytes, memory->bytes + address, fitted);
    if (fitted < length) memset((uint8_t *)bytes + fitted, 0, length - fitted);
}

/* Without `hidden`, the hidden bits follow the lowest bit of their word. */
static inline void rdram_write(const rdp_memory_t *memory, uint32_t address, const uint8_t *bytes,
                               const uint8_t *hidden, uint32_t length) {
    address &= RDP_ADDRESS_MASK;
    length = rdram_fitted(memory, address, length);
    if (!length) return;
    if (UNLIKELY(memory->write))
        memory->write(memory->context, address, bytes, length);
    else
        memcpy(memory->bytes + address, bytes, length);
    if (hidden)
        memcpy(memory->hidden + address / 2, hidden, length / 2);
    else
        memset(memory->hidden + address / 2, 0, length / 2);
}

/* Writes the pixels whose lane in `wanted` is not 0. */
static inline void rdram_write_some(const rdp_memory_t *memory, uint32_t address, const uint8_t *bytes,
                                    const uint8_t *hidden, const int16_t *wanted, uint32_t count,
                                    uint32_t pixel_bytes) {
    for (uint32_t first = 0, end = 0; first < count; first = ++end) {
        while (end < count && wanted[end]) end++;
        rdram_write(memory, address + first * pixel_bytes, bytes + first * pixel_bytes, hidden ? hidden + first : NULL,
                    (end - first) * pixel_bytes);
    }
}
