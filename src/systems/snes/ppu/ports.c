/* Ports $2100-$213F, under the names that fullsnes gives them. */
#include "machine/probe.h"
#include "systems/snes/events.h"
#include "systems/snes/ppu/sprites.h"

/* clang-format off */
enum {
    INIDISP, OBSEL, OAMADDL, OAMADDH, OAMDATA, BGMODE, MOSAIC, BG1SC, BG2SC, BG3SC, BG4SC, BG12NBA, BG34NBA,
    BG1HOFS, BG1VOFS, BG2HOFS, BG2VOFS, BG3HOFS, BG3VOFS, BG4HOFS, BG4VOFS, VMAIN, VMADDL, VMADDH, VMDATAL, VMDATAH,
    M7SEL, M7A, M7B, M7C, M7D, M7X, M7Y, CGADD, CGDATA, W12SEL, W34SEL, WOBJSEL, WH0, WH1, WH2, WH3, WBGLOG, WOBJLOG,
    TM, TS, TMW, TSW, CGWSEL, CGADSUB, COLDATA, SETINI, MPYL, MPYM, MPYH, SLHV, RDOAM, RDVRAML, RDVRAMH, RDCGRAM,
    OPHCT, OPVCT, STAT77, STAT78,
};
/* clang-format on */

enum { PPU1_VERSION = 1, PPU2_VERSION = 3, OAM_HIGH_TABLE = 0x200, OAM_ADDRESS_MASK = 0x3FF };

/* While it draws, the PPU keeps VRAM and OAM to itself. */
static bool is_drawing(const snes_ppu_t *ppu) { return !ppu->forced_blank && !ppu->beam->in_vblank; }

static uint8_t load(const snes_ppu_t *ppu, const memory_t *memory, unsigned offset, unsigned traits) {
    return probe_read(ppu->machine->processors, memory, offset, memory->bytes[offset], traits);
}

ALWAYS_INLINE void store(snes_ppu_t *ppu, const memory_t *memory, unsigned offset, uint8_t value, unsigned traits) {
    value = probe_write(ppu->machine->processors, memory, offset, value, traits);
    memory->bytes[offset] = value;
}

static void report_busy(const snes_ppu_t *ppu, unsigned reg, uint8_t value) {
    if (probe_wants_event(ppu->machine, SNES_EVENT_PPU_BUSY))
        probe_event(ppu->machine, SNES_EVENT_PPU_BUSY, EVENT_NOW, 0x2100 + reg, value,
                    "%s written while the PPU renders", reg == OAMDATA ? "OAM" : "VRAM");
}

/* VRAM. */

/* Remapping rotates the low 8, 9 or 10 bits left by three, so that rows of a bitmap land in tiles. */
ALWAYS_INLINE unsigned vram_offset(const snes_ppu_t *ppu) {
    unsigned address = ppu->vram_address & VRAM_WORD_MASK;
    if (UNLIKELY(ppu->vram_address_remapping)) {
        unsigned bits = 7 + ppu->vram_address_remapping, mask = (1u << bits) - 1;
        address = (address & ~mask) | (address << 3 & mask) | (address & mask) >> (bits - 3);
    }
    return address * 2;
}

ALWAYS_INLINE void write_vram(snes_ppu_t *ppu, bool high, uint8_t value, unsigned traits) {
    if (UNLIKELY(is_drawing(ppu)))
        report_busy(ppu, VMDATAL + high, value);
    else
        store(ppu, ppu->vram, vram_offset(ppu) + high, value, traits);
    if (high == ppu->vram_increment_on_high_byte) ppu->vram_address += ppu->vram_increment_value;
}

/* Setting the address prefetches too, mostly for a write, so the probe hears only of prefetches by reads. */
static void set_vram_address(snes_ppu_t *ppu, uint16_t address) {
    ppu->vram_address = address;
    ppu->vram_read_buffer = is_drawing(ppu) ? 0 : word_at(ppu->vram->bytes, vram_offset(ppu) / 2);
}

/* The buffer is refilled before the address moves on, so the first word is read twice. */
static void step_vram_read(snes_ppu_t *ppu, bool high, unsigned traits) {
    if (high != ppu->vram_increment_on_high_byte) return;
    unsigned offset = vram_offset(ppu);
    ppu->vram_read_buffer = 0;
    for (unsigned i = 0; i < 2 && !is_drawing(ppu); i++)
        ppu->vram_read_buffer |= load(ppu, ppu->vram, offset + i, traits) << i * 8;
    ppu->vram_address += ppu->vram_increment_value;
}

/* OAM. */

/* While the PPU draws, an access lands on the sprite that it is looking at. */
static unsigned oam_offset(const snes_ppu_t *ppu) {
    unsigned address = ppu->internal_oam_address;
    if (UNLIKELY(is_drawing(ppu))) {
        unsigned sprite = snes_sprites_index_now(ppu);
        return address & OAM_HIGH_TABLE ? OAM_HIGH_TABLE + sprite / 4 : sprite * 4 + (address & 1);
    }
    return address & OAM_HIGH_TABLE ? OAM_HIGH_TABLE | (address & 0x1F) : address;
}

ALWAYS_INLINE void store_oam(snes_ppu_t *ppu, unsigned offset, uint8_t value, unsigned traits) {
    uint8_t before = ppu->oam->bytes[offset];
    store(ppu, ppu->oam, offset, value, traits);
    if (ppu->oam->bytes[offset] != before) ppu->sprite_rows.valid = false;
}

/* The low table is written a word at a time. */
static void write_oam(snes_ppu_t *ppu, uint8_t value, unsigned traits) {
    unsigned offset = oam_offset(ppu);
    bool odd = ppu->internal_oam_address & 1;
    if (UNLIKELY(is_drawing(ppu))) report_busy(ppu, OAMDATA, value);
    if (!odd) ppu->oam_write_buffer = value;
    if (offset >= OAM_HIGH_TABLE) {
        store_oam(ppu, offset, value, traits);
    } else if (odd) {
        store_oam(ppu, offset - 1, ppu->oam_write_buffer, traits);
        store_oam(ppu, offset, value, traits);
    }
    ppu->internal_oam_address = (ppu->internal_oam_address + 1) & OAM_ADDRESS_MASK;
}

static void set_oam_address(snes_ppu_t *ppu, unsigned word_address) {
    ppu->oam_ram_address = word_address;
    ppu->internal_oam_address = word_address * 2;
}

/* CGRAM. */

static void step_cgram(snes_ppu_t *ppu) {
    ppu->cgram_address += ppu->cgram_high_byte;
    ppu->cgram_high_byte = !ppu->cgram_high_byte;
}

static void write_cgram(snes_ppu_t *ppu, uint8_t value, unsigned traits) {
    if (ppu->cgram_high_byte) {
        store(ppu, ppu->cgram, ppu->cgram_address * 2, ppu->cgram_write_buffer, traits);
        store(ppu, ppu->cgram, ppu->cgram_address * 2 + 1, value & 0x7F, traits);
    } else {
        ppu->cgram_write_buffer = value;
    }
    step_cgram(ppu);
}

static unsigned cgram_offset(const snes_ppu_t *ppu) { return ppu->cgram_address * 2 + ppu->cgram_high_byte; }

static uint8_t cgram_on_bus(const snes_ppu_t *ppu, uint8_t stored) {
    return ppu->cgram_high_byte ? (stored & 0x7F) | (ppu->ppu2_open_bus & 0x80) : stored;
}

/* Registers. */

static int16_t mode7_word(snes_ppu_t *ppu, uint8_t value) {
    int16_t word = (int16_t)(value << 8 | ppu->mode7.value_latch);
    ppu->mode7.value_latch = value;
    return word;
}

static int16_t mode7_coordinate(snes_ppu_t *ppu, uint8_t value) {
    return (int16_t)(((mode7_word(ppu, value) & 0x1FFF) ^ 0x1000) - 0x1000);
}

/* The coarse part of a scroll value goes through a latch in PPU1, the fine horizontal part through one in PPU2. */
static void write_scroll(snes_ppu_t *ppu, unsigned reg, uint8_t value) {
    snes_background_t *background = &ppu->layers[(reg - BG1HOFS) / 2];
    if ((reg - BG1HOFS) % 2) {
        background->vscroll = (value << 8 | ppu->scroll_latch) & 0x3FF;
    } else {
        background->hscroll = (value << 8 | (ppu->scroll_latch & ~7) | (ppu->hscroll_latch & 7)) & 0x3FF;
        ppu->hscroll_latch = value;
    }
    ppu->scroll_latch = value;
    if (reg == BG1HOFS) ppu->mode7.hscroll = mode7_coordinate(ppu, value);
    if (reg == BG1VOFS) ppu->mode7.vscroll = mode7_coordinate(ppu, value);
}

static void write_inidisp(snes_ppu_t *ppu, uint8_t value) {
    bool first_vblank_line = ppu->beam->line == (ppu->overscan_mode ? SNES_OVERSCAN_VBLANK_LINE : SNES_VBLANK_LINE);
    if (ppu->forced_blank && !(value & 0x80) && first_vblank_line) set_oam_address(ppu, ppu->oam_ram_address);
    ppu->forced_blank = value & 0x80;
    ppu->screen_brightness = value & 15;
}

static void write_obsel(snes_ppu_t *ppu, uint8_t value) {
    if (ppu->oam_mode != value >> 5) ppu->sprite_rows.valid = false;
    ppu->oam_mode = value >> 5;
    ppu->oam_address_offset = ((value >> 3 & 3) + 1) << 12;
    ppu->oam_base_address = (value & 3) << 13;
}

static void write_bgmode(snes_ppu_t *ppu, uint8_t value) {
    ppu->bg_mode = value & 7;
    ppu->mode1_bg3_priority = value & 8;
    for (int i = 0; i < SNES_PPU_BACKGROUNDS; i++) ppu->layers[i].large_tiles = value >> (4 + i) & 1;
}

static void write_tilemap(snes_background_t *background, uint8_t value) {
    background->tilemap_address = (value & 0x7C) << 8;
    background->double_width = value & 1;
    background->double_height = value & 2;
}

static void write_chr_addresses(snes_background_t pair[2], uint8_t value) {
    pair[0].chr_address = (value & 0x07) << 12;
    pair[1].chr_address = (value & 0x70) << 8;
}

static void write_vmain(snes_ppu_t *ppu, uint8_t value) {
    static const uint8_t steps[4] = {1, 32, 128, 128};
    ppu->vram_increment_value = steps[value & 3];
    ppu->vram_address_remapping = value >> 2 & 3;
    ppu->vram_increment_on_high_byte = value & 0x80;
}

static void write_m7sel(snes_mode7_t *mode7, uint8_t value) {
    mode7->horizontal_mirroring = value & 1;
    mode7->vertical_mirroring = value & 2;
    mode7->fill_with_tile0 = value & 0x40;
    mode7->large_map = value & 0x80;
}

static void unpack(uint8_t *fields, int count, int bits, uint8_t value) {
    for (int i = 0; i < count; i++) fields[i] = value >> i * bits & ((1 << bits) - 1);
}

static void write_cgwsel(snes_ppu_t *ppu, uint8_t value) {
    ppu->direct_color_mode = value & 1;
    ppu->color_math_add_subscreen = value & 2;
    ppu->color_math_prevent_mode = value >> 4 & 3;
    ppu->color_math_clip_mode = value >> 6;
}

static void write_cgadsub(snes_ppu_t *ppu, uint8_t value) {
    ppu->color_math_enabled = value & 0x3F;
    ppu->color_math_halve_result = value & 0x40;
    ppu->color_math_subtract_mode = value & 0x80;
}

static void write_coldata(snes_ppu_t *ppu, uint8_t value) {
    for (int channel = 0; channel < 3; channel++)
        if (value & 0x20 << channel)
            ppu->fixed_color = (ppu->fixed_color & ~(31 << channel * 5)) | (value & 31) << channel * 5;
}

static void write_setini(snes_ppu_t *ppu, uint8_t value) {
    if (ppu->obj_interlace != (value >> 1 & 1)) ppu->sprite_rows.valid = false;
    ppu->screen_interlace = value & 1;
    ppu->obj_interlace = value & 2;
    ppu->overscan_mode = value & 4;
    ppu->hi_res_mode = value & 8;
    ppu->ext_bg_enabled = value & 0x40;
    ppu->external_sync = value & 0x80;
}

static NEVER_INLINE void write_register(snes_ppu_t *ppu, unsigned reg, uint8_t value, unsigned traits) {
    switch (reg) {
    case INIDISP: write_inidisp(ppu, value); break;
    case OBSEL: write_obsel(ppu, value); break;
    case OAMADDL: set_oam_address(ppu, (ppu->oam_ram_address & 0x100) | value); break;
    case OAMADDH:
        set_oam_address(ppu, (ppu->oam_ram_address & 0xFF) | (value & 1) << 8);
        ppu->enable_oam_priority = value & 0x80;
        break;
    case OAMDATA: write_oam(ppu, value, traits); break;
    case BGMODE: write_bgmode(ppu, value); break;
    case MOSAIC:
        ppu->mosaic_size = (value >> 4) + 1;
        ppu->mosaic_enabled = value & 15;
        break;
    case BG1SC ... BG4SC: write_tilemap(&ppu->layers[reg - BG1SC], value); break;
    case BG12NBA: write_chr_addresses(&ppu->layers[SNES_LAYER_BG1], value); break;
    case BG34NBA: write_chr_addresses(&ppu->layers[SNES_LAYER_BG3], value); break;
    case BG1HOFS ... BG4VOFS: write_scroll(ppu, reg, value); break;
    case VMAIN: write_vmain(ppu, value); break;
    case VMADDL: set_vram_address(ppu, (ppu->vram_address & 0xFF00) | value); break;
    case VMADDH: set_vram_address(ppu, (ppu->vram_address & 0x00FF) | value << 8); break;
    case M7SEL: write_m7sel(&ppu->mode7, value); break;
    case M7A ... M7D: ppu->mode7.matrix[reg - M7A] = mode7_word(ppu, value); break;
    case M7X: ppu->mode7.center_x = mode7_coordinate(ppu, value); break;
    case M7Y: ppu->mode7.center_y = mode7_coordinate(ppu, value); break;
    case CGADD:
        ppu->cgram_address = value;
        ppu->cgram_high_byte = false;
        break;
    case CGDATA: write_cgram(ppu, value, traits); break;
    case W12SEL ... WOBJSEL: unpack(&ppu->window_select[(reg - W12SEL) * 2], 2, 4, value); break;
    case WH0: ppu->window[0].left = value; break;
    case WH1: ppu->window[0].right = value; break;
    case WH2: ppu->window[1].left = value; break;
    case WH3: ppu->window[1].right = value; break;
    case WBGLOG: unpack(ppu->window_logic, 4, 2, value); break;
    case WOBJLOG: unpack(&ppu->window_logic[SNES_LAYER_OBJ], 2, 2, value); break;
    case TM: ppu->main_screen_layers = value & 0x1F; break;
    case TS: ppu->sub_screen_layers = value & 0x1F; break;
    case TMW: ppu->window_mask_main = value & 0x1F; break;
    case TSW: ppu->window_mask_sub = value & 0x1F; break;
    case CGWSEL: write_cgwsel(ppu, value); break;
    case CGADSUB: write_cgadsub(ppu, value); break;
    case COLDATA: write_coldata(ppu, value); break;
    case SETINI: write_setini(ppu, value); break;
    default: break;
    }
}

void snes_ppu_write(snes_ppu_t *ppu, unsigned reg, uint8_t value, unsigned traits) {
    /* VRAM changes only in a blank, and nothing that is still to be drawn of a blank depends on it. */
    if (reg == VMDATAL || reg == VMDATAH) {
        write_vram(ppu, reg == VMDATAH, value, traits);
        return;
    }
    if (!ppu->beam->in_vblank) snes_ppu_catch_up(ppu);
    write_register(ppu, reg, value, traits);
}

/* Reads. */

static void latch_counters(snes_ppu_t *ppu) {
    ppu->latched_dot = snes_beam_dot(ppu->beam, ppu->machine->cycle);
    ppu->latched_line = ppu->beam->line;
    ppu->counters_latched = true;
}

void snes_ppu_set_latch_pin(snes_ppu_t *ppu, bool level) {
    if (ppu->latch_pin && !level) latch_counters(ppu);
    ppu->latch_pin = level;
}

static uint8_t counter_byte(const snes_ppu_t *ppu, unsigned counter, bool high) {
    return high ? (counter >> 8 & 1) | (ppu->ppu2_open_bus & 0xFE) : counter;
}

static uint8_t product_byte(const snes_ppu_t *ppu, unsigned index) {
    return (uint32_t)(ppu->mode7.matrix[0] * (ppu->mode7.matrix[1] >> 8)) >> index * 8;
}

static uint8_t stat77(const snes_ppu_t *ppu) {
    bool range_over = ppu->range_over || (is_drawing(ppu) && snes_sprites_range_over_now(ppu));
    return ppu->time_over << 7 | range_over << 6 | (ppu->ppu1_open_bus & 0x10) | PPU1_VERSION;
}

static uint8_t stat78(const snes_ppu_t *ppu) {
    return ppu->beam->field << 7 | (ppu->counters_latched || !ppu->latch_pin) << 6 | (ppu->ppu2_open_bus & 0x20) |
           ppu->beam->pal << 4 | PPU2_VERSION;
}

/* PPU1 decodes $21x4-$21x6 and $21x8-$21xA in every row, and answers the write-only ones with its last value. */
static bool ppu1_answers(unsigned reg) { return 0x0770 >> (reg & 15) & 1; }

uint8_t snes_ppu_peek(const snes_ppu_t *ppu, unsigned reg, uint8_t open_bus) {
    switch (reg) {
    case MPYL ... MPYH: return product_byte(ppu, reg - MPYL);
    case RDOAM: return ppu->oam->bytes[oam_offset(ppu)];
    case RDVRAML: return ppu->vram_read_buffer;
    case RDVRAMH: return ppu->vram_read_buffer >> 8;
    case RDCGRAM: return cgram_on_bus(ppu, ppu->cgram->bytes[cgram_offset(ppu)]);
    case OPHCT: return counter_byte(ppu, ppu->latched_dot, ppu->latched_dot_high_byte);
    case OPVCT: return counter_byte(ppu, ppu->latched_line, ppu->latched_line_high_byte);
    case STAT77: return stat77(ppu);
    case STAT78: return stat78(ppu);
    default: return ppu1_answers(reg) ? ppu->ppu1_open_bus : open_bus;
    }
}

uint8_t snes_ppu_read(snes_ppu_t *ppu, unsigned reg, uint8_t open_bus, unsigned traits) {
    if (reg == STAT77 || reg == RDOAM) snes_ppu_catch_up(ppu);
    uint8_t value = snes_ppu_peek(ppu, reg, open_bus);
    switch (reg) {
    case SLHV:
        if (ppu->latch_pin) latch_counters(ppu);
        break;
    case RDOAM:
        value = load(ppu, ppu->oam, oam_offset(ppu), traits);
        ppu->internal_oam_address = (ppu->internal_oam_address + 1) & OAM_ADDRESS_MASK;
        break;
    case RDVRAML:
    case RDVRAMH: step_vram_read(ppu, reg == RDVRAMH, traits); break;
    case RDCGRAM:
        value = cgram_on_bus(ppu, load(ppu, ppu->cgram, cgram_offset(ppu), traits));
        step_cgram(ppu);
        break;
    case OPHCT: ppu->latched_dot_high_byte = !ppu->latched_dot_high_byte; break;
    case OPVCT: ppu->latched_line_high_byte = !ppu->latched_line_high_byte; break;
    case STAT77: ppu->range_over = value & 0x40; break;
    case STAT78:
        ppu->latched_dot_high_byte = ppu->latched_line_high_byte = false;
        if (ppu->latch_pin) ppu->counters_latched = false;
        break;
    default: break;
    }
    if (ppu1_answers(reg) || reg == STAT77)
        ppu->ppu1_open_bus = value;
    else if (reg >= RDCGRAM)
        ppu->ppu2_open_bus = value;
    return value;
}
