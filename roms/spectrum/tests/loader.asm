; A cartridge with a turbo loader of its own. While no tape plays it stirs the rest of the hardware.
; A block is a leader of pulses of 1,500 T-states, two of 400, and BLOCK_SIZE bytes with pulses of 400 and 1,000.

BLOCK_SIZE    defl 256
blocks_loaded equ $6000
noise         equ $6001
buffer        equ $6100

    org $0000
reset:
    di
    im 1
    ld sp, $8000
    xor a
    ld (blocks_loaded), a
    jr listen

    ds $0038 - $, $FF
    ret

listen:
    ld d, 0                      ; pulses of the leader
    call find_edge
next_leader_pulse:
    call find_edge
    jr z, stir
    ld a, b
    cp 18
    jr c, found_sync
    ld d, 1
    jr next_leader_pulse
found_sync:
    dec d
    jr nz, listen
    call find_edge
    ld hl, buffer
next_byte:
    ld e, 1
next_bit:
    call find_edge
    jr z, listen
    call count_on
    ld a, 20
    cp b
    rl e
    jr nc, next_bit
    ld (hl), e
    inc l
    jr nz, next_byte
block_loaded:
    ld hl, blocks_loaded
    inc (hl)
    ld b, 30                     ; long enough for the deck to stop
rest:
    ei
    halt
    djnz rest
    jr listen

; Counts in B until the level differs from C. Returns Z if it gives up.
find_edge:
    ld b, 0
count_on:
    inc b
    ret z
    in a, ($FE)
    xor c
    and $40
    jr z, count_on
    xor c
    ld c, a
    or 1
    ret

; Writes what the floating bus and R give to the border, the speaker, the screen, the paging port and the AY.
stir:
    in a, ($FF)
    ld e, a
    ld a, r
    xor e
    ld hl, noise
    add a, (hl)
    ld (hl), a
    and $1F
    ld bc, $7FFD
    out (c), a
    out ($FE), a
    ld l, (hl)
    ld h, $58
    ld (hl), l
    ld h, $C0
    ld (hl), l
    ld b, $FF
    and 15
    out (c), a
    ld b, $BF
    out (c), l
    jr listen

    ds $4000 - $, $FF
