/* Spectrum BASIC's workspace, which 48 BASIC, 128 BASIC, +3 BASIC and OpenSE lay out alike. */
#include "media/sinclair_basic.h"
#include "systems/spectrum/board.h"

#include <string.h>

enum {
    SYSVAR_LAST_K = 0x5C08,
    SYSVAR_ERR_NR = 0x5C3A,
    SYSVAR_ERR_SP = 0x5C3D,
    SYSVAR_MODE = 0x5C41,
    SYSVAR_PPC = 0x5C45,
    SYSVAR_E_PPC = 0x5C49,
    SYSVAR_VARS = 0x5C4B,
    SYSVAR_PROG = 0x5C53,
    SYSVAR_NXTLIN = 0x5C55,
    SYSVAR_DATADD = 0x5C57,
    SYSVAR_CH_ADD = 0x5C5D,
    SYSVAR_STKBOT = 0x5C63,
    SYSVAR_STKEND = 0x5C65,
    SYSVAR_S_TOP = 0x5C6C,
    SYSVAR_RAMTOP = 0x5CB2,
    FLAGS_LETTER_CURSOR = 0x08,
    FLAGX_INPUT = 0x20,
    LOWEST_PROGRAM = 0x5CB6,
    USUAL_PROGRAM = 0x5CCB,
    USUAL_GRAPHICS_SIZE = 168,
    ROOM_TO_RUN = 256, /* for the machine stack and the command */
    END_MARK = 0x80,
    NO_ERROR = 0xFF,
    EDITOR_STACK_DEPTH = 32,
};

/* The 128K's editor keeps these in bank 7. */
enum { EDITOR_BANK = 7, MENU_INDEX = 0x2C0C, EDITOR_FLAGS = 0x2C0D, EDITOR_MODE = 0x2C0E };
enum { SHOWS_MENU = 0x02, LINE_ALTERED = 0x08, MODE_EDITOR = 0 };

static uint8_t editor_byte(const spectrum_t *board, unsigned offset) {
    return board->ram->bytes[spectrum_bank_offset(board, EDITOR_BANK) + offset];
}

/* The editor catches errors itself, and keeps the stack pointer for the old handler just above its own. */
static bool edits_command(const spectrum_t *board) {
    uint16_t handler = spectrum_peek_word(board, SYSVAR_ERR_SP);
    uint16_t distance = spectrum_peek_word(board, handler + 2) - handler;
    return distance < EDITOR_STACK_DEPTH && !(spectrum_peek(board, SYSVAR_FLAGX) & FLAGX_INPUT);
}

/* PPC is the line that is running, and 0 until one has. */
static bool has_run_a_line(const spectrum_t *board) {
    return board->z80.iff1 && spectrum_peek(board, SYSVAR_ERR_NR) == NO_ERROR &&
           spectrum_peek_word(board, SYSVAR_PPC) && spectrum_basic_rom_paged(board);
}

/* Under a report the 128K's editor waits in a loop that goes on to reset its flags, for a fresh line. */
static bool shows_report(const spectrum_t *board) {
    static const char loop[] = "\xCB\x6E\x28\xFC\x21\x0D\xEC";
    return spectrum_code_is(board, board->z80.pc, loop, 7) || spectrum_code_is(board, board->z80.pc - 2, loop, 7);
}

/* BASIC is the second item of the first menu, and the first of the editor's own. */
static int basic_menu_item(const machine_t *machine) {
    static const uint32_t title[] = {'O', 'p', 't', 'i', 'o', 'n', 's'};
    screen_text_t screen;
    spectrum_screen_text.read(machine, 0, &screen);
    for (int row = 0; row < screen.rows; row++)
        for (size_t column = 0; column + COUNT_OF(title) <= (size_t)screen.columns; column++)
            if (!memcmp(&screen.cells[row][column], title, sizeof title)) return 0;
    return 1;
}

/* OpenSE's "Scroll?" watches LAST_K for ENTER or SPACE, in a loop of its own. */
static bool asks_to_scroll(const spectrum_t *board) {
    for (int back = 0; board->spells_keywords && board->z80.hl == SYSVAR_LAST_K && back < 8; back++)
        if (spectrum_code_is(board, board->z80.pc - back, "\x7E\xFE\x0D\x28", 4)) return true;
    return false;
}

static basic_status_t status(const machine_t *machine) {
    const spectrum_t *board = spectrum_seen(machine);
    if (board->has_cartridge) return BASIC_ABSENT;
    keyboard_readiness_t readiness = spectrum_readiness(machine);
    key_wait_t wait = spectrum_key_wait(board);
    if (asks_to_scroll(board)) return BASIC_AWAITING_INPUT;
    if (board->autostart.script) return BASIC_STARTING;
    if (readiness == KEYBOARD_BUSY) return !wait && has_run_a_line(board) ? BASIC_RUNNING : BASIC_STARTING;
    if (readiness == KEYBOARD_PROGRAM) return BASIC_RUNNING;
    if (wait != WAITING_IN_128_EDITOR || !spectrum_has_paging(board))
        return wait && edits_command(board) ? BASIC_AT_PROMPT : BASIC_AWAITING_INPUT;
    uint8_t flags = editor_byte(board, EDITOR_FLAGS);
    if (flags & SHOWS_MENU) return BASIC_AT_MENU;
    bool clean = editor_byte(board, EDITOR_MODE) == MODE_EDITOR && (!(flags & LINE_ALTERED) || shows_report(board));
    return clean ? BASIC_AT_PROMPT : BASIC_AWAITING_INPUT;
}

static const char *keys_to_prompt(const machine_t *machine) {
    const spectrum_t *board = spectrum_seen(machine);
    /* An INPUT ignores BREAK, but ends at cursor down or STOP, whichever kind it is. */
    if (spectrum_key_wait(board) == WAITING_IN_48_BASIC && (spectrum_peek(board, SYSVAR_FLAGX) & FLAGX_INPUT))
        return "shift+6 shift+1 sym+a enter";
    if (status(machine) != BASIC_AT_MENU) return "shift+space";
    int wanted = basic_menu_item(machine), index = editor_byte(board, MENU_INDEX);
    return index == wanted ? "enter" : index < wanted ? "shift+6 enter" : "shift+7";
}

static bool check_room(size_t size, uint32_t start, uint32_t top, failure_t *failure) {
    size_t room = top > start + ROOM_TO_RUN ? top - start - ROOM_TO_RUN : 0;
    return size <= room ||
           FAIL(failure, "too_large", "The program takes %zu bytes, and there is room for %zu. Shorten it%s.", size,
                room, start == USUAL_PROGRAM ? ", or raise RAMTOP with CLEAR" : "");
}

static bool tokenise(const machine_t *machine, const char *source, buffer_t *program, failure_t *failure) {
    const spectrum_t *board = spectrum_seen(machine);
    uint32_t end = board->model == SPECTRUM_16K ? 0x8000 : 0x10000;
    return sinclair_basic_tokenise(source, spectrum_has_paging(board), program, failure) &&
           check_room(program->size, USUAL_PROGRAM, end - USUAL_GRAPHICS_SIZE - 1, failure);
}

/* BASIC lives in banks 5, 2 and 0, whatever the editor has paged in. */
static int64_t ram_offset(const spectrum_t *board, uint16_t address) {
    static const uint8_t banks[] = {5, 2, 0};
    int32_t bank = address < SPECTRUM_BANK ? -1 : spectrum_bank_offset(board, banks[address / SPECTRUM_BANK - 1]);
    return bank < 0 ? -1 : bank + address % SPECTRUM_BANK;
}

static void add_poke(const spectrum_t *board, basic_pokes_t *pokes, uint32_t address, const uint8_t *bytes,
                     size_t size) {
    for (size_t part; size; address += part, bytes += part, size -= part) {
        part = MIN(size, SPECTRUM_BANK - address % SPECTRUM_BANK);
        int64_t offset = ram_offset(board, address);
        if (offset < 0) return;
        basic_poke_t poke = {.place = place_make(board->ram->index, offset)};
        buffer_add(&poke.bytes, bytes, part);
        LIST_ADD(pokes, poke);
    }
}

static bool install(const machine_t *machine, image_t program, basic_pokes_t *pokes, failure_t *failure) {
    const spectrum_t *board = spectrum_seen(machine);
    uint32_t start = MAX(spectrum_peek_word(board, SYSVAR_PROG), LOWEST_PROGRAM);
    if (!check_room(program.size, start, spectrum_peek_word(board, SYSVAR_RAMTOP), failure)) return false;
    /* No variables, an empty command, and an empty workspace and calculator stack. */
    uint16_t variables = start + program.size, command = variables + 1, workspace = command + 2;
    const uint16_t pointers[][2] = {
        {SYSVAR_VARS, variables},   {SYSVAR_NXTLIN, variables}, {SYSVAR_DATADD, start - 1}, {SYSVAR_E_LINE, command},
        {SYSVAR_K_CUR, command},    {SYSVAR_CH_ADD, command},   {SYSVAR_WORKSP, workspace}, {SYSVAR_STKBOT, workspace},
        {SYSVAR_STKEND, workspace}, {SYSVAR_E_PPC, 0},          {SYSVAR_S_TOP, 0},
    };
    add_poke(board, pokes, start, program.bytes, program.size);
    add_poke(board, pokes, variables, (uint8_t[]){END_MARK, '\r', END_MARK}, 3);
    for (size_t i = 0; i < COUNT_OF(pointers); i++)
        add_poke(board, pokes, pointers[i][0], (uint8_t[]){pointers[i][1], pointers[i][1] >> 8}, 2);
    if (spectrum_key_wait(board) != WAITING_IN_48_BASIC || board->spells_keywords) return true;
    add_poke(board, pokes, SYSVAR_MODE, (uint8_t[]){0}, 1);
    add_poke(board, pokes, SYSVAR_FLAGS, (uint8_t[]){spectrum_peek(board, SYSVAR_FLAGS) & ~FLAGS_LETTER_CURSOR}, 1);
    return true;
}

static bool list(const machine_t *machine, buffer_t *listing, failure_t *failure) {
    const spectrum_t *board = spectrum_seen(machine);
    uint16_t start = spectrum_peek_word(board, SYSVAR_PROG), end = spectrum_peek_word(board, SYSVAR_VARS);
    if (start < LOWEST_PROGRAM || end < start || ram_offset(board, end) < 0)
        return FAIL(failure, "no_program",
                    "The system variables point at no BASIC program: the machine has not started yet, or machine code "
                    "has taken their place. Run to the prompt first.");
    buffer_t program = {0};
    for (uint16_t address = start; address < end; address++)
        buffer_add(&program, board->ram->bytes + ram_offset(board, address), 1);
    sinclair_basic_list(program.bytes, program.size, listing);
    buffer_free(&program);
    return true;
}

const basic_service_t spectrum_basic = {status, keys_to_prompt, tokenise, install, list};
