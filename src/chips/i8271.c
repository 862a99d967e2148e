/* The scan commands need DMA, so they read and find nothing. */
#include "chips/i8271.h"

#include "media/disk_stream.h"

#include <string.h>

enum { STATUS_BUSY = 0x80, STATUS_RESULT = 0x10, STATUS_INTERRUPT = 0x08, STATUS_DATA_REQUEST = 0x04 };

enum {
    RESULT_CLOCK_ERROR = 0x08,
    RESULT_LATE = 0x0A,
    RESULT_ID_CRC = 0x0C,
    RESULT_DATA_CRC = 0x0E,
    RESULT_NOT_READY = 0x10,
    RESULT_PROTECTED = 0x12,
    RESULT_NOT_FOUND = 0x18,
    RESULT_DELETED = 0x20,
};

enum {
    REGISTER_STEP_RATE = 0x0D,
    REGISTER_SETTLING = 0x0E,
    REGISTER_HEAD_LOAD = 0x0F, /* and the idle turns before it unloads */
    REGISTER_BAD_TRACKS = 0x10,
    REGISTER_TRACK = 0x12,
    SECOND_SURFACE = 8, /* added to the last two */
    REGISTER_MODE = 0x17,
    REGISTER_INPUT = 0x22,
    REGISTER_OUTPUT = 0x23,
};

/* On the BBC Micro the head load line runs the motor, and the optional output picks the side. */
enum {
    OUTPUT_SELECT_1 = 0x80,
    OUTPUT_SELECT_0 = 0x40,
    OUTPUT_SELECTS = 0xC0,
    OUTPUT_SIDE = 0x20,
    OUTPUT_LOAD_HEAD = 0x08
};

/* Bits 5 to 2 of the command. Bit 0 adds a parameter with the size and number of the sectors. */
typedef enum {
    SCAN_DATA,
    SCAN_ALL,
    WRITE_DATA,
    WRITE_DELETED,
    READ_DATA,
    READ_ALL,
    READ_ID,
    VERIFY,
    FORMAT,
    SEEK = 10,
    READ_DRIVE_STATUS,
    SPECIFY = 13,
    WRITE_REGISTER,
    READ_REGISTER,
} operation_t;

static const struct {
    const char *name;
    uint8_t parameters;
} OPERATIONS[16] = {
    {"scanData", 5},
    {"scanDataAndDeleted", 5},
    {"writeData", 2},
    {"writeDeletedData", 2},
    {"readData", 2},
    {"readDataAndDeleted", 2},
    {"readId", 3},
    {"verify", 2},
    {"format", 5},
    {"invalid", 0},
    {"seek", 1},
    {"readDriveStatus", 0},
    {"invalid", 0},
    {"specify", 4},
    {"writeSpecialRegister", 2},
    {"readSpecialRegister", 1},
};

typedef enum {
    PHASE_IDLE,
    PHASE_PARAMETERS,
    PHASE_SEEK,
    PHASE_INDEX,
    PHASE_SEARCH,
    PHASE_READ,
    PHASE_WRITE,
    PHASE_CRC,
    PHASE_ID,
    PHASE_FORMAT,
    PHASE_FORMAT_END,
} phase_t;

enum { BYTE_SLOTS = 2, ID_TO_DATA_SLOTS = 36, FORMAT_FILLER = 0xE5, FORMAT_SYNC_BYTES = 6 };

const state_field_t i8271_fields[] = {
    STATE_STRUCT(i8271_t, floppy, floppy_t, floppy_fields),
    STATE_FIELD(i8271_t, status),
    STATE_FIELD(i8271_t, command),
    STATE_FIELD(i8271_t, result),
    STATE_FIELD(i8271_t, data),
    STATE_FIELD(i8271_t, parameters),
    STATE_INDEX(i8271_t, parameter_count, 5),
    STATE_FIELD(i8271_t, registers),
    STATE_INDEX(i8271_t, phase, PHASE_FORMAT_END),
    STATE_FIELD(i8271_t, record),
    STATE_FIELD(i8271_t, records_left),
    STATE_FIELD(i8271_t, retries),
    STATE_FIELD(i8271_t, met_deleted),
    STATE_FIELD(i8271_t, ids),
    STATE_END,
};

static operation_t operation(const i8271_t *chip) { return chip->command >> 2 & 15; }
static bool writes_sectors(const i8271_t *chip) {
    return operation(chip) == WRITE_DATA || operation(chip) == WRITE_DELETED;
}

static unsigned parameters_needed(const i8271_t *chip) {
    unsigned count = OPERATIONS[operation(chip)].parameters;
    return count + (count == 2 && operation(chip) < FORMAT && chip->command & 1);
}

static unsigned record_size(const i8271_t *chip) { return sector_size_of(chip->parameters[2] >> 5); }
static unsigned record_count(const i8271_t *chip) { return ((chip->parameters[2] - 1) & 31) + 1; }
static unsigned surface(const i8271_t *chip) { return chip->floppy.unit ? SECOND_SURFACE : 0; }

static void set_output(i8271_t *chip, uint8_t value) {
    chip->registers[REGISTER_OUTPUT] = value;
    unsigned selects = value & OUTPUT_SELECTS;
    chip->floppy.selected = selects == OUTPUT_SELECT_0 || selects == OUTPUT_SELECT_1;
    chip->floppy.unit = selects == OUTPUT_SELECT_1;
    chip->floppy.side = (value & OUTPUT_SIDE) != 0;
    chip->floppy.motor = value & OUTPUT_LOAD_HEAD;
}

static void unload_head(i8271_t *chip) {
    set_output(chip, chip->registers[REGISTER_OUTPUT] & ~(OUTPUT_LOAD_HEAD | OUTPUT_SELECTS));
}

static uint8_t drive_input(const i8271_t *chip, uint64_t now) {
    const floppy_t *floppy = &chip->floppy;
    uint8_t ready = floppy->motor && floppy_medium(floppy) ? (floppy->unit ? 0x40 : 0x04) : 0;
    return 0x80 | ready | floppy_at_index(floppy, now) << 4 | floppy_is_protected(floppy) << 3 |
           floppy_at_track_0(floppy) << 1;
}

static const char *result_name(uint8_t result) {
    static const char *const NAMES[16] = {"ok",           [4] = "clockError", "lateData",       "idCrcError",
                                          "dataCrcError", "notReady",         "writeProtected", "track0NotFound",
                                          "writeFault",   "sectorNotFound"};
    return NAMES[result >> 1 & 15] ? NAMES[result >> 1 & 15] : "unknown";
}

static void log_command(const i8271_t *chip) {
    if (!floppy_wants_event(&chip->floppy)) return;
    const uint8_t *parameters = chip->parameters;
    buffer_t text = {0};
    buffer_printf(&text, "%s", OPERATIONS[operation(chip)].name);
    if (operation(chip) <= SEEK) {
        buffer_printf(&text, " drive=%d side=%d track=%d", chip->floppy.unit, chip->floppy.side, parameters[0]);
        if (operation(chip) < FORMAT && operation(chip) != READ_ID) buffer_printf(&text, " sector=%d", parameters[1]);
        if (operation(chip) != SEEK) buffer_printf(&text, " count=%u", record_count(chip));
        buffer_printf(&text, " -> %02X %s%s", chip->result, result_name(chip->result),
                      chip->met_deleted ? " deleted" : "");
    } else {
        for (unsigned i = 0; i < chip->parameter_count; i++) buffer_printf(&text, " %02X", parameters[i]);
        if (chip->status & STATUS_RESULT) buffer_printf(&text, " -> %02X", chip->result);
    }
    floppy_event(&chip->floppy, chip->command, chip->result, "%s", buffer_text(&text));
    buffer_free(&text);
}

static void end_command(i8271_t *chip, uint8_t status) {
    enum { STAY_LOADED = 15 };
    chip->status = status;
    chip->phase = PHASE_IDLE;
    floppy_rest(&chip->floppy);
    unsigned turns = chip->registers[REGISTER_HEAD_LOAD] >> 4;
    if (chip->floppy.motor && turns != STAY_LOADED) floppy_wait_for_index(&chip->floppy, MAX(turns, 1));
    log_command(chip);
}

static void finish(i8271_t *chip, uint8_t result) {
    chip->result = result | (chip->met_deleted ? RESULT_DELETED : 0);
    end_command(chip, STATUS_RESULT | STATUS_INTERRUPT);
}

static void wait_in(i8271_t *chip, phase_t phase, unsigned slots) {
    chip->phase = phase;
    floppy_wait(&chip->floppy, slots);
}

/* Times are twice the data sheet's, as the clock is halved for 5.25-inch drives. */
static void seek(i8271_t *chip, unsigned track, unsigned ms) {
    uint8_t *current = &chip->registers[REGISTER_TRACK + surface(chip)];
    int steps = track ? (int)track - *current : -chip->floppy.cylinders[chip->floppy.unit];
    floppy_step(&chip->floppy, steps);
    *current = track;
    if (steps) ms += 2 * (abs(steps) * chip->registers[REGISTER_STEP_RATE] + chip->registers[REGISTER_SETTLING]);
    wait_in(chip, PHASE_SEEK, floppy_slots_of_ms(ms) + 2 * BYTE_SLOTS);
}

static void start_on_disk(i8271_t *chip) {
    unsigned load_ms = chip->floppy.motor ? 0 : 8 * (chip->registers[REGISTER_HEAD_LOAD] & 15);
    set_output(chip, chip->registers[REGISTER_OUTPUT] | OUTPUT_LOAD_HEAD);
    chip->record = chip->parameters[1];
    chip->records_left = record_count(chip);
    chip->retries = 0;
    unsigned track = chip->parameters[0];
    for (unsigned i = 0; track && i < 2; i++) {
        unsigned bad = chip->registers[REGISTER_BAD_TRACKS + surface(chip) + i];
        track += bad && bad <= track && bad != 0xFF;
    }
    seek(chip, track, load_ms);
}

static void write_register(i8271_t *chip, unsigned index, uint8_t value) {
    index %= sizeof chip->registers;
    if (index == REGISTER_OUTPUT)
        set_output(chip, value);
    else
        chip->registers[index] = value;
}

static void start(i8271_t *chip, uint64_t now) {
    const uint8_t *parameters = chip->parameters;
    floppy_restart(&chip->floppy, now);
    switch (operation(chip)) {
    case READ_DRIVE_STATUS:
    case READ_REGISTER:
        chip->registers[REGISTER_INPUT] = drive_input(chip, now);
        chip->result =
            chip->registers[operation(chip) == READ_REGISTER ? parameters[0] % sizeof chip->registers : REGISTER_INPUT];
        end_command(chip, STATUS_RESULT);
        break;
    case SPECIFY:
    case WRITE_REGISTER:
        for (unsigned i = 1; i < chip->parameter_count; i++) write_register(chip, parameters[0] + i - 1, parameters[i]);
        end_command(chip, 0);
        break;
    default:
        if (parameters_needed(chip))
            start_on_disk(chip);
        else
            end_command(chip, 0);
    }
}

static void look_for_id(i8271_t *chip) {
    chip->phase = PHASE_SEARCH;
    floppy_wait_for_id(&chip->floppy, false);
}

static void search(i8271_t *chip) {
    floppy_begin_search(&chip->floppy, 2);
    look_for_id(chip);
}

static void arrive(i8271_t *chip) {
    floppy_t *floppy = &chip->floppy;
    if (!floppy_medium(floppy))
        finish(chip, RESULT_NOT_READY);
    else if ((writes_sectors(chip) || operation(chip) == FORMAT) && floppy_is_protected(floppy))
        finish(chip, RESULT_PROTECTED);
    else if (operation(chip) == SEEK)
        finish(chip, 0);
    else if (operation(chip) != READ_ID && operation(chip) != FORMAT)
        search(chip);
    else {
        chip->phase = PHASE_INDEX;
        floppy_wait_for_index(floppy, 1);
    }
}

/* False, with the command ended, if the processor has not served the last request. */
static bool was_served(i8271_t *chip) {
    if (!(chip->status & STATUS_DATA_REQUEST)) return true;
    finish(chip, RESULT_LATE);
    return false;
}

static void request(i8271_t *chip) { chip->status |= STATUS_DATA_REQUEST | STATUS_INTERRUPT; }

static void next_record(i8271_t *chip) {
    chip->record++;
    if (--chip->records_left)
        search(chip);
    else
        finish(chip, 0);
}

static void enter_sector(i8271_t *chip, const sector_t *sector) {
    if (writes_sectors(chip)) {
        request(chip);
        floppy_begin_write(&chip->floppy, record_size(chip), operation(chip) == WRITE_DELETED);
        wait_in(chip, PHASE_WRITE, ID_TO_DATA_SLOTS);
    } else if (sector->flags & SECTOR_NO_DATA) {
        finish(chip, RESULT_CLOCK_ERROR);
    } else {
        chip->met_deleted |= (sector->flags & SECTOR_DELETED) != 0;
        floppy_begin_read(&chip->floppy);
        bool skips = sector->flags & SECTOR_DELETED && (operation(chip) == READ_DATA || operation(chip) == SCAN_DATA);
        if (skips)
            next_record(chip);
        else
            wait_in(chip, PHASE_READ, ID_TO_DATA_SLOTS + BYTE_SLOTS);
    }
}

static void pass_id(i8271_t *chip) {
    sector_t sector;
    if (!floppy_sector(&chip->floppy, &sector)) {
        finish(chip, floppy_medium(&chip->floppy) ? RESULT_NOT_FOUND : RESULT_NOT_READY);
    } else if (operation(chip) == READ_ID) {
        chip->floppy.offset = 0;
        wait_in(chip, PHASE_ID, 1);
    } else if (sector.flags & SECTOR_ID_CRC_ERROR) {
        finish(chip, RESULT_ID_CRC);
    } else if (sector.id.c != chip->parameters[0]) {
        /* It takes the track for a bad one, and tries the next two. */
        if (chip->retries++ >= 2)
            finish(chip, RESULT_NOT_FOUND);
        else
            seek(chip, chip->registers[REGISTER_TRACK + surface(chip)] + 1, 0);
    } else if (sector.id.r != chip->record) {
        look_for_id(chip);
    } else {
        enter_sector(chip, &sector);
    }
}

static void pass_id_byte(i8271_t *chip) {
    sector_t sector;
    if (!floppy_sector(&chip->floppy, &sector)) {
        finish(chip, RESULT_NOT_READY);
    } else if (chip->floppy.offset < sizeof sector.id) {
        chip->data = sector_id_byte(&sector, chip->floppy.offset++);
        request(chip);
        wait_in(chip, PHASE_ID, BYTE_SLOTS);
    } else if (sector.flags & SECTOR_ID_CRC_ERROR) {
        finish(chip, RESULT_ID_CRC);
    } else {
        next_record(chip);
    }
}

static void pass_data_byte(i8271_t *chip) {
    floppy_t *floppy = &chip->floppy;
    if (chip->phase == PHASE_WRITE) {
        floppy_write_byte(floppy, chip->data);
        if (floppy->offset < record_size(chip)) request(chip);
    } else if (operation(chip) == READ_DATA || operation(chip) == READ_ALL) {
        chip->data = floppy_read_byte(floppy);
        request(chip);
    } else {
        floppy->offset++;
    }
    if (floppy->offset < record_size(chip))
        floppy_wait(floppy, BYTE_SLOTS);
    else
        wait_in(chip, PHASE_CRC, 2 * BYTE_SLOTS);
}

static void pass_crc(i8271_t *chip) {
    if (writes_sectors(chip)) floppy_end_write(&chip->floppy);
    if (writes_sectors(chip) || floppy_crc_is_good(&chip->floppy, record_size(chip)))
        next_record(chip);
    else
        finish(chip, RESULT_DATA_CRC);
}

/* It asks for each id as that is written. `offset` counts the requests. */
static void format_id_byte(i8271_t *chip) {
    enum { FIELD_BYTES = 29 }; /* marks, CRCs and the gap between id and data */
    floppy_t *floppy = &chip->floppy;
    if (chip->records_left) chip->ids[(floppy->offset - 1u) % sizeof chip->ids] = chip->data;
    if (floppy->offset >= 4 * record_count(chip)) {
        chip->phase = PHASE_FORMAT_END;
        floppy_wait_for_index(floppy, 1);
    } else if (chip->records_left && floppy->offset % 4 == 0) {
        chip->records_left = 0;
        floppy_wait(floppy, (record_size(chip) + chip->parameters[1] + FIELD_BYTES - 1) * BYTE_SLOTS);
    } else {
        chip->records_left = 1;
        floppy->offset++;
        request(chip);
        floppy_wait(floppy, BYTE_SLOTS);
    }
}

static void pass_index(i8271_t *chip) {
    if (operation(chip) == READ_ID) {
        search(chip);
        return;
    }
    chip->floppy.offset = chip->records_left = 0;
    wait_in(chip, PHASE_FORMAT, (chip->parameters[4] + FORMAT_SYNC_BYTES) * BYTE_SLOTS);
}

static void handle_event(i8271_t *chip) {
    chip->floppy.due = FLOPPY_NEVER;
    if (chip->phase > PHASE_PARAMETERS && !was_served(chip)) return;
    switch ((phase_t)chip->phase) {
    case PHASE_IDLE: unload_head(chip); break;
    case PHASE_PARAMETERS: break;
    case PHASE_SEEK: arrive(chip); break;
    case PHASE_INDEX: pass_index(chip); break;
    case PHASE_SEARCH: pass_id(chip); break;
    case PHASE_READ:
    case PHASE_WRITE: pass_data_byte(chip); break;
    case PHASE_CRC: pass_crc(chip); break;
    case PHASE_ID: pass_id_byte(chip); break;
    case PHASE_FORMAT: format_id_byte(chip); break;
    case PHASE_FORMAT_END:
        floppy_format(&chip->floppy, &(floppy_format_t){chip->ids, record_count(chip), record_size(chip), 0,
                                                        chip->parameters[1] + FORMAT_SYNC_BYTES, FORMAT_FILLER});
        finish(chip, 0);
    }
}

void i8271_run(i8271_t *chip, uint64_t now) {
    /* Changing a disc takes longer than the head stays loaded, and that is how DFS knows to read its catalogue. */
    if (chip->floppy.swapped && chip->phase == PHASE_IDLE) unload_head(chip);
    chip->floppy.swapped = false;
    while (chip->floppy.due <= now) handle_event(chip);
}

void i8271_reset(i8271_t *chip, uint64_t now) {
    (void)now;
    chip->status = 0;
    chip->phase = PHASE_IDLE;
    chip->registers[REGISTER_MODE] = 0xC0;
    set_output(chip, 0);
    floppy_rest(&chip->floppy);
}

uint8_t i8271_peek(const i8271_t *chip, unsigned address) {
    if (address & I8271_DATA) return chip->data;
    return address == I8271_STATUS_COMMAND ? chip->status : address == I8271_RESULT_PARAMETER ? chip->result : 0;
}

static void serve_request(i8271_t *chip) {
    if (chip->status & STATUS_DATA_REQUEST) chip->status &= ~(STATUS_DATA_REQUEST | STATUS_INTERRUPT);
}

uint8_t i8271_read(i8271_t *chip, unsigned address, uint64_t now) {
    i8271_run(chip, now);
    uint8_t value = i8271_peek(chip, address);
    if (address & I8271_DATA)
        serve_request(chip);
    else if (address == I8271_RESULT_PARAMETER && chip->status & STATUS_RESULT)
        chip->status &= ~(STATUS_RESULT | STATUS_INTERRUPT);
    return value;
}

static void take_command(i8271_t *chip, uint8_t command) {
    chip->command = command;
    chip->status = STATUS_BUSY;
    chip->phase = PHASE_PARAMETERS;
    chip->parameter_count = 0;
    chip->met_deleted = false;
    memset(chip->parameters, 0, sizeof chip->parameters);
    chip->parameters[2] = 1; /* the short commands move one sector of 128 bytes */
    uint8_t output = chip->registers[REGISTER_OUTPUT];
    if ((output ^ command) & OUTPUT_SELECTS) set_output(chip, (output & OUTPUT_SIDE) | (command & OUTPUT_SELECTS));
}

void i8271_write(i8271_t *chip, unsigned address, uint8_t value, uint64_t now) {
    i8271_run(chip, now);
    if (address & I8271_DATA) {
        chip->data = value;
        serve_request(chip);
    } else if (address == I8271_RESET) {
        if (value & 1) i8271_reset(chip, now);
    } else if (address == I8271_STATUS_COMMAND) {
        if (chip->phase <= PHASE_PARAMETERS) take_command(chip, value);
    } else if (address == I8271_RESULT_PARAMETER && chip->phase == PHASE_PARAMETERS &&
               chip->parameter_count < sizeof chip->parameters) {
        chip->parameters[chip->parameter_count++] = value;
    }
    if (chip->phase == PHASE_PARAMETERS && chip->parameter_count >= parameters_needed(chip)) start(chip, now);
}

void i8271_describe(const i8271_t *chip, report_t *report) {
    report_text(report, "chip", "8271");
    report_int(report, "status", chip->status);
    report_bool(report, "busy", chip->status & STATUS_BUSY);
    report_bool(report, "interrupt", i8271_interrupt(chip));
    report_int(report, "command", chip->command);
    report_text(report, "commandName", OPERATIONS[operation(chip)].name);
    report_list(report, "parameters");
    for (unsigned i = 0; i < chip->parameter_count; i++) report_int(report, NULL, chip->parameters[i]);
    report_end(report);
    report_int(report, "result", chip->result);
    report_int(report, "data", chip->data);
    report_int(report, "track", chip->registers[REGISTER_TRACK + surface(chip)]);
    report_int(report, "sector", chip->record);
    report_int(report, "stepMs", 2 * chip->registers[REGISTER_STEP_RATE]);
    floppy_describe(&chip->floppy, report);
}
