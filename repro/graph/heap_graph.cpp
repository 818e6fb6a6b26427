#include "repro/graph/heap_graph.h"

#include <fmt/format.h>

#include <cstdlib>
#include <map>
#include <set>
#include <vector>

#include "repro/graph/folding.h"
#include "repro/scenario/text.h"

namespace midden::repro {
namespace {

constexpr std::size_t max_boxes = 32;  // exceeded only by the paths to the suspects
constexpr std::size_t max_listed_runs = 3;

constexpr std::string_view suspect_style = R"( color="#c62828" penwidth=2.5)";

using Numbers = std::set<std::uint64_t>;

bool is_young(const Node& node) { return node.space.ends_with("young"); }

// Finds the objects that the evidence names, as in "#3 (old, pair)". A cycle's number, as in "minor
// #2", is told apart by having no parenthesis after it.
std::set<const Node*> suspects_in(const Graph& graph, std::span<const std::string> evidence) {
  Numbers serials;
  for (const std::string& line : evidence) {
    for (auto at = line.find('#'); at != std::string::npos; at = line.find('#', at + 1)) {
      char* end = nullptr;
      const std::uint64_t serial = std::strtoull(&line[at + 1], &end, 10);
      if (std::string_view(end).starts_with(" (")) serials.insert(serial);
    }
  }
  std::set<const Node*> suspects;
  for (const Node* const node : graph.nodes) {
    if (serials.contains(node->serial)) suspects.insert(node);
  }
  return suspects;
}

// Prints numbers as ranges, such as "0-8, 10, 12-41". More than three ranges are cut short, as in
// "0, 2, 4 ... 80".
std::string print_runs(const Numbers& numbers, std::string_view prefix) {
  std::vector<std::string> runs;
  auto next = numbers.begin();
  while (next != numbers.end() && runs.size() != max_listed_runs) {
    const std::uint64_t first = *next;
    std::uint64_t last = first;
    for (++next; next != numbers.end() && *next == last + 1; ++next) ++last;
    runs.push_back(fmt::format("{}{}", prefix, first) +
                   (last == first ? "" : fmt::format("-{}", last)));
  }
  return fmt::to_string(fmt::join(runs, ", ")) +
         (next == numbers.end() ? "" : fmt::format(" ... {}{}", prefix, *numbers.rbegin()));
}

std::string name_of_root(const RootSnapshot& root) {
  if (root.role != RootSnapshot::Role::named) {
    return fmt::format(R"(a step's own root\nthread {})", root.thread);
  }
  const std::string name = print_root(root.name);
  return root.name.kind == RootKind::global ? name
                                            : fmt::format(R"({}\nthread {})", name, root.thread);
}

std::string name_of_slots(const Node& holder, const Numbers& slots) {
  if (holder.form.kind == Kind::weak) return "weak";
  if (holder.form.kind == Kind::ephemeron) {
    if (slots.size() > 1) return "key, value";
    return slots.contains(key_slot) ? "key" : "value";
  }
  return (slots.size() == 1 ? "slot " : "slots ") + print_runs(slots, "");
}

std::string name_of_group(const Group& group) {
  const Node& first = *group.members.front();
  if (group.members.size() == 1) return describe(first);
  Numbers serials;
  Numbers lengths;
  for (const Node* const member : group.members) {
    serials.insert(member->serial);
    lengths.insert(member->form.length);
  }
  const std::string one = describe(first);
  const std::string look = lengths.size() == 1
                               ? one.substr(one.find('('))
                               : fmt::format("({}, {})", first.space, name_of(first.form.kind));
  return fmt::format(R"({} objects {}\n{})", group.members.size(), look, print_runs(serials, "#"));
}

// No label needs escaping, because all the text comes from the shadow heap itself.
class Drawing {
 public:
  Drawing(const Graph& graph, std::span<const std::string> evidence)
      : graph_(graph), suspects_(suspects_in(graph, evidence)), folding_(fold(graph, suspects_)) {
    for (const Node* const suspect : suspects_) choose_with_holders(group_of(suspect));
    choose_old_to_young();
    for (std::size_t group = 0; group != folding_.groups.size() && has_room(); ++group) {
      drawn_.insert(group);
    }
  }

  std::string print(std::string_view caption) const {
    std::string text = fmt::format(
        R"(digraph heap {{ rankdir=LR; labelloc=t; fontname="sans-serif"; label="{}{}"; )"
        R"(node [fontname="sans-serif" fontsize=11 shape=box]; )"
        R"(edge [fontname="sans-serif" fontsize=10]; )",
        caption, omissions());
    for (std::size_t index = 0; index != graph_.roots.size(); ++index) text += print_root(index);
    for (const std::size_t group : drawn_) text += print_box(group) + print_slots(group);
    return text + '}';
  }

 private:
  std::size_t group_of(const Node* node) const { return folding_.group_of.at(node); }
  const std::vector<const Node*>& members_of(std::size_t group) const {
    return folding_.groups[group].members;
  }
  const Node& example_of(std::size_t group) const { return *members_of(group).front(); }
  bool is_suspect(std::size_t group) const { return suspects_.contains(&example_of(group)); }
  bool has_room() const { return drawn_.size() < max_boxes; }

  void choose_with_holders(std::optional<std::size_t> group) {
    while (group && drawn_.insert(*group).second) group = folding_.groups[*group].holder;
  }

  // A crash names no suspect. References from old objects to young ones depend on the remembered
  // set, which makes them the most useful to draw.
  void choose_old_to_young() {
    for (const Node* const holder : graph_.nodes) {
      if (is_young(*holder) || holder->fate == Fate::dead) continue;
      for (const Value& edge : holder->edges) {
        if (edge.node == nullptr || !is_young(*edge.node) || !has_room()) continue;
        choose_with_holders(group_of(holder));
        choose_with_holders(group_of(edge.node));
      }
    }
  }

  std::string omissions() const {
    if (graph_.nodes.empty()) return ": it holds no object";
    std::size_t objects = 0;
    for (const std::size_t group : drawn_) objects += members_of(group).size();
    if (objects == graph_.nodes.size()) return "";
    return fmt::format(": {} of its {} objects", objects, graph_.nodes.size());
  }

  std::string print_root(std::size_t index) const {
    const RootValue& root = graph_.roots[index];
    if (root.value.node == nullptr || !drawn_.contains(group_of(root.value.node))) return "";
    return fmt::format(R"(root{0} [shape=plaintext label="{1}"]; root{0} -> object{2}; )", index,
                       name_of_root(root.snapshot), group_of(root.value.node));
  }

  std::string print_box(std::size_t group) const {
    const Node& node = example_of(group);
    const bool dead = is_garbage(node);
    const bool is_folded = members_of(group).size() > 1;
    return fmt::format(R"(object{} [label="{}{}{}" style="filled{}{}" fillcolor="{}"{}{}]; )",
                       group, name_of_group(folding_.groups[group]),
                       node.pinned ? R"(\npinned)" : "", dead ? R"(\nunreachable)" : "",
                       is_folded ? "" : ",rounded", dead ? ",dashed" : "",
                       is_young(node) ? "#e3f4e1" : "#dde7f7", is_folded ? " shape=box3d" : "",
                       is_suspect(group) ? suspect_style : "");
  }

  std::string print_slots(std::size_t group) const {
    std::map<std::size_t, Numbers> slots_by_target;
    std::size_t omitted = 0;
    for (const Node* const holder : members_of(group)) {
      for (std::size_t slot = 0; slot != holder->edges.size(); ++slot) {
        const Node* const target = holder->edges[slot].node;
        if (target == nullptr) continue;
        if (drawn_.contains(group_of(target))) {
          slots_by_target[group_of(target)].insert(slot);
        } else {
          ++omitted;
        }
      }
    }

    std::string text;
    const Node& holder = example_of(group);
    for (const auto& [target, slots] : slots_by_target) {
      text += fmt::format(R"(object{} -> object{} [label="{}"{}{}]; )", group, target,
                          name_of_slots(holder, slots),
                          is_weak(holder.form.kind) ? " style=dashed" : "",
                          is_suspect(group) && is_suspect(target) ? suspect_style : "");
    }
    if (omitted == 0) return text;
    return text + fmt::format(R"(rest{0} [shape=plaintext label="{1} more"]; )"
                              R"(object{0} -> rest{0} [style=dotted]; )",
                              group, omitted);
  }

  const Graph& graph_;
  std::set<const Node*> suspects_;
  Folding folding_;
  std::set<std::size_t> drawn_;  // the groups that get a box
};

}  // namespace

std::string draw_heap_graph(const Graph& graph, std::string_view caption,
                            std::span<const std::string> evidence) {
  return Drawing(graph, evidence).print(caption);
}

}  // namespace midden::repro
