#include "repro/report/relocation_line.h"

#include <fmt/format.h>

#include <charconv>

namespace midden::repro {
namespace {

constexpr std::string_view relocation_prefix = "relocation";

// Takes a blank and a hexadecimal number off the front.
template <class Field>
bool take_field(std::string_view& line, Field& field) {
  if (!line.starts_with(' ')) return false;
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(line.data() + 1, line.data() + line.size(), value, 16);
  line.remove_prefix(static_cast<std::size_t>(end - line.data()));
  field = static_cast<Field>(value);
  return error == std::errc{};
}

}  // namespace

std::string print_relocation_line(const HeapEvent& heard) {
  const auto& [kind, helper, object, place, number] = heard.event;
  return fmt::format("{} {:x} {:x} {:x} {:x} {:x} {:x}\n", relocation_prefix,
                     fmt::underlying(heard.heap), fmt::underlying(kind), fmt::underlying(helper),
                     fmt::underlying(object), fmt::underlying(place), number);
}

std::optional<HeapEvent> parse_relocation_line(std::string_view line) {
  if (!line.starts_with(relocation_prefix)) return std::nullopt;
  line.remove_prefix(relocation_prefix.size());
  HeapEvent heard;
  auto& [kind, helper, object, place, number] = heard.event;
  const bool whole = take_field(line, heard.heap) && take_field(line, kind) &&
                     take_field(line, helper) && take_field(line, object) &&
                     take_field(line, place) && take_field(line, number);
  return whole ? std::optional(heard) : std::nullopt;
}

}  // namespace midden::repro
