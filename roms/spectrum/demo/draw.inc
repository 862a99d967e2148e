; The picture. The sky's pixels are blank, so a sprite is rubbed out by clearing them.

SCREEN       defl $4000
ATTRIBUTES   defl $5800
CITY_TOP     defl 168
TOWERS_ROW   defl 13
STAR_COUNT   defl 10
SPRITE_SHIP  defl 0
SPRITE_ROCK  defl 3
SPRITE_GEM   defl 5
SPRITE_BLAST defl 6

    variable drawn_at, 2 * (OBJECT_COUNT + 1) ; each sprite's screen address, or 0
    variable stars, 2 * STAR_COUNT            ; x, y

sky_colours:
    db $46, $42, $47, $47, $47, $47, $47, $47, $0F, $0F, $4F, $4F, $1F
first_stars:
    db 20, 20, 200, 27, 90, 35, 150, 41, 240, 50, 50, 58, 120, 66, 180, 73, 10, 84, 220, 93
score_text: db "SCORE", 0
over_text:  db "GAME OVER", 0
blank_text: db "   ", 0
lives_text: db "@@@   "

init_screen:
    xor a
    out (ULA_PORT), a
    ld hl, SCREEN
    ld de, SCREEN + 1
    ld bc, ATTRIBUTES - SCREEN
    ld (hl), a
    ldir
    ld de, sky_colours
    ld c, TOWERS_ROW
colour_row:
    ld a, (de)
    inc de
    ld b, 32
colour_cell:
    ld (hl), a
    inc hl
    djnz colour_cell
    dec c
    jr nz, colour_row
    ld hl, drawn_at
    ld b, 2 * (OBJECT_COUNT + 1)
forget_sprite:
    ld (hl), c
    inc hl
    djnz forget_sprite
    ld hl, first_stars
    ld de, stars
    ld bc, 2 * STAR_COUNT
    ldir
    ld hl, SCREEN + $100 + 32
    ld a, $AA
dither_line:                     ; a band under the status line
    ld b, 32
dither_byte:
    ld (hl), a
    inc l
    djnz dither_byte
    ld l, 32
    cpl
    inc h
    bit 3, h
    jr z, dither_line
    ld de, score_text
    ld hl, SCREEN + 13
    call draw_text
    jp draw_towers

; Returns Z. The towers and the status line take turns, for want of time.
draw_frame:
    call draw_sprites
    call draw_stars
    call draw_city
    ld a, (frame_counter)
    and 7
    push af
    call z, draw_towers
    pop af
    call nz, draw_status
    xor a
    ret

; From x in E and y in D to a screen address in HL.
screen_address:
    ld a, d
    and 7
    or high SCREEN
    ld h, a
    ld a, d
    rra
    rra
    rra
    and $18
    or h
    ld h, a
    ld a, d
    rla
    rla
    and $E0
    ld l, a
    ld a, e
    rra
    rra
    rra
    and 31
    or l
    ld l, a
    ret

; Moves HL down a line.
next_line macro
    inc h
    ld a, h
    and 7
    call z, next_row
    endm

next_row:
    ld a, l
    add a, 32
    ld l, a
    ret c
    ld a, h
    sub 8
    ld h, a
    ret

draw_sprites:
    ld ix, objects
    ld iy, drawn_at
    ld b, OBJECT_COUNT
draw_object:
    push bc
    call rub_out
    pop bc
    push bc
    ld e, (ix + OBJECT_X)
    ld d, (ix + OBJECT_Y)
    ld c, SPRITE_GEM
    dec b
    jr z, show_object
    ld a, e
    rlca
    rlca
    rlca
    rlca
    and 1
    add a, SPRITE_ROCK
    ld c, a
show_object:
    ld a, (ix + OBJECT_WAIT)
    or a
    call z, draw_sprite
    ld de, OBJECT_SIZE
    add ix, de
    inc iy
    inc iy
    pop bc
    djnz draw_object

    call rub_out
    ld de, (player_x)
    ld a, (blast_timer)
    or a
    jr z, draw_ship
    rrca
    rrca
    and 1
    add a, SPRITE_BLAST
    ld c, a
    jr draw_sprite
draw_ship:
    ld a, (game_over_timer)
    or a
    ret nz
    ld c, SPRITE_SHIP

; Draws sprite C at E, D and notes its address at IY.
draw_sprite:
    ld a, e
    cp RIGHT_EDGE + 1
    ret nc
    push de
    ld a, e
    rra
    and 3
    ld l, a
    ld a, c
    add a, a
    add a, a
    or l
    ld l, a
    add a, a
    add a, l
    ld l, a
    ld h, 0
    add hl, hl
    add hl, hl
    add hl, hl
    add hl, hl
    ld de, sprites
    add hl, de
    ex (sp), hl
    ex de, hl
    call screen_address
    pop de
    ld (iy + 0), l
    ld (iy + 1), h
    ld b, 16
draw_line:
    ld c, l
    rept 3
    ld a, (de)
    or (hl)
    ld (hl), a
    inc de
    inc l
    endm
    ld l, c
    next_line
    djnz draw_line
    ret

; Clears the sprite whose address is at IY.
rub_out:
    ld a, (iy + 1)
    or a
    ret z
    ld h, a
    ld l, (iy + 0)
    ld bc, 16 * 256
    ld (iy + 1), c
clear_line:
    ld (hl), c
    inc l
    ld (hl), c
    inc l
    ld (hl), c
    dec l
    dec l
    next_line
    djnz clear_line
    ret

; A star moves a cell in one frame of sixteen, and is put back in the others.
draw_stars:
    ld ix, stars
    ld b, STAR_COUNT
draw_star:
    ld e, (ix + 0)
    ld d, (ix + 1)
    call screen_address
    ld a, (frame_counter)
    add a, b
    and 15
    jr nz, light_star
    res 4, (hl)
    ld a, e
    sub 8
    ld (ix + 0), a
    jr next_star
light_star:
    set 4, (hl)
next_star:
    inc ix
    inc ix
    djnz draw_star
    ret

; Copies 32 bytes from HL to DE.
copy_line:
    rept 32
    ldi
    endm
    ret

draw_city:
    ld a, (frame_counter)
    ld hl, city - 24 * 48
    ld de, 24 * 48
    ld c, a
    and 3
    ld b, a
    inc b
find_position:
    add hl, de
    djnz find_position
    ld a, c
    rra
    rra
    and 15
    ld c, a
    add hl, bc
    ex de, hl
    ld hl, SCREEN + $1000 + (CITY_TOP - 128) * 4
    ld b, 24
draw_city_line:
    push bc
    push hl
    ex de, hl
    call copy_line
    ld de, 16
    add hl, de
    ex de, hl
    pop hl
    next_line
    pop bc
    djnz draw_city_line
    ret

draw_towers:
    ld a, (frame_counter)
    rra
    rra
    rra
    and 31
    ld e, a
    ld d, 0
    ld hl, towers
    add hl, de
    ld de, ATTRIBUTES + TOWERS_ROW * 32
    ld a, 24 - TOWERS_ROW
draw_towers_row:
    call copy_line
    ld bc, 32
    add hl, bc
    dec a
    jr nz, draw_towers_row
    ret

; The score in even frames, and the rest in odd ones.
draw_status:
    rra
    jr nc, draw_score
    ld a, (lives)
    cpl
    and 3
    ld e, a
    ld d, 0
    ld hl, lives_text
    add hl, de
    ex de, hl
    ld hl, SCREEN + 28
draw_life:
    ld a, (de)
    inc de
    call draw_character
    ld a, l
    cp 31
    jr nz, draw_life
    ld l, 1
    ld de, over_text
    ld a, (game_over_timer)
    or a
    jr nz, draw_text
    ld de, game_title
    call draw_text
    ld de, blank_text

; DE points to the text, and HL to the screen.
draw_text:
    ld a, (de)
    or a
    ret z
    inc de
    call draw_character
    jr draw_text

draw_score:
    ld de, (score)
    ld hl, SCREEN + 19
    ld bc, -10000
    call draw_digit
    ld bc, -1000
    call draw_digit
    ld bc, -100
    call draw_digit
    ld c, -10
    call draw_digit
    ld c, -1

; Takes as many of -BC from DE as it can, and draws their number.
draw_digit:
    ex de, hl
    ld a, '0' - 1
count_digit:
    inc a
    add hl, bc
    jr c, count_digit
    sbc hl, bc
    ex de, hl

; Draws A at HL, and moves on.
draw_character:
    push de
    push hl
    ld l, a
    ld h, 0
    add hl, hl
    add hl, hl
    add hl, hl
    ld de, font - 32 * 8
    add hl, de
    ex de, hl
    pop hl
    rept 8
    ld a, (de)
    ld (hl), a
    inc de
    inc h
    endm
    ld h, high SCREEN
    inc l
    pop de
    ret
