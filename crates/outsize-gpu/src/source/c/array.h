// The names are reserved ones, since a user's macros may come before this.
#pragma once

namespace std {
template <class _T, size_t _N> struct array {
    typedef _T value_type;
    _T __elements[_N];

    _T &operator[](size_t __i) { return __elements[__i]; }
    constexpr const _T &operator[](size_t __i) const { return __elements[__i]; }
    constexpr size_t size() const { return _N; }
    _T *data() { return __elements; }
    _T *begin() { return __elements; }
    _T *end() { return __elements + _N; }
    const _T *data() const { return __elements; }
    const _T *begin() const { return __elements; }
    const _T *end() const { return __elements + _N; }
};
}
