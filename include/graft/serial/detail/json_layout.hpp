// The members of each part of a model in JSON. One list serves for reading and for writing.
#pragma once

#include <graft/ir/model.hpp>

namespace graft::detail {

template <class T> struct json_layout;

template <> struct json_layout<descriptor> {
  static void members(auto& io, auto& x) {
    io("name", x.name);
    io("dtype", x.type);
    io("dims", x.dims);
    io("layout", x.layout);
    io("symbolic_shape", x.symbolic_shape);
    io("symbolic_value", x.symbolic_value);
    io("attributes", x.attributes);
    io.other(x.rest);
  }
};

template <> struct json_layout<tensor> {
  static void members(auto& io, auto& x) {
    io("name", x.name);
    io("dtype", x.type);
    io("dims", x.dims);
    io("storage", x.storage);
    io("external", x.external);
    io("strings", x.strings);
    io("descriptor", x.ge);
    io.elements(x);
    io.other(x.rest);
  }
};

template <> struct json_layout<sparse_tensor> {
  static void members(auto& io, auto& x) {
    io("dims", x.dims);
    io("values", x.values);
    io("indices", x.indices);
    io.other(x.rest);
  }
};

template <> struct json_layout<dimension> {
  static void members(auto& io, auto& x) {
    io("size", x.size);
    io("name", x.name);
    io.other(x.rest);
  }
};

template <> struct json_layout<value_type> {
  static void members(auto& io, auto& x) {
    io("kind", x.kind);
    io("dtype", x.type);
    io("dims", x.dims);
    io("item", x.item);
    io.other(x.rest);
    io.other(x.inner_rest, "inner_other");
  }
};

template <> struct json_layout<attribute_reference> {
  static void members(auto& io, auto& x) {
    io("name", x.name);
    io("onnx_type", x.onnx_type);
  }
};

template <> struct json_layout<attribute> {
  static void members(auto& io, auto& x) {
    io.required("name", x.name);
    io.tagged(x.value);
    io("spelling", x.spelling);
    io.other(x.rest);
  }
};

template <> struct json_layout<named_attributes> {
  static void members(auto& io, auto& x) {
    io("name", x.name);
    io("attributes", x.attributes);
    io.other(x.rest);
  }
};

template <> struct json_layout<ge_details> {
  static void members(auto& io, auto& x) {
    io("control_inputs", x.control_inputs);
    io("subgraphs", x.subgraphs);
    io("edges", x.edge_spelling);
    io("inputs", x.inputs);
    io("outputs", x.outputs);
  }
};

template <> struct json_layout<node> {
  static void members(auto& io, auto& x) {
    io.required("type", x.type);
    io("domain", x.domain);
    io("overload", x.overload);
    io("name", x.name);
    io("inputs", x.inputs);
    io("outputs", x.outputs);
    io("attributes", x.attributes);
    io("ge", x.ge);
    io.other(x.rest);
  }
};

template <> struct json_layout<declaration> {
  static void members(auto& io, auto& x) {
    io.required("name", x.value);
    io("type", x.type);
    io.other(x.rest);
  }
};

template <> struct json_layout<initializer> {
  static void members(auto& io, auto& x) {
    io.required("name", x.value);
    io.required("tensor", x.data);
  }
};

template <> struct json_layout<graph> {
  static void members(auto& io, auto& x) {
    io.names_in(x.values);
    io("name", x.name);
    io("inputs", x.inputs);
    io("outputs", x.outputs);
    io("nodes", x.nodes);
    io("initializers", x.initializers);
    io("sparse_initializers", x.sparse_initializers);
    io("value_info", x.value_info);
    io("listed_inputs", x.listed_inputs);
    io("listed_outputs", x.listed_outputs);
    io("attributes", x.attributes);
    io.other(x.rest);
  }
};

template <> struct json_layout<opset_import> {
  static void members(auto& io, auto& x) {
    io("domain", x.domain);
    io("version", x.version);
    io.other(x.rest);
  }
};

template <> struct json_layout<function> {
  static void members(auto& io, auto& x) {
    io("domain", x.domain);
    io("name", x.name);
    io("overload", x.overload);
    io("opsets", x.opsets);
    io("parameters", x.parameters);
    io("defaults", x.defaults);
    io.required("body", x.body);
    io.other(x.rest);
  }
};

template <> struct json_layout<model> {
  static void members(auto& io, auto& x) {
    io.version();
    io.required("dialect", x.dialect);
    io("name", x.name);
    io.always("ir_version", x.ir_version);
    io("opsets", x.opsets);
    io("producer", x.producer);
    io("producer_version", x.producer_version);
    io("doc", x.doc);
    io("metadata", x.metadata);
    io.required("graph", x.main);
    io("subgraphs", x.subgraphs);
    io("functions", x.functions);
    io("attributes", x.attributes);
    io.other(x.rest);
  }
};

template <class T>
concept has_layout = requires { sizeof(json_layout<T>); };

inline constexpr std::int64_t json_format_version = 1;

[[nodiscard]] constexpr std::array<std::string_view, 2> enum_names(dialect) { return {"onnx", "ge"}; }
[[nodiscard]] constexpr std::array<std::string_view, 3> enum_names(tensor_storage) {
  return {"raw", "typed", "external"};
}
[[nodiscard]] constexpr std::array<std::string_view, 4> enum_names(attribute_spelling) {
  return {"plain", "untyped", "value_omitted", "several_values"};
}
[[nodiscard]] constexpr auto enum_names(value_kind) {
  std::array<std::string_view, static_cast<std::size_t>(value_kind::map) + 1> names;
  for (std::size_t k = 0; k < names.size(); ++k) names[k] = to_string(static_cast<value_kind>(k));
  return names;
}

template <class T>
concept named_enum = requires(T value) { enum_names(value); };
template <class T>
concept json_array = requires(T list) { list.emplace_back(); };
template <class T>
concept json_nullable = requires(T maybe) {
  *maybe;
  static_cast<bool>(maybe);
};

}  // namespace graft::detail
