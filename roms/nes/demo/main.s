; VBLANK, the demo game, for the NES: fly over a city at dusk, dodge the rocks and collect the gems.

.include "registers.inc"
.include "pictures.inc"
.include "scenery.inc"

.segment "HEADER"
    .byte "NES", $1A, 2, 0, $42, 0, 1 ; 32 KB of PRG ROM, CHR RAM, mapper 4 with a battery, 8 KB of PRG RAM

.zeropage
lives:           .res 1
player_x:        .res 1
player_y:        .res 1
frame_counter:   .res 1
score:           .res 2
buttons:         .res 1
game_over_timer: .res 1
blast_timer:     .res 1
scratch:         .res 2

directions = buttons

.segment "SAVE"
boot_count:      .res 1
save_signature:  .res 4
high_score:      .res 2

.code
reset:
    sei
    cld
    ldx #$FF
    txs
    inx
    stx PPUCTRL
    stx PPUMASK
    stx frame_counter
    jsr init_mapper
    jsr init_sound
    jsr init_video
    jsr open_save
    jsr new_game
    jsr draw_frame
    bit PPUSTATUS
    lda #PPU_SETTINGS
    sta PPUCTRL
    cli

main_loop:
    jsr wait_for_vblank
    jsr read_pad
    jsr update_player
    jsr update_hazards
    jsr check_collisions
    jsr update_score
    jsr update_sound
    jsr draw_frame
    jmp main_loop

wait_for_vblank:
    lda frame_counter
:   cmp frame_counter
    beq :-
    rts

vblank_handler:
    pha
    txa
    pha
    inc frame_counter
    jsr upload_frame
    pla
    tax
    pla
    rti

init_mapper:
    sta MMC3_IRQ_DISABLE
    ldx #7
:   stx MMC3_SELECT
    lda first_banks, x
    sta MMC3_BANK
    dex
    bpl :-
    lda #1                       ; horizontal mirroring: the one map wraps round as it scrolls
    sta MMC3_MIRRORING
    lda #$80
    sta MMC3_RAM
    rts

; A comes out in bit 7. The 1 that starts in the byte reaches the carry after eight reads.
read_pad:
    lda #1
    sta JOY1
    sta buttons
    lsr a
    sta JOY1
:   lda JOY1
    lsr a
    rol buttons
    bcc :-
    rts

open_save:
    ldx #3
:   lda save_signature, x
    cmp blank_save + 1, x
    bne format_save
    dex
    bpl :-
    inc boot_count
    rts

format_save:
    ldx #6
:   lda blank_save, x
    sta boot_count, x
    dex
    bpl :-
    rts

.include "score6502.inc"

never_called:
    lda #99
    sta score
    rts

.rodata
game_title:  .asciiz "VBLANK"
first_banks: .byte 0, 2, 4, 5, 6, 7, 0, 1
blank_save:  .byte 1, "SAVE", 0, 0
unused_data: .byte $DE, $AD, $BE, $EF, $01, $23, $45, $67, $89, $AB, $CD, $EF, $FE, $ED, $FA, $CE

.include "sound.inc"
.include "rules6502.inc"
.include "video.inc"
.include "draw.inc"
.include "graphics.inc"

.segment "VECTORS"
    .word vblank_handler, reset, scanline_handler
