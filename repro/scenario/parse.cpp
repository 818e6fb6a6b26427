#include <fmt/format.h>

#include <bit>
#include <limits>
#include <utility>

#include "repro/scenario/operands.h"
#include "repro/scenario/preemptions.h"
#include "repro/scenario/settings.h"
#include "repro/scenario/text.h"
#include "repro/scenario/words.h"

namespace midden::repro {
namespace {

using Names = std::span<const std::string_view>;

constexpr std::uint64_t max_u32 = std::numeric_limits<std::uint32_t>::max();
constexpr std::uint64_t max_u64 = std::numeric_limits<std::uint64_t>::max();
constexpr std::string_view helper_prefix = "helper";

constexpr auto keywords = std::to_array<std::string_view>(
    {"heap", "schedule", "schedules", "fail", "require", "soak", "thread"});

template <class Table, class NameOf>
std::vector<std::string_view> names_in(const Table& table, NameOf name_of) {
  std::vector<std::string_view> names(table.size());
  std::ranges::transform(table, names.begin(), name_of);
  return names;
}

std::optional<Root> parse_root(std::string_view word) {
  static_assert(roots_per_kind <= 10, "a root's index is one digit");
  if (word.empty()) return std::nullopt;
  const auto kind = find_name(word.substr(0, word.size() - 1), root_kind_names);
  const auto index = static_cast<std::uint8_t>(word.back() - '0');
  if (!kind || index >= roots_per_kind) return std::nullopt;
  return Root{.kind = static_cast<RootKind>(*kind), .index = index};
}

// Each member that reads from the current line returns false or null, having set `cause_`, if the
// line does not hold what it should.
class Parser {
 public:
  explicit Parser(std::string_view text) : lines_(text) {}

  ParseResult parse() && {
    if (!read_version() || !read_body()) {
      return ParseError{std::max(lines_.number(), 1U), std::move(cause_)};
    }
    parsed_.scenario.heap = default_settings(parsed_.scenario);
    for (const auto& [setting, value] : settings_) setting->set(parsed_.scenario.heap, value);
    if (auto error = settings_error(parsed_.scenario.heap)) {
      return ParseError{last_heap_line_, std::move(*error)};
    }
    return std::move(parsed_);
  }

 private:
  bool advance_to_words() {
    while (const auto line = lines_.next()) {
      words_ = Words(*line);
      if (!words_.peek().empty()) return true;
    }
    return false;
  }

  bool read_version() {
    constexpr std::string_view first_line = "'midden-scenario 1' before anything else";
    if (!advance_to_words()) return reject(fmt::format("expected {}, found nothing", first_line));
    if (!words_.accept("midden-scenario")) return expected(first_line, words_.next());
    const auto version = read_number("the format's version", 1, max_u32);
    if (version > format_version) {
      return reject(fmt::format("this is format version {}, and this Midden reads up to version {}",
                                version.value_or(0), format_version));
    }
    version_ = version.value_or(0);
    return version && read_line_end();
  }

  bool read_body() {
    while (advance_to_words()) {
      if (!read_statement() || !read_line_end()) return false;
    }
    return true;
  }

  bool read_statement() {
    const std::string_view word = words_.next();
    if (const auto op = find_name(word, op_table, &OpInfo::name)) {
      return read_step(static_cast<Op>(*op));
    }
    if (spells(word, "heap")) return read_each(&Parser::read_heap_setting);
    if (spells(word, "schedule")) return read_each(&Parser::read_schedule_setting);
    if (spells(word, "require")) return read_each(&Parser::read_required_probe);
    if (spells(word, "schedules")) return read_wanted_schedules();
    if (spells(word, "fail")) return read_fault();
    if (spells(word, "soak")) return read_soak();
    if (spells(word, "thread")) {
      start_thread();
      return true;
    }
    std::vector<std::string_view> names = names_in(op_table, &OpInfo::name);
    names.insert(names.end(), keywords.begin(), keywords.end());
    return expected(fmt::format("a step or one of {}", fmt::join(keywords, ", ")), word, names);
  }

  // One item or more, to the end of the line.
  bool read_each(bool (Parser::*read_item)()) {
    do {
      if (!(this->*read_item)()) return false;
    } while (!words_.peek().empty());
    return true;
  }

  bool read_heap_setting() {
    last_heap_line_ = lines_.number();
    const std::string_view word = words_.next();
    const auto index = find_name(word, setting_table(), &Setting::name);
    if (!index)
      return expected_one_of("a setting", word, names_in(setting_table(), &Setting::name));

    const Setting& setting = setting_table()[*index];
    if (!read_equals_sign(setting.name)) return false;
    const auto value = setting.unit == Unit::choice
                           ? read_choice(setting.name, setting.choices)
                           : read_number(setting.name, setting.min, setting.max);
    if (value) settings_.emplace_back(&setting, *value);
    return value.has_value();
  }

  bool read_schedule_setting() {
    static constexpr auto keys = std::to_array<std::string_view>({"seed", "change-period"});
    const auto key = read_choice("a setting", keys);
    if (!key || !read_equals_sign(keys[*key])) return false;
    const bool is_seed = *key == 0;
    const auto value = read_number(keys[*key], 0, is_seed ? max_u64 : max_u32);
    if (!value) return false;

    Schedule& schedule = parsed_.scenario.schedule;
    if (is_seed) {
      schedule.seed = *value;
    } else {
      schedule.change_period = static_cast<std::uint32_t>(*value);
    }
    return true;
  }

  bool read_wanted_schedules() {
    std::uint64_t& wanted = parsed_.scenario.wanted_schedules;
    if (wanted != 0) return reject("expected one schedules line, found another");
    wanted = read_number("a number of schedules", 1, max_schedules).value_or(0);
    return wanted != 0;
  }

  bool read_soak() {
    if (parsed_.scenario.is_soak()) return reject("expected one soak line, found another");
    parsed_.scenario.soak_scale = 1;
    if (!words_.accept("scale")) return true;
    if (!read_equals_sign("scale")) return false;
    const auto scale = read_number("scale", 1, max_soak_scale);
    if (!scale) return false;
    parsed_.scenario.soak_scale = static_cast<std::uint32_t>(*scale);
    return std::has_single_bit(*scale) ||
           reject(fmt::format("expected scale to be a power of two, found {}", *scale));
  }

  bool read_equals_sign(std::string_view key) {
    if (std::ranges::find(keys_set_, key) != keys_set_.end()) {
      return reject(fmt::format("expected {} to be set once, found it again", key));
    }
    keys_set_.push_back(key);
    return words_.accept("=") || expected(fmt::format("'=' after {}", key), words_.next());
  }

  bool read_required_probe() {
    const std::string_view word = words_.next();
    const auto index = find_name(word, probe_table, &ProbeInfo::name);
    if (!index) return expected("a probe's name", word, names_in(probe_table, &ProbeInfo::name));
    parsed_.scenario.required.push_back(probe_table[*index].probe);
    words_.accept(",");
    return true;
  }

  bool read_fault() {
    const auto resource = read_choice("a resource", resource_names);
    if (!resource) return false;
    const auto nth = read_number("a request's number", 1, max_u32);
    if (!nth) return false;
    const auto recurrence = read_choice("a recurrence", recurrence_names);
    if (!recurrence) return false;
    parsed_.scenario.faults.push_back({.resource = static_cast<Resource>(*resource),
                                       .nth = static_cast<std::uint32_t>(*nth),
                                       .recurrence = static_cast<Recurrence>(*recurrence)});
    return true;
  }

  void start_thread() {
    parsed_.scenario.threads.emplace_back();
    parsed_.step_lines.emplace_back();
  }

  bool read_step(Op op) {
    const OpInfo& info = info_of(op);
    Step step{.op = op};
    if (!read_operands(info, step) || !read_preemptions(step) || !read_line_end()) {
      cause_ += fmt::format(" (usage: {})", print_usage(info));
      return false;
    }
    if (parsed_.scenario.threads.empty()) start_thread();
    parsed_.scenario.threads.back().push_back(step);
    parsed_.step_lines.back().push_back(lines_.number());
    return true;
  }

  bool read_operands(const OpInfo& info, Step& step) {
    for (const Operand& operand : info.operands) {
      if (!is_present(step, operand.field)) continue;
      const auto value = read_operand(operand);
      if (!value) return false;
      set_value(step, operand.field, static_cast<std::uint32_t>(*value));
    }
    return true;
  }

  std::optional<std::uint64_t> read_operand(const Operand& operand) {
    if (is_number(operand.field)) return read_number(operand.name, 0, operand.max);
    if (!is_root(operand.field)) return read_choice(operand.name, choices_of(operand.field));

    const std::string_view word = words_.next();
    if (const auto root = parse_root(word)) return number_of(*root);
    expected(fmt::format("{} (one of {}, with an index from 0 to {})", operand.name,
                         fmt::join(root_kind_names, ", "), roots_per_kind - 1),
             word);
    return std::nullopt;
  }

  bool read_preemptions(Step& step) {
    std::vector<Preemption> preemptions;
    if (words_.accept("@") && !read_points(std::nullopt, preemptions)) return false;
    while (spells(words_.peek().substr(0, helper_prefix.size()), helper_prefix)) {
      const std::string_view word = words_.next();
      const auto helper = parse_number(word.substr(helper_prefix.size()));
      if (!helper || *helper >= max_helper_fibers) {
        return expected(fmt::format("helper0 to helper{}", max_helper_fibers - 1), word);
      }
      if (!words_.accept("@")) return expected("'@' after a helper", words_.next());
      if (!read_points(static_cast<std::uint32_t>(*helper), preemptions)) return false;
    }
    set_preemptions(step, preemptions);
    if (version_ > 1 || step.listed_preemptions.empty()) return true;
    return reject(fmt::format(
        "a helper, a turn or a switch point past {} needs 'midden-scenario 2' as the first line",
        preemption_bits - 1));
  }

  // POINT[/TURN],...
  bool read_points(std::optional<std::uint32_t> helper, std::vector<Preemption>& preemptions) {
    do {
      const auto point = read_number("a switch point", 0, max_u32);
      if (!point) return false;
      const auto turn = words_.accept("/") ? read_number("a turn", 1, max_u32) : 0;
      if (!turn) return false;
      preemptions.push_back(
          {helper, static_cast<std::uint32_t>(*point), static_cast<std::uint32_t>(*turn)});
    } while (words_.accept(","));
    return true;
  }

  std::optional<std::uint64_t> read_number(std::string_view what, std::uint64_t min,
                                           std::uint64_t max) {
    const std::string_view word = words_.next();
    const auto value = parse_number(word);
    if (value && *value >= min && *value <= max) return value;
    expected(fmt::format("{} from {} to {}", what, print_size(min), print_size(max)), word);
    return std::nullopt;
  }

  std::optional<std::uint64_t> read_choice(std::string_view what, Names choices) {
    const std::string_view word = words_.next();
    if (const auto index = find_name(word, choices)) return index;
    expected_one_of(what, word, choices);
    return std::nullopt;
  }

  bool read_line_end() {
    const std::string_view word = words_.next();
    return word.empty() || expected("the end of the line", word);
  }

  bool expected_one_of(std::string_view what, std::string_view found, Names names) {
    return expected(fmt::format("{} (one of {})", what, fmt::join(names, ", ")), found);
  }

  bool expected(std::string_view what, std::string_view found, Names likely = {}) {
    std::string cause = fmt::format("expected {}, found {}", what,
                                    found.empty() ? "the end of the line" : quote_word(found));
    if (const auto name = nearest_name(found, likely)) {
      cause += fmt::format("; did you mean '{}'?", *name);
    }
    return reject(std::move(cause));
  }

  bool reject(std::string cause) {
    cause_ = std::move(cause);
    return false;
  }

  Lines lines_;
  Words words_{""};
  std::uint64_t version_ = 0;
  ParsedScenario parsed_;
  // They are applied last, since a `soak` line changes the defaults wherever it stands.
  std::vector<std::pair<const Setting*, std::uint64_t>> settings_;
  std::vector<std::string_view> keys_set_;
  std::uint32_t last_heap_line_ = 1;
  std::string cause_;
};

}  // namespace

ParseResult parse_scenario(std::string_view text) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    return ParseError{1, "expected UTF-8, found UTF-16; save the file as UTF-8"};
  }
  return Parser(text).parse();
}

}  // namespace midden::repro
