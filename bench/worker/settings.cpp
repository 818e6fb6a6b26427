#include "bench/worker/settings.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <initializer_list>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

namespace midden::bench {
namespace {

template <class T>
using Choices = std::initializer_list<std::pair<std::string_view, T>>;

template <class T>
std::optional<T> choose(std::string_view word, Choices<T> choices) {
  for (const auto& [name, value] : choices) {
    if (name == word) return value;
  }
  return std::nullopt;
}

// There is one parse_into for each type of field.

void parse_into(std::size_t& field, std::string_view text) {
  const char* const end = std::to_address(text.end());
  const auto [suffix, error] = std::from_chars(std::to_address(text.begin()), end, field);
  const auto scale =
      choose<std::size_t>({suffix, end}, {{"", 1}, {"k", kib}, {"m", mib}, {"g", gib}});
  if (error != std::errc() || !scale || __builtin_mul_overflow(field, *scale, &field)) {
    throw std::invalid_argument("expected a whole number, such as 2, 64k, 16m or 1g");
  }
}

void parse_into(std::optional<std::size_t>& field, std::string_view text) {
  parse_into(field.emplace(), text);
}

void parse_into(bool& field, std::string_view text) {
  const auto value = choose<bool>(text, {{"true", true}, {"false", false}});
  if (!value) throw std::invalid_argument("expected true or false");
  field = *value;
}

void parse_into(PromotionMode& field, std::string_view text) {
  using enum PromotionMode;
  const auto value = choose<PromotionMode>(
      text, {{"adaptive", adaptive}, {"copying", copying}, {"traced", traced}});
  if (!value) throw std::invalid_argument("expected adaptive, copying or traced");
  field = *value;
}

template <auto Field>
void set(Config& config, std::string_view value) {
  parse_into(config.*Field, value);
}

void cap_nursery(Config& config, std::string_view value) {
  parse_into(config.max_nursery_bytes, value);
  config.initial_nursery_bytes = config.max_nursery_bytes;
  config.min_nursery_bytes = std::min(config.min_nursery_bytes, config.max_nursery_bytes);
}

constexpr auto all_settings = std::to_array<Setting>({
    {"nursery", cap_nursery, "a cap: the initial and the greatest size, and a bound on the least"},
    {"initial_nursery", set<&Config::initial_nursery_bytes>, "bytes before the first cycle"},
    {"min_nursery", set<&Config::min_nursery_bytes>, "the least size, in bytes"},
    {"max_nursery", set<&Config::max_nursery_bytes>, "the greatest size, in bytes"},
    {"tenuring_age", set<&Config::tenuring_age>, "minors survived before an object is old"},
    {"promotion", set<&Config::promotion>, "adaptive, copying or traced"},
    {"in_place_percent", set<&Config::in_place_percent>, "the survival that promotes in place"},
    {"sample", set<&Config::sample_bytes>, "bytes marked to estimate survival"},
    {"untraced_budget", set<&Config::untraced_budget_bytes>, "bytes, between majors"},
    {"dead_budget", set<&Config::dead_budget_bytes>, "bytes of known garbage, between majors"},
    {"heap_limit", set<&Config::heap_limit_bytes>, "bytes of blocks in use"},
    {"block", set<&Config::block_bytes>, "bytes in a block"},
    {"large_object", set<&Config::large_object_bytes>, "bytes above which an object is large"},
    {"min_old_growth", set<&Config::min_old_growth_bytes>, "bytes of growth before a major"},
    {"old_growth_percent", set<&Config::old_growth_percent>, "the same, as a share of live data"},
    {"compaction", set<&Config::compaction>, "true or false"},
    {"sparse_block_percent", set<&Config::sparse_block_percent>, "how full an evacuated block is"},
    {"compaction_reserve_percent", set<&Config::compaction_reserve_percent>, "of the heap limit"},
    {"mark_stack_entries", set<&Config::mark_stack_entries>, "the tracer's stack"},
    {"scan_chunk_elements", set<&Config::scan_chunk_elements>, "the pieces of a long array"},
    {"helpers", set<&Config::helpers>, "the most threads beside a pause's leader"},
    {"helper_wake_slots", set<&Config::helper_wake_slots>, "the least work that wakes them"},
    {"lazy_sweep", set<&Config::lazy_sweep>, "true or false"},
    {"range_blocks", set<&Config::range_blocks>, "blocks that a thread sweeps at a time"},
    {"barrier_batch_slots", set<&Config::barrier_batch_slots>, "slots that a barrier gathers"},
});

}  // namespace

std::span<const Setting> setting_table() { return all_settings; }

void apply_setting(Config& config, std::string_view assignment) try {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string_view::npos) throw std::invalid_argument("expected NAME=VALUE");
  const std::span<const Setting> table = setting_table();
  const auto setting = std::ranges::find(table, assignment.substr(0, equals), &Setting::name);
  if (setting == table.end()) {
    throw std::invalid_argument("no such setting; `midden-bench list` names them");
  }
  setting->apply(config, assignment.substr(equals + 1));
} catch (const std::invalid_argument& error) {
  throw std::invalid_argument(std::string(assignment) + ": " + error.what());
}

}  // namespace midden::bench
