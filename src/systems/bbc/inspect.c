/* The devices, event kinds and expression values that the tools list. */
#include "systems/bbc/board.h"

static void describe_crtc(const machine_t *machine, report_t *report) {
    const bbc_t *board = bbc_seen(machine);
    mc6845_describe(&board->video.crtc, report);
    const uint8_t *registers = board->video.crtc.registers;
    if (!registers[CRTC_H_DISPLAYED] || !registers[CRTC_V_DISPLAYED])
        report_text(report, "blankReason", "the 6845 displays no characters or no rows (R1, R6)");
    else if ((registers[CRTC_MODE] >> 4 & 3) == CRTC_SKEW_OFF)
        report_text(report, "blankReason", "the display is off (bits 4 and 5 of the 6845's R8)");
    report_int(report, "screenAddress", video_address(board, mc6845_pair(&board->video.crtc, CRTC_START_HIGH), 0));
    report_int(report, "wrapAddress", video_address(board, MA_WRAPS, 0));
}

static void describe_ula(const machine_t *machine, report_t *report) {
    const bbc_t *board = bbc_seen(machine);
    const video_t *video = &board->video;
    report_int(report, "control", video->control);
    report_bool(report, "teletext", video->control & ULA_TELETEXT);
    report_bool(report, "flash", video->control & ULA_FLASH);
    report_int(report, "crtcClockHz", BBC_CLOCK_HZ / video_character_cycles(video));
    report_int(report, "pixelsPerByte", video_pixels_per_byte(video));
    report_int(report, "cursorSegments", video->control >> 5);
    report_list(report, "palette");
    for (unsigned i = 0; i < BBC_PALETTE_SIZE; i++) report_int(report, NULL, (board->palette->bytes[i] & 15) ^ 7);
    report_end(report);
}

static void describe_system_via(const machine_t *machine, report_t *report) {
    const bbc_t *board = bbc_seen(machine);
    via6522_describe(&board->system_via, report);
    report_int(report, "latch", board->latch);
    report_bool(report, "capsLockLed", !(board->latch & LATCH_CAPS_LED));
    report_bool(report, "shiftLockLed", !(board->latch & LATCH_SHIFT_LED));
}

static void describe_user_via(const machine_t *machine, report_t *report) {
    via6522_describe(&bbc_seen(machine)->user_via, report);
}

static void describe_psg(const machine_t *machine, report_t *report) {
    sn76489_describe(&bbc_seen(machine)->psg, 2.0 * BBC_CLOCK_HZ, report);
}

static void describe_paging(const machine_t *machine, report_t *report) {
    const bbc_t *board = bbc_seen(machine);
    report_int(report, "romsel", board->romsel);
    report_int(report, "slot", board->romsel % BBC_SLOTS);
    if (board->shadow_ram) {
        report_int(report, "acccon", board->acccon);
        report_bool(report, "privateRam", board->romsel & ROMSEL_PRIVATE_RAM);
        report_bool(report, "filingSystemRam", board->acccon & ACCCON_FILING_RAM);
        report_bool(report, "shadowDisplayed", board->acccon & ACCCON_DISPLAY_SHADOW);
        report_bool(report, "shadowForVduCode", board->acccon & ACCCON_VDU_SHADOW);
        report_bool(report, "shadowForOtherCode", board->acccon & ACCCON_SHADOW);
    }
    bbc_describe_slots(board, report);
}

static void describe_fdc(const machine_t *machine, report_t *report) {
    const bbc_t *board = bbc_seen(machine);
    if (board->model == BBC_MODEL_B) {
        i8271_describe(&board->i8271, report);
        return;
    }
    wd1770_describe(&board->wd1770, report);
    report_int(report, "driveControl", board->disc_control);
}

static void describe_adc(const machine_t *machine, report_t *report) {
    const adc_t *adc = &bbc_seen(machine)->adc;
    report_int(report, "status", adc->status);
    report_int(report, "channel", adc->status & ADC_CHANNEL);
    report_bool(report, "converting", adc->status & ADC_NOT_DONE);
    report_int(report, "result", adc->result);
}

static void describe_serial(const machine_t *machine, report_t *report) {
    const acia_t *acia = &bbc_seen(machine)->acia;
    report_int(report, "control", acia->control);
    report_bool(report, "irq", acia_irq(acia));
    report_int(report, "ula", acia->ula);
    report_bool(report, "cassetteMotor", acia->ula & 0x80);
}

static void describe_cmos(const machine_t *machine, report_t *report) {
    const bbc_t *board = bbc_seen(machine);
    const uint8_t *bytes = board->cmos->bytes;
    bool clock = board->model == BBC_MASTER;
    if (clock)
        report_format(report, "time", "%02X-%02X-%02X %02X:%02X:%02X", bytes[9], bytes[8], bytes[7], bytes[4], bytes[2],
                      bytes[0]);
    report_list(report, "settings");
    for (size_t i = clock ? BBC_CMOS_SETTINGS : 0; i < board->cmos->size; i++) report_int(report, NULL, bytes[i]);
    report_end(report);
}

/* clang-format off */
#define COMMON_DEVICES \
    {"crtc", "The 6845: timing, screen address, cursor and counters", DEVICE_VIDEO, describe_crtc}, \
    {"ula", "The video ULA: mode and palette", DEVICE_OTHER, describe_ula}, \
    {"systemVia", "The 6522 at $FE40, with the addressable latch", DEVICE_OTHER, describe_system_via}, \
    {"userVia", "The 6522 at $FE60", DEVICE_OTHER, describe_user_via}, \
    {"psg", "The SN76489's three tones and noise", DEVICE_OTHER, describe_psg}, \
    {"paging", "Sideways slots and shadow RAM", DEVICE_OTHER, describe_paging}, \
    {"fdc", "The disc controller and its drives", DEVICE_OTHER, describe_fdc}, \
    {"serial", "The 6850 and the serial ULA", DEVICE_OTHER, describe_serial}
#define ADC_DEVICE {"adc", "The joysticks' converter", DEVICE_OTHER, describe_adc}
#define CMOS_DEVICE(description) {"cmos", description, DEVICE_OTHER, describe_cmos}
/* clang-format on */

const device_t bbc_b_devices[] = {COMMON_DEVICES, ADC_DEVICE, {0}};
const device_t bbc_master_devices[] = {COMMON_DEVICES, ADC_DEVICE, CMOS_DEVICE("The clock and its settings"), {0}};
const device_t bbc_compact_devices[] = {COMMON_DEVICES, CMOS_DEVICE("The EEPROM's settings"), {0}};

const event_kind_t bbc_event_kinds[BBC_EVENT_KINDS + 1] = {
    [BBC_EVENT_CRTC] = {"crtc.registers", "Writes to 6845 registers"},
    [BBC_EVENT_VSYNC] = {"crtc.vsync", "Vertical sync beginning and ending"},
    [BBC_EVENT_ULA_CONTROL] = {"ula.control", "Writes to the video ULA's control register"},
    [BBC_EVENT_ULA_PALETTE] = {"ula.palette", "Writes to the palette"},
    [BBC_EVENT_SYSTEM_VIA] = {"via.system", "Writes to the system VIA"},
    [BBC_EVENT_USER_VIA] = {"via.user", "Writes to the user VIA"},
    [BBC_EVENT_IRQ] = {"via.interrupts", "IRQ being raised and released, with its sources"},
    [BBC_EVENT_LATCH] = {"via.latch", "Changes of the addressable latch"},
    [BBC_EVENT_SOUND] = {"psg.writes", "Bytes that the sound chip takes"},
    [BBC_EVENT_PAGING] = {"paging.changes", "Changes of ROMSEL and ACCCON"},
    [BBC_EVENT_ADC] = {"adc.conversions", "Finished readings of the joysticks"},
    [BBC_EVENT_SERIAL] = {"serial.sent", "Bytes sent to the serial port or the cassette"},
    [BBC_EVENT_DISC] = FLOPPY_EVENT_KIND,
};

static int64_t romsel(const machine_t *machine) { return bbc_seen(machine)->romsel; }
static int64_t acccon(const machine_t *machine) { return bbc_seen(machine)->acccon; }

const system_value_t bbc_values[] = {{"romsel", romsel}, {"acccon", acccon}, {0}};
