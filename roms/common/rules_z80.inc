; The rules. Object 0 is a rock aimed at the player, the last object is the gem, and the others are stray rocks.
; Positions count from the corner of the visible screen.

OBJECT_COUNT defl 6 - 2 * GAME_GEAR
START_X      defl 48 - 16 * GAME_GEAR
START_Y      defl 80 - 24 * GAME_GEAR
LEFT_EDGE    defl 16
RIGHT_EDGE   defl SCREEN_WIDTH - 16
TOP_EDGE     defl 16
BOTTOM_EDGE  defl SCREEN_HEIGHT - 16
ENTRY_X      defl SCREEN_WIDTH - 2
REACH        defl 12             ; two sprites touch when they are nearer than this on both axes
GEM_POINTS   defl 50
AIM_FRAMES   defl (ENTRY_X - START_X - REACH) / 2 + 1

; An object's fields
OBJECT_X     defl 0
OBJECT_Y     defl 1
OBJECT_WAIT  defl 2              ; frames until it enters; 0 while it is on screen
OBJECT_SPEED defl 3
OBJECT_PAUSE defl 4
OBJECT_SIZE  defl 5

    variable objects, OBJECT_COUNT * OBJECT_SIZE
    variable next_lane, 1

first_objects:
    db 0, 0, 138 - AIM_FRAMES, 2, 200 - AIM_FRAMES
    if GAME_GEAR
    db 150, 18, 0, 1, 29
    db 120, 100, 0, 2, 50
    db 135, 78, 0, 1, 60
lanes:
    db 30, 84, 16, 108, 38, 76, 124, 22 ; none crosses START_Y
    else
    db 250, 30, 0, 1, 9
    db 180, 124, 0, 1, 30
    db 0, 0, 70, 3, 75
    db 240, 156, 0, 2, 41
    db 210, 54, 0, 1, 20
lanes:
    db 46, 116, 22, 140, 60, 100, 168, 36 ; none crosses START_Y
    endif

new_game:
    ld a, 3
    ld (lives), a
    ld a, START_X
    ld (player_x), a
    ld a, START_Y
    ld (player_y), a
    ld hl, 0
    ld (score), hl
    xor a
    ld (game_over_timer), a
    ld (blast_timer), a
    ld (next_lane), a
    ld hl, first_objects
    ld de, objects
    ld bc, OBJECT_COUNT * OBJECT_SIZE
    ldir
    ld hl, jingle_notes
    jp play_sound

update_player:
    ld hl, blast_timer
    ld a, (hl)
    or a
    jr z, count_game_over
    dec (hl)
count_game_over:
    ld hl, game_over_timer
    ld a, (hl)
    or a
    jr z, steer_player
    dec (hl)
    ret nz
    jr new_game

; The pad's bits from 0 are up, down, left and right.
steer_player:
    ld a, (buttons)
    ld c, a
    ld hl, player_y
    ld de, 256 * (TOP_EDGE + 1) + BOTTOM_EDGE
    call steer_axis
    ld hl, player_x
    ld de, 256 * (LEFT_EDGE + 1) + RIGHT_EDGE

; Shifts two buttons out of C and moves the position at HL by them, between D and E.
steer_axis:
    ld a, (hl)
    rr c
    jr nc, steer_forward
    cp d
    jr c, steer_forward
    sub 2
    ld (hl), a
steer_forward:
    rr c
    ret nc
    cp e
    ret nc
    add a, 2
    ld (hl), a
    ret

update_hazards:
    ld ix, objects
    ld b, OBJECT_COUNT
update_object:
    call move_object
    ld de, OBJECT_SIZE
    add ix, de
    djnz update_object
    ret

move_object:
    ld a, (ix + OBJECT_WAIT)
    or a
    jr nz, await_entry
    ld a, (ix + OBJECT_X)
    sub (ix + OBJECT_SPEED)
    ld (ix + OBJECT_X), a
    ret nc
retire_object:
    ld a, (ix + OBJECT_PAUSE)
    ld (ix + OBJECT_WAIT), a
    ret

await_entry:
    dec (ix + OBJECT_WAIT)
    ret nz
    ld (ix + OBJECT_X), ENTRY_X
    ld a, (player_y)
    ld (ix + OBJECT_Y), a
    ld a, b
    cp OBJECT_COUNT
    ret z
    ld hl, next_lane
    inc (hl)
    ld a, (hl)
    and 7
    ld e, a
    ld d, 0
    ld hl, lanes
    add hl, de
    ld a, (hl)
    ld (ix + OBJECT_Y), a
    ret

; Finds an object that touches the ship, if there is one.
check_collisions:
    ld a, (game_over_timer)
    or a
    ret nz
    ld ix, objects
    ld b, OBJECT_COUNT
check_object:
    ld a, (ix + OBJECT_WAIT)
    or a
    jr nz, next_object
    ld a, (player_x)
    sub (ix + OBJECT_X)
    call within_reach
    jr nc, next_object
    ld a, (player_y)
    sub (ix + OBJECT_Y)
    call within_reach
    jr nc, next_object
    ld a, b
    dec a
    jr z, collect_gem
    ld a, (blast_timer)          ; a ship that was just hit is safe
    or a
    jr nz, next_object
    call retire_object
    call lose_life
    ret
next_object:
    ld de, OBJECT_SIZE
    add ix, de
    djnz check_object
    ret

; Takes the result and carry of a subtraction. Sets the carry if the difference is small.
within_reach:
    jr nc, compare_reach
    neg
compare_reach:
    cp REACH
    ret

collect_gem:
    call retire_object
    ld hl, (score)
    ld de, GEM_POINTS
    add hl, de
    ld (score), hl
    ld hl, gem_notes
    jp play_sound

lose_life:
    ld hl, lives
    dec (hl)
    jr nz, start_blast
    ld a, 120
    ld (game_over_timer), a
start_blast:
    ld a, 32
    ld (blast_timer), a
    call play_crash
    ld hl, (high_score)
    ld de, (score)
    or a
    sbc hl, de
    ret nc
    ld (high_score), de
    ret

update_score:
    ld a, (frame_counter)
    and 7
    ld hl, game_over_timer
    or (hl)
    ret nz
    ld hl, (score)
    inc hl
    ld (score), hl
    ret
