// The position of an iteration over an identity map, packed into one word that the caller keeps.
//
// A map gives each new entry the next serial number, and never reuses one. The cursor holds the
// serial number at which to continue, so it stays valid when rows move. It also holds the row index
// as a hint, which saves a search until the table is next repacked.
//
//   | 5 bits: the hint's width | the serial number | the hint |
//
// The hint gets the bits that the serial number does not need, so neither ever wraps around. Once
// the capacity times the serial number nears 2^58, the hint holds only the row index's high bits.

#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "midden/word.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

struct MapCursor {
  // At a billion new keys a second, the serial numbers last 18 years.
  static constexpr unsigned serial_bits = 59;
  static constexpr std::uint64_t max_serial = (std::uint64_t{1} << serial_bits) - 1;
  static constexpr unsigned max_hint_bits = 31;

  // Returns a cursor that continues at `serial`, which is in `row`. Requires row <= capacity.
  static constexpr std::size_t pack(std::uint64_t serial, std::size_t row, std::size_t capacity) {
    const auto with_hint_of = [=](unsigned hint_bits) {
      return (std::size_t{hint_bits} << serial_bits) | (serial << hint_bits) |
             (row >> bits_dropped(hint_bits, capacity));
    };
    if (serial >> (serial_bits - max_hint_bits) == 0) [[likely]]
      return with_hint_of(max_hint_bits);
    return with_hint_of(serial_bits - width_of(serial));
  }

  static constexpr MapCursor unpack(std::size_t cursor, std::size_t capacity) {
    const auto hint_bits = static_cast<unsigned>(cursor >> serial_bits);
    const unsigned dropped = bits_dropped(hint_bits, capacity);
    const std::size_t first_row = (cursor & low_bits(hint_bits)) << dropped;
    return {(cursor & max_serial) >> hint_bits, first_row, first_row | low_bits(dropped)};
  }

  std::uint64_t serial;
  // The row to continue at lies in [first_row, last_row], unless the table has been repacked.
  std::size_t first_row;
  std::size_t last_row;

 private:
  static constexpr unsigned width_of(std::uint64_t number) {
    return static_cast<unsigned>(std::bit_width(number));
  }
  static constexpr std::size_t low_bits(unsigned count) { return (std::size_t{1} << count) - 1; }
  static constexpr unsigned bits_dropped(unsigned hint_bits, std::size_t capacity) {
    return capacity >> hint_bits == 0 ? 0 : width_of(capacity) - hint_bits;
  }
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
