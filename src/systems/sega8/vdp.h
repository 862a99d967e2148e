/* Sega's video display processors: a TMS9918 with mode 4, colour RAM, line interrupts and counters added (Charles
 * MacDonald, "Sega Master System VDP documentation"). The SG-1000's plain TMS9918A shares the beam and the picture.
 *
 * The beam's position follows from the machine's clock alone. A line is worked out whole when it begins; the flags that
 * it raises wait in `due_flags` and `due_collisions` until the beam reaches their place. */
#pragma once

#include "chips/tms9918/tms9918.h"

enum { VDP_LINE_CYCLES = 228, VDP_WIDTH = 256, VDP_TALLEST = 240, VDP_COLOURS = 32 };
enum { VDP_SPRITES = 64, VDP_SPRITES_PER_LINE = 8, VDP_REGISTER_COUNT = 11 };
enum { VDP_LCD_WIDTH = 160, VDP_LCD_HEIGHT = 144 };
enum { VDP_LAYER_BACKGROUND = 1, VDP_LAYER_SPRITES = 2 };

/* What register 0 adds. */
enum {
    VDP_SHIFT_SPRITES = 0x08,
    VDP_MODE_4 = 0x04,
    VDP_LINE_IRQ = 0x10,
    VDP_MASK_LEFT_COLUMN = 0x20,
    VDP_LOCK_TOP_ROWS = 0x40,
    VDP_LOCK_RIGHT_COLUMNS = 0x80,
};

typedef enum { VDP_TMS9918, VDP_SMS1, VDP_SMS2, VDP_GAME_GEAR } vdp_model_t;

/* Pixels are colour numbers in their low five bits, and each line has the colours that it was drawn with. */
typedef struct {
    uint8_t height;
    uint8_t pixels[VDP_TALLEST * VDP_WIDTH];
    uint32_t colours[VDP_TALLEST * VDP_COLOURS];
} vdp_frame_t;

typedef struct {
    tms9918_t chip;
    uint8_t height;          /* latched for a frame, */
    uint8_t vertical_scroll; /* like this */
    uint8_t line_counter;
    bool line_flag;
    uint8_t h_counter;  /* as last latched */
    uint8_t cram_latch; /* the Game Gear's colours are written a word at a time */
    uint8_t due_flags;
    line_mask_t due_collisions;
    uint64_t irq_cycle; /* when a flag last rose while there was no request */

    /* For the board, which takes them at the next stop point. */
    bool frame_ended, pause_due;

    /* Constants. */
    machine_t *machine;
    vdp_model_t model;
    int line_count;
    const memory_t *cram, *register_memory, *sprite_memory;

    /* Caches. */
    uint64_t next_line_cycle;
    int line;
    bool sprite_rows_stale;
    uint64_t sprite_rows[256]; /* by V counter, a bit for each mode 4 sprite that the next line shows */
    uint32_t colours[VDP_COLOURS];

    uint8_t lines_drawn, shown_frame;
    vdp_frame_t frames[2];
} vdp_t;

static inline bool vdp_in_mode_4(const vdp_t *vdp) {
    return vdp->model != VDP_TMS9918 && (vdp->chip.registers[0] & VDP_MODE_4);
}

/* vdp.c: the ports. Each catches the chip up as far as it needs. */

void vdp_create(vdp_t *vdp, machine_t *machine, vdp_model_t model, bool pal);
void vdp_reset(vdp_t *vdp, bool as_bios_leaves_it);
bool vdp_restored(vdp_t *vdp);
void vdp_memory_changed(vdp_t *vdp);
void vdp_write_control(vdp_t *vdp, uint8_t value);
void vdp_write_data(vdp_t *vdp, uint8_t value);
void vdp_write_register(vdp_t *vdp, unsigned index, uint8_t value);
uint8_t vdp_read_data(vdp_t *vdp);
uint8_t vdp_read_status(vdp_t *vdp);
uint8_t vdp_peek_status(const vdp_t *vdp);
/* The height that the registers select now. */
int vdp_selected_height(const vdp_t *vdp);

static inline bool vdp_irq(const vdp_t *vdp) {
    return tms9918_irq(&vdp->chip) || (vdp->line_flag && (vdp->chip.registers[0] & VDP_LINE_IRQ));
}

/* The Z80 samples /INT as an instruction's last T-state begins, so it misses a request that is newer. */
static inline bool vdp_irq_sampled(const vdp_t *vdp) { return vdp_irq(vdp) && vdp->irq_cycle != vdp->machine->cycle; }

/* vdp_beam.c: time. */

static inline int vdp_line_at(const vdp_t *vdp, uint64_t cycle) {
    return (int)(cycle / VDP_LINE_CYCLES % vdp->line_count);
}
/* Begins the first line, whose picture is the black that a frame starts out with. */
static inline void vdp_power_on(vdp_t *vdp) { vdp->lines_drawn = 1; }
void vdp_begin_lines(vdp_t *vdp);
void vdp_catch_up(vdp_t *vdp);
/* Enough for a write, which cannot see the flags. */
static inline void vdp_catch_up_lines(vdp_t *vdp) {
    if (vdp->machine->cycle >= vdp->next_line_cycle) vdp_begin_lines(vdp);
}
/* After catching up: the cycle before which the chip will not interrupt, end the frame or sample the pause button. */
uint64_t vdp_next_event(const vdp_t *vdp);
uint8_t vdp_v_counter(const vdp_t *vdp);
uint8_t vdp_h_counter(const vdp_t *vdp);

/* vdp_mode4.c: tables, sprites and lines of mode 4. */

typedef struct {
    int count; /* on the line, shown or not */
    struct {
        int x;
        bool zoomed;
        uint32_t planes;
    } sprites[VDP_SPRITES_PER_LINE];
} vdp_line_t;

unsigned vdp_name_table(const vdp_t *vdp);
static inline unsigned vdp_sprite_table(const vdp_t *vdp) {
    return vdp_in_mode_4(vdp) ? (vdp->chip.registers[5] & 0x7E) << 7 : tms9918_sprite_table(&vdp->chip);
}
static inline unsigned vdp_sprite_patterns(const vdp_t *vdp) {
    return vdp_in_mode_4(vdp) ? (vdp->chip.registers[6] & 4) << 11 : tms9918_sprite_patterns(&vdp->chip);
}
void vdp_sprite(const vdp_t *vdp, int index, sprite_info_t *sprite);
void vdp_list_sprite_rows(vdp_t *vdp);
/* `sprites` is the entry of `sprite_rows` for `v_counter`. */
void vdp_fetch_sprites(const vdp_t *vdp, uint64_t sprites, uint8_t v_counter, vdp_line_t *found);
bool vdp_find_collisions(const vdp_line_t *found, line_mask_t collisions);
void vdp_draw_mode_4(const vdp_t *vdp, int line, const vdp_line_t *found, uint8_t pixels[VDP_WIDTH]);
/* What shows at `x` of a line that is being drawn, for a pixel query; `source` stays as it is for the backdrop. */
void vdp_explain_mode_4(const vdp_t *vdp, const vdp_line_t *found, int x, pixel_source_t *source);
/* Colour numbers for the tools; 0 and 16 are transparent. */
unsigned vdp_map_pixel(const vdp_t *vdp, int x, int y);
unsigned vdp_sprite_pixel(const vdp_t *vdp, int index, int x, int y);

/* vdp_picture.c: colours and frames. */

void vdp_refresh_colour(vdp_t *vdp, unsigned index);
void vdp_refresh_colours(vdp_t *vdp);
unsigned vdp_raw_colour(const vdp_t *vdp, unsigned index);
static inline unsigned vdp_backdrop(const vdp_t *vdp) {
    return (vdp_in_mode_4(vdp) ? 16 : 0) | (vdp->chip.registers[7] & 0x0F);
}
/* Where the present line is to be drawn, or NULL if nobody will see it. */
uint8_t *vdp_open_line(vdp_t *vdp);
/* Answers the machine's pixel query if the line that was just drawn has its pixel. `found` is NULL outside mode 4. */
void vdp_explain_line(const vdp_t *vdp, const vdp_line_t *found, const uint8_t *pixels);
void vdp_close_frame(vdp_t *vdp);
void vdp_picture(const vdp_t *vdp, picture_t *picture);
