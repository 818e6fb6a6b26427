#include "instruments/header_checker.h"

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <memory>
#include <new>
#include <span>

#include "instruments/freed_object_log.h"
#include "instruments/type_pointers.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {
namespace {

Address place_of(const ObjectRecord& record) { return record.object.address(); }

// Drops the records that lie below `object` from `rest`. Returns the object's record, or null.
const ObjectRecord* advance_to(Ref object, std::span<const ObjectRecord>& rest) {
  while (!rest.empty() && place_of(rest.front()) < object.address()) rest = rest.subspan(1);
  return !rest.empty() && rest.front().object == object ? &rest.front() : nullptr;
}

// Prints "Node (24 bytes) at 0x7f3a00041018", or as much of that as is known.
void print_object(const ObjectRecord& record) {
  std::fputs(record.type != nullptr ? type_name_of(*record.type) : "an object", stderr);
  if (record.bytes != 0) std::fprintf(stderr, " (%zu bytes)", record.bytes);
  std::fprintf(stderr, " at %p", record.object.pointer());
}

void print_damaged_header(const ObjectRecord& victim, const std::optional<ObjectRecord>& overrun) {
  std::fputs("  in ", stderr);
  print_object(overrun.value_or(victim));
  if (overrun) {
    const std::size_t gap_bytes = victim.object.start() - overrun->end();
    std::fprintf(stderr, "\n  %zu bytes past its end is the header of ", gap_bytes);
    print_object(victim);
  }
  std::fprintf(stderr, "\n  that header holds %#" PRIx64, victim.object.header().bits());
  if (victim.type != nullptr) {
    std::fprintf(stderr, ", and should hold %p\n", static_cast<const void*>(victim.type));
    return;
  }
  std::fputs(", which is no type's address\n", stderr);
  if (overrun && overrun->type->has_elements()) {
    std::fprintf(stderr, "  or else the first object's length, now %zu, was overwritten\n",
                 overrun->length);
  }
}

void print_damaged_length(const ObjectRecord& victim) {
  std::fputs("  in ", stderr);
  print_object(victim);
  std::fprintf(stderr, ", offset 0\n  its length is %" PRIu64, victim.object.words()[0]);
  if (victim.bytes != 0) {
    std::fprintf(stderr, ", and should be %zu\n", victim.length);
  } else {
    std::fputs(", which is more than it has room for\n", stderr);
  }
}

}  // namespace

const char* Damage::headline() const {
  switch (part) {
    case Part::header: return overrun ? "an object was overrun" : "a damaged header";
    case Part::length: return "a damaged length";
    case Part::type: break;
  }
  return "a type was changed or destroyed before its objects";
}

void Damage::print() const {
  if (part == Part::header) return print_damaged_header(victim, overrun);
  if (part == Part::length) return print_damaged_length(victim);
  // The type's name is not printed, because it may have been freed with the type.
  std::fprintf(stderr, "  in an object (%zu bytes) at %p\n  its type, at %p, gives another size\n",
               victim.bytes, victim.object.pointer(), static_cast<const void*>(victim.type));
}

void HeaderChecker::record_newborn(Ref object) {
  auto* const newborn = new (std::nothrow) Newborn{ObjectRecord::of(object), newest_.load()};
  while (newborn != nullptr && !newest_.compare_exchange_weak(newborn->older, newborn)) continue;
}

void HeaderChecker::take_newborns() {
  for (Newborn* next = newest_.exchange(nullptr); next != nullptr;) {
    const std::unique_ptr<Newborn> newborn(std::exchange(next, next->older));
    try_append(newborns_, newborn->record);
  }
}

void HeaderChecker::record_survivors() {
  newborns_.clear();
  survivors_.clear();
  spaces_.for_each_object([this](Ref object, std::size_t /*bytes*/) {
    try_append(survivors_, ObjectRecord::of(object));
  });
}

std::optional<Damage> HeaderChecker::find_damage() {
  take_newborns();
  std::ranges::sort(newborns_, {}, place_of);
  accepted_headers_ = {};

  std::optional<Damage> damage;
  std::optional<ObjectRecord> previous;
  std::span<const ObjectRecord> survivors = survivors_;
  std::span<const ObjectRecord> newborns = newborns_;
  const auto check_run = [&](Range run) {
    for (Address at = run.begin; at < run.end && !damage;) {
      const Ref object = Ref::starting_at(at);
      const ObjectRecord* record = advance_to(object, survivors);
      if (record == nullptr) record = advance_to(object, newborns);
      damage = record != nullptr ? check_recorded(*record) : check_unrecorded(object, run.end);
      if (damage) return;
      previous = ObjectRecord::of(object);
      at = previous->end();
    }
  };
  spaces_.pool.for_each_span([&](BlockId id) { spaces_.for_each_run_in(id, check_run); });

  if (damage && damage->part == Damage::Part::header && previous &&
      damage->victim.object.start() - previous->end() < spaces_.table.block_bytes()) {
    damage->overrun = previous;
  }
  return damage;
}

std::optional<Damage> HeaderChecker::check_recorded(const ObjectRecord& record) {
  const Type& type = *record.type;
  if (record.object.header().bits() != address_of(&type)) return {{Damage::Part::header, record}};
  if (object_bytes(type, record.length) != record.bytes) return {{Damage::Part::type, record}};
  if (record.object.length_as(type) != record.length) return {{Damage::Part::length, record}};
  return std::nullopt;
}

std::optional<Damage> HeaderChecker::check_unrecorded(Ref object, Address run_end) {
  const Damage damaged_header{Damage::Part::header, {object}};
  const Word header = object.header().bits();
  Word& accepted = accepted_headers_[header % accepted_headers_.size()];
  if (header == 0 || (header != accepted && !may_point_at_type(header))) return damaged_header;
  accepted = header;

  const Type& type = object.type();
  const std::size_t room_bytes = run_end - object.start();
  if (object_bytes(type, 0) > room_bytes) return damaged_header;
  // Compare by division, because multiplying a damaged length could overflow.
  const std::size_t element_room_bytes = room_bytes - header_bytes - type.fixed_bytes;
  if (type.has_elements() && object.length() > element_room_bytes / type.element_bytes) {
    return {{Damage::Part::length, {object, &type}}};
  }
  return std::nullopt;
}

std::optional<Damage> HeaderChecker::find_swallowing(Ref outer, Ref inner) const {
  const bool is_recorded = std::ranges::binary_search(survivors_, outer.address(), {}, place_of) ||
                           std::ranges::binary_search(newborns_, outer.address(), {}, place_of);
  if (is_recorded || !outer.type().has_elements() || inner.start() <= outer.address() ||
      !may_point_at_type(inner.header().bits())) {
    return std::nullopt;
  }
  return {{Damage::Part::length, {outer, &outer.type()}}};
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
