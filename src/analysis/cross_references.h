/* Who has called, jumped to, read and written some bytes, found by replay. */
#pragma once

#include "analysis/history_search.h"

enum { MOST_REFERENCES = 4096 };

typedef enum {
    XREF_CALL,
    XREF_JUMP,
    XREF_READ,
    XREF_WRITE,
    XREF_TARGET, /* where an indirect jump or call among the bytes has led; `hit.pc` is that */
    XREF_KINDS,
} reference_kind_t;

typedef struct {
    reference_kind_t kind;
    const char *how;  /* "direct", "indirect", "return", "irq", "nmi", "brk", "cpu" or "dma" */
    hit_record_t hit; /* the latest; `pc` is the instruction that refers */
    uint64_t count, first_frame;
    uint32_t lowest, highest; /* the offsets into the bytes that it reached */
} reference_t;

typedef struct {
    const memory_t *memory; /* of the live machine */
    uint32_t first, length;
    uint64_t most_frames;

    /* Results. */
    LIST(reference_t) references; /* the caller frees them */
    bool full;
    uint64_t executions, frames_searched;
} reference_search_t;

/* What was found before an interruption is kept. */
stop_reason_t cross_references_find(slot_t *slot, reference_search_t *search, control_t *control);
