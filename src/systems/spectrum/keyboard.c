/* The forty keys, their legends, and the strokes that type a text. */
#include "systems/spectrum/board.h"

#include <ctype.h>
#include <string.h>

/* A key's number is five times its half row, plus its bit. */
enum { KEY_COUNT = 40, CAPS = 0, KEY_A = 5, KEY_1 = 15, KEY_0 = 20, KEY_I = 27, ENTER = 30, SPACE = 35, SYMBOL = 36 };
enum { HOLD_FRAMES = 3, REST_FRAMES = 5 }; /* the firmware forgets a key five interrupts after it last saw it */
enum { FLAGS_L_MODE = 0x08, FLAGS2_CAPS_LOCK = 0x08, FLAGX_INPUT = 0x20, FLAGX_INPUT_LINE = 0x80 };
enum { TOKEN_STOP = 0xE2, TOKEN_REM = 0xEA, POUND_SIGN = 0xA3, COPYRIGHT_SIGN = 0xA9, UP_ARROW = 0x2191 };

typedef enum {
    PLAIN,
    COMMAND /* plain, at the K cursor */,
    SYMBOL_SHIFTED,
    EXTENDED,
    EXTENDED_SHIFTED,
    LEGENDS
} legend_t;

/* A backquote stands for the pound sign and DEL for the copyright sign, as in the Spectrum's character set. */
/* clang-format off */
static const char *const legends[KEY_COUNT][LEGENDS] = {
    {0}, {"z", "COPY", ":", "LN", "BEEP"}, {"x", "CLEAR", "`", "EXP", "INK"}, {"c", "CONTINUE", "?", "LPRINT", "PAPER"},
    {"v", "CLS", "/", "LLIST", "FLASH"},
    {"a", "NEW", "STOP", "READ", "~"}, {"s", "SAVE", "NOT", "RESTORE", "|"}, {"d", "DIM", "STEP", "DATA", "\\"},
    {"f", "FOR", "TO", "SGN", "{"}, {"g", "GO TO", "THEN", "ABS", "}"},
    {"q", "PLOT", "<=", "SIN", "ASN"}, {"w", "DRAW", "<>", "COS", "ACS"}, {"e", "REM", ">=", "TAN", "ATN"},
    {"r", "RUN", "<", "INT", "VERIFY"}, {"t", "RANDOMIZE", ">", "RND", "MERGE"},
    {"1", NULL, "!", NULL, "DEF FN"}, {"2", NULL, "@", NULL, "FN"}, {"3", NULL, "#", NULL, "LINE"},
    {"4", NULL, "$", NULL, "OPEN #"}, {"5", NULL, "%", NULL, "CLOSE #"},
    {"0", NULL, "_", NULL, "FORMAT"}, {"9", NULL, ")", NULL, "CAT"}, {"8", NULL, "(", NULL, "POINT"},
    {"7", NULL, "'", NULL, "ERASE"}, {"6", NULL, "&", NULL, "MOVE"},
    {"p", "PRINT", "\"", "TAB", "\x7F"}, {"o", "POKE", ";", "PEEK", "OUT"}, {"i", "INPUT", "AT", "CODE", "IN"},
    {"u", "IF", "OR", "CHR$", "]"}, {"y", "RETURN", "AND", "STR$", "["},
    {"\n"}, {"l", "LET", "=", "USR", "ATTR"}, {"k", "LIST", "+", "LEN", "SCREEN$"}, {"j", "LOAD", "-", "VAL", "VAL$"},
    {"h", "GO SUB", "^", "SQR", "CIRCLE"},
    {" "}, {0}, {"m", "PAUSE", ".", "PI", "INVERSE"}, {"n", "NEXT", ",", "INKEY$", "OVER"},
    {"b", "BORDER", "*", "BIN", "BRIGHT"},
};

#define KEY(name, number) {name, NULL, KEY_ALONE(number)}
#define HALF_ROW(first, a, b, c, d, e) \
    KEY(a, first), KEY(b, (first) + 1), KEY(c, (first) + 2), KEY(d, (first) + 3), KEY(e, (first) + 4)

static const key_name_t key_names[] = {
    {"shift", "caps capsshift caps_shift cs", KEY_ALONE(CAPS)}, KEY("z", 1), KEY("x", 2), KEY("c", 3), KEY("v", 4),
    HALF_ROW(5, "a", "s", "d", "f", "g"), HALF_ROW(10, "q", "w", "e", "r", "t"), HALF_ROW(15, "1", "2", "3", "4", "5"),
    HALF_ROW(20, "0", "9", "8", "7", "6"), HALF_ROW(25, "p", "o", "i", "u", "y"),
    {"enter", "return", KEY_ALONE(ENTER)}, KEY("l", 31), KEY("k", 32), KEY("j", 33), KEY("h", 34),
    KEY("space", SPACE), {"sym", "symbol symbolshift symbol_shift symshift ss", KEY_ALONE(SYMBOL)},
    KEY("m", 37), KEY("n", 38), KEY("b", 39),
    {"edit", NULL, KEY_PAIR(CAPS, KEY_1)}, {"capslock", "caps_lock", KEY_PAIR(CAPS, KEY_1 + 1)},
    {"truevideo", "true_video", KEY_PAIR(CAPS, KEY_1 + 2)}, {"invvideo", "inv_video", KEY_PAIR(CAPS, KEY_1 + 3)},
    {"left", "arrowleft cursorleft", KEY_PAIR(CAPS, KEY_1 + 4)}, {"down", "arrowdown cursordown", KEY_PAIR(CAPS, KEY_0 + 4)},
    {"up", "arrowup cursorup", KEY_PAIR(CAPS, KEY_0 + 3)}, {"right", "arrowright cursorright", KEY_PAIR(CAPS, KEY_0 + 2)},
    {"graphics", "graph", KEY_PAIR(CAPS, KEY_0 + 1)}, {"backspace", "delete", KEY_PAIR(CAPS, KEY_0)},
    {"escape", "break esc", KEY_PAIR(CAPS, SPACE)}, {"extend", "extended", KEY_PAIR(CAPS, SYMBOL)},
    {"period", ".", KEY_PAIR(SYMBOL, 37)}, {"comma", ",", KEY_PAIR(SYMBOL, 38)},
    {"quote", "\"", KEY_PAIR(SYMBOL, 25)}, {"semicolon", ";", KEY_PAIR(SYMBOL, 26)},
    {0},
};
/* clang-format on */

typedef struct {
    int key;
    legend_t legend;
    size_t length; /* of the text that it stands for; 0 if nothing was found */
} key_choice_t;

uint64_t spectrum_key_bits(const key_set_t *keys) {
    uint64_t bits;
    memcpy(&bits, keys->bits, sizeof bits);
    return bits;
}

static keystroke_t stroke(int shift, int key) {
    keystroke_t result = {.hold_frames = HOLD_FRAMES, .rest_frames = REST_FRAMES};
    key_set_add(&result.keys, shift);
    key_set_add(&result.keys, key);
    return result;
}

static bool is_letter(const typing_t *typing, size_t at) {
    return at < typing->length && typing->text[at] < 0x80 && isalpha((int)typing->text[at]);
}

static size_t after_spaces(const typing_t *typing, size_t at) {
    while (at < typing->length && typing->text[at] == ' ') at++;
    return at;
}

/* Where a keyword that starts at `at` ends, or 0. Its own space may be left out, and it is no part of a longer word. */
static size_t match_keyword(const typing_t *typing, size_t at, const char *keyword) {
    if (isalpha(*keyword) && at && is_letter(typing, at - 1)) return 0;
    for (; *keyword; keyword++) {
        if (*keyword == ' ')
            at = after_spaces(typing, at);
        else if (at == typing->length || typing->text[at] >= 0x80 || toupper((int)typing->text[at++]) != *keyword)
            return 0;
    }
    return isalpha(keyword[-1]) && is_letter(typing, at) ? 0 : at;
}

static size_t after_name(const typing_t *typing, size_t at) {
    while (at < typing->length && typing->text[at] < 0x80 && isalnum((int)typing->text[at])) at++;
    return at;
}

/* A variable may be called `line` or `int1`. It is known by a LET anywhere in the text. */
static bool is_variable(const typing_t *typing, size_t start) {
    size_t length = after_name(typing, start) - start;
    for (size_t at = 0; length && at < typing->length; at++) {
        size_t name = (typing->text[at] | 0x20) == 'l' ? match_keyword(typing, at, "LET") : 0;
        if (!name) continue;
        name = after_spaces(typing, name);
        if (after_name(typing, name) - name == length &&
            !memcmp(typing->text + name, typing->text + start, length * sizeof *typing->text))
            return true;
    }
    return false;
}

static bool cursor_is_k(const spectrum_t *board) { return !(spectrum_peek(board, SYSVAR_FLAGS) & FLAGS_L_MODE); }

/* The longest. The editor shows its own spaces round a keyword, so those in the text go with it. */
static key_choice_t find_keyword(const spectrum_t *board, const typing_t *typing) {
    bool command = cursor_is_k(board);
    size_t start = after_spaces(typing, typing->at);
    key_choice_t best = {0};
    for (int key = 0; key < KEY_COUNT; key++) {
        for (legend_t legend = command ? COMMAND : SYMBOL_SHIFTED; legend < LEGENDS; legend++) {
            const char *word = legends[key][legend];
            size_t end = word && word[1] ? match_keyword(typing, start, word) : 0;
            if (end && after_spaces(typing, end) - typing->at > best.length)
                best = (key_choice_t){key, legend, after_spaces(typing, end) - typing->at};
        }
    }
    return best.length && !command && is_variable(typing, start) ? (key_choice_t){0} : best;
}

static key_choice_t find_character(uint32_t character) {
    if (character == '`' || character == 0x7F) return (key_choice_t){0};
    character = character == POUND_SIGN       ? '`'
                : character == COPYRIGHT_SIGN ? 0x7F
                : character == UP_ARROW       ? '^'
                                              : character;
    for (int key = 0; character < 0x80 && key < KEY_COUNT; key++) {
        for (legend_t legend = PLAIN; legend < LEGENDS; legend++) {
            const char *text = legends[key][legend];
            if (text && !text[1] && text[0] == tolower((int)character)) return (key_choice_t){key, legend, 1};
        }
    }
    return (key_choice_t){0};
}

typedef enum { AMONG_LETTERS, AMONG_KEYWORDS, IN_REMARK } cursor_place_t;

/* Only 48 BASIC's editor has keys for keywords, and none belong in a string, a REM or an INPUT LINE. */
static cursor_place_t cursor_place(const spectrum_t *board) {
    uint8_t flagx = spectrum_peek(board, SYSVAR_FLAGX);
    bool input = flagx & FLAGX_INPUT, quoted = false;
    if (board->spells_keywords || spectrum_key_wait(board) != WAITING_IN_48_BASIC) return AMONG_LETTERS;
    if (input && (flagx & FLAGX_INPUT_LINE)) return AMONG_LETTERS;
    uint16_t cursor = spectrum_peek_word(board, SYSVAR_K_CUR);
    for (uint16_t at = spectrum_peek_word(board, input ? SYSVAR_WORKSP : SYSVAR_E_LINE); at < cursor; at++) {
        quoted ^= spectrum_peek(board, at) == '"';
        if (!quoted && spectrum_peek(board, at) == TOKEN_REM) return IN_REMARK;
    }
    return quoted ? AMONG_LETTERS : AMONG_KEYWORDS;
}

static bool caps_locked(const spectrum_t *board) {
    return spectrum_key_wait(board) && (spectrum_peek(board, SYSVAR_FLAGS2) & FLAGS2_CAPS_LOCK);
}

/* Even in a REM a colon brings the K cursor, which spaces and digits keep, and a letter's key would give a keyword.
 * So a STOP is put before such a letter, and deleted once the letter stands. */
static int strokes_before_letter(const spectrum_t *board, const typing_t *typing, keystroke_t *strokes) {
    uint32_t last = typing->text[typing->at - 1];
    bool keeps_k = cursor_is_k(board) && (last == ' ' || (last >= '0' && last <= '9'));
    if (!is_letter(typing, typing->at) || (last != ':' && !keeps_k)) return 0;
    strokes[0] = stroke(SYMBOL, KEY_A);
    strokes[1] = stroke(CAPS, KEY_1 + 1);
    return caps_locked(board) ? 2 : 1;
}

static int letter_after_stop(int key, bool capital, keystroke_t *strokes) {
    strokes[0] = stroke(capital ? CAPS : key, key);
    strokes[1] = stroke(CAPS, KEY_1 + 4); /* left */
    strokes[2] = stroke(CAPS, KEY_0);     /* delete */
    strokes[3] = stroke(CAPS, KEY_0 + 2); /* right */
    return 4;
}

static int letter_strokes(const spectrum_t *board, int key, bool capital, keystroke_t *strokes) {
    bool locked = caps_locked(board);
    strokes[0] = strokes[1] = stroke(capital && !locked ? CAPS : key, key);
    if (capital || !locked) return 1;
    strokes[0] = strokes[2] = stroke(CAPS, KEY_1 + 1);
    return 3;
}

static int strokes_for(const machine_t *machine, typing_t *typing, keystroke_t strokes[KEYBOARD_MOST_STROKES]) {
    const spectrum_t *board = spectrum_seen(machine);
    uint32_t character = typing->text[typing->at];
    cursor_place_t place = typing->raw ? AMONG_LETTERS : cursor_place(board);
    key_choice_t choice = place == AMONG_KEYWORDS ? find_keyword(board, typing) : (key_choice_t){0};
    if (!choice.length) choice = find_character(character);
    if (!choice.length) return 0;
    bool letter = choice.legend == PLAIN && is_letter(typing, typing->at);
    typing->at += choice.length;
    if (letter && place == IN_REMARK && spectrum_peek(board, spectrum_peek_word(board, SYSVAR_K_CUR) - 1) == TOKEN_STOP)
        return letter_after_stop(choice.key, character <= 'Z', strokes);
    if (letter) return letter_strokes(board, choice.key, character <= 'Z', strokes);
    /* OpenSE has the extended symbols on SYMBOL SHIFT alone, and has moved one. */
    if (board->spells_keywords && character == COPYRIGHT_SIGN) choice.key = KEY_I;
    int count = 0;
    if (choice.legend >= EXTENDED && !board->spells_keywords) strokes[count++] = stroke(CAPS, SYMBOL);
    bool shifted = choice.legend == SYMBOL_SHIFTED || choice.legend == EXTENDED_SHIFTED;
    strokes[count++] = stroke(shifted ? SYMBOL : choice.key, choice.key);
    return count + (place == IN_REMARK ? strokes_before_letter(board, typing, strokes + count) : 0);
}

/* The user's keys wait for those that start a tape or a disk. */
static keyboard_readiness_t readiness(const machine_t *machine) {
    return spectrum_seen(machine)->autostart.script ? KEYBOARD_BUSY : spectrum_readiness(machine);
}

const keyboard_service_t spectrum_keyboard = {key_names, strokes_for, readiness};
