#include "repro/scenario/step.h"

namespace midden::repro {
namespace {

constexpr std::uint32_t max_number = 1U << 24U;

constexpr Operand to{Field::to, "TO"};
constexpr Operand from{Field::from, "FROM"};
constexpr Operand root{Field::to, "ROOT"};
constexpr Operand object{Field::from, "OBJECT"};
constexpr Operand holder{Field::to, "HOLDER"};
constexpr Operand value{Field::from, "VALUE"};
constexpr Operand expected{Field::with, "EXPECTED"};
constexpr Operand key{Field::with, "KEY"};
constexpr Operand shape{Field::shape, "SHAPE"};
constexpr Operand action{Field::action, "ACTION"};
constexpr Operand order{Field::order, "ORDER"};
constexpr Operand length{Field::length, "LENGTH", max_number};
constexpr Operand slot{Field::slot, "SLOT", max_number};
constexpr Operand from_slot{Field::from_slot, "FROM_SLOT", max_number};
constexpr Operand count{Field::count, "COUNT", max_number};
constexpr Operand byte_count{Field::count, "BYTES", 1U << 30U};
constexpr Operand bits{Field::count, "BITS", 3};
constexpr Operand variant{Field::count, "VARIANT", 15};
constexpr Operand nth{Field::count, "NTH", 255};
constexpr Operand heap{Field::count, "HEAP", max_heaps - 1};
constexpr Operand signal{Field::count, "SIGNAL", max_signals - 1};
constexpr Operand thread{Field::count, "THREAD", max_threads - 1};

template <const Operand&... Listed>
constexpr std::array<Operand, sizeof...(Listed)> operands{Listed...};

constexpr auto ops = std::to_array<OpInfo>({
    {Op::alloc, "alloc", operands<to, shape, length>,
     "allocate an object; null if there is no room"},
    {Op::move, "move", operands<to, from>, "copy a root's value; into a pin, this pins the object"},
    {Op::drop, "drop", operands<root>, "clear a root, and destroy it if it is a handle or a pin"},
    {Op::release, "release", operands<root>, "as drop, but a handle is destroyed from native code"},
    {Op::immediate, "immediate", operands<to, from>,
     "a word that is no reference, though it has FROM's address bits where the encoding allows"},
    {Op::external_object, "static", operands<to>, "a reference to an object outside the heap"},
    {Op::tag, "tag", operands<root, bits>, "set the spare tag bits of a reference"},
    {Op::oversize, "oversize", operands<variant>, "ask for a size that overflows or cannot fit"},

    {Op::store, "store", operands<holder, slot, value>,
     "write a slot; for an ephemeron, its value"},
    {Op::load, "load", operands<to, object, slot>,
     "read a slot, a weak reference's target, or an ephemeron's key (0) or value (1)"},
    {Op::cas, "cas", operands<holder, slot, expected, value>, "compare and swap a slot"},
    {Op::copy, "copy", operands<holder, slot, object, from_slot, count>,
     "bulk-copy slots between arrays, or within one"},

    {Op::ring, "ring", operands<holder, value>,
     "write the slot after the one that this step wrote last"},
    {Op::scatter, "scatter", operands<holder, value>, "write a pseudo-random slot"},
    {Op::list, "list", operands<to, count, shape, length>,
     "push objects onto the list in TO, through slot 0, until one does not fit"},
    {Op::tree, "tree", operands<to, count>, "build a balanced tree of pairs"},
    {Op::bush, "bush", operands<to, count, shape, length>,
     "build a balanced tree in which every slot holds a child, while they last"},
    {Op::fill, "fill", operands<holder, count, shape, length>,
     "store a new object in each of the first COUNT slots"},
    {Op::thin, "thin", operands<holder, count>, "clear all slots but every COUNTth"},
    {Op::garbage, "garbage", operands<count, shape, length>, "allocate objects and keep none"},
    {Op::fill_nursery, "fill-nursery", {}, "allocate garbage until a collection happens"},
    {Op::chain, "chain", operands<to, key, count, order>,
     "an array of ephemerons from KEY on, in which each value is the next key"},

    {Op::weak, "weak", operands<to, object>, "make a weak reference"},
    {Op::ephemeron, "ephemeron", operands<to, key, value>, "make an ephemeron"},
    {Op::finalizer, "finalizer", operands<object, action>, "register a finalizer"},
    {Op::cancel, "cancel", operands<object>, "cancel an object's finalizers that are not queued"},
    {Op::queue_finalizers, "queue-finalizers", {}, "queue every finalizer, as before a shutdown"},
    {Op::finalize, "finalize", {}, "run the queued finalizers"},
    {Op::id, "id", operands<object>, "take an object's ID"},
    {Op::peek_id, "peek-id", operands<object>, "read an object's ID without assigning one"},
    {Op::find, "find", operands<to, nth>, "look up the NTH ID that this thread took"},

    {Op::minor, "minor", {}, "collect the young generation"},
    {Op::major, "major", {}, "collect the whole heap"},
    {Op::compact, "compact", {}, "collect the whole heap, and compact all that gains a block"},
    {Op::idle, "idle", {}, "say that the program has nothing to do"},
    {Op::poll, "poll", {}, "a safepoint"},
    {Op::charge, "charge", operands<byte_count>, "add external bytes"},
    {Op::refund, "refund", operands<byte_count>, "remove external bytes that this thread added"},
    {Op::own, "own", operands<object, byte_count>,
     "add external bytes, which the object's destructor or a finalizer removes"},
    {Op::walk, "walk", {}, "walk the heap"},
    {Op::explain, "explain", operands<root>, "drop a root, and ask why its object is still alive"},

    {Op::repeat, "repeat", operands<count>,
     "perform the steps up to the matching end so many times"},
    {Op::end, "end", {}, "close the innermost loop"},
    {Op::attach, "attach", operands<heap>, "detach, then attach to a heap, creating it if need be"},
    {Op::detach, "detach", {}, "detach from the heap, even from native code"},
    {Op::destroy_heap, "destroy-heap", {}, "detach, then destroy the heap unless a thread uses it"},
    {Op::enter_native, "enter-native", {}, "enter a native region"},
    {Op::leave_native, "leave-native", {}, "leave the native region"},
    {Op::forbid, "forbid", {}, "open a no-collection scope"},
    {Op::allow, "allow", {}, "close the innermost no-collection scope"},
    {Op::yield, "yield", {}, "drop to the lowest priority"},
    {Op::stall, "stall", {}, "sleep, with no safepoint, for long enough to be called slow"},
    {Op::signal, "signal", operands<signal>, "raise a signal"},
    {Op::await, "await", operands<signal>,
     "close all scopes, and wait in native code for a signal, or until nobody could raise it"},
    {Op::fork, "fork", {}, "fork a child that uses every heap; a fiber only loses its helpers"},
    {Op::exit_thread, "exit-thread", {}, "end the thread without detaching; a new one goes on"},
    {Op::cancel_thread, "cancel-thread", operands<thread>,
     "cancel a thread, at its next test-cancel"},
    {Op::test_cancel,
     "test-cancel",
     {},
     "if the thread is cancelled, unwind it; a new one goes on"},
});

constexpr bool lists_every_op_in_order() {
  for (std::size_t i = 0; i < ops.size(); ++i) {
    if (ops[i].op != static_cast<Op>(i)) return false;
  }
  return ops.size() == op_count;
}
static_assert(lists_every_op_in_order());

}  // namespace

std::span<const OpInfo> op_table() { return ops; }

}  // namespace midden::repro
