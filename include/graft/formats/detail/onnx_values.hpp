// Reading ONNX's tensors and types. ONNX tells an empty field from an absent one, so an empty one stays in the residue.
#pragma once

#include <graft/formats/detail/onnx_fields.hpp>
#include <graft/serial/wire.hpp>

namespace graft::detail::onnx_proto {

inline void read_text(wire_reader& in, std::string& target, residue& rest) {
  target = std::string(in.text());  // quicker than assigning, which has to allow for overlaps
  if (target.empty()) rest += in.consumed();
}

[[nodiscard]] inline std::int64_t read_number(wire_reader& in, residue& rest) {
  const std::int64_t number = in.integer();
  if (number == 0) rest += in.consumed();
  return number;
}

[[nodiscard]] inline dtype read_dtype(wire_reader& in, residue& rest) {
  const std::int64_t number = read_number(in, rest);
  if (number < 0 || number >= static_cast<std::int64_t>(dtype::dual_sub_int8))
    in.fail({"expected an element type, found ", number});
  return static_cast<dtype>(number);
}

/// A pair has no residue. Its unknown fields go to that of its owner, as an entry of their own with the same key.
[[nodiscard]] inline text_pairs::value_type read_pair(wire_reader& owner, residue& owner_rest) {
  text_pairs::value_type out;
  std::string unknown;
  for (wire_reader in = owner.message(); in.next();)
    if (in.field() > 2)
      unknown += in.skip();
    else
      (in.field() == 1 ? out.first : out.second) = in.text();
  if (unknown.empty()) return out;
  wire_writer entry;
  entry.message(owner.field(), [&] {
    entry.text(1, out.first);
    entry.raw(unknown);
  });
  owner_rest += std::move(entry).finish();
  return out;
}

/// A typed field has a number for each float of six bits, while raw data has their bits in a row.
[[nodiscard]] inline std::string packed_in_six_bits(std::span<const std::int64_t> numbers) {
  std::string out((6 * numbers.size() + 7) / 8, 0);
  for (std::size_t bit = 0; bit < 6 * numbers.size(); ++bit)
    out[bit / 8] = static_cast<char>(out[bit / 8] | ((numbers[bit / 6] >> bit % 6) & 1) << bit % 8);
  return out;
}

/// Turns the typed fields of a tensor into raw bytes, cutting each number down to its type as runtimes do. False if
/// they would not be written back the same.
[[nodiscard, gnu::noinline]] inline bool read_typed_elements(wire_reader in, tensor& out) {
  const std::uint32_t field = typed_field(out.type);
  const bool reals = field == tensor_field::floats || field == tensor_field::doubles;
  const auto fixed = field == tensor_field::floats ? wire_reader::type::fixed32 : wire_reader::type::fixed64;
  std::string bytes;
  std::vector<std::int64_t> numbers;
  while (in.next()) {
    if (in.field() != field)
      in.skip();
    else if (!reals)
      in.integers(numbers);
    else if (!in.is(fixed) && bytes.empty() && out.data.empty())
      out.data = in.bytes();  // the usual case needs no copy
    else
      bytes += in.fixed_numbers(fixed);
  }
  if (info(out.type).bits == 6) {
    out.data = blob(packed_in_six_bits(numbers));
    return false;
  }
  const std::size_t width = varint_width(out.type);
  bool faithful = true;
  for (std::size_t k = 0; k < numbers.size(); ++k) {
    bytes.append(reinterpret_cast<const char*>(&numbers[k]), width);
    faithful = faithful && read_integer(out.type, bytes, k) == numbers[k];
  }
  if (!bytes.empty()) out.data = blob(std::string(out.data.view()) + bytes);
  return faithful;
}

/// Where the tensors of one file get their data.
struct tensor_stores {
  /// Inference reads every tensor up to this size. Packed together, they cost it no trip back to the file.
  static constexpr std::size_t small = 64;

  std::shared_ptr<const tensor_source> external;
  pool packed{};
};

[[nodiscard, gnu::flatten, gnu::noinline]] inline tensor read_tensor(wire_reader in, tensor_stores& stores) {
  const wire_reader start = in;
  tensor out{.storage = tensor_storage::typed};
  std::vector<std::pair<std::uint32_t, std::string_view>> typed;
  bool external = false;
  while (in.next()) {
    switch (const std::uint32_t field = in.field()) {
      case tensor_field::dims: in.integers(out.dims); break;
      case tensor_field::type: out.type = read_dtype(in, out.rest); break;
      case tensor_field::name: read_text(in, out.name, out.rest); break;
      case tensor_field::strings: out.strings.emplace_back(in.text()); break;
      case tensor_field::external: out.external.push_back(read_pair(in, out.rest)); break;
      case tensor_field::raw:
        out.data = in.bytes();
        if (out.data.size() <= tensor_stores::small) out.data = stores.packed.share(out.data.view());
        out.storage = tensor_storage::raw;
        break;
      case tensor_field::location: external = read_number(in, out.rest) != 0; break;
      case tensor_field::floats:
      case tensor_field::int32s:
      case tensor_field::int64s:
      case tensor_field::doubles:
      case tensor_field::uint64s: typed.emplace_back(field, in.skip()); break;
      default: out.rest += in.skip();
    }
  }
  if (external) {
    out.storage = tensor_storage::external;
    out.source = stores.external;
  }
  const bool decoded = !typed.empty() && out.storage == tensor_storage::typed && out.type != dtype::string &&
                       read_typed_elements(start, out);
  for (const auto& [field, bytes] : typed) {
    const bool is_spare = out.storage != tensor_storage::typed || field != typed_field(out.type);
    if (!decoded || is_spare) out.rest += bytes;
    constexpr std::size_t empty_field = 2;  // its key and its length
    out.has_spare_elements = out.has_spare_elements || (is_spare && (bytes.size() > empty_field || bytes.back() != 0));
  }
  return out;
}

[[nodiscard]] inline sparse_tensor read_sparse(wire_reader in, tensor_stores& stores) {
  sparse_tensor out;
  merged_message values, indices;
  while (in.next()) {
    if (in.field() <= 2)
      (in.field() == 1 ? values : indices).add(in.message());
    else if (in.field() == 3)
      in.integers(out.dims);
    else
      out.rest += in.skip();
  }
  if (values) out.values = read_tensor(values.reader(), stores);
  if (indices) out.indices = read_tensor(indices.reader(), stores);
  return out;
}

[[nodiscard]] inline dimension read_dim(wire_reader in) {
  dimension out;
  while (in.next()) {
    // The size and the name are a oneof, of which the last counts.
    if (in.field() == 1) {
      out.size = in.integer();
      out.name.reset();
    } else if (in.field() == 2) {
      out.name = in.text();
      out.size.reset();
    } else {
      out.rest += in.skip();
    }
  }
  return out;
}

/// Appends the dims. A shape has no residue, so its unknown fields go to that of the type, as a shape of their own.
inline void read_shape(wire_reader in, value_type& type) {
  if (!type.dims) type.dims.emplace();
  while (in.next()) {
    if (in.field() == 1) {
      type.dims->push_back(read_dim(in.message()));
      continue;
    }
    wire_writer unknown;
    unknown.text(shape_field, in.skip());
    type.inner_rest += std::move(unknown).finish();
  }
}

[[nodiscard]] inline value_type read_type(wire_reader in) {
  value_type out{value_kind::unknown};
  merged_message of_kind, item;
  while (in.next()) {
    const auto* entry = std::find_if(type_fields.data(), type_fields.data() + type_fields.size(),
                                     [&](const auto& known) { return known.first == in.field(); });
    const value_kind kind = entry != type_fields.data() + type_fields.size() ? entry->second : value_kind::unknown;
    // The kinds are a oneof, of which the last counts.
    if ((kind != value_kind::unknown || in.field() == opaque_type_field) && std::exchange(out.kind, kind) != kind)
      of_kind = {};
    if (kind != value_kind::unknown)
      of_kind.add(in.message());
    else
      out.rest += in.skip();
  }
  if (!of_kind) return out;
  const bool wraps = out.kind == value_kind::sequence || out.kind == value_kind::optional;
  for (wire_reader inner = of_kind.reader(); inner.next();) {
    if (inner.field() == (wraps ? 1U : 2U) && (wraps || out.kind == value_kind::map))
      item.add(inner.nested());
    else if (inner.field() == 1)
      out.type = read_dtype(inner, out.inner_rest);
    else if (inner.field() == shape_field && !wraps)
      read_shape(inner.message(), out);
    else
      out.inner_rest += inner.skip();
  }
  if (item) out.item = read_type(item.reader());
  return out;
}

}  // namespace graft::detail::onnx_proto
