#include "repro/runner/graph_digest.h"

#include <unordered_map>
#include <vector>

#include "repro/oracle/digest.h"

namespace midden::repro {

std::uint64_t digest_of_graph(std::span<const Word> roots, const WordCodec& codec) {
  Digest digest;
  std::unordered_map<Address, std::size_t> numbers;
  std::vector<Address> unscanned;
  const auto add_edge = [&](Word word) {
    const Address address = codec.heap_address_in(word);
    digest.add(word ^ address);
    if (address == 0) return;
    const auto [entry, is_new] = numbers.emplace(address, numbers.size() + 1);
    digest.add(entry->second);
    if (is_new) unscanned.push_back(address);
  };

  for (const Word root : roots) add_edge(root);
  while (!unscanned.empty()) {
    const Address address = unscanned.back();
    unscanned.pop_back();
    const ObjectForm form = Object(reinterpret_cast<void*>(address)).form();
    digest.add(static_cast<std::uint64_t>(form.kind));
    digest.add(form.length);
    digest.add(read_serial(address, form).value_or(0));
    if (is_weak(form.kind)) continue;
    for (std::size_t slot = 0; slot != form.slot_count(); ++slot)
      add_edge(read_slot(address, form, slot));
  }
  return digest.value();
}

}  // namespace midden::repro
