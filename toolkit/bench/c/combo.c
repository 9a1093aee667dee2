/* Two fighters' joypads over 400 frames: log each change, and look for special moves when a button goes down. */
#include "harness.h"

#define FRAMES 400
#define MOVES 6

enum { RIGHT = 1, LEFT = 2, DOWN = 4, UP = 8, PUNCH = 16, KICK = 32 };

/* The steps are newest first, for a fighter who faces right. */
typedef struct { uint8_t button, window, damage, count; const uint8_t *steps; } Move;
typedef struct { uint8_t newest, held, busy; uint16_t score; uint8_t sticks[8], frames[8]; } Fighter;

static const uint8_t sweep[] = { RIGHT, DOWN, LEFT }, dragon[] = { DOWN | RIGHT, DOWN, RIGHT };
static const uint8_t fireball[] = { RIGHT, DOWN | RIGHT, DOWN }, spin[] = { LEFT, DOWN };
static const uint8_t flash[] = { UP, DOWN }, dash[] = { RIGHT, 0, RIGHT };
static const Move moves[MOVES] = {
    { KICK, 20, 45, 3, sweep }, { PUNCH, 14, 40, 3, dragon }, { PUNCH, 16, 25, 3, fireball },
    { KICK, 10, 18, 2, spin }, { KICK, 12, 30, 2, flash }, { PUNCH | KICK, 18, 12, 3, dash }
};
static const uint8_t sticks[8] = { 0, RIGHT, DOWN | RIGHT, DOWN, LEFT, UP, RIGHT, DOWN };

static uint8_t pads[FRAMES][2];
static Fighter fighters[2];

void setup(uint16_t seed)
{
    uint16_t frame;
    uint8_t side, stick = 0, r;
    rng = seed;
    for (side = 0; side < 2; side++) {
        for (frame = 0; frame < FRAMES; frame++) {
            r = rand8();
            if (r < 128)
                stick = sticks[r & 7];
            pads[frame][side] = stick | (r & rand8() & (PUNCH | KICK));
        }
    }
}

static uint8_t entered(const Fighter *f, const Move *m)
{
    uint8_t back, i, found = 0, left = m->window;
    for (back = 0; back < 8; back++) {
        i = (f->newest - back) & 7;
        if (f->sticks[i] == m->steps[found] && ++found == m->count)
            return 1;
        if (f->frames[i] >= left)
            break;
        left -= f->frames[i];
    }
    return 0;
}

static void update(Fighter *f, uint8_t pad, uint8_t mirrored)
{
    uint8_t pressed = pad & ~f->held & (PUNCH | KICK), stick = pad & 15, i;
    f->held = pad;
    if (mirrored)
        stick = (stick & (UP | DOWN)) | (stick & RIGHT) << 1 | (stick & LEFT) >> 1;
    if (stick != f->sticks[f->newest]) {
        f->newest = (f->newest + 1) & 7;
        f->sticks[f->newest] = stick;
        f->frames[f->newest] = 1;
    } else if (f->frames[f->newest] < 255) {
        f->frames[f->newest]++;
    }
    if (f->busy) {
        f->busy--;
    } else if (pressed) {
        for (i = 0; i < MOVES; i++) {
            if ((moves[i].button & pressed) && entered(f, &moves[i])) {
                f->score += moves[i].damage;
                f->busy = moves[i].damage >> 2;
                return;
            }
        }
        f->score++;
    }
}

uint32_t run(void)
{
    uint16_t frame, lead = 0;
    uint8_t crossed;
    for (frame = 0; frame < FRAMES; frame++) {
        crossed = (frame & 64) != 0;
        update(&fighters[0], pads[frame][0], crossed);
        update(&fighters[1], pads[frame][1], !crossed);
        lead += fighters[0].score - fighters[1].score;
    }
    return PACK(lead, fighters[0].score + fighters[1].score);
}
