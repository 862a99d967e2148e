/* The standard controller and its Controller Pak, as Joybus devices. */
#include "systems/n64/n64.h"

enum { INFO = 0, READ_BUTTONS = 1, READ_PAK = 2, WRITE_PAK = 3, RESET = 0xFF, PAK_BLOCK = 32 };
enum { STICK_REACH = 80 }; /* Nintendo's programming manual */

const state_field_t n64_pad_fields[] = {
    STATE_FIELD(n64_pad_t, held),  STATE_FIELD(n64_pad_t, unreported), STATE_FIELD(n64_pad_t, reported),
    STATE_FIELD(n64_pad_t, stick), STATE_FIELD(n64_pad_t, flick),      STATE_END,
};

void n64_pads_notice_input(n64_t *board) {
    for (int port = 0; port < N64_PORTS; port++) {
        n64_pad_t *pad = &board->pads[port];
        const port_input_t *input = &board->machine.input[port];
        pad->unreported |= input->buttons & ~pad->held;
        pad->held = input->buttons;
        for (int axis = 0; axis < 2; axis++) {
            if (input->axes[axis] && input->axes[axis] != pad->stick[axis]) pad->flick[axis] = input->axes[axis];
            pad->stick[axis] = input->axes[axis];
        }
    }
}

/* Every press gets a poll of its own, after one that shows the button up. */
static void report_buttons(n64_pad_t *pad, uint8_t reply[4]) {
    static const uint32_t bits[16] = {
        BUTTON_A,
        BUTTON_B,
        BUTTON_Z,
        BUTTON_START,
        BUTTON_UP,
        BUTTON_DOWN,
        BUTTON_LEFT,
        BUTTON_RIGHT,
        0,
        0,
        BUTTON_L,
        BUTTON_R,
        BUTTON_CAMERA_UP,
        BUTTON_CAMERA_DOWN,
        BUTTON_CAMERA_LEFT,
        BUTTON_CAMERA_RIGHT,
    };
    uint32_t pressed_again = pad->unreported & pad->reported;
    pad->reported = (pad->held | pad->unreported) & ~pressed_again;
    pad->unreported = pressed_again;
    for (int i = 0; i < 16; i++)
        if (pad->reported & bits[i]) reply[i / 8] |= 0x80 >> i % 8;
    for (int axis = 0; axis < 2; axis++) {
        int percent = pad->stick[axis] ? pad->stick[axis] : pad->flick[axis];
        reply[2 + axis] = (uint8_t)(CLAMP(percent, -100, 100) * STICK_REACH / 100);
        pad->flick[axis] = 0;
    }
}

/* CRC-8 with the polynomial $85. */
static uint8_t block_crc(const uint8_t block[PAK_BLOCK]) {
    uint8_t crc = 0;
    for (int i = 0; i < PAK_BLOCK; i++) {
        crc ^= block[i];
        for (int bit = 0; bit < 8; bit++) crc = (uint8_t)(crc << 1) ^ (crc & 0x80 ? 0x85 : 0);
    }
    return crc;
}

/* Above the pak's 32 KB, where a Rumble Pak would answer, reads give zeros. An empty slot inverts the CRC. */
static unsigned access_pak(n64_t *board, unsigned port, joybus_message_t *message, bool write) {
    if (message->length < (write ? 3 + PAK_BLOCK : 3)) return 0;
    uint32_t address = (message->sent[1] << 8 | message->sent[2]) & -PAK_BLOCK;
    bool has_pak = board->pads[port].has_pak;
    const uint8_t *block = write ? message->sent + 3 : message->reply;
    if (has_pak && address < N64_PAK_SIZE) {
        address += port * N64_PAK_SIZE;
        if (write)
            probe_dma_write(board->machine.processors, board->saves.paks, address, block, PAK_BLOCK);
        else
            probe_dma_read(board->machine.processors, board->saves.paks, address, message->reply, PAK_BLOCK);
    }
    message->reply[write ? 0 : PAK_BLOCK] = block_crc(block) ^ (has_pak ? 0 : 0xFF);
    return write ? 1 : PAK_BLOCK + 1;
}

unsigned n64_pad_answer(n64_t *board, unsigned port, joybus_message_t *message) {
    n64_pad_t *pad = &board->pads[port];
    if (!pad->connected) return 0;
    switch (message->sent[0]) {
    case INFO:
    case RESET:
        message->reply[0] = 5;
        message->reply[2] = pad->has_pak ? 1 : 2;
        return 3;
    case READ_BUTTONS:
        report_buttons(pad, message->reply);
        if (probe_wants_event(&board->machine, N64_EVENT_INPUT))
            probe_event(&board->machine, N64_EVENT_INPUT, EVENT_NOW, port, mips_word(message->reply),
                        "port %u reads $%08X", port, mips_word(message->reply));
        return 4;
    case READ_PAK:
    case WRITE_PAK: return access_pak(board, port, message, message->sent[0] == WRITE_PAK);
    default: return 0;
    }
}

/* An empty file system: four copies of the ID block in page 0, then two of the table of pages, with 123 free. */
void n64_pak_format(uint8_t pak[N64_PAK_SIZE], unsigned port) {
    enum { PAGE = 256, FIRST_FREE = 5, FREE = 3, CHECKED = 28 };
    static const uint8_t id_blocks[] = {1, 3, 4, 6};
    uint8_t id[PAK_BLOCK] = {0xFF, 0xFF, 0xFF, 0xFF, [7] = (uint8_t)(port + 1), [25] = 1, [26] = 1};
    uint16_t sum = 0;
    for (int i = 0; i < CHECKED; i += 2) sum += id[i] << 8 | id[i + 1];
    n64_put_word(id + CHECKED, (uint32_t)sum << 16 | (uint16_t)(0xFFF2 - sum));
    for (size_t i = 0; i < COUNT_OF(id_blocks); i++) memcpy(pak + id_blocks[i] * PAK_BLOCK, id, sizeof id);
    for (uint8_t *table = pak + PAGE; table < pak + 3 * PAGE; table += PAGE) {
        for (int page = FIRST_FREE; page < PAGE / 2; page++) table[2 * page + 1] = FREE;
        table[1] = (uint8_t)(FREE * (PAGE / 2 - FIRST_FREE));
    }
}

void n64_pads_describe(const machine_t *machine, report_t *report) {
    report_list(report, "ports");
    for (int port = 0; port < N64_PORTS; port++) {
        const n64_pad_t *pad = &n64_seen(machine)->pads[port];
        report_group(report, NULL);
        report_bool(report, "connected", pad->connected);
        report_bool(report, "controllerPak", pad->has_pak);
        report_int(report, "lastReported", pad->reported);
        report_int(report, "awaitingPoll", pad->unreported);
        report_end(report);
    }
    report_end(report);
}
