#include "lox/interner.h"

#include <algorithm>
#include <bit>
#include <functional>

namespace lox {
namespace {

constexpr std::size_t min_buckets = 64;

}  // namespace

String* Interner::intern(std::string_view text) {
  const std::size_t hash = std::hash<std::string_view>()(text);
  if (String* const known = find(text, hash)) return known;

  make_room();
  const Rooted<String*> string(mutator_, or_throw(mutator_.make<String>(text.size())));
  string->hash = hash;
  std::ranges::copy(text, midden::elements_of(*string.get()).begin());
  // Allocate in a separate statement, so that the buckets are read after they may have moved.
  WeakString* const weak = or_throw(WeakString::make(mutator_, string));
  insert(*buckets_.get(), weak);
  return string.get();
}

String* Interner::find(std::string_view text, std::size_t hash) const {
  const Buckets* const buckets = buckets_.get();
  if (buckets == nullptr) return nullptr;
  for (std::size_t index = hash;; ++index) {
    const WeakString* const weak = (*buckets)[index & (buckets->size() - 1)].get();
    if (weak == nullptr) return nullptr;
    String* const string = weak->get();
    if (string != nullptr && string->hash == hash && string->text() == text) return string;
  }
}

// Rebuilds the table when it is half full. The new size depends on the live strings, so the table
// can shrink as well as grow.
void Interner::make_room() {
  if (buckets_.get() == nullptr)
    return buckets_.set(mutator_, or_throw(mutator_.make<Buckets>(min_buckets)));
  if (2 * (used_ + 1) <= buckets_->size()) return;

  const auto is_live = [](const Member<WeakString*>& bucket) {
    return bucket.get() != nullptr && bucket->get() != nullptr;
  };
  const auto live = static_cast<std::size_t>(std::ranges::count_if(*buckets_.get(), is_live));
  Buckets* const rebuilt =
      or_throw(mutator_.make<Buckets>(std::max(min_buckets, std::bit_ceil(3 * live))));
  used_ = 0;
  for (const Member<WeakString*>& bucket : *buckets_.get()) {
    if (is_live(bucket)) insert(*rebuilt, bucket.get());
  }
  buckets_.set(mutator_, rebuilt);
}

void Interner::insert(Buckets& buckets, WeakString* weak) {
  std::size_t index = weak->get()->hash;
  while (buckets[index & (buckets.size() - 1)].get() != nullptr) ++index;
  buckets[index & (buckets.size() - 1)].store(mutator_, weak);
  ++used_;
}

}  // namespace lox
