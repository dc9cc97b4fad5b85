/* Merges the states of a group, whose members are `stride` threads apart. Partners put the same
   state first, so that every member ends with the same bits. */
COLLECTIVE $S $S_share($S state, int group, int stride, IN_SHARED uint32* mailbox) {
    NO_UNROLL for (int distance = stride; distance < group * stride; distance *= 2) {
        $S first = state, second = $S_exchange(state, distance, mailbox);
        if (THREAD & distance) {
            first = second;
            second = state;
        }
        state = $S_merge(first, second);
    }
    return state;
}
