/* Entering and leaving exceptions (the manual's chapter 6), and telling those that a program cannot survive. */
#include "cpu/vr4300/internal.h"

#include <stdio.h>

enum { VECTOR_TLB_REFILL = 0, VECTOR_XTLB_REFILL = 0x80, VECTOR_GENERAL = 0x180, MOST_REPEATS = 64 };
#define BOOTSTRAP_VECTORS UINT64_C(0xFFFFFFFFBFC00200)
#define CAUSE_BRANCH_DELAY 0x80000000u

const char *vr4300_exception_name(vr4300_exception_t code) {
    static const char *const names[32] = {
        [EXCEPTION_INTERRUPT] = "interrupt",
        [EXCEPTION_TLB_MODIFIED] = "store to a read-only page",
        [EXCEPTION_TLB_LOAD] = "TLB miss on load",
        [EXCEPTION_TLB_STORE] = "TLB miss on store",
        [EXCEPTION_ADDRESS_LOAD] = "address error on load",
        [EXCEPTION_ADDRESS_STORE] = "address error on store",
        [EXCEPTION_SYSCALL] = "system call",
        [EXCEPTION_BREAKPOINT] = "breakpoint",
        [EXCEPTION_RESERVED] = "reserved instruction",
        [EXCEPTION_UNUSABLE] = "coprocessor unusable",
        [EXCEPTION_OVERFLOW] = "integer overflow",
        [EXCEPTION_TRAP] = "trap",
        [EXCEPTION_FLOAT] = "floating-point",
    };
    return names[code & 31] ? names[code & 31] : "unassigned";
}

/* Nothing was gained since the last time: the handler itself faults, or has returned straight to the fault. */
static bool repeats_for_ever(vr4300_t *cpu, vr4300_exception_t code, bool nested) {
    bool at_once = cpu->machine->cycle - cpu->resumed_cycle <= (uint64_t)2 * VR4300_CYCLES;
    bool again = code != EXCEPTION_INTERRUPT && cpu->fault_address == cpu->r.pc && (nested || at_once);
    cpu->fault_repeats = again ? cpu->fault_repeats + 1 : 0;
    cpu->fault_address = cpu->r.pc;
    return cpu->fault_repeats >= MOST_REPEATS;
}

/* Leaves pc at the instruction, for whoever looks for the cause. */
static void stop(vr4300_t *cpu, vr4300_exception_t code, const char *why) {
    char text[80];
    snprintf(text, sizeof text, "Fatal exception (%s, %s)", vr4300_exception_name(code), why);
    cpu->stopped = true;
    cpu->machine->deadline = 0;
    cpu->processor->instruction_address = (uint32_t)cpu->r.pc;
    cpu->board->exception(cpu, code, cpu->r.pc);
    probe_halt(cpu->processor, text);
}

static void enter(vr4300_t *cpu, vr4300_exception_t code, unsigned coprocessor, unsigned vector_offset) {
    vr4300_registers_t *r = &cpu->r;
    uint64_t address = r->pc, restart = r->delay ? address - 4 : address;
    bool nested = r->cop0.status & STATUS_EXL;
    uint32_t in_slot = r->cop0.cause & CAUSE_BRANCH_DELAY;
    if (!nested) {
        r->cop0.epc = restart;
        in_slot = r->delay ? CAUSE_BRANCH_DELAY : 0;
    }
    r->cop0.cause = in_slot | coprocessor << 28 | (r->cop0.cause & CAUSE_INTERRUPTS) | code << 2;
    r->cop0.status |= STATUS_EXL;
    r->delay = DELAY_NONE;
    r->jump_target = 0;
    cpu->next.left = true;
    vr4300_note_effect(cpu);

    uint64_t vector =
        (r->cop0.status & STATUS_BEV ? BOOTSTRAP_VECTORS : KSEG0) + (nested ? VECTOR_GENERAL : vector_offset);
    if (!cpu->board->has_handler(cpu, (uint32_t)vector)) {
        stop(cpu, code, "no handler");
    } else if (repeats_for_ever(cpu, code, nested)) {
        stop(cpu, code, "repeats for ever");
    } else {
        r->pc = vector;
        cpu->board->exception(cpu, code, address);
        linked_call(cpu->processor, code == EXCEPTION_INTERRUPT ? CALL_IRQ : CALL_BRK, (uint32_t)address,
                    (uint32_t)vector, (uint32_t)restart, (uint32_t)r->gpr[VR4300_SP]);
    }
}

void vr4300_raise(vr4300_t *cpu, vr4300_exception_t code, unsigned coprocessor) {
    enter(cpu, code, coprocessor, VECTOR_GENERAL);
}

void vr4300_raise_for_address(vr4300_t *cpu, vr4300_exception_t code, uint64_t address, bool tlb_refill) {
    vr4300_cop0_t *cop0 = &cpu->r.cop0;
    cop0->bad_address = address;
    cop0->context = (cop0->context & ~UINT64_C(0x7FFFFF)) | (address >> 9 & 0x7FFFF0);
    cop0->xcontext = (cop0->xcontext & ~UINT64_C(0x1FFFFFFFF)) | address >> 62 << 31 | (address >> 9 & 0x7FFFFFF0);
    cop0->entry_hi = (address & ENTRY_HI_PAGE) | (cop0->entry_hi & ENTRY_HI_ASID);
    enter(cpu, code, 0,
          !tlb_refill                  ? VECTOR_GENERAL
          : vr4300_wide_addresses(cpu) ? VECTOR_XTLB_REFILL
                                       : VECTOR_TLB_REFILL);
}

void vr4300_return_from_exception(vr4300_t *cpu) {
    vr4300_registers_t *r = &cpu->r;
    bool from_error = r->cop0.status & STATUS_ERL;
    r->pc = from_error ? r->cop0.error_epc : r->cop0.epc;
    r->cop0.status &= from_error ? ~STATUS_ERL : ~STATUS_EXL;
    r->ll_bit = false;
    r->delay = DELAY_NONE;
    r->jump_target = 0;
    cpu->next.left = true;
    cpu->resumed_cycle = cpu->machine->cycle;
    vr4300_note_effect(cpu);
    if (vr4300_interrupt_pending(cpu)) cpu->machine->deadline = 0;
    linked_resume(cpu->processor, &cpu->parked, (uint32_t)r->pc, (uint32_t)r->gpr[VR4300_SP]);
}

bool vr4300_coprocessor_usable(vr4300_t *cpu, unsigned coprocessor) {
    if (cpu->r.cop0.status & STATUS_CU0 << coprocessor || (!coprocessor && vr4300_mode(cpu) == MODE_KERNEL))
        return true;
    vr4300_raise(cpu, EXCEPTION_UNUSABLE, coprocessor);
    return false;
}

bool vr4300_allows_64_bits(vr4300_t *cpu) {
    if (vr4300_mode(cpu) == MODE_KERNEL || vr4300_wide_addresses(cpu)) return true;
    vr4300_raise(cpu, EXCEPTION_RESERVED, 0);
    return false;
}

void vr4300_set_interrupt(vr4300_t *cpu, uint32_t lines, bool raised) {
    cpu->r.cop0.cause = raised ? cpu->r.cop0.cause | lines : cpu->r.cop0.cause & ~lines;
    if (vr4300_interrupt_pending(cpu)) cpu->machine->deadline = 0;
}
