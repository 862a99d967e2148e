/* Time on the board: resets, the interrupt lines, and bringing lazy devices up to the clock. */
#include "systems/bbc/board.h"

#include <string.h>

static const state_field_t board_fields[] = {
    STATE_FIELD(bbc_t, romsel),
    STATE_FIELD(bbc_t, acccon),
    STATE_FIELD(bbc_t, latch),
    STATE_FIELD(bbc_t, disc_control),
    STATE_FIELD(bbc_t, irq_line),
    STATE_FIELD(bbc_t, nmi_line),
    STATE_FIELD(bbc_t, in_reset),
    STATE_FIELD(bbc_t, boot_shift_frames),
    STATE_FIELD(bbc_t, running_frames),
    STATE_FIELD(bbc_t, sound_bus),
    STATE_END,
};

static const state_field_t video_fields[] = {
    STATE_FIELD(video_t, control),   STATE_FIELD(video_t, cycle),   STATE_FIELD(video_t, flyback_cycle),
    STATE_FIELD(video_t, top_cycle), STATE_FIELD(video_t, in_sync), STATE_END,
};

static const state_field_t acia_fields[] = {STATE_FIELD(acia_t, control), STATE_FIELD(acia_t, ula), STATE_END};

void bbc_add_state(bbc_t *board) {
    state_t *state = &board->machine.state;
    state_add(state, "cpu", &board->cpu, m6502_fields);
    state_add(state, "board", board, board_fields);
    state_add(state, "systemVia", &board->system_via, via6522_fields);
    state_add(state, "userVia", &board->user_via, via6522_fields);
    state_add(state, "crtc", &board->video.crtc, mc6845_fields);
    state_add(state, "video", &board->video, video_fields);
    state_add(state, "monitor", &board->video.monitor, monitor_fields);
    state_add(state, "psg", &board->psg, sn76489_fields);
    state_add(state, "acia", &board->acia, acia_fields);
    if (board->model == BBC_MODEL_B)
        state_add(state, "fdc", &board->i8271, i8271_fields);
    else
        state_add(state, "fdc", &board->wd1770, wd1770_fields);
    if (board->model == BBC_COMPACT)
        state_add(state, "eeprom", &board->eeprom, eeprom_fields);
    else
        state_add(state, "adc", &board->adc, adc_fields);
    if (board->model == BBC_MASTER) state_add(state, "rtc", &board->rtc, rtc_fields);
}

void bbc_catch_up_vias(bbc_t *board) {
    uint64_t ticks = board->machine.cycle / 2 - board->via_ticks;
    via6522_run(&board->system_via, ticks);
    via6522_run(&board->user_via, ticks);
    board->via_ticks += ticks;
}

void bbc_catch_up_sound(bbc_t *board) {
    machine_t *machine = &board->machine;
    uint64_t ticks = machine->cycle / BBC_SOUND_TICK_CYCLES - board->sound_ticks;
    size_t mixed = machine->mix ? MIN(ticks, MACHINE_AUDIO_CAPACITY - machine->audio_count) : 0;
    memset(machine->audio + machine->audio_count, 0, mixed * sizeof machine->audio[0]);
    sn76489_mix(&board->psg, machine->audio + machine->audio_count, mixed);
    sn76489_skip(&board->psg, ticks - mixed);
    machine->audio_count += mixed;
    board->sound_ticks += ticks;
}

static void update_irq(bbc_t *board) {
    bool system = via6522_irq(&board->system_via), user = via6522_irq(&board->user_via);
    bool serial = acia_irq(&board->acia);
    bool irq = system || user || serial || (board->acccon & ACCCON_IRQ);
    board->cpu.requests = (board->cpu.requests & ~M6502_IRQ) | (irq ? M6502_IRQ : 0);
    if (irq == board->irq_line) return;
    board->irq_line = irq;
    BBC_EVENT(board, BBC_EVENT_IRQ, M6502_IRQ_VECTOR, irq, "IRQ %s: system VIA $%02X, user VIA $%02X%s",
              irq ? "raised" : "released", board->system_via.ifr & board->system_via.ier,
              board->user_via.ifr & board->user_via.ier, serial ? ", ACIA" : "");
}

static void find_next_event(bbc_t *board) {
    uint32_t ticks = MIN(via6522_ticks_to_interrupt(&board->system_via), via6522_ticks_to_interrupt(&board->user_via));
    uint64_t event = MIN(2 * (board->via_ticks + ticks), board->video_event);
    event = MIN(event, MIN(disc_floppy(board)->due, adc_next_event(&board->adc)));
    board->next_event = MAX(event, board->machine.cycle + 1);
}

void bbc_reschedule(bbc_t *board) {
    bool nmi = disc_wants_nmi(board);
    if (nmi && !board->nmi_line) board->cpu.requests |= M6502_NMI;
    board->nmi_line = nmi;
    update_irq(board);
    find_next_event(board);
}

void bbc_serve(bbc_t *board) {
    uint64_t now = board->machine.cycle;
    bbc_catch_up_vias(board);
    if (now >= board->video_event) {
        video_catch_up(board);
        board->video_event = video_next_event(board);
    }
    if (now >= disc_floppy(board)->due) disc_catch_up(board);
    adc_catch_up(board);
    bbc_reschedule(board);
}

/* Keys and buttons may have changed since the last run. */
static void sample_input(bbc_t *board) {
    bbc_update_ports(board);
    bbc_follow_pc(board);
    bbc_reschedule(board);
}

void bbc_catch_up(machine_t *machine) {
    bbc_t *board = bbc_of(machine);
    bbc_catch_up_vias(board);
    video_catch_up(board);
    bbc_catch_up_sound(board);
    disc_catch_up(board);
    if (board->model == BBC_MASTER) rtc_catch_up(board);
    sample_input(board);
}

/* BREAK. It spares the system VIA, from which the MOS tells it from a power-on. */
void bbc_reset(machine_t *machine) {
    bbc_t *board = bbc_of(machine);
    via6522_reset(&board->user_via);
    disc_reset(board);
    if (board->model != BBC_MODEL_B) board->romsel = board->acccon = 0;
    bbc_map_all(board);
    const uint8_t *vector = board->mos->bytes + (M6502_RESET_VECTOR - BBC_MOS_START);
    m6502_reset(&board->cpu, vector[0] | vector[1] << 8);
    if (board->model != BBC_MODEL_B) board->cpu.p &= ~M6502_D;
    board->running_frames = 0;
    sample_input(board);
}

void bbc_power_on(bbc_t *board) {
    via6522_power_on(&board->system_via);
    via6522_power_on(&board->user_via);
    sn76489_reset(&board->psg, SN76489_DISCRETE);
    board->latch = LATCH_SOUND | LATCH_KEYBOARD;
    board->acia.control = ACIA_RESET;
    board->adc.status = ADC_NOT_BUSY;
    video_power_on(board);
    disc_connect(board);
    bbc_reset(&board->machine);
}

void bbc_begin_run(bbc_t *board) {
    machine_t *machine = &board->machine;
    bool held = key_set_has(&machine->input[0].keys, BBC_KEY_BREAK);
    if (held && !board->in_reset) machine_reset(machine);
    board->in_reset = held;
    bbc_guard_screen(board);
    sample_input(board);
}

void bbc_end_frame(bbc_t *board) {
    board->frame_ended = false;
    board->machine.frame++;
    if (board->machine.mix) bbc_catch_up_sound(board);
    /* Clearing memory takes the MOS up to two seconds, after which it starts its clock. */
    if (board->in_reset || !(board->running_frames || (board->system_via.ier & VIA_T1))) return;
    board->running_frames += board->running_frames < UINT8_MAX;
    /* A person lets go of SHIFT when the drive starts. */
    if (board->boot_shift_frames)
        board->boot_shift_frames = disc_floppy(board)->motor ? 0 : board->boot_shift_frames - 1;
}

bool bbc_restored(machine_t *machine) {
    bbc_t *board = bbc_of(machine);
    if (machine->cycle > INT64_MAX / BBC_PIXELS_PER_CYCLE || (board->model == BBC_MODEL_B && board->acccon) ||
        (board->model == BBC_MASTER && board->rtc.seconds != machine->cycle / BBC_CLOCK_HZ) ||
        !floppy_restored(disc_floppy(board), machine->cycle) || !video_restored(board))
        return false;
    board->via_ticks = machine->cycle / 2;
    board->sound_ticks = machine->cycle / BBC_SOUND_TICK_CYCLES;
    board->frame_ended = false;
    bbc_map_all(board);
    find_next_event(board);
    return true;
}
