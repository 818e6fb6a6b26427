#include "fuzz/folder/bug.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "repro/report/report.h"

namespace midden::fuzz {
namespace {

// A race need not show at once.
constexpr unsigned repeats_on_real_threads = 100;

// A signature ends in where the lost edge started. To the collector some of those places are alike:
// they are old, or they are roots that it keeps in a table.
std::string generalised(std::string signature) {
  constexpr auto likenesses = std::to_array<std::pair<std::string_view, std::string_view>>({
      {" large old", " old"},
      {" non-moving", " old"},
      {" global", " handle"},
      {" finalizer queue", " handle"},
  });
  for (const auto& [particular, general] : likenesses) {
    if (!signature.ends_with(particular)) continue;
    signature.resize(signature.size() - particular.size());
    return signature += general;
  }
  return signature;
}

// Disjoint sets of signatures.
class Kinship {
 public:
  explicit Kinship(std::span<const Case> cases) {
    for (const Case& found : cases) {
      if (found.shrinks_to.empty()) continue;
      const std::string own = eldest_of(found.signature());
      const std::string other = eldest_of(found.shrinks_to);
      if (own != other) parents_[own] = other;
    }
  }

  std::string eldest_of(const std::string& signature) const {
    std::string eldest = generalised(signature);
    while (parents_.contains(eldest)) eldest = parents_.at(eldest);
    return eldest;
  }

 private:
  std::map<std::string, std::string> parents_;
};

}  // namespace

std::vector<std::string> PropertyBatch::arguments() const {
  return {"--gtest_filter=Property." + property, fmt::format("--seed={}", seed),
          fmt::format("--cases={}", cases)};
}

std::string PropertyBatch::command() const {
  std::string command = "midden-props";
  for (const std::string& word : arguments()) command += ' ' + shell_word(word);
  return command;
}

std::optional<std::filesystem::path> Case::scenario() const {
  if (minimized_steps) return folder.minimized();
  return original_steps ? std::optional(folder.original()) : std::nullopt;
}

std::optional<std::string> Case::replay_command(const std::filesystem::path& directory) const {
  if (batch) return batch->command();
  const std::optional<std::filesystem::path> file = scenario();
  if (!file) return std::nullopt;
  return command_to_replay(name_from(directory, *file));
}

std::string Case::command_to_replay(const std::string& file) const {
  std::string command = repro::replay_command(file, flavour, judged);
  if (repro::runs_on_fibers(flavour) || lane == Lane::soak) return command;
  return fmt::format("{} --repeat {}", command, repeats_on_real_threads);
}

bool is_clearer(const Case& a, const Case& b) {
  const auto murkiness = [](const Case& c) {
    return std::tuple(!c.confirmed, !c.minimized_steps, !repro::runs_on_fibers(c.flavour),
                      c.minimized_steps.value_or(c.original_steps.value_or(SIZE_MAX)));
  };
  return murkiness(a) < murkiness(b);
}

std::vector<Bug> group_into_bugs(std::span<const Case> cases) {
  std::vector<Case> in_order(cases.begin(), cases.end());
  std::ranges::sort(in_order, {},
                    [](const Case& c) { return std::tie(c.found_after, c.signature()); });

  const Kinship kinship(cases);
  std::vector<Bug> bugs;
  std::map<std::string, std::size_t> index_of_eldest;
  for (Case& next : in_order) {
    const auto [entry, is_new] =
        index_of_eldest.emplace(kinship.eldest_of(next.signature()), bugs.size());
    if (is_new) {
      bugs.push_back({std::move(next), {}});
      continue;
    }
    Bug& bug = bugs[entry->second];
    if (is_clearer(next, bug.clearest)) std::swap(next, bug.clearest);
    bug.variants.push_back(std::move(next));
  }
  return bugs;
}

std::string name_from(const std::filesystem::path& directory, const std::filesystem::path& file) {
  return directory.empty() ? file : file.lexically_relative(directory);
}

}  // namespace midden::fuzz
