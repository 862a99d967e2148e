# The rules. Object 0 is a rock aimed at the player, the last object is the gem, and the others are stray rocks.

OBJECT_COUNT = 6
GEM          = OBJECT_COUNT - 1
START_X      = 48
START_Y      = 96
LEFT_EDGE    = 8
RIGHT_EDGE   = 240
TOP_EDGE     = 24
BOTTOM_EDGE  = 200
ENTRY_X      = 254
REACH        = 12                       # two sprites touch when they are nearer than this on both axes
GEM_POINTS   = 50

variable object_x, OBJECT_COUNT, 8
variable object_y, OBJECT_COUNT, 8
variable object_wait, OBJECT_COUNT, 8   # frames until it enters; 0 while it is on screen
variable next_lane, 1, 8

.data
.balign 8
first_x:      .byte 0, 250, 180, 0, 240, 210, 0, 0
first_y:      .byte 0, 36, 148, 0, 178, 64, 0, 0
first_wait:   .byte 40, 0, 0, 70, 0, 0, 0, 0
object_speed: .byte 2, 1, 1, 3, 2, 1
object_pause: .byte 102, 9, 30, 75, 41, 20
lanes:        .byte 56, 132, 30, 164, 72, 120, 190, 44 # none crosses START_Y

.text
routine new_game
    li $t0, 3
    sb $t0, %lo(lives)($gp)
    li $t0, START_X
    sb $t0, %lo(player_x)($gp)
    li $t0, START_Y
    sb $t0, %lo(player_y)($gp)
    sh $zero, %lo(score)($gp)
    sb $zero, %lo(game_over_timer)($gp)
    sb $zero, %lo(blast_timer)($gp)
    sb $zero, %lo(next_lane)($gp)
    .irp table, x, y, wait
        ld $t0, %lo(first_\table)($gp)
        sd $t0, %lo(object_\table)($gp)
    .endr
    j play_sound
    li $a0, %lo(jingle)
end new_game

# Moves along one axis: two pixels by the pad, or else as far as the stick says in $t1.
.macro steer position, less, more, low, high
    andi $t2, $t0, \less
    bnezl $t2, 1f
    li $t1, -2
1:  andi $t2, $t0, \more
    bnezl $t2, 1f
    li $t1, 2
1:  beqz $t1, 2f
    lbu $t2, %lo(\position)($gp)
    addu $t1, $t2
    slti $t2, $t1, \low
    bnezl $t2, 1f
    li $t1, \low
1:  slti $t2, $t1, \high
    beqzl $t2, 1f
    li $t1, \high
1:  sb $t1, %lo(\position)($gp)
2:
.endm

# A pixel for every 32 of the stick, rounded, into $t1.
.macro lean axis
    lb $t1, %lo(\axis)($gp)
    addiu $t1, 16
    sra $t1, 5
.endm

routine update_player
    lbu $t0, %lo(blast_timer)($gp)
    addiu $t1, $t0, -1
    bnezl $t0, 1f
    sb $t1, %lo(blast_timer)($gp)
1:  lbu $t0, %lo(game_over_timer)($gp)
    beqz $t0, steer_player
    addiu $t0, -1
    beqz $t0, new_game
    sb $t0, %lo(game_over_timer)($gp)
    jr $ra
    nop
end update_player

routine steer_player
    lhu $t0, %lo(buttons)($gp)
    lean stick_x
    steer player_x, LEFT, RIGHT, LEFT_EDGE, RIGHT_EDGE
    lean stick_y
    negu $t1
    steer player_y, UP, DOWN, TOP_EDGE, BOTTOM_EDGE
    jr $ra
    nop
end steer_player

# From here on an object is named by $gp plus its number, in $s0.
routine update_hazards
    enter
    addiu $s0, $gp, OBJECT_COUNT
1:  jal move_object
    addiu $s0, -1
    bne $s0, $gp, 1b
    nop
    leave
end update_hazards

routine move_object
    lbu $t0, %lo(object_wait)($s0)
    beqz $t0, 1f
    addiu $t0, -1
    beqz $t0, launch_object
    sb $t0, %lo(object_wait)($s0)
    jr $ra
    nop
1:  lbu $t0, %lo(object_x)($s0)
    lbu $t1, %lo(object_speed)($s0)
    subu $t0, $t1
    bltz $t0, retire_object
    sb $t0, %lo(object_x)($s0)
    jr $ra
    nop
end move_object

routine retire_object
    lbu $t0, %lo(object_pause)($s0)
    jr $ra
    sb $t0, %lo(object_wait)($s0)
end retire_object

routine launch_object
    li $t0, ENTRY_X
    sb $t0, %lo(object_x)($s0)
    beq $s0, $gp, 1f
    lbu $t0, %lo(player_y)($gp)
    lbu $t0, %lo(next_lane)($gp)
    addiu $t0, -1
    andi $t0, 7
    sb $t0, %lo(next_lane)($gp)
    addu $t0, $gp
    lbu $t0, %lo(lanes)($t0)
1:  jr $ra
    sb $t0, %lo(object_y)($s0)
end launch_object

# Leaves $t0 at zero unless the object is near the ship on this axis.
.macro is_near object, player
    lbu $t0, %lo(\object)($s0)
    lbu $t1, %lo(\player)($gp)
    subu $t0, $t1
    addiu $t0, REACH - 1
    sltiu $t0, 2 * REACH - 1
.endm

# Finds an object that touches the ship, if there is one.
routine check_collisions
    enter
    lbu $t0, %lo(game_over_timer)($gp)
    bnez $t0, .Lchecked
    addiu $s0, $gp, GEM
.Lcheck_object:
    lbu $t0, %lo(object_wait)($s0)
    bnez $t0, .Lnext_object
    is_near object_x, player_x
    beqz $t0, .Lnext_object
    is_near object_y, player_y
    beqz $t0, .Lnext_object
    addiu $t0, $gp, GEM
    beq $s0, $t0, .Lcollect_gem
    lbu $t0, %lo(blast_timer)($gp)      # a ship that was just hit is safe
    bnez $t0, .Lnext_object
    nop
    jal retire_object
    nop
    jal lose_life
    nop
    b .Lchecked
    nop
.Lnext_object:
    bne $s0, $gp, .Lcheck_object
    addiu $s0, -1
.Lchecked:
    leave
.Lcollect_gem:
    jal retire_object
    lhu $s1, %lo(score)($gp)
    addiu $s1, GEM_POINTS
    sh $s1, %lo(score)($gp)
    jal play_sound
    li $a0, %lo(gem_sound)
    b .Lchecked
    nop
end check_collisions

routine lose_life
    lbu $t0, %lo(lives)($gp)
    addiu $t0, -1
    sb $t0, %lo(lives)($gp)
    li $t1, 120
    beqzl $t0, 1f
    sb $t1, %lo(game_over_timer)($gp)
1:  li $t1, 32
    sb $t1, %lo(blast_timer)($gp)
    enter
    jal keep_high_score
    nop
    jal play_sound
    li $a0, %lo(crash_sound)
    leave
end lose_life

routine update_score
    lbu $t0, %lo(frame_counter)($gp)
    lbu $t1, %lo(game_over_timer)($gp)
    andi $t0, 7
    or $t0, $t1
    bnez $t0, 1f
    lhu $t0, %lo(score)($gp)
    addiu $t0, 1
    sh $t0, %lo(score)($gp)
1:  jr $ra
    nop
end update_score
