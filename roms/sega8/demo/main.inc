; VBLANK, the demo game, for Sega's 8-bit machines: fly over a city at dusk, dodge the rocks and collect the gems.
; Constants are set with DEFL, which keeps them out of the label file.

PSG_PORT    defl $7F
VDP_DATA    defl $BE
VDP_CONTROL defl $BF
PAD_PORT    defl $DC
MAPPER      defl $FFFC

; The visible part of the picture
    if GAME_GEAR
SCREEN_LEFT   defl 48
SCREEN_TOP    defl 24
SCREEN_WIDTH  defl 160
SCREEN_HEIGHT defl 144
    else
SCREEN_LEFT   defl 0
SCREEN_TOP    defl 0
SCREEN_WIDTH  defl 256
SCREEN_HEIGHT defl 192
    endif

FREE_RAM defl $C000
variable macro name, size
name equ FREE_RAM
FREE_RAM defl FREE_RAM + size
    endm

    variable lives, 1
    variable player_x, 1
    variable player_y, 1
    variable frame_counter, 1
    variable score, 2
    variable buttons, 1
    variable game_over_timer, 1
    variable blast_timer, 1

    if MODE_4
boot_count     equ $8000
save_signature equ $8001
high_score     equ $8005
    else
    variable high_score, 2
    endif

    org $0000
reset:
    di
    im 1
    ld sp, $C400                 ; the SG-1000 has 1 KB
    jp start

    org $0038
interrupt:
    push af
    in a, (VDP_CONTROL)
    if MODE_4
    rlca
    jp nc, line_handler
    endif
    jp vblank_handler

    org $0066
pause_handler:
    retn

start:
    xor a
    ld (frame_counter), a
    call init_sound
    call init_video
    call init_text
    call open_save
    call new_game
    call draw_frame
    call show_picture
    ei

main_loop:
    call wait_for_vblank
    call read_pad
    call update_player
    call update_hazards
    call check_collisions
    call update_score
    call update_sound
    call draw_frame
    jr main_loop

wait_for_vblank:
    ld hl, frame_counter
    ld a, (hl)
sleep:
    halt
    cp (hl)
    jr z, sleep
    ret

vblank_handler:
    push bc
    push de
    push hl
    ld hl, frame_counter
    inc (hl)
    call upload_frame
    call advance_rows
    pop hl
    pop de
    pop bc
    pop af
    ei
    ret

read_pad:
    in a, (PAD_PORT)
    cpl
    ld (buttons), a
    ret

    if MODE_4
open_save:
    ld hl, mapper_settings
    ld de, MAPPER
    ld bc, 4
    ldir
    ld hl, blank_save + 1
    ld de, save_signature
    ld b, 4
check_signature:
    ld a, (de)
    cp (hl)
    jr nz, format_save
    inc de
    inc hl
    djnz check_signature
    ld hl, boot_count
    inc (hl)
    ret

format_save:
    ld hl, blank_save
    ld de, boot_count
    ld bc, 7
    ldir
    ret

mapper_settings: db $08, 0, 1, 2 ; battery RAM at $8000, and the three slots
blank_save:      db 1, "SAVE", 0, 0
    else
open_save:
    ld hl, 0
    ld (high_score), hl
    ret
    endif

never_called:
    ld hl, 9999
    ld (score), hl
    ret

game_title:  db "VBLANK", 0
unused_data: db $DE, $AD, $BE, $EF, $01, $23, $45, $67, $89, $AB, $CD, $EF, $FE, $ED, $FA, $CE

    include "sound.inc"
    include "rules_z80.inc"
    include "draw.inc"
    include "vdp.inc"
    if MODE_4
    include "mode4.inc"
    else
    include "tms9918.inc"
    endif

map:
    incbin "graphics.bin"
row_speeds equ map + 24 * 32
tiles      equ row_speeds + 24

    if MODE_4
    ds $7FF0 - $, $FF
    db "TMR SEGA", 0, 0
    dw CHECKSUM
    db 0, 0, 0
    db $4C + $30 * GAME_GEAR     ; an export Master System or an international Game Gear; the sum covers 32 KB
    ds $8000, $FF                ; a cartridge of 32 KB would have no mapper, and so no battery RAM
    else
    ds $4000 - $, $FF
    endif
