// Programs that build something big, drop much of it, and ask for a major.

#include "bench/rows/objects.h"
#include "bench/rows/row.h"

namespace midden::bench {
namespace {

using Target = Record<16>;
using Link = Ephemeron<Target*, Target*>;

// A chain of ephemerons in which each value is the next one's key. Only the first key is rooted, so
// the collector can only discover the live links one at a time.
class EphemeronChain {
 public:
  explicit EphemeronChain(Mutator& mutator)
      : first_key_(mutator, Target::make(mutator, 0)),
        links_(mutator, make_slots<Link>(mutator, length)) {
    Rooted<Target*> key(mutator, first_key_.get());
    for (std::size_t i = 0; i != length; ++i) {
      const Rooted<Target*> value(mutator, Target::make(mutator, i + 1));
      Link* const link = or_throw(Link::make(mutator, key, value));
      (*links_.get())[slot_of(i)].store(mutator, link);
      key.set(value.get());
    }
  }

  Checksum checksum() const {
    Checksum checksum;
    for (const Member<Link*>& link : *links_.get()) {
      if (const Target* const value = link->value()) checksum.add(value->digest());
    }
    return checksum;
  }

 private:
  static constexpr std::size_t length = 100'000;

  // Places the links at alternate ends of the array. That is the worst order for a collector that
  // rescans its ephemerons, since a pass in either direction resolves only two of them.
  static std::size_t slot_of(std::size_t link) {
    return link % 2 == 0 ? link / 2 : length - 1 - link / 2;
  }

  Rooted<Target*> first_key_;
  Rooted<Slots<Link>*> links_;
};

// Adds the complement of the digest, so that the checksum tells a finalized target from one that a
// weak reference still reaches.
void note_finalized(Mutator& /*mutator*/, Handle<void*> object, void* checksum) {
  static_cast<Checksum*>(checksum)->add(~static_cast<const Target*>(object.get())->digest());
}

void compaction(Trial& trial) {
  constexpr std::size_t record_bytes = 64;
  constexpr std::size_t kept_one_in = 16;

  Mutator& mutator = trial.attach();
  Vector<Record<record_bytes>> kept(mutator);
  {
    Vector<Record<record_bytes>> all(mutator);
    push_records(mutator, all, 256 * mib / record_bytes);
    for (std::size_t i = 0; i < all.size(); i += kept_one_in) kept.push(all[i]);
  }
  mutator.collect(Collection::compacting);
  trial.finish(kept.checksum());
}

void buffers(Trial& trial) {
  using Buffer = Array<std::uint64_t>;
  constexpr std::size_t count = 2'000;
  constexpr std::size_t short_length = 24 * kib / word_bytes;

  Mutator& mutator = trial.attach();
  const Rooted<Slots<Buffer>*> all(mutator, make_slots<Buffer>(mutator, count));
  const auto renew = [&](std::size_t index, std::size_t length) {
    Buffer* const buffer = or_throw(mutator.make<Buffer>(length));
    (*buffer)[length - 1] = index;
    (*all.get())[index].store(mutator, buffer);
  };
  for (std::size_t i = 0; i != count; ++i) renew(i, short_length);
  for (std::size_t i = 0; i < count; i += 2) (*all.get())[i].store(mutator, nullptr);
  mutator.collect(Collection::major);
  for (std::size_t i = 0; i < count; i += 2) renew(i, 2 * short_length);
  mutator.collect(Collection::major);

  Checksum checksum;
  for (const auto& buffer : *all.get()) checksum.add((*buffer.get())[buffer->size() - 1]);
  trial.finish(checksum);
}

void weak_finalize(Trial& trial) {
  constexpr std::size_t targets = 1'000'000;

  Mutator& mutator = trial.attach();
  Checksum checksum;
  Vector<Target> kept(mutator);
  Vector<Weak<Target*>> references(mutator);
  for (std::size_t i = 0; i != targets; ++i) {
    const Rooted<Target*> target(mutator, Target::make(mutator, i));
    if (!add_finalizer(mutator, target.get(), note_finalized, &checksum)) throw std::bad_alloc();
    references.push(or_throw(Weak<Target*>::make(mutator, target)));
    if (i % 2 == 0) kept.push(target.get());
  }
  const EphemeronChain chain(mutator);

  mutator.collect(Collection::major);
  run_finalizers(mutator);
  for (std::size_t i = 0; i != references.size(); ++i) {
    if (const Target* const target = references[i]->get()) checksum.add(target->digest());
  }
  checksum.add(chain.checksum());
  trial.finish(checksum);
}

constexpr Subject backing_fell{
    "backing fell to within a quarter of the live size", [](const Measurement& run) {
      return run.heap_at_end && run.heap_at_end->backed_bytes <= run.heap_at_end->old_bytes * 5 / 4;
    }};

constexpr Subject large_objects_died{"large objects were freed", [](const Measurement& run) {
                                       return run.fired(Probe::large_freed);
                                     }};

constexpr Subject weak_order_ran{
    "weak references were cleared, finalizers ran and ephemerons waited",
    [](const Measurement& run) {
      return run.fired(Probe::weak_cleared) && run.fired(Probe::finalizer_ran) &&
             run.fired(Probe::ephemeron_woken);
    }};

}  // namespace

std::vector<Row> reclamation_rows() {
  return {
      {"compaction", "pause", compaction, backing_fell,
       "builds 256 MiB, keeps 1 record in 16, and compacts"},
      {"buffers", "pause", buffers, large_objects_died,
       "2,000 buffers of 24 KiB; every other one is dropped, and replaced by one of 48 KiB"},
      {"weak_finalize", "pause", weak_finalize, weak_order_ran,
       "1M weak references and finalizers, half dying; 100,000 ephemerons in the worst order"},
  };
}

}  // namespace midden::bench
