/* The Nintendo 64's Reality Display Processor, from SGI's RDP Command Summary, chapters 12 to 16 of the Programming
 * Manual and the n64brew wiki. A command takes effect at once and whole, so a missing Sync never shows, and the
 * commands that hang a real RDP draw what they can. */
#pragma once

#include "machine/report.h"
#include "machine/state.h"

enum { RDP_TMEM_SIZE = 4096, RDP_TILES = 8, RDP_LONGEST_COMMAND = 22, RDP_COMMAND_TEXT_SIZE = 160 };

typedef enum {
    RDP_NO_OP = 0x00,
    RDP_TRIANGLE = 0x08, /* plus any of the next three */
    RDP_WITH_DEPTH = 1,
    RDP_WITH_TEXTURE = 2,
    RDP_WITH_SHADE = 4,
    RDP_TEXTURE_RECTANGLE = 0x24,
    RDP_TEXTURE_RECTANGLE_FLIP,
    RDP_SYNC_LOAD,
    RDP_SYNC_PIPE,
    RDP_SYNC_TILE,
    RDP_SYNC_FULL,
    RDP_SET_KEY_GB,
    RDP_SET_KEY_R,
    RDP_SET_CONVERT,
    RDP_SET_SCISSOR,
    RDP_SET_PRIM_DEPTH,
    RDP_SET_OTHER_MODES,
    RDP_LOAD_TLUT,
    RDP_SET_TILE_SIZE = 0x32,
    RDP_LOAD_BLOCK,
    RDP_LOAD_TILE,
    RDP_SET_TILE,
    RDP_FILL_RECTANGLE,
    RDP_SET_FILL_COLOR,
    RDP_SET_FOG_COLOR,
    RDP_SET_BLEND_COLOR,
    RDP_SET_PRIM_COLOR,
    RDP_SET_ENV_COLOR,
    RDP_SET_COMBINE,
    RDP_SET_TEXTURE_IMAGE,
    RDP_SET_Z_IMAGE,
    RDP_SET_COLOR_IMAGE,
} rdp_opcode_t;

typedef struct {
    uint8_t *bytes;  /* big-endian */
    uint8_t *hidden; /* one for each 16-bit word: see hidden_bits.h */
    uint32_t size;
    /* While this is set, it makes every write to `bytes` in the RDP's place. */
    void (*write)(void *context, uint32_t address, const uint8_t *bytes, uint32_t length);
    void *context;
} rdp_memory_t;

typedef struct {
    /* Each attribute is the command that last set it; attributes.h takes them apart. */
    uint64_t other_modes, combine, scissor, convert, key_r, key_gb, prim_depth;
    uint64_t fill_color, fog_color, blend_color, prim_color, env_color;
    uint64_t color_image, z_image, texture_image;
    uint64_t tiles[RDP_TILES], tile_sizes[RDP_TILES];
    uint8_t tmem[RDP_TMEM_SIZE];
    int16_t last_combined[4]; /* the combiner's output for the latest pixel */
    uint32_t noise;

    rdp_memory_t memory;
    struct rdp_pipeline *pipeline; /* scratch space, and what was derived from the attributes */
} rdp_t;

extern const state_field_t rdp_fields[];

void rdp_init(rdp_t *rdp, rdp_memory_t memory);
void rdp_free(rdp_t *rdp);

static inline unsigned rdp_opcode(uint64_t first_word) { return first_word >> 56 & 0x3F; }
static inline bool rdp_is_triangle(unsigned opcode) { return (opcode & ~7u) == RDP_TRIANGLE; }

/* In 64-bit words. */
static inline unsigned rdp_command_length(uint64_t first_word) {
    unsigned opcode = rdp_opcode(first_word);
    if (rdp_is_triangle(opcode))
        return 4 + (opcode & RDP_WITH_SHADE ? 8 : 0) + (opcode & RDP_WITH_TEXTURE ? 8 : 0) +
               (opcode & RDP_WITH_DEPTH ? 2 : 0);
    return opcode == RDP_TEXTURE_RECTANGLE || opcode == RDP_TEXTURE_RECTANGLE_FLIP ? 2 : 1;
}

/* Returns the RCP cycles that the command takes if memory never makes it wait. */
uint32_t rdp_execute(rdp_t *rdp, const uint64_t *command);

void rdp_command_text(const uint64_t *command, char text[RDP_COMMAND_TEXT_SIZE]);
void rdp_describe(const rdp_t *rdp, report_t *report);
