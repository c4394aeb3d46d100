// Rewrites that write an operator out, so that its parts can be tiled where it cannot. `simplify` does not apply them.
#pragma once

#include <graft/ops/onnx/attention.hpp>
#include <graft/ops/onnx/generators.hpp>
#include <graft/ops/onnx/indexing.hpp>
#include <graft/ops/onnx/movement.hpp>
#include <graft/ops/onnx/normalization.hpp>
#include <graft/ops/onnx/reductions.hpp>
#include <graft/ops/onnx/reshaping.hpp>
#include <graft/rewrite/formulas.hpp>
#include <graft/rewrite/patterns/common.hpp>

namespace graft::rewrites {

namespace detail {
struct group_statistics {
  value_id image, scale, bias;
  std::int64_t groups;
  float epsilon;
};

/// Normalizes an image by the mean and the variance of its groups of channels. Both come from one pass over the image,
/// as the means of x and of x * x. That takes float64, since their difference may be much smaller than either.
inline void write_out_normalization(match_site m, const group_statistics& given) {
  graph_editor& editor = m.editor();
  const fact& image = m.about(given.image);
  const std::int64_t channels = image.dims.size() > 2 ? image.dims[1].constant().value_or(0) : 0;
  const auto is_list = [&](value_id id) {
    return m.about(id).count() == channels || m.about(id).count() == given.groups;
  };
  if (channels < 1 || given.groups < 1 || channels % given.groups != 0 || !is_list(given.scale) ||
      !is_list(given.bias) || image.type != dtype::float32 || editor.opset() < 9 || !m.may_round())
    return;
  const auto cast = [&](value_id id, dtype type) { return emit_cast(editor, id, type); };
  const auto reshaped = [&](value_id id, const integer_list& dims) {
    return emit<onnx::Reshape>(editor, {id, editor.integers(dims)});
  };
  const auto mean = [&](value_id id, const integer_list& axes) {
    return emit<onnx::ReduceMean>(editor, {id}, {{"axes", axes}});
  };
  // Small tensors have the dims [batch, groups, channels of a group], or 1 in some of those places.
  const std::int64_t width = channels / given.groups;
  const auto group_mean = [&](value_id id) {
    return mean(reshaped(mean(id, math::count_up(2, image.dims.size())), {0, given.groups, width}), {2});
  };
  const auto parameter = [&](value_id id) { return reshaped(cast(id, dtype::float64), {given.groups, -1}); };
  const auto by_channel = [&](value_id id) {
    integer_list dims = integer_list::filled(image.dims.size(), 1);
    dims[0] = -1;
    dims[1] = channels;
    return cast(reshaped(emit<onnx::Expand>(editor, {id, editor.integers({1, 1, width})}), dims), image.type);
  };
  const value_id wide = cast(given.image, dtype::float64);
  const value_id centre = group_mean(wide), mean_square = group_mean(emit<onnx::Mul>(editor, {wide, wide}));
  const value_id variance =
      emit<onnx::Abs>(editor, {emit<onnx::Sub>(editor, {mean_square, emit<onnx::Mul>(editor, {centre, centre})})});
  const value_id epsilon = editor.constant(make_scalar(static_cast<double>(given.epsilon)));
  const value_id factor = emit<onnx::Div>(
      editor, {parameter(given.scale), emit<onnx::Sqrt>(editor, {emit<onnx::Add>(editor, {variance, epsilon})})});
  const value_id centred = emit<onnx::Sub>(editor, {given.image, by_channel(centre)});
  m.become<onnx::Add>({emit<onnx::Mul>(editor, {centred, by_channel(factor)}), by_channel(parameter(given.bias))});
}
}  // namespace detail

struct open_group_normalization {
  static constexpr std::string_view name = "open-group-normalization";
  static constexpr std::string_view summary = "Writes a GroupNormalization out as means and arithmetic";
  static constexpr auto matcher = op<onnx::GroupNormalization>(any("x"), any("scale"), any("bias"));

  static void apply(matched<open_group_normalization> m) {
    detail::write_out_normalization(m,
                                    {m["x"], m["scale"], m["bias"], m.integer("num_groups"), m.attr<float>("epsilon")});
  }
};

/// Exporters write a group normalization as one of instances between two Reshapes.
struct open_reshaped_normalization {
  static constexpr std::string_view name = "open-reshaped-normalization";
  static constexpr std::string_view summary = "Writes an InstanceNormalization of groups out as means and arithmetic";
  static constexpr auto matcher =
      op<onnx::Reshape>(op<onnx::InstanceNormalization>(op<onnx::Reshape>(any("x")).once(), any("scale"), any("bias"))
                            .as("groups")
                            .once());

  static void apply(matched<open_reshaped_normalization> m) {
    const fact &image = m.about(m["x"]), &groups = m.about(m["groups"]);
    if (!detail::same_dims(image, m.output(0)) || image.dims.empty() || groups.dims.size() < 2 ||
        !identical(groups.dims[0], image.dims[0]))
      return;
    detail::write_out_normalization(m, {m["x"], m["scale"], m["bias"], groups.dims[1].constant().value_or(0),
                                        m.at<onnx::InstanceNormalization>("groups").attr<float>("epsilon")});
  }
};

struct open_instance_normalization {
  static constexpr std::string_view name = "open-instance-normalization";
  static constexpr std::string_view summary = "Writes an InstanceNormalization out as means and arithmetic";
  static constexpr auto matcher = op<onnx::InstanceNormalization>(any("x"), any("scale"), any("bias"));

  static void apply(matched<open_instance_normalization> m) {
    detail::write_out_normalization(
        m, {m["x"], m["scale"], m["bias"], m.dims(0, 2)[1].constant().value_or(0), m.attr<float>("epsilon")});
  }
};

/// A mask can be cut into rows, where `is_causal` or a window would start again in each piece.
struct open_causal_mask {
  static constexpr std::string_view name = "open-causal-mask";
  static constexpr std::string_view summary = "Gives an Attention that masks by position that mask as an input";
  static constexpr auto matcher = op<onnx::Attention>(any("queries"), any("keys"), any("values"));

  static void apply(matched<open_causal_mask> m) {
    const std::int64_t left = m.integer("left_window_size"),
                       right = m.flag("is_causal") ? 0 : m.integer("right_window_size");
    const bool has_mask = m.has("attn_mask"), is_added = has_mask && m.type(3) != dtype::boolean;
    if ((left < 0 && right < 0) || m.has("past_key") || m.has("nonpad_kv_seqlen") || m.output_count() != 1 ||
        !m.is_sound() || (has_mask && !identical(m.dims(3).back(), m.dims(1)[m.rank(1) - 2])) ||
        (is_added && !is_floating(m.type(3))))
      return;
    graph_editor& editor = m.editor();
    const auto positions = [&](value_id id) { return emit<onnx::Shape>(editor, {id}, {{"start", -2}, {"end", -1}}); };
    const value_id dims = emit<onnx::Concat>(editor, {positions(m["queries"]), positions(m["keys"])}, {{"axis", 0}});
    value_id mask = emit<onnx::ConstantOfShape>(editor, {dims},
                                                {{"value", tensor{dtype::boolean, {1}, blob(std::string(1, '\1'))}}});
    if (right >= 0) mask = emit<onnx::Trilu>(editor, {mask, editor.constant(make_scalar(right))}, {{"upper", 0}});
    if (left >= 0) mask = emit<onnx::Trilu>(editor, {mask, editor.constant(make_scalar(-left))}, {{"upper", 1}});
    if (is_added)
      mask = emit<onnx::Where>(
          editor, {mask, m.self().inputs[3], emit_cast(editor, editor.constant(make_scalar(-HUGE_VALF)), m.type(3))});
    else if (has_mask)
      mask = emit<onnx::And>(editor, {mask, m.self().inputs[3]});
    attribute_list attributes = m.self().attributes;
    for (const char* by_position : {"is_causal", "left_window_size", "right_window_size"})
      attributes.remove(by_position);
    m.change({m["queries"], m["keys"], m["values"], mask}, attributes);
  }
};

/// Each output of a Split has another part of its dim, so they cannot share a tile. Slices can each have their own.
struct open_split {
  static constexpr std::string_view name = "open-split";
  static constexpr std::string_view summary = "Writes a Split as one Slice for each output";
  static constexpr auto matcher = op<onnx::Split>(any("x"));

  static void apply(matched<open_split> m) {
    const std::size_t axis = m.axis(m.integer("axis"), m.rank(0));
    // A cut has to lie at a fixed distance from the start or from the end.
    std::vector<std::int64_t> cuts{0};
    expr at = 0;
    for (std::size_t port = 0; port + 1 < m.output_count(); ++port) {
      at += shape(m.output(port).dims)[axis];
      const expr back = at - m.dims(0)[axis];
      if (!at.is_constant() && back.constant().value_or(0) >= 0) return;
      cuts.push_back(at.constant().value_or(back.offset()));
    }
    cuts.push_back(int64_max);
    if (!m.is_sound() || !m.editor().can_replace_outputs(m.self())) return;
    const value_list outputs = m.self().outputs;
    for (std::size_t port = 0; port < outputs.size(); ++port) {
      using list = std::vector<std::int64_t>;
      if (outputs[port] == value_id::none) continue;
      m.editor().replace(outputs[port], emit<onnx::Slice>(m.editor(), {m["x"]},
                                                          {{"starts", list{cuts[port]}},
                                                           {"ends", list{cuts[port + 1]}},
                                                           {"axes", list{to_signed(axis)}}}));
    }
  }
};

/// Two passes, since the root of the first's pattern comes after that of the second.
using opening_first = rewrite_list<open_group_normalization, open_reshaped_normalization, open_causal_mask>;
using opening_second = rewrite_list<open_instance_normalization>;

}  // namespace graft::rewrites
