// The operators of Huawei's quantizer whose attributes GE spells differently.
#pragma once

#include <graft/ops/npu/ascend.hpp>
#include <graft/targets/ge/terms.hpp>

namespace graft {

template <> struct lowering<npu::AscendQuant, ge::target> {
  static void apply(lowering_context<npu::AscendQuant> c) {
    c.result(emit<ge::AscendQuant>(c, {c.in(0)},
                                   {{"scale", c.attr<float>("scale")},
                                    {"offset", c.attr<float>("offset")},
                                    {"sqrt_mode", c.flag("sqrt_mode")},
                                    {"round_mode", c.text("round_mode")},
                                    {"dst_type", info(npu::quantized_type(c.text("dst_type"))).ge_number}}));
  }
};

/// The file has the offset that quantizing added, and GE's operator adds its own.
template <> struct lowering<npu::AscendAntiQuant, ge::target> {
  static void apply(lowering_context<npu::AscendAntiQuant> c) {
    c.result(emit<ge::AscendAntiQuant>(c, {c.in(0)},
                                       {{"scale", c.attr<float>("scale")},
                                        {"offset", -c.attr<float>("offset")},
                                        {"sqrt_mode", c.flag("sqrt_mode")},
                                        {"dtype", c.integer("dtype")}}));
  }
};

}  // namespace graft
