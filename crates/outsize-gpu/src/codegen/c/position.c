/* The first extreme value and where it is. A thread meets its elements in order, and the start
   wins only if every element equals it, when position 0 is right. */
typedef struct { $T value; index position; } $S, $S_batch;

FUNCTION boolean $S_beats($T x, $T best) { return !(x $NO_BETTER best) && best == best; }

FUNCTION $S $S_start(void) {
    $S state = {$IDENTITY, 0};
    return state;
}

FUNCTION $S $S_open($S state) { return state; }
FUNCTION $S $S_close($S state, $S batch) { return batch; }

FUNCTION $S $S_feed($S state, $T x, index position) {
    if ($S_beats(x, state.value)) {
        state.value = x;
        state.position = position;
    }
    return state;
}

FUNCTION $S $S_merge($S a, $S b) {
    if ($S_beats(b.value, a.value) || (!$S_beats(a.value, b.value) && b.position < a.position)) a = b;
    return a;
}

FUNCTION int64 $S_result($S state) { return state.position; }
