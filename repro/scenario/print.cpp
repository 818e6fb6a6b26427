#include <fmt/format.h>

#include <algorithm>

#include "repro/scenario/loops.h"
#include "repro/scenario/operands.h"
#include "repro/scenario/preemptions.h"
#include "repro/scenario/settings.h"
#include "repro/scenario/text.h"

namespace midden::repro {
namespace {

constexpr std::size_t max_line_columns = 100;

void append_number(std::string& text, std::uint64_t number) {
  const fmt::format_int digits(number);
  text.append(digits.data(), digits.size());
}

void append_operand(std::string& text, Field field, std::uint32_t value) {
  if (is_number(field)) {
    append_number(text, value);
  } else if (is_root(field)) {
    text += print_root(root_numbered(value));
  } else {
    text += choices_of(field)[value];
  }
}

void append_preemptions(std::string& text, const Step& step) {
  const Preemption* previous = nullptr;
  for (const Preemption& preemption : preemptions_of(step)) {
    if (previous != nullptr && previous->helper == preemption.helper) {
      text += ',';
    } else {
      text += preemption.helper ? fmt::format(" helper{}@", *preemption.helper) : " @";
    }
    append_number(text, preemption.point);
    if (preemption.turn != 0) text += fmt::format("/{}", preemption.turn);
    previous = &preemption;
  }
}

void append_step(std::string& text, const Step& step) {
  const OpInfo& info = info_of(step.op);
  text += info.name;
  for (const Operand& operand : info.operands) {
    if (!is_present(step, operand.field)) continue;
    text += ' ';
    append_operand(text, operand.field, value_of(step, operand.field));
  }
  append_preemptions(text, step);
}

std::uint32_t oldest_version_for(const Scenario& scenario) {
  const bool needs_second = std::ranges::any_of(scenario.threads, [](const Steps& steps) {
    return std::ranges::any_of(steps,
                               [](const Step& step) { return !step.listed_preemptions.empty(); });
  });
  return needs_second || scenario.wanted_schedules != 0 ? 2 : 1;
}

// Writes `keyword item item...` on as many lines as the items need, which may be none.
class Statement {
 public:
  Statement(std::string& text, std::string_view keyword) : text_(text), keyword_(keyword) {}

  void add(std::string_view item) {
    if (!line_start_ || text_.size() - *line_start_ + item.size() > max_line_columns) {
      line_start_ = text_.size();
      text_ += keyword_;
    } else {
      text_.pop_back();  // the line's end
    }
    text_.append(" ").append(item).append("\n");
  }

 private:
  std::string& text_;
  std::string_view keyword_;
  std::optional<std::size_t> line_start_;
};

void append_heap(std::string& text, const Scenario& scenario) {
  if (scenario.soak_scale == 1) text += "soak\n";
  if (scenario.soak_scale > 1) text += fmt::format("soak scale={}\n", scenario.soak_scale);
  const HeapSettings defaults = default_settings(scenario);
  Statement statement(text, "heap");
  for (const Setting& setting : setting_table()) {
    const std::uint64_t value = setting.get(scenario.heap);
    if (value != setting.get(defaults)) statement.add(print_setting(setting, value));
  }
}

void append_schedule(std::string& text, const Schedule& schedule) {
  Statement statement(text, "schedule");
  if (schedule.seed != 0) statement.add(fmt::format("seed={}", schedule.seed));
  if (schedule.change_period != 0) {
    statement.add(fmt::format("change-period={}", schedule.change_period));
  }
}

void append_threads(std::string& text, const std::vector<Steps>& threads) {
  const bool needs_thread_lines = threads.size() != 1 || threads.front().empty();
  for (const Steps& steps : threads) {
    if (needs_thread_lines) text += "thread\n";
    LoopNest loops;
    for (const Step& step : steps) {
      const std::size_t depth_before = loops.depth();
      loops.pass(step);
      text.append(2 * (std::min(depth_before, loops.depth()) + (needs_thread_lines ? 1 : 0)), ' ');
      append_step(text, step);
      text += '\n';
    }
  }
}

}  // namespace

std::string print_scenario(const Scenario& scenario) {
  std::string text = fmt::format("midden-scenario {}\n", oldest_version_for(scenario));
  append_heap(text, scenario);
  append_schedule(text, scenario.schedule);
  if (scenario.wanted_schedules != 0)
    text += fmt::format("schedules {}\n", scenario.wanted_schedules);
  for (const Fault& fault : scenario.faults) text.append(print_fault(fault)).append("\n");
  Statement require(text, "require");
  for (const Probe probe : scenario.required) require.add(name_of(probe));
  append_threads(text, scenario.threads);
  return text;
}

std::string print_step(const Step& step) {
  std::string text;
  append_step(text, step);
  return text;
}

std::string print_root(Root root) {
  std::string text(root_kind_names[static_cast<std::size_t>(root.kind)]);
  append_number(text, root.index);
  return text;
}

std::string print_fault(const Fault& fault) {
  return fmt::format("fail {} {} {}", resource_names[static_cast<std::size_t>(fault.resource)],
                     fault.nth, recurrence_names[static_cast<std::size_t>(fault.recurrence)]);
}

std::string print_setting(const Setting& setting, std::uint64_t value) {
  switch (setting.unit) {
    case Unit::bytes: return fmt::format("{}={}", setting.name, print_size(value));
    case Unit::choice: return fmt::format("{}={}", setting.name, setting.choices[value]);
    case Unit::number: break;
  }
  return fmt::format("{}={}", setting.name, value);
}

std::string print_usage(const OpInfo& info) {
  std::string text(info.name);
  for (const Operand& operand : info.operands) {
    text += operand.field == Field::length ? fmt::format(" [{}]", operand.name)
                                           : fmt::format(" {}", operand.name);
  }
  return text;
}

std::string print_size(std::uint64_t bytes) {
  constexpr auto suffixes = std::to_array<std::string_view>({"", "k", "m", "g"});
  std::size_t power = 0;
  for (; bytes != 0 && bytes % 1024 == 0 && power + 1 < suffixes.size(); ++power) bytes /= 1024;
  return fmt::format("{}{}", bytes, suffixes[power]);
}

}  // namespace midden::repro
