// Programs that build something big, drop much of it, and ask for a major.

#include "bench/rows/objects.h"
#include "bench/rows/workloads.h"

namespace midden::bench::workloads {
namespace {

using Target = Record<16>;
using Link = Ephemeron<Target*, Target*>;

// Each link's value is the next link's key, and only the first key is rooted.
class EphemeronChain {
 public:
  explicit EphemeronChain(Mutator& mutator)
      : first_key_(mutator, Target::make(mutator, 0)),
        links_(mutator, or_throw(mutator.make<Slots<Link>>(length))) {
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

  // From the two ends in turn, so that a pass in either direction resolves only two links.
  static std::size_t slot_of(std::size_t link) {
    return link % 2 == 0 ? link / 2 : length - 1 - link / 2;
  }

  Rooted<Target*> first_key_;
  Rooted<Slots<Link>*> links_;
};

// The complement tells a finalized target from one that a weak reference still reaches.
void note_finalized(Mutator& /*mutator*/, Handle<void*> object, void* checksum) {
  static_cast<Checksum*>(checksum)->add(~static_cast<const Target*>(object.get())->digest());
}

}  // namespace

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
  const Rooted<Slots<Buffer>*> all(mutator, or_throw(mutator.make<Slots<Buffer>>(count)));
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
  for (const Member<Buffer*>& buffer : *all.get())
    checksum.add((*buffer.get())[buffer->size() - 1]);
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

}  // namespace midden::bench::workloads
