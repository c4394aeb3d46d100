#pragma once

#include <graft/ir/graph.hpp>

namespace graft {

enum class dialect : std::uint8_t { onnx, ge };

inline constexpr std::string_view ge_domain = "ge";

/// The default domain has two spellings; this is the empty one.
[[nodiscard]] constexpr std::string_view canonical_domain(std::string_view domain) {
  return domain == "ai.onnx" ? std::string_view() : domain;
}

struct opset_import {
  std::string domain;
  std::int64_t version = 0;
  residue rest{};
};

/// An operator that an ONNX model defines by a graph.
struct function {
  std::string domain, name, overload;
  graph body;
  std::vector<std::string> parameters;
  attribute_list defaults;
  std::vector<opset_import> opsets;
  residue rest;
};

struct model {
  graft::dialect dialect = dialect::onnx;
  graph main{};
  std::int64_t ir_version = 10;
  std::vector<opset_import> opsets{};
  std::vector<function> functions{};
  std::string producer{}, producer_version{}, doc{};
  text_pairs metadata{};
  // GE only:
  std::string name{};
  std::vector<graph> subgraphs{};
  attribute_list attributes{};

  residue rest{};
};

[[nodiscard]] inline std::optional<std::int64_t> opset_of(std::span<const opset_import> imports,
                                                          std::string_view domain) {
  if (domain == ge_domain) return std::numeric_limits<std::int32_t>::max();  // GE has no versions
  std::optional<std::int64_t> highest;                                       // a file may import a domain twice
  for (const opset_import& entry : imports)
    if (canonical_domain(entry.domain) == canonical_domain(domain) && !(highest >= entry.version))
      highest = entry.version;
  return highest;
}

/// From IR version 4 on, a caller may feed an initializer that is also an input, so its data proves nothing.
[[nodiscard]] inline bool initializers_are_overridable(const model& source) { return source.ir_version >= 4; }

namespace detail {
/// Copies of all but the nodes, and of all but the main graph. The bindings name every member, so that a new one cannot
/// be forgotten here.
[[nodiscard]] inline graph without_nodes(const graph& source) {
  const auto& [name, values, nodes, inputs, outputs, value_info, weights, sparse, listed_inputs, listed_outputs,
               attributes, rest, captured] = source;
  return {name,          values,         {},         inputs, outputs, value_info, weights, sparse,
          listed_inputs, listed_outputs, attributes, rest};
}

[[nodiscard]] inline model with_main(const model& source, graph body) {
  const auto& [dialect, main, ir_version, opsets, functions, producer, version, doc, metadata, name, subgraphs,
               attributes, rest] = source;
  return {dialect, std::move(body), ir_version, opsets,    functions,  producer, version,
          doc,     metadata,        name,       subgraphs, attributes, rest};
}

/// Makes the inputs that have an initializer constants, and counts them.
inline std::size_t drop_initialized_inputs(graph& target) {
  std::vector<bool> initialized(target.values.size());
  for (const initializer& weight : target.initializers)
    if (weight.value != value_id::none) initialized[to_index(weight.value)] = true;
  return std::erase_if(target.inputs, [&](const declaration& input) {
    return input.value != value_id::none && initialized[to_index(input.value)];
  });
}
}  // namespace detail

}  // namespace graft
