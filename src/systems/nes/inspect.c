/* The NES's chips and cartridge, described for the tools. */
#include "systems/nes/board.h"

#include <ctype.h>
#include <string.h>

static const nes_t *console(const machine_t *machine) { return (const nes_t *)machine; }

static void describe_ppu(const machine_t *machine, report_t *report) {
    const nes_ppu_t *ppu = &console(machine)->ppu;
    tilemap_info_t map;
    nes_graphics.tilemap(machine, 0, &map);
    report_int(report, "scanline", ppu->scanline);
    report_int(report, "cycle", ppu->dot);
    report_bool(report, "oddFrame", ppu->odd_frame);
    if (!(ppu->mask & PPUMASK_RENDERING))
        report_text(report, "blankReason", "rendering is off: no layers are enabled (PPUMASK, $2001)");
    report_group(report, "control");
    report_int(report, "value", ppu->control);
    report_bool(report, "nmiOnVerticalBlank", ppu->control & PPUCTRL_NMI);
    report_bool(report, "largeSprites", ppu->control & PPUCTRL_TALL_SPRITES);
    report_int(report, "backgroundPatternAddr", map.tiles_address);
    report_int(report, "spritePatternAddr", (ppu->control & PPUCTRL_SPRITES_HIGH) << 9);
    report_bool(report, "verticalWrite", ppu->control & PPUCTRL_STEP_32);
    report_end(report);
    report_group(report, "mask");
    report_int(report, "value", ppu->mask);
    report_bool(report, "backgroundEnabled", ppu->mask & PPUMASK_BACKGROUND);
    report_bool(report, "spritesEnabled", ppu->mask & PPUMASK_SPRITES);
    report_bool(report, "backgroundInLeftColumn", ppu->mask & PPUMASK_BACKGROUND_LEFT);
    report_bool(report, "spritesInLeftColumn", ppu->mask & PPUMASK_SPRITES_LEFT);
    report_bool(report, "grayscale", ppu->mask & PPUMASK_GREY);
    report_int(report, "emphasis", ppu->mask >> 5);
    report_end(report);
    report_group(report, "statusFlags");
    report_bool(report, "verticalBlank", ppu->status & PPUSTATUS_VBLANK);
    report_bool(report, "sprite0Hit", ppu->status & PPUSTATUS_SPRITE0);
    report_bool(report, "spriteOverflow", ppu->status & PPUSTATUS_OVERFLOW);
    report_end(report);
    report_int(report, "videoRamAddr", ppu->v);
    report_int(report, "tmpVideoRamAddr", ppu->t);
    report_int(report, "fineX", ppu->fine_x);
    report_bool(report, "writeToggle", ppu->second_write);
    report_int(report, "scrollX", map.scroll_x);
    report_int(report, "scrollY", map.scroll_y);
    report_int(report, "spriteRamAddr", ppu->oam_address);
    report_int(report, "memoryReadBuffer", ppu->read_buffer);
    report_int(report, "openBus", ppu->bus_latch);
}

static double cpu_hz(const nes_t *nes) { return (double)nes->model.master_hz / nes->model.cpu_divider; }

static void describe_length(report_t *report, const nes_length_t *length) {
    report_bool(report, "enabled", length->enabled);
    report_int(report, "lengthCounter", length->count);
    report_bool(report, "lengthHalted", length->halted);
}

static void describe_envelope(report_t *report, const nes_envelope_t *envelope) {
    report_int(report, "volume", nes_envelope_volume(envelope));
    report_bool(report, "constantVolume", envelope->control & 0x10);
    report_int(report, "envelopePeriod", envelope->control & 15);
}

static void describe_pulse(const nes_t *nes, report_t *report, const char *name, const nes_pulse_t *pulse) {
    report_group(report, name);
    describe_length(report, &pulse->length);
    describe_envelope(report, &pulse->envelope);
    report_int(report, "duty", pulse->envelope.control >> 6);
    report_int(report, "period", pulse->period);
    report_real(report, "frequencyHz", cpu_hz(nes) / (16 * (pulse->period + 1)));
    report_bool(report, "sweepEnabled", pulse->sweep & 0x80);
    report_int(report, "sweepPeriod", pulse->sweep >> 4 & 7);
    report_bool(report, "sweepNegate", pulse->sweep & 8);
    report_int(report, "sweepShift", pulse->sweep & 7);
    report_bool(report, "mutedBySweep", nes_sweep_mutes(pulse));
    report_end(report);
}

static void describe_dmc(const nes_t *nes, report_t *report) {
    const nes_dmc_t *dmc = &nes->apu.dmc;
    report_group(report, "dmc");
    report_int(report, "rate", dmc->rate);
    report_real(report, "bitsPerSecond", cpu_hz(nes) / nes_dmc_period(nes));
    report_int(report, "level", dmc->level);
    report_int(report, "sampleAddress", 0xC000 + dmc->start_page * 64);
    report_int(report, "sampleLength", dmc->sample_length * 16 + 1);
    report_int(report, "nextAddress", dmc->address);
    report_int(report, "bytesRemaining", dmc->bytes_left);
    report_bool(report, "loop", dmc->loop);
    report_bool(report, "irqEnabled", dmc->irq_enabled);
    report_bool(report, "irq", dmc->irq);
    report_end(report);
}

static void describe_apu(const machine_t *machine, report_t *report) {
    const nes_t *nes = console(machine);
    const nes_apu_t *apu = &nes->apu;
    describe_pulse(nes, report, "pulse1", &apu->pulse[0]);
    describe_pulse(nes, report, "pulse2", &apu->pulse[1]);
    report_group(report, "triangle");
    describe_length(report, &apu->triangle.length);
    report_int(report, "linearCounter", apu->triangle.linear_count);
    report_int(report, "linearReload", apu->triangle.linear_control & 0x7F);
    report_int(report, "period", apu->triangle.period);
    report_real(report, "frequencyHz", cpu_hz(nes) / (32 * (apu->triangle.period + 1)));
    report_end(report);
    report_group(report, "noise");
    describe_length(report, &apu->noise.length);
    describe_envelope(report, &apu->noise.envelope);
    report_int(report, "rate", apu->noise.rate);
    report_bool(report, "shortMode", apu->noise.short_mode);
    report_end(report);
    describe_dmc(nes, report);
    report_group(report, "frameCounter");
    report_bool(report, "fiveStepMode", apu->five_steps);
    report_bool(report, "irqEnabled", !(apu->frame_control & FRAME_IRQ_INHIBIT));
    report_bool(report, "irq", apu->frame_irq);
    report_int(report, "cycle", apu->frame_cycle);
    report_end(report);
}

static void describe_dma(const machine_t *machine, report_t *report) {
    const nes_t *nes = console(machine);
    report_group(report, "oam");
    report_bool(report, "active", nes->dma.oam_active);
    report_int(report, "sourceAddress", nes->dma.oam_source);
    report_int(report, "bytesRemaining", nes->dma.oam_active ? 256 - (nes->dma.oam_source & 0xFF) : 0);
    report_end(report);
    report_group(report, "dmc");
    report_bool(report, "requested", nes->dma.dmc_from);
    report_int(report, "sourceAddress", nes->apu.dmc.address);
    report_int(report, "bytesRemaining", nes->apu.dmc.bytes_left);
    report_end(report);
}

static void describe_pads(const machine_t *machine, report_t *report) {
    const nes_t *nes = console(machine);
    report_bool(report, "strobe", nes->pad_strobe);
    report_list(report, "shiftRegisters");
    for (int port = 0; port < 2; port++) report_int(report, NULL, nes->pads[port].shifter);
    report_end(report);
}

/* A mapper's registers are its state fields, with their names in camel case. */
static void describe_fields(report_t *report, const uint8_t *object, const state_field_t *fields) {
    for (const state_field_t *field = fields; field->name; field++) {
        char name[64] = {0};
        for (size_t from = 0, to = 0; field->name[from] && to + 1 < sizeof name; from++)
            name[to++] = (char)(field->name[from] == '_' ? toupper(field->name[++from]) : field->name[from]);
        bool list = field->size > field->element_size;
        if (list) report_list(report, name);
        for (size_t at = field->offset; at < field->offset + field->size; at += field->element_size) {
            if (field->members) {
                report_group(report, list ? NULL : name);
                describe_fields(report, object + at, field->members);
                report_end(report);
            } else {
                reader_t reader = {.bytes = object + at, .size = field->element_size};
                report_int(report, list ? NULL : name, (int64_t)reader_le(&reader, field->element_size));
            }
        }
        if (list) report_end(report);
    }
}

static void describe_paging(const machine_t *machine, report_t *report, const char *name, const bus_t *bus,
                            uint32_t first, uint32_t end, uint32_t step) {
    report_list(report, name);
    for (uint32_t address = first; address < end; address += step) {
        place_t place = bus_place(bus, address);
        report_group(report, NULL);
        report_int(report, "address", address);
        report_text(report, "type", place == PLACE_NONE ? "none" : machine->memories[place_memory(place)].name);
        if (place != PLACE_NONE) report_int(report, "offset", place_offset(place));
        report_end(report);
    }
    report_end(report);
}

static void describe_mapper(const machine_t *machine, report_t *report) {
    const nes_t *nes = console(machine);
    report_int(report, "mapper", nes->header.mapper);
    report_text(report, "board", nes->board->name);
    report_bool(report, "irq", nes->mapper_irq);
    describe_paging(machine, report, "prg", nes->bus, 0x6000, 0x10000, 8 * KIB);
    describe_paging(machine, report, "chr", nes->ppu_bus, 0, 0x2000, KIB);
    describe_paging(machine, report, "nametables", nes->ppu_bus, 0x2000, 0x3000, KIB);
    report_group(report, "registers");
    describe_fields(report, nes->mapper_state, nes->mapper.fields);
    report_end(report);
}

const device_t nes_devices[] = {
    {"ppu", "The picture processor", DEVICE_VIDEO, describe_ppu},
    {"apu", "The five sound channels and the frame counter", DEVICE_OTHER, describe_apu},
    {"dma", "The sprite and sample DMA units", DEVICE_DMA, describe_dma},
    {"mapper", "The cartridge's paging, IRQ counter and sound chip", DEVICE_OTHER, describe_mapper},
    {"pads", "The controller ports", DEVICE_OTHER, describe_pads},
    {0},
};

const event_kind_t nes_event_kinds[] = {
    [NES_EVENT_PPU_WRITE] = {"ppu.writes", "A write to a PPU register other than the two data ports"},
    [NES_EVENT_PPU_READ] = {"ppu.reads", "A read of PPUSTATUS or of a write-only PPU register"},
    [NES_EVENT_PPU_DATA] = {"ppu.data", "An access to PPUDATA or OAMDATA, with the address that it reaches"},
    [NES_EVENT_PPU_BUSY] = {"ppu.busy", "An access to PPUDATA or OAMDATA while the PPU renders"},
    [NES_EVENT_VBLANK] = {"ppu.vblank", "The start of vertical blank"},
    [NES_EVENT_SPRITE0] = {"ppu.sprite0", "The sprite 0 hit; the value is its x"},
    [NES_EVENT_SPRITE_LIMIT] = {"ppu.spriteLimit", "A line with more than eight sprites; the value is their number"},
    [NES_EVENT_APU_WRITE] = {"apu.writes", "A write to an APU register"},
    [NES_EVENT_APU_IRQ] = {"apu.irq", "The frame counter or the DMC raises its IRQ"},
    [NES_EVENT_OAM_DMA] = {"dma.oam", "The start of a sprite DMA"},
    [NES_EVENT_DMC_DMA] = {"dma.dmc", "The DMC takes a sample byte from the bus"},
    [NES_EVENT_MAPPER_WRITE] = {"mapper.writes", "A write to the cartridge that no RAM takes"},
    [NES_EVENT_MAPPER_IRQ] = {"mapper.irq", "The cartridge raises its IRQ"},
    [NES_EVENT_PAD_READ] = {"input.reads", "A read of a controller port"},
    [NES_EVENT_PAD_STROBE] = {"input.strobe", "A write to the controllers' latch"},
    {0},
};

static int64_t value_v(const machine_t *machine) { return console(machine)->ppu.v; }
static int64_t value_t(const machine_t *machine) { return console(machine)->ppu.t; }
static int64_t value_sprite0(const machine_t *machine) { return !!(console(machine)->ppu.status & PPUSTATUS_SPRITE0); }
static int64_t value_vblank(const machine_t *machine) { return !!(console(machine)->ppu.status & PPUSTATUS_VBLANK); }
static int64_t value_overflow(const machine_t *machine) {
    return !!(console(machine)->ppu.status & PPUSTATUS_OVERFLOW);
}

const system_value_t nes_values[] = {
    {"v", value_v},
    {"t", value_t},
    {"sprite0hit", value_sprite0},
    {"verticalblank", value_vblank},
    {"spriteoverflow", value_overflow},
    {0},
};

void nes_describe_media(const machine_t *machine, report_t *report) {
    static const char *const regions[] = {"ntsc", "pal", "dendy"};
    const nes_t *nes = console(machine);
    const nes_header_t *header = &nes->header;
    report_text(report, "format", header->nes2 ? "NES 2.0" : "iNES");
    report_bool(report, "dirtyHeader", header->dirty);
    report_int(report, "mapper", header->mapper);
    report_int(report, "submapper", header->submapper);
    report_text(report, "board", nes->board->name);
    report_text(report, "mirroring",
                header->four_screen          ? "fourScreen"
                : header->vertical_mirroring ? "vertical"
                                             : "horizontal");
    report_text(report, "region", regions[header->region]);
    report_bool(report, "battery", header->battery);
    report_bool(report, "trainer", header->trainer);
    report_int(report, "prgRomFileOffset", NES_HEADER_SIZE + header->trainer * NES_TRAINER_SIZE);
    report_int(report, "prgRomSize", header->prg_rom_size);
    report_int(report, "chrRomSize", header->chr_rom_size);
    report_int(report, "chrRamSize", header->chr_ram_size);
    report_int(report, "workRamSize", header->work_ram_size);
    report_int(report, "saveRamSize", header->save_ram_size);
}
