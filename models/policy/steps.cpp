#include "models/policy/steps.h"

#include "midden/config.h"
#include "models/policy/facts.h"

namespace midden::models {
namespace {

// A transition in the making.
struct Move {
  std::string name;
  PolicyState after;
  std::vector<Symbol> arguments{};
  z3::expr guard = z3_context().bool_val(true);

  void require(const z3::expr& condition) { guard = guard && condition; }

  Number any_size(const std::string& what) {
    const Number size = Number::unknown("argument." + what);
    arguments.push_back({what, size.value()});
    require(within(size, 0, size_limit_bytes - 1));
    return size;
  }
};

PolicyState with_exactness(PolicyState state) {
  for_each_account(state, [&](const std::string& /*name*/, const Number& account) {
    state.exact = state.exact && account.exact();
  });
  return state;
}

std::vector<z3::expr> values_of(PolicyState state) {
  std::vector<z3::expr> values{state.exact};
  for_each_number(state, [&](const std::string& /*name*/, const Number& number) {
    values.push_back(number.value());
  });
  return values;
}

class PolicySystem {
 public:
  explicit PolicySystem(Misuse misuse) : misuse_(misuse) {
    variables_.push_back({"exact", before_.exact});
    for_each_number(before_, [this](const std::string& name, const Number& number) {
      variables_.push_back({name, number.value()});
    });
  }

  System build() const {
    const PolicyState first = with_exactness(first_state());
    System system{.parameters = parameters(),
                  .premises = is_valid(),
                  .variables = variables_,
                  .initial = values_of(first),
                  .facts_initially = policy_facts(config_, first),
                  .facts = policy_facts(config_, before_),
                  .transitions = {}};
    for (const Move& move : moves()) {
      const PolicyState after = with_exactness(move.after);
      system.transitions.push_back({move.name, move.arguments, move.guard && fits(after),
                                    values_of(after), policy_facts(config_, after)});
    }
    return system;
  }

 private:
  // A minor is unpaced if the program or zeal asks for it.
  enum class Timing : std::uint8_t { paced, unpaced };

  std::vector<Move> moves() const {
    std::vector<Move> all{allocate_young(), allocate_old(), add_external(), remove_external()};
    for (const Timing timing : {Timing::paced, Timing::unpaced}) {
      all.insert(all.end(), {copying_minor(timing), traced_minor(timing), untraced_minor(timing)});
    }
    for (Move& move : all) move.require(equal(before_.owes_major, 0));
    all.push_back(major());
    return all;
  }

  std::vector<Symbol> parameters() const {
    const auto& [block, min_nursery, max_nursery, min_growth, growth_percent] = config_.pacing;
    const auto& [in_place_percent, untraced_budget, dead_budget] = config_.promotion;
    std::vector<Symbol> symbols;
    for (const Number& number : {block, config_.capacity, config_.initial_nursery, min_nursery,
                                 max_nursery, min_growth, growth_percent, in_place_percent,
                                 untraced_budget, dead_budget, config_.largest_request}) {
      symbols.push_back({number.value().decl().name().str(), number.value()});
    }
    return symbols;
  }

  // All that a heap accepts, and a little more.
  z3::expr is_valid() const {
    const policy::PacingRules<Number>& pacing = config_.pacing;
    const policy::PromotionRules<Number>& promotion = config_.promotion;
    const Number most = Config::max_heap_bytes;
    const Number most_percent =
        misuse_ == Misuse::percent_unvalidated ? UINT32_MAX : max_old_growth_percent;
    return within(pacing.block, 1, most) && within(config_.capacity, pacing.block, most) &&
           within(config_.initial_nursery, pacing.block, most) &&
           within(pacing.max_nursery, pacing.block, most) &&
           within(pacing.min_nursery, pacing.block, pacing.max_nursery) &&
           within(pacing.min_old_growth, 0, UINT64_MAX) &&
           within(pacing.old_growth_percent, 0, most_percent) &&
           within(promotion.in_place_percent, 0, max_in_place_percent) &&
           within(promotion.untraced_budget, 0, most) && within(promotion.dead_budget, 0, most) &&
           within(config_.largest_request, 0, size_limit_bytes - 1);
  }

  static z3::expr fits(const PolicyState& state) {
    return below(state.young + state.old + state.padding, size_limit_bytes) &&
           at_most(state.external, size_limit_bytes);
  }

  // The bounds that the claims state, which hold until the next major. They are what the settings
  // promise, and leave the policy room between them.
  void promise_growth(PolicyState& state, const Number& room) const {
    const policy::PacingRules<Number>& rules = config_.pacing;
    state.major_external = state.external;
    state.allowed_growth = max(rules.block, rules.min_old_growth + share_of_live(state));
    state.needed_growth = min(least_budget(state), max(rules.block, room / 2 / 8));
  }

  Number share_of_live(const PolicyState& state) const {
    return (state.live + state.pace.live_external) * config_.pacing.old_growth_percent / 100;
  }
  Number least_budget(const PolicyState& state) const {
    return max(config_.pacing.block, max(config_.pacing.min_old_growth, share_of_live(state)) / 8);
  }

  PolicyState first_state() const {
    PolicyState state{
        .pace = policy::first_pace(config_.pacing, config_.initial_nursery, config_.capacity),
        .debt = {}};
    promise_growth(state, config_.capacity);
    return state;
  }

  // Between cycles.

  Number request(Move& move) const {
    const Number bytes = move.any_size("bytes");
    const z3::expr overruns = policy::cycle_is_due(before_.pace).value;
    move.after.request = either(overruns, before_.request, 0) + bytes;
    move.require(at_most(move.after.request, config_.largest_request));
    move.after.spent = before_.spent + bytes;
    return bytes;
  }

  Move allocate_young() const {
    Move move{"allocate_young", before_};
    const Number bytes = request(move);
    move.after.pace = policy::after_young_allocation(before_.pace, bytes);
    move.after.young = before_.young + bytes;
    move.after.ever_allocated = before_.ever_allocated + bytes;
    return move;
  }

  Move allocate_old() const {
    Move move{"allocate_old", before_};
    const Number bytes = request(move);
    move.after.pace = policy::after_old_allocation(before_.pace, bytes);
    move.after.old = before_.old + bytes;
    move.after.ever_allocated = before_.ever_allocated + bytes;
    return move;
  }

  Move add_external() const {
    Move move{"add_external", before_};
    const Number bytes = request(move);
    move.after.pace = policy::after_external_allocation(before_.pace, bytes);
    move.after.external = before_.external + bytes;
    move.after.external_growth = before_.external_growth + bytes;
    return move;
  }

  Move remove_external() const {
    Move move{"remove_external", before_};
    const Number bytes = move.any_size("bytes");
    move.require(at_most(bytes, before_.external));
    move.after.external = before_.external - bytes;
    return move;
  }

  // Cycles.

  policy::Aftermath<Number> any_aftermath(Move& move, const Number& old) const {
    const policy::Aftermath<Number> left{.allocated = move.any_size("allocated"),
                                         .small_survivors = move.any_size("small_survivors"),
                                         .untraced = move.any_size("untraced_survivors"),
                                         .revived = move.any_size("revived"),
                                         .old_growth = move.any_size("old_growth"),
                                         .early_growth = move.any_size("early_growth"),
                                         .old = old,
                                         .used = move.any_size("used"),
                                         .external = before_.external,
                                         .room = move.any_size("room")};
    move.require(at_most(left.allocated, before_.pace.allocated));
    return left;
  }

  // Any part of the young generation survives, and any part of that turns old.
  struct Minor {
    Move move;
    Number survived;
    Number promoted;
    Number charged;  // what was promoted, with the padding of its blocks
  };

  Minor any_minor(const std::string& name, Timing timing) const {
    Move move{timing == Timing::paced ? name : "unpaced_" + name, before_};
    if (timing == Timing::paced) move.require(pacer_wants_minor());
    const Number survived = move.any_size("survived");
    const Number promoted = move.any_size("promoted");
    const policy::Aftermath<Number> left = any_aftermath(move, before_.old + promoted);
    const Number charged = left.old_growth + left.early_growth;
    move.require(within(survived, promoted, before_.young) && at_most(promoted, charged) &&
                 at_most(left.small_survivors, survived));

    PolicyState& after = move.after;
    after.pace = policy::after_minor(config_.pacing, before_.pace, left);
    after.young = survived - promoted;
    after.old = left.old;
    after.ever_reclaimed = before_.ever_reclaimed + before_.young - survived;
    after.spent = after.request = 0;
    after.needed_growth = min(before_.needed_growth, least_budget(after));
    after.turnover = before_.turnover + before_.spent;
    if (timing == Timing::unpaced && misuse_ != Misuse::requested_minor_skips_major)
      after.owes_major = either(before_.major_is_due(config_.pacing), Number{1}, 0);
    after.padding = before_.padding + charged - promoted;
    after.largest_promotion = max(before_.largest_promotion, charged);

    if (misuse_ == Misuse::early_growth_dropped) after.pace.early_growth = 0;
    if (misuse_ == Misuse::survival_by_division)
      after.exact = after.exact && (survived * 100 / before_.young).exact();
    return {move, survived, promoted, charged};
  }

  z3::expr pacer_wants_minor() const {
    z3::expr due = policy::cycle_is_due(before_.pace).value;
    if (misuse_ == Misuse::minor_when_major_is_due) return due;
    return due && !before_.major_is_due(config_.pacing);
  }

  Move copying_minor(Timing timing) const { return any_minor("copying_minor", timing).move; }

  Move traced_minor(Timing timing) const {
    auto [move, survived, promoted, charged] = any_minor("traced_minor", timing);
    // What the survey left unmarked of the small objects. Some of it may yet be revived.
    const Number dead = move.any_size("dead");
    move.require(equal(promoted, survived) && at_most(dead, before_.young) &&
                 policy::affords_dead(config_.promotion, before_.debt, dead).value);
    if (misuse_ != Misuse::dead_bytes_uncharged)
      move.after.debt = policy::after_traced(before_.debt, dead);
    move.after.promoted_dead = before_.promoted_dead + dead;
    return move;
  }

  Move untraced_minor(Timing timing) const {
    auto [move, survived, promoted, charged] = any_minor("untraced_minor", timing);
    const Number asked = misuse_ == Misuse::budget_checked_without_the_cycle ? Number{} : charged;
    z3::expr affordable = policy::affords_untraced(config_.promotion, before_.debt, asked).value;
    if (misuse_ == Misuse::first_cycle_unchecked)
      affordable = affordable || equal(before_.ever_allocated, before_.spent);
    move.require(equal(promoted, before_.young) && affordable);
    move.after.debt = policy::after_untraced(before_.debt, charged);
    move.after.promoted_untraced = before_.promoted_untraced + charged;
    return move;
  }

  // At any time, as one may be asked for.
  Move major() const {
    Move move{"major", before_};
    const policy::Aftermath<Number> left = any_aftermath(move, move.any_size("survived"));
    const Number input = before_.young + before_.old;
    move.require(at_most(left.old, input) && at_most(left.revived, left.old) &&
                 at_most(left.small_survivors, before_.young));

    move.after = {.pace = policy::after_major(config_.pacing, before_.pace, left),
                  .debt = {},
                  .exact = before_.exact,
                  .old = left.old,
                  .external = before_.external,
                  .ever_allocated = before_.ever_allocated,
                  .ever_reclaimed = before_.ever_reclaimed + input - left.old,
                  .live = left.old - left.revived,
                  .revived = left.revived};
    promise_growth(move.after, left.room);
    if (misuse_ == Misuse::turnover_kept_over_major)
      move.after.pace.turnover = before_.pace.turnover;
    if (misuse_ == Misuse::growth_kept_over_major)
      move.after.pace.old_growth = before_.pace.old_growth;
    return move;
  }

  Misuse misuse_;
  Configuration config_;
  PolicyState before_ = unknown_state();
  std::vector<Symbol> variables_;
};

}  // namespace

System policy_system(Misuse misuse) { return PolicySystem(misuse).build(); }

}  // namespace midden::models
