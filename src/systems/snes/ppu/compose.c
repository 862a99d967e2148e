/* Mosaic, windows, the main and sub screens and colour math: layers in, colours out. Every loop covers whole groups
 * of eight pixels; only the span itself is stored. */
#include "systems/snes/ppu/explain.h"

enum { RED = 0x001F, GREEN = 0x03E0, BLUE = 0x7C00, LOWEST_BITS = 0x0421, COLOR_BITS = 0x7FFF };
enum { WINDOW_INVERTED = 1, WINDOW_ENABLED = 2 };
enum { LOGIC_OR, LOGIC_AND, LOGIC_XOR, LOGIC_XNOR };
/* A clip or prevent mode is a set of these. */
enum { APPLIES_OUTSIDE = 1, APPLIES_INSIDE = 2, APPLIES_ALWAYS = 3 };

typedef struct {
    _Alignas(16) int16_t at[SNES_PPU_WIDTH];
} line_t;

/* Masks are -1 for yes and 0 for no. */
ALWAYS_INLINE int16_t mask_of(bool condition) { return condition ? -1 : 0; }

ALWAYS_INLINE pixels8_t choose(pixels8_t mask, pixels8_t yes, pixels8_t no) { return (yes & mask) | (no & ~mask); }

/* Compilers turn these lane loops into one instruction. */
ALWAYS_INLINE pixels8_t larger(pixels8_t a, pixels8_t b) {
    pixels8_t result;
    for (int i = 0; i < 8; i++) result[i] = MAX(a[i], b[i]);
    return result;
}

ALWAYS_INLINE pixels8_t smaller(pixels8_t a, pixels8_t b) {
    pixels8_t result;
    for (int i = 0; i < 8; i++) result[i] = MIN(a[i], b[i]);
    return result;
}

static bool uses_windows(const snes_ppu_t *ppu, int user) {
    return ppu->window_select[user] & (WINDOW_ENABLED | WINDOW_ENABLED << 2);
}

/* Whether a place that is in or out of each window is in the area that they make together. */
static bool in_window_area(const snes_ppu_t *ppu, int user, bool in_first, bool in_second) {
    unsigned first = ppu->window_select[user], second = first >> 2;
    in_first ^= first & WINDOW_INVERTED;
    in_second ^= second & WINDOW_INVERTED;
    if (!(second & WINDOW_ENABLED)) return (first & WINDOW_ENABLED) && in_first;
    if (!(first & WINDOW_ENABLED)) return in_second;
    switch (ppu->window_logic[user]) {
    case LOGIC_OR: return in_first || in_second;
    case LOGIC_AND: return in_first && in_second;
    case LOGIC_XOR: return in_first != in_second;
    default: return in_first == in_second;
    }
}

static void find_window_area(const snes_ppu_t *ppu, int user, span_t span, line_t *area) {
    pixels8_t outcomes[2][2], left[2], right[2];
    for (int i = 0; i < 2; i++) {
        left[i] = pixels8_of(ppu->window[i].left - 1);
        right[i] = pixels8_of(ppu->window[i].right + 1);
        for (int j = 0; j < 2; j++) outcomes[i][j] = pixels8_of(mask_of(in_window_area(ppu, user, i, j)));
    }
    pixels8_t places = (pixels8_t){0, 1, 2, 3, 4, 5, 6, 7} + (int16_t)span.from;
    for (int x = span.from; x < span.to; x += 8, places += 8) {
        pixels8_t first = (places > left[0]) & (right[0] > places), second = (places > left[1]) & (right[1] > places);
        pixels8_store(area->at + x, choose(first, choose(second, outcomes[1][1], outcomes[1][0]),
                                           choose(second, outcomes[0][1], outcomes[0][0])));
    }
}

static void fill(line_t *line, span_t span, int16_t value) {
    for (int x = span.from; x < span.to; x += 8) pixels8_store(line->at + x, pixels8_of(value));
}

/* `hidden` may be NULL. */
static void merge(line_t *screen, span_t span, const int16_t *layer, const line_t *hidden) {
    int16_t *front = screen->at;
    if (!hidden) {
#pragma GCC unroll 4
        for (int x = span.from; x < span.to; x += 8)
            pixels8_store(front + x, larger(pixels8_load(front + x), pixels8_load(layer + x)));
        return;
    }
    for (int x = span.from; x < span.to; x += 8)
        pixels8_store(front + x,
                      larger(pixels8_load(front + x), pixels8_load(layer + x) & ~pixels8_load(hidden->at + x)));
}

/* Each block repeats its first pixel. */
static void apply_mosaic(int16_t *pixels, span_t span, int block_width) {
    for (int block = span.from; block < span.to; block += block_width)
        for (int x = block + 1; x < MIN(block + block_width, span.to); x++) pixels[x] = pixels[block];
}

/* Draws a background and returns its pixels for the main screen; `*for_sub` differs from them in modes 5 and 6. */
static const int16_t *draw_layer(const snes_ppu_t *ppu, int layer, span_t span, layer_line_t *storage, line_t halves[2],
                                 const int16_t **for_sub) {
    int16_t *pixels = layer_line_start(storage);
    bool mosaic = has_mosaic(ppu, layer);
    int block_width = MAX(ppu->mosaic_size, 1);
    if (mosaic) span.from -= span.from % block_width;
    if (ppu->bg_mode == 7)
        snes_draw_mode7(ppu, layer, span, pixels);
    else
        snes_draw_background(ppu, layer, span, pixels);
    bool hires = has_hires_tiles(ppu);
    if (hires) {
        for (int x = span.from; x < span.to; x++) {
            halves[0].at[x] = pixels[2 * x];
            halves[1].at[x] = pixels[2 * x + 1];
        }
        pixels = halves[0].at;
    }
    if (mosaic) apply_mosaic(pixels, span, block_width);
    *for_sub = pixels;
    return hires && !mosaic ? halves[1].at : pixels;
}

static const int16_t *sprite_layer(const snes_ppu_t *ppu, span_t span, line_t *storage) {
    const int16_t *pixels = ppu->sprite_line + SNES_PPU_LINE_MARGIN;
    if (layer_math(ppu, SNES_LAYER_OBJ)) return pixels;
    for (int x = span.from; x < span.to; x += 8) pixels8_store(storage->at + x, pixels8_load(pixels + x) & ~PIXEL_MATH);
    return storage->at;
}

static void draw_screens(const snes_ppu_t *ppu, span_t span, unsigned on_main, unsigned on_sub, line_t *main_screen,
                         line_t *sub_screen) {
    layer_line_t storage;
    line_t halves[2], area;
    for (int layer = 0; layer <= SNES_LAYER_OBJ; layer++) {
        unsigned bit = 1u << layer;
        if (!((on_main | on_sub) & bit)) continue;
        if (layer == SNES_LAYER_OBJ ? !ppu->line_has_sprites : !background_planes(ppu, layer)) continue;
        const int16_t *for_main, *for_sub;
        if (layer == SNES_LAYER_OBJ)
            for_main = for_sub = sprite_layer(ppu, span, halves);
        else
            for_main = draw_layer(ppu, layer, span, &storage, halves, &for_sub);
        bool masks_main = (on_main & ppu->window_mask_main & bit) && uses_windows(ppu, layer);
        bool masks_sub = (on_sub & ppu->window_mask_sub & bit) && uses_windows(ppu, layer);
        if (masks_main || masks_sub) find_window_area(ppu, layer, span, &area);
        if (on_main & bit) merge(main_screen, span, for_main, masks_main ? &area : NULL);
        if (on_sub & bit) merge(sub_screen, span, for_sub, masks_sub ? &area : NULL);
    }
}

/* Afterwards every pixel of `screen` has its PIXEL_MATH bit, direct-colour ones too. */
static void look_up_colors(const snes_ppu_t *ppu, span_t span, line_t *screen, line_t *colors) {
    const uint8_t *cgram = ppu->cgram->bytes;
    for (int x = span.from; x < span.to; x += 8) {
        pixels8_t found;
        for (int i = 0; i < 8; i++) found[i] = (int16_t)word_at(cgram, screen->at[x + i] & PIXEL_COLOR);
        pixels8_store(colors->at + x, found & COLOR_BITS);
    }
    if (!has_direct_color(ppu, SNES_LAYER_BG1)) return;
    int16_t low = background_depth(ppu, SNES_LAYER_BG1, false), high = background_depth(ppu, SNES_LAYER_BG1, true);
    for (int x = span.from; x < span.to; x++) {
        int16_t pixel = screen->at[x], depth = pixel >> PIXEL_DEPTH_SHIFT << PIXEL_DEPTH_SHIFT;
        if (depth != low && depth != high) continue;
        colors->at[x] = (int16_t)direct_color(pixel & PIXEL_COLOR, pixel >> PIXEL_PALETTE_SHIFT & 7);
        screen->at[x] = depth | layer_math(ppu, SNES_LAYER_BG1);
    }
}

/* Each channel saturates by itself. */
ALWAYS_INLINE pixels8_t blend(pixels8_t a, pixels8_t b, bool subtract, pixels8_t halve) {
    pixels8_t room = subtract ? a : ~a;
    pixels8_t change = smaller(b & RED, room & RED) | smaller(b & GREEN, room & GREEN) | smaller(b & BLUE, room & BLUE);
    if (subtract) return choose(halve, ((a - change) & ~LOWEST_BITS) >> 1, a - change);
    return choose(halve, (a & b) + (((a ^ b) & ~LOWEST_BITS) >> 1), a + change);
}

/* What the colour window and the main screen decide for eight pixels. */
typedef struct {
    pixels8_t black, math, halve, with_sub;
} math_choice_t;

typedef struct {
    line_t main_screen, sub_screen, main_colors, sub_colors, color_window;
} screens_t;

typedef struct {
    pixels8_t black[2], prevented[2]; /* outside and inside the colour window */
    pixels8_t halve, add_sub, fixed;
    bool subtract;
} math_rules_t;

ALWAYS_INLINE math_choice_t choose_math(const math_rules_t *rules, const screens_t *screens, int x) {
    pixels8_t inside = pixels8_load(screens->color_window.at + x);
    /* Where the sub screen is empty the fixed colour stands in, and is not halved. */
    pixels8_t sub_empty = rules->add_sub & (pixels8_load(screens->sub_screen.at + x) == 0);
    math_choice_t choice;
    choice.black = choose(inside, rules->black[1], rules->black[0]);
    choice.math = ((pixels8_load(screens->main_screen.at + x) & PIXEL_MATH) == PIXEL_MATH) &
                  ~choose(inside, rules->prevented[1], rules->prevented[0]);
    choice.halve = rules->halve & ~(choice.black | sub_empty);
    choice.with_sub = rules->add_sub & ~sub_empty;
    return choice;
}

ALWAYS_INLINE pixels8_t apply_math(const math_rules_t *rules, math_choice_t choice, pixels8_t color, pixels8_t other) {
    color &= ~choice.black;
    return choose(choice.math,
                  blend(color, choose(choice.with_sub, other, rules->fixed), rules->subtract, choice.halve), color);
}

static math_rules_t math_rules(const snes_ppu_t *ppu) {
    math_rules_t rules = {.halve = pixels8_of(mask_of(ppu->color_math_halve_result)),
                          .add_sub = pixels8_of(mask_of(ppu->color_math_add_subscreen)),
                          .fixed = pixels8_of((int16_t)ppu->fixed_color),
                          .subtract = ppu->color_math_subtract_mode};
    for (int inside = 0; inside < 2; inside++) {
        unsigned here = inside ? APPLIES_INSIDE : APPLIES_OUTSIDE;
        rules.black[inside] = pixels8_of(mask_of(ppu->color_math_clip_mode & here));
        rules.prevented[inside] = pixels8_of(mask_of(ppu->color_math_prevent_mode & here));
    }
    return rules;
}

static void blend_main_screen(const snes_ppu_t *ppu, span_t span, const screens_t *screens, line_t *colors) {
    math_rules_t rules = math_rules(ppu);
    for (int x = span.from; x < span.to; x += 8)
        pixels8_store(colors->at + x,
                      apply_math(&rules, choose_math(&rules, screens, x), pixels8_load(screens->main_colors.at + x),
                                 pixels8_load(screens->sub_colors.at + x)));
}

/* In hi-res a sub screen pixel is treated as the main screen pixel before it was, with the roles swapped (Anomie,
 * "Color Math"). The first has none before it; as a guess, it follows the one after it. */
static void blend_sub_screen(const snes_ppu_t *ppu, span_t span, const screens_t *screens, line_t *colors) {
    math_rules_t rules = math_rules(ppu);
    int first = span.from, last = span.to - 8;
    pixels8_store(colors->at + first,
                  apply_math(&rules, choose_math(&rules, screens, first), pixels8_load(screens->sub_colors.at + first),
                             pixels8_load(screens->main_colors.at + first)));
    for (int next = first + 1; next < span.to && last > first; next += 8) {
        int x = MIN(next, last);
        pixels8_store(colors->at + x,
                      apply_math(&rules, choose_math(&rules, screens, x - 1), pixels8_load(screens->sub_colors.at + x),
                                 pixels8_load(screens->main_colors.at + x - 1)));
    }
}

/* Whole groups of eight around the span and the pixel before it, and at least two of them. */
static span_t widened(span_t span) {
    int from = MIN(MAX(span.from - 1, 0) & ~7, SNES_PPU_WIDTH - 16);
    return (span_t){span.line, from, MAX((span.to + 7) & ~7, from + 16)};
}

static NEVER_INLINE void explain(const snes_ppu_t *ppu, const screens_t *screens, bool hires, bool has_sub_screen) {
    int x = snes_asked_point(ppu->machine->pixel_query).x;
    bool inside[2];
    for (int i = 0; i < 2; i++) inside[i] = x >= ppu->window[i].left && x <= ppu->window[i].right;
    unsigned here = in_window_area(ppu, SNES_WINDOW_COLOR, inside[0], inside[1]) ? APPLIES_INSIDE : APPLIES_OUTSIDE;
    snes_explain_pixel(
        ppu, (snes_pixel_mix_t){screens->main_screen.at[x], has_sub_screen ? screens->sub_screen.at[x] : 0, hires,
                                ppu->color_math_clip_mode & here, !(ppu->color_math_prevent_mode & here)});
}

void snes_draw_span(snes_ppu_t *ppu, span_t span) {
    snes_field_t *field = &ppu->fields[ppu->drawing_field];
    if (ppu->forced_blank) {
        snes_field_store_black(field, span);
        if (snes_span_is_asked(ppu, span)) snes_explain_pixel(ppu, (snes_pixel_mix_t){.black = true});
        return;
    }
    span_t groups = widened(span);
    bool hires = ppu->hi_res_mode || has_hires_tiles(ppu);
    bool math = ppu->color_math_enabled && ppu->color_math_prevent_mode != APPLIES_ALWAYS;
    unsigned shown = ~ppu->machine->hidden_layers;
    unsigned on_sub = hires || (math && ppu->color_math_add_subscreen) ? ppu->sub_screen_layers & shown : 0;
    bool adds_nothing =
        !on_sub && !ppu->fixed_color && (ppu->color_math_add_subscreen || !ppu->color_math_halve_result);
    bool blends = ppu->color_math_clip_mode || (math && !adds_nothing);

    screens_t screens;
    fill(&screens.main_screen, groups, layer_math(ppu, SNES_LAYER_BACKDROP));
    if (hires || blends) fill(&screens.sub_screen, groups, 0);
    draw_screens(ppu, groups, ppu->main_screen_layers & shown, on_sub, &screens.main_screen, &screens.sub_screen);
    if (snes_span_is_asked(ppu, span)) explain(ppu, &screens, hires, hires || blends);
    look_up_colors(ppu, groups, &screens.main_screen, &screens.main_colors);
    if (hires || (blends && on_sub))
        look_up_colors(ppu, groups, &screens.sub_screen, &screens.sub_colors);
    else if (blends)
        fill(&screens.sub_colors, groups, 0);
    if (!blends) {
        snes_field_store(field, span, screens.main_colors.at, hires ? screens.sub_colors.at : NULL,
                         ppu->screen_brightness);
        return;
    }

    line_t colors, left_halves;
    if (uses_windows(ppu, SNES_WINDOW_COLOR))
        find_window_area(ppu, SNES_WINDOW_COLOR, groups, &screens.color_window);
    else
        fill(&screens.color_window, groups, 0);
    blend_main_screen(ppu, groups, &screens, &colors);
    if (hires) blend_sub_screen(ppu, groups, &screens, &left_halves);
    snes_field_store(field, span, colors.at, hires ? left_halves.at : NULL, ppu->screen_brightness);
}
