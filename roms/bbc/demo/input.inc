; The cursor keys and the space bar, or a joystick: analogue on the model B and the Master, switches on the Compact.

FIRE = $80

.zeropage
converter:    .res 2 ; its address; 0 on the Compact
stick:        .res 1
stick_ready:  .res 1

.rodata
; In the order in which they are shifted into `buttons`, the last first.
key_numbers:  .byte $79, $19, $29, $39
switch_bits:  .byte $10, $02, $04, $08
SPACE_BAR = $62

.code
; A converter that has just been started says that it is busy.
init_input:
    set converter + 1, >MODEL_B_ADC
    set converter, <MODEL_B_ADC
    jsr try_converter
    set converter, <MASTER_ADC
    jsr try_converter
    set converter, 0
    rts

; Leaves init_input too if it is there.
try_converter:
    lda #0
    tay
    sta (converter), y
    lda (converter), y
    and #$C0
    cmp #$80
    bne :+
    pla
    pla
:   rts

; A reading takes 4 ms, so the interrupt handlers make both as the picture goes by. They keep Y.
start_joystick:
    lda #0
    sta stick
    sta stick_ready
start_conversion:
    ldx converter
    beq :+
    sta $FE00, x
:   rts

; Takes the bit for a low reading; that for a high one is the next.
finish_conversion:
    ldx converter
    beq @centred
    pha
    lda $FE01, x
    tax
    pla
    cpx #$40
    bcc @tilted
    asl a
    cpx #$C0
    bcc @centred
@tilted:
    ora stick
    sta stick
@centred:
    rts

take_joystick_x:
    lda #RIGHT
    jsr finish_conversion
    lda #1
    jmp start_conversion

take_joystick_y:
    inc stick_ready
    lda #DOWN
    jmp finish_conversion

read_input:
    lda stick_ready
    beq read_input
    set SYSTEM_VIA + VIA::DDRA, $7F
    set SYSTEM_VIA + VIA::ORB, KEYS_BY_HAND
    set buttons, 0
    ldx #3
:   lda key_numbers, x
    jsr test_key
    bcs :+
    lda switch_bits, x
    and USER_VIA + VIA::ORB
    bne :+
    sec
:   rol buttons
    dex
    bpl :--
    lda #SPACE_BAR
    jsr test_key
    set SYSTEM_VIA + VIA::ORB, KEYS_SCANNED
    bcs @fire
    lda USER_VIA + VIA::ORB
    and #$01
    beq @fire
    lda SYSTEM_VIA + VIA::ORB
    and #$10
    beq @fire
    lda #0
    beq :+
@fire:
    lda #FIRE
:   ora stick
    ora buttons
    sta buttons
    rts

; Sets the carry if the key is down.
test_key:
    sta SYSTEM_VIA + VIA::PORT_A
    lda SYSTEM_VIA + VIA::PORT_A
    asl a
    rts
