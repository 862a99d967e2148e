/* The keys, and how to type on them so that the MOS gets exactly the text. */
#include "systems/bbc/board.h"

#include <string.h>

enum { CTRL = 0x01, CAPS_LOCK = 0x40, SHIFT_LOCK = 0x50, KEY_AT = 0x47, KEY_ZERO = 0x27, POUND_SIGN = 0xA3 };
enum { HOLD_FRAMES = 2, REST_FRAMES = 2 };

/* The MOS's variables (Advanced User Guide, chapter 11). The keyboard buffer's indexes run from $E0 to $FF. */
enum { IRQ1V_HIGH = 0x205, KEYBOARD_STATUS = 0x25A, BUFFER_SIZE = 32 };
enum { CURRENT_SLOT = 0xF4, LANGUAGE_SLOT = 0x28C };
enum { CAPS_LOCK_OFF = 0x10, SHIFT_LOCK_OFF = 0x20, SHIFT_REVERSES = 0x80 };
enum { LONGEST_START_FRAMES = 100 };

/* clang-format off */
#define KEY(name, aliases, number) {name, aliases, KEY_ALONE(number)}
#define PLAIN(name, number) KEY(name, NULL, number)

static const key_name_t keys[] = {
    PLAIN("a", 0x41), PLAIN("b", 0x64), PLAIN("c", 0x52), PLAIN("d", 0x32), PLAIN("e", 0x22), PLAIN("f", 0x43),
    PLAIN("g", 0x53), PLAIN("h", 0x54), PLAIN("i", 0x25), PLAIN("j", 0x45), PLAIN("k", 0x46), PLAIN("l", 0x56),
    PLAIN("m", 0x65), PLAIN("n", 0x55), PLAIN("o", 0x36), PLAIN("p", 0x37), PLAIN("q", 0x10), PLAIN("r", 0x33),
    PLAIN("s", 0x51), PLAIN("t", 0x23), PLAIN("u", 0x35), PLAIN("v", 0x63), PLAIN("w", 0x21), PLAIN("x", 0x42),
    PLAIN("y", 0x44), PLAIN("z", 0x61),
    PLAIN("0", KEY_ZERO), PLAIN("1", 0x30), PLAIN("2", 0x31), PLAIN("3", 0x11), PLAIN("4", 0x12), PLAIN("5", 0x13),
    PLAIN("6", 0x34), PLAIN("7", 0x24), PLAIN("8", 0x15), PLAIN("9", 0x26),
    KEY("minus", "-", 0x17), KEY("caret", "^", 0x18), KEY("backslash", "\\", 0x78), KEY("at", "@ code", KEY_AT),
    KEY("left_bracket", "[", 0x38), KEY("underscore", "_ pound", 0x28), KEY("semicolon", ";", 0x57),
    KEY("colon", ":", 0x48), KEY("right_bracket", "]", 0x58), KEY("comma", ",", 0x66), KEY("period", ". full_stop", 0x67),
    KEY("slash", "/", 0x68),
    PLAIN("space", 0x62), KEY("enter", "return", 0x49), KEY("escape", "esc", 0x70), PLAIN("tab", 0x60),
    KEY("delete", "backspace del", 0x59), KEY("copy", "end", 0x69),
    KEY("shift", "shift_left shift_right", BBC_KEY_SHIFT), KEY("ctrl", "control", CTRL),
    KEY("caps_lock", "caps capslock", CAPS_LOCK), KEY("shift_lock", "shiftlock", SHIFT_LOCK),
    KEY("up", "up_arrow", 0x39), KEY("down", "down_arrow", 0x29), KEY("left", "left_arrow", 0x19),
    KEY("right", "right_arrow", 0x79),
    KEY("f0", "f10", 0x20), PLAIN("f1", 0x71), PLAIN("f2", 0x72), PLAIN("f3", 0x73), PLAIN("f4", 0x14), PLAIN("f5", 0x74),
    PLAIN("f6", 0x75), PLAIN("f7", 0x16), PLAIN("f8", 0x76), PLAIN("f9", 0x77), KEY("break", "f12", BBC_KEY_BREAK),
    /* The Masters' keypad, in columns that the model B does not have. */
    PLAIN("keypad_0", 0x6A), PLAIN("keypad_1", 0x6B), PLAIN("keypad_2", 0x7C), PLAIN("keypad_3", 0x6C),
    PLAIN("keypad_4", 0x7A), PLAIN("keypad_5", 0x7B), PLAIN("keypad_6", 0x1A), PLAIN("keypad_7", 0x1B),
    PLAIN("keypad_8", 0x2A), PLAIN("keypad_9", 0x2B), PLAIN("keypad_plus", 0x3A), PLAIN("keypad_minus", 0x3B),
    PLAIN("keypad_slash", 0x4A), PLAIN("keypad_star", 0x5B), PLAIN("keypad_hash", 0x5A), PLAIN("keypad_comma", 0x5C),
    PLAIN("keypad_period", 0x4C), PLAIN("keypad_delete", 0x4B), KEY("keypad_enter", "keypad_return", 0x3C),
    {0},
};
/* clang-format on */

/* What the first rows of `keys` give after the letters, alone and with SHIFT. The BBC has £ in the place of `. */
static const char unshifted[] = "0123456789-^\\@[_;:],./ \n\033\t\b", shifted[] = "0!\"#$%&'()=~|@{`+*}<>?";
enum { LETTERS = 26 };

static keystroke_t stroke_of(key_set_t set, bool shift) {
    if (shift) key_set_add(&set, BBC_KEY_SHIFT);
    return (keystroke_t){set, HOLD_FRAMES, REST_FRAMES};
}

static bool is_small_letter(uint32_t character) { return character >= 'a' && character <= 'z'; }

static int letter_strokes(typing_t *typing, unsigned status, keystroke_t *strokes) {
    uint32_t letter = typing->text[typing->at++];
    bool small = is_small_letter(letter), locked = (~status & (CAPS_LOCK_OFF | SHIFT_LOCK_OFF));
    bool reverses = locked && (status & SHIFT_REVERSES);
    key_set_t key = keys[letter - (small ? 'a' : 'A')].keys;
    if (!small || !locked || reverses) {
        strokes[0] = stroke_of(key, small ? reverses : !locked);
        return 1;
    }
    /* The lock comes off for a letter or two and goes on again, so that the machine is left as it was. */
    int count = 0;
    key_set_t lock = {0};
    key_set_add(&lock, status & CAPS_LOCK_OFF ? SHIFT_LOCK : CAPS_LOCK);
    strokes[count++] = stroke_of(lock, false);
    strokes[count++] = stroke_of(key, false);
    if (typing->at < typing->length && is_small_letter(typing->text[typing->at]))
        strokes[count++] = stroke_of(keys[typing->text[typing->at++] - 'a'].keys, false);
    strokes[count++] = strokes[0];
    return count;
}

static int strokes_for(const machine_t *machine, typing_t *typing, keystroke_t strokes[KEYBOARD_MOST_STROKES]) {
    const bbc_t *board = bbc_seen(machine);
    unsigned status = board->has_firmware ? board->ram->bytes[KEYBOARD_STATUS] : SHIFT_LOCK_OFF;
    uint32_t character = typing->text[typing->at];
    if (is_small_letter(character | 0x20)) return letter_strokes(typing, status, strokes);
    if (character == POUND_SIGN) character = '`';
    if (!character || character > '~') return 0;
    const char *plain = strchr(unshifted, (int)character), *upper = strchr(shifted, (int)character);
    if (!plain && !upper) return 0;
    typing->at++;
    size_t index = plain ? plain - unshifted : upper - shifted;
    keystroke_t stroke = stroke_of(keys[LETTERS + index].keys, !plain);
    /* The Compact has CODE where the others have @. */
    if (character == '@' && board->model == BBC_COMPACT) stroke = stroke_of((key_set_t)KEY_ALONE(KEY_ZERO), true);
    strokes[0] = stroke;
    if (status & SHIFT_LOCK_OFF) return 1;
    strokes[0] = stroke_of((key_set_t)KEY_ALONE(SHIFT_LOCK), false);
    strokes[1] = stroke;
    strokes[2] = stroke_of((key_set_t)KEY_ALONE(SHIFT_LOCK), status & SHIFT_REVERSES);
    return 3;
}

/* Until the language runs, a key would be taken for a start-up option or be flushed. */
static bool starting(const bbc_t *board) {
    const uint8_t *ram = board->ram->bytes;
    if (board->in_reset || board->boot_shift_frames || !board->running_frames) return true;
    return board->running_frames < LONGEST_START_FRAMES && ram[LANGUAGE_SLOT] != ram[CURRENT_SLOT];
}

static keyboard_readiness_t readiness(const machine_t *machine) {
    const bbc_t *board = bbc_seen(machine);
    const uint8_t *ram = board->ram->bytes;
    if (!board->has_firmware) return KEYBOARD_PROGRAM;
    if (starting(board) || disc_busy(board)) return KEYBOARD_BUSY;
    if (!(board->system_via.ier & VIA_T1) || ram[IRQ1V_HIGH] < BBC_MOS_START >> 8) return KEYBOARD_PROGRAM;
    unsigned waiting = (unsigned)(ram[bbc_keys_in(board)] - ram[bbc_keys_out(board)]) % BUFFER_SIZE;
    return waiting + KEYBOARD_MOST_STROKES < BUFFER_SIZE ? KEYBOARD_READY : KEYBOARD_BUSY;
}

const keyboard_service_t bbc_keyboard = {keys, strokes_for, readiness};
