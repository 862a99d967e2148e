/* The VI's registers and timing, from the n64brew wiki's "Video Interface". The leap lines of PAL are left out. */
#include "systems/n64/n64.h"

enum { FEWEST_HALF_LINES = 64, MOST_HALF_LINES = 1024, FEWEST_LINE_CLOCKS = 1024, MOST_LINE_CLOCKS = 4096 };
/* The standard NTSC picture ends this many half-lines before the field does. */
enum { BLANK_HALF_LINES_AT_END = 13 };

static const struct {
    const char *name;
    uint32_t mask;
} register_rows[VI_REGISTER_COUNT] = {
    {"VI_CTRL", 0x1FBFF},          {"VI_ORIGIN", 0xFFFFFF},    {"VI_WIDTH", 0xFFF},
    {"VI_V_INTR", 0x3FF},          {"VI_V_CURRENT", 0},        {"VI_BURST", 0x3FFFFFFF},
    {"VI_V_TOTAL", 0x3FF},         {"VI_H_TOTAL", 0x1F0FFF},   {"VI_H_TOTAL_LEAP", 0x0FFF0FFF},
    {"VI_H_VIDEO", 0x03FF03FF},    {"VI_V_VIDEO", 0x03FF03FF}, {"VI_V_BURST", 0x03FF03FF},
    {"VI_X_SCALE", 0x0FFF0FFF},    {"VI_Y_SCALE", 0x0FFF0FFF}, {"VI_TEST_ADDR", 0x7F},
    {"VI_STAGED_DATA", 0xFFFFFFFF}};

static const state_field_t vi_fields[] = {
    STATE_FIELD(n64_vi_t, registers),   STATE_FIELD(n64_vi_t, field_start),
    STATE_FIELD(n64_vi_t, line_length), STATE_INDEX(n64_vi_t, half_lines, MOST_HALF_LINES),
    STATE_FIELD(n64_vi_t, line_done),   STATE_FIELD(n64_vi_t, alarm_line),
    STATE_FIELD(n64_vi_t, odd_field),   STATE_END};

static const state_field_t frame_fields[] = {STATE_DRAWN(n64_frame_t, width, N64_PICTURE_MOST_WIDTH),
                                             STATE_DRAWN(n64_frame_t, height, N64_PICTURE_MOST_HEIGHT),
                                             STATE_DRAWN(n64_frame_t, address, 0),
                                             STATE_DRAWN(n64_frame_t, row_bytes, 0),
                                             STATE_DRAWN(n64_frame_t, rows_above_origin, 0),
                                             STATE_DRAWN(n64_frame_t, registers, 0),
                                             STATE_DRAWN(n64_frame_t, pixels, 0),
                                             STATE_END};

static bool is_on(const n64_vi_t *vi) { return vi->registers[VI_CTRL] & VI_CTRL_TYPE; }
static uint32_t video_clock(const n64_t *board) { return board->pal ? N64_PAL_VIDEO_CLOCK : N64_NTSC_VIDEO_CLOCK; }
static uint32_t line_length_of(const n64_t *board, uint64_t video_clocks) {
    return (video_clocks * N64_CLOCK << 16) / video_clock(board);
}

/* With an odd count of half-lines, the even field has the extra line. */
static unsigned line_count(const n64_vi_t *vi) { return (vi->half_lines + !vi->odd_field) / 2; }
static unsigned frame_end_line(const n64_vi_t *vi) { return (vi->half_lines - BLANK_HALF_LINES_AT_END) / 2; }
static uint64_t line_start(const n64_vi_t *vi, uint64_t line) {
    return vi->field_start + ((line * vi->line_length + 0xFFFF) >> 16);
}

static unsigned current_line(const n64_t *board) {
    const n64_vi_t *vi = &board->vi;
    uint64_t line = ((board->machine.cycle - vi->field_start) << 16) / vi->line_length;
    return MIN(line, line_count(vi) - 1);
}

/* Frames go on at the television's rate while the VI gives no signal that one could follow. */
static void begin_field(n64_t *board, uint64_t cycle) {
    n64_vi_t *vi = &board->vi;
    unsigned half_lines = (vi->registers[VI_V_TOTAL] & 0x3FF) + 1, clocks = (vi->registers[VI_H_TOTAL] & 0xFFF) + 1;
    if (!is_on(vi) || half_lines < FEWEST_HALF_LINES || clocks < FEWEST_LINE_CLOCKS) {
        half_lines = board->pal ? 626 : 526;
        clocks = board->pal ? 3178 : 3094;
    }
    vi->odd_field = half_lines & 1 && !vi->odd_field;
    vi->half_lines = half_lines;
    vi->line_length = line_length_of(board, clocks);
    vi->field_start = cycle;
    vi->line_done = 0;
}

static void schedule(n64_t *board, unsigned line_now) {
    n64_vi_t *vi = &board->vi;
    unsigned line = vi->line_done < frame_end_line(vi) ? frame_end_line(vi) : line_count(vi);
    unsigned interrupt_line = vi->registers[VI_V_INTR] / 2;
    if (interrupt_line > line_now) line = MIN(line, interrupt_line);
    vi->alarm_line = line;
    n64_set_alarm(board, N64_ALARM_VI, line_start(vi, line));
}

void n64_vi_alarm(n64_t *board, uint64_t due) {
    n64_vi_t *vi = &board->vi;
    vi->line_done = vi->alarm_line;
    if (vi->line_done >= line_count(vi)) begin_field(board, due);
    if (vi->line_done == frame_end_line(vi)) {
        board->frame_ended = true;
        if (board->machine.draw) n64_vi_latch_frame(board);
        if (board->machine.pixel_query)
            n64_vi_explain_pixel(board, (vi->registers[VI_CTRL] & VI_CTRL_TYPE) == VI_TYPE_32_BIT ? 4 : 2);
    }
    if (is_on(vi) && vi->line_done == vi->registers[VI_V_INTR] / 2) n64_raise(board, N64_IRQ_VI);
    schedule(board, vi->line_done);
}

void n64_vi_create(n64_t *board) {
    n64_vi_t *vi = &board->vi;
    vi->frame = alloc_zeroed(sizeof *vi->frame);
    state_add(&board->machine.state, "vi", vi, vi_fields);
    state_add(&board->machine.state, "picture", vi->frame, frame_fields);
    begin_field(board, 0);
    board->machine.frames_per_second = 65536.0 * N64_CLOCK / vi->line_length / line_count(vi);
}

void n64_vi_destroy(n64_t *board) { free(board->vi.frame); }

void n64_vi_reset(n64_t *board) {
    n64_vi_t *vi = &board->vi;
    memset(vi->registers, 0, sizeof vi->registers);
    vi->registers[VI_V_INTR] = 0x3FF;
    vi->registers[VI_H_TOTAL] = 0x7FF;
    begin_field(board, board->machine.cycle);
    schedule(board, 0);
}

bool n64_vi_restored(n64_t *board) {
    const n64_vi_t *vi = &board->vi;
    return vi->half_lines >= FEWEST_HALF_LINES && vi->line_length >= line_length_of(board, FEWEST_LINE_CLOCKS) &&
           vi->line_length <= line_length_of(board, MOST_LINE_CLOCKS) && vi->alarm_line <= line_count(vi) &&
           board->machine.cycle - vi->field_start < N64_CLOCK &&
           board->alarms[N64_ALARM_VI] == line_start(vi, vi->alarm_line);
}

uint32_t n64_vi_peek(const n64_t *board, uint32_t address) {
    const n64_vi_t *vi = &board->vi;
    unsigned index = address / 4 % VI_REGISTER_COUNT;
    if (index != VI_V_CURRENT) return vi->registers[index];
    return is_on(vi) ? current_line(board) * 2 + vi->odd_field : 0;
}

void n64_vi_write(n64_t *board, uint32_t address, uint32_t value) {
    unsigned index = address / 4 % VI_REGISTER_COUNT;
    board->vi.registers[index] = value & register_rows[index].mask;
    if (index == VI_V_CURRENT) n64_lower(board, N64_IRQ_VI);
    if (index == VI_V_INTR && board->alarms[N64_ALARM_VI] > board->machine.cycle) schedule(board, current_line(board));
    if (probe_wants_event(&board->machine, N64_EVENT_VI_REGISTER))
        probe_event(&board->machine, N64_EVENT_VI_REGISTER, EVENT_NOW, address, value, "%s = $%08X",
                    register_rows[index].name, value);
}

uint64_t n64_vi_next_line(const n64_t *board) { return line_start(&board->vi, current_line(board) + 1); }

void n64_vi_timing(const n64_t *board, timing_t *timing) {
    const n64_vi_t *vi = &board->vi;
    timing->scanline = current_line(board);
    timing->first_scanline = 0;
    timing->scanline_count = line_count(vi);
    timing->line_cycle = board->machine.cycle - line_start(vi, timing->scanline);
    timing->dot = (uint64_t)timing->line_cycle * video_clock(board) / N64_CLOCK / 4;
}

static void describe_axis(report_t *report, const char *name, uint32_t video, uint32_t scale) {
    report_group(report, name);
    report_int(report, "start", n64_vi_start(video));
    report_int(report, "end", n64_vi_end(video));
    report_real(report, "scale", n64_vi_step(scale) / 1024.0);
    report_real(report, "offset", n64_vi_offset(scale) / 1024.0);
    report_end(report);
}

static bool is_empty_span(uint32_t span) { return (span & 0x3FF) <= (span >> 16 & 0x3FF); }

static const char *blank_reason(const uint32_t *registers) {
    if ((registers[VI_CTRL] & VI_CTRL_TYPE) < VI_TYPE_16_BIT) return "the VI is off (the type bits of VI_CTRL)";
    if (is_empty_span(registers[VI_H_VIDEO])) return "the VI shows no columns (VI_H_VIDEO)";
    return is_empty_span(registers[VI_V_VIDEO]) ? "the VI shows no lines (VI_V_VIDEO)" : NULL;
}

void n64_vi_describe(const machine_t *machine, report_t *report) {
    static const char *const types[] = {"off", "reserved", "rgba16", "rgba32"};
    static const char *const filters[] = {"antialias", "antialias as needed", "resample", "replicate"};
    const n64_t *board = n64_seen(machine);
    const uint32_t *registers = board->vi.registers;
    uint32_t control = registers[VI_CTRL];
    report_text(report, "format", types[control & VI_CTRL_TYPE]);
    if (blank_reason(registers)) report_text(report, "blankReason", blank_reason(registers));
    report_int(report, "origin", registers[VI_ORIGIN]);
    report_int(report, "width", registers[VI_WIDTH]);
    report_text(report, "filter", filters[control >> 8 & 3]);
    report_bool(report, "ditherFilter", control & VI_CTRL_DEDITHER);
    report_bool(report, "divot", control & VI_CTRL_DIVOT);
    report_bool(report, "gamma", control & VI_CTRL_GAMMA);
    report_bool(report, "gammaDither", control & VI_CTRL_GAMMA_DITHER);
    report_bool(report, "interlaced", control & VI_CTRL_SERRATE);
    report_int(report, "field", board->vi.odd_field);
    report_int(report, "scanline", current_line(board));
    report_int(report, "interruptHalfLine", registers[VI_V_INTR]);
    describe_axis(report, "horizontal", registers[VI_H_VIDEO], registers[VI_X_SCALE]);
    describe_axis(report, "vertical", registers[VI_V_VIDEO], registers[VI_Y_SCALE]);
    report_group(report, "registers");
    for (unsigned i = 0; i < VI_TEST_ADDR; i++) report_int(report, register_rows[i].name, n64_vi_peek(board, i * 4));
    report_end(report);
}
