; For tests of `diagnose`: a healthy program that, once `fault` holds a routine's address, calls it every frame.
.p816
.include "registers.inc"
.include "header.inc"

snes_header "FAULTS", reset

.zeropage
fault: .res 2

.code
reset:
    clc
    xce
    stz fault + 1
    stz CGADD
    stz CGDATA
    stz CGDATA
    lda #$7F
    sta CGDATA
    sta CGDATA
    lda #$80                    ; the first row of tile 0, which the map is full of
    sta VMAIN
    stz VMADDL
    stz VMADDH
    sta VMDATAL
    stz VMDATAH
    lda #$04
    sta BG1SC
    lda #$01
    sta TM
    lda #$0F
    sta INIDISP
    lda #$81
    sta NMITIMEN
main_loop:
    wai
    lda JOY1L
    lda fault + 1
    beq main_loop
    ldx #0
    jsr (fault, x)
    bra main_loop

wait_for_sound_cpu:
    lda $2140
    cmp #$CC
    bne wait_for_sound_cpu
    rts

sleep_without_nmi:
    stz NMITIMEN
    rts

stop:
    stp

run_into_nothing:
    jml $006000

force_blank:
    lda #$8F
    sta INIDISP
    rts

fade_out:
    stz INIDISP
    rts

hide_layers:
    stz TM
    rts

clear_palette:
    lda #1
    sta CGADD
    stz CGDATA
    stz CGDATA
    rts

clear_tile:
    stz VMADDL
    stz VMDATAL
    stz VMDATAH
    rts

write_too_late:
    bit HVBJOY
    bmi write_too_late
late_write:
    stz VMDATAL
    rts
