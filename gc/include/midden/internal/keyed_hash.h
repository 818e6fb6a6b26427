// A keyed hash function. An attacker who lacks the secret cannot choose keys that collide.
//
// The first step is multiply-add-shift: (b + a1 * x1 + a2 * x2) mod 2^128, of which the high half
// is kept. Over a random a1, a2 and b it is strongly universal, so any two distinct inputs get
// independent, uniform hashes. Hence every set of keys has chains of constant expected length.
//
// That step is linear, so keys in arithmetic progression would cluster under some secrets, and one
// collision would reveal more. A fixed permutation follows, which hides that pattern and keeps the
// guarantee. The hash is not cryptographic, so never expose a hash value outside its table.

#pragma once

#include <sys/auxv.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "midden/word.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// SplitMix64's finalizer: a permutation in which each output bit depends on every input bit.
constexpr Word mix_bits(Word word) {
  word = (word ^ (word >> 30U)) * 0xbf58'476d'1ce4'e5b9;
  word = (word ^ (word >> 27U)) * 0x94d0'49bb'1331'11eb;
  return word ^ (word >> 31U);
}

class KeyedHash {
 public:
  static KeyedHash from_seed(Word low, Word high) {
    std::array<Word, sizeof(KeyedHash) / word_bytes> words{};
    Word count = 0;
    for (Word& word : words) word = mix_bits(low + mix_bits(high + ++count));
    return std::bit_cast<KeyedHash>(words);
  }

  static KeyedHash from_system() {
    KeyedHash hash;
    if (::getentropy(&hash, sizeof hash) == 0) return hash;
    // A sandbox may forbid getentropy. Fall back on the 16 random bytes that the kernel gives every
    // program.
    std::array<Word, 2> seed{};
    std::memcpy(seed.data(), reinterpret_cast<const void*>(::getauxval(AT_RANDOM)), sizeof seed);
    return from_seed(seed[0], seed[1]);
  }

  Word operator()(Word first, Word second) const {
    const Wide sum = addend_ + first_factor_ * first + second_factor_ * second;
    return mix_bits(static_cast<Word>(sum >> 64U));
  }

 private:
  using Wide = __uint128_t;

  KeyedHash() = default;

  Wide first_factor_;
  Wide second_factor_;
  Wide addend_;
};

// Returns the hash function for new tables. Each shared object may have its own copy. A test may
// replace it while no table exists.
inline KeyedHash& default_keyed_hash() {
  static KeyedHash hash = KeyedHash::from_system();
  return hash;
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
