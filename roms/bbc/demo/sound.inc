; Sound: the 440 Hz tone on the first channel, effects on the second.

CLOCK = 125000 ; a tone is this divided by its period

TONE_VOLUME   = $90
EFFECT_VOLUME = $B0
SILENT        = 15

.macro note hertz, frames
    .byte frames, $A0 | (CLOCK / hertz) & 15, (CLOCK / hertz) >> 4
.endmacro

.zeropage
note_index:  .res 1
note_frames: .res 1 ; 0 while no effect plays

.rodata
notes:
SOUND_JINGLE = <(* - notes)
    note 523, 5
    note 659, 5
    note 784, 5
    note 1047, 5
    .byte 0
SOUND_GEM = <(* - notes)
    note 1319, 3
    note 1976, 3
    .byte 0
SOUND_CRASH = <(* - notes)
    note 220, 4
    note 165, 4
    note 131, 4
    .byte 0
first_sound_bytes: .byte $9F, $BF, $DF, $FF, (CLOCK / 440) >> 4, $80 | (CLOCK / 440) & 15

.code
init_sound:
    set SYSTEM_VIA + VIA::ORB, SOUND_OFF
    ldx #5
:   lda first_sound_bytes, x
    jsr write_sound
    dex
    bpl :-
    rts

; The chip shares port A with the keyboard, and needs eight microseconds to take a byte.
write_sound:
    ldy #$FF
    sty SYSTEM_VIA + VIA::DDRA
    sta SYSTEM_VIA + VIA::PORT_A
    set SYSTEM_VIA + VIA::ORB, SOUND_ON
    ldy #3
:   dey
    bne :-
    set SYSTEM_VIA + VIA::ORB, SOUND_OFF
    rts

play_sound:
    sta note_index
    set note_frames, 1
    rts

update_sound:
    lda #TONE_VOLUME | SILENT
    bit buttons
    bpl :+
    lda #TONE_VOLUME | 1
:   jsr write_sound
    lda note_frames
    beq :+
    dec note_frames
    beq next_note
:   rts

next_note:
    ldx note_index
    lda notes, x
    sta note_frames
    bne :+
    lda #EFFECT_VOLUME | SILENT
    jmp write_sound
:   lda notes + 1, x
    jsr write_sound
    lda notes + 2, x
    jsr write_sound
    inx
    inx
    inx
    stx note_index
    lda #EFFECT_VOLUME | 2
    jmp write_sound
