/* Plays 1500 bytes of MIDI, with running status, on three SID voices; a new note takes the oldest voice. */
#include "harness.h"

#define LENGTH 1500

typedef struct { uint8_t note, level; uint16_t since; } Voice;

static const uint16_t top_octave[12] = {
    35115, 37203, 39415, 41759, 44242, 46873, 49660, 52613, 55741, 59056, 62567, 65535
};
static const uint8_t statuses[8] = { 0x90, 0x90, 0x90, 0x80, 0x80, 0xE0, 0xC0, 0xF8 };

static uint8_t stream[LENGTH], sid[21];
static Voice voices[3];
static int8_t bend;
static uint8_t waveform;

void setup(uint16_t seed)
{
    uint16_t i;
    uint8_t r;
    rng = seed;
    for (i = 0; i < LENGTH; i++) {
        r = rand8();
        stream[i] = r < 48 ? statuses[r & 7] : 30 + (rand8() & 15) * 4 + (r & 1);
    }
}

static void refresh(uint8_t i)
{
    const Voice *v = &voices[i];
    uint8_t *regs = sid + i * 7;
    uint16_t pitch = top_octave[v->note % 12] >> (7 - v->note / 12);
    pitch += (int16_t)(pitch >> 9) * bend;
    regs[0] = (uint8_t)pitch;
    regs[1] = pitch >> 8;
    regs[4] = 16 << waveform | (v->level != 0);
    regs[6] = v->level << 4 | 9;
}

static void message(uint8_t status, uint8_t first, uint8_t second, uint16_t now)
{
    uint8_t i, oldest = 0;
    switch (status & 0xF0) {
    case 0x80:
        for (i = 0; i < 3; i++) {
            if (voices[i].note == first) {
                voices[i].level = 0;
                voices[i].since = 0;
                refresh(i);
            }
        }
        break;
    case 0x90:
        for (i = 1; i < 3; i++)
            if (voices[i].since < voices[oldest].since)
                oldest = i;
        voices[oldest].note = first;
        voices[oldest].level = second >> 3;
        voices[oldest].since = now;
        refresh(oldest);
        break;
    case 0xC0:
        waveform = second & 3;
        break;
    case 0xE0:
        bend = (int8_t)second - 64;
        for (i = 0; i < 3; i++)
            refresh(i);
    }
}

uint32_t run(void)
{
    uint16_t i, now = 1, probe = 0;
    uint8_t byte, status = 0, first = 0, waiting = 0;
    for (i = 0; i < LENGTH; i++) {
        byte = stream[i];
        if (byte >= 0xF8) {
            now++;
        } else if (byte & 0x80) {
            status = byte;
            waiting = 0;
        } else if (!waiting && (status & 0xF0) != 0xC0) {
            first = byte;
            waiting = 1;
        } else {
            message(status, first, byte, now++);
            waiting = 0;
            probe = (probe << 1 | probe >> 15) + sid[0] + sid[8] + sid[18];
        }
    }
    return checksum(sid, sizeof(sid)) + probe;
}
