/* The cached interpreter: threaded code over decoded instructions, for kernel mode and RAM. Whatever is rare, may trap
 * or concerns the probe is handed to the plain interpreter before it has had any effect.
 *
 * Each entry is compared with RAM as it runs, so nobody has to say that code was overwritten. While it runs straight
 * on, pc, the clock and the count of instructions all follow from `at`, the offset in RAM. */
#ifndef __clang__
/* Or GCC merges the jumps that end the handlers, and the host can no longer predict them one by one. */
#pragma GCC optimize("no-gcse", "no-crossjumping")
#endif

#include "cpu/vr4300/decode.h"
#include "cpu/vr4300/internal.h"

enum { BYTES_A_CYCLE = 4 / VR4300_CYCLES, NOT_IN_RAM = -1, UNCACHED = 1 << 30 };
_Static_assert(sizeof(vr4300_decoded_t) == 16 && 4 % VR4300_CYCLES == 0, "entries and cycles scale with the offset");

void vr4300_allocate_decoded(vr4300_t *cpu) { cpu->decoded = alloc_zeroed(cpu->ram->size / 4 * sizeof *cpu->decoded); }

/* The offset in RAM of an address outside KSEG0, with UNCACHED added for KSEG1. */
static NEVER_INLINE int64_t find_in_ram(vr4300_t *cpu, uint64_t address, unsigned size, bool write) {
    if (address & (size - 1) || address != extend32(address)) return NOT_IN_RAM;
    uint64_t uncached = address - (KSEG0 + KSEG_SIZE);
    if (uncached < cpu->ram->size) return write && cpu->board_takes_store ? NOT_IN_RAM : (int64_t)uncached + UNCACHED;
    const vr4300_mapping_t *mapping = vr4300_mapping_slot(cpu, address);
    if (mapping->tag != vr4300_mapping_tag(address) || mapping->frame >= cpu->ram->size ||
        (write && !mapping->writable))
        return NOT_IN_RAM;
    return mapping->frame + (int64_t)(address % VR4300_PAGE_SIZE);
}

ALWAYS_INLINE bool any_flagged(const uint8_t *flags, unsigned size, uint8_t wanted) {
    uint64_t all = 0;
    memcpy(&all, flags, size);
    return all & PROBE_EACH_BYTE(wanted);
}

ALWAYS_INLINE bool leaves_32_bits(int64_t sum) { return sum != (int32_t)sum; }

ALWAYS_INLINE uint64_t load_unit(const uint8_t *bytes, unsigned size) {
    return size == 4 ? load_big_endian(bytes, 4) : load_big_endian(bytes, 8);
}

ALWAYS_INLINE void merge_into_unit(uint8_t *bytes, unsigned size, uint64_t value, uint64_t mask) {
    uint64_t merged = (load_unit(bytes, size) & ~mask) | (value & mask);
    if (size == 4)
        store_big_endian(bytes, 4, merged);
    else
        store_big_endian(bytes, 8, merged);
}

/* clang-format off */
#define LABEL_ADDRESS(name) &&run_##name,
#define OP (*op)
#define RS r->gpr[OP.s]
#define RT r->gpr[OP.t]
#define IMMEDIATE ((uint64_t)(int64_t)OP.immediate)
#define NOW (cpu->machine->cycle + cycles - (out_of_time - at) / BYTES_A_CYCLE)
#define ADDRESS (RS + IMMEDIATE)

#define DISPATCH() do { \
        uint32_t word_bytes; \
        memcpy(&word_bytes, ram + at, 4); \
        op = (vr4300_decoded_t *)((uint8_t *)decoded + at * 4); \
        if (UNLIKELY(word_bytes != OP.bytes || (flags[at] & PROBE_ON_EXECUTE))) goto check; \
        goto *labels[OP.operation]; \
    } while (0)
#define NEXT() do { at += 4; if (at >= end) goto boundary; DISPATCH(); } while (0)
#define RESULT(value) do { r->gpr[OP.d] = (value); NEXT(); } while (0)
#define STALL(cycles) do { out_of_time -= (cycles) * BYTES_A_CYCLE; end = MIN(end, out_of_time); } while (0)

/* A jump ends the straight run after its slot. One whose slot does not fit in, or that sits in a slot, is not run here. */
#define NEED_SLOT() do { if (UNLIKELY(at + 4 >= end)) goto run_PLAIN; } while (0)
#define JUMP(kind) do { delay = (kind); at += 4; slot = at; end = at + 4; DISPATCH(); } while (0)
#define BRANCH(condition) do { \
        NEED_SLOT(); \
        if (condition) { target = origin + at + IMMEDIATE; JUMP(DELAY_JUMP); } \
        if (OP.likely) goto skip_slot; \
        at += 4; \
        slot = at; \
        DISPATCH(); \
    } while (0)

#define IS_WATCHED(size, write) any_flagged(flags + offset, size, (write) ? PROBE_ON_WRITE : PROBE_ON_READ)
/* Sets `offset` to the place in RAM. */
#define LOCATE(address, size, write) do { \
        offset = (address) - KSEG0; \
        if (UNLIKELY(offset & (beyond_ram | ((size) - 1)))) { \
            int64_t found = find_in_ram(cpu, offset + KSEG0, size, write); \
            offset = found & ~UNCACHED; \
            if (found == NOT_IN_RAM || IS_WATCHED(size, write)) goto run_PLAIN; \
            if (!(write) && (found & UNCACHED)) STALL(VR4300_UNCACHED_LOAD_CYCLES); \
        } else if (UNLIKELY(IS_WATCHED(size, write))) { \
            goto run_PLAIN; \
        } \
    } while (0)
#define LOAD(size, type) do { LOCATE(ADDRESS, size, false); RESULT((uint64_t)(type)load_big_endian(ram + offset, size)); } while (0)
#define STORE(size, value) do { LOCATE(ADDRESS, size, true); store_big_endian(ram + offset, size, value); NEXT(); } while (0)
/* The flags of the whole doubleword are tested, which errs towards the plain interpreter. */
#define LOCATE_UNIT(write) do { \
        byte = ADDRESS & (OP.size - 1); \
        LOCATE(ADDRESS & -UINT64_C(8), 8, write); \
        offset += ADDRESS & 7 & -OP.size; \
    } while (0)
#define NEED_FPU() do { if (UNLIKELY(!(r->cop0.status & STATUS_CU1))) goto run_PLAIN; } while (0)

/* Runs from pc, which is not in a delay slot, for up to `cycles`. True if the next instruction is for vr4300_step. */
static bool run_threaded(vr4300_t *cpu, int64_t cycles) {
    static const void *const labels[] = {VR4300_OPERATIONS(LABEL_ADDRESS)};
    vr4300_registers_t *const r = &cpu->r;
    processor_t *const processor = cpu->processor;
    vr4300_decoded_t *const decoded = cpu->decoded;
    uint8_t *const ram = cpu->ram->bytes;
    const uint8_t *const flags = cpu->ram->flags;
    const uint64_t beyond_ram = ~(cpu->ram->size - 1);
    const place_t ram_place = place_make(cpu->ram->index, 0);

    vr4300_decoded_t *op = NULL;
    int64_t at = 0, end = 0;
    int64_t out_of_time = cycles * BYTES_A_CYCLE; /* the offset at which the time would be up */
    int64_t landed = 0, slot = -1;                /* where the straight run began, and its latest delay slot */
    uint64_t origin = 0;                          /* pc - at */
    uint64_t target = r->pc, offset = 0;
    vr4300_delay_t delay = DELAY_NONE;            /* of a jump that was taken */
    unsigned byte = 0;
    bool wants_plain = false;
    goto land;

check:
    if (flags[at] & PROBE_ON_EXECUTE) goto run_PLAIN;
    { uint32_t bytes; memcpy(&bytes, ram + at, 4); *op = vr4300_decode(bytes); }
    goto *labels[OP.operation];

run_NOP: NEXT();
run_SLL: RESULT(extend32(RT << OP.immediate));
run_SRL: RESULT(extend32((uint32_t)RT >> OP.immediate));
run_SRA: RESULT(extend32(RT >> OP.immediate));
run_SLLV: RESULT(extend32(RT << (RS & 31)));
run_SRLV: RESULT(extend32((uint32_t)RT >> (RS & 31)));
run_SRAV: RESULT(extend32(RT >> (RS & 31)));
run_DSLL: RESULT(RT << OP.immediate);
run_DSRL: RESULT(RT >> OP.immediate);
run_DSRA: RESULT((uint64_t)((int64_t)RT >> OP.immediate));
run_DSLLV: RESULT(RT << (RS & 63));
run_DSRLV: RESULT(RT >> (RS & 63));
run_DSRAV: RESULT((uint64_t)((int64_t)RT >> (RS & 63)));
run_ADD: if (leaves_32_bits((int64_t)(int32_t)RS + (int32_t)RT)) goto run_PLAIN;
run_ADDU: RESULT(extend32(RS + RT));
run_SUB: if (leaves_32_bits((int64_t)(int32_t)RS - (int32_t)RT)) goto run_PLAIN;
run_SUBU: RESULT(extend32(RS - RT));
run_DADDU: RESULT(RS + RT);
run_DSUBU: RESULT(RS - RT);
run_AND: RESULT(RS & RT);
run_OR: RESULT(RS | RT);
run_XOR: RESULT(RS ^ RT);
run_NOR: RESULT(~(RS | RT));
run_SLT: RESULT((int64_t)RS < (int64_t)RT);
run_SLTU: RESULT(RS < RT);
run_ADDI: if (leaves_32_bits((int64_t)(int32_t)RS + OP.immediate)) goto run_PLAIN;
run_ADDIU: RESULT(extend32(RS + IMMEDIATE));
run_DADDIU: RESULT(RS + IMMEDIATE);
run_SLTI: RESULT((int64_t)RS < OP.immediate);
run_SLTIU: RESULT(RS < IMMEDIATE);
run_ANDI: RESULT(RS & IMMEDIATE);
run_ORI: RESULT(RS | IMMEDIATE);
run_XORI: RESULT(RS ^ IMMEDIATE);
run_LUI: RESULT(IMMEDIATE);
run_MFHI: RESULT(r->hi);
run_MFLO: RESULT(r->lo);
run_MULT: multiply_words(r, RS, RT, true); STALL(MULT_CYCLES); NEXT();
run_MULTU: multiply_words(r, RS, RT, false); STALL(MULT_CYCLES); NEXT();
run_TEQ: if (RS == RT) goto run_PLAIN; NEXT();
run_CACHE: if (ADDRESS - KSEG0 >= KSEG_SIZE) goto run_PLAIN; NEXT();

run_MFC0: RESULT(extend32(OP.s == COP0_STATUS ? r->cop0.status : vr4300_count_at(cpu, NOW + VR4300_CYCLES)));
run_MTC0_STATUS: /* programs mask and unmask interrupts all the time */
    if (((RT ^ r->cop0.status) & ~(STATUS_IE | CAUSE_INTERRUPTS) & UINT32_MAX) || (RT & STATUS_IE && RT & r->cop0.cause & CAUSE_INTERRUPTS))
        goto run_PLAIN;
    r->cop0.status = (uint32_t)(r->cop0.latch = RT);
    NEXT();

run_J: NEED_SLOT(); target = ((origin + at + 4) & ~UINT64_C(0x0FFFFFFF)) | IMMEDIATE; JUMP(DELAY_JUMP);
run_JAL:
    NEED_SLOT();
    target = ((origin + at + 4) & ~UINT64_C(0x0FFFFFFF)) | IMMEDIATE;
    r->gpr[VR4300_RA] = origin + at + 8;
    JUMP(DELAY_CALL);
run_JR: NEED_SLOT(); target = RS; JUMP(DELAY_JUMP);
run_RETURN: NEED_SLOT(); target = RS; JUMP(DELAY_RETURN);
run_JALR: NEED_SLOT(); target = RS; r->gpr[OP.d] = origin + at + 8; JUMP(DELAY_CALL);
run_BEQ: BRANCH(RS == RT);
run_BNE: BRANCH(RS != RT);
run_BLEZ: BRANCH((int64_t)RS <= 0);
run_BGTZ: BRANCH((int64_t)RS > 0);
run_BLTZ: BRANCH((int64_t)RS < 0);
run_BGEZ: BRANCH((int64_t)RS >= 0);
run_BC1: NEED_FPU(); BRANCH((bool)(r->fcsr & FCSR_CONDITION) == (OP.t & 1));

run_LB: LOAD(1, int8_t);
run_LBU: LOAD(1, uint8_t);
run_LH: LOAD(2, int16_t);
run_LHU: LOAD(2, uint16_t);
run_LW: LOAD(4, int32_t);
run_LWU: LOAD(4, uint32_t);
run_LD: LOAD(8, uint64_t);
run_SB: STORE(1, RT);
run_SH: STORE(2, RT);
run_SW: STORE(4, RT);
run_SD: STORE(8, RT);
run_LOAD_LEFT:
    LOCATE_UNIT(false);
    RESULT(merge_loaded(RT, load_unit(ram + offset, OP.size), OP.size, byte, OP.size - byte, true));
run_LOAD_RIGHT:
    LOCATE_UNIT(false);
    RESULT(merge_loaded(RT, load_unit(ram + offset, OP.size) >> 8 * (OP.size - 1 - byte), OP.size, 0, byte + 1, false));
run_STORE_LEFT:
    LOCATE_UNIT(true);
    merge_into_unit(ram + offset, OP.size, RT >> 8 * byte, low_bytes(OP.size - byte));
    NEXT();
run_STORE_RIGHT:
    LOCATE_UNIT(true);
    merge_into_unit(ram + offset, OP.size, RT << 8 * (OP.size - 1 - byte), UINT64_MAX << 8 * (OP.size - 1 - byte));
    NEXT();

run_LWC1: NEED_FPU(); LOCATE(ADDRESS, 4, false); fpr_set_word(r, OP.t, (uint32_t)load_big_endian(ram + offset, 4)); NEXT();
run_LDC1: NEED_FPU(); LOCATE(ADDRESS, 8, false); *fpr_double(r, OP.t) = load_big_endian(ram + offset, 8); NEXT();
run_SWC1: NEED_FPU(); STORE(4, fpr_word(r, OP.t));
run_SDC1: NEED_FPU(); STORE(8, *fpr_double(r, OP.t));
run_MFC1: NEED_FPU(); RESULT(extend32(fpr_word(r, OP.s)));
run_MTC1: NEED_FPU(); fpr_set_word(r, OP.s, (uint32_t)RT); NEXT();
run_FPU: {
    NEED_FPU();
    int64_t latency = vr4300_fpu_compute(r, (uint32_t)OP.immediate);
    if (UNLIKELY(latency == FPU_TRAPS)) goto run_PLAIN;
    STALL(latency);
    NEXT();
}
    /* clang-format on */

skip_slot:
    target = origin + at + 8;
    at += 4;
    out_of_time -= 4;
    goto end_straight_run;

boundary:
    if (!delay) goto leave;
    offset = target - KSEG0;
    if (UNLIKELY(offset & (beyond_ram | 3))) {
        int64_t found = find_in_ram(cpu, target, 4, false);
        if (found == NOT_IN_RAM) goto leave;
        offset = found & ~UNCACHED;
    }
    if (delay == DELAY_JUMP) {
        if (UNLIKELY(flags[offset] & FLAG_NEW_JUMP)) goto leave;
    } else if (delay == DELAY_RETURN) {
        if (!linked_return_quietly(processor, (uint32_t)target, (uint32_t)r->gpr[VR4300_SP])) goto leave;
    } else {
        uint32_t after = (uint32_t)(origin + at);
        call_frame_t frame = {after - 8,
                              (uint32_t)target,
                              after,
                              ram_place + (uint32_t)at - 8,
                              ram_place + (uint32_t)offset,
                              (uint32_t)r->gpr[VR4300_SP],
                              CALL_SUBROUTINE};
        if (UNLIKELY(flags[offset] & FLAG_NEW_CALL) || !linked_call_quietly(processor, frame)) goto leave;
    }
    delay = DELAY_NONE;

end_straight_run:
    processor->instructions += (uint64_t)(at - landed) / 4;
    processor->instruction_address = (uint32_t)(origin + at - 4);
    slot = -1;

land:
    offset = target - KSEG0;
    end = (int64_t)-beyond_ram;
    if (UNLIKELY(offset & (beyond_ram | 3))) {
        int64_t found = find_in_ram(cpu, target, 4, false);
        offset = found == NOT_IN_RAM ? 0 : found & ~UNCACHED;
        wants_plain = found == NOT_IN_RAM;
        end = wants_plain ? 0 : (int64_t)(offset | (VR4300_PAGE_SIZE - 1)) + 1;
    }
    out_of_time += (int64_t)offset - at;
    landed = at = (int64_t)offset;
    origin = target - offset;
    end = MIN(end, out_of_time);
    if (UNLIKELY(at >= end)) goto leave;
    DISPATCH();

run_PLAIN:
    wants_plain = true;
leave:
    cpu->machine->cycle = NOW;
    processor->instructions += (uint64_t)(at - landed) / 4;
    if (at != landed) processor->instruction_address = (uint32_t)(origin + at - 4);
    r->pc = origin + at;
    if (at == slot) {
        r->delay = delay ? delay : DELAY_NOT_TAKEN;
        r->jump_target = delay ? target : 0;
    } else if (delay) {
        r->pc = target;
        vr4300_report_jump(cpu, delay, processor->instruction_address);
    }
    return wants_plain;
}

void vr4300_run_decoded(vr4300_t *cpu, uint64_t end) {
    machine_t *machine = cpu->machine;
    while (machine->cycle < MIN(end, machine->deadline)) {
        bool plain = cpu->r.delay || cpu->processor->forced_flags || vr4300_mode(cpu) != MODE_KERNEL ||
                     run_threaded(cpu, (int64_t)(MIN(end, machine->deadline) - machine->cycle));
        if (plain && machine->cycle < machine->deadline && !vr4300_step(cpu)) return;
    }
}
