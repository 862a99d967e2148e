/* The video circuit's timing and addressing. It runs only up to a write, a look or a change of vertical sync. */
#include "systems/bbc/board.h"

#include <string.h>

/* The monitor ignores a sync that comes too soon, and flies back by itself when none comes. */
enum { SHORTEST_FRAME = BBC_FRAME_CYCLES / 2, LONGEST_FRAME = BBC_FRAME_CYCLES * 6 / 5, LINES_ABOVE_TOP = 32 };
enum { FLASHING = 0x08, TELETEXT_PAGE = 0x3C00 };

static uint64_t flyback_due(const video_t *video) {
    return video->flyback_cycle + (video->in_sync ? LONGEST_FRAME : BBC_FRAME_CYCLES);
}

/* The late field of an interlaced pair is drawn on the lines of the other, so that pictures stand still. */
static void begin_frame(bbc_t *board, bool in_sync) {
    video_t *video = &board->video;
    bool late = in_sync && video->crtc.vsync_late;
    video->flyback_cycle = video->cycle;
    video->top_cycle = video->cycle + LINES_ABOVE_TOP * BBC_LINE_CYCLES + (late ? BBC_LINE_CYCLES / 2 : 0);
    video->in_sync = in_sync;
    monitor_fly_back(&video->monitor, board->machine.pixel_query);
}

/* A real 6845 starts with anything in its registers. These give the usual timing and show nothing. */
void video_power_on(bbc_t *board) {
    static const uint8_t blank[] = {63, 0, 49, 0x24, 38, 0, 0, 35, 0, 7, 0x20};
    video_t *video = &board->video;
    memcpy(video->crtc.registers, blank, sizeof blank);
    video->crtc.row = blank[CRTC_V_SYNC];
    video->crtc.vsync_in_row = true;
    begin_frame(board, true);
    board->video_event = video_next_event(board);
}

bool video_restored(bbc_t *board) {
    video_t *video = &board->video;
    if (video->cycle - board->machine.cycle > 1 || video->cycle - video->flyback_cycle > LONGEST_FRAME + 2 ||
        video->top_cycle - video->flyback_cycle > LONGEST_FRAME)
        return false;
    monitor_forget_colours(&video->monitor);
    board->video_event = video_next_event(board);
    return true;
}

static void change_vsync(bbc_t *board, bool level) {
    video_t *video = &board->video;
    via6522_set_line(&board->system_via, VIA_CA1, level);
    BBC_EVENT(board, BBC_EVENT_VSYNC, 0, level, "vertical sync %s", level ? "begins" : "ends");
    if (!level || video->cycle - video->flyback_cycle < SHORTEST_FRAME) return;
    begin_frame(board, true);
    board->frame_ended = true;
}

void video_catch_up(bbc_t *board) {
    video_t *video = &board->video;
    uint64_t now = board->machine.cycle;
    unsigned slow = video_character_cycles(video) - 1;
    bool draw = board->machine.draw;
    while (video->cycle < now) {
        if (video->cycle >= flyback_due(video)) {
            begin_frame(board, false);
            board->frame_ended = true;
        }
        uint64_t ticks = (MIN(now, flyback_due(video)) - video->cycle + slow) >> slow;
        uint64_t done = draw ? 0 : mc6845_skip_lines(&video->crtc, ticks);
        if (!done) {
            bool vsync = video->crtc.vsync;
            mc6845_span_t span = mc6845_step(&video->crtc, ticks);
            if (span.vsync != vsync) change_vsync(board, span.vsync);
            if (draw) monitor_draw(board, &span);
            done = span.length;
        }
        video->cycle += done << slow;
        if (!draw && video->cycle - video->flyback_cycle > BBC_LINE_CYCLES) video->monitor.spoiled = true;
    }
}

uint64_t video_next_event(const bbc_t *board) {
    const video_t *video = &board->video;
    uint64_t change = video->cycle + (uint64_t)mc6845_quiet_ticks(&video->crtc) * video_character_cycles(video);
    return MIN(change, flyback_due(video)) + 1;
}

void video_write_crtc(bbc_t *board, unsigned address, uint8_t value) {
    mc6845_t *crtc = &board->video.crtc;
    if (!(address & 1)) {
        mc6845_select(crtc, value);
        return;
    }
    /* The cursor moves with every character that is printed, and only the picture can tell. */
    bool matters = board->machine.draw || crtc->selected < CRTC_CURSOR_HIGH;
    if (matters) video_catch_up(board);
    mc6845_write(crtc, value);
    if (matters) {
        board->video_event = video_next_event(board);
        bbc_guard_screen(board);
        bbc_reschedule(board);
    }
    if (crtc->selected < CRTC_PEN_HIGH)
        BBC_EVENT(board, BBC_EVENT_CRTC, crtc->selected, value, "R%d (%s) = %d", crtc->selected,
                  mc6845_register_names[crtc->selected], value);
}

void video_write_ula(bbc_t *board, unsigned address, uint8_t value) {
    video_t *video = &board->video;
    video_catch_up(board);
    monitor_forget_colours(&video->monitor);
    if (address & 1) {
        board->palette->bytes[value >> 4] =
            probe_write(&board->machine.processors[0], board->palette, value >> 4, value & 15, 0);
        BBC_EVENT(board, BBC_EVENT_ULA_PALETTE, value >> 4, value, "entry %d is colour %d", value >> 4,
                  (value & 15) ^ 7);
        return;
    }
    video->control = value;
    if (!(value & ULA_FAST_CLOCK)) video->cycle += video->cycle & 1;
    board->video_event = video_next_event(board);
    BBC_EVENT(board, BBC_EVENT_ULA_CONTROL, address, value, "control $%02X", value);
}

const uint8_t *video_memory(const bbc_t *board) {
    return (board->acccon & ACCCON_DISPLAY_SHADOW ? board->shadow_ram : board->ram)->bytes;
}

/* An address past the top of RAM comes down by the size of the screen, which makes hardware scrolling wrap. */
unsigned video_address(const bbc_t *board, unsigned crtc_address, unsigned raster) {
    static const uint16_t screen_sizes[] = {0x4000, 0x2000, 0x5000, 0x2800};
    if (crtc_address & MA_TELETEXT) {
        bool high = (crtc_address & 0x800) || board->model != BBC_MODEL_B;
        return TELETEXT_PAGE | high << 14 | (crtc_address & 0x3FF);
    }
    unsigned address = crtc_address << 3 | (raster & 7);
    if (crtc_address & MA_WRAPS) address -= screen_sizes[board->latch >> LATCH_SCREEN_SIZE_SHIFT & 3];
    return address % BBC_RAM_SIZE;
}

unsigned video_lowest_address(const bbc_t *board) {
    const mc6845_t *crtc = &board->video.crtc;
    if (!crtc->registers[CRTC_H_DISPLAYED]) return BBC_RAM_SIZE;
    unsigned lowest = MIN(video_address(board, MA_WRAPS, 0), TELETEXT_PAGE);
    lowest = MIN(lowest, video_address(board, mc6845_pair(crtc, CRTC_START_HIGH), 0));
    return MIN(lowest, video_address(board, crtc->row_address, 0));
}

unsigned video_colour(const bbc_t *board, unsigned palette_index) {
    unsigned entry = board->palette->bytes[palette_index];
    return ((entry & FLASHING) && (board->video.control & ULA_FLASH) ? entry : ~entry) & 7;
}
