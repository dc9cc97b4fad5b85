/* The value of the thread whose number differs in the bit `distance`. The whole block calls it. */
COLLECTIVE $S $S_exchange($S mine, int distance, IN_SHARED uint32* mailbox) {
    enum { WORDS = (sizeof($S) + 3) / 4 };
    union { $S value; uint32 words[WORDS]; } parcel;
    parcel.words[WORDS - 1] = 0;
    parcel.value = mine;
    if (distance < WARP) {
        EACH(w, WORDS) parcel.words[w] = SHUFFLE_XOR(parcel.words[w], distance);
    } else {
        BARRIER;
        EACH(w, WORDS) mailbox[w * THREADS + THREAD] = parcel.words[w];
        BARRIER;
        EACH(w, WORDS) parcel.words[w] = mailbox[w * THREADS + (THREAD ^ distance)];
    }
    return parcel.value;
}
