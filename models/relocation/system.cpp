#include "models/relocation/system.h"

#include <array>
#include <utility>

#include "models/relocation/facts.h"
#include "models/relocation/protocol.h"

namespace midden::models {
namespace {

template <Universe universe>
class RelocationSystem {
  using Logic = SymbolicLogic<universe>;
  using Rules = Protocol<Logic>;
  using State = RelocationState<Logic>;

 public:
  explicit RelocationSystem(std::set<Rule> waived) : waived_(std::move(waived)) {
    State::for_each_member(before_,
                           [&](const char* name, auto& member) { make_unknown(name, member); });
  }

  System build() const {
    return {.parameters = {},
            .premises = z3_context().bool_val(true),
            .variables = variables_,
            .initial = terms_of({}),
            .facts_initially = facts_of({}),
            .facts = facts_of(before_),
            .transitions = transitions()};
  }

 private:
  std::vector<Transition> transitions() const {
    const std::array all{
        take(&Rules::allocate, {"at", "object"}),
        take(&Rules::store, {"slot", "holder", "weak", "value"}),
        take(&Rules::release_root, {"slot"}),
        take(&Rules::pin, {"at"}),
        take(&Rules::unpin, {"at"}),
        take(&Rules::assign_id, {"at", "id"}),
        take(&Rules::begin_trace),
        take(&Rules::condemn, {"at"}),
        take(&Rules::mark, {"at"}),
        take(&Rules::start_tracing),
        take(&Rules::claim, {"helper", "from"}),
        take(&Rules::lose_race, {"helper", "from"}),
        take(&Rules::copy, {"helper", "from", "to"}),
        take(&Rules::forward, {"helper", "from", "to"}),
        take(&Rules::keep, {"helper", "from"}),
        take(&Rules::release, {"helper", "from"}),
        take(&Rules::revive, {"slot", "at"}),
        take(&Rules::rewrite, {"slot", "value"}),
        take(&Rules::clear_weak, {"slot"}),
        take(&Rules::close_trace),
        take(&Rules::follow_id, {"id", "to"}),
        take(&Rules::drop_id, {"id"}),
        take(&Rules::sweep),
        take(&Rules::begin_compaction),
        take(&Rules::reserve, {"block"}),
        take(&Rules::abort),
        take(&Rules::resume),
        take(&Rules::evacuate, {"from", "to"}),
        take(&Rules::start_rewriting),
        take(&Rules::commit),
    };
    static_assert(all.size() == step_count, "a step that traces may take must be in the proof");
    return {all.begin(), all.end()};
  }

  // With any arguments.
  template <class... Argument>
  Transition take(void (Rules::*step)(const Argument&...),
                  const std::array<const char*, sizeof...(Argument)>& names = {}) const {
    return take(step, names, std::index_sequence_for<Argument...>{});
  }

  template <class... Argument, std::size_t... index>
  Transition take(void (Rules::*step)(const Argument&...),
                  const std::array<const char*, sizeof...(Argument)>& names,
                  std::index_sequence<index...> /*indexes*/) const {
    Rules rules(Logic(waived_), before_);
    (rules.*step)(argument<Argument>(names[index])...);
    return {std::string(name_of(rules.logic().step())),
            {argument<Argument>(names[index]).as_symbol(names[index])...},
            rules.logic().guard(),
            terms_of(rules.state()),
            facts_of(rules.state())};
  }

  template <class Argument>
  static Argument argument(const std::string& name) {
    return Argument::unknown("argument." + name);
  }

  template <class T>
  void make_unknown(const char* name, Term<universe, T>& value) {
    value = Term<universe, T>::unknown(name);
    if (universe == Universe::small) variables_.push_back(value.as_symbol(name));
  }

  template <class K, class V>
  void make_unknown(const char* name, TermMap<universe, K, V>& map) {
    for (Symbol& symbol : map.make_unknown(name)) variables_.push_back(std::move(symbol));
  }

  static std::vector<z3::expr> terms_of(const State& state) {
    std::vector<z3::expr> terms;
    if constexpr (universe == Universe::small) {
      State::for_each_member(
          state, [&](const char* /*name*/, const auto& member) { member.append_terms_to(terms); });
    }
    return terms;
  }

  // A search has no use for lemmas.
  static Facts facts_of(const State& state) {
    const RelocationFacts<universe> facts(state);
    Facts all = facts.claims();
    if constexpr (universe == Universe::unbounded) all.merge(facts.lemmas());
    return all;
  }

  std::set<Rule> waived_;
  State before_;
  std::vector<Symbol> variables_;
};

}  // namespace

System unbounded_relocation_system() { return RelocationSystem<Universe::unbounded>({}).build(); }

System small_relocation_system(const std::set<Rule>& waived) {
  return RelocationSystem<Universe::small>(waived).build();
}

FactNames relocation_lemmas() {
  const RelocationState<SymbolicLogic<Universe::unbounded>> state;
  FactNames names;
  for (const auto& [name, fact] : RelocationFacts<Universe::unbounded>(state).lemmas())
    names.push_back(name);
  return names;
}

}  // namespace midden::models
