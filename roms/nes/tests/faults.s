; For tests of `diagnose`: a healthy program that, once `fault` holds a routine's address, calls it every frame.
PPUCTRL = $2000
PPUMASK = $2001
PPUSTATUS = $2002
PPUADDR = $2006
PPUDATA = $2007
PAD = $4016

.segment "HEADER"
    .byte "NES", $1A, 2, 1

.zeropage
fault: .res 2
vblanks: .res 1
ready: .res 1
seed: .res 1
forgotten: .res 1

.code
reset:
    sei
    ldx #$FF
    txs
    lda #0
    sta fault + 1
    sta vblanks
    sta ready
    sta seed
    ldx #3
:   bit PPUSTATUS
    bpl :-
    dex
    bne :-
    lda #$3F
    sta PPUADDR
    stx PPUADDR
    lda #$0F
    sta PPUDATA
    lda #$21
    sta PPUDATA
    lda #$80
    sta PPUCTRL
    lda #$0A
    sta PPUMASK
main_loop:
    jsr wait_for_vblank
    jsr read_a
    lda fault + 1
    beq main_loop
call_site:
    jsr call_fault
    jmp main_loop

call_fault:
    jmp (fault)

wait_for_vblank:
    lda vblanks
:   cmp vblanks
    beq :-
    rts

read_a:
    lda #1
    sta PAD
    lsr
    sta PAD
    lda PAD
    and #1
    rts

on_nmi:
    inc vblanks
on_irq:
    rti

wait_for_flag:
    inc seed
    lda ready
    beq wait_for_flag
    rts

wait_for_flag_each_frame:
    jsr wait_for_vblank
    lda ready
    beq wait_for_flag_each_frame
    rts

wait_without_nmi:
    lda #0
    sta PPUCTRL
    rts

wait_for_sprite_0:
    bit PPUSTATUS
    bvc wait_for_sprite_0
    rts

; These two are no faults.
wait_for_button:
    jsr read_a
    beq wait_for_button
    rts

wait_for_a_minute:
    ldx #0
    ldy #14
:   jsr wait_for_vblank
    dex
    bne :-
    dey
    bne :-
    rts

jam:
    jmp jam_site
    nop
jam_site:
    .byte $02

stray_break:
    brk
    nop
    rts

run_into_unset_ram:
    jmp $0600

run_into_registers:
    jmp $5000

recurse:
    jsr recurse

leak_stack:
    pla
    jmp main_loop

switch_display_off:
    lda #0
    sta PPUMASK
    rts

write_too_late:
    ldy #6
    jsr delay
late_write:
    sty PPUDATA
    rts

read_forgotten:
    lda forgotten
    rts

overrun:
    ldy #30
; 1,286 cycles for each in Y.
delay:
    ldx #0
:   dex
    bne :-
    dey
    bne delay
    rts

.segment "VECTORS"
    .word on_nmi, reset, on_irq

.segment "CHR"
    .byte $F0, $F0, $F0, $F0
