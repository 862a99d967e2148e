#include "base/alloc.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

static void *required(void *block) {
    if (block) return block;
    fputs("vblank: out of memory\n", stderr);
    abort();
}

void *alloc_zeroed(size_t size) { return required(calloc(1, size ? size : 1)); }

/* Snapshots of a large machine are filled at once, and faulting them in by small pages costs more than the copy. */
static void prefer_huge_pages(uint8_t *block, size_t size) {
#ifdef MADV_HUGEPAGE
    enum { SMALL_PAGE = 4096, WORTH_IT = 4 << 20 };
    size_t before = (uintptr_t)block % SMALL_PAGE;
    if (size >= WORTH_IT) madvise(block - before, size + before, MADV_HUGEPAGE);
#else
    (void)block, (void)size;
#endif
}

void *alloc_resize(void *block, size_t size) {
    block = required(realloc(block, size ? size : 1));
    prefer_huge_pages(block, size);
    return block;
}

void *alloc_copy(const void *bytes, size_t size) {
    void *copy = alloc_resize(NULL, size);
    if (size) memcpy(copy, bytes, size);
    return copy;
}

char *alloc_text(const char *text) { return alloc_copy(text, strlen(text) + 1); }

void *alloc_grow(void *items, size_t *capacity, size_t needed, size_t item_size) {
    if (items && needed <= *capacity) return items;
    size_t doubled = *capacity ? *capacity * 2 : 8;
    *capacity = needed > doubled ? needed : doubled;
    return alloc_resize(items, *capacity * item_size);
}

void alloc_remove(void *items, size_t *count, size_t first, size_t removed, size_t item_size) {
    if (!removed) return;
    char *gap = (char *)items + first * item_size;
    *count -= removed;
    memmove(gap, gap + removed * item_size, (*count - first) * item_size);
}
