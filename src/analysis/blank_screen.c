#include "analysis/blank_screen.h"

#include <stdio.h>
#include <string.h>

static void add_reason(blank_screen_t *blank, const char *text) {
    if (blank->reason_count < BLANK_MOST_REASONS)
        snprintf(blank->reasons[blank->reason_count++], sizeof *blank->reasons, "%s", text);
}

typedef struct {
    report_t report;
    blank_screen_t *blank;
} reason_reader_t;

static void read_item(report_t *report, report_item_t item) {
    if (item.kind == REPORT_TEXT && item.name && !strcmp(item.name, "blankReason"))
        add_reason(((reason_reader_t *)report)->blank, item.text);
}

static bool palette_is_one_colour(const machine_t *machine) {
    const graphics_service_t *graphics = machine->system->graphics;
    if (!graphics || !graphics->palette) return false;
    palette_info_t palette = {0};
    graphics->palette(machine, &palette);
    for (int i = 1; i < palette.count; i++)
        if (palette.colours[i].rgb != palette.colours[0].rgb) return false;
    return palette.count > 1;
}

static bool is_empty(const machine_t *machine, const memory_t *memory) {
    if (!memory) return false;
    uint8_t first = machine_peek(machine, memory, 0);
    for (uint32_t i = 1; i < memory->size; i++)
        if (machine_peek(machine, memory, i) != first) return false;
    return true;
}

void blank_screen_examine(machine_t *machine, blank_screen_t *blank) {
    picture_t picture = {0};
    machine->system->picture(machine, &picture);
    size_t count = (size_t)picture.width * picture.height;
    *blank = (blank_screen_t){count && !memcmp(picture.pixels, picture.pixels + 1, (count - 1) * sizeof(uint32_t)),
                              .colour = count ? picture.pixels[0] : 0};
    picture_free(&picture);
    if (!blank->found) return;
    reason_reader_t reader = {{read_item}, blank};
    for (const device_t *device = machine->system->devices; device && device->name; device++)
        if (device->role == DEVICE_VIDEO) device->describe(machine, &reader.report);
    if (palette_is_one_colour(machine)) add_reason(blank, "the whole palette is one colour");
    if (is_empty(machine, machine_memory_with_role(machine, MEMORY_VRAM))) add_reason(blank, "video memory is empty");
    if (!blank->reason_count) add_reason(blank, "the display is on, but all that it is pointed at has one colour");
}
