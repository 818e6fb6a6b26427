#include "repro/runner/live_census.h"

#include <unistd.h>

#include <cstdlib>
#include <memory>
#include <vector>

#include "midden/testing.h"

namespace midden::repro {
namespace {

using internal::bits_per_word;

// A generous size for an ID's or a finalizer's entry, in any table that has fast lookup.
constexpr std::uint64_t entry_bytes = 128;
// After this many passes, the values of all unresolved ephemerons count as live. That errs high.
constexpr int max_ephemeron_passes = 4;

// A mark bitmap, with one bit for each word of the heap. It comes from calloc, so the pages that
// are never touched take no memory.
class Marks {
 public:
  explicit Marks(const internal::HeapGeometry& geometry)
      : geometry_(geometry),
        words_(static_cast<Word*>(std::calloc(
                   geometry.reserved_bytes / internal::bytes_per_word_of_bits + 1, sizeof(Word))),
               std::free) {
    if (words_ == nullptr) throw std::bad_alloc();
  }

  bool has(const void* object) const { return (word_of(object) & bit_of(object)) != 0; }
  void add(const void* object) { word_of(object) |= bit_of(object); }

 private:
  std::size_t index_of(const void* object) const {
    MIDDEN_CHECK(geometry_.contains(address_of(object)),
                 "a reference that the program holds leads to one of its objects");
    return geometry_.word_index_of(address_of(object));
  }
  Word& word_of(const void* object) const { return words_[index_of(object) / bits_per_word]; }
  Word bit_of(const void* object) const { return Word{1} << index_of(object) % bits_per_word; }

  const internal::HeapGeometry& geometry_;
  std::unique_ptr<Word[], void (*)(void*)> words_;
};

class Census {
 public:
  Census(Mutator& leader, const WordCodec& codec)
      : leader_(leader),
        codec_(codec),
        marks_(state_of(leader).geometry),
        held_pages_(state_of(leader).geometry),
        has_ids_(leader.heap().probes()[Probe::id_assigned] != 0) {}

  void reach(Word word) {
    push(pointer_in(word));
    while (!unscanned_.empty()) {
      // A holder is popped before its slot 0 is followed, so a long list does not grow the stack.
      const Object holder = unscanned_.back().holder;
      const std::size_t slot = --unscanned_.back().slots;
      if (slot == 0) unscanned_.pop_back();
      push(pointer_in(holder.load(slot)));
    }
  }

  // Call this before reach(), so that the object's own bytes are not counted as well.
  void pin(Word word) {
    if (void* const pointer = pointer_in(word)) push(pointer, Mobility::non_moving);
  }

  void follow_ephemerons() {
    for (int pass = 0; !ephemerons_.empty(); ++pass) {
      const std::uint64_t before = bytes_;
      for (void* const pointer : std::exchange(ephemerons_, {})) {
        const Object ephemeron(pointer);
        const void* const key = pointer_in(ephemeron.load(key_slot));
        if (key == nullptr || marks_.has(key) || pass >= max_ephemeron_passes) {
          reach(ephemeron.load(value_slot));
        } else {
          ephemerons_.push_back(pointer);
        }
      }
      if (bytes_ == before) return;
    }
  }

  bool has(const void* object) const { return marks_.has(object); }
  std::uint64_t bytes() const { return bytes_; }

 private:
  struct Unscanned {
    Object holder;
    std::size_t slots;
  };

  void* pointer_in(Word word) const { return heap_pointer_in(word, codec_); }

  // Returns the size of the object's pages that have not been counted yet.
  std::uint64_t hold_pages(const void* object, std::size_t bytes) {
    const Address start = address_of(object) - header_bytes;
    std::uint64_t held_bytes = 0;
    for (Address at = start - start % page_bytes_; at < start + bytes; at += page_bytes_) {
      const auto* const page = reinterpret_cast<const void*>(at);
      if (!held_pages_.has(page)) held_bytes += page_bytes_;
      held_pages_.add(page);
    }
    return held_bytes;
  }

  void push(void* pointer, Mobility mobility = Mobility::movable) {
    if (pointer == nullptr || marks_.has(pointer)) return;
    marks_.add(pointer);
    const Object object(pointer);
    const ObjectForm form = object.form();
    // No collector can move such an object or return part of a page, so its whole pages count.
    const bool stays = mobility == Mobility::non_moving || is_non_moving(form.kind);
    bytes_ += stays ? hold_pages(pointer, heap_bytes_of(form)) : heap_bytes_of(form);
    bytes_ += object.owed_external_bytes();
    if (has_ids_ && peek_id(leader_, pointer) != ObjectId::none) bytes_ += entry_bytes;
    if (form.kind == Kind::ephemeron) ephemerons_.push_back(pointer);
    if (!is_weak(form.kind) && form.slot_count() != 0)
      unscanned_.push_back({object, form.slot_count()});
  }

  Mutator& leader_;
  const WordCodec& codec_;
  const std::size_t page_bytes_ = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  Marks marks_;
  Marks held_pages_;  // marks the first word of each page that an immovable object touches
  const bool has_ids_;
  std::vector<Unscanned> unscanned_;
  std::vector<void*> ephemerons_;
  std::uint64_t bytes_ = 0;
};

}  // namespace

std::uint64_t count_live_bytes(Mutator& leader, const WordCodec& codec,
                               std::span<const RootSnapshot> roots, const DestructorLog& log,
                               Queue queue) {
  const Heap& heap = leader.heap();
  Census census(leader, codec);
  for (const RootSnapshot& root : roots) {
    if (root.is_pin()) census.pin(root.word);
  }
  for (const RootSnapshot& root : roots) census.reach(root.word);
  if (queue == Queue::held) {
    testing::for_each_queued_finalizer(heap, [&](void* object, void* /*data*/) {
      census.reach(codec.reference_to(address_of(object)));
    });
  }
  census.follow_ephemerons();

  std::uint64_t owned_bytes = log.owed_bytes.load(std::memory_order_relaxed);
  std::uint64_t finalizer_bytes = 0;
  const auto count_finalizer = [&](void* object, void* data) {
    const std::size_t owed_bytes = std::bit_cast<FinalizerData>(data).owed_bytes;
    owned_bytes += owed_bytes;
    if (census.has(object)) finalizer_bytes += entry_bytes + owed_bytes;
  };
  testing::for_each_registered_finalizer(heap, count_finalizer);
  testing::for_each_queued_finalizer(heap, count_finalizer);
  const std::uint64_t external_bytes = leader.heap_stats().external_bytes;
  return census.bytes() + finalizer_bytes + external_bytes - std::min(external_bytes, owned_bytes);
}

}  // namespace midden::repro
