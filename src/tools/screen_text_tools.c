/* Reading the screen as text: a computer's through its own service, a console's from a tilemap. */
#include "debug/graphics_views.h"
#include "tools/byte_arguments.h"
#include "tools/screen_text.h"

#include <string.h>
#include <strings.h>

static json_t *read_computer(call_t *call) {
    const char *const *modes = call->machine->system->screen_text->modes;
    const char *wanted = arg_text(call->args, "mode", modes[0]);
    if (arg_given(call->args, "layer") || arg_given(call->args, "table"))
        return REFUSE(call, "invalid_argument", "`layer` and `table` are for consoles. Leave them out.");
    buffer_t names = {0};
    int mode = 0;
    for (; modes[mode] && strcasecmp(modes[mode], wanted) != 0; mode++)
        buffer_printf(&names, "%s%s", mode ? ", " : "", modes[mode]);
    json_t *reply = modes[mode] ? json_object() : NULL;
    if (reply)
        put_screen_rows(reply, call->machine, mode, arg_text(call->args, "controls", "space"));
    else
        failure_set(&call->failure, "invalid_argument", "%s has no text mode '%.40s'. Choose one of: %s.",
                    call->machine->system->name, wanted, buffer_text(&names));
    buffer_free(&names);
    return reply;
}

/* A table may name a whole entry; otherwise its low byte, which is where tile numbers start, is the code. */
static void append_tile(call_t *call, const text_table_t *table, const uint8_t *entry, size_t size, buffer_t *text) {
    size_t start = text->size;
    for (size_t length = size; table && length; length--) {
        buffer_t codes = {0};
        failure_t unknown;
        text_table_decode(table, entry, length, false, text);
        const char *decoded = buffer_text(text) + start;
        bool named = !strstr(decoded, "<$") && !strchr(decoded, '\n');
        /* Two codes that each have an entry are not one. */
        if (named && length > 1) {
            buffer_t first = {0};
            text_table_decode(table, entry, 1, false, &first);
            named = strncmp(decoded, buffer_text(&first), first.size) != 0 &&
                    text_table_encode(table, decoded, &codes, &unknown);
            buffer_free(&first);
        }
        buffer_free(&codes);
        if (named) return;
        buffer_truncate(text, start);
    }
    if (!table && entry[0] >= ' ' && entry[0] <= '~')
        buffer_add(text, entry, 1);
    else if (arg_is(call->args, "controls", "escape"))
        buffer_printf(text, "\\x%02X", entry[0]);
    else
        buffer_add_text(text, arg_is(call->args, "controls", "question") ? "?" : " ");
}

static json_t *read_tilemap(call_t *call, int layer, const tilemap_info_t *map, const text_table_t *table) {
    const graphics_service_t *graphics = call->machine->system->graphics;
    const memory_t *memory = machine_find_memory(call->machine, graphics->tile_memory);
    screen_info_t screen;
    graphics->screen(call->machine, &screen);
    json_t *reply = json_pack("{ss}", "layer", graphics->layers[layer]), *rows = put_json(reply, "rows", json_array());
    buffer_t text = {0};
    for (int y = map->tile_height / 2; y < screen.height; y += map->tile_height) {
        if (text.size) buffer_add_text(&text, "\n");
        size_t start = text.size;
        for (int x = map->tile_width / 2; x < screen.width; x += map->tile_width) {
            graphics_point_t point = tilemap_point(call->machine, layer, map, (graphics_point_t){x, y});
            uint32_t address = tilemap_entry_address(map, point.x / map->tile_width, point.y / map->tile_height);
            uint8_t entry[2];
            for (uint32_t i = 0; i < sizeof entry; i++)
                entry[i] = machine_peek(call->machine, memory, (address + i) % memory->size);
            append_tile(call, table, entry, MIN((size_t)map->entry_size, sizeof entry), &text);
        }
        json_array_append_new(rows, reply_string(buffer_text(&text) + start));
    }
    put_text(reply, "text", buffer_text(&text));
    buffer_free(&text);
    return reply;
}

static json_t *read_console(call_t *call) {
    const graphics_service_t *graphics = call->machine->system->graphics;
    if (arg_given(call->args, "mode") && !arg_is(call->args, "mode", "auto"))
        return REFUSE(call, "invalid_argument", "`mode` is for computers. On a console, choose a `layer`.");
    const char *name = arg_text(call->args, "layer", "bg1");
    int layer = graphics_find_layer(graphics, name);
    tilemap_info_t map;
    if (layer < 0 || layer >= graphics->background_count || !graphics->tilemap(call->machine, layer, &map))
        return REFUSE(call, "invalid_argument",
                      "The present video mode has no background '%.40s'. get_ppu_state shows which there are.", name);
    text_table_t *table;
    if (!bytes_table(call, &table)) return NULL;
    json_t *reply = read_tilemap(call, layer, &map, table);
    text_table_free(table);
    return reply;
}

static bool has_text(const system_t *system) {
    return system->screen_text || (system->graphics && system->graphics->background_count);
}

static json_t *read_screen_text(call_t *call) {
    if (!has_text(call->machine->system)) return call_unsupported(call, "text screen or tilemap", has_text);
    return call->machine->system->screen_text ? read_computer(call) : read_console(call);
}

static const tool_t tools[] = {
    {"read_screen_text", TOOL_READ_ONLY, read_screen_text,
     "Read the screen as `rows` and `text`. On a computer, bitmap modes are matched against the font. On a console it "
     "reads a background's tile numbers, as ASCII or through a table.",
     PARAMS({"mode", ARG_TEXT, .description = "Default auto; on the Spectrum also 32x24, 51x24 and 64x24"},
            {"controls", ARG_TEXT, "How a cell that is no character shows: space (default), ? or \\xNN",
             .choices = "space question escape"},
            {"layer", ARG_TEXT, .description = "On a console: default bg1"}, TABLE_PARAM)},
    {0},
};

const tool_family_t screen_text_tools = {"computer", tools};
