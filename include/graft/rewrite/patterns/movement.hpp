// Rewrites of the operators that cut, join and pad tensors.
#pragma once

#include <graft/ops/onnx/containers.hpp>
#include <graft/ops/onnx/indexing.hpp>
#include <graft/ops/onnx/movement.hpp>
#include <graft/ops/onnx/reshaping.hpp>
#include <graft/rewrite/patterns/common.hpp>

namespace graft::rewrites {

namespace detail {
/// The operands of a Slice, with its axes counted from the front.
struct slice_operands {
  integer_list starts, ends, axes, steps;
};

/// Nothing unless all are constant.
[[nodiscard]] inline std::optional<slice_operands> operands_of(rewrite_context<onnx::Slice> c) {
  for (std::size_t port = 1; port < c.input_count(); ++port)
    if (c.has(port) && !c.is_constant(port)) return std::nullopt;
  slice_operands out{onnx::attribute_or_input(c, c.list("starts"), 1), onnx::attribute_or_input(c, c.list("ends"), 2),
                     onnx::attribute_or_input(c, c.list("axes"), 3), onnx::attribute_or_input(c, {}, 4)};
  out.axes = out.axes.empty() ? math::count_up(0, out.starts.size()) : c.axes(out.axes, c.rank(0));
  if (out.steps.empty()) out.steps = integer_list::filled(out.starts.size(), 1);
  return out;
}

inline void become_slice(match_site m, value_id source, const slice_operands& cuts) {
  const bool has_steps = std::ranges::count(cuts.steps, 1) < std::ssize(cuts.steps);
  constexpr value_id none = value_id::none;
  m.become<onnx::Slice>({source, none, none, none, has_steps ? m.editor().integers(cuts.steps) : none},
                        {{"starts", cuts.starts}, {"ends", cuts.ends}, {"axes", cuts.axes}});
}

/// Consecutive positions along one dim of a fixed size.
struct run {
  std::size_t dim;
  std::int64_t begin, end;
};

/// Nothing unless the Slice takes such a run, and all of the other dims.
[[nodiscard]] inline std::optional<run> run_of(rewrite_context<onnx::Slice> c) {
  if (!c.input(0).ranked || !c.output(0).ranked || (c.has("axes") && !c.is_constant("axes"))) return std::nullopt;
  std::optional<run> out;
  const math::progressions plan = onnx::slices_of(c);
  for (std::size_t dim = 0; dim < plan.size(); ++dim) {
    const auto [first, step, count] = plan[dim];
    if (identical(step, 1) && identical(count, c.dims(0)[dim])) continue;
    if (out || !identical(step, 1) || !first.is_constant() || !(count.constant() > 0) || !c.dims(0)[dim].is_constant())
      return std::nullopt;
    out = {dim, first.offset(), first.offset() + count.offset()};
  }
  return out;
}

/// Adds a Split of `source` into parts of these sizes, and gives them.
[[nodiscard]] inline value_list add_split(graph_editor& editor, value_id source, std::size_t dim,
                                          const std::vector<std::int64_t>& sizes) {
  value_list parts;
  while (parts.size() < sizes.size()) parts.push_back(editor.new_value("Split"));
  emit_into<onnx::Split>(editor, parts, {source}, {{"axis", to_signed(dim)}, {"split", sizes}});
  return parts;
}

[[nodiscard]] inline std::size_t axis_of(rewrite_context<onnx::Concat> c) {
  return c.axis(c.integer("axis"), c.rank(0));
}
}  // namespace detail

struct drop_slice {
  static constexpr std::string_view name = "drop-slice";
  static constexpr std::string_view summary = "Drops a Slice that takes everything";
  static constexpr auto matcher = op<onnx::Slice>(any("x"));

  static void apply(matched<drop_slice> m) {
    if (!detail::same_dims(m.input(0), m.output(0))) return;
    const math::progressions plan = onnx::slices_of(m);
    if (std::ranges::all_of(plan, [](const math::progression& along) { return identical(along.step, 1); }))
      m.replace_with(m["x"]);
  }
};

struct merge_slices {
  static constexpr std::string_view name = "merge-slices";
  static constexpr std::string_view summary = "Makes one Slice of two";
  static constexpr auto matcher = op<onnx::Slice>(op<onnx::Slice>(any("x")).as("first")).as("second");

  static void apply(matched<merge_slices> m) {
    const auto first = m.at<onnx::Slice>("first"), second = m.at<onnx::Slice>("second");
    std::optional<detail::slice_operands> cuts = detail::operands_of(first);
    const std::optional<detail::slice_operands> more = detail::operands_of(second);
    if (!cuts || !more) return;
    if (std::ranges::none_of(more->axes, [&](std::int64_t axis) { return cuts->axes.contains(axis); })) {
      cuts->starts.append(more->starts);
      cuts->ends.append(more->ends);
      cuts->axes.append(more->axes);
      cuts->steps.append(more->steps);
      if (m.editor().uses(m["first"]) == 1 || only_feeds_slices(m)) detail::become_slice(m, m["x"], *cuts);
      return;
    }
    const std::optional<detail::run> outer = detail::run_of(first), inner = detail::run_of(second);
    if (outer && inner && outer->dim == inner->dim)
      detail::become_slice(m, m["x"],
                           {{outer->begin + inner->begin}, {outer->begin + inner->end}, {to_signed(outer->dim)}, {1}});
  }

  /// Whether the first Slice goes in the end. Where its readers could make one Split instead, that is as good.
  [[nodiscard]] static bool only_feeds_slices(matched<merge_slices> m) {
    constexpr std::size_t most_readers = 16;
    if (m.editor().uses(m["first"]) > most_readers || m.editor().keeps_name(m["first"])) return false;
    const std::vector<node_id> readers = m.editor().readers(m["first"]);
    return std::ranges::all_of(readers, [&](node_id id) { return m.editor().applies(id, onnx::Slice::decl); });
  }
};

/// torch lists the two pads of each dim from the last dim on, and its exports reorder them for ONNX with four nodes.
struct reordered_pads_to_gather {
  static constexpr std::string_view name = "reordered-pads-to-gather";
  static constexpr std::string_view summary = "Makes one Gather of the nodes that put torch's pads into ONNX's order";
  static constexpr auto matcher =
      op<onnx::Reshape>(op<onnx::Transpose>(op<onnx::Slice>(op<onnx::Reshape>(any("list")).once()).as("pairs").once())
                            .as("sides")
                            .once());

  static void apply(matched<reordered_pads_to_gather> m) {
    const fact list = m.about(m["list"]);
    const std::int64_t count = list.count().value_or(0), dims = count / 2;
    if (list.dims.size() != 1 || dims < 3 || to_index(dims) > limits::rank || !detail::same_dims(list, m.output(0)) ||
        constant_dims(m.about(m["sides"])) != std::vector<std::int64_t>{2, dims})
      return;
    const math::progressions plan = onnx::slices_of(m.at<onnx::Slice>("pairs"));
    if (!identical(plan[0].count, dims) || !identical(plan[0].step, -1) || !identical(plan[1].step, 1)) return;
    integer_list order;
    for (std::int64_t k = 0; k < count; ++k) order.push_back(2 * (dims - 1 - k % dims) + k / dims);
    m.become<onnx::Gather>({m["list"], m.editor().integers(order)});
  }
};

struct sequence_to_split {
  static constexpr std::string_view name = "sequence-to-split";
  static constexpr std::string_view summary =
      "Makes a Split of a sequence whose items are only picked at fixed positions";
  static constexpr auto matcher = op<onnx::SplitToSequence>(any("x"));

  static void apply(matched<sequence_to_split> m) {
    graph_editor& editor = m.editor();
    const fact& all = m.output(0);
    const value_id sequence = m.self().outputs[0];
    const std::int64_t count = all.lists_items() ? std::ssize(all.items) : 0,
                       axis = to_signed(m.axis(m.integer("axis"), m.rank(0)));
    if (count == 0 || editor.keeps_name(sequence) || !m.can_add<onnx::Split>()) return;
    const bool drops_dim = all.items[0].dims.size() < m.rank(0);
    std::vector<std::int64_t> sizes;
    for (const fact& item : all.items)
      sizes.push_back(drops_dim ? 1 : shape(item.dims)[to_index(axis)].constant().value_or(-1));
    const bool is_fixed = std::ranges::count(sizes, -1) == 0;
    if (!is_fixed && !(m.has(1) && m.rank(1) == 1 && m.type(1) == dtype::int64 && editor.opset() >= 13)) return;
    std::vector<std::pair<value_id, std::size_t>> picks;
    for (const node_id id : editor.readers(sequence)) {
      const auto reader = m.node_as<onnx::SequenceAt>(id);
      const std::int64_t place = reader ? reader->scalar(1).constant().value_or(count) : count;
      if (place < -count || place >= count) return;
      picks.emplace_back(reader->self().outputs[0], to_index(place < 0 ? place + count : place));
    }
    if (!m.is_sound()) return;
    value_list parts = is_fixed ? detail::add_split(editor, m["x"], to_index(axis), sizes) : value_list();
    while (parts.size() < sizes.size()) parts.push_back(editor.new_value("Split"));
    if (!is_fixed) emit_into<onnx::Split>(editor, parts, {m["x"], m.in(1)}, {{"axis", axis}});
    for (const auto& [item, place] : picks)
      editor.replace(item,
                     drops_dim ? m.add<onnx::Squeeze>({parts[place]}, {{"axes", integer_list{axis}}}) : parts[place]);
  }
};

struct slices_to_split {
  static constexpr std::string_view name = "slices-to-split";
  static constexpr std::string_view summary = "Makes one Split of the Slices that divide a dim among them";
  static constexpr auto matcher = op<onnx::Slice>(any("x")).as("first");

  static void apply(matched<slices_to_split> m) {
    constexpr std::size_t most_readers = 256;  // each is looked at for each Slice that starts at 0
    graph_editor& editor = m.editor();
    if (editor.uses(m["x"]) < 2 || editor.uses(m["x"]) > most_readers || !m.can_add<onnx::Split>()) return;
    // Each part of a quantized tensor has a scale of its own, and a runtime's Split has few types.
    if (editor.properties_of(editor.producer_id(m["x"])).dequantizing ||
        (m.type(0) != dtype::float32 && m.type(0) != dtype::int64))
      return;
    const std::optional<detail::run> first = detail::run_of(m.at<onnx::Slice>("first"));
    if (!first || first->begin != 0) return;
    std::map<std::int64_t, std::pair<std::int64_t, value_id>> by_begin{{0, {first->end, m["first"]}}};
    for (const node_id id : editor.readers(m["x"])) {
      const auto sibling = m.node_as<onnx::Slice>(id);
      const std::optional<detail::run> part =
          sibling && sibling->in(0) == m["x"] ? detail::run_of(*sibling) : std::nullopt;
      if (part && part->dim == first->dim) by_begin.try_emplace(part->begin, part->end, sibling->self().outputs[0]);
    }
    std::vector<std::int64_t> sizes;
    value_list replaced;
    for (std::int64_t at = 0; at < m.dims(0)[first->dim].offset(); at += sizes.back()) {
      const auto next = by_begin.find(at);
      if (next == by_begin.end() || !m.is_sound()) return;
      const auto [end, output] = next->second;
      sizes.push_back(end - at);
      replaced.push_back(output);
    }
    const value_list parts = detail::add_split(editor, m["x"], first->dim, sizes);
    for (std::size_t k = 0; k < parts.size(); ++k) editor.replace(replaced[k], parts[k]);
  }
};

struct drop_split {
  static constexpr std::string_view name = "drop-split";
  static constexpr std::string_view summary = "Drops a Split into one part";
  static constexpr auto matcher = op<onnx::Split>(any("x"));

  static void apply(matched<drop_split> m) {
    if (m.output_count() == 1) detail::keep_only(m, m["x"]);
  }
};

struct drop_pad {
  static constexpr std::string_view name = "drop-pad";
  static constexpr std::string_view summary = "Drops a Pad that adds nothing";
  static constexpr auto matcher = op<onnx::Pad>(any("x"));

  static void apply(matched<drop_pad> m) {
    if (!detail::same_dims(m.input(0), m.output(0))) return;
    const math::padding pads = onnx::padding_of(m);
    if (std::ranges::all_of(pads.before, [](expr amount) { return identical(amount, 0); })) m.replace_with(m["x"]);
  }
};

struct flatten_concat {
  static constexpr std::string_view name = "flatten-concat";
  static constexpr std::string_view summary =
      "Drops the empty inputs of a Concat, and takes in the inputs of a Concat before it";
  static constexpr auto matcher = op<onnx::Concat>().as("joined");

  static void apply(matched<flatten_concat> m) {
    if (m.input_count() == 1) return m.replace_with(m.in(0));
    const std::size_t axis = detail::axis_of(m.at<onnx::Concat>("joined"));
    // In a long chain each node would copy the inputs of all those before it.
    constexpr std::size_t most_inputs = 64;
    value_list inputs;
    for (std::size_t k = 0; k < m.input_count(); ++k) {
      const auto inner = m.editor().uses(m.in(k)) == 1 ? m.producer<onnx::Concat>(m.in(k)) : std::nullopt;
      if (inner && inner->input_count() < most_inputs && detail::axis_of(*inner) == axis)
        inputs.insert(inputs.end(), inner->self().inputs.begin(), inner->self().inputs.end());
      else if (!identical(m.dims(k)[axis], 0))
        inputs.push_back(m.in(k));
    }
    if (!inputs.empty() && inputs != m.self().inputs) m.change(inputs, m.self().attributes);
  }
};

struct concat_of_split {
  static constexpr std::string_view name = "concat-of-split";
  static constexpr std::string_view summary = "Drops a Concat that puts the parts of a Split together again";
  static constexpr auto matcher = op<onnx::Concat>(op<onnx::Split>(any("x")).as("split")).as("joined");

  static void apply(matched<concat_of_split> m) {
    const auto split = m.at<onnx::Split>("split");
    if (split.self().outputs == m.self().inputs &&
        split.axis(split.integer("axis"), split.rank(0)) == detail::axis_of(m.at<onnx::Concat>("joined")))
      m.replace_with(m["x"]);
  }
};

}  // namespace graft::rewrites
