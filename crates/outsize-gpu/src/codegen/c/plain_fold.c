/* A fold whose state is just its running result. */
typedef $T $S, $S_batch;

FUNCTION $S $S_start(void) { return $IDENTITY; }
FUNCTION $S_batch $S_open($S state) { return $IDENTITY; }
FUNCTION $S_batch $S_feed($S_batch batch, $T x, index position) { return $COMBINE(batch, x); }
FUNCTION $S_batch $S_join($S_batch a, $S_batch b) { return $COMBINE(a, b); }
FUNCTION $S $S_close($S state, $S_batch batch) { return $COMBINE(state, batch); }
FUNCTION $S $S_merge($S a, $S b) { return $COMBINE(a, b); }
FUNCTION $T $S_result($S state) { return state; }
