/* The PPU for get_ppu_state: each register field under its state field's name. */
#include "systems/snes/ppu/tiles.h"

static const char *blank_reason(const snes_ppu_t *ppu) {
    if (ppu->forced_blank) return "forced blank is on (bit 7 of INIDISP, $2100)";
    if (!ppu->screen_brightness) return "the brightness is 0 (INIDISP, $2100)";
    return ppu->main_screen_layers ? NULL : "no layers are on the main screen (TM, $212C)";
}

static void describe_registers(const snes_ppu_t *ppu, report_t *report) {
    report_bool(report, "forcedBlank", ppu->forced_blank);
    report_int(report, "screenBrightness", ppu->screen_brightness);
    report_int(report, "bgMode", ppu->bg_mode);
    report_bool(report, "mode1Bg3Priority", ppu->mode1_bg3_priority);
    report_int(report, "mainScreenLayers", ppu->main_screen_layers);
    report_int(report, "subScreenLayers", ppu->sub_screen_layers);
    report_bool(report, "screenInterlace", ppu->screen_interlace);
    report_bool(report, "objInterlace", ppu->obj_interlace);
    report_bool(report, "overscanMode", ppu->overscan_mode);
    report_bool(report, "hiResMode", ppu->hi_res_mode);
    report_bool(report, "extBgEnabled", ppu->ext_bg_enabled);
    report_bool(report, "externalSync", ppu->external_sync);
    report_int(report, "mosaicSize", ppu->mosaic_size);
    report_int(report, "mosaicEnabled", ppu->mosaic_enabled);
    report_int(report, "windowMaskMain", ppu->window_mask_main);
    report_int(report, "windowMaskSub", ppu->window_mask_sub);
    report_int(report, "colorMathEnabled", ppu->color_math_enabled);
    report_int(report, "colorMathClipMode", ppu->color_math_clip_mode);
    report_int(report, "colorMathPreventMode", ppu->color_math_prevent_mode);
    report_bool(report, "colorMathAddSubscreen", ppu->color_math_add_subscreen);
    report_bool(report, "colorMathSubtractMode", ppu->color_math_subtract_mode);
    report_bool(report, "colorMathHalveResult", ppu->color_math_halve_result);
    report_bool(report, "directColorMode", ppu->direct_color_mode);
    report_int(report, "fixedColor", ppu->fixed_color);
    report_int(report, "oamMode", ppu->oam_mode);
    report_int(report, "oamBaseAddress", ppu->oam_base_address);
    report_int(report, "oamAddressOffset", ppu->oam_address_offset);
    report_bool(report, "enableOamPriority", ppu->enable_oam_priority);
    report_bool(report, "rangeOver", ppu->range_over);
    report_bool(report, "timeOver", ppu->time_over);
}

static void describe_ports(const snes_ppu_t *ppu, report_t *report) {
    report_int(report, "vramAddress", ppu->vram_address);
    report_int(report, "vramReadBuffer", ppu->vram_read_buffer);
    report_int(report, "vramIncrementValue", ppu->vram_increment_value);
    report_int(report, "vramAddressRemapping", ppu->vram_address_remapping);
    report_bool(report, "vramIncrementOnHighByte", ppu->vram_increment_on_high_byte);
    report_int(report, "oamRamAddress", ppu->oam_ram_address);
    report_int(report, "internalOamAddress", ppu->internal_oam_address);
    report_int(report, "oamWriteBuffer", ppu->oam_write_buffer);
    report_int(report, "cgramAddress", ppu->cgram_address);
    report_int(report, "cgramWriteBuffer", ppu->cgram_write_buffer);
    report_bool(report, "cgramHighByte", ppu->cgram_high_byte);
    report_int(report, "latchedDot", ppu->latched_dot);
    report_int(report, "latchedLine", ppu->latched_line);
    report_bool(report, "countersLatched", ppu->counters_latched);
    report_int(report, "ppu1OpenBus", ppu->ppu1_open_bus);
    report_int(report, "ppu2OpenBus", ppu->ppu2_open_bus);
}

static void describe_background(const snes_background_t *background, report_t *report) {
    report_group(report, NULL);
    report_int(report, "tilemapAddress", background->tilemap_address);
    report_int(report, "chrAddress", background->chr_address);
    report_int(report, "hscroll", background->hscroll);
    report_int(report, "vscroll", background->vscroll);
    report_bool(report, "doubleWidth", background->double_width);
    report_bool(report, "doubleHeight", background->double_height);
    report_bool(report, "largeTiles", background->large_tiles);
    report_end(report);
}

static void describe_windows(const snes_ppu_t *ppu, report_t *report) {
    report_list(report, "window");
    for (int i = 0; i < 2; i++) {
        report_group(report, NULL);
        report_int(report, "left", ppu->window[i].left);
        report_int(report, "right", ppu->window[i].right);
        report_end(report);
    }
    report_end(report);
}

static void describe_mode7(const snes_mode7_t *mode7, report_t *report) {
    report_group(report, "mode7");
    report_list(report, "matrix");
    for (int i = 0; i < 4; i++) report_int(report, NULL, mode7->matrix[i]);
    report_end(report);
    report_int(report, "centerX", mode7->center_x);
    report_int(report, "centerY", mode7->center_y);
    report_int(report, "hscroll", mode7->hscroll);
    report_int(report, "vscroll", mode7->vscroll);
    report_bool(report, "horizontalMirroring", mode7->horizontal_mirroring);
    report_bool(report, "verticalMirroring", mode7->vertical_mirroring);
    report_bool(report, "largeMap", mode7->large_map);
    report_bool(report, "fillWithTile0", mode7->fill_with_tile0);
    report_end(report);
}

void snes_ppu_describe(const snes_ppu_t *ppu, report_t *report) {
    report_int(report, "frameCount", (int64_t)ppu->machine->frame);
    report_int(report, "scanline", ppu->beam->line);
    report_int(report, "cycle", snes_beam_dot(ppu->beam, ppu->machine->cycle));
    report_int(report, "hClock", snes_beam_line_cycle(ppu->beam, ppu->machine->cycle));
    if (blank_reason(ppu)) report_text(report, "blankReason", blank_reason(ppu));
    report_bool(report, "inVblank", ppu->beam->in_vblank);
    report_bool(report, "oddField", ppu->beam->field);
    describe_registers(ppu, report);
    describe_ports(ppu, report);
    report_list(report, "layers");
    for (int layer = 0; layer < SNES_PPU_BACKGROUNDS; layer++) describe_background(&ppu->layers[layer], report);
    report_end(report);
    describe_windows(ppu, report);
    describe_mode7(&ppu->mode7, report);
}
