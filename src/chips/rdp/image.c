/* Reads and writes the colour image (Programming Manual, "Color Image Format"), and moves a batch's runs. */
#include "chips/rdp/hidden_bits.h"
#include "chips/rdp/pipeline.h"
#include "chips/rdp/rdram.h"

enum { CHUNK = 32 };

ALWAYS_INLINE uint32_t run_address(uint32_t image_address, uint32_t pixel_bytes, rdp_run_t run) {
    return ((image_address & ~(pixel_bytes - 1)) + run.pixel * pixel_bytes) & RDP_ADDRESS_MASK;
}

/* Runs are mostly short, so they are read in whole chunks; the next run overwrites the excess. */
VECTOR_STAGE void rdp_load_runs(const rdp_t *rdp, uint32_t image_address, uint32_t pixel_bytes, rdp_stored_t *stored) {
    const rdp_memory_t memory = rdp->memory;
    const rdp_pipeline_t *pipeline = rdp->pipeline;
    for (size_t r = 0, run_count = pipeline->run_count; r < run_count; r++) {
        rdp_run_t run = pipeline->runs[r];
        uint32_t address = run_address(image_address, pixel_bytes, run), length = run.count * pixel_bytes;
        uint8_t *bytes = stored->bytes + run.lane * pixel_bytes, *hidden = stored->hidden + run.lane;
        if (LIKELY(address + length + CHUNK <= memory.size)) {
            for (size_t i = 0; i < length; i += CHUNK) {
                memcpy(bytes + i, memory.bytes + address + i, CHUNK);
                if (pixel_bytes == 2) memcpy(hidden + i / 2, memory.hidden + (address + i) / 2, CHUNK / 2);
            }
            continue;
        }
        rdram_read(&memory, address, bytes, length);
        for (size_t i = 0; i < run.count; i++)
            hidden[i] = address + i * 2 < memory.size ? memory.hidden[address / 2 + i] : 0;
    }
}

/* Pixels that were not drawn are written back as they were, unless somebody is watching. */
void rdp_store_runs(const rdp_t *rdp, uint32_t image_address, uint32_t pixel_bytes, const rdp_stored_t *stored) {
    const rdp_pipeline_t *pipeline = rdp->pipeline;
    for (size_t r = 0; r < pipeline->run_count; r++) {
        rdp_run_t run = pipeline->runs[r];
        uint32_t address = run_address(image_address, pixel_bytes, run);
        const uint8_t *bytes = stored->bytes + run.lane * pixel_bytes;
        const uint8_t *hidden = pixel_bytes == 2 ? stored->hidden + run.lane : NULL;
        if (UNLIKELY(rdp->memory.write))
            rdram_write_some(&rdp->memory, address, bytes, hidden, pipeline->written + run.lane, run.count,
                             pixel_bytes);
        else
            rdram_write(&rdp->memory, address, bytes, hidden, run.count * pixel_bytes);
    }
}

ALWAYS_INLINE void set_memory_pixel(rdp_pipeline_t *pipeline, size_t lane, int16_t red, int16_t green, int16_t blue,
                                    int16_t coverage) {
    pipeline->memory_color[RED][lane] = red;
    pipeline->memory_color[GREEN][lane] = green;
    pipeline->memory_color[BLUE][lane] = blue;
    pipeline->memory_coverage[lane] = coverage;
}

VECTOR_STAGE void rdp_read_color(rdp_t *rdp) {
    rdp_pipeline_t *pipeline = rdp->pipeline;
    const rdp_stored_t *stored = &pipeline->stored_color;
    rdp_image_t image = pipeline->image;
    size_t count = pipeline->count;
    rdp_load_runs(rdp, image.address, rdp_pixel_bytes(image), &pipeline->stored_color);
    if (image.size == SIZE_32) {
        FOR_LANES (count) {
            uint32_t pixel = stored->longs[i];
            set_memory_pixel(pipeline, i, pixel & 0xFF, pixel >> 8 & 0xFF, pixel >> 16 & 0xFF, pixel >> 29);
        }
    } else if (image.size != SIZE_16) {
        FOR_LANES (count) set_memory_pixel(pipeline, i, stored->bytes[i], stored->bytes[i], stored->bytes[i], 7);
    } else if (image.format == FORMAT_RGBA) {
        FOR_LANES (count) {
            uint16_t word = swap_bytes(stored->words[i]);
            set_memory_pixel(pipeline, i, word >> 8 & 0xF8, word >> 3 & 0xF8, word << 2 & 0xF8,
                             (word & 1) << 2 | rdp_hidden_decode(word, stored->hidden[i]));
        }
    } else {
        FOR_LANES (count) {
            int16_t intensity = stored->words[i] & 0xFF;
            set_memory_pixel(pipeline, i, intensity, intensity, intensity, stored->words[i] >> 13);
        }
    }
    int16_t unread = pipeline->modes.image_read ? 0 : 7;
    FOR_LANES (count) {
        pipeline->memory_coverage[i] |= unread;
        pipeline->overflows[i] =
            mask_of((int16_t)(pipeline->memory_coverage[i] + pipeline->coverage[i]) >= FULL_COVERAGE);
    }
}

VECTOR_STAGE void rdp_write_color(rdp_t *rdp) {
    rdp_pipeline_t *pipeline = rdp->pipeline;
    rdp_stored_t *stored = &pipeline->stored_color;
    rdp_image_t image = pipeline->image;
    const int16_t *red = pipeline->pixel[RED], *green = pipeline->pixel[GREEN], *blue = pipeline->pixel[BLUE];
    const int16_t *coverage = pipeline->new_coverage, *written = pipeline->written;
    if (image.size == SIZE_32) {
        FOR_LANES (pipeline->count) {
            uint16_t low = red[i] | (uint16_t)green[i] << 8, high = blue[i] | (uint16_t)coverage[i] << 13;
            stored->longs[i] = ((low | (uint32_t)high << 16) & written[i]) | (stored->longs[i] & ~written[i]);
        }
    } else if (image.size != SIZE_16) {
        /* A 4-bit image gets zeros. */
        int16_t kept = mask_of(image.size == SIZE_8);
        FOR_LANES (pipeline->count) stored->bytes[i] = pick(written[i], red[i] & kept, stored->bytes[i]);
    } else {
        int16_t rgba = mask_of(image.format == FORMAT_RGBA);
        FOR_LANES (pipeline->count) {
            uint16_t color = (red[i] & 0xF8) << 8 | (green[i] & 0xF8) << 3 | (blue[i] & 0xF8) >> 2 | coverage[i] >> 2;
            uint16_t word = pick(rgba, color, red[i] * 256 + coverage[i] * 32);
            stored->words[i] = pick(written[i], swap_bytes(word), stored->words[i]);
            stored->hidden[i] = pick(written[i], rdp_hidden_encode(word, coverage[i] & 3 & rgba), stored->hidden[i]);
        }
    }
    rdp_store_runs(rdp, image.address, rdp_pixel_bytes(image), stored);
}
