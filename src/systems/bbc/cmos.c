/* Where the Masters keep their settings: the 146818 clock with its RAM, and the Compact's PCD8572 EEPROM. */
#include "systems/bbc/board.h"

#include <string.h>

enum { SECONDS = 0, MINUTES = 2, HOURS = 4, WEEKDAY = 6, DAY, MONTH, YEAR, CONTROL_A, CONTROL_B, FLAGS, VALID };
enum { HOURS_24 = 0x02, BINARY = 0x04, BEING_SET = 0x80 };
enum { PIN_DATA = 0x10, PIN_CLOCK = 0x20, PIN_SELECT = 0x40, PIN_STROBE = 0x80 };
enum { I2C_IDLE, I2C_DEVICE, I2C_ADDRESS, I2C_WRITING, I2C_READING, I2C_EEPROM_ID = 0xA0 };

const state_field_t rtc_fields[] = {STATE_INDEX(rtc_t, address, BBC_CMOS_SIZE - 1), STATE_FIELD(rtc_t, strobe),
                                    STATE_FIELD(rtc_t, writing), STATE_FIELD(rtc_t, seconds), STATE_END};

const state_field_t eeprom_fields[] = {
    STATE_INDEX(eeprom_t, address, BBC_EEPROM_SIZE - 1),
    STATE_FIELD(eeprom_t, shifter),
    STATE_INDEX(eeprom_t, bit, 9),
    STATE_INDEX(eeprom_t, phase, I2C_READING),
    STATE_FIELD(eeprom_t, clock),
    STATE_FIELD(eeprom_t, data),
    STATE_FIELD(eeprom_t, pulling_low),
    STATE_END,
};

/* The bytes of OSBYTE 161. The clock starts at midnight on Saturday, 1 January 2000. */
void bbc_set_factory_settings(bbc_t *board) {
    static const uint8_t clock[BBC_CMOS_SETTINGS] = {
        [WEEKDAY] = 7, [DAY] = 1, [MONTH] = 1, [YEAR] = 0, [CONTROL_A] = 0x20, [CONTROL_B] = HOURS_24, [VALID] = 0x80};
    bool compact = board->model == BBC_COMPACT;
    const uint8_t settings[] = {
        [1] = 254,                   /* Econet's file server */
        [3] = 235,                   /* and printer server */
        [5] = compact ? 0xED : 0xC9, /* the slots of the language and the filing system */
        [6] = 0xFF,                  /* no ROM is unplugged */
        [7] = 0xFF,
        [10] = 0x17,               /* TV 0,1 and MODE 7 */
        [11] = 0xE0,               /* FLOPPY, NODIR, CAPS, FDRIVE 0 */
        [12] = 50,                 /* DELAY */
        [13] = 8,                  /* REPEAT */
        [14] = 10,                 /* IGNORE */
        [15] = 0x38,               /* PRINT 1, BAUD 7, NOTUBE */
        [16] = 0xA2,               /* DATA 5, NOBOOT, SCROLL, LOUD */
        [18] = compact ? 0x23 : 0, /* SWITCHED, STICK 3 */
    };
    uint8_t *bytes = board->cmos->bytes;
    memcpy(bytes + (compact ? 0 : BBC_CMOS_SETTINGS), settings, sizeof settings);
    if (compact)
        bytes[BBC_EEPROM_SIZE - 1] = 0xB0; /* the MOS's mark on an EEPROM that it has set up */
    else
        memcpy(bytes, clock, sizeof clock);
}

static unsigned clock_value(const uint8_t *clock, unsigned index) {
    return clock[CONTROL_B] & BINARY ? clock[index] : (clock[index] >> 4) * 10 + (clock[index] & 15);
}

/* True if it wraps. */
static bool count_up(uint8_t *clock, unsigned index, unsigned first, unsigned last) {
    bool wraps = clock_value(clock, index) >= last;
    unsigned value = wraps ? first : clock_value(clock, index) + 1;
    clock[index] = clock[CONTROL_B] & BINARY ? value : value / 10 << 4 | value % 10;
    return wraps;
}

static unsigned days_in_month(const uint8_t *clock) {
    unsigned month = clock_value(clock, MONTH);
    return month == 2 ? 28 + !(clock_value(clock, YEAR) % 4) : 30 + ((month + month / 8) & 1);
}

void rtc_catch_up(bbc_t *board) {
    uint8_t *clock = board->cmos->bytes;
    for (; board->rtc.seconds < board->machine.cycle / BBC_CLOCK_HZ; board->rtc.seconds++) {
        if ((clock[CONTROL_B] & BEING_SET) || !count_up(clock, SECONDS, 0, 59) || !count_up(clock, MINUTES, 0, 59) ||
            !count_up(clock, HOURS, 0, 23))
            continue;
        count_up(clock, WEEKDAY, 1, 7);
        if (count_up(clock, DAY, 1, days_in_month(clock)) && count_up(clock, MONTH, 1, 12))
            count_up(clock, YEAR, 0, 99);
    }
}

uint8_t rtc_follow_pins(bbc_t *board) {
    rtc_t *rtc = &board->rtc;
    uint8_t pins = via6522_output_b(&board->system_via), bus = via6522_output_a(&board->system_via);
    bool strobe_fell = rtc->strobe && !(pins & PIN_STROBE);
    rtc->strobe = pins & PIN_STROBE;
    if (!(pins & PIN_SELECT)) return 0xFF;
    if (strobe_fell) rtc->address = bus % BBC_CMOS_SIZE;
    bool data_strobe = (board->latch & LATCH_CLOCK_DATA) && !rtc->strobe, reading = board->latch & LATCH_CLOCK_READ;
    bool ends_write = rtc->writing && !data_strobe;
    rtc->writing = data_strobe && !reading;
    uint8_t *byte = &board->cmos->bytes[rtc->address];
    if (ends_write && rtc->address != FLAGS && rtc->address != VALID) {
        rtc_catch_up(board);
        *byte = rtc->address == CONTROL_A ? bus & 0x7F : bus;
    }
    if (!data_strobe || !reading) return 0xFF;
    rtc_catch_up(board);
    return *byte;
}

/* True to acknowledge. */
static bool take_byte(eeprom_t *eeprom, uint8_t *bytes) {
    switch (eeprom->phase) {
    case I2C_DEVICE:
        eeprom->phase = eeprom->shifter & 1 ? I2C_READING : I2C_ADDRESS;
        if ((eeprom->shifter & 0xFE) != I2C_EEPROM_ID) eeprom->phase = I2C_IDLE;
        return eeprom->phase != I2C_IDLE;
    case I2C_ADDRESS:
        eeprom->address = eeprom->shifter % BBC_EEPROM_SIZE;
        eeprom->phase = I2C_WRITING;
        return true;
    default:
        if (eeprom->phase == I2C_WRITING) bytes[eeprom->address] = eeprom->shifter;
        eeprom->address = (eeprom->address + 1) % BBC_EEPROM_SIZE;
        return eeprom->phase == I2C_WRITING;
    }
}

/* A byte takes nine clocks: the receiver samples while the clock is high and acknowledges in the last. */
static void clock_eeprom(eeprom_t *eeprom, uint8_t *bytes, bool rising, bool data) {
    if (rising) {
        if (eeprom->bit < 8) eeprom->shifter = eeprom->shifter << 1 | data;
        if (eeprom->bit == 8 && data && !eeprom->pulling_low) eeprom->phase = I2C_IDLE;
        eeprom->bit = MIN(eeprom->bit + 1, 9);
        return;
    }
    eeprom->bit %= 9;
    if (eeprom->bit == 8)
        eeprom->pulling_low = take_byte(eeprom, bytes);
    else
        eeprom->pulling_low = eeprom->phase == I2C_READING && !(bytes[eeprom->address] << eeprom->bit & 0x80);
}

uint8_t eeprom_follow_pins(bbc_t *board) {
    eeprom_t *eeprom = &board->eeprom;
    uint8_t pins = via6522_output_b(&board->system_via);
    bool clock = pins & PIN_CLOCK, data = pins & PIN_DATA;
    if (clock && eeprom->clock && data != eeprom->data) {
        eeprom->phase = data ? I2C_IDLE : I2C_DEVICE; /* the stop and start conditions */
        eeprom->bit = 0;
        eeprom->pulling_low = false;
    } else if (clock != eeprom->clock && eeprom->phase != I2C_IDLE) {
        clock_eeprom(eeprom, board->cmos->bytes, clock, data);
    }
    eeprom->clock = clock;
    eeprom->data = data;
    return eeprom->pulling_low ? (uint8_t)~PIN_DATA : 0xFF;
}
