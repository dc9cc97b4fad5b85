// The parts of namespace std that device code commonly uses.

namespace std {

template <class T, T Value> struct integral_constant {
    typedef T value_type;
    typedef integral_constant type;
    static constexpr T value = Value;
    constexpr operator T() const { return Value; }
};
template <bool Value> using bool_constant = integral_constant<bool, Value>;
typedef bool_constant<true> true_type;
typedef bool_constant<false> false_type;

template <class T> struct __type_is {
    typedef T type;
};
template <bool, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> : __type_is<T> {};
template <bool, class T, class F> struct conditional : __type_is<T> {};
template <class T, class F> struct conditional<false, T, F> : __type_is<F> {};
template <class T> struct remove_const : __type_is<T> {};
template <class T> struct remove_const<const T> : __type_is<T> {};
template <class T> struct remove_cv : remove_const<T> {};
template <class T> struct remove_cv<volatile T> : remove_const<T> {};
template <class T> struct remove_pointer : __type_is<T> {};
template <class T> struct remove_pointer<T *> : __type_is<T> {};
template <class T> struct remove_reference : __type_is<T> {};
template <class T> struct remove_reference<T &> : __type_is<T> {};
template <class T> struct remove_reference<T &&> : __type_is<T> {};
template <class T> T __by_value(T);
template <class T> T &&declval();
template <class T> struct decay : __type_is<decltype(__by_value(declval<T>()))> {};

template <bool If, class T = void> using enable_if_t = typename enable_if<If, T>::type;
template <bool If, class T, class F> using conditional_t = typename conditional<If, T, F>::type;
template <class T> using remove_const_t = typename remove_const<T>::type;
template <class T> using remove_cv_t = typename remove_cv<T>::type;
template <class T> using remove_pointer_t = typename remove_pointer<T>::type;
template <class T> using remove_reference_t = typename remove_reference<T>::type;
template <class T> using decay_t = typename decay<T>::type;

template <class T, class U> struct is_same : false_type {};
template <class T> struct is_same<T, T> : true_type {};
template <class T, class...> struct __is_among : false_type {};
template <class T, class U, class... Rest> struct __is_among<T, U, Rest...>
    : bool_constant<is_same<remove_cv_t<T>, U>::value || __is_among<T, Rest...>::value> {};
template <class T> struct is_floating_point : __is_among<T, float, double> {};
template <class T> struct is_signed
    : __is_among<T, char, signed char, short, int, long, long long, float, double> {};
template <class T> struct is_unsigned : __is_among<T, bool, unsigned char, unsigned short, unsigned,
                                                   unsigned long, unsigned long long> {};
template <class T> struct is_arithmetic
    : bool_constant<is_signed<T>::value || is_unsigned<T>::value> {};
template <class T> struct is_integral
    : bool_constant<is_arithmetic<T>::value && !is_floating_point<T>::value> {};

template <class T, class U> constexpr bool is_same_v = is_same<T, U>::value;
template <class T> constexpr bool is_floating_point_v = is_floating_point<T>::value;
template <class T> constexpr bool is_signed_v = is_signed<T>::value;
template <class T> constexpr bool is_unsigned_v = is_unsigned<T>::value;
template <class T> constexpr bool is_arithmetic_v = is_arithmetic<T>::value;
template <class T> constexpr bool is_integral_v = is_integral<T>::value;

template <class T> struct numeric_limits {
    static_assert(is_integral<T>::value, "std::numeric_limits takes only built-in numbers here");
    static constexpr bool is_specialized = true, is_integer = true,
                          is_signed = std::is_signed<T>::value;
    static constexpr bool has_infinity = false, has_quiet_NaN = false;
    static constexpr int digits = is_same<T, bool>::value ? 1 : 8 * sizeof(T) - is_signed;
    static constexpr T max() { return T(~0ULL >> (64 - digits)); }
    static constexpr T min() { return is_signed ? T(-1 - max()) : T(0); }
    static constexpr T lowest() { return min(); }
    static constexpr T epsilon() { return 0; }
    static constexpr T infinity() { return 0; }
    static constexpr T quiet_NaN() { return 0; }
};
template <class T> struct numeric_limits<const T> : numeric_limits<T> {};
#define OUTSIZE_LIMITS(T, P)                                                               \
    template <> struct numeric_limits<T> {                                                 \
        static constexpr bool is_specialized = true, is_integer = false, is_signed = true; \
        static constexpr bool has_infinity = true, has_quiet_NaN = true;                   \
        static constexpr int digits = P##_MANT_DIG;                                        \
        static constexpr T max() { return P##_MAX; }                                       \
        static constexpr T min() { return P##_MIN; }                                       \
        static constexpr T lowest() { return -P##_MAX; }                                   \
        static constexpr T epsilon() { return P##_EPSILON; }                               \
        static constexpr T infinity() { return INFINITY; }                                 \
        template <class U = T> static constexpr U quiet_NaN() { return U(NAN); }           \
    };
OUTSIZE_LIMITS(float, FLT)
OUTSIZE_LIMITS(double, DBL)
#undef OUTSIZE_LIMITS

// `...` makes a user's own template of the same name the better match.
template <class T, class... None> constexpr T min(const T &a, const T &b, None...) {
    return b < a ? b : a;
}
template <class T, class... None> constexpr T max(const T &a, const T &b, None...) {
    return a < b ? b : a;
}
template <class T> T min(initializer_list<T> list) {
    T least = *list.begin();
    for (const T &x : list) least = x < least ? x : least;
    return least;
}
template <class T> T max(initializer_list<T> list) {
    T most = *list.begin();
    for (const T &x : list) most = most < x ? x : most;
    return most;
}
template <class T, class... None> void swap(T &a, T &b, None...) {
    T held = a;
    a = b;
    b = held;
}

}  // namespace std

