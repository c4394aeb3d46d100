// GE's TensorDescriptor and TensorDef.
#pragma once

#include <graft/ir/ge.hpp>
#include <graft/serial/serializer.hpp>

namespace graft::detail {

namespace descriptor_field {
enum : std::uint32_t { name = 1, type = 2, shape = 3, layout = 4, attributes = 5, groups = 6 };
}

inline void write_row(wire_writer& out, std::uint32_t field, const auto& row) {
  out.message(field, [&] { out.packed(1, row); });
}

template <class T> [[nodiscard]] std::vector<T> read_row(wire_reader in) {
  std::vector<T> row;
  while (in.next()) {
    if (in.field() != 1) in.fail({"a list of numbers has the unknown field ", in.field()});
    if constexpr (std::same_as<T, float>)
      in.reals(row);
    else
      in.integers(row);
  }
  return row;
}

/// AttrGroups that hold one tensor group and nothing else.
[[nodiscard]] inline std::string symbolic_groups(const descriptor& port) {
  wire_writer out;
  out.message(2, [&] {
    out.message(3, [&] {
      for (const std::string& dim : port.symbolic_shape) out.text(1, dim);
      for (const std::string& item : port.symbolic_value) out.text(2, item);
    });
  });
  return std::move(out).finish();
}

/// Groups that would not be written back as they are stay in the residue.
inline void read_symbolic_groups(wire_reader& in, descriptor& port) {
  const std::string_view stored = wire_reader(in).text();
  descriptor found;
  for (wire_reader groups = in.message(); groups.next();) {
    if (groups.field() != 2) {
      groups.skip();
      continue;
    }
    for (wire_reader group = groups.message(); group.next();) {
      if (group.field() != 3) {
        group.skip();
        continue;
      }
      for (wire_reader entry = group.message(); entry.next();) {
        if (entry.field() > 2)
          entry.skip();
        else
          (entry.field() == 1 ? found.symbolic_shape : found.symbolic_value).emplace_back(entry.text());
      }
    }
  }
  if ((found.symbolic_shape.empty() && found.symbolic_value.empty()) || symbolic_groups(found) != stored) {
    port.rest += in.consumed();
    return;
  }
  port.symbolic_shape = std::move(found.symbolic_shape);
  port.symbolic_value = std::move(found.symbolic_value);
}

[[nodiscard]] inline std::int64_t ge_type(dtype type, int dtype_info::* numbering) {
  if (info(type).*numbering < 0) throw failure(error_kind::file, {"GE has no type ", type});
  return info(type).*numbering;
}

inline void write_before_attributes(wire_writer& out, const descriptor& port) {
  out.text_if_any(descriptor_field::name, port.name);
  if (port.type != dtype::undefined) out.integer(descriptor_field::type, ge_type(port.type, &dtype_info::ge_stored));
  if (port.dims) write_row(out, descriptor_field::shape, *port.dims);
  out.text_if_any(descriptor_field::layout, port.layout);
}

inline void write_after_attributes(wire_writer& out, const descriptor& port) {
  if (!port.symbolic_shape.empty() || !port.symbolic_value.empty())
    out.text(descriptor_field::groups, symbolic_groups(port));
  out.raw(port.rest);
}

inline void write_descriptor(wire_writer& out, std::uint32_t field, const descriptor& port) {
  out.message(field, [&] {
    write_before_attributes(out, port);
    write_attribute_map(out, descriptor_field::attributes, port.attributes);
    write_after_attributes(out, port);
  });
}

[[nodiscard]] inline descriptor read_descriptor(wire_reader in) {
  descriptor port;
  merged_message shape;
  while (in.next()) {
    switch (in.field()) {
      case descriptor_field::name: port.name = in.text(); break;
      case descriptor_field::type: port.type = from_ge_stored(in.integer()); break;
      case descriptor_field::shape: shape.add(in.message()); break;
      case descriptor_field::layout: port.layout = in.text(); break;
      case descriptor_field::attributes: read_attribute_entry(in.nested(), port.attributes); break;
      case descriptor_field::groups: read_symbolic_groups(in, port); break;
      default: port.rest += in.skip();
    }
  }
  if (shape) port.dims = read_row<std::int64_t>(shape.reader());
  settle_map(port.attributes);
  return port;
}

inline void write_ge_tensor(wire_writer& out, std::uint32_t field, const tensor& data) {
  descriptor port = data.ge ? *data.ge : descriptor{.dims = std::vector<std::int64_t>(), .layout = "ND"};
  port.type = data.type;
  if (port.dims || !data.dims.empty()) port.dims = data.dims;
  out.message(field, [&] {
    write_descriptor(out, 1, port);
    if (!data.strings.empty())
      out.text(2, pack_ge_strings(data.strings));
    else if (const blob bytes = or_throw(data.bytes()); bytes.size() > 0)
      out.borrowed(2, bytes);
    if (data.ge) out.raw(data.rest);
  });
}

[[nodiscard]] inline tensor read_ge_tensor(wire_reader in) {
  tensor data;
  merged_message described;
  while (in.next()) {
    if (in.field() == 1)
      described.add(in.message());
    else if (in.field() == 2)
      data.data = in.bytes();
    else
      data.rest += in.skip();
  }
  descriptor port = described ? read_descriptor(described.reader()) : descriptor();
  data.type = port.type;
  data.dims = port.dims.value_or(std::vector<std::int64_t>());
  data.ge = std::make_shared<const descriptor>(std::move(port));
  return data;
}

}  // namespace graft::detail
