// Types that are described at run time.

#include <algorithm>
#include <array>
#include <string>

#include "bridge.h"
#include "growable.h"

namespace midden::inline MIDDEN_FLAVOUR::c_api {
namespace {

SlotMap slot_map_of(midden_slot_map bits) {
  SlotMap map;
  for (; bits != 0; bits &= bits - 1) {
    map.add(static_cast<std::size_t>(std::countr_zero(bits)) * word_bytes);
  }
  return map;
}

// Returns whether `type` is that of a vector, a map, or their backing storage.
bool is_container_type(const Type& type) {
  constexpr std::array types{
      &type_of<HeapVector<Word>>, &type_of<Array<Member<Word>>>,
      &type_of<StrongMap>,        &type_of<internal::MapTable<internal::StrongPair<Word, Word>>>,
      &type_of<WeakMap>,          &type_of<internal::MapTable<internal::WeakPair<Word, Word>>>};
  return std::ranges::find(types, &type) != types.end();
}

// A type that midden_type_create made. In a C heap, only weak references, ephemerons and containers
// have other types.
class RuntimeType : public Type {
 public:
  explicit RuntimeType(const midden_type_info& info)
      : name_(info.name != nullptr ? info.name : ""), data_(info.data), trace_(info.trace) {
    if (info.fixed_bytes > UINT32_MAX) refuse("fixed_bytes is under 4 GiB");
    if (info.element_bytes > UINT32_MAX) refuse("element_bytes is under 4 GiB");
    if ((info.flags & ~MIDDEN_TYPE_NON_MOVING) != 0) {
      throw Unsupported(described("a flag is set that this library does not know"));
    }

    name = name_.c_str();
    fixed_bytes = static_cast<std::uint32_t>(info.fixed_bytes);
    element_bytes = static_cast<std::uint32_t>(info.element_bytes);
    slots = slot_map_of(info.slots);
    element_slots = slot_map_of(info.element_slots);
    if (info.trace != nullptr) trace = forward_trace;
    destroy = info.destroy;
    if ((info.flags & MIDDEN_TYPE_NON_MOVING) != 0) mobility = Mobility::non_moving;
    raw.words = slot_map_of(info.raw_words);
    if (info.raw_from_byte != 0) raw.from_byte = info.raw_from_byte;
    element_raw_words = slot_map_of(info.element_raw_words);
    if (const char* const rule = defect()) refuse(rule);
  }
  RuntimeType(const RuntimeType&) = delete;
  RuntimeType& operator=(const RuntimeType&) = delete;

  static void* data_of(const Type& type) {
    if (type.strength != internal::Strength::strong || is_container_type(type)) return nullptr;
    return static_cast<const RuntimeType&>(type).data_;
  }

 private:
  static void forward_trace(void* object, Visitor& visitor) {
    static_cast<const RuntimeType&>(type_of_object(object))
        .trace_(object, wrap<midden_visitor>(&visitor));
  }

  std::string described(const std::string& fault) const {
    return "type \"" + name_ + "\": " + fault;
  }
  [[noreturn]] void refuse(const char* rule) const {
    throw std::invalid_argument(described(std::string("it breaks the rule that ") + rule));
  }

  std::string name_;
  void* data_;
  decltype(midden_type_info::trace) trace_;
};

}  // namespace
}  // namespace midden::inline MIDDEN_FLAVOUR::c_api

using namespace midden::c_api;

midden_type* midden_type_create(const midden_type_info* info, midden_error* error) noexcept {
  return catching(error, "a type", [&] {
    require(info != nullptr, "the midden_type_info is null");
    return create<midden_type, RuntimeType>(read_growable("midden_type_info", info, {}));
  });
}

void midden_type_destroy(midden_type* type) noexcept {
  delete static_cast<RuntimeType*>(unwrap(type));
}

const midden_type* midden_type_of(const void* object) noexcept {
  return wrap<const midden_type>(&midden::type_of_object(object));
}

const char* midden_type_name(const midden_type* type) noexcept { return unwrap(type)->name; }

void* midden_type_data(const midden_type* type) noexcept {
  return RuntimeType::data_of(*unwrap(type));
}
