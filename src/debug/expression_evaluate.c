/* Arithmetic is done unsigned, so that overflow wraps. */
#include "debug/expression_tree.h"

typedef struct {
    const expression_node_t *nodes;
    const expression_context_t *context;
    const processor_t *cpu;
    bool divided_by_zero;
} evaluation_t;

static int64_t offset_of(place_t place) { return place == PLACE_NONE ? -1 : (int64_t)place_offset(place); }

static int64_t read_bytes(const evaluation_t *run, const expression_node_t *source, uint64_t address, int count) {
    const machine_t *machine = run->context->machine;
    const memory_t *memory = source->anchored ? &machine->memories[source->memory] : run->cpu->bus->memory;
    uint64_t value = 0;
    for (int i = 0; i < count; i++) {
        uint64_t at = source->anchored ? address + i + source->to_offset : (address + i) & run->cpu->bus->address_mask;
        uint64_t byte = at < memory->size ? machine_peek(machine, memory, (uint32_t)at) : 0;
        value |= byte << 8 * (machine->system->big_endian ? count - 1 - i : i);
    }
    return (int64_t)value;
}

static int64_t divide(evaluation_t *run, node_kind_t kind, int64_t left, int64_t right) {
    run->divided_by_zero |= right == 0;
    if (right == 0) return 0;
    if (right == -1) return kind == NODE_DIVIDE ? (int64_t)(0 - (uint64_t)left) : 0;
    return kind == NODE_DIVIDE ? left / right : left % right;
}

/* A 64-bit MIPS keeps its pointers sign-extended, and labels and addresses have 32 bits. */
ALWAYS_INLINE int64_t as_address(int64_t value) { return value >> 30 == -2 ? (int64_t)(uint32_t)value : value; }

static bool is_same_pointer(const evaluation_t *run, int64_t left, int64_t right) {
    const cpu_model_t *model = run->cpu->model;
    return as_address(left) == as_address(right) && model->registers[model->stack_pointer].bits == 64;
}

ALWAYS_INLINE int64_t combine(evaluation_t *run, node_kind_t kind, int64_t left, int64_t right) {
    uint64_t a = (uint64_t)left, b = (uint64_t)right;
    switch (kind) {
    case NODE_OR: return left | right;
    case NODE_XOR: return left ^ right;
    case NODE_AND: return left & right;
    case NODE_EQUAL:
        return left == right || (UNLIKELY((uint32_t)left == (uint32_t)right) && is_same_pointer(run, left, right));
    case NODE_UNEQUAL:
        return left != right && !(UNLIKELY((uint32_t)left == (uint32_t)right) && is_same_pointer(run, left, right));
    case NODE_LESS: return left < right;
    case NODE_AT_MOST: return left <= right;
    case NODE_GREATER: return left > right;
    case NODE_AT_LEAST: return left >= right;
    case NODE_SHIFT_LEFT: return b < 64 ? (int64_t)(a << b) : 0;
    case NODE_SHIFT_RIGHT: return left >> MIN(b, 63);
    case NODE_ADD: return (int64_t)(a + b);
    case NODE_SUBTRACT: return (int64_t)(a - b);
    case NODE_MULTIPLY: return (int64_t)(a * b);
    default: return divide(run, kind, left, right);
    }
}

static int64_t evaluate_node(evaluation_t *run, const expression_node_t *node);

ALWAYS_INLINE int64_t operand(evaluation_t *run, uint16_t index) {
    const expression_node_t *node = &run->nodes[index];
    return node->kind == NODE_NUMBER ? node->number : evaluate_node(run, node);
}

static NEVER_INLINE int64_t beam_position(const machine_t *machine, node_kind_t kind) {
    timing_t timing = machine_timing(machine);
    return kind == NODE_SCANLINE ? timing.scanline : kind == NODE_DOT ? timing.dot : timing.line_cycle;
}

static int64_t evaluate_node(evaluation_t *run, const expression_node_t *node) {
    const expression_context_t *context = run->context;
    switch (node->kind) {
    case NODE_REGISTER: return as_address((int64_t)run->cpu->model->get(run->cpu->core, (int)node->number));
    case NODE_SYSTEM_VALUE: return context->machine->system->values[node->number].get(context->machine);
    case NODE_VALUE: return context->value;
    case NODE_OLD_VALUE: return context->old_value;
    case NODE_ADDRESS: return context->address;
    case NODE_MEMORY_ADDRESS: return offset_of(context->place);
    case NODE_IS_WRITE: return context->is_write;
    case NODE_IS_READ: return context->is_read;
    case NODE_IS_DMA: return context->is_dma;
    case NODE_IS_DUMMY: return context->is_dummy;
    case NODE_INSTRUCTION_ADDRESS: return context->instruction_address;
    case NODE_FRAME: return (int64_t)context->machine->frame;
    case NODE_SCANLINE:
    case NODE_DOT:
    case NODE_LINE_CYCLE: return beam_position(context->machine, node->kind);
    case NODE_MASTER_CLOCK: return (int64_t)context->machine->cycle;
    default: break;
    }
    int64_t left = operand(run, node->left);
    const expression_node_t *source = &run->nodes[node->left];
    switch (node->kind) {
    case NODE_NEGATE: return (int64_t)(0 - (uint64_t)left);
    case NODE_INVERT: return ~left;
    case NODE_NOT: return !left;
    case NODE_OFFSET_OF:
        if (source->anchored) return (int64_t)((uint64_t)left + source->to_offset);
        return (uint64_t)left > run->cpu->bus->address_mask ? -1 : offset_of(bus_place(run->cpu->bus, (uint32_t)left));
    case NODE_READ: return read_bytes(run, source, (uint64_t)left, (int)node->number);
    case NODE_EITHER: return left || operand(run, node->right);
    case NODE_BOTH: return left && operand(run, node->right);
    default: return combine(run, node->kind, left, operand(run, node->right));
    }
}

static evaluation_t begin(const expression_t *expression, const expression_context_t *context) {
    return (evaluation_t){.nodes = expression->nodes.items,
                          .context = context,
                          .cpu = context->cpu && context->cpu->index == expression->processor
                                     ? context->cpu
                                     : &context->machine->processors[expression->processor]};
}

int64_t expression_evaluate(const expression_t *expression, const expression_context_t *context) {
    evaluation_t run = begin(expression, context);
    int64_t value = operand(&run, expression->root);
    return run.divided_by_zero ? 0 : value;
}

static uint64_t distance_of(evaluation_t *run, uint16_t index) {
    const expression_node_t *node = &run->nodes[index];
    if (operand(run, index)) return 0;
    if (node->kind == NODE_BOTH || node->kind == NODE_EITHER) {
        uint64_t left = distance_of(run, node->left), right = distance_of(run, node->right);
        return node->kind == NODE_BOTH ? left + right : MIN(left, right);
    }
    if (node->kind < NODE_EQUAL || node->kind > NODE_AT_LEAST) return 1;
    int64_t left = operand(run, node->left), right = operand(run, node->right);
    uint64_t gap = (uint64_t)MAX(left, right) - (uint64_t)MIN(left, right);
    return MIN(gap, UINT32_MAX) + 1;
}

uint64_t expression_distance(const expression_t *expression, const expression_context_t *context) {
    evaluation_t run = begin(expression, context);
    return distance_of(&run, expression->root);
}
