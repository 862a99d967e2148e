/* The RSP's run loop: decoded IMEM, the probe, the call stack and polling loops. */
#include "cpu/rsp/rsp_core.h"
#include "machine/linked_calls.h"

enum { LONGEST_POLLING_LOOP = 16 };

static bool closes_polling_loop(const rsp_t *rsp, unsigned index) {
    const rsp_op_t *branch = &rsp->code[index];
    unsigned first = (uint16_t)branch->immediate / 4;
    if (first > index || index - first >= LONGEST_POLLING_LOOP || index + 1 == RSP_WORDS) return false;
    for (unsigned i = first; i <= index + 1; i++)
        if (rsp->code[i].kind == RSP_OP_PLAIN || rsp->code[i].kind == RSP_OP_CONTROL) return false;
    return branch[1].kind != RSP_OP_BRANCH;
}

static void decode_word(rsp_t *rsp, unsigned index) {
    size_t address = (size_t)index * 4;
    memcpy(rsp->decoded_from + address, rsp->imem + address, 4);
    rsp->code[index] = (rsp_op_t){.address = address};
    rsp_decode(mips_word(rsp->imem + address), &rsp->code[index]);
}

static void survey_code(rsp_t *rsp) {
    unsigned straight = 0;
    for (unsigned i = RSP_WORDS; i-- > 0;) {
        rsp_op_t *op = &rsp->code[i];
        op->straight = straight = op->kind <= RSP_OP_PURE ? straight + 1 : 0;
        if (op->kind == RSP_OP_BRANCH) op->may_poll = closes_polling_loop(rsp, i);
    }
    rsp_forget_loop(rsp);
}

void rsp_refresh_code(rsp_t *rsp) {
    if (!memcmp(rsp->decoded_from, rsp->imem, RSP_MEMORY_SIZE)) return;
    for (size_t address = 0; address < RSP_MEMORY_SIZE; address += 4)
        if (memcmp(rsp->decoded_from + address, rsp->imem + address, 4) != 0) decode_word(rsp, address / 4);
    survey_code(rsp);
}

static memory_t *add_memory(bus_t *bus, uint32_t address, const char *name, const char *aliases) {
    memory_t description = {
        .name = name, .aliases = aliases, .size = RSP_MEMORY_SIZE, .processor = bus->memory->processor};
    memory_t *memory = machine_add_memory(bus->machine, description);
    bus_map(bus, address, RSP_MEMORY_SIZE, memory, 0, BUS_READ_WRITE);
    return memory;
}

void rsp_create(rsp_t *rsp, machine_t *machine, const rsp_owner_t *owner, memory_t **dmem, memory_t **imem) {
    bus_t *bus = machine_add_bus(machine, "rspMemory", "rsp", machine->processor_count, 13, 12);
    *dmem = add_memory(bus, 0, "rspDataRam", "dmem");
    *imem = add_memory(bus, MIPS_RSP_IMEM, "rspCodeRam", "imem");
    rsp->dmem = (*dmem)->bytes, rsp->dmem_flags = (*dmem)->flags;
    rsp->imem = (*imem)->bytes, rsp->imem_flags = (*imem)->flags;
    rsp->processor = machine_add_processor(machine, "rsp", &rsp_model, rsp, bus);
    rsp->owner = owner;
    state_add(&machine->state, "rsp", rsp, rsp_fields);
    rsp->halted = true;
    rsp_set_pc(rsp, 0);
    for (unsigned i = 0; i < RSP_WORDS; i++) decode_word(rsp, i);
    survey_code(rsp);
}

ALWAYS_INLINE void go_to(rsp_t *rsp, uint32_t address) {
    rsp->pc = address & RSP_PC_MASK;
    rsp->next_pc = (address + 4) & RSP_PC_MASK;
}

void rsp_set_pc(rsp_t *rsp, uint32_t address) {
    go_to(rsp, address);
    rsp->jump_kind = RSP_NO_JUMP;
    rsp_forget_loop(rsp);
}

/* Brings pc and the counters up to date after the straight instructions before `end` have begun. */
ALWAYS_INLINE void leave_straight(rsp_t *rsp, const rsp_op_t *end) {
    unsigned count = (end[-1].address - rsp->pc) / 4 + 1;
    rsp->cycle += count;
    rsp->processor->instructions += count;
    rsp->processor->instruction_address = MIPS_RSP_IMEM | end[-1].address;
    go_to(rsp, end[-1].address + 4);
    rsp->straight_end = NULL;
}

/* Shows the probe as many of the bytes as make one access, lets it change them, and returns their number. */
static unsigned show_access(rsp_t *rsp, const rsp_op_t *op, uint32_t address, uint8_t *bytes, unsigned count,
                            unsigned traits) {
    unsigned size = MIN(MIN(count, 8), RSP_MEMORY_SIZE - address);
    uint64_t value = 0;
    uint8_t flags = 0;
    for (unsigned i = 0; i < size; i++) value = value << 8 | bytes[i], flags |= rsp->dmem_flags[address + i];
    if (!(flags & (traits == ACCESS_WRITE ? PROBE_ON_WRITE : PROBE_ON_READ))) return size;
    if (rsp->straight_end) leave_straight(rsp, op + 1);
    rsp_forget_loop(rsp);
    value = probe_wide_access(rsp->processor, rsp->processor->bus->memory, address, size, value, traits);
    for (unsigned i = size; i-- > 0; value >>= 8) bytes[i] = (uint8_t)value;
    return size;
}

void rsp_load_slowly(rsp_t *rsp, const rsp_op_t *op, uint32_t address, uint8_t *bytes, unsigned count) {
    for (unsigned i = 0; i < count; i++) bytes[i] = rsp->dmem[(address + i) & RSP_ADDRESS_MASK];
    for (unsigned i = 0; i < count;)
        i += show_access(rsp, op, (address + i) & RSP_ADDRESS_MASK, bytes + i, count - i, ACCESS_READ);
}

void rsp_store_slowly(rsp_t *rsp, const rsp_op_t *op, uint32_t address, const uint8_t *bytes, unsigned count) {
    uint8_t shown[16];
    memcpy(shown, bytes, count);
    for (unsigned i = 0; i < count;)
        i += show_access(rsp, op, (address + i) & RSP_ADDRESS_MASK, shown + i, count - i, ACCESS_WRITE);
    for (unsigned i = 0; i < count; i++) rsp->dmem[(address + i) & RSP_ADDRESS_MASK] = shown[i];
}

/* The first instruction has been offered to the probe; a flag on a later one ends the stretch. */
ALWAYS_INLINE void run_straight(rsp_t *rsp, const rsp_op_t *op) {
    const uint8_t *flags = rsp->imem_flags + op->address;
    rsp->straight_end = op + MIN(op->straight, rsp->limit - rsp->cycle);
    do {
        op->run(rsp, op);
        op++, flags += 4;
    } while ((uintptr_t)op < (uintptr_t)rsp->straight_end && LIKELY(!(*flags & PROBE_ON_EXECUTE)));
    if (LIKELY(rsp->straight_end)) leave_straight(rsp, op);
}

/* A pass that took no other branch and left the registers as they were will repeat until the run ends. */
static void skip_polling(rsp_t *rsp, const rsp_op_t *branch) {
    rsp_loop_t *loop = &rsp->loop;
    uint64_t length = (branch->address - rsp->pc) / 4 + 2;
    if (loop->branch == branch && rsp->cycle - loop->cycle == length && rsp->cycle < rsp->limit &&
        !memcmp(loop->gpr, rsp->gpr, sizeof loop->gpr)) {
        uint64_t skipped = (rsp->limit - rsp->cycle) / length * length;
        rsp->cycle += skipped;
        rsp->processor->instructions += skipped;
    }
    loop->branch = branch;
    loop->cycle = rsp->cycle;
    memcpy(loop->gpr, rsp->gpr, sizeof loop->gpr);
}

/* Microcode keeps no stack: it returns through any register, to any call that is still open. */
static void unwind_to(processor_t *cpu, uint32_t return_address) {
    if (linked_return_quietly(cpu, return_address, 0)) return;
    for (uint32_t depth = cpu->call_depth; depth-- > 0;) {
        if (cpu->calls[depth].return_address != return_address) continue;
        linked_return(cpu, NULL, return_address, 0);
        return;
    }
}

static void report_call(rsp_t *rsp, uint32_t from) {
    processor_t *cpu = rsp->processor;
    uint32_t return_address = MIPS_RSP_IMEM | ((from + 8) & RSP_PC_MASK);
    /* Nor does it recurse, so an earlier call from here was left without a return. */
    unwind_to(cpu, return_address);
    place_t imem = cpu->bus->pages[1].place;
    call_frame_t frame = {MIPS_RSP_IMEM | from, MIPS_RSP_IMEM | rsp->pc, return_address,
                          imem + from,          imem + rsp->pc,          .kind = CALL_SUBROUTINE};
    if ((rsp->imem_flags[rsp->pc] & FLAG_NEW_CALL) || !linked_call_quietly(cpu, frame))
        linked_call(cpu, CALL_SUBROUTINE, frame.from, frame.to, return_address, 0);
}

ALWAYS_INLINE void arrive(rsp_t *rsp, rsp_jump_t kind, uint32_t from) {
    const rsp_op_t *branch = &rsp->code[from / 4];
    if (kind == RSP_CALL)
        report_call(rsp, from);
    else
        probe_jump(rsp->processor, MIPS_RSP_IMEM | rsp->pc, rsp->imem_flags[rsp->pc]);
    if (kind == RSP_JUMP_BY_REGISTER) unwind_to(rsp->processor, MIPS_RSP_IMEM | rsp->pc);
    if (kind == RSP_JUMP && branch->may_poll && !rsp->plain)
        skip_polling(rsp, branch);
    else
        rsp_forget_loop(rsp);
}

ALWAYS_INLINE void step(rsp_t *rsp, const rsp_op_t *op) {
    rsp_jump_t jump = rsp->jump_kind;
    uint32_t jump_address = rsp->jump_address;
    rsp->jump_kind = RSP_NO_JUMP;
    probe_instruction(rsp->processor, MIPS_RSP_IMEM | op->address);
    go_to(rsp, rsp->next_pc);
    rsp->cycle++;
    op->run(rsp, op);
    if (jump) arrive(rsp, jump, jump_address);
}

static NEVER_INLINE bool offer_instruction(rsp_t *rsp) {
    rsp_forget_loop(rsp);
    if (probe_execute(rsp->processor, MIPS_RSP_IMEM | rsp->pc)) return false;
    /* The listener may have changed the instruction. */
    if (memcmp(rsp->decoded_from + rsp->pc, rsp->imem + rsp->pc, 4) != 0) rsp_refresh_code(rsp);
    return true;
}

void rsp_run(rsp_t *rsp) {
    processor_t *cpu = rsp->processor;
    if (rsp->cycle < rsp->limit) rsp_refresh_code(rsp);
    rsp_forget_loop(rsp);
    while (!rsp->halted && !cpu->held) {
        if (probe_wants_instruction(cpu, rsp->imem_flags[rsp->pc]) && !offer_instruction(rsp)) return;
        if (rsp->cycle >= rsp->limit) return;
        const rsp_op_t *op = &rsp->code[rsp->pc / 4];
        bool single_step = rsp->single_step;
        if (op->straight && !(rsp->jump_kind | cpu->forced_flags | rsp->plain | single_step)) {
            run_straight(rsp, op);
            continue;
        }
        step(rsp, op);
        if (UNLIKELY(single_step)) rsp->halted = true;
        /* A call of its own for the delay slot is easier for the host to predict. */
        if (op->kind == RSP_OP_BRANCH && rsp->cycle < rsp->limit && !(rsp->halted | cpu->held) &&
            !probe_wants_instruction(cpu, rsp->imem_flags[rsp->pc]))
            step(rsp, &rsp->code[rsp->pc / 4]);
    }
}
