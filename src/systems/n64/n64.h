/* The Nintendo 64's board: what its parts share. The master clock is the VR4300's 93.75 MHz. */
#pragma once

#include "cpu/vr4300/vr4300.h"
#include "machine/probe.h"
#include "systems/n64/dp.h"
#include "systems/n64/parts.h"
#include "systems/n64/sp.h"
#include "systems/n64/vi.h"

#include <string.h>

typedef struct n64 n64_t;

enum {
    N64_CLOCK = 93750000,
    N64_RCP_CLOCK = 62500000,
    N64_NTSC_VIDEO_CLOCK = 48681812,
    N64_PAL_VIDEO_CLOCK = 49656530
};
enum { N64_RDRAM_MOST = 8 << 20, N64_SP_MEMORY_SIZE = 0x1000 };
#define N64_NEVER UINT64_MAX

/* The RCP's lines to the MI, as the bits of MI_INTERRUPT. */
typedef enum {
    N64_IRQ_SP = 1,
    N64_IRQ_SI = 2,
    N64_IRQ_AI = 4,
    N64_IRQ_VI = 8,
    N64_IRQ_PI = 16,
    N64_IRQ_DP = 32,
} n64_irq_t;

/* Each part has one alarm. Alarms ring between the CPU's instructions, at the first boundary at or after their cycle,
 * and in this order when several are due. They are part of the state.
 *
 * The CPU skips idle loops up to the next alarm, so RDRAM and the interrupt lines may change only in an alarm or in
 * the CPU's own access to a register: never in a catch_up that a tool causes, unless it ends what an alarm began. */
typedef enum {
    N64_ALARM_SP_DMA,
    N64_ALARM_DP,
    N64_ALARM_PI,
    N64_ALARM_SI,
    N64_ALARM_AI,
    N64_ALARM_VI,
    N64_ALARM_SP, /* last, because a breakpoint may cut it short: see sp.h */
    N64_ALARM_COUNT,
} n64_alarm_t;

/* The rows of the system's `event_kinds`. */
typedef enum {
    N64_EVENT_RDP_COMMAND,
    N64_EVENT_DP_REGISTER,
    N64_EVENT_VI_REGISTER,
    N64_EVENT_SP_REGISTER,
    N64_EVENT_SP_DMA,
    N64_EVENT_SP_TASK,
    N64_EVENT_PI_DMA,
    N64_EVENT_AI_DMA,
    N64_EVENT_JOYBUS,
    N64_EVENT_INTERRUPT,
    N64_EVENT_EXCEPTION,
    N64_EVENT_TLB,
    N64_EVENT_INPUT,
} n64_event_t;

struct n64 {
    machine_t machine; /* processors[0] is the VR4300 and processors[1] the RSP */

    /* Big-endian bytes in address order. All N64_RDRAM_MOST bytes can be indexed, but only `rdram_size` are fitted:
     * the rest must stay zero. The CPU's cache of decoded instructions checks itself against these bytes, so whoever
     * writes them has nobody to tell but the probe. */
    uint8_t *rdram;
    uint32_t rdram_size;
    memory_t *rdram_memory;
    memory_t *dmem, *imem; /* made by n64_sp_create; the board maps them and serves the CPU's accesses */
    bool pal;
    bool plain_interpreter; /* the option `interpreter` */
    bool frame_ended;       /* the VI's alarm sets it; `run` clears it and counts the frame */

    uint64_t alarms[N64_ALARM_COUNT];

    vr4300_t cpu;
    bus_t *physical_bus;
    memory_t *register_memory;
    uint32_t tool_word; /* see n64_bus_write_unseen */
    n64_mi_t mi;
    n64_pi_t pi;
    n64_ai_t ai;
    n64_si_t si;
    n64_pad_t pads[N64_PORTS];
    n64_cartridge_t cartridge;
    n64_saves_t saves;
    n64_console_t console;
    n64_vi_t vi;
    n64_dp_t dp;
    n64_sp_t sp;
};

extern const system_t n64_system;

static inline n64_t *n64_of(machine_t *machine) { return (n64_t *)machine; }
static inline const n64_t *n64_seen(const machine_t *machine) { return (const n64_t *)machine; }

/* Sets an alarm, or clears it with N64_NEVER. It is cleared before it rings. */
static inline void n64_set_alarm(n64_t *board, n64_alarm_t alarm, uint64_t cycle) {
    board->alarms[alarm] = cycle;
    if (cycle < board->machine.deadline) board->machine.deadline = cycle;
}

void n64_raise(n64_t *board, n64_irq_t line);
void n64_lower(n64_t *board, n64_irq_t line);

/* DMA from and to RDRAM, shown to the probe as the work of `cpu`. Beyond the fitted RDRAM reads give 0 and writes are
 * lost. */
void n64_dma_read(n64_t *board, processor_t *cpu, uint32_t address, uint8_t *bytes, uint32_t length);
void n64_dma_write(n64_t *board, processor_t *cpu, uint32_t address, const uint8_t *bytes, uint32_t length);
/* Whether anybody watches or freezes writes to RDRAM. While not, a chip may write `rdram` directly. */
bool n64_rdram_watched(const n64_t *board);
