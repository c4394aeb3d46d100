// The slicing trait: which part of its inputs does a part of one output need?
#pragma once

#include <graft/infer/rules.hpp>
#include <graft/slice/kinds.hpp>
#include <graft/slice/piece.hpp>

namespace graft {

/// What one input has to provide.
struct input_need {
  bool needed = true;
  region part{};  // empty for a scalar, and for a value that is no ranked tensor
};

/// The padding that a piece of a window needs around its part of the input.
struct piece_padding {
  cut at;
  expr before, after;
};

struct slice_answer {
  std::vector<input_need> inputs;
  std::vector<piece_padding> padding{};
  std::vector<axis_description> axes{};
  bool gave_up = false;  // so it asks for more than may be needed
  std::string fault{};   // of the inferer itself, if that is why
};

/// Every input starts out as needed whole, and the inferer narrows it. After a fault, all are needed whole again.
class region_context : public node_context {
 public:
  region_context(call& state, std::size_t port, const region& wanted, slice_answer& answer)
      : node_context(state), port_(port), wanted_(&wanted), answer_(&answer) {}

  /// The output that is asked about, its dims, and the part of it that is wanted.
  [[nodiscard]] std::size_t port() const { return port_; }
  [[nodiscard]] shape output_dims() const { return output(port_).dims; }
  [[nodiscard]] const region& wanted() const { return *wanted_; }

  /// Narrows a dim of an input to `part`, which may overhang.
  void need(std::size_t input_port, std::size_t dim, range part) const;
  /// No element of this input is read.
  void skip(std::size_t input_port) const;

  /// Declares an axis that runs through these dims of the inputs and through `output_dim`, and narrows the inputs by
  /// its rule. A cut on an input that is left out is ignored, and one on a port that the schema lacks is a fault.
  template <class Kind>
  void along(std::initializer_list<cut> cuts, std::optional<std::size_t> output_dim,
             const axis_geometry& geometry = {}) const {
    along(axis_kind_of<Kind>, {cuts.begin(), cuts.size()}, output_dim, geometry);
  }

  void along(const axis_kind& kind, std::span<const cut> cuts, std::optional<std::size_t> output_dim,
             const axis_geometry& geometry = {}) const;

  /// Adds an input to `axis_description::beside` of the axis that was declared last, and narrows it.
  void beside(cut at) const;
  /// Adds an input to `axis_description::once` of the axis that was declared last.
  void once(std::size_t input_port) const;

  /// An elementwise axis through dims that broadcast against `output_dim`. One of extent 1 is needed whole.
  void broadcast(std::span<const cut> cuts, std::size_t output_dim) const;
  void broadcast(std::initializer_list<cut> cuts, std::size_t output_dim) const;

  /// Dim `dim` of an input is dim `output_dim` of the output.
  void pass(std::size_t input_port, std::size_t dim, std::size_t output_dim) const;

  /// Answers as an operator with this definition would. Only what it loads where matters, so an operator whose
  /// arithmetic graft does not know may give one that reads alike.
  void follow(function_ref<graft::scalar(defining_context)> apply, bool has_piece_rule = false) const;

 private:
  void add_axis(axis_description description) const;
  /// Whether the node has this dim. A port that no node could have is a fault of the inferer.
  [[nodiscard]] bool has_dim(cut at) const;

  std::size_t port_;
  const region* wanted_;
  slice_answer* answer_;
};

template <operator_type Op> using slice_context = operator_context<Op, region_context>;

/// Specialize with `static void apply(slice_context<Op>)`. Without one, the slices of an operator follow from its
/// definition. Without that too, it needs its inputs whole.
template <class Op> struct slice_inferer : unspecialized {};

namespace detail {
/// Refuses a piece unless the node can run on it as it is.
void piece_by_definition(cut_context c, erased_definition apply);
}  // namespace detail

struct slicing_entry {
  void (*inferer)(region_context) = nullptr;
  void (*piece)(cut_context) = nullptr;
  bool edits_pieces = false;  // whether the piece rule may do more than refuse

  template <operator_type Op> [[nodiscard]] static constexpr slicing_entry of() {
    slicing_entry out{detail::erase_trait<slice_inferer<Op>, slice_context<Op>, region_context>(),
                      detail::erase_piece_rule<Op>(), has_trait<piece_rule, Op>};
    if constexpr (has_trait<definition, Op> && !has_trait<slice_inferer, Op>) {
      out.inferer = [](region_context c) { c.follow(detail::erase_definition<Op>(), has_trait<piece_rule, Op>); };
      if constexpr (!has_trait<piece_rule, Op>)
        out.piece = [](cut_context c) { detail::piece_by_definition(c, detail::erase_definition<Op>()); };
    }
    return out;
  }
};

using slicing_table = table<slicing_entry>;

/// What `wanted`, a part of output `port`, needs of each input. The outputs of `state` hold their facts.
[[nodiscard]] slice_answer apply_inferer(const slicing_entry& entry, call& state, std::size_t port,
                                         const region& wanted);

namespace detail {
result<slice_answer> slice_call(workspace& space, const schema& decl, const inference_entry& rules,
                                const slicing_entry& entry, const operator_call& given, std::size_t port,
                                const region& wanted);
}  // namespace detail

/// Slices one operator that is in no graft graph.
template <operator_type Op>
result<slice_answer> slice_operator(workspace& space, const operator_call& given, const region& wanted,
                                    std::size_t port = 0) {
  return detail::slice_call(space, Op::decl, inference_entry::of<Op>(), slicing_entry::of<Op>(), given, port, wanted);
}

result<slice_answer> slice_operator(workspace& space, const inference_table& rules, const slicing_table& inferers,
                                    std::string_view domain, std::string_view name, const operator_call& given,
                                    const region& wanted, std::size_t port = 0);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/slice/derived.ipp>
#include <graft/slice/inferer.ipp>
#endif
