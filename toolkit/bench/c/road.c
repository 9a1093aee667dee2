/* 40 frames of a racing game: steer the car, then bend a 48-line road towards the horizon and find its edges. */
#include "harness.h"

#define LINES 48
#define SEGMENTS 32

typedef struct {
    int8_t curve;
    uint8_t tunnel;
} Segment;

typedef struct {
    uint16_t position; /* a segment is 2048 long */
    int16_t x;
    uint8_t speed;
} Car;

static Segment track[SEGMENTS];
static uint16_t depth[LINES];
static uint8_t left[LINES], right[LINES], colour[LINES];
static Car car;

void setup(uint16_t seed)
{
    uint8_t i;
    rng = seed;
    for (i = 0; i < SEGMENTS; i++) {
        track[i].curve = (rand8() & 15) - 8;
        track[i].tunnel = rand8() < 64;
    }
    for (i = 0; i < LINES; i++)
        depth[i] = 30000u / (LINES + 3 - i);
    car.position = rand16();
    car.speed = 100;
}

static int16_t clamp(int16_t value, int16_t low, int16_t high)
{
    return value < low ? low : value > high ? high : value;
}

/* Divides by a power of two, rounding towards zero. */
static int16_t scale(int16_t value, uint8_t bits)
{
    return value < 0 ? -(-value >> bits) : value >> bits;
}

static void drive(Car *c)
{
    int16_t drift = scale(track[c->position >> 11].curve * (int16_t)c->speed, 4);
    int16_t steer = clamp(scale(c->x, 2), -48, 48);
    c->x = clamp(c->x - drift - steer, -600, 600);
    if (c->x < -256 || c->x > 256)
        c->speed -= c->speed >> 3;
    else
        c->speed = c->speed > 249 ? 255 : c->speed + 6;
    c->position += (uint16_t)c->speed * 4;
}

/* The centre and the slope are in 64ths of a pixel. */
static void project(const Car *c)
{
    int16_t centre = 80 * 64 - c->x * 8, slope = c->x / 6, middle;
    uint16_t z;
    uint8_t i, half = 74, stripe;
    const Segment *segment;
    for (i = 0; i < LINES; i++) {
        z = c->position + depth[i];
        segment = &track[z >> 11];
        slope += segment->curve;
        centre += slope;
        middle = centre >> 6;
        left[i] = clamp(middle - half, 0, 159);
        right[i] = clamp(middle + half, 0, 159);
        stripe = (z & 256) != 0;
        colour[i] = segment->tunnel ? (stripe ? 11 : 0) : (stripe ? 13 : 5);
        half -= 1 + (i & 1);
    }
}

uint32_t run(void)
{
    uint16_t a = 0, b = 0;
    uint8_t frame, i;
    for (frame = 0; frame < 40; frame++) {
        drive(&car);
        project(&car);
        for (i = 0; i < LINES; i++) {
            a += left[i] ^ colour[i];
            b += a + right[i];
        }
    }
    return PACK(b, a);
}
