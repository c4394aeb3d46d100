// The members of each part of a model in JSON. One list serves for reading and for writing.
#pragma once

#include <graft/ir/model.hpp>

namespace graft::detail {

template <class T> struct json_layout;

template <> struct json_layout<descriptor> {
  static void members(auto& io, auto& x) {
    io("name", x.name)("dtype", x.type)("dims", x.dims)("layout", x.layout)("symbolic_shape", x.symbolic_shape)(
        "symbolic_value", x.symbolic_value)("attributes", x.attributes)
        .other(x.rest);
  }
};

template <> struct json_layout<tensor> {
  static void members(auto& io, auto& x) {
    io("name", x.name)("dtype", x.type)("dims", x.dims)("storage", x.storage)("external", x.external)(
        "strings", x.strings)("descriptor", x.ge)
        .elements(x)
        .other(x.rest);
  }
};

template <> struct json_layout<sparse_tensor> {
  static void members(auto& io, auto& x) { io("dims", x.dims)("values", x.values)("indices", x.indices).other(x.rest); }
};

template <> struct json_layout<dimension> {
  static void members(auto& io, auto& x) { io("size", x.size)("name", x.name).other(x.rest); }
};

template <> struct json_layout<value_type> {
  static void members(auto& io, auto& x) {
    io("kind", x.kind)("dtype", x.type)("dims", x.dims)("item", x.item)
        .other(x.rest)
        .other(x.inner_rest, "inner_other");
  }
};

template <> struct json_layout<attribute_reference> {
  static void members(auto& io, auto& x) { io("name", x.name)("onnx_type", x.onnx_type); }
};

template <> struct json_layout<attribute> {
  static void members(auto& io, auto& x) {
    io.required("name", x.name).tagged(x.value)("spelling", x.spelling).other(x.rest);
  }
};

template <> struct json_layout<named_attributes> {
  static void members(auto& io, auto& x) { io("name", x.name)("attributes", x.attributes).other(x.rest); }
};

template <> struct json_layout<ge_details> {
  static void members(auto& io, auto& x) {
    io("control_inputs", x.control_inputs)("subgraphs", x.subgraphs)("edges", x.edge_spelling)("inputs", x.inputs)(
        "outputs", x.outputs);
  }
};

template <> struct json_layout<node> {
  static void members(auto& io, auto& x) {
    io.required("type", x.type)("domain", x.domain)("overload", x.overload)("name", x.name)("inputs", x.inputs)(
          "outputs", x.outputs)("attributes", x.attributes)("ge", x.ge)
        .other(x.rest);
  }
};

template <> struct json_layout<declaration> {
  static void members(auto& io, auto& x) { io.required("name", x.value)("type", x.type).other(x.rest); }
};

template <> struct json_layout<initializer> {
  static void members(auto& io, auto& x) { io.required("name", x.value).required("tensor", x.data); }
};

template <> struct json_layout<graph> {
  static void members(auto& io, auto& x) {
    io.names_in(x.values)("name", x.name)("inputs", x.inputs)("outputs", x.outputs)("nodes", x.nodes)(
        "initializers", x.initializers)("sparse_initializers", x.sparse_initializers);
    io("value_info", x.value_info)("listed_inputs", x.listed_inputs)("listed_outputs", x.listed_outputs)("attributes",
                                                                                                         x.attributes)
        .other(x.rest);
  }
};

template <> struct json_layout<opset_import> {
  static void members(auto& io, auto& x) { io("domain", x.domain)("version", x.version).other(x.rest); }
};

template <> struct json_layout<function> {
  static void members(auto& io, auto& x) {
    io("domain", x.domain)("name", x.name)("overload", x.overload)("opsets", x.opsets)("parameters", x.parameters)(
        "defaults", x.defaults)
        .required("body", x.body)
        .other(x.rest);
  }
};

template <> struct json_layout<model> {
  static void members(auto& io, auto& x) {
    io.version()
        .required("dialect", x.dialect)("name", x.name)
        .always("ir_version", x.ir_version)("opsets", x.opsets)("producer", x.producer)(
            "producer_version", x.producer_version)("doc", x.doc)("metadata", x.metadata);
    io.required("graph", x.main)("subgraphs", x.subgraphs)("functions", x.functions)("attributes", x.attributes)
        .other(x.rest);
  }
};

template <class T>
concept has_layout = requires {
  sizeof(json_layout<T>);
};

inline constexpr std::int64_t json_format_version = 1;

[[nodiscard]] constexpr std::array<std::string_view, 2> enum_names(dialect) { return {"onnx", "ge"}; }
[[nodiscard]] constexpr std::array<std::string_view, 3> enum_names(tensor_storage) {
  return {"raw", "typed", "external"};
}
[[nodiscard]] constexpr std::array<std::string_view, 3> enum_names(attribute_spelling) {
  return {"plain", "untyped", "value_omitted"};
}
[[nodiscard]] constexpr auto enum_names(value_kind) {
  std::array<std::string_view, static_cast<std::size_t>(value_kind::map) + 1> names;
  for (std::size_t k = 0; k < names.size(); ++k) names[k] = to_string(static_cast<value_kind>(k));
  return names;
}

template <class T>
concept named_enum = requires(T value) {
  enum_names(value);
};
template <class T>
concept json_array = requires(T list) {
  list.emplace_back();
};
template <class T>
concept json_nullable = requires(T maybe) {
  *maybe;
  static_cast<bool>(maybe);
};

}  // namespace graft::detail
