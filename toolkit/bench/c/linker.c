/* Links 12 modules at three load addresses: places each, looks up its symbols, and patches its code. */
#include "harness.h"

#define MODULES 12
#define FIXUPS 16
#define SYMBOLS 32

enum { WORD, LOW, HIGH, BRANCH };

typedef struct {
    uint8_t offset, kind;
    uint16_t name;
} Fixup;

typedef struct {
    uint8_t size, aligned;
    uint8_t code[96];
    Fixup fixups[FIXUPS];
} Module;

typedef struct {
    uint16_t name;
    uint8_t module, offset;
} Symbol;

static const uint16_t origins[3] = { 0x0801, 0x4000, 0xC0F3 };

static Module modules[MODULES];
static Symbol symbols[SYMBOLS];
static uint16_t starts[MODULES];
static uint8_t image[MODULES * 128];

void setup(uint16_t seed)
{
    uint8_t i, r;
    Module *m;
    rng = seed;
    for (i = 0; i < SYMBOLS; i++) {
        symbols[i].name = rand16();
        symbols[i].module = rand8() % MODULES;
        symbols[i].offset = rand8() & 63;
    }
    for (m = modules; m < modules + MODULES; m++) {
        m->size = 65 + (rand8() & 31);
        m->aligned = rand8() < 80;
        rand_fill(m->code, sizeof(m->code));
        for (i = 0; i < FIXUPS; i++) {
            r = rand8();
            m->fixups[i].offset = i * 4 + 1;
            m->fixups[i].kind = r < 140 ? WORD : r < 180 ? LOW : r < 220 ? HIGH : BRANCH;
            r = rand8();
            m->fixups[i].name = r < 12 ? r : symbols[r & 31].name;
        }
    }
}

/* Returns 0 if the name is undefined or a branch is out of range. */
static uint8_t patch(uint8_t *code, uint16_t address, const Fixup *f, uint16_t origin)
{
    const Symbol *s = symbols;
    uint16_t value;
    int16_t distance;
    while (s->name != f->name)
        if (++s == symbols + SYMBOLS)
            return 0;
    value = origin + starts[s->module] + s->offset;
    code += f->offset;
    switch (f->kind) {
    case WORD:
        value += code[0] | (uint16_t)code[1] << 8;
        code[0] = (uint8_t)value;
        code[1] = value >> 8;
        break;
    case LOW: *code = (uint8_t)value; break;
    case HIGH: *code = value >> 8; break;
    default:
        distance = (int16_t)(value - (address + f->offset + 1));
        if (distance < -128 || distance > 127)
            return 0;
        *code = (uint8_t)distance;
    }
    return 1;
}

uint32_t run(void)
{
    uint32_t sum = 0;
    uint16_t origin, size, errors = 0;
    uint8_t n, i, j;
    const Module *m;
    for (n = 0; n < 3; n++) {
        origin = origins[n];
        size = 0;
        memset(image, 0, sizeof(image));
        for (i = 0, m = modules; i < MODULES; i++, m++) {
            if (m->aligned)
                size = ((origin + size + 31) & 0xFFE0u) - origin;
            starts[i] = size;
            size += m->size;
        }
        for (i = 0, m = modules; i < MODULES; i++, m++) {
            memcpy(image + starts[i], m->code, m->size);
            for (j = 0; j < FIXUPS; j++)
                if (!patch(image + starts[i], origin + starts[i], &m->fixups[j], origin))
                    errors++;
        }
        sum += checksum(image, size);
    }
    return sum + errors;
}
