// Raising operators that move, pick or pad elements.
#pragma once

#include <graft/targets/onnx/terms.hpp>

namespace graft {

namespace onnx {
/// In GE an index outside the depth, a negative one too, sets nothing.
inline void one_hot(builder c, term depth, term on, term off, std::int64_t given_axis) {
  const std::size_t rank = c.rank(0) + 1, axis = c.axis(given_axis, rank);
  const term classes = unsqueeze(c, emit<Range>(c, {c.index(0), depth, c.index(1)}), math::count_up(1, rank - axis));
  c.result(emit<Where>(c, {emit<Equal>(c, {unsqueeze(c, index_input(c, 0), {to_signed(axis)}), classes}), on, off}));
}

/// A slice whose bounds are known numbers, or else the ends of their dims.
inline void constant_slice(builder c, const math::progressions& plan, term (*finish)(builder, term) = nullptr) {
  integer_list starts, ends, steps;
  for (std::size_t k = 0; k < plan.size(); ++k) {
    const expr end = plan[k].first + plan[k].count * plan[k].step;
    const bool to_end = proved(end >= c.dims(0)[k]) || proved(end < 0);
    if (!plan[k].first.is_constant() || !plan[k].step.is_constant() || (!to_end && !end.is_constant()))
      c.unsupported({"its bounds are not constant"});
    starts.push_back(plan[k].first.offset());
    ends.push_back(!to_end ? end.offset() : plan[k].step.offset() > 0 ? int64_max : -int64_max);
    steps.push_back(plan[k].step.offset());
  }
  const term taken = emit<Slice>(c, {c.in(0), c.constant(starts), c.constant(ends),
                                     c.constant(math::count_up(0, plan.size())), c.constant(steps)});
  c.result(finish != nullptr ? finish(c, taken) : taken);
}
}  // namespace onnx

template <> struct lowering<ge::BroadcastTo, onnx::target> : onnx::becomes_with_indices<onnx::Expand, 1> {};
template <> struct lowering<ge::SqueezeV3, onnx::target> : onnx::becomes_with_indices<onnx::Squeeze, 1> {};
template <> struct lowering<ge::StridedSliceV2, onnx::target> : onnx::becomes_with_indices<onnx::Slice, 1, 4> {};
template <> struct lowering<ge::StridedSliceV3, onnx::target> : onnx::becomes_with_indices<onnx::Slice, 1, 4> {};
template <> struct lowering<ge::TensorScatterUpdate, onnx::target> : onnx::becomes_with_indices<onnx::ScatterND, 1> {};
template <> struct lowering<ge::Trilu, onnx::target> : onnx::becomes_with_indices<onnx::Trilu, 1> {};
template <> struct lowering<ge::UnsqueezeV3, onnx::target> : onnx::becomes_with_indices<onnx::Unsqueeze, 1> {};
template <> struct lowering<ge::SplitToSequence, onnx::target> : becomes<onnx::SplitToSequence> {};

template <> struct lowering<ge::Reshape, onnx::target> {
  static void apply(lowering_context<ge::Reshape> c) {
    if (c.integer("axis") != 0 || c.integer("num_axes") != -1) c.unsupported({"it reshapes only some dims"});
    if (!c.has("shape")) c.unsupported({"it has no shape input"});
    c.result(emit<onnx::Reshape>(c, {c.in(0), onnx::index_input(c, 1)}, {{"allowzero", c.integer("allowzero")}}));
  }
};

template <> struct lowering<ge::Expand, onnx::target> {
  static void apply(lowering_context<ge::Expand> c) {
    c.result(emit<onnx::Expand>(c, {c.in(0), onnx::index_input(c, 1)}));
  }
};
template <> struct lowering<ge::ExpandDims, onnx::target> {
  static void apply(lowering_context<ge::ExpandDims> c) {
    c.result(emit<onnx::Unsqueeze>(c, {c.in(0), onnx::list_input(c, 1)}));
  }
};
template <> struct lowering<ge::Squeeze, onnx::target> {
  static void apply(lowering_context<ge::Squeeze> c) {
    c.result(emit<onnx::Squeeze>(c, {c.in(0), c.list("axis").empty() ? term::none : c.constant(c.list("axis"))}));
  }
};
template <> struct lowering<ge::Unsqueeze, onnx::target> {
  static void apply(lowering_context<ge::Unsqueeze> c) { c.result(onnx::unsqueeze(c, c.in(0), c.list("axes"))); }
};
template <> struct lowering<ge::Transpose, onnx::target> {
  static void apply(lowering_context<ge::Transpose> c) {
    c.result(c.rank(0) == 0 ? c.in(0)
                            : emit<onnx::Transpose>(c, {c.in(0)}, {{"perm", math::permutation(c, c.constants(1))}}));
  }
};

template <> struct lowering<ge::TransposeD, onnx::target> {
  static void apply(lowering_context<ge::TransposeD> c) {
    c.result(onnx::transpose(c, c.in(0), math::permutation(c, c.list("perm"))));
  }
};

template <> struct lowering<ge::Tile, onnx::target> {
  static void apply(lowering_context<ge::Tile> c) {
    const std::size_t rank = c.rank(0), count = c.integers(1).size();
    term multiples = onnx::index_input(c, 1);
    if (count < rank)
      multiples = emit<onnx::Concat>(c, {c.constant(integer_list::filled(rank - count, 1)), multiples}, {{"axis", 0}});
    c.result(
        emit<onnx::Tile>(c, {onnx::unsqueeze(c, c.in(0), math::count_up(0, std::max(count, rank) - rank)), multiples}));
  }
};

template <> struct lowering<ge::DepthToSpace, onnx::target> {
  static void apply(lowering_context<ge::DepthToSpace> c) {
    ge::expect_channels_first(c, c.text("data_format"));
    c.result(
        emit<onnx::DepthToSpace>(c, {c.in(0)}, {{"blocksize", c.integer("block_size")}, {"mode", c.text("mode")}}));
  }
};

template <> struct lowering<ge::SpaceToDepth, onnx::target> {
  static void apply(lowering_context<ge::SpaceToDepth> c) {
    ge::expect_channels_first(c, c.text("data_format"));
    c.result(emit<onnx::SpaceToDepth>(c, {c.in(0)}, {{"blocksize", c.integer("block_size")}}));
  }
};

template <std::derived_from<ge::concatenates> Op> struct lowering<Op, onnx::target> {
  static void apply(lowering_context<Op> c) {
    terms parts;
    for (const std::size_t port : math::ports_of(c, ge::joined_ports<Op>)) parts.push_back(c.in(port));
    c.result(emit<onnx::Concat>(c, parts, {{"axis", ge::joined_axis(c)}}));
  }
};

template <> struct lowering<ge::Pack, onnx::target> {
  static void apply(lowering_context<ge::Pack> c) {
    terms rows;
    for (const term x : c.all_inputs()) rows.push_back(onnx::unsqueeze(c, x, {c.integer("axis")}));
    c.result(emit<onnx::Concat>(c, rows, {{"axis", c.integer("axis")}}));
  }
};

template <> struct lowering<ge::Unpack, onnx::target> {
  static void apply(lowering_context<ge::Unpack> c) {
    for (std::size_t k = 0; k < c.output_count(); ++k)
      c.result(k, emit<onnx::Gather>(c, {c.in(0), c.index(to_signed(k))}, {{"axis", c.integer("axis")}}));
  }
};

template <> struct lowering<ge::Split, onnx::target> {
  static void apply(lowering_context<ge::Split> c) {
    c.results(emit<onnx::Split>(c, {c.in(1)},
                                {{"axis", c.constants(0)[0]}, {"num_outputs", to_signed(c.output_count())}},
                                c.output_count())
                  .all);
  }
};

template <> struct lowering<ge::SplitD, onnx::target> {
  static void apply(lowering_context<ge::SplitD> c) {
    c.results(emit<onnx::Split>(c, {c.in(0)},
                                {{"axis", c.integer("split_dim")}, {"num_outputs", to_signed(c.output_count())}},
                                c.output_count())
                  .all);
  }
};

template <> struct lowering<ge::SplitV, onnx::target> {
  static void apply(lowering_context<ge::SplitV> c) {
    term sizes = onnx::index_input(c, 1);
    if (const std::vector<expr> listed = math::listed_sizes(c, 1); std::ranges::any_of(listed, is_formula(-1))) {
      const term total = emit<onnx::Gather>(c, {emit<onnx::Shape>(c, {c.in(0)}), onnx::list_input(c, 2)});
      const term rest =
          emit<onnx::Sub>(c, {emit<onnx::Sub>(c, {total, c.index(1)}), emit<onnx::ReduceSum>(c, {sizes})});
      sizes = emit<onnx::Where>(c, {emit<onnx::Less>(c, {sizes, c.index(0)}), rest, sizes});
    }
    c.results(emit<onnx::Split>(c, {c.in(0), sizes}, {{"axis", c.constants(2)[0]}}, c.output_count()).all);
  }
};

template <std::derived_from<ge::pads> Op> struct lowering<Op, onnx::target> {
  static void apply(lowering_context<Op> c) {
    if (ge::pad_mode(c) == "SYMMETRIC") c.unsupported({"ONNX has no symmetric padding"});
    if (ge::pad_mode(c) == "reflect" && c.input(0).ranked) {
      const math::padding pads = ge::padding_of(c);
      for (std::size_t k = 0; k < c.rank(0); ++k)
        if (proved(max(pads.before[k], pads.after[k]) >= max(c.dims(0)[k], 1)))
          c.unsupported({"it reflects more than a dim holds"});
    }
    term amounts = term::none;
    if constexpr (declares<Op>("paddings")) {
      integer_list numbers;
      for (const expr amount : ge::pad_amounts(c)) numbers.push_back(amount.offset());
      amounts = c.constant(numbers);
    } else {
      amounts = onnx::list_input(c, 1);
    }
    if (ge::pads_in_pairs(c))
      amounts = onnx::reshape(c, emit<onnx::Transpose>(c, {onnx::reshape(c, amounts, {-1, 2})}), {-1});
    const term filling = c.has(2) ? onnx::scalar(c, onnx::cast(c, c.in(2), c.type(0))) : term::none;
    c.result(emit<onnx::Pad>(c, {c.in(0), amounts, filling}, {{"mode", ge::pad_mode(c)}}));
  }
};

template <> struct lowering<ge::Slice, onnx::target> {
  static void apply(lowering_context<ge::Slice> c) {
    if (c.is_constant(1) && c.is_constant(2))
      return onnx::constant_slice(c, ge::plan_block(c, c.integers(1), c.integers(2)));
    const term first = onnx::list_input(c, 1), size = onnx::list_input(c, 2);
    const term to_end = emit<onnx::Less>(c, {size, c.index(0)});
    c.result(emit<onnx::Slice>(
        c, {c.in(0), first, emit<onnx::Where>(c, {to_end, c.index(int64_max), onnx::add(c, first, size)})}));
  }
};

template <> struct lowering<ge::SliceD, onnx::target> {
  static void apply(lowering_context<ge::SliceD> c) { onnx::constant_slice(c, ge::fixed_block(c)); }
};

template <std::derived_from<ge::masked_slice> Op> struct lowering<Op, onnx::target> {
  static void apply(lowering_context<Op> c) {
    if (c.integer("new_axis_mask") == 0 && c.integer("shrink_axis_mask") == 0)
      return onnx::constant_slice(c, ge::plan_masked(c).taken);
    onnx::constant_slice(c, ge::plan_masked(c).taken, [](builder out, term taken) -> term {
      integer_list dims;
      for (const expr dim : out.output(0).dims) dims.push_back(dim.constant().value_or(-1));
      return emit<onnx::Reshape>(out, {taken, out.constant(dims)}, {{"allowzero", dims.contains(0) ? 1 : 0}});
    });
  }
};

template <std::derived_from<ge::gathers> Op> struct lowering<Op, onnx::target> {
  static void apply(lowering_context<Op> c) {
    c.result(emit<onnx::Gather>(c, {c.in(0), c.in(1)}, {{"axis", ge::gather_axis(c)}}));
  }
};
template <> struct lowering<ge::GatherElements, onnx::target> {
  static void apply(lowering_context<ge::GatherElements> c) {
    c.result(emit<onnx::GatherElements>(c, {c.in(0), c.in(1)}, {{"axis", c.integer("dim")}}));
  }
};
template <> struct lowering<ge::GatherNd, onnx::target> {
  static void apply(lowering_context<ge::GatherNd> c) {
    c.result(emit<onnx::GatherND>(c, {c.in(0), onnx::index_input(c, 1)}));
  }
};
template <std::derived_from<ge::scatters> Op> struct lowering<Op, onnx::target> {
  static void apply(lowering_context<Op> c) {
    c.result(emit<onnx::ScatterND>(c, {c.in(0), onnx::index_input(c, 1), c.in(2)}, {{"reduction", Op::reduction}}));
  }
};

template <> struct lowering<ge::OneHot, onnx::target> {
  static void apply(lowering_context<ge::OneHot> c) {
    onnx::one_hot(c, onnx::scalar(c, onnx::index_input(c, 1)), c.in(2), c.in(3), c.integer("axis"));
  }
};
template <> struct lowering<ge::OneHotD, onnx::target> {
  static void apply(lowering_context<ge::OneHotD> c) {
    onnx::one_hot(c, c.index(c.integer("depth")), c.in(1), c.in(2), c.integer("axis"));
  }
};

template <> struct lowering<ge::ReverseSequence, onnx::target> {
  static void apply(lowering_context<ge::ReverseSequence> c) {
    c.result(
        emit<onnx::ReverseSequence>(c, {c.in(0), onnx::index_input(c, 1)},
                                    {{"time_axis", c.integer("seq_dim")}, {"batch_axis", c.integer("batch_dim")}}));
  }
};

template <> struct lowering<ge::NonZero, onnx::target> {
  static void apply(lowering_context<ge::NonZero> c) {
    const term found = emit<onnx::NonZero>(c, {c.in(0)});
    onnx::typed_results(c, {c.attr<bool>("transpose") ? found : emit<onnx::Transpose>(c, {found})});
  }
};

template <> struct lowering<ge::Where, onnx::target> {
  static void apply(lowering_context<ge::Where> c) {
    c.result(emit<onnx::Transpose>(c, {emit<onnx::NonZero>(c, {c.in(0)})}));
  }
};

template <> struct lowering<ge::NonMaxSuppressionV6, onnx::target> {
  static void apply(lowering_context<ge::NonMaxSuppressionV6> c) {
    onnx::typed_results(c,
                        {emit<onnx::NonMaxSuppression>(c, {c.in(0), c.in(1), onnx::index_input(c, 2), c.in(3), c.in(4)},
                                                       {{"center_point_box", c.integer("center_point_box")}})});
  }
};

template <std::derived_from<ge::finds_largest> Op> struct lowering<Op, onnx::target> {
  static void apply(lowering_context<Op> c) {
    onnx::typed_results(c, emit<onnx::TopK>(c, {c.in(0), onnx::list_input(c, 1)},
                                            {{"axis", c.integer("dim")},
                                             {"largest", c.template attr<bool>("largest") ? 1 : 0},
                                             {"sorted", c.template attr<bool>("sorted") ? 1 : 0}})
                               .all);
  }
};

template <> struct lowering<ge::UniqueWithCountsAndSorting, onnx::target> {
  static void apply(lowering_context<ge::UniqueWithCountsAndSorting> c) {
    const auto found = emit<onnx::Unique>(c, {c.in(0)}, {{"sorted", c.attr<bool>("sorted") ? 1 : 0}}, 4);
    onnx::typed_results(
        c, {found["Y"],
            emit<onnx::Reshape>(c, {found["inverse_indices"], emit<onnx::Shape>(c, {c.in(0)})}, {{"allowzero", 1}}),
            found["counts"]});
  }
};

}  // namespace graft
