#pragma once

#include <type_traits>

namespace qs {

template <class Integer>
[[gnu::always_inline]] constexpr Integer divideUp(Integer value, std::type_identity_t<Integer> step) {
    return (value + step - 1) / step;
}

template <class Integer>
[[gnu::always_inline]] constexpr Integer roundUp(Integer value, std::type_identity_t<Integer> step) {
    return divideUp(value, step) * step;
}

}  // namespace qs
