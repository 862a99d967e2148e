; Drawing. A cell is eight bytes, one above the other, of four pixels each.

SPRITE_CELLS = 5 ; across, with room for the shift
SPRITE_SLOTS = OBJECT_COUNT + 1
NOT_DRAWN    = $FF

.enum SPRITE
    SHIP
    ROCK
    SPUN_ROCK
    GEM
    BLAST
    LATE_BLAST
.endenum

.zeropage
source:      .res 2
target:      .res 2
first_cell:  .res 2 ; where a line's unrolled code is entered, so that it stops at the right edge
line:        .res 1
lines_left:  .res 1
slot:        .res 1
remainder:   .res 2
drawn_x:     .res SPRITE_SLOTS * 2 ; what each playfield holds
drawn_y:     .res SPRITE_SLOTS * 2

.rodata
score_label: .asciiz "SCORE"
sign_text:   .asciiz "GAME OVER"
heart:       .asciiz "@"
powers_low:  .lobytes 1, 10, 100, 1000, 10000
powers_high: .hibytes 1, 10, 100, 1000, 10000

.macro point pointer, address
    set pointer, <(address)
    set pointer + 1, >(address)
.endmacro

.macro advance pointer, distance
    lda pointer
    clc
    adc #<(distance)
    sta pointer
    lda pointer + 1
    adc #>(distance)
    sta pointer + 1
.endmacro

.macro print text, row, column
    .local next, done
    point target, row + column * 16
    ldx #0
next:
    lda text, x
    beq done
    jsr draw_character
    inx
    bne next
done:
.endmacro

.code
draw_background:
    point target, BLANK_ROW
    lda #0
    tay
:   sta (target), y
    iny
    bne :-
    inc target + 1
    ldx target + 1
    cpx #>SCENERY
    bne :-
    print game_title, STATUS_ROW, 1
    print heart, STATUS_ROW, 13
    print score_label, STATUS_ROW, 20
    print sign_text, SIGN_ROW, 12
    jsr draw_scenery
    ldx #SPRITE_SLOTS * 2 - 1
    lda #NOT_DRAWN
:   sta drawn_y, x
    dex
    bpl :-
    ; fall through

draw_skies:
    point target, PLAYFIELD
    point source, PLAYFIELD + PLAYFIELD_SIZE
    ldx #TOP_EDGE
@line:
    txa
    and #7
    tay
    clc
:   lda sky, x
    sta (target), y
    sta (source), y
    tya
    adc #8
    tay
    bcc :-
    inc target + 1
    inc source + 1
    lda target + 1
    lsr a
    bcs @line                    ; the right half
    inx
    txa
    and #7
    beq :+
    .repeat 2
        dec target + 1
        dec source + 1
    .endrepeat
:   cpx #BOTTOM_EDGE + 16
    bne @line
    rts

draw_scenery:
    point source, scenery
    point target, SCENERY
@row:
    ldx #SCENERY_STRIDE / 256
    ldy #0
:   lda (source), y
    sta (target), y
    iny
    bne :-
    inc target + 1
    dex
    bne :-
    inc source + 1
    lda source + 1
    cmp #>scenery_end
    bne @row
    rts

; Keeps X, and moves `target` on.
draw_character:
    sec
    sbc #'0'
    bcc @space
    tay
    .repeat 4
        asl a
    .endrepeat
    sta source
    tya
    .repeat 4
        lsr a
    .endrepeat
    clc
    adc #>font
    sta source + 1
    ldy #15
:   lda (source), y
    sta (target), y
    dey
    bpl :-
@space:
    advance target, 16
    rts

draw_status:
    point target, STATUS_ROW + 15 * 16
    lda lives
    and #15
    ora #'0'
    jsr draw_character
    point target, STATUS_ROW + 26 * 16
    lda score
    sta remainder
    lda score + 1
    sta remainder + 1
    ldx #4
@digit:
    set line, '0'
:   lda remainder
    sec
    sbc powers_low, x
    tay
    lda remainder + 1
    sbc powers_high, x
    bcc :+
    sta remainder + 1
    sty remainder
    inc line
    bne :-
:   lda line
    jsr draw_character
    dex
    bpl @digit
    rts

draw_frame:
    jsr arrange_rows
    jsr first_slot
:   jsr erase_sprite
    jsr next_slot
    bne :-
    jsr first_slot
:   jsr draw_object
    jsr next_slot
    bne :-
    lda frame_counter
    and #3
    beq draw_status
    rts

; The two playfields have the even and the odd slots. Both leave the slot in X.
first_slot:
    ldx #0
    lda drawn_page
    cmp #>PLAYFIELD
    beq :+
    inx
:   stx slot
    rts

next_slot:
    ldx slot
    inx
    inx
    stx slot
    txa
    lsr a
    cmp #SPRITE_SLOTS
    rts

draw_object:
    txa
    lsr a
    cmp #OBJECT_COUNT
    beq draw_player
    tay
    lda object_wait, y
    bne @hidden
    lda object_x, y
    sta drawn_x, x
    lda object_y, y
    sta drawn_y, x
    lda #SPRITE::GEM
    cpy #GEM
    beq draw_sprite
    lda drawn_x, x
    and #$10
    cmp #$10
    lda #SPRITE::ROCK
    adc #0
    bne draw_sprite
@hidden:
    rts

draw_player:
    lda player_x
    sta drawn_x, x
    lda player_y
    sta drawn_y, x
    lda blast_timer
    beq :+
    cmp #16
    lda #SPRITE::LATE_BLAST
    bcc draw_sprite
    lda #SPRITE::BLAST
    bne draw_sprite
:   lda game_over_timer
    beq draw_sprite              ; A is SPRITE::SHIP
    rts

.macro next_line loop
    .local same_row, counted
    inc line
    lda line
    and #7
    bne same_row
    advance target, ROW_BYTES - 7
    jmp counted
same_row:
    inc target
counted:
    dec lines_left
    beq :+
    jmp loop
:   rts
.endmacro

; Draws sprite A where slot X says.
draw_sprite:
    asl a
    tay
    lda drawn_x, x
    and #2
    beq :+
    iny
:   lda sprites_low, y
    sta source
    lda sprites_high, y
    sta source + 1
    jsr locate_sprite
    bcs @outside
    lda drawing_low, y
    sta first_cell
    lda drawing_high, y
    sta first_cell + 1
    jmp (first_cell)
@outside:
    rts

.repeat SPRITE_CELLS, index
.ident(.sprintf("draw_%d_cells", SPRITE_CELLS - index)):
    ldy #(SPRITE_CELLS - 1 - index) * 8
    lda (source), y
    beq :+
    tax
    lda (target), y
    and masks, x
    ora (source), y
    sta (target), y
:
.endrepeat
    inc source
    lda lines_left
    cmp #9
    bne :+
    advance source, SPRITE_CELLS * 8 - 8
:   next_line (first_cell)

erase_sprite:
    jsr locate_sprite
    lda #NOT_DRAWN
    sta drawn_y, x
    bcc :+
    rts
:   lda erasing_low, y
    sta first_cell
    lda erasing_high, y
    sta first_cell + 1
erase_line:
    ldx line
    lda sky, x
    jmp (first_cell)

.repeat SPRITE_CELLS, index
.ident(.sprintf("erase_%d_cells", SPRITE_CELLS - index)):
    ldy #(SPRITE_CELLS - 1 - index) * 8
    sta (target), y
.endrepeat
    next_line erase_line

; Points `target` at slot X's corner and leaves its visible cells, less one, in Y. Sets the carry if it is not on the
; playfield, as a debugger's poke may have it.
locate_sprite:
    lda drawn_y, x
    sta line
    sec
    sbc #TOP_EDGE
    cmp #BOTTOM_EDGE - TOP_EDGE + 1
    bcs @outside
    and #$F8
    lsr a
    lsr a
    sta target + 1
    lda line
    and #7
    sta target
    lda drawn_x, x
    and #$FC
    asl a
    ora target
    sta target
    lda target + 1
    adc drawn_page
    sta target + 1
    set lines_left, 16
    lda drawn_x, x
    eor #$FF
    lsr a
    lsr a
    cmp #SPRITE_CELLS
    bcc :+
    lda #SPRITE_CELLS - 1
:   tay
    clc
@outside:
    rts

.rodata
drawing_low:  .lobytes draw_1_cells, draw_2_cells, draw_3_cells, draw_4_cells, draw_5_cells
drawing_high: .hibytes draw_1_cells, draw_2_cells, draw_3_cells, draw_4_cells, draw_5_cells
erasing_low:  .lobytes erase_1_cells, erase_2_cells, erase_3_cells, erase_4_cells, erase_5_cells
erasing_high: .hibytes erase_1_cells, erase_2_cells, erase_3_cells, erase_4_cells, erase_5_cells
