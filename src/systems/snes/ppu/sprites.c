/* The limits and their order follow the "Sprites" chapter of Anomie's register document. */
#include "systems/snes/ppu/sprites.h"

#include "machine/probe.h"
#include "systems/snes/events.h"
#include "systems/snes/ppu/explain.h"

enum { MOST_SPRITES = 32, MOST_TILES = 34, ROWS = 256, OAM_HIGH_TABLE = 512, DOTS_PER_SPRITE = 2 };

/* The sprites of one row, front one first. */
typedef struct {
    int count;
    uint8_t indexes[MOST_SPRITES + 1]; /* one more than fit, to show range-over */
} sprite_list_t;

ALWAYS_INLINE snes_sprite_t decode(const snes_ppu_t *ppu, unsigned index) {
    static const uint8_t widths[8][2] = {{8, 16}, {8, 32}, {8, 64}, {16, 32}, {16, 64}, {32, 64}, {16, 32}, {16, 32}};
    static const uint8_t heights[8][2] = {{8, 16}, {8, 32}, {8, 64}, {16, 32}, {16, 64}, {32, 64}, {32, 64}, {32, 32}};
    const uint8_t *entry = ppu->oam->bytes + index * 4;
    unsigned high = ppu->oam->bytes[OAM_HIGH_TABLE + index / 4] >> index % 4 * 2, large = high >> 1 & 1;
    return (snes_sprite_t){.x = entry[0] - (int)(high & 1) * 256,
                           .y = entry[1],
                           .width = widths[ppu->oam_mode][large],
                           .height = heights[ppu->oam_mode][large],
                           .tile = entry[2],
                           .name_table = entry[3] & 1,
                           .palette = entry[3] >> 1 & 7,
                           .priority = entry[3] >> 4 & 3,
                           .flip_x = entry[3] & 0x40,
                           .flip_y = entry[3] & 0x80,
                           .large = large};
}

snes_sprite_t snes_sprite_decode(const snes_ppu_t *ppu, unsigned index) { return decode(ppu, index); }

int snes_sprite_rows(const snes_ppu_t *ppu, const snes_sprite_t *sprite) {
    if (!ppu->obj_interlace) return sprite->height;
    return sprite->width == 16 ? 8 : sprite->height / 2; /* 16x32 sprites lose their lower half */
}

/* Columns and rows each wrap within the table of 16x16 tiles. */
unsigned snes_sprite_tile_address(const snes_ppu_t *ppu, const snes_sprite_t *sprite, unsigned column, unsigned row) {
    unsigned table = (ppu->oam_base_address + sprite->name_table * ppu->oam_address_offset) & 0x7000;
    unsigned tile = ((sprite->tile + row * 16) & 0xF0) | ((sprite->tile + column) & 0x0F);
    return table + tile * 16;
}

ALWAYS_INLINE pixels8_t shown_pixels(const snes_ppu_t *ppu, const snes_sprite_t *sprite, unsigned column, unsigned y) {
    if (sprite->flip_y) y ^= sprite->width - 1; /* so a tall sprite flips as two squares */
    if (sprite->flip_x) column ^= sprite->width / 8 - 1;
    return tile_row(ppu->vram->bytes, snes_sprite_tile_address(ppu, sprite, column, y / 8) + y % 8, 4, sprite->flip_x);
}

pixels8_t snes_sprite_pixels(const snes_ppu_t *ppu, const snes_sprite_t *sprite, unsigned column, unsigned y) {
    return shown_pixels(ppu, sprite, column, y);
}

/* The tiles that cost time: those on the screen. A sprite at X = -256 costs as if it were at 0. */
ALWAYS_INLINE int first_fetched_column(const snes_sprite_t *sprite) {
    return sprite->x < 0 && sprite->x != -256 ? -sprite->x / 8 : 0;
}

ALWAYS_INLINE int fetched_tiles(const snes_sprite_t *sprite) {
    int end = MIN(sprite->width, SNES_PPU_WIDTH + 7 - sprite->x) / 8;
    return MAX(end - first_fetched_column(sprite), 0);
}

/* Notes where each sprite starts and ends, then sums down the rows: the cost does not grow with sprite sizes. */
static void index_rows(const snes_ppu_t *ppu, snes_sprite_rows_t *rows) {
    int16_t sprite_changes[ROWS] = {0}, tile_changes[ROWS] = {0};
    uint64_t present[2] = {0};
    int sprites = 0, tiles = 0;
    memset(rows->on_row, 0, sizeof rows->on_row);
    for (unsigned index = 0; index < SNES_PPU_SPRITES; index++) {
        snes_sprite_t sprite = decode(ppu, index);
        int cost = fetched_tiles(&sprite), end = sprite.y + snes_sprite_rows(ppu, &sprite);
        uint64_t bit = 1ull << index % 64;
        if (!cost) continue;
        if (end >= ROWS) { /* it comes back in at the top */
            end -= ROWS;
            present[index / 64] ^= bit;
            sprites++;
            tiles += cost;
        }
        rows->on_row[sprite.y][index / 64] ^= bit;
        rows->on_row[end][index / 64] ^= bit;
        sprite_changes[sprite.y]++;
        sprite_changes[end]--;
        tile_changes[sprite.y] += cost;
        tile_changes[end] -= cost;
    }
    int first_crowded = ROWS;
    for (int row = 0; row < SNES_OVERSCAN_VBLANK_LINE; row++) {
        rows->on_row[row][0] = present[0] ^= rows->on_row[row][0];
        rows->on_row[row][1] = present[1] ^= rows->on_row[row][1];
        sprites += sprite_changes[row];
        tiles += tile_changes[row];
        rows->crowded[row] = sprites > MOST_SPRITES || tiles > MOST_TILES;
        if (rows->crowded[row]) first_crowded = MIN(first_crowded, row);
    }
    rows->first_crowded = first_crowded;
    rows->valid = true;
}

static const snes_sprite_rows_t *indexed_rows(snes_ppu_t *ppu) {
    if (!ppu->sprite_rows.valid) index_rows(ppu, &ppu->sprite_rows);
    return &ppu->sprite_rows;
}

/* For callers that may change nothing, not even a cache. */
static const snes_sprite_rows_t *indexed_rows_or(const snes_ppu_t *ppu, snes_sprite_rows_t *spare) {
    if (ppu->sprite_rows.valid) return &ppu->sprite_rows;
    index_rows(ppu, spare);
    return spare;
}

/* With priority rotation the OAM address picks it; at the last byte of an entry the row is added too. */
static unsigned first_sprite(const snes_ppu_t *ppu, int row) {
    if (!ppu->enable_oam_priority) return 0;
    return (ppu->internal_oam_address / 4 + (ppu->internal_oam_address % 4 == 3 ? row : 0)) % SNES_PPU_SPRITES;
}

static void list_sprites(const snes_ppu_t *ppu, const snes_sprite_rows_t *rows, int row, sprite_list_t *list) {
    unsigned first = first_sprite(ppu, row), half = first / 64;
    uint64_t from_first = UINT64_MAX << first % 64;
    const uint64_t *present = rows->on_row[row];
    const uint64_t parts[3] = {present[half] & from_first, present[!half], present[half] & ~from_first};
    list->count = 0;
    for (unsigned part = 0; part < 3; part++)
        for (uint64_t bits = parts[part]; bits && list->count <= MOST_SPRITES; bits &= bits - 1)
            list->indexes[list->count++] = (half + part) % 2 * 64 + __builtin_ctzll(bits);
}

static void check_crowded_row(snes_ppu_t *ppu, int row) {
    const uint64_t *present = ppu->sprite_rows.on_row[row];
    sprite_list_t list;
    int tiles = 0;
    list_sprites(ppu, &ppu->sprite_rows, row, &list);
    for (int i = 0; i < MIN(list.count, MOST_SPRITES); i++) {
        snes_sprite_t sprite = decode(ppu, list.indexes[i]);
        tiles += fetched_tiles(&sprite);
    }
    ppu->range_over |= list.count > MOST_SPRITES;
    ppu->time_over |= tiles > MOST_TILES;
    if (!probe_wants_event(ppu->machine, SNES_EVENT_PPU_SPRITE_LIMIT)) return;
    int sprites = __builtin_popcountll(present[0]) + __builtin_popcountll(present[1]);
    if (sprites > MOST_SPRITES)
        probe_event(ppu->machine, SNES_EVENT_PPU_SPRITE_LIMIT, row + 1, 0x213E, sprites,
                    "range over: %d sprites on a line that shows %d; sprite %d is the first one dropped", sprites,
                    MOST_SPRITES, list.indexes[MOST_SPRITES]);
    if (tiles > MOST_TILES)
        probe_event(ppu->machine, SNES_EVENT_PPU_SPRITE_LIMIT, row + 1, 0x213E, tiles,
                    "time over: %d sprite tiles on a line that shows %d", tiles, MOST_TILES);
}

void snes_sprites_check_limits(snes_ppu_t *ppu, int first, int last) {
    const snes_sprite_rows_t *rows = indexed_rows(ppu);
    bool logged = probe_wants_event(ppu->machine, SNES_EVENT_PPU_SPRITE_LIMIT);
    for (int row = MAX(first - 1, rows->first_crowded); row < last; row++) {
        if (ppu->range_over && ppu->time_over && !logged) return;
        /* Two rows with the same sprites give the same flags, unless the first sprite moves with the row. */
        bool repeats = row >= first && !memcmp(rows->on_row[row], rows->on_row[row - 1], sizeof rows->on_row[row]);
        if (rows->crowded[row] && (!repeats || logged || ppu->enable_oam_priority)) check_crowded_row(ppu, row);
    }
}

/* Tiles are fetched from the back sprite to the front one, so time-over drops the front ones. */
void snes_sprites_draw_line(snes_ppu_t *ppu, int line) {
    int16_t *pixels = ppu->sprite_line + SNES_PPU_LINE_MARGIN;
    int row = line - 1, tiles_left = MOST_TILES;
    sprite_list_t list;
    list_sprites(ppu, indexed_rows(ppu), row, &list);
    ppu->line_has_sprites = list.count > 0;
    if (!list.count) return;
    memset(ppu->sprite_line, 0, sizeof ppu->sprite_line);
    for (int i = MIN(list.count, MOST_SPRITES) - 1; i >= 0; i--) {
        snes_sprite_t sprite = decode(ppu, list.indexes[i]);
        int first = first_fetched_column(&sprite), tiles = MIN(fetched_tiles(&sprite), tiles_left);
        tiles_left -= tiles;
        if (sprite.x == -256) continue;
        unsigned y = (uint8_t)(row - sprite.y);
        if (ppu->obj_interlace) y = y * 2 + ppu->beam->field;
        if (UNLIKELY(ppu->machine->pixel_query)) snes_explain_sprite(ppu, line, list.indexes[i], y, first + tiles);
        pixels8_t attributes = pixels8_of(sprite_depth(sprite.priority) | (sprite.palette >= 4 ? PIXEL_MATH : 0) |
                                          (FIRST_SPRITE_COLOR + sprite.palette * 16));
        for (int column = first; column < first + tiles; column++) {
            int16_t *at = pixels + sprite.x + column * 8;
            pixels8_t colors = shown_pixels(ppu, &sprite, column, y), clear = colors == 0;
            pixels8_store(at, (pixels8_load(at) & clear) | ((colors | attributes) & ~clear));
        }
    }
}

static int beam_row(const snes_ppu_t *ppu) { return MIN(ppu->beam->line, SNES_OVERSCAN_VBLANK_LINE - 1); }

bool snes_sprites_range_over_now(const snes_ppu_t *ppu) {
    snes_sprite_rows_t spare;
    sprite_list_t list;
    int row = beam_row(ppu);
    if (ppu->beam->line + 1 >= (ppu->overscan_mode ? SNES_OVERSCAN_VBLANK_LINE : SNES_VBLANK_LINE)) return false;
    list_sprites(ppu, indexed_rows_or(ppu, &spare), row, &list);
    if (list.count <= MOST_SPRITES) return false;
    unsigned searched = (list.indexes[MOST_SPRITES] - first_sprite(ppu, row)) % SNES_PPU_SPRITES;
    return snes_beam_dot(ppu->beam, ppu->machine->cycle) >= searched * DOTS_PER_SPRITE;
}

/* In h-blank this is a guess: the sprite whose tiles are fetched first, or else the last one ever fetched. */
unsigned snes_sprites_index_now(const snes_ppu_t *ppu) {
    unsigned searched = snes_beam_dot(ppu->beam, ppu->machine->cycle) / DOTS_PER_SPRITE;
    int row = beam_row(ppu);
    if (searched < SNES_PPU_SPRITES) return (first_sprite(ppu, row) + searched) % SNES_PPU_SPRITES;
    snes_sprite_rows_t spare;
    const snes_sprite_rows_t *rows = indexed_rows_or(ppu, &spare);
    sprite_list_t list;
    for (int back = 0; back < SNES_PPU_HEIGHT; back++) {
        list_sprites(ppu, rows, back <= row ? row - back : row - back + SNES_PPU_HEIGHT, &list);
        if (list.count) return list.indexes[back ? 0 : MIN(list.count, MOST_SPRITES) - 1];
    }
    return first_sprite(ppu, row);
}
