/* Sprites, tilemaps and colours in figures. */
#include "debug/memory_range.h"
#include "tools/graphics_report.h"

#include <string.h>

enum { MOST_FULL_SPRITE_ROWS = 100 }; /* more of them would outgrow a reply */

static json_t *raw_sprite_table(call_t *call) {
    const memory_t *oam = call_memory(call, NULL, "", "oam");
    if (!oam) return NULL;
    buffer_t bytes = memory_range_peek(call->machine, (memory_range_t){oam, 0, oam->size});
    json_t *reply = json_pack("{ss sI}", "memoryType", oam->name, "length", (json_int_t)oam->size);
    put_hex_bytes(reply, "hex", bytes.bytes, bytes.size, "");
    buffer_free(&bytes);
    return reply;
}

static bool read_span(call_t *call, int total, const char *things, int *first, int *end) {
    *first = (int)arg_int(call->args, "first", 0);
    *end = (int)MIN(*first + arg_int(call->args, "count", total), total);
    return *first < total ||
           FAIL(&call->failure, "out_of_range", "There are %d %s, so `first` is at most %d.", total, things, total - 1);
}

static json_t *get_oam(call_t *call) {
    const graphics_service_t *graphics = call_sprites(call);
    int first, end, on_screen = 0;
    if (!graphics || !read_span(call, graphics->sprite_count, "sprites", &first, &end)) return NULL;
    if (!arg_bool(call->args, "decoded", true)) return raw_sprite_table(call);
    json_t *reply = json_pack("{si si}", "spriteCount", graphics->sprite_count, "screenHeight",
                              graphics_screen(call->machine).height);
    json_t *derived = reply_derived(call->machine);
    json_object_update_missing(reply, json_object_get(derived, "oam"));
    json_decref(derived);
    json_t *list = put_json(reply, "sprites", json_array());
    for (int index = 0; index < graphics->sprite_count; index++) {
        sprite_info_t sprite;
        graphics->sprite(call->machine, index, &sprite);
        on_screen += sprite.on_screen;
        if (index >= first && index < end && (sprite.on_screen || !arg_bool(call->args, "onlyOnScreen", false)))
            json_array_append_new(list, reply_sprite(call->machine, index, &sprite));
    }
    for (size_t i = 0; json_array_size(list) > MOST_FULL_SPRITE_ROWS && i < json_array_size(list); i++)
        json_object_del(json_array_get(list, i), "tileAddress");
    put_int(reply, "onScreenCount", on_screen);
    put_int(reply, "returned", (int64_t)json_array_size(list));
    return reply;
}

static json_t *begin_reply(call_t *call) {
    const processor_t *cpu = call_graphics(call) ? call_processor(call) : NULL;
    return cpu ? json_pack("{ss}", "cpuType", cpu->name) : NULL;
}

static json_t *get_tilemap_info(call_t *call) {
    json_t *reply = begin_reply(call);
    if (!reply) return NULL;
    const graphics_service_t *graphics = call->machine->system->graphics;
    put_int(reply, "bgMode", graphics->mode(call->machine));
    put_text(reply, "memoryType", graphics->tile_memory);
    json_t *layers = put_json(reply, "layers", json_array()), *derived = reply_derived(call->machine);
    for (int layer = 0; layer < graphics->background_count; layer++) {
        tilemap_info_t map;
        bool exists = graphics->tilemap(call->machine, layer, &map);
        json_t *row = json_pack("{si ss sb sb si si}", "layer", layer, "name", graphics->layers[layer], "inMode",
                                exists, "enabled", false, "widthPixels", 0, "heightPixels", 0);
        if (exists) put_tilemap(row, &map);
        json_object_update_missing(row, json_array_get(json_object_get(derived, "layers"), layer));
        json_array_append_new(layers, row);
    }
    json_object_set(reply, "mode7", json_object_get(derived, "mode7"));
    json_decref(derived);
    return reply;
}

static json_t *get_tilemap_size(call_t *call) {
    const graphics_service_t *graphics = call_graphics(call);
    if (!graphics) return NULL;
    int layer = arg_given(call->args, "layer") ? call_layer(call) : 0;
    tilemap_info_t map = {0};
    if (layer < 0 || (layer == graphics->background_count && !call_tilemap(call, layer, &map))) return NULL;
    json_t *reply = begin_reply(call);
    if (!reply) return NULL;
    bool exists = graphics->tilemap(call->machine, layer, &map);
    put_int(reply, "layer", layer);
    put_text(reply, "name", graphics->layers[layer]);
    put_bool(reply, "inMode", exists);
    put_int(reply, "width", exists ? map.width : 0);
    put_int(reply, "height", exists ? map.height : 0);
    return reply;
}

static json_t *colour_row(const palette_info_t *palette, int index) {
    palette_colour_t colour = palette->colours[index];
    uint32_t rounded = (colour.rgb >> 19 & 31) | (colour.rgb >> 11 & 31) << 5 | (colour.rgb >> 3 & 31) << 10;
    json_t *row = json_pack("{si}", "index", index);
    put_format(row, "rgb888", "%06X", colour.rgb);
    put_int(row, "rgb555", strcmp(palette->raw_format, "rgb555") ? rounded : colour.raw);
    put_int(row, "raw", colour.raw);
    return row;
}

static json_t *get_palette_info(call_t *call) {
    const graphics_service_t *graphics = call_graphics(call);
    if (!graphics) return NULL;
    palette_info_t palette;
    graphics->palette(call->machine, &palette);
    int first, end;
    json_t *reply = read_span(call, palette.count, "colours", &first, &end) ? begin_reply(call) : NULL;
    if (!reply) return NULL;
    const memory_t *memory = machine_memory_with_role(call->machine, MEMORY_PALETTE);
    put_text(reply, "paletteMemoryType", memory ? memory->name : NULL);
    put_int(reply, "colorCount", palette.count);
    put_int(reply, "bgColorCount", palette.first_sprite_colour ? palette.first_sprite_colour : palette.count);
    put_int(reply, "spriteColorCount", palette.count - palette.first_sprite_colour);
    put_int(reply, "firstSpriteColor", palette.first_sprite_colour);
    put_int(reply, "colorsPerPalette", palette.colours_per_row);
    put_text(reply, "rawFormat", palette.raw_format);
    put_int(reply, "first", first);
    put_int(reply, "count", end - first);
    bool as_rows = arg_given(call->args, "first") || arg_given(call->args, "count") || arg_given(call->args, "format");
    if (as_rows) put_text(reply, "format", arg_text(call->args, "format", "rgb888"));
    json_t *list = put_json(reply, as_rows ? "colors" : "rgbPalette", json_array());
    for (int i = first; i < end; i++)
        json_array_append_new(list,
                              as_rows ? colour_row(&palette, i) : json_integer(0xFF000000u | palette.colours[i].rgb));
    return reply;
}

static const tool_t tools[] = {
    {"get_oam", TOOL_READ_ONLY, get_oam,
     "List the sprites with position, size, tile, palette, priority, flips and whether they are on the screen. "
     "A list of up to 100 has each one's `tileAddress` too.",
     PARAMS({"decoded", ARG_BOOL, .description = "false gives the table's bytes as hex"},
            {"onlyOnScreen", ARG_BOOL, .description = "Only sprites that overlap the screen"},
            {"first", ARG_INT, .description = "The first sprite's index"},
            {"count", ARG_INT, "Default: to the last", .least = 1})},
    {"get_tilemap_info", TOOL_READ_ONLY, get_tilemap_info,
     "Get the video mode and each background's map address, tile address, tile format, size and scroll.",
     PARAMS(CPU_TYPE_PARAM)},
    {"get_tilemap_size", TOOL_READ_ONLY, get_tilemap_size,
     "Get the size of a background's whole map in pixels: 0 if the present mode lacks it.",
     PARAMS({"layer", ARG_TEXT, .description = "0 or bg1 (default), 1 or bg2 ..."}, CPU_TYPE_PARAM)},
    {"get_palette_info", TOOL_READ_ONLY, get_palette_info,
     "Get the palette's layout and its colours as 0xAARRGGBB. With first, count or format they come as rows of index, "
     "rgb888, rgb555 and the hardware's raw value.",
     PARAMS({"first", ARG_INT, .description = "The first colour's index"},
            {"count", ARG_INT, "Default: to the last", .least = 1},
            {"format", ARG_TEXT, "Either gives rows", .choices = "rgb888 rgb555"}, CPU_TYPE_PARAM)},
    {0},
};

const tool_family_t graphics_tools = {"video", tools};
