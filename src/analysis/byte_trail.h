/* A few bytes that are followed back through history together, and who wrote each of them. */
#pragma once

#include "analysis/last_writes.h"
#include "machine/pixel_query.h"

enum { FEWEST_PROVING_BYTES = 4 }; /* that a processor's copy is believed on */

typedef struct {
    place_t place;
    int index;       /* its rank in the tile */
    uint64_t before; /* the position at which it was read */

    /* Found by byte_trail_find_writers. */
    bool written;
    uint8_t value;
    uint64_t position;
    size_t call_depth; /* of which `write` holds the innermost */
    found_write_t write;
} trail_byte_t;

typedef struct {
    int count;
    int own_index; /* of the one byte that matters, the others being its evidence; or PIXEL_NONE */
    trail_byte_t bytes[PIXEL_MOST_BYTES];

    bool by_command; /* a drawing chip wrote the first byte */
    draw_command_t command;
    uint64_t texture_position;
} byte_trail_t;

/* The byte whose writer stands for them all: the own one, or else the one written last. NULL if that has no writer. */
const trail_byte_t *byte_trail_leader(const byte_trail_t *trail);

/* Finds the last write to each byte before it was read, going back until a little before the leader's. `source` tells
 * of a drawing chip. As history_search. */
stop_reason_t byte_trail_find_writers(slot_t *slot, byte_trail_t *trail, const pixel_source_t *source,
                                      control_t *control);

/* Keeps the bytes that the program wrote along with the leader. */
void byte_trail_narrow(byte_trail_t *trail);
bool byte_trail_is_uniform(const byte_trail_t *trail);

/* One of the bytes that an access carries, counted from its address. */
static inline uint8_t hit_byte(const hit_t *hit, unsigned index) {
    return hit->access->value >> 8 * (hit->cpu->machine->system->big_endian ? hit_size(hit) - 1 - index : index);
}
