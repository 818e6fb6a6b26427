// A heap object that holds only an array, whose length is fixed when it is allocated.
//
//   auto* text = mutator.make<midden::Array<char>>(12);
//   auto* pairs = mutator.make<midden::Array<midden::Member<Pair*>>>(100);
//   (*pairs)[0].store(mutator, pair);

#pragma once

#include <cstddef>

#include "midden/type.h"

namespace midden::inline MIDDEN_FLAVOUR {

// E is plain data, a Member, or a struct with a layout() that lists its Members.
template <class E>
struct Array {
  using Element = E;

  Length length;

  std::size_t size() const { return length; }
  E* data() { return elements_of(*this).data(); }
  const E* data() const { return elements_of(*this).data(); }
  E* begin() { return data(); }
  E* end() { return data() + size(); }
  const E* begin() const { return data(); }
  const E* end() const { return data() + size(); }

  E& operator[](std::size_t index) {
    MIDDEN_ASSERT(index < size(), "an index is within its array");
    return data()[index];
  }
  const E& operator[](std::size_t index) const {
    MIDDEN_ASSERT(index < size(), "an index is within its array");
    return data()[index];
  }

  static constexpr Layout layout() { return {"Array"}; }
};

}  // namespace midden::inline MIDDEN_FLAVOUR
