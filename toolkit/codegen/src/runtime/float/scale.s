; Ends a product or a quotient, whose mantissa is in `left`, with further bits in Y. Its exponent is the sum of `first`,
; `second` and `bias`, less 256.
    ldx #0
    lda first
    clc
    adc second
    bcc 1f
    inx
    clc
1:  adc bias
    bcc 1f
    inx
1:  dex
    bmi tiny
    bne infinite
    tax
    bne scaled
    beq subnormal

; `kind` has 1 for a zero and 2 for an infinity. Both make a NaN.
unusual:
    cmp #2
    beq infinite
    bcc zero
    lda #$ff
    sta left+2
    sta left+3
    rts
zero:
    lda #0
    sta left
    sta left+1
    sta left+2
    asl left+3
    ror a
    sta left+3
    rts

tiny:
    tax
    cpx #256-24
    bcc zero
subnormal:
    tya
1:  lsr left+2
    ror left+1
    ror left
    ror a
    bcc 2f
    ora #1
2:  inx
    cpx #1
    bne 1b
    tay
scaled:
    lda left+2
