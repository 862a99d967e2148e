/* BBC BASIC's workspace, which BASIC II and IV lay out alike. */
#include "media/bbc_basic.h"
#include "systems/bbc/board.h"

enum {
    BASIC_LOMEM = 0x00,
    BASIC_VARTOP = 0x02,
    BASIC_HIMEM = 0x06,
    BASIC_TEXT_POINTER = 0x0B,
    BASIC_TOP = 0x12,
    BASIC_PAGE = 0x18,
    BASIC_LINE_REQUEST = 0x37, /* the block for OSWORD 0: a buffer, its size and the range of characters */
    COMMAND_BUFFER = 0x0700,
    INPUT_BUFFER = 0x0600,
    VARIABLE_LISTS = 0x0480,
    VARIABLE_LISTS_SIZE = 0x80,
    ROOM_TO_RUN = 64,
};

enum {
    MOS_KEYS_DOWN = 0xEC,
    MOS_BASIC_SLOT = 0x024B,
    MOS_EXEC_HANDLE = 0x0256,
    MOS_LANGUAGE_SLOT = 0x028C,
    SLOT_FLAG = 0x40, /* MOS 3.50 adds it on *BASIC */

    MOS_KEY_BUFFER = 0x0300, /* its two ends count from here, and run from $E0 to $FF */
    MOS_FIRST_KEY = 0xE0,
    OSRDCH = 0xFFE0,
    OSWORD = 0xFFF1,
    DELETE_LINE = 21,
    MODE_7_SCREEN = 0x7C00,
    MODEL_B_PAGE = 0x1900,
    MASTER_PAGE = 0x0E00,
};

static uint16_t word_at(const uint8_t *ram, unsigned address) { return ram[address] | ram[address + 1] << 8; }

static bool in_basic(const uint8_t *ram) { return (ram[MOS_LANGUAGE_SLOT] & ~SLOT_FLAG) == ram[MOS_BASIC_SLOT]; }

static bool is_inside(const machine_t *machine, uint32_t entry) {
    const processor_t *cpu = machine->processors;
    for (size_t i = processor_call_depth(cpu); i-- > 0;)
        if (cpu->calls[i].to == entry) return true;
    return false;
}

static bool asks_for_line(const machine_t *machine, uint16_t buffer) {
    const uint8_t *ram = bbc_seen(machine)->ram->bytes;
    return word_at(ram, BASIC_LINE_REQUEST) == buffer && ram[BASIC_LINE_REQUEST + 3] == ' ' &&
           ram[BASIC_LINE_REQUEST + 4] == UINT8_MAX && is_inside(machine, OSWORD);
}

static basic_status_t status(const machine_t *machine) {
    const bbc_t *board = bbc_seen(machine);
    const uint8_t *ram = board->ram->bytes;
    if (!board->has_firmware) return BASIC_ABSENT;
    if (bbc_keyboard.readiness(machine) == KEYBOARD_BUSY && !disc_busy(board)) return BASIC_STARTING;
    bool for_command = in_basic(ram) && asks_for_line(machine, COMMAND_BUFFER);
    if (!for_command && !asks_for_line(machine, INPUT_BUFFER) && !is_inside(machine, OSRDCH)) return BASIC_RUNNING;
    if (ram[bbc_keys_in(board)] != ram[bbc_keys_out(board)] || word_at(ram, MOS_KEYS_DOWN) || ram[MOS_EXEC_HANDLE])
        return BASIC_STARTING;
    /* AUTO asks for its lines in the same way, but only the prompt first points BASIC at the buffer's start. */
    return for_command && word_at(ram, BASIC_TEXT_POINTER) == COMMAND_BUFFER ? BASIC_AT_PROMPT : BASIC_AWAITING_INPUT;
}

/* Most other languages pass *BASIC on to the MOS. */
static const char *keys_to_prompt(const machine_t *machine) {
    const uint8_t *ram = bbc_seen(machine)->ram->bytes;
    return in_basic(ram) ? "escape" : "escape shift+: b a s i c enter";
}

static bool check_room(size_t size, uint32_t page, uint32_t himem, const char *advice, failure_t *failure) {
    size_t room = himem > page + ROOM_TO_RUN ? himem - page - ROOM_TO_RUN : 0;
    return size <= room || FAIL(failure, "too_large", "The program takes %zu bytes, and there is room for %zu. %s.",
                                size, room, advice);
}

static bool tokenise(const machine_t *machine, const char *source, buffer_t *program, failure_t *failure) {
    const bbc_t *board = bbc_seen(machine);
    bool master = board->model != BBC_MODEL_B;
    if (!bbc_basic_tokenise(source, master, program, failure)) return false;
    /* At the prompt the machine's own PAGE and HIMEM decide. */
    return status(machine) == BASIC_AT_PROMPT ||
           check_room(program->size, master ? MASTER_PAGE : MODEL_B_PAGE, MODE_7_SCREEN, "Shorten it", failure);
}

static void add_poke(const bbc_t *board, basic_pokes_t *pokes, uint32_t address, const void *bytes, size_t size) {
    basic_poke_t poke = {.place = place_make(board->ram->index, address)};
    buffer_add(&poke.bytes, bytes, size);
    LIST_ADD(pokes, poke);
}

static bool install(const machine_t *machine, image_t program, basic_pokes_t *pokes, failure_t *failure) {
    const bbc_t *board = bbc_seen(machine);
    const uint8_t *ram = board->ram->bytes;
    uint32_t page = ram[BASIC_PAGE] << 8, top = page + program.size;
    if (!check_room(program.size, page, MIN(word_at(ram, BASIC_HIMEM), BBC_RAM_SIZE),
                    "Shorten it, or type MODE 7 first if the screen takes the room", failure))
        return false;
    add_poke(board, pokes, page, program.bytes, program.size);
    const unsigned pointers[] = {BASIC_TOP, BASIC_LOMEM, BASIC_VARTOP};
    for (size_t i = 0; i < COUNT_OF(pointers); i++) add_poke(board, pokes, pointers[i], (uint8_t[]){top, top >> 8}, 2);
    add_poke(board, pokes, VARIABLE_LISTS, (uint8_t[VARIABLE_LISTS_SIZE]){0}, VARIABLE_LISTS_SIZE);
    uint8_t in = ram[bbc_keys_in(board)] | MOS_FIRST_KEY;
    add_poke(board, pokes, MOS_KEY_BUFFER + in, (uint8_t[]){DELETE_LINE}, 1);
    add_poke(board, pokes, bbc_keys_in(board), (uint8_t[]){(in + 1) | MOS_FIRST_KEY}, 1);
    return true;
}

static bool list(const machine_t *machine, buffer_t *listing, failure_t *failure) {
    const uint8_t *ram = bbc_seen(machine)->ram->bytes;
    uint32_t page = ram[BASIC_PAGE] << 8;
    return (page && page < BBC_RAM_SIZE && bbc_basic_list(ram + page, BBC_RAM_SIZE - page, listing)) ||
           FAIL(failure, "no_program",
                "There is no BASIC program at PAGE (&%04X): the machine has not started yet, or machine code has taken "
                "its place. Run to the prompt first.",
                page);
}

const basic_service_t bbc_basic = {status, keys_to_prompt, tokenise, install, list};
