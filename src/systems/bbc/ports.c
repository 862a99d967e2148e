/* What hangs on the VIAs' ports. The system VIA's port A is a slow data bus, which the keyboard, the sound chip and the
 * Master's clock share; port B picks them through an addressable latch (Advanced User Guide, chapter 23). */
#include "systems/bbc/board.h"

enum { KEY_ROWS = 8, KEY_DOWN = 0x80 };

/* A bit for each column that has a key down. Row 0, with SHIFT and CTRL, raises no interrupt. */
static unsigned active_columns(const key_set_t *keys) {
    unsigned columns = 0;
    for (size_t row = 1; row < KEY_ROWS; row++) columns |= keys->bits[2 * row] | keys->bits[2 * row + 1] << 8;
    return columns & ~(1u << BBC_KEY_BREAK % 16);
}

/* Left alone, the keyboard counts through its columns, so a key pulses CA2 over and over. */
static uint8_t scan_keyboard(bbc_t *board) {
    via6522_t *via = &board->system_via;
    const key_set_t *keys = &board->machine.input[0].keys;
    unsigned columns = active_columns(keys), key = via6522_output_a(via) & ~KEY_DOWN;
    if (board->latch & LATCH_KEYBOARD) {
        via6522_set_line(via, VIA_CA2, false);
        via6522_set_line(via, VIA_CA2, columns);
        via6522_set_line(via, VIA_CA2, false);
        return 0xFF;
    }
    via6522_set_line(via, VIA_CA2, columns >> key % 16 & 1);
    bool down = (key != BBC_KEY_BREAK && key_set_has(keys, key)) || (key == BBC_KEY_SHIFT && board->boot_shift_frames);
    return down ? 0xFF : (uint8_t)~KEY_DOWN;
}

void bbc_update_ports(bbc_t *board) {
    via6522_t *via = &board->system_via;
    via->input_a = scan_keyboard(board);
    if (board->model == BBC_MASTER) via->input_a &= rtc_follow_pins(board);
    if (board->model == BBC_COMPACT) {
        via->input_b = eeprom_follow_pins(board);
        board->user_via.input_b = bbc_switched_joystick(board);
    } else {
        via->input_b = bbc_fire_buttons(board);
    }
}

static void write_latch(bbc_t *board) {
    static const char *const names[] = {"sound off",      "speech or clock read", "speech write or clock data",
                                        "keyboard scan",  "screen size 0",        "screen size 1",
                                        "CAPS LOCK dark", "SHIFT LOCK dark"};
    unsigned pins = via6522_output_b(&board->system_via), bit = pins & 7, level = pins >> 3 & 1;
    if ((board->latch >> bit & 1) == level) return;
    bool screen_size = bit / 2 == LATCH_SCREEN_SIZE_SHIFT / 2;
    if (screen_size) video_catch_up(board);
    board->latch ^= 1 << bit;
    if (screen_size) bbc_guard_screen(board);
    BBC_EVENT(board, BBC_EVENT_LATCH, bit, level, "%s = %u", names[bit], level);
}

/* Sample players leave the chip enabled and change only the bus. */
static void write_sound(bbc_t *board, bool just_enabled) {
    uint8_t value = via6522_output_a(&board->system_via);
    if (!just_enabled && value == board->sound_bus) return;
    board->sound_bus = value;
    bbc_catch_up_sound(board);
    sn76489_write(&board->psg, value);
    unsigned channel = board->psg.latch >> 1;
    BBC_EVENT(board, BBC_EVENT_SOUND, channel, value, "channel %u period %d attenuation %d", channel,
              board->psg.periods[channel], board->psg.attenuations[channel]);
}

void bbc_write_system_via(bbc_t *board, unsigned index, uint8_t value) {
    bool sound_was_off = board->latch & LATCH_SOUND;
    via6522_write(&board->system_via, index, value);
    if (index == VIA_ORB || index == VIA_DDRB) write_latch(board);
    if (!(board->latch & LATCH_SOUND)) write_sound(board, sound_was_off);
    bbc_update_ports(board);
}
