/* The probe: how a running machine tells the debugger what it does, for the price of a flag test.
 *
 * Whenever a core calls an out-of-line function here, its registers, `machine->cycle` and the system's `timing` must be
 * true, because the listener looks at them. The listener may peek, poke storage and set registers, but never catches
 * the machine up. A probe changes nothing that the program can see, so a core that skips an idle loop must not do so
 * while a flag in the loop (or `forced_flags`) asks for a call, and must count the instructions that it skips.
 *
 * VBLANK_WITHOUT_PROBE compiles the inline parts away; only the benchmark uses it, to measure their cost.
 */
#pragma once

#include "machine/machine.h"

#ifdef VBLANK_WITHOUT_PROBE
enum { PROBE_ENABLED = 0 };
#else
enum { PROBE_ENABLED = 1 };
#endif

/* The flags to test on each kind of access. Operand fetches test nothing. */
enum {
    PROBE_ON_READ = PROBE_ENABLED * (FLAG_WATCH_READ | FLAG_NEW_DATA),
    PROBE_ON_WRITE = PROBE_ENABLED * (FLAG_WATCH_WRITE | FLAG_FROZEN),
    PROBE_ON_EXECUTE = PROBE_ENABLED * (FLAG_WATCH_EXECUTE | FLAG_NEW_CODE),
};

typedef enum {
    ACCESS_READ = 0,
    ACCESS_WRITE = 1,
    ACCESS_DMA = 2,
    ACCESS_DUMMY = 4, /* a bus cycle whose value the instruction does not use */
} access_trait_t;

typedef struct {
    processor_t *cpu;
    const memory_t *through; /* the address space, or the memory itself when it is reached through a chip's port */
    uint32_t address;        /* in `through` */
    place_t place;
    uint64_t value; /* the listener may replace it */
    uint8_t traits;
    uint8_t size; /* in bytes, from `address` upwards */
} access_t;

typedef struct {
    int kind; /* an index into the system's event kinds */
    int scanline;
    uint32_t address, value;
    const char *text;
} hardware_event_t;

/* Any of these may be NULL, and any may call probe_stop. */
typedef struct probe_listener {
    /* Before a watched instruction, once. True stops the processor before it. */
    bool (*execute)(void *context, processor_t *cpu, uint32_t address, place_t place);
    /* After a watched read; before a watched write. */
    void (*access)(void *context, access_t *access);
    /* After every interrupt is entered, and after every call if `watch_calls`. */
    void (*call)(void *context, processor_t *cpu, const call_frame_t *frame);
    /* If `watch_calls`, after frames left the call stack. */
    void (*unwound)(void *context, processor_t *cpu);
    void (*halt)(void *context, processor_t *cpu, const char *instruction);
    void (*event)(void *context, const hardware_event_t *event);
    void (*log)(void *context, const char *source, const char *text);
} probe_listener_t;

/* Instructions. */

bool probe_execute(processor_t *cpu, uint32_t address);

/* To be asked before each instruction, once it is certain that no interrupt comes first, with the opcode's flag byte.
 * If it says yes, call probe_execute, and take pc and the page afresh afterwards. When probe_execute returns true:
 * - the main CPU returns from `run` with the instruction not begun;
 * - a second processor is now `held`. It stays there in `catch_up`, but runs on where the main CPU's own access to
 *   it demands that. It asks as soon as it arrives at an instruction, even one that it has no time to run yet.
 * Asking twice about one instruction is harmless. */
ALWAYS_INLINE bool probe_wants_instruction(const processor_t *cpu, uint8_t flags) {
    return UNLIKELY((flags | cpu->forced_flags) & PROBE_ON_EXECUTE);
}

/* The instruction now begins. */
ALWAYS_INLINE void probe_instruction(processor_t *cpu, uint32_t address) {
    cpu->instruction_address = address;
    cpu->instructions++;
}

/* STP, JAM and the like have stopped the processor for good. */
void probe_halt(processor_t *cpu, const char *instruction);

/* Data. Each returns the value to use. The `flagged` functions are their out-of-line halves. */

uint8_t probe_flagged_access(processor_t *cpu, const memory_t *through, uint32_t address, uint8_t value,
                             unsigned traits);

/* For the slow path of an address space: after the read, before the write. */
ALWAYS_INLINE uint8_t probe_bus_read(processor_t *cpu, const bus_t *bus, uint32_t address, uint8_t value,
                                     unsigned traits) {
    if (LIKELY(!(bus_flags(bus, address) & PROBE_ON_READ))) return value;
    return probe_flagged_access(cpu, bus->memory, address, value, traits);
}

ALWAYS_INLINE uint8_t probe_bus_write(processor_t *cpu, const bus_t *bus, uint32_t address, uint8_t value,
                                      unsigned traits) {
    if (LIKELY(!(bus_flags(bus, address) & PROBE_ON_WRITE))) return value;
    return probe_flagged_access(cpu, bus->memory, address, value, traits | ACCESS_WRITE);
}

/* For a memory that the program reaches through a port: video memory, sound registers, I/O ports. */
ALWAYS_INLINE uint8_t probe_read(processor_t *cpu, const memory_t *memory, uint32_t offset, uint8_t value,
                                 unsigned traits) {
    if (LIKELY(!(memory->flags[offset] & PROBE_ON_READ))) return value;
    return probe_flagged_access(cpu, memory, offset, value, traits);
}

ALWAYS_INLINE uint8_t probe_write(processor_t *cpu, const memory_t *memory, uint32_t offset, uint8_t value,
                                  unsigned traits) {
    if (LIKELY(!(memory->flags[offset] & PROBE_ON_WRITE))) return value;
    return probe_flagged_access(cpu, memory, offset, value, traits | ACCESS_WRITE);
}

/* A flag in each byte of a word, to test the flags of a wide access at once. */
#define PROBE_EACH_BYTE(flags) (UINT64_C(0x0101010101010101) * (flags))

/* One access of up to 8 bytes inside a page, for a bus wider than a byte: after the read, before the write. It tests
 * the flags itself. The value is a number in the system's byte order. */
uint64_t probe_wide_access(processor_t *cpu, const memory_t *through, uint32_t address, unsigned size, uint64_t value,
                           unsigned traits);

/* DMA out of and into a memory with storage, which the listener hears of byte by byte. The range lies inside it. */
void probe_dma_read(processor_t *cpu, const memory_t *memory, uint32_t offset, uint8_t *bytes, uint32_t length);
void probe_dma_write(processor_t *cpu, const memory_t *memory, uint32_t offset, const uint8_t *bytes, uint32_t length);

/* Adds bits of the lower four to the code/data log of a range, and takes their NEW flags away. */
void probe_log_range(const machine_t *machine, const memory_t *memory, uint32_t offset, uint32_t length, uint8_t bits);

/* Control flow, each after the instruction's last cycle, with pc at the target. */

void probe_first_jump(processor_t *cpu, uint32_t target);
void probe_push_call(processor_t *cpu, call_kind_t kind, uint32_t target, uint32_t return_address,
                     uint32_t stack_pointer);
void probe_unwind(processor_t *cpu, uint32_t stack_pointer);

/* A jump or branch was taken; `flags` is the target's flag byte. */
ALWAYS_INLINE void probe_jump(processor_t *cpu, uint32_t target, uint8_t flags) {
    if (PROBE_ENABLED && UNLIKELY(flags & FLAG_NEW_JUMP)) probe_first_jump(cpu, target);
}

/* A call or an interrupt; `stack_pointer` is from before the pushes. The board's `reset` reports nothing. */
ALWAYS_INLINE void probe_call(processor_t *cpu, call_kind_t kind, uint32_t target, uint32_t return_address,
                              uint32_t stack_pointer) {
    if (PROBE_ENABLED) probe_push_call(cpu, kind, target, return_address, stack_pointer);
}

/* Any return; `stack_pointer` is from after the pulls. Frames unwind by stack pointer, so a pushed address and a
 * return count as a jump, and a routine that drops its caller's address leaves no stale frame. */
ALWAYS_INLINE void probe_return(processor_t *cpu, uint32_t stack_pointer) {
    if (PROBE_ENABLED) probe_unwind(cpu, stack_pointer);
}

/* Events and text. */

ALWAYS_INLINE bool probe_wants_event(const machine_t *machine, int kind) {
    return PROBE_ENABLED && UNLIKELY(machine->wanted_events >> kind & 1);
}

/* For use after probe_wants_event. `scanline` is a lagging chip's own, or EVENT_NOW. */
enum { EVENT_NOW = -1000 };
void probe_event(machine_t *machine, int kind, int scanline, uint32_t address, uint32_t value, const char *format, ...)
    PRINTF_LIKE(6, 7);

/* A line for get_log: the program's own output, or something about the hardware that its author should know. */
void probe_log(machine_t *machine, const char *source, const char *format, ...) PRINTF_LIKE(3, 4);

/* Adds bits to the code/data log for what a chip fetches by itself, such as NES tiles and samples. */
static inline void probe_log_use(const machine_t *machine, const memory_t *memory, uint32_t offset, uint8_t bits) {
    if (PROBE_ENABLED && memory->log && !machine->code_log_paused) memory->log[offset] |= bits;
}

/* For the layers above the boards. */

/* Ends the run at the next stop point. */
static inline void probe_stop(machine_t *machine) { machine->until = machine->deadline = 0; }

/* Adds FLAG_WATCH bits to a range of any memory type. They may fire elsewhere too: the listener checks the address. */
void probe_watch(memory_t *memory, uint32_t first, uint32_t last, uint8_t flags);
void probe_clear_watches(machine_t *machine);

/* Gives every memory with storage a code/data log. */
void probe_start_code_log(machine_t *machine);
/* To be called after a memory's `log` was replaced or cleared. */
void probe_code_log_changed(memory_t *memory);
