; VBLANK, the demo game, for the BBC Micro and the Masters: fly over the mountains, dodge the rocks and collect the gems.
; It takes the place of the MOS, so it needs no firmware.

.include "registers.inc"
.include "pictures.inc"

.zeropage
lives:           .res 1
player_x:        .res 1
player_y:        .res 1
frame_counter:   .res 1
score:           .res 2
high_score:      .res 2
buttons:         .res 1
game_over_timer: .res 1
blast_timer:     .res 1

directions = buttons

.code
reset:
    sei
    cld
    ldx #$FF
    txs
    lda #0
:   sta 0, x
    dex
    bne :-
    sta 0
    set SYSTEM_VIA + VIA::IER, $7F
    set SYSTEM_VIA + VIA::DDRB, $0F
    jsr init_sound
    jsr init_input
    jsr init_video
    jsr new_game
    set SYSTEM_VIA + VIA::IFR, $7F
    set SYSTEM_VIA + VIA::IER, $80 | IRQ_VSYNC | IRQ_T1
    cli

main_loop:
    jsr wait_for_vblank
    jsr draw_frame
    jsr read_input
    jsr update_player
    jsr update_hazards
    jsr check_collisions
    jsr update_score
    jsr update_sound
    jmp main_loop

wait_for_vblank:
    lda frame_counter
:   cmp frame_counter
    beq :-
    rts

irq_handler:
    pha
    txa
    pha
    lda SYSTEM_VIA + VIA::IFR
    and #IRQ_VSYNC
    bne vblank_handler
    jmp row_handler

vblank_handler:
    sta SYSTEM_VIA + VIA::IFR
    jsr start_rows
    inc frame_counter
    jsr start_joystick
leave_handler:
    pla
    tax
    pla
nmi_handler:
    rti

.include "score6502.inc"

never_called:
    lda #99
    sta score
    rts

.rodata
game_title:  .asciiz "VBLANK"
unused_data: .byte $DE, $AD, $BE, $EF, $01, $23, $45, $67, $89, $AB, $CD, $EF, $FE, $ED, $FA, $CE

.include "sound.inc"
.include "rules6502.inc"
.include "input.inc"
.include "video.inc"
.include "draw.inc"
.include "graphics.inc"

.segment "VECTORS"
    .word nmi_handler, reset, irq_handler
