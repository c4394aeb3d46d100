// Rewrites that write an operator out, so that its parts can be tiled where it cannot. `simplify` does not apply them.
#pragma once

#include <graft/ops/onnx/attention.hpp>
#include <graft/ops/onnx/casts.hpp>
#include <graft/ops/onnx/generators.hpp>
#include <graft/ops/onnx/indexing.hpp>
#include <graft/ops/onnx/movement.hpp>
#include <graft/ops/onnx/normalization.hpp>
#include <graft/ops/onnx/reductions.hpp>
#include <graft/ops/onnx/reshaping.hpp>
#include <graft/ops/onnx/windows.hpp>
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

/// The range of the input takes one pass over its pieces, and quantizing them another.
struct open_dynamic_quantization {
  static constexpr std::string_view name = "open-dynamic-quantization";
  static constexpr std::string_view summary = "Writes a DynamicQuantizeLinear out as two extremes and a QuantizeLinear";
  static constexpr auto matcher = op<onnx::DynamicQuantizeLinear>(any("x"));

  static void apply(matched<open_dynamic_quantization> m) {
    graph_editor& editor = m.editor();
    const value_list outputs = m.self().outputs;
    if (outputs.size() != 3 || std::ranges::count(outputs, value_id::none) > 0 || !editor.can_replace_outputs(m.self()))
      return;
    const value_id zero = editor.constant(make_scalar(0.0F)), levels = editor.constant(make_scalar(255.0F));
    const value_id least = m.add<onnx::Min>({m.add<onnx::ReduceMin>({m["x"]}, {{"keepdims", 0}}), zero});
    const value_id most = m.add<onnx::Max>({m.add<onnx::ReduceMax>({m["x"]}, {{"keepdims", 0}}), zero});
    const value_id scale = m.add<onnx::Where>({m.add<onnx::Equal>({least, most}), editor.constant(make_scalar(1.0F)),
                                               m.add<onnx::Div>({m.add<onnx::Sub>({most, least}), levels})});
    const value_id origin = m.add<onnx::Min>({m.add<onnx::Neg>({m.add<onnx::Div>({least, scale})}), levels});
    const value_id zero_point = emit_cast(editor, m.add<onnx::Round>({origin}), dtype::uint8);
    editor.replace(outputs[0], m.add<onnx::QuantizeLinear>({m["x"], scale, zero_point}));
    editor.replace(outputs[1], scale);
    editor.replace(outputs[2], zero_point);
  }
};

/// A tile at a border would need the opposite border of every layer. But convolutions keep a signal periodic, so it is
/// enough to wrap their first input around by all that the later ones add.
struct wrap_once {
  static constexpr std::string_view name = "wrap-once";
  static constexpr std::string_view summary = "Moves a Pad that wraps around into an earlier one, past convolutions";
  static constexpr auto matcher = op<onnx::Pad>(any("x").once()).as("pad");

  static void apply(matched<wrap_once> m) {
    graph_editor& editor = m.editor();
    integer_list amounts = wrapped_by(m.at<onnx::Pad>("pad"));
    std::vector<node> chain;
    value_id top = m["x"];
    for (; !amounts.empty() && editor.uses(top) == 1 && keeps_period(m, top); top = chain.back().inputs[0])
      chain.push_back(*editor.producer(top));
    const auto first = m.producer<onnx::Pad>(top);
    const integer_list earlier = first ? wrapped_by(*first) : integer_list();
    const std::size_t rank = amounts.size() / 2;
    if (amounts.empty() || earlier.size() != amounts.size()) return;
    for (std::size_t k = 0; k < amounts.size(); ++k) {
      if (amounts[k] > 0 && (k % rank < 2 || !identical(first->dims(0)[k % rank], m.dims(0)[k % rank]))) return;
      amounts[k] += earlier[k];
    }
    if (!m.is_sound()) return;
    value_id made = m.add<onnx::Pad>({first->in(0), editor.integers(amounts)}, {{"mode", "wrap"}});
    for (; !chain.empty(); chain.pop_back()) {
      chain.back().inputs[0] = made;
      made = chain.back().outputs[0] = editor.new_value(concat({editor.name(chain.back().outputs[0]), "/wrapped"}));
      editor.insert(chain.back());
    }
    m.replace_with(made);
  }

 private:
  /// All beginnings and then all ends. Empty unless it wraps around by fixed amounts.
  [[nodiscard]] static integer_list wrapped_by(rewrite_context<onnx::Pad> c) {
    const math::padding pads = onnx::padding_of(c);
    integer_list out;
    for (const expr amount : math::joined(pads.before, pads.after)) out.push_back(amount.constant().value_or(-1));
    return pads.mode == "wrap" && std::ranges::all_of(out, [](std::int64_t amount) { return amount >= 0; })
               ? out
               : integer_list();
  }

  [[nodiscard]] static bool keeps_period(match_site m, value_id id) {
    const auto is_all = [](const integer_list& list, std::int64_t number) {
      return std::ranges::count(list, number) == std::ssize(list);
    };
    if (const auto window = m.producer<onnx::Conv>(id))
      return is_all(window->list("strides"), 1) && is_all(window->list("pads"), 0) &&
             !window->text("auto_pad").starts_with("SAME");
    const node_id maker = m.editor().producer_id(id);
    const auto is_one = [&](value_id other) { return other == value_id::none || m.about(other).count() == 1; };
    return m.editor().properties_of(maker).pointwise && m.editor().is_pure(maker) &&
           m.editor().at(maker).outputs.size() == 1 &&
           std::all_of(m.editor().at(maker).inputs.begin() + 1, m.editor().at(maker).inputs.end(), is_one);
  }
};

/// Two passes, since the root of the first's pattern comes after that of the second.
using opening_first =
    rewrite_list<open_group_normalization, open_reshaped_normalization, open_causal_mask, open_dynamic_quantization>;
using opening_second = rewrite_list<open_instance_normalization>;

}  // namespace graft::rewrites
