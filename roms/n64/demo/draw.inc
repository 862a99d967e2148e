# Each frame the CPU fills in what moves in the RDP's list. The RDP draws into one buffer while the VI shows the other.

FRAME_BUFFER = 0x20000
OTHER_BUFFER = 0x40000

# The sprites' places in their picture.
SHIP_SPRITE  = 0
ROCK_SPRITE  = 3
GEM_SPRITE   = 5
BLAST_SPRITE = 6

GOLD_TILE = 1 << 24
STATUS_Y  = 8

variable finished_buffer, 4, 4
variable distance, 2, 2                 # frames flown, from which every layer's scroll follows

.data
.balign 4
# 16 bits a pixel with no filters, and the interrupt on the line after the picture. The timing is NTSC's.
video_registers:
    .word 0x00003302, FRAME_BUFFER, WIDTH, 0x200, 0, 0x03E52239, 0x20D, 0xC15, 0x0C150C15
    .word 0x006C02EC, 0x00330033 + 2 * HEIGHT, 0x000E0204, (WIDTH * 1024 + 320) / 640, 0x400
video_registers_end:
high_text:
    .asciz "HI"
hearts_text:
    .asciz "@@@"
game_over_text:
    .asciz "GAME OVER"

.text
routine init_video
    enter
    li $t0, OTHER_BUFFER
    sw $t0, %lo(finished_buffer)($gp)
    jal draw_frame
    sh $zero, %lo(distance)($gp)
    li $t0, video_registers_end - video_registers
    lui $t1, VI
1:  addiu $t0, -4
    addu $t2, $gp, $t0
    lw $t2, %lo(video_registers)($t2)
    addu $t3, $t1, $t0
    bnez $t0, 1b
    sw $t2, 0($t3)
    leave
end init_video

# The routines under it find the uncached start of RDRAM in $t8, and write commands at $t7.
routine draw_frame
    enter
    lui $t8, UNCACHED
    lw $t0, %lo(finished_buffer)($gp)
    li $t1, FRAME_BUFFER ^ OTHER_BUFFER
    xor $s0, $t0, $t1
    jal scroll_layers
    sw $s0, %lo(colour_image)($t8)
    jal draw_flame
    nop
    jal draw_sprites
    addiu $t7, $t8, %lo(sprite_commands)
    jal draw_status
    addiu $t7, $t8, %lo(text_commands)
    lui $t0, 0xE900                     # Sync Full
    sw $t0, 0($t7)
    sw $zero, 4($t7)
    lui $t0, DP
    li $t1, %lo(display_list)
    sw $t1, DP_START($t0)
    addiu $t7, 8
    sw $t7, DP_END($t0)
    sw $s0, %lo(finished_buffer)($gp)
    leave
end draw_frame

# Moves a layer by `eighths` of a pixel for each frame in $t0.
.macro scroll layer, eighths
    li $t1, \eighths
    multu $t0, $t1
    mflo $t1
    andi $t1, 127 * 8
    sll $t1, 2
    sh $t1, %lo(\layer)($t8)
.endm

# A cloud enters on the right, and is cut short as it leaves on the left.
.macro drift cloud, y, shift, start
    srl $t1, $t0, \shift
    addiu $t1, \start
    li $t2, WIDTH + 63
    divu $zero, $t1, $t2
    mfhi $t1
    subu $t1, $t2, $t1
    addiu $t1, -1                       # its last column
    sll $t2, $t1, 14
    li $t3, 0xE4000000 | (\y + 15) << 2
    or $t2, $t3
    sw $t2, %lo(\cloud)($t8)
    addiu $t1, -63
    move $t2, $zero
    bgez $t1, 1f
    sll $t3, $t1, 14
    negu $t2, $t1
    move $t3, $zero
1:  ori $t3, \y << 2
    sw $t3, %lo(\cloud + 4)($t8)
    sll $t2, 5
    sh $t2, %lo(\cloud + 8)($t8)
.endm

routine scroll_layers
    lhu $t0, %lo(distance)($gp)
    addiu $t0, 1
    sh $t0, %lo(distance)($gp)
    drift high_cloud, 64, 2, 190
    drift low_cloud, 104, 1, 60
    scroll peaks, 2
    scroll slopes, 2
    scroll skyline, 6
    scroll far_waves, 8
    scroll middle_waves, 11
    scroll near_waves, 16
    jr $ra
    nop
end scroll_layers

# The flame is eight lines high, and flickers in length. Its edges are given from the top line down.
routine draw_flame
    lbu $t0, %lo(player_y)($gp)
    sll $t0, 2
    addiu $t1, $t0, 4 * 4
    sh $t1, %lo(flame + 6)($t8)
    addiu $t1, $t0, 8 * 4
    sh $t1, %lo(flame + 4)($t8)
    lbu $t2, %lo(game_over_timer)($gp)
    addiu $t1, $t0, 12 * 4
    bnezl $t2, 1f
    move $t1, $zero                     # ends before it begins
1:  sh $t1, %lo(flame + 2)($t8)
    lbu $t0, %lo(player_x)($gp)
    addiu $t0, 2
    sll $t0, 16
    sw $t0, %lo(flame + 16)($t8)
    sw $t0, %lo(flame + 24)($t8)
    lhu $t1, %lo(distance)($gp)
    andi $t1, 6
    addiu $t1, 16
    sll $t1, 16
    subu $t0, $t1
    sw $t0, %lo(flame + 8)($t8)
    sra $t1, 2
    sw $t1, %lo(flame + 12)($t8)
    negu $t1
    jr $ra
    sw $t1, %lo(flame + 28)($t8)
end draw_flame

# Copies a square of $a3 + 1 texels. $a0 has its x and y in two halves, $a1 those of its texels, and $a2 its tile.
routine put_square
    srl $t0, $a0, 16
    sll $t0, 14
    andi $t1, $a0, 0xFF
    sll $t1, 2
    or $t0, $t1
    or $t1, $t0, $a2
    sw $t1, 4($t7)
    sll $t1, $a3, 14
    addu $t0, $t1
    sll $t1, $a3, 2
    addu $t0, $t1
    lui $t1, 0xE400
    or $t0, $t1
    sw $t0, 0($t7)
    sll $t0, $a1, 5
    sw $t0, 8($t7)
    li $t0, COPY_STEPS
    sw $t0, 12($t7)
    jr $ra
    addiu $t7, 16
end put_square

# Draws sprite $a1 at $t0 and $t1. With $t2 above zero it goes below the screen instead.
routine put_sprite
    bnezl $t2, 1f
    li $t1, HEIGHT
1:  sll $a0, $t0, 16
    or $a0, $t1
    sll $a1, 20
    move $a2, $zero
    j put_square
    li $a3, 15
end put_sprite

routine draw_sprites
    enter
    lbu $s1, %lo(frame_counter)($gp)
    srl $s1, 3
    andi $s1, 1                         # which of two poses
    move $s0, $gp
1:  lbu $t0, %lo(object_x)($s0)
    lbu $t1, %lo(object_y)($s0)
    lbu $t2, %lo(object_wait)($s0)
    addiu $t3, $gp, GEM
    addiu $a1, $s1, ROCK_SPRITE
    beql $s0, $t3, 2f
    li $a1, GEM_SPRITE
2:  jal put_sprite
    addiu $s0, 1
    addiu $t3, $gp, OBJECT_COUNT
    bne $s0, $t3, 1b
    lbu $t0, %lo(player_x)($gp)
    lbu $t1, %lo(player_y)($gp)
    lbu $t2, %lo(game_over_timer)($gp)
    lbu $t3, %lo(blast_timer)($gp)
    beqz $t3, 1f
    li $a1, SHIP_SPRITE
    addiu $a1, $s1, BLAST_SPRITE
    move $t2, $zero
1:  jal put_sprite
    nop
    leave
end draw_sprites

# Draws character $t0 at $a0, with tile $a2.
routine put_character
    addiu $t0, -'0'
    andi $a1, $t0, 15
    sll $a1, 19
    srl $t0, 4
    sll $t0, 3
    or $a1, $t0
    j put_square
    li $a3, 7
end put_character

# Draws the text at $v0. Both of these take $a0 and $a2 as put_character does.
routine put_text
    enter
1:  lbu $t0, 0($v0)
    beqz $t0, 3f
    slti $t1, $t0, '0'
    bnez $t1, 2f
    addiu $v0, 1
    jal put_character
    nop
2:  lui $t0, 8
    b 1b
    addu $a0, $t0
3:  leave
end put_text

# Draws $v0 in five digits, from the last.
routine put_number
    enter
    li $s0, 5
    li $s1, 10
1:  divu $zero, $v0, $s1
    mflo $v0
    mfhi $t0
    jal put_character
    addiu $t0, '0'
    lui $t0, 8
    addiu $s0, -1
    bnez $s0, 1b
    subu $a0, $t0
    leave
end put_number

.macro text label, x, y, tile
    li $a0, \x << 16 | \y
    li $a2, \tile
    jal put_text
    addiu $v0, $gp, %lo(\label)
.endm

.macro number label, x
    li $a0, (\x + 32) << 16 | STATUS_Y
    move $a2, $zero
    jal put_number
    lhu $v0, %lo(\label)($gp)
.endm

routine draw_status
    enter
    sh $zero, %lo(title_text + 6)($gp)
    text title_text, 8, STATUS_Y, GOLD_TILE
    text high_text, 184, STATUS_Y, GOLD_TILE
    number score, 128
    number high_score, 208
    lbu $t0, %lo(lives)($gp)
    sltiu $t1, $t0, 3
    beqzl $t1, 1f
    li $t0, 3
1:  li $a0, 72 << 16 | STATUS_Y
    addiu $v0, $gp, %lo(hearts_text + 3)
    jal put_text
    subu $v0, $t0
    lbu $t0, %lo(game_over_timer)($gp)
    beqz $t0, 1f
    nop
    text game_over_text, 92, 88, GOLD_TILE
1:  leave
end draw_status
