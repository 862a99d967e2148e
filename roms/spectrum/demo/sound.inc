; Sound. Effects are a short burst on the beeper in each frame. The 440 Hz tone comes from the AY where there is one;
; on the beeper it takes the CPU's whole time, so the game goes on but the picture stands still.

AY_ADDRESS defl $FFFD
AY_DATA    defl $BFFD
SPEAKER    defl $10

    variable has_ay, 1
    variable next_note, 2
    variable note_frames, 1      ; 0 while no effect plays
    variable beep_phase, 1       ; the time from the interrupt to the first edge, in 256ths of half a wave
    variable beep_edges, 1       ; still to come in this frame
    variable speaker_level, 1

; A turn of `delay` takes 16 T-states. A burst is a whole number of waves, of about 7,000 T-states in all.
note macro hertz, frames
    db frames, 54688 / (hertz / 2) - 4, (hertz + 250) / 500 * 2
    endm

jingle_notes:
    note 524, 5
    note 660, 5
    note 784, 5
    note 1046, 5
    db 0
gem_notes:
    note 1318, 3
    note 1976, 3
    db 0
crash_notes:
    note 700, 4
    note 560, 4
    note 450, 6
    db 0

; Sets register D of the AY to E.
set_ay:
    ld bc, AY_ADDRESS
    out (c), d
    ld b, high AY_DATA
    out (c), e
    ret

init_sound:
    xor a
    ld (speaker_level), a
    ld (beep_phase), a
    ld de, $073E                 ; tone A alone
    call set_ay
    ld de, $00FC                 ; a period of 252 is 440 Hz
    call set_ay
    ld b, high AY_ADDRESS
    in a, (c)
    sub e
    sub 1
    sbc a, a
    ld (has_ay), a
    ret

play_crash:
    ld hl, crash_notes

; HL points to the notes.
play_sound:
    ld (next_note), hl
    ld a, (hl)
    ld (note_frames), a
    ret

update_sound:
    ld a, (buttons)
    and 1 << BUTTON_FIRE
    ld de, $0800
    jr z, set_volume
    ld e, 13
set_volume:
    call set_ay
    ld a, (note_frames)
    or a
    ret z
    ld hl, (next_note)
    inc hl
    ld c, (hl)
    inc hl
    ld b, (hl)
    inc hl
    dec a
    ld (note_frames), a
    call z, play_sound

; Makes B edges, C turns apart.
make_edges:
    ld a, c
    call delay
    ld a, (speaker_level)
    xor SPEAKER
    ld (speaker_level), a
    out (ULA_PORT), a
    djnz make_edges
    ret

delay:
    dec a
    jr nz, delay
    ret

; A frame is 17 and 146/256 half waves of the tone. The rules of the game run between its first two edges.
start_beep:
    xor a
    ld (beep_edges), a
    ld a, (has_ay)
    cpl
    ld hl, buttons
    and (hl)
    and 1 << BUTTON_FIRE
    ret z
    ld hl, beep_phase
    ld a, (hl)
    ld c, a
    sub 146
    ld (hl), a
    ld a, 15
    adc a, 0
    ld (beep_edges), a
    ld a, c
    or 1
    ld c, a
    ld b, 1
    jr make_edges

; Returns Z if there is no tone on the beeper.
finish_beep:
    ld a, (beep_edges)
    or a
    ret z
    ld bc, 1 * 256 + 48
    call make_edges
    ld a, (beep_edges)
    ld b, a
    ld c, 242
    call make_edges
    or 1
    ret
