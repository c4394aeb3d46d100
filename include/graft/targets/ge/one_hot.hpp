// NPUOneHot(x) becomes OneHotD(Cast(x, int32), Cast(Const on, float), Cast(Const off, float)).
#pragma once

#include <graft/lower/lowering.hpp>
#include <graft/ops/ge/generators.hpp>
#include <graft/ops/ge/indexing.hpp>
#include <graft/ops/npu/one_hot.hpp>

namespace graft {

template <std::derived_from<npu::NPUOneHot> Op> struct lowering<Op, ge::target> {
  static constexpr std::string_view original_type = "npu::1::NPUOneHot";

  struct settings {
    std::int64_t depth, axis;
    std::int32_t on, off;
  };

  static settings read(context<Op> c) {
    const std::int64_t on = c.integer("on_value"), off = c.integer("off_value");
    c.check(std::in_range<std::int32_t>(on) && std::in_range<std::int32_t>(off),
            {"expected on_value and off_value to fit into int32, found ", on, " and ", off});
    return {c.integer("depth"), c.integer("num_classes"), static_cast<std::int32_t>(on),
            static_cast<std::int32_t>(off)};
  }

  static void build(builder c, const settings& given) {
    const auto cast = [&](term x, dtype to) -> term {
      return emit<ge::Cast>(c, {x}, {{"dst_type", info(to).ge_number}});
    };
    const term indices = cast(c.in(0), dtype::int32);
    const term on = cast(c.constant(make_scalar(given.on)), dtype::float32);
    const term off = cast(c.constant(make_scalar(given.off)), dtype::float32);
    c.result(emit<ge::OneHotD>(c, {indices, on, off}, {{"depth", given.depth}, {"axis", given.axis}}));
  }
};

}  // namespace graft
