; For tests of `diagnose`: a healthy program that, once `fault` holds a routine's address, calls it every frame.
VDP_DATA equ $BE
VDP_CONTROL equ $BF
PAD equ $DC
fault equ $C000

    org 0
reset:
    di
    im 1
    ld sp, $DFF0
    jr start

    org $38
on_interrupt:
    push af
    in a, (VDP_CONTROL)
    pop af
    ei
    reti

    org $66
    retn

start:
    ld hl, 0
    ld (fault), hl
    ld hl, $8004                ; mode 4
    call command
    ld hl, $82FF                ; the map at $3800
    call command
    ld hl, $86FF                ; sprites have empty tiles
    call command
    ld hl, $C001                ; colour 1
    call command
    ld a, $3C
    out (VDP_DATA), a
    ld hl, $4000                ; the first row of tile 0, which the map is full of
    call command
    out (VDP_DATA), a
    ld hl, $8160                ; the display and its interrupt
    call command
    ei
main_loop:
    halt
    in a, (PAD)
    ld hl, (fault)
    ld a, h
    or l
    call nz, call_fault
    jr main_loop

call_fault:
    jp (hl)

command:
    ld c, VDP_CONTROL
    out (c), l
    out (c), h
    ret

halt_for_good:
    di
halt_site:
    halt
    ret

wait_for_collision:
    in a, (VDP_CONTROL)
    and $20
    jr z, wait_for_collision
    ret

; No fault.
wait_for_button:
    halt
    in a, (PAD)
    and $20
    jr nz, wait_for_button
    ret

recurse:
    call recurse

run_into_unset_ram:
    jp $D000

switch_display_off:
    ld hl, $8120
    jr command

    org $7FF0
    db "TMR SEGA"
    ds 8
