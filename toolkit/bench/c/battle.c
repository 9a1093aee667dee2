/* Eight role-playing battles of four against four: choose a target, then heal, cast or strike, with ailments. */
#include "harness.h"

#define BATTLES 8

enum { WELL, POISONED, ASLEEP };

typedef struct {
    uint16_t hp, max_hp;
    uint8_t mp, attack, defence, element, status, timer;
} Fighter;

/* Damage in quarters, by the attacker's element and the target's. */
static const uint8_t affinity[4][4] = { { 4, 4, 4, 2 }, { 4, 2, 8, 3 }, { 4, 3, 2, 8 }, { 6, 8, 3, 2 } };

static Fighter parties[BATTLES * 2][4];

void setup(uint16_t seed)
{
    uint8_t i, j;
    Fighter *f;
    rng = seed;
    for (i = 0; i < BATTLES * 2; i++)
        for (j = 0; j < 4; j++) {
            f = &parties[i][j];
            f->hp = f->max_hp = rand8() + 200;
            f->mp = rand8() & 31;
            f->attack = (rand8() & 31) + 24;
            f->defence = rand8() & 31;
            f->element = rand8() & 3;
        }
}

static Fighter *weakest(Fighter *party)
{
    Fighter *best = 0;
    uint8_t i;
    for (i = 0; i < 4; i++, party++)
        if (party->hp && (!best || party->hp < best->hp))
            best = party;
    return best;
}

static void hurt(Fighter *f, uint16_t damage)
{
    f->hp = f->hp > damage ? f->hp - damage : 0;
}

/* Returns whether the fighter can act. */
static uint8_t ready(Fighter *f)
{
    if (f->status == POISONED) {
        hurt(f, f->max_hp >> 4);
    } else if (f->status == ASLEEP) {
        if (--f->timer == 0)
            f->status = WELL;
        return 0;
    }
    return f->hp != 0;
}

/* Returns whether the fight goes on. */
static uint8_t turn(Fighter *party, Fighter *foes)
{
    Fighter *f, *target;
    uint8_t i, roll;
    uint16_t damage;
    for (i = 0; i < 4; i++) {
        f = &party[i];
        if (!ready(f))
            continue;
        target = weakest(foes);
        if (!target)
            return 0;
        roll = rand8();
        if (f->hp < f->max_hp / 4 && f->mp >= 6) {
            f->mp -= 6;
            f->hp += f->max_hp / 3;
            f->status = WELL;
        } else if (roll < 48 && f->mp >= 4 && target->status == WELL) {
            f->mp -= 4;
            target->status = roll & 1 ? POISONED : ASLEEP;
            target->timer = 3;
        } else if (roll >= 16) {
            damage = f->attack + (roll & 7) - target->defence / 2;
            damage = damage * affinity[f->element][target->element] / 4;
            hurt(target, roll >= 240 ? damage * 2 : damage);
        }
    }
    return 1;
}

uint32_t run(void)
{
    uint16_t rounds = 0, sum = 0;
    uint8_t i, j, n;
    for (i = 0; i < BATTLES * 2; i += 2)
        for (n = 0; n < 40 && turn(parties[i], parties[i + 1]) && turn(parties[i + 1], parties[i]); n++)
            rounds++;
    for (i = 0; i < BATTLES * 2; i++)
        for (j = 0; j < 4; j++)
            sum = (sum << 1 | sum >> 15) + parties[i][j].hp + parties[i][j].mp;
    return PACK(rounds, sum);
}
