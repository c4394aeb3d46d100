#pragma once

#include <graft/formats/dot.hpp>

namespace graft {

namespace detail {

/// A quoted label in which nothing from the model is an escape or an entity. Bytes outside ASCII pass as they are.
[[nodiscard]] inline std::string dot_label(std::initializer_list<std::string_view> lines) {
  constexpr std::size_t longest_line = 1000;  // Graphviz refuses a very long one
  std::string out;
  for (const std::string_view line : lines) {
    if (!out.empty() && !line.empty()) out += "\\n";
    for (const char letter : printable(line.substr(0, longest_line)))
      out += letter == '&'                     ? std::string("&amp;")
             : letter == '"' || letter == '\\' ? std::string{'\\', letter}
                                               : std::string{letter};
  }
  return "label=\"" + out + "\"";
}

class dot_writer {
 public:
  dot_writer(const model& source, const analysis* known, dot_detail shown, std::span<const std::vector<node_id>> nests)
      : main_(source.main),
        known_(known),
        has_ends_(source.dialect == dialect::onnx),
        brief_(known != nullptr && shown == dot_detail::data_flow),
        origin_(main_.values.size()),
        is_output_(main_.values.size()) {
    for (const declaration& output : main_.outputs)
      if (output.value != value_id::none) is_output_[to_index(output.value)] = true;
    for (std::size_t number = 0; number < nests.size(); ++number)
      for (const node_id id : nests[number]) nest_names_.try_emplace(id, concat({"nest ", number, "/"}));
    if (known != nullptr)
      for (const guard& needed : known->guards()) guards_[needed.node_name].push_back(needed.holds);
  }

  [[nodiscard]] std::string write() && {
    out_ =
        "digraph {\n  graph [fontname=Helvetica, fontsize=11, labeljust=l, style=rounded, color=gray60, ranksep=0.2];\n"
        "  node [fontname=Helvetica, fontsize=12, shape=box, style=\"rounded,filled\", fillcolor=white, height=0.3];\n"
        "  edge [fontname=Helvetica, fontsize=10, arrowsize=0.6];\n";
    for (std::size_t k = 0; k < main_.inputs.size() && has_ends_; ++k) {
      const value_id id = main_.inputs[k].value;
      if (id != value_id::none && (!brief_ || (*known_)[id].from_data))
        write_end(origin_[to_index(id)] = concat({"in", k}), id);
    }
    write_nodes();
    for (std::size_t k = 0; k < main_.nodes.size(); ++k)
      if (is_drawn(main_.nodes[k])) write_edges_to(k);
    for (std::size_t k = 0; k < main_.outputs.size() && has_ends_; ++k) {
      write_end(concat({"out", k}), main_.outputs[k].value);
      write_edge(main_.outputs[k].value, concat({"out", k}), true);
    }
    return out_ + "}\n";
  }

 private:
  /// Longer shapes and guards would make the picture wide.
  static constexpr std::size_t longest_label = 60, deepest_scope = 8;

  [[nodiscard]] std::string shortened(const std::string& text) const {
    return brief_ && text.size() > longest_label ? text.substr(0, longest_label) + "..." : text;
  }

  [[nodiscard]] bool is_vague(const node& op) const {
    return known_ != nullptr && std::ranges::any_of(op.outputs, [&](value_id id) {
             return id != value_id::none && !is_exact((*known_)[id]);
           });
  }

  [[nodiscard]] bool is_drawn(const node& op) const {
    const auto matters = [&](value_id id) {
      return id != value_id::none && ((*known_)[id].from_data || is_output_[to_index(id)]);
    };
    return !brief_ || is_ge_output(op) || is_vague(op) || guards_.contains(node_name(main_, op)) ||
           !captures(op).empty() || std::ranges::any_of(op.outputs, matters);
  }

  [[nodiscard]] static std::vector<std::string_view> scopes_of(std::string_view name) {
    std::vector<std::string_view> out;
    for (std::size_t end = 0; out.size() < deepest_scope && (end = name.find('/')) != std::string_view::npos;
         name.remove_prefix(end + 1))
      if (end > 0) out.push_back(name.substr(0, end));
    return out;
  }

  void write_nodes() {
    std::map<std::vector<std::string_view>, std::vector<std::size_t>> by_scope;
    const bool draws_nests = !nest_names_.empty();
    for (std::size_t k = 0; k < main_.nodes.size(); ++k)
      if (is_drawn(main_.nodes[k]))
        by_scope[scopes_of(draws_nests ? nest_names_[static_cast<node_id>(k)] : main_.nodes[k].name)].push_back(k);
    std::vector<std::string_view> open;
    std::size_t clusters = 0;
    for (const auto& [scopes, members] : by_scope) {
      const auto shared =
          to_index(std::mismatch(open.begin(), open.end(), scopes.begin(), scopes.end()).first - open.begin());
      for (; open.size() > shared; open.pop_back()) out_ += "  }\n";
      for (; open.size() < scopes.size(); open.push_back(scopes[open.size()]))
        out_ += concat({"  subgraph cluster", clusters++, " { ", dot_label({scopes[open.size()]}), ";\n"});
      for (const std::size_t k : members) write_node(k);
    }
    for (; !open.empty(); open.pop_back()) out_ += "  }\n";
  }

  void write_node(std::size_t position) {
    const node& op = main_.nodes[position];
    by_name_[op.name] = position;
    for (const value_id output : op.outputs)
      if (output != value_id::none) origin_[to_index(output)] = concat({"n", position});
    const auto guarded = guards_.find(node_name(main_, op));
    const std::string needs = guarded != guards_.end() ? shortened(join(guarded->second, "; ")) : "";
    const char* colour = is_vague(op) ? ", fillcolor=salmon" : !needs.empty() ? ", fillcolor=khaki" : "";
    out_ += concat({"  n", position, " [",
                    dot_label({op.type, brief_ && !is_ge_input(op) ? std::string_view() : op.name, needs}), colour,
                    "];\n"});
  }

  void write_end(const std::string& name, value_id id) {
    out_ += concat({"  ", name, " [shape=ellipse, ", dot_label({main_.values.name(id)}), "];\n"});
  }

  /// Whether a value has another type or shape than the first tensor of data that its node reads.
  [[nodiscard]] bool is_news(value_id id) const {
    if (!brief_ || !origin_[to_index(id)].starts_with('n')) return true;
    const node& maker = main_.nodes[std::stoul(origin_[to_index(id)].substr(1))];
    const auto first = std::ranges::find_if(maker.inputs, [&](value_id input) { return (*known_)[input].from_data; });
    return first == maker.inputs.end() || to_string((*known_)[*first]) != to_string((*known_)[id]);
  }

  void write_edges_to(std::size_t position) {
    const node& op = main_.nodes[position];
    for (const value_id input : values_read(main_, op)) write_edge(input, concat({"n", position}), false);
    for (const std::string& name : op.ge ? op.ge->control_inputs : std::vector<std::string>())
      if (by_name_.contains(name)) out_ += concat({"  n", by_name_[name], " -> n", position, " [style=dashed];\n"});
  }

  void write_edge(value_id id, const std::string& to, bool is_last) {
    if (id == value_id::none || origin_[to_index(id)].empty()) return;
    const bool is_labelled =
        known_ != nullptr && (is_last || (is_news(id) && (!brief_ || labelled_.insert(id).second)));
    out_ += concat({"  ", origin_[to_index(id)], " -> ", to, " [",
                    dot_label({is_labelled ? shortened(to_string((*known_)[id])) : ""}), "];\n"});
  }

  const graph& main_;
  const analysis* known_;
  bool has_ends_, brief_;
  std::vector<std::string> origin_;  // by value, what it comes from in the picture
  std::vector<bool> is_output_;
  std::set<value_id> labelled_;
  std::map<node_id, std::string> nest_names_;  // each as a scope
  std::map<std::string_view, std::vector<condition>> guards_;
  std::unordered_map<std::string_view, std::size_t> by_name_;
  std::string out_;
};

}  // namespace detail

GRAFT_INLINE std::string write_dot(const model& source, const analysis* known, dot_detail shown,
                                   std::span<const std::vector<node_id>> nests) {
  return detail::dot_writer(source, known, shown, nests).write();
}

}  // namespace graft
