// Root callbacks and trace callbacks report their references to a Visitor.
//
//   void trace(midden::Visitor& visitor) {
//     for (Value& value : stack) visitor.visit(value);
//   }
//
// A visit may update its argument, so pass the reference itself and never a copy. A callback runs
// inside a pause, perhaps several times, and on any mutator's thread. It must not throw, allocate,
// touch a handle or follow a reference.

#pragma once

#include "midden/word.h"

namespace midden::inline MIDDEN_FLAVOUR {

template <Storable T>
class OwnedMember;

class Visitor {
 public:
  Visitor(const Visitor&) = delete;
  Visitor& operator=(const Visitor&) = delete;

  template <Storable T>
  void visit(T& value) {
    const Word before = internal::encode(value, encoding_);
    Word word = before;
    visit_word(word);
    if (word != before) value = internal::decode<T>(word);
  }

  template <Storable T>
  void visit(OwnedMember<T>& member) {
    visit_word(member.word_);
  }

 protected:
  explicit Visitor(const ReferenceEncoding& encoding) : encoding_(encoding) {}
  ~Visitor() = default;

 private:
  virtual void visit_word(Word& word) = 0;

  const ReferenceEncoding& encoding_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR
