#pragma once

#include <graft/formats/detail/onnx_fields.hpp>
#include <graft/formats/onnx_writer.hpp>
#include <graft/serial/wire.hpp>
#include <map>

namespace graft {

namespace detail::onnx_proto {

/// A residue, with the occurrences of one field taken out. See `read_pair` and `read_shape` for what they hold.
struct sifted_residue {
  std::string others;
  std::vector<std::string_view> taken;

  sifted_residue(std::string_view rest, std::uint32_t field) {
    const blob bytes(nullptr, rest);
    for (detail::wire_reader in(bytes); in.next();) {
      if (in.field() == field && in.is(detail::wire_reader::type::length_delimited))
        taken.push_back(in.text());
      else
        others += in.skip();
    }
  }
};

/// Whether a tensor's elements are in its residue as the file spelled them, which is then written in their place.
[[nodiscard]] inline bool has_own_spelling(const tensor& data) {
  const blob bytes(nullptr, data.ge ? std::string_view() : data.rest);
  for (detail::wire_reader in(bytes); in.next(); in.skip())
    if (in.field() == typed_field(data.type)) return true;
  return false;
}

class writer {
 public:
  [[nodiscard]] wire_writer write_model(const model& source) && {
    if (source.dialect != dialect::onnx)
      throw failure(error_kind::file,
                    {"an .onnx file cannot hold a GE model; write .air or .json, or lower it to ONNX"});
    const sifted_residue rest(source.rest, model_field::metadata);
    out_.raw(rest.others);
    number(model_field::ir_version, source.ir_version);
    out_.text_if_any(model_field::producer, source.producer);
    out_.text_if_any(model_field::producer_version, source.producer_version);
    out_.text_if_any(model_field::doc, source.doc);
    put(model_field::graph, source.main);
    put(model_field::opset, source.opsets);
    pairs(model_field::metadata, source.metadata, rest);
    put(model_field::function, source.functions);
    return std::move(out_);
  }

 private:
  template <std::invocable Body> void message(std::uint32_t field, std::string_view rest, Body body) {
    out_.message(field, [&] {
      out_.raw(rest);
      body();
    });
  }
  void number(std::uint32_t field, std::int64_t value) {
    if (value != 0) out_.integer(field, value);
  }
  void element_type(std::uint32_t field, dtype type) {
    if (type >= dtype::dual_sub_int8) throw failure(error_kind::file, {"ONNX has no type ", type});
    number(field, static_cast<std::int64_t>(type));
  }

  void put(std::uint32_t field, std::int64_t value) { out_.integer(field, value); }
  void put(std::uint32_t field, float value) { out_.real(field, value); }
  void put(std::uint32_t field, const std::string& value) { out_.text(field, value); }
  template <class T> void put(std::uint32_t field, const std::vector<T>& items) {
    for (const T& item : items) put(field, item);
  }

  void pairs(std::uint32_t field, const text_pairs& entries, const sifted_residue& owner_rest) {
    std::map<std::string_view, std::string_view> unknown;  // by key
    for (const std::string_view entry : owner_rest.taken) {
      const blob bytes(nullptr, entry);
      detail::wire_reader in(bytes);
      if (!in.next() || in.field() != 1) continue;
      const std::string_view key = in.text();
      unknown[key] = entry.substr(in.consumed().size());
    }
    for (const auto& entry : entries)
      out_.message(field, [&] {
        put(1, entry.first);
        put(2, entry.second);
        if (const auto found = unknown.find(entry.first); found != unknown.end()) out_.raw(found->second);
      });
  }

  void put(std::uint32_t field, const opset_import& entry) {
    message(field, entry.rest, [&] {
      out_.text_if_any(1, entry.domain);
      number(2, entry.version);
    });
  }

  void typed_elements(const tensor& data) {
    if (has_own_spelling(data)) return;
    const std::uint32_t field = typed_field(data.type);
    if (field == tensor_field::floats || field == tensor_field::doubles)
      return out_.text_if_any(field, data.data.view());
    std::vector<std::int64_t> numbers(data.data.size() / varint_width(data.type));
    for (std::size_t k = 0; k < numbers.size(); ++k) numbers[k] = read_integer(data.type, data.data.view(), k);
    out_.packed(field, numbers);
  }

  void put(std::uint32_t field, const tensor& data) { put(field, data, data.name); }
  void put(std::uint32_t field, const tensor& data, std::string_view name) {
    const sifted_residue rest(data.ge ? std::string_view() : data.rest, tensor_field::external);
    message(field, rest.others, [&] {
      put(tensor_field::dims, data.dims);
      element_type(tensor_field::type, data.type);
      out_.text_if_any(tensor_field::name, name);
      put(tensor_field::strings, data.strings);
      if (data.storage == tensor_storage::typed)
        typed_elements(data);
      else if (!data.data.empty() || (data.storage == tensor_storage::raw && data.type != dtype::string))
        out_.borrowed(tensor_field::raw, data.data);
      pairs(tensor_field::external, data.external, rest);
      if (data.storage == tensor_storage::external) out_.integer(tensor_field::location, 1);
    });
  }

  void put(std::uint32_t field, const sparse_tensor& data) {
    message(field, data.rest, [&] {
      put(1, data.values);
      put(2, data.indices);
      put(3, data.dims);
    });
  }

  void put(std::uint32_t field, const dimension& dim) {
    message(field, dim.rest, [&] {
      if (dim.size) put(1, *dim.size);
      if (dim.name) put(2, *dim.name);
    });
  }

  void put(std::uint32_t field, const value_type& type) {
    if (type.kind == value_kind::absent) return;
    const bool wraps = type.kind == value_kind::sequence || type.kind == value_kind::optional;
    const sifted_residue rest(type.inner_rest, wraps ? 0 : shape_field);
    const auto contents = [&] {
      if (!wraps) element_type(1, type.type);
      if (type.dims)
        out_.message(shape_field, [&] {
          put(1, *type.dims);
          for (const std::string_view unknown : rest.taken) out_.raw(unknown);
        });
      if (type.item) put(type.kind == value_kind::map ? 2 : 1, *type.item);
    };
    message(field, type.rest, [&] {
      for (const auto& [inner, kind] : type_fields)
        if (kind == type.kind) message(inner, rest.others, contents);
    });
  }

  void declarations(std::uint32_t field, const std::vector<declaration>& list, const graph& owner) {
    for (const declaration& entry : list)
      message(field, entry.rest, [&] {
        out_.text(1, owner.values.name(entry.value));
        put(2, entry.type);
      });
  }

  template <attribute_type T> void held(std::uint32_t field, const attribute_value& value) {
    if (const T* item = value.get<T>()) put(field, *item);
  }

  void put(std::uint32_t field, const attribute& entry) {
    const auto* reference = entry.value.get<attribute_reference>();
    const auto type = std::ranges::find(attribute_kinds, entry.value.kind()) - attribute_kinds.begin();
    if (reference == nullptr && type == std::ssize(attribute_kinds))
      throw failure(error_kind::file, {"ONNX cannot store attribute ", quote(entry.name), ", a ", entry.value.kind(),
                                       "; use .json or .air"});
    message(field, entry.rest, [&] {
      out_.text_if_any(attribute_field::name, entry.name);
      if (reference != nullptr) put(attribute_field::reference, reference->name);
      if (entry.spelling != attribute_spelling::untyped)
        number(attribute_field::type, reference != nullptr ? reference->onnx_type : type);
      if (entry.spelling != attribute_spelling::value_omitted || !is_default(entry.value)) value(entry.value);
    });
  }

  /// Whether leaving the value out says the same, which an edit of the JSON form may have changed.
  [[nodiscard]] static bool is_default(const attribute_value& value) {
    writer probe;
    probe.value(value);
    const std::string bytes = std::move(probe.out_).finish();
    return bytes.find_first_not_of('\0', 1) == std::string::npos;
  }

  void value(const attribute_value& given) {
    held<float>(attribute_field::real, given);
    held<std::int64_t>(attribute_field::integer, given);
    held<std::string>(attribute_field::string, given);
    held<tensor>(attribute_field::tensor, given);
    held<graph>(attribute_field::graph, given);
    held<sparse_tensor>(attribute_field::sparse_tensor, given);
    held<value_type>(attribute_field::value_type, given);
    held<std::vector<float>>(attribute_field::reals, given);
    held<std::vector<std::int64_t>>(attribute_field::integers, given);
    held<std::vector<std::string>>(attribute_field::strings, given);
    held<std::vector<tensor>>(attribute_field::tensors, given);
    held<std::vector<graph>>(attribute_field::graphs, given);
    held<std::vector<sparse_tensor>>(attribute_field::sparse_tensors, given);
    held<std::vector<value_type>>(attribute_field::value_types, given);
  }

  void nodes(std::uint32_t field, const graph& owner) {
    for (const node& op : owner.nodes)
      message(field, op.rest, [&] {
        for (const value_id input : op.inputs) out_.text(node_field::input, owner.values.name(input));
        for (const value_id output : op.outputs) out_.text(node_field::output, owner.values.name(output));
        out_.text_if_any(node_field::name, op.name);
        out_.text_if_any(node_field::type, op.type);
        put<attribute>(node_field::attribute, op.attributes);
        out_.text_if_any(node_field::domain, op.domain);
        if (op.overload) put(node_field::overload, *op.overload);
      });
  }

  void put(std::uint32_t field, const graph& source) {
    message(field, source.rest, [&] {
      nodes(graph_field::node, source);
      out_.text_if_any(graph_field::name, source.name);
      for (const initializer& weight : source.initializers)
        put(graph_field::initializer, weight.data, source.values.name(weight.value));
      declarations(graph_field::input, source.inputs, source);
      declarations(graph_field::output, source.outputs, source);
      declarations(graph_field::value_info, source.value_info, source);
      put(graph_field::sparse_initializer, source.sparse_initializers);
    });
  }

  void put(std::uint32_t field, const function& source) {
    message(field, source.rest, [&] {
      out_.text_if_any(function_field::name, source.name);
      for (const declaration& input : source.body.inputs)
        out_.text(function_field::input, source.body.values.name(input.value));
      for (const declaration& output : source.body.outputs)
        out_.text(function_field::output, source.body.values.name(output.value));
      put(function_field::parameter, source.parameters);
      nodes(function_field::node, source.body);
      put(function_field::opset, source.opsets);
      out_.text_if_any(function_field::domain, source.domain);
      put<attribute>(function_field::default_attribute, source.defaults);
      declarations(function_field::value_info, source.body.value_info, source.body);
      out_.text_if_any(function_field::overload, source.overload);
    });
  }

  detail::wire_writer out_;
};

}  // namespace detail::onnx_proto

GRAFT_INLINE result<std::string> write_onnx(const model& source) {
  return detail::catch_faults<std::string>([&] { return detail::onnx_proto::writer().write_model(source).finish(); });
}

GRAFT_INLINE result<std::vector<blob>> write_onnx_parts(const model& source) {
  return detail::catch_faults<std::vector<blob>>(
      [&] { return detail::onnx_proto::writer().write_model(source).parts(); });
}

}  // namespace graft
