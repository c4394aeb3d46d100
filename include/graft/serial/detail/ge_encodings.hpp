// A lowered graph repeats a few descriptors and lists of port names at every node, so each is encoded once.
#pragma once

#include <graft/serial/detail/ge_tensor.hpp>
#include <unordered_map>

namespace graft::detail {

inline constexpr std::string_view value_name_attribute = "graft_value";

/// It tells the parts of a graph apart by their addresses, so the graph has to outlive it.
class ge_encodings {
 public:
  /// A `value_name` that is not empty becomes one of the descriptor's attributes.
  void write_port(wire_writer& out, std::uint32_t field, const descriptor& port, std::string_view value_name = {}) {
    const port_bytes& known = bytes_of(port);
    out.message(field, [&] {
      out.raw(known.before_name);
      if (!value_name.empty())
        write_map_entry(out, descriptor_field::attributes, value_name_attribute,
                        [&] { out.text(string_case, value_name); });
      out.raw(known.after_name);
    });
  }

  /// `field` is the same in all calls.
  void write_attributes(wire_writer& out, std::uint32_t field, const attribute_list& attributes) {
    for (const attribute* entry : in_map_order(attributes)) {
      const void* list = entry->value.get<std::vector<std::string>>();
      if (list == nullptr) list = entry->value.get<std::vector<std::int64_t>>();
      if (list == nullptr) {
        write_attribute_entry(out, field, *entry);
        continue;
      }
      if (lists_.size() > most_kept) lists_.clear();
      auto& [first, bytes] = lists_[list];
      if (first == nullptr || first->name != entry->name || first->spelling != entry->spelling) {
        wire_writer own;
        write_attribute_entry(own, field, *(first = entry));
        bytes = std::move(own).finish();
      }
      out.raw(bytes);
    }
  }

 private:
  /// A graph in which nothing repeats would otherwise be held twice.
  static constexpr std::size_t most_kept = 4096;

  struct port_bytes {
    std::string before_name, after_name;
  };

  [[nodiscard]] const port_bytes& bytes_of(const descriptor& port) {
    if (ports_.size() > most_kept) ports_.clear();
    const auto [known, is_new] = ports_.try_emplace(&port);
    if (!is_new) return known->second;
    wire_writer before, after;
    write_before_attributes(before, port);
    for (const attribute* entry : in_map_order(port.attributes))
      write_attribute_entry(entry->name <= value_name_attribute ? before : after, descriptor_field::attributes, *entry);
    write_after_attributes(after, port);
    return known->second = {std::move(before).finish(), std::move(after).finish()};
  }

  std::unordered_map<const descriptor*, port_bytes> ports_;
  std::unordered_map<const void*, std::pair<const attribute*, std::string>> lists_;
};

}  // namespace graft::detail
