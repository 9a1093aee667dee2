; Puts back the leading one of a quotient of two mantissas. Its last bit and the remainder, in A and `left`, go to Y.
    ora left
    ora left+1
    beq 1f
    lda #2
1:  tay
    sec
    lda quotient+2
    ror a
    sta left+2
    lda quotient+1
    ror a
    sta left+1
    lda quotient
    ror a
    sta left
    tya
    ror a
    tay
