/* The plain interpreter: it fetches, decodes and runs one instruction at a time, and defines what the cached one must
 * do. */
#include "cpu/vr4300/internal.h"

static void jump(vr4300_t *cpu, uint64_t target, vr4300_delay_t kind) {
    cpu->next.jump_target = target;
    cpu->next.delay = kind;
}

/* Targets and links count from the delay slot, which for a branch in another's slot is the other's target. */
static uint64_t link_address(const vr4300_t *cpu) { return cpu->next.pc + 4; }

static void branch(vr4300_t *cpu, uint32_t word, bool taken, bool likely, vr4300_delay_t kind) {
    if (taken) {
        jump(cpu, cpu->next.pc + (immediate_of(word) << 2), kind);
    } else if (likely) {
        cpu->next.pc += 4;
        cpu->machine->cycle += VR4300_CYCLES;
    } else {
        cpu->next.delay = DELAY_NOT_TAKEN;
    }
}

static void add_checked(vr4300_t *cpu, uint64_t *target, uint64_t a, uint64_t b, bool subtract, bool is_double) {
    uint64_t result = subtract ? a - b : a + b;
    uint64_t overflow = (subtract ? a ^ b : ~(a ^ b)) & (a ^ result);
    if (overflow >> (is_double ? 63 : 31) & 1)
        vr4300_raise(cpu, EXCEPTION_OVERFLOW, 0);
    else
        *target = is_double ? result : extend32(result);
}

/* The low three bits of the trap instructions. */
static void trap(vr4300_t *cpu, unsigned condition, uint64_t a, uint64_t b) {
    bool less = condition & 1 ? a < b : (int64_t)a < (int64_t)b;
    if (condition == 5 || condition == 7)
        vr4300_raise(cpu, EXCEPTION_RESERVED, 0);
    else if ((condition & 4 ? a == b : !less) != (bool)(condition & 2))
        vr4300_raise(cpu, EXCEPTION_TRAP, 0);
}

/* Division by zero does not trap: the divider ends with all ones, before the sign is put back. */
static void divide(vr4300_registers_t *r, uint64_t a, uint64_t b, bool is_signed) {
    if (!b) {
        r->lo = is_signed && (int64_t)a < 0 ? 1 : UINT64_MAX;
        r->hi = a;
    } else if (is_signed && b == UINT64_MAX) {
        r->lo = -a;
        r->hi = 0;
    } else {
        r->lo = is_signed ? (uint64_t)((int64_t)a / (int64_t)b) : a / b;
        r->hi = is_signed ? (uint64_t)((int64_t)a % (int64_t)b) : a % b;
    }
}

static void multiply_or_divide(vr4300_t *cpu, unsigned function, uint64_t a, uint64_t b) {
    static const uint8_t latencies[] = {MULT_CYCLES, DIV_CYCLES, DMULT_CYCLES, DDIV_CYCLES};
    vr4300_registers_t *r = &cpu->r;
    bool is_signed = !(function & 1);
    unsigned kind = function >> 1 & 3;
    cpu->machine->cycle += latencies[kind];
    if (kind == 0) {
        multiply_words(r, a, b, is_signed);
    } else if (kind == 1) {
        divide(r, is_signed ? extend32(a) : (uint32_t)a, is_signed ? extend32(b) : (uint32_t)b, is_signed);
        r->lo = extend32(r->lo);
        r->hi = extend32(r->hi);
    } else if (kind == 2) {
        __uint128_t product = is_signed ? (__uint128_t)((__int128_t)(int64_t)a * (int64_t)b) : (__uint128_t)a * b;
        r->lo = (uint64_t)product;
        r->hi = (uint64_t)(product >> 64);
    } else {
        divide(r, a, b, is_signed);
    }
}

static void execute_special(vr4300_t *cpu, uint32_t word) {
    static const uint64_t needs_64_bits = UINT64_C(0xDD00F000F0D00000);
    vr4300_registers_t *r = &cpu->r;
    unsigned function = word & 63, sa = mips_sa(word);
    uint64_t rs = r->gpr[mips_rs(word)], rt = r->gpr[mips_rt(word)], *rd = &r->gpr[mips_rd(word)];
    if ((needs_64_bits >> function & 1) && !vr4300_allows_64_bits(cpu)) return;
    switch (function) {
    case 0: *rd = extend32(rt << sa); break;
    case 2: *rd = extend32((uint32_t)rt >> sa); break;
    case 3: *rd = extend32(rt >> sa); break; /* the upper word shifts in, whatever it holds */
    case 4: *rd = extend32(rt << (rs & 31)); break;
    case 6: *rd = extend32((uint32_t)rt >> (rs & 31)); break;
    case 7: *rd = extend32(rt >> (rs & 31)); break;
    case 8: jump(cpu, rs, mips_rs(word) == VR4300_RA ? DELAY_RETURN : DELAY_JUMP); break;
    case 9:
        *rd = link_address(cpu);
        jump(cpu, rs, mips_rd(word) ? DELAY_CALL : DELAY_JUMP);
        break;
    case 12: vr4300_raise(cpu, EXCEPTION_SYSCALL, 0); break;
    case 13: vr4300_raise(cpu, EXCEPTION_BREAKPOINT, 0); break;
    case 15: break; /* SYNC */
    case 16: *rd = r->hi; break;
    case 17: r->hi = rs; break;
    case 18: *rd = r->lo; break;
    case 19: r->lo = rs; break;
    case 20: *rd = rt << (rs & 63); break;
    case 22: *rd = rt >> (rs & 63); break;
    case 23: *rd = (uint64_t)((int64_t)rt >> (rs & 63)); break;
    case 24 ... 31: multiply_or_divide(cpu, function, rs, rt); break;
    case 32:
    case 34:
    case 44:
    case 46: add_checked(cpu, rd, rs, rt, function & 2, function & 8); break;
    case 33: *rd = extend32(rs + rt); break;
    case 35: *rd = extend32(rs - rt); break;
    case 36: *rd = rs & rt; break;
    case 37: *rd = rs | rt; break;
    case 38: *rd = rs ^ rt; break;
    case 39: *rd = ~(rs | rt); break;
    case 42: *rd = (int64_t)rs < (int64_t)rt; break;
    case 43: *rd = rs < rt; break;
    case 45: *rd = rs + rt; break;
    case 47: *rd = rs - rt; break;
    case 48 ... 55: trap(cpu, function & 7, rs, rt); break;
    case 56: *rd = rt << sa; break;
    case 58: *rd = rt >> sa; break;
    case 59: *rd = (uint64_t)((int64_t)rt >> sa); break;
    case 60: *rd = rt << (sa + 32); break;
    case 62: *rd = rt >> (sa + 32); break;
    case 63: *rd = (uint64_t)((int64_t)rt >> (sa + 32)); break;
    default: vr4300_raise(cpu, EXCEPTION_RESERVED, 0);
    }
}

static void execute_regimm(vr4300_t *cpu, uint32_t word) {
    unsigned operation = mips_rt(word);
    uint64_t rs = cpu->r.gpr[mips_rs(word)];
    if (!(operation & 12)) {
        bool links = operation & 16;
        if (links) cpu->r.gpr[VR4300_RA] = link_address(cpu);
        /* A link to the instruction after the slot only asks where the program is. */
        branch(cpu, word, ((int64_t)rs >= 0) == (operation & 1), operation & 2,
               links && immediate_of(word) != 1 ? DELAY_CALL : DELAY_JUMP);
    } else if (operation >> 3 == 1) {
        trap(cpu, operation & 7, rs, immediate_of(word));
    } else {
        vr4300_raise(cpu, EXCEPTION_RESERVED, 0);
    }
}

/* Nothing is fitted as COP2, but moves to and from it pass through one latch. */
static void execute_cop2(vr4300_t *cpu, uint32_t word) {
    uint64_t *rt = &cpu->r.gpr[mips_rt(word)];
    switch (mips_rs(word)) {
    case 0:
    case 2: *rt = extend32(cpu->r.cop2_latch); break;
    case 1: *rt = cpu->r.cop2_latch; break;
    case 4:
    case 5:
    case 6: cpu->r.cop2_latch = *rt; break;
    default: vr4300_raise(cpu, EXCEPTION_RESERVED, 2);
    }
}

static void execute(vr4300_t *cpu, uint32_t word) {
    vr4300_registers_t *r = &cpu->r;
    unsigned opcode = word >> 26;
    uint64_t rs = r->gpr[mips_rs(word)], *rt = &r->gpr[mips_rt(word)], immediate = immediate_of(word);
    switch (opcode) {
    case 0: execute_special(cpu, word); break;
    case 1: execute_regimm(cpu, word); break;
    case 2:
    case 3:
        if (opcode == 3) r->gpr[VR4300_RA] = link_address(cpu);
        jump(cpu, (cpu->next.pc & ~UINT64_C(0x0FFFFFFF)) | (word & 0x03FFFFFF) << 2,
             opcode == 3 ? DELAY_CALL : DELAY_JUMP);
        break;
    case 4 ... 7:
    case 20 ... 23:
        branch(cpu, word, (opcode & 2 ? (int64_t)rs <= 0 : rs == *rt) != (opcode & 1), opcode & 16, DELAY_JUMP);
        break;
    case 8: add_checked(cpu, rt, rs, immediate, false, false); break;
    case 9: *rt = extend32(rs + immediate); break;
    case 10: *rt = (int64_t)rs < (int64_t)immediate; break;
    case 11: *rt = rs < immediate; break;
    case 12: *rt = rs & (uint16_t)word; break;
    case 13: *rt = rs | (uint16_t)word; break;
    case 14: *rt = rs ^ (uint16_t)word; break;
    case 15: *rt = immediate << 16; break;
    case 16: vr4300_execute_cop0(cpu, word); break;
    case 17:
        if (!vr4300_coprocessor_usable(cpu, 1)) break;
        if (mips_rs(word) == 8 && mips_rt(word) < 4)
            branch(cpu, word, (bool)(r->fcsr & FCSR_CONDITION) == (mips_rt(word) & 1), mips_rt(word) & 2, DELAY_JUMP);
        else
            vr4300_execute_cop1(cpu, word);
        break;
    case 18:
        if (vr4300_coprocessor_usable(cpu, 2)) execute_cop2(cpu, word);
        break;
    case 24:
        if (vr4300_allows_64_bits(cpu)) add_checked(cpu, rt, rs, immediate, false, true);
        break;
    case 25:
        if (vr4300_allows_64_bits(cpu)) *rt = rs + immediate;
        break;
    case 19:
    case 28 ... 31: vr4300_raise(cpu, EXCEPTION_RESERVED, 0); break;
    default: vr4300_execute_memory(cpu, word);
    }
}

void vr4300_report_jump(vr4300_t *cpu, vr4300_delay_t kind, uint32_t slot_address) {
    processor_t *processor = cpu->processor;
    uint32_t target = (uint32_t)cpu->r.pc, stack_pointer = (uint32_t)cpu->r.gpr[VR4300_SP];
    if (processor->watch_calls && kind != DELAY_JUMP) vr4300_note_effect(cpu);
    if (kind == DELAY_CALL)
        linked_call(processor, CALL_SUBROUTINE, slot_address - 4, target, slot_address + 4, stack_pointer);
    else if (kind == DELAY_RETURN)
        linked_return(processor, &cpu->parked, target, stack_pointer);
    else
        probe_jump(processor, target, bus_flags(processor->bus, target));
}

/* False after an exception, which takes an instruction's time. */
static bool locate_instruction(vr4300_t *cpu, uint32_t *physical) {
    uint64_t pc = cpu->r.pc;
    vr4300_location_t location;
    bool found = false;
    cpu->machine->cycle += VR4300_CYCLES;
    if (pc & 3)
        vr4300_raise_for_address(cpu, EXCEPTION_ADDRESS_LOAD, pc, false);
    else
        found = vr4300_translate(cpu, pc, false, &location);
    if (!found) return false;
    cpu->machine->cycle -= VR4300_CYCLES;
    bool reversed = (cpu->r.cop0.status & STATUS_RE) && vr4300_mode(cpu) == MODE_USER;
    *physical = location.physical ^ (reversed ? 4 : 0);
    return true;
}

bool vr4300_step(vr4300_t *cpu) {
    vr4300_registers_t *r = &cpu->r;
    processor_t *processor = cpu->processor;
    uint32_t physical;
    if (!locate_instruction(cpu, &physical)) return true;
    uint8_t flags =
        physical < cpu->ram->size ? cpu->ram->flags[physical] : bus_flags(processor->bus->physical, physical);
    if (probe_wants_instruction(processor, flags)) {
        vr4300_note_effect(cpu);
        if (probe_execute(processor, (uint32_t)r->pc)) return false;
        if (!locate_instruction(cpu, &physical)) return true;
    }
    uint32_t word = physical < cpu->ram->size ? (uint32_t)load_big_endian(cpu->ram->bytes + physical, 4)
                                              : cpu->board->fetch(cpu, physical);
    uint32_t address = (uint32_t)r->pc;
    vr4300_delay_t delay = r->delay;
    probe_instruction(processor, address);
    cpu->machine->cycle += VR4300_CYCLES;
    cpu->next.pc = delay >= DELAY_JUMP ? r->jump_target : r->pc + 4;
    cpu->next.jump_target = 0;
    cpu->next.delay = DELAY_NONE;
    cpu->next.left = false;
    execute(cpu, word);
    r->gpr[0] = 0;
    if (cpu->next.left) return true;
    r->pc = cpu->next.pc;
    r->jump_target = cpu->next.jump_target;
    r->delay = cpu->next.delay;
    if (delay >= DELAY_JUMP) vr4300_report_jump(cpu, delay, address);
    return true;
}

bool vr4300_attend(vr4300_t *cpu) {
    machine_t *machine = cpu->machine;
    if (cpu->stopped) {
        machine->cycle = MAX(machine->cycle, machine->deadline);
        return true;
    }
    if (!vr4300_interrupt_pending(cpu)) return false;
    machine->cycle += VR4300_CYCLES;
    vr4300_raise(cpu, EXCEPTION_INTERRUPT, 0);
    return true;
}

void vr4300_run_plain(vr4300_t *cpu) {
    if (vr4300_attend(cpu)) return;
    while (cpu->machine->cycle < cpu->machine->deadline && vr4300_step(cpu)) continue;
}
