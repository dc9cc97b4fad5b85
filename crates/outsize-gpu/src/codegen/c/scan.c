/* One batch for each of a thread's packets. */
typedef struct { $F_batch of[PACKETS]; } $S;

$EXCHANGE

/* Turns each member's totals into the group's, and returns those of the members before it. */
COLLECTIVE $S $S_scan($S* totals, int group, int stride, IN_SHARED uint32* mailbox) {
    $S before;
    EACH_PACKET before.of[u] = $F_open($F_start());
    NO_UNROLL for (int distance = stride; distance < group * stride; distance *= 2) {
        $S partner = $S_exchange(*totals, distance, mailbox);
        EACH_PACKET {
            if (THREAD & distance) before.of[u] = $F_join(partner.of[u], before.of[u]);
            totals->of[u] = $F_join(partner.of[u], totals->of[u]);
        }
    }
    return before;
}
