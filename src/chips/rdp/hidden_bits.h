/* RDRAM has nine bits a byte. The RDP keeps coverage and depth slope in the two spare bits of a 16-bit word, and any
 * other writer sets both to the word's lowest bit (Programming Manual, "Color Image Format").
 *
 * So that those writers need do nothing, the byte that we keep for a word holds how its bits differ from that rule,
 * under a 6-bit check of the word that the RDP wrote. It is 0 where they follow the rule. */
#pragma once

#include "base/compiler.h"

#include <stdint.h>

ALWAYS_INLINE uint16_t rdp_hidden_check(uint16_t word) { return (uint16_t)(word * 0x9E37u) >> 8 & 0xFC; }
ALWAYS_INLINE uint16_t rdp_hidden_by_rule(uint16_t word) { return (word & 1) * 3; }

ALWAYS_INLINE uint16_t rdp_hidden_encode(uint16_t word, uint16_t bits) {
    uint16_t difference = bits ^ rdp_hidden_by_rule(word), kept = difference | rdp_hidden_check(word);
    return difference ? kept : 0;
}

ALWAYS_INLINE uint16_t rdp_hidden_decode(uint16_t word, uint16_t kept) {
    uint16_t difference = kept ^ rdp_hidden_check(word);
    return rdp_hidden_by_rule(word) ^ (difference < 4 ? difference : 0);
}
