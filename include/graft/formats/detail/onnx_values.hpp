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

[[nodiscard]] inline text_pairs::value_type read_pair(wire_reader in) {
  text_pairs::value_type out;
  while (in.next())
    if (in.field() > 2)
      in.skip();
    else
      (in.field() == 1 ? out.first : out.second) = in.text();
  return out;
}

/// Turns the typed fields of a tensor into raw bytes. False if they would not be written back the same.
[[nodiscard, gnu::noinline]] inline bool read_typed_elements(wire_reader in, tensor& out) {
  const std::uint32_t field = typed_field(out.type);
  const bool reals = field == tensor_field::floats || field == tensor_field::doubles;
  std::string bytes;
  std::vector<std::int64_t> numbers;
  while (in.next()) {
    if (in.field() != field)
      in.skip();
    else if (!reals)
      in.integers(numbers);
    else if (!in.is(wire_reader::type::length_delimited))
      bytes += in.skip().substr(1);
    else if (bytes.empty() && out.data.empty())
      out.data = in.bytes();  // the usual case needs no copy
    else
      bytes += in.text();
  }
  const std::size_t width = varint_width(out.type);
  for (std::size_t k = 0; k < numbers.size(); ++k) {
    bytes.append(reinterpret_cast<const char*>(&numbers[k]), width);
    if (read_integer(out.type, bytes, k) != numbers[k]) return false;
  }
  if (!bytes.empty()) out.data = blob(std::string(out.data.view()) + bytes);
  return true;
}

/// Where the tensors of one file get their data.
struct tensor_homes {
  /// Inference reads every tensor up to this size. Packed together, they cost it no trip back to the file.
  static constexpr std::size_t small = 64;

  std::shared_ptr<const tensor_source> external;
  text_store packed{};
};

[[nodiscard, gnu::flatten, gnu::noinline]] inline tensor read_tensor(wire_reader in, tensor_homes& homes) {
  const wire_reader start = in;
  tensor out{.storage = tensor_storage::typed};
  std::vector<std::pair<std::uint32_t, std::string_view>> typed;
  while (in.next()) {
    switch (const std::uint32_t field = in.field()) {
      case tensor_field::dims: in.integers(out.dims); break;
      case tensor_field::type: out.type = read_dtype(in, out.rest); break;
      case tensor_field::name: read_text(in, out.name, out.rest); break;
      case tensor_field::strings: out.strings.emplace_back(in.text()); break;
      case tensor_field::external: out.external.push_back(read_pair(in.message())); break;
      case tensor_field::raw:
        out.data = in.bytes();
        if (out.data.size() <= tensor_homes::small) out.data = homes.packed.share(out.data.view());
        if (out.storage == tensor_storage::typed) out.storage = tensor_storage::raw;
        break;
      case tensor_field::location:
        if (read_number(in, out.rest) != 0) out.storage = tensor_storage::external;
        break;
      case tensor_field::floats:
      case tensor_field::int32s:
      case tensor_field::int64s:
      case tensor_field::doubles:
      case tensor_field::uint64s: typed.emplace_back(field, in.skip()); break;
      default: out.rest += in.skip();
    }
  }
  if (out.storage == tensor_storage::external) out.source = homes.external;
  const bool decoded = !typed.empty() && out.storage == tensor_storage::typed && out.type != dtype::string &&
                       read_typed_elements(start, out);
  for (const auto& [field, bytes] : typed)
    if (!decoded || field != typed_field(out.type)) out.rest += bytes;
  return out;
}

[[nodiscard]] inline sparse_tensor read_sparse(wire_reader in, tensor_homes& homes) {
  sparse_tensor out;
  while (in.next()) {
    if (in.field() <= 2)
      (in.field() == 1 ? out.values : out.indices) = read_tensor(in.message(), homes);
    else if (in.field() == 3)
      in.integers(out.dims);
    else
      out.rest += in.skip();
  }
  return out;
}

[[nodiscard]] inline std::vector<dimension> read_dims(wire_reader in) {
  std::vector<dimension> out;
  while (in.next()) {
    if (in.field() != 1) in.fail({"a shape has the unknown field ", in.field()});
    dimension& dim = out.emplace_back();
    for (wire_reader fields = in.message(); fields.next();) {
      if (fields.field() == 1)
        dim.size = fields.integer();
      else if (fields.field() == 2)
        dim.name = fields.text();
      else
        dim.rest += fields.skip();
    }
  }
  return out;
}

[[nodiscard]] inline value_type read_type(wire_reader in) {
  value_type out{value_kind::unknown};
  while (in.next()) {
    const auto* entry = std::find_if(type_fields.data(), type_fields.data() + type_fields.size(),
                                     [&](const auto& known) { return known.first == in.field(); });
    if (entry == type_fields.data() + type_fields.size()) {
      out.rest += in.skip();
      continue;
    }
    out.kind = entry->second;
    const bool wraps = out.kind == value_kind::sequence || out.kind == value_kind::optional;
    for (wire_reader inner = in.message(); inner.next();) {
      if (inner.field() == (wraps ? 1U : 2U) && (wraps || out.kind == value_kind::map))
        out.item = read_type(inner.nested());
      else if (inner.field() == 1)
        out.type = read_dtype(inner, out.inner_rest);
      else if (inner.field() == 2 && !wraps)
        out.dims = read_dims(inner.message());
      else
        out.inner_rest += inner.skip();
    }
  }
  return out;
}

}  // namespace graft::detail::onnx_proto
