// Sequences and optionals.
#pragma once

#include <graft/infer/declared.hpp>
#include <graft/infer/math/control.hpp>
#include <graft/ops/onnx/common.hpp>

namespace graft {

namespace onnx {
struct ConcatFromSequence {
  static constexpr schema decl = standard("ConcatFromSequence", {11}, {"input_sequence"}, {typed_by_rule},
                                          {required("axis", attribute_kind::integer), {"new_axis", 0}});
};
struct Optional {
  static constexpr schema decl =
      standard("Optional", {15}, {"input?"}, {typed_by_rule}, {{"type", attribute_kind::value_type}});
};
struct OptionalGetElement {
  static constexpr schema decl = standard("OptionalGetElement", {15}, {"input"}, {typed_by_rule});
};
struct OptionalHasElement {
  static constexpr schema decl = standard("OptionalHasElement", {15}, {"input?"}, {bool_output});
};
struct SequenceAt {
  static constexpr schema decl = standard("SequenceAt", {11}, {"input_sequence", "position"}, {typed_by_rule});
};
struct SequenceConstruct {
  static constexpr schema decl = standard("SequenceConstruct", {11}, {"inputs..."}, {typed_by_rule});
};
struct SequenceEmpty {
  static constexpr schema decl = standard("SequenceEmpty", {11}, {}, {typed_by_rule}, {{"dtype", 1}});
};
struct SequenceErase {
  static constexpr schema decl = standard("SequenceErase", {11}, {"input_sequence", "position?"}, {typed_by_rule});
};
struct SequenceInsert {
  static constexpr schema decl =
      standard("SequenceInsert", {11}, {"input_sequence", "tensor", "position?"}, {typed_by_rule});
};
struct SequenceLength {
  static constexpr schema decl = standard("SequenceLength", {11}, {"input_sequence"}, {{"length", dtype::int64}});
};
struct SequenceMap {
  static constexpr schema decl =
      standard("SequenceMap", {17}, {"input_sequence", "additional_inputs..."}, {{"out_sequence...", dtype::undefined}},
               {required("body", attribute_kind::graph)});
};
struct SplitToSequence {
  static constexpr schema decl =
      standard("SplitToSequence", {11}, {"input", "split?"}, {typed_by_rule}, {{"axis", 0}, {"keepdims", 1}});
};

/// `items` are all the items, or one that covers them.
[[nodiscard]] inline fact container(node_context c, value_kind kind, expr length, std::span<const fact> items) {
  if (c.space().may_list(items.size())) return {.kind = kind, .length = length, .items = c.space().keep(items)};
  const fact all = summary(c.space(), items);
  return {.kind = kind, .length = length, .items = c.space().keep(std::span(&all, 1))};
}

[[nodiscard]] inline fact sequence_like(node_context c, expr length, const fact& item) {
  return container(c, value_kind::sequence, length, std::span(&item, 1));
}

/// The position in input `port`, if it is constant and the items of input 0 are listed. `spare` is 1 where one past the
/// end is allowed.
[[nodiscard]] inline std::optional<std::size_t> item_position(node_context c, std::size_t port, std::int64_t spare) {
  const expr length = c.input(0).length, given = c.has(port) ? c.scalar(port) : length - 1 + spare;
  c.require(given >= -length && given < length + spare,
            {"expected a position in a sequence of ", length, ", found ", given});
  if (!c.ok() || !c.input(0).lists_items() || !given.is_constant()) return std::nullopt;
  return to_index(given.offset() < 0 ? given.offset() + length.offset() : given.offset());
}

inline void split_to_sequence(node_context c, std::int64_t given_axis, bool keep_dims) {
  shape dims = c.dims(0);
  const std::size_t axis = c.axis(given_axis, dims.size());
  const expr total = dims[axis];
  const auto piece = [&](expr size) { return c.space().tensor_of(c.type(0), math::with(dims, axis, size)); };
  std::vector<fact> items;
  if (c.has(1) && c.rank(1) == 1) {
    if (!c.has_value(1)) return c.set(0, sequence_like(c, c.dims(1)[0], piece({})));
    for (const element size : c.value(1)) items.push_back(piece(math::as_dims(c, {size.integer()})[0]));
    return c.set(0, container(c, value_kind::sequence, to_signed(items.size()), items));
  }
  const expr width = c.has(1) ? c.scalar(1) : 1, count = ceil_div(total, width);
  c.require(width >= 1, {"expected a positive size, found ", width});
  // PyTorch's unbind relies on what onnxruntime does here.
  if (c.has(1) && !keep_dims && identical(width, 1))
    c.warn({"by the specification a given split keeps the dim; onnxruntime drops it, and so does graft"});
  if (c.has(1) && !keep_dims && !width.is_constant())
    return c.unsupported({"runtimes disagree on its rank where the split is 1"});
  if (!keep_dims && identical(width, 1)) {
    dims.erase(axis);
    return c.set(0, sequence_like(c, count, c.space().tensor_of(c.type(0), dims)));
  }
  if (!(count.constant() > 0) || to_index(count.offset()) > limits::sequence_items) {
    c.set(0, sequence_like(c, count, piece(identical(count * width, total) ? width : expr())));
    if (!c.output(0).items.empty() && count.known()) c.space().cuts[c.output(0).items.data()] = {axis, total, width};
    return;
  }
  items.assign(to_index(count.offset()), piece(width));
  items.back() = piece(total - (count - 1) * width);
  c.set(0, container(c, value_kind::sequence, count, items));
}
}  // namespace onnx

template <> struct contract<onnx::SequenceConstruct> : clauses {
  static constexpr auto all = std::array{takes("inputs", classic), takes("output", {}).or_containers()};
};
template <> struct shape_rule<onnx::SequenceConstruct> {
  static void apply(context<onnx::SequenceConstruct> c) {
    c.set(0, onnx::container(c, value_kind::sequence, to_signed(c.input_count()), c.inputs()));
  }
};

template <> struct contract<onnx::SequenceEmpty> : clauses {
  static constexpr auto all = std::array{takes("output", {}).or_containers()};
};
template <> struct shape_rule<onnx::SequenceEmpty> {
  static void apply(context<onnx::SequenceEmpty> c) {
    c.set(0, onnx::sequence_like(c, 0, {.kind = value_kind::tensor, .type = onnx::type_or(c.integer("dtype"))}));
  }
};

template <> struct contract<onnx::SequenceLength> : clauses {
  static constexpr auto all = std::array{takes("input_sequence", {}).or_containers(), takes("length", int64)};
};
template <> struct shape_rule<onnx::SequenceLength> {
  static void apply(context<onnx::SequenceLength> c) { c.set(0, math::scalar_of(c, dtype::int64, c.input(0).length)); }
};

template <> struct contract<onnx::SequenceAt> : clauses {
  static constexpr auto all =
      std::array{takes("input_sequence", {}).or_containers(), takes("position", indices), takes("output", classic)};
};
template <> struct shape_rule<onnx::SequenceAt> {
  static void apply(context<onnx::SequenceAt> c) {
    const std::optional<std::size_t> at = onnx::item_position(c, 1, 0);
    const fact& all = c.input(0);
    const auto cut = c.space().cuts.find(all.items.data());
    if (at || cut == c.space().cuts.end() ||
        !identical(simplified(ceil_div(cut->second.total, cut->second.width)), simplified(all.length)) ||
        !c.scalar(1).known())
      return c.set(0, at ? all.items[*at] : summary(c.space(), all.items));
    // Only the last chunk may be short.
    const auto [axis, total, width] = cut->second;
    const expr position = select(c.scalar(1) < 0, c.scalar(1) + all.length, c.scalar(1));
    c.set(0, c.space().tensor_of(all.items[0].type,
                                 math::with(all.items[0].dims, axis, min(width, total - position * width))));
  }
};

template <> struct contract<onnx::SequenceInsert> : clauses {
  static constexpr auto all = std::array{takes("input_sequence output", {}).or_containers(), takes("tensor", classic),
                                         takes("position", indices)};
  static void apply(contract_context<onnx::SequenceInsert> c) {
    const std::span<const fact> items = c.input(0).items;
    if (!items.empty()) c.expect_same_type(items[0].type, c.type(1), "the sequence and the tensor");
  }
};
template <> struct shape_rule<onnx::SequenceInsert> {
  static void apply(context<onnx::SequenceInsert> c) {
    const fact& old = c.input(0);
    const std::optional<std::size_t> at = onnx::item_position(c, 2, 1);
    if (!at)
      return c.set(0, onnx::sequence_like(c, old.length + 1,
                                          identical(old.length, 0)
                                              ? c.input(1)
                                              : either(c.space(), {}, summary(c.space(), old.items), c.input(1))));
    std::vector<fact> items(old.items.begin(), old.items.end());
    items.insert(items.begin() + to_signed(*at), c.input(1));
    c.set(0, onnx::container(c, value_kind::sequence, old.length + 1, items));
  }
};

template <> struct contract<onnx::SequenceErase> : clauses {
  static constexpr auto all =
      std::array{takes("input_sequence output", {}).or_containers(), takes("position", indices)};
};
template <> struct shape_rule<onnx::SequenceErase> {
  static void apply(context<onnx::SequenceErase> c) {
    const fact& old = c.input(0);
    const std::optional<std::size_t> at = onnx::item_position(c, 1, 0);
    if (!at || identical(old.length, 1))
      return c.set(0, onnx::sequence_like(c, old.length - 1, summary(c.space(), old.items)));
    std::vector<fact> items(old.items.begin(), old.items.end());
    items.erase(items.begin() + to_signed(*at));
    c.set(0, onnx::container(c, value_kind::sequence, old.length - 1, items));
  }
};

template <> struct contract<onnx::ConcatFromSequence> : clauses {
  static constexpr auto all = std::array{takes("input_sequence", {}).or_containers(), takes("output", classic)};
};
template <> struct shape_rule<onnx::ConcatFromSequence> {
  static void apply(context<onnx::ConcatFromSequence> c) {
    const fact& all = c.input(0);
    const fact item = summary(c.space(), all.items);
    c.set_type(0, item.type);
    c.require(all.length >= 1, {"expected a sequence that is not empty"});
    if (!item.ranked) return c.unsupported({"the rank of the items is not known"});
    shape out = item.dims;
    const bool stacks = c.flag("new_axis");
    const std::size_t axis = c.axis(c.integer("axis"), out.size() + (stacks ? 1 : 0));
    expr total = all.lists_items() ? 0 : out[axis] * all.length;
    for (const fact& one : all.lists_items() && c.ok() ? all.items : std::span<const fact>()) {
      for (std::size_t k = 0; k < out.size(); ++k) {
        if (k == axis && !stacks)
          total += one.dims[k];
        else
          out[k] = c.same(out[k], one.dims[k], "sizes off the axis");
      }
    }
    if (stacks)
      out.insert(axis, all.length);
    else
      out[axis] = total;
    c.set(0, out);
  }
};

template <> struct contract<onnx::SplitToSequence> : clauses {
  static constexpr auto all = std::array{takes("input", classic), takes("input", bfloat16).since(24),
                                         takes("split", indices), takes("output", {}).or_containers()};
};
template <> struct shape_rule<onnx::SplitToSequence> {
  static void apply(context<onnx::SplitToSequence> c) {
    onnx::split_to_sequence(c, c.integer("axis"), c.flag("keepdims"));
  }
};

template <> struct contract<onnx::SequenceMap> : clauses {
  static constexpr auto all = std::array{takes("input_sequence", {}).or_containers(),
                                         takes("additional_inputs", classic).apart().or_containers(),
                                         takes("out_sequence", {}).or_containers()};
};
template <> struct shape_rule<onnx::SequenceMap> {
  static void apply(context<onnx::SequenceMap> c) {
    const expr length = c.input(0).length;
    const bool listed = c.input(0).lists_items() && !identical(length, 0);
    std::vector<std::vector<fact>> columns(c.output_count());
    for (std::size_t item = 0; item < (listed ? c.input(0).items.size() : 1); ++item) {
      const auto step = [&](expr, std::span<const fact>, condition when) {
        std::vector<fact> inputs;
        for (const fact& input : c.inputs()) {
          inputs.push_back(input.kind != value_kind::sequence ? input
                           : listed && input.lists_items() && item < input.items.size()
                               ? input.items[item]
                               : summary(c.space(), input.items));
          detail::name_unknown_dims(c.space(), inputs.back());
        }
        return math::run(c, c.find<graph>("body"), inputs, when);
      };
      const math::loop_analysis each(c, {}, listed ? condition(true) : condition(), step);
      for (std::size_t k = 0; k < columns.size(); ++k) columns[k].push_back(each.invariant(k));
    }
    for (std::size_t k = 0; k < columns.size(); ++k)
      c.set(k, onnx::container(c, value_kind::sequence, length, columns[k]));
  }
};

template <> struct contract<onnx::Optional> : clauses {
  static constexpr auto all =
      std::array{takes("input", classic).or_containers(),
                 takes("input", float8s | float6s | nibbles | bit_pairs | bfloat16 | float4e2m1 | float8e8m0)
                     .or_containers()
                     .since(28),
                 takes("output", {}).or_containers()};
};
template <> struct shape_rule<onnx::Optional> {
  static void apply(context<onnx::Optional> c) {
    const auto* type = c.find<value_type>("type");
    const fact item = c.has(0)          ? c.input(0)
                      : type != nullptr ? detail::declared_fact(c.space(), *type,
                                                                [](const dimension&, std::size_t) { return expr(); })
                                        : fact{};
    c.set(0, onnx::container(c, value_kind::optional, c.has(0) ? 1 : 0, std::span(&item, 1)));
  }
};

template <> struct contract<onnx::OptionalGetElement> : clauses {
  static constexpr auto all =
      std::array{takes("input", {}).or_containers().until(17), takes("input", classic).or_containers().since(18),
                 takes("input", float8s | float6s | nibbles | bit_pairs | bfloat16 | float4e2m1 | float8e8m0)
                     .or_containers()
                     .since(28),
                 takes("output", classic).or_containers(),
                 takes("output", float8s | float6s | nibbles | bit_pairs | bfloat16 | float4e2m1 | float8e8m0)
                     .or_containers()
                     .since(28)};
};
template <> struct shape_rule<onnx::OptionalGetElement> {
  static void apply(context<onnx::OptionalGetElement> c) {
    c.set(0, c.input(0).kind == value_kind::optional ? summary(c.space(), c.input(0).items) : c.input(0));
  }
};

template <> struct contract<onnx::OptionalHasElement> : clauses {
  static constexpr auto all =
      std::array{takes("input", {}).or_containers().until(17),
                 takes("input", classic).or_containers().since(18),
                 takes("input", float8s | float6s | nibbles | bit_pairs | bfloat16 | float4e2m1 | float8e8m0)
                     .or_containers()
                     .since(28),
                 takes("Y", boolean),
                 has_input("input"),
                 has_input("input").needed().until(17)};
};
template <> struct shape_rule<onnx::OptionalHasElement> {
  static void apply(context<onnx::OptionalHasElement> c) {
    const value_kind kind = c.input(0).kind;
    c.set(0, math::scalar_of(c, dtype::boolean,
                             kind == value_kind::optional  ? c.input(0).length
                             : kind == value_kind::unknown ? expr()
                             : c.has(0)                    ? 1
                                                           : 0));
  }
};

template <> struct cost_rule<onnx::SequenceMap> : math::unknown_cost {};

namespace onnx {
struct container_family
    : family<ConcatFromSequence, Optional, OptionalGetElement, OptionalHasElement, SequenceAt, SequenceConstruct,
             SequenceEmpty, SequenceErase, SequenceInsert, SequenceLength, SequenceMap, SplitToSequence> {};
}  // namespace onnx

}  // namespace graft
