#include "media/patch_writer.h"

#include "base/hash.h"

enum { IPS_END = 0x454F46 /* "EOF" */, IPS_REACH = 1 << 24, IPS_LONGEST_RECORD = 0xFFFF };
enum { BPS_SOURCE_READ, BPS_TARGET_READ };

size_t patch_run_end(const buffer_t *source, const buffer_t *target, size_t at, bool differing) {
    while (at < target->size && (at >= source->size || source->bytes[at] != target->bytes[at]) == differing) at++;
    return at;
}

static void add_big_endian(buffer_t *patch, uint32_t value, size_t size) {
    buffer_add_le(patch, __builtin_bswap32(value) >> (32 - 8 * size), size);
}

static bool fail_beyond_reach(size_t offset, failure_t *failure) {
    return FAIL(failure, "too_large",
                "IPS reaches only the first 16 MB, and the file changes at offset $%zX. Export a .bps patch.", offset);
}

bool patch_write_ips(const buffer_t *source, const buffer_t *target, size_t header_size, buffer_t *patch,
                     failure_t *failure) {
    buffer_add_text(patch, "PATCH");
    for (size_t at = header_size, end; (at = patch_run_end(source, target, at, false)) < target->size; at = end) {
        end = patch_run_end(source, target, at, true);
        if (end - header_size > IPS_REACH) return fail_beyond_reach(end - 1, failure);
        /* Patchers take this offset for the end mark. */
        if (at - header_size == IPS_END) at--;
        end = MIN(end, at + IPS_LONGEST_RECORD);
        add_big_endian(patch, at - header_size, 3);
        add_big_endian(patch, end - at, 2);
        buffer_add(patch, target->bytes + at, end - at);
    }
    buffer_add_text(patch, "EOF");
    if (target->size >= source->size) return true;
    add_big_endian(patch, target->size - header_size, 3);
    return target->size - header_size < IPS_REACH || fail_beyond_reach(target->size, failure);
}

static void add_bps_number(buffer_t *patch, uint64_t number) {
    for (; number > 0x7F; number = (number >> 7) - 1) buffer_add_le(patch, number & 0x7F, 1);
    buffer_add_le(patch, number | 0x80, 1);
}

void patch_write_bps(const buffer_t *source, const buffer_t *target, size_t header_size, buffer_t *patch) {
    buffer_add_text(patch, "BPS1");
    add_bps_number(patch, source->size - header_size);
    add_bps_number(patch, target->size - header_size);
    add_bps_number(patch, 0); /* no metadata */
    bool differing = false;
    for (size_t at = header_size, end; at < target->size; at = end, differing = !differing) {
        end = patch_run_end(source, target, at, differing);
        if (end > at) add_bps_number(patch, (end - at - 1) << 2 | (differing ? BPS_TARGET_READ : BPS_SOURCE_READ));
        if (differing) buffer_add(patch, target->bytes + at, end - at);
    }
    buffer_add_le(patch, hash_crc32(source->bytes + header_size, source->size - header_size), 4);
    buffer_add_le(patch, hash_crc32(target->bytes + header_size, target->size - header_size), 4);
    buffer_add_le(patch, hash_crc32(patch->bytes, patch->size), 4);
}
