/* Screenshots and contact sheets. */
#include "base/canvas.h"
#include "session/replay.h"
#include "tools/pictures.h"
#include "tools/stepping.h"

#include <math.h>
#include <strings.h>

enum { MOST_CELLS = 64, CAPTION_ZOOM = 2, GAP = 2, CAPTION_HEIGHT = CANVAS_GLYPH_HEIGHT * CAPTION_ZOOM + GAP };
enum { SHEET_COLOUR = 0x202020, CAPTION_COLOUR = 0xFFFFFF };

static bool has_graphics(const system_t *system) { return system->graphics; }

static bool has_video_filter(const system_t *system) { return system->filtered_picture; }

static bool hidden_layers(call_t *call, uint32_t *hidden) {
    const json_t *shown = json_object_get(call->args, "layers");
    const graphics_service_t *graphics = call->machine->system->graphics;
    *hidden = 0;
    if (!shown) return true;
    if (!graphics) return call_unsupported(call, "layers", has_graphics);
    buffer_t names = {0};
    for (int layer = 0; graphics->layers[layer]; layer++) {
        *hidden |= 1u << layer;
        buffer_printf(&names, "%s%s", layer ? ", " : "", graphics->layers[layer]);
    }
    bool known = true;
    for (size_t i = 0; known && i < json_array_size(shown); i++) {
        const char *name = json_string_value(json_array_get(shown, i));
        int layer = graphics_find_layer(graphics, name);
        known = layer >= 0;
        if (known)
            *hidden &= ~(1u << layer);
        else
            failure_set(&call->failure, "invalid_argument", "There is no layer '%.40s'. There are: %s.", name,
                        buffer_text(&names));
    }
    buffer_free(&names);
    return known;
}

/* Returns the frame that the picture shows. */
static uint64_t capture(call_t *call, uint32_t hidden, picture_t *picture) {
    uint64_t frame = call->machine->frame;
    if (arg_bool(call->args, "filtered", false)) {
        replay_picture(call->slot);
        call->machine->system->filtered_picture(call->machine, picture);
    } else if (hidden) {
        replay_picture_without(call->slot, hidden, picture, &frame);
    } else {
        pictures_screen(call->slot, picture);
    }
    return frame;
}

static int sheet_width(const picture_t *cell, int columns) { return columns * (cell->width + GAP) + GAP; }
static int sheet_height(const picture_t *cell, int rows) { return rows * (cell->height + CAPTION_HEIGHT) + GAP; }

static void add_cell(picture_t *sheet, picture_t *cell, int index, int columns, int rows, uint64_t frame) {
    if (!sheet->pixels) {
        picture_resize(sheet, sheet_width(cell, columns), sheet_height(cell, rows));
        canvas_fill(sheet, 0, 0, sheet->width, sheet->height, SHEET_COLOUR);
    }
    /* A game may change its resolution on the way. */
    canvas_scale(cell, (sheet->width - GAP) / columns - GAP, (sheet->height - GAP) / rows - CAPTION_HEIGHT);
    int x = GAP + index % columns * (cell->width + GAP), y = index / columns * (cell->height + CAPTION_HEIGHT);
    canvas_number(sheet, x, y + GAP, frame, CAPTION_ZOOM, CAPTION_COLOUR);
    canvas_paste(sheet, x, y + CAPTION_HEIGHT, cell);
}

static json_t *contact_sheet(call_t *call, uint32_t hidden) {
    int64_t frames = arg_int(call->args, "frames", 0), every = arg_int(call->args, "every", (frames + 15) / 16);
    int64_t count = every >= frames ? frames : frames / every;
    if (count > MOST_CELLS || count * every > MOST_FRAMES_PER_CALL)
        return REFUSE(call, "too_large",
                      "A sheet holds at most %d pictures over %d frames. Change `frames` or `every`.", MOST_CELLS,
                      MOST_FRAMES_PER_CALL);
    picture_t sheet = {0}, cell = {0};
    capture(call, 0, &cell);
    int columns = (int)ceil(sqrt((double)count)), rows = (int)(count + columns - 1) / columns;
    bool usable = pictures_check(call) && pictures_crop(call, &cell) &&
                  pictures_check_size(call, sheet_width(&cell, columns), sheet_height(&cell, rows));
    json_t *shown = json_array();
    stop_reason_t reason = STOP_DONE;
    for (int i = 0; usable && i < count && reason == STOP_DONE; i++) {
        reason = stepping_run(call, &(run_t){every, .frames_before = i * every});
        uint64_t frame = capture(call, hidden, &cell);
        pictures_crop(call, &cell);
        add_cell(&sheet, &cell, i, columns, rows, frame);
        json_array_append_new(shown, json_integer((int64_t)frame));
    }
    picture_free(&cell);
    if (!usable) {
        json_decref(shown);
        return NULL;
    }
    json_t *reply = stepping_reply(call, reason);
    put_json(reply, "frames", shown);
    put_int(reply, "columns", columns);
    return pictures_deliver(call, &sheet, reply);
}

static json_t *take_screenshot(call_t *call) {
    uint32_t hidden;
    if (!hidden_layers(call, &hidden)) return NULL;
    if (arg_bool(call->args, "filtered", false) && !has_video_filter(call->machine->system))
        return call_unsupported(call, "video filter", has_video_filter);
    if (arg_given(call->args, "frames")) return contact_sheet(call, hidden);
    if (arg_given(call->args, "every")) return REFUSE(call, "missing_argument", "`every` needs `frames` too.");
    picture_t picture = {0};
    uint64_t frame = capture(call, hidden, &picture);
    if (!pictures_crop(call, &picture)) {
        picture_free(&picture);
        return NULL;
    }
    json_t *reply = json_pack("{sI}", "frame", (json_int_t)call->machine->frame);
    if (arg_given(call->args, "layers")) put_int(reply, "renderedFrame", (int64_t)frame);
    return pictures_deliver(call, &picture, reply);
}

static const tool_t tools[] = {
    {"take_screenshot", TOOL_CORE | TOOL_SLOW, take_screenshot,
     "Get the last complete frame as a PNG. With `frames` it runs on and returns a contact sheet with frame numbers.",
     PARAMS({"crop", ARG_OBJECT, "A part of the picture",
             .members = PARAMS({"x", .type = ARG_INT}, {"y", .type = ARG_INT}, {"w", ARG_INT, .aliases = "width"},
                               {"h", ARG_INT, .aliases = "height"})},
            PICTURE_PARAMS,
            {"label", ARG_TEXT, .description = "Write screenshots/LABEL_FRAME.png in the results folder"},
            {"layers", ARG_LIST, "Show only these, such as bg1 or obj", .item = ITEM(ARG_TEXT)},
            {"filtered", ARG_BOOL, .description = "N64: as on a television, anti-aliased and 640 wide"},
            {"frames", ARG_INT, "Frames to run for a sheet; if not above `every`, the number of pictures", .least = 1,
             .most = MOST_FRAMES_PER_CALL},
            {"every", ARG_INT, "Frames between the sheet's pictures", .least = 1, .most = MOST_FRAMES_PER_CALL})},
    {0},
};

const tool_family_t screenshot_tools = {"video", tools};
