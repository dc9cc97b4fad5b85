/* A fold whose state is just its running result. */
typedef $T $S;

FUNCTION $S $S_start(void) { return $IDENTITY; }
FUNCTION $S $S_feed($S state, $T x, index position) { return $COMBINE(state, x); }
FUNCTION $S $S_merge($S a, $S b) { return $COMBINE(a, b); }
FUNCTION $T $S_result($S state) { return state; }
