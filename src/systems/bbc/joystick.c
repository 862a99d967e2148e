/* Two analogue joysticks on the uPD7002 converter, and the Compact's one of switches on the user port. */
#include "systems/bbc/board.h"

enum { QUICK_CYCLES = 8000, PRECISE_CYCLES = 20000, FULL_TILT = 100, FULL_SCALE = 0xFFFF };

const state_field_t adc_fields[] = {STATE_FIELD(adc_t, status), STATE_FIELD(adc_t, result),
                                    STATE_FIELD(adc_t, done_cycle), STATE_END};

/* Towards the right, or upwards. A direction's button is a full tilt. */
static int tilt(const port_input_t *pad, bool vertical) {
    if (pad->buttons & (vertical ? BUTTON_UP : BUTTON_RIGHT)) return FULL_TILT;
    if (pad->buttons & (vertical ? BUTTON_DOWN : BUTTON_LEFT)) return -FULL_TILT;
    return CLAMP(pad->axes[vertical], -FULL_TILT, FULL_TILT);
}

static bool firing(const port_input_t *pad) { return pad->buttons & (BUTTON_A | BUTTON_B); }

uint8_t adc_peek(const adc_t *adc, unsigned address) {
    return !(address & 3) ? adc->status : (address & 3) == 1 ? adc->result >> 8 : adc->result;
}

void adc_start(bbc_t *board, uint8_t command) {
    board->adc.status = ADC_NOT_DONE | (command & 0x0F);
    board->adc.done_cycle = board->machine.cycle + (command & ADC_PRECISE ? PRECISE_CYCLES : QUICK_CYCLES);
    via6522_set_line(&board->system_via, VIA_CB1, true);
}

uint64_t adc_next_event(const adc_t *adc) { return adc->status & ADC_NOT_DONE ? adc->done_cycle : UINT64_MAX; }

/* Left and up give the highest readings. */
void adc_catch_up(bbc_t *board) {
    adc_t *adc = &board->adc;
    if (board->machine.cycle < adc_next_event(adc)) return;
    unsigned channel = adc->status & ADC_CHANNEL;
    int position = tilt(&board->machine.input[channel / 2], channel & 1) * (channel & 1 ? 1 : -1);
    int level = MIN((position + FULL_TILT) * (FULL_SCALE + 1) / (2 * FULL_TILT), FULL_SCALE);
    adc->result = level & (adc->status & ADC_PRECISE ? 0xFFF0 : 0xFF00);
    adc->status = (adc->status & 0x0F) | ADC_NOT_BUSY | (adc->result >> 14) << 4;
    via6522_set_line(&board->system_via, VIA_CB1, false);
    BBC_EVENT(board, BBC_EVENT_ADC, channel, adc->result, "channel %u reads %d", channel, adc->result);
}

uint8_t bbc_fire_buttons(const bbc_t *board) {
    return ~(firing(&board->machine.input[0]) << 4 | firing(&board->machine.input[1]) << 5);
}

uint8_t bbc_switched_joystick(const bbc_t *board) {
    const port_input_t *pad = &board->machine.input[0];
    int x = tilt(pad, false) * 2 / FULL_TILT, y = tilt(pad, true) * 2 / FULL_TILT;
    return ~(firing(pad) | (x < 0) << 1 | (y < 0) << 2 | (y > 0) << 3 | (x > 0) << 4);
}
