/* Reads 200 bytes from cassette pulse lengths: follows the motor's speed, finds byte marks and checks parity. */
#include "harness.h"

#define BYTES 200
#define PULSES (BYTES * 20)

enum { SHORT, MEDIUM, LONG };
enum { SEEK, MARK, FIRST, SECOND };

static uint8_t pulses[PULSES], data[BYTES];

void setup(uint16_t seed)
{
    uint16_t i;
    uint8_t *p = pulses;
    uint8_t byte, n, bit, parity, r;
    rng = seed;
    for (i = 0; i < BYTES; i++) {
        byte = rand8();
        parity = 1;
        *p++ = 86;
        *p++ = 66;
        for (n = 0; n < 9; n++) {
            bit = n < 8 ? byte & 1 : parity;
            parity ^= bit;
            byte >>= 1;
            *p++ = bit ? 66 : 48;
            *p++ = bit ? 48 : 66;
        }
    }
    for (i = 0; i < PULSES; i++) {
        r = rand8();
        pulses[i] += (i >> 9) + (r == 0 ? 20 : r & 3);
    }
}

/* Sixteen times the running mean of the short pulses. */
static uint16_t mean;

static uint8_t classify(uint8_t length)
{
    uint8_t unit = mean >> 4;
    if (length < unit + 9) {
        mean = mean - unit + length;
        return SHORT;
    }
    return length < unit + 28 ? MEDIUM : LONG;
}

uint32_t run(void)
{
    uint16_t i, errors = 0;
    uint8_t state = SEEK, pulse, first = 0, bit, byte = 0, bits = 0, parity = 0, count = 0;
    mean = 48 * 16;
    for (i = 0; i < PULSES; i++) {
        pulse = classify(pulses[i]);
        if (pulse == LONG) {
            if (state != SEEK)
                errors++;
            state = MARK;
            continue;
        }
        switch (state) {
        case MARK:
            byte = bits = parity = 0;
            state = pulse == MEDIUM ? FIRST : SEEK;
            break;
        case FIRST:
            first = pulse;
            state = SECOND;
            break;
        case SECOND:
            bit = first == MEDIUM;
            parity ^= bit;
            state = SEEK;
            if (pulse == first) {
                errors++;
            } else if (bits < 8) {
                byte = byte >> 1 | bit << 7;
                bits++;
                state = FIRST;
            } else if (parity) {
                data[count++] = byte;
            } else {
                errors++;
            }
            break;
        }
    }
    return checksum(data, count) ^ PACK(errors, mean);
}
