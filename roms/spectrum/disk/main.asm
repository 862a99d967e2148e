; Drives the +3's disk controller with no firmware. It formats track 1 of drive A, writes the first 1024 bytes of this
; ROM to sectors 1 and 2, and then reads those two into `buffer` for ever, counting in `reads`.
MOTOR_PORT      equ $1FFD
STATUS_PORT     equ $2FFD
DATA_HIGH       equ $3F
STATUS_HIGH     equ $2F
result          equ $8000
write_result    equ $8008
reads           equ $8010
buffer          equ $9000

        org 0
reset:  di
        ld sp, $C000
        xor a
        ld (reads), a
        ld bc, MOTOR_PORT
        ld a, 8
        out (c), a
await_ready:
        ld de, sense_drive
        call command
        ld a, (result)
        and $20
        jr z, await_ready
        ld de, specify
        call command
        ld de, seek
        call command
await_seek:
        ld de, sense_interrupt
        call command
        ld a, (result)
        and $20
        jr z, await_seek
        ld de, format
        ld hl, ids
        call command
start_write:
        ld de, write
        ld hl, 0
        call command
        ld hl, result
        ld de, write_result
        ld bc, 7
        ldir
read_again:
        ld de, read
        ld hl, buffer
        call command
        ld hl, reads
        inc (hl)
has_read:
        jr read_again

; DE points to a command's length and bytes, and HL to its data.
command:
        ld a, (de)
next_parameter:
        push af
        call await_request
        inc de
        ld a, (de)
        ld b, DATA_HIGH
        out (c), a
        pop af
        dec a
        jr nz, next_parameter
        ld de, result
; A byte passes every 113 T-states, and each of these loops takes under 100.
transfer:
        ld b, STATUS_HIGH
poll:   in a, (c)
        jp p, poll
        ld b, DATA_HIGH
        add a, a
        add a, a
        jp p, take_result
        jr c, take_byte
        inc b
        outi
        jp transfer
take_byte:
        ini
        jp transfer
take_result:
        ret nc
        in a, (c)
        ld (de), a
        inc de
        jr transfer

await_request:
        ld bc, STATUS_PORT
        in a, (c)
        ret m
        jr await_request

sense_drive:     db 2, $04, 0
specify:         db 3, $03, $AF, $03
seek:            db 3, $0F, 0, 1
sense_interrupt: db 1, $08
format:          db 6, $4D, 0, 2, 3, $52, $E5
ids:             db 1, 0, 1, 2, 1, 0, 2, 2, 1, 0, 3, 2
write:           db 9, $45, 0, 1, 0, 1, 2, 2, $2A, $FF
read:            db 9, $46, 0, 1, 0, 1, 2, 2, $2A, $FF

        ds $4000 - $, $5A
