; Rounds to the nearest, or to even. The mantissa is A, left+1 and left, with further bits in Y, and its top bit is clear
; only if it is subnormal. The exponent is X, and the sign is the top of left+3.
pack:
    cpx #255
    beq infinite
    asl a
    bcs 1f
    ldx #0
1:  asl left+3
    sta left+2
    txa
    ror a
    sta left+3
    ror left+2
    lda left
    lsr a
    tya
    adc #$7f
    bcc 1f
    ; A carry out of the mantissa is the next exponent, or infinity.
    inc left
    bne 1f
    inc left+1
    bne 1f
    inc left+2
    bne 1f
    inc left+3
1:  rts

infinite:
    lda #$80
    ldy #0
    sty left
    sty left+1
    sta left+2
    lda #$7f
    ora left+3
    sta left+3
    rts
