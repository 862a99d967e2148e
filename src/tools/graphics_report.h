/* What the graphics tools share: their layer argument, and tilemaps and sprites as JSON. */
#pragma once

#include "debug/graphics_views.h"
#include "tools/call.h"

/* NULL, with `unsupported`, for a machine without tiles. */
const graphics_service_t *call_graphics(call_t *call);
/* The same for one without sprites. */
const graphics_service_t *call_sprites(call_t *call);
/* From `layer`, a name or a number from 0; the sprites are layer `background_count`. Without it, the first background
 * that is shown. -1 if it fails. */
int call_layer(call_t *call);
/* Fails if the layer has no map now. */
bool call_tilemap(call_t *call, int layer, tilemap_info_t *map);

memory_t *graphics_tile_memory(machine_t *machine);
screen_info_t graphics_screen(const machine_t *machine);
/* Where a sprite's colours start in the palette. */
int graphics_sprite_colour(const machine_t *machine, const sprite_info_t *sprite);

void put_tilemap(json_t *object, const tilemap_info_t *map);
json_t *reply_sprite(const machine_t *machine, int index, const sprite_info_t *sprite);
/* What the video chip's registers mean; NULL if its device says so itself. */
json_t *reply_derived(const machine_t *machine);
