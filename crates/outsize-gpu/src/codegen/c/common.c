#define EACH(counter, count) UNROLL for (int counter = 0; counter < count; counter++)
#define EACH_PACKET EACH(u, PACKETS)
#define EACH_LANE EACH(lane, LANES)
#define EACH_ROW EACH(lane, ROWS)

FUNCTION index quotient(uindex n, uindex magic, int shift) { return (MUL_HIGH(n, magic) + n) >> shift; }
