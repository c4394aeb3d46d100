#pragma once

#include <graft/formats/detail/model_def.hpp>
#include <graft/formats/om.hpp>

namespace graft {

namespace detail {

struct om_partitions {
  std::optional<std::string_view> definition, weights;
};

[[nodiscard]] inline om_partitions find_partitions(std::string_view file) {
  constexpr std::size_t header = 256, encrypted_at = 80, kind_at = 82, short_length_at = 76, long_length_at = 184;
  const auto number = [&]<class T>(std::size_t at, T) {
    if (at + sizeof(T) > file.size()) throw failure(error_kind::file, {"at byte ", at, ": the file is truncated"});
    return std::size_t{read_element<T>(file.substr(at), 0)};
  };
  if (!file.starts_with("IMOD")) throw failure(error_kind::file, {"at byte 0: expected the magic 'IMOD'"});
  const std::size_t long_length = number(long_length_at, std::uint64_t{});
  const std::size_t length = long_length != 0 ? long_length : number(short_length_at, std::uint32_t{});
  const std::size_t count = number(header, std::uint32_t{});
  if (file[encrypted_at] == 1) throw failure(error_kind::file, {"at byte ", encrypted_at, ": the model is encrypted"});
  if (length != file.size() - header)
    throw failure(error_kind::file,
                  {"at byte ", header, ": expected a body of ", length, " bytes, found ", file.size() - header});
  const bool long_form = long_length != 0 || file[kind_at] == 3;
  const std::size_t table = header + (long_form ? 8 : 4), entry = long_form ? 24 : 12;
  om_partitions out;
  // As in GE, partitions follow each other, whatever their stated offsets.
  for (std::size_t k = 0, start = table + count * entry; k < count; ++k) {
    const std::size_t at = table + k * entry;
    const std::size_t type = number(at, std::uint32_t{}),
                      size = long_form ? number(at + 16, std::uint64_t{}) : number(at + 8, std::uint32_t{});
    if (start > file.size() || size > file.size() - start)
      throw failure(error_kind::file, {"at byte ", at, ": partition ", k, " runs past the end"});
    if (std::optional<std::string_view>& slot = type == 0 ? out.definition : out.weights; type <= 1 && !slot)
      slot = file.substr(start, size);
    start += size;
  }
  if (!out.definition) throw failure(error_kind::file, {"at byte ", header, ": no partition holds a graph"});
  return out;
}

inline void embed_weight(node& op, const blob& weights) {
  constexpr std::uint32_t size_field = 11, offset_field = 18;
  if (const_value(op) == nullptr || !const_value(op)->data.empty()) return;
  tensor data = *const_value(op);
  const auto stated = [&](std::uint32_t field, std::string_view name) {
    if (const auto* older = data.ge->attributes.get<std::int64_t>(name)) return to_index(*older);
    const blob rest(nullptr, data.ge->rest);
    for (wire_reader in(rest); in.next(); in.skip())
      if (in.field() == field) return to_index(in.integer());
    return std::size_t{0};
  };
  const std::size_t offset = stated(offset_field, "data_offset"), size = stated(size_field, "weight_size");
  if (offset > weights.size() || size > weights.size() - offset)
    throw failure(error_kind::file, {"the weights of ", quote(op.name), " run past the end of their partition"});
  data.data = weights.share(weights.view().substr(offset, size));
  op.attributes.set("value", std::move(data));
}

/// A compressed model numbers its attribute names, and some string values.
class name_expander {
 public:
  explicit name_expander(const attribute_list& tables)
      : names_(tables.get<std::vector<std::string>>("attr_name_enum")),
        values_(tables.get<std::vector<std::string>>("attr_value_enum")),
        numbered_(tables.get<std::vector<bool>>("attrs_use_string_value")) {}

  void expand(attribute_list& attributes) const {
    for (attribute& entry : attributes) {
      if (!entry.name.starts_with('\0')) continue;
      std::size_t index = 0;
      for (std::size_t k = entry.name.size(); k-- > 1;)
        index = index * 127 + static_cast<unsigned char>(entry.name[k]) - 1;
      entry.name = at(names_, index);
      if (numbered_ == nullptr || index >= numbered_->size() || !(*numbered_)[index]) continue;
      if (const auto* one = entry.value.get<std::int64_t>()) entry.value = at(values_, to_index(*one));
      if (const auto* many = entry.value.get<std::vector<std::int64_t>>()) {
        std::vector<std::string> texts;
        for (const std::int64_t number : *many) texts.push_back(at(values_, to_index(number)));
        entry.value = std::move(texts);
      }
    }
  }

 private:
  [[nodiscard]] static const std::string& at(const std::vector<std::string>* table, std::size_t index) {
    if (table == nullptr || index >= table->size())
      throw failure(error_kind::file, {"a compressed attribute refers to entry ", index, ", which the model lacks"});
    return (*table)[index];
  }

  const std::vector<std::string>*names_, *values_;
  const std::vector<bool>* numbered_;
};

inline void unpack_compiled(model& target, const blob& weights) {
  const name_expander names(target.attributes);
  const bool compressed = target.attributes.find("om_compress_version") != nullptr;
  for_each_ge_node(target, [&](node& op) {
    if (compressed) {
      names.expand(op.attributes);
      for (std::vector<shared_descriptor>* ports : {&op.ge->inputs, &op.ge->outputs})
        for (shared_descriptor& port : *ports) names.expand(edit(port).attributes);
    }
    if (!weights.empty()) embed_weight(op, weights);
  });
  target.attributes.remove("om_compress_version");
}

}  // namespace detail

GRAFT_INLINE result<model> read_om(const blob& file, om_contents contents) {
  return detail::catch_faults<model>([&] {
    const detail::om_partitions parts = detail::find_partitions(file.view());
    model out = detail::read_model_def(detail::wire_reader(file, *parts.definition));
    if (contents == om_contents::unpacked) detail::unpack_compiled(out, file.share(parts.weights.value_or("")));
    return out;
  });
}

}  // namespace graft
