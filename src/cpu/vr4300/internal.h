/* What the files of the VR4300 share. */
#pragma once

#include "cpu/mips/mips.h"
#include "cpu/vr4300/vr4300.h"

#include <string.h>

enum {
    COP0_INDEX = 0,
    COP0_RANDOM = 1,
    COP0_ENTRY_LO0 = 2,
    COP0_ENTRY_LO1 = 3,
    COP0_CONTEXT = 4,
    COP0_PAGE_MASK = 5,
    COP0_WIRED = 6,
    COP0_BAD_ADDRESS = 8,
    COP0_COUNT = 9,
    COP0_ENTRY_HI = 10,
    COP0_COMPARE = 11,
    COP0_STATUS = 12,
    COP0_CAUSE = 13,
    COP0_EPC = 14,
    COP0_PRID = 15,
    COP0_CONFIG = 16,
    COP0_LL_ADDRESS = 17,
    COP0_WATCH_LO = 18,
    COP0_WATCH_HI = 19,
    COP0_XCONTEXT = 20,
    COP0_PARITY_ERROR = 26,
    COP0_CACHE_ERROR = 27,
    COP0_TAG_LO = 28,
    COP0_TAG_HI = 29,
    COP0_ERROR_EPC = 30,
};

#define KSEG0 UINT64_C(0xFFFFFFFF80000000)
#define ENTRY_HI_PAGE UINT64_C(0xC00000FFFFFFE000)
enum { KSEG_SIZE = 0x20000000, ENTRY_HI_ASID = 0xFF };
enum { FCSR_CONDITION = 1 << 23, FCSR_WRITABLE = 0x0183FFFF, FPU_REVISION = 0xA00 };
/* Latencies beyond the first cycle: the manual's table 3-12. */
enum { MULT_CYCLES = 4, DMULT_CYCLES = 7, DIV_CYCLES = 36, DDIV_CYCLES = 68 };

typedef enum { MODE_KERNEL, MODE_SUPERVISOR, MODE_USER } vr4300_mode_t;

static inline uint64_t extend32(uint64_t value) { return (uint64_t)(int64_t)(int32_t)value; }
static inline uint64_t immediate_of(uint32_t word) { return (uint64_t)(int64_t)(int16_t)word; }

static inline vr4300_mode_t vr4300_mode(const vr4300_t *cpu) {
    uint32_t status = cpu->r.cop0.status;
    return status & (STATUS_EXL | STATUS_ERL) ? MODE_KERNEL : MIN((status & STATUS_KSU) >> 3, MODE_USER);
}

/* The present mode's KX, SX or UX. */
static inline bool vr4300_wide_addresses(const vr4300_t *cpu) {
    return cpu->r.cop0.status & STATUS_UX << (MODE_USER - vr4300_mode(cpu));
}

ALWAYS_INLINE uint64_t load_big_endian(const uint8_t *bytes, unsigned size) {
    uint64_t value = 0;
    memcpy(&value, bytes, size);
    return size == 1   ? value
           : size == 2 ? __builtin_bswap16((uint16_t)value)
           : size == 4 ? __builtin_bswap32((uint32_t)value)
                       : __builtin_bswap64(value);
}

ALWAYS_INLINE void store_big_endian(uint8_t *bytes, unsigned size, uint64_t value) {
    uint64_t swapped = size == 1   ? value
                       : size == 2 ? __builtin_bswap16((uint16_t)value)
                       : size == 4 ? __builtin_bswap32((uint32_t)value)
                                   : __builtin_bswap64(value);
    memcpy(bytes, &swapped, size);
}

static inline uint64_t low_bytes(unsigned count) { return UINT64_MAX >> (64 - 8 * count); }

/* The result of LWL, LWR, LDL or LDR, which loaded `count` bytes from byte `first` of a unit. */
static inline uint64_t merge_loaded(uint64_t old, uint64_t loaded, unsigned unit, unsigned first, unsigned count,
                                    bool left) {
    uint64_t mask = low_bytes(count) << 8 * first, value = (loaded << 8 * first & mask) | (old & ~mask);
    /* The sign is extended only when the word's top byte is loaded. */
    return unit == 4 && (left || count == 4) ? extend32(value) : value;
}

/* With Status.FR clear there are 16 registers, and a move of an odd word means the upper half of the even one. */
static inline unsigned fpr_pairing(const vr4300_registers_t *r) { return !(r->cop0.status & STATUS_FR); }

static inline uint64_t *fpr_double(vr4300_registers_t *r, unsigned index) { return &r->fpr[index & ~fpr_pairing(r)]; }

static inline uint32_t fpr_word(const vr4300_registers_t *r, unsigned index) {
    return (uint32_t)(r->fpr[index & ~fpr_pairing(r)] >> 32 * (index & fpr_pairing(r)));
}

static inline void fpr_set_word(vr4300_registers_t *r, unsigned index, uint32_t value) {
    unsigned shift = 32 * (index & fpr_pairing(r));
    uint64_t *fpr = fpr_double(r, index);
    *fpr = (*fpr & ~((uint64_t)UINT32_MAX << shift)) | (uint64_t)value << shift;
}

/* The multiplier is 35 bits wide on one side, which shows when an operand is not a proper 32-bit number. */
static inline void multiply_words(vr4300_registers_t *r, uint64_t a, uint64_t b, bool is_signed) {
    uint64_t product = is_signed ? a * (uint64_t)((int64_t)(b << 29) >> 29) : (uint64_t)(uint32_t)a * (uint32_t)b;
    r->lo = extend32(product);
    r->hi = extend32(product >> 32);
}

/* step.c. False if the probe has stopped the CPU before the instruction. */
bool vr4300_step(vr4300_t *cpu);
/* Tells the probe of a jump whose delay slot has run. */
void vr4300_report_jump(vr4300_t *cpu, vr4300_delay_t kind, uint32_t slot_address);
/* Does what comes before instructions: waits while stopped, or enters an interrupt. True if time has passed. */
bool vr4300_attend(vr4300_t *cpu);

/* exceptions.c */
void vr4300_raise(vr4300_t *cpu, vr4300_exception_t code, unsigned coprocessor);
void vr4300_raise_for_address(vr4300_t *cpu, vr4300_exception_t code, uint64_t address, bool tlb_refill);
void vr4300_return_from_exception(vr4300_t *cpu);
/* These raise the exception when they return false. */
bool vr4300_coprocessor_usable(vr4300_t *cpu, unsigned coprocessor);
bool vr4300_allows_64_bits(vr4300_t *cpu);

static inline bool vr4300_interrupt_pending(const vr4300_t *cpu) {
    const vr4300_cop0_t *cop0 = &cpu->r.cop0;
    return (cop0->status & (STATUS_IE | STATUS_EXL | STATUS_ERL)) == STATUS_IE &&
           (cop0->status & cop0->cause & CAUSE_INTERRUPTS);
}

/* cop0.c */
void vr4300_write_cop0(vr4300_t *cpu, unsigned index, uint64_t value);
void vr4300_execute_cop0(vr4300_t *cpu, uint32_t word);

/* mmu.c */
typedef struct {
    uint32_t physical;
    bool uncached;
} vr4300_location_t;

/* False after raising an exception. */
bool vr4300_translate(vr4300_t *cpu, uint64_t address, bool write, vr4300_location_t *location);
void vr4300_forget_mappings(vr4300_t *cpu);
void vr4300_tlb_read(vr4300_t *cpu);
void vr4300_tlb_write(vr4300_t *cpu, unsigned index);
void vr4300_tlb_probe(vr4300_t *cpu);

static inline vr4300_mapping_t *vr4300_mapping_slot(vr4300_t *cpu, uint64_t address) {
    return &cpu->mappings[(address >> VR4300_PAGE_BITS) % VR4300_MAPPING_COUNT];
}

static inline uint32_t vr4300_mapping_tag(uint64_t address) { return ((uint32_t)address & -VR4300_PAGE_SIZE) + 1; }

/* load_store.c: the opcodes 26, 27 and from 32 up. */
void vr4300_execute_memory(vr4300_t *cpu, uint32_t word);

/* fpu.c. An arithmetic instruction of COP1: its cycles beyond the first, or FPU_TRAPS with only the causes changed. */
enum { FPU_TRAPS = -1 };
int vr4300_fpu_compute(vr4300_registers_t *r, uint32_t word);
/* The rest of COP1 apart from its branches. */
void vr4300_execute_cop1(vr4300_t *cpu, uint32_t word);

/* cached.c. Runs until `end` or the deadline. */
void vr4300_run_decoded(vr4300_t *cpu, uint64_t end);
void vr4300_allocate_decoded(vr4300_t *cpu);
