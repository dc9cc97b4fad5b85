/* Each warp holds a stretch of a tile, and a row is shared by a `group` of warps. A warp counts its
   own digits. Added up by group, digit and warp, the counters give its next slot for each digit. */
#define WARPS (THREADS / WARP)
#define LANE ((uint32)THREAD % WARP)
#define OWN_WARP ((uint32)THREAD / WARP)
/* Threads may hold fewer than ITEMS, in steps of this many, which are worked on together. */
#define GRAIN (ITEMS % 4 ? 1 : 4)
#define EACH_HELD(held) EACH(grain, ITEMS / GRAIN) if (grain * GRAIN < (held)) UNROLL for (int item = grain * GRAIN; item < (grain + 1) * GRAIN; item++)
/* A thread adds up a SHARE of the counters. The gap after each keeps threads to different banks. */
#define SHARE (DIGITS / WARP)
#define COUNTERS (THREADS * (SHARE + 1))

FUNCTION uint32 counter_of(uint32 digit, uint32 warp, uint32 group) {
    const uint32 number = (warp & -group) * DIGITS + digit * group + (warp & (group - 1));
    return number + number / SHARE;
}

/* Puts `bits` into `sorted`, stably by one digit, and tells their `slots`. Each counter is left at
   the end of its elements. */
COLLECTIVE void sort_tile(const $BITS* bits, uint32* slots, int held, uint32 group, $BITS guide, int shift,
    IN_SHARED $BITS* sorted, IN_SHARED uint32* counters, IN_SHARED uint32* mailbox) {
    EACH(k, SHARE) counters[counter_of(k * WARP + LANE, OWN_WARP, group)] = 0;
    WARP_BARRIER;
    uint32 digits[ITEMS];
    EACH_HELD(held) {
        digits[item] = digit_of(bits[item], guide, shift);
        IN_SHARED uint32* counter = counters + counter_of(digits[item], OWN_WARP, group);
        if (WARP > 1) ATOMIC_ADD_32(counter, 1u);
        else ++*counter;
    }
    BARRIER;

    uint32 counts[SHARE], total = 0;
    EACH(k, SHARE) total += counts[k] = counters[THREAD * (SHARE + 1) + k];
    uint32 before = sum_before(&total, mailbox);
    EACH(k, SHARE) {
        counters[THREAD * (SHARE + 1) + k] = before;
        before += counts[k];
    }
    BARRIER;

    EACH_HELD(held) {
        IN_SHARED uint32* counter = counters + counter_of(digits[item], OWN_WARP, group);
        const uint32 alike = LANES_ALIKE(digits[item], DIGIT_BITS);
        slots[item] = *counter + POPCOUNT(alike & ((1u << LANE) - 1));
        WARP_BARRIER;
        if (!(alike & ~1u << LANE)) *counter = slots[item] + 1;
        WARP_BARRIER;
        sorted[slots[item]] = bits[item];
    }
    BARRIER;
}
