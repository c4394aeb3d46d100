// Adding overlapping blocks up to an image.
#pragma once

#include <graft/ops/onnx/common.hpp>
#include <graft/stream/math.hpp>

namespace graft {

namespace onnx {
struct Col2Im {
  static constexpr schema decl = standard("Col2Im", {18}, {"input", "image_shape", "block_shape"}, {"output"},
                                          {{"dilations", attribute_kind::integers},
                                           {"pads", attribute_kind::integers},
                                           {"strides", attribute_kind::integers}});
};

[[nodiscard]] math::window_spec overlap_of(any_context auto c) {
  return {.strides = c.list("strides"), .dilations = c.list("dilations"), .pads = c.list("pads")};
}

/// How the blocks lie in the image.
[[nodiscard]] inline math::windows blocks_in(node_context c, const math::window_spec& spec) {
  return math::slide(c, spec, math::part_of(c.output(0).dims, 2), std::span<const expr>(c.integers(2)),
                     math::swept_by::filter);
}

inline void image_of_blocks(node_context c, const math::window_spec& spec) {
  const shape columns = c.dims(0, 3, 3);
  const expr cells = product(c.integers(2));
  c.require(equal(floor_mod(columns[1], cells), 0),
            {"expected a multiple of the block's ", cells, " cells, found ", columns[1]});
  c.set(0, math::joined({columns[0], floor_div(columns[1], cells)}, math::as_dims(c, c.integers(1))));
  expr blocks = 1;
  for (const window& along : c.ok() ? blocks_in(c, spec) : math::windows()) blocks *= along.steps;
  c.require(columns[2] == blocks, {"expected the image's ", blocks, " blocks, found ", columns[2]});
}

/// Each element of an image is the sum of those in the columns of input 0 that stand for it.
[[nodiscard]] inline scalar overlapped(defining_context c, const math::window_spec& spec) {
  const shape at = c.index(), block = std::span<const expr>(c.integers(2));
  const math::windows sweep = blocks_in(c, spec);
  return c.reduce(reducer::sum, block, [&](const shape& tap) {
    shape place, steps;
    condition exists = true;
    for (std::size_t k = 0; k < sweep.size(); ++k) {
      const expr scaled = at[k + 2] + sweep[k].before - tap[k] * sweep[k].dilation;
      place.push_back(floor_div(scaled, sweep[k].stride));
      steps.push_back(sweep[k].steps);
      exists = exists && floor_mod(scaled, sweep[k].stride) == 0 && place[k] >= 0 && place[k] < steps[k];
    }
    const expr row = at[1] * product(block) + math::flat_position(tap, block);
    return reduced_term(c.load(0, {at[0], row, math::flat_position(place, steps)}), exists);
  });
}
}  // namespace onnx

template <> struct contract<onnx::Col2Im> : clauses {
  static constexpr auto all =
      std::array{takes("input output", classic | bfloat16), takes("image_shape block_shape", int64)};
  static void apply(contract_context<onnx::Col2Im> c) {
    math::expect_dims(c, c.input_port("block_shape"), c.dims("image_shape"));
    c.expect_rank({1, 2}, 1, 1);
  }
};
template <> struct shape_rule<onnx::Col2Im> {
  static void apply(context<onnx::Col2Im> c) { onnx::image_of_blocks(c, onnx::overlap_of(c)); }
};

template <> struct definition<onnx::Col2Im> {
  static scalar apply(definition_context<onnx::Col2Im> c) { return onnx::overlapped(c, onnx::overlap_of(c)); }
};

template <std::same_as<onnx::Col2Im> Op> struct stream_rule<Op> : for_any_chunk {
  static void apply(stream_context<Op> c) { math::stream_overlap_add(c, onnx::blocks_in(c, onnx::overlap_of(c))); }
};

}  // namespace graft
