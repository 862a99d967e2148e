/* The NEC VR4300 (MIPS III), after NEC's user's manual and, where that is silent, what n64-systemtest measured.
 *
 * Left out: the caches (memory is always coherent), the pipeline (an instruction takes VR4300_CYCLES, and the slow ones
 * their documented latency more), and the Watch and bus error exceptions. */
#pragma once

#include "machine/linked_calls.h"

/* The chip can finish an instruction each cycle, but programs lose about as much again to cache misses. */
enum { VR4300_CYCLES = 2, VR4300_UNCACHED_LOAD_CYCLES = 30 };
enum { VR4300_TLB_SIZE = 32, VR4300_PAGE_BITS = 12, VR4300_PAGE_SIZE = 1 << VR4300_PAGE_BITS };
enum { VR4300_SP = 29, VR4300_RA = 31 };

typedef enum {
    EXCEPTION_INTERRUPT = 0,
    EXCEPTION_TLB_MODIFIED = 1,
    EXCEPTION_TLB_LOAD = 2,
    EXCEPTION_TLB_STORE = 3,
    EXCEPTION_ADDRESS_LOAD = 4,
    EXCEPTION_ADDRESS_STORE = 5,
    EXCEPTION_SYSCALL = 8,
    EXCEPTION_BREAKPOINT = 9,
    EXCEPTION_RESERVED = 10,
    EXCEPTION_UNUSABLE = 11,
    EXCEPTION_OVERFLOW = 12,
    EXCEPTION_TRAP = 13,
    EXCEPTION_FLOAT = 15,
} vr4300_exception_t;

enum {
    STATUS_IE = 1 << 0,
    STATUS_EXL = 1 << 1,
    STATUS_ERL = 1 << 2,
    STATUS_KSU = 3 << 3,
    STATUS_UX = 1 << 5,
    STATUS_SR = 1 << 20,
    STATUS_BEV = 1 << 22,
    STATUS_RE = 1 << 25,
    STATUS_FR = 1 << 26,
    STATUS_CU0 = 1 << 28,
    STATUS_CU1 = 1 << 29,
};
enum { CAUSE_RCP = 1 << 10, CAUSE_RESET_BUTTON = 1 << 12, CAUSE_TIMER = 1 << 15, CAUSE_INTERRUPTS = 0xFF00 };

/* What the instruction before pc was, if it has a delay slot. From DELAY_JUMP on, `jump_target` comes next. */
typedef enum { DELAY_NONE, DELAY_NOT_TAKEN, DELAY_JUMP, DELAY_CALL, DELAY_RETURN } vr4300_delay_t;

typedef struct {
    uint64_t entry_hi;
    uint32_t entry_lo[2]; /* bit 0 of both is the entry's G */
    uint32_t page_mask;
} vr4300_tlb_entry_t;

typedef struct {
    uint64_t context, bad_address, entry_hi, epc, xcontext, error_epc;
    uint64_t latch;                    /* the last value written, which unassigned registers read as */
    uint64_t timer_cycle, wired_cycle; /* when Count next reaches Compare; when Random started from 31 */
    uint32_t index, entry_lo[2], page_mask, wired, count_offset, compare, status, cause, config;
    uint32_t ll_address, watch_lo, watch_hi, parity_error, tag_lo;
} vr4300_cop0_t;

/* All that an instruction can read apart from memory and the TLB. */
typedef struct {
    uint64_t gpr[32], hi, lo, pc, jump_target;
    uint64_t fpr[32];
    uint64_t cop2_latch;
    vr4300_cop0_t cop0;
    uint32_t fcsr;
    uint8_t delay; /* a vr4300_delay_t */
    bool ll_bit;
} vr4300_registers_t;

typedef struct vr4300 vr4300_t;

/* The board. The core serves RAM, which starts at physical address 0, by itself. */
typedef struct {
    uint32_t (*fetch)(vr4300_t *cpu, uint32_t physical);
    /* Aligned accesses of 1, 2, 4 or 8 bytes. A store gets the whole register, since devices ignore the size. */
    uint64_t (*read)(vr4300_t *cpu, uint32_t physical, unsigned size);
    void (*write)(vr4300_t *cpu, uint32_t physical, unsigned size, uint64_t value);
    /* False if the program has put no handler at this vector. */
    bool (*has_handler)(const vr4300_t *cpu, uint32_t vector);
    /* After an exception was entered, or has stopped the CPU; `address` is that of the instruction. */
    void (*exception)(vr4300_t *cpu, vr4300_exception_t code, uint64_t address);
    void (*tlb_written)(vr4300_t *cpu, unsigned index);
    /* The COP0 operations from 32 up, which the chip ignores. */
    void (*extension)(vr4300_t *cpu, uint32_t word);
} vr4300_board_t;

enum { VR4300_MAPPING_COUNT = 512, VR4300_LAP_STORES = 24 };

/* A page that the TLB was seen to map. */
typedef struct {
    uint32_t tag; /* the page's address + 1, or 0 */
    uint32_t frame;
    bool writable;
} vr4300_mapping_t;

/* One lap of what may be an idle loop; see idle.c. */
typedef struct {
    bool recording;
    uint64_t steady_until; /* what it read stays as it is until this cycle; 0 once the lap has had an effect */
    unsigned store_count;
    struct {
        uint32_t address;
        uint64_t before;
    } stores[VR4300_LAP_STORES];
    uint32_t patience; /* cycles to run before the next look */
    uint64_t next_look;
} vr4300_lap_t;

struct vr4300 {
    vr4300_registers_t r;
    vr4300_tlb_entry_t tlb[VR4300_TLB_SIZE];
    bool stopped;
    /* To tell an exception that repeats for ever. */
    uint64_t fault_address, resumed_cycle;
    uint32_t fault_repeats;
    parked_threads_t parked;

    /* Not in the state. */
    machine_t *machine;
    processor_t *processor;
    const vr4300_board_t *board;
    const memory_t *ram;    /* a power of two in size */
    bool board_takes_store; /* uncached stores to RAM go to the board's `write` */
    struct {
        uint64_t pc, jump_target;
        uint8_t delay;
        bool left; /* an exception or ERET has set pc itself */
    } next;        /* what the running instruction leads to */
    vr4300_mapping_t mappings[VR4300_MAPPING_COUNT];
    struct vr4300_decoded *decoded; /* one for each word of RAM */
    vr4300_lap_t lap;
};

extern const cpu_model_t vr4300_model;
extern const bus_translation_t vr4300_translation;

/* Joins the machine as its main processor, with its state under "cpu". */
void vr4300_create(vr4300_t *cpu, bus_t *virtual_bus, const memory_t *ram, const vr4300_board_t *board);
void vr4300_destroy(vr4300_t *cpu);
/* A reset or an NMI. The board then sets what its boot ROM would have. */
void vr4300_reset(vr4300_t *cpu);
bool vr4300_restored(vr4300_t *cpu);

/* Both run until `machine->deadline`, or a little less, and have the same effect: the first instruction by instruction,
 * the second from decoded instructions and skipping idle loops. */
void vr4300_run_plain(vr4300_t *cpu);
void vr4300_run_cached(vr4300_t *cpu);

/* Raises the timer's interrupt if it is due, at a stop point. `r.cop0.timer_cycle` must limit every deadline. */
void vr4300_serve_timer(vr4300_t *cpu);
/* Drives interrupt pins, given as bits of Cause. */
void vr4300_set_interrupt(vr4300_t *cpu, uint32_t lines, bool raised);

/* The board's `read` and `write` tell the skipping of idle loops that an access has had an effect, or that it would do
 * the same again only until a cycle. Without either it is taken to do the same until the deadline. */
static inline void vr4300_note_effect(vr4300_t *cpu) { cpu->lap.steady_until = 0; }
static inline void vr4300_note_steady(vr4300_t *cpu, uint64_t until) {
    cpu->lap.steady_until = MIN(cpu->lap.steady_until, until);
}

/* Count goes up every second cycle. */
static inline uint32_t vr4300_count_at(const vr4300_t *cpu, uint64_t cycle) {
    return (uint32_t)(cycle / 2) + cpu->r.cop0.count_offset;
}

uint64_t vr4300_read_cop0(const vr4300_t *cpu, unsigned index);
/* "TLB miss on load" */
const char *vr4300_exception_name(vr4300_exception_t code);
