// The names are reserved ones, since a user's macros may come before this.
#pragma once

namespace std {
template <class _T> constexpr _T clamp(const _T &__x, const _T &__low, const _T &__high) {
    return __x < __low ? __low : __high < __x ? __high : __x;
}
}
