// The trait that says how one element of an operator's output is computed.
#pragma once

#include <graft/infer/context.hpp>
#include <graft/infer/math/window.hpp>
#include <graft/infer/scalar.hpp>
#include <graft/registry/trait.hpp>

namespace graft {

/// A tensor, as the element at any of its positions. It has one index for each dim.
struct tensor_stage {
  std::vector<expr> indices{};
  scalar element{};
};

namespace detail {
/// What a position means, where its formula no longer shows that.
struct reflection_note {
  expr position, unfolded;
  bool may_repeat;  // the overhang may be longer than the input
};
struct window_note {
  expr position, index;
  condition exists;
  window sweep;
  expr extent;
  /// Of a transposed window: the position times the stride. Otherwise unknown.
  expr scaled{};
};
}  // namespace detail

/// One output of one node. Its formulas point into the workspace of the node's facts.
struct defined_tensor {
  /// The first is the output. The others are tensors on the way to it. Each is computed in row-major order, so it may
  /// recall its own earlier elements.
  std::vector<tensor_stage> stages{};
  arena* symbols = nullptr;
  std::size_t levels = 0;  // the levels of all its indices lie below this, and no two indices share one
  /// The inputs on whose elements it does not depend. Any other that it does not load may still decide its dims.
  std::vector<std::size_t> ignored{};
  /// Those that it has asked to load, though the sizes may have ruled the load out.
  std::vector<bool> loaded{};
  /// Why runtimes may give other numbers; empty if they do not.
  std::string doubt{};
  /// Whether float32 will not do for its parts of float64, even where its inputs and its result are narrower.
  bool needs_float64 = false;
  std::vector<detail::reflection_note> reflections{};
  std::vector<detail::window_note> windows{};

  [[nodiscard]] const std::vector<expr>& indices() const { return stages[0].indices; }
  [[nodiscard]] const scalar& element() const { return stages[0].element; }
};

/// What a reduction takes in at one position: a value, or nothing where `when` does not hold.
struct reduced_term {
  reduced_term(const scalar& given, condition only_if = true) : value(given), when(only_if) {}
  scalar value;
  condition when;
};

/// A position of an input, and whether there is one.
struct guarded_position {
  expr position;
  condition exists;
};

/// A node whose outputs have their dims already. The type `scalar` is written in full here, since every context has a
/// method of that name.
class defining_context : public node_context {
 public:
  defining_context(call& state, std::size_t port, defined_tensor& made)
      : node_context(state), port_(port), made_(&made) {}

  /// The output that is asked about, and its dims.
  [[nodiscard]] std::size_t port() const { return port_; }
  [[nodiscard]] shape output_dims() const { return output(port_).dims; }

  /// The position of the element, as one index for each dim of the output.
  [[nodiscard]] shape index() const { return std::span<const expr>(made_->indices()); }
  template <std::size_t Rank> [[nodiscard]] std::array<expr, Rank> index() const {
    std::array<expr, Rank> out;
    if (has_rank(Rank)) std::ranges::copy(made_->indices(), out.begin());
    return out;
  }

  // Loads. A position has to lie inside its tensor wherever the load is chosen.

  [[nodiscard]] graft::scalar load(std::size_t input_port, const shape& at) const;
  /// The element that broadcasts to the output's position.
  [[nodiscard]] graft::scalar load(std::size_t input_port) const;
  /// The element that broadcasts to `at`, a position in a tensor of these dims.
  [[nodiscard]] graft::scalar load(std::size_t input_port, const shape& at, const shape& dims) const;
  /// An element of the output that comes before this one in row-major order. Along that dim the operator is not tiled,
  /// and is streamed only by a `stream_rule`.
  [[nodiscard]] graft::scalar earlier(const shape& at) const { return recall(0, output(port_).type, at); }

  /// Calls `body` with a position that was itself computed, as an index below `extent`. A negative one counts from the
  /// end.
  [[nodiscard]] graft::scalar lookup(const graft::scalar& position, expr extent,
                                     function_ref<graft::scalar(expr)> body) const;

  // Reductions. `body` gets the new indices.

  [[nodiscard]] graft::scalar reduce(reducer how, const shape& extents,
                                     function_ref<reduced_term(const shape&)> body) const;
  [[nodiscard]] graft::scalar reduce(reducer how, expr extent, function_ref<reduced_term(expr)> body) const;
  [[nodiscard]] graft::scalar sum(expr extent, function_ref<reduced_term(expr)> body) const {
    return reduce(reducer::sum, extent, body);
  }

  // Stages.

  /// Adds a tensor of these dims, and gives its number. `body` gets that number and the position, and may use no other
  /// index.
  [[nodiscard]] std::size_t add_stage(const shape& dims,
                                      function_ref<graft::scalar(std::size_t, const shape&)> body) const;
  [[nodiscard]] graft::scalar recall(std::size_t number, dtype type, const shape& at) const;

  // Positions at the ends of an input. `clamp(position, 0, extent - 1)` repeats the edge.

  /// `position` mirrored at the first and the last element, where it overhangs by at most `overhang`. An input that is
  /// no longer than that is mirrored again and again, and is neither folded nor streamed.
  [[nodiscard]] expr reflected(expr position, expr extent, expr overhang) const;
  /// The position that a window reads with this tap, for `index`, which is one of the output's.
  [[nodiscard]] guarded_position swept_from(expr index, expr tap, const window& sweep, expr extent) const;
  /// The position of an input that a transposed window spreads to `index`, one of the output's, with this tap.
  [[nodiscard]] guarded_position spread_from(expr index, expr tap, const window& sweep, expr extent) const;

  /// Says that the output does not depend on the elements of an input. Any other that is not loaded is needed whole.
  void ignore(std::size_t input_port) const { made_->ignored.push_back(input_port); }
  /// Says that runtimes may give other numbers for this node, so that it is not folded.
  void doubt(text_parts why) const { made_->doubt = concat(why); }
  /// Says that its casts to float64 matter, so that a node which is written out keeps them.
  void need_float64() const { made_->needs_float64 = true; }

  /// For `define`: makes the output's indices, and then takes its element.
  void start() const;
  void finish(const graft::scalar& element) const;

 private:
  [[nodiscard]] bool has_rank(std::size_t count) const;
  [[nodiscard]] std::vector<expr> new_indices(const shape& extents) const;
  /// It blames the rule if `at` does not fit a tensor of these dims.
  void check_position(const shape& at, std::span<const expr> dims, text_parts of) const;

  std::size_t port_;
  defined_tensor* made_;
};

template <operator_type Op> class definition_context : public operator_context<Op, defining_context> {
 public:
  explicit definition_context(defining_context base) : operator_context<Op, defining_context>(base) {}

  using defining_context::ignore, defining_context::load;
  [[nodiscard]] graft::scalar load(input_key<Op> key) const { return load(key.index); }
  [[nodiscard]] graft::scalar load(input_key<Op> key, const shape& at) const { return load(key.index, at); }
  [[nodiscard]] graft::scalar load(input_key<Op> key, const shape& at, const shape& sizes) const {
    return load(key.index, at, sizes);
  }
  void ignore(input_key<Op> key) const { ignore(key.index); }

  /// An attribute that is a real, as a literal.
  [[nodiscard]] double real(attribute_key<Op, float> key) const {
    return static_cast<double>(this->template attr<float>(key));
  }
};

/// Specialize with `static scalar apply(definition_context<Op>)`, which gives one element of the output `port()`.
/// Slices, axes, pieces, multiply-adds and constant folding follow from it, wherever no other trait states them.
///
/// Its multiply-adds are the terms of each sum of products, once for all values of the indices that the sum depends on,
/// and the terms of a filter that is written out with fixed weights. Squares do not count. To be streamed, a window has
/// to see the same thing past both ends of all its inputs.
///
/// A few built-in operators keep other traits beside it. The slices of Resize, LRN and Attention's scores cover what
/// any runtime or version of the specification reads. The costs of Attention, Einsum, the recurrences and the Fourier
/// transforms are those of a runtime, and not of the formula.
template <class Op> struct definition : unspecialized {};

namespace detail {

using erased_definition = scalar (*)(defining_context);

template <class Op>
concept has_valid_definition = requires(definition_context<Op> c) {
  { definition<Op>::apply(c) } -> std::same_as<scalar>;
};

template <operator_type Op> [[nodiscard]] constexpr erased_definition erase_definition() {
  if constexpr (!has_trait<definition, Op>) {
    return nullptr;
  } else if constexpr (!has_valid_definition<Op>) {
    static_assert(has_valid_definition<Op>, "graft: a definition needs `static scalar apply(definition_context<Op>)`");
    return nullptr;
  } else if constexpr (std::convertible_to<decltype(&definition<Op>::apply), erased_definition>) {
    return &definition<Op>::apply;  // shared between operators, so compiled once
  } else {
    return [](defining_context c) { return definition<Op>::apply(definition_context<Op>(c)); };
  }
}

/// One output of a call whose outputs hold their facts. The error is of the kind `rule` if the definition is at fault.
result<defined_tensor> define(function_ref<scalar(defining_context)> apply, call state, std::size_t port);

}  // namespace detail

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/infer/definition.ipp>
#endif
