/* The three pages of devices from $FC00 (Advanced User Guide, chapter 17; Master Reference Manual). */
#include "systems/bbc/board.h"

typedef enum {
    IO_NOTHING,
    IO_NOTHING_SLOW,
    IO_EXPANSION, /* the 1 MHz bus, with nothing on it */
    IO_CRTC,
    IO_ACIA,
    IO_SERIAL_ULA,
    IO_ADC,
    IO_SYSTEM_VIA,
    IO_USER_VIA,
    IO_WD1770,
    IO_FIRST_FAST,
    IO_VIDEO_ULA = IO_FIRST_FAST,
    IO_ROMSEL,
    IO_ACCCON,
    IO_I8271,
    IO_DISC_CONTROL,
} io_device_t;

enum { SHEILA = 0xFE00, ACIA_TRANSMIT_EMPTY = 0x02, ACIA_IRQ = 0x80 };

static io_device_t master_device(unsigned offset) {
    static const uint8_t from_20[] = {IO_VIDEO_ULA, IO_DISC_CONTROL, IO_WD1770, IO_NOTHING, IO_ROMSEL, IO_ACCCON};
    return offset < 0x38 ? from_20[(offset - 0x20) / 4] : IO_NOTHING;
}

static io_device_t device_at(const bbc_t *board, uint16_t address) {
    static const uint8_t from_00[] = {IO_CRTC, IO_ACIA, IO_SERIAL_ULA, IO_NOTHING_SLOW};
    if (address - (unsigned)BBC_IO_START >= BBC_IO_SIZE) return IO_NOTHING;
    if (address < SHEILA) return IO_EXPANSION;
    unsigned offset = address - SHEILA;
    bool model_b = board->model == BBC_MODEL_B;
    switch (offset / 0x20) {
    case 0: return offset >= 0x18 && board->model == BBC_MASTER ? IO_ADC : from_00[offset / 8];
    case 1: return !model_b ? master_device(offset) : offset < 0x30 ? IO_VIDEO_ULA : IO_ROMSEL;
    case 2: return IO_SYSTEM_VIA;
    case 3: return IO_USER_VIA;
    case 4: return model_b ? IO_I8271 : IO_NOTHING;
    case 6: return model_b ? IO_ADC : IO_NOTHING;
    default: return IO_NOTHING;
    }
}

bool bbc_is_slow(const bbc_t *board, uint16_t address) {
    io_device_t device = device_at(board, address);
    return device != IO_NOTHING && device < IO_FIRST_FAST;
}

bool bbc_is_video_ula(const bbc_t *board, uint16_t address) { return device_at(board, address) == IO_VIDEO_ULA; }

static uint8_t peek_via(const bbc_t *board, via6522_t copy, uint16_t address) {
    via6522_run(&copy, board->machine.cycle / 2 - board->via_ticks);
    return via6522_read(&copy, address % 16);
}

uint8_t bbc_peek_io(const bbc_t *board, uint16_t address) {
    switch (device_at(board, address)) {
    case IO_EXPANSION: return 0xFF;
    case IO_CRTC: return address & 1 ? mc6845_read(&board->video.crtc) : 0;
    case IO_ACIA: return address & 1 ? 0 : ACIA_TRANSMIT_EMPTY | (acia_irq(&board->acia) ? ACIA_IRQ : 0);
    case IO_SERIAL_ULA:
    case IO_NOTHING_SLOW: return 0;
    case IO_ADC: return adc_peek(&board->adc, address);
    case IO_SYSTEM_VIA: return peek_via(board, board->system_via, address);
    case IO_USER_VIA: return peek_via(board, board->user_via, address);
    case IO_WD1770: return wd1770_peek(&board->wd1770, address & 3, board->machine.cycle);
    case IO_ROMSEL: return board->model == BBC_MODEL_B ? SHEILA >> 8 : board->romsel;
    case IO_ACCCON: return board->acccon;
    case IO_I8271: return i8271_peek(&board->i8271, address & 7);
    default: return address >> 8; /* the bus keeps the operand's last byte */
    }
}

uint8_t bbc_read_io(bbc_t *board, uint16_t address) {
    io_device_t device = device_at(board, address);
    uint8_t value;
    switch (device) {
    case IO_SYSTEM_VIA:
    case IO_USER_VIA:
        bbc_catch_up_vias(board);
        value = via6522_read(device == IO_USER_VIA ? &board->user_via : &board->system_via, address % 16);
        if (address % 16 == VIA_ORA) bbc_update_ports(board);
        break;
    case IO_WD1770: value = wd1770_read(&board->wd1770, address & 3, board->machine.cycle); break;
    case IO_I8271: value = i8271_read(&board->i8271, address & 7, board->machine.cycle); break;
    case IO_ADC:
        if (address & 3) via6522_set_line(&board->system_via, VIA_CB1, true);
        return adc_peek(&board->adc, address);
    default: return bbc_peek_io(board, address);
    }
    bbc_reschedule(board);
    return value;
}

static void write_via(bbc_t *board, bool user, uint16_t address, uint8_t value) {
    bbc_catch_up_vias(board);
    BBC_EVENT(board, user ? BBC_EVENT_USER_VIA : BBC_EVENT_SYSTEM_VIA, address, value, "%s = $%02X",
              via6522_register_names[address % 16], value);
    if (user)
        via6522_write(&board->user_via, address % 16, value);
    else
        bbc_write_system_via(board, address % 16, value);
}

/* Nothing is connected: a byte that is sent is gone at once, and none ever arrives. */
static void write_acia(bbc_t *board, uint16_t address, uint8_t value) {
    if (address & 1)
        BBC_EVENT(board, BBC_EVENT_SERIAL, address, value, "sent $%02X", value);
    else
        board->acia.control = value;
}

void bbc_write_io(bbc_t *board, uint16_t address, uint8_t value) {
    switch (device_at(board, address)) {
    case IO_CRTC: video_write_crtc(board, address, value); return;
    case IO_ACIA: write_acia(board, address, value); break;
    case IO_SERIAL_ULA: board->acia.ula = value; break;
    case IO_ADC:
        if (!(address & 3)) adc_start(board, value);
        break;
    case IO_SYSTEM_VIA: write_via(board, false, address, value); break;
    case IO_USER_VIA: write_via(board, true, address, value); break;
    case IO_WD1770: wd1770_write(&board->wd1770, address & 3, value, board->machine.cycle); break;
    case IO_VIDEO_ULA: video_write_ula(board, address, value); break;
    case IO_ROMSEL: bbc_write_romsel(board, value); return;
    case IO_ACCCON: bbc_write_acccon(board, value); break;
    case IO_I8271: i8271_write(&board->i8271, address & 7, value, board->machine.cycle); break;
    case IO_DISC_CONTROL: disc_write_control(board, value); break;
    default: return;
    }
    bbc_reschedule(board);
}
