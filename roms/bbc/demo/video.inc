; The screen is 256x272 in four colours. Each of its 34 rows is a 6845 frame of its own ("vertical rupture"), whose
; address a timer interrupt sets during the row before. That gives two playfields to draw in by turns, and scenery that
; scrolls at two speeds.

ROW_BYTES      = 512
BLANK_ROW      = $0400
STATUS_ROW     = $0600
SIGN_ROW       = $0800
SCENERY        = $0A00
SCENERY_STRIDE = 768   ; a row and the 128 pixels after which the scenery repeats
PLAYFIELD      = $2000
PLAYFIELD_SIZE = $3000

FIRST_PLAYFIELD_ROW = 3
SIGN_ROW_NUMBER     = 13
FIRST_SCENERY_ROW   = 27
LAST_ROW            = 33
JOYSTICK_X_ROW      = 6
JOYSTICK_Y_ROW      = 15

ROW_MICROSECONDS = 8 * 64
; The interrupt comes as vertical sync ends, 22 lines before row 0.
FIRST_ROW_DELAY  = 22 * 64

RED     = 1
BLUE    = 4
MAGENTA = 5
WHITE   = 7

.zeropage
row_number: .res 1 ; that the beam is in
shown_page: .res 1 ; the high byte of the playfield that is on the screen, and of the other
drawn_page: .res 1

.bss
row_low:  .res LAST_ROW + 2 ; 6845 addresses; the last entry is the next picture's row 0
row_high: .res LAST_ROW + 2

.rodata
; Until the interrupts start, one frame of the whole 39 rows with nothing displayed.
crtc_settings: .byte 127, 64, 90, $28, 38, 0, 1, 3, $30, 7, $20, 0, >(BLANK_ROW / 8), <(BLANK_ROW / 8)

; In a mode of four colours, each has four entries of the palette.
.macro set_colour logical, physical
    .repeat 4, entry
        set ULA_PALETTE, (logical & 2) << 6 | (entry & 2) << 5 | (logical & 1) << 5 | (entry & 1) << 4 | physical ^ 7
    .endrepeat
.endmacro

.code
init_video:
    set ULA_CONTROL, $18
    ldx #13
:   stx CRTC_SELECT
    lda crtc_settings, x
    sta CRTC_DATA
    dex
    bpl :-
    set_colour 0, 0
    set_colour 1, BLUE
    set_colour 3, WHITE
    ldx #LAST_ROW + 1
:   set {row_low, x}, <(BLANK_ROW / 8)
    set {row_high, x}, >(BLANK_ROW / 8)
    dex
    bpl :-
    set row_low + 1, <(STATUS_ROW / 8)
    set row_high + 1, >(STATUS_ROW / 8)
    set shown_page, >PLAYFIELD
    set drawn_page, >(PLAYFIELD + PLAYFIELD_SIZE)
    set SYSTEM_VIA + VIA::PCR, 0
    set SYSTEM_VIA + VIA::ACR, $40
    set row_number, LAST_ROW + 1
    jmp draw_background

start_rows:
    set SYSTEM_VIA + VIA::T1CL, <FIRST_ROW_DELAY
    set SYSTEM_VIA + VIA::T1CH, >FIRST_ROW_DELAY
    set SYSTEM_VIA + VIA::T1LL, <(ROW_MICROSECONDS - 2)
    set SYSTEM_VIA + VIA::T1LH, >(ROW_MICROSECONDS - 2)
    set row_number, 0
    set_colour 2, RED
    set_crtc 8, 0
    rts

row_handler:
    set SYSTEM_VIA + VIA::IFR, IRQ_T1
    ldx row_number
    cpx #LAST_ROW + 1
    bcs @leave
    inc row_number
    set CRTC_SELECT, 12
    lda row_high + 1, x
    sta CRTC_DATA
    set CRTC_SELECT, 13
    lda row_low + 1, x
    sta CRTC_DATA
    txa
    bne :+
    set_crtc 4, 0
:   cpx #LAST_ROW                ; its frame has the five rows of the border and the sync too
    bne :+
    set_crtc 4, 5
:   cpx #FIRST_SCENERY_ROW
    bne :+
    set_colour 2, MAGENTA
:   cpx #JOYSTICK_Y_ROW
    beq @joystick_y
    cpx #JOYSTICK_X_ROW
    bne @leave
    jsr take_joystick_x
@leave:
    jmp leave_handler
@joystick_y:
    jsr take_joystick_y
    jmp leave_handler

; Swaps the playfields and points the rows at what they show now. The beam is still above them.
arrange_rows:
    ldx shown_page
    lda drawn_page
    sta shown_page
    stx drawn_page
    lsr a
    lsr a
    lsr a
    tay
    ldx #FIRST_PLAYFIELD_ROW
    lda #0
    clc
:   sta row_low, x
    pha
    tya
    sta row_high, x
    pla
    adc #ROW_BYTES / 8
    bcc :+
    iny
:   inx
    cpx #FIRST_SCENERY_ROW
    bcc :--
    lda game_over_timer
    beq :+
    set row_low + SIGN_ROW_NUMBER, <(SIGN_ROW / 8)
    set row_high + SIGN_ROW_NUMBER, >(SIGN_ROW / 8)
:   lda frame_counter
    lsr a
    lsr a
    .repeat LAST_ROW + 1 - FIRST_SCENERY_ROW, index
        .if index = LAST_ROW - FIRST_SCENERY_ROW
            lda frame_counter
            lsr a
        .endif
        and #31
        ora #<((SCENERY + index * SCENERY_STRIDE) / 8)
        sta row_low + FIRST_SCENERY_ROW + index
        ldx #>((SCENERY + index * SCENERY_STRIDE) / 8)
        stx row_high + FIRST_SCENERY_ROW + index
    .endrepeat
    rts
