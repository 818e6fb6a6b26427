// An intrusive, circular, doubly linked list. Insertion never allocates, so it cannot fail.

#pragma once

#include "midden/internal/flavour.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// A base class for nodes. A node that is in several lists has one Link per Tag.
template <class Tag = void>
class Link {
 public:
  Link() = default;
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;

  // Does nothing to a node that is in no list.
  void unlink() {
    previous_->next_ = next_;
    next_->previous_ = previous_;
    previous_ = next_ = this;
  }

  // Requires that this node is in no list.
  void link_before(Link& successor) {
    previous_ = successor.previous_;
    next_ = &successor;
    previous_->next_ = next_->previous_ = this;
  }

  // Replaces `other` in its list, and leaves `other` unlinked. Requires that this node is in no
  // list.
  void take_place_of(Link& other) {
    link_before(other);
    other.unlink();
  }

 private:
  template <class, class>
  friend class List;

  Link* previous_ = this;
  Link* next_ = this;
};

template <class Node, class Tag = void>
class List {
 public:
  class Iterator {
   public:
    explicit Iterator(Link<Tag>* link) : link_(link) {}
    Node& operator*() const { return static_cast<Node&>(*link_); }
    void operator++() { link_ = link_->next_; }
    bool operator==(const Iterator&) const = default;

   private:
    Link<Tag>* link_;
  };

  Iterator begin() { return Iterator(head_.next_); }
  Iterator end() { return Iterator(&head_); }
  bool empty() const { return head_.next_ == &head_; }

  // `visit` may unlink the node that it is given.
  template <class Visit>
  void for_each(Visit visit) {
    for (Iterator next = begin(); next != end();) {
      Node& node = *next;
      ++next;
      visit(node);
    }
  }

  void push_back(Node& node) { node.Link<Tag>::link_before(head_); }

  // Returns null if the list is empty.
  Node* pop_front() {
    if (empty()) return nullptr;
    Link<Tag>* const first = head_.next_;
    first->unlink();
    return static_cast<Node*>(first);
  }

  // Moves all of `other` to the back of this list.
  void splice(List& other) {
    if (other.empty()) return;
    Link<Tag>* const first = other.head_.next_;
    Link<Tag>* const last = other.head_.previous_;
    other.head_.previous_ = other.head_.next_ = &other.head_;
    first->previous_ = head_.previous_;
    last->next_ = &head_;
    head_.previous_->next_ = first;
    head_.previous_ = last;
  }

 private:
  Link<Tag> head_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
