/* Answers a pixel query: the frame buffer's bytes, and how to tell which RDP command wrote them. */
#include "chips/rdp/attributes.h"
#include "machine/pixel_query.h"
#include "systems/n64/n64.h"

/* Load Block counts in texels, and Load Tile in quarters of them. */
static uint32_t first_loaded_byte(const rdp_t *rdp, uint64_t command) {
    rdp_image_t image = rdp_image(rdp->texture_image);
    rdp_box_t box = rdp_box(command);
    int shift = rdp_opcode(command) == RDP_LOAD_BLOCK ? 0 : 2;
    return image.address + (((box.top >> shift) * image.width + (box.left >> shift)) << image.size >> 1);
}

static void follow_command(const machine_t *machine, draw_command_t *command) {
    const n64_t *board = n64_seen(machine);
    const rdp_t *rdp = &board->dp.rdp;
    uint64_t word = board->dp.command[0];
    unsigned opcode = rdp_opcode(word);
    bool triangle = rdp_is_triangle(opcode);
    unsigned slot = rdp_tile(rdp, triangle ? rdp_field(word, 48, 3) : rdp_tile_number(word)).address;
    if (opcode == RDP_LOAD_BLOCK || opcode == RDP_LOAD_TILE) {
        uint32_t address = first_loaded_byte(rdp, word);
        command->loads[slot].place = place_make(board->rdram_memory->index, address);
        command->loads[slot].cycle = address < board->rdram_size ? machine->cycle : 0;
    }
    bool textured =
        triangle ? opcode & RDP_WITH_TEXTURE : opcode == RDP_TEXTURE_RECTANGLE || opcode == RDP_TEXTURE_RECTANGLE_FLIP;
    command->texture = textured && command->loads[slot].cycle ? command->loads[slot].place : PLACE_NONE;
    command->texture_cycle = command->loads[slot].cycle;
}

void n64_vi_explain_pixel(const n64_t *board, unsigned pixel_bytes) {
    pixel_query_t *query = board->machine.pixel_query;
    const n64_frame_t *frame = board->vi.frame;
    uint64_t address = frame->address + (uint64_t)query->y * frame->row_bytes + (uint64_t)query->x * pixel_bytes;
    pixel_source_t source = pixel_source(&board->machine, "blank", PIXEL_NONE);
    if (frame->width && address + pixel_bytes <= board->rdram_size) {
        source.layer = "frameBuffer";
        source.video_address = (int64_t)address;
        source.value = 0;
        for (unsigned i = 0; i < pixel_bytes; i++) source.value = source.value << 8 | board->rdram[address + i];
        source.bytes = (place_run_t){place_make(board->rdram_memory->index, address), (int)pixel_bytes, 1};
        source.own_byte = 0;
        source.command_event = N64_EVENT_RDP_COMMAND;
        source.follow_command = follow_command;
    }
    pixel_answer(query, &source);
}
