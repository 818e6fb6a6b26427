// Helpers for parsing settings that people type by hand.

#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "midden/internal/flavour.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

inline std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = 'A' <= c && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

// Splits a list at its commas and trims each item. Blank items are left out.
inline std::vector<std::string_view> items_of(std::string_view list) {
  std::vector<std::string_view> items;
  while (!list.empty()) {
    const std::string_view item = list.substr(0, list.find(','));
    list.remove_prefix(std::min(item.size() + 1, list.size()));
    if (!trimmed(item).empty()) items.push_back(trimmed(item));
  }
  return items;
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
