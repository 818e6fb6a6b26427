#include "repro/runner/live_census.h"

#include <sys/mman.h>
#include <unistd.h>

#include <new>
#include <vector>

#include "midden/testing.h"

namespace midden::repro {
namespace {

using internal::bits_per_word;

// After this many passes, the values of all unresolved ephemerons count as live. That errs high.
constexpr int max_ephemeron_passes = 4;

// A mark bitmap, with one bit for each word of the heap. It has a mapping of its own, because
// memory that malloc kept would look like the collector's.
class Marks {
 public:
  explicit Marks(const internal::HeapGeometry& geometry)
      : geometry_(geometry),
        bytes_(geometry.reserved_bytes / bits_per_word + sizeof(Word)),
        words_(static_cast<Word*>(mmap(nullptr, bytes_, PROT_READ | PROT_WRITE,
                                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))) {
    if (words_ == MAP_FAILED) throw std::bad_alloc();
  }
  Marks(const Marks&) = delete;
  Marks& operator=(const Marks&) = delete;
  ~Marks() { munmap(words_, bytes_); }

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
  std::size_t bytes_;
  Word* words_;
};

// Adds up the aligned units of one size that a set of objects touches.
class Units {
 public:
  Units(const internal::HeapGeometry& geometry, std::size_t unit_bytes)
      : touched_(geometry), unit_bytes_(unit_bytes) {}

  void add(const void* object, std::size_t bytes) {
    const Address start = address_of(object) - header_bytes;
    for (Address at = start - start % unit_bytes_; at < start + bytes; at += unit_bytes_) {
      const auto* const unit = reinterpret_cast<const void*>(at);
      if (!touched_.has(unit)) bytes_ += unit_bytes_;
      touched_.add(unit);
    }
  }
  std::uint64_t bytes() const { return bytes_; }

 private:
  Marks touched_;  // the first word of each unit
  std::size_t unit_bytes_;
  std::uint64_t bytes_ = 0;
};

class Census {
 public:
  Census(Mutator& leader, const WordCodec& codec)
      : leader_(leader),
        codec_(codec),
        marks_(state_of(leader).geometry),
        pages_(state_of(leader).geometry, page_bytes_),
        granules_(state_of(leader).geometry, LiveBytes::granule_bytes),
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
      const std::uint64_t before = objects_;
      for (void* const pointer : std::exchange(ephemerons_, {})) {
        const Object ephemeron(pointer);
        const void* const key = pointer_in(ephemeron.load(key_slot));
        if (key == nullptr || marks_.has(key) || pass >= max_ephemeron_passes) {
          reach(ephemeron.load(value_slot));
        } else {
          ephemerons_.push_back(pointer);
        }
      }
      if (objects_ == before) return;
    }
  }

  bool has(const void* object) const { return marks_.has(object); }
  LiveBytes bytes() const {
    const std::uint64_t rounded_bytes = bytes_ + large_slack_bytes_;
    return {.for_footprint = bytes_ + pages_.bytes() + external_bytes_,
            .in_pages = rounded_bytes + pages_.bytes(),
            .in_granules = rounded_bytes + granules_.bytes()};
  }

 private:
  struct Unscanned {
    Object holder;
    std::size_t slots;
  };

  void* pointer_in(Word word) const { return heap_pointer_in(word, codec_); }

  void push(void* pointer, Mobility mobility = Mobility::movable) {
    if (pointer == nullptr || marks_.has(pointer)) return;
    marks_.add(pointer);
    const Object object(pointer);
    const ObjectForm form = object.form();
    const std::size_t bytes = heap_bytes_of(form);
    ++objects_;
    if (bytes > large_object_bytes_) {
      bytes_ += bytes;
      large_slack_bytes_ += (page_bytes_ - bytes % page_bytes_) % page_bytes_;
    } else if (mobility == Mobility::non_moving || is_non_moving(form.kind)) {
      // No collector can move such an object, or return part of a page.
      pages_.add(pointer, bytes);
      granules_.add(pointer, bytes);
    } else {
      bytes_ += bytes;
    }
    external_bytes_ += object.owed_external_bytes();
    if (has_ids_ && peek_id(leader_, pointer) != ObjectId::none) bytes_ += entry_bytes;
    if (form.kind == Kind::ephemeron) ephemerons_.push_back(pointer);
    if (!is_weak(form.kind) && form.slot_count() != 0)
      unscanned_.push_back({object, form.slot_count()});
  }

  Mutator& leader_;
  const WordCodec& codec_;
  const std::size_t page_bytes_ = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t large_object_bytes_ = leader_.heap().config().large_object_bytes;
  Marks marks_;
  Units pages_;  // these two count the small objects that cannot move
  Units granules_;
  const bool has_ids_;
  std::vector<Unscanned> unscanned_;
  std::vector<void*> ephemerons_;
  std::uint64_t objects_ = 0;
  std::uint64_t bytes_ = 0;  // of the other objects, and of IDs
  std::uint64_t large_slack_bytes_ = 0;
  std::uint64_t external_bytes_ = 0;
};

}  // namespace

LiveBytes count_live_bytes(Mutator& leader, const WordCodec& codec,
                           std::span<const RootSnapshot> roots, const DestructorLog& log,
                           Queue queue) {
  const Heap& heap = leader.heap();
  Census census(leader, codec);
  for (const RootSnapshot& root : roots) {
    if (root.is_pin()) census.pin(root.word);
  }
  for (const RootSnapshot& root : roots) census.reach(root.word);
  const auto reach_queue = [&] {
    testing::for_each_queued_finalizer(heap, [&](void* object, void* /*data*/) {
      census.reach(codec.reference_to(address_of(object)));
    });
    census.follow_ephemerons();
  };
  queue == Queue::held ? reach_queue() : census.follow_ephemerons();

  std::uint64_t finalizers = 0;
  std::uint64_t owned_bytes = log.owed_bytes.load(std::memory_order_relaxed);
  std::uint64_t finalizer_bytes = 0;
  const auto count_finalizer = [&](void* object, void* data) {
    const std::size_t owed_bytes = std::bit_cast<FinalizerData>(data).owed_bytes;
    ++finalizers;
    owned_bytes += owed_bytes;
    if (census.has(object)) finalizer_bytes += entry_bytes + owed_bytes;
  };
  testing::for_each_registered_finalizer(heap, count_finalizer);
  testing::for_each_queued_finalizer(heap, count_finalizer);
  const std::uint64_t external_bytes = leader.heap_stats().external_bytes;
  const std::uint64_t for_footprint = census.bytes().for_footprint + finalizer_bytes +
                                      external_bytes - std::min(external_bytes, owned_bytes);
  reach_queue();
  return {for_footprint, census.bytes().in_pages + finalizers * entry_bytes,
          census.bytes().in_granules + finalizers * entry_bytes};
}

}  // namespace midden::repro
