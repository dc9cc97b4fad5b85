// Spells a kernel's parameter types as numbers in a mangled name. signature.rs reads them.

struct __half;
struct __half2;

namespace __outsize {

// What a type is made of: `Count` numbers of one kind and size.
template <char Kind, int Size = 0, unsigned long long Count = 1> struct made_of {
    static const char kind = Kind;
    static const int size = Size;
    static const unsigned long long count = Count;
};

// Of any other type, the size that is given is its alignment.
template <class T, class = void> struct other : made_of<'?', 8> {};
template <class T>
struct other<T, decltype(void(sizeof(T)))> : made_of<'?', (alignof(T) < 128 ? alignof(T) : 128)> {};

template <class T, bool = __is_enum(T), class = void> struct content : other<T> {};
template <class T, unsigned long long N>
struct repeated : made_of<content<T>::kind, content<T>::size, content<T>::count * N> {};
template <class T> struct content<T, true> : content<__underlying_type(T)> {};
template <class T, size_t N> struct content<T[N], false> : repeated<T, N> {};
// Any library's complex numbers.
template <template <class> class Complex, class T>
struct content<Complex<T>, false, decltype(void(((Complex<T> *)0)->imag()))> : repeated<T, 2> {};
template <> struct content<void> : made_of<'v'> {};
template <> struct content<bool> : made_of<'b', 1> {};
template <> struct content<char> : made_of<'i', 1> {};
template <> struct content<__half> : made_of<'f', 2> {};
template <> struct content<__half2> : made_of<'f', 2, 2> {};

#define OUTSIZE_NUMBER(T, vector, kind)                      \
    template <> struct content<T> : made_of<kind, sizeof(T)> {}; \
    template <> struct content<vector##1> : repeated<T, 1> {};   \
    template <> struct content<vector##2> : repeated<T, 2> {};   \
    template <> struct content<vector##3> : repeated<T, 3> {};   \
    template <> struct content<vector##4> : repeated<T, 4> {};
OUTSIZE_NUMBER(signed char, char, 'i')
OUTSIZE_NUMBER(short, short, 'i')
OUTSIZE_NUMBER(int, int, 'i')
OUTSIZE_NUMBER(long, long, 'i')
OUTSIZE_NUMBER(long long, longlong, 'i')
OUTSIZE_NUMBER(unsigned char, uchar, 'u')
OUTSIZE_NUMBER(unsigned short, ushort, 'u')
OUTSIZE_NUMBER(unsigned, uint, 'u')
OUTSIZE_NUMBER(unsigned long, ulong, 'u')
OUTSIZE_NUMBER(unsigned long long, ulonglong, 'u')
OUTSIZE_NUMBER(float, float, 'f')
OUTSIZE_NUMBER(double, double, 'f')
#undef OUTSIZE_NUMBER

template <class T, int Flags> struct code {
    static const unsigned long long value =
        content<T>::count << 24 | Flags << 16 | content<T>::size << 8 | content<T>::kind;
};
template <class T> struct pointer_to : code<T, 1> {};
template <class T> struct pointer_to<volatile T> : code<T, 1> {};
template <class T> struct pointer_to<const T> : code<T, 3> {};
template <class T> struct pointer_to<const volatile T> : code<T, 3> {};
template <class T> struct parameter : code<T, 0> {};
template <class T> struct parameter<T *> : pointer_to<T> {};
template <class T> struct parameter<T &> : pointer_to<T> {};

template <unsigned long long...> struct codes {};
template <class... T> __device__ codes<parameter<T>::value...> codes_of(void (*)(T...));
template <class> __device__ char signature;

// See unset.rs.
template <class T> __device__ __noinline__ T &in_memory(T &variable) { return variable; }

}  // namespace __outsize
