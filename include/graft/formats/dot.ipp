#pragma once

#include <graft/formats/dot.hpp>

namespace graft {

namespace detail {

/// A quoted label in which nothing from the model is an escape or an entity. Bytes outside ASCII pass as they are.
[[nodiscard]] inline std::string dot_label(std::initializer_list<std::string_view> lines) {
  std::string out;
  for (const std::string_view line : lines) {
    if (!out.empty() && !line.empty()) out += "\\n";
    for (const char letter : printable(line))
      out += letter == '&'                     ? std::string("&amp;")
             : letter == '"' || letter == '\\' ? std::string{'\\', letter}
                                               : std::string{letter};
  }
  return "label=\"" + out + "\"";
}

}  // namespace detail

GRAFT_INLINE std::string write_dot(const model& source, const analysis* known) {
  const graph& main = source.main;
  std::string out = "digraph {\n  node [shape=box, style=rounded];\n";
  std::vector<std::string> origin(main.values.size());
  std::unordered_map<std::string_view, std::size_t> by_name;
  const auto edge = [&](value_id value, const std::string& to) {
    if (value == value_id::none || origin[to_index(value)].empty()) return;
    out += concat({"  ", origin[to_index(value)], " -> ", to, " [",
                   detail::dot_label({known != nullptr ? to_string((*known)[value]) : ""}), "];\n"});
  };
  for (std::size_t k = 0; k < main.inputs.size() && source.dialect == dialect::onnx; ++k) {
    if (main.inputs[k].value == value_id::none) continue;
    origin[to_index(main.inputs[k].value)] = concat({"in", k});
    out +=
        concat({"  in", k, " [shape=ellipse, ", detail::dot_label({main.values.name(main.inputs[k].value)}), "];\n"});
  }
  for (std::size_t k = 0; k < main.nodes.size(); ++k) {
    by_name[main.nodes[k].name] = k;
    for (const value_id output : main.nodes[k].outputs)
      if (output != value_id::none) origin[to_index(output)] = concat({"n", k});
    out += concat({"  n", k, " [", detail::dot_label({main.nodes[k].type, main.nodes[k].name}), "];\n"});
  }
  for (std::size_t k = 0; k < main.nodes.size(); ++k) {
    for (const value_id input : values_read(main, main.nodes[k])) edge(input, concat({"n", k}));
    for (const std::string& name : main.nodes[k].ge ? main.nodes[k].ge->control_inputs : std::vector<std::string>())
      if (by_name.contains(name)) out += concat({"  n", by_name[name], " -> n", k, " [style=dashed];\n"});
  }
  for (std::size_t k = 0; k < main.outputs.size() && source.dialect == dialect::onnx; ++k) {
    out +=
        concat({"  out", k, " [shape=ellipse, ", detail::dot_label({main.values.name(main.outputs[k].value)}), "];\n"});
    edge(main.outputs[k].value, concat({"out", k}));
  }
  return out + "}\n";
}

}  // namespace graft
