#include "repro/oracle/safety/forms.h"

namespace midden::repro {

std::string_view name_of(Kind kind) {
  if (kind == Kind::weak) return "weak";
  if (kind == Kind::ephemeron) return "ephemeron";
  return shape_names.at(static_cast<std::size_t>(kind));
}

std::size_t ObjectForm::slot_count() const {
  switch (kind) {
    case Kind::leaf:
    case Kind::bytes: return 0;
    case Kind::weak: return 1;
    case Kind::pair:
    case Kind::ephemeron: return 2;
    case Kind::record: return 3;
    case Kind::wide: return 4;
    case Kind::tuple: return tuple_slots(length);
    case Kind::table: return 1 + 2 * std::size_t{length};
    default: return length;
  }
}

}  // namespace midden::repro
