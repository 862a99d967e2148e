#include "tools/graphics_report.h"

#include "base/text.h"

static bool has_graphics(const system_t *system) { return system->graphics; }

const graphics_service_t *call_graphics(call_t *call) {
    const graphics_service_t *graphics = call->machine->system->graphics;
    if (!graphics) call_unsupported(call, "tiles, sprites or palette", has_graphics);
    return graphics;
}

static bool has_sprites(const system_t *system) { return system->graphics && system->graphics->sprite_count; }

const graphics_service_t *call_sprites(call_t *call) {
    if (has_sprites(call->machine->system)) return call->machine->system->graphics;
    call_unsupported(call, "sprites", has_sprites);
    return NULL;
}

static int first_shown_background(const machine_t *machine) {
    const graphics_service_t *graphics = machine->system->graphics;
    tilemap_info_t map;
    for (int layer = 0; layer < graphics->background_count; layer++)
        if (graphics->tilemap(machine, layer, &map) && map.enabled) return layer;
    return 0;
}

int call_layer(call_t *call) {
    const graphics_service_t *graphics = call->machine->system->graphics;
    const char *name = arg_text(call->args, "layer", NULL);
    if (!name) return first_shown_background(call->machine);
    int64_t layer;
    if (!text_parse_number(name, &layer)) layer = graphics_find_layer(graphics, name);
    if (layer >= 0 && layer <= graphics->background_count) return (int)layer;
    buffer_t names = {0};
    for (int i = 0; graphics->layers[i]; i++) buffer_printf(&names, "%s%s (%d)", i ? ", " : "", graphics->layers[i], i);
    failure_set(&call->failure, "invalid_argument", "This machine has no layer '%.40s'. It has: %s.", name,
                buffer_text(&names));
    buffer_free(&names);
    return -1;
}

bool call_tilemap(call_t *call, int layer, tilemap_info_t *map) {
    const graphics_service_t *graphics = call->machine->system->graphics;
    if (layer < graphics->background_count && graphics->tilemap(call->machine, layer, map)) return true;
    return FAIL(&call->failure, "invalid_argument",
                "The layer %s has no tilemap in mode %d. get_tilemap_info lists the layers that have one.",
                graphics->layers[layer], graphics->mode(call->machine));
}

memory_t *graphics_tile_memory(machine_t *machine) {
    return machine_find_memory(machine, machine->system->graphics->tile_memory);
}

screen_info_t graphics_screen(const machine_t *machine) {
    screen_info_t screen;
    machine->system->graphics->screen(machine, &screen);
    return screen;
}

int graphics_sprite_colour(const machine_t *machine, const sprite_info_t *sprite) {
    palette_info_t palette;
    machine->system->graphics->palette(machine, &palette);
    int bits = tile_layouts[graphics_screen(machine).sprite_format].bits_per_pixel;
    /* A sprite of one plane has a single colour, and one whose palettes are numbered from the first needs no base. */
    int colour = bits == 1 ? sprite->palette : sprite->palette << bits;
    return palette.first_sprite_colour + colour < palette.count ? palette.first_sprite_colour + colour : colour;
}

void put_tilemap(json_t *object, const tilemap_info_t *map) {
    put_bool(object, "enabled", map->enabled);
    put_int(object, "widthPixels", map->width);
    put_int(object, "heightPixels", map->height);
    put_int(object, "tileWidth", map->tile_width);
    put_int(object, "tileHeight", map->tile_height);
    put_int(object, "hScroll", map->scroll_x);
    put_int(object, "vScroll", map->scroll_y);
    put_int(object, "tilemapAddressBytes", map->map_address);
    put_int(object, "chrAddressBytes", map->tiles_address);
    put_text(object, "format", tile_layouts[map->format].name);
}

json_t *reply_sprite(const machine_t *machine, int index, const sprite_info_t *sprite) {
    return json_pack("{si si si si si si si si sb sb sb si si sb si}", "index", index, "x", sprite->x, "y", sprite->y,
                     "tile", sprite->tile, "nameTable", sprite->name_table, "palette", sprite->palette, "paletteIndex",
                     graphics_sprite_colour(machine, sprite), "priority", sprite->priority, "hFlip", sprite->flip_x,
                     "vFlip", sprite->flip_y, "large", sprite->large, "width", sprite->width, "height", sprite->height,
                     "onScreen", sprite->on_screen, "tileAddress", (int)sprite->tile_address);
}

json_t *reply_derived(const machine_t *machine) {
    const graphics_service_t *graphics = machine->system->graphics;
    return graphics && graphics->derive ? reply_report(machine, graphics->derive) : NULL;
}
