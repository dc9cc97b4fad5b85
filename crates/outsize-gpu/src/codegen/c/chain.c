/* A chain is zeros at first: a counter of tickets, and then a link for each split of the row. Each
   word of a link's state has a mark beside it, so one that is seen is whole and no fence is needed. */
enum { $S_WORDS = (sizeof($S) + 3) / 4 };
typedef union { $S state; uint32 words[$S_WORDS]; } $S_link;
/* The host makes room for states of twice a result's size. */
typedef char $S_fits[sizeof($S) <= 2 * sizeof($S_result($S_start())) ? 1 : -1];

FUNCTION void $S_publish(GLOBAL void* chain, index split, $S state) {
    GLOBAL uint64* link = (GLOBAL uint64*)chain + 1 + (uint64)split * $S_WORDS;
    $S_link own;
    own.words[$S_WORDS - 1] = 0;
    own.state = state;
    EACH(w, $S_WORDS) ATOMIC_ADD_64(link + w, (uint64)1 << 32 | own.words[w]);
}

FUNCTION $S $S_await(GLOBAL void* chain, index split) {
    GLOBAL volatile uint64* link = (GLOBAL volatile uint64*)chain + 1 + (uint64)split * $S_WORDS;
    $S_link other;
    boolean is_whole = 0;
    while (!is_whole) {
        is_whole = 1;
        EACH(w, $S_WORDS) {
            const uint64 marked = link[w];
            other.words[w] = (uint32)marked;
            is_whole &= marked >> 32 != 0;
        }
    }
    return other.state;
}

/* The total of the splits before this one, given each thread's part of its own. Splits go in runs of
   THREADS. The last of a run publishes the total so far and the others their own, so what is added to
   what never depends on timing. Blocks draw their splits in order, and so wait only for those that
   have begun. */
COLLECTIVE $S $S_chain(GLOBAL void* chain, index split, $S own, IN_SHARED uint32* mailbox) {
    const int place = split % THREADS;
    own = $S_share(own, THREADS, 1, mailbox);
    if (THREAD == 0 && place < THREADS - 1) $S_publish(chain, split, own);
    BARRIER;
    const index awaited = split - place - 1 + THREAD;
    $S before = $S_start();
    if (awaited >= 0 && awaited < split) before = $S_await(chain, awaited);
    before = $S_share(before, THREADS, 1, mailbox);
    if (THREAD == 0 && place == THREADS - 1) $S_publish(chain, split, $S_merge(before, own));
    return before;
}
