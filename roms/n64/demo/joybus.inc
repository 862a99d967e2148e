# The pad and the EEPROM. A request is a block of 64 bytes that goes to the PIF and comes back with the answers in it.

variable buttons, 2, 4
variable stick_x
variable stick_y

BUTTON_A = 0x8000
UP       = 0x0800
DOWN     = 0x0400
LEFT     = 0x0200
RIGHT    = 0x0100

# Each command follows the counts of the bytes sent and received. A zero skips a port; the EEPROM comes after four.
.macro request name, bytes:vararg
    .balign 16
\name:
    .byte \bytes, 0xFE
    .org \name + 63
    .byte 1
.endm

.data
request pad_request, 0xFF, 1, 4, 0x01, 0, 0, 0, 0
request load_request, 0, 0, 0, 0, 2, 8, 0x04, 0, 0, 0, 0, 0, 0, 0, 0, 0
request save_request, 0, 0, 0, 0, 10, 1, 0x05, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0
variable joybus_reply, 64, 16

# The EEPROM's first eight bytes: the count of boots, the signature, the high score, and one to spare.
SAVE_DATA = 8
SIGNATURE = 0x53415645                  # SAVE

.text
# Sends the request at $a0. Returns the uncached start of RDRAM in $v0.
routine exchange
    lui $t0, SI
    li $t1, PIF_RAM
    sw $a0, SI_RDRAM($t0)
    sw $t1, SI_TO_PIF($t0)
    wait_while 3, SI_STATUS, $t0
    li $t2, %lo(joybus_reply)
    sw $t2, SI_RDRAM($t0)
    sw $t1, SI_FROM_PIF($t0)
    wait_while 3, SI_STATUS, $t0
    sw $zero, SI_STATUS($t0)
    jr $ra
    lui $v0, UNCACHED
end exchange

routine read_pad
    enter
    jal exchange
    li $a0, %lo(pad_request)
    lw $t0, %lo(joybus_reply + 4)($v0)
    sw $t0, %lo(buttons)($gp)           # and the stick
    leave
end read_pad

routine open_save
    enter
    jal exchange
    li $a0, %lo(load_request)
    ld $t0, %lo(joybus_reply + SAVE_DATA)($v0)
    dsrl $t1, $t0, 24
    sll $t1, 0
    li $t2, SIGNATURE
    bnel $t1, $t2, 1f
    dsll $t0, $t2, 24                   # only if the branch is taken: a new save
1:  dsrl32 $t1, $t0, 24
    addiu $t1, 1
    sd $t0, %lo(save_request + SAVE_DATA)($v0)
    sb $t1, %lo(save_request + SAVE_DATA)($v0)
    dsrl $t0, 8
    sh $t0, %lo(high_score)($gp)
    jal exchange
    li $a0, %lo(save_request)
    leave
end open_save

routine keep_high_score
    lhu $t0, %lo(score)($gp)
    lhu $t1, %lo(high_score)($gp)
    sltu $t1, $t0
    bnez $t1, 1f
    lui $t2, UNCACHED
    jr $ra
    nop
1:  sh $t0, %lo(high_score)($gp)
    sb $t0, %lo(save_request + SAVE_DATA + 6)($t2)
    srl $t0, 8
    sb $t0, %lo(save_request + SAVE_DATA + 5)($t2)
    j exchange
    li $a0, %lo(save_request)
end keep_high_score
