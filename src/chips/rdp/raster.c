/* The rasteriser: walks a primitive's edges, four times a line, and hands spans to the pipeline of the cycle type. */
#include "chips/rdp/pipeline.h"

enum { SETUP_CYCLES = 16, QUARTER_SHIFT = 14 };

static rdp_edge_t edge_of(uint64_t word) {
    return (rdp_edge_t){(uint32_t)(word >> 32) & ~1u, (uint32_t)(rdp_signed_field(word, 0, 30) >> 2) & ~1u};
}

ALWAYS_INLINE int32_t edge_at(rdp_edge_t edge, int32_t sublines) {
    return (int32_t)((edge.x + edge.step * (uint32_t)sublines) << 4) >> 4;
}

/* Finds the pixels of a line. Fill and copy take every pixel that an edge touches; the others need a covered sample. */
ALWAYS_INLINE bool cut_span(const rdp_primitive_t *restrict primitive, rdp_box_t scissor, bool whole_pixels,
                            rdp_span_t *span) {
    int32_t first_subline = primitive->top & ~3, leftmost = INT16_MAX, rightmost = 0;
    int32_t top = MAX(primitive->top, scissor.top), bottom = MIN(primitive->bottom, scissor.bottom);
    int32_t turn = primitive->middle < first_subline ? INT16_MAX : primitive->middle;
    int32_t rounding = whole_pixels ? 0 : (1 << QUARTER_SHIFT) - 1, major_on_left = -primitive->major_is_left;
    int32_t inner_left = 0, inner_right = INT32_MAX, line = span->y * SUBLINES;
    const rdp_edge_t major_edge = primitive->major, upper = primitive->upper, lower = primitive->lower;
    NOT_UNROLLED for (int32_t i = 0; i < SUBLINES; i++) {
        int32_t subline = line + i, major = edge_at(major_edge, subline - first_subline);
        int32_t minor =
            pick_wide(-(subline < turn), edge_at(upper, subline - first_subline), edge_at(lower, subline - turn));
        int32_t left = (pick_wide(major_on_left, major, minor) + rounding) >> QUARTER_SHIFT;
        int32_t right = (pick_wide(major_on_left, minor, major) + rounding) >> QUARTER_SHIFT;
        left = MAX(left, scissor.left);
        right = MIN(right, scissor.right);
        int32_t drawn =
            -((subline >= top) & (subline < bottom) & (left < right + whole_pixels) & (left < scissor.right));
        span->left[i] = left &= drawn;
        span->right[i] = right &= drawn;
        inner_left = MAX(inner_left, left);
        inner_right = MIN(inner_right, right);
        leftmost = MIN(leftmost, pick_wide(drawn, left, INT16_MAX));
        rightmost = MAX(rightmost, right);
    }
    span->inner_left = inner_left;
    span->inner_right = inner_right;
    span->x = leftmost >> 2;
    span->count = ((rightmost - !whole_pixels) >> 2) - span->x + 1;
    return span->count > 0;
}

/* Values are known along the major edge. They are taken at the quarter line where that edge reaches furthest out, and
 * moved from there to the corner of its pixel with the hardware's few bits. */
ALWAYS_INLINE void start_values(const rdp_primitive_t *restrict primitive, bool subpixel, rdp_span_t *span) {
    int32_t line = span->y - (primitive->top >> 2);
    bool at_last_subline = ((int32_t)primitive->major.step < 0) == primitive->major_is_left;
    int32_t major = edge_at(primitive->major, line * SUBLINES + (at_last_subline ? 3 : 0));
    uint32_t fraction = subpixel ? major >> 8 & 0xFF : 0, quarters_down = at_last_subline ? 3 : 0;
    span->major_x = major >> 16;
    NOT_UNROLLED for (unsigned i = 0; i < STEPPED_COUNT; i++) {
        uint32_t value = (primitive->start[i] + primitive->along_edge[i] * (uint32_t)line) & ~0x1FFu;
        int32_t sideways = ((int32_t)primitive->along_edge[i] >> 9) - ((int32_t)primitive->per_y[i] >> 9);
        value += (uint32_t)sideways * 128 * quarters_down;
        value -= ((uint32_t)((int32_t)primitive->per_x[i] >> 8) & ~1u) * fraction;
        span->values[i] = value & ~0x3FFu;
    }
}

VECTOR_STAGE static uint32_t draw(rdp_t *rdp, const rdp_primitive_t *primitive) {
    rdp_cycle_type_t type = rdp_modes(rdp->other_modes).cycle_type;
    rdp_box_t scissor = rdp_box(rdp->scissor);
    int32_t first = MAX(primitive->top, scissor.top) >> 2, last = (MIN(primitive->bottom, scissor.bottom) - 1) >> 2;
    int32_t stride = rdp_scissor_by_field(rdp->scissor) ? 2 : 1;
    if (stride == 2 && (first & 1) != rdp_scissor_keeps_odd(rdp->scissor)) first++;
    uint32_t cycles = SETUP_CYCLES;
    if (first > last) return cycles;
    if (type < CYCLE_COPY) rdp_pipeline_begin(rdp, primitive);
    for (rdp_span_t span = {.y = first}; span.y <= last; span.y += stride) {
        cycles += 2;
        if (!cut_span(primitive, scissor, type >= CYCLE_COPY, &span)) continue;
        start_values(primitive, type != CYCLE_COPY, &span);
        if (type == CYCLE_FILL) {
            cycles += rdp_fill_span(rdp, &span);
        } else if (type == CYCLE_COPY) {
            cycles += rdp_copy_span(rdp, primitive, &span);
        } else {
            rdp_pipeline_add(rdp, &span);
            cycles += span.count * (type == CYCLE_TWO ? 2 : 1);
        }
    }
    if (type < CYCLE_COPY) rdp_pipeline_flush(rdp);
    return cycles;
}

/* A block has the integer halves of four numbers in one word, and their fractions two words on. */
static void read_coefficients(rdp_primitive_t *primitive, const uint64_t *block, unsigned first, unsigned count) {
    static const uint8_t words[] = {0, 1, 4, 5};
    uint32_t *const targets[] = {primitive->start, primitive->per_x, primitive->along_edge, primitive->per_y};
    for (size_t kind = 0; kind < COUNT_OF(words); kind++)
        for (unsigned i = 0; i < count; i++)
            targets[kind][first + i] = rdp_field(block[words[kind]], 48 - 16 * i, 16) << 16 |
                                       rdp_field(block[words[kind] + 2], 48 - 16 * i, 16);
}

uint32_t rdp_draw_triangle(rdp_t *rdp, const uint64_t *command) {
    rdp_primitive_t triangle = {.top = rdp_signed_field(command[0], 0, 14),
                                .middle = rdp_signed_field(command[0], 16, 14),
                                .bottom = rdp_signed_field(command[0], 32, 14),
                                .lower = edge_of(command[1]),
                                .major = edge_of(command[2]),
                                .upper = edge_of(command[3]),
                                .major_is_left = rdp_field(command[0], 55, 1),
                                .tile = rdp_field(command[0], 48, 3),
                                .last_level = rdp_field(command[0], 51, 3)};
    unsigned opcode = rdp_opcode(command[0]);
    const uint64_t *block = command + 4;
    if (opcode & RDP_WITH_SHADE) {
        read_coefficients(&triangle, block, RED, CHANNELS);
        block += 8;
    }
    if (opcode & RDP_WITH_TEXTURE) {
        read_coefficients(&triangle, block, STEPPED_S, 3);
        block += 8;
    }
    if (opcode & RDP_WITH_DEPTH) {
        triangle.start[STEPPED_Z] = block[0] >> 32;
        triangle.per_x[STEPPED_Z] = block[0];
        triangle.along_edge[STEPPED_Z] = block[1] >> 32;
        triangle.per_y[STEPPED_Z] = block[1];
    }
    return draw(rdp, &triangle);
}

/* To the hardware a rectangle is a triangle with upright edges. */
uint32_t rdp_draw_rectangle(rdp_t *rdp, const uint64_t *command) {
    rdp_box_t box = rdp_rectangle_box(command[0]);
    if (rdp_modes(rdp->other_modes).cycle_type >= CYCLE_COPY) box.bottom |= 3;
    rdp_primitive_t rectangle = {.top = box.top,
                                 .middle = box.bottom,
                                 .bottom = box.bottom,
                                 .major = {.x = box.left << QUARTER_SHIFT},
                                 .upper = {.x = box.right << QUARTER_SHIFT},
                                 .major_is_left = true};
    unsigned opcode = rdp_opcode(command[0]);
    if (opcode == RDP_FILL_RECTANGLE) return draw(rdp, &rectangle);
    rectangle.tile = rdp_tile_number(command[0]);
    for (unsigned axis = 0; axis < AXES; axis++) {
        unsigned index = STEPPED_S + axis;
        uint32_t step = (uint32_t)rdp_signed_field(command[1], 16 - 16 * axis, 16) << 11;
        rectangle.start[index] = rdp_field(command[1], 48 - 16 * axis, 16) << 16;
        if ((axis == AXIS_S) == (opcode == RDP_TEXTURE_RECTANGLE))
            rectangle.per_x[index] = step;
        else
            rectangle.along_edge[index] = rectangle.per_y[index] = step;
    }
    return draw(rdp, &rectangle);
}
