/* `key_of` gives a number that rises in the order of a sort, and `padding` an element whose key is
   the last. A `guide` is the key of zero, or for positions the length of their table. */
#define LAST_KEY (($BITS)~($BITS)0)
#define DIGITS (1 << DIGIT_BITS)

#if ORDER_OF_INTEGERS
FUNCTION $BITS key_of($BITS bits, $BITS guide) { return bits ^ guide; }
FUNCTION $BITS padding($BITS guide) { return ~guide; }
#elif ORDER_OF_FLOATS
FUNCTION $BITS key_of($BITS bits, $BITS guide) {
    const $BITS magnitude = bits & (LAST_KEY >> 1);
    return magnitude > $INFINITY ? LAST_KEY : (bits > (LAST_KEY >> 1) ? -magnitude : bits) ^ guide;
}
FUNCTION $BITS padding($BITS guide) { return LAST_KEY; }
#else
FUNCTION $BITS key_of($BITS bits, $BITS guide) { return bits < guide ? bits : LAST_KEY; }
FUNCTION $BITS padding($BITS guide) { return LAST_KEY; }
#endif

FUNCTION uint32 digit_of($BITS bits, $BITS guide, int shift) { return (uint32)(key_of(bits, guide) >> shift) % DIGITS; }
