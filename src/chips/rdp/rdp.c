/* Carries commands out. */
#include "chips/rdp/rdp.h"

#include "chips/rdp/load.h"
#include "chips/rdp/pipeline.h"

/* What the n64brew wiki measured; that of Sync Full is a guess at draining the span buffers. */
enum { SYNC_LOAD_CYCLES = 25, SYNC_TILE_CYCLES = 33, SYNC_PIPE_CYCLES = 50, SYNC_FULL_CYCLES = 100 };

const state_field_t rdp_fields[] = {
    STATE_FIELD(rdp_t, other_modes),   STATE_FIELD(rdp_t, combine),    STATE_FIELD(rdp_t, scissor),
    STATE_FIELD(rdp_t, convert),       STATE_FIELD(rdp_t, key_r),      STATE_FIELD(rdp_t, key_gb),
    STATE_FIELD(rdp_t, prim_depth),    STATE_FIELD(rdp_t, fill_color), STATE_FIELD(rdp_t, fog_color),
    STATE_FIELD(rdp_t, blend_color),   STATE_FIELD(rdp_t, prim_color), STATE_FIELD(rdp_t, env_color),
    STATE_FIELD(rdp_t, color_image),   STATE_FIELD(rdp_t, z_image),    STATE_FIELD(rdp_t, texture_image),
    STATE_FIELD(rdp_t, tiles),         STATE_FIELD(rdp_t, tile_sizes), STATE_FIELD(rdp_t, tmem),
    STATE_FIELD(rdp_t, last_combined), STATE_FIELD(rdp_t, noise),      STATE_END};

void rdp_init(rdp_t *rdp, rdp_memory_t memory) { *rdp = (rdp_t){.memory = memory, .pipeline = rdp_pipeline_create()}; }

void rdp_free(rdp_t *rdp) { free(rdp->pipeline); }

static uint64_t *attribute_of(rdp_t *rdp, uint64_t word) {
    switch (rdp_opcode(word)) {
    case RDP_SET_KEY_GB: return &rdp->key_gb;
    case RDP_SET_KEY_R: return &rdp->key_r;
    case RDP_SET_CONVERT: return &rdp->convert;
    case RDP_SET_SCISSOR: return &rdp->scissor;
    case RDP_SET_PRIM_DEPTH: return &rdp->prim_depth;
    case RDP_SET_OTHER_MODES: return &rdp->other_modes;
    case RDP_SET_TILE: return &rdp->tiles[rdp_tile_number(word)];
    case RDP_LOAD_TLUT:
    case RDP_LOAD_BLOCK:
    case RDP_LOAD_TILE:
    case RDP_SET_TILE_SIZE: return &rdp->tile_sizes[rdp_tile_number(word)];
    case RDP_SET_FILL_COLOR: return &rdp->fill_color;
    case RDP_SET_FOG_COLOR: return &rdp->fog_color;
    case RDP_SET_BLEND_COLOR: return &rdp->blend_color;
    case RDP_SET_PRIM_COLOR: return &rdp->prim_color;
    case RDP_SET_ENV_COLOR: return &rdp->env_color;
    case RDP_SET_COMBINE: return &rdp->combine;
    case RDP_SET_TEXTURE_IMAGE: return &rdp->texture_image;
    case RDP_SET_Z_IMAGE: return &rdp->z_image;
    case RDP_SET_COLOR_IMAGE: return &rdp->color_image;
    default: return NULL;
    }
}

uint32_t rdp_execute(rdp_t *rdp, const uint64_t *command) {
    uint64_t *attribute = attribute_of(rdp, command[0]);
    if (attribute) *attribute = command[0];
    unsigned opcode = rdp_opcode(command[0]);
    if (rdp_is_triangle(opcode)) return rdp_draw_triangle(rdp, command);
    switch (opcode) {
    case RDP_TEXTURE_RECTANGLE:
    case RDP_TEXTURE_RECTANGLE_FLIP:
    case RDP_FILL_RECTANGLE: return rdp_draw_rectangle(rdp, command);
    case RDP_LOAD_TLUT:
    case RDP_LOAD_BLOCK:
    case RDP_LOAD_TILE: return rdp_load(rdp, command[0]);
    case RDP_SYNC_LOAD: return SYNC_LOAD_CYCLES;
    case RDP_SYNC_TILE: return SYNC_TILE_CYCLES;
    case RDP_SYNC_PIPE: return SYNC_PIPE_CYCLES;
    case RDP_SYNC_FULL: return SYNC_FULL_CYCLES;
    default: return 1;
    }
}
