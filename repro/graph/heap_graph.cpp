#include "repro/graph/heap_graph.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <vector>

#include "repro/oracle/safety/graph.h"
#include "repro/scenario/text.h"

namespace midden::repro {
namespace {

constexpr std::size_t max_drawn_objects = 32;
constexpr std::size_t max_drawn_slots = 6;  // of one object, besides those that lead to a suspect

constexpr std::string_view suspect_style = R"( color="#c62828" penwidth=2.5)";

std::string name_of_root(const RootSighting& root) {
  if (root.role != RootSighting::Role::named) {
    return fmt::format(R"(a step's own root\nthread {})", root.thread);
  }
  const std::string name = print_root(root.name);
  return root.name.kind == RootKind::global ? name
                                            : fmt::format(R"({}\nthread {})", name, root.thread);
}

std::string name_of_slot(const Node& holder, std::size_t slot) {
  if (holder.form.kind == Kind::weak) return "weak";
  if (holder.form.kind == Kind::ephemeron) return slot == key_slot ? "key" : "value";
  return fmt::format("slot {}", slot);
}

// Every label is made of the shadow heap's own words, so none needs escaping.
class Drawing {
 public:
  Drawing(const Graph& graph, std::span<const std::string> evidence) : graph_(graph) {
    for (const Node* const node : graph.nodes) {
      const auto names_it = [name = describe(*node)](const std::string& line) {
        return line.find(name) != std::string::npos;
      };
      if (std::ranges::any_of(evidence, names_it)) choose(node);
    }
    suspects_ = drawn_.size();
    for (const RootValue& root : graph.roots) choose(root.value.node);
    choose_descendants();
    for (const Node* const node : graph.nodes) choose(node);
  }

  std::string print(std::string_view caption) const {
    std::string text = fmt::format(
        R"(digraph heap {{ rankdir=LR; labelloc=t; fontname="sans-serif"; label="{}{}"; )"
        R"(node [fontname="sans-serif" fontsize=11 shape=box]; )"
        R"(edge [fontname="sans-serif" fontsize=10]; )",
        caption, omissions());
    for (std::size_t index = 0; index != graph_.roots.size(); ++index) text += print_root(index);
    for (const Node* const node : drawn_) text += print_object(*node) + print_slots(*node);
    return text + '}';
  }

 private:
  void choose(const Node* node) {
    if (node == nullptr || drawn_.size() == max_drawn_objects) return;
    if (numbers_.emplace(node, drawn_.size()).second) drawn_.push_back(node);
  }

  // Breadth first. The list grows on the way.
  void choose_descendants() {
    std::size_t next = 0;
    while (next != drawn_.size()) {
      std::size_t followed = 0;
      for (const Value& edge : drawn_[next++]->edges) {
        if (edge.node != nullptr && followed++ < max_drawn_slots) choose(edge.node);
      }
    }
  }

  bool is_drawn(const Node* node) const { return numbers_.contains(node); }
  bool is_suspect(const Node* node) const {
    return is_drawn(node) && numbers_.at(node) < suspects_;
  }

  std::string omissions() const {
    if (graph_.nodes.empty()) return ": it holds no object";
    if (drawn_.size() == graph_.nodes.size()) return "";
    return fmt::format(": {} of its {} objects", drawn_.size(), graph_.nodes.size());
  }

  std::string print_root(std::size_t index) const {
    const RootValue& root = graph_.roots[index];
    if (!is_drawn(root.value.node)) return "";
    return fmt::format(R"(root{0} [shape=plaintext label="{1}"]; root{0} -> object{2}; )", index,
                       name_of_root(root.sighting), numbers_.at(root.value.node));
  }

  std::string print_object(const Node& node) const {
    const bool dead = node.fate == Fate::dead;
    return fmt::format(R"(object{} [label="{}{}{}" style="filled,rounded{}" fillcolor="{}"{}]; )",
                       numbers_.at(&node), describe(node), node.pinned ? R"(\npinned)" : "",
                       dead ? R"(\nunreachable)" : "", dead ? ",dashed" : "",
                       node.space.ends_with("young") ? "#e3f4e1" : "#dde7f7",
                       is_suspect(&node) ? suspect_style : "");
  }

  std::string print_slots(const Node& holder) const {
    std::string text;
    std::size_t plain = 0;
    std::size_t suspect = 0;
    std::size_t omitted = 0;
    for (std::size_t slot = 0; slot != holder.edges.size(); ++slot) {
      const Node* const target = holder.edges[slot].node;
      if (target == nullptr) continue;
      const bool marked = is_suspect(&holder) && is_suspect(target);
      if (!is_drawn(target) || ++(marked ? suspect : plain) > max_drawn_slots) {
        ++omitted;
        continue;
      }
      text += fmt::format(R"(object{} -> object{} [label="{}"{}{}]; )", numbers_.at(&holder),
                          numbers_.at(target), name_of_slot(holder, slot),
                          is_weak(holder.form.kind) ? " style=dashed" : "",
                          marked ? suspect_style : "");
    }
    if (omitted == 0) return text;
    return text + fmt::format(R"(rest{0} [shape=plaintext label="{1} more"]; )"
                              R"(object{0} -> rest{0} [style=dotted]; )",
                              numbers_.at(&holder), omitted);
  }

  const Graph& graph_;
  std::vector<const Node*> drawn_;  // the suspects come first
  std::size_t suspects_ = 0;
  std::map<const Node*, std::size_t> numbers_;  // each one's place in drawn_
};

}  // namespace

std::string draw_heap_graph(const Graph& graph, std::string_view caption,
                            std::span<const std::string> evidence) {
  return Drawing(graph, evidence).print(caption);
}

}  // namespace midden::repro
