/* The SNES's event kinds, as indexes into the system's table. */
#pragma once

typedef enum {
    SNES_EVENT_PPU_REGISTERS,
    SNES_EVENT_PPU_SPRITE_LIMIT,
    SNES_EVENT_APU_PORTS,
    SNES_EVENT_DSP_REGISTERS,
    SNES_EVENT_DMA,
    SNES_EVENT_HDMA,
    SNES_EVENT_CPU_REGISTERS,
    SNES_EVENT_VBLANK,
    SNES_EVENT_PAD_READS,
    SNES_EVENT_PPU_BUSY,
    SNES_EVENT_COUNT,
} snes_event_t;
