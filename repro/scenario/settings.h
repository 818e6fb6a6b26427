// One table that describes HeapSettings to the parser, the printer, the mutations and the
// minimiser.

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "repro/scenario/scenario.h"

namespace midden::repro {

enum class Unit : std::uint8_t { bytes, number, choice };

struct Setting {
  std::string_view name;
  Unit unit;
  // The widest range. Some bounds tighten with other settings: see settings_error.
  std::uint64_t min;
  std::uint64_t max;
  std::uint64_t (*get)(const HeapSettings&);
  void (*set)(HeapSettings&, std::uint64_t);
  std::span<const std::string_view> choices;  // for Unit::choice, the name of each value
};

// One row per field of HeapSettings, in order.
std::span<const Setting> setting_table();

inline constexpr std::uint32_t max_soak_scale = 64;

// The default of every size and policy in midden::Config, with the budgets divided by `scale`,
// which is a power of two. It has one helper, so that it is the same on every machine.
HeapSettings library_settings(std::uint32_t scale = 1);
// What the scenario has where no `heap` line says otherwise.
HeapSettings default_settings(const Scenario& scenario);

// Why no heap can have these settings, if none can.
std::optional<std::string> settings_error(const HeapSettings& settings);

// Valid settings close to these. Valid ones come back as they are.
HeapSettings nearest_valid(HeapSettings settings);

}  // namespace midden::repro
